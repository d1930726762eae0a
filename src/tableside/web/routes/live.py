"""The routes that keep the table's pages up to date."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Struct

from tableside.engine.encoding import to_json
from tableside.engine.errors import NotYours
from tableside.engine.log import Entry
from tableside.engine.seats import Seat
from tableside.render.story import result_in_words, rolls_in_words
from tableside.tables import ECHO, MAX_LIMIT, SeatReader
from tableside.web.context import AppRequest
from tableside.web.cookies import async_token_of
from tableside.web.live import LivePage, Mode
from tableside.web.presence import Presence
from tableside.web.regions import OpenPanes, RegionDigests, digest
from tableside.web.routes.api import Seq
from tableside.web.routes.story import PageThread, in_thread, rendered_cards
from tableside.web.shared_html import SharedHtml
from tableside.web.templating import Links


class TablePage(LivePage):
    """A table's page, which is on one thread. It has shown the entries up to `after`, and the regions in `held`.

    `presence` is a digest of whom it shows as online and typing, or None if it does not show that. `is_idle` says
    that nobody has used the page for some minutes.
    """

    def __init__(
        self,
        token: str,
        revision: int,
        *,
        thread: str,
        after: int,
        held: list[str],
        panes: OpenPanes,
        links: Callable[[], Links],
        digests: RegionDigests,
        presence: str | None = None,
        is_idle: bool = False,
    ) -> None:
        super().__init__(token, revision)
        self._thread = thread
        self._after = after
        self._held = held
        self._panes = panes
        self._links = links
        self._digests = digests
        self._presence = presence
        self._is_idle = is_idle
        # As of its last update: its seat, unless it is a spectator's, and its thread, unless that is closed to it.
        self._seat: Seat | None = None
        self._open_thread: str | None = None
        self._seats = 0

    def update(self, reader: SeatReader, shared: SharedHtml) -> dict[str, Any]:
        """Return the cards and the regions that have changed, with the page's status and the rolls to announce.

        It also has the unread counts if those may have changed, the threads that the seat's own commands went to, and
        the results of its answers. It records all this as sent, so the next call returns only later changes.
        """
        reader, after = in_thread(reader, self._thread), self._after
        regions, status = self._digests.changed(reader, self._links(), self._panes, self._held)
        self._seat = reader.seat if reader.seat.id else None
        self._open_thread = reader.thread_id if reader.thread_id in status.writable else None
        self._seats = reader.seats_with_devices()
        changed = reader.changed_since(after, self.revision)
        new = [one for card in changed.cards for one in card.entries if one.seq > after]
        everything = reader.in_thread(None).log(after, MAX_LIMIT) if len(new) < reader.seq - after else []
        elsewhere = [one for one in everything if one.thread != reader.thread_id]
        self._after, self._held = changed.more or reader.seq, list(status.digests.values())
        return {
            "seq": self._after,
            "more": changed.more is not None,
            # An update with no new entries may be for a tab that was hidden while other threads were read.
            "unread": reader.unread() if elsewhere or len(everything) == MAX_LIMIT or after == reader.seq else None,
            "went": {one.seq: one.thread for one in elsewhere if _is_worth_following(reader, one)},
            "results": {one.seq: result_in_words(one) for one in new if one.is_answer and one.seat == reader.seat.id},
            "cards": rendered_cards(changed, reader, shared),
            "regions": {id: str(html) for id, html in regions.items()},
            "status": status,
            "announce": rolls_in_words(new)[-5:],
        }

    def check_in(self, table: str, presence: Presence) -> bool:
        """Count the page's seat as online, and as looking unless it is idle. Return whether the others must be told.

        A spectator is never counted, and nor is anyone before the page's first update.
        """
        return self._seat is not None and presence.note_online(table, self._seat, is_looking=not self._is_idle)

    def presence_news(self, table: str, presence: Presence) -> bytes | None:
        """Return a message about who is online and typing, and count it as shown. Return None if it has not changed.

        It is also None for a spectator, before the first update, and for a page that does not show presence.
        """
        if self._seat is None or self._presence is None:
            return None
        others, shown = presence.seen_by(table, self._seat, self._open_thread, self._seats), self._presence
        self._presence = digest(others)
        return None if self._presence == shown else to_json({"presence": others, "digest": self._presence})


def _is_worth_following(reader: SeatReader, entry: Entry) -> bool:
    """Whether the page should switch to another thread, because the seat's own command was logged there.

    Quiet, minor and whole-table commands never count, and an echo counts only if the page's thread has closed.
    Otherwise the action's `page_follows` decides.
    """
    action = reader.action(entry.action)
    is_minor = entry.quiet or entry.is_imported or (action and (action.minor or action.for_all))
    if entry.seat != reader.seat.id or is_minor:
        return False
    if entry.action == ECHO:
        return reader.thread().closed
    if action and action.page_follows == "home":
        return not reader.seat.gm and entry.thread == reader.at_home().thread_id
    return not action or action.page_follows == "always"


@get("/t/{id:str}/live/{mode:str}")
async def live(
    request: AppRequest,
    id: FromPath[str],
    mode: FromPath[Mode],
    after: Seq,
    sheet: Annotated[str, QueryParameter(max_length=100)] = "",
    actions: FromQuery[bool] = False,
    held: FromQuery[str] = "",
    thread: PageThread = "",
    revision: Seq = 2**62,
    presence: FromQuery[str | None] = None,
    idle: FromQuery[bool] = False,
) -> Response[Any]:
    """Send an open page what has changed since the entry `after` and the table's `revision`.

    `held` is the page's region digests, joined by dots. `sheet` and `actions` say which panes are open. `presence` and
    `idle` are as in `TablePage`. Raises `TooLate` if the page must reload.
    """
    page = TablePage(
        await async_token_of(request),
        revision,
        thread=thread,
        after=after,
        held=held.split("."),
        panes=OpenPanes(sheet, actions),
        links=partial(request.links, id),
        digests=request.context.regions,
        presence=presence,
        is_idle=idle,
    )
    return await request.context.live.respond(id, page, mode)


@get("/t/{id:str}/changes/{mode:str}")
async def changes(request: AppRequest, id: FromPath[str], mode: FromPath[Mode], revision: Seq = 0) -> Response[Any]:
    """Send only the table's revision when it changes. A page in a tab of its own then fetches itself again."""
    return await request.context.live.respond(id, LivePage(await async_token_of(request), revision), mode)


class Typing(Struct):
    """Says that the sender is typing a post for everyone in a thread, or has stopped."""

    thread: str
    is_typing: bool


@post("/t/{id:str}/typing", status_code=204)
async def typing(request: AppRequest, id: FromPath[str], data: JSONBody[Typing]) -> None:
    """Tell a thread's other readers that this seat is typing. Raises `Refusal` unless it can post there."""
    token = await async_token_of(request)
    request.context.typing.take(token)

    def writer() -> tuple[Seat, str]:
        reader = request.tables.seat(id, token).in_thread(data.thread)
        if not reader.seat.id or reader.is_archived or reader.thread().closed:
            raise NotYours("You cannot post in that thread.", "thread")
        return reader.seat, reader.thread().id

    seat, thread = await request.context.workers.run(id, writer)
    request.context.live.note_typing(id, seat, thread, data.is_typing)


routes = [live, changes, typing]
