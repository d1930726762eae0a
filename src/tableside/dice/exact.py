"""Exact distributions, computed with icepool. Each step's cost is charged to a budget before it is taken."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import product
from math import ceil, lcm, log
from typing import Any, TypeAlias, cast

import icepool

from tableside.dice.rolling import OPERATORS, calculate, stat_value
from tableside.dice.tree import (
    COMPARISONS,
    Brackets,
    Chain,
    Clamp,
    Comparison,
    Count,
    Dice,
    Explode,
    Extreme,
    Keep,
    Labelled,
    Modifier,
    Negative,
    Number,
    Reroll,
    Stat,
    Term,
)

# A unit of work is one pair of outcomes: about 0.4 microseconds, so the budget is about a second.
BUDGET = 2_500_000
# Python refuses to print a number of more than 4,300 digits.
MAX_BITS = 12_000
MAX_EXPLOSIONS = 40
NEGLIGIBLE = 1e-7

Spread: TypeAlias = icepool.Die[Any]


class TooCostly(Exception):
    """The exact odds would take too long, and must be estimated instead."""


class Solver:
    """Works out the exact distribution of one text's terms, within a budget of work."""

    def __init__(self, text: str, stats: Mapping[str, int] | None = None, effort: float = 1) -> None:
        """`stats` gives each @name its number, and `effort` scales the budget, which all the terms share."""
        self.text = text
        self.stats = stats
        self.budget = BUDGET * effort
        self.work = 0.0
        self.uncut = Fraction(1)

    def term(self, term: Term) -> Spread:
        """Return a term's distribution. Raises `TooCostly`, or `DiceError` if some roll of it would be refused.

        Very long explosions are cut short, and `uncut` is reduced by their chance.
        """
        match term:
            case Dice():
                return _Pool(self, term).total()
            case Number(value):
                return icepool.Die([value])
            case Stat():
                return icepool.Die([stat_value(term, self.stats, self.text).total])
            case Negative(inner):
                return -self.term(inner)
            case Brackets(inner) | Labelled(inner):
                return self.term(inner)
            case Chain(first, rest):
                spread = self.term(first)
                for sign, other, position in rest:
                    spread = self.operate(sign, spread, self.term(other), position)
                return spread
            case Extreme(highest, terms):
                return reduce(partial(self.paired, max if highest else min), map(self.term, terms))
            case Comparison(left, sign, right):
                return self.paired(lambda a, b: int(COMPARISONS[sign](a, b)), self.term(left), self.term(right))

    def paired(self, combine: Callable[[int, int], int], left: Spread, right: Spread) -> Spread:
        """Return the distribution of `combine(left, right)`. Raises `TooCostly`."""
        self.pay(4 * len(left) * len(right) + 100, left, right)
        ways: Counter[int] = Counter()
        for (a, count), (b, its_count) in product(left.items(), right.items()):
            ways[combine(a, b)] += count * its_count
        return icepool.Die(ways)

    def operate(self, sign: str, left: Spread, right: Spread, position: int = 0) -> Spread:
        """Return the distribution of `left` and `right` combined by the operator `sign`.

        Raises `TooCostly`, or `DiceError` at `position` if some roll would divide by zero or be too large.
        """
        # Whatever a roll could be refused for shows at the extremes, or at zero.
        for a in (left.min_outcome(), left.max_outcome()):
            for b in {right.min_outcome(), right.max_outcome()} | ({0} & set(right)):
                calculate(sign, a, b, self.text, position)
        pairs = len(left) * len(right)
        self.pay(pairs * (4 if sign == "*" else 1) + 15 * (len(left) + len(right)), left, right)
        operation: Callable[[Any, Any], Any] = OPERATORS[sign]
        spread: Spread = operation(left, right)
        return spread

    def pay(self, work: float, *spreads: Spread) -> None:
        """Charge work to the budget before doing it. Raises `TooCostly` if the budget runs out.

        `spreads` are the distributions to be worked on. Long fractions in them cost more, and very long ones are
        refused.
        """
        bits = sum(spread.denominator().bit_length() for spread in spreads)
        self.work += work * (1 + (bits / 900) ** 2)
        if self.work > self.budget or bits > MAX_BITS:
            raise TooCostly


