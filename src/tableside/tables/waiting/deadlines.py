"""Deadlines: when each wait began, and when it runs out."""

from msgspec.structs import replace

from tableside.engine.runner import TABLE
from tableside.engine.text import counted
from tableside.tables.meta import TableMeta
from tableside.tables.notifications import outbox
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.types import GM
from tableside.tables.waiting import quiet_times, replies
from tableside.tables.waiting.types import EndedWait, Pace, SafetyPause, Wait
from tableside.tables.waiting.waits import Pending, all_pending, stored_wait

LIVE_SECONDS = 300
# The reminder goes out with this share of the time left.
REMINDER = 0.25


def seconds_to_answer(pace: Pace) -> int | None:
    """Return how many seconds a player has to answer, or None if there are no deadlines."""
    return {"none": None, "live": LIVE_SECONDS, "hours": pace.length * 3600, "days": pace.length * 86_400}[pace.kind]


def pace_in_words(pace: Pace) -> str:
    """Describe a pace, such as "2 days to answer"."""
    if pace.kind in ("hours", "days"):
        return f"{counted(pace.length, pace.kind[:-1])} to answer"
    return f"{LIVE_SECONDS // 60} minutes to answer" if pace.kind == "live" else "no deadlines"


def update_waits(table: TableDraft) -> None:
    """Start a deadline for each new wait, drop the waits that ended, and notify whoever is newly waited on.

    A wait that continues keeps its deadline, and so does one that a player's undo brings back. Awaited replies that can
    no longer come are dropped too.
    """
    meta, pending = table.meta, all_pending(table)
    meta.replies = replies.still_waiting(table)
    before, undone = list(meta.waits.values()), _take_undone_waits(table)
    brought_back = {one.key for one in pending if any(map(one.continues, undone))}
    meta.waits = {one.key: _carried_over(table, one, before + undone) for one in pending}
    subjects = {subject for one in pending for subject in one.subjects}
    _keep_for_undo(table, [wait for wait in before if subjects.isdisjoint(wait.subjects)])
    for one in pending:
        wait = meta.waits[one.key]
        seats = [GM] if wait.passed_to_gm else one.seats
        newcomers = [seat for seat in seats if seat not in wait.told]
        wait.told_at = wait.told_at | dict.fromkeys(newcomers, table.now)
        _set_deadline(table, wait, seats, newcomers)
        wait.subjects, wait.seats, wait.told = one.subjects, seats, wait.told + newcomers
        wait.is_public = one.audience.is_public
        # If undo brought a wait back, notify everyone else again. They may have seen it end, or their notification may
        # have been dropped.
        to_tell = [seat for seat in seats if seat != table.added[-1].seat] if one.key in brought_back else newcomers
        outbox.add(table, "new", to_tell, one.key, wait.is_public)


def _carried_over(table: TableDraft, one: Pending, earlier: list[Wait]) -> Wait:
    """Return a `Wait` for something pending: a copy of its earlier one, even under another key, or else a new one.

    It counts as having notified everyone whom any of the `earlier` waits that it continues had notified.
    """
    same = list(filter(one.continues, earlier))
    wait = stored_wait(table, one) or next(iter(same), None) or Wait(since=table.now, began=table.seq)
    # Turns merge when a stand-in is up too. Keep everyone who was notified, so that a player who takes their character
    # back gets no extra time.
    return replace(wait, told=list(dict.fromkeys(seat for each in [wait, *same] for seat in each.told)))


def _keep_for_undo(table: TableDraft, ended: list[Wait]) -> None:
    """Store the ended waits that had a deadline, if a player sent this command and can undo it."""
    for change in table.meta.changes[-1:]:
        is_this_one = table.added and table.seq in (change.seq, *change.echoes)
        if is_this_one and change.harmless and change.seat not in (GM, TABLE.id):
            table.meta.private.ended_waits += [EndedWait(change.seq, wait) for wait in ended if wait.due]


