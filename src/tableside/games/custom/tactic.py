"""What the fighters do in the forecast of a custom game."""

from collections.abc import Iterator
from functools import partial

from tableside.engine.forecasts import SheetNumber
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.engine.seat_context import SeatContext
from tableside.games.custom.content_types import LEAST, MOST
from tableside.games.custom.rules import rules_of
from tableside.games.custom.state import CustomCharacter, CustomWorld
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.tactics import HOMEBREW_TACTIC, TurnTactic


class CustomTactic(TurnTactic[CustomWorld]):
    """Everyone makes their most harmful move."""

    tactic = (
        "Everyone makes the move that deals the most harm on average, against the opponent who is closest to falling. "
        "They roll their best stat, and a difficulty is the game’s middle one. "
        f"{HOMEBREW_TACTIC} Without initiative, the heroes go first."
    )

    def __init__(self, context: SeatContext[CustomWorld]) -> None:
        """Set up the tactic. A change in the harmful direction to one of the rules' harm counters counts as harm."""
        super().__init__(context)
        self._other_counters = dict(self.harm_counters)
        for one in self.library.named(OwnCounter, rules_of(self.library).harm_track_names(self.library)):
            self.harm_counters[one.name] = 1 if one.start in (None, one.least) else -1
            self._other_counters.pop(one.name, None)

    @classmethod
    def why_never(cls, library: Library) -> str | None:
        """Return the reason that this game cannot be forecast, which is that its rules have no turns, or else None."""
        return (
            None if rules_of(library).turns else "A forecast needs turns. Turn on “Take turns in fights” in the rules."
        )

    @classmethod
    def sheet_numbers(cls, world: CustomWorld, character: CustomCharacter) -> Iterator[SheetNumber]:
        """Yield the character's stats and plain numbers, and the maximum of each counter that takes their harm."""
        for name, score in character.scores().items():
            if isinstance(score, int):
                yield SheetNumber(world.stat_label(name), score, LEAST, MOST, partial(character.set_score, name))
        for counter in (track.bound.counter for track in world.harm_tracks(character)):
            if counter.name not in character.stats and counter.top is not None:
                resize = partial(character.sizes.__setitem__, counter.name)
                yield SheetNumber(f"Maximum {counter.name}", counter.top, counter.least + 1, MOST, resize)

    @same_for_equal(2)
    def health(self, world: CustomWorld, character: CustomCharacter) -> tuple[int, int]:
        """Return how much more harm the character can take, and how much they could when unhurt.

        This adds up their harm tracks. If they have none, it uses the counters that put them out.
        """
        if tracks := world.harm_tracks(character):
            return sum(one.room for one in tracks), sum(one.room + one.taken for one in tracks)
        left = most = 0
        for bound in character.bound_counters():
            if sign := self._other_counters.get(bound.counter.name):
                end = bound.counter.bounded(sign * MOST)
                left, most = left + abs(end - bound.value), most + abs(end - bound.counter.first)
        return left, most
