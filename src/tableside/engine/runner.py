"""Running a command: send its form, and then take steps until every open action has ended or waits on a question."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from tableside.engine import limits
from tableside.engine.actions import Action, fill, send
from tableside.engine.errors import Gone, NotYours, Refusal, TooLate
from tableside.engine.fields import Args
from tableside.engine.forms import Form
from tableside.engine.images import SeatImages
from tableside.engine.play import Play
from tableside.engine.real_dice import AwaitsDice, TypeDice, not_needed, rolling_seat
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.steps import Ask, Open, OpenAction, Step, Steps
from tableside.engine.text import sentence
from tableside.engine.world import W

TABLE = Seat(id="", name="The table", gm=True)
"""The seat that the program itself acts from, as when it gives an automatic answer or takes a default."""


def act(play: Play[W], action: Action[Form[W]], args: Args) -> None:
    """Send an action's form, and run everything that follows from it.

    If the action has steps left, it stays open. Raises `Refusal` if the seat may not take it, if the form has a
    problem, or if a player would have too many open actions.
    """
    action.check_seat(play.context.seat)
    form = (play.form_type or Form)(play.context, args, "send", play)
    opened = play.action
    steps = _with_first(play, _send(form, action.run, action.rule))
    play.private_writing.end()
    opened.title = form.title or action.name
    if steps:
        opened.steps, opened.seat = list(steps), "" if play.context.seat.gm else play.context.seat.id
        play.context.state.open.append(opened)
    else:
        _tell_unused_faces(play)
    settle(play)
    own = [one for one in play.context.state.open if one.seat == opened.seat]
    if opened.seat and opened.steps and len(own) > limits.OPEN_ACTIONS_EACH:
        limit = f"{limits.OPEN_ACTIONS_EACH} of your actions are waiting for an answer. Try again when one is done."
        raise Refusal(limit, rule="Limits")


def find_question(context: SeatContext[W], id: object) -> tuple[Open, Ask]:
    """Return the open action whose question has this id, and the question.

    Raises `TooLate` if there is none that this seat may know of, or `NotYours` if this seat may not answer it.
    """
    for action in context.state.open:
        if action.question == id and context.may_know(action):
            ask = question_of(context, action)
            if not may_answer(context, ask):
                raise NotYours("That question is for someone else to answer.", "question")
            return action, ask
    raise TooLate("That question is no longer open. It was answered, undone or no longer needed.", "question")


def question_of(context: SeatContext[W], action: Open) -> Ask:
    """Return the question that an open action waits on, with its `default` worked out.

    If the step no longer asks one, as under a later release's rules, the GM is asked to let the action go on.
    """
    world, ask = context.world, context.ask(action)
    if ask and ask.find_default:
        with world.in_scene(action.thread):
            ask.default, ask.find_default = world.as_it_was(action.earlier, ask.find_default), None
    return ask or Ask(title=f"{action.title} can continue", default={})


def answer_form(context: SeatContext[W], action: Open) -> Callable[[Form[W]], Steps]:
    """Return the function that declares the form of an open action's question.

    If the step no longer asks anything, the form is just a "Continue" button, which keeps the step so that it runs.
    """

    def go_on(form: Form[W]) -> Steps:
        form.button = "Continue"
        form.will(f"{action.title} continues")
        form.done().say(f"{action.title} continues.")
        return action.steps[:1]

    return partial(context.world.as_it_was, action.earlier, action.steps[0].answer) if context.ask(action) else go_on


def may_answer(context: SeatContext[W], ask: Ask) -> bool:
    """Whether this seat is asked, or plays someone who is or who may answer in their place. The GM always may."""
    world, seat = context.world, context.seat
    characters = map(world.character, [*ask.who, *ask.others])
    return seat.gm or seat.id == ask.seat or any(world.plays(seat, one) for one in characters)


def may_take_default(context: SeatContext[W], ask: Ask) -> bool:
    """Whether this seat is the GM, is asked itself, or plays everyone who is asked."""
    seat, asked = context.seat, [context.world.character(id) for id in ask.who]
    return seat.gm or seat.id == ask.seat or (bool(asked) and all(context.world.plays(seat, one) for one in asked))


def answer(play: Play[W], action: Open, ask: Ask, args: Args) -> None:
    """Answer an open question, and run everything that follows from it. Raises `Refusal` if its form has a problem.

    It does not check that this seat may answer, which `find_question` does. It makes the action's scene the present
    one.
    """
    _answer(play, action, ask, (play.form_type or Form)(play.context, args, "send", play, action))


def take_default(play: Play[W], action: Open, ask: Ask) -> None:
    """Answer an open question with its safe default, and run what follows.

    The table rolls for those who were asked, even if they use real dice. Raises `NotYours` unless this seat may take
    the default, and `Refusal` if there is none.
    """
    if not may_take_default(play.context, ask):
        raise NotYours(
            "Other players can answer that question too, so only the GM can use its default answer.", "default"
        )
    if ask.default is None:
        raise Refusal("That question has no default answer. Someone must choose one.", "default")
    asked: list[str | None] = [*ask.who] or [ask.seat or None]
    play.real_dice.excused[action.id] = [rolling_seat(play.context, id) for id in asked]
    _answer(play, action, ask, _table_form(play, ask.default))


def _answer(play: Play[W], action: Open, ask: Ask, form: Form[W]) -> None:
    """Send a question's form in its action's scene, and then run everything that follows from it.

    A late answer is first labelled "Back in …" in the log. If nothing else is logged, a line says that it was answered.
    """
    play.action, play.answered = action, ask.title
    play.world.switch_scene(action.thread)
    if action.back_in:
        play.say(f"Back in {action.back_in}:", role="earlier", attempt=ask.title)
    before = len(play.lines)
    _follow(play, action, _send(form, answer_form(play.context, action), ask.rule))
    settle(play)
    if len(play.lines) == before:
        # It has led straight to another question.
        play.say(f"Answered: {sentence(ask.title)}")


def cancel(play: Play[W], action: Open) -> None:
    """Drop an open action, and log that, with each payment that is not refunded.

    Each step that it had left gives back what was paid for it. It does not check the seat, and the caller must `settle`
    afterwards.
    """
    play.context.state.open.remove(action)
    play.say(f"Cancelled: {sentence(action.title)}")
    for paid in action.paid:
        play.say(f"Not refunded: {paid}")
    for step in action.steps:
        step.on_cancel(play)


def settle(play: Play[W]) -> None:
    """Advance every open action and call the game's hooks, until nothing more can happen without an answer.

    One action's change can remove the need for another's question, so this repeats until no action moves. It then fills
    in the private text in the command's lines. Raises `Refusal` if there are too many steps or open actions.
    """
    game, world, sent, here = play.context.game, play.world, play.action, play.world.thread_id
    game.after_step(play)
    while True:
        _advance_until_all_wait(play)
        for id in sorted(world.scene_ids(), key=here.__ne__):
            world.switch_scene(id)
            # What follows for the whole table, such as a new round, is no secret even if its cause was.
            play.action = OpenAction(title=sent.title, card=sent.card, steps=[], thread=here)
            if world.is_split:
                # A change that concerns the whole group can have consequences in other scenes.
                game.after_step(play)
            game.after_command(play)
        if not _advance_all(play):
            break
    play.action = sent
    world.switch_scene(here)
    play.private_writing.finish()
    if len(play.context.state.open) > limits.OPEN_ACTIONS:
        limit = f"At most {limits.OPEN_ACTIONS} actions can wait at once. Answer or cancel some first."
        raise Refusal(limit, rule="Limits")


def _advance_until_all_wait(play: Play[W]) -> None:
    """Go round the open actions until none moves. One round is enough for an action that is alone throughout."""
    state = play.context.state
    while True:
        lone = state.open[0] if len(state.open) == 1 else None
        if not _advance_all(play) or (len(state.open) == 1 and state.open[0] is lone):
            return


def _advance_all(play: Play[W]) -> bool:
    """Take each open action as far as it can go, calling `after_step` after each step, and drop those that have ended.

    Return whether to go round again, because a step was taken or a new action has not been started on. Raises `Refusal`
    if the command takes too many steps.
    """
    state, before = play.context.state, play.steps_left
    for action in list(state.open):
        play.action = action
        play.world.switch_scene(action.thread)
        while action.steps and bool(play.world.as_it_was(action.earlier, _advance, play, action)):
            play.context.game.after_step(play)
            play.steps_left -= 1
            if play.steps_left < 0:
                raise Refusal(f"That would take more than {limits.STEPS:,} steps at once.", rule="Limits")
        if not action.steps:
            _tell_unused_faces(play)
    state.open = [action for action in state.open if action.steps]
    return play.steps_left < before or any(not action.question for action in state.open)


def _tell_unused_faces(play: Play[W]) -> None:
    """Log any faces that were typed for the running action and never rolled, and discard them."""
    if unused := [face for typed in play.action.typed for face in typed.faces]:
        play.say(not_needed(unused))
    play.action.typed = []


def _advance(play: Play[W], action: Open) -> bool:
    """Take an action's next step if it can be taken, and return whether it was. Otherwise give its question an id.

    A step can be taken if it has no question, or has a valid automatic answer. It also counts as taken if it is
    cancelled, with a line in the log, because something that it refers to is gone, or if a request for real dice is put
    before it.
    """
    step = action.steps[0]
    if isinstance(step, TypeDice) and step.target_has_left(play.world):
        # Drop the question, and then the step that was waiting for its dice.
        _follow(play, action, [])
        _call_off_step(play, action)
        return True
    if isinstance(step, TypeDice) and action.question and not step.why:
        return _try_the_roll_again(play, action, step)
    try:
        ask = step.ask(play.world)
        if ask is None:
            _follow(play, action, _run(play, step))
            return True
        if ask.auto_answer is not None and _answer_automatically(play, action, ask.auto_answer):
            return True
        if not ask.is_self_contained and (not action.question or play.has_lost_someone()):
            # Drawing the form raises `Gone` if it refers to anything that has been removed.
            with play.world.read_only():
                fill((play.form_type or Form)(as_table(play.context), {}, "preview"), step.answer)
    except Gone:
        _call_off_step(play, action)
        return True
    if not action.question:
        action.question = action.origin = _next_id(f"{play.context.seq}-", action, play.questions_asked)
    return False


def _call_off_step(play: Play[W], action: Open) -> None:
    """Drop an action's next step because its subject is gone, log that, and give back what was paid for it."""
    play.say(f"{action.title} stops here, because a character or an item that it needed is gone.")
    action.steps[0].on_cancel(play)
    _follow(play, action, [])


