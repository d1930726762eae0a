"""Importing notes and old posts: the GM's page, and the HTTP API.

The page sends its files twice, for the preview and then for the import. So the server keeps nothing in between, and any
of its processes can answer.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import IO, Annotated, Any, TypeVar

from litestar import Response, get, post
from litestar.di import NamedDependency, Provide
from litestar.params import FromPath, FromQuery, QueryParameter
from litestar.response import Stream
from msgspec import Struct

from tableside.engine.encoding import to_json
from tableside.importers import limits
from tableside.importers.options import DateOrder, Options, Unclear
from tableside.importers.upload import TOO_LARGE
from tableside.tables import Imported, ImportPreview, ImportView, part_of
from tableside.web import errors, uploads
from tableside.web.context import AppRequest
from tableside.web.cookies import async_token_of, seat_of
from tableside.web.errors import TooLarge
from tableside.web.events import STREAM_HEADERS
from tableside.web.routes.api import SEATED, PartNumber, bearer_token
from tableside.web.routes.table import page_context
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

T = TypeVar("T")
FileName = Annotated[
    str, QueryParameter(max_length=500, description="The file's name. Its ending says how to read it.")
]
Short = Annotated[str, QueryParameter(max_length=200)]

_SECONDS_BETWEEN_REPORTS = 0.3


class Imports(Struct):
    """A table's imports, newest first."""

    imports: list[ImportView]


async def _options(
    title: Short = "",
    date_order: FromQuery[DateOrder] = "",
    time_zone: Short = "",
    encoding: Short = "",
    author_column: Short = "",
    date_column: Short = "",
    text_column: Short = "",
) -> Options:
    """Gather an import route's query parameters into `Options`."""
    return Options(
        title=title,
        date_order=date_order,
        time_zone=time_zone,
        encoding=encoding,
        author_column=author_column,
        date_column=date_column,
        text_column=text_column,
    )


_UPLOAD: dict[str, Any] = {"request_max_body_size": None, "dependencies": {"options": Provide(_options)}}


@asynccontextmanager
async def _received(request: AppRequest, id: str, token: str) -> AsyncIterator[IO[bytes]]:
    """Yield the request's body as a temporary file, which is deleted afterwards.

    Raises `Refusal` if the seat may not import, is too fast, or sends a form or too large a file.
    """
    await request.context.workers.run(id, partial(request.tables.importer.check_allowed, id, token))
    uploads.check_not_a_form(request, "body")
    request.context.slow_work.take(request.address)
    async with uploads.body_on_disk(request, limits.UPLOAD_BYTES, TooLarge(TOO_LARGE, "body", "Limits")) as file:
        yield file


async def _in_turn(request: AppRequest, id: str, work: Callable[[], T]) -> T:
    """Call `work` on a thread, once this table has no other import running and the server has room for one.

    It takes none of the table's threads.
    """
    async with request.context.importing_for.of(id), request.context.importing:
        return await asyncio.to_thread(work)


async def _preview(request: AppRequest, id: str, token: str, name: str, options: Options) -> ImportPreview:
    """Receive the request's body as an upload, and return what importing it would add. Raises `Refusal`."""
    async with _received(request, id, token) as file:
        return await _in_turn(request, id, partial(request.tables.importer.preview, id, token, file, name, options))


@post("/tables/{id:str}/imports", **_UPLOAD, **SEATED)
async def add_import(
    request: AppRequest, id: FromPath[str], options: NamedDependency[Options], name: FileName = ""
) -> Imported:
    """Import notes and old posts, which only the GM can read at first. GM only.

    The body is the file's own bytes: a note, a file of posts, or a zip of these and their pictures. Whatever was
    imported before is skipped.
    """
    token = bearer_token(request)
    async with _received(request, id, token) as file:
        return await _in_turn(request, id, partial(request.tables.importer.run, id, token, file, name, options))


@post("/tables/{id:str}/imports/preview", status_code=200, **_UPLOAD, **SEATED)
async def preview_import(
    request: AppRequest, id: FromPath[str], options: NamedDependency[Options], name: FileName = ""
) -> ImportPreview:
    """Find what importing a file would add, and what it would leave out and why. This changes nothing. GM only."""
    return await _preview(request, id, bearer_token(request), name, options)


@get("/tables/{id:str}/imports", **SEATED)
@in_worker
def imports(request: AppRequest, id: FromPath[str]) -> Imports:
    """List the table's imports, with what each left out and why. GM only."""
    return Imports(request.tables.seat(id, bearer_token(request)).imports())


@get("/t/{id:str}/imports")
@in_worker
def imports_page(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the page that takes files, with the earlier imports under it. GM only."""
    reader = seat_of(request, id)
    return page("imports.html", imports=reader.imports(), at=page_context(request, reader), limits=limits)


@get("/t/{id:str}/imports/private")
@in_worker
def private_posts_page(request: AppRequest, id: FromPath[str], of: Short = "", part: PartNumber = 1) -> Response[str]:
    """List the posts that the import with the id `of` kept private, or that any import did. GM only."""
    reader = seat_of(request, id)
    seqs = part_of([seq for one in reader.imports() if of in ("", one.id) for seq in one.private_posts], part)
    entries = [entry for entry in map(reader.entry, seqs.items) if entry and entry.post]
    return page("private_posts.html", at=page_context(request, reader), entries=entries, part=seqs, of=of)


@post("/t/{id:str}/imports/preview", status_code=200, **_UPLOAD)
async def show_preview(
    request: AppRequest, id: FromPath[str], options: NamedDependency[Options], name: FileName = ""
) -> Response[str]:
    """Render what an upload would add, or else the question that must be answered first."""
    try:
        found = await _preview(request, id, await async_token_of(request), name, options)
    except Unclear as unclear:
        return html(fragment("import_parts.html", "question", unclear.question, unclear.field, unclear.choices))
    return html(await asyncio.to_thread(fragment, "import_parts.html", "preview", found))


@post("/t/{id:str}/imports/stream", status_code=200, **_UPLOAD)
async def stream_import(
    request: AppRequest, id: FromPath[str], options: NamedDependency[Options], name: FileName = ""
) -> Stream:
    """Import an upload, and send lines of JSON: `progress` while it runs, and then `imported` or `problem`.

    The import goes on if the page is closed. A refusal of the seat or of the upload itself is an ordinary error
    response.
    """
    token, held = await async_token_of(request), AsyncExitStack()
    file = await held.enter_async_context(_received(request, id, token))
    progress: list[object] = ["Reading the files", 0, 0]

    def report(*now: object) -> None:
        progress[:] = now

    async def run() -> dict[str, object]:
        work = partial(request.tables.importer.run, id, token, file, name, options, report)
        try:
            async with held:
                return {"imported": await _in_turn(request, id, work)}
        except Exception as error:
            return {"problem": errors.describe(error).detail}

    async def lines() -> AsyncIterator[bytes]:
        while not (await asyncio.wait([task], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
            yield to_json({"progress": progress}) + b"\n"
        yield to_json(task.result()) + b"\n"

    task = asyncio.create_task(run())
    request.context.running_imports.add(task)
    task.add_done_callback(request.context.running_imports.discard)
    return Stream(lines(), media_type="application/x-ndjson", headers=STREAM_HEADERS)


routes = [imports_page, private_posts_page, show_preview, stream_import]
api_routes = [add_import, preview_import, imports]
