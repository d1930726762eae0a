"""The stored form of magi, Dream Creatures and foes, and the numbers that are calculated from a sheet."""

from collections.abc import Callable, Iterable
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from tableside.engine.content import Content
from tableside.engine.keys import Topics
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
from tableside.kit.fate import FateCharacter
from tableside.kit.homebrew.characters import Cap
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.trait_types import RuleSource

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
    """A phrase about a character or a place, which can be tagged for a bonus or Compelled as a complication."""

    id: str
    name: str
    # Such as "Trouble", "Minor" or "Nature". An Aspect with no kind is temporary, and ends with the scene.
    kind: str = ""


class Tag(Struct):
    """An Aspect that one character could tag. `where` says whose it is, and `free` that tagging it costs no Fate."""

    id: str
    name: str
    where: str
    free: bool
    # True if it is on the tagger, their surroundings or their opponent. Forms list those first.
    near: bool = True


Ending = Literal["scene", "left", "session", "story"]
"""Something that has ended for a character. "left" is added to "scene" for a foe who is not in the next scene."""


class PostponedEndings(Struct):
    """The endings that are postponed for a character who still has an open action from before them.

    `tags` holds the Aspects that they could tag at that time, which they keep until the action is finished.
    """

    endings: list[Ending]
    tags: list[Tag]


class Ring(Creature, kw_only=True):
    """A Ring on a magi's sheet, with the creature that it summons."""

    id: str = ""
    worn: bool = True
    """Only a Ring that is worn can be summoned from."""
    resting: bool = False
    """True if its creature was undreamed. It cannot be summoned again until the magi's next turn."""


class KnownSpell(Spell, kw_only=True):
    """A spell on a magi's sheet."""

    id: str = ""


class HeldRelic(Relic, kw_only=True):
    """A relic on a sheet, or lying in a Zone."""

    id: str = ""
    disabled: bool = False
    # The id of the Zone where it lies, if it has been dropped.
    zone: str | None = None
    # The current values of the relic's counters, including its charges.
    counts: dict[str, int] = {}

    @property
    def charges_name(self) -> str:
        """The name of the counter that holds the relic's charges."""
        return f"{self.name} charges"

    def with_charges(self) -> RuleSource:
        """Return the relic as a rule source, with its charges turned into a counter.

        Each of its moves and conditional bonuses that has no other cost then costs one charge.
        """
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
    """Temporary protection from a shield spell (`armor`) or a full defence (`defence`).

    `maker` is the id of the character who made it. It ends at the maker's first turn after Exchange number `round`.
    """

    maker: str
    round: int
    armor: int = 0
    defence: int = 0


class Casting(Struct):
    """What a magi has paid for a spell that has not been rolled yet."""

    energy: int = 0
    tags: list[Tag] = []
    """The tags on an area spell. Its rolls share them, so no single roll can give them back."""


class StandingOrders(Struct, kw_only=True):
    """A character's standing orders, which answer for them when they defend or could take a consequence."""

    defend: str = ""
    """"ask", "best" or a skill's name. If it is empty, magi are asked and everyone else uses their best skill."""
    tags: list[str] = []
    """The ids of the Aspects to tag on each defence, as far as the character can pay."""
    ask_for_creatures: bool = False
    """True if the magi's player is asked how their creatures defend."""
    consequences: Literal["when_due", "always", "smallest"] = "when_due"
    """Whether to ask when stress overflows, to ask on every hit, or to take the smallest that is enough unasked."""


