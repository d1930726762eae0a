"""What the Discord front end may know of one table."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from tableside.engine.log import Entry
from tableside.tables.meta import ServerData
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.storage import Storage
from tableside.tables.reader import SeatReader
from tableside.tables.seats.tokens import RESERVED_REQUEST, InProcessToken
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.story.log import stored_after
from tableside.tables.threads import threads
from tableside.tables.waiting.quiet_times import quiet_until

_FROM_DISCORD = f"{RESERVED_REQUEST}discord"


class Account(NamedTuple):
    """A Discord user who has been linked to a seat, with the number of the latest entry at that time."""

    user: int
    seat: str
    token: InProcessToken
    linked_after: int


class Source(NamedTuple):
    """The ids of a Discord message and of the channel or thread that it is in. A direct message's `place` is 0."""

    place: int
    message: int


def accounts_of(private: ServerData) -> dict[int, Account]:
    """Return the accounts that are linked to a table's seats, by user."""
    return {
        one.discord_user: Account(one.discord_user, seat, InProcessToken(one.token_hash), one.after)
        for seat, devices in private.devices.items()
        for one in devices
        if one.discord_user
    }


class DiscordReader:
    """One table at one revision. `public` reads what a spectator may, and `reader_for` what a linked user may.

    `records` and `store` read and write the Discord front end's own records.
    """

    def __init__(self, storage: Storage, table: TableDraft) -> None:
        """Copy the table's Discord settings, and make its `public` reader. With no channel, `accounts` is empty."""
        self._storage, self._table = storage, table
        self._page: tuple[tuple[int, int], dict[int, Entry]] | None = None
        self._all_public: dict[tuple[int, int], bool] = {}
        private = table.meta.private
        self.id = table.id
        self.now = table.now
        self.public = SeatReader(storage, table, SPECTATOR, "")
        self.webhook = private.webhook
        self.channel = private.channel
        self.mirrors_after = private.mirrors_after
        # A thread's past is being opened to more readers, in several steps.
        self.is_sharing_a_thread = bool(private.backlog.sharing)
        self.accounts = accounts_of(private) if private.channel else {}

    def reader_for(self, account: Account) -> SeatReader:
        """Return a reader for an account's seat. Raises `NoSeat` if the account is not linked at this revision."""
        return SeatReader(self._storage, self._table, self._table.snapshot.seat_for(account.token), account.token)

    def public_log(self, after: int, limit: int) -> dict[int, Entry]:
        """Return up to `limit` entries after the number `after`, as a spectator sees them, keyed by number.

        The last page is cached and shared, so do not change it.
        """
        if self._page is None or self._page[0] != (after, limit):
            self._page = (after, limit), {entry.seq: entry for entry in self.public.log(after, limit)}
        return self._page[1]

    def is_all_public(self, after: int, limit: int) -> bool:
        """Whether at most `limit` entries follow a number, and each is wholly public and changes no earlier one."""
        if (after, limit) not in self._all_public:
            entries = stored_after(self._table, after, limit) if self._table.seq - after <= limit else None
            self._all_public[after, limit] = entries is not None and all(
                entry.is_same_for_all() and not entry.touches for entry in entries
            )
        return self._all_public[after, limit]

    def may_await(self, seats: Collection[str], *, in_public: bool) -> bool:
        """Whether a public wait, or else a private one, may be for one of these seats. It loads no game state."""
        return bool(seats) and any(
            wait.is_public == in_public and (wait.passed_to_gm or any(seat in seats for seat in wait.seats))
            for wait in self._table.meta.waits.values()
        )

    def recent_threads(self, reader: SeatReader) -> dict[str, int]:
        """Return `SeatReader.revealed` for the open threads that a reader can see and the last few to finish, by id."""
        return {thread.id: thread.revealed for thread in threads.known_to(self._table, reader.seat, whole=False)}

    def open_threads(self) -> list[str]:
        """Return the ids of the public threads that are open."""
        return [thread.id for thread in threads.open_to(self._table, SPECTATOR)]

    def quiet_until(self, account: Account, moment: datetime | None = None) -> float | None:
        """Return when the quiet time ends that an account is in, now or at another moment. Otherwise return None."""
        return quiet_until(self._table.meta, account.seat, moment.timestamp() if moment else self.now)

    def reminded_at(self, wait_id: str) -> datetime | None:
        """Return when the reminder of a wait's deadline fell due, or None if it has not."""
        wait = self._table.meta.waits.get(wait_id)
        return datetime.fromtimestamp(wait.reminded_at, UTC) if wait and wait.reminded and wait.reminded_at else None

    def records(self, keys: Collection[str]) -> dict[str, str]:
        """Return the JSON of those of the front end's own records that exist, by key. It reads their latest values."""
        found = self._table.rows.documents([f"discord {key}" for key in keys]) if keys else {}
        return {key.removeprefix("discord "): body for key, body in found.items()}

    def store(self, records: Mapping[str, str | None]) -> None:
        """Store some records together, and delete those that are None. They are never exported."""
        self._storage.write_documents(self.id, {f"discord {key}": body for key, body in records.items()})

    def request_id(self, source: Source, change: str = "") -> str:
        """Return the request id for posting a Discord message, or for one `change` to it, such as an edit.

        No other client can use it, and so none can make the bot take its post for someone's Discord message.
        """
        return f"{_FROM_DISCORD} {source.place} {source.message} {change}"

    def sources(self, seqs: Collection[int]) -> dict[int, Source]:
        """Return the Discord message that each of these entries came from, if it did, by the entry's number."""
        found = {}
        for seq, request_id in self._table.rows.request_ids(seqs).items():
            match request_id.split(" "):
                case [mark, place, message, _] if mark == _FROM_DISCORD:
                    found[seq] = Source(int(place), int(message))
        return found

    def entry_sent_by(self, account: Account, request_id: str) -> Entry | None:
        """Return what an account sees of the entry that its request made, or None if there was no such request."""
        request = self._table.rows.request(account.seat, request_id)
        return self.reader_for(account).entry(request.seq) if request else None
