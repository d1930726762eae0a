"""A whole table as one file: gzipped lines of JSON, each a record. It holds no keys and no addresses."""

import gzip
from collections.abc import Callable, Iterator
from typing import IO

from msgspec import Raw

from tableside.engine.encoding import to_json, to_plain
from tableside.engine.formats import Versions, only_new_fields
from tableside.engine.log import ENTRY
from tableside.store.queries import EntryFilter
from tableside.tables.imports import records as import_records
from tableside.tables.packs import pack_history
from tableside.tables.people import records as people_records
from tableside.tables.people.types import PERSON
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.prep import pages, scenes
from tableside.tables.threads import threads
from tableside.tables.transfer.packing import LONGEST_PLAIN, Packer
from tableside.tables.transfer.records import (
    EarlierPackRecord,
    EarlierState,
    End,
    EntryRecord,
    Heading,
    ImageRecord,
    ImportRecord,
    Packed,
    PackRecord,
    PageRecord,
    PersonRecord,
    Record,
    SceneRecord,
    ThreadRecord,
    VersionRecord,
)

# An upgrade is given each record in turn.
EXPORT = Versions("table", [only_new_fields, only_new_fields])
BATCH = 200
GZIP_MARK = b"\x1f\x8b"
# These records differ from each other, so compressing them would only make the file harder to read.
_ALWAYS_PLAIN = (Heading, PackRecord, ImageRecord, EntryRecord)

Progress = Callable[[int, int], None]
"""A callback that gets the number of entries done so far, and the total."""


def export(table: TableDraft, file: IO[bytes], progress: Progress = lambda done, total: None) -> None:
    """Write a whole table to a file, with all its secrets but without its tokens and contacts. No access is checked.

    Get `table` from `Storage.read_in_transaction`, or play could change it midway.
    """
    packer = Packer()
    with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=6, mtime=0) as output:
        for record in _records(table, progress):
            line = to_json(record)
            if len(line) > LONGEST_PLAIN and not isinstance(record, _ALWAYS_PLAIN):
                line = to_json(Packed(packer.pack(line)))
            output.write(line + b"\n")


def _records(table: TableDraft, progress: Progress) -> Iterator[Record]:
    """Yield every record of a table's export, in the file's order. Tokens, contacts and posts' HTML are left out."""
    meta = to_plain(table.meta)
    # Any voices from 0.2.0 are among the people.
    del meta["private"], meta["voices"]
    people = people_records.load_all(table)
    finished = sorted(threads.older_finished(table), key=lambda thread: thread.finished)
    wiki, prepared = sorted(pages.load_all(table), key=lambda page: page.id), scenes.load_all(table)
    images = table.rows.all_images()
    earlier_packs = pack_history.versions(table)
    counts = len(finished), len(wiki), len(prepared), len(images), len(earlier_packs)
    imports, entries = import_records.load_all(table), table.rows.count_entries()
    heading = Heading(EXPORT.version, table.game.id, table.seq, meta, Raw(table.stored_state), *counts)
    heading.imports, heading.unused_numbers = len(imports), table.seq - entries
    heading.people = len(people)
    yield heading
    for pack in table.meta.packs:
        yield PackRecord(table.pack_text(pack.digest))
    for version in earlier_packs:
        yield EarlierPackRecord(version, table.pack_text(version.id))
    for seq in table.meta.kept_states():
        yield EarlierState(seq, Raw(table.earlier_state(seq) or ""))
    for thread in finished:
        yield ThreadRecord(Raw(threads.THREAD.dump(thread)))
    for page in wiki:
        yield PageRecord(Raw(pages.PAGE.dump(page)))
        for save in page.saves:
            yield VersionRecord(Raw(pages.VERSION.dump(pages.version_of(table, page, save.seq))))
    for scene in prepared:
        yield SceneRecord(Raw(scenes.SCENE.dump(scene)))
    for record in imports:
        yield ImportRecord(Raw(import_records.IMPORT.dump(record)))
    for person in people:
        yield PersonRecord(Raw(PERSON.dump(person)))
    for one in images:
        files = [file for file in table.rows.image_files(one.id) if file]
        yield ImageRecord(one.id, one.seat, one.added, one.width, one.height, one.words, files)
    after = done = 0
    while batch := read_entries(table.rows.after(after, BATCH, EntryFilter())):
        for entry in batch:
            # The backlog is not exported, so the file has what it would have done.
            for sharing in table.meta.private.backlog.sharing:
                sharing.apply_to(entry)
            if entry.post:
                entry.post.html = ""
            yield EntryRecord(Raw(ENTRY.dump(entry)))
        after, done = batch[-1].seq, done + len(batch)
        progress(done, entries)
    yield End()
