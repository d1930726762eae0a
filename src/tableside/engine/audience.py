"""Who may know something."""

from collections.abc import Iterable
from typing import final

from tableside.engine.seats import Seat


@final
class Audience:
    """The people who may know something: either everyone, or the GM and some seats. It is immutable.

    `a & b` is those who are in both, and `a | b` is those who are in either. In JSON it is a list of seat ids, or null
    for everyone.
    """

    __slots__ = ("_ids", "is_private", "is_public", "seats")

    def __init__(self, seats: Iterable[str] = (), *, is_private: bool = True) -> None:
        """Make an audience of the GM and the seats with these ids, or with `is_private` off, of everyone."""
        self.is_private = is_private
        # Whether it is everyone, including spectators and people who join later.
        self.is_public = not is_private
        # The ids of the seats that it names. A public audience names none.
        self.seats = tuple(seats)
        self._ids = frozenset(self.seats) if is_private else None

    def includes(self, seat: Seat) -> bool:
        """Whether a seat is in it. The GM is in every audience."""
        return self._ids is None or seat.gm or seat.id in self._ids

    def covers(self, other: "Audience") -> bool:
        """Whether everyone in `other` is also in this audience."""
        return self._ids is None or (other._ids is not None and other._ids <= self._ids)

    def __and__(self, other: "Audience") -> "Audience":
        """Return the audience of those who are in both. If one is everyone, that is the other."""
        if self.is_public or other.is_public:
            return other if self.is_public else self
        return Audience(seat for seat in self.seats if seat in other.seats)

    def __or__(self, other: "Audience") -> "Audience":
        """Return the audience of those who are in either. If one is everyone, so is the result."""
        return EVERYONE if self.is_public or other.is_public else Audience(sorted({*self.seats, *other.seats}))

    def __eq__(self, other: object) -> bool:
        """Whether both are everyone, or both are private and name the same seats in any order."""
        return isinstance(other, Audience) and self._ids == other._ids

    def __hash__(self) -> int:
        return hash(self._ids)

    def __deepcopy__(self, memo: object) -> "Audience":
        """Return this same object, since it is immutable."""
        return self

    def __repr__(self) -> str:
        """Return "EVERYONE", or the seats' ids in the form "Audience(['s2'])"."""
        return "EVERYONE" if self.is_public else f"Audience({list(self.seats)})"


EVERYONE = Audience(is_private=False)
GM_ONLY = Audience()
