"""Undo: taking back the latest change that a seat knows of."""

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.engine.world import Seat
from tableside.tables.actions.game import ANSWER
from tableside.tables.actions.reruns import repeat, state_before
from tableside.tables.commands import Command, TableForm
from tableside.tables.history import Change
from tableside.tables.transaction import Table, state_key


def latest_change(table: Table, seat: Seat) -> Change | None:
    """The latest change that a seat knows of, or None."""
    return next((change for change in reversed(table.desk.changes) if seat.gm or not change.secret), None)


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
    if refusal := why_no_undo(table, form.seat):
        raise refusal
    change = latest_change(table, form.seat)
    assert change is not None
    if form.number("seq", "Change", change.seq, most=2**31 - 1) != change.seq:
        raise TooLate("That is no longer the latest change. Look again before you undo.", "seq")
    form.fixed()
    form.note(f"This takes back “{change.title}”, by {desk.name_of(change.seat)}.")
    command = form.done()
    state = state_before(table, change.seq)
    for later in desk.changes:
        if later.seq > change.seq and later.secret:
            table.set_document(state_key(later.seq), table.game.save(state))
            repeat(command, state, later.secret)
    runner.reissue(state.open, table.state.open, command.entry.seq)
    table.set_state(state)
    table.set_document(state_key(change.seq), None)
    desk.changes.remove(change)
    if desk.replay and any(one.seq == change.seq for one in desk.replay.commands[1:]):
        desk.replay.commands = [one for one in desk.replay.commands if one.seq != change.seq]
    else:
        desk.replay = None
    _strike_undone(command, change)


def _strike_undone(command: Command, change: Change) -> None:
    table = command.table
    (undone,) = table.entries([change.seq])
    for entry in [undone, *table.entries(undone.touches)]:
        for line in entry.lines:
            if entry is undone:
                line.struck_by = line.struck_by or command.entry.seq
            elif line.struck_by == undone.seq:
                line.struck_by = None
        table.amend(entry)
        command.entry.touches.append(entry.seq)
    is_secret = bool(undone.lines) and undone.lines[0].to is not None
    what = f"the answer to “{change.title}”" if undone.action == ANSWER else f"“{change.title}”"
    command.say(f"{command.seat.name} takes back {what}.", undone.lines[0].to if is_secret else undone.audience())
    if is_secret and undone.audience() is None:
        command.say(f"{command.seat.name} takes back a change.")
