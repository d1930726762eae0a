"""A campaign as it is stored."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, field

from tableside.engine.errors import Gone
from tableside.engine.library import Content
from tableside.games.fellowship.content_types import (
    STAT_NAMED,
    STATS,
    FellowshipMove,
    Stat,
)
from tableside.games.fellowship.house_rules import HouseRules
from tableside.games.fellowship.people import (
    Hero,
    Item,
    Outsider,
    Someone,
    Target,
)
from tableside.kit.world import KitWorld

MAX_BONDS = 3
STAGES = ("Hatched", "Approaching", "Arrived", "Done")
_OUT = {
    "taken_out": "is Taken Out, and makes no Moves until the next scene",
    "dead": "is dead",
    "defeated": "is defeated",
    "left": "has gone their own way",
}


class Advantage(Struct, kw_only=True):
    """An edge over a target, which Finish Them needs."""

    id: str = ""
    name: str
    over: Target
    holder: str
    source: Literal["claimed", "earned", "busy", "briefly_busy"]
    # Its scene has ended, and it lasts only for those who are still settling something there.
    lapsed: bool = False

    @property
    def is_busy(self) -> bool:
        """Whether it comes of Keep Them Busy, and so serves every hero."""
        return self.source in ("busy", "briefly_busy")

    def serves(self, hero: Hero) -> bool:
        """Whether a hero can use it."""
        return (self.is_busy or self.holder == hero.id) and self.lapsed == (hero.behind is not None)


class Favor(Struct, kw_only=True):
    """A favor that a hero owes. `demand` is what has been asked, once it is called in."""

    id: str
    debtor: str
    to: Target
    name: str
    # What the creditor does once it is paid.
    promise: str = ""
    demand: str = ""


class Stopgap(Struct):
    """A temporary solution."""

    id: str
    name: str
    hero: str


class Community(Struct, kw_only=True):
    """A people or a place, with its need, and any Move that its Fellowship has granted."""

    id: str
    name: Annotated[str, Meta(title="Name", min_length=1)]
    need: str = ""
    need_known: Annotated[bool, Meta(title="The heroes know its need")] = False
    has_fellowship: bool = False
    destroyed: Annotated[bool, Meta(title="Destroyed")] = False
    move: FellowshipMove | None = None
    holder: str | None = None


class Plan(Struct, kw_only=True):
    """One of the Overlord's plans, and how far it has come."""

    id: str
    name: str
    target: str
    community: str | None = None
    stage: Annotated[int, Meta(ge=0, le=3)] = 0


