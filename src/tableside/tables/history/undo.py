"""Undo: taking back the latest change that a seat knows of."""

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.engine.log import Entry, Line
from tableside.engine.play import Play
from tableside.engine.renaming import Renaming
from tableside.engine.seats import Seat
from tableside.engine.throws import DiceRoller
from tableside.store.queries import EntryFilter
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.history.merging import Merged, merge, run_consequences
from tableside.tables.history.recording import (
    close_reroll_window,
    close_windows_of_ended_scenes,
    delete_unneeded_states,
    known_changes,
    log_play,
)
from tableside.tables.history.reruns import state_before
from tableside.tables.history.types import Change
from tableside.tables.people import records
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.prep.opening import open_prepared
from tableside.tables.threads import threads
from tableside.tables.waiting import replies

# A thread with more entries than this is worth keeping, whatever they are.
_MAX_ENTRIES_CHECKED = 100


def latest_change(table: TableDraft, seat: Seat) -> Change | None:
    """Return the latest change on the undo stack that a seat knows of, or None. The seat may not be able to undo it."""
    return next(known_changes(table.meta, seat), None)


def why_no_undo(table: TableDraft, seat: Seat) -> Refusal | None:
    """Return the `Refusal` that a seat would get if it tried to undo, or None if it can undo."""
    change = latest_change(table, seat)
    if change is None:
        return Refusal("There is nothing to undo.")
    if not seat.gm and change.seat != seat.id:
        return NotYours("The latest change is not yours. Only the GM can undo it.")
    if not seat.gm and not change.harmless:
        return NotYours("That action rolled dice or revealed something, so only the GM can undo it.")
    return None


@action("Undo", group="Corrections", rule="Undo", icon="undo-2", page_follows="never")
def undo(form: TableForm) -> None:
    """Undo the latest change to the game. Posts stay in the story, and undone rolls are crossed out."""
    # This undoes the latest change that the sender knows of, and keeps any later ones. It also restores the awaited
    # replies that the change ended, closes the reroll windows that it affects, and hides an unused thread that it
    # opened.
    table, meta = form.table, form.meta
    form.ignore_args("thread")
    if refusal := why_no_undo(table, form.seat):
        raise refusal
    change = latest_change(table, form.seat)
    assert change is not None
    if form.number("seq", "Change", change.seq, most=2**31 - 1) != change.seq:
        raise TooLate("Something else has happened since. Check the story before you undo.", "seq")
    form.fixed()
    form.thread = threads.by_id(table, change.thread)
    where = f", in “{form.title_of(form.thread)}”" if len(table.context(form.seat).readable_scenes()) > 1 else ""
    form.note(f"This undoes “{change.title}”, by {meta.name_of(change.seat)}{where}.")
    if change.follows_content:
        form.note("This undoes only the changes to sheets. Your edits to the content stay, including new names.")
        form.note("To undo those too, open Earlier versions of packs in Settings.")
    command = form.done()
    kept = meta.kept_states()
    _restore(command, change)
    records.undo(table, change)
    meta.changes.remove(change)
    replies.restore_after_undo(table, change.seq)
    _close_reroll_windows(command, change)
    delete_unneeded_states(table, kept)
    if change.thread == f"t{change.seq}":
        _hide_thread_if_unused(table, change)


def _restore(command: Command, change: Change) -> None:
    """Put the game back as it was before a change, strike through its entries, and log that it is undone.

    Later changes, which the sender does not know of, are kept, and the state is updated to fit the present content.
    Raises `TooLate` if they cannot be. The change stays on the undo stack, for the caller to remove.
    """
    table, meta = command.table, command.table.meta
    merged = _merge_with_later_changes(table, change)
    state = merged.state if merged else state_before(table, change.seq)
    since = (
        Renaming(tuple(one.topics), one.old, one.new).among(table.library)
        for one in meta.renamed
        if one.seq >= change.seq
    )
    table.game.content_rules.refit(
        Play(table.context(runner.TABLE, state), DiceRoller(command.dice, meta.last_roll)), since
    )
    runner.assign_question_ids_after_undo(state.open, table.state.open, command.entry.seq)
    table.set_state(state)
    _strike_undone(command, change)
    if merged:
        log_play(command, run_consequences(command, merged))


