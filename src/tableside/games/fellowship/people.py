"""Heroes, Companions and enemies as they are stored, with what is on their sheets."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from tableside.engine.library import Content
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
from tableside.kit.homebrew.holders import KitCharacter
from tableside.kit.homebrew.trait_types import RuleSource

HERO_STATUSES = {"active": "In play", "taken_out": "Taken Out", "dead": "Dead"}
OUTSIDER_STATUSES = {"active": "In play", "defeated": "Defeated", "left": "Gone their own way"}


class Item(Gear, kw_only=True):
    """Gear on a hero's sheet."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    uses: Annotated[int, Meta(title="Uses", ge=0, le=99), ADDITIVE] = 0
    starting_uses: Annotated[int, Meta(title="Starting Uses", ge=0, le=99)] = 0
    found: Annotated[bool, Meta(title="Found on the way", description="It does not come back on Recover.")] = False
    lost: Annotated[bool, Meta(title="Lost")] = False
    # The hero who handed it over, and has it back on Recover.
    lent_by: str | None = None
    # The community whose Fellowship Move brought it, and with which it goes.
    granted_by: str | None = None
    # The values of the counters that it brings.
    counts: dict[str, int] = {}

    def follow_entry(self, old: Content, new: Content) -> None:
        """Take the entry's new Uses as the starting Uses, unless those were corrected at the table."""
        if isinstance(old, Gear) and isinstance(new, Gear) and self.starting_uses == old.uses != new.uses:
            self.starting_uses, self.uses = new.uses, min(self.uses, new.uses)


class Bond(Struct):
    """One Bond that a hero holds with another character."""

    id: str
    other: str
    text: str


class Option(Advancement, kw_only=True):
    """A hero's own copy of an Advancement, with what it would bring."""

    taken: bool = False
    brings_gear: Gear | None = None
    brings_companion: Companion | None = None


class Orders(Struct, kw_only=True):
    """A hero's standing order for taking damage."""

    armor_first: bool = False
    mark_order: list[Stat] = []


class Target(Struct):
    """Someone with a sheet, or anything that is only named in words, whose id then starts with a ~."""

    id: str
    name: str


class Answer(Struct):
    """What Look Closely or Speak Softly has told a hero, with the question, and whom it was put to or about."""

    name: str
    question: str = ""
    about: Target | None = None


class Behind(Struct):
    """What holds for a hero who is still in a scene that has ended."""

    overlord_present: bool
    # The others have Recovered meanwhile.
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
    has_moved: Annotated[bool, Meta(title="Has made a Move or been hurt this scene")] = False
    # They are Taken Out, and all that follows from that has been set going.
    is_down: bool = False
    behind: Behind | None = None
    had_offer: bool = False
    died_in_session: int | None = None
    marks: list[Stat] = []
    items: list[Item] = []
    bonds: list[Bond] = []
    options: list[Option] = []
    # Those that they hold of the communities', which keep them.
    fellowship_moves: list[FellowshipMove] = []
    # Those with whom they last worked closely in this scene.
    partners: list[str] = []
    # What Look Closely and Speak Softly have told them in this scene.
    answers: list[Answer] = []
    orders: Orders = field(default_factory=Orders)

    @property
    def unmarked(self) -> list[Stat]:
        """The stats that are not marked."""
        return [stat for stat in STATS if stat not in self.marks]

    @property
    def gear(self) -> list[Item]:
        """The items that are not lost."""
        return [item for item in self.items if not item.lost]

    def carriers(self) -> Iterable[RuleSource]:
        gear = (item for item in self.items if item.has_rules and not item.lost)
        return [*(one for one in self.options if one.taken), *self.fellowship_moves, *gear]

    def copies(self) -> Iterable[Content]:
        return [*super().copies(), *self.fellowship_moves, *self.items]

    def own_numbers(self) -> dict[str, int]:
        return {name: self.score(stat) for stat, name in STATS.items()} | {
            "Level": self.level,
            "Marks": len(self.marks),
        }

    def usable(self, tag: str) -> list[Item]:
        """The Gear with a tag that has Uses left."""
        return [item for item in self.gear if item.has(tag) and item.uses]

    def score(self, stat: Stat) -> int:
        """A stat's number, marked or not."""
        score: int = getattr(self, stat)
        return score

    def bonds_with(self, other: Character) -> list[Bond]:
        """The Bonds that this hero holds with someone."""
        return [bond for bond in self.bonds if bond.other == other.id]

    def is_mutual_with(self, other: "Hero") -> bool:
        """Whether each of two heroes holds a Bond with the other."""
        return bool(self.bonds_with(other) and other.bonds_with(self))


class OutsiderStat(Struct):
    """An outsider's stat: an ability that is lost while it is marked."""

    name: str
    marked: bool = False


class Outsider(KitCharacter, tag="outsider", kw_only=True):
    """Anyone who is not a hero: an enemy, a Companion or a bystander."""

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
        return [trait for trait in self.stats if not trait.marked]

    def own_numbers(self) -> dict[str, int]:
        return {"Marks": len(self.stats) - len(self.unmarked)}


Someone = Hero | Outsider
