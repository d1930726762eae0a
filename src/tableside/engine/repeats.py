"""Not working out the same thing twice about a sheet or a move.

A forecast meets the same ones thousands of times. It remembers results under the whole encoded value of the sheet or
the move, so a change to it is never missed. They may also depend on the content and the house rules, which no fight
changes. A table remembers results about a sheet only for as long as the world is `read_only`.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

F = TypeVar("F", bound=Callable[..., Any])
P = TypeVar("P")
S = TypeVar("S", bound=Struct)

# The memory is emptied once the values in it take this many bytes.
_MOST_BYTES = 4_000_000
_encode = msgspec.msgpack.Encoder().encode


class Memory(dict[bytes, dict[Hashable, Any]]):
    """What has been worked out in one forecast, by the encoded value that it is about."""

    _size = 0

    def __missing__(self, value: bytes) -> dict[Hashable, Any]:
        """Store and return an empty dict for a new value. If the memory is full, everything else is forgotten first."""
        self._size += len(value) + 1_000
        if self._size > _MOST_BYTES:
            self.clear()
            self._size = 0
        return self.setdefault(value, {})


_memory = ContextVar[Memory | None]("memory", default=None)


@contextmanager
def remembering(memory: Memory) -> Iterator[None]:
    """Use a memory during a `with` block. One memory serves only one set of content and house rules."""
    token = _memory.set(memory)
    try:
        yield
    finally:
        _memory.reset(token)


def same_for_equal(at: int = 0) -> Callable[[F], F]:
    """Cache a function whose result depends only on the struct that is argument number `at`, and on those after it.

    Those must be hashable, and none can be passed by keyword. Any before it, such as the world, are not looked at. The
    result must not be changed, and must not hold a part of the struct that play can change. Nothing is cached outside a
    forecast, except about a character while the world is `read_only`.
    """

    def decorate(work_out: F) -> F:
        @wraps(work_out)
        def remembered(*args: Any) -> Any:
            known, memory = getattr(thing := args[at], "_memo", None), _memory.get()
            if known is None:
                if memory is None:
                    return work_out(*args)
                known = memory[_encode(thing)]
            elif memory is not None:
                # A sheet cannot change while the world is read-only, so it is encoded only once in that time.
                if Memory not in known:
                    known[Memory] = memory[_encode(thing)]
                known = known[Memory]
            key = (work_out, args[at + 1 :])
            if (result := known.get(key, known)) is known:
                result = known[key] = work_out(*args)
            return result

        return cast(F, remembered)

    return decorate


def keep_up(upkeep: Callable[[P, Sequence[S]], None], play: P, characters: Sequence[S]) -> None:
    """Call `upkeep` once with the characters. A forecast leaves out those whose sheets it is known not to change.

    If that is all of them, it is not called. What it does for a character must depend only on their own sheet, and be
    nothing unless it changes that.
    """
    if (memory := _memory.get()) is None:
        upkeep(play, characters)
        return
    due = [(one, before) for one in characters if upkeep not in memory[before := _encode(one)]]
    if due:
        upkeep(play, [one for one, _ in due])
    for one, before in due:
        if _encode(one) == before:
            memory[before][upkeep] = True
