"""Downloads: the story, a character, a pack, the whole table, and a seat's feed."""

import asyncio
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from litestar import Response, get
from litestar.params import FromPath, FromQuery
from litestar.response import Stream

from tableside.tables import needing_scratch_space
from tableside.web import transcripts
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.api import Format, ThreadName
from tableside.web.templating import TEMPLATES
from tableside.web.transcripts import attachment
from tableside.web.workers import in_worker


@get("/t/{id:str}/story")
@in_worker
def story(
    request: AppRequest, id: FromPath[str], format: FromQuery[Format] = "markdown", thread: ThreadName = ""
) -> Stream:
    """Download the story of one thread, or of all threads.

    The html format has all that this seat can see. The others have only what is public.
    """
    return transcripts.download(request, seat_of(request, id).in_thread(thread), format)


@get("/t/{id:str}/sheet/{character:str}/file")
@in_worker
def character(request: AppRequest, id: FromPath[str], character: FromPath[str]) -> Response[bytes]:
    """Download a character's file. The seat must play that character."""
    name, file = seat_of(request, id).character_file(character)
    return Response(file, media_type="application/json", headers=attachment(name, "json"))


@get("/t/{id:str}/pack/{digest:str}")
@in_worker
def pack(request: AppRequest, id: FromPath[str], digest: FromPath[str]) -> Response[str]:
    """Download one of the table's packs. GM only."""
    name, text = seat_of(request, id).pack(digest)
    return Response(text, media_type="text/plain", headers=attachment(name, "toml"))


@get("/t/{id:str}/export")
async def export(request: AppRequest, id: FromPath[str]) -> Stream:
    """Download the whole table. GM only. It is written to a temporary file, so a slow download holds no transaction."""
    reader = await request.context.workers.run(id, lambda: seat_of(request, id))
    reader.check_gm()
    request.context.slow_work.take(request.address)
    with needing_scratch_space(), ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        async with request.context.transfers:
            await asyncio.to_thread(request.tables.export, id, file)
        on_failure.pop_all()
    headers = attachment(reader.table_name, "tableside") | {"Content-Length": str(file.tell())}
    return Stream(read_and_close(file), media_type="application/octet-stream", headers=headers)


def read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    """Yield a whole file in chunks, from its start, and then close it."""
    with file:
        file.seek(0)
        while chunk := file.read(256_000):
            yield chunk


@get("/t/{id:str}/feed")
@in_worker
def feed(request: AppRequest, id: FromPath[str], key: FromQuery[str] = "") -> Response[str]:
    """Serve the Atom feed of the seat whose feed key is `key`, with an item for each wait, reminder and mention.

    The key is enough, since a feed reader sends no cookie.
    """
    xml = TEMPLATES.get_template("feed.xml").render(
        feed=request.tables.feed(id, key), id=id, key=key, site=request.site
    )
    # XML has no way at all to write most control characters.
    return Response(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", xml), media_type="application/atom+xml")


routes = [story, character, pack, export, feed]
