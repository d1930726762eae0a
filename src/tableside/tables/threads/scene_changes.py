"""Changing the scenes: logging the change in each of them, and recording it for undo."""

from collections.abc import Callable, Sequence
from typing import Any

from tableside.engine import runner, splitting
from tableside.engine.play import Play
from tableside.engine.settling import settle_questions, tell_secrets_last
from tableside.engine.splitting import tell_of
from tableside.engine.steps import Open
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character
from tableside.tables.commands.command import Command
from tableside.tables.history.recording import (
    close_reroll_window,
    close_windows_of_ended_scenes,
    log_play,
    record_change,
)
from tableside.tables.people.tracking import StageWatch
from tableside.tables.threads.types import Thread
from tableside.tables.waiting import replies


def by_scene(world: Any, characters: Sequence[Character]) -> dict[str, list[Character]]:
    """Group characters by the id of their scene."""
    scenes: dict[str, list[Character]] = {}
    for character in characters:
        scenes.setdefault(world.scene_of(character), []).append(character)
    return scenes


def announce_arrival(play: Play[Any], characters: Sequence[Character]) -> None:
    """Log that these characters are now in this scene. NPCs who are out of play, as the fallen are, are left out."""
    tell_of(play, [one for one in characters if one.hero or not play.world.why_out(one)], "is here", "are here")


def move_characters(play: Play[Any], leaving: Sequence[Character], to: Thread, title: str, baggage: list[Any]) -> None:
    """Move characters to the scene `to`, and log it at both ends, with anything that they lose by leaving.

    They can come from several scenes, and each leaves the one that they are in. An old scene learns `title`, the name
    of `to`, only if `to` is public. `baggage` is what else they take, from `read_baggage`.
    """
    world, destination = play.world, f"for “{title}”" if to.readers.is_public else "the scene"
    for scene, some in by_scene(world, leaving).items():
        with world.in_scene(scene):
            tell_of(play, some, f"leaves {destination}", f"leave {destination}")
            is_seen = not all(one.is_hidden for one in some)
            for loss in play.context.game.scene_rules.warnings_on_leaving(world, some):
                play.say(loss, gm_only=not is_seen)
            splitting.cross(play, some, to.id, baggage)
    with world.in_scene(to.id):
        announce_arrival(play, leaving)


def change_scenes(
    command: Command, title: str, change: Callable[[Play[Any]], object], *, follows_content: bool = False
) -> None:
    """Call `change` with a new `Play`, run whatever follows from it, and record the result as one undoable change.

    It logs the play's lines, and closes the reroll windows of the command's scene and of any scene that has ended. Set
    `follows_content` if the command has just changed a pack. Then nothing is recorded if no sheet has changed.
    """
    table, entry = command.table, command.entry
    was = table.game.save(table.state) if follows_content else None
    before, play = table.stored_state, Play(table.context(command.seat), DiceRoller(command.dice, table.meta.last_roll))
    awaited, stage = replies.still_waiting(table), StageWatch(table)
    change(play)
    runner.settle(play)
    if follows_content and was == table.game.save(table.state) and not any(play.told.values()):
        return
    table.meta.last_roll = play.dice_roller.last_number
    table.set_state(table.state)
    people = stage.finish(command.seat, play.departures)
    replies.keep_for_undo(table, entry.seq, awaited)
    for line in entry.lines if follows_content else ():
        line.role = "content"
    audience = log_play(command, play)
    record_change(command, title, before, audience, people=people).follows_content = follows_content
    close_reroll_window(table, entry.thread, audience)
    close_windows_of_ended_scenes(table)


def settle_before_leaving(play: Play[Any], settled: Sequence[Open], cast: Sequence[Character]) -> list[Character]:
    """Settle some questions, and return those of `cast` who can then leave. The GM is told why any other cannot."""
    settle_questions(play, settled)
    world, going = play.world, []
    for character in filter(None, (world.find(one.id) for one in cast)):
        with world.in_scene(world.scene_of(character)):
            if reason := splitting.why_must_stay(play.context, character):
                play.say(reason, gm_only=True)
            else:
                going.append(character)
    return going


def start_scene(play: Play[Any], thread: Thread, cast: Sequence[Character], baggage: list[Any]) -> None:
    """Give a thread a new scene, and move `cast` into it.

    The thread's title is logged as a heading, and the new scene becomes the world's current one.
    """
    splitting.add_scene(play.context, thread.id, thread.title, is_private=thread.readers.is_private)
    play.world.switch_scene(thread.id)
    play.say(thread.title, heading=True, role="scene")
    move_characters(play, cast, thread, thread.title, baggage)
    tell_secrets_last(play)
