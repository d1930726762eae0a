"""Describing a pack's amounts, conditions and dice in plain English."""

import re
from collections.abc import Collection
from contextlib import suppress

from tableside.dice import DiceError, parse
from tableside.dice.reading import SIGNS_IN_WORDS, reading
from tableside.engine.keys import AT_NAME
from tableside.engine.text import listed, signed
from tableside.kit.homebrew.amounts import (
    MAX_COUNTER,
    closing_bracket,
    evaluate,
    has_dice,
    name_key,
    sample,
    split_outside_brackets,
)
from tableside.kit.homebrew.conditions import Condition, Joined, Not, Test, parse_condition

_SPECIAL_NAMES = {"stat": "the stat", "result": "the result"}
_FUNCTION = re.compile(r"(?<![\w@.%!)])(min|max|count) *\(", re.IGNORECASE)
_COMMA = re.compile(",")
_VALUE = r"[0-9]+|@[\w.]+|\((?:[^()]|\([^()]*\))*\)"
_DICE = re.compile(
    rf"(?P<count>{_VALUE})?d(?P<size>{_VALUE}|[%F])(?P<modifiers>[a-z!][a-z!0-9<>=]*?)??"
    rf"(?:cs(?P<sign><=|>=|=)(?P<mark>{_VALUE}))? *(?:(?P<operator>[-+]) *(?P<added>{_VALUE}))?"
)
_COUNTED = {"<=": "at or under", ">=": "at or over", "=": "that show"}
# Only the plurals whose singular is certain: "Omens" and "Charges", but not "Focus", "Supplies" or "Gift of the Gods".
_PLAIN_PLURAL = re.compile(r"(?:[A-Za-z]+ )?[A-Za-z]{2,}(?:[bdfgklmnprtwy]|[bcdgklmnprt]e)s")


def _name_in_words(found: re.Match[str]) -> str:
    """Return the words for one `@name`, such as "the target’s Armor"."""
    name = found[2].replace("_", " ")
    return f"the target’s {name}" if found[1] else _SPECIAL_NAMES.get(name.lower(), name)


def _is_plain(amount: int | str) -> bool:
    """Whether an amount is only numbers and dice. A name counts against that even if it has lost its "@"."""
    if isinstance(amount, int):
        return True
    try:
        return "@" not in amount and not parse(amount)[0].comment
    except DiceError:
        return False


def _worked_out(amount: int | str) -> int | str:
    """Return the number that an amount comes to if it has no names and no dice, or else the amount as it is."""
    if isinstance(amount, int):
        return amount
    return evaluate(amount, sample, MAX_COUNTER).number if _is_plain(amount) and not has_dice(amount) else amount


def plain_amount(amount: int | str, named_dice: Collection[str] = ()) -> str:
    """Format an amount for reading: "1d4+@target.Armor" becomes "1d4 + the target’s Armor".

    `named_dice` holds the `name_key` of each name that stands for several dice.
    """
    text = str(_worked_out(amount))
    if not _is_plain(text):
        # Among names, a bare minus reads as a hyphen.
        text = re.sub(r"(?<=[\w)]) *([-+]) *", lambda sign: " − " if sign[1] == "-" else " + ", text)
        text = re.sub(r" *\* *", " × ", re.sub(r"(?<= )\(([0-9]+)\)(?!\w)", r"\1", text))
    return AT_NAME.sub(_name_in_words, _functions_in_words(text, named_dice)).replace("_", " ")


def _functions_in_words(text: str, named_dice: Collection[str]) -> str:
    """Put each `min`, `max` and `count` in an amount into words, in brackets unless it is the whole amount."""
    if not (found := _FUNCTION.search(text)):
        return text
    end = closing_bracket(text, found.end() - 1)
    inside, before, after = text[found.end() : end], text[: found.start()], text[end + 1 :]
    if found[1].lower() == "count" and isinstance(test := parse_condition(inside), Test) and test.sign:
        left, right = (_functions_in_words(side, named_dice) for side in (test.left, test.right))
        sign = SIGNS_IN_WORDS[test.sign]
        if name_key(left) in named_dice:
            words = f"how many {left} dice are {sign.removeprefix('is').strip() or 'equal to'} {right}"
        else:
            words = f"1 if {left} {sign} {right}"
    else:
        options = [_functions_in_words(one, named_dice) for one in split_outside_brackets(inside, _COMMA)[::2]]
        degree = ("high" if found[1].lower() == "max" else "low") + ("er" if len(options) == 2 else "est")
        words = f"the {degree} {options[0]} die" if len(options) == 1 else f"the {degree} of {listed(options)}"
    return f"{before}({words}){_functions_in_words(after, named_dice)}" if before or after else words


