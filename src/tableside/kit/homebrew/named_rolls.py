"""Checking a pack's named dice, and turning them into part of a roll."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tableside.dice import DiceError, parse
from tableside.dice.tree import Clamp, Count, Dice, Explode
from tableside.engine.keys import NAMED_IN_AMOUNTS, amounts_in, at_name
from tableside.engine.library import Library
from tableside.engine.named_dice import NamedDice
from tableside.kit.homebrew.amounts import (
    EACH_DIE,
    STAT,
    LookUp,
    amount_faults,
    evaluate_pool,
    name_key,
    refers_to,
    sample,
    with_numbers,
)
from tableside.kit.homebrew.conditions import rolled_number_faults
from tableside.kit.homebrew.local_values import COUNT_OF_NAME

if TYPE_CHECKING:
    from tableside.kit.homebrew.roll_keys import RollKeys


def _is_one_set(dice: str) -> bool:
    """Whether some dice are all of one kind, with nothing added, so that each has a value of its own."""
    try:
        term = parse(evaluate_pool(dice, sample, more=1)[0])[0].term
    except DiceError:
        return False
    return isinstance(term, Dice) and not any(
        isinstance(one, Count | Clamp) or (isinstance(one, Explode) and one.same_die) for one in term.modifiers
    )


def names_read_by_die(keys: "RollKeys") -> list[str]:
    """Return the names whose dice `count`, `min` and `max` look at one by one.

    The first dice take the bonuses, so they are one total unless they are a pool, where a bonus adds dice.
    """
    names = list(keys.rolls)[0 if keys.pool else 1 :]
    return [name for name in names if _is_one_set(keys.rolls[name])]


def named_dice_of(keys: "RollKeys", look_up: LookUp) -> NamedDice | None:
    """Return the named dice of a roll, with the roller's numbers filled in, or None if it has none. Raises `DiceError`.

    The first dice appear only by name, because they are the roll's own `dice`.
    """
    if not keys.rolls:
        return None
    first, *others = keys.rolls
    score = with_numbers(keys.total or f"@{at_name(first)}", look_up, keep=keys.rolls)
    parse(score)
    dice = tuple((name, evaluate_pool(keys.rolls[name], look_up)[0]) for name in others)
    return NamedDice(first, dice, score, tuple(names_read_by_die(keys)))


def local_name_faults(key: str, names: Sequence[str], library: Library) -> Iterator[str]:
    """Yield an error for each name that a move gives to its dice or to a number, and that could not be an `@name`."""
    seen = set()
    for name in names:
        if not re.fullmatch(r"[^\W\d_][\w ]{0,29}", name) or name_key(name) == "target":
            yield f"{key}: use a short name that starts with a letter and has no punctuation, such as Extra."
        elif name_key(name) in seen or library.lookup(NAMED_IN_AMOUNTS, at_name(name)):
            yield f"{key}: @{at_name(name)} already means something else. Choose another name."
        seen.add(name_key(name))


def named_roll_faults(keys: "RollKeys", library: Library) -> Iterator[str]:
    """Yield an error for each problem with the keys `rolls` and `total`."""
    if not keys.rolls:
        if keys.total:
            yield "total: this is a formula about named dice, so it needs `rolls`."
        return
    yield from local_name_faults("rolls", list(keys.rolls), library)
    for dice in keys.rolls.values():
        yield from amount_faults("rolls", dice, knows=STAT)
    yield from amount_faults("total", keys.total or 0, "name the dice under `rolls`, and use their names.", knows=STAT)
    yield from rolled_number_faults("total", keys.total, library)
    if keys.under or keys.against in ("roll", "either"):
        yield "rolls: named dice cannot be rolled under a stat or against the target’s roll."
    early, by_die = list(amounts_in(keys.before_the_dice())), list(map(name_key, names_read_by_die(keys)))
    for name in keys.rolls:
        if any(refers_to(amount, name_key(name)) for amount in early):
            yield f"rolls: @{at_name(name)} can be used only in `total` and in the results."
    for found in (found for amount in amounts_in(keys) for found in EACH_DIE.finditer(amount)):
        if name_key(found[1]) in map(name_key, keys.rolls) and name_key(found[1]) not in by_die:
            yield (
                f"rolls: {found[0]} looks at each die, but {found[1]} is one total. "
                "Write plain dice such as 3d6, and turn on `pool` if they are the first."
            )


def could_count_each_die(keys: "RollKeys") -> bool:
    """Whether a formula counts the first of the named `rolls`, and could mean either each of its dice or its total."""
    first, dice = next(iter(keys.rolls.items()))
    counted = (found[2] for amount in amounts_in(keys) for found in COUNT_OF_NAME.finditer(amount))
    return _is_one_set(dice) and not re.match("1?d", dice) and name_key(first) in map(name_key, counted)
