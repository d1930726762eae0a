"""What is kept of a change to the game: its lines in each thread, its place on the undo stack, and its rerolls."""

from collections.abc import Iterator
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import Any

from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.play import Play
from tableside.engine.world import Seat
from tableside.tables.commands.command import Command
from tableside.tables.history.types import MAX_CHANGES, Change, RerollWindow, Rerun
from tableside.tables.meta import TableMeta
from tableside.tables.persistence.draft import TableDraft, read_entries, state_key
from tableside.tables.seats.types import GM
from tableside.tables.threads import threads


def record_change(
    command: Command, title: str, before: str, audience: Audience = EVERYONE, *, harmless: bool = False
) -> Change:
    """Put a command on the undo stack, with the stored state from before it.

    `audience` is those of its thread's readers who were told of it, as `tell` returns.
    """
    table, entry, meta = command.table, command.entry, command.table.meta
    told_elsewhere = (threads.readers_now(table, echo.thread) for echo in command.echoes if echo.audience().is_public)
    here = threads.readers_now(table, entry.thread)
    change = Change(
        seq=entry.seq,
        seat=entry.seat,
        title=title,
        harmless=harmless,
        thread=entry.thread,
        readers=reduce(or_, told_elsewhere, here if audience == GM_ONLY else here & audience),
        gm_only=audience == GM_ONLY,
        echoes=[echo.seq for echo in command.echoes],
    )
    table.set_document(state_key(change.seq), before)
    meta.changes.append(change)
    if len(meta.changes) > MAX_CHANGES:
        _drop_old_change(table)
    return change


def known_changes(meta: TableMeta, seat: Seat) -> Iterator[Change]:
    """The changes on the undo stack that a seat knows of, the latest first."""
    return (change for change in reversed(meta.changes) if change.audience.includes(seat))


def _drop_old_change(table: TableDraft) -> None:
    """Make room on the undo stack. A change that a player can still undo is kept, or secret ones would push it out."""
    meta, kept = table.meta, table.meta.kept_states()
    wanted = {change.seq for seat in meta.seated()[1:] for change in _undoable_by(meta, seat)}
    at = next((at for at, change in enumerate(meta.changes[: MAX_CHANGES // 2]) if change.seq not in wanted), 0)
    dropped = meta.changes.pop(at)
    if at:
        meta.changes[at - 1].followed_by = meta.changes[at - 1].followed_by or dropped.seq
    # A scene's offer outlasts any number of moves in the others, but a rerun has a limit to its length.
    for thread in [id for id, window in meta.reroll_windows() if len(window.commands) >= MAX_CHANGES]:
        end_offer(table, thread)
    drop_states(table, kept)


def _undoable_by(meta: TableMeta, seat: Seat) -> Iterator[Change]:
    return takewhile(lambda change: change.seat == seat.id and change.harmless, known_changes(meta, seat))


def tell(command: Command, play: Play[Any]) -> Audience:
    """Put what a play has said into each thread's entry, and return which of its thread's readers know of it.

    What another scene is openly told ends its offer of a reroll.
    """
    for thread, lines in play.told.items():
        if lines:
            command.entry_in(thread).lines += lines
        if thread != command.entry.thread and any(line.to.is_public for line in lines):
            end_offer(command.table, thread)
    sender = GM_ONLY if command.seat.id == GM else play.action.readers
    return reduce(or_, (line.to for lines in play.told.values() for line in lines), sender)


def strike_rolls(command: Command, numbers: list[int]) -> None:
    """Strike through some earlier rolls of a command's card. Undoing the command restores them."""
    table, entry = command.table, command.entry
    for earlier in read_entries(table.rows.on_cards({entry.card})):
        if lines := [line for line in earlier.lines if line.roll and line.roll.number in numbers]:
            for line in lines:
                line.struck_by = entry.seq
            table.amend(earlier)
            entry.touches.append(earlier.seq)


def offer_rerolls(table: TableDraft, rerun: Rerun, thread: str, card: int, audience: Audience) -> None:
    """Offer a command's rolls for a reroll, and end the scene's earlier offers for those who know of the command.

    A command that is someone else's part in the same call joins that call's offer instead.
    """
    meta = table.meta
    for window in (one for id, one in meta.reroll_windows() if id == thread and one.card == card and rerun.answered):
        is_another_part = all(throw.action != rerun.answered for one in window.commands for throw in one.throws)
        if is_another_part or (audience.is_private and window.audience.is_public):
            window.commands.append(rerun)
            return
    end_offer(table, thread, audience)
    if any(throw.payers for throw in rerun.throws):
        (meta.replays if audience.is_public else meta.secret_replays)[thread] = RerollWindow(card, [rerun], audience)


def end_offer(table: TableDraft, thread: str, audience: Audience = EVERYONE) -> None:
    """End a scene's offers of a reroll. A change with a narrower `audience` ends only the offer of secret rolls."""
    meta = table.meta
    ended = [meta.secret_replays.pop(thread, None), meta.replays.pop(thread, None) if audience.is_public else None]
    drop_states(table, [window.commands[0].seq for window in ended if window])


def end_offers_of_closed_scenes(table: TableDraft) -> None:
    """End the offer of a reroll in each scene that the state no longer has."""
    for closed in {id for id, _ in table.meta.reroll_windows()} - set(table.state.world.scene_ids()):
        end_offer(table, closed)


def drop_states(table: TableDraft, seqs: list[int]) -> None:
    """Delete those of some earlier states that neither an undo nor a reroll still needs."""
    for seq in set(seqs).difference(table.meta.kept_states()) if seqs else ():
        table.set_document(state_key(seq), None)
