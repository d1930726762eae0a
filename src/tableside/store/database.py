"""Connections and transactions, on SQLite or PostgreSQL."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, exc, make_url
from sqlalchemy.engine.interfaces import DBAPICursor
from sqlalchemy.pool import PoolProxiedConnection, StaticPool

MEMORY = ":memory:"
LOCK_TIMEOUT = 5.0
"""Seconds to wait for a lock or a connection."""
IDLE_TIMEOUT = 15.0
"""Seconds after which PostgreSQL and Tableside each give up on the other, if it has gone silent."""
# A backup or an export may pause for a slow disk between two statements. It holds no lock that play needs.
_LONG_PAUSE = "SET LOCAL idle_in_transaction_session_timeout = '10min'"
_ALL_BUSY = "The database cannot be used: every connection is busy."


class Unavailable(Exception):
    """The database cannot be used just now. Nothing was half written."""

    @property
    def is_disk_full(self) -> bool:
        """Whether the disk refused the write, so that a smaller one might still succeed. Any disk I/O error counts."""
        return any(words in str(self) for words in ("disk is full", "No space left", "disk I/O error"))

    @property
    def for_players(self) -> str:
        """Return a message for players, which names none of the host's machines or files."""
        if self.is_disk_full:
            return "The server's disk is full or failing, so that could not be done."
        return f"The server's database is {'locked' if 'lock' in str(self) else 'out of reach'}."


