"""Opening, joining and finishing threads, and moving characters between scenes. What changes a scene can be undone."""

from collections.abc import Sequence
from typing import Any

from tableside.engine import runner, splitting
from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.endings import tell_summary
from tableside.engine.leaving import LeftBehind, leave_behind, read_left_behind, read_who_is_kept
from tableside.engine.play import Play
from tableside.engine.private_text import audience_of
from tableside.engine.settling import read_settled
from tableside.engine.steps import Open
from tableside.engine.text import fold, listed, listed_briefly
from tableside.engine.world import Character
from tableside.tables.commands.command import TableForm
from tableside.tables.story.summaries import read_checked_summary
from tableside.tables.threads import threads
from tableside.tables.threads.scene_changes import (
    announce_arrival,
    by_scene,
    change_scenes,
    move_characters,
    settle_before_leaving,
    start_scene,
)
from tableside.tables.threads.sharing import share_history
from tableside.tables.threads.types import Thread, ThreadKind
from tableside.tables.waiting import replies

GROUP = "Threads"
_KINDS: dict[ThreadKind, str] = {
    "scene": "A scene, where characters act",
    "talk": "A chat, with only posts and dice",
}
_LAST_PUBLIC = "“{}” is the only public scene, and a table must always have one."


def open_scenes(form: TableForm) -> list[Thread]:
    """Return the open scene threads that the sender can read."""
    return [thread for thread in threads.open_to(form.table, form.seat) if thread.kind == "scene"]


def read_title(form: TableForm, own: Thread | None = None, default: str = "") -> str:
    """Ask for a thread's title, and return it. It is a problem if another open thread has that title.

    `own` is the thread that is being renamed, if any, and its title then takes the place of `default`.
    """
    title = form.text("title", "Title", form.title_of(own) if own else default)
    others = (one for one in threads.open_to(form.table, form.seat) if not own or one.id != own.id)
    if any(fold(title) in (fold(form.title_of(one)), one.id) for one in others):
        form.problem("title", f"Another open thread is called “{title}”. Give one of them another title.")
    return title


def check_thread_limit(form: TableForm) -> None:
    """Refuse the form if no more threads can be opened."""
    if len(threads.open_to(form.table, form.seat)) >= threads.MAX_OPEN:
        form.refuse(f"At most {threads.MAX_OPEN} threads can be open at once. Close or merge some.", rule="Limits")


def read_cast(
    form: TableForm, label: str, *, least: int = 0, can_settle: bool = False
) -> tuple[list[Character], list[Open]]:
    """Ask which characters leave their scenes. Return them with their followers, and the actions to settle first.

    Only with `can_settle` does it ask which of their open actions to settle. It warns of what they leave behind, such
    as open questions and awaited replies. It is a problem if one must stay, or if fewer than `least` are chosen.
    """
    context = form.table.context(form.seat)
    world, titles = context.world, {thread.id: form.title_of(thread) for thread in open_scenes(form)}

    def why_not(character: Character, settled: Sequence[Open]) -> str | None:
        with world.in_scene(world.scene_of(character)):
            return splitting.why_must_stay(context, character, settled)

    def note(character: Character) -> str:
        where = [titles[world.scene_of(character)]] if world.is_split else []
        return " · ".join([*where, *(["hidden"] if character.is_hidden else [])])

    heroes_first = sorted(world.everyone(), key=lambda one: (not one.hero, one.is_hidden))
    at_best = [one for one in context.state.open if can_settle and one.belongs_to_a_scene]
    chosen = form.picks("cast", label, heroes_first, least=least, note=note, why_not=lambda one: why_not(one, at_best))
    settled = read_settled(form, form.context, _open_for(form, chosen)) if can_settle else []
    leaving = []
    for scene, some in by_scene(world, chosen).items():
        with world.in_scene(scene):
            leaving += (going := form.table.game.scene_rules.with_followers(world, some))
            for warning in form.table.game.scene_rules.warnings_on_leaving(world, going):
                form.warn(warning)
            for one in splitting.open_for(context, going, settled):
                form.warn(f"This question stays in the old scene: {runner.question_of(context, one).title}")
            awaited = {seat for one in replies.still_waiting(form.table) if one.thread == scene for seat in one.seats}
            waits = "will stop waiting" if world.is_private else "is still waiting"
            for seat in sorted(awaited & {one.seat for one in going}):
                form.warn(f"A post in “{titles[scene]}” {waits} for a reply from {form.meta.name_of(seat)}.")
    if followers := [one for one in leaving if one not in chosen]:
        form.note(f"Also going: {listed(one.name for one in followers)}.")
    for reason in filter(None, (why_not(one, settled) for one in leaving)):
        form.problem("cast", reason)
    return leaving, settled


