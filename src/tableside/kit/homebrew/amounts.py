"""Evaluating and checking amounts, such as `1d4+@Level` or `max(1, @Might)`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from random import Random
from typing import Annotated, NamedTuple

from msgspec import Meta

from tableside.dice import DiceError, Faces, parse, roll
from tableside.dice.scanner import TIDY
from tableside.engine.keys import AT_NAME, LIMITS_MENU, at_name, key, written_length
from tableside.engine.rolls import RESULT
from tableside.engine.spreads import totals_of
from tableside.engine.text import fold, quoted

MOST = 99
# The largest value of a counter, and the largest change to one.
MAX_COUNTER = 9999
# The most characters in an amount, a condition or some dice.
MAX_FORMULA_LENGTH = 200
Formula = Annotated[str, Meta(min_length=1), written_length(MAX_FORMULA_LENGTH)]
Amount = Annotated[Annotated[int, Meta(ge=-MOST, le=MOST)] | Formula, key(amount=True)]
CounterChange = Annotated[Annotated[int, Meta(ge=-MAX_COUNTER, le=MAX_COUNTER)] | Formula, key(amount=True)]
Count = Annotated[Annotated[int, Meta(ge=0, le=999)] | Formula, key(amount=True)]
Needs = Annotated[
    str,
    written_length(MAX_FORMULA_LENGTH),
    key(
        "Only if",
        "Such as @Omens >= 3, or @Ammo > 0 and not @target.Prone. A trait’s name alone means having that trait.",
        use="rare",
        amount=True,
        menu=LIMITS_MENU,
    ),
]

STAT = "stat"
"""The special `@name` of the stat that is being rolled."""

LookUp = Callable[[str, bool], int | str]
"""A function that returns the number or the dice that an `@name` stands for.

Its second argument is True for `@target.name`.
"""

# This mark stands for a secret number while the shape of some dice is examined.
SECRET = "§"
# Brackets, or a call of a function, with no dice and no brackets inside. The `max` in 2d6max(5) is a modifier.
DICELESS_BRACKETS = re.compile(
    rf"(?<![a-ce-z0-9%!){SECRET}])(?:min|max|count) *\([-+*/ 0-9,<>=!≤≥≠{SECRET}]+\)(?![0-9(])"
    rf"|(?<![0-9)])\([-+*/ 0-9{SECRET}]+\)(?![0-9(])"
)
EACH_DIE = re.compile(r"\b(?:min|max) *\( *(@\w+) *\)", re.IGNORECASE)
"""Matches a function that looks at each of some named dice, such as `max(@foe)`."""
_NO_DICE = re.compile(r"(?<![0-9])(?:(?:0|~[0-9]+)d[0-9%f]+|~?[0-9]*d~)(?:[a-z!]+[<>=≤≥]*[0-9]*)*")
_FIRST_DICE = re.compile(r"([0-9]*)(d(?:[0-9]+|%|f)(?:(?:ro|rr|min?|max?)[<>=≤≥]*-?[0-9]+)*)")
_FIRST_COUNT = re.compile("(?<![a-z])(~?[0-9]*)(?=d[0-9%f])")
# Three or more numbers that are added at the end of some dice, as a table of modifiers leaves them.
_RUN_OF_NUMBERS = re.compile(r"(?<=[0-9%f!)])(?: *[-+] *[0-9]+){3,}$")
# The value that every @name is given while an amount is being checked.
_SAMPLE = 3
# A pack can hold thousands of amounts, so checking each one must be quick.
_EFFORT_FOR_A_CHECK = 0.002


class Evaluated(NamedTuple):
    """An amount whose names have been replaced by their values: either a `number`, or `dice` still to be rolled."""

    number: int = 0
    dice: str = ""


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Normalize a name, so that it can be compared with the text after an `@`."""
    return fold(at_name(name))


def evaluate(amount: int | str, look_up: LookUp, most: int = MOST) -> Evaluated:
    """Replace an amount's names by their values, and return the resulting number or dice. No dice are rolled.

    The number from a formula is kept between `-most` and `most`, but a plain int is returned as it is. An amount that
    cannot be calculated, such as a division by zero, is 0.
    """
    if isinstance(amount, int):
        return Evaluated(amount)
    try:
        number, dice = _evaluate_text(with_numbers(amount, look_up))
    except DiceError:
        return Evaluated()
    return Evaluated(max(-most, min(most, number)), dice)


