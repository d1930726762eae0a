"""The random table that Wounds are rolled on."""

from typing import NamedTuple

from msgspec import Struct

from tableside.engine.library import Library
from tableside.engine.text import fold
from tableside.games.two_d6.content_types import ATTRIBUTE_NAMED, Attribute
from tableside.kit.homebrew.effect_types import NOTHING, Effects
from tableside.kit.random_tables.ranges import notation
from tableside.kit.random_tables.table_types import RandomTable, TableRow


class Injury(Struct, kw_only=True, omit_defaults=True):
    """A row of the wound table, as a step keeps it. If its text has still to be rolled, it may have no name yet."""

    name: str
    attribute: Attribute | None = None
    penalty: int = 0
    text: str = ""
    you: Effects = NOTHING
    party: Effects = NOTHING

    @classmethod
    def of(cls, row: TableRow) -> "Injury":
        """Return the injury that a row describes. Any dice in its text are left unrolled.

        The penalty is dropped unless the row names one of the five attributes.
        """
        name, text = (row.name, row.text) if row.has_rolls else row.name_and_text()
        attribute = ATTRIBUTE_NAMED.get(fold(row.attribute)) if row.penalty else None
        penalty = row.penalty if attribute else 0
        return cls(name=name, attribute=attribute, penalty=penalty, text=text, you=row.you, party=row.party)

    @property
    def is_plain(self) -> bool:
        """Whether it has nothing more to roll, and no effects."""
        return not (self.you or self.party or TableRow(text=self.text).has_rolls)


class WoundTable(NamedTuple):
    """The table that is in use, with the injury for each total from 1 up."""

    table: RandomTable
    injuries: list[Injury]

    @property
    def dice(self) -> str:
        """Its dice, in ordinary notation."""
        return notation(self.table.rolled_dice)


def wound_table(library: Library) -> WoundTable:
    """Return the last usable table that is for Wounds, so that a pack's table replaces the built-in one."""
    return library.once(_wound_table)


def _wound_table(library: Library) -> WoundTable:
    """Find the table for `wound_table`, and list the injury for each total.

    If no table in use can be rolled, one that a pack has replaced is used, starting with the built-in one.
    """
    # A damaged pack can have replaced the built-in table with one that cannot be rolled.
    written = (one for layer in library.layers for one in layer.entries if isinstance(one, RandomTable))
    candidates = (*reversed(library.all(RandomTable)), *written)
    table = next(one for one in candidates if one.for_wounds and one.is_usable)
    injuries = [Injury(name="")] * max(map(max, table.totals))
    for row, totals in zip(table.rows, table.totals, strict=True):
        injury = Injury.of(row)
        for total in totals:
            injuries[total - 1] = injury
    return WoundTable(table, injuries)
