"""The front page, and the routes that create a table, join one, or change the browser's seat."""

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
from tableside.imaging.formats import MEDIA_TYPE
from tableside.tables import ASK_THE_HOST, GM, MAX_IMPORT_BYTES, NotFound, example_name
from tableside.web.context import AppRequest
from tableside.web.cookies import forget_seats, held_seats, inbox_keys, remember_seats, seats_in_reach, token_held_for
from tableside.web.errors import TooLarge
from tableside.web.links import welcome_prose
from tableside.web.routes.api import Body, NewSeat, NewTable, open_table
from tableside.web.routes.push import stop_pushing
from tableside.web.routes.table import FILE_BODY_LIMIT
from tableside.web.security import FROM_ANYWHERE
from tableside.web.templating import fragment, page
from tableside.web.uploads import body_on_disk
from tableside.web.workers import in_worker

GoToResponse = Response[dict[str, str]]

_UNSUBSCRIBED = "Done. You will get no more emails from this table."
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


def _to_table(request: AppRequest, id: str, tokens: dict[str, str]) -> GoToResponse:
    """Store `tokens` in the browser's cookie, and tell its script to go to the table."""
    return remember_seats(request, Response({"go": f"/t/{id}"}), id, tokens)


def _example_offered(game: AnyGame) -> str | None:
    """Return the name of a game's example, or None if it has none or the example cannot be read."""
    try:
        return example_name(game)
    except Exception:
        _log.exception("The example of the game “%s” cannot be read, and is not offered.", game.id)
        return None


@get("/", sync_to_thread=True)
def home(request: AppRequest) -> Response[str]:
    """Show the front page, which opens with the browser's inbox."""
    games = [
        (game, _example_offered(game), registry.starters(game), registry.is_made_of_packs(game))
        for game in registry.games()
    ]
    inbox = request.tables.inbox.rows(inbox_keys(request))
    return page("home.html", games=games, inbox=inbox, needs_password=request.needs_password)


@post("/tables", sync_to_thread=True, request_max_body_size=FILE_BODY_LIMIT)
def create(request: AppRequest, data: JSONBody[NewTable]) -> GoToResponse:
    """Create a table, give this browser the GM's seat, and tell its script where to go.

    Raises `Refusal` if `check_may_create` refuses the request. For an example, the browser also gets every player's
    seat, and starts in one of those. A blank custom game opens in the workshop.
    """
    created = open_table(request, data)
    tokens = {GM: created.token}
    if data.example:
        # Whoever tries an example holds every seat, and starts as the player who is being waited on.
        tokens = request.tables.take_example_seats(created.id, created.token) | tokens
    elif registry.is_made_of_packs(registry.game(data.game)) and not (data.starter or data.pack):
        # A blank custom game has no rules yet, so start in the workshop.
        return remember_seats(request, Response({"go": f"/t/{created.id}/workshop"}), created.id, tokens)
    return _to_table(request, created.id, tokens)


@post("/text", status_code=200, request_max_body_size=FILE_BODY_LIMIT)
async def file_as_text(
    request: AppRequest, name: Annotated[str, QueryParameter(max_length=255)] = "The file"
) -> dict[str, str]:
    """Decode the body, which is a file that was chosen on any form, in the same way as the command line does.

    Raises `Refusal` if it is not Unicode text, or past the rate limit. Each form has its own limit on the text's size.
    """
    request.context.slow_work.take(request.address)
    return {"text": await asyncio.to_thread(decode, await request.body(), name, FILE_BODY_LIMIT)}


@post("/import", request_max_body_size=None)
async def import_table(
    request: AppRequest,
    password: Annotated[str, HeaderParameter(name="X-Password")] = "",
    request_id: Annotated[str, HeaderParameter(name="X-Request-Id")] = "",
) -> GoToResponse:
    """Import the export that is the request's body as a new table, and seat this browser as its GM.

    Raises `Refusal` if `check_may_create` refuses the request, or if the file is faulty or too large.
    """
    request.check_may_create(unquote(password))
    # In an export that has been unpacked, three bytes of a picture take four.
    most = MAX_IMPORT_BYTES + request.tables.image_quota * 4 // 3 if request.tables.limits_imports else sys.maxsize
    limit = f"at most 200 MB, with {request.context.settings.picture_quota:,} MB of pictures besides"
    too_large = TooLarge(f"An imported table can be {limit}. {ASK_THE_HOST}", rule="Limits")
    async with body_on_disk(request, most, too_large) as file, request.context.transfers:
        created = await asyncio.to_thread(request.tables.import_table, file, request_id=request_id)
    return remember_seats(request, Response({"go": f"/t/{created.id}/settings#seats"}), created.id, {GM: created.token})


