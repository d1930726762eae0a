"""Commands that change the game: actions and answers."""

from typing import Any

from tableside.engine import runner
from tableside.engine.actions import send
from tableside.engine.errors import Missing, Refusal
from tableside.engine.fields import Args, Fields
from tableside.engine.log import Audience
from tableside.engine.play import Play, Sitting
from tableside.engine.text import quoted, yes_or_no
from tableside.engine.throws import Thrower
from tableside.tables import threads
from tableside.tables.actions.words import read_words, write_post
from tableside.tables.commands import Command
from tableside.tables.desk import GM, MAX_CHANGES
from tableside.tables.history import Change, Replay, Rerun
from tableside.tables.scene_choice import turn_to_scene
from tableside.tables.transaction import Table, state_key

ANSWER = "answer"


def without(args: Args, *names: str) -> dict[str, object]:
    """Arguments less some of them."""
    return {name: value for name, value in args.items() if name not in names}


def words_field(form: Fields) -> str:
    """Read the optional prose that any action or answer can carry, and end the form."""
    words = read_words(form, "words", "Your words", required=False)
    form.finish()
    return words


def wants_default(args: Args) -> bool:
    """Whether an answer asks for its question's default. Raises `Refusal` if it also has fields."""
    wanted = yes_or_no(args.get("default", False))
    if wanted is None:
        raise Refusal(f"“default” must be true or false, not {quoted(args['default'])}.", "default")
    if wanted and (extra := without(args, "question", "default", "words", "thread")):
        raise Refusal("Take the default or give an answer, not both.", quoted(next(iter(extra)))[1:-1])
    return wanted


def question_cited(args: Args) -> object:
    """The id of the question that an answer is for. Raises `Missing`."""
    if args.get("question") is None:
        raise Missing("An answer must cite the id of its question.", "question")
    return args["question"]


def play_command(command: Command, args: Args) -> None:
    """Run a game's action, or an answer."""
    table, entry = command.table, command.entry
    words = send(Fields({"words": args["words"]}, "send"), words_field, "") if "words" in args else ""
    args = without(args, "words")
    thrower = Thrower(command.dice, table.desk.last_roll)
    rerun = Rerun(seq=entry.seq, last_id=table.state.world.last_id, throws=thrower.throws)
    sitting = table.sitting(command.seat)
    if entry.action != ANSWER:
        table.game.actions[entry.action].check_seat(command.seat)
        turn_to_scene(table, sitting, table.game.actions[entry.action], args)
    play = perform(sitting, thrower, entry.action, args)
    table.desk.last_roll = thrower.last_number
    entry.title, entry.args, entry.thread = play.action.title, args, play.action.thread
    command.speak_as(play.speaker)
    entry.card = play.action.card or entry.seq
    if entry.action == ANSWER:
        rerun.answered = play.action.id
    else:
        entry.rule = table.game.actions[entry.action].rule
    if words:
        write_post(command, words, "words", [] if play.action.secret else None, play.speaker)
    before = table.stored_state
    table.set_state(table.state)
    if play.is_edit and table.stored_state == before:
        command.say_unchanged()
        return
    is_secret = tell(command, play)
    harmless = not (thrower.throws or play.revealed)
    record_change(command, play.answered or entry.title, before, harmless, secret=rerun if is_secret else None)
    _offer_rerolls(table, rerun, entry.thread, entry.card, is_secret)


def tell(command: Command, play: Play[Any]) -> bool:
    """Put what a play has said into each thread's entry, and say whether all of it is the GM's secret.

    What another scene is openly told ends its offer of a reroll.
    """
    is_secret = command.seat.id == GM
    for thread, lines in play.told.items():
        if lines:
            command.entry_in(thread).lines += lines
        if any(line.to is None for line in lines):
            is_secret = False
            if thread != command.entry.thread:
                end_offer(command.table, thread)
    return is_secret


def _offer_rerolls(table: Table, rerun: Rerun, thread: str, card: int, is_secret: bool) -> None:
    """A command ends its scene's offer of earlier rolls, unless it is secret, or is another's part in the same call."""
    if replay := table.desk.replays.get(thread):
        if is_secret and any(one.unseen and one.seq > replay.commands[0].seq for one in table.desk.changes):
            # It may concern someone hidden who was not yet here when the dice fell. A reroll carries it over instead.
            return
        rolled = {throw.action for command in replay.commands for throw in command.throws}
        if is_secret or (card == replay.card and rerun.answered not in {"", *rolled}):
            replay.commands.append(rerun)
            return
        end_offer(table, thread)
    if any(throw.payers for throw in rerun.throws):
        table.desk.replays[thread] = Replay(card, [rerun])


def end_offer(table: Table, thread: str) -> None:
    """End a scene's offer of a reroll, if it has one."""
    if replay := table.desk.replays.pop(thread, None):
        _drop_state(table, replay.commands[0].seq)


def end_offers_of_closed_scenes(table: Table) -> None:
    """End the offer of a reroll in each scene that the state no longer has."""
    for closed in set(table.desk.replays) - set(table.state.world.scene_ids()):
        end_offer(table, closed)


def _drop_state(table: Table, seq: int) -> None:
    if seq not in table.desk.kept_states():
        table.set_document(state_key(seq), None)


def perform(sitting: Sitting[Any], thrower: Thrower, action_id: str, args: Args) -> Play[Any]:
    """Run an answer, or an action in the scene that the world holds, and give what was said and rolled."""
    play = Play(sitting, thrower)
    if action_id != ANSWER:
        runner.act(play, sitting.game.actions[action_id], args)
        return play
    waiting, ask = runner.find_question(sitting, question_cited(args))
    if wants_default(args):
        runner.take_default(play, waiting, ask)
    else:
        runner.answer(play, waiting, ask, without(args, "question", "default"))
    return play


def record_change(command: Command, title: str, before: str, harmless: bool, secret: Rerun | None = None) -> Change:
    """Put a command on the undo stack, with the stored state from before it. See `Change` for the rest."""
    table, entry, desk = command.table, command.entry, command.table.desk
    echoes = [echo.seq for echo in command.echoes]
    change = Change(entry.seq, entry.seat, title, harmless, secret, entry.thread, _known_to(command), echoes)
    table.set_document(state_key(change.seq), before)
    desk.changes.append(change)
    if len(desk.changes) > MAX_CHANGES:
        oldest = desk.changes.pop(0).seq
        # A scene's offer outlasts any number of moves in the others, but a rerun has a limit to its length.
        for thread in [id for id, replay in desk.replays.items() if len(replay.commands) >= MAX_CHANGES]:
            end_offer(table, thread)
        _drop_state(table, oldest)
    return change


def _known_to(command: Command) -> Audience:
    """The readers of every thread that learns of a command."""
    told = [command.entry, *(echo for echo in command.echoes if echo.audience() is None)]
    readers = [threads.readers_now(command.table, entry.thread) for entry in told]
    return None if None in readers else sorted({seat for some in readers for seat in some or ()})
