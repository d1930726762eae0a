"""Seats, as the table stores them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tableside.engine.seats import Seat

MAX_SEATS = 30
MAX_LINKED_DEVICES = 10


GM = "s1"


SPECTATOR = Seat(id="", name="Spectator")


MINUTES_IN_A_DAY = 24 * 60
MAX_QUIET_MINUTES = 12 * 60

MinuteOfDay = Annotated[int, Meta(ge=0, lt=MINUTES_IN_A_DAY)]
ZoneName = Annotated[str, Meta(max_length=100)]


class QuietHours(Struct, frozen=True):
    """A part of each day, in minutes after midnight. It can cross midnight, and is empty if it ends as it starts."""

    start: MinuteOfDay = 0
    end: MinuteOfDay = 0

    def __post_init__(self) -> None:
        """Raise `ValueError` if the hours last longer than `MAX_QUIET_MINUTES`."""
        if self.minutes > MAX_QUIET_MINUTES:
            raise ValueError(f"Quiet hours can last at most {MAX_QUIET_MINUTES // 60} hours a day.")

    @property
    def minutes(self) -> int:
        """How long it lasts by the clock."""
        return (self.end - self.start) % MINUTES_IN_A_DAY


class Member(Seat, kw_only=True):
    """A seat as the table stores it."""

    # Someone who has left keeps their id, which the log still names.
    left: bool = False
    # The number of the latest entry when they joined. Earlier entries never count as unread.
    joined: int = 0
    # The time zone that their browser last reported, and the one that they have chosen in its place, if any.
    device_zone: ZoneName = ""
    chosen_zone: ZoneName = ""
    # This is None until they choose. See `quiet_times.hours_of`.
    quiet_hours: QuietHours | None = None

    @property
    def zone(self) -> str:
        """The name of their time zone, or an empty string if it is not known."""
        return self.chosen_zone or self.device_zone


class FreshLink(Struct, kw_only=True):
    """The salt of a token that the entry `seq` just issued. Repeating the request returns it until the time `until`."""

    seq: int
    salt: str
    until: float


Address = Literal["email", "discord", "webhook"]
"""Somewhere that notifications go: a seat's email address or Discord ID, or the table's webhook."""


class LinkedDevice(Struct, kw_only=True):
    """A device that was given a token of its own for a seat. Its `id` is the same at all its tables."""

    id: str
    name: str
    linked_at: float
    token_hash: str
    # The hash of the token that offered it the seat.
    linked_by: str = ""
    # The addresses that were last changed on this device. They are deleted with it.
    entered: list[Address] = []
    # For a Discord account, its user's id, and the number of the latest entry when it was linked.
    discord_user: int = 0
    after: int = 0
