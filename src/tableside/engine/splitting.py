"""Splitting the party: adding a scene, moving characters between scenes, and joining or removing a scene."""

from collections.abc import Sequence
from typing import Any

from tableside.engine.endings import why_behind, will_catch_up
from tableside.engine.play import Play
from tableside.engine.runner import question_of
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Open
from tableside.engine.text import listed_briefly
from tableside.engine.world import Character, Scene


def other_scene(context: SeatContext[Any], id: str) -> Any:
    """Return the world that stores a scene other than the present one, which must exist.

    Only its `scene_fields` mean anything, and switching scenes swaps them, so do not keep it.
    """
    return next(one for one in context.state.elsewhere if one.thread_id == id)


def open_for(context: SeatContext[Any], characters: Sequence[Character], settled: Sequence[Open] = ()) -> list[Open]:
    """Return the open actions in this scene that ask or involve any of some characters, apart from those `settled`."""
    ids, actions = (
        {character.id for character in characters},
        (one for one in context.open_here() if one not in settled),
    )
    return [one for one in actions if not ids.isdisjoint([*one.involved(), *question_of(context, one).who])]


def why_must_stay(context: SeatContext[Any], character: Character, settled: Sequence[Open] = ()) -> str | None:
    """Return why a character cannot leave the present scene, even once the actions in `settled` are over, or None.

    They cannot leave a private scene while an open action there concerns them, since their player could no longer
    answer it. Nor can they leave any scene while they have an open action from an earlier one.
    """
    if context.world.is_private and (actions := open_for(context, [character], settled)):
        return f"{character.name} cannot leave until this is answered: {question_of(context, actions[0]).title}"
    return None if will_catch_up(context, settled) else why_behind(context.world, character)


def add_scene(context: SeatContext[Any], id: str, title: str, *, is_private: bool) -> None:
    """Add an empty scene to the state, without making it the present one."""
    context.state.elsewhere.append(context.game.world(thread_id=id, is_private=is_private, scene=Scene(title=title)))


def cross(play: Play[Any], leaving: Sequence[Character], to: str, baggage: list[Any]) -> None:
    """Move characters and their `baggage` from the present scene to the scene `to`, calling the game's hooks.

    They act last in any fight there. It does not announce the move, or check `why_must_stay`.
    """
    world, rules, destination = play.world, play.context.game.scene_rules, other_scene(play.context, to)
    rules.move_baggage(play, baggage, destination)
    rules.on_leave(play, leaving, destination)
    ids = {character.id for character in leaving}
    world.characters = [one for one in world.characters if one.id not in ids]
    with world.in_scene(to):
        world.receive(leaving)
        world.on_enter(list(leaving))


def join(play: Play[Any], other: str) -> None:
    """Merge the scene with the id `other` into the present one, and remove it.

    Its open actions and the unrevealed parts of its prepared scene come too. The game's `on_join` brings the rest.
    """
    world, joined = play.world, remove_scene(play, other)
    play.context.game.scene_rules.on_join(play, joined)
    if (theirs := joined.prepared_scene) and (ours := world.prepared_scene):
        ours.waiting, ours.loot, ours.cast = (
            ours.waiting + theirs.waiting,
            ours.loot + theirs.loot,
            ours.cast + theirs.cast,
        )
    world.prepared_scene = world.prepared_scene or theirs


def remove_scene(play: Play[Any], id: str) -> Any:
    """Take a scene other than the present one out of the state, and return it, with its characters still in it.

    Its open actions move to the present scene, and keep the readers that they had. If that would hide a public question
    from someone whom it asks, the action moves to the first public scene instead.
    """
    world, state, removed = play.world, play.context.state, other_scene(play.context, id)
    inside = {one.id for one in [*world.characters, *removed.characters]}
    asked = [(action, question_of(play.context, action).who) for action in state.open if action.thread == id]
    state.elsewhere.remove(removed)
    for action, who in asked:
        stays_open = world.is_private and not removed.is_private and not inside.issuperset(who)
        action.thread, action.card = world.first_public_scene() if stays_open else world.thread_id, 0
        action.readers &= play.context.within_scene(play.context.audience_of(id))
    return removed


def tell_of(play: Play[Any], characters: Sequence[Character], one: str, many: str) -> None:
    """Announce that some characters do something, with the verb `one` or `many` as their number needs.

    Hidden characters are named in a separate line that only the GM reads.
    """
    for is_hidden in (False, True):
        if names := [character.name for character in characters if character.is_hidden == is_hidden]:
            play.say(f"{listed_briefly(names, most=8)} {one if len(names) == 1 else many}.", gm_only=is_hidden)
