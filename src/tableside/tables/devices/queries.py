"""What a person is shown of their own linked devices."""

from datetime import datetime

from msgspec import Struct

from tableside.engine.seats import Seat
from tableside.tables.persistence.draft import TableDraft, as_datetime


class DeviceView(Struct):
    """A device that has been linked to a seat with a code."""

    id: str
    name: str
    linked_at: datetime


def devices_of(table: TableDraft, seat: Seat) -> list[DeviceView]:
    """Return a seat's linked devices, oldest first."""
    # One id can have two tokens, since an installed app can start with a copy of its browser's cookies.
    latest = {one.id: one for one in table.meta.private.devices.get(seat.id, ())}
    return [DeviceView(one.id, one.name, as_datetime(one.linked_at)) for one in latest.values()]
