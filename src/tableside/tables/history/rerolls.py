"""Paying to have a roll made again, after it has taken effect."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import or_

from msgspec import Struct, structs

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.audience import GM_ONLY, Audience
from tableside.engine.errors import TooLate
from tableside.engine.forms import Form, read_typed_faces
from tableside.engine.log import Entry, Line
from tableside.engine.seats import Seat
from tableside.engine.steps import AnyState
from tableside.engine.throws import Throw, TypedFaces, script_for_reroll
from tableside.engine.world import Character
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.history.merging import merge, run_consequences
from tableside.tables.history.recording import close_reroll_window, log_play, record_change
from tableside.tables.history.reruns import repeat, run_again, state_before
from tableside.tables.history.types import RerollWindow, Rerun
from tableside.tables.persistence.draft import TableDraft

# A placeholder roll number for an echo's first lines, which follow from a roll in another scene.
_ELSEWHERE = -1


class Rerollable(Struct):
    """A roll that a seat can reroll, with the command that made it and the seat's characters who could pay."""

    thread: str
    window: RerollWindow
    throw: Throw
    rerun: Rerun
    payers: list[Character]

    @property
    def audience(self) -> Audience:
        """Return which of the scene's readers saw the roll. For a secret roll, that is only the GM."""
        return GM_ONLY if self.throw.secret else self.window.audience

    @property
    def label(self) -> str:
        """Return a label for the roll that tells it apart from the other rolls on its card."""
        attempt, label = self.throw.attempt, self.throw.label
        return label if all(part in label for part in attempt.split(" → ")) else f"{attempt}: {label}"


def rerollable_rolls(table: TableDraft, seat: Seat) -> dict[int, Rerollable]:
    """Return the rolls that a seat can reroll now, keyed by roll number."""
    if (rerolls := table.game.reroll_rule) is None:
        return {}
    world, found = table.state.world, dict[int, Rerollable]()
    for thread, window in table.meta.reroll_windows():
        with world.in_scene(thread):
            mine = [character for character in rerolls.payers(world) if world.plays(seat, character)]
        for rerun, throw in window.open_rolls():
            # A point gained after a roll, as by the death that it dealt, cannot pay for that roll.
            roll = Rerollable(thread, window, throw, rerun, [one for one in mine if one.id in throw.payers])
            if roll.payers and roll.audience.includes(seat):
                found[throw.number] = roll
    return found


@action("Reroll", icon="rotate-ccw", is_play=True)
def reroll(form: TableForm) -> None:
    """Spend a point to roll again. The first roll and its effects are undone, and you keep the new result."""
    # The roll's commands are run again from the state before them, with new dice for this roll only. The payer is
    # charged in that run, and the reroll goes on the undo stack.
    table, rerolls = form.table, form.table.game.reroll_rule
    form.ignore_args("thread")
    form.rule = rerolls.rule if rerolls else ""
    offered = rerollable_rolls(table, form.seat)
    labels = {number: f"{form.context.reveal(one.label)} (#{number})" for number, one in offered.items()}
    own = {one.id for one in form.context.own_characters()}
    likeliest = max(offered, key=lambda number: (offered[number].throw.about in own, number), default=0)
    number = form.number("roll", "Which roll", likeliest, most=2**31 - 1, suggest=labels)
    form.layout.look("list")
    if len(offered) < 2:
        form.fixed()
    if rerolls is None or number not in offered:
        raise TooLate("You cannot reroll that. Either the game has moved on, or you have no point to spend.", "roll")
    chosen = offered[number]
    payment = Form(table.context(form.seat), {"character": form.args.get("character")}, form.mode)
    try:
        payer = payment.actor(chosen.payers, label="Who pays")
    finally:
        form.fields += payment.fields
        form.problems += payment.problems
    faces = []
    if form.meta.real_dice:
        faces = read_typed_faces(form, "faces", "Roll the same dice again.", required=form.seat.own_dice)
        form.layout.look("" if form.seat.own_dice else "real_dice")
    form.title = f"Reroll: {form.context.reveal(chosen.label)}"
    rerolls.show_cost(payment, payer)
    for cost in payment.costs.values():
        form.cost(cost)
    form.button = "Reroll"
    command = form.done()
    entry, throw = command.entry, chosen.throw
    entry.title, entry.thread = "Reroll", chosen.thread
    command.speak_as(payer)
    command.say(rerolls.announcement(payer, chosen.label), chosen.audience)
    # Real dice that were typed ahead and not yet used are unaffected by the roll, so keep them.
    unseen = [typed for one in table.state.open if one.id == throw.action for typed in one.typed]
    ahead = [TypedFaces(payer.id, form.seat.id, tuple(faces)), *unseen]
    before = table.stored_state
    audience = _rerun_window(command, chosen, payer, ahead)
    record_change(command, entry.title, before, audience)


