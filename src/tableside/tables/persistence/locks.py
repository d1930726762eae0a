"""A lock for each table, so that one process runs a table's changes one at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from tableside.store.database import Unavailable


class TableBusy(Unavailable):
    """Another command holds the table's lock, or its row in the database."""

    def __init__(self) -> None:
        """Use a fixed message, which says that another command has locked the table."""
        super().__init__("The table is locked by another command.")


class TableLocks:
    """The tables' locks. Each is kept only while someone holds it or waits for it."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    @contextmanager
    def holding(self, id: str, *, wait: bool = True) -> Iterator[None]:
        """Hold a table's lock. If it is taken and `wait` is false, raise `TableBusy`.

        The lock is not reentrant, and does not hold back other processes.
        """
        with self._guard:
            lock = self._locks.setdefault(id, threading.Lock())
        if not lock.acquire(blocking=wait):
            raise TableBusy
        try:
            yield
        finally:
            lock.release()