class Database:
    """A pool of connections to a SQLite file, to `:memory:`, or to a `postgresql://` address."""

    def __init__(self, where: str | Path) -> None:
        """Set up the pool, without connecting or migrating. Anything that is not an address is a SQLite file.

        A missing file is created. Raises `Unavailable` if that fails, or if the address cannot be used.
        """
        self.path: Path | None = None
        self._writer = threading.RLock()
        # A SQLite file has one writer at a time. Its connection is kept here between writes, to save asking the pool.
        self._last_writer: PoolProxiedConnection | None = None
        self.is_sqlite = "://" not in str(where) or str(where).startswith("sqlite:")
        self._is_memory = where == MEMORY
        if self.is_sqlite:
            self._open_sqlite(str(where).removeprefix("sqlite:///"))
        else:
            self._open_postgresql(str(where))

    def __str__(self) -> str:
        """Return the file's path, ":memory:", or the PostgreSQL address with its password masked and no options."""
        if self._is_memory:
            return MEMORY
        return str(self.path or self.engine.url.set(drivername="postgresql", query={}))

    def _open_sqlite(self, file: str) -> None:
        """Create the engine for a SQLite file, or for memory. A new file is readable only by its owner.

        A missing file is created, with its folder. Raises `Unavailable` if that fails.
        """
        arguments = {"timeout": LOCK_TIMEOUT, "check_same_thread": False, "isolation_level": None}
        if self._is_memory:
            self.engine = create_engine("sqlite://", poolclass=StaticPool, connect_args=arguments)
        else:
            self.path = Path(file).expanduser().absolute()
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if not self.path.exists():
                    # It holds whispers and addresses, so it is for its owner alone.
                    os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            except OSError as error:
                raise Unavailable(f"Cannot write to {self.path}: {error.strerror}.") from None
            url = URL.create("sqlite", database=str(self.path))
            # A connection drops its page cache when another one writes, so the pool hands out the last one used.
            self.engine = create_engine(
                url, connect_args=arguments, pool_size=8, max_overflow=-1, pool_use_lifo=True, hide_parameters=True
            )

        @event.listens_for(self.engine, "connect")
        def configure(connection: sqlite3.Connection, record: Any) -> None:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            # On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore this.
            connection.execute("PRAGMA fullfsync = ON")

    def _open_postgresql(self, address: str) -> None:
        """Create the engine for a PostgreSQL address, with timeouts.

        Raises `Unavailable` for a bad address or no driver.
        """
        if not address.startswith(("postgresql://", "postgres://")):
            raise Unavailable("The database must be a file, or an address that starts with postgresql://.")
        silence = int(IDLE_TIMEOUT * 1000)
        probes = {"keepalives_idle": int(LOCK_TIMEOUT), "keepalives_interval": int(LOCK_TIMEOUT), "keepalives_count": 2}
        timeouts = {"connect_timeout": int(LOCK_TIMEOUT), "tcp_user_timeout": silence, **probes}
        try:
            url = make_url(address).set(drivername="postgresql+psycopg")
            # A timeout that the host has put in the address wins.
            timeouts = {name: value for name, value in timeouts.items() if name not in url.query}
            self.engine = create_engine(
                url,
                connect_args={"client_encoding": "utf8", **timeouts},
                # As on SQLite: a transaction starts only at our own BEGIN, so a lone query is one round trip.
                isolation_level="AUTOCOMMIT",
                pool_pre_ping=True,
                pool_size=8,
                max_overflow=12,
                pool_timeout=LOCK_TIMEOUT,
                hide_parameters=True,
            )
        except ImportError:
            raise Unavailable(
                'PostgreSQL needs its driver. In Tableside\'s folder: pip install ".[postgresql]"'
            ) from None
        except (exc.ArgumentError, ValueError):
            raise Unavailable("That is not a PostgreSQL address. Write postgresql://user@host:port/name.") from None

        @event.listens_for(self.engine, "connect")
        def configure(connection: Any, record: Any) -> None:
            # With these, the database ends the transaction of a server that has vanished, and so frees its locks.
            settings = {
                "lock_timeout": int(LOCK_TIMEOUT * 1000),
                "idle_in_transaction_session_timeout": silence,
                "tcp_user_timeout": silence,
                **{f"tcp_{name}": value for name, value in probes.items()},
            }
            connection.execute("; ".join(f"SET {name} = {value}" for name, value in settings.items()))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Yield a connection in a read transaction, which sees one consistent snapshot and blocks no writer."""
        with self.connected() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            self.allow_pauses(connection)
            yield connection

    def allow_pauses(self, connection: Connection) -> None:
        """Let the current transaction pause for longer than `IDLE_TIMEOUT` between two statements."""
        if not self.is_sqlite:
            connection.exec_driver_sql(_LONG_PAUSE)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Yield a connection in a write transaction. It is on disk when the block ends, or rolled back if it raises."""
        with self._write_lock() if self.is_sqlite else nullcontext(), self.connected() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            yield connection
            connection.commit()

    @contextmanager
    def writing_directly(self) -> Iterator[DBAPICursor]:
        """Yield the driver's own cursor in a write transaction. SQLAlchemy would double the cost of a command's SQL.

        A database failure is raised as `Unavailable`, and the connection is discarded. An error in the statement itself
        is raised as it is.
        """
        with self._write_lock() if self.is_sqlite else nullcontext(), self._own_cursor(for_writing=True) as cursor:
            cursor.execute("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            yield cursor
            cursor.execute("COMMIT")

    def read_directly(self, statement: str, *values: object) -> Sequence[Any]:
        """Run a query on the driver's own cursor, and return its rows. Write `?` for each value.

        It runs outside any transaction, so use it only for reading. Raises `Unavailable` if the database fails.
        """
        with self._write_lock() if self._is_memory else nullcontext(), self._own_cursor() as cursor:
            cursor.execute(statement if self.is_sqlite else statement.replace("?", "%s"), values)
            return cursor.fetchall()

    @contextmanager
    def _own_cursor(self, *, for_writing: bool = False) -> Iterator[DBAPICursor]:
        """Yield the driver's cursor on a pooled connection. After an error, an open transaction is rolled back."""
        connection = None
        try:
            if for_writing:
                connection, self._last_writer = self._last_writer, None
            connection = connection or self.engine.raw_connection()
            yield connection.cursor()
            if for_writing and self.path:
                connection, self._last_writer = None, connection
        except self.engine.dialect.loaded_dbapi.Error as error:
            if self._is_our_fault(error):
                raise
            if connection and not self._is_memory:
                connection.invalidate()
            raise _unavailable(error) from error
        except exc.TimeoutError as error:
            raise Unavailable(_ALL_BUSY) from error
        finally:
            if connection:
                connection.close()

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """Yield a connection outside any transaction. A database failure in the block is raised as `Unavailable`."""
        try:
            # A database in memory has only the one connection.
            with self._write_lock() if self._is_memory else nullcontext(), self.engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            if self._is_our_fault(error.orig):
                raise
            raise _unavailable(error.orig) from error
        except exc.TimeoutError as error:
            raise Unavailable(_ALL_BUSY) from error

    def _is_our_fault(self, error: BaseException | None) -> bool:
        """Whether a driver's error is about the statement, and not about the database or how the host set it up."""
        driver = self.engine.dialect.loaded_dbapi
        return isinstance(error, driver.IntegrityError | driver.ProgrammingError) and not _lacks_rights(error)

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """Hold this process's write lock. Queueing here is faster than SQLite's own lock, which sleeps and retries.

        Raises `Unavailable` after waiting for `LOCK_TIMEOUT`. A thread that holds it can take it again.
        """
        if not self._writer.acquire(timeout=LOCK_TIMEOUT):
            raise Unavailable("The database cannot be used: database is locked.")
        try:
            yield
        finally:
            self._writer.release()

    def close(self) -> None:
        """Close every pooled connection."""
        with self._writer:
            if self._last_writer:
                self._last_writer.close()
            self._last_writer = None
        self.engine.dispose()


def _lacks_rights(error: BaseException | None) -> bool:
    """Whether a driver's error says that the PostgreSQL user lacks a privilege or a schema to use."""
    # PostgreSQL's codes for a missing privilege, and for having no schema that the user may use.
    return getattr(error, "sqlstate", None) in ("42501", "3F000")


def _unavailable(cause: BaseException | None) -> Unavailable:
    """Turn a driver's error into an `Unavailable`, with advice if the cause is missing rights or a full disk."""
    if _lacks_rights(cause):
        return Unavailable(
            f"The database cannot be used: {str(cause).splitlines()[0]}. Tableside's user must own its database and "
            "the tables in it. For a new database, have an administrator run ALTER DATABASE name OWNER TO user, or "
            "within it, GRANT ALL ON SCHEMA public TO user."
        )
    hint = " The disk may be full." if "disk I/O error" in str(cause) else ""
    return Unavailable(f"The database cannot be used: {' '.join(str(cause).split())}.{hint}")
