"""Who is being waited on, and for what."""

from typing import Any

from msgspec import Struct

from tableside.engine.runner import TABLE, question_of
from tableside.engine.text import listed
from tableside.tables.desk import GM, Wait
from tableside.tables.transaction import Table


class Awaited(Struct, kw_only=True):
    """A question or a turn, and the seats that it waits on. `key` names it in the desk's waits."""

    key: str
    # What it is for: a question as it was first asked, or each character's turn. Unlike the key, these outlast an undo
    # and a change of player, and differ for a player's two turns in one round.
    subjects: list[str]
    title: str
    seats: list[str]
    # The ids of the characters whose answer or turn it is.
    characters: list[str]
    is_question: bool = False
    secret: bool = False
    # The action that a deadline takes, with its arguments, where there is a safe one.
    fallback: tuple[str, dict[str, Any]] | None = None

    def continues(self, wait: Wait) -> bool:
        """Whether this is, at least in part, what a wait was for."""
        return any(subject in wait.subjects for subject in self.subjects)


def awaited(table: Table) -> list[Awaited]:
    """Everything that the table waits on, secrets included. What an absent player would owe falls to the GM."""
    sitting = table.sitting(TABLE)
    world = sitting.world
    present = {member.id for member in table.desk.seated() if not member.away}

    def seat_of(character: Any) -> str:
        player: str | None = world.player_of(character)
        return player if player and player in present else GM

    found = []
    for action in sitting.state.open:
        ask = question_of(sitting, action)
        # Only the GM can see a secret question, whoever it asks.
        seats = [] if action.secret else list(dict.fromkeys(seat_of(world.character(id)) for id in ask.who))
        fallback = None if ask.default is None else ("answer", {"question": action.question, "default": True})
        found.append(
            Awaited(
                key=action.question,
                subjects=[action.origin or action.question],
                title=ask.title,
                seats=seats or [GM],
                characters=ask.who,
                is_question=True,
                secret=action.secret,
                fallback=fallback,
            )
        )
    for turn in table.game.turns(sitting):
        first, count = turn.characters[0], len(turn.characters)
        names = listed(character.name for character in turn.characters) if count < 4 else f"{first.name} and others"
        key, skip = f"{turn.key}-{world.player_of(first) or GM}", (turn.skip.action, dict(turn.skip.args))
        subjects = [f"{turn.key} {character.id}" for character in turn.characters]
        found.append(
            Awaited(
                key=key,
                subjects=subjects,
                title=f"Turn: {names}",
                seats=[seat_of(first)],
                characters=[one.id for one in turn.characters],
                fallback=skip,
            )
        )
    for one in found:
        if (wait := wait_for(table, one)) and wait.passed_to_gm:
            one.seats = [GM]
    return found


def wait_for(table: Table, one: Awaited) -> Wait | None:
    """The desk's wait under the same key, if it is for the same thing."""
    wait = table.desk.waits.get(one.key)
    # The first release stored no subjects.
    return wait if wait and (not wait.subjects or one.continues(wait)) else None
