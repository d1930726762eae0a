"""`TableMeta`: everything that a table stores besides the game's state. Undo does not restore it."""

from typing import Annotated

from msgspec import Meta, Struct, field

from tableside.engine import limits
from tableside.engine.audience import Audience
from tableside.engine.content import Name, Prop
from tableside.engine.formats import JsonFormat
from tableside.engine.images import ImageId
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seats import Seat
from tableside.tables.backlog.types import Backlog
from tableside.tables.discord.types import LinkedChannel
from tableside.tables.history.types import (
    MAX_CHANGES,
    MAX_RENAMED,
    Change,
    Renamed,
    RerollWindow,
    upgrade_to_2,
    upgrade_to_3,
)
from tableside.tables.notifications.types import Contact, Mention, Notification, Subscription
from tableside.tables.packs.types import PackName
from tableside.tables.people.types import MAX_RECENT_VOICES, FormerVoice
from tableside.tables.safety.types import MAX_SUBJECTS, AvoidedSubject
from tableside.tables.seats.tokens import hashed, new_token
from tableside.tables.seats.types import GM, FreshLink, LinkedDevice, Member
from tableside.tables.threads.types import Thread
from tableside.tables.waiting.types import AwaitedReply, EndedWait, MissedDeadline, Pace, Wait


