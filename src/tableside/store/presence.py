"""The rows by which several server processes tell each other who is online. Each lasts only seconds."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import text

from tableside.store.database import Database
from tableside.store.schema import presence

_PUT = text(
    "INSERT INTO presence VALUES (:table_id, :seat, :activity, :name, :until) "
    "ON CONFLICT (table_id, seat, activity) DO UPDATE SET name = excluded.name, until = excluded.until"
)


class PresenceRow(NamedTuple):
    """A row of `presence`. It says that a seat is doing something, such as typing, until a time."""

    table_id: str
    seat: str
    activity: str
    name: str
    until: float


def exchange(database: Database, news: Collection[PresenceRow], now: float) -> list[PresenceRow]:
    """Store `news`, delete the expired rows, and return every row that is left, from every table and process.

    It writes only if there is something to store or delete.
    """
    if news:
        with database.writing() as connection:
            # In order, so that two processes cannot deadlock.
            connection.execute(_PUT, [row._asdict() for row in sorted(news)])
    rows = [PresenceRow(*row) for row in database.read_directly("SELECT * FROM presence")]
    if any(row.until <= now for row in rows):
        with database.writing() as connection:
            connection.execute(presence.delete().where(presence.c.until <= now))
    return [row for row in rows if row.until > now]
