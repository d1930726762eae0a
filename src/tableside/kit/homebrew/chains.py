"""One move leading to another: when the next move starts, and when a chain of them ends."""

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import structs

from tableside.engine.keys import key
from tableside.engine.play import Play
from tableside.engine.steps import Step, Steps

MOST_IN_A_CHAIN = 30


class MoveChain(Step[Any], tag="own.move_chain"):
    """A marker at the end of a move that another has led to. It does nothing when it runs."""

    left: int
    """How many more moves can follow from this one, directly or not."""


class LeadTo(Step[Any], tag="own.lead_to"):
    """Starts the move that a `then` effect names, as an action of its own, once everything before it is over."""

    character: str
    move: Annotated[str, key(of="moves")]
    other: str | None = None
    """The id of the other character involved, who becomes the move's target."""
    about: list[str] = []
    """The ids of the named copies that the move is about."""

    def involves(self) -> Sequence[str]:
        """Return the id of the character who is to make the move, and who must not change before then."""
        return [self.character]

    def run(self, play: Play[Any]) -> Steps:
        """Go to the back of the action if it has anything else to do, and otherwise start the move as a new action.

        If the chain has used up its share of `MOST_IN_A_CHAIN` moves, log that the move is not made instead.
        """
        # A move has effects, and so its module imports this one.
        from tableside.kit.homebrew.following_moves import FollowingMove

        steps = play.action.steps
        chain = next((one for one in steps if isinstance(one, MoveChain)), None)
        if not all(isinstance(one, LeadTo | MoveChain) for one in steps):
            rest = [one for one in steps[1:] if one is not chain]
            steps[1:] = [*rest, structs.replace(self), *([chain] if chain else [])]
            return []
        share = MOST_IN_A_CHAIN - 1
        if chain:
            if chain.left < 1:
                play.say(f"{self.move} is not made, because one move has already led to so many others.")
                return []
            # The moves that start here share what is left, so that a chain that forks ends as soon as any other.
            share = max(0, chain.left // sum(isinstance(one, LeadTo) for one in steps) - 1)
            chain.left -= share + 1
        play.start(self.move, [FollowingMove(self.character, self.move, self.other, self.about), MoveChain(share)])
        return []
