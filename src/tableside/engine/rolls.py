"""A roll as a rule describes it. The same object gives the odds and is rolled, so the two cannot disagree."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct, structs

from tableside.dice import Die, Rolled, parse
from tableside.dice.hands import Hand
from tableside.dice.tree import Dice, Keep
from tableside.engine.spreads import Spread, by_faces, sum_of, totals_of

Tone = Literal["good", "mixed", "bad"]
Hiding = Literal["", "margin", "sum", "dice"]
"""How much of a roll is kept from players, from least to most. They always see its verdict.

With `margin`, the other side's total is a secret. With `sum`, so are the modifiers and the total. With `dice`, the
number or the size of the dice would also give a secret away.
"""


def most_hidden(*levels: Hiding) -> Hiding:
    """Return the level that hides the most."""
    return max(levels, key=get_args(Hiding).index, default="")


class Mod(Struct, omit_defaults=True):
    """A modifier to a roll, with its reason. Any `dice` are rolled after the roll's own dice, and added too."""

    value: int
    reason: str
    dice: str = ""
    # It depends on a secret, so this much of any roll that it is added to is hidden.
    hides: Hiding = ""


class Showing(Struct, frozen=True):
    """A pattern of faces, such as two sixes: `alike` dice that all show `face`, or with None, any one face."""

    face: int | None
    alike: int = 1

    def is_in(self, hand: Hand) -> bool:
        """Whether a hand has this pattern. Dropped dice count only if too few dice are kept to make it."""
        faces = hand.kept if len(hand.kept) >= self.alike else hand.thrown
        return any(faces.count(face) >= self.alike for face in (faces if self.face is None else [self.face]))

    def is_among(self, dice: Sequence[Die]) -> bool:
        """Whether some rolled dice have this pattern."""
        return self.is_in(Hand.of(0, dice))


class Band(Struct):
    """A named outcome, such as "Success", and the lowest total that gives it.

    A roll lists its bands from the highest. The last one has no `least`.
    """

    name: str
    least: int | None = None
    tone: Tone = "mixed"
    # What the dice must show to give it, whatever their total.
    showing: Showing | None = None


class Chance(Struct):
    """The chance of one band, as a number and as an exact fraction. An estimate has no fraction."""

    name: str
    tone: Tone
    chance: float
    exactly: str


class Roll(Struct, kw_only=True):
    """The dice to roll, their modifiers, and the bands that the total is read against. `by` is the roller's id."""

    label: str
    dice: str
    by: str | None = None
    mods: list[Mod] = []
    bands: list[Band] = []
    notes: list[str] = []
    # What the total is measured against, in words; kept from the players if `veiled`.
    against: str = ""
    veiled: bool = False
    # An opponent's roll. Its total is subtracted from this one's before the bands are read.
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
    # The id of the character whom a good outcome harms, such as the target of an attack.
    at: str | None = None
    # Whose roll it was, before someone else paid to make it again.
    first_by: str | None = None
    # The names that a trait's bonuses match it by, such as "Attack" and "Strength", and its target's id.
    kinds: list[str] = []
    target: str | None = None
    # A number to reach, or with `is_under` to stay within. The bands then go by the margin, and not by the total.
    mark: int | None = None
    is_under: bool = False
    # These dice stand in for a pool that has none, and so are never alike.
    is_empty: bool = False
    # How much is hidden because of its dice. Read `hidden_part`, which counts its modifiers too.
    hides: Hiding = ""
    # The id under which the bonuses that were paid for it are recorded.
    receipt: str = ""

    @property
    def hidden_part(self) -> Hiding:
        """How much of the roll is hidden from players, because its dice or its modifiers depend on a secret."""
        against_secret: Hiding = "margin" if self.versus and self.versus.hidden_part else ""
        return most_hidden(self.hides, against_secret, *(mod.hides for mod in self.mods))

    @property
    def hides_odds(self) -> bool:
        """Whether its odds would reveal a secret to players."""
        return self.veiled or bool(self.hidden_part)

    def remade_by(self, payer: str | None) -> "Roll":
        """Return a copy to be rolled by the character who pays for a reroll."""
        return structs.replace(self, by=payer, first_by=self.first_by or self.by)

    @property
    def bonus(self) -> int:
        """The sum of its modifiers, not counting their dice."""
        return sum(mod.value for mod in self.mods)

    @property
    def added_dice(self) -> list[str]:
        """The dice of its modifiers."""
        return [mod.dice for mod in self.mods if mod.dice]

    @property
    def has_dice(self) -> bool:
        """Whether any dice are rolled. A dice pool can be reduced to none."""
        return "d" in self.dice.lower() or bool(self.added_dice)

    def result(self, total: int) -> int:
        """Return the number that is compared with the bands.

        That is the total, or its margin over `mark` if there is one.
        """
        return total if self.mark is None else self.mark - total if self.is_under else total - self.mark

    def showings(self) -> tuple[Showing, ...]:
        """Return the patterns of faces that its bands look for, and that its dice can show."""
        return tuple(band.showing for band in self.bands if band.showing and self.can_show(band.showing))

    def can_show(self, showing: Showing) -> bool:
        """Whether a pattern counts on this roll. The dice that stand in for an empty pool never count as matching."""
        return showing.alike == 1 or not self.is_empty

    def band(self, natural: int, result: int, shown: Collection[Showing] = ()) -> Band | None:
        """Return the band that a roll falls in, or None if none fits.

        `natural` is the dice's own total, which gives the `fumble` if it is their lowest. Otherwise this takes the
        first band whose pattern is in `shown`, or that has no pattern and whose `least` the `result` reaches.
        """
        if self.fumble and natural == extremes(self.dice)[0]:
            return self.fumble
        for band in self.bands:
            is_reached = band.least is None or result >= band.least
            if (band.showing in shown) if band.showing else is_reached:
                return band
        return None

    def chances(self) -> list[Chance]:
        """Return the chance of each band. It is estimated from samples if the exact chance would take too long."""
        outcomes, falls = [*self.bands, *([self.fumble] if self.fumble else [])], self._falls()
        shares = {band.name: Fraction(0) for band in outcomes}
        for fall, chance in falls.chances.items():
            if band := self.band(*fall):
                shares[band.name] += chance
        tones = {band.name: band.tone for band in outcomes}
        found = [
            Chance(name, tones[name], float(share), str(share) if falls.is_exact else "")
            for name, share in shares.items()
        ]
        # Bands that go by the faces are read first, whether they are the best or the worst.
        return sorted(found, key=lambda one: get_args(Tone).index(one.tone)) if self.showings() else found

    def best_results(self) -> dict[str, int]:
        """Return the highest result that each band can have, by its name. Impossible bands are left out.

        If the odds are only estimated, a band that no sample reached is given its `least`, or 0.
        """
        best: dict[str, int] = {}
        falls = self._falls()
        for natural, result, shown in falls.chances:
            if band := self.band(natural, result, shown):
                best[band.name] = max(result, best.get(band.name, result))
        # Samples can miss a rare band.
        return best if falls.is_exact else {band.name: band.least or 0 for band in self.bands} | best

    def _falls(self) -> Spread[tuple[int, int, tuple[Showing, ...]]]:
        """Return the joint distribution of the unmodified total, the final result and the patterns shown."""
        versus = self.versus or Roll(label="", dice="")
        others = sum_of(tuple(self.added_dice), tuple(versus.added_dice), versus.dice)
        bonus = self.bonus - versus.bonus
        if showings := self.showings():
            own = _spread_by_faces(self.dice, showings)
        else:
            naturals = self._naturals(bonus + min(others.chances))
            own = Spread({(natural, ()): chance for natural, chance in naturals.chances.items()}, naturals.is_exact)
        return own.combined(others, lambda fall, more: (fall[0], self.result(fall[0] + bonus + more), fall[1]))

    def _naturals(self, least_added: int) -> Spread[int]:
        """Return the distribution of the unmodified total, including any chain of rerolled maximums.

        `least_added` is the least that is added to the dice. A chain is followed only until it is sure to reach the top
        band.
        """
        if not self.chain:
            return totals_of(self.dice)
        # Once a chain has reached the top band, the rest of it changes nothing: so this is exact.
        spread, is_exact = totals_of(self.dice)
        highest = max(spread)
        enough = max((band.least or 0 for band in self.bands), default=0) - least_added
        naturals: dict[int, Fraction] = {}
        so_far, reach = 0, Fraction(1)
        while so_far < enough:
            naturals |= {so_far + total: reach * chance for total, chance in spread.items() if total != highest}
            so_far, reach = so_far + highest, reach * spread[highest]
        return Spread(naturals | {so_far + min(spread): reach}, is_exact)


