"""Opening a prepared scene. It is one change to the game, and so is undone as one."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from tableside.engine import leaving, prepared, runner, splitting, views
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE, GM_ONLY
from tableside.engine.endings import tell_summary
from tableside.engine.fields import Args
from tableside.engine.leaving import LeftBehind
from tableside.engine.log import WikiLink
from tableside.engine.play import Play
from tableside.engine.settling import read_settled, settle_questions, tell_secrets_last
from tableside.engine.steps import Open
from tableside.engine.text import fold, listed, listed_briefly, sentence, tallied
from tableside.engine.throws import DiceRoller
from tableside.engine.world import OpenedScene
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.people import arrivals, known
from tableside.tables.people.known import Known
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import scenes
from tableside.tables.prep.scene_actions import GROUP, read_prepared
from tableside.tables.prep.scenes import PreparedScene
from tableside.tables.story.summaries import read_checked_summary
from tableside.tables.story.words import write_post
from tableside.tables.threads import thread_actions
from tableside.tables.threads.scene_changes import change_scenes, move_characters, settle_before_leaving
from tableside.tables.threads.types import Thread

_SCENE = "scene"


def _scene_args(form: TableForm, scene: PreparedScene) -> Args:
    """Return the arguments for the game's `scene` action that start a prepared scene. Deleted pictures are left out."""
    images = {"image": scene.image, "map_image": scene.map_image}
    kept = {name: id for name, id in images.items() if id and form.context.album.words(id) is not None}
    more = {"map": scene.map, "aspects": "\n".join(scene.aspects)}
    return {"title": scene.title, **kept, **{name: value for name, value in more.items() if value}}


def _check_content(form: TableForm, scene: PreparedScene) -> None:
    """Refuse the form if the scene's map or starting foes are not in the library. Waiting foes are not checked."""
    for reason in filter(None, (prepared.why_unknown(form.library, name) for name in scene.foes)):
        form.refuse(reason, "scene")
    if scene.map and fold(scene.map) not in form.library.props("map"):
        form.refuse(f"The map “{scene.map}” is no longer in this table’s content. Edit the scene first.", "scene")


def _find_people(form: TableForm, scene: PreparedScene, thread: str) -> list[Known]:
    """Return the people whom a prepared scene names, to be brought to `thread`. Warn of any who no longer exist.

    It is a problem if one of them cannot come. Pass "" for a thread that does not exist yet.
    """
    people, missing = known.npcs_called(form.table, form.seat, scene.people)
    if missing:
        form.warn(f"These are no longer in People, so they are left out: {listed(missing)}.")
    for reason in filter(None, (arrivals.why_cannot_come(form.table, one, thread) for one in people)):
        form.problem("scene", reason)
    return people


def _leave_behind(play: Play[Any], left: LeftBehind) -> None:
    """Take the NPCs who are left behind out of the scene, and run whatever follows from that."""
    leaving.leave_behind(play, left)
    runner.settle(play)


def _read_left_behind(
    form: TableForm, thread: Thread, args: Args, people: Sequence[Known], settled: Sequence[Open]
) -> LeftBehind:
    """Ask who stays behind in the old scene. The `people` whom the new scene names cannot.

    Warn of foes who come along and of loot that was never found. The game's `scene` action is previewed with `args` on
    a copy of the state, and its warnings are added too.
    """
    table = form.table
    context = table.context(form.seat, table.game.load(table.stored_state))
    world = context.world
    world.switch_scene(thread.id)
    args = {**args, "settle": [one.question for one in settled]}
    named = {one.id for one in people}
    npcs = [one for one in world.characters if not (world.is_party(one) or one.id in named)]
    left = leaving.read_left_behind(form, context, leaving.likely_left_behind(context), npcs, settled)
    others = (one for one in npcs if world.is_foe(one) and not one.is_hidden and one.id not in left.ids)
    standing = (one for one in others if not world.has_fallen(one))
    if following := [one.name for one in standing if table.game.scene_rules.follows_to_next_scene(one)]:
        form.warn(f"These NPCs move to the new scene, unless you tick them: {listed_briefly(following, most=12)}.")
    if (old := world.prepared_scene) and old.loot:
        form.warn(f"This loot was never revealed: {listed_briefly(list(tallied(old.loot).values()), most=12)}.")
    if form.mode != "probe":
        _leave_behind(Play(context, DiceRoller(Random(0).randint)), left)
        for warning in views.preview_action(context, table.game.actions[_SCENE], args, "preview").warnings:
            form.warn(warning)
    return left


def _read_things_left(form: TableForm, thread: Thread) -> bool:
    """Ask whether the items on the ground stay behind, and warn that they are lost if so.

    Returns False without asking if there are none.
    """
    world = form.table.state.world
    with world.in_scene(thread.id):
        names = [one.name for one in form.table.game.scene_rules.loose_items(world)]
    if is_left := bool(names) and form.flag("leave_things", "Leave behind the items on the ground", True):
        form.warn(f"These items will be lost: {listed_briefly(names, most=12)}.")
    return is_left


def _run_scene_action(play: Play[Any], args: Args) -> None:
    """Start a new scene in the current thread, by running the game's own `scene` action with `args`."""
    runner.act(play, play.context.game.actions[_SCENE], args)


