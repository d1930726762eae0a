"""Keeping counters within a maximum that can change, because it depends on a stat or because its pack is edited."""

from typing import Any

from tableside.engine.play import Play
from tableside.kit.homebrew.changes import counter_label, log_counter, value_in_words
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counters import BoundCounter, Clock
from tableside.kit.homebrew.effects import counter_changed


def apply_maxima(play: Play[Any]) -> None:
    """Clamp this scene's clocks and its unhidden characters' counters, and record their maximums for the next call.

    One that is now full because its maximum has fallen triggers its `full` effects.
    """
    for character in play.world.unhidden():
        # A counter with no stored value is at its start, and so is within its bounds already.
        bound_counters = [one for one in character.bound_counters() if one.counts or one.counter.full]
        for bound in bound_counters:
            _apply_maximum(play, character, bound, character.maxima)
        character.maxima = _maxima_not_reached(bound_counters)
    for bound in play.world.bound_clocks():
        if isinstance(clock := bound.counter, Clock):
            _apply_maximum(play, None, bound, clock.maxima)
            clock.maxima = _maxima_not_reached([bound])


def _apply_maximum(
    play: Play[Any], character: KitCharacter | None, bound: BoundCounter, maxima: dict[str, int]
) -> None:
    """Clamp one counter, and if it is full because its maximum has fallen, log that and start its `full` effects.

    `maxima` holds the earlier maximums, by name. `character` is None for a clock.
    """
    counter, value = bound.counter, bound.value
    bound.set(value)
    if value == counter.top and (earlier := maxima.get(counter.name, value)) > value:
        log_counter(
            play, character, bound, f"{counter_label(character, bound)} has a lower maximum: {value_in_words(bound)}."
        )
        if steps := counter_changed(play, character, bound, before=earlier):
            play.start(counter.name, steps)


def _maxima_not_reached(bound_counters: list[BoundCounter]) -> dict[str, int]:
    """Return the maximum of each counter that has `full` effects and is not full, by name."""
    counters = (bound.counter for bound in bound_counters if bound.counter.full and bound.value != bound.counter.top)
    return {counter.name: counter.top for counter in counters if counter.top is not None}
