"""Letting allies use a bonus that its holder pays for."""

from typing import Any, Literal

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.sheets import Listing, Row, offer
from tableside.kit.homebrew.characters import KitCharacter

_HOW_LONG: dict[Literal["once", "always"], str] = {"once": "For one roll", "always": "Whenever they want"}


def _boxes(character: KitCharacter) -> list[str]:
    """Return the text of each tick box that would make the character pay for an ally's roll."""
    bonuses = (one for source in character.rule_sources() for one in source.bonuses if not character.shared)
    return list(dict.fromkeys(one.when for one in bonuses if one.needs_consent))


def help_parts(character: KitCharacter) -> list[Listing]:
    """Return the part of a sheet from which a character offers help, or none if they have nothing to offer."""
    rows = []
    for box in _boxes(character):
        offered = character.help_offered.get(box)
        button = offer("Change" if offered else "Offer", "offer_help", character=character.id, bonus=box)
        rows.append(Row(box, tags=[f"offered {offered}"] if offered else [], offers=[button]))
    return [Listing("Help for allies", rows)] if rows else []


@action("Offer help", rule="Traits and counters", icon="users", minor=True, keywords="assist aid allies")
def offer_help(form: Form[Any]) -> None:
    """Let your allies use a bonus of yours on their rolls. You pay when one of them uses it."""
    having = [one for one in form.world.characters if _boxes(one)]
    character = form.actor(having, none="Your sheet has no bonuses for allies that you would pay for.")
    box = form.pick("bonus", "Bonus", _boxes(character))
    how_long = form.optional(
        "until", "Allies can use it", _HOW_LONG, "Not now", character.help_offered.get(box, "once")
    )
    play = form.save("Offer it" if how_long else "Save")
    character.help_offered.pop(box, None)
    if how_long:
        character.help_offered[box] = how_long
        play.note(character, f"{character.name} offers “{box}”. Allies can tick it {_HOW_LONG[how_long].lower()}.")
    else:
        play.note(character, f"{character.name} no longer offers “{box}”.")
