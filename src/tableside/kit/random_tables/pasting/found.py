"""What is found in a pasted table, before its rows' text is tidied."""

from typing import NamedTuple

from tableside.engine.errors import Refusal
from tableside.kit.random_tables.table_types import MOST_ROWS


class FoundRow(NamedTuple):
    """One row as it was pasted. `on` is its range, or is empty."""

    on: str
    text: str
    again: int = 0


class FoundTable(NamedTuple):
    """A table as it was pasted. Its name and its dice are empty unless the text gave them."""

    rows: list[FoundRow]
    name: str = ""
    dice: str = ""
    deck: bool = False
    # What the GM should know about how it was read.
    notes: tuple[str, ...] = ()


def unreadable(cause: str) -> Refusal:
    """Return the refusal of a pasted table that cannot be read."""
    return Refusal(cause, "text")


def check_size(rows: int) -> None:
    """Raise `Refusal` if a table has too many rows."""
    if rows > MOST_ROWS:
        raise Refusal(f"A table can have at most {MOST_ROWS:,} rows. Split this one into several.", "text", "Limits")
