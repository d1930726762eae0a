"""A checksum of a whole backup, kept in the two fields that SQLite's header leaves to applications.

The backup therefore stays an ordinary SQLite file. Its `application_id` marks it as having a checksum, and its
`user_version` is the CRC-32 of every other byte. Both are zero in a database, and in the backups of earlier releases.
"""

import os
import zlib
from pathlib import Path
from typing import IO

from sqlalchemy import Connection

_MARK = b"TbBk"
_NONE = bytes(4)
_CHECKSUM, _APPLICATION = slice(60, 64), slice(68, 72)
_HEADER = 100


def add(backup: Path) -> None:
    """Write the checksum into a finished backup that nothing has open, and wait until the file is on disk."""
    with backup.open("r+b") as file:
        file.seek(_APPLICATION.start)
        file.write(_MARK)
        checksum = _checksum_of(file)
        file.seek(_CHECKSUM.start)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def is_present(backup: Path) -> bool:
    """Whether a file is marked as having a checksum. One damaged byte in the mark is tolerated."""
    with backup.open("rb") as file:
        mark = file.read(_HEADER)[_APPLICATION]
    return sum(one == other for one, other in zip(mark, _MARK, strict=False)) >= len(_MARK) - 1


def matches(backup: Path) -> bool:
    """Whether a file is exactly as it was when its checksum was added."""
    with backup.open("rb") as file:
        return file.read(_HEADER)[_CHECKSUM] == _checksum_of(file)


def is_backup(connection: Connection) -> bool:
    """Whether an open SQLite file is marked as a backup. Any `application_id` other than zero counts.

    Unlike `is_present`, this is safe for a database that is in use. Reading its file would release SQLite's locks.
    """
    return bool(connection.exec_driver_sql("PRAGMA application_id").scalar())


def remove(connection: Connection) -> None:
    """Turn a backup that is being opened for play into an ordinary database, since its checksum will go out of date."""
    # The mark goes first, so that a crash between the two does not leave a backup that seems damaged.
    connection.exec_driver_sql("PRAGMA application_id = 0")
    connection.exec_driver_sql("PRAGMA user_version = 0")


def _checksum_of(file: IO[bytes]) -> bytes:
    """Return the CRC-32 of a whole file, treating the place where its checksum is stored as empty."""
    file.seek(0)
    header = bytearray(file.read(_HEADER))
    header[_CHECKSUM] = _NONE
    crc = zlib.crc32(header)
    while chunk := file.read(2**20):
        crc = zlib.crc32(chunk, crc)
    return crc.to_bytes(4)
