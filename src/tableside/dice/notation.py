"""From typed text to expressions. No part of the text is dropped, and none is read two ways."""

import re
from collections.abc import Callable
from functools import lru_cache

from tableside.dice.errors import DiceError
from tableside.dice.modifiers import NAMES, read_modifiers, refuse_comparison
from tableside.dice.scanner import Scanner
from tableside.dice.tree import (
    COMPARISONS,
    MAX_DEPTH,
    MAX_DICE,
    MAX_LENGTH,
    MAX_ROLLS,
    MAX_SIDES,
    SIGN_SPELLINGS,
    Brackets,
    Chain,
    Comparison,
    Count,
    Dice,
    Expression,
    Extreme,
    Keep,
    Labelled,
    Negative,
    Number,
    Stat,
    Term,
)

_REPEAT = re.compile("([0-9]+)x")
_VERSUS = re.compile(r"vs\.?(?![a-z])")
_STAT = re.compile(r"@(\w+)")
_LABEL = re.compile(r" *\[([^\[\]]*)\]")
_FUNCTION = re.compile(r"(min|max|count) *(?=\()")
SIGN = re.compile("|".join([*SIGN_SPELLINGS, *COMPARISONS]))
_NEXT_ROLL = re.compile(r", *[-+(]* *(?:[0-9@]|d[0-9%]|df\b|(?:min|max|count)\()")
_NOTATION_WORD = re.compile(rf"(?:(?:{NAMES})[<>=≤≥]*[0-9%]|(?:k[hl]?|d[hlf]?|p[hl]|ro|rr|cs|x)(?![\w'’-]))")
_NOTATION_LATER = re.compile(r"(?<!\w)(?:[0-9]*d(?:[0-9%]|f\b)|vs\.? *-?[0-9]|(?:min|max|count)\()|[-+*/] *[0-9@(]")
_ADVANTAGE = re.compile(r"(?:adv|dis)\b")


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Expression, ...]:
    """Parse text into one expression for each roll, so `3x d6` gives three. Raises `DiceError`."""
    if len(text) > MAX_LENGTH:
        raise DiceError(f"An expression can be at most {MAX_LENGTH} characters long.")
    return _Parser(text).rolls()


