"""Reading pages as one seat sees them. That includes the two generated pages: the lore, and the GM's notes."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from msgspec import Struct, structs

from tableside.engine.log import Links, seen_by
from tableside.engine.seats import Seat
from tableside.engine.text import searchable
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import backlinks, links, pages
from tableside.tables.prep.links import LORE, NOTES, NOTES_TITLE, Destination
from tableside.tables.prep.pages import WikiPage
from tableside.tables.story import log
from tableside.tables.story.search import matches_query

MAX_BACKLINKS = 50


class PageSummary(Struct, kw_only=True, omit_defaults=True):
    """A page in a list. A generated page, such as the lore, has no `version`."""

    id: str
    title: str
    # It is not for everyone.
    secret: bool
    version: int = 0
    changed: datetime | None = None
    # Its first picture.
    image: str = ""
    # For the GM: the players to whom a secret page has been shown.
    shown_to: list[str] = []
    # Such as "People/Nobles".
    folder: str = ""
    aliases: list[str] = []
    tags: list[str] = []
    # Only the GM can edit it.
    locked: bool = False
    # The invitation shows it.
    welcome: bool = False


class PageVersion(Struct):
    """One line of a page's history."""

    version: int
    at: datetime
    by: str


class PageMention(Struct, omit_defaults=True):
    """A page or a post that links to a page."""

    title: str
    page: str = ""
    seq: int = 0


class PageView(PageSummary, kw_only=True):
    """A page, or an earlier version of one. Only the GM gets the `gm_` fields, and an earlier version's pictures."""

    text: str
    images: list[str]
    # Where its links lead, by name. Those that lead nowhere are left out.
    links: dict[str, Destination]
    linked_from: list[PageMention]
    history: list[PageVersion]
    gm_text: str = ""
    gm_images: list[str] = []


def summary(table: TableDraft, page: WikiPage, seat: Seat) -> PageSummary:
    """Return a page's summary, as one of its readers sees it."""
    save, shown_to = page.saves_seen_by(seat)[-1], list(page.readers.seats) if seat.gm else []
    return PageSummary(
        id=page.id,
        title=page.title,
        secret=page.readers.is_private,
        version=save.seq,
        changed=save.at,
        image=page.cover,
        shown_to=shown_to,
        folder=page.folder,
        aliases=page.aliases,
        tags=page.tags,
        locked=page.is_locked,
        welcome=page.id == table.meta.welcome_page and page.readers.is_public,
    )


def listing(table: TableDraft, seat: Seat, query: str = "") -> list[PageSummary]:
    """Return the pages that a seat can read, sorted by title. The lore and the GM's notes are included unless empty.

    If there is a query, each page must contain its words and "quoted phrases".
    """
    own = pages.readable_by(table, seat)
    filled = [one for id in (LORE, NOTES) if (one := _generated_page(table, seat, id)) and one.text]
    if query.strip():
        versions = zip(own, pages.latest_versions(table, own), strict=True)
        own = [page for page, version in versions if matches_query(_words(version, seat), query)]
        filled = [one for one in filled if matches_query(f"{one.title}\n{one.text}", query)]
    found = [
        *(summary(table, page, seat) for page in own),
        *(PageSummary(id=one.id, title=one.title, secret=one.secret) for one in filled),
    ]
    return sorted(found, key=lambda one: (searchable(one.title), one.id))


def _words(version: pages.Version, seat: Seat) -> str:
    """Return the text that a search looks through: a version's names and tags, and the parts that the seat reads."""
    tags = (f"#{tag}" for tag in version.tags)
    return "\n".join([version.title, *version.aliases, *tags, *(part.text for part in version.seen_by(seat))])


