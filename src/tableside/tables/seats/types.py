"""Seats, as the table stores them."""

from msgspec import Struct

from tableside.engine.world import Seat

MAX_SEATS = 30


GM = "s1"


SPECTATOR = Seat(id="", name="Spectator")


class Member(Seat, kw_only=True):
    """A seat as the table stores it."""

    # Someone who has left keeps their id, which the log still names.
    left: bool = False
    # The number of the latest entry when they joined. Earlier entries never count as unread.
    joined: int = 0


class FreshLink(Struct, kw_only=True):
    """The salt of a token that the entry `seq` just issued. Repeating the request returns it until the time `until`."""

    seq: int
    salt: str
    until: float
