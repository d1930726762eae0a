"""A roll of several sets of dice that have names, such as one die against two, and a formula that reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from msgspec import Struct

from tableside.dice import DiceError, Die, Faces, parse
from tableside.dice.rolling import Roller
from tableside.dice.tree import Brackets, Chain, Comparison, Extreme, Group, Labelled, Negative, Stat, Term
from tableside.engine.keys import at_name
from tableside.engine.spreads import Spread, by_faces, totals_of

T = TypeVar("T")
Groups = tuple[tuple[str, Group], ...]
"""How each set of dice fell, with its name."""


class NamedDice(Struct, frozen=True):
    """The names of a roll's dice, and the formula that makes its score from them.

    The roll's own dice, with their modifiers, are called `first`. `others` are the names and dice of the rest.
    """

    first: str
    others: tuple[tuple[str, str], ...]
    score: str
    # The names of the sets whose dice `count`, `min` and `max` look at one by one. Any other set is just its total.
    by_die: tuple[str, ...] = ()

    def group(self, name: str, total: int, kept: Iterable[int]) -> Group:
        """Return one set of dice as formulas see it. Unless it is in `by_die`, it counts as one die showing `total`."""
        return Group(total, tuple(sorted(kept)) if name in self.by_die else (total,))

    def group_of(self, name: str, total: int, dice: Sequence[Die]) -> tuple[str, Group]:
        """Return the name and the group of one set of dice that has been rolled."""
        return name, self.group(name, total, (die.face for die in dice if die.status == "kept"))

    def spread(self, name: str, dice: str) -> Spread[Group]:
        """Return the distribution of one of the `others`."""
        return (
            _spread_of_groups(dice) if name in self.by_die else totals_of(dice).mapped(lambda one: Group(one, (one,)))
        )


@lru_cache(maxsize=256)
def _spread_of_groups(dice: str) -> Spread[Group]:
    """Return the joint distribution of some dice's total and their sorted kept faces. It may be estimated."""
    return by_faces(dice, lambda hand: Group(hand.total, tuple(sorted(hand.kept))))


@lru_cache(maxsize=16_384)
def value_of(formula: str, groups: Groups) -> int:
    """Calculate a formula that has no dice. One that cannot be calculated, such as a division by zero, is 0."""
    return _value(parse(formula)[0].term, groups)


def _value(term: Term, groups: Groups) -> int:
    """Calculate a term from the named `groups`. It is 0 if it has dice or an unknown name, or divides by zero."""
    try:
        return Roller("", Faces(), {at_name(name): group for name, group in groups}).term(term)[0]
    except DiceError:
        return 0


def merged_for(formulas: Sequence[str], name: str, spread: Spread[tuple[Group, T]]) -> Spread[tuple[Group, T]]:
    """Merge the falls of one set of dice that some formulas cannot tell apart, and return one fall for each kind.

    If a formula only counts the sixes among eight dice, their 1,287 falls become nine, so that several such sets can be
    combined exactly. Falls that differ in their second item are kept apart.
    """
    terms = [part for formula in formulas for part in _parts_about(at_name(name), parse(formula)[0].term)]
    kinds: defaultdict[object, list[tuple[Group, T]]] = defaultdict(list)
    for group, more in spread.chances:
        kind = tuple(group.each if term is None else _value(term, ((name, group),)) for term in terms)
        kinds[kind, more].append((group, more))
    chances = {falls[0]: sum(map(spread.chances.__getitem__, falls), Fraction()) for falls in kinds.values()}
    return Spread(chances, spread.is_exact)


def _parts_about(name: str, term: Term) -> Iterator[Term | None]:
    """Yield the largest parts of a term that depend on one name alone, or None where each of its dice matters."""
    names = set(_names_in(term))
    if names == {name} and not _divides(term):
        yield term
    elif name in names:
        if isinstance(term, Comparison) and isinstance(term.left, Stat) and term.left.name == name:
            yield None
        for inner in _inner_terms(term):
            yield from _parts_about(name, inner)


def _divides(term: Term) -> bool:
    """Whether a term divides, in which case its value of 0 might mean that the whole formula cannot be calculated."""
    is_division = isinstance(term, Chain) and any(sign == "/" for sign, _, _ in term.rest)
    return is_division or any(map(_divides, _inner_terms(term)))


def _names_in(term: Term) -> list[str]:
    """Return each @name in a term, at any depth, with repeats."""
    return [term.name] if isinstance(term, Stat) else [name for one in _inner_terms(term) for name in _names_in(one)]


def _inner_terms(term: Term) -> Sequence[Term]:
    """Return the terms that are directly inside a term."""
    match term:
        case Brackets(inner) | Labelled(inner) | Negative(inner):
            return [inner]
        case Chain(first, rest):
            return [first, *(other for _, other, _ in rest)]
        case Extreme(_, terms):
            return terms
        case Comparison(left, _, right):
            return [left, right]
    return []
