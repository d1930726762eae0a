"""Every question that is put to the database. The statements of a command are built once, for speed."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import BindParameter, Connection, Select, bindparam, or_, select

from tableside.store.schema import documents, entries, tables


class TableRow(NamedTuple):
    id: str
    game: str
    seq: int
    due: float | None
    desk: str
    state: str


class EntryRow(TypedDict):
    seq: int
    seat: str
    request_id: str | None
    digest: str | None
    card: int
    audience: str | None
    lore: bool
    words: str
    body: str


_ID: BindParameter[str] = bindparam("which")
_TABLE = select(tables).where(tables.c.id == _ID)
_LOCKED_TABLE = _TABLE.with_for_update()
_SAVE = tables.update().where(tables.c.id == _ID)
_APPEND = entries.insert()
_BODIES = select(entries.c.body).where(entries.c.table_id == _ID)
_REQUEST = select(entries.c.seq, entries.c.digest).where(
    entries.c.table_id == _ID, entries.c.seat == bindparam("seat"), entries.c.request_id == bindparam("request")
)
_IS_DOCUMENT = (documents.c.table_id == _ID, documents.c.key == bindparam("name"))
_DOCUMENT = select(documents.c.body).where(*_IS_DOCUMENT)
_ADD_DOCUMENT = documents.insert()
_REPLACE_DOCUMENT = documents.update().where(*_IS_DOCUMENT)
_DROP_DOCUMENT = documents.delete().where(*_IS_DOCUMENT)
_SEQS = select(tables.c.id, tables.c.seq).where(tables.c.id.in_(bindparam("ids", expanding=True)))


def all_tables(connection: Connection) -> Iterator[TableRow]:
    for row in connection.execute(select(tables).order_by(tables.c.id).execution_options(yield_per=50)):
        yield TableRow(*row)


def tables_due(connection: Connection, now: float) -> Sequence[str]:
    return connection.scalars(select(tables.c.id).where(tables.c.due <= now).order_by(tables.c.due)).all()


def seqs(connection: Connection, ids: Sequence[str]) -> dict[str, int]:
    batches = (connection.execute(_SEQS, {"ids": ids[at : at + 900]}) for at in range(0, len(ids), 900))
    return {id: seq for batch in batches for id, seq in batch}


class Rows:
    """One table's rows, within a transaction. A `reader` is a seat's id, or None for one who sees everything."""

    def __init__(self, connection: Connection, table_id: str) -> None:
        self.connection = connection
        self.id = table_id

    def table(self, *, lock: bool) -> TableRow | None:
        row = self.connection.execute(_LOCKED_TABLE if lock else _TABLE, {"which": self.id}).first()
        return TableRow(*row) if row else None

    def create(self, row: TableRow) -> None:
        self.connection.execute(tables.insert(), row._asdict())

    def save(self, **columns: object) -> None:
        self.connection.execute(_SAVE, {"which": self.id, **columns})

    def delete(self) -> None:
        self.connection.execute(tables.delete().where(tables.c.id == self.id))

    def append(self, rows: Sequence[EntryRow]) -> None:
        self.connection.execute(_APPEND, [{"table_id": self.id, **row} for row in rows])

    def amend(self, row: EntryRow) -> None:
        where = (entries.c.table_id == self.id, entries.c.seq == row["seq"])
        self.connection.execute(entries.update().where(*where).values(words=row["words"], body=row["body"]))

    def request(self, seat: str, request_id: str) -> tuple[int, str] | None:
        """The entry that a request has made already, and the digest of what it asked for."""
        row = self.connection.execute(_REQUEST, {"which": self.id, "seat": seat, "request": request_id}).first()
        return (row.seq, row.digest) if row else None

    def after(self, seq: int, limit: int, reader: str | None) -> Sequence[str]:
        return self._bodies(_visible(reader).where(entries.c.seq > seq).order_by(entries.c.seq).limit(limit))

    def before(self, seq: int, limit: int, reader: str | None, containing: Sequence[str] = ()) -> Sequence[str]:
        """Newest first."""
        matches = [entries.c.words.contains(word, autoescape=True) for word in containing]
        query = _visible(reader).where(entries.c.seq < seq, *matches)
        return self._bodies(query.order_by(entries.c.seq.desc()).limit(limit))

    def numbered(self, seqs: Collection[int]) -> Sequence[str]:
        return self._bodies(_BODIES.where(entries.c.seq.in_(seqs))) if seqs else []

    def on_cards(self, cards: Collection[int]) -> Sequence[str]:
        # Unsorted, since asking for an order makes SQLite walk the whole log instead of the index.
        return self._bodies(_BODIES.where(entries.c.card.in_(cards))) if cards else []

    def lore(self) -> Sequence[str]:
        return self._bodies(_BODIES.where(entries.c.lore == True).order_by(entries.c.seq))  # noqa: E712

    def document(self, key: str) -> str | None:
        body: str | None = self.connection.scalar(_DOCUMENT, {"which": self.id, "name": key})
        return body

    def put_document(self, key: str, body: str) -> None:
        if not self.connection.execute(_REPLACE_DOCUMENT, {"which": self.id, "name": key, "body": body}).rowcount:
            self.add_document(key, body)

    def add_document(self, key: str, body: str) -> None:
        self.connection.execute(_ADD_DOCUMENT, {"table_id": self.id, "key": key, "body": body})

    def drop_document(self, key: str) -> None:
        self.connection.execute(_DROP_DOCUMENT, {"which": self.id, "name": key})

    def _bodies(self, query: Select[Any]) -> Sequence[str]:
        return self.connection.scalars(query, {"which": self.id}).all()


def _visible(reader: str | None) -> Select[Any]:
    """The audience is checked before any limit, or a run of secrets would look like the end of the log."""
    if reader is None:
        return _BODIES
    return _BODIES.where(or_(entries.c.audience.is_(None), entries.c.audience.contains(f",{reader or '-'},")))
