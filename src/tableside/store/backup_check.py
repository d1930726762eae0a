"""Finding out whether a backup is whole, before anything is restored from it."""

import hashlib
from pathlib import Path

import msgspec
import zstandard
from sqlalchemy import Connection

from tableside.store import checksums
from tableside.store.database import Database, Unavailable
from tableside.store.migrating import revision_of
from tableside.store.packing import Checkpoint, unpack

# SQLite's own check does not look inside text. A table that is being imported or deleted has no text in its row.
_GARBLED = [
    "SELECT 1 FROM tables WHERE desk != '' AND NOT (json_valid(desk) AND json_valid(state))",
    "SELECT 1 FROM entries WHERE NOT json_valid(body)",
    "SELECT 1 FROM documents WHERE key NOT LIKE 'pack %' AND NOT json_valid(body)",
]
_PACKS = "SELECT key, CAST(body AS BLOB) FROM documents WHERE key LIKE 'pack %'"
# Everything that may be packed, with its checkpoint.
_PACKED = """
    SELECT stored, key, body FROM (
        SELECT id, state AS stored FROM tables WHERE desk != ''
        UNION ALL SELECT id, desk FROM tables WHERE desk != ''
        UNION ALL SELECT id, body FROM tables JOIN documents ON table_id = id WHERE desk != '' AND key LIKE 'before %'
    ) LEFT JOIN documents ON table_id = id AND key = json_extract(stored, '$.checkpoint')
"""


def check_backup(backup: Database) -> None:
    """Raise `Unavailable` if a SQLite backup is unfinished, cut short or damaged.

    It goes by the file's checksum if there is one, and otherwise inspects the data. A database that is not a file is
    not checked.
    """
    if backup.path is None:
        return
    if checksums.is_present(backup.path):
        fault = None if checksums.matches(backup.path) else "it does not match its checksum"
    else:
        fault = _fault_without_checksum(backup, backup.path)
    if fault:
        raise Unavailable(f"{backup} is damaged or cut short: {fault}. Nothing was restored. Use another copy.")


def _fault_without_checksum(backup: Database, file: Path) -> str | None:
    """Describe the first sign of damage in a file that has no checksum, or return None.

    Such a file is a backup from an earlier release, an unfinished backup, or a copy of a database's own file. One with
    no schema at all passes.
    """
    try:
        if revision_of(backup) is None:
            return None
        with backup.reading() as connection:
            return _fault_in(connection, file.stat().st_size)
    except Unavailable as error:
        if "malformed" not in str(error):
            raise
        return "SQLite cannot read it"


def _fault_in(connection: Connection, size: int) -> str | None:
    """Describe the first sign of damage in a SQLite file of `size` bytes, or return None."""
    # SQLite reads what is missing from the last page as zeros.
    if size % connection.exec_driver_sql("PRAGMA page_size").scalar_one():
        return "its last page is incomplete"
    if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one() != "ok":
        return "it fails SQLite's integrity check"
    # The rows are copied in one transaction, so an interrupted backup has none.
    if not connection.exec_driver_sql("SELECT 1 FROM tables").first():
        return "it holds no tables, as when a backup is interrupted"
    if any(connection.exec_driver_sql(query).first() for query in _GARBLED):
        return "some of what it holds is garbled"
    # A pack is stored under the SHA-256 of its text.
    if any(key != f"pack {hashlib.sha256(text).hexdigest()}" for key, text in connection.exec_driver_sql(_PACKS)):
        return "a content pack in it is garbled"
    try:
        for stored, key, text in connection.exec_driver_sql(_PACKED):
            unpack(stored, Checkpoint(key or "", text or ""))
    except (msgspec.MsgspecError, zstandard.ZstdError):
        return "a table's state in it is garbled"
    return None
