"""Reading from the database. The statements that play needs are built once, for speed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Executable,
    Integer,
    Select,
    and_,
    bindparam,
    case,
    func,
    or_,
    select,
    text,
    true,
)

from tableside.store.database import Database
from tableside.store.packing import NO_CHECKPOINT, Checkpoint, checkpoint_key, unpack
from tableside.store.schema import IMPORTING, backlinks, documents, entries, images, tables


class TableRow(NamedTuple):
    """A row of `tables`. `desk` is the table's `TableMeta` as JSON, and `state` is its state as JSON."""

    id: str
    game: str
    seq: int
    due: float | None
    desk: str
    state: str
    revision: int


class PackedState(NamedTuple):
    """A table's state as its row holds it, and the checkpoint that it is unpacked with."""

    stored: str
    checkpoint: Checkpoint = NO_CHECKPOINT


class EntryRow(NamedTuple):
    """A row of `entries`, without its table's id."""

    seq: int
    seat: str
    request_id: str | None
    digest: str | None
    card: int
    audience: str | None
    lore: bool
    words: str
    body: str
    thread: str
    quiet: bool
    chapter: bool


class ImageRow(NamedTuple):
    """A row of `images`, without its table's id and its files. `bytes` is the total size of the files."""

    id: str
    seat: str
    added: float
    width: int
    height: int
    words: str
    bytes: int


class ImageFiles(NamedTuple):
    """An image in each size. One that would be no larger than the one before it is None."""

    small: bytes
    medium: bytes | None = None
    large: bytes | None = None


class Head(NamedTuple):
    """A table's latest entry number, and its revision. The revision can rise without a new entry."""

    seq: int
    revision: int


class EntryFilter(NamedTuple):
    """Limits a query to the entries that `seat` may see, and to those in `thread`. None means no limit."""

    seat: str | None = None
    thread: str | None = None


class HiddenRows(NamedTuple):
    """Rows for a reader to leave out: the entries from `first` to `last`, and the images whose ids have a prefix."""

    first: int
    last: int
    image_prefix: str
    # The ids of the images that are not hidden, although they have the prefix.
    except_images: Sequence[str] = ()

    def is_image(self) -> ColumnElement[bool]:
        """Return the condition that a row of `images` is one of these."""
        return and_(images.c.id.startswith(self.image_prefix), images.c.id.not_in(self.except_images))


class Request(NamedTuple):
    """A request that was applied: the entry that it made, and a digest of what it asked for."""

    seq: int
    digest: str


_ID: BindParameter[str] = bindparam("id")
_IS_OPEN = tables.c.revision > IMPORTING
_TABLE = select(tables).where(tables.c.id == _ID, _IS_OPEN)
_REQUEST = select(entries.c.seq, entries.c.digest).where(
    entries.c.table_id == _ID, entries.c.seat == bindparam("seat"), entries.c.request_id == bindparam("request")
)
_REQUEST_IDS = select(entries.c.seq, entries.c.request_id).where(
    entries.c.table_id == _ID, entries.c.seq.in_(bindparam("seqs", expanding=True)), entries.c.request_id.is_not(None)
)
_DOCUMENT = select(documents.c.body).where(documents.c.table_id == _ID, documents.c.key == bindparam("key"))
_DOCUMENTS = select(documents.c.key, documents.c.body).where(documents.c.table_id == _ID)
_DOCUMENTS_NAMED = _DOCUMENTS.where(documents.c.key.in_(bindparam("keys", expanding=True)))
_DOCUMENTS_WITH_PREFIX = _DOCUMENTS.where(documents.c.key.startswith(bindparam("prefix")))
_IMAGES = select(*(images.c[name] for name in ImageRow._fields)).where(images.c.table_id == _ID)
_IMAGES_NAMED = _IMAGES.where(images.c.id.in_(bindparam("ids", expanding=True)))
_IS_IMAGE = and_(images.c.table_id == _ID, images.c.id == bindparam("image"))
_IMAGE_FILE = {
    "small": select(images.c.small).where(_IS_IMAGE),
    "medium": select(func.coalesce(images.c.medium, images.c.small)).where(_IS_IMAGE),
    "large": select(func.coalesce(images.c.large, images.c.medium, images.c.small)).where(_IS_IMAGE),
}
_SOURCES = (
    select(backlinks.c.source)
    .where(backlinks.c.table_id == _ID, backlinks.c.target.in_(bindparam("targets", expanding=True)))
    .order_by(backlinks.c.source.desc())
    .limit(bindparam("limit"))
    .offset(bindparam("offset"))
)
# An entry's number is padded with zeros. Other sources are ids, which PostgreSQL would refuse to read as numbers.
_SOURCE_SEQ = case((backlinks.c.source.startswith("0"), backlinks.c.source), else_="0").cast(Integer)
_LATEST_SOURCES = (
    select(backlinks.c.target, func.max(entries.c.seq))
    .join(entries, and_(entries.c.table_id == backlinks.c.table_id, entries.c.seq == _SOURCE_SEQ))
    .where(backlinks.c.table_id == _ID, backlinks.c.target.in_(bindparam("targets", expanding=True)))
    .where(bindparam("last") >= _SOURCE_SEQ)
    .group_by(backlinks.c.target, entries.c.thread)
)

