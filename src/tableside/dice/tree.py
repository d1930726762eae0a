"""What an expression means once it is parsed."""

import operator
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_LENGTH = 500
MAX_DEPTH = 20
MAX_ROLLS = 20
MAX_NUMBER = 10**15

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
# The other ways in which people write those signs.
SIGN_SPELLINGS = {"≥": ">=", "=>": ">=", "≤": "<=", "=<": "<=", "≠": "!=", "==": "="}


class Match(Struct, frozen=True):
    """A test of a die's value. Call it with the value."""

    sign: Literal["=", "<=", ">="]
    number: int

    def __call__(self, value: int) -> bool:
        """Whether a die's value is equal to, at most or at least `number`, as `sign` says."""
        if self.sign == "=":
            return value == self.number
        return value <= self.number if self.sign == "<=" else value >= self.number


class Keep(Struct, frozen=True):
    """Keep, or drop, so many of the highest or lowest dice."""

    keeps: bool
    highest: bool
    count: int

    def span(self, dice: int) -> slice:
        """Return the slice of dice that stay, when `dice` of them are sorted from lowest to highest."""
        count = min(self.count, dice)
        staying = count if self.keeps else dice - count
        return slice(dice - staying, dice) if self.keeps == self.highest else slice(0, staying)


class Reroll(Struct, frozen=True):
    """Roll again each die that matches: once, or until it no longer does."""

    match: Match
    once: bool


class Explode(Struct, frozen=True):
    """Add a die for each that matches, as a further die or onto the same one."""

    match: Match
    same_die: bool


class Clamp(Struct, frozen=True):
    """A floor or a ceiling on each die. Call it with the value."""

    floor: bool
    number: int

    def __call__(self, value: int) -> int:
        """Return the value raised to `number` if this is a floor, or else lowered to it, where it is beyond that."""
        return max(value, self.number) if self.floor else min(value, self.number)


class Count(Struct, frozen=True):
    """Count the dice that match, instead of adding them."""

    match: Match


Modifier = Keep | Reroll | Explode | Clamp | Count


class Dice(Struct, frozen=True):
    """So many dice, whose faces run from `low` to `high`."""

    count: int
    low: int
    high: int
    modifiers: tuple[Modifier, ...]


class Number(Struct, frozen=True):
    """A whole number."""

    value: int


class Stat(Struct, frozen=True):
    """An `@name`, and where in the text it stands."""

    name: str
    position: int


class Negative(Struct, frozen=True):
    """A term with a minus sign before it."""

    term: "Term"


class Brackets(Struct, frozen=True):
    """A term in brackets."""

    term: "Term"


class Labelled(Struct, frozen=True):
    """A term with a label after it, as in `1d6[fire]`."""

    term: "Term"
    label: str


class Chain(Struct, frozen=True):
    """Terms joined by operators of one rank, each with its position. Flat, so that a long sum needs no deep stack."""

    first: "Term"
    rest: tuple[tuple[str, "Term", int], ...]


class Extreme(Struct, frozen=True):
    """The highest or the lowest of some terms, as in `max(1d6, 1d8)`.

    A single term is the name of a `Group`, and stands for each of its dice.
    """

    highest: bool
    terms: tuple["Term", ...]


class Comparison(Struct, frozen=True):
    """A test such as `count(1d6 < 4)`, which is 1 if it is true and 0 if not.

    If `left` is the name of a `Group`, each of its dice is tested, and those that pass are counted.
    """

    left: "Term"
    sign: str
    right: "Term"


Term = Dice | Number | Stat | Negative | Brackets | Labelled | Chain | Extreme | Comparison


class Group(Struct, frozen=True):
    """Dice that have been rolled and given an `@name`. `each` is what `count`, `min` and `max` look at one by one."""

    total: int
    each: tuple[int, ...]


class Expression(Struct, frozen=True):
    """One roll: its text, its term, what it must meet or beat, and its comment."""

    text: str
    term: Term
    target: Term | None
    comment: str
