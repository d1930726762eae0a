"""Recording a change to the game: its log lines, its place on the undo stack, and its reroll window."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import Any

from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.play import Play
from tableside.engine.seats import Seat
from tableside.tables.commands.command import Command
from tableside.tables.history.types import MAX_CHANGES, Change, RerollWindow, Rerun
from tableside.tables.meta import TableMeta
from tableside.tables.people import records
from tableside.tables.persistence.draft import TableDraft, read_entries, state_key
from tableside.tables.seats.types import GM
from tableside.tables.threads import threads


def record_change(
    command: Command,
    title: str,
    before: str,
    audience: Audience = EVERYONE,
    *,
    harmless: bool = False,
    people: Sequence[str] = (),
) -> Change:
    """Push a command onto the undo stack, store the state from `before` it, and return the `Change`.

    `audience` is the readers of its thread who know of it, as `log_play` returns. A player can undo their own change if
    it is `harmless`. `people` has the ids of the people's records that it changed.

    If the stack is then too long, an old change is dropped from it.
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
        people=list(people),
    )
    table.keep_earlier_state(change.seq, before)
    meta.changes.append(change)
    if len(meta.changes) > MAX_CHANGES:
        _drop_old_change(table)
    return change


def known_changes(meta: TableMeta, seat: Seat) -> Iterator[Change]:
    """Yield the changes on the undo stack that a seat knows of, latest first."""
    return (change for change in reversed(meta.changes) if change.audience.includes(seat))


