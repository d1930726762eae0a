"""Letting each trigger fire only once in a chain of events, so that traits and counters cannot loop for ever."""

from collections.abc import Callable
from typing import Any

from tableside.engine.play import Play
from tableside.engine.steps import Step, Steps


class TriggerChain(Step[Any], tag="own.chain"):
    """A marker that sits after the steps that one event triggered, and does nothing when it runs.

    While it is in the action's steps, `trigger_once` records in it which triggers have fired, so that none repeats.
    """

    answered: list[str] = []
    """The keys of the triggers that have fired."""


def fired_so_far(play: Play[Any]) -> list[str]:
    """Return the keys of the triggers that have fired in the current chain of events."""
    return next((list(step.answered) for step in play.action.steps if isinstance(step, TriggerChain)), [])


def trigger_once(play: Play[Any], triggers: dict[str, Callable[[], Step[Any]]]) -> Steps:
    """Return the steps of those triggers that have not yet fired in the current chain of events, and mark them fired.

    `triggers` maps a unique key for each trigger to a function that builds its step. If no chain is running, a new
    `TriggerChain` follows the steps. This stops traits that trigger each other from looping for ever.
    """
    running = next((step for step in play.action.steps if isinstance(step, TriggerChain)), None)
    chain = running or TriggerChain()
    fresh = [one for one in triggers if one not in chain.answered]
    chain.answered += fresh
    return [*(triggers[one]() for one in fresh), *([chain] if fresh and not running else [])]
