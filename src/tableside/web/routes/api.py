"""The HTTP API. It reads only the Authorization header and never a cookie, so no other site can call it for someone."""

from functools import partial
from typing import Annotated, Any, Literal

from litestar import get, post
from litestar.openapi import ResponseSpec
from litestar.openapi.spec import OpenAPIType, Schema
from litestar.params import FromPath, FromQuery, HeaderParameter, JSONBody, QueryParameter
from litestar.plugins import OpenAPISchemaPlugin
from litestar.response import Stream
from litestar.typing import FieldDefinition
from msgspec import Meta, Struct

from tableside.engine.actions import Preview
from tableside.engine.audience import Audience
from tableside.engine.log import Entry
from tableside.games import registry
from tableside.tables import CatchUp, CreatedTable, NoSeat, Receipt, Seated, View
from tableside.web import transcripts
from tableside.web.context import AppRequest
from tableside.web.errors import MEDIA_TYPE, ProblemDetails
from tableside.web.workers import in_worker

Seq = Annotated[int, QueryParameter(ge=0, le=2**63 - 1)]
OptionalSeq = Annotated[int | None, QueryParameter(ge=0, le=2**63 - 1)]
ThreadName = Annotated[str, QueryParameter(max_length=200, description="A thread's id or title.")]
Query = Annotated[str, QueryParameter(max_length=200)]
PartNumber = Annotated[int, QueryParameter(name="page", ge=1, le=10**6)]
Arguments = dict[str, str | int | float | bool | list[str | int] | None]
SecretId = Annotated[
    str,
    Meta(description="Random, secret text of 20 to 100 characters. Sending the request again gives the same answer."),
]
Format = Literal["rpol", "bbcode", "markdown", "text", "html"]


class AudienceSchema(OpenAPISchemaPlugin):
    """Describes an `Audience` in the OpenAPI document."""

    @staticmethod
    def is_plugin_supported_type(value: Any) -> bool:
        """Whether `value` is the class `Audience` itself."""
        return value is Audience

    def to_openapi_schema(self, field_definition: FieldDefinition, schema_creator: Any) -> Schema:
        """Return the schema of an audience, which is always a list of seat ids or null."""
        return Schema(
            type=[OpenAPIType.ARRAY, OpenAPIType.NULL],
            items=Schema(type=OpenAPIType.STRING),
            description="The ids of the seats that see it besides the GM, or null for everyone.",
        )


class Body(Struct, forbid_unknown_fields=True):
    """A request body. Unknown fields are refused."""


class NewTable(Body):
    """A table to create."""

    game: str
    name: Annotated[str, Meta(description="At most 100 characters.")]
    example: bool = False
    password: Annotated[str, Meta(description="The host's password, if the server has one.")] = ""
    starter: Annotated[str, Meta(description="One of the game's `starters`, to begin with.")] = ""
    pack: Annotated[str, Meta(description="The text of a pack to begin with.")] = ""
    request_id: SecretId = ""


class NewSeat(Body):
    """An invitation, and the name of the player who is joining."""

    invite: str
    name: str
    request_id: SecretId = ""


class Draft(Body):
    """An action to preview, with the arguments that are known so far."""

    action: str
    args: Arguments = {}


class Command(Draft, kw_only=True):
    """An action to take."""

    request_id: Annotated[str, Meta(description="Any text of your own. Sending it again applies the command once.")]


class GameInfo(Struct):
    """An installed game."""

    id: str
    name: str
    blurb: str
    starters: list[str] = []


class Games(Struct):
    """The games that are installed on the server."""

    games: list[GameInfo]


class Log(Struct):
    """A page of the log."""

    entries: list[Entry]


def bearer_token(request: AppRequest) -> str:
    """Return the token in the Authorization header, without checking it. Raises `NoSeat` if there is none."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise NoSeat("Send your seat's token in the header: Authorization: Bearer TOKEN.")
    return token.strip()


async def submit(request: AppRequest, id: str, token: str, command: Command) -> Receipt:
    """Run a seat's command, and return its receipt. Raises `TooFast` past the rate limit."""
    request.context.commands.take(token)
    send = partial(request.tables.submit, id, token, command.request_id, command.action, command.args)
    return await request.context.workers.run_command(id, send)


def open_table(request: AppRequest, data: NewTable) -> CreatedTable:
    """Create a table, and return it with the GM's token.

    Raises `Refusal` if `check_may_create` refuses the request, or if its game, name or pack cannot be used.
    """
    request.check_may_create(data.password)
    return request.tables.create(
        data.game, data.name, data.example, starter=data.starter, pack=data.pack, request_id=data.request_id
    )


