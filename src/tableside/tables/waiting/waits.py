"""Who is being waited on, and for what."""

from typing import Any

from msgspec import Struct

from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.game import Turn
from tableside.engine.log import ANSWER
from tableside.engine.runner import TABLE, question_of
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Open
from tableside.engine.text import listed
from tableside.engine.world import Character
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.types import GM
from tableside.tables.waiting import replies
from tableside.tables.waiting.types import AwaitedReply, Wait


class Pending(Struct, kw_only=True):
    """A question, turn or reply that the table is waiting on. `key` is the key of its `Wait` in `TableMeta.waits`."""

    key: str
    # What is being waited for: the question's original id, or each character's turn. Unlike `key`, these survive an
    # undo and a change of player, and they differ for a player's two turns in one round.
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
        """Whether this shares a subject with an earlier wait, and so takes over its deadline."""
        return not set(self.subjects).isdisjoint(wait.subjects)


def all_pending(table: TableDraft) -> list[Pending]:
    """Return every question, turn and reply that the table is waiting on, including secret ones.

    The GM is waited on in place of a player who is away, has left or cannot see it, and for a wait that has passed to
    the GM.
    """
    context = table.context(TABLE)
    found = [_question(context, action) for action in context.state.open]
    for scene in context.world.scene_ids():
        with context.world.in_scene(scene):
            found += [_turn(context, turn) for turn in table.game.awaited_turns(context)]
    found += map(_reply, replies.still_waiting(table))
    present = [member.id for member in table.meta.seated() if not member.away]
    readers = table.meta.readers_by_thread()
    for one in found:
        one.audience &= readers[one.thread]
        able = (Audience(present) & one.audience).seats
        wait = stored_wait(table, one)
        seats = [] if wait and wait.passed_to_gm else [seat if seat in able else GM for seat in one.seats]
        one.seats = list(dict.fromkeys(seats)) or [GM]
    return found


def _question(context: SeatContext[Any], action: Open) -> Pending:
    """Return the `Pending` for an open action's question. Its fallback takes the question's default, if it has one."""
    world, ask = context.world, question_of(context, action)
    return Pending(
        key=action.question,
        subjects=[action.origin or action.question],
        title=ask.title,
        seats=[ask.seat] if ask.seat else [seat for id in ask.who for seat in _seats_of(context, world.character(id))],
        characters=ask.who,
        is_question=True,
        thread=action.thread,
        audience=action.audience,
        fallback=None if ask.default is None else (ANSWER, {"question": action.question, "default": True}),
    )


def _seats_of(context: SeatContext[Any], character: Character) -> list[str]:
    """Return the ids of the seats that are waited on for a character. For a shared sheet, any one player will do.

    For a character with no player, it is the GM.
    """
    players = (seat for seat in context.seats if character.shared and not (seat.gm or seat.away))
    sharing = [seat.id for seat in players if context.world.plays(seat, character)]
    return sharing or [context.world.player_of(character) or GM]


def _turn(context: SeatContext[Any], turn: Turn) -> Pending:
    """Describe a turn as something that is waited for. Its fallback skips the turn."""
    world, first = context.world, turn.characters[0]
    names = listed(one.name for one in turn.characters) if len(turn.characters) < 4 else f"{first.name} and others"
    seat = world.player_of(first) or GM
    return Pending(
        key=f"{turn.key}-{seat}",
        subjects=[f"{turn.key} {character.id}" for character in turn.characters],
        title=f"{names}’s turn" if len(turn.characters) == 1 else f"The turn of {names}",
        seats=[seat],
        characters=[one.id for one in turn.characters],
        thread=world.thread_id,
        fallback=(turn.skip.action, {"thread": world.thread_id, **turn.skip.args}),
    )


def _reply(reply: AwaitedReply) -> Pending:
    """Describe a post's missing replies as something that is waited for. It has no fallback."""
    key = f"reply-{reply.seq}"
    return Pending(
        key=key,
        subjects=[key],
        title=f"A reply to {reply.speaker}",
        seats=reply.seats,
        characters=[],
        thread=reply.thread,
        audience=reply.to,
        post=reply.seq,
    )


def stored_wait(table: TableDraft, one: Pending) -> Wait | None:
    """Return the stored `Wait` with the same key, or None if there is none or it is for something else."""
    wait = table.meta.waits.get(one.key)
    # The first release stored no subjects.
    return wait if wait and (not wait.subjects or one.continues(wait)) else None


def query_that_opens(thread: str, key: str, post: int, *, is_question: bool) -> dict[str, str]:
    """Return the query that opens the table's page at a wait: at its question, at its post, or else at its thread."""
    if is_question:
        return {"thread": thread, "question": key}
    return {"thread": thread, "start": str(post)} if post else {"thread": thread}
