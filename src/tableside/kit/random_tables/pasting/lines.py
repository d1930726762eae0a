"""Finding the rows in lines of text, as they are typed or copied from a book: numbered or not, and often wrapped."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tableside.engine import limits
from tableside.engine.text import quoted
from tableside.kit.random_tables.pasting.found import FoundRow
from tableside.kit.random_tables.ranges import RANGE, Range, plain_digits, read_range, written

_BULLET = re.compile(r"\s*(?:[-*+–—] +|[•·▪◦●■‣⁃] *)")
_ROW_START = re.compile(
    rf"[\[(*_]{{0,2}}(?P<range>{RANGE})"
    r"(?P<mark>[*_]*[.):\]][*_]*(?![0-9])|[*_]+| *[-:=|→] +|(?=\s|$))\s*(?:[-:=|→] +)?",
    re.IGNORECASE,
)
_TWO_NUMBERS = re.compile(r"([0-9]{1,3})(?:, ?| or | & |/)([0-9]{1,3})(?=[\s.:)]|$)")
# A line that ends so is surely continued on the next.
_LEFT_HANGING = re.compile(r"(?:[,(&-]|\b(?:a|an|the|of|with|and|or|by|for|to|from|about|in|on|at|are|is|worth))$")
_FINISHED = re.compile(r"[.!?…][\"'”’)]*$")
# A shorter line than this was not wrapped by a page's margin.
_NARROWEST_COLUMN = 24


class PastedLine(NamedTuple):
    """A line that is not blank. If it starts with a range, `rest` is the text after it."""

    text: str
    is_after_blank: bool
    is_indented: bool
    has_bullet: bool
    range: Range | None
    on: str
    # The range is followed by punctuation, as in "3." or "3:".
    is_marked: bool
    rest: str


def read_lines(text: str) -> list[PastedLine]:
    """Return the lines that are not blank or mere rules, each with any range that it starts with."""
    lines, is_after_blank = [], False
    for raw in text.split("\n"):
        if not re.search(r"[^\s=_*~|:+–—-]", raw):
            is_after_blank = True
            continue
        bullet = _BULLET.match(raw)
        body = " ".join(raw[bullet.end() if bullet else 0 :].split())
        on, is_marked, rest = _split_range(body)
        lines.append(
            PastedLine(body, is_after_blank, raw[0].isspace(), bool(bullet), read_range(on), on, is_marked, rest)
        )
        is_after_blank = False
    return lines


def _split_range(body: str) -> tuple[str, bool, str]:
    """Return a line's range or "", whether punctuation follows it, and the rest of the line."""
    # Each character stays in its place, so that the rest keeps its own dashes.
    start = "".join(plain if len(plain := plain_digits(one)) == 1 else one for one in body[:40])
    pair = _TWO_NUMBERS.match(start)
    if pair and int(pair[2]) == int(pair[1]) + 1:
        start = f"{pair[1]}-{pair[2]}".ljust(pair.end()) + start[pair.end() :]
    found = _ROW_START.match(start)
    return (found["range"], bool(found["mark"]), body[found.end() :].strip()) if found else ("", False, body)


