"""Routes that load more of the story, and that track how far a seat has read."""

from functools import partial
from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath, HeaderParameter

from tableside.tables import CardPage, SeatReader
from tableside.web.card_context import CardContext
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.api import Seq
from tableside.web.shared_html import SharedHtml
from tableside.web.templating import fragment
from tableside.web.workers import in_worker

PageThread = Annotated[str, HeaderParameter(name="X-Thread", max_length=20)]
"""The id of the thread that a page is on, which its script sends with every request."""


def in_thread(reader: SeatReader, thread: str) -> SeatReader:
    """Return a reader of the page's thread, or of the seat's home scene if `thread` is empty. Raises `NotFound`."""
    return reader.in_thread(thread) if thread else reader.at_home()


def rendered_cards(found: CardPage, reader: SeatReader, shared: SharedHtml) -> list[dict[str, Any]]:
    """Return each card's id, its position in the story and its HTML. `shared` may hold other pages' cards."""
    context = CardContext(reader)
    return [
        {
            "id": card.id,
            "place": card.place,
            "html": shared.render(card, context, partial(fragment, "cards.html", "card", card)),
        }
        for card in found.cards
    ]


def _rendered_page(found: CardPage, reader: SeatReader) -> dict[str, Any]:
    """Return a page of cards for the script: each card's HTML, and where the next page starts, if there is one."""
    return {"cards": rendered_cards(found, reader, SharedHtml()), "more": found.more}


@get("/t/{id:str}/older")
@in_worker
def older(request: AppRequest, id: FromPath[str], before: Seq, thread: PageThread = "") -> dict[str, Any]:
    """Return the page of cards before an entry."""
    reader = in_thread(seat_of(request, id), thread)
    return _rendered_page(reader.page_before(before), reader)


@get("/t/{id:str}/newer")
@in_worker
def newer(request: AppRequest, id: FromPath[str], after: Seq, thread: PageThread = "") -> dict[str, Any]:
    """Return the page of cards after an entry."""
    reader = in_thread(seat_of(request, id), thread)
    return _rendered_page(reader.page_after(after), reader)


@get("/t/{id:str}/read")
@in_worker
def last_read(request: AppRequest, id: FromPath[str], thread: PageThread = "") -> dict[str, Any]:
    """Return how far the seat has read on any device, and what to show above its first unread card as HTML."""
    reader = in_thread(seat_of(request, id), thread)
    seq, changes = reader.since_last_look()
    return {"read": seq, "marker": fragment("catch_up_parts.html", "marker", id, reader.catch_up_if_long(), changes)}


@post("/t/{id:str}/read", status_code=204)
@in_worker
def mark_read(request: AppRequest, id: FromPath[str], to: Seq = 0, thread: PageThread = "") -> None:
    """Record that the seat has read a thread up to the entry `to`, or to its end if that is 0."""
    in_thread(seat_of(request, id), thread).mark_read(to or None)


routes = [older, newer, last_read, mark_read]
