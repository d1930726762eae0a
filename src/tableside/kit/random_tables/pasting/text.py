"""Reading a table from pasted text: its heading, its dice and its rows."""

import re
from collections.abc import Sequence

from tableside.dice import DiceError
from tableside.engine import limits
from tableside.engine.text import fold, quoted
from tableside.kit.random_tables.pasting import cells, lines
from tableside.kit.random_tables.pasting.found import FoundRow, FoundTable, check_size, unreadable
from tableside.kit.random_tables.ranges import chances_of, plain_digits, range_faults
from tableside.kit.random_tables.table_types import MOST_ROWS

_ONE_KIND = r"[0-9]{0,2}d(?:[0-9]{1,4}|%|f\b)"
_DICE = re.compile(rf"(?<![\w%]){_ONE_KIND}(?: ?\+ ?{_ONE_KIND})*(?:[-+][0-9]{{1,2}}(?![\w-]))?(?!\w)", re.IGNORECASE)
# Words that name a column, and so are no title.
_COLUMN_NAME = re.compile(
    r"(?:\W|\b(?:roll|dice|die|range|results?|text|details|on|an?|for|to|table|min|max|from)\b)*", re.IGNORECASE
)
_MOST_LINES = 20 * MOST_ROWS


def read_text(text: str, name: str) -> FoundTable:
    """Return the table in some pasted text. Raises `Refusal` if it has no rows or too many, or a range cannot be read.

    `name` is what the GM calls the table, and serves only to recognize a title line. The result's name comes from the
    text, and can be empty.
    """
    check_size(text.count("\n") * MOST_ROWS // _MOST_LINES)
    found = None
    if grid := cells.read_records(text):
        found, text = cells.record_rows(*grid), cells.as_lines(*grid)
    if found is None:
        all_lines = lines.read_lines(text)
        found = lines.numbered_rows(all_lines) if lines.are_numbered(all_lines) else _plain_list(all_lines, name)
    heading, rows, notes = found
    check_size(len(rows))
    if not rows:
        raise unreadable("There are no rows here. Put each row on a line of its own, such as “2-4 Wolves”.")
    if len(heading) > 2:
        notes.append(f"The {len(heading)} lines before the first row are read as a heading, from {quoted(heading[0])}.")
    return FoundTable(rows, _title_in(heading), _dice_in(heading, rows), notes=tuple(notes))


def _plain_list(all_lines: Sequence[lines.PastedLine], name: str) -> tuple[list[str], list[FoundRow], list[str]]:
    """Return the heading lines, the rows and no notes, for a list that has no ranges."""
    bullets = [at for at, one in enumerate(all_lines) if one.has_bullet]
    count = bullets[0] if len(bullets) * 2 > len(all_lines) else 0
    while count < min(3, len(all_lines) - 1, *bullets[:1]) and _is_heading(
        all_lines[count].text, len(all_lines) - count - 1, name
    ):
        count += 1
    return [one.text for one in all_lines[:count]], lines.plain_rows(all_lines[count:]), []


def _is_heading(line: str, rows_after: int, name: str) -> bool:
    """Whether one of the first lines of a plain list is a heading. "d6 Weather" is one, but "1d6 wolves" is a row."""
    if line.startswith("#") or line.endswith(":") or fold(line) == fold(name):
        return True
    line = line.strip("*_")
    if "[[" in line or not (dice := _DICE.search(line)):
        return fold(line) in ("result", "results", "text")
    before, after = line[: dice.start()], line[dice.end() :]
    if _COLUMN_NAME.fullmatch(before + after) or re.match(r"roll\b", line, re.IGNORECASE):
        return True
    is_bare = dice[0][0] in "dD"
    if not before and is_bare and after.strip(" :-")[:1].isupper():
        return True
    is_count = dice[0][0].isdecimal() and not before and after.strip()[:1].islower()
    return not is_count and _count_totals(dice[0]) == rows_after


def _count_totals(dice: str) -> int:
    """Return how many different totals some dice can give, or 0 if a table cannot use them."""
    try:
        return len(chances_of(dice))
    except DiceError:
        return 0


def _dice_in(heading: Sequence[str], rows: Sequence[FoundRow]) -> str:
    """Return the dice that a heading gives, or "". Dice that fit the rows are preferred.

    If none fit, dice count only if they are in a short line of the heading.
    """
    lately = [plain_digits(line[:500]) for line in reversed(heading[-10:])]
    named = [(found[0].replace(" ", "").lower(), line) for line in lately for found in _DICE.finditer(line)][:10]
    ranges = [one.on for one in rows if one.on]
    for dice, _ in named:
        count = _count_totals(dice)
        if count and (not any(range_faults(dice, ranges)) if ranges else count == len(rows)):
            return dice
    # Dice in a sentence may be about something else, but those in a short heading are the table's.
    return next((dice for dice, line in named if len(line.split()) <= 6), "")


def _title_in(heading: Sequence[str]) -> str:
    """Return the first line of a heading without its dice, or "" if it only names columns or is too long for a name."""
    title = _DICE.sub("", heading[0][:500]).replace("`dice: `", "") if heading else ""
    title = re.sub(r"\(\W*(?:roll)?\W*\)", "", title, flags=re.IGNORECASE).strip("#*_:–—- ")
    return "" if _COLUMN_NAME.fullmatch(title) or len(title) > limits.NAME else _once(" ".join(title.split()))


def _once(title: str) -> str:
    """Return a title without its repeats. A table that is printed in columns has its title above each."""
    return re.sub(r"^(.+?)(?: \1)+$", r"\1", title)
