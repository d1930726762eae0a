"""The stored form of heroes and NPCs, and of the things on their sheets. The game calls an NPC an outsider."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from tableside.engine.content import Content
from tableside.engine.merging import ADDITIVE
from tableside.engine.world import Character
from tableside.games.fellowship.content_types import (
    MAX_STAT,
    ROLES,
    STATS,
    Advancement,
    Companion,
    FellowshipMove,
    Gear,
    Role,
    Stat,
)
from tableside.kit.homebrew.characters import KitCharacter
from tableside.kit.homebrew.trait_types import RuleSource

HERO_STATUSES = {"active": "In play", "taken_out": "Taken Out", "dead": "Dead"}
OUTSIDER_STATUSES = {"active": "In play", "defeated": "Defeated", "left": "Left the story"}


class Item(Gear, kw_only=True):
    """Gear on a hero's sheet."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    uses: Annotated[int, Meta(title="Uses", ge=0, le=99), ADDITIVE] = 0
    starting_uses: Annotated[int, Meta(title="Starting Uses", ge=0, le=99)] = 0
    found: Annotated[
        bool,
        Meta(title="Found on the way", description="Found Gear is not refilled or replaced when the heroes Recover."),
    ] = False
    lost: Annotated[bool, Meta(title="Lost")] = False
    # The id of the hero who handed it over. It returns to them when the heroes Recover.
    lent_by: str | None = None
    # The id of the community whose Fellowship Move brought it. It is removed when that Move is lost.
    granted_by: str | None = None
    # The current values of the item's counters.
    counts: dict[str, int] = {}

    @property
    def has_uses(self) -> bool:
        """Whether it is Gear that is spent, even if none of its Uses is left."""
        return bool(self.uses or self.starting_uses)

    def follow_entry(self, old: Content, new: Content) -> None:
        """Update the starting Uses after the item's pack entry has changed, unless the GM has edited them.

        If the item has more Uses left than the new number, they are lowered to it.
        """
        if isinstance(old, Gear) and isinstance(new, Gear) and self.starting_uses == old.uses != new.uses:
            self.starting_uses, self.uses = new.uses, min(self.uses, new.uses)


class Bond(Struct):
    """One Bond that a hero holds with another character."""

    id: str
    other: str
    """The id of the character whom the Bond is with."""
    text: str
    away: str = ""
    """What the sheet calls them while they are off stage. It is cleared once everyone can see them again."""


class HeldAdvancement(Advancement, kw_only=True):
    """An Advancement on a hero's sheet, taken or not, with copies of the Gear and the Companion that it brings."""

    taken: bool = False
    brings_gear: Gear | None = None
    brings_companion: Companion | None = None


class StandingOrders(Struct, kw_only=True):
    """A hero's standing order, which answers for them when they take damage."""

    armor_first: bool = False
    mark_order: list[Stat] = []


class Target(Struct):
    """The target of a Move: a character, or a thing with no sheet, such as "the gate". A thing's id starts with "~"."""

    id: str
    name: str

    @property
    def is_thing(self) -> bool:
        """Whether the target is a thing that a player named, and not a character."""
        return self.id.startswith("~")


class Answer(Struct):
    """An answer that a hero got from Look Closely or Speak Softly."""

    name: str
    """The text of the answer, in Markdown. Forms list it and identify it by this field."""
    question: str = ""
    about: Target | None = None
    """The target of the Move that brought the answer."""


class PreviousScene(Struct):
    """What is remembered of an ended scene for a hero who still has a question from it to answer."""

    overlord_present: bool
    # The other heroes have Recovered in the meantime, so this hero will too once they have answered.
    recovers: bool = False


