"""The table's page, and the pieces of it that its script fetches."""

from functools import partial
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, JSONBody
from litestar.response import Redirect

from tableside.content.files import MOST_FILE_CHARACTERS
from tableside.engine import limits
from tableside.engine.errors import NotYours
from tableside.render import markdown
from tableside.render.bbcode import from_bbcode
from tableside.render.story import result_in_words
from tableside.tables import GM, NotFound, SeatReader
from tableside.web.card_context import CardContext
from tableside.web.context import AppRequest
from tableside.web.cookies import async_token_of, remember_seats, seat_of, seats_in_reach, token_held_for, token_of
from tableside.web.regions import OpenPanes
from tableside.web.routes.api import Body, Command, Draft, Seq, ThreadName, submit
from tableside.web.routes.story import PageThread, in_thread
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

# A file's text grows when it is written as JSON, and so does a file that is saved as UTF-16.
FILE_BODY_LIMIT = 2 * MOST_FILE_CHARACTERS + 10_000


class PostText(Body):
    """The text of a post that has not been sent yet."""

    text: str


class DeviceZone(Body):
    """The IANA name of a browser's time zone."""

    zone: str


def page_context(request: AppRequest, reader: SeatReader) -> dict[str, Any]:
    """Return the values that every page of a table needs. Templates know them as `at`."""
    return {
        "id": reader.table_id,
        "name": reader.table_name,
        "seq": reader.seq,
        "revision": reader.revision,
        "archived": reader.is_archived,
        "has_safety_pause": reader.has_safety_pause,
        "seat": reader.seat,
        "thread": reader.thread_id,
        "game": reader.game,
        "branding": reader.branding,
        "links": request.links(reader.table_id),
        "cards": CardContext(reader),
    }


@get("/t/{id:str}")
@in_worker
def table_page(
    request: AppRequest, id: FromPath[str], thread: ThreadName = "", start: Seq = 0, seat: FromQuery[str] = ""
) -> Response[Any]:
    """Show the table, with a thread's newest cards and the cards at `start` or where the seat stopped reading.

    It also renews the browser's cookies. An unknown thread redirects to the seat's home scene. A notification's link
    names its `seat`, which matters if the browser holds several.
    """
    token = (seat and token_held_for(request, seat)) or token_of(request)
    reader = request.tables.seat(id, token)
    try:
        reader = in_thread(reader, thread)
    except NotFound:
        return Redirect(f"/t/{id}")
    regions, status = request.context.regions.changed(reader, request.links(id), OpenPanes())
    last_read, changes = reader.since_last_look()
    drawn = page(
        "table.html",
        at=page_context(request, reader),
        regions=regions,
        status=status,
        story=reader.initial_cards(start - 1 if start else last_read),
        start=start,
        unread=reader.unread(),
        held=sorted(seats_in_reach(request).values(), key=lambda one: (len(one.id), one.id)),
        is_host=request.is_host,
        offers_push=not (
            reader.is_example or reader.is_archived or reader.seat.no_device or request.is_at_temporary_address
        ),
        device_zone=reader.device_zone(),
        last_read=last_read,
        changes=changes,
        summary=None if last_read is None else reader.catch_up_if_long(),
    )
    return remember_seats(request, drawn, id, {reader.seat.id: token})


@post("/t/{id:str}/form", status_code=200, request_max_body_size=FILE_BODY_LIMIT)
@in_worker
def form(request: AppRequest, id: FromPath[str], data: JSONBody[Draft], thread: PageThread = "") -> Response[str]:
    """Render an action's form for the arguments so far, and for the thread that it was opened from."""
    reader = seat_of(request, id).in_thread(thread)
    its_thread = reader.thread_for(data.action) if thread else None
    shown = reader.preview(data.action, {"thread": its_thread, **data.args} if its_thread else data.args, "draw")
    answers = reader.answers(data.args, shown) if shown.question else []
    cause = reader.cause_of(shown.question) if shown.question else []
    name = reader.seat.name
    return html(fragment("forms.html", "form", shown, id, data.action, shown.question, answers, name, cause))


@post("/t/{id:str}/do", status_code=200, request_max_body_size=FILE_BODY_LIMIT)
async def do(request: AppRequest, id: FromPath[str], data: JSONBody[Command]) -> Response[dict[str, Any]]:
    """Run a command, and respond with its entry's number as `seq`. A roll on a random table also gets its `result`.

    If the command made new links for seats, the response has a dialog that shows them in place of `seq`, and a new link
    for the GM is stored in this browser. Allowing spectators gives both `seq` and a dialog.
    """
    receipt = await submit(request, id, await async_token_of(request), data)
    if data.action == "spectators":
        return await request.context.workers.run(id, partial(_spectator_links, request, id, receipt.seq))
    if data.action == "roll_on":
        return await request.context.workers.run(id, partial(_with_result, request, id, receipt.seq))
    if not receipt.tokens:
        return Response({"seq": receipt.seq})
    return await request.context.workers.run(id, partial(_new_links, request, id, receipt.tokens))


def _with_result(request: AppRequest, id: str, seq: int) -> Response[dict[str, Any]]:
    """Respond with what a command led to, for a page that is covering the story."""
    entry = seat_of(request, id).entry(seq)
    return Response({"seq": seq, "result": result_in_words(entry) if entry else ""})


def _spectator_links(request: AppRequest, id: str, seq: int) -> Response[dict[str, Any]]:
    """Respond with a dialog that shows the spectators' links, if the table now has any."""
    if not (token := seat_of(request, id).overview().spectator_token):
        return Response({"seq": seq})
    return Response({"seq": seq, "show": fragment("links.html", "spectators_allowed", request.links(id), token)})


def _new_links(request: AppRequest, id: str, tokens: dict[str, str]) -> Response[dict[str, Any]]:
    """Respond with a dialog that shows new links. If one is the GM's own, also store its token in this browser."""
    seats = request.tables.seats_opened(id, tokens.values())
    named = [(seat.name, f"{request.site}/t/{id}/enter#{token}") for token, seat in seats.items()]
    response = Response({"show": fragment("links.html", "new_links", named, request.links(id))})
    return remember_seats(request, response, id, {GM: tokens[GM]}) if GM in tokens else response


@post("/t/{id:str}/zone", status_code=204)
@in_worker
def note_zone(request: AppRequest, id: FromPath[str], data: JSONBody[DeviceZone]) -> None:
    """Record the browser's time zone. The page sends it by itself, if the table has another."""
    token = token_of(request)
    if not request.tables.seat(id, token).seat.id:
        raise NotYours("A spectator can only read.")
    request.context.commands.take(token)
    request.tables.browsers.note_zone(id, token, data.zone)


@post("/t/{id:str}/markdown", status_code=200)
@in_worker
def markdown_preview(request: AppRequest, id: FromPath[str], data: JSONBody[PostText]) -> Response[str]:
    """Render a preview of a post, without making its rolls. BBCode is converted, and text past the limit is cut off."""
    seat_of(request, id)
    text = from_bbcode(data.text[: limits.POST])[: limits.POST]
    return html(markdown.to_html(text, markdown.inline_rolls(text)))


routes = [table_page, form, do, note_zone, markdown_preview]
