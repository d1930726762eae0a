"""Checking that the states in an imported table can be played on.

Trying a state out takes as long as drawing all its sheets, and a table keeps 50 earlier states. So a large earlier
state is tried out only if an undo or a reroll reaches it.
"""

from collections.abc import Iterable

import msgspec

from tableside.content.decoding import plain_cause
from tableside.engine.errors import Refusal
from tableside.engine.steps import AnyState
from tableside.engine.trying_out import crash_as_refusal, try_out
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread

# A length of JSON, which is about that of 50 sheets.
LARGE_STATE = 50_000


def fault_in_state(state: AnyState, known: Iterable[Thread]) -> str | None:
    """Describe the first fault in a state's scenes and characters, or return None. `known` is the table's threads.

    It is a fault if a scene has no thread, if a scene or a character is there twice, or if no scene is public.
    """
    scenes = {thread.id: thread for thread in known if thread.kind == "scene"}
    worlds, everyone = [state.world, *state.elsewhere], state.world.everyone()
    if not all(id in scenes for id in state.world.scene_ids()):
        return "a scene has no thread"
    if len({world.thread_id for world in worlds}) < len(worlds):
        return "a scene is there twice"
    if len({one.id for one in everyone}) < len(everyone):
        return "a character is there twice"
    if all(scenes[world.thread_id].readers.is_private for world in worlds):
        return "no scene is open to all"
    return None


def check_earlier_state(table: TableDraft, stored: str, verdict: str) -> None:
    """Raise a `Refusal` that starts with `verdict` unless the GM could go back to a state and play on."""
    try:
        state = table.game.load(stored)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise Refusal(f"{verdict}: {plain_cause(error)}") from None
    if fault := fault_in_state(state, [*table.meta.threads, *threads.older_finished(table)]):
        raise Refusal(f"{verdict}: {fault}.")
    with crash_as_refusal(verdict):
        try_out(table.context(table.meta.members[0], state))


def run_deferred_check(table: TableDraft, seq: int, stored: str) -> None:
    """Validate the state from before the entry `seq`, if it was imported and was too large to validate then.

    Raises `Refusal` if it is damaged. Any other state is not checked.
    """
    # An import counts everyone as having sat down at its last entry. Otherwise the GM sat down before the first.
    if seq <= table.meta.members[0].joined and len(stored) >= LARGE_STATE:
        check_earlier_state(table, stored, "The imported file is damaged, and the game before that change is lost")
