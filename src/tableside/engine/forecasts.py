"""What a game supplies so that its fights can be forecast."""

from collections.abc import Callable
from typing import Any, ClassVar, Generic

from msgspec import Struct

from tableside.engine.library import Library
from tableside.engine.play import SeatContext
from tableside.engine.world import W


class FightResult(Struct):
    """How one fight ended."""

    heroes_won: bool
    rounds: int
    # Each hero's name, and whether they fell.
    fallen: dict[str, bool]


class Forecaster(Generic[W]):
    """Sets up a fight, and plays it out by one fixed tactic."""

    # The tactic in words, which is shown with the result.
    tactic: ClassVar[str]
    # The shape of a forecast file, whose `faults(library)` lists what its types cannot tell.
    file: ClassVar[type[Any]]

    def from_file(self, file: Any, library: Library) -> W:
        """The world at the start of the fight that a forecast file describes."""
        raise NotImplementedError

    def from_table(self, world: W) -> W:
        """Set a copy of a table's world for the fight, or refuse."""
        raise NotImplementedError

    def fights(self, context: SeatContext[W]) -> Callable[[Callable[[], float]], FightResult]:
        """A function that plays the sitting's fight afresh at each call, given a source of numbers from 0 up to 1."""
        raise NotImplementedError
