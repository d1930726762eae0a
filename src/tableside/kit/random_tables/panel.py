"""The GM's panel of random tables and their latest results."""

from typing import Any

from tableside.engine.seat_context import SeatContext
from tableside.engine.sheets import Element, Listing, Offer, Panel, Row, offer
from tableside.kit.random_tables.actions import foes_in_words, known_tables, results_here, state_in_words
from tableside.kit.random_tables.decks import cards_left
from tableside.kit.random_tables.results import TableResult
from tableside.kit.random_tables.table_types import RandomTable

# The rest are folded away, and the search box finds any table.
_MOST_SHOWN = 4
_MOST_FOLDED = 30


def _adding_foes(result: TableResult) -> list[Offer]:
    """Return the button that adds a result's NPCs, or no button if it has none left."""
    return [offer(f"Add {foes_in_words(result)}", "add_rolled_foes", result=result.id)] if result.foes else []


def table_suggestions(context: SeatContext[Any]) -> list[Offer]:
    """Return a button for adding the NPCs of this scene's latest result, if it has any and the seat is the GM."""
    return [one for result in results_here(context)[:1] if context.seat.gm for one in _adding_foes(result)]


def _result_row(result: TableResult) -> Row:
    """Return a result's row, with buttons to add any NPCs that it has left, and to reveal it if it is still secret."""
    telling = [offer("Reveal", "reveal_roll", result=result.id)] if result.is_untold else []
    return Row(
        result.table, result.text, ["secret"] if result.is_untold else [], offers=[*_adding_foes(result), *telling]
    )


def _table_row(context: SeatContext[Any], table: RandomTable) -> Row:
    """Return a table's row, with buttons to roll or draw.

    An empty deck has neither. A deck that has cards out gets a button to shuffle it.
    """
    labels, offers = ("Draw openly", "Draw secretly") if table.deck else ("Roll openly", "Roll secretly"), list[Offer]()
    left = cards_left(context.world, table, context.seat) if table.deck else len(table.rows)
    if left:
        offers.append(offer(labels[0], "roll_on", table=table.name, secret=False))
        offers.append(offer(labels[1], "roll_on", table=table.name, secret=True))
    if left < len(table.rows):
        offers.append(offer("Shuffle", "shuffle", table=table.name))
    return Row(table.name, state_in_words(context, table) if table.deck else "", offers=offers)


def table_panels(context: SeatContext[Any]) -> list[Panel]:
    """Return the GM's panel of the newest tables and this scene's results. Anyone else gets no panel.

    Built-in tables and tables of Wounds are not listed. There is no panel if it would be empty.
    """
    if not context.seat.gm:
        return []
    tables = [
        one for one in reversed(known_tables(context)) if not (one.for_wounds or context.library.is_built_in(one))
    ]
    results = results_here(context)
    if not (tables or results):
        return []
    rows = [_table_row(context, one) for one in tables[: _MOST_SHOWN + _MOST_FOLDED]]
    parts: list[Element] = [
        Listing("", rows[:_MOST_SHOWN]),
        Listing("More tables", rows[_MOST_SHOWN:], folded=True),
        Listing("Results", list(map(_result_row, results))),
    ]
    return [Panel("Random tables", parts, is_private=True)]
