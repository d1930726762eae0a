"""The types of entry that a Moonlands pack can hold, and what each costs in points."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import ceil
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from tableside.engine.content import Content, Feature, Name, Prop
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Band
from tableside.engine.text import counted, fold, nearest, sentence, true_keys
from tableside.games.moonlands.ladder import word
from tableside.kit.homebrew.effect_types import FATE, NOTHING, Description, Effects, Period, targetless_faults
from tableside.kit.homebrew.effect_wording import effects_in_words
from tableside.kit.homebrew.move_types import Unfound
from tableside.kit.homebrew.pack_terms import ANY, Number, RollKind, UsualRoll, Value, Wording
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.homebrew.trait_types import CharacterTemplate, RuleSource
from tableside.kit.homebrew.wording import RESETS

Effect = Literal["harm", "restore", "shield", "aspect", "move", "barrier", "words"]
EFFECTS: dict[Effect, str] = {
    "harm": "Harm",
    "restore": "Restore",
    "shield": "Shield",
    "aspect": "Place an Aspect",
    "move": "Move someone",
    "barrier": "Raise a barrier",
    "words": "Story effect",
}
# Each standard power's cost per rank and its effect. Any other name is an ability that a border can require.
POWERS = {
    "Claws": (1, "adds 1 stress to a hit"),
    "Toughness": (1, "gives 1 armor"),
    "Ranged attack": (1, "adds 1 Zone of range"),
    "Speed": (1, "moves 1 more Zone each turn"),
    "Energize": (2, "recovers 1 Energy each turn"),
    "Flight": (1, "lets them fly to higher Zones"),
    "Swimming": (1, "lets them cross water"),
}
MOST_FROM_GEAR = 2

Points = Annotated[int, Meta(ge=1, le=20)]
Rank = Annotated[int, Meta(ge=0, le=12)]
Ranks = dict[str, Rank]
Skills = Annotated[Ranks, key(of="stats", one="a skill")]
Powers = Annotated[Ranks, key(one="a power", suggest=list(POWERS))]
RANGED = "Ranged attack"


def rank_in(ranks: Mapping[str, int], name: str) -> int:
    """Return the rank stored under `name`, ignoring case, or 0 if there is none."""
    if name in ranks:
        return ranks[name]
    name = name.casefold()
    for other, rank in ranks.items():
        if other.casefold() == name:
            return rank
    return 0


def is_standard_power(name: str) -> bool:
    """Whether the name is one of `POWERS`, ignoring case."""
    return fold(name) in map(fold, POWERS)


def power_cost(powers: Mapping[str, int]) -> int:
    """Return the total cost in points of these ranks of powers. A custom power costs 1 for each rank."""
    costs = {name: cost for name, (cost, _) in POWERS.items()}
    return sum(rank * (rank_in(costs, name) or 1) for name, rank in powers.items())


def ranks_in_words(ranks: Mapping[str, int]) -> str:
    """Format ranks as "Fists 3, Athletics 1", with the highest first and without any at 0."""
    return ", ".join(f"{name} {rank}" for name, rank in sorted(ranks.items(), key=lambda pair: -pair[1]) if rank)


def pyramid_fault(skills: Mapping[str, int]) -> str | None:
    """Return an error message if any rank above 1 holds more skills than the rank below it, or else None."""
    counts = Counter(skills.values())
    for rank in range(max(counts, default=0), 1, -1):
        if counts[rank] > counts[rank - 1]:
            have = f"{counts[rank]} {word(rank)}, but {counts[rank - 1] or 'no'} {word(rank - 1)}"
            return f"You have {have}. You need at least as many {word(rank - 1)} skills as {word(rank)} ones."
    return None


class Skill(Content, kw_only=True):
    """A skill that anyone can have a rank in."""

    topic: ClassVar[str] = "stats"
    can_be_renamed: ClassVar[bool] = False

    text: Description = ""

    def summary(self) -> str:
        """Return the skill's description as it is."""
        return self.text


