"""Opening a table to read it, and changing one without holding up any other.

A change is worked out on a snapshot, outside the database's locks, and is committed only if the table is still at that
revision. Within a process, a lock for each table keeps that from failing; between processes, the loser starts again.
"""

import logging
import platform
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from platformdirs import user_data_path

from tableside.engine.log import Entry
from tableside.store import database, migrating, queries
from tableside.store.database import Database, Unavailable
from tableside.store.group_commit import GroupCommitter
from tableside.store.packing import pack
from tableside.store.queries import PackedState, Request, Rows, TableRow
from tableside.store.schema import DELETED, IMPORTING
from tableside.store.writer import Changes, Conflict, Writer, giving_way
from tableside.tables.errors import NoSeat, NotFound
from tableside.tables.notifications import outbox, subscriptions
from tableside.tables.persistence import retries
from tableside.tables.persistence.checkpoints import pack_state
from tableside.tables.persistence.draft import ServerInfo, TableDraft, state_key
from tableside.tables.persistence.locks import TableBusy, TableLocks
from tableside.tables.persistence.snapshots import Snapshot, SnapshotCache
from tableside.tables.persistence.upgrades import document_upgrades
from tableside.tables.waiting import deadlines

# Seconds after which an import or a deletion that has made no progress is taken to have died with its process.
ABANDONED_AFTER = 600

T = TypeVar("T")
_TABLE_ID = re.compile("[a-z0-9]{1,40}")
_log = logging.getLogger("tableside")


def default_database() -> Path:
    """Return the path of the default SQLite file, in the user's data folder.

    On Windows a new file goes in the home folder instead. Python from the Microsoft Store sees a private copy of the
    data folder, so the tables would vanish when that Python was replaced.
    """
    usual = user_data_path("tableside") / "tableside.db"
    if platform.system() == "Windows" and not usual.exists():
        return Path.home() / "Tableside" / usual.name
    return usual


