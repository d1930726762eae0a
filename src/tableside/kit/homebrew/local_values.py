"""Filling in a move's own `@names`: `@result`, its named dice and the numbers that it asks for."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct

from tableside.dice.notation import SIGN
from tableside.dice.tree import Group
from tableside.engine.encoding import to_json
from tableside.engine.keys import AT_NAME, with_amounts_rewritten
from tableside.kit.homebrew.amounts import EACH_DIE, closing_bracket, name_key

S = TypeVar("S", bound=Struct)
Values = Mapping[str, int | Group]

COUNT_OF_NAME = re.compile(rf"\bcount *(\() *(@\w+) *(?={SIGN.pattern})", re.IGNORECASE)
"""Matches the start of a `count` that could look at each of some named dice, such as `count(@foe`."""
_TOUCHES_A_NUMBER = re.compile(r"[\w()%]")


def with_values(thing: S, values: Values) -> S:
    """Return a struct in whose amounts and conditions some `@names` are replaced by their values, at any depth.

    The original is not changed, but it is returned itself if there is nothing to replace.
    """
    # Most rules name nothing, and encoding one is much quicker than walking through it.
    if not (values and b"@" in to_json(thing)):
        return thing
    return with_amounts_rewritten(thing, lambda amount: filled_in(amount, values))


def filled_in(amount: str, values: Values) -> str:
    """Replace some `@names` in one amount by their values. `min`, `max` and `count` look at each die of a group."""
    if "@" not in amount:
        return amount
    groups = {name_key(name): one if isinstance(one, Group) else Group(one, (one,)) for name, one in values.items()}

    def extreme(found: re.Match[str]) -> str:
        group, choose = groups.get(name_key(found[1])), max if found[0].lower().startswith("max") else min
        return found[0] if group is None else _as_text(choose(group.each, default=0), found)

    def total(found: re.Match[str]) -> str:
        group = None if found[1] else groups.get(name_key(found[2]))
        return found[0] if group is None else _as_text(group.total, found)

    amount = EACH_DIE.sub(extreme, amount)
    for found in reversed(list(COUNT_OF_NAME.finditer(amount))):
        if (group := groups.get(name_key(found[2]))) and group.each != (group.total,):
            end = closing_bracket(amount, found.start(1))
            counts = (
                f"{times}*count({face}{amount[found.end() : end]})" for face, times in Counter(group.each).items()
            )
            amount = f"{amount[: found.start()]}({'+'.join(counts) or 0}){amount[end + 1 :]}"
    return AT_NAME.sub(total, amount)


def _as_text(number: int, found: re.Match[str]) -> str:
    """Return a number to put in the place of a match. It is in brackets if it is negative or touches something."""
    around = found.string[: found.start()][-1:] + found.string[found.end() :][:1]
    return f"({number})" if number < 0 or _TOUCHES_A_NUMBER.search(around) else str(number)


def without_at_signs(thing: S, names: Iterable[str], called: str = "") -> S:
    """Return a struct for describing, in which some `@names` are plain words, so that none is taken for a secret.

    Each name is its own word, unless it is `called` something else.
    """
    words = {name_key(name): called or name for name in names}

    def word(found: re.Match[str]) -> str:
        return found[0] if found[1] else words.get(name_key(found[2]), found[0])

    return with_amounts_rewritten(thing, lambda amount: AT_NAME.sub(word, amount)) if words else thing
