"""How pages are stored. Each page is one short document, with another document for each saved version."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct, field, structs

from tableside.engine import limits
from tableside.engine.audience import GM_ONLY, Audience
from tableside.engine.content import Name
from tableside.engine.encoding import encode_audience
from tableside.engine.folders import steps_of
from tableside.engine.formats import JsonFormat, only_new_fields
from tableside.engine.images import MOST_IMAGES, ImageId
from tableside.engine.log import Links
from tableside.engine.seats import Seat
from tableside.engine.text import fold
from tableside.render import markdown
from tableside.render.private_tags import split_private
from tableside.tables.prep import backlinks
from tableside.tables.seats.tokens import hashed
from tableside.tables.seats.types import GM

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

_PREFIX = "page "
DELETED_KEY = "deleted pages"

FolderName = Annotated[str, Meta(max_length=limits.FOLDER)]
Names = Annotated[list[Name], Meta(max_length=limits.ALIASES_OR_TAGS)]


class Prose(Struct, omit_defaults=True):
    """Some Markdown, with its pictures."""

    # A secret part can pass the limit on what is typed, by what `move_private_parts` adds to it.
    text: Annotated[str, Meta(max_length=4 * limits.POST)] = ""
    images: Annotated[list[ImageId], Meta(max_length=MOST_IMAGES)] = []
    links: Links = {}


class Version(Struct, omit_defaults=True):
    """A page as it was once saved. Only the GM ever reads its `secret` part."""

    title: Name
    public: Prose = field(default_factory=Prose)
    secret: Prose = field(default_factory=Prose)
    folder: FolderName = ""
    # Other names that a link can use.
    aliases: Names = []
    tags: Names = []

    def seen_by(self, seat: Seat) -> list[Prose]:
        """Return the parts that a reader sees: the public part, and for the GM, the secret part too."""
        return [self.public, self.secret] if seat.gm else [self.public]


class Save(Struct, kw_only=True, omit_defaults=True):
    """One item in a page's history. `seq` is the number of the entry that saved it, and identifies the version."""

    seq: Annotated[int, Meta(ge=1)]
    at: datetime
    seat: str
    title: Name
    readers: Audience
    # It changed only the secret part, so the players never learn of it.
    is_secret: bool = False
    # A link leads to the page that had its name at the time, so these are kept with the title.
    folder: FolderName = ""
    aliases: Names = []
    # The id of the import that saved it, if nobody wrote it here.
    import_id: Annotated[str, Meta(max_length=limits.NAME)] = ""


class WikiPage(Struct, kw_only=True, omit_defaults=True):
    """A page without its text. Titles need not be unique, or a refused title would reveal a secret page."""

    id: Annotated[str, Meta(pattern="^p[0-9a-f]{10}$")]
    title: Name
    readers: Audience
    saves: Annotated[list[Save], Meta(min_length=1)]
    # Its first picture.
    cover: ImageId = ""
    # The pack that it came from, for as long as nobody has changed or shown it.
    pack: Annotated[str, Meta(max_length=limits.NAME)] = ""
    # Nobody reads it, until the GM restores it.
    is_deleted: bool = False
    # Only the GM can edit it.
    is_locked: bool = False
    # Those of its latest version, as its title is.
    folder: FolderName = ""
    aliases: Names = []
    tags: Names = []

    def saves_seen_by(self, seat: Seat) -> list[Save]:
        """Return the saves that a reader of the page may see, oldest first, or just the latest if there are none.

        It does not check that the seat can read the page.
        """
        return [save for save in self.saves if save.readers.includes(seat)] or self.saves[-1:]

    def names(self) -> set[str]:
        """Return every title and alias that the page has had."""
        return {name for save in self.saves for name in (save.title, *save.aliases)}

    @property
    def is_only_imported(self) -> bool:
        """Whether imports made all its versions, so that it holds nothing that was written here."""
        return all(save.import_id for save in self.saves)

    def follow(self, version: Version) -> None:
        """Take the title, folder, aliases, tags and cover of the version that is now the latest."""
        self.title, self.cover = version.title, next(iter(version.public.images), "")
        self.folder, self.aliases, self.tags = version.folder, version.aliases, version.tags

    def record(
        self, version: Version, seq: int, at: datetime, seat: str, *, is_secret: bool = False, import_id: str = ""
    ) -> None:
        """Add a save to the page's history, and make its version the latest.

        This changes only the object. `add_version` also stores the version. With `is_secret`, only the GM sees the
        save.
        """
        self.follow(version)
        readers = GM_ONLY if is_secret else self.readers
        save = Save(seq=seq, at=at, seat=seat, title=self.title, readers=readers, is_secret=is_secret)
        save.folder, save.aliases, save.import_id = self.folder, self.aliases, import_id
        self.saves.append(save)


