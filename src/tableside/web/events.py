"""Noticing that a table has changed, and streaming its log to programs.

Each listener holds only a position in the log, so one that stops reading costs nothing.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from litestar.response import Stream

from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tableside.engine.log import Entry, seen_by
from tableside.engine.seats import Seat
from tableside.tables import Head, Tables, Unavailable, changes_links
from tableside.web.presence import Presence
from tableside.web.workers import TableWorkers

# Seconds between looks for what other processes have written.
POLL = 0.25
# The same, for a server that has a SQLite file to itself. Only a script or the command line can write beside it.
POLL_WHEN_ALONE = 1.0
# Seconds between the empty messages that show an idle stream to be open. The page's script relies on this.
HEARTBEAT = 15
# How many of a table's latest entries are kept in memory for its listeners.
RECENT = 16
# The most entries that a listener reads from the database at a time.
BATCH = 100
STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


def _as_events(entries: list[Entry]) -> bytes:
    """Format each entry as a server-sent event, with its number as the id and its JSON as the data.

    The entries must already be filtered for the seat. Imported posts are left out, because they are no news to a
    program that passes events on.
    """
    return b"".join(b"id: %d\ndata: %b\n\n" % (one.seq, to_json(one)) for one in entries if not one.is_imported)


class TableChannel:
    """What this process's listeners to one table share: its position, and its recent entries."""

    def __init__(self) -> None:
        self.listeners = 0
        self.seq = self.revision = 0
        # The latest revision that may have ended a token without a log entry, as removing a linked device does.
        self.unlogged_revision = 0
        self.heartbeats = 0
        self.is_gone = False
        # The last few entries, so that listeners who keep up need not each read them back.
        self.recent: dict[int, Entry] = {}
        self.changed = asyncio.Event()
        # Pages also wake when someone comes online or types. Programs must not, or they could tell that someone is
        # typing in a private thread.
        self.changed_for_pages = asyncio.Event()
        # What was sent since the last wake, for the other listeners who see the same.
        self._events: dict[tuple[int, int, str | None], bytes] = {}

    def advance_to(self, seq: int, revision: int, *, is_logged: bool = False) -> None:
        """Record the table's latest entry number and revision, and wake the listeners if either has risen.

        `is_logged` says that this very revision is known to have added entries. Any other new revision may have ended a
        token, so it makes the API's listeners check theirs again.
        """
        if revision - is_logged > self.revision:
            self.unlogged_revision = revision
        if seq > self.seq or revision > self.revision:
            self.seq, self.revision = max(self.seq, seq), max(self.revision, revision)
            self.wake()

    def wake(self) -> None:
        """Wake every listener that is waiting, and clear the cache of formatted events."""
        self._events = {}
        self.changed.set()
        self.changed = asyncio.Event()
        self.wake_pages()

    def wake_pages(self) -> None:
        """Wake the pages that are waiting, so that each checks whether it has news."""
        self.changed_for_pages.set()
        self.changed_for_pages = asyncio.Event()

    def events(self, cursor: int, seat: Seat) -> bytes | None:
        """Return a seat's formatted events after `cursor`, or None if the table is gone or `recent` lacks some.

        The result is cached until the next wake, and shared between seats if they all see the same.
        """
        if (entries := self._since(cursor)) is None:
            return None
        key = (cursor, self.seq, None if all(entry.is_same_for_all() for entry in entries) else seat.id)
        if key not in self._events:
            self._events[key] = _as_events(seen_by(entries, seat))
        return self._events[key]

    def _since(self, cursor: int) -> list[Entry] | None:
        """Return the entries after `cursor` if they are all still in memory, or else None."""
        if self.is_gone or self.seq - cursor > RECENT:
            return None
        entries = [self.recent[seq] for seq in range(cursor + 1, self.seq + 1) if seq in self.recent]
        return entries if len(entries) >= self.seq - cursor else None


