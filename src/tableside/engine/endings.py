"""Ending a scene or a session while some of its actions still wait for answers.

Those actions stay open, and are finished as if no time had passed. The characters in them stay as they were until then.
"""

from collections.abc import Sequence
from typing import Any

from tableside.engine.base_form import BaseForm
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.runner import question_of
from tableside.engine.seat_context import SeatContext
from tableside.engine.settling import settle_questions
from tableside.engine.steps import Open
from tableside.engine.text import listed_briefly, sentence
from tableside.engine.world import Character, World


def _titles(context: SeatContext[Any], actions: list[Open]) -> str:
    """Return the quoted titles of the questions that some actions wait on, as a short list for a sentence."""
    return listed_briefly([f"“{question_of(context, action).title}”" for action in actions])


def _warn_of_open(form: Form[Any], actions: list[Open]) -> None:
    """Warn on a form that some actions have no answer yet and will stay open. With no actions, do nothing."""
    if actions:
        has, it = ("has", "It") if len(actions) == 1 else ("have", "They")
        form.warn(f"{_titles(form.context, actions)} {has} no answer yet. {it} can still be answered afterwards.")


def read_summary(form: BaseForm, world: World[Any]) -> str:
    """Ask for an optional line about the scene that is ending, and return it.

    If no scene is under way, it adds no field and returns "". A summary that a program sends is then a problem.
    """
    if world.scene_name():
        help = "One line for players who are catching up. For example: The miller confessed, and fled north."
        return form.sentence("summary", "Summary of the scene that is ending", required=False, help=help)
    form.ignore_args("summary")
    if form.args.get("summary") and form.mode != "draw":
        form.problem("summary", "No scene is under way, so there is none to sum up.")
    return ""


def tell_summary(play: Play[Any], summary: str) -> None:
    """Log the GM's line about the scene that is ending, if they have written one."""
    if summary:
        play.say(summary, role="summary")


def end(
    form: Form[Any], *what: str, everywhere: bool = False, summary: str = "", settled: Sequence[Open] = ()
) -> Play[Any]:
    """Like `form.done`, for a form that ends the periods in `what`, such as "scene" or "session".

    The form warns of any actions that stay open. Once it is sent, this settles those in `settled`, logs the `summary`,
    tells the world that the periods have ended, and marks the open actions as having outlived them. With `everywhere`,
    they end in every scene.
    """
    actions = form.context.state.open if everywhere else form.context.open_here()
    _warn_of_open(form, [one for one in actions if one not in settled])
    play = form.done()
    settle_questions(play, settled)
    tell_summary(play, summary)
    scenes = play.world.scene_ids() if everywhere else [play.world.thread_id]
    for action in (one for one in play.context.state.open if one.thread in scenes):
        with play.world.in_scene(action.thread):
            action.earlier = play.world.values_that_reset(what) | action.earlier
    for id in scenes:
        with play.world.in_scene(id):
            _outlive(play, what)
    return play


def _outlive(play: Play[Any], what: tuple[str, ...]) -> None:
    """End some periods in the present scene, and record on each open action that it has outlived them.

    The log lists the public actions that are still open. An action's `back_in` is set to the scene or session that has
    ended, so that a late answer can say where it belongs.
    """
    scene, actions = play.world.scene, play.context.open_here()
    play.world.on_period_end(*what)
    if public := [action for action in actions if action.audience.is_public]:
        play.say(f"Still waiting for an answer: {sentence(_titles(play.context, public))}")
    for action in actions:
        action.outlived += what
        if not action.belongs_to_a_scene:
            continue
        if "scene" in what and "scene" not in action.outlived[: -len(what)]:
            action.back_in = f"“{scene.title}”" if scene.title else "the previous scene"
        elif "session" in what and not action.back_in:
            action.back_in = f"Session {play.world.session}"


def left_behind(context: SeatContext[Any]) -> set[str]:
    """Return the ids of the characters in open actions that have outlived their scene or session."""
    return {id for action in context.state.open if action.outlived for id in action.involved()}


def will_catch_up(context: SeatContext[Any], settled: Sequence[Open]) -> bool:
    """Whether `settled` has every open action in this scene that holds someone in an earlier scene or session.

    It is False if there is no such action.
    """
    holding = [one for one in context.open_here() if one.outlived and one.involved()]
    return bool(holding) and all(one in settled for one in holding)


def why_behind(world: World[Any], character: Character) -> str | None:
    """Return why nothing new can be done to a character with an open action from an earlier scene, or None."""
    if world.is_behind(character):
        return f"{character.name} has an unanswered question from earlier. Answer or cancel it first."
    return None


def why_harm_pending(form: Form[Any], character: Character) -> str | None:
    """Return why a character cannot rest or be healed yet, or None.

    They cannot while a pressing step, such as an attack, involves them, or while they have an open action from an
    earlier scene.
    """
    if character.id in form.context.once(SeatContext.in_pressing_steps):
        return f"A roll or an effect that involves {character.name} is not resolved yet. Answer its question first."
    return why_behind(form.world, character)