@get("/t/{id:str}/join")
@in_worker
def join_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the page that an invitation link opens."""
    return _link_page(request, id, "join")


@get("/t/{id:str}/enter")
@in_worker
def enter_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the page that a seat's own link, or the spectators' link, opens."""
    return _link_page(request, id, "enter")


@get("/t/{id:str}/email")
@in_worker
def email_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the page on which someone confirms an email address, or stops its emails."""
    return _link_page(request, id, "email")


@get("/t/{id:str}/unsubscribe")
@in_worker
def unsubscribe_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the page that a mail client's unsubscribe button opens. It only asks, since scanners follow links too."""
    return _link_page(request, id, "unsubscribe")


def _link_page(request: AppRequest, id: str, purpose: str) -> Response[str]:
    """Render the page that redeems a link. Its script POSTs the key, so a chat app's link preview changes nothing."""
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
    """Check an invitation, and return the table's name, and the HTML of its welcome page if it has one."""
    name, welcome = request.tables.invited_to(id, data.key)
    if welcome is None:
        return {"name": name}
    html = fragment("welcome.html", "welcome", welcome.title, *welcome_prose(welcome, f"/t/{id}"))
    return {"name": name, "welcome": html}


@get("/t/{id:str}/welcome/{image:str}")
@in_worker
def welcome_image(
    request: AppRequest, id: FromPath[str], image: FromPath[str], key: FromQuery[str] = ""
) -> Response[bytes]:
    """Serve a picture of the welcome page, to someone who has been given its key."""
    return Response(request.tables.welcome_image(id, image, key), media_type=MEDIA_TYPE)


@post("/t/{id:str}/join")
@in_worker
def join(request: AppRequest, id: FromPath[str], data: JSONBody[NewSeat]) -> GoToResponse:
    """Take a new seat in this browser."""
    seated = request.tables.join(id, data.invite, data.name, data.request_id)
    return _to_table(request, id, {seated.seat: seated.token})


@post("/t/{id:str}/enter", status_code=200)
@in_worker
def enter(request: AppRequest, id: FromPath[str], data: JSONBody[Key]) -> GoToResponse:
    """Add a link's seat to those that this browser holds, and sit in it.

    Someone who opens the spectators' link or the TV link stays in their own seat, if they have one. A linked device
    keeps its own token, so that removing the device still signs it out.
    """
    entered = request.tables.seat(id, data.key).seat
    own = {} if entered.id else {seat.id: token for token, seat in held_seats(request).items() if seat.id}
    return _to_table(request, id, own | {entered.id: token_held_for(request, entered.id) or data.key})


@post("/t/{id:str}/switch", status_code=200)
@in_worker
def switch(request: AppRequest, id: FromPath[str], data: JSONBody[Switch]) -> GoToResponse:
    """Change to another seat that this browser holds. The GM can also sit as a player who has no device."""
    if token := next((token for token, seat in seats_in_reach(request).items() if seat.id == data.seat), None):
        return _to_table(request, id, {data.seat: token})
    raise NotFound("To play as that person, open their link in this browser first.")


@post("/t/{id:str}/leave", status_code=200)
@in_worker
def leave(request: AppRequest, id: FromPath[str]) -> GoToResponse:
    """Forget this browser's seats at a table, and stop its push notifications. A linked device is unlinked."""
    # The id goes into a header, so it must be a real one.
    request.tables.game_of(id)
    stop_pushing(request, id)
    request.tables.linker.sign_out(id, held_seats(request))
    return forget_seats(request, Response({"go": "/"}), id)


@post("/t/{id:str}/email", status_code=200)
@in_worker
def email(request: AppRequest, id: FromPath[str], data: JSONBody[EmailAnswer]) -> dict[str, str]:
    """Confirm or remove an email address."""
    request.tables.answer_email(id, data.key, data.wanted)
    return {"say": "Done. Notifications will be sent to this address." if data.wanted else _UNSUBSCRIBED}


@post("/t/{id:str}/unsubscribe", status_code=200, opt={FROM_ANYWHERE: True})
@in_worker
def unsubscribe(request: AppRequest, id: FromPath[str], key: FromQuery[str]) -> str:
    """Remove an email address with one click (RFC 8058). The key is enough, since a mail service sends no cookie."""
    request.tables.answer_email(id, key, wanted=False)
    return _UNSUBSCRIBED


routes = [
    *(home, create, file_as_text, import_table),
    *(join_page, enter_page, email_page, unsubscribe_page),
    *(invitation, welcome_image, join, enter, switch, leave, email, unsubscribe),
]
