"""The base class for games that are built from the kit."""

from typing import TYPE_CHECKING, Any, ClassVar, cast

from tableside.engine.game import Game
from tableside.engine.keys import at_name
from tableside.engine.private_text import audience_of
from tableside.engine.seat_context import SeatContext
from tableside.engine.world import W
from tableside.kit.homebrew.amounts import name_key
from tableside.kit.homebrew.move_rules import MoveRules

if TYPE_CHECKING:
    from tableside.kit.homebrew.content_rules import HomebrewContent


class KitGame(Game[W]):
    """A game whose packs can add traits, counters and moves."""

    content_rules: "ClassVar[HomebrewContent[Any]]"
    move_rules: ClassVar[MoveRules[Any]]

    def stats(self, context: SeatContext[W], character: Any) -> dict[str, int]:
        """Return the numbers that `@name` can stand for in a character's free roll, keyed by that name without the @.

        They are the character's stats, other numbers and counters, and the clocks. Numbers that are dice are left out,
        as are secret counters and clocks, and those that were named in private. A stat that the table has renamed is
        listed under both names.
        """
        world: Any = context.world
        bound_counters = (one for one in [*world.bound_clocks(), *character.bound_counters()] if not one.counter.secret)
        # A clock that was set in private has no name that a roll could use.
        bound_counters = (one for one in bound_counters if audience_of(world, one.counter.name).is_public)
        look_up = world.look_up(character)
        values = {name: look_up(name_key(name), False) for name in character.number_formulas()}
        own = {name: value for name, value in (world.numbers_of(character) | values).items() if isinstance(value, int)}
        numbers = own | {one.counter.name: one.value for one in bound_counters}
        return {at_name(name): value for one, value in numbers.items() for name in (one, world.stat_label(one))}


def kit_game(game: Game[W]) -> KitGame[W]:
    """Return the game, typed as a `KitGame`. This is safe because homebrew actions and steps run in no other game."""
    return cast("KitGame[W]", game)


def move_rules(context: SeatContext[Any]) -> MoveRules[Any]:
    """Return the hooks through which this table's game makes the moves of its packs."""
    return kit_game(context.game).move_rules
