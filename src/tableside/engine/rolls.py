"""A roll as a rule describes it. The same object gives the odds and is rolled, so the two cannot disagree."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Literal, NamedTuple, get_args

from msgspec import Struct, structs

from tableside.dice import Die, Rolled, parse
from tableside.dice.hands import Hand
from tableside.dice.tree import Dice, Group, Keep
from tableside.engine.named_dice import Groups, NamedDice, merged_for, value_of
from tableside.engine.spreads import Spread, by_faces, sum_of, totals_of

RESULT = "result"
"""The `@name` of the number that chooses a roll's band."""
_MOST_RANGES = 6
Tone = Literal["good", "mixed", "bad"]
Hiding = Literal["", "margin", "sum", "dice"]
"""How much of a roll is kept from players, from least to most. They always see its verdict.

With `margin`, the other side's total is a secret. With `sum`, so are the modifiers and the total. With `dice`, the
number or the size of the dice would also give a secret away.
"""


def most_hidden(*levels: Hiding) -> Hiding:
    """Return the level that hides the most."""
    return "dice" if "dice" in levels else "sum" if "sum" in levels else "margin" if "margin" in levels else ""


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
        """Whether some rolled dice have this pattern. Rerolled dice never count. See `is_in` for dropped ones."""
        return self.is_in(Hand.of(0, dice))


class Fall(NamedTuple):
    """One way in which a roll can come out, with everything that decides its band."""

    # The dice's own total, and the number that is compared with the bands.
    natural: int
    result: int
    shown: tuple[Showing, ...] = ()
    groups: Groups = ()

    def meets(self, formula: str) -> bool:
        """Whether a formula about `@result` and the named dice is above 0."""
        return value_of(formula, (*self.groups, (RESULT, Group(self.result, (self.result,))))) > 0


