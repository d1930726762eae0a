"""Magi, creatures and foes as they are stored, and the numbers that follow from a sheet."""

from collections.abc import Callable, Iterable
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from tableside.engine.keys import Topics
from tableside.engine.library import Content
from tableside.engine.merging import ADDITIVE
from tableside.engine.text import fold
from tableside.games.moonlands.content_types import (
    MOST_FROM_GEAR,
    RANGED,
    Creature,
    Relic,
    Spell,
    Training,
    as_rule_source,
    rank_in,
)
from tableside.kit.fate import Fated
from tableside.kit.homebrew.holders import BoundCounter, Cap
from tableside.kit.homebrew.trait_types import OwnCounter, RuleSource

Severity = Literal["minor", "moderate", "severe", "extreme"]
SEVERITIES: tuple[Severity, ...] = ("minor", "moderate", "severe", "extreme")
STATUSES = {
    "active": "In play",
    "out": "Taken out",
    "conceded": "Conceded",
    "left": "Not in this scene",
    "gone": "Out of the story",
}


class Aspect(Struct):
    """A phrase that can be tagged or Compelled."""

    id: str
    name: str
    # Such as "Trouble", "Minor" or "Nature"; one with none was placed there, and ends with the scene.
    kind: str = ""


class Tag(Struct):
    """An Aspect as one character could tag it."""

    id: str
    name: str
    where: str
    free: bool
    # It is theirs, or lies around them, or is on whoever they are dealing with.
    near: bool = True


Ending = Literal["scene", "left", "session", "story"]
"""What can pass for someone. "left" comes with a scene into which a foe does not follow."""


class Behind(Struct):
    """What has ended for everyone else while someone settles an action, and what they could tag until then."""

    endings: list[Ending]
    tags: list[Tag]


class Ring(Creature, kw_only=True):
    """A Ring on a magi's sheet, with the creature that it summons."""

    id: str = ""
    worn: bool = True
    # Its creature was undreamed, and its magi's next turn has not yet come.
    resting: bool = False


class KnownSpell(Spell, kw_only=True):
    """A spell on a magi's sheet."""

    id: str = ""


class HeldRelic(Relic, kw_only=True):
    """A relic on a sheet, or lying in a Zone."""

    id: str = ""
    disabled: bool = False
    # Where it lies, while it is dropped.
    zone: str | None = None
    # The values of the counters that it brings, and of its charges.
    counts: dict[str, int] = {}

    @property
    def charges_name(self) -> str:
        """What the counter of its charges is called."""
        return f"{self.name} charges"

    def at_work(self) -> RuleSource:
        """It as a bringer of rules, with any charges as a counter that its moves and tick boxes cost."""
        if not self.charges:
            return self
        counter = OwnCounter(name=self.charges_name, most=self.charges, start=self.charges, reset=self.recharge)
        cost, carried = {counter.name: 1}, self.carried
        bonuses = [replace(one, cost=one.cost or cost) if one.when else one for one in self.bonuses]
        moves = [replace(one, cost=one.cost or cost) for one in carried.moves]
        return replace(
            self, bonuses=bonuses, carried=replace(carried, moves=moves, counters=[*carried.counters, counter])
        )


class Ward(Struct):
    """A shield or a full defence, which lasts until its maker's next turn."""

    maker: str
    round: int
    armor: int = 0
    defence: int = 0


class Orders(Struct, kw_only=True):
    """Someone's standing orders for defending and for consequences."""

    # "ask", "best", a skill's name, or nothing for what is usual: magi are asked, and others use their best.
    defend: str = ""
    tags: list[str] = []
    ask_for_creatures: bool = False
    consequences: Literal["when_due", "always", "smallest"] = "when_due"