class Outcome(Struct, kw_only=True, omit_defaults=True):
    """The result of a roll, with everything that is needed to explain it."""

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
    # How much of it players are not shown. See `for_players`.
    hides: Hiding = ""

    @property
    def has_total(self) -> bool:
        """Whether this copy has the total. The players' copy of a roll that depends on a secret does not."""
        return bool(self.expression) or not self.hides

    def for_players(self) -> "Outcome":
        """Return a copy without the numbers that `hides` keeps from players.

        With "margin", only the margin goes. Otherwise the modifiers and the total go too, and with "dice", so do the
        dice. A verdict that could quote a number is replaced by the band's name.
        """
        # A game's own verdict can quote the total or the margin, unless it only explains the band.
        verdict = self.verdict if self.verdict.startswith(f"{self.band}: ") else self.band
        if self.hides == "margin":
            return structs.replace(self, margin=None, verdict=verdict)
        dice = [] if self.hides == "dice" else self.dice
        return Outcome(
            number=self.number,
            label=self.label,
            expression="",
            reading="",
            dice=dice,
            working=f"[{', '.join(map(str, dice))}]" if dice else "rolled in secret",
            total=0,
            band=self.band,
            tone=self.tone,
            verdict=verdict,
            typed=self.typed,
            hides=self.hides,
        )

    @classmethod
    def of(cls, rolled: Rolled, number: int, label: str, *, typed: bool) -> "Outcome":
        """Build an outcome from rolled dice, before a rule has added its modifiers or read its bands.

        If the expression has a target, this sets the margin, the tone and a verdict such as "Made by 2". `typed` says
        that the faces came from real dice.
        """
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
def _spread_by_faces(dice: str, showings: tuple[Showing, ...]) -> Spread[tuple[int, tuple[Showing, ...]]]:
    """Return the joint distribution of some dice's total and of which of the `showings` they show."""
    return by_faces(dice, lambda hand: (hand.total, tuple(one for one in showings if one.is_in(hand))))


@lru_cache(maxsize=512)
def extremes(dice: str) -> tuple[int, int]:
    """Return the lowest and the highest total of one term of dice, such as 2 and 12 for "3d6kh2"."""
    term = parse(dice)[0].term
    assert isinstance(term, Dice)
    kept = range(term.count)
    for modifier in term.modifiers:
        kept = kept[modifier.span(len(kept))] if isinstance(modifier, Keep) else kept
    return len(kept) * term.low, len(kept) * term.high