class ServerData(Struct, kw_only=True):
    """The part of `TableMeta` that is never exported: keys, addresses, and bookkeeping for this server."""

    invite: str = field(default_factory=new_token)
    # The hash of the token in each seat's link, and each seat's linked devices, by seat id.
    token_hashes: dict[str, str] = {}
    devices: dict[str, list[LinkedDevice]] = {}
    fresh_links: dict[str, FreshLink] = {}
    spectator: str | None = None
    webhook: str | None = None
    # If the story is copied to the webhook, the number of the latest entry when that began.
    mirrors_after: int | None = None
    channel: LinkedChannel | None = None
    contacts: dict[str, Contact] = {}
    subscriptions: dict[str, Subscription] = {}
    outbox: list[Notification] = []
    # Why notifications last failed, by `Notification.recipient`.
    failures: dict[str, str] = {}
    ended_waits: list[EndedWait] = []
    # Replies that stopped being awaited because their players left or their thread closed. They are keyed by the change
    # that did so, and undoing it brings them back.
    ended_replies: dict[int, list[AwaitedReply]] = {}
    # The latest few mentions of each seat.
    mentions: dict[str, list[Mention]] = {}
    # The latest few deadlines that each seat has missed.
    missed: dict[str, list[MissedDeadline]] = {}
    # The last few entries to change without a new entry, as by a reaction, each with the table's revision then. Open
    # pages redraw them.
    reacted: dict[int, int] = {}
    # The revision at which a page, a prepared scene or an image last changed. Open pages look again when it does.
    prep_revision: int = 0
    backlog: Backlog = field(default_factory=Backlog)

    def issue_token(self, seat: str) -> str:
        """Create and return a new token for a seat. This deletes its old token, devices and contact details."""
        self.forget(seat)
        token = new_token()
        self.set_link(seat, token)
        return token

    def set_link(self, seat: str, token: str) -> None:
        """Make a token the one in a seat's link. Its old link and its linked devices stop working."""
        self.token_hashes[seat] = hashed(token)
        self.devices.pop(seat, None)

    def forget(self, seat: str) -> None:
        """Delete a seat's token, devices and contact details, and the records of its failed mail and newest link.

        For the GM, delete the record of every seat's newest link.
        """
        self.token_hashes.pop(seat, None)
        self.devices.pop(seat, None)
        self.fresh_links.pop(seat, None)
        if seat == GM:
            # Only the GM makes links. Their old token must not be able to fetch those links again by repeating a
            # request.
            self.fresh_links.clear()
        self.contacts.pop(seat, None)
        self.failures.pop(seat, None)

    def seats_by_token_hash(self, *, with_discord: bool = True) -> dict[str, str]:
        """Return the id of the seat that each link and each linked device opens, by the hash of its token."""
        links = {token_hash: seat for seat, token_hash in self.token_hashes.items()}
        return links | {
            device.token_hash: seat
            for seat, devices in self.devices.items()
            for device in devices
            if with_discord or not device.discord_user
        }

    def plays_in_discord(self, seat: str) -> bool:
        """Whether the table has a Discord channel, and a Discord account is linked to this seat."""
        return self.channel is not None and any(one.discord_user for one in self.devices.get(seat, ()))

    def opens_seat(self, token_hash: str, seat: str) -> bool:
        """Whether the token with this hash still opens a seat."""
        return self.seats_by_token_hash().get(token_hash) == seat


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
    # The kinds of built-in content that the GM has hidden from the page's lists.
    hidden_built_ins: list[Prop] = []
    # It began empty, and its GM has not dismissed the list of first steps.
    shows_first_steps: bool = False
    rules_notes: Annotated[str, Meta(max_length=limits.POST)] = ""
    story_so_far: Annotated[str, Meta(max_length=limits.NOTES)] = ""
    # The id of the page that the invitation shows, for as long as that page is public.
    welcome_page: Annotated[str, Meta(pattern="^(p[0-9a-f]{10})?$")] = ""
    lines_and_veils: Annotated[list[AvoidedSubject], Meta(max_length=MAX_SUBJECTS)] = []
    packs: list[PackName] = []
    last_roll: int = 0
    changes: Annotated[list[Change], Meta(max_length=MAX_CHANGES)] = []
    renamed: Annotated[list[Renamed], Meta(max_length=MAX_RENAMED)] = []
    # The reroll windows, by scene id. Windows for secret rolls are kept separately, so that a secret roll does not end
    # anyone else's chance to reroll.
    replays: dict[str, RerollWindow] = {}
    secret_replays: dict[str, RerollWindow] = {}
    # Older public windows that are still open, because only answers about other things have come since.
    earlier_replays: dict[str, list[RerollWindow]] = {}
    # The open threads, and the last few to finish. Each older thread is stored as a document.
    threads: list[Thread] = field(
        default_factory=lambda: [
            Thread(id=FIRST_THREAD, kind="scene"),
            Thread(id="t0", kind="talk", title="Table talk"),
        ]
    )
    # The last few names that the GM has posted as, latest first.
    recent_voices: Annotated[list[Name], Meta(max_length=MAX_RECENT_VOICES)] = []
    # Only a table or an export from 0.2.0 has these, until it is opened. See `persistence.upgrades`.
    former_voices: list[FormerVoice] = field(default_factory=list, name="voices")
    replies: list[AwaitedReply] = []
    # The picture that the GM has put on the TV view.
    on_screen: ImageId = ""
    pace: Pace = field(default_factory=Pace)
    waits: dict[str, Wait] = {}
    private: ServerData = field(default_factory=ServerData)

    def seated(self) -> list[Member]:
        """Return the members who have not left, with the GM first."""
        return [member for member in self.members if not member.left]

    def member(self, id: str) -> Member | None:
        """Return the member with this id, even if they have left, or None."""
        return next((member for member in self.members if member.id == id), None)

    def without_devices(self) -> list[Member]:
        """Return the players whom the GM added with no device, and who have had no link and no linked device since."""
        taken = {*self.private.token_hashes, *(seat for seat, devices in self.private.devices.items() if devices)}
        return [one for one in self.seated() if one.no_device and not one.gm and one.id not in taken]

    def handled_by(self, seat: Seat) -> set[str]:
        """Return the ids of the seats that `seat` acts for: its own, and for the GM, players with no device."""
        return {seat.id, *(member.id for member in self.members if seat.gm and member.no_device)}

    def readers_by_thread(self) -> dict[str, Audience]:
        """Return who reads each open or recently finished thread, by its id."""
        return {thread.id: thread.readers for thread in self.threads}

    def timed_waits(self) -> list[Wait]:
        """Return every wait whose deadline still matters: the current ones, and those that undo could bring back."""
        return [*self.waits.values(), *(ended.wait for ended in self.private.ended_waits)]

    def reroll_windows(self) -> list[tuple[str, RerollWindow]]:
        """Return every reroll window, public or secret, each with its scene's id."""
        earlier = ((thread, window) for thread, windows in self.earlier_replays.items() for window in windows)
        return [*earlier, *self.replays.items(), *self.secret_replays.items()]

    def kept_states(self) -> list[int]:
        """Return the numbers of the entries whose previous state is stored, for undo or for a reroll."""
        kept = {window.commands[0].seq for _, window in self.reroll_windows()}
        kept.update([change.seq for change in self.changes])
        kept.update([change.followed_by for change in self.changes if change.followed_by])
        return sorted(kept)

    def names(self) -> dict[str, str]:
        """Return every member's name, keyed by seat id."""
        return {member.id: member.name for member in self.members}

    def name_of(self, id: str) -> str:
        """Return a member's name, or "The table" if no member has this id."""
        member = self.member(id)
        return member.name if member else "The table"


TABLE_META: JsonFormat[TableMeta] = JsonFormat("table", TableMeta, [upgrade_to_2, upgrade_to_3])