class Band(Struct):
    """A named outcome, such as "Success", and the lowest total that gives it.

    A roll lists its bands from the highest. The last one has no `least`.
    """

    name: str
    least: int | None = None
    tone: Tone = "mixed"
    # What the dice must show to give it, whatever their total.
    showing: Showing | None = None
    # A formula that must be above 0 as well. It can use `@result` and the names of the dice.
    only_if: str = ""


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
    # Other dice that are thrown with these. The bands then go by a score, and not by the total.
    named: NamedDice | None = None

    @property
    def hidden_part(self) -> Hiding:
        """How much of the roll is hidden from players, because its dice or its modifiers depend on a secret."""
        against_secret: Hiding = "margin" if self.versus and self.versus.hidden_part else ""
        return most_hidden(self.hides, against_secret, *[mod.hides for mod in self.mods])

    @property
    def hides_odds(self) -> bool:
        """Whether its odds would reveal a secret to players."""
        return self.veiled or bool(self.hidden_part)

    @property
    def is_for_an_amount(self) -> bool:
        """Whether every fall of the dice is in one band, as with damage, so that only the number is of interest."""
        return len(self.bands) == 1 and self.bands[0].least is None and not (self.bands[0].showing or self.fumble)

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
        return "d" in self.dice.lower() or bool(self.added_dice or self.other_dice)

    @property
    def other_dice(self) -> list[tuple[str, str]]:
        """The name and the dice of each other set of named dice, unless it has come to no dice."""
        return [(name, dice) for name, dice in (self.named.others if self.named else ()) if "d" in dice.lower()]

    def result(self, total: int) -> int:
        """Return the number that is compared with the bands, which is the total unless the roll has a `mark`.

        With one, it is how far the total is over the mark, or with `is_under`, how far under.
        """
        return total if self.mark is None else self.mark - total if self.is_under else total - self.mark

    def showings(self) -> tuple[Showing, ...]:
        """Return the patterns of faces that its bands look for, and that its dice can show."""
        return tuple(band.showing for band in self.bands if band.showing and self.can_show(band.showing))

    def can_show(self, showing: Showing) -> bool:
        """Whether a pattern counts on this roll. The dice that stand in for an empty pool never count as matching."""
        return showing.alike == 1 or not self.is_empty

    def band(self, fall: Fall) -> Band | None:
        """Return the band that a roll falls in, or None if none fits.

        The dice's lowest total gives the `fumble`. Otherwise this takes the first band whose `only_if` is met, and
        whose pattern is shown or, if it has none, whose `least` is reached.
        """
        if self.fumble and fall.natural == extremes(self.dice)[0]:
            return self.fumble
        for band in self.bands:
            fits = band.showing in fall.shown if band.showing else band.least is None or fall.result >= band.least
            if fits and (not band.only_if or fall.meets(band.only_if)):
                return band
        return None

    def place_of(self, outcome: "Outcome") -> int:
        """Return the index of an outcome's band in `bands`, or 0 if the outcome names none, as for an amount.

        Raises `ValueError` if it names another band, as a `fumble` can.
        """
        return [one.name for one in self.bands].index(outcome.band) if outcome.band else 0

    def groups_in(self, outcome: "Outcome") -> Groups:
        """Return how each set of named dice fell in an outcome of this roll, or () if it has no named dice."""
        if not (named := self.named):
            return ()
        others = (named.group_of(one.label, one.total, one.dice) for one in outcome.named)
        return named.group_of(named.first, outcome.total, outcome.dice), *others

    def judge(self, outcome: "Outcome", opposing: "Outcome | None" = None) -> None:
        """Set an outcome's score, margin, band, tone and verdict, in place. `opposing` is the outcome of `versus`.

        A roll for an amount, or on a `table`, gets no band. Its verdict is the number, or the table's entry.
        """
        natural, groups = outcome.total - sum(mod.value for mod in outcome.mods), self.groups_in(outcome)
        outcome.score = value_of(self.named.score, groups) if self.named else None
        result = outcome.counts_as
        if opposing:
            result = outcome.margin = result - opposing.total
        if self.mark is not None:
            result = self.result(result)
            outcome.margin = None if self.veiled else result
        shown = tuple(one for one in self.showings() if one.is_among(outcome.dice))
        if self.is_for_an_amount:
            outcome.tone = self.bands[0].tone
            outcome.verdict = "" if self.veiled else str(result).replace("-", "−")
        elif band := self.band(Fall(natural, result, shown, groups)):
            outcome.band = outcome.verdict = band.name
            outcome.tone = band.tone
        elif self.table:
            outcome.verdict = self.table[natural - 1]

    def chances(self) -> list[Chance]:
        """Return the chance of each band, and of the `fumble`. It is estimated if the exact chance would take too long.

        A roll for an amount gets the chances of a few ranges of numbers instead. If any band has a condition,
        impossible bands are left out. Match the results to bands by name, since their order can differ.
        """
        if self.is_for_an_amount:
            return _in_ranges(self.results())
        outcomes, falls = [*self.bands, *([self.fumble] if self.fumble else [])], self._falls()
        shares = {band.name: Fraction(0) for band in outcomes}
        for fall, chance in falls.chances.items():
            if band := self.band(fall):
                shares[band.name] += chance
        tones = {band.name: band.tone for band in outcomes}
        found = [
            Chance(name, tones[name], float(share), str(share) if falls.is_exact else "")
            for name, share in shares.items()
        ]
        if has_conditions := any(band.only_if for band in self.bands):
            found = [one for one in found if one.chance]
        # Bands that go by the faces or by a condition are read first, whether they are the best or the worst.
        is_unordered = has_conditions or self.showings()
        return sorted(found, key=lambda one: get_args(Tone).index(one.tone)) if is_unordered else found

    def best_results(self) -> dict[str, int]:
        """Return the highest result that each band can have, by its name. Impossible bands are left out.

        If the odds are only estimated, a band that no sample reached is given its `least`, or 0.
        """
        best: dict[str, int] = {}
        falls = self._falls()
        for fall in falls.chances:
            if band := self.band(fall):
                best[band.name] = max(fall.result, best.get(band.name, fall.result))
        # Samples can miss a rare band.
        return best if falls.is_exact else {band.name: band.least or 0 for band in self.bands} | best

    def falls(self) -> list[tuple[int, Fall, Fraction]]:
        """Return each way in which the roll can come out, with the index of its band and its chance.

        Those that are in none of `bands`, such as a `fumble`, are left out, so the chances may add up to less than 1.
        """
        banded = ((self.band(fall), fall, chance) for fall, chance in self._falls().chances.items())
        return [(self.bands.index(band), fall, chance) for band, fall, chance in banded if band in self.bands and band]

    def results(self) -> Spread[int]:
        """Return the distribution of the number that is compared with the bands.

        For a `chain`, it is right only up to the top band's `least`, and higher results are lumped together.
        """
        return self._falls().mapped(lambda fall: fall.result)

    def extreme_groups(self) -> list[Groups]:
        """Return how the named dice fall when all are at their lowest, and when all are at their highest.

        For a roll with no named dice, the list has just one item, which is empty.
        """
        if not (named := self.named):
            return [()]
        spreads = {named.first: self._first_group(named).mapped(lambda fall: fall[0])}
        spreads |= {name: named.spread(name, dice) for name, dice in named.others}
        return [
            tuple(
                (name, end(one.chances, key=lambda group: (group.total, group.each))) for name, one in spreads.items()
            )
            for end in (min, max)
        ]

    def _first_group(self, named: NamedDice) -> Spread[tuple[Group, tuple[Showing, ...]]]:
        """Return the joint distribution of the roll's own dice, with their modifiers, and of the patterns shown."""
        showings, is_by_die = self.showings(), named.first in named.by_die
        if showings or is_by_die:
            own = _spread_by_faces(self.dice, showings, with_kept=is_by_die)
        else:
            own = totals_of(self.dice).mapped(lambda total: (total, (), ()))
        added, bonus = sum_of(tuple(self.added_dice), ()), self.bonus
        return own.combined(added, lambda one, more: (named.group(named.first, one[0] + bonus + more, one[2]), one[1]))

    def _named_falls(self, named: NamedDice) -> Spread[Fall]:
        """Return the distribution of the ways in which a roll of named dice can come out."""
        formulas = [named.score, *(band.only_if for band in self.bands if band.only_if)]
        first = merged_for(formulas, named.first, self._first_group(named))
        falls = first.mapped(lambda one: Fall(0, 0, one[1], ((named.first, one[0]),)))
        for name, dice in named.others:
            other = merged_for(formulas, name, named.spread(name, dice).mapped(partial(_with_name, name)))
            falls = falls.combined(other, lambda fall, one: fall._replace(groups=(*fall.groups, (one[1], one[0]))))
        return falls.mapped(lambda fall: fall._replace(result=self.result(value_of(named.score, fall.groups))))

    def _falls(self) -> Spread[Fall]:
        """Return the distribution of the ways in which the roll can come out."""
        if self.named:
            return self._named_falls(self.named)
        versus = self.versus or Roll(label="", dice="")
        others = sum_of(tuple(self.added_dice), tuple(versus.added_dice), versus.dice)
        bonus = self.bonus - versus.bonus
        if showings := self.showings():
            own = _spread_by_faces(self.dice, showings)
        else:
            naturals = self._naturals(bonus + min(others.chances))
            own = Spread({(natural, (), ()): chance for natural, chance in naturals.chances.items()}, naturals.is_exact)
        return own.combined(others, lambda fall, more: Fall(fall[0], self.result(fall[0] + bonus + more), fall[1]))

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
        # The first throw is always followed, since it can be a fumble however much is added.
        enough = max(1, max((band.least or 0 for band in self.bands), default=0) - least_added)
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
    # For a roll of named dice: the other sets, each with its name as its label, and the score that they all make.
    named: list["Outcome"] = []
    score: int | None = None

    @property
    def counts_as(self) -> int:
        """The score of a roll of named dice, or the total of any other."""
        return self.total if self.score is None else self.score

    @property
    def has_total(self) -> bool:
        """Whether this copy has the total. The players' copy of a roll that depends on a secret does not."""
        return bool(self.expression) or not self.hides

    def for_players(self) -> "Outcome":
        """Return a copy without the numbers that `hides` keeps from players. Call it only if `hides` is set.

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
            named=[structs.replace(one, hides=self.hides).for_players() for one in self.named] if dice else [],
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
def _spread_by_faces(
    dice: str, showings: tuple[Showing, ...], *, with_kept: bool = False
) -> Spread[tuple[int, tuple[Showing, ...], tuple[int, ...]]]:
    """Return the joint distribution of some dice's total, the `showings` that they show, and their kept faces.

    Unless `with_kept` is set, the kept faces are always an empty tuple. It may be estimated.
    """
    return by_faces(
        dice, lambda hand: (hand.total, tuple(one for one in showings if one.is_in(hand)), hand.kept * with_kept)
    )


def _in_ranges(spread: Spread[int]) -> list[Chance]:
    """Return the chances of a few ranges of equal width, from the highest down, that cover a distribution."""
    least, most = min(spread.chances), max(spread.chances)
    width, chances = -((least - most - 1) // _MOST_RANGES), []
    for start in reversed(range(least, most + 1, width)):
        end = min(most, start + width - 1)
        share = sum((chance for one, chance in spread.chances.items() if start <= one <= end), Fraction(0))
        name = (f"{start} to {end}" if end > start else str(start)).replace("-", "−")
        chances.append(Chance(name, "mixed", float(share), str(share) if spread.is_exact else ""))
    return chances


def _with_name(name: str, group: Group) -> tuple[Group, str]:
    """Return the pair of `group` and `name`, in that order."""
    return group, name


@lru_cache(maxsize=512)
def extremes(dice: str) -> tuple[int, int]:
    """Return the lowest and the highest total of one term of dice, such as 2 and 12 for "3d6kh2".

    Modifiers other than keep and drop are ignored. Anything but a single term, such as "2d6+1", fails an assertion.
    """
    term = parse(dice)[0].term
    assert isinstance(term, Dice)
    kept = range(term.count)
    for modifier in term.modifiers:
        kept = kept[modifier.span(len(kept))] if isinstance(modifier, Keep) else kept
    return len(kept) * term.low, len(kept) * term.high
