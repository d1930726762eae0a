"""Live updates. A listener is only a cursor into the log, so one who stops reading costs nothing."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial

from litestar.response import Stream

from tableside.engine.errors import Refusal
from tableside.engine.log import Entry, seen_by
from tableside.engine.world import Seat
from tableside.tables import Head, Tables, Unavailable, changes_links
from tableside.web.workers import TableWorkers

# Seconds between looks for what other processes have written.
POLL = 0.25
HEARTBEAT = 20
RECENT = 16
BATCH = 100

Show = Callable[[list[Entry], int], bytes]
"""Turns a seat's new entries, and the place that they reach to, into events."""


class _Channel:
    def __init__(self) -> None:
        self.listeners = 0
        self.seq = self.revision = 0
        # How many times the table has changed with no new entry, as by a reaction.
        self.stirs = 0
        self.is_gone = False
        # The last few entries, so that listeners who keep up need not each read them back.
        self.recent: dict[int, Entry] = {}
        self.changed = asyncio.Event()
        # What was sent since the last wake, for the other listeners who see the same.
        self._events: dict[tuple[Show, int, int, str | None], bytes] = {}

    def reach(self, seq: int, revision: int) -> None:
        """Take note of how far the table has come, and wake the listeners if that is news."""
        if seq > self.seq or revision > self.revision:
            self.stirs += seq <= self.seq
            self.seq, self.revision = max(self.seq, seq), max(self.revision, revision)
            self.wake()

    def wake(self) -> None:
        self._events = {}
        self.changed.set()
        self.changed = asyncio.Event()

    def events(self, cursor: int, seat: Seat, show: Show) -> bytes | None:
        """The events from a cursor on, or None if not all of their entries are at hand."""
        if (entries := self._since(cursor)) is None:
            return None
        key = (show, cursor, self.seq, None if all(entry.is_same_for_all() for entry in entries) else seat.id)
        if key not in self._events:
            self._events[key] = show(seen_by(entries, seat), self.seq) if entries else b""
        return self._events[key]

    def _since(self, cursor: int) -> list[Entry] | None:
        if self.is_gone or self.seq - cursor > RECENT:
            return None
        entries = [self.recent[seq] for seq in range(cursor + 1, self.seq + 1) if seq in self.recent]
        return entries if len(entries) >= self.seq - cursor else None


class EventHub:
    """Streams new log entries to every listener of this process."""

    def __init__(self, tables: Tables, workers: TableWorkers) -> None:
        self.tables = tables
        self.workers = workers
        self.channels: dict[str, _Channel] = {}
        self.is_closing = False

    async def run(self) -> None:
        """Wake listeners for this process's commits, and poll for those of others, until cancelled."""
        loop = asyncio.get_running_loop()

        def on_commit(id: str, revision: int, entries: list[Entry]) -> None:
            if id in self.channels:
                loop.call_soon_threadsafe(self._publish, id, revision, entries)

        self.tables.on_commit(on_commit)
        beat = time.monotonic()
        while True:
            await asyncio.sleep(POLL)
            is_beat = time.monotonic() - beat > HEARTBEAT
            beat = time.monotonic() if is_beat else beat
            with suppress(Unavailable):
                await self._poll()
            for channel in self.channels.values() if is_beat else ():
                channel.wake()

    async def _poll(self) -> None:
        if channels := dict(self.channels):
            heads = await asyncio.to_thread(self.tables.heads, list(channels))
            for id, channel in channels.items():
                channel.is_gone = id not in heads
                if channel.is_gone:
                    channel.wake()
                else:
                    channel.reach(*heads[id])

    def _publish(self, id: str, revision: int, entries: list[Entry]) -> None:
        if channel := self.channels.get(id):
            for entry in entries:
                # Leaving an entry out sends every listener back to the database, which checks its token again.
                if not (entry.touches or changes_links(entry)):
                    channel.recent[entry.seq] = entry
            while len(channel.recent) > RECENT:
                del channel.recent[next(iter(channel.recent))]
            channel.reach(entries[-1].seq if entries else 0, revision)

    def close(self) -> None:
        """End every stream, so that the server can stop."""
        self.is_closing = True
        for channel in self.channels.values():
            channel.wake()

    async def stream(self, id: str, token: str, after: int | None, show: Show, on_stir: bytes = b"") -> Stream:
        """A seat's events after an entry, or with no `after`, from now. A bad token is refused before it opens.

        `on_stir` is sent when the table changes with no new entry.
        """
        seat, entries, cursor, head = await self.workers.run(id, partial(self._read, id, token, after))
        # An id with no data is no event, but a client that drops before its first one resumes from it.
        opening = b"retry: 2000\nid: %d\n\n" % (head.seq if after is None else min(after, head.seq))
        events = self._follow(id, token, seat, opening + show(entries, cursor), cursor, head, show, on_stir)
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return Stream(events, media_type="text/event-stream", headers=headers)

    def _read(self, id: str, token: str, after: int | None) -> tuple[Seat, list[Entry], int, Head]:
        reader = self.tables.seat(id, token)
        entries = [] if after is None else reader.log(after, BATCH)
        cursor = entries[-1].seq if len(entries) == BATCH else reader.seq
        return reader.seat, entries, cursor, Head(reader.seq, reader.revision)

    async def _follow(
        self, id: str, token: str, seat: Seat, opening: bytes, cursor: int, head: Head, show: Show, on_stir: bytes
    ) -> AsyncIterator[bytes]:
        channel = self.channels.setdefault(id, _Channel())
        channel.listeners += 1
        # The poll would no longer find this news, so those who are listening already must hear it now.
        channel.reach(*head)
        stirs = channel.stirs
        try:
            yield opening
            while not self.is_closing:
                if cursor >= channel.seq and stirs == channel.stirs and not channel.is_gone:
                    await channel.changed.wait()
                if stirs != channel.stirs:
                    stirs = channel.stirs
                    if on_stir:
                        yield on_stir
                if (events := channel.events(cursor, seat, show)) is not None:
                    cursor = max(cursor, channel.seq)
                    yield events or b":\n\n"
                    continue
                try:
                    seat, entries, cursor, _ = await self.workers.run(id, partial(self._read, id, token, cursor))
                except Refusal:
                    return
                except Unavailable:
                    await asyncio.sleep(1)
                else:
                    yield show(entries, cursor) or b":\n\n"
        finally:
            channel.listeners -= 1
            if not channel.listeners:
                del self.channels[id]
