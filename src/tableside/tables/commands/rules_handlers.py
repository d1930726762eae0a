"""The handlers for commands that run the game's rules: its actions, and answers to its questions."""

from abc import abstractmethod
from functools import cache
from typing import Any

from tableside.engine import runner, views
from tableside.engine.actions import Action, ActionSpec, Place, Preview, describe, fill, send, sent_as
from tableside.engine.audience import Audience
from tableside.engine.base_form import BaseForm
from tableside.engine.errors import Missing, Refusal
from tableside.engine.fields import Args, Field, Mode
from tableside.engine.forms import Form
from tableside.engine.game import AnyGame
from tableside.engine.log import ANSWER, Entry
from tableside.engine.play import Play
from tableside.engine.private_text import veil
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.steps import Ask
from tableside.engine.text import quoted, yes_or_no
from tableside.engine.throws import DiceRoller
from tableside.engine.views import ActionListing
from tableside.engine.world import Character
from tableside.render.checks import check_plain_args
from tableside.tables.commands.command import NO_CHANGE, Command
from tableside.tables.commands.handlers import Handler, place_in_thread
from tableside.tables.commands.scene_choice import switch_to_commands_scene
from tableside.tables.commands.size_limit import check_growth
from tableside.tables.history.recording import log_play, record_change, strike_rolls, update_reroll_windows
from tableside.tables.history.types import Rerun
from tableside.tables.people.tracking import StageWatch
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.story import sheet_changes
from tableside.tables.story.words import WORDS, read_words, write_post


def without(args: Args, *names: str) -> dict[str, object]:
    """Return a copy of `args` without the given names."""
    return {name: value for name, value in args.items() if name not in names}


class RulesHandler(Handler):
    """Runs a command through the game's rules, and records the change for undo and rerolls.

    Every such command can carry the sender's own prose, in the argument `words`.
    """

    def is_reply(self, entry: Entry) -> bool:
        """Whether the command counts as a reply to a post that waits on its sender.

        It does if it came with words, or if it changed something and is neither upkeep nor a minor action.
        """
        changed_nothing = [line.text for line in entry.lines] == [NO_CHANGE]
        return entry.post is not None or not (self.action.upkeep or self.action.minor or changed_nothing)

    def choose_scene(self, table: TableDraft, context: SeatContext[Any], args: Args) -> None:
        """Do nothing. `ActionHandler` overrides this to switch scenes. For an answer, the runner switches later."""

    @abstractmethod
    def run(self, play: Play[Any], args: Args) -> None:
        """Apply the command to the play's state. A reroll calls this again, on an earlier state.

        A subclass must implement this.
        """

    @abstractmethod
    def _preview_rules(self, context: SeatContext[Any], args: Args, mode: Mode) -> Preview:
        """Return the game's part of the form, without the field for words. A subclass must implement this."""

    def send(self, command: Command, args: Args) -> None:
        """Run the game's rules in the command's scene, post the sender's `words`, and record the result for undo.

        It fills in the command's entry and echoes, and updates the state, people's records and the reroll windows. An
        edit that changes nothing only says so. Raises `Refusal`.
        """
        table, entry = command.table, command.entry
        words = send(BaseForm({"words": args["words"]}, "send"), _words_form, "") if "words" in args else ""
        args = without(args, "words")
        check_plain_args(without(args, self.action.file_field))
        dice_roller = DiceRoller(command.dice, table.meta.last_roll)
        rerun = Rerun(seq=entry.seq, last_id=table.state.world.last_id, throws=dice_roller.throws)
        context = table.context(command.seat)
        self.choose_scene(table, context, args)
        play, stage, played = Play(context, dice_roller), StageWatch(table), sheet_changes.played(table)
        try:
            self.run(play, args)
        except Refusal as refusal:
            refusal.message = context.reveal(refusal.message)
            raise
        table.meta.last_roll = dice_roller.last_number
        entry.title, entry.rule, entry.args = veil(play.action.title), self.action.rule, args
        entry.thread, entry.card = play.action.thread, play.action.card or entry.seq
        command.speak_as(play.speaker)
        if words:
            write_post(command, words, "words", play.action.audience, play.speaker)
        _record(command, play, rerun, stage)
        table.changes.documents.update(sheet_changes.as_given(table, played))

    def preview(self, table: TableDraft, seat: Seat, args: Args, mode: Mode) -> Preview:
        """Return the form as it is in the command's scene, with its thread and readers. Raises `Refusal`.

        It ends with a field for the sender's words, unless the action is minor and `args` have no words.
        """
        context, rules_args = table.context(seat), without(args, "words")
        world = context.world
        with world.read_only(), world.in_scene(world.thread_id):
            self.choose_scene(table, context, rules_args)
            shown = self._preview_rules(context, rules_args, mode)
            place_in_thread(shown, table, seat, world.thread_id)
        if args.get("words") or not self.action.minor:
            _add_words_field(shown, args.get("words"), mode)
        return shown


