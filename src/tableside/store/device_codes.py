"""The rows of the codes that link devices. They belong to the whole server, since one code covers many tables."""

from typing import NamedTuple

from sqlalchemy import select, text

from tableside.store.database import Database
from tableside.store.schema import device_codes, offered_seats

_ADD_CODE = text(
    "INSERT INTO device_codes VALUES (:id, :code_hash, :expires, :used_by, :device_id, :device_name) "
    "ON CONFLICT DO NOTHING"
)
_ADD_OFFER = text(
    "INSERT INTO offered_seats VALUES (:code_id, :table_id, :token_hashes, :is_collected) ON CONFLICT DO NOTHING"
)


class CodeRow(NamedTuple):
    """A row of `device_codes`."""

    id: str
    code_hash: str
    expires: float
    used_by: str = ""
    device_id: str = ""
    device_name: str = ""


class OfferRow(NamedTuple):
    """A row of `offered_seats`."""

    code_id: str
    table_id: str
    token_hashes: str
    is_collected: bool = False


def add(database: Database, code: CodeRow, expired_before: float) -> bool:
    """Store a code, and delete those that expired before a time. Return False if its id or its hash is taken."""
    with database.writing() as connection:
        connection.execute(device_codes.delete().where(device_codes.c.expires < expired_before))
        return connection.execute(_ADD_CODE, code._asdict()).rowcount == 1


def find(database: Database, **values: str) -> CodeRow | None:
    """Return the newest code whose columns have these values, or None. It can be one that is used or has expired."""
    query = select(device_codes).filter_by(**values).order_by(device_codes.c.expires.desc())
    with database.connected() as connection:
        row = connection.execute(query).first()
    return CodeRow(*row) if row else None


def use(database: Database, code: CodeRow) -> bool:
    """Store `code`, with who has used it, and return True. Repeating the same request succeeds too.

    Returns False, and stores nothing, if the code is gone or another request has used it. This does not check whether
    it has expired.
    """
    is_free = device_codes.c.used_by.in_(["", code.used_by])
    change = device_codes.update().where(device_codes.c.id == code.id, is_free).values(code._asdict())
    with database.writing() as connection:
        return connection.execute(change).rowcount == 1


def add_offer(database: Database, offer: OfferRow) -> None:
    """Store the seats that a code gives at a table, unless it already gives some there."""
    with database.writing() as connection:
        connection.execute(_ADD_OFFER, offer._asdict())


def offers(database: Database, code_id: str) -> dict[str, OfferRow]:
    """Return what a code gives at each table, by the table's id."""
    query = select(offered_seats).filter_by(code_id=code_id).order_by(offered_seats.c.table_id)
    with database.connected() as connection:
        return {row.table_id: OfferRow(*row) for row in connection.execute(query)}


def mark_collected(database: Database, offer: OfferRow) -> None:
    """Record that the seats which a code gives at one table have been collected. The row is kept."""
    change = offered_seats.update().filter_by(code_id=offer.code_id, table_id=offer.table_id).values(is_collected=True)
    with database.writing() as connection:
        connection.execute(change)