def _merge_with_later_changes(table: TableDraft, change: Change) -> Merged | None:
    """Return the present state with a change taken out, and rewrite each stored later state without it too.

    The caller stores the returned state. Returns None if it is the latest change, so that there is nothing to merge.
    Raises `TooLate` if the later changes depend on it.
    """
    later = [one for one in table.meta.changes if one.seq > change.seq]
    if not (later or change.followed_by):
        return None
    before, after = state_before(table, change.seq), state_before(table, change.followed_by or later[0].seq)
    # A refusal would tell a player that the GM has done something in secret.
    merged = merge(table, after, before, table.state, allow_debt=all(one.gm_only for one in later))
    for seq in (seq for seq in table.meta.kept_states() if seq > change.seq):
        state = merge(table, after, before, state_before(table, seq), allow_debt=True).state
        table.keep_earlier_state(seq, table.game.save(state))
    return merged


def _close_reroll_windows(command: Command, change: Change) -> None:
    """Close the reroll windows that an undo invalidates. If the change only joined a window, remove just the change."""
    table = command.table
    for _, window in table.meta.reroll_windows():
        if any(one.seq == change.seq for one in window.commands[1:]):
            window.commands = [one for one in window.commands if one.seq != change.seq]
            return
    # An earlier release kept secret rolls in the same reroll window as public ones.
    is_offered = any(window.commands[0].seq == change.seq for window in table.meta.replays.values())
    for entry in [command.entry, *command.echoes]:
        close_reroll_window(
            table, entry.thread, EVERYONE if is_offered else _audience_within(table, entry.thread, change)
        )
    close_windows_of_ended_scenes(table)


def _audience_within(table: TableDraft, thread: str, change: Change) -> Audience:
    """Return who knows of a change, or `EVERYONE` if all of the thread's readers do."""
    return EVERYONE if change.audience.covers(threads.by_id(table, thread).readers) else change.audience


def _strike_undone(command: Command, change: Change) -> None:
    """Strike through an undone change's entries, and say in each of their threads that it was taken back.

    If the change opened a prepared scene, that opening is also hidden from the players.
    """
    undone, *echoes = command.table.entries([change.seq, *change.echoes])
    if is_prepared := undone.action == open_prepared.id:
        # The echoes of a private opening never named it.
        for entry in [undone, *(echoes if undone.readers.is_public else ())]:
            _hide_from_players(entry)
    for entry in [undone, *echoes]:
        _strike(command, entry, change.follows_content)
    is_secret = bool(undone.lines) and undone.lines[0].to.is_private
    what = f"the answer to “{change.title}”" if undone.is_answer else f"“{change.title}”"
    what = "the start of a scene" if is_prepared else what
    command.say(f"{command.seat.name} undoes {what}.", undone.lines[0].to if is_secret else undone.audience())
    if is_secret and undone.audience().is_public:
        command.say(f"{command.seat.name} undoes a change.")
    for echo in echoes:
        told = command.entry_in(echo.thread)
        told.lines.append(Line(text=f"{told.by} undoes a change.", to=echo.audience()))


def _hide_from_players(opening: Entry) -> None:
    """Make the entry that opened a prepared scene GM-only, with its title, its foes and its read-aloud text.

    Its readers see only a new line, "A scene was opened." The caller must amend the entry.
    """
    for line in opening.lines:
        line.to = GM_ONLY
    opening.lines.insert(0, Line(text="A scene was opened."))
    if opening.post:
        opening.post.hidden = opening.post.hidden_by_gm = True


def _strike(command: Command, undone: Entry, keeps_content: bool) -> None:
    """Strike through an undone entry's lines, and restore the lines that it had struck through.

    The undo's entry in that thread is created if need be, and lists the entries that were touched. With
    `keeps_content`, lines that report a change to a pack are left alone.
    """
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


def _hide_thread_if_unused(table: TableDraft, opening: Change) -> None:
    """Hide a thread after its creation is undone, unless it has a post, a free roll or very many entries."""
    first = read_entries(table.rows.after(opening.seq, _MAX_ENTRIES_CHECKED + 1, EntryFilter(thread=opening.thread)))
    if len(first) <= _MAX_ENTRIES_CHECKED and not any(entry.post or entry.action == "roll" for entry in first):
        threads.load_for_update(table, opening.thread).undone = True