_BODIES = select(entries.c.body).where(entries.c.table_id == _ID, entries.c.seq <= bindparam("last"))
# The audience is checked before any limit, or a run of secrets would look like the end of the log.
_IS_VISIBLE = or_(entries.c.audience.is_(None), entries.c.audience.contains(bindparam("reader")))
_AFTER = _BODIES.where(entries.c.seq > bindparam("after")).order_by(entries.c.seq).limit(bindparam("limit"))
_NEWEST = _BODIES.order_by(entries.c.seq.desc()).limit(bindparam("limit"))
# These two are written just as in their indexes, or SQLite would not use those.
_CHAPTERS = _BODIES.where(text("chapter")).order_by(entries.c.seq)
_LORE = _BODIES.where(text("lore")).order_by(entries.c.seq)
_NUMBERED = _BODIES.where(entries.c.seq.in_(bindparam("seqs", expanding=True)))
# Neither sorted nor bounded, since either makes SQLite walk the whole log instead of the index of cards.
_ON_CARDS = select(entries.c.seq, entries.c.body).where(
    entries.c.table_id == _ID, entries.c.card.in_(bindparam("cards", expanding=True))
)


@lru_cache(maxsize=32)
def _narrowed(query: Select[Any], by_seat: bool, by_thread: bool) -> Select[Any]:
    """Add the conditions for a seat and for a thread to a query, as asked."""
    query = query.where(_IS_VISIBLE) if by_seat else query
    return query.where(entries.c.thread == bindparam("thread")) if by_thread else query


@cache
def _unread_count_query(by_seat: bool) -> Select[Any]:
    """Return the query for `Rows.count_unread`. With `by_seat`, it counts only entries that one seat may see."""
    # The limit comes first, or a long run of someone's own entries would all be read.
    newest = _NEWEST.with_only_columns(entries.c.card, entries.c.seat, entries.c.quiet)
    some = _narrowed(newest, by_seat, by_thread=True).where(entries.c.seq > bindparam("after")).subquery()
    return select(func.count(some.c.card.distinct())).where(~some.c.quiet, some.c.seat != bindparam("own"))


def all_tables(connection: Connection) -> Iterator["Rows"]:
    """Yield a reader of each table that can be opened, in order of id. They all read on `connection`."""
    for id, seq in connection.execute(select(tables.c.id, tables.c.seq).where(_IS_OPEN).order_by(tables.c.id)).all():
        yield Rows(lambda: nullcontext(connection), id, seq)


def sizes(connection: Connection) -> Counter[str]:
    """Return roughly how many bytes each table's log, documents and pictures take, by id. This reads every row."""
    found = Counter[str]()
    for rows, size in (
        (entries, func.length(entries.c.body)),
        (documents, func.length(documents.c.body)),
        (images, images.c.bytes),
    ):
        totals = select(rows.c.table_id, func.sum(size)).group_by(rows.c.table_id)
        found.update({id: int(total) for id, total in connection.execute(totals)})
    return found


# The next three queries run on every request or every second, and SQLAlchemy would nearly triple their cost.


def tables_due(database: Database, now: float) -> list[tuple[str, int]]:
    """Return the id and revision of each table that has background work due, longest overdue first.

    That includes abandoned imports and deleted tables, which are due to be purged.
    """
    return list(database.read_directly("SELECT id, revision FROM tables WHERE due <= ? ORDER BY due", now))


