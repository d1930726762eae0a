"""Rolling a parsed expression, and recording each die."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from msgspec import Struct

from tableside.dice.errors import DiceError
from tableside.dice.notation import parse
from tableside.dice.reading import reading
from tableside.dice.sources import SECURE, Faces, Source
from tableside.dice.tree import (
    COMPARISONS,
    MAX_DICE,
    MAX_NUMBER,
    Brackets,
    Chain,
    Clamp,
    Comparison,
    Count,
    Dice,
    Explode,
    Expression,
    Extreme,
    Group,
    Keep,
    Labelled,
    Negative,
    Number,
    Reroll,
    Stat,
    Term,
)

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}


class Die(Struct):
    """One die as it fell. `face` is what it shows, and `value` what it counts for."""

    sides: int | Literal["F"]
    face: int
    value: int
    status: Literal["kept", "dropped", "rerolled"] = "kept"
    exploded: bool = False

    def __str__(self) -> str:
        """Show the die as in a roll's working, such as "6!" if it exploded, "1→2" if it counts as 2, or "3 dropped"."""
        shown = "−0+"[self.face + 1] if self.sides == "F" else str(self.face)
        if self.exploded:
            shown += "!"
        if self.value != self.face:
            shown += f"→{self.value}"
        return shown if self.status == "kept" else f"{shown} {self.status}"


class Rolled(Struct):
    """One roll. `working` is its arithmetic with the faces filled in; `margin` is the total less the target."""

    expression: str
    reading: str
    dice: list[Die]
    working: str
    total: int
    comment: str = ""
    target: int | None = None
    margin: int | None = None


class Result(Struct):
    """Everything that an expression rolled. With several rolls, `total` is their sum."""

    total: int
    rolls: list[Rolled]


def roll(text: str, source: Source = SECURE, stats: Mapping[str, int] | None = None) -> Result:
    """Roll every expression in a text. `stats` gives each `@name` its number. Raises `DiceError`."""
    roller = Roller(text, source, stats)
    rolls = [roller.expression(expression) for expression in parse(text)]
    return Result(sum(one.total for one in rolls), rolls)


def roll_faces(text: str, faces: Iterable[int], stats: Mapping[str, int] | None = None) -> Result:
    """Roll as `roll` does, using the given faces. Raises `DiceError` if there are too few or too many."""
    given = Faces(faces)
    result = roll(text, given, stats)
    given.finish()
    return result


def stat_value(stat: Stat, stats: Mapping[str, int | Group] | None, text: str) -> Group:
    """Return the value of an `@name`, as a group even if it is one number. Raises `DiceError` if it is not known."""
    spelt = {name.casefold().replace(" ", "_"): value for name, value in (stats or {}).items()}
    if stat.name.casefold() not in spelt:
        known = (
            f"You can use {', '.join('@' + name for name in spelt)}."
            if spelt
            else "This roll is not made by a character."
        )
        raise DiceError(f"@{stat.name} is not a number on the roller's sheet. {known}", text, stat.position)
    value = spelt[stat.name.casefold()]
    return value if isinstance(value, Group) else Group(value, (value,))


def calculate(sign: str, left: int, right: int, text: str, position: int) -> int:
    """Apply the operator `sign` to two numbers. Division rounds down.

    Raises `DiceError`, pointing at `position` in `text`, on division by zero or a result past the limit.
    """
    if sign == "/" and right == 0:
        raise DiceError("Nothing can be divided by zero.", text, position)
    value = OPERATORS[sign](left, right)
    if abs(value) > MAX_NUMBER:
        raise DiceError("The result is too large: the limit is 15 digits.", text, position)
    return value


