"""A rolled move as a pack writes it: its dice, results, choices and effects."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct, field

from tableside.dice import DiceError, parse
from tableside.engine import limits
from tableside.engine.fields import K
from tableside.engine.library import Content, Library
from tableside.engine.rolls import Band, Tone
from tableside.engine.text import counted, fold, nearest

Amount = Annotated[int, Meta(ge=0, le=20)]
Words = Annotated[str, Meta(max_length=limits.SENTENCE)]


Description = Annotated[str, Meta(max_length=limits.NOTES)]
"""As long as a sheet's own, so that a character can be saved into a pack whole."""


class Effects(Struct, kw_only=True):
    """What a move does to one character. Each game says what the four mean."""

    harm: Amount = 0
    heal: Amount = 0
    spend: Amount = 0
    gain: Amount = 0


class Consequence(Struct, kw_only=True):
    """Something that a move brings about: its words, and its effects on the mover and on the target."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.SENTENCE)]
    you: Effects = field(default_factory=Effects)
    target: Effects = field(default_factory=Effects)


class Result(Consequence, kw_only=True):
    """The consequence of a total of `at_least`, with any choices to `pick` from."""

    at_least: Annotated[int, Meta(ge=-1000, le=1000)] | None = None
    pick: Annotated[int, Meta(ge=1, le=10)] = 1
    choices: Annotated[list[Consequence], Meta(max_length=10)] = []


class OwnMove(Content, kw_only=True):
    """A pack's rolled move. A game subclasses it to say which stats such a move can add."""

    stat_names: ClassVar[tuple[str, ...]] = ()

    text: Words = ""
    dice: Annotated[str, Meta(max_length=40)] = ""
    stat: str = ""
    results: Annotated[list[Result], Meta(min_length=1, max_length=10)]

    def known_stats(self, library: Library) -> Iterable[str]:
        """The names that `stat` may have."""
        return self.stat_names

    def faults(self, library: Library) -> Iterable[str]:
        stats = list(self.known_stats(library))
        if self.stat and fold(self.stat) not in map(fold, stats):
            yield f"stat: “{self.stat}” is not known. {nearest(self.stat, stats)}"
        floors = [result.at_least for result in self.results]
        if floors.count(None) != 1 or len(set(floors)) < len(floors):
            yield "results: give each a different at_least, and leave it off exactly one, the lowest."
        for result in self.results:
            if result.pick > max(1, len(result.choices)) or len({c.text for c in result.choices}) < len(result.choices):
                yield f"results: “{result.text}” needs at least {counted(result.pick, 'choice')}, with no two alike."
        if self.dice:
            yield from _dice_faults(self.dice)

    def summary(self) -> str:
        results = (f"{band.name}: {result.text}" for band, result in self.banded())
        return " ".join([self.text, *results]).strip()

    def banded(self) -> list[tuple[Band, Result]]:
        """Each result with its band, from the highest."""
        ranked = sorted(self.results, key=lambda result: (result.at_least is None, -(result.at_least or 0)))
        banded, ceiling = [], None
        for result in ranked:
            least = result.at_least
            tone: Tone = "good" if ceiling is None else "bad" if least is None else "mixed"
            if ceiling is None:
                name = "Any roll" if least is None else f"{least} or more"
            elif least is None:
                name = f"{ceiling} or less"
            else:
                name = f"Exactly {least}" if least == ceiling else f"{least} to {ceiling}"
            banded.append((Band(name, least, tone), result))
            ceiling = None if least is None else least - 1
        return banded

    def why_not_for(self, character: Any) -> str | None:
        """Why a character cannot make this move, or None."""
        return None

    def allowed(self, stats: Iterable[K]) -> list[K]:
        """The stat that it names, or with none, any that fits."""
        stats = list(stats)
        return [stat for stat in stats if fold(stat) == fold(self.stat)] or stats

    def consequences(self) -> list[Consequence]:
        """Every result, and every choice under one."""
        return [one for result in self.results for one in [result, *result.choices]]

    def has_target(self) -> bool:
        """Whether its form must ask whom it is made on."""
        return any(one.target != Effects() for one in self.consequences())

    def is_kind(self) -> bool:
        """Whether it is meant for a friend: it can do its target good, and never harm."""
        effects = [one.target for one in self.consequences()]
        return any(one.heal or one.gain for one in effects) and not any(one.harm or one.spend for one in effects)

    def only_heals(self) -> bool:
        """Whether healing is all that it can do to its target."""
        return self.is_kind() and not any(one.target.gain for one in self.consequences())


def _dice_faults(dice: str) -> Iterable[str]:
    from tableside.dice.exact import BUDGET, Solver, TooCostly

    try:
        first, *more = parse(dice)
        if more or first.target or first.comment:
            yield "dice: write one roll, with no target or comment, such as 2d6 or 3d6kh2."
        solver = Solver(dice)
        # The odds are worked out while someone waits at a form.
        solver.work = BUDGET * 0.98
        solver.term(first.term)
    except DiceError as error:
        yield f"dice: {error}"
    except TooCostly:
        yield "dice: these are too many to give odds for. Use fewer or smaller dice."