def amount_in_words(amount: int | str) -> str:
    """Format an amount with its sign and without any "@", such as "+Level"."""
    if isinstance(amount, int):
        return signed(amount)
    text = plain_amount(amount).replace("-", "−")
    return text if text.startswith(("+", "−")) else f"+{text}"


def split_sign(amount: int | str) -> tuple[bool, int | str]:
    """Return whether an amount is simply negative, as -2 and "-1d4" are, and the amount without that sign."""
    if isinstance(amount := _worked_out(amount), int):
        return amount < 0, abs(amount)
    negated = re.fullmatch(r"[-−] *([\w@.]+|\([^()]*\))", amount)
    return (True, negated[1]) if negated else (False, amount.removeprefix("+"))


def new_value_in_words(name: str, change: int | str) -> str:
    """Describe a counter's new value if a change replaces it, as "3-@Load" does. Otherwise return ""."""
    found = re.fullmatch(r"(.*[\w)]|) *- *@(\w+)", str(change))
    return plain_amount(found[1] or 0) if found and name_key(found[2]) == name_key(name) else ""


def quantity_in_words(amount: int | str, noun: str) -> str:
    """Put an amount with its noun, such as "2 Omens", "1d4 Omens" or "Omens equal to Level"."""
    return f"{_worked_out(amount)} {noun}" if _is_plain(amount) else f"{noun} equal to {plain_amount(amount)}"


def points_in_words(amount: int | str, counter: str) -> str:
    """Describe some points of a counter. With exactly one, a plural name becomes singular, as in "1 Omen"."""
    return quantity_in_words(
        amount, counter[:-1] if str(amount) == "1" and _PLAIN_PLURAL.fullmatch(counter) else counter
    )


def needs_in_words(needs: str) -> str:
    """Describe a condition, to follow "if": "@Omens >= 3" becomes "Omens is at least 3"."""
    return _condition_in_words(parse_condition(needs))


def _condition_in_words(condition: Condition, *, is_part: bool = False) -> str:
    """Describe a condition. If it `is_part` of a larger one and has several parts itself, it goes in brackets."""
    match condition:
        case Joined(word, parts):
            words = f" {word} ".join(_condition_in_words(part, is_part=True) for part in parts)
            return f"({words})" if is_part else words
        case Not(Test(left, "")) if alone := AT_NAME.fullmatch(left):
            return f"{'the target does' if alone[1] else 'you do'} not have {alone[2].replace('_', ' ')}"
        case Not(inner):
            return f"it is not true that {_condition_in_words(inner, is_part=True)}"
        case Test(left, "") if alone := AT_NAME.fullmatch(left):
            return f"{'the target has' if alone[1] else 'you have'} {alone[2].replace('_', ' ')}"
        case Test(left, sign, right):
            return f"{plain_amount(left)} {SIGNS_IN_WORDS[sign or '>']} {plain_amount(right or 0)}"


def _value_in_words(value: str) -> str:
    """Describe a number, a name or a bracket that is part of some dice."""
    return plain_amount(value.removeprefix("(").removesuffix(")"))


def _modifiers_in_words(modifiers: str) -> str:
    """Describe the modifiers of some dice, such as "keep the highest" for "kh1". Raises `DiceError`."""
    words = reading(parse(f"2d1000{modifiers}")[0]).partition(" (")[2].removesuffix(")")
    return re.sub(r"(?<=est) 1\b", "", words)


def dice_in_words(dice: str) -> tuple[str, str]:
    """Return which dice to roll and how to read them, such as ("3d6", ", and keep the highest").

    The second part is empty if the dice are simply added up. Complicated dice are returned as they are written.
    """
    if found := _DICE.fullmatch(dice):
        with suppress(DiceError):
            how = [_modifiers_in_words(found["modifiers"])] if found["modifiers"] else []
            how += [f"count dice {_COUNTED[found['sign']]} {_value_in_words(found['mark'])}"] if found["sign"] else []
            if found["operator"] and (how or "@" in f"{found['count']}{found['size']}"):
                how.append(f"{'add' if found['operator'] == '+' else 'subtract'} {_value_in_words(found['added'])}")
            elif found["operator"]:
                return plain_amount(dice), ""
            return _which_dice(found["count"] or "1", found["size"]), "".join(f", and {one}" for one in how)
    return plain_amount(dice), ""


def _which_dice(count: str, size: str) -> str:
    """Describe a number of dice of one size, either of which can depend on a name."""
    if "@" in size:
        sides = f"with as many sides as {_value_in_words(size)}"
        return f"a die {sides}" if count == "1" else f"{plain_amount(count)} dice {sides}"
    if "@" not in count:
        return f"{count}d{size}"
    if AT_NAME.fullmatch(count.strip("()")):
        return f"a d{size} for each point of {_value_in_words(count)}"
    return f"as many d{size} as {_value_in_words(count)}"
