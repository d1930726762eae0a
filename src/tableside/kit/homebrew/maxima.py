"""Keeping counters within a maximum that can change, because it depends on a stat or because its pack is edited."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.play import Play
from tableside.kit.homebrew.changes import counter_label, log_counter, value_in_words
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter, Clock
from tableside.kit.homebrew.effects import counter_changed


def apply_maxima(play: Play[Any], character: KitCharacter, written: Sequence[OwnCounter]) -> None:
    """Clamp all of one character's counters, except those of named copies, and record their maximums on the sheet.

    A change to a maximum is logged if the maximum is a formula, or if the change lowers or fills the counter. One that
    is now full because its maximum has fallen starts an action with its `full` effects. `written` must be the
    character's `written_counters()`. It says which maximums are formulas, and if it is empty, the records are only
    cleared.
    """
    if not written:
        character.maxima, character.calculated_maxima = {}, {}
        return
    bound_counters = character.bound_counters()
    for bound in bound_counters:
        _apply_maximum(play, character, bound, character.maxima, character.calculated_maxima)
    formulas = {one.name for one in written if isinstance(one.most, str)}
    character.maxima = _maxima_not_reached(bound_counters)
    character.calculated_maxima = _maxima([one for one in bound_counters if one.counter.name in formulas])


def apply_clock_maxima(play: Play[Any]) -> None:
    """Clamp the table's and this scene's clocks, and record the maximum of each unfilled one that has `full` effects.

    If such a clock is now full because its maximum has fallen, log that and start an action with those effects.
    """
    for bound in play.world.bound_clocks():
        if isinstance(clock := bound.counter, Clock):
            _apply_maximum(play, None, bound, clock.maxima, {})
            clock.maxima = _maxima_not_reached([bound])


def _apply_maximum(
    play: Play[Any],
    character: KitCharacter | None,
    bound: BoundCounter,
    not_reached: dict[str, int],
    calculated: dict[str, int],
) -> None:
    """Clamp one counter, log a change to its maximum, and start its `full` effects if that change has filled it.

    `not_reached` and `calculated` hold earlier maximums by name, as `KitCharacter.maxima` and `calculated_maxima` do.
    `character` is None for a clock.
    """
    counter, value = bound.counter, bound.value
    stored = bound.counts.get(bound.key)
    is_cut = stored is not None and stored > value
    if stored is not None or isinstance(counter, Clock):
        bound.set(value)
    if (top := counter.top) is None:
        return
    is_filled = value == top < not_reached.get(counter.name, top)
    earlier = calculated.get(counter.name, top)
    if is_cut or is_filled or earlier != top:
        news = f"has a {'higher' if top > earlier else 'lower'} maximum, and is now {value_in_words(bound)}."
        log_counter(play, character, bound, f"{counter_label(character, bound)} {news}")
    if is_filled and (steps := counter_changed(play, character, bound, before=not_reached[counter.name])):
        play.start(counter.name, steps)


def _maxima(bound_counters: list[BoundCounter]) -> dict[str, int]:
    """Return the maximum of each counter that has one, by name."""
    return {bound.counter.name: bound.counter.top for bound in bound_counters if bound.counter.top is not None}


def _maxima_not_reached(bound_counters: list[BoundCounter]) -> dict[str, int]:
    """Return the maximum of each counter that has `full` effects and is not full, by name."""
    return _maxima([bound for bound in bound_counters if bound.counter.full and bound.value != bound.counter.top])
