"""The hooks through which a game rolls the moves of its packs, and applies their effects."""

from collections.abc import Callable, Sequence
from typing import Any, Generic

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.engine.world import W
from tableside.kit.homebrew.effect_types import CoreEffects, Result
from tableside.kit.homebrew.move_types import OwnMove


class MoveRules(Generic[W]):
    """How a pack's move is made in one game."""

    def read_mover(
        self, form: Form[W], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> Any:
        """Ask who makes a pack's move. One that `is_free` takes no turn."""
        raise NotImplementedError

    def needs_target(self, move: OwnMove) -> bool:
        """Whether a move's form must ask whom it is made on."""
        return move.has_target()

    def move_roll(self, form: Form[W], mover: Any, move: OwnMove, dice: str, target: Any) -> Roll:
        """Ask for all that goes into a move's roll, and give it, with no bands. No `dice` means the usual ones.

        A game that has the feature `OWN_ROLLS` is not asked.
        """
        raise NotImplementedError

    def read_move_extras(self, form: Form[W], mover: Any, roll: Roll, target: Any) -> Callable[[Any], Step[W]] | None:
        """Ask for anything of the game's own that is added to a move's roll, and that has to be kept until it is made.

        Returns a function that wraps the move's `MoveRoll` in a step of the game's, or None if there is no need.
        """
        return None

    def use_turn(self, play: Play[W], mover: Any) -> None:
        """Called when someone makes a move that is not free."""

    def apply(self, play: Play[W], character: Any, effects: CoreEffects, other: Any, /) -> Steps:
        """Apply harm, heal, spend and gain to a character. `other` is the other party, or None."""
        raise NotImplementedError

    def change_score(self, play: Play[W], character: Any, name: str, by: int, /) -> bool:
        """Apply a `change` that names no counter, and say whether the character has a number of that name."""
        return False

    def foresee(self, world: W, character: Any, harm: int) -> str | None:
        """A warning, if so much harm would put a character out of play."""
        return None

    def is_hurt(self, world: W, character: Any) -> bool:
        """Whether a character has anything for a move to heal."""
        raise NotImplementedError

    def roll_move(self, roll: Roll, target: str | None, targets: list[str], results: list[Result]) -> Step[W] | None:
        """The game's own step for rolling a pack's move, if it stops to ask about rolls."""
        return None
