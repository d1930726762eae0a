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
    # The latest entry when they sat down. Nothing before it is news to them.
    joined: int = 0


class FreshLink(Struct, kw_only=True):
    """A seat's link that entry `seq` has just made, and whose request can be answered again `until` a time."""

    seq: int
    salt: str
    until: float