def _take_undone_waits(table: TableDraft) -> list[Wait]:
    """Remove the stored waits whose changes have left the undo stack, and return them if a player just acted.

    So a player's undo restores the old deadline. After the GM's undo the deadline restarts, since it may be days old.
    """
    private, undoable = table.meta.private, {change.seq for change in table.meta.changes}
    gone = [ended.wait for ended in private.ended_waits if ended.seq not in undoable]
    private.ended_waits = [ended for ended in private.ended_waits if ended.seq in undoable]
    return gone if table.added and table.added[-1].seat not in (GM, TABLE.id) else []


def _set_deadline(table: TableDraft, wait: Wait, seats: list[str], newcomers: list[str]) -> None:
    """Set a wait's deadline to the full time if it has none, or if a player is among the `newcomers` to it.

    `seats` is everyone that it now waits on. While that is only the GM, the deadline is left alone, and it is renewed
    once if it ran out meanwhile. If the table has no deadlines, it is cleared. A deadline is also moved out of its
    players' quiet time, unless the table is paused.
    """
    seconds, now = seconds_to_answer(table.meta.pace), table.meta.pace.paused_at or table.now
    if seconds is None:
        wait.due = None
    elif seats != [GM]:
        ran_out_unseen = wait.seats == [GM] and wait.due is not None and wait.due <= now and not wait.renewed
        if wait.due is None or ran_out_unseen or set(newcomers) - {GM}:
            wait.due, wait.moved_from = now + seconds, None
            wait.reminded, wait.renewed = False, wait.renewed or ran_out_unseen
        if table.meta.pace.paused_at is None:
            _move_out_of_quiet_time(table, wait, [seat for seat in seats if seat != GM])


def _move_out_of_quiet_time(table: TableDraft, wait: Wait, players: list[str]) -> None:
    """Put off a deadline that would fall in the quiet time of some players, together with its reminder.

    It is always worked out from the first deadline, so that nobody can put it off for ever by changing their hours. It
    never comes earlier than the time that has been shown.
    """
    assert wait.due is not None
    meta, first = table.meta, wait.moved_from or wait.due
    asked_at = {seat: wait.told_at.get(seat, wait.since) for seat in players}
    if (moved := quiet_times.moved_deadline(meta, first, asked_at)) > wait.due:
        wait.due, wait.moved_from = moved, first
        wait.reminded = wait.reminded and reminder_time(meta, wait) <= table.now


def next_due(meta: TableMeta) -> float | None:
    """Return when the next deadline, reminder, notification or digest is due, or None.

    While the table is paused, deadlines and reminders do not count.
    """
    times = [notification.due for notification in meta.private.outbox]
    times += [contact.digest_due for contact in meta.private.contacts.values() if contact.digest_due]
    if meta.pace.paused_at is None:
        running = [wait for wait in meta.waits.values() if wait.deadline]
        times += [(wait.due or 0) if wait.reminded else reminder_time(meta, wait) for wait in running]
    return min(times, default=None)


def reminder_time(meta: TableMeta, wait: Wait) -> float:
    """Return when a wait's reminder is due, whether or not it has been sent. The wait must have a deadline."""
    return (wait.due or 0) - (seconds_to_answer(meta.pace) or 0) * REMINDER


def set_paused(table: TableDraft, paused: bool) -> None:
    """Pause or resume the table's deadlines. On resuming, each deadline moves later by the length of the pause.

    Resuming also ends a safety pause. Pausing during one keeps the deadlines paused after it.
    """
    pace = table.meta.pace
    if pace.safety_pause:
        pace.safety_pause = SafetyPause(keeps_deadlines_paused=True) if paused else None
    if paused:
        pace.paused_at = pace.paused_at or table.now
    elif pace.paused_at is not None:
        for wait in table.meta.timed_waits():
            wait.due, wait.moved_from = wait.due and wait.due + table.now - pace.paused_at, None
        pace.paused_at = None