class ActionHandler(RulesHandler):
    """Starts one of the game's actions."""

    action: Action[Form[Any]]

    def __init__(self, action: Action[Form[Any]]) -> None:
        self.action = action

    @property
    def place(self) -> Place:
        """Return "scene", since a game's action is always taken in a scene."""
        return "scene"

    def choose_scene(self, table: TableDraft, context: SeatContext[Any], args: Args) -> None:
        """Switch the world to the scene that `args` point to, or else the seat's home scene. Raises `Refusal`."""
        switch_to_commands_scene(table, context, self.action, args)

    def run(self, play: Play[Any], args: Args) -> None:
        """Send the action's form with `args`, and run its steps until they end or wait on a question."""
        runner.act(play, self.action, args)

    def _preview_rules(self, context: SeatContext[Any], args: Args, mode: Mode) -> Preview:
        """Preview the action. Keep any `thread` argument in a hidden field, and say if everyone will read it."""
        shown = views.preview_action(context, self.action, args, mode)
        if self.action.for_all and any(readers.is_private for readers in _readable_audiences(context)):
            shown.notes.append("This concerns the whole group, so everyone will read it.")
        if args.get("thread") and all(field.name != "thread" for field in shown.fields):
            page = shown.fields[0].page if shown.fields else ""
            thread = Field(name="thread", label="Thread", kind="fixed", value=context.world.thread_id, page=page)
            shown.fields.insert(0, thread)
        return shown

    def listed(self, table: TableDraft, context: SeatContext[Any]) -> ActionListing:
        """Return the action's listing for the context's scene, with the reason if it is unavailable there."""
        return views.listed_action(context, self.action)


class AnswerHandler(RulesHandler):
    """Answers an open question, in whichever scene it was asked. With `default`, it takes the safe default."""

    action = ActionSpec(id=ANSWER, name="Answer", help="Answer a question.", searchable=False, page_follows="home")

    def run(self, play: Play[Any], args: Args) -> None:
        """Answer the question that `args` name, or take its default if they ask for that. Raises `Refusal`.

        The action then runs on until it ends or asks again. A player's character who was asked becomes the speaker,
        unless the rules have set one.
        """
        waiting, ask = runner.find_question(play.context, _question_id(args))
        asked = _character_asked(play.context, ask)
        if _wants_default(args):
            runner.take_default(play, waiting, ask)
        else:
            runner.answer(play, waiting, ask, without(args, "question", "default"))
        play.speaker = play.speaker or asked

    def _preview_rules(self, context: SeatContext[Any], args: Args, mode: Mode) -> Preview:
        """Preview the form of the open question whose id is `args["question"]`. Raises `Refusal` if there is none."""
        waiting, ask = runner.find_question(context, _question_id(args))
        shown = views.preview_answer(context, waiting, ask, without(args, "question", "default"), mode)
        if not shown.voice and (asked := _character_asked(context, ask)):
            shown.voice = asked.name
        return shown

    def listed(self, table: TableDraft, context: SeatContext[Any]) -> ActionListing:
        """Return the listing for Answer, which is unavailable unless the seat may answer some open question."""
        asks = (runner.question_of(context, one) for one in context.state.open if context.may_know(one))
        is_asked = any(runner.may_answer(context, ask) for ask in asks)
        return ActionListing.of(self.action, None if is_asked else "You have no question to answer.")


