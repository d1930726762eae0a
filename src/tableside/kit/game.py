"""What a game that is built from the kit tells it, beyond what it tells the engine."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Protocol

from tableside.engine.forms import Form
from tableside.engine.game import Game
from tableside.engine.keys import at_name
from tableside.engine.library import Library
from tableside.engine.play import Play, Sitting
from tableside.engine.rolls import Roll
from tableside.engine.seated_fields import SeatedFields
from tableside.engine.steps import Step, Steps
from tableside.engine.world import W
from tableside.kit.forecasts import Forecaster
from tableside.kit.homebrew.effect_types import CoreEffects, Result
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.trait_types import Portrayed


class Possession(Protocol):
    """Something on a sheet that has an id of its own."""

    id: str


class KitGame(Game[W]):
    """A game that takes packs' moves, prepared foes and loot, and other tables' characters. It may have a forecast."""

    forecaster: ClassVar[Forecaster[Any] | None] = None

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

    def follow(self, character: Any, library: Library, before: Library | None, /) -> None:
        """Bring in line with the content whatever on a sheet is no copy of a whole entry."""

    def fit_sheets(self, play: Play[W]) -> None:
        """Give the sheets of this scene the places that the content says a sheet has, where it is for it to say."""

    def stats(self, sitting: Sitting[W], character: Any) -> dict[str, int]:
        """Stats under their own names and the table's, with values, and the counters that are no secret."""
        world: Any = sitting.world
        gauges = (one for one in [*world.clock_gauges(), *character.gauges()] if not one.counter.secret)
        numbers = world.numbers_of(character) | {one.counter.name: one.value for one in gauges}
        return {at_name(name): value for own, value in numbers.items() for name in (own, world.stat_label(own))}

    def read_foe(self, form: SeatedFields) -> Portrayed:
        """Ask for a foe of the GM's own making, as an entry for a pack."""
        raise NotImplementedError

    def make_foe(self, world: W, library: Library, entry: Any, /) -> Any:
        """A new character, from an entry that a prepared scene can hold as a foe."""
        raise NotImplementedError

    def same_at_table(self, world: W, newcomer: Any) -> Any | None:
        """If a new character is someone of whom there is only one, return the one who is already at the table."""
        return None

    def come_into_sight(self, play: Play[W], character: Any) -> None:
        """Called when a character who is not a hero enters the scene, is shown or is hidden, by whatever route."""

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