def _is_just_after(one: Range | None, other: Range | None) -> bool:
    """Whether `other` starts just after `one` ends. On d66, 21 comes just after 16."""
    if not (one and other) or (high := one.high) is None or (low := other.low) is None:
        return False
    return low == high + 1 or (low == 0 and high in (9, 99)) or (high % 10 in (4, 6, 8) and low == high // 10 * 10 + 11)


def follows(one: Range | None, other: Range | None) -> bool:
    """Whether one range starts just after another ends, or ends just before it starts."""
    return _is_just_after(one, other) or _is_just_after(other, one)


def are_numbered(lines: Sequence[PastedLine]) -> bool:
    """Whether lines are rows with ranges, and not a plain list in which some items start with a number."""
    starts = [one for one in lines if one.range]
    if not starts or (len(starts) == len(lines) > 1 and {one.on for one in starts} == {"1"}):
        return False
    in_order = sum(follows(one.range, other.range) for one, other in pairwise(starts))
    evident = sum(one.is_marked or not one.on.isdecimal() or not one.rest[:1].islower() for one in starts)
    if len(starts) == 1:
        is_alone = len(lines) == 1 or (lines[1] is starts[0] and re.search(r"(?i)^[0-9]*d[0-9%]+$", lines[0].text))
        return bool(is_alone) and not starts[0].on.isdecimal()
    if len(starts) * 2 <= len(lines) and not in_order:
        return evident == len(starts) and lines.index(starts[0]) < 2
    is_from_one = starts[0].range is not None and starts[0].range.low == 1
    is_most = len(starts) * 2 > len(lines) or is_from_one
    return evident * 2 >= len(starts) or (is_most and in_order * 2 >= len(starts) - 1)


def _looks_wrapped(before: PastedLine, width: int) -> bool:
    """Whether a line seems to go on in the next one. `width` is the length of the longest line."""
    is_long = len(before.text) >= max(_NARROWEST_COLUMN, width * 0.6)
    return bool(_LEFT_HANGING.search(before.text)) or (is_long and not _FINISHED.search(before.text))


def _continues(line: PastedLine, before: PastedLine, row: PastedLine, later: Sequence[PastedLine], width: int) -> bool:
    """Whether a line that starts with a number is only the wrapped text of `row`, as "10 feet away" would be.

    `later` are the next few lines that start with a range.
    """
    if line.is_marked or line.is_after_blank or not line.on.isdecimal():
        return False
    is_next_later = any(follows(row.range, one.range) and one.range != row.range for one in later)
    if later and _is_just_after(row.range, later[0].range) and _is_just_after(line.range, row.range):
        # The rows count upwards, and this number goes back, as "1 in 6" does after row 2.
        return _looks_wrapped(before, width)
    if follows(row.range, line.range):
        # It has the next row's number, so it is that row unless a later line has the number too.
        is_next_later = bool(later) and later[0].range is not None and later[0].range[0] == int(line.on)
        return is_next_later and _looks_wrapped(before, width)
    is_in_order = bool(later) and follows(line.range, later[0].range) and not is_next_later
    return not is_in_order and (not before.rest or line.is_indented or _looks_wrapped(before, width))


def _is_page_number(line: PastedLine, row: PastedLine, after: Sequence[PastedLine]) -> bool:
    """Whether a line is only a number that does not fit between `row` and the line `after` it, if there is one."""
    is_in_the_way = all(follows(row.range, one.range) for one in after)
    return line.text.isdecimal() and not follows(row.range, line.range) and is_in_the_way


def _joined(text: str, more: str) -> str:
    """Join a wrapped line to the text before it, mending a word that a hyphen has split.

    If the text is already too long for a row, the line is usually dropped.
    """
    if re.search(r"[^\W\d][-\u00ad]$", text[-2:]) and more[:1].islower():
        return text[:-1] + more
    # A row that is already too long will be refused, and need not grow.
    return f"{text} {more}".strip() if len(text) <= limits.NOTES else text


def numbered_rows(lines: Sequence[PastedLine]) -> tuple[list[str], list[FoundRow], list[str]]:
    """Return the heading lines, the rows and any notes for the GM. The lines must pass `are_numbered`.

    Wrapped lines are joined, and rows that were printed side by side are split. Page numbers, and text after a blank
    line that follows the last row, are left out with a note.
    """
    first = next(at for at, one in enumerate(lines) if one.range)
    heading, width = [one.text for one in lines[:first]], max(len(one.text) for one in lines)
    starts = [at for at, one in enumerate(lines) if one.range]
    later = {at: [lines[other] for other in starts[number + 1 : number + 4]] for number, at in enumerate(starts)}
    rows, row, notes = [FoundRow(lines[first].on, lines[first].rest)], lines[first], []
    for at in range(first + 1, len(lines)):
        line = lines[at]
        if line.range and not _continues(line, lines[at - 1], row, later[at], width):
            if _is_page_number(line, row, lines[at + 1 : at + 2]):
                notes.append(f"The line {quoted(line.text)} looks like a page number, and is left out.")
                continue
            rows.append(FoundRow(line.on, line.rest))
            row = line
        elif at > starts[-1] and line.is_after_blank and rows[-1].text:
            notes.append(f"The text after the last row is left out: {quoted(line.text)}")
            break
        elif line.text not in heading[-2:]:
            rows[-1] = rows[-1]._replace(text=_joined(rows[-1].text, line.text))
    return heading, _without_columns(rows), notes


def _without_columns(rows: list[FoundRow]) -> list[FoundRow]:
    """Split rows that a page has printed side by side, as in "1 Ash 4 Elm", "2 Oak 5 Fir" and "3 Yew 6 Box".

    If they do not follow that pattern, they are returned as they are.
    """
    ranges = [read_range(one.on) for one in rows]
    if len(rows) < 3 or not ranges[-1] or ranges[-1].high is None:
        return rows
    left, right, low = [], list[FoundRow](), ranges[-1].high + 1
    for row in rows:
        found = re.search(rf" (0*{low}(?: ?[-–—] ?[0-9]{{1,4}})?{'|00' * (low == 100)})[.):]? +(?=\S)", row.text)
        if not (found and (span := read_range(found[1])) and span.high is not None):
            # The last column can be a row shorter.
            if row is not rows[-1] or len(right) < 3:
                return rows
            left.append(row)
            continue
        left.append(row._replace(text=row.text[: found.start()]))
        right.append(FoundRow(written(low, span.high or low), row.text[found.end() :]))
        low = (span.high or low) + 1
    return [*left, *_without_columns(right)]


def plain_rows(lines: Sequence[PastedLine]) -> list[FoundRow]:
    """Return a row for each line of a plain list, joining lines that have been wrapped."""
    width, rows = max((len(one.text) for one in lines), default=0), list[str]()
    has_bullets = bool(lines) and lines[0].has_bullet
    # Markdown lets every item of a numbered list be "1.".
    is_all_ones = all(one.on == "1" and one.is_marked for one in lines)
    for at, line in enumerate(lines):
        is_lower = line.text[:1].islower() and lines[0].text[:1].isupper()
        is_wrapped = (line.is_indented and not lines[0].is_indented) or (
            is_lower and _looks_wrapped(lines[at - 1], width)
        )
        if at and not (line.is_after_blank or line.has_bullet) and (has_bullets or is_wrapped):
            rows[-1] = _joined(rows[-1], line.text)
        else:
            rows.append(line.rest if is_all_ones else line.text)
    return [FoundRow("", text) for text in rows]
