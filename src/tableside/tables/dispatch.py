"""Finding the action that a command or a preview names, whether it is the game's or the table's own."""

from tableside.engine import runner, views
from tableside.engine.actions import Action, Preview, actions_in, describe, fill, send, why_unavailable
from tableside.engine.audience import GM_ONLY
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.fields import Args, Field, Fields, Mode
from tableside.engine.text import nearest, quoted
from tableside.engine.views import Listed
from tableside.engine.world import Seat
from tableside.tables import replies, threads
from tableside.tables.actions import (
    contacts,
    images,
    opening,
    pace,
    pages,
    posts,
    prepared,
    rerolls,
    settings,
    sharing,
    undo,
    voices,
    workshop,
)
from tableside.tables.actions import game as game_actions
from tableside.tables.actions import packs as pack_actions
from tableside.tables.actions import seats as seat_actions
from tableside.tables.actions import threads as thread_actions
from tableside.tables.actions.game import ANSWER, question_cited, without
from tableside.tables.actions.words import WORDS
from tableside.tables.agreement import AGREEMENT_ARGS, Agreement
from tableside.tables.commands import FREE_ACTIONS, Command, TableForm
from tableside.tables.desk import DESK
from tableside.tables.notices import digests, mentions
from tableside.tables.scene_choice import turn_to_scene
from tableside.tables.transaction import Table

TABLE_ACTIONS: dict[str, Action[TableForm]] = actions_in(
    [
        *(posts, voices, thread_actions, sharing, pages, images, opening, prepared),
        *(undo, rerolls, seat_actions, pace, contacts, pack_actions, workshop, settings),
    ]
)
_LISTED_LAST = (
    "Cast",
    "Story",
    prepared.GROUP,
    "Threads",
    images.GROUP,
    workshop.GROUP,
    "Characters",
    "Dice",
    "Put things right",
)
# These are about the thread that their form is opened from.
ON_A_THREAD = (
    *FREE_ACTIONS,
    *("close_thread", "reopen_thread", "rename_thread", "open_to_all", "share_thread", "write_page", "show_page"),
)
# These are taken in a scene, as a game's actions are.
IN_A_SCENE = ("open_prepared",)
WHILE_ARCHIVED = ("archive", "delete_table", "replace_link", "spectators")


def check_open(table: Table) -> None:
    """Raise `Refusal` if the table is archived."""
    if table.desk.archived:
        raise Refusal("This table is archived. The GM can reopen it in the settings.", rule="Archive")


def _table_action(table: Table, id: str) -> Action[TableForm] | None:
    return None if id in table.game.actions else TABLE_ACTIONS.get(id)


def _check(table: Table, seat: Seat, id: str) -> None:
    if not seat.id:
        raise NotYours("A spectator can only read.")
    if id != ANSWER and id not in TABLE_ACTIONS and id not in table.game.actions:
        known = [ANSWER, *TABLE_ACTIONS, *table.game.actions]
        raise Refusal(f"There is no action {quoted(id)} here. {nearest(id, known)}", "action")
    if action := _table_action(table, id):
        action.check_seat(seat)
    if id not in WHILE_ARCHIVED:
        check_open(table)


def run(command: Command, args: Args, can_email: bool = False) -> None:
    """Run a command's action on its table, and fill in its entry. Raises `Refusal`."""
    table, id = command.table, command.entry.action
    _check(table, command.seat, id)
    agreement = Agreement(command, args, lambda: preview(table, command.seat, id, args, "preview", can_email))
    args = without(args, *AGREEMENT_ARGS)
    if action := _table_action(table, id):
        send(TableForm(table, command.seat, args, "send", command, can_email), action.run, action.rule)
        if command.desk_before is not None and command.desk_before == DESK.dump(table.desk):
            command.entry.lines, command.entry.quiet = [], False
            command.say_unchanged()
    else:
        game_actions.play_command(command, args)
    agreement.check(command)


def finish(command: Command, request_id: str | None = None, digest: str | None = None) -> None:
    """Log a seat's command that has been run, stop waiting on its sender, and tell those who want to hear of it."""
    if command.table.desk.on_screen and _opens_a_public_scene(command):
        command.table.desk.on_screen = ""
    _end_silence(command)
    if command.is_logged:
        command.log(request_id, digest)
        replies.release(command)
        mentions.tell(command.table, command.entry)
        digests.note(command.table, command.entry)