def _open_for(form: TableForm, chosen: Sequence[Character]) -> list[Open]:
    """Return the open actions that concern some characters or their followers, or hold them in an earlier scene."""
    context, found = form.table.context(form.seat), []
    for scene, some in by_scene(world := context.world, chosen).items():
        with world.in_scene(scene):
            going = form.table.game.scene_rules.with_followers(world, some)
            theirs, is_behind = splitting.open_for(context, going), any(map(world.is_behind, going))
            found += [one for one in context.open_here() if one in theirs or (is_behind and one.outlived)]
    return found


def read_baggage(form: TableForm, cast: Sequence[Character]) -> list[Any]:
    """Ask what else the characters take with them. Nothing is asked unless they all leave the same scene."""
    world = form.table.state.world
    if len(scenes := by_scene(world, cast)) != 1:
        return []
    with world.in_scene(next(iter(scenes))):
        return form.table.game.scene_rules.read_baggage(form, world)


def warn_of_showing(form: TableForm, coming: Sequence[Character], readers: Audience) -> None:
    """Add a warning that names those of `coming` whom someone among `readers` would see for the first time.

    Those are characters from a private scene. Hidden ones are left out.
    """
    context = form.table.context(form.seat)
    if names := [one.name for one in coming if not (one.is_hidden or context.audience_of(one).covers(readers))]:
        form.warn(f"Players who were not in the private scene will now see {listed(names)}.")


@action(
    "Split the party or add a chat",
    group=GROUP,
    who="gm",
    rule="Threads",
    icon="split",
    keywords="new thread channel scene",
)
def open_thread(form: TableForm) -> None:
    """Start a second scene when the party splits up, or start a separate chat."""
    # A scene is added to the state with the chosen characters moved into it, and can be undone. A talk thread is only
    # added to the metadata. If it is private, the chosen heroes' players read it.
    check_thread_limit(form)
    world = form.table.state.world
    title, kind = read_title(form), form.choose("kind", "Kind of thread", _KINDS)
    is_private = form.flag("private", "Private", help="Only you and the players that you choose can see it.")
    if kind == "scene":
        cast, settled = read_cast(form, "Who goes there", can_settle=True)
        baggage = read_baggage(form, cast)
        warn_of_showing(form, cast, Audience(threads.players_of(cast)) if is_private else EVERYONE)
    else:
        form.ignore_args("cast", "settle")
        cast = form.picks("cast", "Whose players can read it", world.heroes_anywhere()) if is_private else []
    if is_private and form.meta.private.channel:
        form.note("A private thread stays out of the Discord channel. Those who play there get it by direct message.")
    elif is_private and form.meta.private.webhook:
        form.note("A private thread sends no Discord notifications. Push, email and feeds still work.")
    form.button = "Start the scene" if kind == "scene" else "Add the chat"
    command = form.done()
    thread = Thread(id=f"t{command.entry.seq}", kind=kind, title=title, readers=GM_ONLY if is_private else EVERYONE)
    form.meta.threads.append(thread)
    command.entry.thread = thread.id
    if kind == "talk":
        command.say(f"“{title}” is open.")
        if is_private:
            thread.guests = sorted(threads.players_of(cast))
            threads.set_readers(form.table, thread, set(thread.guests))
        return

    def change(play: Play[Any]) -> None:
        start_scene(play, thread, settle_before_leaving(play, settled, cast), baggage)

    change_scenes(command, "Split the party", change)


