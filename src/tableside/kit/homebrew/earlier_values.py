"""Remembering the counters and clocks that the end of a scene or a session resets, for the answers that come late.

An open action keeps those values in `earlier`. Its steps read and spend them, and leave the present values alone.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tableside.engine.content import as_entry
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.steps import Open
from tableside.engine.text import fold
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock

if TYPE_CHECKING:
    from tableside.kit.world import AnyKitWorld

# No name starts with a space.
_LOOKS_ON = " onlooker "


def _key(owner: KitCharacter | None, bound: BoundCounter) -> str:
    """Return the key in `earlier` of a clock, which is its name, or of a character's counter."""
    return bound.counter.name if owner is None or isinstance(bound.counter, Clock) else f"{owner.id} {bound.reference}"


def ending_of(period: str | None) -> str | None:
    """Return the ending that an open action must outlive for a period to be over. A turn is over with its scene."""
    return "scene" if period == "turn" else period


def values_that_reset(world: "AnyKitWorld", periods: Sequence[str]) -> dict[str, int]:
    """Return the value of each of the packs' clocks, and each counter in this scene, that some endings would reset.

    For each character with a reaction to other people's rolls or harm, it also says whether they can act.
    """
    clocks = (one for one in world.bound_clocks() if world.library.find(OwnCounter, one.counter.name))
    values = {_key(None, one): one.value for one in clocks if {one.counter.of, one.counter.reset} & {*periods}}
    for owner in world.characters:
        own = (*owner.bound_counters(), *owner.counters_of_copies())
        values |= {_key(owner, one): one.value for one in own if ending_of(one.counter.reset) in periods}
        if any(one.whose != "yours" for source in owner.rule_sources() for one in source.events):
            values[_LOOKS_ON + owner.id] = int(not (owner.is_hidden or world.has_fallen(owner)))
    return values


def was_unable(world: "AnyKitWorld", onlooker: KitCharacter) -> bool:
    """Whether the running action is late, and a character was absent or could not act when its time ended.

    Ask it only about someone who has a reaction to other people's rolls or harm, since nobody else is recorded.
    """
    return bool(world._earlier and not world._earlier.get(_LOOKS_ON + onlooker.id))


def earlier_onlookers(action: Open) -> set[str]:
    """Return the ids of those who could still step in when an action's scene or session ended."""
    return {key.removeprefix(_LOOKS_ON) for key, can in action.earlier.items() if can and key.startswith(_LOOKS_ON)}


def note_fallen_onlookers(play: Play[Any]) -> None:
    """Keep anyone who is out of play from stepping in on late actions. Call it before a game brings them back."""
    for action in (one for one in play.context.state.open if one.earlier):
        for character in filter(None, map(play.world.find, earlier_onlookers(action))):
            if play.world.why_out(character):
                action.earlier[_LOOKS_ON + character.id] = 0


def clocks_as_they_were(clocks: Sequence[Clock], library: Library, earlier: Mapping[str, int]) -> tuple[Clock, ...]:
    """Return the clocks, with a copy at its `earlier` value in place of each that has been reset or removed."""
    written = (one for one in library.all(OwnCounter) if one.of != "character" and one.name in earlier)
    old = [as_entry(Clock, one, id=fold(one.name), value=earlier[one.name]) for one in written]
    return tuple({clock.id: clock for clock in (*clocks, *old)}.values())


def counter_as_it_was(owner: KitCharacter, bound: BoundCounter, earlier: Mapping[str, int]) -> BoundCounter:
    """Return a copy of a character's counter at its `earlier` value, or the counter itself if it has not been reset."""
    value = None if isinstance(bound.counter, Clock) else earlier.get(_key(owner, bound))
    if value is None or ending_of(bound.counter.reset) in owner.passed:
        return bound
    return bound._replace(counts={bound.counter.name: value})


def change_earlier_value(play: Play[Any], owner: KitCharacter | None, bound: BoundCounter, by: int) -> None:
    """Add `by` to a counter's earlier value in the running action, and in this scene's others from the same time.

    That keeps a point from being spent twice. Nothing happens if the running action has no such value.
    """
    key, running = _key(bound.owner or owner, bound), play.action
    if key in running.earlier:
        value = bound.counter.bounded(running.earlier[key] + by)
        for action in (running, *play.context.open_here()):
            if key in action.earlier and action.outlived == running.outlived:
                action.earlier[key] = value
