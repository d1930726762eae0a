"""What a game that is built from the kit tells it, beyond what it tells the engine."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Protocol

from tableside.engine.forms import Form
from tableside.engine.game import Game
from tableside.engine.library import Library, Portrayed
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.seated_fields import SeatedFields
from tableside.engine.steps import Step, Steps
from tableside.engine.world import W
from tableside.kit.forecasts import Forecaster
from tableside.kit.move_types import Effects, OwnMove, Result


class Possession(Protocol):
    """Something on a sheet that has an id of its own."""

    id: str


class KitGame(Game[W]):
    """A game that takes packs' moves, prepared foes and loot, and other tables' characters. It may have a forecast."""

    forecaster: ClassVar[Forecaster[Any] | None] = None

    def own_move(self, form: Form[W], move: OwnMove) -> tuple[Any, Roll, Callable[[Play[W]], object]]:
        """For a pack's move: read who makes it, and give them, their roll, and a function that pays for it."""
        raise NotImplementedError

    def apply(self, play: Play[W], character: Any, effects: Effects, other: Any) -> Steps:
        """Apply a move's harm, heal, spend and gain to a character. `other` is the move's other party, or None."""
        raise NotImplementedError

    def foresee(self, world: W, character: Any, effects: Effects) -> str | None:
        """A warning, if a move's effects would put a character out of play."""
        return None

    def is_hurt(self, character: Any) -> bool:
        """Whether a character has anything for a move to heal."""
        raise NotImplementedError

    def roll_move(self, roll: Roll, character: str, target: str | None, results: list[Result]) -> Step[W] | None:
        """The game's own step for rolling a pack's move, if it stops to ask about rolls."""
        return None

    def read_foe(self, form: SeatedFields) -> Portrayed:
        """Ask for a foe of the GM's own making, as an entry for a pack."""
        raise NotImplementedError

    def make_foe(self, world: W, library: Library, entry: Any, /) -> Any:
        """A new character, from an entry that a prepared scene can hold as a foe."""
        raise NotImplementedError

    def lay_down(self, world: W, name: str, entry: Any, /) -> None:
        """Put loot where anyone in the scene can take it. With no `entry` of the content, it has only its name."""
        raise NotImplementedError

    def greet(self, play: Play[W], hero: Any) -> None:
        """Called when a hero has joined the story, by whatever route."""

    def why_not_for(self, world: W, seat: str, hero: Any) -> str | None:
        """Why a player may not take up this particular hero, or None."""
        return None

    def take_up(self, play: Play[W], hero: Any, seat: str) -> None:
        """Called when a player is about to be given a hero, by whatever route."""

    def cut_ties(self, play: Play[W], character: Any) -> None:
        """Clear whatever on an imported sheet points at others, who were left at the old table."""

    def possessions(self, character: Any) -> Iterable[tuple[str, Possession]]:
        """Everything on a sheet that has an id, each after the prefix that such ids have."""
        return ()

    def arrive(self, play: Play[W], character: Any) -> None:
        """Fit an imported character for this table, where their old ids mean nothing."""
        self.cut_ties(play, character)
        for prefix, possession in self.possessions(character):
            possession.id = play.world.new_id(prefix)


def kit_game(game: Game[W]) -> KitGame[W]:
    """A game that has the kit's actions among its chapters, as the `KitGame` that it must be."""
    assert isinstance(game, KitGame)
    return game
