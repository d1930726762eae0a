"""Describing in plain English how a roll is made, and which rolls give a result."""

from typing import TYPE_CHECKING

from tableside.engine.keys import AT_NAME, at_name
from tableside.engine.library import Library
from tableside.engine.text import capital, listed, sentence
from tableside.kit.homebrew.amounts import STAT, name_key, refers_to
from tableside.kit.homebrew.effect_types import Result
from tableside.kit.homebrew.formula_wording import dice_in_words, plain_amount
from tableside.kit.homebrew.local_values import without_at_signs
from tableside.kit.homebrew.named_rolls import names_read_by_die
from tableside.kit.homebrew.roll_keys import RollKeys
from tableside.kit.homebrew.secret_wording import without_secret_names

if TYPE_CHECKING:
    from tableside.kit.homebrew.rule_types import AddedResult


def faces_in_words(result: Result) -> str:
    """Describe the faces that a result needs, such as "2 dice showing 6"."""
    dice = f"{result.alike} dice" if result.alike else "a die"
    return f"{dice} that match" if result.showing is None else f"{dice} showing {plain_amount(result.showing)}"


def condition_in_words(result: Result, next_up: int | None, *, is_margin: bool) -> str:
    """Describe the rolls that give a move's result, such as "7 to 9".

    `next_up` is the lowest total of the next better result, or None if this is the best. With `is_margin`, the numbers
    are margins, and a single split at 0 is called "Success" or "Failure".
    """
    least, most = result.at_least, None if next_up is None else next_up - 1
    if result.is_by_faces:
        words = faces_in_words(result)
    elif least is None and most is None:
        words = "any roll"
    else:
        words = _margins_in_words(least, most) if is_margin else _range_in_words(least, most)
    return capital(words)


def _range_in_words(least: int | None, most: int | None) -> str:
    """Describe a range that has at least one end, such as "7 to 9" or "6 or less"."""
    if least is None or most is None:
        return f"{most} or less" if least is None else f"{least} or more"
    return f"exactly {least}" if least == most else f"{least} to {most}"


def _margins_in_words(least: int | None, most: int | None) -> str:
    """Describe a range of margins that has at least one end, such as "succeed by 3 or more"."""
    if words := {(0, None): "success", (None, -1): "failure", (0, 0): "tie"}.get((least, most)):
        return words
    if least is not None and least >= 0:
        return f"succeed by {_range_in_words(least, most)}"
    if most is not None and most < 0:
        return f"fail by {_range_in_words(-most, None if least is None else -least)}"
    if least is None:
        return f"fail, or succeed by {most} or less" if most else "fail or tie"
    return f"margin of {_range_in_words(least, most)}".replace("-", "−")


def totals_in_words(result: "AddedResult") -> str:
    """Describe the rolls that give an added result, such as "12 or more"."""
    if result.is_by_faces:
        return faces_in_words(result)
    if result.at_least is None and result.at_most is None:
        return "any total"
    return _range_in_words(result.at_least, result.at_most)


def roll_in_words(keys: RollKeys, stat: str, resist: str, library: Library, *, has_dice: bool = True) -> str:
    """Describe how a roll is made, such as "Roll 2d6 + Guile against a difficulty."

    `stat` is the stat that is rolled and `resist` is the target's, and either can be "". Without `has_dice`, the dice
    are not mentioned.
    """
    adds_stat = not keys.stats_in_dice(library)
    keys = without_at_signs(keys, keys.local_names(library))
    if keys.rolls and has_dice:
        return _named_dice_in_words(keys, stat, library, adds_stat=adds_stat)
    dice, how = dice_in_words(_with_stat_named(keys.dice, stat, library)) if has_dice else ("", "")
    if keys.under:
        goal = f"at or under {stat or 'a stat'}"
        return f"Roll {dice}{how}. Try to get {goal}." if how else " ".join(filter(None, ["Roll", dice, f"{goal}."]))
    theirs = f"the target’s {resist or 'roll'}"
    against = {"difficulty": "a difficulty", "roll": theirs, "either": f"a difficulty or {theirs}", None: ""}[
        keys.against
    ]
    added = stat if adds_stat or not dice else ""
    if not (how or (dice and added and keys.pool)):
        parts = ["Roll", " + ".join(filter(None, [dice, added])), against and f"against {against}"]
        return sentence(" ".join(filter(None, parts)))
    adding = added and (f"Add a die for each point of {added}." if keys.pool else f"Add {added}.")
    return " ".join(filter(None, [f"Roll {dice}{how}.", adding, against and f"Compare the result with {against}."]))


def _with_stat_named(amount: str, stat: str, library: Library) -> str:
    """Return an amount without its secret names, and with `@stat` replaced by the stat's name, if one is given."""
    written = str(without_secret_names(amount, library))
    return AT_NAME.sub(lambda at: f"@{at_name(stat)}" if stat and refers_to(at[0], STAT) else at[0], written)


def _named_dice_in_words(keys: RollKeys, stat: str, library: Library, *, adds_stat: bool) -> str:
    """Describe a roll of named dice, and how its score is found."""
    first, by_die = next(iter(keys.rolls)), list(map(name_key, names_read_by_die(keys)))
    sets = (
        f"{name} ({''.join(dice_in_words(_with_stat_named(dice, stat, library)))})" for name, dice in keys.rolls.items()
    )
    adding = f"Add a die to {first} for each point of {stat}." if keys.pool else f"Add {stat} to {first}."
    score = plain_amount(_with_stat_named(keys.total or first, stat, library), by_die)
    parts = [f"Roll {listed(sets)}.", adding if adds_stat and stat else "", f"Your score is {score}."]
    return " ".join(filter(None, [*parts, keys.against and "Compare it with a difficulty."]))
