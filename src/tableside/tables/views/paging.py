"""Showing a long list one part at a time."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec import Struct

PART_SIZE = 200

T = TypeVar("T")


class ListPart(Struct, Generic[T]):
    """One page of a list. `number` counts from 1, and `start` is the index of its first item in the whole list."""

    items: list[T]
    number: int
    start: int
    total: int

    @property
    def is_partial(self) -> bool:
        """Whether the list has other parts."""
        return len(self.items) < self.total


def part_of(items: Sequence[T], number: int = 1) -> ListPart[T]:
    """Return the page of `items` with this number. A number past the end gives the last page."""
    number = max(1, min(number, -(-len(items) // PART_SIZE)))
    start = (number - 1) * PART_SIZE
    return ListPart(list(items[start : start + PART_SIZE]), number, start, len(items))