def _rerun_window(command: Command, chosen: Rerollable, payer: Character, ahead: list[TypedFaces]) -> Audience:
    """Run a reroll window's commands again, with new dice for the chosen roll, charge `payer`, and store the result.

    `ahead` holds any real faces for the new roll. Changes that were made since the window opened are kept, and the log
    is updated to match. Returns which of the scene's readers know of the reroll. Raises `TooLate` if the game has moved
    on too far.
    """
    table, entry, window = command.table, command.entry, chosen.window
    original = _state_after(command, window) if _has_changes_outside(table, window) else None
    state = state_before(table, window.commands[0].seq)
    if original:
        _check_it_can_be_taken_back(
            table, chosen.thread, payer, _unanswered(original, window), _unanswered(state, window)
        )
    if window.answered:
        # Pay now, and not in the rerun. There, the loss of the last point would skip a pause that has been answered.
        assert table.game.reroll_rule is not None
        table.game.reroll_rule.pay(payer)
    script = script_for_reroll(chosen.rerun.throws, chosen.throw, None if window.answered else payer.id, ahead)
    for rerun in window.commands:
        if rerun is chosen.rerun:
            # Give it fresh ids, since the new outcome may need more than the old one used.
            rerun.last_id = table.state.world.last_id
            earlier = {one.number for one in rerun.throws}
            _update_log(command, rerun, earlier, run_again(command, state, rerun, script).told)
        else:
            repeat(command, state, rerun)
    original, state = original and _unanswered(original, window), _unanswered(state, window)
    merged = original and merge(table, original, state, table.state, allow_debt=True)
    state = merged.state if merged else state
    runner.assign_question_ids_after_reroll(state.open, table.state.open, chosen.throw.action, entry.seq)
    table.set_state(state)
    if merged:
        play = run_consequences(command, merged)
        log_play(command, play)
        if any(line.to.is_public for line in play.told[chosen.thread]):
            # Another reroll could not take these consequences back, since no command in the window led to them.
            close_reroll_window(table, chosen.thread)
    return reduce(or_, (line.to for one in [entry, *command.echoes] for line in one.lines), chosen.audience)


def _unanswered(state: AnyState, window: RerollWindow) -> AnyState:
    """Return a state without the actions that have been answered since a window opened. A merge leaves those alone."""
    return structs.replace(state, open=[action for action in state.open if action.id not in window.answered])


def _check_it_can_be_taken_back(
    table: TableDraft, thread: str, payer: Character, after: AnyState, before: AnyState
) -> None:
    """Raise `TooLate` if what a roll gained has been used since, or if `payer` could not pay without that roll.

    `before` and `after` are the states on either side of the reroll window's commands. This is checked before rolling,
    because a refusal must never depend on the new dice.
    """
    world = merge(table, after, before, table.state, allow_debt=False).state.world
    world.switch_scene(thread)
    assert table.game.reroll_rule is not None
    if all(one.id != payer.id for one in table.game.reroll_rule.payers(world)):
        raise TooLate(f"Without that roll, {payer.name} would have no point to pay for a reroll.", "character")


