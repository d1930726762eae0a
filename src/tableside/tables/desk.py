"""All that a table keeps beside the game's state, and that undo leaves alone."""

import hashlib
import hmac
import secrets
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.formats import JsonFormat
from tableside.engine.library import Name
from tableside.engine.world import Seat
from tableside.tables.history import Change, Replay, upgrade_to_2

MAX_SEATS = 30
MAX_CHANGES = 50
GM = "s1"
SPECTATOR = Seat(id="", name="Spectator")

PaceKind = Literal["none", "live", "hours", "days"]
Moment = Annotated[float, Meta(ge=0, le=10**11)]


def new_token() -> str:
    """A random secret, safe in a link."""
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """Text's SHA-256, in hexadecimal."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def is_same(given: str, secret: str | None) -> bool:
    """Compare with a secret in constant time. Nothing matches a secret that is not set."""
    return bool(secret) and hmac.compare_digest(hashed(given), hashed(secret or ""))


class Member(Seat, kw_only=True):
    """A seat as the table stores it."""

    # Someone who has left keeps their id, which the log still names.
    left: bool = False


class Wait(Struct, kw_only=True):
    """A question or a turn that somebody is being waited on for."""

    since: Moment
    # The latest entry when it began, which tells it from an earlier wait under the same key.
    began: int = 0
    # What it is for. See `Awaited`.
    subjects: list[str] = []
    seats: list[str] = []
    # Every seat that it has waited on. Going away and coming back brings no second notice, and no more time.
    told: list[str] = []
    told_at: dict[str, Moment] = {}
    due: Moment | None = None
    # Its time ran out while its players were away, and they were given it again. That happens once.
    renewed: bool = False
    reminded: bool = False
    reminded_at: Moment | None = None
    passed_to_gm: bool = False

    @property
    def deadline(self) -> float | None:
        """When its time runs out, or None if it has no deadline or waits only on the GM."""
        return None if self.seats == [GM] else self.due


class EndedWait(Struct):
    """A wait that a player ended, by the change with this `seq`. If they undo that, it comes back as it was."""

    seq: int
    wait: Wait


class Pace(Struct, kw_only=True):
    """How long players have to answer, and whether the clocks are stopped."""

    kind: PaceKind = "none"
    length: Annotated[int, Meta(ge=1, le=365)] = 1
    paused_at: Moment | None = None
    # Deadlines that have passed since anybody last did anything.
    silence: int = 0


class Notice(Struct, kw_only=True):
    """A notice in the outbox. Its words are chosen when it leaves, from those of its waits that still stand."""

    channel: Literal["discord", "email", "confirmation"]
    seat: str
    due: float
    # Each is "new" or "soon", the seat, and the key of a wait.
    items: list[tuple[str, str, str]] = []
    tries: int = 0

    @property
    def service(self) -> str:
        """The name of what sends it."""
        return "Discord" if self.channel == "discord" else "Email"


class Contact(Struct, kw_only=True):
    """Where one seat's notices go. `asked` is when confirmations were lately sent."""

    discord: str = ""
    email: str = ""
    confirmed: bool = False
    # It is sent only to the address, so that holding it proves the address.
    code: str = ""
    asked: list[float] = []

    @property
    def stop_key(self) -> str:
        """The key of one-click unsubscribing. It travels in a URL's query, so unlike `code` it cannot confirm."""
        return hashed(f"unsubscribe {self.code}")[:32]


class FreshLink(Struct, kw_only=True):
    """A seat's link that entry `seq` has just made, and whose request can be answered again `until` a time."""

    seq: int
    salt: str
    until: float


class Private(Struct, kw_only=True):
    """Keys, addresses, and what else is of use only on this server. No export holds any of this."""

    invite: str = field(default_factory=new_token)
    token_hashes: dict[str, str] = {}
    fresh_links: dict[str, FreshLink] = {}
    spectator: str | None = None
    webhook: str | None = None
    contacts: dict[str, Contact] = {}
    outbox: list[Notice] = []
    # Why notices last failed: by seat for email, and under no seat for Discord.
    failures: dict[str, str] = {}
    ended_waits: list[EndedWait] = []

    def issue_token(self, seat: str) -> str:
        """Make a seat's new token, and return it. Its old token and its contacts are deleted."""
        self.forget(seat)
        token = new_token()
        self.token_hashes[seat] = hashed(token)
        return token

    def forget(self, seat: str) -> None:
        """Delete a seat's token, its contacts and any record of failed mail."""
        self.token_hashes.pop(seat, None)
        self.fresh_links.pop(seat, None)
        if seat == GM:
            # Only the GM makes links, and their old token must not be told again of those that it made.
            self.fresh_links.clear()
        self.contacts.pop(seat, None)
        self.failures.pop(seat, None)

    def feed_key(self, seat: str) -> str | None:
        """The key of a seat's feed, or None if it has no link. It opens nothing else, and changes with the link."""
        return hashed(f"feed {self.token_hashes[seat]}")[:32] if seat in self.token_hashes else None


class PackName(Struct):
    """One of a table's packs. Its text is the document with this digest."""

    name: Name
    digest: Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


class Desk(Struct, kw_only=True):
    """A table's seats, settings, undo stack, deadlines and outbox. It is stored as one JSON document."""

    version: int = field(default_factory=lambda: DESK.version)
    name: Name
    members: list[Member]
    example: bool = False
    archived: bool = False
    real_dice: bool = False
    rules_notes: Annotated[str, Meta(max_length=limits.POST)] = ""
    packs: list[PackName] = []
    last_roll: int = 0
    changes: Annotated[list[Change], Meta(max_length=MAX_CHANGES)] = []
    replay: Replay | None = None
    pace: Pace = field(default_factory=Pace)
    waits: dict[str, Wait] = {}
    private: Private = field(default_factory=Private)

    def seated(self) -> list[Member]:
        """The members who have not left, the GM first."""
        return [member for member in self.members if not member.left]

    def member(self, id: str) -> Member | None:
        """The member with an id, even one who has left, or None."""
        return next((member for member in self.members if member.id == id), None)

    def handled_by(self, seat: Seat) -> set[str]:
        """The ids of the seats whose buttons a seat presses: its own, and for the GM, those with no device."""
        return {seat.id, *(member.id for member in self.members if seat.gm and member.no_device)}

    def clocks(self) -> list[Wait]:
        """Every wait whose deadline can still matter: those that stand, and those that a player can bring back."""
        return [*self.waits.values(), *(ended.wait for ended in self.private.ended_waits)]

    def names(self) -> dict[str, str]:
        """Every member's name, by id."""
        return {member.id: member.name for member in self.members}

    def name_of(self, id: str) -> str:
        """A member's name, or "The table" for what no seat did."""
        member = self.member(id)
        return member.name if member else "The table"


DESK: JsonFormat[Desk] = JsonFormat("table", Desk, [upgrade_to_2])
