"""The home page, and every way of coming to a seat."""

import asyncio
import logging
import sys
from typing import Annotated
from urllib.parse import unquote

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, HeaderParameter, JSONBody, QueryParameter

from tableside.content.files import decode
from tableside.engine.game import AnyGame
from tableside.games import registry
from tableside.tables import ASK_THE_HOST, GM, MAX_IMPORT_BYTES, NotFound, example_name
from tableside.web.context import AppRequest
from tableside.web.cookies import held_seats, hold, let_go, tables_held
from tableside.web.errors import TooLarge
from tableside.web.routes.api import Body, NewSeat, NewTable, open_table
from tableside.web.routes.table import ROOM_FOR_A_PACK
from tableside.web.security import FROM_ANYWHERE
from tableside.web.templating import page
from tableside.web.uploads import body_on_disk
from tableside.web.workers import in_worker

Onward = Response[dict[str, str]]

_UNSUBSCRIBED = "Done: no more emails will come."
_log = logging.getLogger("tableside")


class Key(Body):
    """The secret from a link's fragment."""

    key: str


class Switch(Body):
    """The id of the seat to change to."""

    seat: str


class EmailAnswer(Key):
    """The code from an email, and whether more emails are wanted."""

    wanted: bool


def _to_table(request: AppRequest, id: str, tokens: dict[str, str]) -> Onward:
    return hold(request, Response({"go": f"/t/{id}"}), id, tokens)


def _example_offered(game: AnyGame) -> str | None:
    try:
        return example_name(game)
    except Exception:
        _log.exception("The example of the game “%s” cannot be read, and is not offered.", game.id)
        return None


@get("/", sync_to_thread=True)
def home(request: AppRequest) -> Response[str]:
    """The front page."""
    games = [
        (game, _example_offered(game), registry.starters(game), registry.is_made_of_packs(game))
        for game in registry.games()
    ]
    return page(
        "home.html", games=games, mine=tables_held(request), needs_password=bool(request.context.settings.password)
    )


@post("/tables", sync_to_thread=True, request_max_body_size=ROOM_FOR_A_PACK)
def create(request: AppRequest, data: JSONBody[NewTable]) -> Onward:
    """Open a table, and seat this browser at it."""
    created = open_table(request, data)
    tokens = {GM: created.token}
    if data.example:
        # Whoever tries an example holds every seat, and starts in that of the player who is awaited.
        tokens = request.tables.take_example_seats(created.id, created.token) | tokens
    elif registry.is_made_of_packs(registry.game(data.game)) and not (data.starter or data.pack):
        # There is nothing to play until it has been written.
        return hold(request, Response({"go": f"/t/{created.id}/workshop"}), created.id, tokens)
    return _to_table(request, created.id, tokens)


@post("/text", status_code=200)
async def file_as_text(
    request: AppRequest, name: Annotated[str, QueryParameter(max_length=255)] = "The file"
) -> dict[str, str]:
    """A file that is chosen to start a table from, decoded as on the command line."""
    request.context.slow_work.take(request.address)
    return {"text": await asyncio.to_thread(decode, await request.body(), name)}


@post("/import", request_max_body_size=None)
async def import_table(
    request: AppRequest,
    password: Annotated[str, HeaderParameter(name="X-Password")] = "",
    request_id: Annotated[str, HeaderParameter(name="X-Request-Id")] = "",
) -> Onward:
    """Import the export that is the request's body, and seat this browser as its GM."""
    request.check_may_create(unquote(password))
    # In an export that has been unpacked, three bytes of a picture take four.
    most = MAX_IMPORT_BYTES + request.tables.image_quota * 4 // 3 if request.tables.limits_imports else sys.maxsize
    limit = f"at most 200 MB, with {request.context.settings.picture_quota:,} MB of pictures besides"
    too_large = TooLarge(f"An imported table can be {limit}. {ASK_THE_HOST}", rule="Limits")
    async with body_on_disk(request, most, too_large) as file, request.context.transfers:
        created = await asyncio.to_thread(request.tables.import_table, file, request_id=request_id)
    return hold(request, Response({"go": f"/t/{created.id}/settings#seats"}), created.id, {GM: created.token})