class EventHub:
    """Wakes this process's listeners when their table changes, and streams new log entries to those of the API."""

    def __init__(self, tables: Tables, workers: TableWorkers, *, is_alone: bool) -> None:
        self.tables = tables
        self._is_alone = is_alone
        self.workers = workers
        self.channels: dict[str, TableChannel] = {}
        self.presence = Presence()
        self.is_closing = False

    async def run(self) -> None:
        """Wake listeners for this process's commits, and poll for those of others, until cancelled.

        At each poll it also updates who is online and typing. At each heartbeat it wakes every listener, so that idle
        streams stay open.
        """
        loop = asyncio.get_running_loop()

        def on_commit(id: str, revision: int, entries: list[Entry]) -> None:
            if id in self.channels:
                loop.call_soon_threadsafe(self._publish, id, revision, entries)

        self.tables.on_commit(on_commit)
        beat = time.monotonic()
        while True:
            await asyncio.sleep(POLL_WHEN_ALONE if self._is_alone else POLL)
            is_beat = time.monotonic() - beat > HEARTBEAT
            beat = time.monotonic() if is_beat else beat
            with suppress(Unavailable):
                await self._poll()
                await self._update_presence()
            for channel in self.channels.values() if is_beat else ():
                channel.heartbeats += 1
                channel.wake()

    async def _poll(self) -> None:
        """Read the latest position of each table that has listeners, and wake them if it has moved or been deleted."""
        if channels := dict(self.channels):
            heads = await asyncio.to_thread(self.tables.heads, list(channels))
            for id, channel in channels.items():
                channel.is_gone = id not in heads
                if channel.is_gone:
                    channel.wake()
                else:
                    channel.advance_to(*heads[id])

    def _publish(self, id: str, revision: int, entries: list[Entry]) -> None:
        """Keep a commit's entries in memory for the table's listeners, if it has any, and wake them.

        An entry that changes earlier entries or someone's link is not kept, so listeners read it from the database.
        """
        if channel := self.channels.get(id):
            for entry in entries:
                # Leaving an entry out sends every listener back to the database, which checks its token again.
                if not (entry.touches or changes_links(entry)):
                    channel.recent[entry.seq] = entry
            while len(channel.recent) > RECENT:
                del channel.recent[next(iter(channel.recent))]
            channel.advance_to(entries[-1].seq if entries else 0, revision, is_logged=bool(entries))

    async def _update_presence(self) -> None:
        """Exchange presence with any other processes, forget what has expired, and wake the pages that it concerns."""
        presence = self.presence
        news = presence.take_news()
        if self._is_alone:
            rows = presence.rows()
        else:
            rows = await asyncio.to_thread(self.tables.browsers.exchange_presence, news, presence.clock())
        for id in presence.replace(rows) & self.channels.keys():
            self.channels[id].wake_pages()

    def close(self) -> None:
        """End every stream, so that the server can stop."""
        self.is_closing = True
        for channel in self.channels.values():
            channel.wake()

    @contextmanager
    def following(self, id: str) -> Iterator[TableChannel]:
        """Yield a table's channel, which is kept up to date for as long as anyone follows it."""
        channel = self.channels.setdefault(id, TableChannel())
        channel.listeners += 1
        try:
            yield channel
        finally:
            channel.listeners -= 1
            if not channel.listeners:
                del self.channels[id]

    async def stream(self, id: str, token: str, after: int | None) -> Stream:
        """Return a stream of a seat's entries after `after`, or from now on. Raises `NoSeat` for a bad token."""
        seat, entries, cursor, head = await self.workers.run(id, partial(self._read, id, token, after))
        # An id with no data is no event, but a client that drops before its first one resumes from it.
        opening = b"retry: 2000\nid: %d\n\n" % (head.seq if after is None else min(after, head.seq))
        events = self._follow(id, token, seat, opening + _as_events(entries), cursor, head)
        return Stream(events, media_type="text/event-stream", headers=STREAM_HEADERS)

    def _read(self, id: str, token: str, after: int | None) -> tuple[Seat, list[Entry], int, Head]:
        """Return the seat, a batch of its entries after `after`, the number to read on from, and the table's head.

        If `after` is None, the batch is empty. Raises `Refusal` for a bad token.
        """
        reader = self.tables.seat(id, token)
        entries = [] if after is None else reader.log(after, BATCH)
        cursor = entries[-1].seq if len(entries) == BATCH else reader.seq
        return reader.seat, entries, cursor, Head(reader.seq, reader.revision)

    async def _follow(
        self, id: str, token: str, seat: Seat, opening: bytes, cursor: int, head: Head
    ) -> AsyncIterator[bytes]:
        """Yield `opening`, and then events as the table changes, until the seat loses access or the server stops.

        `cursor` is the last entry that `opening` covers, and `head` is where the table was then. Entries come from
        memory if possible, and otherwise from the database. A wake with no news yields a comment, as a heartbeat.
        """
        with self.following(id) as channel:
            # Wake the existing listeners now, because the next poll will no longer see this position as new.
            channel.advance_to(*head)
            # The revision at which the token was last known to work.
            checked = head.revision
            yield opening
            while not self.is_closing:
                if cursor >= channel.seq and checked >= channel.unlogged_revision and not channel.is_gone:
                    await channel.changed.wait()
                if checked >= channel.unlogged_revision and (events := channel.events(cursor, seat)) is not None:
                    cursor = max(cursor, channel.seq)
                    yield events or b":\n\n"
                    continue
                revision = channel.revision
                try:
                    seat, entries, cursor, _ = await self.workers.run(id, partial(self._read, id, token, cursor))
                except Refusal:
                    return
                except Unavailable:
                    await asyncio.sleep(1)
                else:
                    checked = revision
                    yield _as_events(entries) or b":\n\n"
