"""Finding the rows in text that has columns: a spreadsheet's cells, a CSV file or a Markdown table."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import pairwise

from tableside.engine import limits
from tableside.engine.text import quoted
from tableside.kit.random_tables.pasting.found import FoundRow, unreadable
from tableside.kit.random_tables.pasting.lines import follows
from tableside.kit.random_tables.ranges import read_range

Records = list[list[str]]

_DATE = re.compile(
    r"[0-9]{1,2}[-. ]+[^\W\d]{3,4}\.?(?:-[0-9]+)?|[^\W\d]{3}-[0-9]{1,2}|[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}"
)
_MOST_COLUMNS = 20
_RULE = re.compile(r"[\s:+=-]*")


def _range_in(cell: str) -> str:
    """Return the range that is a cell's whole text, or ""."""
    # A spreadsheet can be told to keep "2-4" from becoming a date with ' or ="…".
    text = re.sub(r"(?<=[0-9])\.0+$", "", cell[:40]).strip("*_`'=\"[](). :")
    return text if len(cell) <= 40 and read_range(text) else ""


def _split(text: str, delimiter: str) -> Records:
    """Split text into records of tidy cells, leaving out blank records, blank columns and rules such as `|---|`."""
    if delimiter == "|":
        records = [re.split(r"(?<!\\)\|", line) for line in text.split("\n")]
    else:
        try:
            records = list(csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True))
        except csv.Error:
            # Its quotation marks are part of the text, as when a row starts with speech.
            records = [line.split(delimiter) for line in text.split("\n")]
    tidy = [[" ".join(cell.split()) for cell in one] for one in records if not all(map(_RULE.fullmatch, one))]
    used = {at for record in tidy for at, cell in enumerate(record) if cell}
    # A title above a Markdown table has no empty cell before it.
    return [[cell for at, cell in enumerate(one) if at in used] if len(one) > 1 else one for one in tidy]


def _with_ranges_first(records: Records) -> Records:
    """If the first column has no ranges, and a later one has ranges that follow each other, move that to the front."""
    rows = [one for one in records if len(one) > 1]
    if len(rows) < 2 or sum(bool(_range_in(one[0])) for one in rows) * 2 >= len(rows):
        return records
    for at in range(1, min(len(rows[-1]), _MOST_COLUMNS)):
        ranges = [read_range(_range_in(one[at])) for one in rows if len(one) > at]
        if sum(follows(one, other) for one, other in pairwise(ranges)) >= max(2, len(rows) * 0.6 - 1):
            return [[*one[at : at + 1], *one[:at], *one[at + 1 :]] for one in records]
    return records


def read_records(text: str) -> tuple[Records, str] | None:
    """Return the records of text that is in columns, and its delimiter, or None if it is only lines.

    If the ranges are in a later column, that is moved to the front. Commas and semicolons count as delimiters only if
    most rows start with a range.
    """
    for delimiter in "\t|;,":
        if delimiter not in text:
            continue
        records = _split(re.sub(r"(?m)^[ \t]*\|", "", text) if delimiter == "|" else text, delimiter)
        records = _with_ranges_first(records)
        several = [one for one in records if len(one) > 1 and any(one[1:])]
        numbered = [one for one in several if _range_in(one[0]) or _DATE.fullmatch(one[0])]
        is_grid = delimiter in "\t|" and sum(bool(one[0]) for one in several) * 2 > len(records)
        others = [one for one in records if len(one) == 1 and re.match("[0-9]", one[0])]
        if is_grid or (numbered and len(numbered) * 2 >= len(several) and len(numbered) > len(others)):
            return records, delimiter
    return None


def _text_of(cells: Sequence[str], delimiter: str) -> str:
    """Join a row's cells into one text, such as "Wolf: grey; hungry". Empty cells are left out.

    If the delimiter is a comma or a semicolon, it was probably part of the text, and is put back between the cells.
    """
    first, *more = [one for one in cells if one] or [""]
    if not more:
        return first
    return (
        f"{first}{' ' if first.endswith(tuple('.!?:')) else ': '}{'; '.join(more)}"
        if delimiter in "\t|"
        else f"{delimiter} ".join([first, *more])
    )


