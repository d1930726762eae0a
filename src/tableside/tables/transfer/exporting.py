"""A whole table as one file: gzipped lines of JSON, each a record. It holds no keys and no addresses."""

import gzip
from collections.abc import Callable, Iterator
from typing import IO, Any

import msgspec
from msgspec import Raw, Struct

from tableside.engine.formats import Versions, only_new_fields
from tableside.engine.log import ENTRY
from tableside.store.queries import Reading
from tableside.tables import threads
from tableside.tables.transaction import Table, read_entries, state_key

# An upgrade is given each record in turn.
EXPORT = Versions("table", [only_new_fields])
BATCH = 200
GZIP_MARK = b"\x1f\x8b"

Progress = Callable[[int, int], None]
"""Told how many of how many are done."""


class Record(Struct, tag_field="record", forbid_unknown_fields=True):
    """One line of an export."""


class Heading(Record, tag="tableside"):
    """The first record. `entries` is how many the log has, and `threads` how many are finished and not on the desk."""

    format: int
    game: str
    entries: int
    desk: dict[str, Any]
    state: Raw
    threads: int = 0


class PackRecord(Record, tag="pack"):
    """One pack's TOML."""

    text: str


class EarlierState(Record, tag="before"):
    """The state from before an entry, for undo."""

    seq: int
    state: Raw


class ThreadRecord(Record, tag="thread"):
    """One finished thread."""

    thread: Raw


class EntryRecord(Record, tag="entry"):
    """One log entry."""

    entry: Raw


class End(Record, tag="end"):
    """The last record, without which the file is cut short."""


def export(table: Table, file: IO[bytes], progress: Progress = lambda done, total: None) -> None:
    """Write a table to a file. Open it with `Storage.read_whole`, or play could change it midway."""
    with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=6, mtime=0) as packed:
        for record in _records(table, progress):
            packed.write(msgspec.json.encode(record) + b"\n")


def _records(table: Table, progress: Progress) -> Iterator[Record]:
    desk = msgspec.to_builtins(table.desk)
    del desk["private"]
    finished = sorted(threads.put_away(table), key=lambda thread: thread.finished)
    yield Heading(EXPORT.version, table.game.id, table.seq, desk, Raw(table.stored_state), len(finished))
    for pack in table.desk.packs:
        yield PackRecord(table.pack_text(pack.digest))
    for seq in table.desk.kept_states():
        yield EarlierState(seq, Raw(table.document(state_key(seq)) or ""))
    for thread in finished:
        yield ThreadRecord(Raw(threads.THREAD.dump(thread)))
    for after in range(0, table.seq, BATCH):
        for entry in read_entries(table.rows.after(after, BATCH, Reading())):
            if entry.post:
                entry.post.html = ""
            yield EntryRecord(Raw(ENTRY.dump(entry)))
        progress(min(after + BATCH, table.seq), table.seq)
    yield End()
