"""The workshop's comparison of a move's average harm, and its harm for each point of cost, with the game's others."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, ClassVar

from tableside.engine.actions import HarmComparison, HarmRow
from tableside.engine.content import Content
from tableside.engine.game import AnyGame
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import listed
from tableside.kit.homebrew.amounts import LookUp, name_key
from tableside.kit.homebrew.effect_types import cost_now
from tableside.kit.homebrew.expected_harm import ExpectedHarm, effects_on_targets, finishing_moves
from tableside.kit.homebrew.move_types import OwnMove, names_led_to
from tableside.kit.homebrew.pack_terms import usual_roll
from tableside.kit.homebrew.sheet_updates import give_common_rules

MOST_OTHERS = 20


class HarmGauge:
    """Measures a library's entries by what one typical character would do with them to another."""

    unit: ClassVar[str] = "point of cost"

    def __init__(self, game: AnyGame, library: Library) -> None:
        """Set up `look_up` for a typical hero and a target like them, with every stat at the game's usual score."""
        self.library, self.score = library, usual_roll(library).usual_score()
        world = game.world()
        world.library = library
        someone = game.content_rules.make_bystander(world, library, "Someone")
        stats = {name_key(name) for name in library.names(("stats",))}
        if someone:
            someone.hero = True
            # Other numbers can be made from the stats.
            for name in someone.stat_names():
                someone.set_score(name, self.score)
            give_common_rules(library, someone)
        numbers: LookUp = world.look_up(someone, someone) if someone else lambda name, is_targets: 0
        self.look_up: LookUp = lambda name, is_targets: self.score if name in stats else numbers(name, is_targets)

    @classmethod
    def compare(cls, context: SeatContext[Any], library: Library, entry: Content) -> HarmComparison | None:
        """Return a comparison of one entry of `library` with the table's others, the most harmful first.

        At most `MOST_OTHERS` others are listed. Returns None if the entry deals no harm.
        """
        gauge = cls(context.game, library)
        if (own := gauge.row(context, entry)) is None:
            return None
        own.is_being_written = True
        # While the entry is being renamed, the table still has it under its old name.
        former = {one.name for one in context.library.all(type(entry))} - {one.name for one in library.all(type(entry))}
        others = (one for one in gauge.others(context) if one.name not in {"", own.name, *former})
        rows = sorted([own, *islice(others, MOST_OTHERS)], key=lambda one: -one.harm)
        return HarmComparison(rows, cls.unit, gauge.note(context))

    def note(self, context: SeatContext[Any]) -> str:
        """Return the sentences that say what the comparison's numbers assume."""
        return (
            f"This is for one use on one target, misses included. Both have every stat at "
            f"{usual_roll(self.library).say(self.score)}, and no bonuses or gear."
        )

    def row(self, context: SeatContext[Any], entry: Content) -> HarmRow | None:
        """Return the row of a move that harms a target, or None for any other entry. A game can add other kinds."""
        return self.row_of_move(entry) if isinstance(entry, OwnMove) else None

    def others(self, context: SeatContext[Any]) -> Iterator[HarmRow]:
        """Yield the rows of the table's first few saved moves that deal harm, except those that only finish another.

        They are measured again if the entry that is being written changes a move that they could lead to.
        """
        kind: type = type(self)
        names = self.library.once(names_led_to)
        is_same = self.library.named(OwnMove, names) == context.library.named(OwnMove, names)
        yield from (context.library if is_same else self.library).once(_saved_moves(kind, context.game))

    def row_of_move(self, move: OwnMove) -> HarmRow | None:
        """Return a move's row, or None if neither it nor a move that follows it harms a target."""
        if not any(one.harm for one in effects_on_targets(self.library, move)):
            return None
        expected = ExpectedHarm(self.library, self.look_up)
        harm, cost = expected.of_move(move), self.cost_of(expected.with_numbers_chosen(move))
        words = listed(f"{amount} {name}" for name, amount in cost.items())
        return HarmRow(move.name, harm, words, harm / sum(cost.values()) if cost else None)

    def cost_of(self, move: OwnMove) -> dict[str, int]:
        """Return what a move costs, by the name of what is paid."""
        return cost_now(move.cost, self.look_up)


@cache
def _saved_moves(kind: type[HarmGauge], game: AnyGame) -> Callable[[Library], list[HarmRow]]:
    """Return the function that measures a library's moves. It is always the same, so that `once` caches it."""

    def measure(library: Library) -> list[HarmRow]:
        gauge, skipped = kind(game, library), library.once(finishing_moves)
        rows = (gauge.row_of_move(one) for one in library.all(OwnMove) if one.name not in skipped)
        return list(islice(filter(None, rows), MOST_OTHERS + 1))

    return measure
