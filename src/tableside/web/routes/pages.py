"""The pages around a table: settings, sheets, lore, contents, search, one post, and text to copy."""

from contextlib import suppress
from typing import Annotated, Literal

from litestar import Response, get
from litestar.params import FromPath, FromQuery, QueryParameter

from tableside.discord.records import failures
from tableside.engine.editing import settings_of
from tableside.engine.errors import NotYours
from tableside.render.markup import MARKUPS
from tableside.render.sheets import sheet_text
from tableside.render.story import passages, split_into_posts, story_text
from tableside.tables import MAX_LIMIT, PART_SIZE, Card, NotFound, SeatReader
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of, token_of
from tableside.web.routes.api import OptionalSeq, Query, Seq, ThreadName
from tableside.web.routes.table import page_context
from tableside.web.templating import grouped, page
from tableside.web.workers import in_worker


@get("/t/{id:str}/settings")
@in_worker
def settings(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show a seat's own settings. The GM also gets the table's seats, rules and content."""
    reader = seat_of(request, id)
    own = reader.settings()
    rules = own.house_rules
    return page(
        "settings.html",
        at=page_context(request, reader),
        view=reader.overview(),
        own=own,
        is_at_temporary_address=request.is_at_temporary_address,
        can_email=request.tables.server.can_email,
        has_bot=bool(request.context.discord.status()),
        discord_failures=failures(request.tables.discord.read(id), reader.seat) if own.mirrors_story else [],
        rules=[(one, getattr(rules, one.name)) for one in settings_of(type(rules))] if rules else [],
    )


@get("/t/{id:str}/my-link")
@in_worker
def my_link(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the link that opens this browser's seat. Raises `NotYours` for a spectator.

    A linked device is shown no link. A saved copy of its token would stop working when the device was removed.
    Nor is a GM who sits as a player with no device, since that token opens the GM's own seat too.
    """
    token = token_of(request)
    reader = request.tables.seat(id, token)
    if not reader.seat.id:
        raise NotYours("A spectator has no link of their own. Keep the link that the GM gave you.")
    has_link = not (reader.seat.no_device or reader.device_with(token))
    return page("my_link.html", at=page_context(request, reader), token=token if has_link else "")


@get("/t/{id:str}/lines-and-veils")
@in_worker
def lines_and_veils(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """List the subjects that the table avoids. Raises `NotYours` for a spectator."""
    reader = seat_of(request, id)
    if not reader.seat.id:
        raise NotYours("Only the people who play at this table can read its lines and veils.")
    return page("lines_and_veils.html", at=page_context(request, reader), subjects=reader.overview().lines_and_veils)


@get("/t/{id:str}/sheet/{character:str}")
@in_worker
def sheet(request: AppRequest, id: FromPath[str], character: FromPath[str]) -> Response[str]:
    """Show a printable character sheet."""
    reader = seat_of(request, id)
    if (found := reader.sheet(character)) is None:
        raise NotFound("There is no such character at this table.")
    return page("print.html", at=page_context(request, reader), sheet=found)


@get("/t/{id:str}/lore")
@in_worker
def lore(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show what the players have established about the world, by topic."""
    reader = seat_of(request, id)
    return page("lore.html", at=page_context(request, reader), topics=reader.lore())


@get("/t/{id:str}/contents")
@in_worker
def contents(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """Show the table of contents: every thread, open or finished, with its scenes."""
    reader = seat_of(request, id)
    chapters = dict(grouped(reader.chapters(), "thread"))
    summaries = {scene.seq: scene.summary for scene in reader.scene_summaries()}
    at = page_context(request, reader)
    return page("contents.html", at=at, threads=reader.threads(), chapters=chapters, summaries=summaries)


@get("/t/{id:str}/catch-up")
@in_worker
def catch_up(request: AppRequest, id: FromPath[str], after: OptionalSeq = None) -> Response[str]:
    """Show the whole summary of what has happened after an entry, or else since the seat stopped reading."""
    reader = seat_of(request, id)
    return page("catch_up.html", at=page_context(request, reader), summary=reader.catch_up(after))


@get("/t/{id:str}/search")
@in_worker
def search(
    request: AppRequest, id: FromPath[str], q: Query = "", before: Seq = 0, thread: ThreadName = ""
) -> Response[str]:
    """Show the cards that match a search. The first page of a search of all threads also finds pages and people."""
    reader = seat_of(request, id).in_thread(thread)
    found = reader.search(q, before)
    is_everywhere = q.strip() and not (before or thread)
    pages, people = (reader.prep.pages(q), reader.people.all(q)[:PART_SIZE]) if is_everywhere else ([], [])
    at = page_context(request, reader)
    return page("search.html", at=at, query=q, found=found, pages=pages, people=people, titles=reader.titles())


@get("/t/{id:str}/at/{seq:int}")
@in_worker
def permalink(request: AppRequest, id: FromPath[str], seq: FromPath[int]) -> Response[str]:
    """Show one card, with the cards around it."""
    reader = seat_of(request, id)
    if (card := reader.card_of(seq)) is None:
        raise NotFound("That post was not found, or you cannot read it.")
    with suppress(NotFound):
        # A thread whose opening was undone is on no list, and its entries are shown by themselves.
        reader = reader.in_thread(card.entries[0].thread)
    around = reader.cards_around(seq) if reader.thread_id else [card]
    title = reader.thread().title if reader.thread_id else ""
    return page("permalink.html", at=page_context(request, reader), card=card, around=around or [card], title=title)


@get("/t/{id:str}/copy")
@in_worker
def copy(
    request: AppRequest,
    id: FromPath[str],
    format: FromQuery[Literal["rpol", "bbcode", "markdown", "text"]] = "markdown",
    first: Seq = 0,
    reach: Annotated[int, QueryParameter(ge=1, le=MAX_LIMIT)] = 1,
    character: FromQuery[str] = "",
    thread: ThreadName = "",
) -> Response[str]:
    """Show part of the story, or a sheet, in a forum's markup. It has only what is public, whoever asks.

    It shows the sheet of `character` if that is given, or else `reach` cards, starting at the entry `first`.
    """
    markup, reader = MARKUPS[format], seat_of(request, id).in_thread(thread)
    public, link = reader.as_spectator(), request.links(id).table
    if character:
        text = sheet_text(found, markup) if (found := public.sheet(character)) else ""
    else:
        entries = (entry for card in _cards_from(public, first, reach) for entry in card.entries)
        text = "".join(story_text(passages(entries, public.titles(), public.is_bookkeeping), markup, link))
    at, pieces = page_context(request, reader), split_into_posts(text, markup)
    return page(
        "copy.html",
        at=at,
        markup=markup,
        pieces=pieces,
        first=first,
        reach=reach,
        character=character,
        titles=reader.titles(),
    )


def _cards_from(reader: SeatReader, first: int, count: int) -> list[Card]:
    """Return up to `count` cards in story order, starting with the one that holds the entry `first`."""
    card = reader.card_of(first)
    if card and reader.thread_id not in (None, card.entries[0].thread):
        card = None
    found = [card] if card else []
    after: int | None = card.place if card else first
    while count > 1 and len(found) < count and after is not None:
        changed = reader.changed_since(after)
        # Skip older cards that were only edited, and cards whose latest entry is in a later batch.
        found += [one for one in changed.cards if after < one.place <= (changed.more or reader.seq)]
        after = changed.more
    return found[:count]


routes = [settings, my_link, lines_and_veils, sheet, lore, contents, catch_up, search, permalink, copy]
