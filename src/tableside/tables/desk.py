"""All that a table keeps beside the game's state, and that undo leaves alone."""

import hashlib
import hmac
import secrets
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.faces import Face
from tableside.engine.formats import JsonFormat
from tableside.engine.images import ImageId
from tableside.engine.library import Name
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.world import Seat
from tableside.tables.history import MOST_RENAMED, Change, Renamed, Replay, upgrade_to_2, upgrade_to_3

MAX_SEATS = 30
OWN_PACK = "Made at this table"
MAX_CHANGES = 50
GM = "s1"
SPECTATOR = Seat(id="", name="Spectator")

ThreadKind = Literal["scene", "talk"]
Digest = Literal["none", "hour", "day"]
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
    # The latest entry when they sat down. Nothing before it is news to them.
    joined: int = 0


class Thread(Struct, kw_only=True, omit_defaults=True):
    """A stream of the story. While a scene is open, its cast and its rules are in the state, under the same id."""

    # After the entry that opened it, so that no gap in the ids gives a private one away.
    id: Annotated[str, Meta(pattern="^t(0|[1-9][0-9]{0,9})$")]
    kind: ThreadKind
    # With none, it goes by its present scene's.
    title: Annotated[str, Meta(max_length=limits.NAME)] = ""
    # If it is private, the seats that read it now: its guests, and the players of its cast.
    readers: Audience = EVERYONE
    guests: list[str] = []
    # Seats that can read only some of it, each with the entry at which they stopped.
    former: dict[str, int] = {}
    # The entry that finished it, and the latest that let more people read what came before.
    finished: int = 0
    revealed: int = 0
    # Its opening was undone before anyone had posted in it.
    undone: bool = False
    # For each seat that has left it, the title that it had then, if it has been given another since.
    former_titles: dict[str, str] = {}


class Voice(Struct):
    """Someone with no sheet, as whom the GM has spoken."""

    name: Name
    face: Face


class AwaitedReply(Struct, kw_only=True):
    """A post that waits on some seats to post or act in its thread."""

    seq: int
    thread: str
    author: str
    # The name that it was written under.
    speaker: str
    to: Audience = EVERYONE
    seats: list[str]


class Wait(Struct, kw_only=True):
    """A question, a turn or a reply that somebody is being waited on for."""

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
    # Everyone may know of it, and so may a Discord channel.
    is_public: bool = True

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
    # Deadlines that have passed since anybody last did anything in the open, and the same for each private thread.
    silence: int = 0
    private_silence: dict[str, int] = {}


class Notice(Struct, kw_only=True):
    """A notice in the outbox. Its words are chosen when it leaves, from those of its waits that still stand."""

    channel: Literal["discord", "email", "confirmation"]
    seat: str
    due: float
    # Each is a kind, a seat and a key: "new" or "soon" with a wait's, "mention" or "posts" with an entry's number.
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
    # How often they hear of posts that they have not read, when that is next looked into, and when they last heard.
    digest: Digest = "none"
    digest_due: float | None = None
    digest_at: float = 0
    # The latest entry that they have been told of.
    heard: int = 0

    @property
    def stop_key(self) -> str:
        """The key of one-click unsubscribing. It travels in a URL's query, so unlike `code` it cannot confirm."""
        return hashed(f"unsubscribe {self.code}")[:32]


class Mention(Struct):
    """A post that has called on a seat by name."""

    seq: int
    thread: str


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
    # What stopped waiting as its players left or its thread closed, by the change that did that. Undo brings it back.
    ended_replies: dict[int, list[AwaitedReply]] = {}
    # Each seat's last few.
    mentions: dict[str, list[Mention]] = {}
    # The last few posts to be reacted to, each with the table's revision then. Open pages draw them again.
    reacted: dict[int, int] = {}
    # The revision at which a page, a prepared scene or an image last changed. Open pages look again when it does.
    prep_revision: int = 0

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
    """A table's seats, threads, settings, undo stack, deadlines and outbox. It is stored as one JSON document."""

    version: int = field(default_factory=lambda: DESK.version)
    name: Name
    members: list[Member]
    example: bool = False
    archived: bool = False
    # When it was last imported, if ever.
    imported_at: float | None = None
    real_dice: bool = False
    rules_notes: Annotated[str, Meta(max_length=limits.POST)] = ""
    packs: list[PackName] = []
    last_roll: int = 0
    changes: Annotated[list[Change], Meta(max_length=MAX_CHANGES)] = []
    renamed: Annotated[list[Renamed], Meta(max_length=MOST_RENAMED)] = []
    # The rolls that can still be made again, by the id of their scene. Those that not all of a scene's readers know of
    # are kept apart, so that a secret roll ends nobody else's chance of a reroll.
    replays: dict[str, Replay] = {}
    secret_replays: dict[str, Replay] = {}
    # Those that are open, and the last few to be finished. Each of the others is a document.
    threads: list[Thread] = field(
        default_factory=lambda: [
            Thread(id=FIRST_THREAD, kind="scene"),
            Thread(id="t0", kind="talk", title="Table talk"),
        ]
    )
    # The most lately used first.
    voices: list[Voice] = []
    replies: list[AwaitedReply] = []
    # The picture that the GM has put on the shared screen.
    on_screen: ImageId = ""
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

    def all_replays(self) -> list[tuple[str, Replay]]:
        """Every offer of a reroll, each with the id of its scene."""
        return [*self.replays.items(), *self.secret_replays.items()]

    def kept_states(self) -> list[int]:
        """The numbers of the entries from before which the state is kept, for undo or for a reroll."""
        replayed = (replay.commands[0].seq for _, replay in self.all_replays())
        undoable = (seq for change in self.changes for seq in (change.seq, change.followed_by) if seq)
        return sorted({*replayed, *undoable})

    def names(self) -> dict[str, str]:
        """Every member's name, by id."""
        return {member.id: member.name for member in self.members}

    def name_of(self, id: str) -> str:
        """A member's name, or "The table" for what no seat did."""
        member = self.member(id)
        return member.name if member else "The table"


DESK: JsonFormat[Desk] = JsonFormat("table", Desk, [upgrade_to_2, upgrade_to_3])
