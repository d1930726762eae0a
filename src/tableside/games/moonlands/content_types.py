"""What a Moonlands pack can hold, and what each thing costs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import ceil
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from tableside.engine.library import Content, Library, Name, Portrayed, Prop
from tableside.engine.text import counted, fold, nearest, signed
from tableside.games.moonlands.ladder import word
from tableside.kit.move_types import Description, OwnMove, Words

Region = Literal["Arderial", "Bograth", "Cald", "Core", "Naroom", "Orothe", "Paradwyn", "Underneath", "Weave"]
REGIONS: tuple[Region, ...] = (
    "Arderial",
    "Bograth",
    "Cald",
    "Core",
    "Naroom",
    "Orothe",
    "Paradwyn",
    "Underneath",
    "Weave",
)
Effect = Literal["harm", "restore", "shield", "aspect", "move", "barrier", "words"]
EFFECTS: dict[Effect, str] = {
    "harm": "Harm",
    "restore": "Restore",
    "shield": "Shield",
    "aspect": "Place an Aspect",
    "move": "Move someone",
    "barrier": "Raise a barrier",
    "words": "An effect in words",
}
# Each rank's cost, and what it does. Any other name is an ability for barriers to ask for, at 1 point.
POWERS = {
    "Claws": (1, "+1 stress on a hit"),
    "Toughness": (1, "1 armor"),
    "Ranged attack": (1, "1 Zone of range"),
    "Speed": (1, "1 more Zone a turn"),
    "Energize": (2, "recovers 1 stress a turn"),
    "Flight": (1, "can go above"),
    "Swimming": (1, "crosses water"),
}
MOST_FROM_GEAR = 2

Points = Annotated[int, Meta(ge=1, le=20)]
Rank = Annotated[int, Meta(ge=0, le=12)]
Ranks = dict[str, Rank]


def rank_in(ranks: Mapping[str, int], name: str) -> int:
    """The rank under a name, in any letter case, or 0."""
    if name in ranks:
        return ranks[name]
    name = name.casefold()
    for key, rank in ranks.items():
        if key.casefold() == name:
            return rank
    return 0


def power_cost(powers: Mapping[str, int]) -> int:
    """The points that some ranks of powers cost. A power of one's own costs 1 a rank."""
    costs = {name: cost for name, (cost, _) in POWERS.items()}
    return sum(rank * (rank_in(costs, name) or 1) for name, rank in powers.items())


def ranks_in_words(ranks: Mapping[str, int]) -> str:
    """Ranks as a list, the highest first, leaving out any at 0."""
    return ", ".join(f"{name} {rank}" for name, rank in sorted(ranks.items(), key=lambda pair: -pair[1]) if rank)


def shape_fault(skills: Mapping[str, int]) -> str | None:
    """Why skills do not stand in a pyramid, each rank on at least as many below, or None."""
    counts = Counter(skills.values())
    for rank in range(max(counts, default=0), 1, -1):
        if counts[rank] > counts[rank - 1]:
            have = f"{counts[rank]} {word(rank)}, but {counts[rank - 1] or 'no'} {word(rank - 1)}"
            return f"You have {have}. Each rank needs at least as many skills on the rank below."
    return None


class Skill(Content, kw_only=True):
    """A skill that anyone can have a rank in."""

    text: Words = ""

    def summary(self) -> str:
        return self.text


class _Skilled(Portrayed, kw_only=True):
    text: Description = ""
    skills: Ranks = {}

    def faults(self, library: Library) -> Iterable[str]:
        return library.unknown(Skill, self.skills, "skills")


def _power_faults(powers: Iterable[str]) -> Iterable[str]:
    """A fault for each power whose name is nearly one of ours. Any other name is allowed."""
    for name in powers:
        if fold(name) not in map(fold, POWERS) and (hint := nearest(name, POWERS)).startswith("Did"):
            yield f"powers: “{name}” is not known. {hint}"


class Creature(_Skilled, kw_only=True):
    """A Dream Creature, as its Ring describes it."""

    aspect: Name
    region: Region
    energy: Points
    powers: Ranks = {}
    blocks: bool = True

    @property
    def points(self) -> int:
        """What its Ring costs in power points."""
        return self.energy

    @property
    def points_spent(self) -> int:
        """The points that its skills and powers take up."""
        return ceil(sum(self.skills.values()) / 3) + power_cost(self.powers)

    def faults(self, library: Library) -> Iterable[str]:
        yield from super().faults(library)
        yield from _power_faults(self.powers)
        if self.points_spent > self.energy:
            yield f"Its skills and powers cost {self.points_spent} points, and its Ring has {self.energy}."

    def summary(self) -> str:
        parts = [f"{self.region}, Energy {self.energy}", ranks_in_words(self.skills), ranks_in_words(self.powers)]
        return ". ".join(filter(None, [*parts, "" if self.blocks else "Does not Block"]))


class Spell(Content, kw_only=True):
    """A spell. Its points are both its strength and its cost in Energy."""

    text: Words = ""
    # With none, it is nobody's foreign magic.
    region: Region | None = None
    points: Points
    effect: Effect
    range: Annotated[int, Meta(ge=0, le=3)] = 1

    def summary(self) -> str:
        effect = f"{EFFECTS[self.effect]} {self.points}, range {self.range}"
        return f"{self.region or 'Any region'}. {effect}. {self.text}".strip()


