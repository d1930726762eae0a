"""Writing to the database: the changes of many commands in one transaction, each checked against its revision."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, groupby
from operator import itemgetter

from sqlalchemy.engine.interfaces import DBAPICursor

from tableside.store.database import Database, Unavailable
from tableside.store.queries import EntryRow, ImageFiles, ImageRow, TableRow

# About how much a long task writes in one transaction.
PART_BYTES = 250_000
_ROWS_A_STATEMENT = 500
# How many rows of each kind a purge deletes in one transaction. A document can be 2 MB, and so can an image.
_PURGED_AT_ONCE = {
    "entries": ("seq", 500),
    "documents": ("key", 4),
    "images": ("id", 4),
    "backlinks": ("source", 500),
}


class Conflict(Exception):
    """The table's revision has changed since it was read, or another transaction has locked its row."""


@dataclass
class Changes:
    """Everything to write for one table. Either all of it is written, or none."""

    table_id: str
    # The revision that the table must still have. With None, any will do.
    revision: int | None = None
    # A seat and a request id, which no entry may have yet.
    request: tuple[str, str] | None = None
    # The table's first row. It is a conflict if a table has this id already.
    new: TableRow | None = None
    # New values for its row, by column.
    columns: dict[str, object] = field(default_factory=dict)
    added: dict[int, EntryRow] = field(default_factory=dict)
    amended: dict[int, EntryRow] = field(default_factory=dict)
    # The numbers of the entries to delete, and the backlinks that go with them.
    dropped: list[int] = field(default_factory=list)
    dropped_backlinks: set[tuple[str, str]] = field(default_factory=set)
    # Each document's new body, or None to delete it.
    documents: dict[str, str | None] = field(default_factory=dict)
    # Each is a target and a source.
    backlinks: set[tuple[str, str]] = field(default_factory=set)
    images: list[tuple[ImageRow, ImageFiles]] = field(default_factory=list)
    # Each image's new words, or None to delete it.
    image_words: dict[str, str | None] = field(default_factory=dict)


@contextmanager
def giving_way() -> Iterator[None]:
    """Wrap one part of a long task, and then sleep for as long as it took, so that others get the write lock."""
    start = time.monotonic()
    yield
    time.sleep(time.monotonic() - start)


