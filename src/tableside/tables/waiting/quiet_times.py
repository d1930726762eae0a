"""Quiet time, when no deadline falls and no notification is sent. That is a seat's quiet hours, and the days off."""

from collections.abc import Container
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from tableside.tables.meta import TableMeta
from tableside.tables.seats.types import MINUTES_IN_A_DAY, Member, QuietHours

DEFAULT_HOURS = QuietHours(22 * 60, 8 * 60)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Seconds that a player gets after their quiet time has ended.
GRACE = 2 * 3600
# How many more seconds a deadline may move, in search of a time that suits all the seats on one wait.
_LONGEST_SEARCH = 86_400


class _Recurring(NamedTuple):
    """A stretch that begins `start` minutes after midnight on some weekdays, and lasts for `minutes` by the clock."""

    zone: ZoneInfo
    weekdays: Container[int]
    start: int
    minutes: int

    def end_if_within(self, moment: float) -> float | None:
        """Return when the stretch that includes a moment ends, or None if none includes it."""
        today = datetime.fromtimestamp(moment, self.zone).date()
        for day in (today, today - timedelta(days=1)):
            if day.weekday() in self.weekdays:
                began, ends = min(self._moments(day, self.start)), max(self._moments(day, self.start + self.minutes))
                if began <= moment < ends:
                    return ends
        return None

    def _moments(self, day: date, minutes: int) -> list[float]:
        """Return both readings of a local time. They differ only if the clocks skip or repeat it."""
        local = datetime.combine(day, time(), self.zone) + timedelta(minutes=minutes)
        return [local.replace(fold=fold).timestamp() for fold in (0, 1)]


@cache
def zone_names() -> tuple[str, ...]:
    """Return the IANA name of every time zone, in order."""
    # Some systems list their own settings as if they were zones.
    return tuple(sorted(available_timezones() - {"localtime", "Factory"}))


def _zone_named(name: str) -> ZoneInfo | None:
    """Return a time zone, or None if the name is empty or came from a server that knows a zone which this one lacks."""
    return ZoneInfo(name) if name and name in zone_names() else None


def hours_of(meta: TableMeta, member: Member) -> QuietHours:
    """Return a seat's quiet hours, which can be empty.

    Until it chooses, it has the default ones if its zone is known and deadlines are in hours or days, and otherwise
    none. Without deadlines, the table may well be playing together late in the evening, and would miss its
    notifications.
    """
    has_default = bool(member.zone) and meta.pace.kind in ("hours", "days")
    return member.quiet_hours or (DEFAULT_HOURS if has_default else QuietHours())


def _quiet_times(meta: TableMeta, seat: str) -> list[_Recurring]:
    """Return the table's days off and a seat's quiet hours, if there are any. Live play has neither."""
    found: list[_Recurring] = []
    if meta.pace.kind == "live":
        return found
    if meta.pace.days_off.days and (zone := _zone_named(meta.pace.days_off.zone)):
        found.append(_Recurring(zone, meta.pace.days_off.days, 0, MINUTES_IN_A_DAY))
    if (
        (member := meta.member(seat))
        and (hours := hours_of(meta, member)).minutes
        and (zone := _zone_named(member.zone))
    ):
        found.append(_Recurring(zone, range(7), hours.start, hours.minutes))
    return found


def _end_of(quiet: list[_Recurring], moment: float, limit: float = float("inf")) -> float:
    """Return the first time from `moment` on that is not quiet. The search stops once it has passed `limit`."""
    while moment <= limit and (ends := [end for one in quiet if (end := one.end_if_within(moment))]):
        moment = max(ends)
    return moment


def _moved_past(quiet: list[_Recurring], deadline: float, limit: float = float("inf")) -> float:
    """Move a deadline to `GRACE` after the quiet time that it falls in, until it falls in none or is past `limit`."""
    while deadline <= limit and (end := _end_of(quiet, deadline, limit)) > deadline:
        deadline = end + GRACE
    return deadline


def quiet_until(meta: TableMeta, seat: str, moment: float) -> float | None:
    """Return when a seat's quiet time ends, or None if `moment` is not in one."""
    end = _end_of(_quiet_times(meta, seat), moment)
    return end if end > moment else None


def moved_deadline(meta: TableMeta, deadline: float, asked_at: dict[str, float]) -> float:
    """Return a deadline, moved to `GRACE` after any quiet time that it falls in. It never moves earlier.

    `asked_at` gives the time at which each seat was asked. A seat that was asked in its quiet time also gets at least
    `GRACE` after that ends. If no time suits all the seats, the result is the latest that any of them would get alone.
    """
    latest, everyones = deadline, []
    for seat, asked in asked_at.items():
        everyones += (quiet := _quiet_times(meta, seat))
        # Someone whose notification is held back must still have time to answer once it comes.
        latest = max(latest, _moved_past(quiet, deadline), _moved_past(quiet, asked))
    limit = latest + _LONGEST_SEARCH
    for_all = _moved_past(everyones, latest, limit)
    return for_all if for_all <= limit else latest


def clock_time(minutes: int) -> str:
    """Write a number of minutes after midnight as a time, such as "22:00"."""
    return f"{minutes // 60:02}:{minutes % 60:02}"


def in_own_zone(meta: TableMeta, seat: str, moment: float) -> str:
    """Write a moment as a seat would read it, such as "Sat 16 Jan, 10:00 CET". It is in UTC if the seat has no zone."""
    member = meta.member(seat)
    return f"{datetime.fromtimestamp(moment, _zone_named(member.zone if member else '') or UTC):%a %d %b, %H:%M %Z}"
