"""A Story as it is stored, and the numbers that follow from a sheet."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from tableside.engine.editing import house_rule
from tableside.engine.library import Content
from tableside.engine.play import Play
from tableside.engine.text import fold, listed_briefly
from tableside.engine.world import Seat, derived
from tableside.games.moonlands.content_types import (
    MOST_FROM_GEAR,
    RANGED,
    Creature,
    Relic,
    Spell,
    Training,
    as_gift,
    rank_in,
)
from tableside.kit.fate import Fated
from tableside.kit.homebrew.holders import Cap, Gauge
from tableside.kit.homebrew.trait_types import Gift, OwnCounter
from tableside.kit.turns import TurnWorld

Severity = Literal["minor", "moderate", "severe", "extreme"]
SEVERITIES: tuple[Severity, ...] = ("minor", "moderate", "severe", "extreme")
STATUSES = {"active": "In play", "out": "Taken out", "conceded": "Conceded", "left": "Not in this scene"}
_OUT = {"out": "is taken out", "conceded": "has conceded", "left": "was left in an earlier scene"}


class HouseRules(Struct, kw_only=True):
    """What each table can settle for itself."""

    skill_points: Annotated[int, house_rule("Skill points", "What a new magi has to spend on skills.", ge=0, le=99)] = (
        20
    )
    skill_cap: Annotated[
        int, house_rule("Highest skill", "No skill of a magi or a creature goes above this.", ge=1, le=8)
    ] = 4
    power_points: Annotated[int, house_rule("Power points", "What a new magi has to spend on powers.", ge=0, le=99)] = (
        15
    )
    refresh: Annotated[
        int, house_rule("Refresh", "A new magi's Fate points at the start of each Story.", ge=0, le=20)
    ] = 3
    energy: Annotated[int, house_rule("Energy", "The length of a magi's track, before powers.", ge=1, le=50)] = 10
    energize: Annotated[
        int, house_rule("Energize", "The stress that a magi recovers each turn, before powers.", ge=0, le=50)
    ] = 4
    scene_clears_energy: Annotated[
        bool, house_rule("A scene clears stress", "Without this, only Energizing, a rest or a new Story does.")
    ] = True
    surcharge: Annotated[
        int, house_rule("Regional surcharge", "The extra Energy for another region's creature or spell.", ge=0, le=20)
    ] = 1
    minor: Annotated[int, house_rule("Minor consequence", "The stress that it absorbs.", ge=1, le=50)] = 2
    moderate: Annotated[int, house_rule("Moderate consequence", "The stress that it absorbs.", ge=1, le=50)] = 4
    severe: Annotated[int, house_rule("Severe consequence", "The stress that it absorbs.", ge=1, le=50)] = 6
    extreme: Annotated[int, house_rule("Extreme consequence", "The stress that it absorbs.", ge=1, le=50)] = 8
    ties_succeed: Annotated[
        bool, house_rule("Ties succeed", "A Challenge that equals its difficulty succeeds.", games_own=True)
    ] = False
    approve_tags: Annotated[bool, house_rule("Tags need a yes", "A player's tags wait for the Storyteller.")] = False
    max_tags: Annotated[
        int, house_rule("Most tags", "How many one Challenge can have. 0 is no limit.", ge=0, le=20)
    ] = 0
    free_tag_each: Annotated[
        bool,
        house_rule("A free tag each", "Every character, and not only the first, tags an Aspect free once a Story."),
    ] = False
    tag_after_roll: Annotated[
        bool, house_rule("Tag after the roll", "Each side is asked for more tags once the dice have fallen.")
    ] = False
    free_order: Annotated[bool, house_rule("Free order", "Everyone acts in any order within an Exchange.")] = False
    block_stops_spells: Annotated[
        bool, house_rule("Blocks stop spells", "A Block guards against harmful spells too.")
    ] = True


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

    def at_work(self) -> Gift:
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
    stress: Annotated[int, Meta(title="Stress", ge=0)] = 0
    energy: Annotated[
        int, Meta(title="Energy", description="For a magi, what powers add to the usual track.", ge=0)
    ] = 0
    energize: Annotated[int, Meta(title="Extra Energize", ge=0)] = 0
    refresh: Annotated[int, Meta(title="Refresh", ge=0)] = 0
    skill_points: Annotated[int, Meta(title="Unspent skill points", ge=0)] = 0
    power_points: Annotated[int, Meta(title="Unspent power points", ge=0)] = 0
    status: Annotated[
        Literal["active", "out", "conceded", "left"], Meta(title="Status", extra={"options": STATUSES})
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

    def carriers(self) -> Iterable[Gift]:
        relics = self.working_relics
        if any(relic.charges for relic in relics):
            # Of those that would offer the same thing, one that has a charge left is drawn on.
            relics.sort(key=lambda relic: relic.counts.get(relic.charges_name) == 0)
            first = {relic.name: relic for relic in reversed(relics)}
            relics = [relic for relic in relics if not relic.charges or first[relic.name] is relic]
        return [*(relic.at_work() for relic in relics), *map(as_gift, self.training)]

    def idle_gauges(self) -> Iterable[Gauge]:
        return [self.gauge_of(one, relic.counts) for relic in self.relics for one in relic.at_work().carried.counters]

    def copies(self) -> Iterable[Content]:
        return [*super().copies(), *self.rings, *self.spells, *self.relics]

    def own_numbers(self) -> dict[str, int]:
        return self.skills | {"Stress": self.stress, "Fate": self.fate}

    def total(self, skill: str) -> int:
        """A skill's rank with what is always added to it."""
        return self.rank(skill) + self.added(skill)

    def totals(self, skills: Iterable[str]) -> dict[str, int]:
        """The `total` of each of some skills, the best first."""
        added = self.standing()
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