@get("/t/{id:str}/join")
@in_worker
def join_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Where an invitation leads."""
    return _link_page(request, id, "join")


@get("/t/{id:str}/enter")
@in_worker
def enter_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Where a seat's own link, or the spectators', leads."""
    return _link_page(request, id, "enter")


@get("/t/{id:str}/email")
@in_worker
def email_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Where the link in an email leads."""
    return _link_page(request, id, "email")


@get("/t/{id:str}/unsubscribe")
@in_worker
def unsubscribe_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Where a mail client's own button leads, if it opens a browser. It only asks, since scanners follow links too."""
    return _link_page(request, id, "unsubscribe")


def _link_page(request: AppRequest, id: str, purpose: str) -> Response[str]:
    """The page that redeems a link. Its script POSTs the key, so that a chat's preview of the link changes nothing."""
    held = [seat for seat in held_seats(request).values() if seat.id]
    game, branding = request.tables.game_of(id), request.tables.branding_of(id)
    return page(
        "threshold.html",
        id=id,
        game=game,
        branding=branding,
        has_rules=not registry.is_made_of_packs(game),
        purpose=purpose,
        held=held,
    )


@post("/t/{id:str}/invitation", status_code=200)
@in_worker
def invitation(request: AppRequest, id: FromPath[str], data: JSONBody[Key]) -> dict[str, str]:
    """The name of the table that an invitation is good for."""
    return {"name": request.tables.invited_to(id, data.key)}


@post("/t/{id:str}/join")
@in_worker
def join(request: AppRequest, id: FromPath[str], data: JSONBody[NewSeat]) -> Onward:
    """Take a new seat in this browser."""
    seated = request.tables.join(id, data.invite, data.name, data.request_id)
    return _to_table(request, id, {seated.seat: seated.token})


@post("/t/{id:str}/enter", status_code=200)
@in_worker
def enter(request: AppRequest, id: FromPath[str], data: JSONBody[Key]) -> Onward:
    """Add a link's seat to those that this browser holds, and sit in it.

    Someone who opens the spectators' link or the TV link stays in their own seat, if they have one.
    """
    entered = request.tables.seat(id, data.key).seat
    own = {} if entered.id else {seat.id: token for token, seat in held_seats(request).items() if seat.id}
    return _to_table(request, id, own | {entered.id: data.key})


@post("/t/{id:str}/switch", status_code=200)
@in_worker
def switch(request: AppRequest, id: FromPath[str], data: JSONBody[Switch]) -> Onward:
    """Change to another seat that this browser holds."""
    for token, seat in held_seats(request).items():
        if seat.id == data.seat:
            return _to_table(request, id, {seat.id: token})
    raise NotFound("This browser does not hold that seat.")


@post("/t/{id:str}/leave", status_code=200)
@in_worker
def leave(request: AppRequest, id: FromPath[str]) -> Onward:
    """Forget this browser's seats at a table."""
    # The id goes into a header, so it must be a real one.
    request.tables.game_of(id)
    return let_go(request, Response({"go": "/"}), id)


@post("/t/{id:str}/email", status_code=200)
@in_worker
def email(request: AppRequest, id: FromPath[str], data: JSONBody[EmailAnswer]) -> dict[str, str]:
    """Confirm an address, or take it off."""
    request.tables.answer_email(id, data.key, data.wanted)
    return {"say": "Done: notices will come to this address." if data.wanted else _UNSUBSCRIBED}


@post("/t/{id:str}/unsubscribe", status_code=200, opt={FROM_ANYWHERE: True})
@in_worker
def unsubscribe(request: AppRequest, id: FromPath[str], key: FromQuery[str]) -> str:
    """Take an address off with one click (RFC 8058). The key is all the proof: a mail service sends no cookie."""
    request.tables.answer_email(id, key, wanted=False)
    return _UNSUBSCRIBED


routes = [
    *(home, create, file_as_text, import_table),
    *(join_page, enter_page, email_page, unsubscribe_page),
    *(invitation, join, enter, switch, leave, email, unsubscribe),
]
