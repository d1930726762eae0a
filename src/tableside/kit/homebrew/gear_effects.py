"""Applying the effects that give, take or change gear."""

from typing import Any

from msgspec import structs

from tableside.engine.content import Content
from tableside.engine.keys import GEAR
from tableside.engine.play import Play
from tableside.kit.homebrew.amounts import MAX_COUNTER
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.effect_types import Effects, given_entry
from tableside.kit.homebrew.formula_wording import points_in_words
from tableside.kit.homebrew.gear_counts import gear_named
from tableside.kit.homebrew.pack_terms import bundle_of


def apply_to_gear(play: Play[Any], character: KitCharacter, effects: Effects) -> Effects:
    """Apply and log the parts of some effects that name gear, and return the rest. They must have no dice left.

    `give` gives a whole bundle, and `take` takes one.
    """
    if not (effects.change or effects.give or effects.take):
        return effects
    library = play.library
    changed = {name: gear for name in effects.change if (gear := gear_named(library, name))}
    named = ((name, given_entry(library, name)) for name in (*effects.give, *effects.take))
    moved = {name: one for name, one in named if one and one.topic == GEAR}
    for name, gear in changed.items():
        _change(play, character, gear, int(effects.change[name]))
    for gear in (moved[name] for name in effects.take if name in moved):
        _change(play, character, gear, -1)
    for gear in (moved[name] for name in effects.give if name in moved):
        _change(play, character, gear, bundle_of(gear))
    return structs.replace(
        effects,
        change={name: by for name, by in effects.change.items() if name not in changed},
        take=[name for name in effects.take if name not in moved],
        give=[name for name in effects.give if name not in moved],
    )


def _change(play: Play[Any], character: KitCharacter, gear: Content, by: int) -> None:
    """Add to or take from a character's quantity of some gear, and log it. What does not fit may be dropped."""
    name, before, dropped = gear.name, character.quantity_of(gear.name), 0
    if by > 0:
        dropped = play.world.add_gear(character, gear, min(by, MAX_COUNTER - before))
    else:
        character.remove_gear(name, -by)
    now = character.quantity_of(name)
    if now != before:
        verb = "gains" if now > before else "loses"
        play.note(character, f"{character.name} {verb} {points_in_words(abs(now - before), name)}, and now has {now}.")
    elif by < 0:
        play.note(character, f"{character.name} has no {name} to lose.")
    if dropped:
        play.say(f"On the ground, since {character.name} has no room: {points_in_words(dropped, name)}.")
    elif now < before + by:
        play.note(character, f"{character.name} cannot carry {'any more' if now else 'the'} {name}.")
