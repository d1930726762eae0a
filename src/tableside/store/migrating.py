"""Bringing a database up to date, and copying one whole."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, inspect, select, text
from sqlalchemy.exc import DBAPIError

from tableside.store import checksums
from tableside.store.database import Database, Unavailable
from tableside.store.schema import device_codes, identity, leases, offered_seats, presence, server_keys

SCRIPTS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x7AB1E51DE
# A device's code is short enough to work out from its hash, and restoring one would let it be used twice.
_NOT_COPIED = ("alembic_version", identity.name, device_codes.name, offered_seats.name, presence.name, leases.name)


def migrate(database: Database, backups: Path) -> Path | None:
    """Upgrade a database to the newest schema. Return the path of the backup made first, or None if none was needed.

    A SQLite backup goes beside its file, and a PostgreSQL one in the folder `backups`. A SQLite file is also put in WAL
    mode. Raises `Unavailable`, and changes no data, if the upgrade fails or the file is a damaged backup. A sound
    backup that is opened as the database loses its checksum.
    """
    revision, head = revision_of(database), ScriptDirectory.from_config(_config()).get_current_head()
    saved = None
    if database.path:
        _accept_if_backup(database, database.path)
    if revision != head:
        if revision is not None:
            folder, stem = (database.path.parent, database.path.stem) if database.path else (backups, "postgresql")
            saved = folder / f"{stem}-before-{head}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
            back_up(database, saved)
        try:
            _upgrade(database, "head")
        except (Unavailable, DBAPIError) as error:
            if saved is None:
                raise
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise Unavailable(
                f"{database} could not be upgraded, and is as it was, so the release before still opens it. {cause}"
            ) from error
    if database.path:
        with database.connected() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    return saved


def _accept_if_backup(database: Database, file: Path) -> None:
    """If a backup has been put in the database's place, check it and remove its checksum. Raises `Unavailable`."""
    with database.connected() as connection:
        if checksums.is_backup(connection):
            if not checksums.matches(file):
                raise Unavailable(f"{database} is a backup that is damaged or cut short. Use another copy.")
            checksums.remove(connection)


def identity_of(database: Database) -> str:
    """Return an up-to-date database's random id. A new or a restored database is given one first."""
    with database.connected() as connection:
        if known := connection.scalar(select(identity.c.id)):
            return str(known)
    with database.writing() as connection:
        # Another process may have got here first.
        connection.execute(
            text("INSERT INTO identity VALUES (1, :id) ON CONFLICT DO NOTHING"), {"id": secrets.token_hex()}
        )
        return str(connection.scalar(select(identity.c.id)))


def back_up(database: Database, file: Path) -> None:
    """Write a consistent copy of a SQLite or PostgreSQL database to a new SQLite file, with a checksum.

    Play can go on meanwhile, and `file` appears only once it is complete. Raises `Unavailable` if it exists already.
    """
    if file.exists():
        raise Unavailable(f"{file} exists already. Choose another name.")
    unfinished = file.with_name(file.name + ".part")
    unfinished.unlink(missing_ok=True)
    target = Database(unfinished)
    try:
        copy(database, target)
        target.close()
        checksums.add(unfinished)
        unfinished.replace(file)
    finally:
        target.close()
        unfinished.unlink(missing_ok=True)


def copy(source: Database, target: Database) -> None:
    """Give `target` the schema of `source`, and then copy its rows in one transaction.

    The database's id, device codes, presence and leases are left out. The source's server keys replace the target's.
    Raises `Unavailable` if `source` is not a Tableside database, or if `target` is already in use.
    """
    revision = revision_of(source)
    if revision is None:
        raise Unavailable(f"{source} holds no Tableside data.")
    if revision_of(target) not in (None, revision):
        raise Unavailable(f"{target} is in use already. Restore into a new database.")
    _upgrade(target, revision)
    with source.reading() as reading, target.writing() as writing:
        target.allow_pauses(writing)
        schema = MetaData()
        schema.reflect(writing, only=lambda name, _: name not in _NOT_COPIED)
        if server_keys.name in schema.tables:
            # A server with no tables yet may have made keys. The copied subscriptions work only with the source's.
            writing.execute(server_keys.delete())
        for table in schema.sorted_tables:
            if writing.execute(select(table).limit(1)).first():
                raise Unavailable(f"{target} is in use already. Restore into a new database.")
            in_batches = select(table).execution_options(yield_per=4 if table.name == "images" else 200)
            for rows in reading.execute(in_batches).mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])


def revision_of(database: Database) -> str | None:
    """Return a database's schema revision, or None if it is empty.

    Raises `Unavailable` if it belongs to another program or a newer release.
    """
    with database.reading() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        if revision is None and set(inspect(connection).get_table_names()) - {"alembic_version"}:
            raise Unavailable(f"{database} belongs to another program. It has not been touched.")
    known = [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]
    if revision is not None and revision not in known:
        raise Unavailable(f"{database} was written by a newer release of Tableside. It has not been touched.")
    return revision


def _upgrade(database: Database, revision: str) -> None:
    """Run the migrations up to `revision` in one transaction, so that a failure changes nothing."""
    with database.connected() as connection:
        try:
            _begin(database, connection)
            config = _config()
            config.attributes["connection"] = connection
            command.upgrade(config, revision)
            if database.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise Unavailable("The migration would have left rows without their table, and was rolled back.")
            connection.commit()
        finally:
            connection.rollback()
            if database.is_sqlite:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")


def _begin(database: Database, connection: Connection) -> None:
    """Begin a migration's transaction, and take the lock that keeps other processes from migrating too.

    On SQLite this also turns foreign keys off, and the caller must turn them back on.
    """
    if database.is_sqlite:
        # A batch alter drops the old table, and its cascade would empty the children. This works only outside BEGIN.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


def _config() -> Config:
    """Return an Alembic configuration that points at our migration scripts."""
    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    return config