def _character_asked(context: SeatContext[Any], ask: Ask) -> Character | None:
    """Return the character for whom a player answers a question. Return None for the GM, or if there are several."""
    own = context.own_characters()
    asked = [one for one in own if one.id in ask.who] or [one for one in own if one.id in ask.others]
    return asked[0] if len(asked) == 1 else None


def rules_handlers(table: TableDraft) -> dict[str, RulesHandler]:
    """Return the handlers for the table's game, by the id under which each command is sent."""
    return _handlers_for(table.game, table.server.reserved_ids)


@cache
def _handlers_for(game: AnyGame, reserved_ids: frozenset[str]) -> dict[str, RulesHandler]:
    """Build a handler for each of a game's actions, and one for answers, keyed by the id that commands use.

    `reserved_ids` are the table's own action ids. A game's action that has one of them is keyed by another id.
    """
    actions = {sent_as(id, reserved_ids): ActionHandler(action) for id, action in game.actions.items()}
    return {**actions, ANSWER: AnswerHandler()}


def _record(command: Command, play: Play[Any], rerun: Rerun, stage: StageWatch) -> None:
    """Store the new state, log the rules' lines, put the change on the undo stack, and open its reroll window.

    It also updates the records of NPCs who came or went, and strikes through the rolls that the play replaced. An edit
    that has changed nothing only says so. Raises `Refusal` if a player's command makes the state too large.
    """
    table, entry, before = command.table, command.entry, command.table.stored_state
    table.set_state(table.state)
    if not command.seat.gm:
        check_growth(table, before)
    if play.is_edit and table.stored_state == before:
        command.say_unchanged()
        return
    people, audience = stage.finish(command.seat, play.departures), log_play(command, play)
    rerun.answered = play.action.id if entry.is_answer else ""
    rerun.retold = [echo.seq for echo in command.echoes]
    if play.replaced:
        strike_rolls(command, play.replaced)
    harmless = not (play.dice_roller.throws or play.revealed)
    record_change(command, veil(play.answered) or entry.title, before, audience, harmless=harmless, people=people)
    update_reroll_windows(table, rerun, entry.thread, entry.card, audience)


def _readable_audiences(context: SeatContext[Any]) -> list[Audience]:
    """Return the audience of each scene that the seat can read."""
    return [context.audience_of(scene) for scene in context.readable_scenes()]


def _words_form(form: BaseForm) -> str:
    """Ask for the optional prose that goes with a game command, end the form, and return the text."""
    words = read_words(form, "words", "Your words", required=False)
    form.finish()
    return words


def _add_words_field(shown: Preview, words: object, mode: Mode) -> None:
    """Add the optional `words` field, and any problems with it, to the end of a preview."""
    form = BaseForm({"words": words}, mode)
    if shown.fields:
        form.layout.page(shown.fields[-1].page)
    form.layout.section(WORDS, folded=True)
    fill(form, _words_form)
    described = describe(form, "", "", "", [])
    shown.fields += described.fields
    shown.problems += described.problems


def _wants_default(args: Args) -> bool:
    """Whether an answer asks for its question's default. Raises `Refusal` if it also fills in fields."""
    wanted = yes_or_no(args.get("default", False))
    if wanted is None:
        raise Refusal(f"“default” must be true or false, not {quoted(args['default'])}.", "default")
    if wanted and (extra := without(args, "question", "default", "thread")):
        raise Refusal("Take the default or give an answer, not both.", quoted(next(iter(extra)))[1:-1])
    return wanted


def _question_id(args: Args) -> object:
    """Return the `question` argument. Raises `Missing` if there is none."""
    if args.get("question") is None:
        raise Missing("An answer must cite the id of its question.", "question")
    return args["question"]
