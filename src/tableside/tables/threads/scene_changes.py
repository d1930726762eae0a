"""Making a change to the scenes: telling it in each of them, and storing it so that it can be undone."""

from collections.abc import Callable, Sequence
from typing import Any

from tableside.engine import runner, splitting
from tableside.engine.play import Play
from tableside.engine.splitting import tell_of
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character
from tableside.tables.commands.command import Command
from tableside.tables.history.recording import end_offer, end_offers_of_closed_scenes, record_change, tell
from tableside.tables.threads.types import Thread
from tableside.tables.waiting import replies


def by_scene(world: Any, characters: Sequence[Character]) -> dict[str, list[Character]]:
    """Some characters, by the id of the scene that each is in."""
    scenes: dict[str, list[Character]] = {}
    for character in characters:
        scenes.setdefault(world.scene_of(character), []).append(character)
    return scenes


def tell_of_arrival(play: Play[Any], characters: Sequence[Character]) -> None:
    """Say who has come to this scene. Foes who have fallen make no entrance."""
    tell_of(play, [one for one in characters if one.hero or not play.world.why_out(one)], "is here", "are here")


def move(play: Play[Any], leaving: Sequence[Character], to: Thread, title: str, baggage: list[Any]) -> None:
    """Take characters from their scenes to another, and tell both. Where they go is told only if it is open to all."""
    world, whither = play.world, f"for “{title}”" if to.readers.is_public else "the scene"
    for scene, some in by_scene(world, leaving).items():
        with world.in_scene(scene):
            tell_of(play, some, f"leaves {whither}", f"leave {whither}")
            is_seen = not all(one.is_hidden for one in some)
            for loss in play.context.game.scene_rules.warnings_on_leaving(world, some):
                play.say(loss, gm_only=not is_seen)
            splitting.cross(play, some, to.id, baggage)
    with world.in_scene(to.id):
        tell_of_arrival(play, leaving)


def change_scenes(
    command: Command, title: str, change: Callable[[Play[Any]], object], *, follows_content: bool = False
) -> None:
    """Make a change to the scenes, run all that follows from it, and store it as one that can be undone.

    One that `follows_content`, which the command has just changed, leaves no trace if it turns out to change nothing.
    """
    table, entry = command.table, command.entry
    was = table.game.save(table.state) if follows_content else None
    before, play = table.stored_state, Play(table.context(command.seat), DiceRoller(command.dice, table.meta.last_roll))
    awaited = replies.still_waiting(table)
    change(play)
    runner.settle(play)
    if follows_content and was == table.game.save(table.state):
        return
    table.meta.last_roll = play.dice_roller.last_number
    table.set_state(table.state)
    replies.keep_for_undo(table, entry.seq, awaited)
    for line in entry.lines if follows_content else ():
        line.role = "content"
    audience = tell(command, play)
    record_change(command, title, before, audience).follows_content = follows_content
    end_offer(table, entry.thread, audience)
    end_offers_of_closed_scenes(table)


def begin(play: Play[Any], thread: Thread, cast: Sequence[Character], baggage: list[Any]) -> None:
    """Give a thread a new scene, and bring its cast there."""
    splitting.add_scene(play.context, thread.id, thread.title, is_private=thread.readers.is_private)
    play.world.turn_to(thread.id)
    play.say(thread.title, heading=True, role="scene")
    move(play, cast, thread, thread.title, baggage)