def view(table: TableDraft, seat: Seat, named: str, seq: int | None = None) -> PageView | None:
    """Return the page with this id or title, at version `seq` or else the latest.

    `named` can also be a folder and a title, or a generated page's id. Among pages with one title, a public one wins,
    and then the oldest. Returns None if the seat cannot read the page or that version.
    """
    found = pages.called(table, seat, named)
    # A generated page's id wins, unless a written page has exactly that title.
    is_filled = named in (LORE, NOTES) and not any(page.title == named for page in found)
    if is_filled and not seq and (filled := _generated_page(table, seat, named)):
        return filled
    if not found:
        return None
    page = min(found, key=lambda one: (one.readers.is_private, one.saves[0].seq, one.folder))
    saves = page.saves_seen_by(seat)
    if (save := next((one for one in reversed(saves) if seq in (None, one.seq)), None)) is None:
        return None
    version, is_latest = pages.version_of(table, page, save.seq), save is saves[-1]
    as_it_was = structs.replace(summary(table, page, seat), title=version.title, version=save.seq, changed=save.at)
    as_it_was.folder, as_it_was.aliases, as_it_was.tags = version.folder, version.aliases, version.tags
    shown = PageView(
        **structs.asdict(as_it_was),
        text=version.public.text,
        images=version.public.images if is_latest or seat.gm else [],
        links=links.resolve(table, seat, _links_of(version.seen_by(seat)), page.id),
        linked_from=list(islice(_linked_from(table, seat, page), MAX_BACKLINKS)),
        history=[PageVersion(one.seq, one.at, table.meta.name_of(one.seat)) for one in reversed(saves)],
    )
    if seat.gm:
        shown.gm_text, shown.gm_images = version.secret.text, version.secret.images
    return shown


def _links_of(parts: list[pages.Prose]) -> Links:
    """Merge the links of a page's parts. If two parts link to the same name, the earlier part's link wins."""
    return {name: link for part in reversed(parts) for name, link in part.links.items()}


def links_of_page(table: TableDraft, seat: Seat, id: str, *, in_secret_part: bool) -> Links:
    """Return the links in a page's public or secret part, or none if the seat cannot read that part."""
    found = pages.by_ids(table, seat, [id])
    parts = pages.version_of(table, found[0]).seen_by(seat) if found else []
    return parts[in_secret_part].links if len(parts) > in_secret_part else {}


def _linked_from(table: TableDraft, seat: Seat, page: WikiPage) -> Iterator[PageMention]:
    """Yield the other pages and the posts that a seat can see, and whose links lead that seat to `page`."""
    for ids, entries in backlinks.sources(table, backlinks.link_targets([page.id, *page.names()])):
        for other in sorted(pages.by_ids(table, seat, ids), key=lambda one: searchable(one.title)):
            parts = pages.version_of(table, other).seen_by(seat)
            if other.id != page.id and any(links.leads_to(table, seat, part.links, page) for part in parts):
                yield PageMention(other.title, page=other.id)
        for entry in seen_by(entries, seat):
            if entry.post and links.leads_to(table, seat, entry.post.links, page):
                yield PageMention(f"A post by {entry.voice or entry.by}", seq=entry.seq)


def sections(table: TableDraft, seat: Seat, id: str) -> dict[str, list[str]]:
    """Return the plain-text paragraphs of a generated page, keyed by heading.

    For `LORE`, the headings are topics. Any other `id` gives the GM's notes by character, with the general notes under
    "", and gives a player nothing.
    """
    if id == LORE:
        return {topic: [line.text for _, line in lines] for topic, lines in log.lore(table, seat).items()}
    world = table.state.world
    found: dict[str, list[str]] = {}
    for name, notes in [("", world.notes), *((one.name, one.notes) for one in world.everyone())]:
        if notes and seat.gm:
            found.setdefault(name, []).append(notes)
    return found


def _generated_page(table: TableDraft, seat: Seat, id: str) -> PageView | None:
    """Return the lore page if `id` is `LORE`, or else the GM's notes page. Its text can be empty.

    Returns None if the game has no lore page, or if a player asks for the notes.
    """
    if not (title := table.game.lore_title if id == LORE else NOTES_TITLE if seat.gm else ""):
        return None
    parts = ([f"## {heading}", *texts] if heading else texts for heading, texts in sections(table, seat, id).items())
    text = "\n\n".join(paragraph for part in parts for paragraph in part)
    return PageView(id=id, title=title, secret=id == NOTES, text=text, images=[], links={}, linked_from=[], history=[])