class Writer:
    """Turns `Changes` into statements. It keeps no state, and each call is a transaction of its own."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._mark = "?" if database.is_sqlite else "%s"

    def commit(self, group: Sequence[Changes]) -> list[Exception | None]:
        """Commit several tables' changes with one disk sync. Return a list with None or the error for each table.

        A table that has changed meanwhile gets a `Conflict`. If a write fails or the disk is full, each table is tried
        alone, and any other failure applies to them all.
        """
        is_writing = False
        try:
            with self._database.writing_directly() as cursor:
                is_writing = True
                are_current = [self._claim(cursor, changes) for changes in group]
                self._write(cursor, list(compress(group, are_current)))
                is_writing = False
        except Exception as error:
            # A failure to begin or to commit applies to the whole group, unless the disk is full.
            may_be_one_tables = is_writing or (isinstance(error, Unavailable) and error.is_disk_full)
            if len(group) > 1 and may_be_one_tables:
                return [outcome for changes in group for outcome in self.commit([changes])]
            return [error] * len(group)
        return [None if is_current else Conflict() for is_current in are_current]

    def purge(self, table_id: str) -> None:
        """Delete all the rows of a table that nobody can open, in short transactions that block no other table.

        It does not check that the table is closed, so the caller must. It sleeps between transactions, so it can be
        slow.
        """
        mark = self._mark
        for name, (key, count) in _PURGED_AT_ONCE.items():
            some = f"SELECT {key} FROM {name} WHERE table_id = {mark} LIMIT {count}"
            while self._delete(f"DELETE FROM {name} WHERE table_id = {mark} AND {key} IN ({some})", table_id, table_id):
                pass
        self._delete(f"DELETE FROM tables WHERE id = {mark}", table_id)

    def _delete(self, statement: str, *values: object) -> int:
        """Run a DELETE in a transaction of its own, pause to let others write, and return how many rows it removed."""
        with giving_way(), self._database.writing_directly() as cursor:
            cursor.execute(statement, values)
            return cursor.rowcount

    def _claim(self, cursor: DBAPICursor, changes: Changes) -> bool:
        """Insert, update or lock a table's row, and return whether that succeeded.

        It fails if a new table's id is taken, if the row is missing, locked or at another revision, or if the request
        has been applied already.
        """
        mark = self._mark
        if changes.new:
            self._insert(cursor, "tables", TableRow._fields, [changes.new], " ON CONFLICT DO NOTHING")
            return cursor.rowcount > 0
        where, values = f"id = {mark}", [*changes.columns.values(), changes.table_id]
        if changes.revision is not None:
            where += f" AND revision = {mark}"
            values.append(changes.revision)
        if changes.request:
            is_request = f"table_id = tables.id AND seat = {mark} AND request_id = {mark}"
            where += f" AND NOT EXISTS (SELECT 1 FROM entries WHERE {is_request})"
            values += changes.request
        # A row that another transaction holds is passed over, or the whole group would wait for it.
        lock = "" if self._database.is_sqlite else " FOR NO KEY UPDATE SKIP LOCKED"
        claim = f"SELECT id FROM tables WHERE {where}{lock}"
        if not changes.columns:
            cursor.execute(claim, values)
            return bool(cursor.fetchall())
        columns = ", ".join(f"{name} = {mark}" for name in changes.columns)
        cursor.execute(f"UPDATE tables SET {columns} WHERE id = ({claim})", values)
        return cursor.rowcount > 0

    def _write(self, cursor: DBAPICursor, group: list[Changes]) -> None:
        """Write the entries, documents, backlinks and images of tables whose rows have been claimed."""
        mark = self._mark
        added = [(one.table_id, *row) for one in group for row in one.added.values()]
        self._insert(cursor, "entries", ("table_id", *EntryRow._fields), added)
        if amended := [(one.table_id, row) for one in group for row in one.amended.values()]:
            columns = f"audience = {mark}, words = {mark}, body = {mark}"
            cursor.executemany(
                f"UPDATE entries SET {columns} WHERE table_id = {mark} AND seq = {mark}",
                [(row.audience, row.words, row.body, id, row.seq) for id, row in amended],
            )
        documents = {(one.table_id, key): body for one in group for key, body in one.documents.items()}
        kept = [(*key, body) for key, body in documents.items() if body is not None]
        replace = " ON CONFLICT (table_id, key) DO UPDATE SET body = excluded.body"
        self._insert(cursor, "documents", ("table_id", "key", "body"), kept, replace)
        if dropped := [key for key, body in documents.items() if body is None]:
            cursor.executemany(f"DELETE FROM documents WHERE table_id = {mark} AND key = {mark}", dropped)
        backlinks = [(one.table_id, *backlink) for one in group for backlink in one.backlinks]
        self._insert(cursor, "backlinks", ("table_id", "target", "source"), backlinks, " ON CONFLICT DO NOTHING")
        for one in group:
            if one.dropped:
                self._drop_entries(cursor, one)
            if one.images or one.image_words:
                self._write_images(cursor, one)

    def _drop_entries(self, cursor: DBAPICursor, changes: Changes) -> None:
        """Delete the entries in `changes.dropped`, and the backlinks in `changes.dropped_backlinks`."""
        mark, id = self._mark, changes.table_id
        seqs = ", ".join([mark] * len(changes.dropped))
        cursor.execute(f"DELETE FROM entries WHERE table_id = {mark} AND seq IN ({seqs})", [id, *changes.dropped])
        for target, pairs in groupby(sorted(changes.dropped_backlinks), itemgetter(0)):
            sources = [source for _, source in pairs]
            where = f"table_id = {mark} AND target = {mark} AND source IN ({', '.join([mark] * len(sources))})"
            cursor.execute(f"DELETE FROM backlinks WHERE {where}", [id, target, *sources])

    def _write_images(self, cursor: DBAPICursor, changes: Changes) -> None:
        """Insert a table's new images, and update their descriptions. A description of None deletes the image."""
        rows = [(changes.table_id, *row, *files) for row, files in changes.images]
        self._insert(cursor, "images", ("table_id", *ImageRow._fields, *ImageFiles._fields), rows)
        where = f"WHERE table_id = {self._mark} AND id = {self._mark}"
        for id, words in changes.image_words.items():
            if words is None:
                cursor.execute(f"DELETE FROM images {where}", (changes.table_id, id))
            else:
                cursor.execute(f"UPDATE images SET words = {self._mark} {where}", (words, changes.table_id, id))

    def _insert(
        self, cursor: DBAPICursor, name: str, columns: Sequence[str], rows: Sequence[Sequence[object]], end: str = ""
    ) -> None:
        """Insert rows into the SQL table `name`. `end` is added to each statement, such as an ON CONFLICT clause.

        The batches are large, since after each statement this thread waits for the GIL while it holds the write lock.
        """
        marks = f"({', '.join([self._mark] * len(columns))})"
        for at in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[at : at + _ROWS_A_STATEMENT]
            statement = f"INSERT INTO {name} ({', '.join(columns)}) VALUES {', '.join([marks] * len(some))}{end}"
            cursor.execute(statement, list(chain.from_iterable(some)))
