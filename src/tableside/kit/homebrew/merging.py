"""Merging two changes to one counter or clock, when an undo or a reroll reaches past a later change."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tableside.engine.errors import TooLate
from tableside.engine.merging import MOVED_ON
from tableside.engine.play import Play
from tableside.kit.homebrew.changes import counter_label, log_counter, value_in_words
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effects import counter_changed
from tableside.kit.world import AnyKitWorld

# The id of the character or the scene that has the counter (empty for the table), and the counter's name.
_Place = tuple[str, str]


def merge_counters(merged: Any, old: Any, new: Any, later: Any, allow_debt: bool) -> list[Callable[[Play[Any]], None]]:
    """For each counter that changed from `old` to `new`, set it in `merged` to its `later` value plus that change.

    Returns functions for the caller to run, which log the new values and start any `full` or `empty` effects. Raises
    `TooLate` if a counter would fall below its minimum, as when undo takes back points that have been spent since,
    unless `allow_debt` is set.
    """
    consequences: list[Callable[[Play[Any]], None]] = []
    versions = [_counters(world) for world in (old, new, later)]
    for place, bound in _counters(merged).items():
        counter = bound.counter
        was, becomes, now = (some[place].value if place in some else counter.first for some in versions)
        if was == becomes:
            continue
        if now + becomes - was < counter.least and not allow_debt:
            raise TooLate(MOVED_ON)
        if bound.value != now + becomes - was:
            bound.set(now + becomes - was)
        # If either side reached this value by itself, its effects have happened already.
        if bound.value not in (becomes, now):
            consequences.append(partial(_apply_change, place, now))
    return consequences


def _counters(world: AnyKitWorld) -> dict[_Place, BoundCounter]:
    """Return every counter and clock in all scenes, keyed by its owner and its name."""
    found = {
        (character.id, one.reference): one
        for character in world.everyone()
        for one in (*character.bound_counters(), *character.counters_of_copies())
    }
    for scene in world.scene_ids():
        with world.in_scene(scene):
            for one in world.bound_clocks():
                found["" if one.counter.of == "table" else scene, one.counter.name] = one
    return found


def _apply_change(place: _Place, before: int, play: Play[Any]) -> None:
    """Log a counter's merged value, and start its effects if the merge filled or emptied it."""
    world, (owner, name) = play.world, place
    character = world.find(owner)
    with world.in_scene(world.scene_of(character) if character else owner or world.first_public_scene()):
        if (bound := world.find_counter(character, name)) is None:
            return
        news = f"Counting later changes, {counter_label(character, bound)} is now {value_in_words(bound)}."
        log_counter(play, character, bound, news)
        if steps := counter_changed(play, character, bound, before):
            play.start("Consequences", steps, same_card=False)