class Zone(Struct, kw_only=True):
    """A place on the scene's map."""

    id: str
    name: str
    height: int = 0
    aspects: list[Aspect] = []


class Border(Struct, kw_only=True):
    """The way between two Zones, with any barrier, and any power that it needs."""

    id: str
    zones: tuple[str, str]
    barrier: int = 0
    needs: str = ""


class Story(TurnWorld[Being], kw_only=True):
    """The whole state of a Moonlands table."""

    hero_name: ClassVar[str] = "magi"
    round_name: ClassVar[str] = "Exchange"
    fight_name: ClassVar[str] = "conflict"
    scene_fields: ClassVar[tuple[str, ...]] = (
        *TurnWorld.scene_fields,
        *("aspects", "zones", "borders", "dropped", "fate_unseen"),
    )

    house_rules: HouseRules = field(default_factory=HouseRules)
    storyteller: Fated = field(default_factory=lambda: Fated(name="The Storyteller"))
    # The Storyteller's points when they were last counted, and what they have gained or lost in this scene in private.
    fate_counted: int = 0
    fate_unseen: int = 0
    story: int = 1
    aspects: list[Aspect] = []
    # For each Aspect, the sides that have tagged it in this Story.
    tagged: dict[str, list[str]] = {}
    zones: list[Zone] = []
    borders: list[Border] = []
    dropped: list[HeldRelic] = []

    def leader(self, character: Being) -> Being:
        """A creature's magi, or anyone else themselves."""
        return self.find(character.magi) or character if character.magi else character

    def duel_side(self, character: Being) -> str:
        return character.side

    def why_out(self, character: Being) -> str | None:
        if character.is_active:
            return None
        back = ", and is back in play when the next scene starts" if character.hero else ""
        return f"{character.name} {_OUT[character.status]}{back}."

    def is_behind(self, character: Being) -> bool:
        return character.behind is not None

    def player_of(self, character: Being) -> str | None:
        return super().player_of(self.leader(character))

    def plays(self, seat: Seat, character: Being) -> bool:
        return super().plays(seat, self.leader(character))

    def magi(self) -> list[Being]:
        """Every magi, rivals included."""
        return [being for being in self.characters if being.kind == "magi"]

    def creatures_of(self, magi: Being) -> Sequence[Being]:
        """A magi's summoned creatures."""
        return self._creatures().get(magi.id, ())

    @derived
    def _creatures(self) -> dict[str, list[Being]]:
        creatures = defaultdict(list)
        for being in self.characters:
            if being.magi:
                creatures[being.magi].append(being)
        return creatures

    def purse(self, being: Being) -> Fated:
        """Whose Fate points pay for someone."""
        leader = self.leader(being)
        return leader if leader.hero else self.storyteller

    def count_fate(self) -> None:
        """Put any change in the Storyteller's points down to this scene."""
        change, self.fate_counted = self.storyteller.fate - self.fate_counted, self.storyteller.fate
        self.fate_unseen = self.fate_unseen + change if self.is_private else 0

    def fate_in_sight(self) -> int:
        """The Storyteller's points as this scene knows them, which is without what private scenes have done to them."""
        return max(0, self.storyteller.fate - sum(other.fate_unseen for other in self._elsewhere if other.is_private))

    def known_fate(self, being: Being) -> int:
        """The points in someone's purse, as this scene knows them."""
        purse = self.purse(being)
        return self.fate_in_sight() if purse is self.storyteller else purse.fate

    def set_storytellers_fate(self, points: int) -> None:
        """Give the Storyteller a number of points, which this scene then knows to be the true one."""
        if not self.is_private:
            for other in self._elsewhere:
                other.fate_unseen = 0
        self.storyteller.fate = points

    def is_party(self, character: Being) -> bool:
        return self.leader(character).hero

    def capacity(self, being: Being) -> int:
        """The length of someone's stress track."""
        return max(0, being.energy + self.house_rules.energy * (being.kind == "magi") + being.added("Energy"))

    def energize_rate(self, being: Being) -> int:
        """The stress that someone recovers at the start of their turn."""
        own = self.house_rules.energize * (being.kind == "magi") + being.energize + being.power("Energize")
        return max(0, own + being.added("Energize"))

    def absorbs(self, *severities: Severity) -> int:
        """The stress that some consequences absorb."""
        return sum(getattr(self.house_rules, severity) for severity in severities)

    def cost(self, magi: Being, magic: Creature | Spell) -> int:
        """The Energy to summon a creature or cast a spell: more if its region is not theirs, nor has adopted them."""
        return magic.points + self.house_rules.surcharge * (magic.region not in (None, magi.region, *magi.adopted))

    def numbers_of(self, holder: Being) -> dict[str, int]:
        # A skill in which they have no rank may still have a bonus. A trait's name stands for the trait.
        held = {fold(gift.name) for gift in holder.gifts()}
        skills = holder.totals([*(name for name in holder.standing() if name not in held), *holder.skills])
        values = {"Armor": holder.armor, "Energize": self.energize_rate(holder), "Energy": self.energy_left(holder)}
        return holder.own_numbers() | skills | values

    def worth(self, holder: Being, stat: str) -> int:
        return holder.total(stat)

    def loose_copies(self) -> Iterable[Content]:
        return self.dropped

    def energy_left(self, being: Being) -> int:
        """The room on someone's stress track, which is what they have to spend or to lose."""
        return self.capacity(being) - being.stress

    def energy_in_words(self, being: Being) -> str:
        """What someone has left, as the log says it."""
        return f"{self.energy_left(being) or 'no'} Energy left"

    def blockers(self, magi: Being) -> list[Being]:
        """The creatures that Block for a magi in their Zone."""
        return [one for one in self.creatures_of(magi) if one.blocks and one.zone == magi.zone and not one.is_hidden]

    @property
    def round(self) -> int:
        """The number of the present Exchange, or 0 outside a conflict."""
        return self.turns.round if self.turns else 0

    def is_able(self, character: Being) -> bool:
        return character.is_active

    def acts_with(self, character: Being) -> str:
        if self.house_rules.free_order:
            return "everyone"
        return character.side if self.leader(character).kind == "magi" else "foes"

    def begin_turn(self, play: Play[Any], character: Being) -> None:
        character.moved = 0
        for ring in character.rings:
            ring.resting = False
        if recovered := min(character.stress, self.energize_rate(character)):
            character.stress -= recovered
            play.note(
                character,
                f"{character.name} Energizes {recovered}: {self.energy_in_words(character)}.",
            )
        # In a free order every turn begins at once, and a ward made late in one Exchange would guard against nothing.
        if not self.house_rules.free_order:
            self._lapse_wards(character)

    def end_turn(self, character: Being) -> None:
        super().end_turn(character)
        self._lapse_wards(character)

    def _lapse_wards(self, maker: Being) -> None:
        for being in self.characters:
            if being.wards:
                being.wards = [ward for ward in being.wards if ward.maker != maker.id or ward.round >= self.round]

    def keep_sides_together(self) -> None:
        """Put creatures after their magi in the order, and drop the wards of those who are out of play."""
        if self.turns:
            leaders = [being for being in self.fighters() if not being.magi]
            creatures = self._creatures()
            sides = ([leader, *creatures.get(leader.id, ())] for leader in leaders)
            self.turns.order = [being.id for side in sides for being in side if not being.is_hidden]
        makers = {being.id for being in self.in_play()}
        for being in self.characters:
            if being.wards:
                being.wards = [ward for ward in being.wards if ward.maker in makers]

    def end_fight(self, play: Play[Any]) -> None:
        for being in self.characters:
            being.leave_conflict()
        super().end_fight(play)

    def company(self, leaving: Sequence[Being]) -> list[Being]:
        """A magi and their creatures keep together."""
        sides = {being.side for being in leaving}
        return [being for being in self.characters if being.side in sides]

    def see_off(self, play: Play[Any], leaving: Sequence[Being], destination: Self) -> None:
        """They keep their stress and their creatures, since for them no scene has ended."""
        for being in leaving:
            being.leave_conflict()
            being.zone, being.status = None, "active" if being.status == "left" else being.status

    def changed_by_joining(self, other: Self) -> list[str]:
        names = listed_briefly([zone.name for zone in other.zones])
        lost = [f"One map goes, with its Aspects: {names}."] if self.zones and other.zones else []
        return [*super().changed_by_joining(other), *lost]

    def lost_by_closing(self) -> list[str]:
        return [relic.name for relic in self.dropped]

    def take_in(self, play: Play[Any], other: Self) -> None:
        """The other scene's map is taken only if this one has none."""
        if not self.zones:
            self.zones, self.borders = other.zones, other.borders
        self.aspects += other.aspects
        self.dropped += other.dropped
        self.fate_unseen += other.fate_unseen
        # A ward lasts by the number of its Exchange, which may now be another.
        ahead = other.round - self.round if self.turns else 0
        for ward in (ward for being in other.characters for ward in being.wards):
            ward.round -= ahead
        super().take_in(play, other)

    def outlasts_scene(self, character: Being) -> bool:
        return character.kind == "magi" or super().outlasts_scene(character)
