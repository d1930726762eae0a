"""Describing a random table for the rules page and the workshop."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tableside.engine.keys import IN_BRACES
from tableside.engine.library import Library
from tableside.engine.text import counted, listed, sentence, signed, tallied
from tableside.kit.homebrew.effect_wording import consequence_in_words
from tableside.kit.homebrew.secret_wording import is_for_the_gm, table_for_reader

if TYPE_CHECKING:
    from tableside.kit.random_tables.table_types import RandomTable, TableRow


def how_it_is_rolled(table: "RandomTable") -> str:
    """Describe a table without its rows, such as "Roll 2d6." or "A deck of 52 cards."."""
    return f"A deck of {counted(len(table.rows), 'card')}." if table.deck else f"Roll {table.rolled_dice}."


def row_in_words(row: "TableRow", library: Library) -> str:
    """Describe a row's text and effects. Only the GM's library names its foes, and any secret table."""
    text = IN_BRACES.sub(lambda found: f"[roll on {table_for_reader(library, found[1])[0]}]", row.full_text)
    text = text.replace("[[", "").replace("]]", "") if "[[" in text else text
    rules = [
        f"{signed(row.penalty)} {library.called(row.attribute)}." if row.penalty else "",
        consequence_in_words(row.effects, library, with_text=False) if row.you or row.party else "",
        f"Roll {counted(row.again, 'more time')}." if row.again and "roll" not in row.text.lower() else "",
        f"NPCs: {listed(tallied(row.foes).values())}." if row.foes and is_for_the_gm(library) else "",
    ]
    return " ".join(filter(None, [text and sentence(text), *rules])) if any(rules) else text


def range_labels(table: "RandomTable") -> list[str]:
    """Return the label of each row: its range, such as "2–4", or else the total that gives it.

    A row with no range gets "" if the table is a deck or is faulty.
    """
    totals = table.totals if table.is_usable and not table.deck else [[] for _ in table.rows]
    return [
        "".join(map(str, own)) if row.on is None else str(row.on).replace("-", "–")
        for row, own in zip(table.rows, totals, strict=True)
    ]


def table_in_words(table: "RandomTable", library: Library) -> Iterator[str]:
    """Yield the sentences that say how a table is rolled, and then a line for each row.

    It lists a secret table's rows too, so the caller must keep such a table from players.
    """
    if table.secret:
        yield "Only the GM sees it."
    yield how_it_is_rolled(table)
    if table.for_wounds:
        is_used = [one.name for one in library.all(type(table)) if one.for_wounds][-1:] == [table.name]
        yield "Wounds are rolled on this table." if is_used else "A later table of Wounds is used in its place."
    if table.deck:
        yield "A drawn card stays out until the deck is shuffled."
    for on, row in zip(range_labels(table), table.rows, strict=True):
        yield f"\n{on}: {row_in_words(row, library)}" if on else f"\n{row_in_words(row, library)}"
