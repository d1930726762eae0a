"""Putting the web application together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from litestar import Litestar, Router, route
from litestar.config.compression import CompressionConfig
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from tableside.engine.audience import Audience
from tableside.engine.encoding import encode_audience
from tableside.tables import MEGABYTE, Sender
from tableside.web import assets, errors
from tableside.web.context import AppContext, AppRequest
from tableside.web.routes import (
    api,
    api_prep,
    devices,
    discord,
    downloads,
    forecasts,
    help,
    host,
    imports,
    inbox,
    join,
    live,
    odds,
    pages,
    people,
    pictures,
    prepared,
    push,
    rules,
    screen,
    story,
    table,
    wiki,
)
from tableside.web.security import from_our_page

MAX_REQUEST = 1_048_576
# Threads for work that belongs to no single table: imports, odds, streaming transcripts, and polling.
THREADS = 16
RESTART_AFTER = 1.0

_log = logging.getLogger("tableside")


@route("/healthz", http_method=["GET", "HEAD"], sync_to_thread=True)
def healthz(request: AppRequest) -> dict[str, str]:
    """Check that the server can reach its database."""
    request.tables.heads(["healthz"])
    return {"status": "ok"}


async def _keep_running(name: str, run: Callable[[], Awaitable[None]]) -> None:
    """Run a background task until this is cancelled, and restart it whenever it ends. A crash is logged."""
    while True:
        try:
            await run()
        except Exception:
            _log.exception("%s stopped, and will be started again.", name)
        await asyncio.sleep(RESTART_AFTER)


def create_app(context: AppContext, sender: Sender | None = None) -> Litestar:
    """Build the site and the HTTP API, with their background tasks, and apply the settings to `context.tables`.

    The app has no security headers and no check of the host name until `server.ready_to_serve` wraps it. Tests pass a
    fake `sender`.
    """
    settings = context.settings
    context.tables.server.can_email = bool(settings.smtp)
    context.tables.server.push_hosts = settings.extra_push_hosts
    context.tables.server.is_looking = context.hub.presence.is_looking
    context.tables.limits_imports = settings.allow_anyone
    context.tables.importer.is_isolated = True
    context.tables.image_quota = settings.picture_quota * MEGABYTE

    @asynccontextmanager
    async def background_work(app: Litestar) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        schedule = partial(
            context.tables.scheduler.run,
            sender or Sender(settings.smtp, settings.mail_from),
            lambda: context.access.site,
        )
        tasks = [
            asyncio.create_task(_keep_running("Live updates", context.hub.run)),
            asyncio.create_task(_keep_running("Deadlines and notifications", schedule)),
            asyncio.create_task(_keep_running("Discord", context.discord.run)),
        ]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()

    modules = (join, host, table, live, story, screen, pages, wiki, pictures, prepared, rules, downloads, odds, help)
    site = [
        handler
        for module in (*modules, push, imports, people, inbox, devices, forecasts, discord)
        for handler in module.routes
    ]
    return Litestar(
        [
            healthz,
            Router(
                "/api/v1",
                route_handlers=[
                    *api.routes,
                    *api_prep.routes,
                    *imports.api_routes,
                    *push.api_routes,
                    *people.api_routes,
                    *inbox.api_routes,
                    *devices.api_routes,
                ],
            ),
            Router("/", route_handlers=[*site, *assets.routes], guards=[from_our_page], include_in_schema=False),
        ],
        state=State({"context": context}),
        request_class=AppRequest,
        request_max_body_size=MAX_REQUEST,
        exception_handlers={Exception: errors.respond},
        compression_config=CompressionConfig(
            "gzip",
            minimum_size=2_000,
            gzip_compress_level=5,
            exclude=["/(events|stream|export|commands|read)$", "/images/[^/]*$"],
        ),
        lifespan=[background_work],
        logging_config=None,
        type_encoders={Audience: encode_audience},
        plugins=[api.AudienceSchema()],
        openapi_config=OpenAPIConfig(
            "Tableside",
            "1",
            path="/api/v1/schema",
            render_plugins=[JsonRenderPlugin()],
            use_handler_docstrings=True,
            components=Components(security_schemes={"seat": SecurityScheme(type="http", scheme="bearer")}),
        ),
    )