class _Pool:
    """Computes the distribution of one term's dice. A hand is a sorted tuple of the dice's values.

    It tracks only sums while the dice are independent, and whole hands once a keep or drop ties them together.
    """

    def __init__(self, solver: Solver, term: Dice) -> None:
        self.solver = solver
        self.term = term
        self.faces = range(term.low, term.high + 1)
        last = term.modifiers[-1] if term.modifiers else None
        self.score: Callable[[int], int] = (lambda face: int(last.match(face))) if isinstance(last, Count) else int
        self.rules = [rule for rule in term.modifiers if not isinstance(rule, Count)]
        self.becomes = cache(self._becomes)
        self.chain = cache(self._chain)

    def total(self) -> Spread:
        """Return the distribution of the term's total, after all its modifiers. Raises `TooCostly`."""
        self.solver.pay(15 * len(self.faces))
        self.count_cut()
        first_keep = next((at for at, rule in enumerate(self.rules) if isinstance(rule, Keep)), len(self.rules))
        one: Spread = icepool.Die([(face,) for face in self.faces])
        for rule in self.rules[:first_keep]:
            one = self.apply(rule, one)
        later = self.rules[first_keep:]
        if not later:
            return self.repeat(self.scored(one), lambda a, b: self.solver.operate("+", a, b))
        keeps = [rule for rule in later if isinstance(rule, Keep)]
        if len(keeps) == len(later) and self.score is int and all(len(hand) == 1 for hand in one):
            return self.kept(self.scored(one), keeps)
        hands = self.repeat(one, self.join)
        for rule in later:
            hands = self.apply(rule, hands)
        return self.scored(hands)

    def kept(self, die: Spread, keeps: list[Keep]) -> Spread:
        """Return the distribution of the sum that is left after `keeps`, when each die has the distribution `die`."""
        places = range(self.term.count)
        for keep in keeps:
            places = places[keep.span(len(places))]
        if not places:
            return icepool.Die([0])
        depth = min(places.stop, self.term.count - places.start)
        bits = self.term.count * die.denominator().bit_length()
        work = 3 * (len(die) * depth) ** 2 * (1 + depth / 20) + 30 * len(die) * self.term.count * depth
        self.solver.pay(work * (1 + (bits / 900) ** 2))
        return cast(Spread, die.pool(self.term.count)[places.start : places.stop].sum())

    def repeat(self, one: Spread, add: Callable[[Spread, Spread], Spread]) -> Spread:
        """Combine one copy of `one` for each die, by doubling. icepool's own repetition recurses once for each die."""
        spread = one
        for bit in f"{self.term.count:b}"[1:]:
            spread = add(spread, spread)
            if bit == "1":
                spread = add(spread, one)
        return spread

    def apply(self, rule: Modifier, hands: Spread) -> Spread:
        """Return the distribution of hands after one modifier is applied."""
        if isinstance(rule, Keep):
            return self.mapped(hands, lambda hand: hand[rule.span(len(hand))])
        return self.mix((self.hand_becomes(rule, hand), ways) for hand, ways in hands.items())

    def hand_becomes(self, rule: Modifier, hand: tuple[int, ...]) -> Spread:
        """Return the distribution of the hands that one hand can become under a modifier."""
        spread = self.becomes(rule, hand[0]) if hand else icepool.Die([()])
        for value in hand[1:]:
            spread = self.join(spread, self.becomes(rule, value))
        return spread

    def _becomes(self, rule: Modifier, value: int) -> Spread:
        """Return the distribution of the hands that one die's value can become under a modifier."""
        self.solver.pay(100)
        match rule:
            case Clamp():
                return icepool.Die([(rule(value),)])
            case Reroll(faces, once) if faces(value):
                self.solver.pay(15 * len(self.faces))
                return icepool.Die([(face,) for face in self.faces if once or not faces(face)])
            case Explode(faces) if faces(value):
                return self.exploded(rule, value, self.depth(rule))
        return icepool.Die([(value,)])

    def exploded(self, rule: Explode, value: int, depth: int) -> Spread:
        """Return the distribution of the hands that an exploding die leads to, with at most `depth` further dice."""
        rest = self.chain(rule, depth)
        return self.mapped(rest, lambda hand: (value + hand[0],) if rule.same_die else tuple(sorted((value, *hand))))

    def _chain(self, rule: Explode, depth: int) -> Spread:
        """Return the distribution of an explosion's further dice. The die at `depth` does not explode."""
        self.solver.pay(100 * len(self.faces))
        return self.mix(
            (self.exploded(rule, face, depth - 1) if depth > 1 and rule.match(face) else icepool.Die([(face,)]), 1)
            for face in self.faces
        )

    def chance(self, rule: Explode) -> Fraction:
        """Return the chance that one die explodes."""
        return Fraction(sum(map(rule.match, self.faces)), len(self.faces))

    def depth(self, rule: Explode) -> int:
        """Return how many explosions in a row to follow before the chance of more is negligible."""
        chance = self.chance(rule)
        return min(MAX_EXPLOSIONS, max(1, ceil(log(NEGLIGIBLE) / log(chance)) - 1)) if chance else 1

    def count_cut(self) -> None:
        """Reduce the solver's `uncut` by the chance that an explosion goes deeper than is followed."""
        dice = self.term.count
        for at, rule in enumerate(self.rules):
            if isinstance(rule, Explode):
                # After another modifier, assume the worst: that every die starts a chain.
                cut = self.chance(rule) ** (self.depth(rule) + (at == 0))
                self.solver.uncut *= max(Fraction(0), 1 - dice * cut)
                dice *= self.depth(rule) + 1

    def join(self, left: Spread, right: Spread) -> Spread:
        """Return the distribution of two independent hands put together."""
        self.solver.pay(25 * len(left) * len(right) + 100, left, right)
        ways: Counter[tuple[int, ...]] = Counter()
        for one, a in left.items():
            for other, b in right.items():
                ways[tuple(sorted(one + other))] += a * b
        return icepool.Die(ways)

    def mix(self, weighted: Iterable[tuple[Spread, int]]) -> Spread:
        """Return the weighted mixture of several distributions."""
        parts = list(weighted)
        common = lcm(*(part.denominator() for part, _ in parts))
        ways: Counter[tuple[int, ...]] = Counter()
        for part, weight in parts:
            self.solver.pay(25 * len(part), part)
            for hand, count in part.items():
                ways[hand] += count * weight * (common // part.denominator())
        return icepool.Die(ways)

    def mapped(self, hands: Spread, change: Callable[[tuple[int, ...]], object]) -> Spread:
        """Return the distribution of `change(hand)`."""
        self.solver.pay(25 * len(hands) + 100, hands)
        ways: Counter[Any] = Counter()
        for hand, count in hands.items():
            ways[change(hand)] += count
        return icepool.Die(ways)

    def scored(self, hands: Spread) -> Spread:
        """Return the distribution of each hand's sum, or of its number of successes."""
        return self.mapped(hands, lambda hand: sum(map(self.score, hand)))
