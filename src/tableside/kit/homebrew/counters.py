"""Counters and clocks in play, with their current values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from tableside.engine.text import fold
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.named_types import reference


class Clock(OwnCounter, kw_only=True):
    """A counter that belongs to the table or to a scene, with its current value."""

    id: str
    value: int
    kind: str = ""
    """The name of the pack's clock with `many` whose rules it follows, if it follows one."""
    is_restarted: bool = False
    """True if the clock has been reset, and that has not been logged yet."""
    maxima: dict[str, int] = {}
    """The clock's last known maximum, keyed by its name, while it has `full` effects and is not full."""

    def follow(self, kind: OwnCounter) -> None:
        """Take the rules of a clock with `many`, in place, keeping its own name, size, value, secrecy and `of`."""
        self.kind, self.text, self.reset = kind.name, kind.text, kind.reset
        self.full, self.empty, self.again = kind.full, kind.empty, kind.again
        self.least, self.start = kind.least, kind.start


class BoundCounter(NamedTuple):
    """A counter's definition, together with the place where its value is stored.

    A clock stores its own value. Any other value is in `counts`, which belongs to a character or to a piece of gear.
    """

    counter: OwnCounter
    counts: dict[str, int]
    # The id and the name of the named copy that it belongs to, if it belongs to one.
    copy_id: str = ""
    copy_name: str = ""
    # The sheet that it is on, if it was looked up for someone else.
    owner: Any = None

    @property
    def reference(self) -> str:
        """The name with which `find_counter` finds it again."""
        return reference(self.counter.name, self.copy_id) if self.copy_id else self.counter.name

    @property
    def title(self) -> str:
        """Its name for people, such as "Luck" or "Vow (Find the bell)"."""
        name = self.counter.name
        if self.counter.many and self.copy_name.startswith(name):
            return self.copy_name
        return f"{name} ({self.copy_name})" if self.copy_name else name

    @property
    def key(self) -> str:
        """The key of the value in `counts`. It may be another spelling of the counter's name, or a former name."""
        if (name := self.counter.name) in self.counts or not self.counts:
            return name
        return next(filter(self.counter.is_called, self.counts), name)

    @property
    def value(self) -> int:
        """The counter's current value, kept within its bounds."""
        counter = self.counter
        stored = counter.value if isinstance(counter, Clock) else self.counts.get(self.key)
        return counter.first if stored is None else counter.bounded(stored)

    def apart_from(self, others: Sequence["BoundCounter"]) -> "BoundCounter":
        """Return a copy that ignores any former name that is now the name of one of the `others`.

        The copy shares its `counts`, but has no `owner` and belongs to no named copy.
        """
        taken = {fold(other.counter.name) for other in others}
        was = [name for name in self.counter.was if fold(name) not in taken]
        return BoundCounter(replace(self.counter, was=was), self.counts)

    def set(self, value: int) -> None:
        """Store a new value, kept within the counter's bounds. Nothing is logged, and no effects are triggered.

        Except for a clock, a value equal to the start is not stored, so that it follows any later change to the start.
        """
        if isinstance(self.counter, Clock):
            self.counter.value = self.counter.bounded(value)
        else:
            self.counts.pop(self.key, None)
            if (value := self.counter.bounded(value)) != self.counter.first:
                self.counts[self.counter.name] = value


def choice_of(bound: BoundCounter) -> str:
    """Return the value that is sent when a counter is chosen on a form. A named copy's starts with the copy's id."""
    return f"{bound.copy_id}:{bound.counter.name}" if bound.copy_id else bound.counter.name