def _end_silence(command: Command) -> None:
    """Start the count of missed deadlines again. The table's count is public, so nothing secret may touch it."""
    pace, entry = command.table.desk.pace, command.entry
    is_private = threads.readers_now(command.table, entry.thread).is_private
    pace.private_silence.pop(entry.thread, None)
    if not is_private and (entry.audience().is_public or not command.is_logged):
        pace.silence = 0


def _opens_a_public_scene(command: Command) -> bool:
    return bool(command.entry.scene_title) and threads.readers_now(command.table, command.entry.thread).is_public


def preview(table: Table, seat: Seat, id: str, args: Args, mode: Mode, can_email: bool = False) -> Preview:
    """An action's form, filled in as far as `args` go. Raises `Refusal` if the seat cannot take it at all."""
    _check(table, seat, id)
    args = without(args, *AGREEMENT_ARGS)
    if action := _table_action(table, id):
        form = TableForm(table, seat, args, mode, can_email=can_email)
        fill(form, action.run)
        shown = describe(form, action.name, action.help, action.rule, [])
        shown.specimen = form.specimen
        return _placed(table, seat, shown, form.thread.id) if form.thread and id in FREE_ACTIONS else shown
    sitting = table.sitting(seat)
    world = sitting.world
    with world.unchanging(), world.in_scene(world.thread_id):
        if id == ANSWER:
            waiting, ask = runner.find_question(sitting, question_cited(args))
            shown = views.preview_answer(sitting, waiting, ask, without(args, "question", "default", "words"), mode)
        else:
            turn_to_scene(table, sitting, table.game.actions[id], without(args, "words"))
            shown = views.preview_action(sitting, table.game.actions[id], without(args, "words"), mode)
            if args.get("thread") and all(field.name != "thread" for field in shown.fields):
                page = shown.fields[0].page if shown.fields else ""
                shown.fields.insert(
                    0, Field(name="thread", label="Thread", kind="fixed", value=world.thread_id, page=page)
                )
        _placed(table, seat, shown, world.thread_id)
    words = Fields({"words": args.get("words")}, mode)
    if shown.fields:
        words.page(shown.fields[-1].page)
    words.section(WORDS, folded=True)
    fill(words, game_actions.words_field)
    described = describe(words, "", "", "", [])
    shown.fields += described.fields
    shown.problems += described.problems
    return shown


def _placed(table: Table, seat: Seat, shown: Preview, id: str) -> Preview:
    """Say on a preview which thread it is told in."""
    thread = threads.by_id(table, id)
    shown.readers = GM_ONLY if shown.secret else shown.readers & thread.readers
    shown.thread, shown.private = id, thread.readers.is_private
    if thread.kind == "talk" or len(table.sitting(seat).readable_scenes()) > 1:
        shown.where = threads.title_of(table, thread)
    return shown


def listed_actions(table: Table, seat: Seat, can_email: bool, has_question: bool) -> list[Listed]:
    """Every action that a seat may take, each with why it is unavailable, in the order that the page shows.

    The game's own are judged in the scene that the world holds.
    """
    if not seat.id:
        return []
    sitting = table.sitting(seat)
    found = [views.listed_action(sitting, action) for action in table.game.actions.values() if action.is_for(seat)]
    found.append(
        Listed(ANSWER, "Answer", "", "Answer a question.", None if has_question else "Nothing is asked of you.")
    )
    for action in TABLE_ACTIONS.values():
        if action.is_for(seat) and action.id not in table.game.actions:
            why_not = why_unavailable(TableForm(table, seat, {}, "probe", can_email=can_email), action.run)
            found.append(Listed(action.id, action.name, action.group, action.help, why_not, action.icon))
    if table.desk.archived:
        for one in found:
            one.why_not = one.why_not if one.id in WHILE_ARCHIVED else "This table is archived."
    # The GM can take any action, but mostly wants the groups that hold their own.
    own = {action.group for action in table.game.actions.values() if action.who == "gm" or not seat.gm}
    ranks = dict.fromkeys(own, -1) | {group: rank for rank, group in enumerate(_LISTED_LAST)}
    return sorted(found, key=lambda one: ranks.get(one.group, len(_LISTED_LAST)))
