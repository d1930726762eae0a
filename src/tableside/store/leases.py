"""Leases, by which one of several server processes takes a job that only one may do."""

from typing import NamedTuple

from sqlalchemy import text

from tableside.store.database import Database

_HOLD = text(
    "INSERT INTO leases VALUES (:name, :holder, :until, :note) ON CONFLICT (name) DO UPDATE "
    "SET holder = excluded.holder, until = excluded.until, note = excluded.note "
    "WHERE leases.holder = excluded.holder OR leases.until <= :now"
)


class Lease(NamedTuple):
    """A row of `leases`. `note` is whatever its holder wants the other processes to know."""

    name: str
    holder: str
    until: float
    note: str


def hold(database: Database, lease: Lease, now: float) -> bool:
    """Store a lease, unless another holder's is still running. Return whether it was stored."""
    with database.writing() as connection:
        return connection.execute(_HOLD, {**lease._asdict(), "now": now}).rowcount == 1


def find(database: Database, name: str) -> Lease | None:
    """Return the lease with this name, or None. It may have run out, so check its `until`."""
    rows = database.read_directly("SELECT name, holder, until, note FROM leases WHERE name = ?", name)
    return next((Lease(*row) for row in rows), None)
