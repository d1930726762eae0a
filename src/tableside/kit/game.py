"""The base of the games that are built from the kit."""

from typing import TYPE_CHECKING, Any, ClassVar, cast

from tableside.engine.game import Game
from tableside.engine.keys import at_name
from tableside.engine.play import Sitting
from tableside.engine.world import W
from tableside.kit.homebrew.move_rules import MoveRules

if TYPE_CHECKING:
    from tableside.kit.homebrew.content_rules import HomebrewContent


class KitGame(Game[W]):
    """A game whose packs can add traits, counters and moves."""

    content_rules: "ClassVar[HomebrewContent[Any]]"
    move_rules: ClassVar[MoveRules[Any]]

    def stats(self, sitting: Sitting[W], character: Any) -> dict[str, int]:
        """Stats under their own names and the table's, with values, and the counters that are no secret."""
        world: Any = sitting.world
        gauges = (one for one in [*world.clock_gauges(), *character.gauges()] if not one.counter.secret)
        numbers = world.numbers_of(character) | {one.counter.name: one.value for one in gauges}
        return {at_name(name): value for own, value in numbers.items() for name in (own, world.stat_label(own))}


def kit_game(game: Game[W]) -> KitGame[W]:
    """Narrow a game's type. The kit's homebrew actions and steps run only in a `KitGame`."""
    return cast(KitGame[W], game)


def move_rules(sitting: Sitting[Any]) -> MoveRules[Any]:
    """Return how a pack's move is made in the table's game."""
    return kit_game(sitting.game).move_rules