def _with_one_range(records: Records) -> Records:
    """Merge the first two columns if they are each row's lowest and highest total."""
    ends = [one for one in records if len(one) > 2 and one[0].isdecimal() and one[1].isdecimal()]
    ranges = [read_range(f"{one[0]}-{one[1]}") for one in ends]
    is_whole = len(ends) == sum(bool(_range_in(one[0])) for one in records) > 1
    in_order = sum(follows(one, other) for one, other in pairwise(ranges))
    if not (
        is_whole and in_order * 2 >= len(ends) and all(one and (one.low or 0) <= (one.high or 0) for one in ranges)
    ):
        return records
    return [[f"{one[0]}-{one[1]}", *one[2:]] if _range_in(one[0]) else one for one in records]


def _without_columns(records: Records) -> Records:
    """Split records that hold several rows side by side, and return the rows of each column in turn.

    They are split only if the next column's ranges go on from the first's. Otherwise they are returned as they are.
    """
    rows = [one for one in records if _range_in(one[0])]
    last = read_range(_range_in(rows[-1][0])) if rows else None
    for at in range(2, min(len(rows[0]) - 1, _MOST_COLUMNS) if len(rows) > 1 else 0):
        right = [one[at:] for one in rows if any(one[at:])]
        is_column = len({_range_in(one[0]) for one in right} - {""}) == len(right) >= len(rows) // 2
        if is_column and follows(last, read_range(_range_in(right[0][0]))):
            return [*(one[:at] for one in records if any(one[:at])), *_without_columns(right)]
    return records


def record_rows(records: Records, delimiter: str) -> tuple[list[str], list[FoundRow], list[str]] | None:
    """Return the heading lines, the rows and any notes for the GM, or None if too few records start with a range.

    A record with no range continues the row before it, but a last one that looks like a footnote is left out with a
    note. Raises `Refusal` for a row whose range cannot be read.
    """
    starts = [at for at, one in enumerate(records) if len(one) > 1 and (_range_in(one[0]) or _DATE.fullmatch(one[0]))]
    if not starts or len(starts) * 2 < sum(bool(one[0]) and any(one[1:]) for one in records[starts[0] :]):
        return None
    heading, body = records[: starts[0]], _without_columns(_with_one_range(records[starts[0] :]))
    rows, notes = list[FoundRow](), list[str]()
    for record in (one for one in body if one not in heading[-2:]):
        if on := _range_in(record[0]):
            rows.append(FoundRow(on, _text_of(record[1:], delimiter)))
        elif _DATE.fullmatch(record[0]):
            raise unreadable(
                f"Row {len(rows) + 1} starts with the date {quoted(record[0])}. Spreadsheets turn a range such as 2-4 "
                "into a date. Format that column as plain text, and type its ranges again."
            )
        elif record[0] and any(record[1:]) and (delimiter in "\t|" or re.match("[0-9]", record[0])):
            raise unreadable(
                f"Row {len(rows) + 1}: {quoted(record[0])} is not a range. Write one such as 5, 2-4 or 11+."
            )
        elif record is body[-1] and record[0] and (len(record) > 1 or delimiter == "|"):
            notes.append(f"The text after the last row is left out: {quoted(record[0])}")
        elif len(rows[-1].text) <= limits.NOTES:
            rows[-1] = rows[-1]._replace(text=f"{rows[-1].text} {_text_of(record, delimiter)}".strip())
    return [" ".join(filter(None, one)) for one in heading], rows, notes


def as_lines(records: Records, delimiter: str) -> str:
    """Return records that have no ranges as a plain list, with a line for each."""
    return "\n".join(_text_of(one, delimiter) for one in records)
