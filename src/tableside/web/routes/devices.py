"""The routes that link a device with a code, list a person's linked devices, and remove one.

Only a table's own routes are sent its cookie, so the page asks each table in turn. That also keeps every response's
headers small enough for a proxy.
"""

from litestar import Response, get, post
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from tableside.engine.errors import Refusal
from tableside.tables import CODE_MINUTES, DeviceView
from tableside.web import cookies
from tableside.web.context import AppRequest
from tableside.web.cookies import held_seats
from tableside.web.routes.api import SEATED, Body, bearer_token
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

# Parsing a longer User-Agent header could be slow.
MAX_USER_AGENT = 500


class Secret(Body):
    """The secret request id with which a browser made a code, or used one."""

    request_id: str


class Code(Body):
    """A code, as someone typed it."""

    code: str


class NewDevice(Code):
    """A code to use, with a name for this device and a secret request id."""

    name: str
    request_id: str


class DeviceId(Body):
    """The id of a linked device."""

    device: str


class Devices(Struct):
    """A seat's linked devices."""

    devices: list[DeviceView]


@get("/devices", sync_to_thread=True)
def devices_page(request: AppRequest) -> Response[str]:
    """List the devices that are linked to this browser's seats."""
    keys = cookies.inbox_keys(request)
    devices = request.tables.inbox.devices(keys)
    return page("devices.html", devices=devices, tables=list(keys), this_device=cookies.device_id(request))


@post("/devices/code", status_code=200, sync_to_thread=True)
def make_code(request: AppRequest, data: JSONBody[Secret]) -> dict[str, object]:
    """Make a code, and return the dialog that shows it. The page must first offer it the seats at `tables`."""
    request.context.new_codes.take(request.address)
    code = request.tables.linker.make_code(data.request_id)
    show = fragment("linking.html", "new_code", code, CODE_MINUTES, request.site, request.links("").is_local)
    return {"show": show, "tables": cookies.tables_held(request), "minutes": CODE_MINUTES}


@post("/devices/code/status", status_code=200, sync_to_thread=True)
def code_status(request: AppRequest, data: JSONBody[Secret]) -> dict[str, str | None]:
    """Tell the browser that made a code which device has used it, if any has."""
    return {"used_by": request.tables.linker.used_by(data.request_id)}


@post("/t/{id:str}/devices/offer", status_code=204)
@in_worker
def offer(request: AppRequest, id: FromPath[str], data: JSONBody[Secret]) -> None:
    """Add this browser's seats at a table to the code that it has just made."""
    request.tables.linker.offer(data.request_id, id, held_seats(request))


@post("/devices/look", status_code=200, sync_to_thread=True)
def look(request: AppRequest, data: JSONBody[Code]) -> Response[str]:
    """Render the dialog that lists a code's seats, and asks whether to take them.

    This does not use the code, but it counts against the limit on tries.
    """
    _count_try(request)
    tables = request.tables.linker.look(data.code)
    return html(fragment("linking.html", "confirm", tables, _likely_name(request), cookies.tables_held(request)))


@post("/devices/use", status_code=200, sync_to_thread=True)
def use(request: AppRequest, data: JSONBody[NewDevice]) -> Response[dict[str, object]]:
    """Use up a code, give this browser its id as a linked device, and return the tables that the code has seats at.

    The browser has no new seats until the page has called `collect` for each of those tables.
    """
    _count_try(request)
    device = cookies.device_id(request)
    tables = request.tables.linker.use(data.code, data.request_id, device, data.name)
    listed = [{"id": one.id, "name": one.name} for one in tables]
    return cookies.remember_device(request, Response({"tables": listed}), device)


@post("/t/{id:str}/devices/collect", status_code=200)
@in_worker
def collect(request: AppRequest, id: FromPath[str], data: JSONBody[Secret]) -> Response[None]:
    """Give this browser a code's seats at a table. It keeps the seats that it has there, and stays in its own.

    The code must have been used with the same request id. Raises `Refusal` if the browser's list of tables is full.
    """
    if not cookies.has_room_for(request, id):
        advice = "Sign out of one under “My link”, and then make a new code."
        raise Refusal(f"A browser can list at most {cookies.MAX_TABLES} tables. {advice}", rule="Limits")
    own = {seat.id: token for token, seat in held_seats(request).items() if seat.id}
    tokens = request.tables.linker.collect(data.request_id, id, own)
    return cookies.remember_seats(request, Response(None), id, own | tokens, is_visit=False)


@post("/t/{id:str}/devices/remove", status_code=204)
@in_worker
def remove(request: AppRequest, id: FromPath[str], data: JSONBody[DeviceId]) -> None:
    """Remove a linked device from each of this browser's seats at a table. Repeating it is harmless."""
    request.tables.browsers.unlink(id, held_seats(request), data.device)


@get("/tables/{id:str}/devices", **SEATED)
@in_worker
def list_devices(request: AppRequest, id: FromPath[str]) -> Devices:
    """List the devices that are linked to this seat, oldest first. The action `unlink_device` removes one."""
    return Devices(request.tables.seat(id, bearer_token(request)).devices())


def _count_try(request: AppRequest) -> None:
    """Count one try of a code against the client's address and the whole server. Raises `TooFast` past a limit.

    Right codes count too, so that tries which are made at the same moment all count.
    """
    # The address comes first, so that no one address can use up everyone's tries.
    request.context.codes_tried.take(request.address)
    request.context.all_codes_tried.take("")


def _likely_name(request: AppRequest) -> str:
    """Return a name to suggest for the device that sent a request, such as "Firefox on Windows"."""
    import ua_parser

    agent = request.headers.get("user-agent", "")[:MAX_USER_AGENT]
    parts = ua_parser.parse_user_agent(agent), ua_parser.parse_os(agent)
    return " on ".join(part.family for part in parts if part)


routes = [devices_page, make_code, code_status, offer, look, use, collect, remove]
api_routes = [list_devices]