@action("Move to another scene", group=GROUP, who="gm", rule="Threads", icon="footprints", page_follows="never")
def move_cast(form: TableForm) -> None:
    """Move characters between scenes. They join any fight there. Effects that last for a scene do not end."""
    world, scenes = form.table.state.world, open_scenes(form)
    if len(scenes) < 2:
        form.refuse("There is only one scene. Split the party to start another.")
    cast, _ = read_cast(form, "Who", least=1)
    baggage = read_baggage(form, cast)
    left = {world.scene_of(one) for one in cast}
    to = form.pick_thread(scenes, next((one.id for one in scenes if one.id not in left), ""), label="To")
    if there := [one.name for one in cast if world.scene_of(one) == to.id]:
        form.problem("thread", f"Already in “{form.title_of(to)}”: {listed(there)}. Choose another scene.")
    warn_of_showing(form, cast, to.readers)
    gives_past = to.readers.is_private and form.flag("earlier", "Their players can read the earlier posts")
    form.button = "Move them"
    command, title = form.done(), form.title_of(to)
    world.switch_scene(to.id)
    change_scenes(command, "Move to another scene", lambda play: move_characters(play, cast, to, title, baggage))
    if gives_past:
        share_history(command, to.id, Audience(threads.players_of(cast)))


def _read_next_scene(form: TableForm, name: str, label: str, ending: Thread) -> Thread:
    """Ask for the scene that takes over from `ending`. Refuse the form if `ending` is the last public scene."""
    others = [thread for thread in open_scenes(form) if thread is not ending]
    if all(thread.readers.is_private for thread in others):
        form.refuse(_LAST_PUBLIC.format(form.title_of(ending)), "thread")
    return form.pick(name, label, sorted(others, key=lambda one: one.readers.is_private), called=form.title_of)


def _read_who_stays_unseen(form: TableForm, ending: Thread, into: Thread) -> LeftBehind:
    """Ask which NPCs of a private scene are left behind when it joins another.

    It warns of everyone and everything that new readers will see. Nothing is asked about a public scene.
    """
    if ending.readers.is_public:
        form.ignore_args("leave", "keep")
        return LeftBehind([], [])
    world = form.context.world
    with world.in_scene(ending.id):
        left = read_left_behind(form, form.context, (), [one for one in world.characters if not one.hero])
        warn_of_showing(form, [one for one in world.characters if one.id not in left.ids], into.readers)
        lying_there = form.table.game.scene_rules.lost_by_closing(world)
    things = [one for one in lying_there if audience_of(world, one).is_public]
    lying = f", including {listed_briefly(things, most=12)}" if things else ""
    form.warn(f"Everyone in “{form.title_of(into)}” will see what is in the private scene{lying}.")
    form.note("Its posts and unanswered questions stay private. So does any text that was written on sheets there.")
    return left


@action("Merge two scenes", group=GROUP, who="gm", rule="Threads", icon="merge")
def join_scenes(form: TableForm) -> None:
    """Move all the characters and items from one scene into another."""
    # The first scene's thread is finished, and its characters and awaited replies move to the second. The last public
    # scene cannot be the one that ends.
    scenes = open_scenes(form)
    if len(scenes) < 2:
        form.refuse("There is only one scene.")
    ending = form.pick_thread(scenes, scenes[-1].id, label="Merge")
    into = form.thread = _read_next_scene(form, "into", "Into", ending)
    left = _read_who_stays_unseen(form, ending, into)
    with form.context.world.in_scene(ending.id):
        summary = read_checked_summary(form, form.context.world)
    with form.context.world.in_scene(into.id):
        other = splitting.other_scene(form.context, ending.id)
        for warning in form.table.game.scene_rules.warnings_on_joining(form.context.world, other):
            form.warn(warning)
    form.note(f"“{form.title_of(ending)}” will be closed. You can still read it.")
    form.button = "Merge"
    command, title = form.done(), form.title_of(into)
    ending.title = form.title_of(ending)

    def change(play: Play[Any]) -> None:
        play.world.switch_scene(ending.id)
        tell_summary(play, summary)
        if left.ids:
            leave_behind(play, left)
            # Whatever follows from that, such as the end of a fight, is told in the private scene.
            runner.settle(play)
        play.say(f"The story goes on {f'in “{title}”' if into.readers.is_public else 'elsewhere'}.")
        coming = list(play.world.characters)
        play.world.switch_scene(into.id)
        play.say(f"“{ending.title}” joins this scene." if ending.readers.is_public else "Another scene joins this one.")
        splitting.join(play, ending.id)
        replies.move_to_joined_scene(form.meta, ending, into)
        announce_arrival(play, coming)

    change_scenes(command, "Merge two scenes", change)


