"""Odds as a histogram, for the terminal and the page alike."""

from fractions import Fraction

from msgspec import Struct

from tableside.dice.odds import Odds

MAX_BARS = 40
# Totals in the far tails are gathered into the first and last bars.
_TAIL = 0.0005


class Bar(Struct):
    """One bar of a histogram: a total or a range of totals."""

    label: str
    chance: float
    at_least: float
    # Its length, as a share of the longest.
    length: float = 0.0


def percent(chance: float | Fraction) -> str:
    """Format a chance as a percentage with at most one decimal, such as "58.3%".

    Only the impossible is 0%, and only the certain is 100%. Chances close to those are "<0.1%" and ">99.9%".
    """
    if 0 < chance < 0.001 or 0.999 < chance < 1:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{float(chance) * 100:.1f}".removesuffix(".0") + "%"


def bars(odds: Odds) -> list[Bar]:
    """Return the histogram's bars, one for each total.

    If there are more than `MAX_BARS` totals, the far tails are gathered into the end bars. If that still leaves too
    many, neighbouring totals share a bar.
    """
    totals = list(odds.distribution)
    at_least, left = {}, Fraction(1)
    for total, chance in odds.distribution.items():
        at_least[total], left = left, left - chance
    low, high = totals[0], totals[-1]
    if len(totals) > MAX_BARS:
        low = max(total for total in totals if at_least[total] >= 1 - _TAIL)
        high = max(total for total in totals if at_least[total] >= _TAIL)
    width = 1 if sum(low <= total <= high for total in totals) <= MAX_BARS else (high - low) // MAX_BARS + 1
    groups: dict[int, list[int]] = {}
    for total in totals:
        groups.setdefault((min(max(total, low), high) - low) // width, []).append(total)
    found = [
        Bar(
            str(group[0]) if len(group) == 1 else f"{group[0]} to {group[-1]}",
            float(sum(odds.distribution[total] for total in group)),
            float(at_least[group[0]]),
        )
        for group in groups.values()
    ]
    longest = max(bar.chance for bar in found)
    for bar in found:
        bar.length = bar.chance / longest
    return found


def remarks(odds: Odds) -> list[str]:
    """Return sentences that give the mean, the chance to meet any target, and a warning if the odds are not exact."""
    said = [f"Average {odds.mean:,.2f}."]
    if odds.success is not None:
        said.append(f"Chance to meet the target: {percent(odds.success)}.")
    if odds.samples:
        said.append(f"These odds are estimated from {odds.samples:,} sample rolls.")
    if odds.cut:
        said.append(f"Very long explosions are cut off, which affects at most 1 roll in {int(1 / odds.cut):,}.")
    return said
