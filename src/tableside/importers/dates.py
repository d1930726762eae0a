"""Reading a column of dates, as forums and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from tableside.engine.errors import Refusal
from tableside.engine.text import normalized, quoted
from tableside.importers.options import DateOrder, Unclear

# Three numbers whose order depends on the country. A date that starts with a whole year is never in doubt.
_NUMBERS = re.compile(r"(?<![0-9:./-])([0-9]{1,2})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9:])\.?")
# The positions of the year, the month and the day.
_ORDERS: dict[DateOrder, tuple[int, int, int]] = {
    "day-first": (2, 1, 0),
    "month-first": (2, 0, 1),
    "year-first": (0, 1, 2),
}
_UNIX_TIME = re.compile(r"([0-9]{9,10})(?:[0-9]{3}|[.,][0-9]+)?")
_SPREADSHEET_DAYS = re.compile(r"[2-7][0-9]{4}(?:[.,][0-9]+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_DOTTED_TIME = re.compile(r"(?<= )([0-9]{1,2})\.([0-9]{2})(?:\.([0-9]{2}))?$")
# dateutil takes "GMT+2" to be two hours behind.
_BEFORE_AN_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+][0-9])| \([^()]*\)$")
_ZONE_HOURS = {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# dateutil fills in what a date lacks from this one, so its year shows that the text had none.
_NO_DATE = datetime(4, 1, 1)


def zone_named(name: str) -> tzinfo:
    """Return the time zone with a name such as "Europe/Paris", or UTC for an empty name. Raises `Refusal`."""
    try:
        return ZoneInfo(name) if name else UTC
    except (LookupError, ValueError, OSError):
        raise Refusal(f"There is no time zone {quoted(name)}. Give one such as Europe/Paris.", "time_zone") from None


def read_dates(cells: Sequence[str], order: DateOrder, file: str) -> list[datetime | None]:
    """Return the time in each cell of a column, or None where there is none. Some may lack a time zone.

    One order of day and month holds for the whole column. Raises `Unclear` if `order` is empty and the dates do not
    show it, and `Refusal` if they contradict each other or `order`.
    """
    cells = [" ".join(normalized("NFKC", cell[:100]).split()).lstrip("'") for cell in cells]
    chosen = _order_of([found for cell in cells if (found := _NUMBERS.search(cell))], order, file)
    return [_read(cell, chosen) for cell in cells]


def _order_of(dates: list[re.Match[str]], given: DateOrder, file: str) -> DateOrder:
    """Return the order in which all of these dates can be read. Dates that fit no order are ignored.

    Raises `Unclear` if several orders fit and give different days, and `Refusal` if none fits or `given` does not.
    """
    possible, examples = [given] if given else list(_ORDERS), list[str]()
    for found in dates:
        fitting = [order for order in _ORDERS if _as_date(found, order)]
        # A date that is wrong in every order is only left out.
        if fitting and (left := [order for order in possible if order in fitting]) != possible:
            if not left:
                cause = f"is not {given}" if given else f"is not in the same order as {quoted(examples[-1])}"
                advice = "Write the dates in one way, such as 2024-03-25."
                raise Refusal(f"In {quoted(file)}, the date {quoted(found[0])} {cause}. {advice}", "date_order")
            possible = left
            examples.append(found[0])
    for found in dates:
        readings = {order: day for order in possible if (day := _as_date(found, order))}
        if len(set(readings.values())) > 1:
            choices: dict[str, str] = {order: f"{day.day} {day:%B %Y}" for order, day in readings.items()}
            raise Unclear(f"Which date is {quoted(found[0])} in {quoted(file)}?", "date_order", choices)
    return possible[0]


def _as_date(found: re.Match[str], order: DateOrder) -> date | None:
    """Return the date that three numbers make in an order, or None if they make none."""
    if order == "year-first" and (found[2], len(found[1]), len(found[4])) != ("-", 2, 2):
        return None
    year, month, day = (int(found.group(1, 3, 4)[at]) for at in _ORDERS[order])
    try:
        return date(year if year > 99 else year + (1900 if year >= 70 else 2000), month, day)
    except ValueError:
        return None


def _read(cell: str, order: DateOrder) -> datetime | None:
    """Return the time in a cell, or None. It reads a date with a year, a Unix time or a spreadsheet's day number."""
    if seconds := _UNIX_TIME.fullmatch(cell):
        return datetime.fromtimestamp(int(seconds[1]), UTC)
    if _SPREADSHEET_DAYS.fullmatch(cell):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86_400))
    if found := _NUMBERS.search(cell):
        if (day := _as_date(found, order)) is None:
            return None
        cell = f"{day} {cell[: found.start()]} {cell[found.end() :].lstrip(' ,-')}".strip()
    cell = _DOTTED_TIME.sub(lambda time: ":".join(filter(None, time.groups())), _BEFORE_AN_OFFSET.sub("", cell))
    try:
        moment = parser.parse(cell, default=_NO_DATE, tzinfos=_offset)
        # This raises for an offset of more than a day.
        moment.utcoffset()
    except (ValueError, ArithmeticError):
        return None
    return None if moment.year == _NO_DATE.year else moment


def _offset(name: str | None, seconds: int | None) -> int | None:
    """Return the offset from UTC in `seconds` if there is one, or else that of a zone's `name`, such as "CET".

    With neither, return None. Raises `ValueError` for an unknown name.
    """
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3_600