class Region(Content, kw_only=True):
    """A land that magi, creatures and spells can be of."""

    topic: ClassVar[str] = "regions"

    text: Description = ""
    apart: Annotated[bool, key("Exclusive: its magi and its creatures work only with each other")] = False

    def summary(self) -> str:
        """Return the region's text, followed by a note if its creatures serve only its own magi."""
        return " ".join(filter(None, [self.text, (self.apart and "Its creatures serve only its own magi.") or ""]))


Home = Annotated[Name, key("Region", of="regions")]


class _Skilled(CharacterTemplate, kw_only=True):
    text: Description = ""
    skills: Skills = {}


def _after_text(text: str, facts: str) -> str:
    """Return an entry's text as a sentence, if it has any, followed by some facts."""
    return f"{sentence(text)} {facts}" if text else facts


def _over_budget(what: str, spent: int, has: str, points: int) -> list[str]:
    """Return a list with one warning if `spent` is more than `points`, or else an empty list.

    `what` and `has` are parts of its sentence, such as "What it gives costs" and "it has".
    """
    return [f"{what} {counted(spent, 'point')}, and {has} {points}."] if spent > points else []


def _power_faults(powers: Iterable[str]) -> Iterable[str]:
    """Yield an error for each name that looks like a misspelled standard power. Any other name is allowed."""
    for name in powers:
        # A misspelling keeps its first letter. Otherwise Climbing would be taken for Swimming.
        alike = [power for power in POWERS if fold(power)[0] == fold(name)[:1]]
        if not is_standard_power(name) and (hint := nearest(name, alike)).startswith("Did"):
            yield f"powers: “{name}” is not known. {hint}"


class Creature(_Skilled, kw_only=True):
    """A Dream Creature, as its Ring describes it."""

    topic: ClassVar[str] = "creatures"
    can_be_loot: ClassVar[bool] = True

    aspect: Annotated[Name, key("Aspect")]
    region: Home
    energy: Annotated[Points, key("Energy (also the cost of its Ring)")]
    powers: Powers = {}
    blocks: Annotated[bool, key("It can Block (guard its magi from attacks)")] = True

    @property
    def points(self) -> int:
        """The cost of the creature's Ring in power points, which equals its Energy."""
        return self.energy

    @property
    def points_spent(self) -> int:
        """The points that its skills and powers cost. One point buys 3 ranks of skills."""
        return ceil(sum(self.skills.values()) / 3) + power_cost(self.powers)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the errors in the creature's rules, and one for each power that looks misspelled."""
        yield from super().faults(library)
        yield from _power_faults(self.powers)

    def warnings(self, library: Library) -> Iterable[str]:
        """Return a warning if the creature's skills and powers cost more points than its Energy."""
        return _over_budget("Its skills and powers cost", self.points_spent, "its Ring has", self.energy)

    def summary(self) -> str:
        """Describe the creature's text, region, Energy, skills and powers in one line, and say if it does not Block."""
        skills, powers = ranks_in_words(self.skills), ranks_in_words(self.powers)
        parts = [
            f"From {self.region}, with {self.energy} Energy",
            skills and f"Skills: {skills}",
            powers and f"Powers: {powers}",
        ]
        described = ". ".join(filter(None, [*parts, "" if self.blocks else "Does not Block"]))
        return _after_text(self.text, described)


class SpellEffect(Struct, kw_only=True):
    """One of the things that a spell does."""

    effect: Annotated[Effect, key(options=EFFECTS)]
    strength: Points = 1


