"""Updating sheets when a table's packs change.

Traits and counters that everyone has are always updated. Anything else is updated only when the GM asks.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import msgspec

from tableside.engine.content import Content, as_entry
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.text import fold, listed_briefly
from tableside.kit.game import kit_game
from tableside.kit.homebrew.characters import KitCharacter, Origin
from tableside.kit.homebrew.clock_kinds import kinds_of_clock, update_kinds
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import Clock
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.name_swaps import swap_clocks
from tableside.kit.homebrew.pack_terms import MOST_IN_COMMON
from tableside.kit.homebrew.renaming import rename_in, rename_on_sheet
from tableside.kit.homebrew.trait_types import RULE_KEYS, Carried, RuleSource, Trait


def _common(library: Library) -> list[Origin | None]:
    """Return a list of two `Origin`s: the rules that all non-heroes have, and the rules that all heroes have.

    It is indexed by `character.hero`. An item is None if there are no such rules.
    """

    def origin(is_hero: bool) -> Origin | None:
        traits, counters = (
            [one.name for one in entries if one.everyone or (one.heroes and is_hero)]
            for entries in (library.all(Trait), library.all(OwnCounter))
        )
        rules = Origin(name="This table", traits=traits[:MOST_IN_COMMON], counters=counters[:MOST_IN_COMMON]).linked(
            library
        )
        return rules if rules.has_rules else None

    return [origin(False), origin(True)]


def _clocks(library: Library) -> list[Clock]:
    """Return the library's counters that belong to the table or to a scene, as clocks at their start."""
    counters = (one for one in library.all(OwnCounter) if one.of != "character" and not one.many)
    return [as_entry(Clock, one, id=fold(one.name), value=one.first) for one in counters]


def give_common_rules(library: Library, character: KitCharacter) -> None:
    """Give a character the traits and counters that everyone has, or that every hero has. A shared sheet gets none.

    They replace the sheet's earlier common rules, and nothing is logged.
    """
    wanted = None if character.shared else library.once(_common)[character.hero]
    if next((one for one in character.origins if not one.source), None) != wanted:
        character.origins = [*(one for one in character.origins if one.source), *filter(None, [wanted])]


def update_clocks(play: Play[Any]) -> None:
    """Set up the packs' clocks in this scene, and give the GM's clocks the present rules of their kinds.

    A clock that already exists, under its current or a former name, takes the new definition and keeps its value. No
    clock is removed.
    """
    world, written = play.world, play.library.once(_clocks)
    if play.library.once(kinds_of_clock):
        update_kinds(world)
    if any(one.was for one in written):
        swap_clocks([*world.clocks, *world.scene_clocks], written)
    for fresh in written:
        clocks = world.clocks if fresh.of == "table" else world.scene_clocks
        own = (at for at, one in enumerate(clocks) if fold(one.id) == fresh.id)
        former = (at for at, one in enumerate(clocks) if play.library.name_now(("counters",), one.name) == fresh.name)
        at = next(chain(own, former), len(clocks))
        value, maxima = (fresh.bounded(clocks[at].value), clocks[at].maxima) if at < len(clocks) else (fresh.value, {})
        clocks[at : at + 1] = [msgspec.structs.replace(fresh, value=value, maxima=maxima)]


def update_copy(copy: Content, old: Content | None, new: Content) -> None:
    """Update a sheet's copy of an entry, in place, with the changes between the entry's `old` and `new` versions.

    A rule that has changed is always overwritten. Any other field is kept if it was edited at the table. Without `old`,
    all the rules are copied and nothing else. Every field of a trait, a counter or a move counts as a rule.
    """
    for name in set(copy.__struct_fields__) & set(new.__struct_fields__):
        mine, was, now = getattr(copy, name), getattr(old, name, None), getattr(new, name)
        is_rule = name in RULE_KEYS or isinstance(copy, Trait | OwnCounter | OwnMove)
        if old is not None and was == now:
            continue
        if isinstance(mine, Carried) and isinstance(was, Carried):
            setattr(copy, name, _merged(mine, was, now))
        elif is_rule or (old is not None and was == mine):
            setattr(copy, name, now)
    if old is not None and isinstance(copy, RuleSource):
        copy.follow_entry(old, new)


def _merged(mine: Carried, was: Carried, now: Carried) -> Carried:
    """Return the entries that something grants `now`, but keep the sheet's own copy of each unchanged one.

    `mine` holds the sheet's copies, and `was` holds what the library granted before the change.
    """

    def parts(key: str) -> list[Any]:
        own = {one.name: one for one in getattr(mine, key)}
        return [own.get(one.name, one) if one in getattr(was, key) else one for one in getattr(now, key)]

    return Carried(**{key: parts(key) for key in Carried.__struct_fields__})


def _update_from_library(copy: Content, library: Library, before: Library | None, renamed: Renaming | None) -> None:
    """Update a copy in place from its entry in the library, if the library still has that entry.

    `before` is the library before the change, or None to copy only the rules. `renamed` is any renaming in the change.
    """
    topics = (copy.source if isinstance(copy, Origin) else copy.topic,)
    old = before.lookup(topics, copy.name) if before else None
    if topics[0] and (new := library.lookup(topics, renamed.spell(topics, copy.name) if renamed else copy.name)):
        update_copy(copy, old, new)


def update_sheet(
    play: Play[Any], character: KitCharacter, before: Library | None, renamed: Renaming | None = None
) -> bool:
    """Update one sheet from the library, and return whether anything but a name changed.

    Copies of entries that the library no longer has are kept. Without the library as it was `before`, only rules are
    updated.
    """
    was = msgspec.json.decode(msgspec.json.encode(character), type=type(character))
    for copy in character.copies():
        _update_from_library(copy, play.library, before, renamed)
    if renamed:
        rename_on_sheet(character, renamed)
        rename_on_sheet(was, renamed)
    kit_game(play.context.game).content_rules.follow_profile(character, play.library, before)
    return character != was


def log_updated_sheets(play: Play[Any], changed: Sequence[KitCharacter]) -> None:
    """Log which sheets were updated. Only the GM is told about characters whose numbers are hidden."""
    for is_secret in (False, True):
        if names := [one.name for one in changed if (one.visibility != "shown") == is_secret]:
            play.say(f"Sheets updated from the packs: {listed_briefly(names, most=12)}.", gm_only=is_secret)


def update_all_sheets(play: Play[Any], before: Library, renamed: Renaming | None) -> None:
    """Update every sheet and loose item in all scenes after the library has changed, and log which sheets changed.

    Any renaming is also applied to the clocks and the open actions.
    """
    world = play.world
    for id in world.scene_ids():
        with world.in_scene(id):
            log_updated_sheets(play, [one for one in world.characters if update_sheet(play, one, before, renamed)])
            for copy in world.loose_copies():
                _update_from_library(copy, play.library, before, renamed)
    if renamed:
        rename_in(play.context.state, renamed)


def refit(play: Play[Any], renamings: Iterable[Renaming]) -> None:
    """Adapt an earlier state, such as one that undo restores, to the current library and to renamings made since.

    That covers the rules that everyone has, the clocks and the game's own fields. Other copies of entries keep their
    rules.
    """
    for renamed in renamings:
        rename_in(play.context.state, renamed)
    for id in play.world.scene_ids():
        with play.world.in_scene(id):
            for character in play.world.characters:
                give_common_rules(play.library, character)
            update_clocks(play)
            kit_game(play.context.game).content_rules.fit_sheets(play)
