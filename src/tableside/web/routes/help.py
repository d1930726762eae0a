"""The manual's pages, pictures and search. A search from a table also covers that table's rules."""

from collections.abc import Sequence

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

from tableside.tables import SeatReader
from tableside.web import manual, manual_search
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.manual_search import Match
from tableside.web.routes.api import Query
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

_RULES_IN_THE_SEARCH_BOX = 4


def _help_page(
    name: str, query: str = "", matches: Sequence[Match] = (), table: dict[str, str] | None = None
) -> Response[str]:
    """Render one page of the manual, or the `matches` if there is a `query`. `table` has an id and a name."""
    shown = {"name": name, "sections": manual.sections(name), "text": manual.html(name)}
    return page("help.html", contents=manual.contents(), query=query, matches=matches, table=table, **shown)


def _matching_rules(reader: SeatReader, id: str, query: str) -> list[Match]:
    """Search this seat's rules page at the table `id`, and return the best matches first."""
    return manual_search.search_rules(query, reader.game, reader.rules(), f"/t/{id}")


@get("/help", sync_to_thread=True)
def help_index(q: Query = "") -> Response[str]:
    """Show the manual's contents, or the sections of the manual and of the games' rules that match `q`."""
    return _help_page(manual.INDEX, q.strip(), manual_search.search(q) if q.strip() else [])


@get("/t/{id:str}/help")
@in_worker
def table_help(request: AppRequest, id: FromPath[str], q: Query = "") -> Response[str]:
    """Show what matches `q` on this seat's rules page, and then in the manual."""
    reader = seat_of(request, id)
    matches = [*_matching_rules(reader, id, q), *manual_search.search(q, with_games=False)]
    return _help_page(manual.INDEX, q.strip(), matches, {"id": id, "name": reader.table_name})


@get("/t/{id:str}/help/rules")
@in_worker
def found_rules(request: AppRequest, id: FromPath[str], q: Query = "") -> Response[str]:
    """Return the best matches for `q` on this seat's rules page, as a part of the table's search box."""
    matches = _matching_rules(seat_of(request, id), id, q)[:_RULES_IN_THE_SEARCH_BOX]
    return html(fragment("palette.html", "found_rules", matches))


@get("/help/{name:str}", sync_to_thread=True)
def help_page(name: FromPath[str]) -> Response[str]:
    """Show one page of the manual."""
    if name not in manual.page_names():
        raise NotFoundException
    return _help_page(name)


@get("/help/images/{name:str}", sync_to_thread=True)
def help_image(name: FromPath[str]) -> Response[bytes]:
    """Serve one of the manual's pictures."""
    if name not in manual.images():
        raise NotFoundException
    return Response(
        manual.images()[name].read_bytes(), media_type="image/webp", headers={"Cache-Control": "max-age=3600"}
    )


routes = [help_index, table_help, found_rules, help_page, help_image]