def _next_id(start: str, action: Open, given: dict[str, int]) -> str:
    """Return a new id for an action's question, beginning with `start`, and count it in `given`.

    Each scene counts separately, so that no gap reveals a private scene's question.
    """
    given[action.thread] += 1
    return f"{start}{given[action.thread]}{'' if action.thread == FIRST_THREAD else '-' + action.thread}"


def _try_the_roll_again(play: Play[W], action: Open, asked: TypeDice) -> bool:
    """Check whether a request for real dice is still needed, by running the step behind it.

    Return whether the action moved. If the same roll still waits, the question keeps its id.
    """
    ids = action.question, action.origin
    _follow(play, action, [])
    has_moved = _advance(play, action)
    if action.steps and isinstance(again := action.steps[0], TypeDice) and again.roll == asked.roll:
        action.question, action.origin = ids
        return False
    return has_moved


def _run(play: Play[W], step: Step[W]) -> Steps:
    """Run a step and return the steps that follow.

    If its roll needs real dice, return a question and the step again.
    """
    play.real_dice.can_wait = True
    play.private_writing.begin()
    try:
        return step.run(play)
    except AwaitsDice as awaited:
        # The question is only about this side's dice.
        roll = replace(awaited.roll, versus=None)
        seat = next((one.id for one in play.context.seats if one.id == roll.by), "")
        return [TypeDice(roll, awaited.why, step.may_roll_unattended(play.world), seat), step]
    finally:
        play.real_dice.can_wait = False


