"""Finding the action that a command or a preview names, whether it is the game's or the table's own."""

from tableside.engine.actions import Preview
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.fields import Args, Mode
from tableside.engine.log import Entry
from tableside.engine.seats import Seat
from tableside.engine.text import nearest, quoted
from tableside.engine.views import ActionListing
from tableside.tables.commands.agreement import AGREEMENT_ARGS, Agreement
from tableside.tables.commands.catalog import GROUPS_LISTED_LAST, TABLE_ACTIONS
from tableside.tables.commands.command import Command
from tableside.tables.commands.handlers import Handler, TableHandler
from tableside.tables.commands.rules_handlers import rules_handlers, without
from tableside.tables.notifications import digests, mentions, subscriptions
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads
from tableside.tables.waiting import replies

_TABLE_HANDLERS = {id: TableHandler(action) for id, action in TABLE_ACTIONS.items()}


def check_not_archived(table: TableDraft) -> None:
    """Raise `Refusal` if the table is archived."""
    if table.meta.archived:
        raise Refusal("This table is archived. The GM can reopen it in Settings.", rule="Archive")


def find_handler(table: TableDraft, id: str) -> Handler | None:
    """Return the handler for an action's id, or None if this table has no such action."""
    return _TABLE_HANDLERS.get(id) or rules_handlers(table).get(id)


def changes_links(entry: Entry) -> bool:
    """Whether an entry's action is one of those that can stop a link or a linked device from working."""
    return entry.action in TABLE_ACTIONS and TABLE_ACTIONS[entry.action].changes_links


def _handler_for(table: TableDraft, seat: Seat, id: str) -> Handler:
    """Return the handler for an action's id.

    Raises `Refusal` if the seat is a spectator, the action is unknown or not for this seat, or the table is archived
    and the action is not allowed then.
    """
    if not seat.id:
        raise NotYours("A spectator can only read.")
    if (handler := find_handler(table, id)) is None:
        known = [*TABLE_ACTIONS, *rules_handlers(table)]
        raise Refusal(f"There is no action {quoted(id)} here. {nearest(id, known)}", "action")
    handler.action.check_seat(seat)
    if not handler.action.while_archived:
        check_not_archived(table)
    return handler


def run(command: Command, args: Args) -> None:
    """Run a command's action on its table, and fill in its entry. `finish` then logs it.

    Raises `Refusal`, also if the cost, warnings or readers are not those that the sender previewed. It records on the
    command whether it counts as a reply to a post.
    """
    handler, own_args = _handler_for(command.table, command.seat, command.entry.action), without(args, *AGREEMENT_ARGS)
    agreement = Agreement(command, args, lambda: handler.preview(command.table, command.seat, own_args, "preview"))
    handler.send(command, own_args)
    agreement.check(command)
    if handler.action.anonymous:
        command.make_anonymous()
    if handler.is_reply(command.entry):
        command.replies_with = handler.action


def finish(command: Command, request_id: str | None = None, digest: str | None = None) -> None:
    """Log a command that has run, and queue the notifications for its mentions, digests and awaited replies.

    If it counts as a reply, the table stops waiting for that. None of this happens unless `command.is_logged`. Either
    way, it calls `_reset_missed_deadlines`, and takes the picture off the TV view if a public scene has opened.
    """
    if command.table.meta.on_screen and _opens_a_public_scene(command):
        command.table.meta.on_screen = ""
    _reset_missed_deadlines(command)
    if command.is_logged:
        command.log(request_id, digest)
        for author in replies.record_reply(command):
            subscriptions.tell_author(command.table, "reply", author, command.entry.seq)
        mentions.notify(command.table, command.entry)
        digests.schedule(command.table, command.entry)


def _reset_missed_deadlines(command: Command) -> None:
    """Reset the count of missed deadlines in the command's private thread, or the count for the whole table.

    Everyone can see the table's count, so a command that is secret or in a private thread leaves it alone.
    """
    pace, entry = command.table.meta.pace, command.entry
    is_private = threads.readers_now(command.table, entry.thread).is_private
    pace.private_silence.pop(entry.thread, None)
    if not is_private and (entry.audience().is_public or not command.is_logged):
        pace.silence = 0


def _opens_a_public_scene(command: Command) -> bool:
    """Whether the command's own entry starts a titled scene, in a thread that everyone reads."""
    return bool(command.entry.scene_title) and threads.readers_now(command.table, command.entry.thread).is_public


def preview(table: TableDraft, seat: Seat, id: str, args: Args, mode: Mode) -> Preview:
    """Return an action's form, filled in as far as `args` go. Problems with the arguments are listed in the result.

    Raises `Refusal` if the action is unknown, is not for this seat, or is not allowed at an archived table. A game's
    action also raises it for a scene where the seat cannot act, and an answer for a question that is not open.
    """
    return _handler_for(table, seat, id).preview(table, seat, without(args, *AGREEMENT_ARGS), mode)


def listed_actions(table: TableDraft, seat: Seat) -> list[ActionListing]:
    """List every action that a seat may take, in the page's order, each with the reason if it is unavailable.

    A spectator gets none. The game's actions are checked in the scene that the world holds.
    """
    found, context = [], table.context(seat)
    for handler in (*rules_handlers(table).values(), *_TABLE_HANDLERS.values()) if seat.id else ():
        if handler.action.is_for(seat):
            found.append(handler.listed(table, context))
            if table.meta.archived and not handler.action.while_archived:
                found[-1].why_not = "This table is archived."
    # The GM can take any action, but mostly wants the groups that hold their own.
    own = {action.group for action in table.game.actions.values() if action.who == "gm" or not seat.gm}
    ranks = dict.fromkeys(own, -1) | {group: rank for rank, group in enumerate(GROUPS_LISTED_LAST)}
    return sorted(found, key=lambda one: ranks.get(one.group, len(GROUPS_LISTED_LAST)))