class MoonlandsCharacter(FateCharacter, kw_only=True):
    """Any Moonlands character: a magi, a Dream Creature or an ordinary foe.

    For a summoned creature, `magi` and `ring` are the ids of its summoner and of the Ring that it came from. A
    step's stored field `being` holds the id of one of these characters.
    """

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
    """The regions for which they have bought Regional Adaptation, which Regional Adoption requires."""
    adopted: list[str] = []
    """The regions that have adopted them, whose creatures and spells cost no surcharge."""
    orders: StandingOrders = field(default_factory=StandingOrders)
    magi: str | None = None
    ring: str | None = None
    zone: str | None = None
    """The id of the Zone that they are in, or None if there is no map or they are not on it."""
    crossing: tuple[str, int] | None = None
    """The id of a border that they have partly crossed, and the movement that they have spent on it."""
    moved: int = 0
    """The movement that they have spent in this turn."""
    wards: list[Ward] = []
    castings: dict[str, Casting] = {}
    """Their spells that wait for a roll, by the id of that roll's receipt."""
    exposed: bool = False
    """True if the Storyteller has allowed the next attack to get past their creatures' Block."""
    conceding: bool = False
    """True while they have an open offer to concede."""
    consequences_in_conflict: int = 0
    compelled_at: int = 0
    """The number of the log entry in which they were last Compelled. It returns to 0 when they act."""
    behind: PostponedEndings | None = None
    """The ends of scenes, sessions or Stories that wait until their open action is finished, or None."""
    fell_earlier: bool = False
    """True if they were out of play when the previous scene ended, and so are not in this one."""

    @property
    def is_in_scene(self) -> bool:
        """Whether the character is in this scene, even if they have been taken out or have conceded in it."""
        return self.is_active or (self.status in ("out", "conceded") and not self.fell_earlier)

    def rename_game_fields(self, spell: Callable[[Topics, str], str]) -> None:
        """Update the names of the character's home, adapted and adopted regions, after a pack has renamed one.

        `spell` is not magic. It is a function that takes topics and an old name, and returns the current name.
        """
        self.region = spell(("regions",), self.region)
        self.adapted = [spell(("regions",), name) for name in self.adapted]
        self.adopted = [spell(("regions",), name) for name in self.adopted]

    @property
    def is_active(self) -> bool:
        """Whether the character is in play: in the scene, and neither taken out nor conceded."""
        return self.status == "active"

    @property
    def side(self) -> str:
        """The id that a magi shares with their creatures: the summoner's for a creature, and otherwise their own."""
        return self.magi or self.id

    @property
    def fingers(self) -> int:
        """The number of Rings that the character can wear at once."""
        return 10 if self.extra_fingers else 8

    @property
    def working_relics(self) -> list[HeldRelic]:
        """The character's relics that are not disabled."""
        return [relic for relic in self.relics if not relic.disabled]

    def rank(self, skill: str) -> int:
        """Return the character's rank in the skill, without bonuses."""
        return rank_in(self.skills, skill)

    def active_rule_sources(self) -> Iterable[RuleSource]:
        """Return the character's Training, and their relics that are not disabled, with charges turned into counters.

        Among charged relics of the same name, only one is returned, preferably one with a charge left.
        """
        if not (self.relics or self.training):
            return ()
        relics = self.working_relics
        if not any(relic.charges for relic in relics):
            return [*relics, *map(as_rule_source, self.training)]
        relics.sort(key=lambda relic: relic.counts.get(relic.charges_name) == 0)
        first = {relic.name: relic for relic in reversed(relics)}
        relics = [relic for relic in relics if not relic.charges or first[relic.name] is relic]
        return [*(relic.with_charges() for relic in relics), *map(as_rule_source, self.training)]

    def idle_counters(self) -> Iterable[BoundCounter]:
        """Return the counters of all the character's relics, so that disabled and duplicate ones also recharge."""
        return [
            self.bind_counter(one, relic.counts)
            for relic in self.relics
            for one in relic.with_charges().carried.counters
        ]

    def copies(self) -> Iterable[Content]:
        """Return every copy of a pack entry on this sheet, including Rings, spells and relics."""
        return [*super().copies(), *self.rings, *self.spells, *self.relics]

    def own_numbers(self) -> dict[str, int]:
        """Return the character's skill ranks without bonuses, and their "Stress" and "Fate", by name."""
        return self.skills | {"Stress": self.stress, "Fate": self.fate}

    def is_raised_by_bonuses(self, name: str) -> bool:
        """Return True, because in Moonlands a passive bonus always raises the number itself."""
        return True

    def casting(self, receipt: str) -> Casting:
        """Return the record of what was paid for the spell whose roll has this receipt, first adding one if needed."""
        return self.castings.setdefault(self.receipt(receipt).id, Casting())

    def total(self, skill: str) -> int:
        """Return the character's rank in the skill plus their passive bonuses to it."""
        return self.rank(skill) + self.added(skill)

    def totals(self, skills: Iterable[str]) -> dict[str, int]:
        """Return the `total` of each of the skills, keyed by name, with the highest first."""
        added = self.passive_bonuses()
        totals = [(skill, self.rank(skill) + added[fold(skill)]) for skill in skills]
        return dict(sorted(totals, key=lambda pair: -pair[1]))

    def power(self, name: str) -> int:
        """Return the character's rank in a power, such as Speed, plus at most +2 from relics."""
        lent = sum(rank_in(relic.powers, name) for relic in self.working_relics) if self.relics else 0
        return rank_in(self.powers, name) + min(MOST_FROM_GEAR, lent)

    @property
    def reach(self) -> int:
        """How many Zones away the character can shoot.

        Only the best range among their power and their relics counts.
        """
        lent = (min(MOST_FROM_GEAR, rank_in(relic.powers, RANGED)) for relic in self.working_relics)
        return max([rank_in(self.powers, RANGED), *lent])

    def weapon(self, *, shooting: bool) -> int:
        """Return the stress that the character always adds to a ranged attack if `shooting`, or else to a melee one."""
        return self.power("Claws") + self.added("damage", "ranged damage" if shooting else "melee damage")

    @property
    def base_armor(self) -> int:
        """The armor from Toughness and shield spells, without bonuses."""
        return self.power("Toughness") + sum(ward.armor for ward in self.wards)

    @property
    def armor(self) -> int:
        """The total armor, which is subtracted from the stress of each hit."""
        return max(0, self.base_armor + self.added("Armor"))

    def free_slots(self) -> list[Severity]:
        """Return the severities of consequence that the character can still take. Only a magi has any."""
        taken = [aspect.kind.lower() for aspect in self.aspects if aspect.kind != "Extreme"]
        if self.extreme_used:
            taken.append("extreme")
        return [severity for severity in SEVERITIES if severity not in taken] if self.kind == "magi" else []

    def leave_conflict(self) -> None:
        """Clear the state that lasts for one conflict: wards, movement, resting Rings and the count of consequences.

        The count is kept while an offer to concede from an ended scene is open, because it sets the Fate points gained.
        """
        self.wards, self.crossing, self.moved = [], None, 0
        if not (self.conceding and self.behind):
            self.consequences_in_conflict = 0
        for ring in self.rings:
            ring.resting = False