class Storage:
    """The tables in one database, which is migrated on opening. Safe to use from many threads."""

    def __init__(self, where: str | Path, clock: Callable[[], float], server: ServerInfo) -> None:
        """Open the database at a path or URL, and migrate it. If the migration fails, the database is closed again."""
        self.database = Database(where)
        self.clock = clock
        self._server = server
        # Called after each commit, in their order, with a table's id, its revision and its new entries.
        self.on_commit: Callable[[str, int, list[Entry]], None] = lambda id, revision, entries: None
        self._writer = Writer(self.database)
        self._cache = SnapshotCache()
        self._committer = GroupCommitter(self._writer)
        self._locks = TableLocks()
        try:
            if backup := migrating.migrate(self.database, default_database().parent):
                _log.warning("The database was brought up to date. A copy from before is in %s", backup)
            self.database_id = migrating.identity_of(self.database)
        except BaseException:
            self.database.close()
            raise

    def read(self, id: str) -> TableDraft:
        """Return a read-only draft of a table's latest revision. Raises `NotFound`."""
        return self._open(self._latest(id))

    @contextmanager
    def read_in_transaction(self, id: str) -> Iterator[TableDraft]:
        """Yield a read-only draft within a transaction, so that its old entries and documents cannot change either."""
        with self.database.reading() as connection:
            rows = Rows(lambda: nullcontext(connection), id)
            snapshot = Snapshot(*stored_table(rows))
            rows.last, rows.hidden = snapshot.row.seq, snapshot.hidden_rows
            yield TableDraft(snapshot, rows, self.clock(), self._server)

    def draft(self, row: TableRow) -> TableDraft:
        """Return a writable draft of a table that is not stored yet, for `create` or `write_in_parts`."""
        return self._open(Snapshot(row, PackedState(row.state)), writable=True)

    def create(self, table: TableDraft) -> None:
        """Store a draft, with all that was written to it. Raises `Conflict` if its id is taken."""
        self._commit(table, is_new=True)

    def write(self, id: str, work: Callable[[TableDraft], T], *, wait: bool = True) -> T:
        """Call `work` on a draft of a table, commit its changes, and return its result.

        If `work` raises, nothing is stored. It may be called again on a newer revision, so it must change nothing but
        the draft. It must not call `write` for the same table, whose lock is held. Raises `NotFound`, or `TableBusy` if
        `wait` is false and another command has the table.
        """
        with self._locks.holding(id, wait=wait):
            return _retried(lambda: self._change(self._latest(id), work))

    def write_once(
        self,
        id: str,
        token: str,
        request_id: str,
        work: Callable[[TableDraft, str], T],
        repeat: Callable[[Request], T],
        recall: Callable[[TableDraft], T | None],
    ) -> T:
        """Run `work` as `write` does, but at most once for each request id of the seat that `token` opens.

        `work` gets the draft and the seat's id. It must store the request id with an entry, or a repeat runs it again.
        If the request was already applied, the result comes from `recall`, or from `repeat` if `recall` returns None.
        `recall` is also tried before `NoSeat` is raised, because the request may have replaced that token.
        """

        def apply(snapshot: Snapshot) -> T:
            seat = snapshot.seat_id_for(token)
            return self._change(snapshot, lambda table: work(table, seat), (seat, request_id))

        def look_and_apply() -> T:
            snapshot = self._latest(id)
            if earlier := Rows(self.database.connected, id).request(snapshot.seat_id_for(token), request_id):
                return recall(self.read(id)) or repeat(earlier)
            return apply(snapshot)

        try:
            # Before the lock, so that nobody without a seat can make the table wait.
            self._check_token(id, token)
            with self._locks.holding(id):
                # Nearly always the cache is current and the request is new. The commit checks both, so nothing is read.
                if cached := self._cache.get(id):
                    with suppress(Conflict, NoSeat):
                        return apply(cached)
                return _retried(look_and_apply)
        except NoSeat:
            if answer := recall(self.read(id)):
                return answer
            raise

    def write_documents(self, id: str, documents: dict[str, str | None]) -> None:
        """Store documents that no command reads, such as a bookmark, and delete those that are None.

        It takes no lock, makes no new revision and tells no listener. Raises `NotFound`.
        """

        def attempt() -> None:
            self._latest(id)
            self._committer.commit(Changes(id, documents=documents))

        _retried(attempt)

    def write_in_parts(self, table: TableDraft, parts: Iterable[Changes]) -> None:
        """Store a new table whose entries and documents are too many for one transaction, and come as `parts`.

        Nobody can open it until the last part is stored. If the import is abandoned, the scheduler deletes it. Raises
        `Conflict` if the id is taken.
        """
        snapshot = _prepare_commit(table)
        row, checkpoint = _as_stored(snapshot), snapshot.packed.checkpoint
        earlier_states = set(map(state_key, table.meta.kept_states()))
        placeholder = row._replace(desk="", state="", due=self.clock() + ABANDONED_AFTER, revision=IMPORTING)
        self._committer.commit(Changes(row.id, new=placeholder))
        try:
            for part in chain([Changes(row.id, documents={checkpoint.key: checkpoint.text})], parts):
                for key in earlier_states.intersection(part.documents):
                    part.documents[key] = pack(part.documents[key] or "", checkpoint)
                part.revision, part.columns = IMPORTING, {"due": self.clock() + ABANDONED_AFTER}
                with giving_way():
                    self._committer.commit(part)
            self._committer.commit(Changes(row.id, IMPORTING, columns=row._asdict()))
        except BaseException as error:
            with suppress(Unavailable):
                self.purge_table(row.id, IMPORTING)
            if isinstance(error, Conflict):
                raise TableBusy from None
            raise

    def check_writable(self) -> None:
        """Raise `Unavailable` unless the database can be written to."""
        # This change matches no table, so a `Conflict` means that the database accepted the write.
        with suppress(Conflict):
            self._committer.commit(Changes("", columns={"due": None}))

    def purge_table(self, id: str, revision: int) -> None:
        """Delete everything that is stored for a table, unless its revision is no longer `revision`."""
        with suppress(Conflict):
            self._committer.commit(self._deletion(id, revision))
            self._writer.purge(id)

    def due(self) -> list[tuple[str, int]]:
        """Return the id and revision of each table that has background work due."""
        return queries.tables_due(self.database, self.clock())

    def postpone(self, id: str, seconds: float) -> None:
        """Put off a table's background work for `seconds`, or until the table next changes."""
        with suppress(Conflict):
            self._committer.commit(Changes(id, columns={"due": self.clock() + seconds}))

    def _change(self, snapshot: Snapshot, work: Callable[[TableDraft], T], request: tuple[str, str] | None = None) -> T:
        """Make one attempt to run `work` on a draft, and commit it, or delete the table if `work` asked for that.

        `request` is a seat id and a request id. Raises `Conflict` if the snapshot is stale or that request was already
        applied.
        """
        table = self._open(snapshot, writable=True)
        table.changes.request = request
        try:
            result = work(table)
        except Exception:
            # Report the error only if the snapshot is still current. Otherwise retry on the new revision.
            if not self._is_current(snapshot) or (request and table.rows.request(*request)):
                raise Conflict from None
            raise
        if table.is_deleted:
            self._delete(table)
        else:
            self._commit(table)
        return result

    def _commit(self, table: TableDraft, *, is_new: bool = False) -> None:
        """Commit a draft's changes, then cache the new snapshot and tell the listeners.

        It first updates the draft's waits and notifications, with `_prepare_commit`. `is_new` inserts the table's row.
        Raises `Conflict` if the draft is stale.
        """
        snapshot, changes = _prepare_commit(table), table.changes
        row = _as_stored(snapshot)
        if is_new:
            changes.new = row
        else:
            changes.columns = {"seq": row.seq, "desk": row.desk, "revision": row.revision}
            # Skip `due` while it stays null, because setting it rewrites a page of its index.
            if row.due is not None or table.snapshot.row.due is not None:
                changes.columns["due"] = row.due
            if row.state != table.snapshot.packed.stored:
                changes.columns["state"] = row.state
        self._committer.commit(changes)
        self._cache.put(snapshot)
        self.on_commit(table.id, row.revision, table.added)

    def _delete(self, table: TableDraft) -> None:
        """Mark a table as deleted, tell the listeners, and then remove its rows."""
        deletion = self._deletion(table.id, table.snapshot.row.revision)
        self._committer.commit(replace(deletion, request=table.changes.request))
        self._cache.drop(table.id)
        self.on_commit(table.id, DELETED, [])
        # It is gone for everyone already, and the scheduler finishes whatever is left undone here.
        with suppress(Unavailable):
            self._writer.purge(table.id)

    def _deletion(self, id: str, revision: int) -> Changes:
        """Return the changes that mark a table as deleted. Its rows are purged afterwards."""
        gone = {"desk": "", "state": "", "revision": DELETED, "due": self.clock() + ABANDONED_AFTER}
        return Changes(id, revision, columns=gone)

    def _check_token(self, id: str, token: str) -> None:
        """Raise `NoSeat` unless a token opens a seat at the table, or is its spectators' token."""
        try:
            (self._cache.get(id) or self._latest(id)).seat_id_for(token)
        except NoSeat:
            # The link may be newer than the cache.
            self._latest(id).seat_id_for(token)

    def _latest(self, id: str) -> Snapshot:
        """Return a table's current snapshot, from the cache if that is up to date. Raises `NotFound`.

        A table from an earlier release may first be upgraded, which writes to the database.
        """
        snapshot = self._cache.get(id)
        if snapshot is None or not self._is_current(snapshot):
            self._cache.drop(id)
            with self.database.reading() as connection:
                stored = stored_table(Rows(lambda: nullcontext(connection), id))
            snapshot = Snapshot(*stored)
            if upgrade := document_upgrades(snapshot):
                # A conflict means that another thread or process has just upgraded it.
                with suppress(Conflict):
                    self._committer.commit(upgrade)
                return self._latest(id)
            self._cache.put(snapshot)
        return snapshot

    def _is_current(self, snapshot: Snapshot) -> bool:
        """Ask the database whether the table is still at this snapshot's revision."""
        return snapshot.row.revision == queries.revision_of(self.database, snapshot.row.id)

    def _open(self, snapshot: Snapshot, *, writable: bool = False) -> TableDraft:
        """Return a draft of a snapshot, which reads the log only as far as that snapshot's latest entry."""
        rows = Rows(self.database.connected, snapshot.row.id, snapshot.row.seq, snapshot.hidden_rows)
        return TableDraft(snapshot, rows, self.clock(), self._server, writable=writable)