class Relic(Content, kw_only=True):
    """A relic, with what it lends whoever holds it."""

    prepared_as: ClassVar[Prop | None] = "loot"

    text: Words = ""
    points: Points
    weapon: Rank = 0
    armor: Rank = 0
    energize: Rank = 0
    skills: Ranks = {}
    powers: Ranks = {}

    @property
    def points_spent(self) -> int:
        """The points that its bonuses take up."""
        return ceil(
            (self.weapon + self.armor + 2 * self.energize + sum(self.skills.values()) + power_cost(self.powers)) / 2
        )

    def faults(self, library: Library) -> Iterable[str]:
        yield from library.unknown(Skill, self.skills, "skills")
        yield from _power_faults(self.powers)
        if self.points_spent > self.points:
            yield f"What it gives costs {self.points_spent} points, and it has {self.points}."

    def summary(self) -> str:
        gifts = {"weapon": self.weapon, "armor": self.armor, "Energize": self.energize} | self.skills
        parts = [f"{name} {signed(bonus)}" for name, bonus in gifts.items() if bonus] + [ranks_in_words(self.powers)]
        gives = ", ".join(filter(None, parts))
        return f"{counted(self.points, 'point')}{': ' + gives if gives else ''}. {self.text}".strip()


class Training(Struct, kw_only=True):
    """Focused Training in one skill."""

    skill: Name
    # With words it is narrow, and gives +2 when they apply. Without, it gives +1 always.
    narrow: Annotated[str, Meta(max_length=100)] = ""

    @property
    def name(self) -> str:
        """The skill and its bonus, as a sheet shows them."""
        return f"{self.skill} +2, {self.narrow}" if self.narrow else f"{self.skill} +1"


class Foe(_Skilled, kw_only=True):
    """An ordinary foe, or a wild Dream Creature."""

    prepared_as: ClassVar[Prop | None] = "foe"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True

    aspects: Annotated[list[Name], Meta(max_length=7)] = []
    energy: Annotated[int, Meta(ge=1, le=99)]
    powers: Ranks = {}
    # A wild Dream Creature is undreamed when its track fills, and not only past it.
    wild: bool = False

    def faults(self, library: Library) -> Iterable[str]:
        yield from super().faults(library)
        yield from _power_faults(self.powers)

    def summary(self) -> str:
        parts = [
            self.text.rstrip("."),
            f"Energy {self.energy}",
            ranks_in_words(self.skills),
            ranks_in_words(self.powers),
        ]
        return ". ".join(filter(None, parts))


class ReadyMagi(_Skilled, kw_only=True):
    """A magi that a player can take as they are, or the Storyteller can use as a rival."""

    prepared_as: ClassVar[Prop | None] = "foe"

    region: Region
    aspects: Annotated[list[Name], Meta(min_length=2, max_length=7)]
    rings: list[Name] = []
    spells: list[Name] = []
    relics: list[Name] = []
    training: list[Training] = []

    def faults(self, library: Library) -> Iterable[str]:
        yield from super().faults(library)
        yield from library.unknown(Creature, self.rings, "rings")
        yield from library.unknown(Spell, self.spells, "spells")
        yield from library.unknown(Relic, self.relics, "relics")
        yield from library.unknown(Skill, (one.skill for one in self.training), "training")
        yield from filter(None, [None if self.is_foe else shape_fault(self.skills)])

    def summary(self) -> str:
        concept = self.aspects[0] if self.aspects else "A magi"
        return f"{concept}, of {self.region}. {', '.join([*self.rings, *self.spells, *self.relics])}".strip()


class Rival(ReadyMagi, kw_only=True):
    """A magi of the Storyteller's, of whom the players know nothing beforehand."""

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

    between: Annotated[list[Name], Meta(min_length=2, max_length=2)]
    barrier: Annotated[int, Meta(ge=0, le=20)] = 0
    needs: Annotated[str, Meta(max_length=100)] = ""


class Map(Content, kw_only=True):
    """Zones and their borders, ready to lay out."""

    is_secret: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "map"

    zones: Annotated[list[MapZone], Meta(min_length=1, max_length=24)]
    borders: list[MapBorder] = []

    def faults(self, library: Library) -> Iterable[str]:
        names = [zone.name for zone in self.zones]
        pairs = [frozenset(map(fold, border.between)) for border in self.borders]
        if len(set(map(fold, names))) < len(names):
            yield "zones: two have the same name."
        if len(set(pairs)) < len(pairs) or any(len(pair) < 2 for pair in pairs):
            yield "borders: each joins two different Zones, and no two join the same."
        for name in (name for border in self.borders for name in border.between):
            if fold(name) not in map(fold, names):
                yield f"borders: “{name}” is not a Zone of this map. {nearest(name, names)}"

    def summary(self) -> str:
        return ", ".join(zone.name for zone in self.zones)


class Stunt(OwnMove, kw_only=True):
    """A rolled move that a pack adds."""

    def known_stats(self, library: Library) -> Iterable[str]:
        return [skill.name for skill in library.all(Skill)]
