"""The temporary files that an export or an import passes through."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tableside.tables.errors import Unavailable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def needing_scratch_space() -> Iterator[None]:
    """Wrap work that writes temporary files, so that a full disk is raised as `Unavailable`."""
    way_out = "Free some space, or set TMPDIR to a folder that has it."
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError:
        # It looks for a folder by writing to each in turn.
        raise Unavailable(f"No temporary folder can be written to, as when the disk is full. {way_out}") from None
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise Unavailable(f"Cannot write to {folder}: its disk is full ({error.strerror}). {way_out}") from None


class DocumentSpool:
    """Documents that wait in a temporary file, so that only one is in memory at a time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # Where each starts in the file, and its length.
        self._places: dict[str, tuple[int, int]] = {}

    def put(self, key: str, body: str) -> None:
        """Append a document's body to the file, and remember where it is under `key`."""
        self._places[key] = self._file.seek(0, os.SEEK_END), self._file.write(body.encode())

    def get(self, key: str) -> str:
        """Return the body of a document that was added with `put`."""
        start, length = self._places[key]
        self._file.seek(start)
        return self._file.read(length).decode()

    def items(self) -> Iterator[tuple[str, str]]:
        """Yield each document's key and body."""
        return ((key, self.get(key)) for key in self._places)
