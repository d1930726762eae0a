"""The dice of a random table and the ranges of its rows, such as `2-4`, `96-00` and `11+`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from tableside.dice import DiceError, parse
from tableside.dice.scanner import TIDY
from tableside.engine.spreads import totals_of
from tableside.engine.text import normalized

MOST_TOTALS = 10_000
# The sides of the dice that people own.
REAL_SIDES = (2, 3, 4, 6, 8, 10, 12, 20, 100)

_NUMBER = "-?[0-9]{1,5}"
RANGE = (
    rf"(?:(?P<low>{_NUMBER}) ?(?:--?|to|\.\.\.?|…|~) ?(?P<high>{_NUMBER})"
    rf"|(?P<least>{_NUMBER}) ?(?:\+|(?:or|and) (?:more|higher|above|over|up)\b)|(?:>=|≥) ?(?P<from>{_NUMBER})"
    rf"|(?P<most>{_NUMBER})(?:-(?![^\s.:)|])| (?:or|and) (?:less|lower|below|under|fewer)\b)"
    rf"|(?:<=|≤) ?(?P<to>{_NUMBER})|(?P<only>{_NUMBER}))"
)
"""A pattern for a row's range, in text that has plain digits and hyphens."""
_RANGE = re.compile(RANGE, re.IGNORECASE)
_DIGIT_DICE = re.compile(r"1?d(44|66|88|666)")
_PERCENTILE = re.compile("1?d(?:%|00)|%")
# When several kinds of dice fit the ranges, a book most likely means the first of these.
_LIKELY_SIDES = (6, 10, 8, 4, 12, 20, 100, 3, 2)


class Range(NamedTuple):
    """The lowest and the highest total of a row. An open end, as in `11+`, is None."""

    low: int | None
    high: int | None

    def among(self, totals: Mapping[int, Fraction]) -> list[int]:
        """Return those of some possible totals that the range covers. On a d10 or a d100, 0 is the highest total."""
        first, last = min(totals), max(totals)
        low, high = first if self.low is None else self.low, last if self.high is None else self.high
        found = [total for total in range(max(low, first), min(high, last) + 1) if total in totals]
        return [*found, last] if self.low == 0 and first == 1 and last in (10, 100, 1000) and high < last else found


def plain_digits(text: str) -> str:
    """Return text with plain digits, hyphens and spaces in place of their typographic forms."""
    return normalized("NFKC", text).translate(TIDY)


@lru_cache(maxsize=4096)
def read_range(text: str) -> Range | None:
    """Return the range that some text spells, or None if it is not a range. `96-00` runs to 100.

    One that runs backwards, such as `6-4`, is returned as it is written.
    """
    if not (found := _RANGE.fullmatch(" ".join(plain_digits(text).split()))):
        return None
    ends = {name: int(number) for name, number in found.groupdict().items() if number}
    low = next((ends[name] for name in ("low", "least", "from", "only") if name in ends), None)
    high = next((ends[name] for name in ("high", "most", "to", "only") if name in ends), None)
    if low and low > 0 and high == 0:
        high = 10 ** max(len(found["high"]), len(str(low)))
    return Range(low, high)


def written(low: int, high: int) -> str:
    """Write a range as a pack does: "2-4", or "5" if it has only one total, or "-2 to 1" if it starts below 0."""
    return str(low) if low == high else f"{low} to {high}" if low < 0 else f"{low}-{high}"


def notation(dice: str) -> str:
    """Return a table's dice in ordinary notation. In a table, d66 is two d6 that are read as digits."""
    short = plain_digits(dice).replace(" ", "").lower()
    if found := _DIGIT_DICE.fullmatch(short):
        places = reversed(list(enumerate(found[1])))
        return "+".join(f"1d{sides}*{10**place}" if place else f"1d{sides}" for place, sides in places)
    return "1d100" if _PERCENTILE.fullmatch(short) else dice


@lru_cache(maxsize=256)
def chances_of(dice: str) -> dict[int, Fraction]:
    """Return the chance of each total of a table's dice, lowest first. The result is cached, so do not change it.

    Raises `DiceError` if the text is not one roll, has an @name, or has too many totals.
    """
    text = notation(dice)
    if "@" in text:
        raise DiceError("A table is rolled with no character, so its dice cannot have an @name.")
    if len(parse(text)) > 1 or "d" not in text.lower():
        raise DiceError("Write one roll, such as d20, 2d6 or d66.")
    spread = totals_of(text)
    if not spread.is_exact or max(spread.chances) - min(spread.chances) >= MOST_TOTALS:
        raise DiceError("These dice have too many totals for a table. Write simpler ones, such as d100.")
    return dict(sorted(spread.chances.items()))


