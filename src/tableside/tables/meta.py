"""All that a table keeps beside the game's state, and that undo leaves alone."""

from typing import Annotated

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.formats import JsonFormat
from tableside.engine.images import ImageId
from tableside.engine.library import Name
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.world import Seat
from tableside.tables.history.types import (
    MAX_CHANGES,
    MOST_RENAMED,
    Change,
    Renamed,
    RerollWindow,
    upgrade_to_2,
    upgrade_to_3,
)
from tableside.tables.notices.types import Contact, Mention, Notice
from tableside.tables.packs.types import PackName
from tableside.tables.seats.tokens import hashed, new_token
from tableside.tables.seats.types import GM, FreshLink, Member
from tableside.tables.story.types import Voice
from tableside.tables.threads.types import Thread
from tableside.tables.waiting.types import AwaitedReply, EndedWait, Pace, Wait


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


class TableMeta(Struct, kw_only=True):
    """A table's seats, threads, settings, undo stack, deadlines and outbox. It is stored as one JSON document."""

    version: int = field(default_factory=lambda: TABLE_META.version)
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
    replays: dict[str, RerollWindow] = {}
    secret_replays: dict[str, RerollWindow] = {}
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

    def reroll_windows(self) -> list[tuple[str, RerollWindow]]:
        """Every offer of a reroll, each with the id of its scene."""
        return [*self.replays.items(), *self.secret_replays.items()]

    def kept_states(self) -> list[int]:
        """The numbers of the entries from before which the state is kept, for undo or for a reroll."""
        replayed = (window.commands[0].seq for _, window in self.reroll_windows())
        undoable = (seq for change in self.changes for seq in (change.seq, change.followed_by) if seq)
        return sorted({*replayed, *undoable})

    def names(self) -> dict[str, str]:
        """Every member's name, by id."""
        return {member.id: member.name for member in self.members}

    def name_of(self, id: str) -> str:
        """A member's name, or "The table" for what no seat did."""
        member = self.member(id)
        return member.name if member else "The table"


TABLE_META: JsonFormat[TableMeta] = JsonFormat("table", TableMeta, [upgrade_to_2, upgrade_to_3])