class Being(Fated, kw_only=True):
    """A magi, a Dream Creature or an ordinary foe."""

    cap: ClassVar[Cap] = Cap(MOST_FROM_GEAR, f"relics and Training add at most +{MOST_FROM_GEAR}")

    kind: Literal["magi", "creature", "foe"]
    region: Annotated[str, Meta(title="Region", extra={"of": ("regions",)})] = "Naroom"
    stress: Annotated[int, Meta(title="Stress", description="Lower it to give Energy back.", ge=0), ADDITIVE] = 0
    energy: Annotated[
        int, Meta(title="Length of the Energy track", description="For a magi, only what powers add to it.", ge=0)
    ] = 0
    energize: Annotated[int, Meta(title="Extra Energize", ge=0)] = 0
    refresh: Annotated[int, Meta(title="Refresh", ge=0), ADDITIVE] = 0
    skill_points: Annotated[int, Meta(title="Unspent skill points", ge=0), ADDITIVE] = 0
    power_points: Annotated[int, Meta(title="Unspent power points", ge=0), ADDITIVE] = 0
    status: Annotated[
        Literal["active", "out", "conceded", "left", "gone"], Meta(title="Status", extra={"options": STATUSES})
    ] = "active"
    extra_fingers: Annotated[bool, Meta(title="Extra Fingers")] = False
    extreme_used: Annotated[bool, Meta(title="The Extreme consequence is used")] = False
    blocks: Annotated[bool, Meta(title="Blocks for its magi")] = False
    aspects: list[Aspect] = []
    skills: dict[str, int] = {}
    powers: dict[str, int] = {}
    rings: list[Ring] = []
    spells: list[KnownSpell] = []
    relics: list[HeldRelic] = []
    training: list[Training] = []
    adapted: list[str] = []
    adopted: list[str] = []
    orders: Orders = field(default_factory=Orders)
    magi: str | None = None
    ring: str | None = None
    zone: str | None = None
    # The border that they are part of the way across, and how far.
    crossing: tuple[str, int] | None = None
    moved: int = 0
    wards: list[Ward] = []
    # The Storyteller lets the next attack past their Block.
    exposed: bool = False
    conceding: bool = False
    consequences_in_conflict: int = 0
    # The log entry at which they were last Compelled, until they act.
    compelled_at: int = 0
    behind: Behind | None = None
    # They were out of play when the last scene ended, and so did not come to this one.
    fell_earlier: bool = False

    @property
    def is_in_scene(self) -> bool:
        """Whether they are here, even if they have been taken out or have conceded in this scene."""
        return self.is_active or (self.status in ("out", "conceded") and not self.fell_earlier)

    def rename_own(self, spell: Callable[[Topics, str], str]) -> None:
        """Follow a region that is renamed."""
        self.region = spell(("regions",), self.region)
        self.adapted = [spell(("regions",), name) for name in self.adapted]
        self.adopted = [spell(("regions",), name) for name in self.adopted]

    @property
    def is_active(self) -> bool:
        """Whether they are in the scene, and neither taken out nor conceded."""
        return self.status == "active"

    @property
    def side(self) -> str:
        """The id of their magi, or their own if they have none."""
        return self.magi or self.id

    @property
    def fingers(self) -> int:
        """How many Rings they can wear."""
        return 10 if self.extra_fingers else 8

    @property
    def working_relics(self) -> list[HeldRelic]:
        """Their relics that are not disabled."""
        return [relic for relic in self.relics if not relic.disabled]

    def rank(self, skill: str) -> int:
        """Their own rank in a skill."""
        return rank_in(self.skills, skill)

    def carriers(self) -> Iterable[RuleSource]:
        relics = self.working_relics
        if any(relic.charges for relic in relics):
            # Of those that would offer the same thing, one that has a charge left is drawn on.
            relics.sort(key=lambda relic: relic.counts.get(relic.charges_name) == 0)
            first = {relic.name: relic for relic in reversed(relics)}
            relics = [relic for relic in relics if not relic.charges or first[relic.name] is relic]
        return [*(relic.at_work() for relic in relics), *map(as_rule_source, self.training)]

    def idle_counters(self) -> Iterable[BoundCounter]:
        return [
            self.bind_counter(one, relic.counts) for relic in self.relics for one in relic.at_work().carried.counters
        ]

    def copies(self) -> Iterable[Content]:
        return [*super().copies(), *self.rings, *self.spells, *self.relics]

    def own_numbers(self) -> dict[str, int]:
        return self.skills | {"Stress": self.stress, "Fate": self.fate}

    def is_raised_by_bonuses(self, name: str) -> bool:
        return True

    def total(self, skill: str) -> int:
        """A skill's rank with what is always added to it."""
        return self.rank(skill) + self.added(skill)

    def totals(self, skills: Iterable[str]) -> dict[str, int]:
        """The `total` of each of some skills, the best first."""
        added = self.passive_bonuses()
        totals = [(skill, self.rank(skill) + added[fold(skill)]) for skill in skills]
        return dict(sorted(totals, key=lambda pair: -pair[1]))

    def power(self, name: str) -> int:
        """Their rank in a power, with what relics lend it, up to the cap."""
        lent = sum(rank_in(relic.powers, name) for relic in self.working_relics)
        return rank_in(self.powers, name) + min(MOST_FROM_GEAR, lent)

    @property
    def reach(self) -> int:
        """How many Zones they can shoot: as far as the best of their own power and their relics."""
        lent = (min(MOST_FROM_GEAR, rank_in(relic.powers, RANGED)) for relic in self.working_relics)
        return max([rank_in(self.powers, RANGED), *lent])

    def weapon(self, *, shooting: bool) -> int:
        """What they always add to a shot, or to a blow."""
        return self.power("Claws") + self.added("damage", "ranged damage" if shooting else "melee damage")

    @property
    def bare_armor(self) -> int:
        """Their armor from Toughness and shields, before any bonus."""
        return self.power("Toughness") + sum(ward.armor for ward in self.wards)

    @property
    def armor(self) -> int:
        """What they take off the stress that they are dealt."""
        return max(0, self.bare_armor + self.added("Armor"))

    def free_slots(self) -> list[Severity]:
        """The consequences that they can still take. Only a magi has any."""
        taken = [aspect.kind.lower() for aspect in self.aspects if aspect.kind != "Extreme"]
        if self.extreme_used:
            taken.append("extreme")
        return [severity for severity in SEVERITIES if severity not in taken] if self.kind == "magi" else []

    def leave_conflict(self) -> None:
        """End what holds only in the conflict that they are in."""
        self.wards, self.crossing, self.moved = [], None, 0
        if not (self.conceding and self.behind):
            self.consequences_in_conflict = 0
        for ring in self.rings:
            ring.resting = False