def _prepare_commit(table: TableDraft) -> Snapshot:
    """Update a draft's waits, subscriptions and link salts, and return the snapshot that it will have once committed.

    Updating the waits also queues their notifications. The snapshot records when the table next has background work.
    """
    deadlines.update_waits(table)
    subscriptions.update(table)
    outbox.update_held(table)
    times = [deadlines.next_due(table.meta), retries.delete_expired_salts(table), table.meta.private.backlog.due()]
    return table.next_snapshot(pack_state(table), min((due for due in times if due is not None), default=None))


def _as_stored(snapshot: Snapshot) -> TableRow:
    """Return a snapshot's row with its metadata and its state packed."""
    return snapshot.row._replace(desk=pack(snapshot.row.desk), state=snapshot.packed.stored)


def stored_table(rows: Rows) -> tuple[TableRow, PackedState]:
    """Return what `Rows.table` does. Raises `NotFound` if there is no such table."""
    row = rows.table() if _TABLE_ID.fullmatch(rows.id) else None
    if row is None:
        raise NotFound("There is no such table here. It may have been deleted.")
    return row


def _retried(attempt: Callable[[], T]) -> T:
    """Run `attempt`, pausing and retrying after each `Conflict`. Raises `TableBusy` if that goes on too long."""
    conflicts, give_up = 0, time.monotonic() + database.LOCK_TIMEOUT
    # A few tries however late it is, since the command itself may be slow.
    while conflicts < 5 or time.monotonic() < give_up:
        with suppress(Conflict):
            return attempt()
        time.sleep(random.uniform(0, min(0.001 * conflicts, 0.05)))
        conflicts += 1
    raise TableBusy
