"""Finding out, on a copy, whether a game can play on from a state that came in a file.

Types cannot tell that an id leads nowhere, say. The game's own code can, by failing on it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from typing import Any

from tableside.engine import runner, views
from tableside.engine.errors import Gone, NewerFormat, Refusal
from tableside.engine.play import Play, SeatContext
from tableside.engine.throws import DiceRoller


@contextmanager
def on_trial(verdict: str, field: str | None = None) -> Iterator[None]:
    """Turn a crash in the block into a `Refusal` that gives `verdict` and, as far as a crash can tell, its cause."""
    try:
        yield
    except (Refusal, NewerFormat):
        raise
    except Exception as error:
        is_dangling = isinstance(error, Gone | LookupError)
        cause = "it refers to someone or something that is not there" if is_dangling else "it breaks the game’s rules"
        raise Refusal(f"{verdict}, since {cause}.", field) from error


@contextmanager
def past_limits() -> Iterator[None]:
    """End the block quietly if it is refused for passing one of a table's limits."""
    try:
        yield
    except Refusal as refusal:
        if refusal.rule != "Limits":
            raise


def try_out(context: SeatContext[Any], change: Callable[[Play[Any]], None] | None = None) -> None:
    """On a copy of a sitting's state: make any change, run the upkeep that ends every command, and look at the result.

    Raises whatever the game does, except for a rule's refusal in the upkeep, which the GM can put right at the table.
    Only a change is refused for passing a limit, since a table that is at its limits must still be taken in.
    """
    game = context.game
    before, copy = game.state_format.round_trip(context.state)
    play = Play(replace(context, state=copy), DiceRoller(Random(0).randint))
    if change:
        change(play)
    else:
        # An undo shows a state as it is, with no upkeep to mend it first.
        _look(context)
    try:
        runner.settle(play)
    except Refusal as refusal:
        if change and refusal.rule == "Limits":
            raise
    after, copy = game.round_trip(copy) if change else game.state_format.round_trip(copy)
    if after != before:
        _look(replace(context, state=copy))


def _look(context: SeatContext[Any]) -> None:
    game, world = context.game, context.world
    with world.unchanging():
        views.sheets(context)
        for id in world.scene_ids():
            with world.in_scene(id):
                views.panels(context)
                game.awaited_turns(context)
                game.suggestions(context)
                for action in game.actions.values():
                    if action.is_for(context.seat):
                        views.listed_action(context, action)