class DeletedPages(Struct):
    """The titles of the deleted pages, by id. Every list of the GM's actions needs them, and none of the pages."""

    titles: dict[str, str] = {}


def move_private_parts(plain: dict[str, Any], public_key: str = "public", secret_key: str = "secret") -> None:
    """Upgrade a stored version in place, by moving private markup, such as `%%a comment%%`, into its secret part.

    The links in that markup move too. The keys name the two parts, which differ between pages and prepared scenes.
    """
    public = plain.get(public_key, {})
    text, parts = split_private(public.get("text", ""))
    if parts:
        secret, links, names = plain.setdefault(secret_key, {}), public.get("links", {}), markdown.links(text)
        public["text"], secret["text"] = text, "\n\n".join(filter(None, [secret.get("text"), *parts]))
        public["links"] = {name: link for name, link in links.items() if name in names}
        secret["links"] = dict(list((links | secret.get("links", {})).items())[-limits.LINKS :])


PAGE = JsonFormat("page", WikiPage, [only_new_fields])
VERSION = JsonFormat("page", Version, [move_private_parts])
DELETED = JsonFormat("page", DeletedPages)


def page_key(id: str) -> str:
    """Return the key of the document that holds a page."""
    return _PREFIX + id


def version_key(id: str, seq: int) -> str:
    """Return the key of the document that holds one version of a page."""
    return f"version {id} {seq}"


def load_all(table: "TableDraft") -> list[WikiPage]:
    """Return every page, including secret and deleted ones."""
    return [PAGE.load(body) for body in table.documents_with_prefix(_PREFIX).values()]


def readable_by(table: "TableDraft", seat: Seat) -> list[WikiPage]:
    """Return the pages that a seat can read. Deleted pages are left out, even for the GM."""
    return [page for page in load_all(table) if _is_read_by(page, seat)]


def _is_read_by(page: WikiPage, seat: Seat) -> bool:
    """Whether a seat is among a page's readers. Nobody reads a deleted page, not even the GM."""
    return not page.is_deleted and page.readers.includes(seat)


def deleted_titles(table: "TableDraft") -> dict[str, str]:
    """Return the title of each deleted page that the GM can restore, by id, in order of title."""
    return dict(sorted(table.listing(DELETED_KEY, DELETED).titles.items(), key=lambda one: one[::-1]))


def deleted_page(table: "TableDraft", id: str) -> WikiPage | None:
    """Return the deleted page with an id from `deleted_titles`, or None if it has since been restored or erased."""
    page = PAGE.load(stored) if (stored := table.document(page_key(id))) else None
    return page if page and page.is_deleted else None


def _list_as_deleted(table: "TableDraft", page: WikiPage, is_listed: bool) -> None:
    """Add a page to the list of deleted pages, or take it off."""
    before = table.listing(DELETED_KEY, DELETED).titles
    titles = {id: title for id, title in before.items() if id != page.id} | ({page.id: page.title} if is_listed else {})
    if titles != before:
        table.set_document(DELETED_KEY, DELETED.dump(DeletedPages(titles)) if titles else None)


def by_ids(table: "TableDraft", seat: Seat, ids: Iterable[str]) -> list[WikiPage]:
    """Return the pages with these ids that a seat can read."""
    keys = [page_key(id) for id in ids if id.isascii() and id.isalnum()]
    return [page for page in map(PAGE.load, table.documents(keys).values()) if _is_read_by(page, seat)]


def ever_titled(table: "TableDraft", seat: Seat, names: Iterable[str]) -> list[WikiPage]:
    """Return the pages that a seat can read and that have, or once had, any of these titles or aliases.

    The name may date from when the page was secret, so check it against `saves_seen_by` before showing a match.
    """
    found = backlinks.sources(table, backlinks.title_targets(names))
    return [page for ids, _ in found for page in by_ids(table, seat, ids)]


def titled(table: "TableDraft", seat: Seat, title: str) -> list[WikiPage]:
    """Return the pages that a seat can read and that currently have this title."""
    return [page for page in ever_titled(table, seat, [title]) if fold(page.title) == fold(title)]


