"""An expression said in words, so that the roller can see how it was read."""

from functools import lru_cache

from tableside.dice.tree import (
    Brackets,
    Chain,
    Clamp,
    Comparison,
    Count,
    Dice,
    Explode,
    Expression,
    Extreme,
    Keep,
    Labelled,
    Match,
    Modifier,
    Negative,
    Number,
    Reroll,
    Stat,
    Term,
)

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided (rounding down) by"}
SIGNS_IN_WORDS = {
    ">=": "is at least",
    "<=": "is at most",
    "!=": "is not",
    "=": "is",
    ">": "is more than",
    "<": "is less than",
}


@lru_cache(maxsize=1024)
def reading(expression: Expression) -> str:
    """Describe an expression in words, such as "2 dice of 6 sides plus 1"."""
    words = _term(expression.term)
    return words if expression.target is None else f"{words}, to meet or beat {_term(expression.target)}"


def describe_dice(expression: Expression) -> str:
    """Describe only an expression's dice in words, or return "no dice".

    What is added to them, its target and what counts as a success are left out.
    """
    return ", then ".join(map(_term, _dice_in(expression.term))) or "no dice"


def _dice_in(term: Term) -> list[Dice]:
    """Return all the dice in a term, without any modifier that only counts successes."""
    match term:
        case Negative(inner) | Brackets(inner) | Labelled(inner):
            return _dice_in(inner)
        case Chain(first, rest):
            return [dice for one in (first, *(other for _, other, _ in rest)) for dice in _dice_in(one)]
        case Extreme(_, terms):
            return [dice for one in terms for dice in _dice_in(one)]
        case Comparison(left, _, right):
            return [*_dice_in(left), *_dice_in(right)]
        case Dice(count, low, high, modifiers):
            # What counts as a success changes nothing about how the dice are thrown.
            return [Dice(count, low, high, tuple(one for one in modifiers if not isinstance(one, Count)))]
    return []


def _term(term: Term) -> str:
    """Describe a term in words, such as "4 dice of 6 sides (keep the highest 3)"."""
    match term:
        case Dice(count, low, high, modifiers):
            noun = "die" if count == 1 else "dice"
            dice = f"{count} Fate {noun}" if low < 0 else f"{count} {noun} of {high} side{'s' * (high != 1)}"
            return f"{dice} ({', then '.join(map(_modifier, modifiers))})" if modifiers else dice
        case Number(value):
            return str(value)
        case Stat(name):
            return f"your {name}"
        case Negative(inner):
            return f"negative {_term(inner)}"
        case Brackets(inner):
            return f"({_term(inner)})"
        case Labelled(inner, label):
            return f"{_term(inner)} [{label}]"
        case Chain(first, rest):
            return " ".join([_term(first), *(f"{_OPERATORS[sign]} {_term(other)}" for sign, other, _ in rest)])
        case Extreme(highest, terms):
            return f"(the {'highest' if highest else 'lowest'} of {' and '.join(map(_term, terms))})"
        case Comparison(left, sign, right):
            return f"(1 if {_term(left)} {SIGNS_IN_WORDS[sign]} {_term(right)}, or else 0)"


def _modifier(modifier: Modifier) -> str:
    """Describe a modifier in words, such as "keep the highest 3"."""
    match modifier:
        case Keep(keeps, highest, count):
            return f"{'keep' if keeps else 'drop'} the {'highest' if highest else 'lowest'} {count}"
        case Reroll(faces, once):
            return f"reroll {_faces(faces)} {'once' if once else 'until there is none'}"
        case Explode(faces, same_die):
            return f"{_faces(faces)} explodes {'onto the same die' if same_die else 'into a further die'}"
        case Clamp(floor, number):
            return f"each counts as at {'least' if floor else 'most'} {number}"
        case Count(faces):
            return f"count {_faces(faces)}"


def _faces(faces: Match) -> str:
    """Describe the faces that a modifier matches, such as "each 6" or "each 5 or more"."""
    return f"each {faces.number}" + {"=": "", "<=": " or less", ">=": " or more"}[faces.sign]
