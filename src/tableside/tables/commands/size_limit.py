"""Keeping one player from filling the table's state, which would stop everyone's play."""

from typing import Any

from msgspec import Struct, structs

from tableside.engine import limits
from tableside.engine.errors import Refusal
from tableside.engine.steps import AnyState
from tableside.tables.persistence.draft import TableDraft

# A state of fewer characters than this is not worth the time that the check takes.
_SMALL_STATE = 50_000


def check_growth(table: TableDraft, before: str) -> None:
    """Raise `Refusal` if a command has pushed a list in the state further past its limit. `before` is the old state.

    Call it after `set_state`. Nothing is checked if the stored state is small, or is no longer than it was.
    """
    if len(table.stored_state) <= max(len(before), _SMALL_STATE) or not (excess := _excess(table.state)):
        return
    if excess > _excess(table.game.load(before)):
        limit = f"A sheet or a scene can hold at most {limits.THINGS} things of one kind. Remove some first."
        raise Refusal(limit, rule="Limits")


def _excess(state: AnyState) -> int:
    """Count the items by which the state's lists exceed their limit. The list of characters has its own limit."""
    world, excess = state.world, 0
    for id in world.scene_ids():
        with world.in_scene(id):
            lists: list[list[Any]] = world.written_things()
            things = (thing for some in lists for thing in some if isinstance(thing, Struct))
            inner = [part for thing in things for part in structs.astuple(thing) if isinstance(part, list)]
            excess += sum(max(0, len(some) - limits.THINGS) for some in lists + inner if some is not world.characters)
    return excess
