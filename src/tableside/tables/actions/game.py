"""Commands that change the game: actions and answers."""

from typing import Any

from tableside.engine import runner
from tableside.engine.actions import send
from tableside.engine.errors import Missing, Refusal
from tableside.engine.fields import Args, Fields
from tableside.engine.play import Play, Sitting
from tableside.engine.text import quoted, yes_or_no
from tableside.engine.throws import Thrower
from tableside.tables.actions.posts import read_words, write_post
from tableside.tables.commands import Command
from tableside.tables.desk import GM, MAX_CHANGES, Desk
from tableside.tables.history import Change, Replay, Rerun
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
    if wanted and (extra := without(args, "question", "default", "words")):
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
    play = perform(table.sitting(command.seat), thrower, entry.action, args)
    table.desk.last_roll = thrower.last_number
    entry.title, entry.args = play.action.title, args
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
    entry.lines += play.lines
    is_secret = entry.seat == GM and all(line.to is not None for line in play.lines)
    harmless = not (thrower.throws or play.revealed)
    title = play.answered or entry.title
    record_change(table, Change(entry.seq, entry.seat, title, harmless, rerun if is_secret else None), before)
    _offer_rerolls(table.desk, rerun, entry.card, is_secret)


def _offer_rerolls(desk: Desk, rerun: Rerun, card: int, is_secret: bool) -> None:
    """A command ends the offer of any earlier rolls, unless it is secret, or is another's part in the same call."""
    replay = desk.replay
    if replay:
        rolled = {throw.action for command in replay.commands for throw in command.throws}
        if is_secret or (card == replay.card and rerun.answered not in {"", *rolled}):
            replay.commands.append(rerun)
            return
    desk.replay = Replay(card, [rerun]) if any(throw.payers for throw in rerun.throws) else None


def perform(sitting: Sitting[Any], thrower: Thrower, action_id: str, args: Args) -> Play[Any]:
    """Run an action or an answer on a sitting's state, and give what was said and rolled."""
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


def record_change(table: Table, change: Change, before: str) -> None:
    """Put a change on the undo stack, with the stored state from before it."""
    desk = table.desk
    table.set_document(state_key(change.seq), before)
    desk.changes.append(change)
    if len(desk.changes) > MAX_CHANGES:
        oldest = desk.changes.pop(0).seq
        table.set_document(state_key(oldest), None)
        if desk.replay and desk.replay.commands[0].seq == oldest:
            desk.replay = None
