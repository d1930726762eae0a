"""Who may know something."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tableside.engine.world import Seat

Audience = list[str] | None
"""The seats that see something besides the GM, or None for everyone."""


def reaches(audience: Audience, seat: "Seat") -> bool:
    """Whether a seat is in an audience. The GM is in every one."""
    return audience is None or seat.gm or seat.id in audience


def overlap(one: Audience, other: Audience) -> Audience:
    """Those who are in both of two audiences."""
    if one is None or other is None:
        return other if one is None else one
    return [seat for seat in one if seat in other]


def union(one: Audience, other: Audience) -> Audience:
    """Those who are in either of two audiences."""
    return None if one is None or other is None else sorted({*one, *other})


def covers(one: Audience, other: Audience) -> bool:
    """Whether everyone in the second audience is also in the first."""
    return one is None or (other is not None and set(other) <= set(one))