class _Parser(Scanner):
    """Parses one text. Each method reads on from the present position, and raises `DiceError` for bad notation."""

    depth = 0
    dice = 0

    def rolls(self) -> tuple[Expression, ...]:
        """Parse the whole text, which is one or more expressions with commas between.

        The first can repeat, as in `3x 2d6`.
        """
        self.peek_past_spaces()
        repeat = self.take(_REPEAT)
        times = int(repeat[1]) if repeat else 1
        if not 1 <= times <= MAX_ROLLS:
            self.refuse(f"Roll from 1 to {MAX_ROLLS} times at once.", 0)
        rolls = [self.expression()] * times
        self.add_dice(self.dice * (times - 1), 0)
        while self.peek() == ",":
            self.at += 1
            if len(rolls) == MAX_ROLLS:
                self.refuse(f"At most {MAX_ROLLS} rolls can be made at once.")
            rolls.append(self.expression())
        return tuple(rolls)

    def expression(self) -> Expression:
        """Parse one roll: a sum, an optional target after `vs`, and an optional comment."""
        start = self.at
        term = self.sum()
        target = None
        if self.take(_VERSUS):
            dice, place = self.dice, self.at
            target = self.sum()
            if self.dice > dice:
                self.refuse("The target of vs is a number. To roll against dice, subtract them.", place)
        return Expression(self.typed[start : self.at].strip(), term, target, self.comment())

    def comment(self) -> str:
        """Parse and return the comment after an expression, or "". Refuse text that looks like misplaced notation."""
        mark, start = self.peek(), self.at
        if mark in ("", ","):
            return ""
        if mark == "#":
            self.at = len(self.text)
            return self.typed[start + 1 :].strip()
        refuse_comparison(self)
        if not mark.isalpha() or self.text[start - 1] != " ":
            self.refuse_stray(mark)
        following = _NEXT_ROLL.search(self.text, start)
        end = following.start() if following else len(self.text)
        if _ADVANTAGE.match(self.text, start):
            self.refuse("For advantage write 2d20kh1, and for disadvantage 2d20kl1. A comment can follow a #.")
        if _NOTATION_WORD.match(self.text, start):
            self.refuse(
                "This looks like dice notation. Put no space before a modifier (3d6kh2). "
                "Write * to multiply, and put # before a comment."
            )
        if later := _NOTATION_LATER.search(self.text, start, end):
            self.refuse(
                "This part would not be rolled. Label a term in square brackets, as in 2d6[fire] + 1, "
                "or put a # before the comment.",
                later.start(),
            )
        self.at = end
        return self.typed[start:end].strip()

    def refuse_stray(self, mark: str) -> None:
        """Raise `DiceError` for an unexpected character, with advice on what was probably meant."""
        if mark == ")":
            self.refuse("This bracket was never opened.")
        if mark == "x":
            self.refuse("An x repeats only at the start, as in 3x 2d6. Write * to multiply.")
        if mark == "!":
            self.refuse("Put no space between dice and their modifier, as in 2d6!+1.")
        if mark == ".":
            self.refuse("Dice take whole numbers. Write /2 for a half.")
        if mark.isdigit() or mark in "(@":
            self.refuse("An operator is missing here: write +, -, * or /, or a comma between two rolls.")
        self.refuse("This is not dice notation. A comment goes after a space or a #.")

    def sum(self) -> Term:
        """Parse one or more products that are joined by + or -."""
        first = self.product()
        rest = []
        while (mark := self.peek()) in ("+", "-"):
            place = self.at
            self.at += 1
            rest.append((mark, self.product(), place))
        if rest:
            self.refuse_marked_critical([first, *(term for _, term, _ in rest)], rest[0][2])
        return Chain(first, tuple(rest)) if rest else first

    def refuse_marked_critical(self, terms: list[Term], place: int) -> None:
        """Raise `DiceError` at `place` for a sum such as 1d20cs20+5, where cs on one d20 could mean a critical.

        A sum in which every term counts dice has only one meaning, and is allowed.
        """
        counts = [dice for dice in map(_counted_dice, terms) if dice]
        if len(counts) < len(terms) and any(map(_is_lone_d20, counts)):
            self.refuse(
                "On one d20, cs marks a critical in some rollers and counts a success in others. "
                "Leave it out to add to the die, as in 1d20+5, or leave out the sum to count, as in 1d20cs20.",
                place,
            )

    def product(self) -> Term:
        """Parse one or more terms that are joined by * or /."""
        first = self.signed()
        rest = []
        while (mark := self.peek_past_spaces()) in ("*", "/"):
            place = self.at
            self.at += 1
            term = self.signed()
            if mark == "/" and term == Number(0):
                self.refuse("Nothing can be divided by zero.", place)
            rest.append((mark, term, place))
        return Chain(first, tuple(rest)) if rest else first

    def signed(self) -> Term:
        """Parse a term with any signs before it, and any label in square brackets after it."""
        negative = False
        while (mark := self.peek_past_spaces()) in ("+", "-"):
            negative ^= mark == "-"
            self.at += 1
        term = self.atom()
        if label := self.take(_LABEL):
            term = Labelled(term, self.typed[label.start(1) : label.end(1)].strip())
        return Negative(term) if negative else term

    def atom(self) -> Term:
        """Parse a sum in brackets, a function such as `max(…)`, a stat such as `@Grit`, some dice, or a number."""
        start = self.at
        if self.peek() == "(":
            return self.bracketed(lambda: Brackets(self.sum()))
        if function := self.take(_FUNCTION):
            return self.bracketed(self.comparison if function[1] == "count" else lambda: self.extreme(function[1]))
        if stat := self.take(_STAT):
            return Stat(self.typed[start + 1 : stat.end()], start)
        count = self.number()
        if self.peek() == "d":
            return self.some_dice(1 if count is None else count, start)
        if count is None:
            self.refuse("A number or some dice, such as 2d6, must come here.")
        return Number(count)

    def bracketed(self, inside: Callable[[], Term]) -> Term:
        """Parse round brackets, and what is `inside` them. Raises `DiceError` if they are unclosed or too deep."""
        start = self.at
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.refuse(f"Brackets can go at most {MAX_DEPTH} deep.")
        self.at += 1
        term = inside()
        if self.peek() != ")":
            self.refuse("A closing bracket must come here.", self.at if self.peek() else start)
        self.at += 1
        self.depth -= 1
        return term

    def extreme(self, name: str) -> Term:
        """Parse the sums, with commas between, that `min` or `max` chooses from. A single one must be an @name."""
        terms = [self.sum()]
        while self.peek() == ",":
            self.at += 1
            terms.append(self.sum())
        if len(terms) == 1 and not isinstance(terms[0], Stat):
            self.refuse(f"{name} needs two amounts, as in {name}(1d6, 3). To keep one die of several, use kh1 or kl1.")
        return Extreme(name == "max", tuple(terms))

    def comparison(self) -> Term:
        """Parse the two sums that `count` compares, and the sign between them.

        Several dice on the left, as in `count(3d6 > 4)`, are refused as ambiguous unless they are in brackets.
        """
        start, left = self.at, self.sum()
        if not (sign := self.take(SIGN)):
            self.refuse("count needs a comparison, as in count(1d6 < 4).")
        if isinstance(left, Dice) and left.count > 1:
            self.refuse(
                "This could count dice or test their total. Count dice with cs, as in 3d6cs>=5, "
                "or put the dice in brackets to test their total.",
                start,
            )
        return Comparison(left, SIGN_SPELLINGS.get(sign[0], sign[0]), self.sum())

    def some_dice(self, count: int, start: int) -> Dice:
        """Parse what follows the `count` of some dice: the d, the sides and any modifiers.

        `start` is where the count began, for error messages. The dice are counted towards the text's limit.
        """
        self.at += 1
        place = self.at
        if self.peek() in ("f", "%"):
            low, high = (-1, 1) if self.peek() == "f" else (1, 100)
            self.at += 1
        else:
            sides = self.number()
            if sides is None:
                self.refuse("Say how many sides the die has, as in d6, d% or dF.")
            if not 1 <= sides <= MAX_SIDES:
                self.refuse(f"A die has from 1 to {MAX_SIDES:,} sides.", place)
            low, high = 1, sides
        if count == 0:
            self.refuse("Roll at least one die.", start)
        self.add_dice(count, start)
        return Dice(count, low, high, read_modifiers(self, low, high))

    def add_dice(self, count: int, position: int) -> None:
        """Add to the number of dice in the text so far. Raises `DiceError` at `position` if that passes the limit."""
        self.dice += count
        if self.dice > MAX_DICE:
            self.refuse(f"At most {MAX_DICE:,} dice can be rolled at once.", position)


def _counted_dice(term: Term) -> Dice | None:
    """Return a term's dice if their last modifier counts successes with cs, or else None.

    Brackets, labels and minus signs around the dice are ignored.
    """
    while isinstance(term, Brackets | Labelled | Negative):
        term = term.term
    return term if isinstance(term, Dice) and term.modifiers and isinstance(term.modifiers[-1], Count) else None


def _is_lone_d20(dice: Dice) -> bool:
    """Whether one d20 is rolled, or only one is kept, as with advantage."""
    kept = range(dice.count)
    for modifier in dice.modifiers:
        if isinstance(modifier, Keep):
            kept = kept[modifier.span(len(kept))]
    return dice.high == 20 and len(kept) == 1