def _with_first(play: Play[W], steps: Steps | None) -> Steps:
    """Return the steps that are waiting in `play.first`, followed by `steps`, and empty `play.first`."""
    first, play.first = play.first, []
    return [*first, *(steps or ())]


def _follow(play: Play[W], action: Open, steps: Steps | None) -> None:
    """Replace an action's first step with any steps in `play.first`, and then `steps`.

    It first hides any private text that the step wrote. The question's id is cleared, unless the same step stays first.
    """
    play.private_writing.end()
    steps = _with_first(play, steps)
    if not (steps and steps[0] is action.steps[0]):
        action.question = action.origin = ""
    action.steps[:1] = steps


def _answer_automatically(play: Play[W], action: Open, order: Args) -> bool:
    """Answer an action's question from the table's own seat, with the arguments in `order`, and return True.

    Return False if that answer is no longer valid, so that someone must be asked.
    """
    form = _table_form(play, order)
    try:
        _follow(play, action, _send(form, action.steps[0].answer, ""))
    except Refusal:
        if not form.problems:
            raise
    return not form.problems


def _send(form: Form[W], run: Callable[[Form[W]], Steps | None], rule: str) -> Steps | None:
    """Send a form and return the steps that follow. The world is `read_only` until the form calls `done`."""
    with form.world.read_only():
        return send(form, run, rule)


def _table_form(play: Play[W], args: Args) -> Form[W]:
    """Return a form that is ready to be sent with `args` from the program's own seat."""
    return (play.form_type or Form)(as_table(play.context), args, "send", play)


def as_table(context: SeatContext[W]) -> SeatContext[W]:
    """Return a copy of a context for the program's own seat, which is a GM with no real dice or pictures."""
    if context.seat is TABLE and not context.seats:
        return context
    return dataclasses.replace(context, seat=TABLE, real_dice=False, album=SeatImages())


def assign_question_ids_after_undo(restored: list[Open], current: list[Open], seq: int) -> None:
    """Set the question ids in the `restored` actions that undo has brought back.

    A question that is also open in `current` keeps its id there. The rest get new ids from `seq`, the undo's entry.
    """
    ids, given = {action.origin: action.question for action in current}, Counter[str]()
    for action in restored:
        action.question = ids.get(action.origin) or _next_id(f"{seq}-r", action, given)


def assign_question_ids_after_reroll(rerun: list[Open], current: list[Open], rerolled: str, seq: int) -> None:
    """Set the question ids in the `rerun` actions that a reroll has produced.

    An action that has the same steps in `current` keeps its id, unless it is the action with the id `rerolled`. The
    rest get new ids from `seq`, the reroll's entry.
    """
    given = Counter[str]()
    for action in rerun:
        same = (one for one in current if (one.id, one.steps) == (action.id, action.steps))
        kept = None if rerolled and action.id == rerolled else next(same, None)
        action.question, action.origin = (
            (kept.question, kept.origin) if kept else (_next_id(f"{seq}-r", action, given),) * 2
        )
