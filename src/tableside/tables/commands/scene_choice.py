"""Choosing the scene that a game action is taken in."""

from collections import defaultdict
from typing import Any

from tableside.engine.actions import Action, fill
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.fields import Args, Field
from tableside.engine.forms import Form
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import fold, quoted
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads

# The most arguments to check for a character's name. Each check may have to run the form.
_MAX_CLUES = 5


def switch_to_commands_scene(
    table: TableDraft, context: SeatContext[Any], action: Action[Form[Any]], args: Args
) -> None:
    """Switch the world to the scene for an action. Raises `Refusal` if the seat cannot act there.

    That is the `thread` argument if there is one. Otherwise it is the scene of a character whom the arguments name, or
    else the seat's home scene. An action for the whole table moves on from a private scene to the first public one.
    """
    world = context.world
    world.switch_scene(_scene_from_thread_arg(table, context, args) or _scene_from_other_args(context, action, args))
    if action.for_all:
        world.switch_scene(world.first_public_scene() if world.is_private else world.thread_id)
    elif context.is_onlooker() and not _is_for_a_shared_sheet(context, args):
        here, home = (
            threads.title_of(table, threads.by_id(table, id)) for id in (world.thread_id, context.home_scene())
        )
        raise NotYours(
            f"You have no character in “{here}”. {context.own_characters()[0].name} is in “{home}”.", "thread"
        )


def _is_for_a_shared_sheet(context: SeatContext[Any], args: Args) -> bool:
    """Whether the `character` argument is the id of a shared sheet in this scene, which needs no hero beside it."""
    world = context.world
    return any(
        one.shared and one.id == args.get("character") and world.plays(context.seat, one) for one in world.characters
    )


def _scene_from_thread_arg(table: TableDraft, context: SeatContext[Any], args: Args) -> str | None:
    """Return the id of the scene that the `thread` argument names, or None if that argument is empty.

    Raises `Refusal` for a talk thread, and for a thread that is unknown or closed to the seat.
    """
    if (given := args.get("thread")) in (None, ""):
        return None
    thread = threads.find_open(table, context.seat, given)
    if thread.kind == "talk":
        raise Refusal(
            f"“{thread.title}” is a chat thread, for posts and dice only. Go to a scene to do this.", "thread"
        )
    return thread.id


def _scene_from_other_args(context: SeatContext[Any], action: Action[Form[Any]], args: Args) -> str:
    """Return the scene of the characters or questions that the arguments name, or else the seat's home scene.

    A name in a free-text field does not count. If several scenes fit, the GM gets a `Refusal`, and a player gets their
    home scene if it is one of them.
    """
    home = context.home_scene()
    if not context.world.is_split:
        return home
    places = _scenes_by_name(context)
    firsts = ((name, value[0] if isinstance(value, list) and value else value) for name, value in args.items())
    clues = [(name, value) for name, value in firsts if isinstance(value, str) and fold(value) in places]
    scenes: set[str] = set()
    for name, value in sorted(clues, key=lambda clue: clue[0] != "character")[:_MAX_CLUES]:
        fitting = places[fold(value)] & (scenes or places[fold(value)])
        field = _field(context, action, args, name, min(fitting)) if fitting and name != "character" else None
        if fitting and not (field and field.kind in ("text", "prose")):
            scenes, named = fitting, value
    if len(scenes) > 1 and context.seat.gm:
        raise Refusal(f"More than one scene has someone called {quoted(named)}. Say which “thread”.", "thread")
    return home if home in scenes else min(scenes, default=home)


def _scenes_by_name(context: SeatContext[Any]) -> dict[str, set[str]]:
    """Map the normalized id and name of each character that the seat sees to the ids of the scenes that have one.

    Only scenes where the seat can act count. For the GM, the ids of open questions are mapped too.
    """
    world, places = context.world, defaultdict(set)
    for id in context.readable_scenes():
        with world.in_scene(id):
            if not context.is_onlooker():
                names = [name for one in world.seen_by(context.seat) for name in (one.id, one.name)]
                for name in [*names, *(one.question for one in context.open_here() if context.seat.gm)]:
                    places[fold(name)].add(id)
    return dict(places)


def _field(context: SeatContext[Any], action: Action[Form[Any]], args: Args, name: str, scene: str) -> Field | None:
    """Preview an action in a scene and return its field `name`, or None if the form stops before that field."""
    with context.world.in_scene(scene), context.world.read_only():
        form = Form(context, args, "preview")
        fill(form, action.run)
    return next((field for field in form.fields if field.name == name), None)