def _place_npcs(table: TableDraft, play: Play[Any], scene: PreparedScene, people: Sequence[Known]) -> None:
    """Add a prepared scene's people and foes, and store its waiting foes and its loot for the GM to reveal later."""
    opened = play.world.prepared_scene = OpenedScene(id=scene.id, waiting=list(scene.waiting), loot=list(scene.loot))
    opened.cast = [one.id for one in arrivals.bring_into_view(table, play, people)]
    prepared.add_prepared_foes(play, opened, scene.foes)


def _open_here(form: TableForm, scene: PreparedScene) -> Command:
    """Finish the form, open a prepared scene in place of a thread's current scene, and return the `Command`.

    The form asks for the thread, the old scene's summary, which open questions to settle, and who and what stays
    behind. All that is done before the new NPCs are added, as one undoable change. The caller posts the scene's text.
    """
    world, args = form.table.state.world, _scene_args(form, scene)
    thread = form.pick_thread(thread_actions.open_scenes(form), world.first_public_scene(), label="Thread")
    if len(world.scene_ids()) == 1:
        form.fixed()
    people = _find_people(form, scene, thread.id)
    with world.in_scene(thread.id):
        summary = read_checked_summary(form, world)
        settled = read_settled(form, form.context, form.context.open_here())
    left, leaves_things = _read_left_behind(form, thread, args, people, settled), _read_things_left(form, thread)
    form.is_routine = not settled and (bool(form.args.get("thread")) or len(world.scene_ids()) == 1)
    command = form.done()

    def change(play: Play[Any]) -> None:
        play.world.switch_scene(thread.id)
        settle_questions(play, settled)
        tell_summary(play, summary)
        _leave_behind(play, left)
        if leaves_things:
            loose = form.table.game.scene_rules.loose_items(play.world)
            play.say(sentence(f"Left behind: {listed(one.name for one in loose)}"))
            loose.clear()
        _run_scene_action(play, args)
        _place_npcs(form.table, play, scene, people)

    _record_opening(command, scene, change)
    return command


def _open_beside(form: TableForm, scene: PreparedScene) -> Command:
    """Finish the form, open a prepared scene in a new thread, and return the `Command`.

    The form asks for the thread's title, whether it is private, which characters move there, and which of their
    questions to settle. It is refused if too many threads are open. The caller posts the scene's text.
    """
    thread_actions.check_thread_limit(form)
    form.ignore_args("thread")
    title, args = thread_actions.read_title(form, default=scene.title), _scene_args(form, scene)
    is_private = form.flag("private", "Private", help="Only you and the players who go there can see it.")
    cast, settled = thread_actions.read_cast(form, "Who goes there", can_settle=True)
    baggage, people = thread_actions.read_baggage(form, cast), _find_people(form, scene, "")
    command = form.done()
    thread = Thread(id=f"t{command.entry.seq}", kind="scene", title=title, readers=GM_ONLY if is_private else EVERYONE)
    form.meta.threads.append(thread)
    command.entry.thread = thread.id

    def change(play: Play[Any]) -> None:
        going = settle_before_leaving(play, settled, cast)
        splitting.add_scene(play.context, thread.id, title, is_private=is_private)
        play.world.switch_scene(thread.id)
        # Start the scene before anyone arrives, because moving between threads must not end a scene for them.
        _run_scene_action(play, args)
        move_characters(play, going, thread, title, baggage)
        tell_secrets_last(play)
        _place_npcs(form.table, play, scene, people)

    _record_opening(command, scene, change)
    return command


def _record_opening(command: Command, scene: PreparedScene, change: Callable[[Play[Any]], None]) -> None:
    """Mark a prepared scene as opened, and apply `change` as one undoable change."""
    table = command.table
    kept = [id for id in table.state.world.prepared_and_opened if id != scene.id and id in scenes.titles(table)]
    table.state.world.prepared_and_opened = [*kept, scene.id]
    change_scenes(command, f"Start {scene.title}", change)


@action("Start a prepared scene", group=GROUP, who="gm", rule="Prepared scenes", icon="door-open", place="scene")
def open_prepared(form: TableForm) -> None:
    """Post the scene’s text and add its NPCs. You can reveal its other NPCs and its loot later, from GM tools."""
    # The scene replaces a thread's current scene, or opens in a new thread. Afterwards it belongs to the table, and no
    # longer follows the pack that it came from.
    scene = read_prepared(form)
    _check_content(form, scene)
    if scene.id in form.table.state.world.prepared_and_opened:
        form.warn("You have started this scene before. Its NPCs and loot will be added again.")
    form.button = "Start the scene"
    is_beside = form.flag("beside", "Start it in a new thread")
    command = _open_beside(form, scene) if is_beside else _open_here(form, scene)
    if scene.words.text:
        post = write_post(command, scene.words.text, "scene", EVERYONE, None)
        # Keep the targets that the links had when the scene was prepared.
        for name, link in scene.words.links.items():
            post.links[name] = WikiLink(link.since, link.character or post.links.get(name, link).character)
    scene.pack = ""
    scenes.store(form.table, scene)
