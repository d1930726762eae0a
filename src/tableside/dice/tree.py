"""What an expression means once it is parsed."""

from typing import Literal

from msgspec import Struct

MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_LENGTH = 500
MAX_DEPTH = 20
MAX_ROLLS = 20
MAX_NUMBER = 10**15


class Match(Struct, frozen=True):
    sign: Literal["=", "<=", ">="]
    number: int

    def __call__(self, value: int) -> bool:
        if self.sign == "=":
            return value == self.number
        return value <= self.number if self.sign == "<=" else value >= self.number


class Keep(Struct, frozen=True):
    keeps: bool
    highest: bool
    count: int

    def span(self, dice: int) -> slice:
        """Which of so many dice stay, when they lie sorted from the lowest."""
        count = min(self.count, dice)
        staying = count if self.keeps else dice - count
        return slice(dice - staying, dice) if self.keeps == self.highest else slice(0, staying)


class Reroll(Struct, frozen=True):
    match: Match
    once: bool


class Explode(Struct, frozen=True):
    match: Match
    same_die: bool


class Clamp(Struct, frozen=True):
    floor: bool
    number: int

    def __call__(self, value: int) -> int:
        return max(value, self.number) if self.floor else min(value, self.number)


class Count(Struct, frozen=True):
    match: Match


Modifier = Keep | Reroll | Explode | Clamp | Count


class Dice(Struct, frozen=True):
    count: int
    low: int
    high: int
    modifiers: tuple[Modifier, ...]


class Number(Struct, frozen=True):
    value: int


class Stat(Struct, frozen=True):
    name: str
    position: int


class Negative(Struct, frozen=True):
    term: "Term"


class Brackets(Struct, frozen=True):
    term: "Term"


class Labelled(Struct, frozen=True):
    term: "Term"
    label: str


class Chain(Struct, frozen=True):
    """Terms joined by operators of one rank, each with its position. Flat, so that a long sum needs no deep stack."""

    first: "Term"
    rest: tuple[tuple[str, "Term", int], ...]


Term = Dice | Number | Stat | Negative | Brackets | Labelled | Chain


class Expression(Struct, frozen=True):
    text: str
    term: Term
    target: Term | None
    comment: str