def tables_with_document(database: Database, key: str) -> dict[str, int]:
    """Return the revision of each table that has a document with this key, by id."""
    has_it = "EXISTS (SELECT 1 FROM documents WHERE table_id = tables.id AND key = ?)"
    return dict(
        database.read_directly(f"SELECT id, revision FROM tables WHERE {has_it} AND revision > ?", key, IMPORTING)
    )


def revision_of(database: Database, id: str) -> int | None:
    """Return a table's revision, or None if it has no row. It is `IMPORTING` or `DELETED` if nobody can open it."""
    return next((row[0] for row in database.read_directly("SELECT revision FROM tables WHERE id = ?", id)), None)


def heads(database: Database, ids: Sequence[str]) -> dict[str, Head]:
    """Return each table's latest entry number and revision, by id. Tables that cannot be opened are left out."""
    found: dict[str, Head] = {}
    for batch in (ids[at : at + 900] for at in range(0, len(ids), 900)):
        query = f"SELECT id, seq, revision FROM tables WHERE revision > ? AND id IN ({', '.join('?' * len(batch))})"
        found |= {id: Head(seq, revision) for id, seq, revision in database.read_directly(query, IMPORTING, *batch)}
    return found


class Rows:
    """Reads one table's rows, each query on a connection from `connect`.

    The log is read up to the entry `last`, so that it agrees with a row that was read earlier. Entries are given as
    their stored bodies. `hidden` rows are left out, since they are still being written or are being deleted. Nothing is
    redacted: a filter leaves out whole entries, and `Entry.seen_by` hides the secrets within one.
    """

    def __init__(
        self,
        connect: Callable[[], AbstractContextManager[Connection]],
        table_id: str,
        last: int = 0,
        hidden: Sequence[HiddenRows] = (),
    ) -> None:
        self.connect = connect
        self.id = table_id
        self.last = last
        self.hidden = hidden

    def hiding(self, more: HiddenRows) -> "Rows":
        """Return a new reader that also leaves out the rows in `more`."""
        return Rows(self.connect, self.id, self.last, [*self.hidden, more])

    def up_to(self, seq: int) -> "Rows":
        """Return a reader of the log only as far as the entry `seq`."""
        return Rows(self.connect, self.id, min(seq, self.last), self.hidden)

    def table(self) -> tuple[TableRow, PackedState] | None:
        """Return the table's unpacked row and its packed state, or None if it is missing, deleted or being imported.

        Call this within a transaction, or a command may delete the checkpoint between its two queries.
        """
        row = next((TableRow(*row) for row in self._fetch(_TABLE)), None)
        if row is None:
            return None
        packed = PackedState(row.state, self.checkpoint_for(row.state) or NO_CHECKPOINT)
        return row._replace(desk=unpack(row.desk), state=unpack(*packed)), packed

    def checkpoint_for(self, stored: str) -> Checkpoint | None:
        """Return the checkpoint that a stored state is unpacked with, or None if that has been deleted."""
        if not (key := checkpoint_key(stored)):
            return NO_CHECKPOINT
        text = self.document(key)
        return None if text is None else Checkpoint(key, text)

    def request(self, seat: str, request_id: str) -> Request | None:
        """Return the record of a seat's request, or None if it has not been applied."""
        return next((Request(*row) for row in self._fetch(_REQUEST, seat=seat, request=request_id)), None)

    def request_ids(self, seqs: Collection[int]) -> dict[int, str]:
        """Return the request id of each of these entries that has one, by the entry's number."""
        return {row[0]: row[1] for row in self._fetch(_REQUEST_IDS, seqs=list(seqs))} if seqs else {}

    def after(self, seq: int, limit: int, entry_filter: EntryFilter) -> list[str]:
        """Return up to `limit` entries after `seq`, oldest first."""
        return self._read(_AFTER, entry_filter, after=seq, limit=limit, last=self.last)

    def before(self, seq: int, limit: int, entry_filter: EntryFilter) -> list[str]:
        """Return up to `limit` entries before `seq`, newest first."""
        return self._read(_NEWEST, entry_filter, limit=limit, last=min(seq - 1, self.last))

    def containing(self, words: Sequence[str], mark: str, seq: int, limit: int, entry_filter: EntryFilter) -> list[str]:
        """Return up to `limit` entries before `seq` that may contain all of `words`, newest first.

        Search text that does not start with `mark` is in an older format, so those entries are always returned.
        """
        holds = and_(true(), *(entries.c.words.contains(word, autoescape=True) for word in words))
        query = _NEWEST.where(or_(holds, ~entries.c.words.startswith(mark)))
        return self._read(query, entry_filter, limit=limit, last=min(seq - 1, self.last))

    def count_unread(self, seq: int, limit: int, entry_filter: EntryFilter, own: str) -> int:
        """Count the cards that seats other than `own` added to, among a thread's last `limit` entries after `seq`.

        Quiet entries do not count. `entry_filter` gives the thread, and the seat that must be able to see the entries.
        """
        query = _unread_count_query(entry_filter.seat is not None)
        found = self._fetch(query, **_filter_parameters(entry_filter), after=seq, limit=limit, own=own, last=self.last)
        return int(found[0][0])

    def count_entries(self) -> int:
        """Count the entries. There can be fewer than `last`, since an import that is removed leaves a gap."""
        query = self._without_hidden_entries(_BODIES.with_only_columns(func.count()))
        return int(self._fetch(query, last=self.last)[0][0])

    def seqs_in(self, thread: str) -> list[int]:
        """Return the numbers of a thread's entries, without reading the entries."""
        query = self._without_hidden_entries(_BODIES.with_only_columns(entries.c.seq).where(entries.c.thread == thread))
        return [seq for (seq,) in self._fetch(query, last=self.last)]

    def hidden_entries(self, hidden: HiddenRows, limit: int) -> list[str]:
        """Return the first `limit` of these hidden entries, in order to delete them."""
        return [body for (body,) in self._fetch(_AFTER, after=hidden.first - 1, last=hidden.last, limit=limit)]

    def hidden_images(self, hidden: HiddenRows, limit: int) -> list[str]:
        """Return the ids of up to `limit` of these hidden images, in order to delete them."""
        query = _IMAGES.with_only_columns(images.c.id).where(hidden.is_image())
        return [id for (id,) in self._fetch(query.limit(limit))]

    def chapters(self) -> list[str]:
        """Return the entries that may start a scene or a session, or sum up a scene, oldest first."""
        return self._bodies(_CHAPTERS)

    def numbered(self, seqs: Collection[int]) -> list[str]:
        """Return the entries with these numbers, in no particular order."""
        return self._bodies(_NUMBERED, seqs=list(seqs)) if seqs else []

    def on_cards(self, cards: Collection[int]) -> list[str]:
        """Return the entries that belong to these cards, in no particular order. `hidden` is not applied."""
        return [body for seq, body in self._fetch(_ON_CARDS, cards=list(cards)) if seq <= self.last] if cards else []

    def lore(self) -> list[str]:
        """Return the entries that have a line for the lore page, oldest first."""
        return self._bodies(_LORE)

    def document(self, key: str) -> str | None:
        """Return a document's body, or None if there is none."""
        return next((row[0] for row in self._fetch(_DOCUMENT, key=key)), None)

    def documents(self, keys: Collection[str]) -> dict[str, str]:
        """Return the bodies of these documents, by key. Missing documents are left out."""
        return dict(self._fetch(_DOCUMENTS_NAMED, keys=list(keys)))

    def documents_with_prefix(self, prefix: str) -> dict[str, str]:
        """Return the bodies of the documents whose keys start with `prefix`, by key."""
        return dict(self._fetch(_DOCUMENTS_WITH_PREFIX, prefix=prefix))

    def document_keys(self, prefix: str) -> list[str]:
        """Return the keys of the documents whose keys start with `prefix`."""
        return [key for (key,) in self._fetch(_DOCUMENTS_WITH_PREFIX.with_only_columns(documents.c.key), prefix=prefix)]

    def images(self, ids: Collection[str]) -> list[ImageRow]:
        """Return the rows of these images, in no particular order. Missing images are left out."""
        query = self._without_hidden_images(_IMAGES_NAMED)
        return [ImageRow(*row) for row in self._fetch(query, ids=list(ids))] if ids else []

    def all_images(self, seat: str | None = None, limit: int | None = None) -> list[ImageRow]:
        """Return the images that `seat` added, or all images if it is None, newest first."""
        query = self._without_hidden_images(_IMAGES if seat is None else _IMAGES.where(images.c.seat == seat))
        return [ImageRow(*row) for row in self._fetch(query.order_by(images.c.added.desc(), images.c.id).limit(limit))]

    def image_file(self, id: str, size: str) -> bytes | None:
        """Return an image's file in one size, or in the largest that it has. Return None if the image is missing.

        `size` is "small", "medium" or "large". `hidden` is not applied, so look the image up with `images` first.
        """
        return next((row[0] for row in self._fetch(_IMAGE_FILE[size], image=id)), None)

    def image_files(self, id: str) -> ImageFiles:
        """Return every size of an image, which must exist."""
        query = select(*(images.c[name] for name in ImageFiles._fields)).where(_IS_IMAGE)
        return ImageFiles(*self._fetch(query, image=id)[0])

    def sources(self, targets: Collection[str], limit: int, offset: int = 0) -> list[str]:
        """Return one page of the sources of backlinks to `targets`, in descending order. A source can repeat.

        A backlink can be out of date, and `hidden` and `last` are not applied.
        """
        return [row[0] for row in self._fetch(_SOURCES, targets=list(targets), limit=limit, offset=offset)]

    def backlinks_to(self, targets: Collection[str]) -> list[tuple[str, str]]:
        """Return the target and the source of every backlink to `targets`.

        A backlink can be out of date, and `hidden` and `last` are not applied.
        """
        query = select(backlinks.c.target, backlinks.c.source).where(backlinks.c.table_id == _ID)
        return [(target, source) for target, source in self._fetch(query.where(backlinks.c.target.in_(targets)))]

    def latest_sources(self, targets: Collection[str], entry_filter: EntryFilter) -> dict[str, list[int]]:
        """Return, for each target, the number of the latest entry in each thread that has a backlink to it.

        Only entries that pass `entry_filter` count, and a target with none is left out.
        """
        query = _narrowed(_LATEST_SOURCES, entry_filter.seat is not None, entry_filter.thread is not None)
        query = self._without_hidden_entries(query)
        found: dict[str, list[int]] = {}
        wanted, parameters = list(targets), _filter_parameters(entry_filter)
        for batch in (wanted[at : at + 900] for at in range(0, len(wanted), 900)):
            for target, seq in self._fetch(query, **parameters, targets=batch, last=self.last):
                found.setdefault(target, []).append(seq)
        return found

    def _read(self, query: Select[Any], entry_filter: EntryFilter, **values: object) -> list[str]:
        """Run a query for entries, limited to the filter's seat and thread, and return their stored bodies."""
        narrowed = _narrowed(query, entry_filter.seat is not None, entry_filter.thread is not None)
        narrowed = self._without_hidden_entries(narrowed)
        return [body for (body,) in self._fetch(narrowed, **_filter_parameters(entry_filter), **values)]

    def _bodies(self, query: Select[Any], **values: object) -> list[str]:
        """Run a query for entries up to `last`, whoever may see them, and return their stored bodies."""
        return [body for (body,) in self._fetch(self._without_hidden_entries(query), last=self.last, **values)]

    def _without_hidden_entries(self, query: Select[Any]) -> Select[Any]:
        """Return a query that also leaves out the entries whose numbers are in one of this reader's `hidden` ranges."""
        for one in self.hidden:
            query = query.where(~entries.c.seq.between(one.first, one.last))
        return query

    def _without_hidden_images(self, query: Select[Any]) -> Select[Any]:
        """Return a query that also leaves out the images that any of this reader's `hidden` rows cover."""
        for one in self.hidden:
            query = query.where(~one.is_image())
        return query

    def _fetch(self, query: Executable, **values: object) -> Sequence[Any]:
        """Run a query with this table's id and `values` as its parameters, and return all its rows."""
        with self.connect() as connection:
            return connection.execute(query, {"id": self.id, **values}).all()


def _filter_parameters(entry_filter: EntryFilter) -> dict[str, object]:
    """Return a filter's query parameters. The seat is written as it appears in an audience, such as ",s2,"."""
    return {"reader": f",{entry_filter.seat or '-'},", "thread": entry_filter.thread}
