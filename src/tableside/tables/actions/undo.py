"""Undo: taking back the latest change that a seat knows of."""

from itertools import pairwise

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.engine.log import Entry, Line, reaches
from tableside.engine.play import Play
from tableside.engine.steps import AnyState
from tableside.engine.throws import Thrower
from tableside.engine.world import Seat
from tableside.kit.homebrew.following import refit
from tableside.kit.homebrew.holders import HolderWorld
from tableside.kit.homebrew.renaming import Renaming
from tableside.store.queries import Reading
from tableside.tables import replies, threads
from tableside.tables.actions.game import ANSWER
from tableside.tables.actions.recording import end_offer, end_offers_of_closed_scenes
from tableside.tables.actions.reruns import repeat, state_before
from tableside.tables.commands import Command, TableForm
from tableside.tables.history import Change
from tableside.tables.merging import carry_over
from tableside.tables.transaction import Table, read_entries, state_key

# A thread with more entries than this is worth keeping, whatever they are.
_LOOKED_AT = 100


def latest_change(table: Table, seat: Seat) -> Change | None:
    """The latest change that a seat knows of, or None."""
    known = (one for one in reversed(table.desk.changes) if seat.gm or not (one.secret or one.unseen))
    return next((change for change in known if reaches(change.readers, seat)), None)


def why_no_undo(table: Table, seat: Seat) -> Refusal | None:
    """The refusal that a seat's undo would meet, or None."""
    change = latest_change(table, seat)
    if change is None:
        return Refusal("There is nothing to undo.")
    if not seat.gm and change.seat != seat.id:
        return NotYours("The latest change is not yours. Only the GM can undo it.")
    if not seat.gm and not change.harmless:
        return NotYours("That rolled dice or revealed something, so only the GM can undo it.")
    return None


@action("Undo", group="Put things right", rule="Undo", icon="undo-2")
def undo(form: TableForm) -> None:
    """Take back the latest change. Posts stay, and its rolls stay in sight, struck through."""
    table, desk = form.table, form.desk
    form.excuse("thread")
    if refusal := why_no_undo(table, form.seat):
        raise refusal
    change = latest_change(table, form.seat)
    assert change is not None
    if form.number("seq", "Change", change.seq, most=2**31 - 1) != change.seq:
        raise TooLate("That is no longer the latest change. Look again before you undo.", "seq")
    form.fixed()
    form.thread = threads.by_id(table, change.thread)
    where = f", in “{form.title_of(form.thread)}”" if len(table.sitting(form.seat).readable_scenes()) > 1 else ""
    form.note(f"This takes back “{change.title}”, by {desk.name_of(change.seat)}{where}.")
    if change.follows_content:
        form.note("The content stays as it was saved, and so do new names. To change those back, use the workshop.")
    command = form.done()
    state = _state_without(command, change)
    if isinstance(state.world, HolderWorld):
        since = (Renaming(tuple(one.topics), one.old, one.new) for one in desk.renamed if one.seq >= change.seq)
        refit(Play(table.sitting(runner.TABLE, state), Thrower(command.dice, desk.last_roll)), since)
    runner.reissue(state.open, table.state.open, command.entry.seq)
    table.set_state(state)
    table.set_document(state_key(change.seq), None)
    desk.changes.remove(change)
    replies.bring_back(table, change.seq)
    _strike_undone(command, change)
    replay = desk.replays.get(change.thread)
    if replay and any(one.seq == change.seq for one in replay.commands[1:]):
        replay.commands = [one for one in replay.commands if one.seq != change.seq]
    elif not (change.unseen or (change.secret and replay and replay.commands[0].seq < change.seq)):
        for entry in [command.entry, *command.echoes]:
            end_offer(table, entry.thread)
    end_offers_of_closed_scenes(table)
    if change.thread == f"t{change.seq}":
        _forget_if_unused(table, change)


def _state_without(command: Command, change: Change) -> AnyState:
    """The state from before a change, with all the later ones, of which its sender knows nothing, made again."""
    table, state = command.table, state_before(command.table, change.seq)
    later = [one for one in table.desk.changes if one.seq > change.seq]
    as_it_went = [*(state_before(table, one.seq) for one in later), table.state]
    for one, (before, after) in zip(later, pairwise(as_it_went), strict=True):
        table.set_document(state_key(one.seq), table.game.save(state))
        if one.secret:
            repeat(command, state, one.secret)
        else:
            state = carry_over(table, before, after, state)
    return state


def _strike_undone(command: Command, change: Change) -> None:
    undone, *echoes = command.table.entries([change.seq, *change.echoes])
    for entry in [undone, *echoes]:
        _strike(command, entry, change.follows_content)
    is_secret = bool(undone.lines) and undone.lines[0].to is not None
    what = f"the answer to “{change.title}”" if undone.action == ANSWER else f"“{change.title}”"
    command.say(f"{command.seat.name} takes back {what}.", undone.lines[0].to if is_secret else undone.audience())
    if is_secret and undone.audience() is None:
        command.say(f"{command.seat.name} takes back a change.")
    for echo in echoes:
        told = command.entry_in(echo.thread)
        told.lines.append(Line(text=f"{told.by} takes back a change.", to=echo.audience()))


def _strike(command: Command, undone: Entry, keeps_content: bool) -> None:
    """Strike an entry's lines, and restore those that it struck."""
    told = command.entry_in(undone.thread)
    for entry in [undone, *command.table.entries(undone.touches)]:
        for line in entry.lines:
            if keeps_content and line.role == "content":
                continue
            if entry is undone:
                line.struck_by = line.struck_by or told.seq
            elif line.struck_by == undone.seq:
                line.struck_by = None
        command.table.amend(entry)
        told.touches.append(entry.seq)


def _forget_if_unused(table: Table, opening: Change) -> None:
    """Take a thread whose opening is undone off the lists, unless it holds a post or a free roll, which undo leaves."""
    first = read_entries(table.rows.after(opening.seq, _LOOKED_AT + 1, Reading(thread=opening.thread)))
    if len(first) <= _LOOKED_AT and not any(entry.post or entry.action == "roll" for entry in first):
        threads.take_up(table, opening.thread).undone = True