class Campaign(KitWorld[Someone], kw_only=True):
    """The whole state of a Fellowship table."""

    hero_name: ClassVar[str] = "hero"
    scene_fields: ClassVar[tuple[str, ...]] = (
        *KitWorld.scene_fields,
        *("between_scenes", "overlord_present", "shared_bonus_used", "advantages", "stopgaps", "finds"),
    )
    text_fields: ClassVar[tuple[str, ...]] = (*KitWorld.text_fields, "question", "promise", "demand")

    house_rules: HouseRules = field(default_factory=HouseRules)
    between_scenes: bool = False
    overlord_present: bool = False
    shared_bonus_used: bool = False
    advantages: list[Advantage] = []
    # Gear that lies in the scene, for any hero to take.
    finds: list[Item] = []
    favors: list[Favor] = []
    stopgaps: list[Stopgap] = []
    communities: list[Community] = []
    plans: list[Plan] = []

    def hero(self, id: str | None) -> Hero:
        """The hero with an id. Raises `Gone`."""
        if isinstance(found := self.character(id), Hero):
            return found
        raise Gone(id)

    def outsider(self, id: str | None) -> Outsider:
        """The outsider with an id. Raises `Gone`."""
        if isinstance(found := self.character(id), Outsider):
            return found
        raise Gone(id)

    def stat_names(self) -> dict[Stat, str]:
        """What this table calls each stat."""
        return {stat: self.stat_label(name) for stat, name in STATS.items()}

    def worth(self, holder: Someone, stat: str) -> int:
        # Despair costs about as much as two points.
        is_marked = isinstance(holder, Hero) and STAT_NAMED.get(stat) in holder.marks
        return super().worth(holder, stat) - 2 * is_marked

    def loose_copies(self) -> Iterable[Content]:
        return [*self.finds, *(one.move for one in self.communities if one.move)]

    def all_heroes(self) -> list[Hero]:
        """The heroes of this scene, the dead included."""
        return [one for one in self.characters if isinstance(one, Hero)]

    def living(self) -> list[Hero]:
        """The heroes of this scene who are not dead."""
        return [hero for hero in self.all_heroes() if hero.status != "dead"]

    def fellowship(self) -> list[Hero]:
        """The heroes of every scene, less those whom this scene knows to be dead."""
        heroes = (one for one in self.everyone() if isinstance(one, Hero))
        return [hero for hero in heroes if hero.status != "dead" or not self.is_in_sight(hero)]

    def active(self) -> list[Hero]:
        """The heroes who are neither dead nor Taken Out."""
        return [hero for hero in self.all_heroes() if hero.status == "active"]

    def outsiders(self) -> list[Outsider]:
        """The outsiders who are in play, and not hidden."""
        return [one for one in self.on_stage() if isinstance(one, Outsider) and one.status == "active"]

    def companions(self, of: Hero | None = None) -> list[Outsider]:
        """The Companions in play: all, or those that one hero has a Bond with."""
        return [one for one in self.outsiders() if one.is_companion and (of is None or of.bonds_with(one))]

    def advantages_of(self, hero: Hero, over: Target | None = None) -> list[Advantage]:
        """The Advantages that serve a hero: all, or those over one target."""
        return [one for one in self.advantages if one.serves(hero) and (over is None or one.over.id == over.id)]

    def name_of(self, target: Target) -> str:
        """A target's present name; or if they are gone or out of sight, the one that they had."""
        found = self.find(target.id)
        return found.name if found and self._can_be_named(found) else target.name

    def known_as(self, someone: Someone) -> str:
        """Someone's name, unless they are hidden, or are an outsider in a private scene."""
        return someone.name if self._can_be_named(someone) else "someone out of sight"

    def _can_be_named(self, someone: Someone) -> bool:
        return someone.hero or (not someone.is_hidden and self.is_in_sight(someone))

    def written_things(self) -> list[Any]:
        return [*super().written_things(), self.favors]

    def lost_by(self, seat: str | None) -> Hero | None:
        """The hero whom a player has most lately lost, if they have no other."""
        theirs = [one for one in self.everyone() if isinstance(one, Hero) and seat and one.seat == seat]
        return theirs[-1] if theirs and all(hero.status == "dead" for hero in theirs) else None

    def why_out(self, character: Someone) -> str | None:
        return None if character.status == "active" else f"{character.name} {_OUT[character.status]}."

    def scene_name(self) -> str:
        return "" if self.between_scenes else self.scene.title

    def is_behind(self, character: Someone) -> bool:
        return isinstance(character, Hero) and character.behind is not None

    def is_party(self, character: Someone) -> bool:
        return isinstance(character, Hero) or character.is_companion

    def is_foe(self, character: Someone) -> bool:
        return isinstance(character, Outsider) and not character.is_companion and character.role != "other"

    def would_bring_offer(self, hero: Hero) -> bool:
        """Whether to be Taken Out now would bring a hero the Overlord's Offer."""
        return (hero.behind or self).overlord_present and not hero.had_offer

    def is_here(self, outsider: Outsider) -> bool:
        """Whether an outsider can be taken to be in the scene, as all are but an Overlord who is not present."""
        return outsider.role != "overlord" or self.overlord_present

    def foes_of(self, character: Someone) -> list[Someone]:
        if not self.is_party(character):
            return super().foes_of(character)
        return [one for one in self.outsiders() if self.is_foe(one) and self.is_here(one)]

    def lost_in(self, hero: Someone) -> int | None:
        return (hero.died_in_session or 0) if isinstance(hero, Hero) and hero.status == "dead" else None