class Roller:
    """Rolls the expressions of one text, which share the limit on dice."""

    def __init__(self, text: str, source: Source, stats: Mapping[str, int | Group] | None) -> None:
        self.text = text
        self.source = source
        self.stats = stats
        self.thrown = 0
        self.dice: list[Die] = []

    def expression(self, expression: Expression) -> Rolled:
        """Roll one expression, and compare it with its target if it has one. This starts `self.dice` afresh."""
        self.dice = []
        total, working = self.term(expression.term)
        rolled = Rolled(expression.text, reading(expression), self.dice, working, total, expression.comment)
        if expression.target is not None:
            rolled.target = self.term(expression.target)[0]
            rolled.margin = total - rolled.target
        return rolled

    def term(self, term: Term) -> tuple[int, str]:
        """Roll a term, and return its value and its working. Its dice are added to `self.dice`. Raises `DiceError`."""
        match term:
            case Dice():
                return self.pool(term)
            case Number(value):
                return value, str(value)
            case Chain(first, rest):
                total, working = self.term(first)
                for sign, other, position in rest:
                    value, more = self.term(other)
                    total = calculate(sign, total, value, self.text, position)
                    working += f" {sign} {more}"
                return total, working
            case Stat(name):
                value = stat_value(term, self.stats, self.text).total
                return value, f"{value} ({name})"
            case Negative(inner):
                value, working = self.term(inner)
                return -value, f"-{working}"
            case Brackets(inner):
                value, working = self.term(inner)
                return value, f"({working})"
            case Labelled(inner, label):
                value, working = self.term(inner)
                return value, f"{working} {label}"
            case Extreme(highest, terms):
                options = [self.each(terms[0])] if len(terms) == 1 else [self.whole(one) for one in terms]
                choose = max if highest else min
                value = choose((one for values, _ in options for one in values), default=0)
                return value, f"{choose.__name__}({', '.join(working for _, working in options)})"
            case Comparison(left, sign, right):
                (values, working), (limit, more) = self.each(left), self.term(right)
                return sum(COMPARISONS[sign](one, limit) for one in values), f"count({working} {sign} {more})"

    def whole(self, term: Term) -> tuple[tuple[int, ...], str]:
        """Roll a term, and return its value in a tuple, and its working."""
        value, working = self.term(term)
        return (value,), working

    def each(self, term: Term) -> tuple[tuple[int, ...], str]:
        """Return what `whole` does, except that the name of a `Group` gives each of its dice."""
        values, working = self.whole(term)
        return stat_value(term, self.stats, self.text).each if isinstance(term, Stat) else values, working

    def pool(self, term: Dice) -> tuple[int, str]:
        """Roll some dice, apply their modifiers from left to right, and return the value and the working.

        The value is the sum of the kept dice, or with cs, the number that match. Every die is added to `self.dice`.
        """
        dice = [self.throw(term) for _ in range(term.count)]
        counting = None
        for modifier in term.modifiers:
            live = [die for die in dice if die.status == "kept"]
            match modifier:
                case Keep():
                    ranked = sorted(live, key=lambda die: die.value)
                    del ranked[modifier.span(len(live))]
                    for die in ranked:
                        die.status = "dropped"
                case Clamp():
                    for die in live:
                        die.value = modifier(die.value)
                case Reroll():
                    dice = [new for die in dice for new in self.reroll(die, modifier, term)]
                case Explode():
                    dice = [new for die in dice for new in self.explode(die, modifier, term)]
                case Count():
                    counting = modifier.match
        self.dice += dice
        values = [die.value for die in dice if die.status == "kept"]
        return sum(map(counting, values) if counting else values), f"[{', '.join(map(str, dice))}]"

    def reroll(self, die: Die, rule: Reroll, term: Dice) -> list[Die]:
        """Reroll a kept die that matches, once or until it does not, as the rule says.

        Return it and its replacements, with all but the last marked as rerolled.
        """
        dice = [die]
        while die.status == "kept" and rule.match(die.value) and not (rule.once and len(dice) > 1):
            die.status = "rerolled"
            die = self.throw(term)
            dice.append(die)
        return dice

    def explode(self, first: Die, rule: Explode, term: Dice) -> list[Die]:
        """Add a die for as long as the last one is kept and matches, and return `first` and the further dice.

        If the rule adds them onto the same die, it returns only `first`, whose value is then their sum.
        """
        dice = [first]
        while dice[-1].status == "kept" and rule.match(dice[-1].value):
            dice[-1].exploded = True
            dice.append(self.throw(term))
        if rule.same_die:
            first.value = sum(die.value for die in dice)
            return [first]
        return dice

    def throw(self, term: Dice) -> Die:
        """Draw one die. Raises `DiceError` past the limit on dice."""
        self.thrown += 1
        if self.thrown > MAX_DICE:
            raise DiceError(f"Explosions and rerolls reached the limit of {MAX_DICE:,} dice.")
        face = self.source(term.low, term.high)
        return Die("F" if term.low < 0 else term.high, face, face)
