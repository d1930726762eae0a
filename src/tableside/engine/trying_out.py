"""Checking that a game can play on from an imported state.

Types cannot show that an id refers to nothing, for example. So this runs the game's own code on a copy, to see if it
fails.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from typing import Any

from tableside.engine import runner, views
from tableside.engine.errors import Gone, NewerFormat, Refusal
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.throws import DiceRoller


@contextmanager
def crash_as_refusal(verdict: str, field: str | None = None) -> Iterator[None]:
    """Turn any exception in the block, except `Refusal` and `NewerFormat`, into a `Refusal` about `field`.

    Its message is `verdict` and the likely cause.
    """
    try:
        yield
    except (Refusal, NewerFormat):
        raise
    except Exception as error:
        is_dangling = isinstance(error, Gone | LookupError)
        cause = "it refers to someone or something that is not there" if is_dangling else "it breaks the game’s rules"
        raise Refusal(f"{verdict}, since {cause}.", field) from error


@contextmanager
def ignoring_limits() -> Iterator[None]:
    """End the block without an error if it is refused for exceeding one of the table's limits."""
    try:
        yield
    except Refusal as refusal:
        if refusal.rule != "Limits":
            raise


def try_out(context: SeatContext[Any], change: Callable[[Play[Any]], None] | None = None) -> None:
    """Run `change` and the usual end of a command on a copy of the state, and build the views if that changed it.

    With no `change`, it builds the views of the state as it is too. Raises whatever the game raises, except for
    refusals at the end of the command, which the GM can put right at the table. A limit is enforced only if there is a
    `change`, since a table that is at its limits must still be importable.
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
    """Build every sheet, panel and list of actions, so that a damaged state raises an exception."""
    game, world = context.game, context.world
    with world.read_only():
        views.sheets(context)
        for id in world.scene_ids():
            with world.in_scene(id):
                views.panels(context)
                game.awaited_turns(context)
                game.suggestions(context)
                for action in game.actions.values():
                    if action.is_for(context.seat):
                        views.listed_action(context, action)
