"""Commands that change the game: actions and answers."""

from typing import Any

from tableside.engine import runner
from tableside.engine.actions import send
from tableside.engine.errors import Missing, Refusal
from tableside.engine.fields import Args, Fields
from tableside.engine.play import Play, Sitting
from tableside.engine.text import quoted, yes_or_no
from tableside.engine.throws import Thrower
from tableside.render.checks import check_plain_args
from tableside.tables.actions.recording import offer_rerolls, record_change, strike_rolls, tell
from tableside.tables.actions.words import read_words, write_post
from tableside.tables.commands import Command
from tableside.tables.growth import check_growth
from tableside.tables.history import Rerun
from tableside.tables.scene_choice import turn_to_scene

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
    # A file is checked by its own reader.
    check_plain_args(without(args, "text") if entry.action == "import_character" else args)
    thrower = Thrower(command.dice, table.desk.last_roll)
    rerun = Rerun(seq=entry.seq, last_id=table.state.world.last_id, throws=thrower.throws)
    sitting = table.sitting(command.seat)
    if entry.action != ANSWER:
        turn_to_scene(table, sitting, table.game.actions[entry.action], args)
    try:
        play = perform(sitting, thrower, entry.action, args)
    except Refusal as refusal:
        refusal.message = sitting.reveal(refusal.message)
        raise
    table.desk.last_roll = thrower.last_number
    entry.title, entry.args, entry.thread = play.action.title, args, play.action.thread
    command.speak_as(play.speaker)
    entry.card = play.action.card or entry.seq
    if entry.action == ANSWER:
        rerun.answered = play.action.id
    else:
        entry.rule = table.game.actions[entry.action].rule
    if words:
        write_post(command, words, "words", play.action.audience, play.speaker)
    before = table.stored_state
    table.set_state(table.state)
    if not command.seat.gm:
        check_growth(table, before)
    if play.is_edit and table.stored_state == before:
        command.say_unchanged()
        return
    audience = tell(command, play)
    rerun.retold = [echo.seq for echo in command.echoes]
    if play.replaced:
        strike_rolls(command, play.replaced)
    harmless = not (thrower.throws or play.revealed)
    record_change(command, play.answered or entry.title, before, audience, harmless=harmless)
    offer_rerolls(table, rerun, entry.thread, entry.card, audience)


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
