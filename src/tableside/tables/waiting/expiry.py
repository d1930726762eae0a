"""Acting on deadlines: sending reminders, and taking the default or passing to the GM when time runs out."""

import logging
from copy import deepcopy

from msgspec.structs import replace

from tableside.dice import Source
from tableside.engine.audience import EVERYONE, GM_ONLY
from tableside.engine.errors import Refusal
from tableside.engine.fields import Args
from tableside.engine.private_text import veil
from tableside.engine.runner import TABLE
from tableside.engine.text import listed
from tableside.tables.commands.command import Command
from tableside.tables.commands.rules_handlers import rules_handlers
from tableside.tables.errors import Unavailable
from tableside.tables.notifications import outbox, subscriptions
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.types import GM
from tableside.tables.threads import threads
from tableside.tables.waiting import missed
from tableside.tables.waiting.deadlines import reminder_time, set_paused, update_waits
from tableside.tables.waiting.types import MissedDeadline
from tableside.tables.waiting.waits import Pending, all_pending

# After this many missed deadlines in a row the table is paused, or it would play itself for ever.
MAX_SILENCE = 12


_SILENCE = "Many deadlines in a row were missed, so the deadlines are paused."


_log = logging.getLogger("tableside")


def enforce_deadlines(table: TableDraft, dice: Source) -> None:
    """Act on every deadline that has passed, and queue the reminders that are due. A paused table is left alone."""
    while table.meta.pace.paused_at is None and (late := _first_late(table)):
        _expire(table, late, dice)
        update_waits(table)
    meta = table.meta
    for key, wait in meta.waits.items():
        if (
            meta.pace.paused_at is None
            and wait.deadline
            and not wait.reminded
            and reminder_time(meta, wait) <= table.now
        ):
            wait.reminded, wait.reminded_at = True, table.now
            outbox.add(table, "soon", [seat for seat in wait.seats if seat != GM], key, wait.is_public)


def _first_late(table: TableDraft) -> Pending | None:
    """Return the first pending question, turn or reply whose deadline has passed, or None."""
    late = [key for key, wait in table.meta.waits.items() if wait.deadline and wait.deadline <= table.now]
    return next((one for one in all_pending(table) if one.key in late), None) if late else None


def _expire(table: TableDraft, late: Pending, dice: Source) -> None:
    """Act on a missed deadline, and log it: take the safe default, skip the turn, or stop waiting for the reply.

    If none of those is possible, the wait passes to the GM. Too many public deadlines missed in a row pause the table.
    Too many in a private thread pass its waits to the GM instead. The players who missed it are notified.
    """
    time_is_up = f"Time is up for {listed(table.meta.name_of(seat) for seat in late.seats if seat != GM)}."
    why_not, to = None, EVERYONE if late.audience == threads.by_id(table, late.thread).readers else late.audience
    if _add_to_silence(table, late) > MAX_SILENCE:
        # To pause the table would tell everyone about a private scene, so this one waits for the GM instead.
        late = replace(late, fallback=None)
    if late.fallback:
        action_id, args = late.fallback
        command = Command(table, TABLE, action_id, dice)
        outcome = "The default answer is used" if late.is_question else "The turn is skipped"
        command.say(f"{time_is_up} {outcome}.", to)
        why_not = _try_to_play(command, args)
        instead = "the table answered for you" if late.is_question else "the table skipped your turn"
    if late.post:
        reply = next(one for one in table.meta.replies if one.seq == late.post)
        command = Command(table, TABLE, "deadline", dice)
        command.say(f"{time_is_up} The story can go on without a reply.", reply.to)
        table.meta.replies.remove(reply)
        subscriptions.tell_author(table, "lapse", reply.author, command.entry.seq)
        instead = "the table stopped waiting"
    elif why_not or not late.fallback:
        command = Command(table, TABLE, "deadline", dice)
        command.say(f"{time_is_up} The {table.game.gm_title} now decides: {veil(late.title)}", to)
        if why_not:
            # A refusal may name something hidden.
            command.say(f"Tableside could not do it automatically. {why_not}", GM_ONLY)
        table.meta.waits[late.key].passed_to_gm = True
        instead = f"it went to the {table.game.gm_title}"
    command.entry.thread = late.thread
    table.meta.waits[late.key].due = None
    if late.audience.is_public and table.meta.pace.silence >= MAX_SILENCE:
        command.say(_SILENCE)
        set_paused(table, True)
    command.log()
    _tell_players(
        table, late, MissedDeadline(command.entry.seq, late.thread, f"Time ran out on “{late.title}”, so {instead}.")
    )


def _tell_players(table: TableDraft, late: Pending, deadline: MissedDeadline) -> None:
    """Record a missed deadline for each player that it waited on, and queue their push notifications."""
    players = [seat for seat in late.seats if seat != GM]
    for seat in players:
        missed.record(table, seat, deadline)
    outbox.add(table, "missed", players, str(deadline.seq), is_public=False)


def _add_to_silence(table: TableDraft, late: Pending) -> int:
    """Add one to the count of deadlines missed in a row: the table's for a public one, or else its thread's.

    Returns the thread's new count, or 0 for a public deadline.
    """
    pace = table.meta.pace
    if late.audience.is_public:
        pace.silence += 1
        return 0
    pace.private_silence[late.thread] = pace.private_silence.get(late.thread, 0) + 1
    return pace.private_silence[late.thread]


def _try_to_play(command: Command, args: Args) -> str | None:
    """Run a game command, and return None. If it is refused or crashes, restore the draft and return the reason.

    The caller logs the command. After a failure, `table.meta` is a new object. `Unavailable` is not caught.
    """
    table = command.table
    meta, changes, stored_state = deepcopy(table.meta), deepcopy(table.changes), table.stored_state
    try:
        rules_handlers(table)[command.entry.action].send(command, args)
    except Unavailable:
        raise
    except Refusal as refusal:
        why_not = refusal.message
    except Exception:
        _log.exception("A deadline's default failed at table %s.", table.id)
        why_not = "Tableside hit an error. The details are in the host’s log."
    else:
        return None
    table.meta, table.changes = meta, changes
    table.set_state(table.game.load(stored_state))
    return why_not
