"""Converting an import's pictures, before any of it is written."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO

import msgspec

from tableside.engine import limits
from tableside.engine.errors import Refusal
from tableside.engine.text import tidy_line
from tableside.imaging.converting import convert
from tableside.imaging.formats import MAX_BYTES, Converted
from tableside.importers.options import Progress
from tableside.importers.upload import Unreadable, Upload
from tableside.tables.imports.planning import Plan


class PictureSpool:
    """An import's converted pictures, which wait in a temporary file so that only one is in memory at a time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # For each image's id: where it starts in the file, and its length there.
        self._places: dict[str, tuple[int, int]] = {}
        # For each image's id: how each note or post that shows it describes it.
        self._descriptions: dict[str, set[str]] = {}
        # The image's id for each path in the upload. Copies of one file share an id.
        self.ids: dict[str, str] = {}
        self.size = 0

    def __len__(self) -> int:
        """Count the spooled images. Copies of one file count once."""
        return len(self._places)

    def __iter__(self) -> Iterator[tuple[str, str, Converted]]:
        """Yield each image's id, description and files.

        It has no description unless all who show it agree, since one from a secret note could give the secret away.
        """
        for id, (start, length) in self._places.items():
            first, *others = self._descriptions[id]
            words = "" if others else tidy_line(first.replace("\0", ""))[: limits.SENTENCE]
            self._file.seek(start)
            yield id, words, msgspec.msgpack.decode(self._file.read(length), type=Converted)

    def fill(self, upload: Upload, plan: Plan, prefix: str, check: Callable[[int], None], progress: Progress) -> None:
        """Convert a plan's pictures into the spool, and give them ids that start with `prefix`.

        One that cannot be read is skipped, and added to `plan.left_out`. `check` is called with their total size after
        each, and can raise `Refusal`.
        """
        pictures, by_checksum = plan.pictures(), dict[bytes, str]()
        for done, (path, descriptions) in enumerate(sorted(pictures.items())):
            progress("Converting pictures", done, len(pictures))
            try:
                original = upload.read(path, MAX_BYTES)
                if (checksum := hashlib.sha256(original).digest()) not in by_checksum:
                    by_checksum[checksum] = self._add(prefix + secrets.token_hex(8), _converted(original))
            except Unreadable as error:
                plan.left_out.add(path, error.reason)
                continue
            self.ids[path] = by_checksum[checksum]
            self._descriptions.setdefault(self.ids[path], set()).update(descriptions)
            check(self.size)

    def _add(self, id: str, converted: Converted) -> str:
        """Append a converted picture to the temporary file under `id`, add its bytes to `size`, and return `id`."""
        self._places[id] = self._file.seek(0, os.SEEK_END), self._file.write(msgspec.msgpack.encode(converted))
        self.size += sum(map(len, converted.files))
        return id


def _converted(original: bytes) -> Converted:
    """Convert a picture's file. Raises `Unreadable`."""
    with TemporaryFile() as file:
        file.write(original)
        try:
            return convert(file)
        except Refusal as refusal:
            raise Unreadable(refusal.message) from None