def about(table: "TableDraft", seat: Seat, names: Sequence[str]) -> list[tuple[WikiPage, str]]:
    """Return the pages that a seat can read and that now have one of these titles or aliases, best match first.

    Each comes with the id of the seat that gave it that name. Those that the GM named come first, so no player can
    displace them. Then an earlier name wins over a later one, a title over an alias, a public page over a private one,
    and an older page over a newer one.
    """
    ranked = []
    for page in ever_titled(table, seat, names):
        for order, name in enumerate(map(fold, names)):
            if name in map(fold, [page.title, *page.aliases]):
                saves = page.saves_seen_by(seat)
                naming = next((one for one in saves if name in map(fold, [one.title, *one.aliases])), saves[-1])
                rank = naming.seat != GM, order, name != fold(page.title), page.readers.is_private, naming.seq, page.id
                ranked.append((rank, page, naming.seat))
    found: dict[str, tuple[WikiPage, str]] = {}
    for _, page, by in sorted(ranked, key=lambda one: one[0]):
        found.setdefault(page.id, (page, by))
    return list(found.values())


def called(table: "TableDraft", seat: Seat, name: str) -> list[WikiPage]:
    """Return the pages that a seat can read and that have this id, or else this title, or this folder and title."""
    folder, _, title = name.rpartition("/")
    return (
        by_ids(table, seat, [name])
        or titled(table, seat, name)
        or [page for page in titled(table, seat, title) if steps_of(page.folder) == steps_of(folder)]
    )


def version_of(table: "TableDraft", page: WikiPage, seq: int | None = None) -> Version:
    """Return a page's version `seq`, or else its latest. It includes the secret part, and no access is checked.

    If that version is not stored, as when the page was just erased, it returns a blank one with the page's title.
    """
    stored = table.document(version_key(page.id, seq or page.saves[-1].seq))
    return VERSION.load(stored) if stored else Version(page.title)


def latest_versions(table: "TableDraft", some: Sequence[WikiPage]) -> list[Version]:
    """Return the latest version of each page, in order and in one query. Each is as `version_of` returns it."""
    keys = [version_key(page.id, page.saves[-1].seq) for page in some]
    stored = table.documents(keys)
    return [
        VERSION.load(stored[key]) if key in stored else Version(page.title)
        for page, key in zip(some, keys, strict=True)
    ]


def new_page(table: "TableDraft", seat: Seat, title: str, readers: Audience) -> WikiPage:
    """Return a new page that has no version and is not stored. Call `add_version`, and then `store`.

    A public page's id reveals nothing about secret pages, and a secret page's id reveals nothing about its title.
    """
    seed = fold(title) if readers.is_public else f"{table.seq} {len(table.changes.documents)}"
    ids = (f"p{hashed(f'{seat.id} {encode_audience(readers)} {seed} {number}')[:10]}" for number in count())
    return WikiPage(
        id=next(id for id in ids if not table.document(page_key(id))), title=title, readers=readers, saves=[]
    )


def add_version(table: "TableDraft", page: WikiPage, version: Version, seq: int, at: datetime, seat: str) -> None:
    """Store `version` as a page's latest, and update the page's history, title, cover and backlinks.

    Call `store` afterwards to store the page itself. `seq`, `at` and `seat` are those of the command that saves it. A
    version that changes only the secret part is left out of the history that players see.
    """
    old = version_of(table, page) if page.saves else None
    is_secret = old is not None and structs.replace(old, secret=version.secret) == version
    page.record(version, seq, at, seat, is_secret=is_secret)
    table.set_document(version_key(page.id, seq), VERSION.dump(version))
    table.changes.backlinks |= backlinks_of(page, version)


def backlinks_of(page: WikiPage, latest: Version) -> set[backlinks.Backlink]:
    """Return the backlinks for a page's titles and aliases, and for the images and links in its latest version."""
    found = {(backlinks.title_target(name), page.id) for name in page.names()}
    for part in (latest.public, latest.secret):
        tied_to = [link.page for link in part.links.values() if link.page]
        found |= backlinks.of_source(page.id, part.images, [*part.links, *tied_to])
    return found


def set_readers(page: WikiPage, readers: Audience) -> None:
    """Replace a page's readers. New readers see its current version, but no earlier ones. Call `store` afterwards."""
    page.readers = readers
    latest = next((save for save in reversed(page.saves) if not save.is_secret), page.saves[0])
    latest.readers |= readers


def store(table: "TableDraft", page: WikiPage) -> None:
    """Store a page, but not its versions. Update the list of deleted pages, and make open browsers refresh."""
    table.set_document(page_key(page.id), PAGE.round_trip(page)[0])
    _list_as_deleted(table, page, page.is_deleted)
    table.mark_prep_changed()


def delete(table: "TableDraft", page: WikiPage) -> None:
    """Delete a page and its history for good."""
    for save in page.saves:
        table.set_document(version_key(page.id, save.seq), None)
    unlist(table, page)


def unlist(table: "TableDraft", page: WikiPage) -> None:
    """Delete a page for good, and leave its versions for the caller to delete."""
    table.set_document(page_key(page.id), None)
    _list_as_deleted(table, page, is_listed=False)
    table.mark_prep_changed()