def with_numbers(amount: str, look_up: LookUp, keep: Iterable[str] = ()) -> str:
    """Replace each `@name` in an amount by its value in brackets. The names in `keep` stay, spelt as they are there."""
    template, names = _template(amount, tuple(keep))
    return template.format(*[look_up(*name) for name in names])


@lru_cache(maxsize=4096)
def _template(amount: str, keep: tuple[str, ...]) -> tuple[str, list[tuple[str, bool]]]:
    """Return an amount with `{}` in the place of each name that is not kept, and the `LookUp` arguments for each."""
    kept, names = {name_key(name): f"@{at_name(name)}" for name in keep}, []

    def place(found: re.Match[str]) -> str:
        name = name_key(found[2])
        if name in kept and not found[1]:
            return kept[name]
        names.append((name, bool(found[1])))
        return "{}" if found[0] == amount else "({})"

    # The highest or lowest of one number is that number.
    amount = EACH_DIE.sub(lambda found: found[0] if name_key(found[1]) in kept else found[1], amount)
    return AT_NAME.sub(place, amount.replace("{", "{{").replace("}", "}}")), names


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split a text at each separator that is in no brackets. The separators stay in the list, between the parts."""
    parts, start = [], 0
    for found in separator.finditer(text):
        if text.count("(", 0, found.start()) == text.count(")", 0, found.start()):
            parts += [text[start : found.start()].strip(), found[0]]
            start = found.end()
    return [*parts, text[start:].strip()]


def closing_bracket(text: str, opening: int) -> int:
    """Return the position of the `)` that closes the `(` at `opening`, or the text's length if none does.

    Only round brackets count, so `opening` must be the position of a `(`.
    """
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if not depth:
            return at
    return len(text)


def evaluate_pool(dice: str, look_up: LookUp, more: int = 0) -> tuple[str, bool]:
    """Evaluate some dice with `more` added to the first die count, and also return whether that count is now 0.

    For example, "(@stat)d6" with a stat of 2 and `more=1` gives ("3d6", False). The count never falls below 0, and an
    amount with no dice ignores `more`. Raises `DiceError`.
    """
    return _evaluate_pool_text(with_numbers(dice, look_up), more)


@lru_cache(maxsize=1024)
def _evaluate_pool_text(dice: str, more: int) -> tuple[str, bool]:
    """Evaluate dice that have no names left in them, with `more` added to the first die count, which stops at 0.

    Return their notation, and whether that count is 0. Raises `DiceError`.
    """
    text, count = _without_brackets(dice), 1
    if first := _FIRST_COUNT.search(text):
        count = max(0, int(first[1].replace("~", "-") or 1) + more)
        text = f"{text[: first.start()]}{count}{text[first.end() :]}"
    return re.sub(" *[-+] *0$", "", as_notation(_evaluate_text(text))) or "0", count == 0


def as_notation(amount: Evaluated) -> str:
    """Return an evaluated amount as dice notation, even if it is a plain number."""
    return amount.dice or str(amount.number)


def _without_brackets(text: str) -> str:
    """Calculate every bracket and function that holds no dice, so that "(2+1)d6" becomes "3d6".

    A negative number of dice is written with "~", because "-" would read as subtracting them. A die with fewer than one
    side gets "~" for its sides. The caller treats both as no dice.
    """

    def worked_out(found: re.Match[str]) -> str:
        value = roll(found[0], Faces()).total
        if value < 1 and found.string.endswith("d", 0, found.start()):
            return "~"
        return f"~{-value}" if value < 0 and found.string.startswith("d", found.end()) else str(value)

    text, count = text.translate(TIDY).lower(), 1
    while count:
        text, count = DICELESS_BRACKETS.subn(worked_out, text)
    return text


@lru_cache(maxsize=4096)
def _evaluate_text(text: str) -> Evaluated:
    """Evaluate an amount that has no names left in it. Raises `DiceError` if it is not one valid amount."""
    text = _NO_DICE.sub("0", _without_brackets(text)).strip()
    first, *more = parse(text)
    if more or first.target or first.comment:
        raise DiceError("Write one amount, with no target or comment, such as 2, 1d4 or @Level+1.")
    if _FIRST_DICE.search(text):
        return Evaluated(dice=_RUN_OF_NUMBERS.sub(_summed, text).replace("df", "dF"))
    return Evaluated(roll(text, Faces()).total)


def _summed(found: re.Match[str]) -> str:
    """Return a matched run of added numbers as one, such as "+2", or "" if they come to 0."""
    total = sum(map(int, re.findall("[-+][0-9]+", found[0].replace(" ", ""))))
    return f"{total:+}" if total else ""


@lru_cache(maxsize=1024)
def has_dice(amount: int | str) -> bool:
    """Whether an amount is written with dice, even if their number could come to 0."""
    return re.search(r"d(?:[0-9%f(]|min|max)", AT_NAME.sub("1", str(amount)), re.IGNORECASE) is not None


def names_target(*amounts: int | str) -> bool:
    """Whether any of the amounts refers to `@target`."""
    return any(isinstance(one, str) and "@target." in one.lower() for one in amounts)


def refers_to(amount: object, name: str) -> bool:
    """Whether an amount refers to `@name`. A reference to `@target.name` does not count."""
    return any(not found[1] and name_key(found[2]) == name for found in AT_NAME.finditer(str(amount)))


def sample(name: str, is_targets: bool) -> int:
    """Return 3 for every name. This is the `LookUp` for checking and previewing amounts."""
    return _SAMPLE


def value_range(amount: int | str) -> tuple[int, int]:
    """Return the minimum and the maximum of a number, or of dice that have no names in them."""
    totals = [amount] if isinstance(amount, int) else totals_of(amount, is_amount=True).chances
    return min(totals), max(totals)


def with_one_more_die(dice: str, *, is_better: bool) -> str:
    """Add one die to the first group and drop one again, for advantage or disadvantage: "2d6" becomes "3d6kh2".

    If `is_better`, the dice that give the higher total are kept, and otherwise those that give the lower. Low dice give
    the higher total if the group is subtracted, or counts dice at or under a number.
    """
    first = _FIRST_DICE.search(dice.lower())
    is_taken_off = first is not None and dice[: first.start()].rstrip(" (").endswith("-")
    keeps = "kh" if is_better != (is_taken_off != bool(re.search("cs(<=|≤)", dice))) else "kl"

    def widened(found: re.Match[str]) -> str:
        count = int(found[1] or 1)
        return f"{count + 1}{found[2]}{keeps}{count}"

    return _FIRST_DICE.sub(widened, dice.lower(), count=1).replace("df", "dF")


@lru_cache(maxsize=1024)
def why_unrollable(dice: str) -> str | None:
    """Return the reason why some dice cannot be rolled, such as a possible division by zero, or None."""
    # This module is slow to import.
    from tableside.dice.exact import Solver, TooCostly

    try:
        try:
            Solver(dice, effort=_EFFORT_FOR_A_CHECK).term(parse(dice)[0].term)
        except TooCostly:
            roll(dice, Random(dice).randint)
    except DiceError as error:
        return error.reason
    return None


def _at_sign_hint(amount: str) -> str:
    """Return a hint for an amount that seems to have a name without its "@", or else an empty string."""
    bare = re.search(r"(?<![@.\w])(?!(?i:min|max|count) *\()(?:target\.)?[^\W\d_]{3}\w*", amount)
    return f" Put an @ before a name, as in @{bare[0]}." if bare else ""


def amount_faults(name: str, amount: int | str, why_no_dice: str = "", *, knows: str = "") -> Iterator[str]:
    """Yield an error message for each problem with the amount under the pack key `name`.

    If `why_no_dice` is given, dice are an error with that message. `knows` is `STAT` or `RESULT` if that special name
    is allowed here.
    """
    if isinstance(amount, int):
        return
    for special, place in ((STAT, "the dice of a move"), (RESULT, "the effects that follow a roll")):
        if special != knows and refers_to(amount, special):
            yield f"{name}: @{special} can be used only in {place}."
    try:
        dice = _evaluate_text(with_numbers(amount, sample)).dice
    except DiceError as error:
        yield f"{name}: {quoted(amount)} cannot be read. {error.reason}{_at_sign_hint(amount)}"
        return
    if dice and (why := why_no_dice or why_unrollable(dice)):
        yield f"{name}: {why}"