def _has_changes_outside(table: TableDraft, window: RerollWindow) -> bool:
    """Whether any command outside a reroll window may have changed the game since the window opened."""
    if window.answered:
        return True
    if all(change.seq != window.commands[0].seq for change in table.meta.changes):
        # The undo stack no longer reaches that far, so it cannot tell.
        return True
    own = {seq for rerun in window.commands for seq in [rerun.seq, *rerun.retold]}
    since = (change for change in table.meta.changes if change.seq >= window.commands[0].seq)
    # Running a command again does not link NPCs to their records in People, so those links count as outside changes.
    return any(change.seq not in own or change.people for change in since)


def _state_after(command: Command, window: RerollWindow) -> AnyState:
    """Return the state that a reroll window's own commands lead to, with their original dice.

    Raises `TooLate` if they cannot be repeated.
    """
    state = state_before(command.table, window.commands[0].seq)
    for rerun in window.commands:
        repeat(command, state, rerun)
    return state


def _update_log(command: Command, rerun: Rerun, numbers: set[int], told: Mapping[str, list[Line]]) -> None:
    """Update a rerolled command's log entries to match its new run, whose lines for each thread are in `told`.

    `numbers` are the command's old roll numbers. A roll that is no longer made is struck through, with the lines that
    follow it, and so is any line under another roll that has changed. The new lines go into the reroll's own entries,
    which are added to `rerun.retold`. A new public line in another scene closes that scene's reroll windows.
    """
    table, own = command.table, command.entry.thread
    kept = numbers & {one.number for one in rerun.throws}
    entries = table.entries([rerun.seq, *rerun.retold])
    for thread in dict.fromkeys([own, *(one.thread for one in entries), *(id for id in told if told[id])]):
        untold = list(_with_roll_numbers(told.get(thread, []), is_echo=thread != own))
        for earlier in (one for one in entries if one.thread == thread):
            struck = []
            for number, line in _with_roll_numbers(earlier.lines, is_echo=thread != own):
                if line.struck_by or number not in {*numbers, _ELSEWHERE}:
                    continue
                standing = {*kept, _ELSEWHERE}
                same = (at for at, (under, new) in enumerate(untold) if under in standing and _is_same(line, new))
                if number in standing and (at := next(same, None)) is not None:
                    del untold[at]
                else:
                    struck.append(line)
            if struck or thread == own:
                _strike(command, earlier, struck)
        if untold:
            command.entry_in(thread).lines += [line for _, line in untold]
        if thread != own and any(line.to.is_public for _, line in untold):
            close_reroll_window(table, thread)
    rerun.retold += [one.seq for one in [command.entry, *command.echoes]]


def _strike(command: Command, earlier: Entry, lines: list[Line]) -> None:
    """Strike through `lines` of an earlier entry, and link that entry to the reroll's entry in the same thread.

    The reroll's own entry joins the earlier card. An empty echo gets a line that says a roll is made again.
    """
    told = command.entry_in(earlier.thread)
    for line in lines:
        line.struck_by = told.seq
    command.table.amend(earlier)
    told.touches.append(earlier.seq)
    if told is command.entry:
        told.card = earlier.card
    elif not told.lines:
        told.lines.append(Line(text="A roll in another scene is rerolled.", to=earlier.audience()))


def _is_same(one: Line, other: Line) -> bool:
    """Whether two lines show the same numbered roll or, unless both are rolls, the same text to the same audience."""
    if one.roll and other.roll:
        return one.roll.number == other.roll.number
    return (one.text, one.to) == (other.text, other.to)


def _with_roll_numbers(lines: list[Line], *, is_echo: bool) -> Iterator[tuple[int, Line]]:
    """Yield each line from the first roll on, with the latest roll's number. For an echo, yield every line."""
    number = _ELSEWHERE if is_echo else 0
    for line in lines:
        number = line.roll.number if line.roll else number
        if number:
            yield number, line
