"""Reading all of a person's tables at once, with the inbox key that their browser holds for each."""

import logging
import threading
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from cachetools import LRUCache

from tableside.engine.seats import Seat
from tableside.tables.devices.queries import DeviceView, devices_of
from tableside.tables.errors import NotFound, Unavailable
from tableside.tables.inbox.rows import InboxRow, row_for, row_order
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.storage import Storage
from tableside.tables.story import unread

ROWS_CACHED = 5_000

T = TypeVar("T")
_log = logging.getLogger("tableside")


class Found(NamedTuple, Generic[T]):
    """What was read from some tables, with the ids of those that were not read. Deleted tables are in no list."""

    rows: list[T]
    # The key was missing, or has stopped working.
    locked: list[str]
    # The table is damaged, or needs a game or a release that this server lacks.
    unreadable: list[str]


class DeviceRow(NamedTuple):
    """A linked device, with the names of the tables that it opens."""

    device: DeviceView
    tables: list[str]


class InboxReader:
    """Reads many tables, given an inbox key for each by its id. Safe to use from many threads."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.Lock()
        # Each seat's latest row, by the ids of its table and its seat, with the revision and the bookmarks behind it.
        self._rows: LRUCache[tuple[str, str], tuple[object, InboxRow]] = LRUCache(ROWS_CACHED)
        self._logged_as_unreadable: set[str] = set()

    def rows(self, keys: Mapping[str, str]) -> Found[InboxRow]:
        """Return the tables' rows, with the most pressing first. Rows that are alike keep the order of `keys`."""
        found = self._read_each(keys, self._row)
        found.rows.sort(key=row_order)
        return found

    def devices(self, keys: Mapping[str, str]) -> list[DeviceRow]:
        """Return the devices that are linked to any of these seats, newest first.

        `keys` has an inbox key for each table's id. A table that is locked, deleted or unreadable is skipped.
        """
        found: dict[str, DeviceRow] = {}
        tables = self._read_each(keys, lambda table, seat: (table.meta.name, devices_of(table, seat))).rows
        linked = [(device, name) for name, devices in tables for device in devices]
        for device, name in sorted(linked, key=lambda pair: pair[0].linked_at, reverse=True):
            found.setdefault(device.id, DeviceRow(device, [])).tables.append(name)
        return list(found.values())

    def _row(self, table: TableDraft, seat: Seat) -> InboxRow:
        """Return a seat's row. It is built again only if the table has changed, or the seat has read further."""
        marks = unread.read_marks(table, seat)
        key, version = (table.id, seat.id), (table.snapshot.row.revision, marks)
        with self._lock:
            cached = self._rows.get(key)
        if cached and cached[0] == version:
            return cached[1]
        row = row_for(table, seat, marks)
        with self._lock:
            self._rows[key] = version, row
        return row

    def _read_each(self, keys: Mapping[str, str], read: Callable[[TableDraft, Seat], T]) -> Found[T]:
        """Call `read` for each table that its key opens, and list the others as locked or unreadable.

        A table that fails is logged once, and does not stop the others. Only `Unavailable` is raised.
        """
        found: Found[T] = Found([], [], [])
        for id, key in keys.items():
            try:
                table = self._storage.read(id)
                if seat := table.snapshot.seat_for_inbox_key(key):
                    found.rows.append(read(table, seat))
                else:
                    found.locked.append(id)
            except NotFound:
                continue
            except Unavailable:
                # The whole database is out of reach, and every other table would wait for it in turn.
                raise
            except Exception:
                found.unreadable.append(id)
                # An open inbox asks several times a minute.
                if id not in self._logged_as_unreadable:
                    self._logged_as_unreadable.add(id)
                    _log.exception("The table %s cannot be read.", id)
        return found