class Spell(Content, kw_only=True, omit_defaults=True):
    """A spell. Its points are its cost in Energy, and unless it says otherwise, the strength of its first effect."""

    topic: ClassVar[str] = "spells"
    can_be_loot: ClassVar[bool] = True

    text: Description = ""
    # A spell with no region never costs the regional surcharge.
    region: Annotated[Name | None, key(of="regions", none="Any region")] = None
    points: Annotated[Points, key("Points (its cost in Energy)")]
    effect: Annotated[Effect, key(options=EFFECTS)]
    strength: Annotated[Points | None, key("Strength", "If this is empty, the strength equals the points.")] = None
    range: Annotated[int, Meta(ge=0, le=3), key("Range in Zones")] = 1
    zone: Annotated[bool, key("It affects a whole Zone")] = False
    turns: Annotated[int, Meta(ge=1, le=20), key("Duration in turns")] = 1
    drain: Annotated[bool, key("Its caster recovers 1 Energy for each stress that it deals")] = False
    also: Annotated[list[SpellEffect], Meta(max_length=6), key("Further effects", one="an effect")] = []
    you: Annotated[Effects, key("Extra effects on the caster", one="effects")] = NOTHING
    target: Annotated[Effects, key("Extra effects on each target", one="effects")] = NOTHING

    @property
    def strengths(self) -> dict[Effect, int]:
        """The strength of each of the spell's effects, keyed by effect."""
        return {self.effect: self.strength or self.points, **{one.effect: one.strength for one in self.also}}

    @property
    def points_spent(self) -> int:
        """The points that its effects cost, plus 2 for a whole Zone, 1 for draining and 1 for each extra turn."""
        return sum(self.strengths.values()) + 2 * self.zone + self.drain + self.turns - 1

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for a repeated effect, or for a key such as `drain` or `turns` that its effects cannot use.

        Effects on the caster that need a target are also an error.
        """
        effects = set(self.strengths)
        yield from targetless_faults("you", library, self.you)
        if len(effects) <= len(self.also):
            yield "also: a spell has each effect only once."
        if self.drain and "harm" not in effects:
            yield "drain: only a spell that harms can drain."
        if self.turns > 1 and effects.isdisjoint(("harm", "restore", "shield")):
            yield (
                "turns: only harm, restore and shield can last several turns. "
                "An Aspect or a barrier stays without this."
            )
        if self.zone and effects <= {"barrier", "words"} and not self.target:
            yield "zone: this spell affects no characters. Give it another effect, or effects on its target."

    def warnings(self, library: Library) -> Iterable[str]:
        """Return a warning if the spell's effects cost more than its points."""
        return _over_budget("Its effects cost", self.points_spent, "it has", self.points)

    def summary(self) -> str:
        """Describe the spell's region, effects, range and options in one line, followed by its text."""
        parts = [
            " and ".join(f"{EFFECTS[effect]} {strength}" for effect, strength in self.strengths.items()),
            f"range {self.range}",
            *true_keys(
                {
                    "a whole Zone": self.zone,
                    f"for {self.turns} turns": self.turns > 1,
                    "draining": self.drain,
                    f"{self.points} Energy": self.strengths != {self.effect: self.points},
                }
            ),
        ]
        return f"{self.region or 'Any region'}. {', '.join(parts)}. {self.text}".strip()

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return a sentence each for the spell's custom effects on its caster and on its targets, if it has any."""
        whom = (("the caster", self.you), ("each target", self.target))
        return [effects_in_words(effects, library, name) for name, effects in whom if effects]


def relic_numbers(
    powers: dict[str, int], *, weapon: int = 0, armor: int = 0, energize: int = 0
) -> tuple[dict[str, int], dict[str, int]]:
    """Split a relic's powers in two, and return (bonuses keyed by what they add to, the remaining powers).

    Claws becomes a bonus to melee damage, or to ranged damage if the relic has a range. Toughness becomes a bonus to
    Armor, and Energize to Energize. `weapon`, `armor` and `energize` are added to those three.
    """
    numbers = {
        "ranged damage" if rank_in(powers, RANGED) else "melee damage": (weapon, "Claws"),
        "Armor": (armor, "Toughness"),
        "Energize": (energize, "Energize"),
    }
    added = {on: more + rank_in(powers, power) for on, (more, power) in numbers.items()}
    counted_in = {power.casefold() for _, power in numbers.values()}
    others = {name: rank for name, rank in powers.items() if name.casefold() not in counted_in}
    return {on: add for on, add in added.items() if add}, others


def _worth(bonus: Bonus) -> float:
    """Return the value of a bonus in a relic's budget. Each point in a relic pays for a value of 2.

    The value is the amount added, with 2 for a formula and 2 more for advantage or a swapped stat. It is halved if the
    bonus does not always apply, and counted for each thing that it is on: twice for Energize, and four times for any
    roll.
    """
    add = max(0, bonus.add) if isinstance(bonus.add, int) else 2
    each = (add + 2 * bool(bonus.advantage or bonus.stat)) / (1 if bonus.is_passive and not bonus.needs else 2)
    return each * sum({"Energize": 2, ANY: 4}.get(name, 1) for name in bonus.on)


