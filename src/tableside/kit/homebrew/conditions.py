"""Reading, testing and checking conditions, such as `@Ammo > 0 and not @Thrown`."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tableside.dice.notation import SIGN
from tableside.dice.tree import COMPARISONS, SIGN_SPELLINGS
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, at_name
from tableside.engine.library import Library
from tableside.engine.text import quoted
from tableside.kit.homebrew.amounts import (
    LookUp,
    amount_faults,
    closing_bracket,
    evaluate,
    name_key,
    refers_to,
    split_outside_brackets,
    with_numbers,
)

# "or" binds more loosely than "and", so it comes first.
_CONJUNCTIONS = {word: re.compile(rf"(?<![\w@.]){word}\b", re.IGNORECASE) for word in ("or", "and")}
_NOT = re.compile(r"not\b", re.IGNORECASE)
_NO_DICE = "a condition cannot contain dice."


class Test(NamedTuple):
    """A comparison of two amounts. Without a `sign`, it is true if `left` is above 0, as a trait that is held is."""

    left: str
    sign: str = ""
    right: str = ""


class Not(NamedTuple):
    """The opposite of a condition."""

    inner: "Condition"


class Joined(NamedTuple):
    """Several conditions that are joined by "and", or by "or"."""

    word: str
    parts: tuple["Condition", ...]


Condition = Test | Not | Joined


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> Condition:
    """Return the tree of a condition. Any text can be parsed, and `needs_faults` says whether it makes sense."""
    text = text.strip()
    for word, pattern in _CONJUNCTIONS.items():
        if len(parts := split_outside_brackets(text, pattern)[::2]) > 1:
            return Joined(word, tuple(map(parse_condition, parts)))
    if negated := _NOT.match(text):
        return Not(parse_condition(text[negated.end() :]))
    if text.startswith("(") and closing_bracket(text, 0) == len(text) - 1:
        return parse_condition(text[1:-1])
    left, *rest = split_outside_brackets(text, SIGN)
    return Test(left, SIGN_SPELLINGS.get(rest[0], rest[0]), "".join(rest[1:])) if rest else Test(left)


def is_met(needs: str, look_up: LookUp) -> bool:
    """Whether a condition is true. An empty condition is always true."""
    return not needs or _is_true(parse_condition(needs), look_up)


def _is_true(condition: Condition, look_up: LookUp) -> bool:
    """Whether a parsed condition is true. An amount with no comparison is true if it is above 0."""
    match condition:
        case Joined(word, parts):
            return (all if word == "and" else any)(_is_true(part, look_up) for part in parts)
        case Not(inner):
            return not _is_true(inner, look_up)
        case Test(left, sign, right):
            return COMPARISONS[sign or ">"](*(evaluate(one or 0, look_up, sys.maxsize).number for one in (left, right)))


def _as_amount(condition: Condition) -> str:
    """Return an amount that is 1 if the condition is true, and 0 if not."""
    match condition:
        case Joined(word, parts):
            return f"{'min' if word == 'and' else 'max'}({','.join(map(_as_amount, parts))})"
        case Not(inner):
            return f"1-({_as_amount(inner)})"
        case Test(left, sign, right):
            return f"count(({left}){sign or '>'}{right or 0})"


def _tests_in(condition: Condition) -> list[Test]:
    """Return every comparison in a condition, at any depth, ignoring any "not"."""
    match condition:
        case Joined(_, parts):
            return [test for part in parts for test in _tests_in(part)]
        case Not(inner):
            return _tests_in(inner)
    return [condition]


def needs_faults(needs: str, library: Library, *, knows: str = "") -> Iterator[str]:
    """Yield an error message for each problem with the condition under a `needs` key.

    `knows` is `RESULT` if the condition can use that special name.
    """
    for left, sign, right in _tests_in(parse_condition(needs)) if needs else ():
        is_chain = len(split_outside_brackets(right, SIGN)) > 1
        if not sign and re.fullmatch(r"(?:target\.)?[^\W\d][\w ]*", left):
            whose, dot, name = left.rpartition(".")
            yield f"needs: put an @ before a name, as in @{whose}{dot}{at_name(name)}."
        elif not (left and right and not is_chain if sign else AT_NAME.fullmatch(left)):
            yield (
                f"needs: compare two amounts, as in @Omens >= 3, not {quoted(needs)}. "
                "Join comparisons with “and”, “or” and “not”."
            )
        else:
            for side in filter(None, (left, right)):
                yield from amount_faults("needs", side, _NO_DICE, knows=knows)
    yield from rolled_number_faults("needs", needs, library)


def rolled_number_faults(key: str, amount: str, library: Library) -> Iterator[str]:
    """Yield an error about the pack key `key` for each name in an amount that stands for dice."""
    for found in AT_NAME.finditer(amount):
        if getattr(library.lookup(NAMED_IN_AMOUNTS, found[2]), "is_rolled", False):
            yield f"{key}: {found[0]} stands for dice, which cannot be used here."


def as_formula(needs: str, look_up: LookUp, unknown: Sequence[str]) -> str:
    """Return a formula that is 1 if a condition is met and 0 if not, in which only the `unknown` names are left."""
    if any(refers_to(needs, name_key(name)) for name in unknown):
        return with_numbers(_as_amount(parse_condition(needs)), look_up, keep=unknown)
    return str(int(is_met(needs, look_up)))