def _errors(*statuses: int) -> dict[int, ResponseSpec]:
    """Describe a route's refusals for OpenAPI: the given statuses, as well as 400 and 503."""
    return {
        status: ResponseSpec(ProblemDetails, generate_examples=False, description="A refusal.", media_type=MEDIA_TYPE)
        for status in (400, *statuses, 503)
    }


SEATED: dict[str, Any] = {"security": [{"seat": []}], "responses": _errors(401, 403, 404, 409, 413, 429)}


@get("/games", sync_to_thread=True)
def games() -> Games:
    """List the games that are installed on this server."""
    return Games([GameInfo(game.id, game.name, game.blurb, list(registry.starters(game))) for game in registry.games()])


@post("/tables", sync_to_thread=True, responses=_errors(403, 409, 413, 429))
def create_table(request: AppRequest, data: JSONBody[NewTable]) -> CreatedTable:
    """Create a table. The response has the GM's token."""
    return open_table(request, data)


@post("/tables/{id:str}/seats", responses=_errors(403, 404, 409, 413))
@in_worker
def take_seat(request: AppRequest, id: FromPath[str], data: JSONBody[NewSeat]) -> Seated:
    """Take a seat with an invitation."""
    return request.tables.join(id, data.invite, data.name, data.request_id)


@get("/tables/{id:str}", **SEATED)
@in_worker
def view(request: AppRequest, id: FromPath[str], thread: ThreadName = "") -> View:
    """Get the table as this seat sees it.

    The panels are those of the scene `thread`, or else of the seat's own scene.
    """
    return request.tables.seat(id, bearer_token(request)).in_thread(thread).view()


@post("/tables/{id:str}/preview", status_code=200, **SEATED)
@in_worker
def preview(request: AppRequest, id: FromPath[str], data: JSONBody[Draft]) -> Preview:
    """Preview an action: get its fields, choices, cost, odds and problems for the arguments so far."""
    return request.tables.seat(id, bearer_token(request)).preview(data.action, data.args)


@post("/tables/{id:str}/commands", status_code=200, **SEATED)
async def command(request: AppRequest, id: FromPath[str], data: JSONBody[Command]) -> Receipt:
    """Take an action. The response is sent once the change is on disk."""
    return await submit(request, id, bearer_token(request), data)


@get("/tables/{id:str}/log", **SEATED)
@in_worker
def log(
    request: AppRequest,
    id: FromPath[str],
    after: Seq = 0,
    limit: Annotated[int, QueryParameter(ge=1)] = 100,
    thread: ThreadName = "",
) -> Log:
    """List the entries that this seat can see, oldest first, at most 500 at a time. An empty page is the end."""
    return Log(request.tables.seat(id, bearer_token(request)).in_thread(thread).log(after, limit))


@get("/tables/{id:str}/search", **SEATED)
@in_worker
def search(request: AppRequest, id: FromPath[str], q: Query, before: Seq = 0, thread: ThreadName = "") -> Log:
    """Find the entries that contain every word and "quoted phrase" of `q`, newest first, at most 40 at a time."""
    return Log(request.tables.seat(id, bearer_token(request)).in_thread(thread).search_entries(q, before))


@get("/tables/{id:str}/catch-up", **SEATED)
@in_worker
def catch_up(request: AppRequest, id: FromPath[str], after: OptionalSeq = None) -> CatchUp:
    """Sum up what this seat can read after the entry `after`, or else since it stopped reading on the page."""
    return request.tables.seat(id, bearer_token(request)).catch_up(after)


@get("/tables/{id:str}/events", media_type="text/event-stream", **SEATED)
async def events(
    request: AppRequest,
    id: FromPath[str],
    after: OptionalSeq = None,
    last: Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=0, le=2**63 - 1)] = None,
) -> Stream:
    """Stream one server-sent event for each new entry. Without `after` or `Last-Event-ID`, it starts from now."""
    return await request.context.hub.stream(id, bearer_token(request), after if last is None else last)


@get("/tables/{id:str}/transcript", media_type="text/plain", **SEATED)
@in_worker
def transcript(
    request: AppRequest, id: FromPath[str], format: FromQuery[Format] = "markdown", thread: ThreadName = ""
) -> Stream:
    """Download the story. The html format has all that this seat can see. The others have only what is public."""
    return transcripts.download(request, request.tables.seat(id, bearer_token(request)).in_thread(thread), format)


routes = [games, create_table, take_seat, view, preview, command, log, search, catch_up, events, transcript]
