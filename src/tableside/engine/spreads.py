"""Probability distributions for the odds on a form. They are exact where that is quick, and estimated otherwise."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import lcm
from operator import add, sub
from random import Random
from typing import Generic, NamedTuple, TypeVar

from tableside.dice import DiceError, parse
from tableside.dice.hands import Hand, hands
from tableside.dice.rolling import Roller

# Someone is waiting at a form, so its dice get only a share of the work that the dice page allows.
_EFFORT_FOR_A_ROLL = 0.25
_EFFORT_FOR_AN_AMOUNT = 0.05
_MOST_EXACT_PAIRS = 50_000
_SAMPLES = 10_000
_MOST_SAMPLED_DICE = 100_000

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)
C = TypeVar("C", bound=Hashable)


class Spread(NamedTuple, Generic[A]):
    """The chance of each outcome. Unless it `is_exact`, the chances come from samples and rare outcomes are missing."""

    chances: Mapping[A, Fraction]
    is_exact: bool = True

    def combined(self, other: "Spread[B]", combine: Callable[[A, B], C]) -> "Spread[C]":
        """Return the distribution of `combine(a, b)`, where the two outcomes are independent.

        It is estimated from samples if there are too many pairs of outcomes.
        """
        if len(self.chances) * len(other.chances) > _MOST_EXACT_PAIRS:
            # A fixed seed keeps the odds the same each time that a form is drawn.
            random = Random(0)
            return _tallied(Counter(map(combine, self._samples(random), other._samples(random))), is_exact=False)
        (own, own_scale), (others, other_scale) = self._as_whole_numbers(), other._as_whole_numbers()
        ways: defaultdict[C, int] = defaultdict(int)
        for (a, count), (b, its_count) in product(own, others):
            ways[combine(a, b)] += count * its_count
        chances = {outcome: Fraction(count, own_scale * other_scale) for outcome, count in ways.items()}
        return Spread(chances, self.is_exact and other.is_exact)

    def mapped(self, change: Callable[[A], B]) -> "Spread[B]":
        """Return the distribution of `change(outcome)`."""
        chances: defaultdict[B, Fraction] = defaultdict(Fraction)
        for outcome, chance in self.chances.items():
            chances[change(outcome)] += chance
        return Spread(chances, self.is_exact)

    def _as_whole_numbers(self) -> tuple[list[tuple[A, int]], int]:
        """Return each outcome with its numerator, and their common denominator. Adding fractions is much slower."""
        scale = lcm(*(chance.denominator for chance in self.chances.values()))
        return [(one, chance.numerator * (scale // chance.denominator)) for one, chance in self.chances.items()], scale

    def _samples(self, random: Random) -> list[A]:
        """Draw `_SAMPLES` outcomes at random, each according to its chance."""
        return random.choices(list(self.chances), list(map(float, self.chances.values())), k=_SAMPLES)


def _tallied(ways: Counter[A], *, is_exact: bool) -> Spread[A]:
    """Turn counts of outcomes into a distribution."""
    all_ways = ways.total()
    return Spread({outcome: Fraction(count, all_ways) for outcome, count in ways.items()}, is_exact)


@lru_cache(maxsize=512)
def totals_of(dice: str, *, is_amount: bool = False) -> Spread[int]:
    """Return the distribution of an expression's total, estimated if need be. Raises `DiceError`, even for an @name.

    Pass `is_amount` for the dice of a bonus or an effect. A form can have many of those, so each gets less work.
    """
    # This module is slow to import.
    from tableside.dice.odds import odds_with

    found = odds_with(dice, None, 0, _EFFORT_FOR_AN_AMOUNT if is_amount else _EFFORT_FOR_A_ROLL)
    return Spread(found.distribution, not found.samples)


@lru_cache(maxsize=512)
def sum_of(added: tuple[str, ...], taken_off: tuple[str, ...], against: str = "") -> Spread[int]:
    """Return the distribution of the sum of the dice in `added`, less those in `taken_off` and in `against`.

    These are a roll's bonus dice, an opponent's bonus dice, and the opponent's own dice.
    """
    total = Spread({0: Fraction(1)})
    for amounts, operator in ((added, add), (taken_off, sub)):
        for dice in amounts:
            total = total.combined(totals_of(dice, is_amount=True), operator)
    return total.combined(totals_of(against), sub) if against else total


def by_faces(dice: str, read: Callable[[Hand], A]) -> Spread[A]:
    """Return the distribution of `read(hand)` over every way in which some dice can fall.

    It is estimated from samples if the ways cannot all be listed.
    """
    try:
        ways, is_exact = hands(dice), True
    except DiceError:
        ways, is_exact = _sampled_hands(dice), False
    found = Counter[A]()
    for hand, count in ways.items():
        found[read(hand)] += count
    return _tallied(found, is_exact=is_exact)


def _sampled_hands(dice: str) -> Counter[Hand]:
    """Roll some dice many times with a fixed seed, and count how they fall."""
    expression, random, found, thrown = parse(dice)[0], Random(dice), Counter[Hand](), 0
    for _ in range(_SAMPLES):
        roller = Roller(dice, random.randint, None)
        total, _ = roller.term(expression.term)
        found[Hand.of(total, roller.dice)] += 1
        if (thrown := thrown + roller.thrown) > _MOST_SAMPLED_DICE:
            break
    return found
