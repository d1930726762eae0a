"""Who has a table's page open, and who is typing. It is kept in memory, and several processes exchange it."""

import time
from collections.abc import Callable, Iterable

from msgspec import Struct

from tableside.engine.seats import Seat
from tableside.tables import PresenceRow

# Seconds. A page is counted again at each heartbeat, so changing thread or polling never makes a dot flicker.
ONLINE_FOR = 20
# Seconds. While someone types, their page says so more often than this.
TYPING_FOR = 6
# Seconds that pass before an activity is extended, so that a busy table gives the processes little to exchange.
EXTEND_AFTER = 1
UNNAMED = "Someone"

# Someone who has walked away from an open page is online, but not looking.
_ONLINE, _LOOKING = "online", "looking"


class Others(Struct):
    """The names of the other people who are online, and of those who are typing in the reader's thread."""

    online: list[str]
    typing: list[str]


class Presence:
    """The people at every table. Being online belongs to no thread, so it cannot reveal a private one."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.clock = clock
        # The rows of each table, by seat id and activity.
        self._tables: dict[str, dict[tuple[str, str], PresenceRow]] = {}
        # The rows that this process has noted, and has not yet shared.
        self._news: dict[tuple[str, str, str], PresenceRow] = {}

    def note_online(self, table: str, seat: Seat, is_looking: bool = True) -> bool:
        """Count a seat as online for a while, and return whether that is news to the others.

        With `is_looking`, it also counts as looking for a while. Without it, any earlier count runs out by itself.
        """
        was = self._current(table, seat.id, _ONLINE)
        for activity in [_ONLINE, _LOOKING] if is_looking else [_ONLINE]:
            self._note(PresenceRow(table, seat.id, activity, seat.name, self.clock() + ONLINE_FOR))
        return was is None or was.name != seat.name

    def note_typing(self, table: str, seat: Seat, thread: str, is_typing: bool) -> None:
        """Count a seat as typing in a thread for a while, or stop counting it."""
        until = self.clock() + TYPING_FOR if is_typing else 0
        self._note(PresenceRow(table, seat.id, _typing_in(thread), seat.name, until))

    def is_looking(self, table: str, seat_id: str) -> bool:
        """Whether a seat has the table on screen, and has used that page in the last minutes. Any thread may ask."""
        return self._current(table, seat_id, _LOOKING) is not None

    def seen_by(self, table: str, seat: Seat, thread: str | None, seats: int) -> Others:
        """Return what a seat is shown. `thread` is the one that its page is on, or None if that is closed to it.

        Someone who is the only other one there is not named, or an anonymous pause could only be theirs. That hides
        nothing at a table with only two `seats`.
        """
        now, rows = self.clock(), self._tables.get(table, {}).values()
        others = sorted((row for row in rows if row.seat != seat.id and row.until > now), key=_joining_order)
        online = [row for row in others if row.activity == _ONLINE]
        typing = [row for row in others if thread and row.activity == _typing_in(thread)]
        if seats > 2 and len({row.seat for row in online + typing}) == 1:
            return Others([UNNAMED] * len(online), [UNNAMED] * len(typing))
        return Others([row.name for row in online], [row.name for row in typing])

    def rows(self) -> list[PresenceRow]:
        """Return every row that this process knows, including expired ones that `replace` has not dropped yet."""
        return [row for rows in self._tables.values() for row in rows.values()]

    def take_news(self) -> list[PresenceRow]:
        """Return the rows that this process has noted since the last call."""
        news, self._news = self._news, {}
        return list(news.values())

    def replace(self, rows: Iterable[PresenceRow]) -> set[str]:
        """Keep only these rows and any news, without what has expired. Return the tables whose people have changed."""
        now, before = self.clock(), self._tables
        tables: dict[str, dict[tuple[str, str], PresenceRow]] = {}
        for row in ({row[:3]: row for row in rows} | self._news).values():
            if row.until > now:
                tables.setdefault(row.table_id, {})[row.seat, row.activity] = row
        self._tables = tables
        return {id for id in {*before, *tables} if before.get(id, {}).keys() != tables.get(id, {}).keys()}

    def _current(self, table: str, seat_id: str, activity: str) -> PresenceRow | None:
        """Return the row for a seat's activity, or None if there is none or it has expired."""
        row = self._tables.get(table, {}).get((seat_id, activity))
        return row if row and row.until > self.clock() else None

    def _note(self, row: PresenceRow) -> None:
        """Store a row and queue it for the other processes, unless it would barely change the current one."""
        was = self._current(row.table_id, row.seat, row.activity)
        if not (was and was.name == row.name and abs(row.until - was.until) < EXTEND_AFTER):
            self._tables.setdefault(row.table_id, {})[row.seat, row.activity] = row
            self._news[row.table_id, row.seat, row.activity] = row


def _typing_in(thread: str) -> str:
    """Return the name of the activity that a row has while its seat is typing in this thread."""
    return f"typing in {thread}"


def _joining_order(row: PresenceRow) -> tuple[int, str]:
    """Return a sort key that orders rows by seat number, so that "s2" comes before "s10"."""
    return len(row.seat), row.seat