@action("Close a thread", group=GROUP, who="gm", rule="Threads", icon="book-check", place="thread")
def close_thread(form: TableForm) -> None:
    """Nobody can post in a closed thread. You can still read it, under All threads."""
    # A talk thread is only marked as finished. A scene's heroes and chosen NPCs move to another scene, its other NPCs
    # are left behind, and the rest of it is removed, as one undoable change. A scene cannot be closed while it has an
    # open question, or if it is the last public one.
    open_threads, context = threads.open_to(form.table, form.seat), form.table.context(form.seat)
    thread, world = form.pick_thread(open_threads, open_threads[-1].id), context.world
    form.button = "Close it"
    if thread.kind == "talk":
        form.done().say("This thread is closed.")
        threads.load_for_update(form.table, thread.id).finished = form.table.seq + 1
        return
    to = _read_next_scene(form, "to", "Its heroes go to", thread)
    with world.in_scene(thread.id):
        if waiting := context.open_here():
            question = runner.question_of(context, waiting[0]).title
            form.refuse(
                f"“{question}” has not been answered. Answer or cancel it, or merge the scenes instead.", "thread"
            )
        heroes, others = world.heroes(), [one for one in world.characters if not one.hero]
        lasting = [one for one in others if form.table.game.scene_rules.outlasts_scene(world, one)]
        chosen = form.picks("cast", "Who goes with them", others, default=lasting)
        going = form.table.game.scene_rules.with_followers(world, [*heroes, *chosen])
        warn_of_showing(form, going, to.readers)
        left = read_who_is_kept(form, context, [one for one in others if one not in going])
        if things := form.table.game.scene_rules.lost_by_closing(world):
            form.warn(f"These will be lost: {listed_briefly(things, most=12)}. To keep them, merge the scenes instead.")
        summary = read_checked_summary(form, world)
    command, title = form.done(), form.title_of(to)
    thread.title = form.title_of(thread)

    def change(play: Play[Any]) -> None:
        world.switch_scene(thread.id)
        tell_summary(play, summary)
        move_characters(play, going, to, title, [])
        leave_behind(play, left)
        play.say("This thread is closed.")
        world.switch_scene(to.id)
        splitting.remove_scene(play, thread.id)

    change_scenes(command, "Close a thread", change)


@action("Reopen a thread", who="gm", rule="Threads", icon="book-open", place="thread")
def reopen_thread(form: TableForm) -> None:
    """People can post here again. A reopened scene starts with no characters in it."""
    if not form.args.get("thread"):
        form.refuse("Go to the closed thread first. You can find it under All threads.", "thread")
    form.thread = thread = threads.find(form.table, form.seat, form.args["thread"])
    form.text("thread", "Thread")
    form.fixed()
    if not thread.finished:
        form.refuse(f"“{form.title_of(thread)}” is open.", "thread")
    check_thread_limit(form)
    title = read_title(form, thread)
    form.button = "Reopen it"
    command = form.done()
    thread = threads.load_for_update(form.table, thread.id)
    threads.rename(form.table, thread, title)
    if thread.kind == "talk":
        thread.finished = 0
        command.say(f"“{title}” is open again.")
    else:
        change_scenes(command, "Reopen a thread", lambda play: start_scene(play, thread, [], []))


@action("Rename a thread", group=GROUP, who="gm", rule="Threads", icon="pencil", minor=True, place="thread")
def rename_thread(form: TableForm) -> None:
    """Change this thread’s name in the list of threads. The scene’s title stays the same."""
    thread = form.pick_thread(threads.open_to(form.table, form.seat))
    title = read_title(form, thread)
    form.save().say(f"This thread is now called “{title}”.")
    threads.rename(form.table, thread, title)
