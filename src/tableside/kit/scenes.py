"""The GM's actions for starting scenes and sessions, keeping notes, setting house rules and cancelling actions."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from tableside.engine import runner
from tableside.engine.actions import action
from tableside.engine.common_fields import read_images
from tableside.engine.editing import Edit, house_rules_of
from tableside.engine.endings import end, read_summary
from tableside.engine.forms import Form
from tableside.engine.leaving import LeftBehind, leave_behind, likely_left_behind, read_left_behind
from tableside.engine.play import Play
from tableside.engine.runner import question_of
from tableside.engine.settling import read_settled, tell_secrets_last
from tableside.engine.steps import Open
from tableside.engine.text_edits import read_edit
from tableside.engine.world import Scene
from tableside.kit.characters import AnyForm


def read_scene(form: Form[Any]) -> Scene:
    """Ask for the next scene's title, text and pictures, and return it. The world is not changed."""
    title = form.text("title", "Scene title", help="For example: The old mill, at dusk")
    text = form.sentence("text", "Short description", required=False)
    form.layout.section("Picture and map", folded=True)
    image, map_image = read_images(form)
    form.layout.section()
    return Scene(number=form.world.scene.number + 1, title=title, text=text, image=image, map_image=map_image)


def read_wrap_up(form: Form[Any]) -> tuple[str, list[Open]]:
    """Ask for a summary of the scene that is ending, and which of its questions to settle. Pass both to `end`."""
    return read_summary(form, form.world), read_settled(form, form.context, form.context.open_here())


def read_who_stays(form: Form[Any], settled: Sequence[Open] = ()) -> LeftBehind:
    """Ask which NPCs are left behind when the scene changes, and which of those are discarded.

    The open actions in `settled` will be over by then, so they keep nobody in the scene. Nobody is moved yet.
    """
    likely = form.page_only_default(likely_left_behind(form.context)) or ()
    return read_left_behind(form, form.context, likely, settled=settled)


def open_scene(play: Play[Any], scene: Scene) -> None:
    """Make `scene` the current scene, announce it, and forget any prepared scene that was open.

    It also records that a scene has begun, so that traits can respond. The caller must end the old scene first.
    """
    play.world.scene, play.world.prepared_scene = scene, None
    play.world.on_period_end("new scene")
    play.say(scene.title, heading=True, role="scene", image=scene.image)
    if scene.text:
        play.say(scene.text, role="setting")
    tell_secrets_last(play)


def show_session_change(form: Form[Any]) -> None:
    """Show on the form which session will end and which will begin."""
    now = form.world.session
    form.will(f"Session {now} ends, and session {now + 1} begins")
    form.note("To stop for tonight, just close the page. Everything is saved.")


def open_session(play: Play[Any]) -> None:
    """Raise the session's number, and announce it in every scene. The caller must end the old session first."""
    play.world.session += 1
    play.say_everywhere(f"Session {play.world.session}", heading=True, role="session")


@action("Start a scene", group="Story", who="gm", icon="clapperboard")
def scene(form: AnyForm) -> None:
    """Move the story to a new place or time."""
    # Ends the current scene, leaves the chosen characters behind, and opens the next. A fight goes on unless it is
    # decided without them.
    new, (summary, settled) = read_scene(form), read_wrap_up(form)
    left, rules = read_who_stays(form, settled), form.context.game.scene_rules
    if warning := rules.warning_on_new_scene(form.world, left.ids):
        form.warn(warning)
    play = end(form, "scene", summary=summary, settled=settled)
    rules.on_new_scene(play, left.ids)
    leave_behind(play, left)
    open_scene(play, new)


@action("Set the scene’s picture and map", group="Story", who="gm", icon="image", minor=True)
def scene_images(form: AnyForm) -> None:
    """The picture appears above the story, with a button that opens the map. The TV view shows both."""
    now = form.world.scene
    image, map_image = read_images(form, now.image, now.map_image)
    play = form.save()
    for what, old, new in (("picture", now.image, image), ("map", now.map_image, map_image)):
        if new != old:
            play.say(f"The scene has a new {what}." if new else f"The scene’s {what} is removed.", image=new)
    now.image, now.map_image = image, map_image


@action("Start a session", group="Story", who="gm", icon="calendar", for_all=True, keywords="end the session")
def session(form: AnyForm) -> None:
    """Use this each time that you meet again. The first session began with the table."""
    show_session_change(form)
    for warning in form.context.game.cast_rules.session_warnings(form.context):
        form.warn(warning)
    open_session(end(form, "session", everywhere=True))


@action("GM notes", group="Story", who="gm", icon="notebook-pen", minor=True)
def notes(form: AnyForm) -> None:
    """Only you can read these."""
    text = read_edit(form, "notes", "Notes", form.world.notes)
    play = form.save()
    play.world.notes = text
    play.say("Your notes are saved.", gm_only=True)


@action("House rules", who="gm", icon="sliders-horizontal", minor=True, for_all=True)
def house_rules(form: AnyForm) -> None:
    """Changes apply from now on, and are recorded in the story. Earlier rolls do not change."""
    # The fields are generated from the annotations on the game's house rules, and each change is logged.
    rules = house_rules_of(form.world) or form.refuse("This game has no house rules.")
    edit = Edit(form, rules)
    play = form.save()
    for change in edit.apply():
        play.say(f"House rule changed. {change.text}.")


class _Waiting(Struct):
    """An open action, as a choice on the form for cancelling one."""

    id: str
    name: str


@action("Cancel a waiting action", group="Corrections", who="gm", icon="ban")
def cancel(form: AnyForm) -> None:
    """Cancel an action that is waiting for an answer. Points paid for the cancelled part are refunded."""
    # Each of the action's remaining steps refunds its own costs in `on_cancel`. `paid` lists only the other payments.
    actions = {one.question: one for one in form.context.open_here()}
    choices = [_Waiting(id, f"{one.title}: {question_of(form.context, one).title}") for id, one in actions.items()]
    chosen = actions[
        form.aim("open", "Action", choices, choices[:1] if len(choices) == 1 else (), none="No action is waiting.").id
    ]
    for paid in chosen.paid:
        form.note(f"Not refunded: {paid}")
    form.gm_only, form.readers = chosen.secret, chosen.readers
    play = form.done()
    play.action.outlived = chosen.outlived
    runner.cancel(play, chosen)
