"""Paying to have a roll made again, after it has taken effect."""

from collections.abc import Iterator

from msgspec import Struct

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.errors import TooLate
from tableside.engine.forms import Form, read_typed_faces
from tableside.engine.log import Line
from tableside.engine.steps import AnyState
from tableside.engine.throws import Throw, TypedFaces, script_for_reroll
from tableside.engine.world import Character, Seat
from tableside.tables.actions.recording import record_change
from tableside.tables.actions.reruns import repeat, run_again, state_before
from tableside.tables.commands import Command, TableForm
from tableside.tables.history import Replay, Rerun
from tableside.tables.merging import carry_over
from tableside.tables.transaction import Table


class Rerollable(Struct):
    """A roll that a seat could have made again, the command that made it, and the seat's characters who could pay."""

    thread: str
    throw: Throw
    rerun: Rerun
    payers: list[Character]


def rerollable(table: Table, seat: Seat) -> dict[int, Rerollable]:
    """What this seat could have rolled again, by the roll's number."""
    if (rerolls := table.game.reroll_rule) is None:
        return {}
    world, found = table.state.world, dict[int, Rerollable]()
    for thread, replay in table.desk.replays.items():
        with world.in_scene(thread):
            mine = [character for character in rerolls.payers(world) if world.plays(seat, character)]
        found |= {
            throw.number: Rerollable(thread, throw, rerun, payers)
            for rerun in replay.commands
            for throw in rerun.throws
            # A point gained after a roll, as by the death that it dealt, cannot pay for that roll.
            if (seat.gm or not throw.secret) and (payers := [one for one in mine if one.id in throw.payers])
        }
    return found


@action("Reroll", icon="rotate-ccw")
def reroll(form: TableForm) -> None:
    """Spend a point to have a roll made again. What followed from it is taken back, and the new dice stand."""
    table, rerolls = form.table, form.table.game.reroll_rule
    form.excuse("thread")
    form.rule = rerolls.rule if rerolls else ""
    offered = rerollable(table, form.seat)
    labels = {number: f"{one.throw.label} (#{number})" for number, one in offered.items()}
    number = form.number("roll", "Which roll", max(offered, default=0), most=2**31 - 1, suggest=labels)
    form.look("list")
    if len(offered) < 2:
        form.fixed()
    if rerolls is None or number not in offered:
        raise TooLate("That roll cannot be made again: the game has moved on, or you have no point to spend.", "roll")
    chosen = offered[number]
    payment = Form(table.sitting(form.seat), {"character": form.args.get("character")}, form.mode)
    try:
        payer = payment.actor(chosen.payers, label="Who pays")
    finally:
        form.fields += payment.fields
        form.problems += payment.problems
    faces = []
    if form.desk.real_dice:
        faces = read_typed_faces(form, "faces", "Roll its dice again.", required=form.seat.own_dice)
    form.title = f"Reroll: {chosen.throw.label}"
    rerolls.show_cost(payment, payer)
    for cost in payment.costs.values():
        form.cost(cost)
    form.button = "Reroll"
    command = form.done()
    entry, throw = command.entry, chosen.throw
    entry.title, entry.thread = "Reroll", chosen.thread
    command.speak_as(payer)
    command.say(rerolls.announcement(payer, throw.number), [] if throw.secret else None)
    # Faces that are still waiting, unseen, have not followed from the roll. They wait on.
    unseen = [typed for one in table.state.open if one.id == throw.action for typed in one.typed]
    ahead = [TypedFaces(payer.id, form.seat.id, tuple(faces)), *unseen]
    _run_afresh(command, chosen, script_for_reroll(chosen.rerun.throws, throw, payer.id, ahead))


def _run_afresh(command: Command, chosen: Rerollable, script: list[Throw]) -> None:
    """Run every command of a scene's replay again, one by a new script, and make the result the table's state."""
    table, entry, replay = command.table, command.entry, command.table.desk.replays[chosen.thread]
    as_it_was = _repeated(command, replay) if _is_overtaken(table, replay) else None
    state = state_before(table, replay.commands[0].seq)
    for rerun in replay.commands:
        if rerun is chosen.rerun:
            # New ids, since it may now need more than it left room for.
            rerun.last_id = table.state.world.last_id
            earlier = {one.number for one in rerun.throws}
            _retell(command, rerun, earlier, run_again(command, state, rerun, script).told[chosen.thread])
        else:
            repeat(command, state, rerun)
    if as_it_was:
        state = _with_the_other_scenes(table, chosen.thread, as_it_was, state)
    runner.keep_questions(state.open, table.state.open, chosen.throw.action, entry.seq)
    before = table.stored_state
    table.set_state(state)
    record_change(command, entry.title, before, harmless=False)


def _is_overtaken(table: Table, replay: Replay) -> bool:
    """Whether the game may have changed in some way that is no part of a replay, since its first command."""
    if all(change.seq != replay.commands[0].seq for change in table.desk.changes):
        # The undo stack no longer reaches that far, so it cannot tell.
        return True
    own = {seq for rerun in replay.commands for seq in [rerun.seq, *rerun.retold]}
    return any(change.seq > replay.commands[0].seq and change.seq not in own for change in table.desk.changes)


def _repeated(command: Command, replay: Replay) -> AnyState:
    state = state_before(command.table, replay.commands[0].seq)
    for rerun in replay.commands:
        repeat(command, state, rerun)
    return state


def _with_the_other_scenes(table: Table, thread: str, as_it_was: AnyState, rerolled: AnyState) -> AnyState:
    """The present state, with the difference that a reroll makes. The replay's open actions are the reroll's."""
    own = [action for action in rerolled.open if action.thread == thread]
    replaced = {action.id for action in [*as_it_was.open, *own] if action.thread == thread}
    as_it_was.open, rerolled.open = [], []
    state = carry_over(table, as_it_was, rerolled, table.state)
    state.open = [*(action for action in state.open if action.id not in replaced), *own]
    return state


def _retell(command: Command, rerun: Rerun, numbers: set[int], lines: list[Line]) -> None:
    """Bring the log of a command whose rolls had these `numbers` in line with the `lines` of its new run.

    A roll that is no longer made is struck, with what it led to. One that stands may now lead to something else, as
    when it is the second of two wounds that fells someone, so what is said under it is compared too.
    """
    table, entry = command.table, command.entry
    kept = numbers & {one.number for one in rerun.throws}
    untold = list(_under_rolls(lines))
    for earlier in table.entries([rerun.seq, *rerun.retold]):
        for number, line in _under_rolls(earlier.lines):
            if line.struck_by or number not in numbers:
                continue
            same = (at for at, (under, new) in enumerate(untold) if under in kept and _is_same(line, new))
            if number in kept and (at := next(same, None)) is not None:
                del untold[at]
            else:
                line.struck_by = entry.seq
        table.amend(earlier)
        entry.touches.append(earlier.seq)
        entry.card = earlier.card
    entry.lines += [line for _, line in untold]
    rerun.retold.append(entry.seq)


def _is_same(one: Line, other: Line) -> bool:
    if one.roll and other.roll:
        return one.roll.number == other.roll.number
    return (one.text, one.to) == (other.text, other.to)


def _under_rolls(lines: list[Line]) -> Iterator[tuple[int, Line]]:
    """Each line from the first roll on, with the number of the latest roll by then."""
    number = 0
    for line in lines:
        number = line.roll.number if line.roll else number
        if number:
            yield number, line
