"""Putting each part of an entry into one sentence, which stands for that part on the workshop's form."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.content import Content
from tableside.engine.fields import Field
from tableside.engine.keys import Key
from tableside.engine.library import Library
from tableside.engine.text import capital, listed, sentence
from tableside.kit.homebrew.effect_types import Choice, Effects, Uses
from tableside.kit.homebrew.effect_wording import WHOM, choice_in_words, effects_in_words
from tableside.kit.homebrew.formula_wording import needs_in_words
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.rule_types import AddedResult, Bonus, Reaction
from tableside.kit.homebrew.trait_types import RuleSource
from tableside.kit.homebrew.wording import cases_in_words, cost_in_words, own_rules_in_words, uses_in_words

_LISTS: dict[type, str] = {Bonus: "bonuses", Reaction: "events", AddedResult: "results"}


def part_in_words(key: Key, value: Any, library: Library) -> str:
    """Describe a key's value, or one row of it. Return "" if there are no special words for it.

    A row of a table of names is given as a dict of that row alone.
    """
    name, within = key.name.rpartition(".")[2], key.extra.get("within")
    if isinstance(value, dict) and "" in value:
        return key.label
    if name == "needs" and value:
        return (f"{key.extra['menu']}, only" if within else "Only") + f" if {needs_in_words(value)}."
    if within and value:
        lead = "" if within.name in WHOM else within.label
        return effects_in_words(Effects(**{name: value}), library, WHOM.get(within.name, "you"), lead)
    if name == "cost" and isinstance(value, dict):
        return f"Costs {cost_in_words(value)}."
    if isinstance(value, Uses):
        return sentence(capital(uses_in_words(value)))
    if isinstance(value, Choice):
        return value.text and f"A choice: {choice_in_words(value, library)}"
    if type(value) in _LISTS:
        holder: dict[str, Any] = {_LISTS[type(value)]: [value]}
        return " ".join(own_rules_in_words(RuleSource(name="", **holder), library))
    return ""


def entry_in_words(entry: Content, library: Library) -> str:
    """Describe a new entry that is written inside another, by its name and then its rules, if it has any."""
    return f"{entry.name}: {library.describe(entry)}".removesuffix(": ")


def results_in_words(move: OwnMove, library: Library) -> list[str]:
    """Describe each of a move's results, with the rolls that give it, in the order in which they are written."""
    rolled = move.as_rolled(library)
    lines = {
        id(result): line for (_, result), line in zip(rolled.cases(), cases_in_words(rolled, library), strict=True)
    }
    return [lines[id(result)] for result in move.results]


def fields_in_words(fields: Sequence[Field]) -> str:
    """Describe any part by the fields that are filled in, such as "Dice: 3d6"."""
    said = []
    for field in (one for one in fields if one.look != "more" and one.value not in (None, "", [], False)):
        values = field.value if isinstance(field.value, list) else [field.value]
        labels = (
            [one.label for one in field.choices if one.value in values and one.label] if "pick" in field.kind else []
        )
        said.append(field.label if field.kind == "flag" else f"{field.label}: {listed(labels) or values[0]}")
    return " ".join(map(sentence, said))
