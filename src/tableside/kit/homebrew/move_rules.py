"""The hooks through which a game rolls the moves of its packs, and applies their effects."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic

from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Roll, most_hidden
from tableside.engine.steps import Step, Steps
from tableside.engine.world import W
from tableside.kit.homebrew.amounts import LookUp, amount_faults, as_notation, evaluate, why_unrollable
from tableside.kit.homebrew.effect_types import CoreEffects
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.secrecy import Secrets

if TYPE_CHECKING:
    from tableside.kit.homebrew.characters import Receipt
    from tableside.kit.homebrew.move_rolls import MoveRoll


def add_bands(roll: Roll, move: OwnMove, look_up: LookUp, secrets: Secrets) -> None:
    """Give a roll the bands of a move's results, and hide whatever would reveal a secret in its dice or conditions."""
    roll.bands = [band for band, _ in move.banded(look_up)]
    roll.veiled |= any(secrets.are_in(one.needs) for one in move.results)
    roll.hides = most_hidden(roll.hides, *map(secrets.hiding, [*move.formulas(), move.at_zero]))


class MoveRules(Generic[W]):
    """The hooks that decide how a pack's move is made in one game. Each game subclasses this."""

    def read_mover(
        self, form: Form[W], among: Sequence[Any], why_not: Callable[[Any], str | None], *, is_free: bool
    ) -> Any:
        """Ask which character makes the move, and return them. A move that `is_free` can be made out of turn.

        A subclass must implement this.
        """
        raise NotImplementedError

    def needs_target(self, move: OwnMove) -> bool:
        """Whether the move's form must ask for a target. By default that is the move's own `has_target`."""
        return move.has_target()

    def read_variant(self, form: Form[W], move: OwnMove) -> OwnMove:
        """Ask any question that changes how the move is made this time, and return the move as it will be made.

        By default nothing is asked, and the move is returned as it is.
        """
        return move

    def read_roll(self, form: Form[W], move: OwnMove, mover: Any, target: Any) -> Roll:
        """Ask for everything that goes into a move's roll, and return the roll with its bands.

        Refuses if the move's own dice cannot be rolled, and hides the roll if they depend on a secret. A game with
        fixed dice only needs to implement `move_roll`, which this calls.
        """
        world: Any = form.world
        dice = ""
        if move.dice:
            dice = as_notation(evaluate(move.dice, world.look_up(mover, target)))
            # A pack is checked when it is added, but the notation may since have grown stricter, or an @name larger.
            if fault := next(amount_faults("dice", move.dice), None) or why_unrollable(dice):
                form.refuse(f"{move.name} cannot be rolled: {fault} The GM can correct its pack.", "move")
        roll = self.move_roll(form, mover, move, dice, target)
        add_bands(roll, move, world.look_up(mover, target), Secrets(world, mover, target))
        return roll

    def move_roll(self, form: Form[W], mover: Any, move: OwnMove, dice: str, target: Any) -> Roll:
        """Ask for the stat and the modifiers, and return a roll with no bands. Empty `dice` means the game's usual.

        A subclass must implement this, unless it overrides `read_roll`.
        """
        raise NotImplementedError

    def read_move_extras(self, form: Form[W], mover: Any, roll: Roll, target: Any) -> Callable[[Any], Step[W]] | None:
        """Ask nothing, and return None. A game overrides this to ask for additions to a roll, such as Moonlands' tags.

        An override can return a function that wraps the `MoveRoll` in a step of the game's, which replaces `roll_step`.
        """
        return None

    def for_group(self, roll: Roll) -> "MoveRules[W]":
        """Return the rules for the others who join in a leader's roll. By default those are these same rules.

        A game overrides this so that they roll against whatever the leader did.
        """
        return self

    def use_turn(self, play: Play[W], mover: Any) -> None:
        """Do nothing. A game with turns overrides this to end the turn of a character whose move is not free."""

    def apply(self, play: Play[W], character: Any, effects: CoreEffects, other: Any, /) -> Steps:
        """Apply harm, heal, spend and gain to a character, and return the steps that follow.

        `other` is the other character involved, or None. A subclass must implement this.
        """
        raise NotImplementedError

    def change_score(self, play: Play[W], character: Any, name: str, by: int, /) -> bool:
        """Change nothing, and return False.

        A game overrides this to apply a `change` effect to a stat or a number that is not a counter, and to return
        whether the character has it.
        """
        return False

    def harm_warning(self, world: W, character: Any, harm: int) -> str | None:
        """Return None. A game overrides this to return a warning if this much harm could put the character out."""
        return None

    def is_hurt(self, world: W, character: Any) -> bool:
        """Whether a character has anything for a move to heal. A subclass must implement this."""
        raise NotImplementedError

    def close_receipt(self, play: Play[W], character: Any, receipt: "Receipt", /) -> None:
        """Do nothing. This is called when a character's receipt is closed.

        A game overrides it to refund its own costs if the roll was never made.
        """

    def roll_step(self, move: OwnMove, step: "MoveRoll") -> Step[W]:
        """Return `step`, which rolls a move. A game overrides this to replace it, or to ask a question first."""
        return step
