"""New SQLite databases for tests. Copying a migrated database is much quicker than migrating an empty one."""

import sqlite3
from contextlib import closing
from functools import cache
from unittest import mock

from tableside.store import migrating
from tableside.store.database import MEMORY, Database
from tableside.tables import Tables


@cache
def _template():
    database = Database(MEMORY)
    migrating.migrate(database, backups=None)
    return database


def _copy_template_to(target):
    with _template().connected() as source:
        source.connection.driver_connection.backup(target)


def write_template(path):
    """Create a database file that has today's schema and no game tables."""
    with closing(sqlite3.connect(path)) as target:
        _copy_template_to(target)


def tables_in_memory(dice, clock):
    """Return a service whose database is in memory, and has today's schema and no game tables."""
    with mock.patch.object(migrating, "migrate", return_value=None):
        tables = Tables(MEMORY, dice, clock)
    with tables._storage.database.connected() as target:
        _copy_template_to(target.connection.driver_connection)
    return tables
