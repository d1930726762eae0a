"""Who is being waited on, and for what."""

from typing import Any

from msgspec import Struct

from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.game import Turn
from tableside.engine.log import ANSWER
from tableside.engine.play import Sitting
from tableside.engine.runner import TABLE, question_of
from tableside.engine.steps import Open
from tableside.engine.text import listed
from tableside.tables.persistence.draft import Table
from tableside.tables.seats.types import GM
from tableside.tables.waiting import replies
from tableside.tables.waiting.types import AwaitedReply, Wait


class Awaited(Struct, kw_only=True):
    """A question, a turn or a reply, and the seats that it waits on. `key` names it in the desk's waits."""

    key: str
    # What it is for: a question as it was first asked, or each character's turn. Unlike the key, these outlast an undo
    # and a change of player, and differ for a player's two turns in one round.
    subjects: list[str]
    title: str
    seats: list[str]
    # The ids of the characters whose answer or turn it is.
    characters: list[str]
    is_question: bool = False
    thread: str
    # Who may know of it.
    audience: Audience = EVERYONE
    # The entry whose post waits, if it is a reply.
    post: int = 0
    # The action that a deadline takes, with its arguments, where there is a safe one.
    fallback: tuple[str, dict[str, Any]] | None = None

    def continues(self, wait: Wait) -> bool:
        """Whether this is, at least in part, what a wait was for."""
        return any(subject in wait.subjects for subject in self.subjects)


def awaited(table: Table) -> list[Awaited]:
    """Everything that the table waits on, secrets included.

    What a player would owe falls to the GM if they are away, or if they cannot see it.
    """
    sitting = table.sitting(TABLE)
    found = [_question(sitting, action) for action in sitting.state.open]
    for scene in sitting.world.scene_ids():
        with sitting.world.in_scene(scene):
            found += [_turn(sitting, turn) for turn in table.game.awaited_turns(sitting)]
    found += map(_reply, replies.standing(table))
    present = [member.id for member in table.desk.seated() if not member.away]
    readers = {thread.id: thread.readers for thread in table.desk.threads}
    for one in found:
        one.audience &= readers[one.thread]
        able = (Audience(present) & one.audience).seats
        wait = wait_for(table, one)
        seats = [] if wait and wait.passed_to_gm else [seat if seat in able else GM for seat in one.seats]
        one.seats = list(dict.fromkeys(seats)) or [GM]
    return found


def _question(sitting: Sitting[Any], action: Open) -> Awaited:
    world, ask = sitting.world, question_of(sitting, action)
    return Awaited(
        key=action.question,
        subjects=[action.origin or action.question],
        title=ask.title,
        seats=[world.player_of(world.character(id)) or GM for id in ask.who],
        characters=ask.who,
        is_question=True,
        thread=action.thread,
        audience=action.audience,
        fallback=None if ask.default is None else (ANSWER, {"question": action.question, "default": True}),
    )


def _turn(sitting: Sitting[Any], turn: Turn) -> Awaited:
    world, first = sitting.world, turn.characters[0]
    names = listed(one.name for one in turn.characters) if len(turn.characters) < 4 else f"{first.name} and others"
    seat = world.player_of(first) or GM
    return Awaited(
        key=f"{turn.key}-{seat}",
        subjects=[f"{turn.key} {character.id}" for character in turn.characters],
        title=f"Turn: {names}",
        seats=[seat],
        characters=[one.id for one in turn.characters],
        thread=world.thread_id,
        fallback=(turn.skip.action, {"thread": world.thread_id, **turn.skip.args}),
    )


def _reply(reply: AwaitedReply) -> Awaited:
    key = f"reply-{reply.seq}"
    return Awaited(
        key=key,
        subjects=[key],
        title=f"A reply to {reply.speaker}",
        seats=reply.seats,
        characters=[],
        thread=reply.thread,
        audience=reply.to,
        post=reply.seq,
    )


def wait_for(table: Table, one: Awaited) -> Wait | None:
    """The desk's wait under the same key, if it is for the same thing."""
    wait = table.desk.waits.get(one.key)
    # The first release stored no subjects.
    return wait if wait and (not wait.subjects or one.continues(wait)) else None