class Relic(RuleSource, kw_only=True):
    """A relic, with what it lends whoever holds it."""

    topic: ClassVar[str] = "relics"
    can_be_loot: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "loot"
    is_capped: ClassVar[bool] = True

    text: Description = ""
    points: Points
    powers: Powers = {}
    charges: Annotated[
        int,
        Meta(ge=0, le=99),
        key("Charges", "Using one of its moves or optional bonuses spends a charge, unless that has its own cost."),
    ] = 0
    recharge: Annotated[Period | None, key("When the charges come back", options=RESETS, none="Never", use="rare")] = (
        None
    )
    secret: Unfound = False

    @property
    def points_spent(self) -> int:
        """The points that the relic's bonuses and powers cost."""
        return ceil((sum(map(_worth, self.bonuses)) + power_cost(self.powers)) / 2)

    def expanded(self) -> Self:
        """Return a copy in which the powers Claws, Toughness and Energize are replaced by their bonuses."""
        added, powers = relic_numbers(self.powers)
        bonuses = [*(Bonus(on=[on], add=add) for on, add in added.items()), *self.bonuses]
        return structs.replace(self, bonuses=bonuses, powers=powers)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the errors in the relic's rules, for misspelled powers, and for a `recharge` without charges."""
        yield from super().faults(library)
        yield from _power_faults(self.powers)
        if self.recharge and not self.charges:
            yield "recharge: this relic has no charges. Give it some, or leave this out."

    def warnings(self, library: Library) -> Iterable[str]:
        """Return a warning if the relic's bonuses and powers cost more than its points."""
        return _over_budget("Its bonuses and powers cost", self.expanded().points_spent, "it has", self.points)

    def summary(self) -> str:
        """Describe the relic's points, powers and charges in one line, followed by its text."""
        gives = ", ".join(
            filter(None, [ranks_in_words(self.powers), (self.charges and counted(self.charges, "charge")) or ""])
        )
        return f"{counted(self.points, 'point')}{': ' + gives if gives else ''}. {self.text}".strip()


class _Trained(RuleSource):
    """The rule source for Focused Training, whose bonus counts toward the same cap as relics."""

    is_capped: ClassVar[bool] = True


class Training(Struct, kw_only=True, frozen=True):
    """Focused Training in one skill."""

    skill: Annotated[Name, key(of="stats")]
    narrow: Annotated[
        str,
        Meta(max_length=100),
        key("Only when", "With a condition, such as “when climbing”, it gives +2. With none, it always gives +1."),
    ] = ""

    @property
    def name(self) -> str:
        """The text that a sheet shows for it, such as "Archery +1"."""
        return f"{self.skill} +2, {self.narrow}" if self.narrow else f"{self.skill} +1"


@lru_cache(maxsize=1024)
def as_rule_source(training: Training) -> RuleSource:
    """Convert Focused Training to a rule source that gives +1 always, or +2 when its condition applies."""
    bonus = Bonus(on=[training.skill], add=2 if training.narrow else 1, when=training.narrow)
    return _Trained(name="Training", bonuses=[bonus])


class Foe(_Skilled, kw_only=True):
    """An ordinary foe, or a wild Dream Creature."""

    topic: ClassVar[str] = "foes"
    prepared_as: ClassVar[Prop | None] = "foe"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True

    aspects: Annotated[list[Name], Meta(max_length=7)] = []
    energy: Annotated[int, Meta(ge=1, le=99)]
    powers: Powers = {}
    wild: Annotated[
        bool, key("It is a wild Dream Creature", "A wild creature vanishes as soon as it has no Energy left.")
    ] = False

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the errors in the foe's rules, and one for each power that looks misspelled."""
        yield from super().faults(library)
        yield from _power_faults(self.powers)

    def summary(self) -> str:
        """Describe the foe in one line: its text, Energy, skills and powers."""
        parts = [
            f"Energy {self.energy}",
            ranks_in_words(self.skills),
            ranks_in_words(self.powers),
        ]
        return _after_text(self.text, ". ".join(filter(None, parts)))


