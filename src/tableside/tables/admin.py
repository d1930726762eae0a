"""What the host does: listing tables, recovering a GM's link, backing up and restoring."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from tableside.engine.audience import GM_ONLY
from tableside.engine.log import Line
from tableside.engine.runner import TABLE
from tableside.store import migrating, queries
from tableside.store.backup_check import check_backup
from tableside.store.database import Database, Unavailable
from tableside.store.queries import EntryFilter
from tableside.tables.devices.removal import remove_all_devices
from tableside.tables.meta import TABLE_META
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.persistence.storage import Storage, stored_table
from tableside.tables.seats.types import GM


class TableSummary(Struct):
    """One row of the host's list of tables. `size` is roughly how many bytes the table takes."""

    id: str
    game: str
    name: str
    seats: int
    entries: int
    last_played: datetime
    archived: bool
    size: int


class Invitation(Struct):
    """A table's id and name, and the secret that lets someone take a seat at it."""

    table_id: str
    table_name: str
    secret: str


def must_exist(where: str | Path) -> str | Path:
    """Return `where` unchanged. Raises `Unavailable` if it is a missing file, so that a typo creates no database."""
    if "://" not in str(where) and not Path(where).expanduser().is_file():
        raise Unavailable(f"There is no database at {where}. If yours is elsewhere, name it with --db or TABLESIDE_DB.")
    return where


def summaries(storage: Storage) -> list[TableSummary]:
    """Return a summary of every table, most recently played first."""
    found = []
    with storage.database.reading() as connection:
        sizes = queries.sizes(connection)
        for rows in queries.all_tables(connection):
            row, _ = stored_table(rows)
            meta = TABLE_META.load(row.desk)
            rows.hidden = meta.private.backlog.hidden_rows()
            (last,) = read_entries(rows.before(row.seq + 1, 1, EntryFilter()))
            seats, size = len(meta.seated()), sizes[row.id]
            found.append(TableSummary(row.id, row.game, meta.name, seats, row.seq, last.at, meta.archived, size))
    return sorted(found, key=lambda summary: summary.last_played, reverse=True)


def recover(table: TableDraft) -> str:
    """Give the GM a new token, log that for the GM alone, and return it.

    The old token and the GM's linked devices stop working, and the GM's contact details are deleted. If there were any
    such devices, the invitation and the spectators' link are replaced too.
    """
    entry = table.new_entry(TABLE, "replace_link")
    entry.lines.append(Line(text="The host made a new link for the GM.", to=GM_ONLY))
    entry.lines += remove_all_devices(table, GM)
    table.append(entry)
    return table.meta.private.issue_token(GM)


def back_up(where: str | Path, file: Path) -> None:
    """Copy a database to a new SQLite file, even while it is in use. The source is not migrated, or changed at all."""
    database = Database(must_exist(where))
    try:
        migrating.back_up(database, file)
    finally:
        database.close()


def restore(file: Path, where: str | Path) -> None:
    """Copy a backup into a database that holds no tables yet. A damaged one is refused before anything is written."""
    with closing(Database(must_exist(file))) as source:
        check_backup(source)
        with closing(Database(where)) as target:
            migrating.copy(source, target)
