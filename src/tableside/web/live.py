"""Keeping open pages up to date: at once, by long polling, or down a stream.

When a table changes, all its pages are updated in one job, which decodes the state once and shares what it renders.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing, suppress
from functools import partial
from typing import Any, Literal

from litestar import Response
from litestar.response import Stream

from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tableside.engine.seats import Seat
from tableside.tables import SeatReader, Tables, Unavailable
from tableside.web.events import STREAM_HEADERS, EventHub
from tableside.web.image_urls import with_table_images
from tableside.web.presence import Presence
from tableside.web.shared_html import SharedHtml
from tableside.web.workers import TableWorkers

Mode = Literal["now", "poll", "stream"]
"""How a page asks for updates. `now` answers at once, `poll` waits for the next change, and `stream` sends them all."""

NO_NEWS = b"{}"
# Updates take turns. On a busy server, each then covers several commands, and leaves the processor to those.
UPDATES_AT_ONCE = 2
# Seconds after which an update stops waiting for its turn, so that slow tables cannot hold up the others.
LONGEST_WAIT = 0.25


class LivePage:
    """What one open page shows. `revision` is the table's revision when it was last updated."""

    def __init__(self, token: str, revision: int) -> None:
        self.token = token
        self.revision = revision

    def update(self, reader: SeatReader, shared: SharedHtml) -> dict[str, Any]:
        """Return {} by default, so that the page is sent only the revision, which the caller adds.

        A subclass returns what its page needs in order to show the table as it is now, and counts that as shown. It
        sets `more` if the page is still behind, and raises `Refusal` if the page must reload.
        """
        return {}

    def check_in(self, table: str, presence: Presence) -> bool:
        """Do nothing and return False by default.

        A subclass may count its page's seat as online, and return whether the other pages must be told.
        """
        return False

    def presence_news(self, table: str, presence: Presence) -> bytes | None:
        """Return None by default. A subclass may return a message about who is online and typing."""
        return None


class LivePages:
    """Builds the updates for every page that is open in this process."""

    def __init__(self, tables: Tables, workers: TableWorkers, hub: EventHub) -> None:
        self._tables = tables
        self._workers = workers
        self._hub = hub
        self._turns = asyncio.Semaphore(UPDATES_AT_ONCE)
        # For each table, the pages that will be updated by a job that has not started yet, and that job.
        self._next: dict[str, tuple[list[LivePage], asyncio.Task[list[bytes | Exception]]]] = {}

    async def respond(self, id: str, page: LivePage, mode: Mode) -> Response[Any]:
        """Answer a page's request for updates. Raises `Refusal` if its seat is gone or it must reload.

        A poll that has had no news by the next heartbeat gets an empty object, and so does a stream at each heartbeat.
        """
        shown = page.revision
        update = await self._update(id, page)
        if mode == "stream":
            return Stream(self._events(id, page, update), media_type="text/event-stream", headers=STREAM_HEADERS)
        if mode == "poll" and page.revision == shown:
            async with aclosing(self._follow(id, page)) as updates:
                update = await anext(updates, NO_NEWS)
        return Response(update, media_type="application/json")

    async def _events(self, id: str, page: LivePage, first: bytes) -> AsyncGenerator[bytes]:
        """Yield each update as a server-sent event. After a refusal the stream ends, and the page then asks why."""
        yield b"data: %b\n\n" % first
        with suppress(Refusal, Unavailable):
            async with aclosing(self._follow(id, page)) as updates:
                async for update in updates:
                    yield b"data: %b\n\n" % update

    async def _follow(self, id: str, page: LivePage) -> AsyncGenerator[bytes]:
        """Yield an update whenever the page is behind, and `NO_NEWS` at each heartbeat, until the server stops.

        In between, yield any news of who is online and typing.
        """
        with self._hub.following(id) as channel:
            beats = channel.heartbeats
            while not self._hub.is_closing:
                if page.check_in(id, self._hub.presence):
                    channel.wake_pages()
                if page.revision < channel.revision or channel.is_gone:
                    beats = channel.heartbeats
                    yield await self._update(id, page)
                elif news := page.presence_news(id, self._hub.presence):
                    yield news
                elif channel.heartbeats > beats:
                    beats = channel.heartbeats
                    yield NO_NEWS
                else:
                    await channel.changed_for_pages.wait()

    def note_typing(self, id: str, seat: Seat, thread: str, is_typing: bool) -> None:
        """Tell the pages on a thread that a seat is typing there, or has stopped. Call this on the event loop."""
        self._hub.presence.note_typing(id, seat, thread, is_typing)
        if channel := self._hub.channels.get(id):
            channel.wake_pages()

    async def _update(self, id: str, page: LivePage) -> bytes:
        """Return a page's update as JSON, and count it as shown. Raises whatever building it raised, such as `Refusal`.

        Pages that ask before a table's job has started share that job.
        """
        if id not in self._next:
            self._next[id] = [], asyncio.create_task(self._start_job(id))
        pages, job = self._next[id]
        at = len(pages)
        pages.append(page)
        # One page may close meanwhile, which must not cancel the job for the others.
        update = (await asyncio.shield(job))[at]
        if isinstance(update, Exception):
            raise update
        return update

    async def _start_job(self, id: str) -> list[bytes | Exception]:
        """Wait for a turn, and return the updates or errors of the table's pages that are waiting by then."""
        async with AsyncExitStack() as turn:
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_WAIT):
                    await turn.enter_async_context(self._turns)
            pages, _ = self._next.pop(id)
            return await self._workers.run(id, partial(with_table_images, id, partial(self._update_all, id, pages)))

    def _update_all(self, id: str, pages: list[LivePage]) -> list[bytes | Exception]:
        """Return each page's update as JSON, or else the error that it met.

        Each updated page's `revision` is set to the table's, or to 0 if it has more to fetch.
        """
        updates: list[bytes | Exception] = []
        shared = SharedHtml()
        with self._tables.reading(id) as seat:
            for page in pages:
                try:
                    reader = seat(page.token)
                    update = page.update(reader, shared)
                    page.revision = 0 if update.get("more") else reader.revision
                    updates.append(to_json(update | {"revision": page.revision}))
                except Exception as error:
                    updates.append(error)
        return updates
