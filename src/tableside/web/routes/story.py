"""More of the story than the table's page opened with, and how far a seat has read it."""

import asyncio
from typing import Any

from litestar import get, post
from litestar.params import FromPath

from tableside.tables import Page, SeatReader
from tableside.web.cards import CardContext
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.api import Seq
from tableside.web.templating import fragment
from tableside.web.threads import in_thread


def drawn_cards(found: Page, reader: SeatReader) -> list[dict[str, Any]]:
    """Each card's id, its place in the story and its HTML."""
    context = CardContext(reader)
    return [
        {"id": card.id, "place": card.place, "html": fragment("cards.html", "card", card, context)}
        for card in found.cards
    ]


def _drawn_page(found: Page, reader: SeatReader) -> dict[str, Any]:
    return {"cards": drawn_cards(found, reader), "more": found.more}


@get("/t/{id:str}/older")
@in_thread
def older(request: AppRequest, id: FromPath[str], before: Seq) -> dict[str, Any]:
    """The page of the story before an entry."""
    reader = seat_of(request, id)
    return _drawn_page(reader.page_before(before), reader)


@get("/t/{id:str}/newer")
@in_thread
def newer(request: AppRequest, id: FromPath[str], after: Seq) -> dict[str, Any]:
    """The page of the story after an entry."""
    reader = seat_of(request, id)
    return _drawn_page(reader.page_after(after), reader)


@get("/t/{id:str}/read")
@in_thread
def last_read(request: AppRequest, id: FromPath[str]) -> dict[str, Any]:
    """How far the seat has read, on any device, and what has changed on its sheets since, as HTML."""
    seq, changes = seat_of(request, id).since_last_look()
    return {"read": seq, "changes": fragment("cards.html", "sheet_changes", changes)}


@post("/t/{id:str}/read", status_code=204)
async def mark_read(request: AppRequest, id: FromPath[str], to: Seq = 0) -> None:
    """Note that the seat has read the story as far as an entry, or to its end."""
    if writing := await request.context.threads.run(id, lambda: seat_of(request, id).mark_read(to or None)):
        await asyncio.wrap_future(writing)


routes = [older, newer, last_read, mark_read]
