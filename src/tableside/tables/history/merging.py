"""Applying an undo or a reroll to a table that has changed since, and running what follows from the result."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import msgspec

from tableside.engine import runner
from tableside.engine.errors import TooLate
from tableside.engine.merging import MOVED_ON, merge_states
from tableside.engine.play import Play
from tableside.engine.steps import AnyState
from tableside.engine.throws import DiceRoller
from tableside.tables.commands.command import Command
from tableside.tables.persistence.draft import TableDraft


class Merged(NamedTuple):
    """A merged state, and the consequences that must still be run, such as the effects of a clock that is now full."""

    state: AnyState
    consequences: list[Callable[[Play[Any]], None]]


def merge(table: TableDraft, old: AnyState, new: AnyState, later: AnyState, *, allow_debt: bool) -> Merged:
    """Return a copy of `later` with the difference from `old` to `new` applied, and the consequences still to be run.

    Those are the effects of counters that the merge fills or empties. The game's `after_step` has run in each scene of
    the result. Raises `TooLate` if the result is invalid, or takes back something that has been used since. With
    `allow_debt`, a spent point is written off instead.
    """
    try:
        _, state = table.game.round_trip(merge_states(old, new, later, allow_debt=allow_debt))
    except msgspec.ValidationError:
        raise TooLate(MOVED_ON) from None
    was, becomes, now = (table.context(runner.TABLE, one).world for one in (old, new, later))
    play = Play(table.context(runner.TABLE, state), DiceRoller(Random(0).randint))
    consequences = table.game.content_rules.merge_counters(state.world, was, becomes, now, allow_debt)
    # One side may refer to something that the other has removed, such as a Bond with a hero whose creation is undone.
    for id in state.world.scene_ids():
        with state.world.in_scene(id):
            table.game.after_step(play)
    return Merged(state, consequences)


def run_consequences(command: Command, merged: Merged) -> Play[Any]:
    """Run a merge's consequences on the table's state, and return the `Play` that holds their log lines.

    Make the merged state the table's state first. This may roll dice, and it stores the resulting state. The caller
    logs the lines, with `log_play`.
    """
    table = command.table
    play = Play(table.context(runner.TABLE), DiceRoller(command.dice, table.meta.last_roll))
    for consequence in merged.consequences:
        consequence(play)
    runner.settle(play)
    table.meta.last_roll = play.dice_roller.last_number
    table.set_state(table.state)
    return play