class Hero(KitCharacter, tag="hero", kw_only=True):
    """A player's character."""

    hero: bool = True
    playbook: Annotated[str, Meta(title="Playbook", min_length=1)]
    people: Annotated[str, Meta(title="People")] = ""
    level: Annotated[int, Meta(title="Level", ge=1), ADDITIVE] = 1
    forceful: Annotated[int, Meta(title="Forceful", ge=-9, le=MAX_STAT)] = 0
    agile: Annotated[int, Meta(title="Agile", ge=-9, le=MAX_STAT)] = 0
    insightful: Annotated[int, Meta(title="Insightful", ge=-9, le=MAX_STAT)] = 0
    charming: Annotated[int, Meta(title="Charming", ge=-9, le=MAX_STAT)] = 0
    status: Annotated[
        Literal["active", "taken_out", "dead"], Meta(title="Status", extra={"options": HERO_STATUSES})
    ] = "active"
    has_moved: Annotated[bool, Meta(title="Has made a Move or taken damage this scene, and so cannot Feast")] = False
    is_down: bool = False
    """True once `update_fallen` has reacted to their being Taken Out, so that it reacts only once."""
    behind: PreviousScene | None = None
    """Set while the hero still has a question to answer from a scene that has ended. Otherwise it is None."""
    had_offer: bool = False
    """True once the Overlord has made the hero an offer in this scene. There is at most one in each scene."""
    died_in_session: int | None = None
    marks: list[Stat] = []
    """The stats that damage has marked. A marked stat rolls with Despair."""
    items: list[Item] = []
    bonds: list[Bond] = []
    options: list[HeldAdvancement] = []
    """The Advancements on the hero's list, both those that are taken and those still to come."""
    fellowship_moves: list[FellowshipMove] = []
    """Copies of the Moves that communities have granted them. `update_communities` rebuilds this list."""
    partners: list[str] = []
    """The ids of the heroes with whom they last worked closely in this scene."""
    answers: list[Answer] = []
    """What Look Closely and Speak Softly have told them in this scene."""
    orders: StandingOrders = field(default_factory=StandingOrders)
    """How the hero takes damage without their player being asked."""

    def note_damage(self, outlived: list[str]) -> None:
        """Set `has_moved` because the hero has taken damage, which ends their chance to Feast in this scene.

        `outlived` lists the periods that have ended since the damage's action began. Damage from an ended scene does
        not count for a hero who has already moved on to the next.
        """
        self.has_moved |= "scene" not in outlived or self.behind is not None

    @property
    def unmarked(self) -> list[Stat]:
        """The stats that are not marked."""
        return [stat for stat in STATS if stat not in self.marks]

    @property
    def gear(self) -> list[Item]:
        """The hero's items, except those that are lost."""
        return [item for item in self.items if not item.lost]

    def quantity_of(self, gear: str) -> int:
        """Return the Uses that are left in the named Gear, or for Gear without Uses, the number of items."""
        return sum(item.uses if item.has_uses else 1 for item in self.gear if item.is_called(gear))

    def remove_gear(self, gear: str, quantity: int) -> None:
        """Spend up to `quantity` Uses of the named Gear, or lose that many items if it has no Uses. Nothing is logged.

        A found item is removed for good. The hero's own is marked as lost, until the heroes Recover.
        """
        for item in [one for one in self.gear if one.is_called(gear)]:
            taken = min(quantity, item.uses if item.has_uses else 1)
            quantity -= taken
            if item.has_uses:
                item.uses -= taken
            elif taken and item.found:
                self.items.remove(item)
            elif taken:
                item.lost = True

    def active_rule_sources(self) -> Iterable[RuleSource]:
        """Return the hero's taken Advancements, their Fellowship Moves, and their Gear that has rules and is not lost.

        Gear counts even if it has no Uses left.
        """
        gear = (item for item in self.items if item.has_rules and not item.lost)
        return [*(one for one in self.options if one.taken), *self.fellowship_moves, *gear]

    def copies(self) -> Iterable[Content]:
        """Return the kit's copies of pack entries, plus the hero's Fellowship Moves and items, including lost items."""
        return [*super().copies(), *self.fellowship_moves, *self.items]

    def own_numbers(self) -> dict[str, int]:
        """Return the numbers that formulas can name: the four stats, "Level", and "Marks", the count of marks."""
        return {name: self.score(stat) for stat, name in STATS.items()} | {
            "Level": self.level,
            "Marks": len(self.marks),
        }

    def usable(self, tag: str) -> list[Item]:
        """Return the hero's Gear that has the tag and at least one Use left, and is not lost."""
        return [item for item in self.gear if item.has(tag) and item.uses]

    def score(self, stat: Stat) -> int:
        """Return the stat's value, whether or not it is marked."""
        score: int = getattr(self, stat)
        return score

    def bonds_with(self, other: Character | Target) -> list[Bond]:
        """Return the Bonds that this hero holds with `other`."""
        return [bond for bond in self.bonds if bond.other == other.id]

    def is_mutual_with(self, other: "Hero") -> bool:
        """Whether this hero and `other` each hold a Bond with the other."""
        return bool(self.bonds_with(other) and other.bonds_with(self))


class OutsiderStat(Struct):
    """An NPC's stat. It is a named ability with no number, and cannot be used while it is marked."""

    name: str
    marked: bool = False


class Outsider(KitCharacter, tag="outsider", kw_only=True):
    """An NPC: an enemy, a Companion or a bystander."""

    role: Annotated[Role, Meta(title="Role", extra={"options": ROLES})] = "enemy"
    outclasses: Annotated[bool, Meta(title="Outclasses the heroes")] = False
    status: Annotated[
        Literal["active", "defeated", "left"], Meta(title="Status", extra={"options": OUTSIDER_STATUSES})
    ] = "active"
    stats: list[OutsiderStat] = []
    is_companion: bool = False

    @property
    def unmarked(self) -> list[OutsiderStat]:
        """The stats that are not marked."""
        return [stat for stat in self.stats if not stat.marked]

    def own_numbers(self) -> dict[str, int]:
        """Return the only number that an NPC has: "Marks", which counts their marked stats."""
        return {"Marks": len(self.stats) - len(self.unmarked)}


AnyCharacter = Hero | Outsider
