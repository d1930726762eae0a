"""What is kept of a change to the game: its lines in each thread, its place on the undo stack, and its rerolls."""

from typing import Any

from tableside.engine.log import Audience
from tableside.engine.play import Play
from tableside.tables import threads
from tableside.tables.commands import Command
from tableside.tables.desk import GM, MAX_CHANGES
from tableside.tables.history import Change, Replay, Rerun
from tableside.tables.transaction import Table, read_entries, state_key


def record_change(command: Command, title: str, before: str, harmless: bool, secret: Rerun | None = None) -> Change:
    """Put a command on the undo stack, with the stored state from before it. See `Change` for the rest."""
    table, entry, desk = command.table, command.entry, command.table.desk
    echoes = [echo.seq for echo in command.echoes]
    change = Change(entry.seq, entry.seat, title, harmless, secret, entry.thread, _known_to(command), echoes)
    table.set_document(state_key(change.seq), before)
    desk.changes.append(change)
    if len(desk.changes) > MAX_CHANGES:
        oldest = desk.changes.pop(0).seq
        # A scene's offer outlasts any number of moves in the others, but a rerun has a limit to its length.
        for thread in [id for id, replay in desk.replays.items() if len(replay.commands) >= MAX_CHANGES]:
            end_offer(table, thread)
        _drop_state(table, oldest)
    return change


def _known_to(command: Command) -> Audience:
    """The readers of every thread that learns of a command."""
    told = [command.entry, *(echo for echo in command.echoes if echo.audience() is None)]
    readers = [threads.readers_now(command.table, entry.thread) for entry in told]
    return None if None in readers else sorted({seat for some in readers for seat in some or ()})


def tell(command: Command, play: Play[Any]) -> bool:
    """Put what a play has said into each thread's entry, and say whether all of it is the GM's secret.

    What another scene is openly told ends its offer of a reroll.
    """
    is_secret = command.seat.id == GM
    for thread, lines in play.told.items():
        if lines:
            command.entry_in(thread).lines += lines
        if any(line.to is None for line in lines):
            is_secret = False
            if thread != command.entry.thread:
                end_offer(command.table, thread)
    return is_secret


def strike_rolls(command: Command, numbers: list[int]) -> None:
    """Strike through some earlier rolls of a command's card. Undoing the command restores them."""
    table, entry = command.table, command.entry
    for earlier in read_entries(table.rows.on_cards({entry.card})):
        if lines := [line for line in earlier.lines if line.roll and line.roll.number in numbers]:
            for line in lines:
                line.struck_by = entry.seq
            table.amend(earlier)
            entry.touches.append(earlier.seq)


def offer_rerolls(table: Table, rerun: Rerun, thread: str, card: int, is_secret: bool) -> None:
    """A command ends its scene's offer of earlier rolls, unless it is secret, or is another's part in the same call."""
    if replay := table.desk.replays.get(thread):
        if is_secret and any(one.unseen and one.seq > replay.commands[0].seq for one in table.desk.changes):
            # It may concern someone hidden who was not yet here when the dice fell. A reroll carries it over instead.
            return
        rolled = {throw.action for command in replay.commands for throw in command.throws}
        if is_secret or (card == replay.card and rerun.answered not in {"", *rolled}):
            replay.commands.append(rerun)
            return
        end_offer(table, thread)
    if any(throw.payers for throw in rerun.throws):
        table.desk.replays[thread] = Replay(card, [rerun])


def end_offer(table: Table, thread: str) -> None:
    """End a scene's offer of a reroll, if it has one."""
    if replay := table.desk.replays.pop(thread, None):
        _drop_state(table, replay.commands[0].seq)


def end_offers_of_closed_scenes(table: Table) -> None:
    """End the offer of a reroll in each scene that the state no longer has."""
    for closed in set(table.desk.replays) - set(table.state.world.scene_ids()):
        end_offer(table, closed)


def _drop_state(table: Table, seq: int) -> None:
    if seq not in table.desk.kept_states():
        table.set_document(state_key(seq), None)
