"""Every way in which some dice can fall, for rules that look at their faces and not only at their total."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod
from typing import NamedTuple

from tableside.dice.errors import DiceError
from tableside.dice.notation import parse
from tableside.dice.rolling import Die, calculate
from tableside.dice.tree import (
    COMPARISONS,
    Brackets,
    Chain,
    Clamp,
    Comparison,
    Count,
    Dice,
    Extreme,
    Keep,
    Labelled,
    Negative,
    Number,
    Term,
)

MAX_HANDS = 50_000


class Hand(NamedTuple):
    """One fall of the dice: its total, the faces that are kept, and all that were thrown."""

    total: int
    kept: tuple[int, ...] = ()
    thrown: tuple[int, ...] = ()

    @classmethod
    def of(cls, total: int, dice: Sequence[Die]) -> "Hand":
        """Return the hand that some rolled dice make. A die that was rerolled is no part of it."""
        kept = tuple(die.face for die in dice if die.status == "kept")
        return cls(total, kept, tuple(die.face for die in dice if die.status != "rerolled"))


def hands(text: str) -> Counter[Hand]:
    """Count the equally likely ways in which the first expression in a text can give each hand.

    Raises `DiceError` if there are too many hands, if a die can explode or be rerolled, or if it has an @name.
    """
    return _hands(parse(text)[0].term, text)


def _hands(term: Term, text: str) -> Counter[Hand]:
    """Count the ways in which a term can give each `Hand`. Raises `DiceError` if it has a stat or too many cases."""
    match term:
        case Dice():
            return _hands_of_dice(term)
        case Number(value):
            return Counter([Hand(value)])
        case Brackets(inner) | Labelled(inner):
            return _hands(inner, text)
        case Negative(inner):
            return _joined(lambda a, b: a - b, Counter([Hand(0)]), _hands(inner, text))
        case Chain(first, rest):
            found = _hands(first, text)
            for sign, other, _ in rest:
                found = _joined(partial(calculate, sign, text=text, position=0), found, _hands(other, text))
            return found
        case Extreme(highest, terms):
            return reduce(partial(_joined, max if highest else min), (_hands(one, text) for one in terms))
        case Comparison(left, sign, right):
            return _joined(lambda a, b: int(COMPARISONS[sign](a, b)), _hands(left, text), _hands(right, text))
    raise DiceError("Only numbers and dice are allowed here.")


def _check(count: int) -> None:
    """Raise `DiceError` if `count` is more hands than can be listed."""
    if count > MAX_HANDS:
        raise DiceError("There are too many dice to work out the odds of particular faces.")


def _hands_of_dice(dice: Dice) -> Counter[Hand]:
    """Count the ways in which some dice can give each `Hand`.

    Raises `DiceError` if they explode or are rerolled, or if there are too many hands.
    """
    _check(comb(dice.count + dice.high - dice.low, dice.count))
    found = Counter[Hand]()
    for thrown in combinations_with_replacement(range(dice.low, dice.high + 1), dice.count):
        kept = values = thrown
        for modifier in dice.modifiers:
            match modifier:
                case Keep():
                    span = modifier.span(len(kept))
                    kept, values = kept[span], values[span]
                case Clamp():
                    values = tuple(map(modifier, values))
                case Count(matches):
                    values = tuple(map(matches, values))
                case _:
                    raise DiceError("The odds of faces cannot be given for dice that explode or are rerolled.")
        orders = factorial(dice.count) // prod(factorial(thrown.count(face)) for face in set(thrown))
        found[Hand(sum(values), kept, thrown)] = orders
    return found


def _joined(combine: Callable[[int, int], int], left: Counter[Hand], right: Counter[Hand]) -> Counter[Hand]:
    """Count the ways to get each `Hand` from two independent terms, whose totals `combine` makes into one."""
    _check(len(left) * len(right))
    found = Counter[Hand]()
    for (one, ways), (other, its_ways) in product(left.items(), right.items()):
        total = combine(one.total, other.total)
        found[Hand(total, one.kept + other.kept, one.thrown + other.thrown)] += ways * its_ways
    return found
