"""The host's page: who can reach the server, its tables, and its backups."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from typing import Any

from litestar import Response, Router, get, post
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import FromPath, FromQuery, JSONBody
from litestar.response import Stream
from markupsafe import Markup

from tableside.engine.errors import NotYours, Refusal
from tableside.games import registry
from tableside.tables import Invitation, NotFound, back_up, needing_scratch_space
from tableside.web import host_password
from tableside.web.context import AppRequest
from tableside.web.cookies import remember_host, tables_held
from tableside.web.hosting.services import SERVICES
from tableside.web.routes.api import Body
from tableside.web.routes.downloads import read_and_close
from tableside.web.templating import fragment, html, page
from tableside.web.transcripts import attachment


class SignIn(Body):
    """The host's password."""

    password: str


class HomeNetwork(Body):
    """Whether to let in the home network."""

    on: bool


class Sharing(Body):
    """The id of the service to share with, or "" to stop sharing."""

    service: str


@get("/host", sync_to_thread=True)
def host_page(request: AppRequest, table: FromQuery[str] = "") -> Response[str]:
    """Show the host's page, or ask for the password. `table` is the id of the table that the host came from."""
    if not request.is_host:
        response = page("host_sign_in.html", table=table if table in tables_held(request) else "")
        response.status_code = 403
        return response
    tables = request.tables.summaries()
    drawn = page(
        "host.html",
        access_panel=_access_panel(request),
        tables=tables,
        came_from=next((one for one in tables if one.id == table), None),
        held=tables_held(request),
        games={game.id: game.name for game in registry.games()},
        database=str(request.tables),
    )
    return remember_host(request, drawn)


@post("/host/sign-in", status_code=200)
async def sign_in(request: AppRequest, data: JSONBody[SignIn]) -> Response[dict[str, str]]:
    """Sign this browser in as the host."""
    request.check_password(data.password)
    return remember_host(request, Response({}))


@post("/sign-out", status_code=200)
async def sign_out() -> Response[dict[str, str]]:
    """Make this browser forget that it is the host's."""
    response = Response[dict[str, str]]({})
    response.delete_cookie(host_password.COOKIE)
    return response


def _access_panel(request: AppRequest) -> Markup:
    """Render the addresses and the switches, with the invitation to the host's own table, and the bot's status.

    The caller must check that the host is asking.
    """
    context, invitation = request.context, _own_invitation(request)
    services = SERVICES.values()
    access = fragment("host_access.html", "panel", context.access, context.settings, services, invitation)
    bot = fragment("discord.html", "bot", context.discord.status(), bool(context.bot_token.fixed))
    return Markup(access + bot)


def _own_invitation(request: AppRequest) -> Invitation | None:
    """Return the invitation to the table that the query names, or else to the one that this browser last opened.

    Return None if no such table exists. No seat is needed, so the caller must check that the host is asking.
    """
    for id in [request.query_params.get("table", ""), *tables_held(request)]:
        with suppress(NotFound):
            return request.tables.invitation(id)
    return None


async def access_response(request: AppRequest) -> Response[str]:
    """Return the part of the host's page that its script keeps up to date.

    It shows a table's invitation, so use it only in a route that `only_the_host` guards.
    """
    return html(str(await asyncio.to_thread(_access_panel, request)))


@get("/access")
async def access(request: AppRequest) -> Response[str]:
    """Return the part of the page that shows who can reach the server."""
    return await access_response(request)


@post("/home-network", status_code=200)
async def home_network(request: AppRequest, data: JSONBody[HomeNetwork]) -> Response[str]:
    """Let in the home network, or shut it out."""
    await request.context.access.set_home_network(data.on)
    return await access_response(request)


@post("/sharing", status_code=200)
async def sharing(request: AppRequest, data: JSONBody[Sharing]) -> Response[str]:
    """Start or stop sharing over the internet."""
    if data.service and data.service not in SERVICES:
        raise Refusal(f"Tableside can share with {' or '.join(SERVICES)}.", "service")
    await request.context.access.share(SERVICES.get(data.service))
    return await access_response(request)


@post("/tables/{table:str}/gm-link", status_code=200, sync_to_thread=True)
def gm_link(request: AppRequest, table: FromPath[str]) -> Response[str]:
    """Replace the link of a table's GM, and return a dialog that shows the new one.

    The old link and the GM's linked devices stop working. `Tables.recover` says what else is reset.
    """
    token = request.tables.recover(table)
    name, path = request.tables.seat(table, token).table_name, f"/t/{table}/enter#{token}"
    return html(fragment("links.html", "recovered_link", name, request.site, path))


@get("/backup")
async def backup(request: AppRequest) -> Stream:
    """Download a backup of the whole database."""
    with needing_scratch_space(), ExitStack() as cleanup:
        file = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "backup.db"
        async with request.context.transfers:
            await asyncio.to_thread(back_up, request.context.settings.db, file)
        headers = attachment(f"tableside-backup-{date.today()}", "db") | {"Content-Length": str(file.stat().st_size)}
        return Stream(_send(file, cleanup.pop_all()), media_type="application/octet-stream", headers=headers)


def _send(file: Path, cleanup: ExitStack) -> Iterator[bytes]:
    """Yield a file in chunks, and then clean up."""
    with cleanup:
        yield from read_and_close(file.open("rb"))


async def only_the_host(connection: ASGIConnection[Any, Any, Any, Any], route: BaseRouteHandler) -> None:
    """Raise `NotYours` unless the browser is signed in as the host."""
    if not AppRequest(connection.scope).is_host:
        raise NotYours("Only the host can do that. Sign in on the host’s page first.")


routes = [
    host_page,
    sign_in,
    Router("/host", route_handlers=[sign_out, access, home_network, sharing, gm_link, backup], guards=[only_the_host]),
]
