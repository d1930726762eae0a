"""A roll as a rule describes it. The same object gives the odds and is thrown."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Literal

from msgspec import Struct, structs

from tableside.dice import Die, Rolled, parse
from tableside.dice.tree import Dice, Keep

Tone = Literal["good", "mixed", "bad"]


class Mod(Struct, omit_defaults=True):
    """A number that is added to a roll, and why. Any `dice` are rolled after the roll's own, and added once."""

    value: int
    reason: str
    dice: str = ""


class Band(Struct):
    """An outcome, and the least total that gives it. A roll lists its bands from the highest; the last has no least."""

    name: str
    least: int | None = None
    tone: Tone = "mixed"


class Chance(Struct):
    """The chance of one band, as a number and as an exact fraction."""

    name: str
    tone: Tone
    chance: float
    exactly: str


class Roll(Struct, kw_only=True):
    """Dice, what is added to them, and the bands that the total is read against. `by` is the roller's id."""

    label: str
    dice: str
    by: str | None = None
    mods: list[Mod] = []
    bands: list[Band] = []
    notes: list[str] = []
    # What the total is measured against, in words; kept from the players if `veiled`.
    against: str = ""
    veiled: bool = False
    # Another's roll, which is taken off this one's total before the bands are read.
    versus: "Roll | None" = None
    # The outcome when the dice show their lowest total, whatever is added.
    fumble: Band | None = None
    # When the dice show their highest total, they are rolled again and added.
    chain: bool = False
    # The dice of a reroll, where they differ. The notes explain the first dice, so such a reroll has none.
    again: str = ""
    # For a roll on a table: what each face stands for.
    table: list[str] = []
    # The faces of real dice that were typed in ahead for this very roll.
    faces: list[int] = []
    # The attempt that it is part of, where that takes more than one roll. See `Line.attempt`.
    attempt: str = ""
    # The id of whoever its good bands are bad for, where that does not follow from who rolls.
    at: str | None = None
    # Whose roll it was, before someone else paid to make it again.
    first_by: str | None = None
    # What traits know it as, such as "Attack" and "Strength", and the id of whom it is made on.
    kinds: list[str] = []
    target: str | None = None

    def remade_by(self, payer: str | None) -> "Roll":
        """A copy for whoever pays for a reroll to throw."""
        return structs.replace(self, by=payer, first_by=self.first_by or self.by)

    @property
    def bonus(self) -> int:
        """The sum of its modifiers, less their dice."""
        return sum(mod.value for mod in self.mods)

    @property
    def added_dice(self) -> list[str]:
        """The dice of its modifiers."""
        return [mod.dice for mod in self.mods if mod.dice]

    def band(self, natural: int, result: int) -> Band | None:
        """The band for the dice's own total and the final result, or None if it has no bands."""
        if self.fumble and natural == extremes(self.dice)[0]:
            return self.fumble
        return next((band for band in self.bands if band.least is None or result >= band.least), None)

    def chances(self) -> list[Chance]:
        """The exact chance of each band."""
        outcomes = [*self.bands, *([self.fumble] if self.fumble else [])]
        shares = {band.name: Fraction(0) for band in outcomes}
        theirs = [self.versus.dice, *self.versus.added_dice] if self.versus else []
        others = _sum_of(tuple(self.added_dice), tuple(theirs))
        bonus = self.bonus - (self.versus.bonus if self.versus else 0)
        for natural, chance in self._naturals(bonus + min(others)).items():
            for more, its_chance in others.items():
                if band := self.band(natural, natural + bonus + more):
                    shares[band.name] += chance * its_chance
        tones = {band.name: band.tone for band in outcomes}
        return [Chance(name, tones[name], float(share), str(share)) for name, share in shares.items()]

    def _naturals(self, least_added: int) -> Mapping[int, Fraction]:
        spread = _spread(self.dice)
        if not self.chain:
            return spread
        # Once a chain has reached the top band, the rest of it changes nothing: so this is exact.
        highest = max(spread)
        enough = max((band.least or 0 for band in self.bands), default=0) - least_added
        naturals: dict[int, Fraction] = {}
        so_far, reach = 0, Fraction(1)
        while so_far < enough:
            naturals |= {so_far + total: reach * chance for total, chance in spread.items() if total != highest}
            so_far, reach = so_far + highest, reach * spread[highest]
        return naturals | {so_far + min(spread): reach}


class Outcome(Struct, kw_only=True, omit_defaults=True):
    """A roll as it fell, with all that explains it."""

    number: int
    label: str
    expression: str
    reading: str
    dice: list[Die]
    working: str
    total: int
    mods: list[Mod] = []
    notes: list[str] = []
    against: str = ""
    margin: int | None = None
    band: str = ""
    tone: Tone = "mixed"
    # The outcome in the game's words: the band's name, unless a rule has more to say.
    verdict: str = ""
    typed: bool = False

    @classmethod
    def of(cls, rolled: Rolled, number: int, label: str, *, typed: bool) -> "Outcome":
        """The outcome of some dice, before a rule has added its modifiers or read its bands."""
        outcome = cls(
            number=number,
            label=label,
            expression=rolled.expression,
            reading=rolled.reading,
            dice=rolled.dice,
            working=rolled.working,
            total=rolled.total,
            typed=typed,
        )
        if (margin := rolled.margin) is not None:
            outcome.against, outcome.margin = str(rolled.target), margin
            outcome.tone = "good" if margin >= 0 else "bad"
            outcome.verdict = f"{'Made' if margin >= 0 else 'Missed'} by {abs(margin)}"
        return outcome


@lru_cache(maxsize=512)
def _spread(dice: str) -> Mapping[int, Fraction]:
    from tableside.dice.odds import odds

    return odds(dice).distribution


@lru_cache(maxsize=512)
def _sum_of(added: tuple[str, ...], taken_off: tuple[str, ...]) -> Mapping[int, Fraction]:
    totals = {0: Fraction(1)}
    for dice, sign in [*((one, 1) for one in added), *((one, -1) for one in taken_off)]:
        before, totals = totals, defaultdict(Fraction)
        for (so_far, chance), (total, its_chance) in product(before.items(), _spread(dice).items()):
            totals[so_far + sign * total] += chance * its_chance
    return totals


@lru_cache(maxsize=512)
def extremes(dice: str) -> tuple[int, int]:
    """The lowest and highest totals of one term of dice, which may keep only some."""
    term = parse(dice)[0].term
    assert isinstance(term, Dice)
    kept = range(term.count)
    for modifier in term.modifiers:
        kept = kept[modifier.span(len(kept))] if isinstance(modifier, Keep) else kept
    return len(kept) * term.low, len(kept) * term.high