def dice_for(ranges: Sequence[Range]) -> str:
    """Return the dice that a table with these ranges most likely uses, such as "2d6" if they run from 2 to 12.

    There must be at least one range. If no usual dice fit, it makes up one die, such as "1d7".
    """
    ends = [end for one in ranges for end in one if end is not None]
    low, high = min(ends), max(ends)
    is_open_below, is_open_above = (any(one[side] is None for one in ranges) for side in (0, 1))
    for digits in ("44", "66", "88", "666"):
        faces = set("12345678"[: int(digits[0])])
        if (low, high) == (int("1" * len(digits)), int(digits)) and all(set(str(end)) <= faces for end in ends):
            return f"d{digits}"
    if low == 0 and (sides := next((one for one in (10, 100, 1000) if high < one), 0)):
        # A lone 0 or 00 is the highest face, wherever its row stands.
        is_zero_last = Range(0, 0) == ranges[-1]
        if is_zero_last or high == sides - 1:
            return f"1d{sides}"
    usual = [(1, sides) for sides in _LIKELY_SIDES] + [(n, sides) for n in (2, 3, 4, 5) for sides in _LIKELY_SIDES]
    fitting = [
        (count, sides)
        for count, sides in usual
        if (count <= low if is_open_below else count == low)
        and (count * sides >= high if is_open_above else count * sides == high)
    ]
    if fitting and (is_open_below or is_open_above):
        # "6 or less, 7-9, 10+" is the usual way to write a table for 2d6.
        is_usual = is_open_below and (2, 6) in fitting and high > 6
        fitting = [(2, 6)] if is_usual else sorted(fitting, key=lambda one: (one[0] * one[1], one[0]))
    if fitting:
        return "{}d{}".format(*fitting[0])
    # Starting from 1 reports a missing first row as a gap, where other dice would hide it.
    return f"1d{high}" if low > 0 else f"1d{high - low + 1}{low - 1}"


def _spans(totals: Sequence[int], possible: Mapping[int, Fraction]) -> list[list[int]]:
    """Split some totals into runs that have no other possible total between them."""
    places = {total: at for at, total in enumerate(possible)}
    runs = groupby(enumerate(sorted(totals)), lambda pair: places[pair[1]] - pair[0])
    return [[total for _, total in run] for _, run in runs]


def range_faults(dice: str, texts: Sequence[str]) -> Iterator[str]:
    """Yield a message for each row that is unreachable or overlaps another, and for each gap between the rows.

    `texts` are the rows' ranges, which must all be readable. Raises `DiceError` if a table cannot use the dice.
    """
    possible, owners = chances_of(dice), dict[int, int]()

    def row(at: int) -> str:
        return f"row {at + 1} ({texts[at]})"

    covered = []
    for at, text in enumerate(texts):
        covered.append(totals := one.among(possible) if (one := read_range(text)) else [])
        if not totals:
            yield (
                f"{row(at)} can never be rolled, because {dice} gives {min(possible)} to {max(possible)}. "
                "Change the row or the dice."
            )
        elif shared := [total for total in totals if total in owners]:
            free = _spans([total for total in totals if total not in owners], possible)
            fix = (
                f"Did you mean “{written(free[0][0], free[0][-1])}”?"
                if free
                else "Give it another range, or remove it."
            )
            first = _spans(shared, possible)[0]
            yield f"{row(at)} overlaps {row(owners[first[0]])} on {written(first[0], first[-1])}. {fix}"
        owners.update((total, at) for total in totals if total not in owners)
    order = list(possible)
    for gap in _spans([total for total in possible if total not in owners], possible) if owners else ():
        before = order.index(gap[0]) - 1
        at = owners[order[before] if before >= 0 else order[len(gap)]]
        wider = [*covered[at], *gap]
        yield (
            f"no row covers {written(gap[0], gap[-1])} on {dice}, {'after' if before >= 0 else 'before'} {row(at)}. "
            f"Add a row, or change that one to “{written(min(wider), max(wider))}”."
        )
