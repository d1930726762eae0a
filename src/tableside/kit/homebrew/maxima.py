"""Keeping counters within a maximum that can change, as when it rests on a stat or its pack is edited."""

from typing import Any

from tableside.engine.play import Play
from tableside.kit.homebrew.changes import gauge_name, tell_of, value_in_words
from tableside.kit.homebrew.effects import counter_changed
from tableside.kit.homebrew.holders import Clock, Gauge, Holder


def follow_maxima(play: Play[Any]) -> None:
    """Bound every counter and clock in this scene, and fill each one whose maximum has fallen to its value."""
    for holder in play.world.on_stage():
        gauges = holder.gauges()
        for gauge in gauges:
            _follow(play, holder, gauge, holder.maxima)
        holder.maxima = _maxima_not_reached(gauges)
    for gauge in play.world.clock_gauges():
        if isinstance(clock := gauge.counter, Clock):
            _follow(play, None, gauge, clock.maxima)
            clock.maxima = _maxima_not_reached([gauge])


def _follow(play: Play[Any], holder: Holder | None, gauge: Gauge, maxima: dict[str, int]) -> None:
    counter = gauge.counter
    gauge.set(gauge.value)
    if gauge.value == counter.top and (earlier := maxima.get(counter.name, gauge.value)) > gauge.value:
        tell_of(play, holder, gauge, f"{gauge_name(holder, gauge)} has a lower maximum: {value_in_words(gauge)}.")
        if steps := counter_changed(play, holder, gauge, before=earlier):
            play.start(counter.name, steps)


def _maxima_not_reached(gauges: list[Gauge]) -> dict[str, int]:
    counters = (gauge.counter for gauge in gauges if gauge.counter.full and gauge.value != gauge.counter.top)
    return {counter.name: counter.top for counter in counters if counter.top is not None}
