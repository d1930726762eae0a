"""The odds of an expression: exact where that is quick, and otherwise from samples."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from random import Random

from msgspec import Struct

from tableside.dice.errors import DiceError
from tableside.dice.exact import Solver, Spread, TooCostly
from tableside.dice.notation import parse
from tableside.dice.reading import reading
from tableside.dice.rolling import Roller
from tableside.dice.tree import MAX_DICE, Expression

MAX_SAMPLES = 40_000
SAMPLED_WORK = 400_000


class Odds(Struct):
    """The chance of each total.

    `samples` is 0 when the figures are exact. `cut` is at most the chance of an explosion longer than was followed.
    `success` is the chance to meet a `vs` target. Several rolls are summed, and `rolls` has each alone.
    """

    expression: str
    reading: str
    mean: float
    distribution: dict[int, Fraction]
    samples: int = 0
    cut: float = 0.0
    success: Fraction | None = None
    rolls: list["Odds"] = []

    def at_least(self, total: int) -> Fraction:
        """Return the chance of this total or a higher one."""
        return sum((chance for outcome, chance in self.distribution.items() if outcome >= total), Fraction(0))


def odds(text: str, stats: Mapping[str, int] | None = None) -> Odds:
    """Return the chance of each total of an expression, estimated if need be. Raises `DiceError`.

    `stats` gives each @name its number.
    """
    return odds_with(text, stats, 0)


def odds_with(text: str, stats: Mapping[str, int] | None, modifier: int, effort: float = 1) -> Odds:
    """Return the odds of an expression with `modifier` added to each roll. Raises `DiceError`.

    They are exact if that fits the work allowed, which `effort` scales, and are otherwise estimated from samples. For
    several rolls, it returns the odds of their sum, with each one's own in `rolls`.
    """
    expressions = parse(text)
    try:
        whole, each = _solve(Solver(text, stats, effort), expressions)
    except (TooCostly, RecursionError):
        whole, each = _sample(text, expressions, stats, effort)
    _shift(whole, modifier * len(each))
    for expression, one in zip(expressions, each, strict=True):
        _shift(one, modifier)
        if expression.target is not None:
            one.success = one.at_least(Solver(text, stats).term(expression.target).min_outcome())
    if len(each) == 1:
        return each[0]
    whole.rolls = each
    return whole


def _shift(found: Odds, by: int) -> None:
    """Add `by` to every total and to the mean of some odds, in place, and say so in their reading."""
    if by:
        found.distribution = {total + by: chance for total, chance in found.distribution.items()}
        found.mean, found.reading = found.mean + by, f"{found.reading}, {'plus' if by > 0 else 'less'} {abs(by)}"


def _solve(solver: Solver, expressions: tuple[Expression, ...]) -> tuple[Odds, list[Odds]]:
    """Compute the exact odds of the sum of all the expressions, and of each one. Raises `TooCostly`."""
    spreads: list[Spread] = []
    each = []
    for expression in expressions:
        solver.uncut = Fraction(1)
        spreads.append(solver.term(expression.term))
        each.append(_odds(expression.text, reading(expression), dict(spreads[-1]), 0, float(1 - solver.uncut)))
    whole = reduce(lambda a, b: solver.operate("+", a, b), spreads)
    return _odds(solver.text, "the sum of the rolls", dict(whole), 0, min(1.0, sum(one.cut for one in each))), each


def _sample(
    text: str, expressions: tuple[Expression, ...], stats: Mapping[str, int] | None, effort: float
) -> tuple[Odds, list[Odds]]:
    """Estimate the odds of the sum of all the expressions, and of each one, by rolling them many times.

    A sample that passes the limit on dice is left out, and is counted in `cut`. Raises `DiceError` if they all do.
    """
    # Seeded by the text, so that asking twice gives one answer.
    random = Random(text).random
    tallies: list[Counter[int]] = [Counter() for _ in range(len(expressions) + 1)]
    tries = work = 0
    while tries < MAX_SAMPLES * effort and work < SAMPLED_WORK * effort:
        roller = Roller(text, lambda low, high: low + int(random() * (high - low + 1)), stats)
        try:
            totals = [roller.term(expression.term)[0] for expression in expressions]
        except DiceError:
            if roller.thrown <= MAX_DICE:
                raise
        else:
            for tally, total in zip(tallies, [*totals, sum(totals)], strict=True):
                tally[total] += 1
        tries += 1
        work += (roller.thrown + len(expressions) * 3) * (1 + len(text) // 10)
    samples = tallies[0].total()
    if not samples:
        raise DiceError(f"Explosions and rerolls would take this past the limit of {MAX_DICE:,} dice.")
    cut = 1 - samples / tries
    each = [
        _odds(one.text, reading(one), tally, samples, cut) for one, tally in zip(expressions, tallies, strict=False)
    ]
    return _odds(text, "the sum of the rolls", tallies[-1], samples, cut), each


def _odds(text: str, words: str, ways: Mapping[int, int], samples: int, cut: float) -> Odds:
    """Build an `Odds` from the number of `ways` to get each total. `words` is the expression's reading."""
    whole = sum(ways.values())
    mean = Fraction(sum(total * count for total, count in ways.items()), whole)
    return Odds(text, words, float(mean), {total: Fraction(ways[total], whole) for total in sorted(ways)}, samples, cut)
