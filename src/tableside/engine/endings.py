"""Ending a scene or a session while actions from it are still open.

Each is settled as it began. Whoever it involves stays as they were, and the game catches them up afterwards.
"""

from typing import Any

from tableside.engine.forms import Form
from tableside.engine.play import Play, SeatContext
from tableside.engine.runner import question_of
from tableside.engine.steps import Open
from tableside.engine.text import listed_briefly, sentence
from tableside.engine.world import Character, World


def _titles(context: SeatContext[Any], actions: list[Open]) -> str:
    return listed_briefly([f"“{question_of(context, action).title}”" for action in actions])


def still_open(form: Form[Any], *, everywhere: bool = False) -> None:
    """Warn of the actions that are open in this scene, or in every one, and that are to outlast it."""
    if actions := form.context.state.open if everywhere else form.context.open_here():
        form.warn(f"Still open, and to be settled as it began: {sentence(_titles(form.context, actions))}")


def end(form: Form[Any], *what: str, everywhere: bool = False) -> Play[Any]:
    """Like `form.done`, for a form that ends a "scene", a "session" or the like, here or in every scene."""
    still_open(form, everywhere=everywhere)
    play = form.done()
    for id in play.world.scene_ids() if everywhere else [play.world.thread_id]:
        with play.world.in_scene(id):
            _outlive(play, what)
    return play


def _outlive(play: Play[Any], what: tuple[str, ...]) -> None:
    scene, actions = play.world.scene, play.context.open_here()
    play.world.note_passing(*what)
    if public := [action for action in actions if action.audience.is_public]:
        play.say(f"Still to be settled: {sentence(_titles(play.context, public))}")
    for action in actions:
        action.outlived += what
        # A choice that is told by itself, such as an Advancement, belongs to no time.
        if not (action.card or action.involved()):
            continue
        if "scene" in what and "scene" not in action.outlived[: -len(what)]:
            action.back_in = f"“{scene.title}”" if scene.title else "the scene before"
        elif "session" in what and not action.back_in:
            action.back_in = f"Session {play.world.session}"


def left_behind(context: SeatContext[Any]) -> set[str]:
    """The ids of the characters who are involved in an action that has outlived its scene or session."""
    return {id for action in context.state.open if action.outlived for id in action.involved()}


def why_behind(world: World[Any], character: Character) -> str | None:
    """Why nothing new can be done to a character who is still settling something from an earlier scene, or None."""
    if world.is_behind(character):
        return f"{character.name} is still settling something from before. Answer or cancel that first."
    return None


def why_pressed(form: Form[Any], character: Character) -> str | None:
    """Why a character cannot be healed or rest while harm to them is still to be settled, or None."""
    if character.id in form.context.once(SeatContext.pressed):
        return f"A blow to {character.name} is still to be settled. Answer that first."
    return why_behind(form.world, character)
