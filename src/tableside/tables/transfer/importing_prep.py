"""Reading and checking an export's pages, prepared scenes, imports and images."""

from collections.abc import Iterator
from itertools import pairwise
from typing import IO

import msgspec

from tableside.engine.errors import Refusal
from tableside.engine.limits import MEGABYTE
from tableside.games import registry
from tableside.imaging.formats import is_whole_webp
from tableside.importers.limits import POSTS
from tableside.store.queries import ImageFiles, ImageRow
from tableside.store.writer import Changes
from tableside.tables.creation import example_pictures
from tableside.tables.imports import records
from tableside.tables.prep import pages, scenes
from tableside.tables.threads.types import Thread
from tableside.tables.transfer.record_reader import RecordReader
from tableside.tables.transfer.records import Heading, ImageRecord, ImportRecord, PageRecord, SceneRecord, VersionRecord
from tableside.tables.transfer.scratch import DocumentSpool


def read_pages(reader: RecordReader, heading: Heading, seats: set[str], kept: Changes, history: DocumentSpool) -> None:
    """Read an export's pages. Put their documents and backlinks in `kept`, and their versions in `history`.

    Raises `Refusal` if a page is repeated, has its history out of order, or names a seat that is not in `seats`.
    """
    deleted = {}
    for _ in range(heading.pages):
        page = pages.PAGE.load(bytes(reader.next(PageRecord).page))
        seqs = [*(save.seq for save in page.saves), heading.entries + 1]
        if pages.page_key(page.id) in kept.documents or any(one >= other for one, other in pairwise(seqs)):
            raise reader.damaged("a page is there twice, or its history is out of order.")
        named = [seat for save in page.saves for seat in [save.seat, *save.readers.seats]]
        if not seats.issuperset([*named, *page.readers.seats]):
            raise reader.damaged("a page names a seat that is not there.")
        kept.documents[pages.page_key(page.id)] = pages.PAGE.dump(page)
        for save in page.saves:
            version = pages.VERSION.load(bytes(reader.next(VersionRecord).version))
            history.put(pages.version_key(page.id, save.seq), pages.VERSION.dump(version))
        kept.backlinks |= pages.backlinks_of(page, version)
        if page.is_deleted:
            deleted[page.id] = page.title
    if deleted:
        kept.documents[pages.DELETED_KEY] = pages.DELETED.dump(pages.DeletedPages(deleted))


def read_scenes(reader: RecordReader, heading: Heading, kept: Changes) -> None:
    """Read an export's prepared scenes, and put their documents, backlinks and list of titles in `kept`.

    Raises `Refusal` if a scene is repeated, or there are too many.
    """
    listed = scenes.Titles()
    for _ in range(heading.scenes):
        scene = scenes.SCENE.load(bytes(reader.next(SceneRecord).scene))
        listed.enter(scene)
        if scenes.scene_key(scene.id) in kept.documents or len(listed.scenes) > scenes.MAX_PREPARED:
            raise reader.damaged("a prepared scene is there twice, or there are too many.")
        kept.documents[scenes.scene_key(scene.id)] = scenes.SCENE.dump(scene)
        kept.backlinks |= scenes.backlinks_of(scene)
    if heading.scenes:
        kept.documents[scenes.LIST_KEY] = scenes.TITLES.dump(listed)


def read_imports(reader: RecordReader, heading: Heading, threads: list[Thread], kept: Changes) -> set[int]:
    """Read the records of an export's imports into `kept`, and return the numbers of the entries that they brought.

    Raises `Refusal` if one is repeated, overlaps another, or names a thread that is not one of the chats in `threads`.
    """
    chats, seqs = {thread.id for thread in threads if thread.kind == "talk"}, set[int]()
    for _ in range(heading.imports):
        record = records.IMPORT.load(bytes(reader.next(ImportRecord).about))
        is_too_much = heading.imports > records.MAX_IMPORTS or record.last - record.first >= POSTS - len(seqs)
        if is_too_much or record.last > heading.entries or record.first > record.last + 1:
            raise reader.damaged("it has too many imports, or one is out of place.")
        is_repeated = records.key_of(record.id) in kept.documents or not seqs.isdisjoint(record.seqs)
        if is_repeated or not chats.issuperset(thread.id for thread in record.threads):
            raise reader.damaged("an import is there twice, or names a thread that is not there.")
        kept.documents[records.key_of(record.id)] = records.IMPORT.dump(record)
        seqs.update(record.seqs)
    return seqs


class ImageSpool:
    """An import's images, which wait in a temporary file, so that only one is in memory at a time."""

    def __init__(self, file: IO[bytes], quota: int) -> None:
        self._file = file
        self._quota = quota

    def fill(self, reader: RecordReader, heading: Heading, seats: set[str]) -> None:
        """Read an export's images into the spool. Raises `Refusal` for a damaged one, or once they exceed the quota.

        An example's own pictures do not count, since any server gives those to a new table whatever its quota.
        """
        ids, size, free = set(), 0, example_pictures(registry.game(heading.game))
        for _ in range(heading.images):
            image = reader.next(ImageRecord)
            if image.id in ids or image.seat not in seats or not all(map(is_whole_webp, image.files)):
                raise reader.damaged("a picture is there twice, names a seat that is not there, or is not whole.")
            size += 0 if image.files == [free.get(image.id)] else sum(map(len, image.files))
            if size > self._quota:
                raise Refusal(
                    f"That table’s pictures are over this server’s limit of {self._quota / MEGABYTE:,g} MB. "
                    "Delete some and export it again, or ask the host to raise --picture-quota.",
                    rule="Limits",
                )
            ids.add(image.id)
            self._file.write(msgspec.json.encode(image) + b"\n")

    def parts(self, table_id: str) -> Iterator[Changes]:
        """Yield the spooled images in batches that each fit one transaction."""
        self._file.seek(0)
        while lines := self._file.readlines(MEGABYTE // 4):
            part = Changes(table_id)
            for one in (msgspec.json.decode(line, type=ImageRecord) for line in lines):
                size = sum(map(len, one.files))
                row = ImageRow(one.id, one.seat, one.added, one.width, one.height, one.description, size)
                part.images.append((row, ImageFiles(*one.files)))
            yield part
