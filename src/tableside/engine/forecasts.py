"""What a game provides so that its fights can be forecast: the sides, a tactic, and the numbers that can be changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple

from msgspec import Meta, Struct

from tableside.engine import limits
from tableside.engine.content import Content, Name
from tableside.engine.fields import Args
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.steps import Ask, Open
from tableside.engine.text import fold, nearest, quoted
from tableside.engine.world import W

MAX_ROUNDS = 200
Ending = Literal["won", "lost", "unfinished"]
Choice = tuple[str, str]
"""The name of a form's field, and one value that was chosen in it."""


class FightResult(Struct):
    """How one fight went, for the heroes."""

    ending: Ending
    rounds: int
    # Each hero's name, and whether they fell.
    fallen: dict[str, bool]
    # What the fight took to play, which is its number of commands.
    effort: float = 0


class Order(NamedTuple):
    """An action that a tactic wants to take. See `TacticForm` for how `args` are read.

    A fighter takes each order at most once in a turn. `key` tells apart the orders that have the same action.
    """

    action: str
    args: Args
    key: str = ""


class SheetNumber(NamedTuple):
    """A number on a sheet that a comparison can change. `set` writes another value on the same character."""

    label: str
    value: int
    least: int
    most: int
    set: Callable[[int], None]


class Fighter(Struct, kw_only=True):
    """One fighter in a forecast file, made from the pack entry that `use` names, or else from the one called `name`."""

    name: Name
    use: Name | None = None
    count: Annotated[int, Meta(ge=1, le=100)] = 1

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error message if the content has no such entry."""
        known, wanted = _characters_in(library), self.use or self.name
        if fold(wanted) not in known:
            yield _unknown("use", wanted, known)

    def make(self, context: SeatContext[Any]) -> Any:
        """Return one new character with this `name`, whatever the `count`, without adding them to the world.

        Check `faults` first, since an unknown entry raises `KeyError`.
        """
        entry = _characters_in(context.library)[fold(self.use or self.name)]
        character = context.game.content_rules.make_foe(context.world, context.library, entry)
        character.name = self.name
        return character


def _unknown(key: str, name: str, known: Mapping[str, Content]) -> str:
    """Return the error message for a `key` whose `name` is not in the content, with a hint from the `known` entries."""
    return f"{key}: {quoted(name)} is not in the content. {nearest(name, [one.name for one in known.values()])}"


def _characters_in(library: Library) -> dict[str, Content]:
    """Return the ready characters and the foes, by normalized name."""
    ready = (library.lookup(("characters",), name) for name in library.names(("characters",)))
    return {fold(one.name): one for one in ready if one} | dict(library.props("foe"))


class FightFile(Struct, kw_only=True):
    """The contents of a forecast file. `packs` holds the paths of pack files, from the folder that it is in."""

    game: str
    packs: Annotated[list[str], Meta(max_length=30)] = []
    starter: str = ""
    map: Name | None = None
    heroes: Annotated[list[Fighter], Meta(min_length=1)]
    enemies: Annotated[list[Fighter], Meta(min_length=1)]

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if the map is unknown, or the fight has more characters than a table can hold."""
        if sum(fighter.count for fighter in [*self.heroes, *self.enemies]) > limits.CHARACTERS:
            yield f"a fight can hold at most {limits.CHARACTERS} characters."
        if self.map and fold(self.map) not in (maps := library.props("map")):
            yield _unknown("map", self.map, maps)


class Forecaster(Generic[W]):
    """A game's part in a forecast. It chooses what each fighter does, and the game's own actions do the rest.

    One is made for each fight that is forecast, from the `context` at its start, and then serves every playing of it.
    What it chooses must depend only on the state that it is given, so that a seed always gives the same result.
    """

    # The tactic in words, which is shown with the result.
    tactic: ClassVar[str]
    # What happens to a hero who loses, as it follows their name, and the game's word for a round.
    falls: ClassVar[str] = "falls"
    round_name: ClassVar[str] = "round"
    # The struct type of a forecast file.
    file: ClassVar[type[FightFile]] = FightFile
    # The house rules that make no difference to a forecast, such as those for making a character.
    idle_rules: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: SeatContext[W]) -> None:
        self.library = context.library

    @classmethod
    def why_never(cls, library: Library) -> str | None:
        """Return why no fight can be forecast with this content, or None. By default it returns None."""
        return None

    @classmethod
    def prepare(cls, world: W) -> None:
        """Leave only the fighters in a copy of a table's world, and clear whatever would override the tactic.

        A subclass must implement this.
        """
        raise NotImplementedError

    @classmethod
    def sheet_numbers(cls, world: W, character: Any) -> Iterator[SheetNumber]:
        """Yield the numbers on a character's sheet that a comparison can change. By default there are none."""
        return iter(())

    def entries_in_use(self, world: W) -> Iterable[Content]:
        """Return the library's entries whose rules the fighters have, so that a comparison can change their numbers.

        By default there are none.
        """
        return ()

    def round(self, world: W) -> int:
        """Return the number of the present round, or 0 if there is no fight. A subclass must implement this."""
        raise NotImplementedError

    def next_fighter(self, world: W) -> Any | None:
        """Return a character whose turn it is, or None if the fight is over. A subclass must implement this."""
        raise NotImplementedError

    def opening(self, world: W) -> Order:
        """Return the order that starts the fight. A subclass must implement this."""
        raise NotImplementedError

    def orders(self, world: W, fighter: Any) -> Iterator[Order]:
        """Yield what a fighter would like to do on their turn, the best first. Refused orders are skipped.

        A subclass must implement this.
        """
        raise NotImplementedError

    def answers(self, world: W, action: Open, ask: Ask) -> Iterator[Args]:
        """Yield answers to a question, the best first. If all are refused, its default answer is tried.

        By default it yields none.
        """
        return iter(())

    def options(self, world: W) -> Mapping[Choice, str]:
        """Return the name of each thing that the fighters could choose to use, by the choice that would use it.

        By default there are none.
        """
        return {}

    def quick_fights(self, context: SeatContext[W]) -> Callable[[Callable[[], float]], FightResult] | None:
        """Return a much faster way to play this fight by the same tactic, or None if it needs the game's actions.

        The function plays the whole fight each time that it is called. It takes random numbers from 0 up to 1. By
        default it returns None.
        """
        return None