class ReadyMagi(_Skilled, kw_only=True):
    """A magi that a player can take as they are, or the Storyteller can use as a rival."""

    topic: ClassVar[str] = "magi"
    prepared_as: ClassVar[Prop | None] = "foe"

    region: Home
    aspects: Annotated[list[Name], Meta(min_length=2, max_length=7)]
    rings: Annotated[list[Name], key(of="creatures", repeats=True)] = []
    spells: Annotated[list[Name], key(of="spells")] = []
    relics: Annotated[list[Name], key(of="relics", repeats=True)] = []
    training: Annotated[list[Training], key(one="Training")] = []

    def warnings(self, library: Library) -> Iterable[str]:
        """Return a warning if any rank holds more skills than the rank below it. Rivals are not checked."""
        return filter(None, [None if self.is_foe else pyramid_fault(self.skills)])

    def summary(self) -> str:
        """Describe the magi in one line: their text, first Aspect, region, Rings, spells and relics."""
        concept = self.aspects[0] if self.aspects else "A magi"
        powers = ", ".join([*self.rings, *self.spells, *self.relics])
        return _after_text(self.text, f"{concept}, of {self.region}. {powers}".strip())


class Rival(ReadyMagi, kw_only=True):
    """A magi of the Storyteller's, of whom the players know nothing beforehand."""

    topic: ClassVar[str] = "rivals"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True

    aspects: Annotated[list[Name], Meta(max_length=7)] = []


class MapZone(Struct, kw_only=True):
    """A Zone of a pack's map."""

    name: Name
    height: Annotated[int, Meta(ge=-9, le=9)] = 0
    aspects: list[Name] = []


class MapBorder(Struct, kw_only=True):
    """A border of a pack's map, between two Zones by name."""

    between: Annotated[list[Name], Meta(min_length=2, max_length=2), key("Between these two Zones")]
    barrier: Annotated[int, Meta(ge=0, le=20)] = 0
    needs: Annotated[str, Meta(max_length=100), key("Power needed to cross")] = ""


class Map(Content, kw_only=True):
    """Zones and their borders, ready to lay out."""

    topic: ClassVar[str] = "maps"
    is_secret: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "map"

    zones: Annotated[list[MapZone], Meta(min_length=1, max_length=24), key(one="a Zone")]
    borders: Annotated[list[MapBorder], key(one="a border")] = []

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for repeated Zone names, and for a border that is repeated or lacks two known Zones."""
        names = [zone.name for zone in self.zones]
        pairs = [frozenset(map(fold, border.between)) for border in self.borders]
        if len(set(map(fold, names))) < len(names):
            yield "zones: two have the same name."
        if len(set(pairs)) < len(pairs) or any(len(pair) < 2 for pair in pairs):
            yield "borders: each must join two different Zones, and each pair of Zones can have only one border."
        for name in (name for border in self.borders for name in border.between):
            if fold(name) not in map(fold, names):
                yield f"borders: “{name}” is not a Zone of this map. {nearest(name, names)}"

    def summary(self) -> str:
        """List the names of the map's Zones."""
        return ", ".join(zone.name for zone in self.zones)


_ROLLS = ("Challenge", "Attack", "melee attack", "ranged attack", "Defence", "Summon", "Cast", "Place an Aspect")
TERMS = (
    Feature(name=FATE),
    UsualRoll(
        name="a Fair Challenge",
        dice="4dF",
        scores=(0, 1, 2, 3, 4),
        bands=[Band("Succeeds", 3, "good"), Band("Fails", None, "bad")],
    ),
    Wording(
        harm="take {} stress",
        heal="recover {} Energy",
        labels=("Stress dealt", "Energy recovered", "Fate lost", "Fate gained"),
    ),
    *(RollKind(name=name) for name in (ANY, *_ROLLS, "Define a fact")),
    *(Number(name=f"{kind}damage", is_used=True, is_rolled=True) for kind in ("", "melee ", "ranged ", "spell ")),
    Number(name="Armor", is_used=True),
    *(Number(name=name) for name in ("Energize", "Energy")),
    *(Value(name=name) for name in ("Stress", "Fate", RESULT)),
    *(Value(name=name, is_worked_out=True) for name in ("Armor", "Energize", "Energy")),
)
