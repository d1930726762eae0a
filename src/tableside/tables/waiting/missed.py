"""The deadlines that a seat has missed, for its push notifications and its summary."""

from msgspec.structs import replace

from tableside.engine.log import seen_by
from tableside.engine.private_text import veil
from tableside.engine.seats import Seat
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.waiting.types import MissedDeadline

MAX_KEPT = 10


def record(table: TableDraft, seat: str, deadline: MissedDeadline) -> None:
    """Add a missed deadline to a seat's list, which keeps only the last `MAX_KEPT`. This notifies nobody."""
    missed = table.meta.private.missed
    missed[seat] = [*missed.get(seat, ()), deadline][-MAX_KEPT:]


def missed_by(table: TableDraft, seat: Seat, after: int = 0) -> list[MissedDeadline]:
    """Return what a seat has missed after an entry, newest first and ready to show. What was undone is left out."""
    stored = [one for one in reversed(table.meta.private.missed.get(seat.id, ())) if one.seq > after]
    if not stored:
        return []
    entries, context = seen_by(table.entries([one.seq for one in stored]), seat), table.context(seat)
    standing = {entry.seq for entry in entries if not all(line.struck_by for line in entry.lines)}
    return [replace(one, text=veil(context.reveal(one.text))) for one in stored if one.seq in standing]
