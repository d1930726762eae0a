import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from litestar import Litestar, Response, Router, get
from litestar.config.compression import CompressionConfig
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.params import FromPath
from litestar.static_files import create_static_files_router

from tableside.tables.couriers import Courier
from tableside.web import api, chances, clockwork, downloads, front_door, problems, rules_page, side_pages, table_page
from tableside.web.drawing import STATIC
from tableside.web.house import House, Visit
from tableside.web.seats import from_our_page

MAX_REQUEST = 1_048_576
THREADS = 16


@get("/healthz", sync_to_thread=True)
def healthz(request: Visit) -> dict[str, str]:
    """Whether the server can reach its database."""
    request.tables.seqs(["healthz"])
    return {"status": "ok"}


@get("/hue/{hue:int}", sync_to_thread=False)
def accent(hue: FromPath[int]) -> Response[str]:
    """A game's colour, as a style sheet, since the page allows no inline style."""
    return Response(f":root{{--hue:{hue % 360}}}", media_type="text/css", headers={"Cache-Control": "max-age=86400"})


def create_app(house: House, courier: Courier | None = None) -> Litestar:
    settings = house.settings
    house.tables.can_email = bool(settings.smtp)

    @asynccontextmanager
    async def background_work(app: Litestar) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        timekeeping = clockwork.keep_time(
            house.tables, courier or Courier(settings.smtp, settings.mail_from), settings.site
        )
        tasks = [asyncio.create_task(house.hub.run()), asyncio.create_task(timekeeping)]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()

    pages = [
        route
        for module in (front_door, table_page, side_pages, rules_page, downloads, chances)
        for route in module.routes
    ]
    static = create_static_files_router("/static", [STATIC])
    return Litestar(
        [
            healthz,
            api.router,
            Router("/", route_handlers=[*pages, accent], guards=[from_our_page], include_in_schema=False),
            static,
        ],
        state=State({"house": house}),
        request_class=Visit,
        request_max_body_size=MAX_REQUEST,
        exception_handlers={Exception: problems.respond},
        compression_config=CompressionConfig("gzip", gzip_compress_level=5, exclude=["/(events|export|commands)$"]),
        lifespan=[background_work],
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Tableside",
            "1",
            path="/api/v1/schema",
            render_plugins=[JsonRenderPlugin()],
            use_handler_docstrings=True,
            components=Components(security_schemes={"seat": SecurityScheme(type="http", scheme="bearer")}),
        ),
    )
