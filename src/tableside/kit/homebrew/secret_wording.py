"""Keeping secret counters, gear and tables out of the descriptions of rules.

The library that a description is made from decides who it is for. Only one from `for_the_gm` names secrets.
"""

from tableside.engine.content import TABLES, Content, Feature
from tableside.engine.keys import AT_NAME, GEAR, NAMED_IN_AMOUNTS
from tableside.engine.library import Library
from tableside.engine.secret_entries import SECRETS_LEFT_OUT
from tableside.kit.homebrew.amounts import name_key
from tableside.kit.homebrew.formula_wording import needs_in_words
from tableside.kit.homebrew.named_types import RANK, plain_name
from tableside.kit.homebrew.pack_terms import is_secret_counter

HIDDEN_CONDITION = "only if a hidden condition is met"
HIDDEN_BONUS = "a hidden modifier"
HIDDEN_THING = "something hidden"
_SECRETS_TOLD = Feature(name="secrets told")


def if_in_words(needs: str, library: Library) -> str:
    """Describe a condition, such as "if Ammo is at least 1", unless it names something that is kept from the reader."""
    is_known = without_secret_names(needs, library) == needs
    return f"if {needs_in_words(needs)}" if is_known else HIDDEN_CONDITION.removeprefix("only ")


def for_the_gm(library: Library) -> Library:
    """Return a copy of the library whose descriptions name secret counters, gear and tables."""
    return Library([*library.written, _SECRETS_TOLD])


def is_kept_from_reader(library: Library, name: str) -> bool:
    """Whether a description must hide this name: it is a secret counter, or is missing from the players' library.

    Nothing is hidden if the library comes from `for_the_gm`.
    """
    if is_for_the_gm(library):
        return False
    if found := library.lookup(NAMED_IN_AMOUNTS, plain_name(name)):
        return is_secret_counter(found)
    return name_key(name) != RANK and library.find(Feature, SECRETS_LEFT_OUT.name) is not None


def without_secret_names(amount: int | str, library: Library) -> int | str:
    """Return the amount with each name that the reader may not know replaced by "@something_hidden"."""
    if isinstance(amount, int):
        return amount
    return AT_NAME.sub(lambda at: "@something_hidden" if is_kept_from_reader(library, at[2]) else at[0], amount)


def is_unfound(library: Library, entry: Content | None) -> bool:
    """Whether an entry is gear that is secret from the reader."""
    return bool(entry and entry.topic == GEAR and getattr(entry, "secret", False)) and not is_for_the_gm(library)


def is_for_the_gm(library: Library) -> bool:
    """Whether descriptions that are made from a library may name secrets."""
    return library.find(Feature, _SECRETS_TOLD.name) is not None


def table_for_reader(library: Library, name: str) -> tuple[str, bool]:
    """Return a random table's name for a description, and whether it is a deck.

    A table that is missing, or is secret from the library's reader, is "a hidden table" and never a deck.
    """
    table = library.lookup((TABLES,), name)
    if table is None or (getattr(table, "secret", False) and not is_for_the_gm(library)):
        return "a hidden table", False
    return table.name, getattr(table, "deck", False)