def _drop_old_change(table: TableDraft) -> None:
    """Drop an old change and its stored state from the undo stack, and close any reroll window that is too long.

    It avoids changes that a player can still undo, so that the GM's secret changes do not push those out.
    """
    meta = table.meta
    old = enumerate(meta.changes[: MAX_CHANGES // 2])
    at = next((at for at, change in old if not _can_be_undone_by_its_player(meta, change)), 0)
    dropped = meta.changes.pop(at)
    records.forget_undo(table, dropped)
    if at:
        meta.changes[at - 1].followed_by = meta.changes[at - 1].followed_by or dropped.seq
    # Commands in other scenes never close a reroll window, so close any that has grown too long to run again.
    for thread in [id for id, window in meta.reroll_windows() if len(window.commands) >= MAX_CHANGES]:
        close_reroll_window(table, thread)
    delete_unneeded_states(table, [seq for seq in (dropped.seq, dropped.followed_by) if seq])


def _can_be_undone_by_its_player(meta: TableMeta, change: Change) -> bool:
    """Whether a player who is still seated made a change, and could reach it by undoing their later ones."""
    seat = meta.member(change.seat)
    if seat is None or seat.gm or seat.left:
        return False
    return change in takewhile(lambda one: one.seat == seat.id and one.harmless, known_changes(meta, seat))


def log_play(command: Command, play: Play[Any]) -> Audience:
    """Copy a play's lines into the command's entry for each thread, and return who knows of the command.

    That audience is the sender and everyone who may read one of the lines, among their threads' readers. Other threads
    get an echo, and a public line there closes that scene's reroll windows.
    """
    for thread, lines in play.told.items():
        if lines:
            command.entry_in(thread).lines += lines
        if thread != command.entry.thread and any(line.to.is_public for line in lines):
            close_reroll_window(command.table, thread)
    sender = GM_ONLY if command.seat.id == GM else play.action.readers
    return reduce(or_, (line.to for lines in play.told.values() for line in lines), sender)


def strike_rolls(command: Command, numbers: list[int]) -> None:
    """Strike through the rolls with these numbers in the earlier entries of the command's card.

    Undoing the command restores them.
    """
    table, entry = command.table, command.entry
    for earlier in read_entries(table.rows.on_cards({entry.card})):
        if lines := [line for line in earlier.lines if line.roll and line.roll.number in numbers]:
            for line in lines:
                line.struck_by = entry.seq
            table.amend(earlier)
            entry.touches.append(earlier.seq)


def update_reroll_windows(table: TableDraft, rerun: Rerun, thread: str, card: int, audience: Audience) -> None:
    """Bring a scene's reroll windows up to date after a command, and delete the stored states that they no longer need.

    The command joins the window on its card if `_can_join` allows that. Otherwise it closes the scene's secret window,
    and opens a window of its own if it has rolls that someone can pay to reroll. A public command also closes the other
    public windows, except that an answer leaves open the rolls that it has nothing to do with.
    """
    meta = table.meta
    windows = [window for id, window in meta.reroll_windows() if id == thread]
    joined = next((one for one in windows if one.card == card and _can_join(one, rerun, audience)), None)
    if joined:
        joined.commands.append(rerun)
    else:
        meta.secret_replays.pop(thread, None)
    if audience.is_public:
        others = [*meta.earlier_replays.pop(thread, ())]
        if meta.replays.get(thread, joined) is not joined:
            others.append(meta.replays.pop(thread))
        if others and rerun.answered and (surviving := _survivors(table, others, rerun)):
            meta.earlier_replays[thread] = surviving
    if not joined and any(throw.payers for throw in rerun.throws):
        (meta.replays if audience.is_public else meta.secret_replays)[thread] = RerollWindow(card, [rerun], audience)
    delete_unneeded_states(table, [window.commands[0].seq for window in windows])


def _can_join(window: RerollWindow, rerun: Rerun, audience: Audience) -> bool:
    """Whether a command on a window's card should be added to that window, so that a reroll runs it again too.

    Only an answer can join, and only while no outside answer has affected the window. It joins if the action that it
    answers has made none of the window's rolls, or if it is private and the window is public.
    """
    if not rerun.answered or window.answered:
        return False
    is_another_part = all(throw.action != rerun.answered for one in window.commands for throw in one.throws)
    return is_another_part or (audience.is_private and window.audience.is_public)


def _survivors(table: TableDraft, windows: list[RerollWindow], answer: Rerun) -> list[RerollWindow]:
    """Record on each window what an answer has affected, and return the windows that still have a roll to offer."""
    before, now = table.game.load(table.earlier_state(answer.seq) or ""), table.state
    steps = {action.id: action.steps for action in now.open}
    moved = [
        action
        for action in before.open
        if action.id == answer.answered or (action.audience.is_public and action.steps != steps.get(action.id))
    ]
    affected = {id for action in moved for id in action.involved()}
    affected |= {one.id for one in before.world.everyone() if one != now.world.find(one.id)}
    for window in windows:
        window.answered = sorted({*window.answered, *(action.id for action in moved)})
        window.affected = sorted({*window.affected, *affected})
    return [window for window in windows if any(throw.payers for _, throw in window.open_rolls())]


def close_reroll_window(table: TableDraft, thread: str, audience: Audience = EVERYONE) -> None:
    """Close a scene's reroll windows, and delete the stored states that only they needed.

    If `audience` is private, close only the window for secret rolls.
    """
    meta = table.meta
    ended = [meta.secret_replays.pop(thread, None)]
    if audience.is_public:
        ended += [meta.replays.pop(thread, None), *meta.earlier_replays.pop(thread, ())]
    delete_unneeded_states(table, [window.commands[0].seq for window in ended if window])


def close_windows_of_ended_scenes(table: TableDraft) -> None:
    """Close the reroll windows of every scene that is no longer in the state."""
    for closed in {id for id, _ in table.meta.reroll_windows()} - set(table.state.world.scene_ids()):
        close_reroll_window(table, closed)


def delete_unneeded_states(table: TableDraft, seqs: list[int]) -> None:
    """Delete the states stored from before the entries `seqs`, except those that undo or a reroll still needs."""
    for seq in set(seqs).difference(table.meta.kept_states()) if seqs else ():
        table.set_document(state_key(seq), None)
