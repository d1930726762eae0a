"""The stored world of a Fellowship table, and the queries that rules make of it."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, field

from tableside.engine.content import Content, as_entry
from tableside.engine.errors import Gone
from tableside.games.fellowship.characters import AnyCharacter, Bond, Hero, Item, Outsider, Target
from tableside.games.fellowship.content_types import STAT_NAMED, STATS, FellowshipMove, Gear, Playbook, Stat
from tableside.games.fellowship.house_rules import HouseRules
from tableside.kit.world import KitWorld

MOST_USES = 99

MAX_BONDS = 3
OUT_OF_SIGHT = "someone out of sight"
STAGES = ("Hatched", "Approaching", "Arrived", "Done")
_OUT = {
    "taken_out": "is Taken Out, and makes no Moves until the next scene",
    "dead": "is dead",
    "defeated": "is defeated",
    "left": "has left the story",
}


class Advantage(Struct, kw_only=True):
    """An edge over a target, which Finish Them needs."""

    id: str = ""
    name: str
    over: Target
    holder: str
    """The id of the hero who gained it."""
    source: Literal["claimed", "earned", "busy", "briefly_busy"]
    """How it was gained. "claimed" is on a player's word alone, and "earned" is from a rule or the GM.

    "busy" is from a 10+ on Keep Them Busy, and "briefly_busy" is from a 7–9.
    """
    lapsed: bool = False
    """True if its scene has ended. It then serves only heroes who still have a question from that scene."""

    @property
    def is_busy(self) -> bool:
        """Whether it comes from Keep Them Busy, in which case every hero can use it."""
        return self.source in ("busy", "briefly_busy")

    def serves(self, hero: Hero) -> bool:
        """Whether the hero can use it: it is theirs or everyone's, and is from the scene that they are playing."""
        return (self.is_busy or self.holder == hero.id) and self.lapsed == (hero.behind is not None)


class Favor(Struct, kw_only=True):
    """A favor that a hero owes."""

    id: str
    debtor: str
    """The id of the hero who owes it."""
    to: Target
    name: str
    """A sentence that says what the favor is, or what it is owed for."""
    promise: str = ""
    """What the creditor does once it is paid."""
    demand: str = ""
    """What the creditor asked for on calling it in. It is empty until then."""


class TemporarySolution(Struct):
    """A danger that a hero has held off with a temporary solution. The GM can bring it back as a threat."""

    id: str
    name: str
    hero: str


class Community(Struct, kw_only=True):
    """A people or a place that the heroes can help. `holder` is the id of the hero who has its Fellowship Move."""

    id: str
    name: Annotated[str, Meta(title="Name", min_length=1)]
    need: str = ""
    need_known: Annotated[bool, Meta(title="The heroes know its need")] = False
    has_fellowship: bool = False
    destroyed: Annotated[bool, Meta(title="Destroyed")] = False
    move: FellowshipMove | None = None
    holder: str | None = None


class Plan(Struct, kw_only=True):
    """One of the Overlord's plans. `stage` is an index into `STAGES`."""

    id: str
    name: str
    target: str
    community: str | None = None
    stage: Annotated[int, Meta(ge=0, le=3)] = 0


class Campaign(KitWorld[AnyCharacter], kw_only=True):
    """The world of a Fellowship table."""

    hero_name: ClassVar[str] = "hero"
    scene_fields: ClassVar[tuple[str, ...]] = (
        *KitWorld.scene_fields,
        *("between_scenes", "overlord_present", "shared_bonus_used", "advantages", "stopgaps", "finds"),
    )
    text_fields: ClassVar[tuple[str, ...]] = (
        *KitWorld.text_fields,
        *("question", "promise", "demand", "playbook", "people", "tags"),
    )

    house_rules: HouseRules = field(default_factory=HouseRules)
    between_scenes: bool = False
    overlord_present: bool = False
    shared_bonus_used: bool = False
    """Whether a shared Feast has healed its extra mark since the last scene ended."""
    advantages: list[Advantage] = []
    finds: list[Item] = []
    """Gear that lies in the scene, for any hero to take."""
    favors: list[Favor] = []
    stopgaps: list[TemporarySolution] = []
    """The dangers that heroes have held off with a temporary solution."""
    communities: list[Community] = []
    plans: list[Plan] = []

    def is_game_term(self, field_name: str, text: str) -> bool:
        """Whether the rules read this text, so that it cannot be kept private.

        That is so of a known playbook's name in the field "playbook", and of a known Gear's tag in the field "tags".
        """
        if field_name == "playbook":
            return self.library.find(Playbook, text) is not None
        return field_name == "tags" and any(gear.has(text) for gear in self.library.all(Gear))

    def hero(self, id: str | None) -> Hero:
        """Return the hero who has this id, even a dead one. Raises `Gone` if there is none, or if it is an NPC's id."""
        if isinstance(found := self.character(id), Hero):
            return found
        raise Gone(id)

    def outsider(self, id: str | None) -> Outsider:
        """Return the NPC who has this id, even a hidden or defeated one. Raises `Gone` if there is no such NPC."""
        if isinstance(found := self.character(id), Outsider):
            return found
        raise Gone(id)

    def stat_names(self) -> dict[Stat, str]:
        """Return the name that this table displays for each stat."""
        return {stat: self.stat_label(name) for stat, name in STATS.items()}

    def stat_score(self, character: AnyCharacter, stat: str) -> int:
        """Return the stat's score for choosing the best stat to roll. It is never added to a roll.

        A hero's marked stat counts as 2 lower, because Despair is about that bad.
        """
        is_marked = isinstance(character, Hero) and STAT_NAMED.get(stat) in character.marks
        return super().stat_score(character, stat) - (2 if is_marked else 0)

    def add_gear(self, character: AnyCharacter, gear: Gear, quantity: int) -> int:
        """Give a hero `quantity` Uses of some Gear, or that many items if it has no Uses. Nothing is logged.

        Uses go to an item that they already have, if any, and stop at `MOST_USES`. Lost items without Uses come back
        before new ones are made, and new ones count as found on the way. An NPC gets nothing. This always returns 0,
        since nothing goes on the ground.
        """
        if not isinstance(character, Hero):
            return 0
        same = [item for item in character.items if item.is_called(gear.name)]
        if gear.uses and (item := next((one for one in same if not one.lost), None)):
            item.uses = min(MOST_USES, item.uses + quantity)
            return 0
        lost = [] if gear.uses else [one for one in same if one.lost][:quantity]
        for item in lost:
            item.lost = False
        for _ in range(1 if gear.uses else min(quantity - len(lost), self.most_at_once)):
            uses = min(MOST_USES, quantity) if gear.uses else 0
            own = {"tags": list(gear.tags), "uses": uses, "starting_uses": gear.uses, "found": True}
            character.items.append(as_entry(Item, gear, id=self.new_id("i"), **own))
        return 0

    def loose_copies(self) -> Iterable[Content]:
        """Return the Gear that lies in this scene, and the Fellowship Moves that communities have granted."""
        return [*self.finds, *(one.move for one in self.communities if one.move)]

    def heroes_here(self) -> list[Hero]:
        """Return the heroes in this scene, including dead ones. `fellowship` returns the heroes of every scene."""
        return [one for one in self.characters if isinstance(one, Hero)]

    def living(self) -> list[Hero]:
        """Return the heroes in this scene who are not dead."""
        return [hero for hero in self.heroes_here() if hero.status != "dead"]

    def fellowship(self) -> list[Hero]:
        """Return the living heroes of every scene, including private scenes and heroes who are Taken Out.

        A hero who died in another private scene is included, so that the list does not reveal the death.
        """
        heroes = (one for one in self.everyone() if isinstance(one, Hero))
        return [hero for hero in heroes if hero.status != "dead" or not self.is_visible_from_here(hero)]

    def active(self) -> list[Hero]:
        """Return the heroes in this scene who are neither dead nor Taken Out."""
        return [hero for hero in self.heroes_here() if hero.status == "active"]

    def outsiders(self) -> list[Outsider]:
        """Return the NPCs in this scene who are in play and not hidden, including Companions and an absent Overlord."""
        return [one for one in self.unhidden() if isinstance(one, Outsider) and one.status == "active"]

    def companions(self, of: Hero | None = None) -> list[Outsider]:
        """Return the Companions in this scene who are in play and not hidden.

        If `of` is given, return only those with whom that hero has a Bond.
        """
        return [one for one in self.outsiders() if one.is_companion and (of is None or of.bonds_with(one))]

    def advantages_of(self, hero: Hero, over: Target | None = None) -> list[Advantage]:
        """Return the Advantages that the hero can use. If `over` is given, return only those over that target."""
        return [one for one in self.advantages if one.serves(hero) and (over is None or one.over.id == over.id)]

    def name_of(self, target: Target) -> str:
        """Return the target's current name, or the name stored in `target` if they are gone or out of sight."""
        found = self.find(target.id)
        return found.name if found and self._can_be_named(found) else target.name

    def known_as(self, character: AnyCharacter) -> str:
        """Return the character's name, or "someone out of sight" for an NPC whom this scene cannot see."""
        return character.name if self._can_be_named(character) else OUT_OF_SIGHT

    def partner_in(self, bond: Bond) -> Target:
        """Return whom a Bond is with, under the name that this scene may be told. They may be off stage."""
        found = self.find(bond.other)
        return Target(bond.other, found.name if found and self._can_be_named(found) else bond.away or OUT_OF_SIGHT)

    def is_in_sight(self, id: str) -> bool:
        """Whether the character with this id is a hero, or an NPC whom this scene can see."""
        found = self.find(id)
        return found is not None and self._can_be_named(found)

    def _can_be_named(self, character: AnyCharacter) -> bool:
        """Whether this scene may be told the character's name: they are a hero, or an NPC who is in sight."""
        return character.hero or (not character.is_hidden and self.is_visible_from_here(character))

    def written_things(self) -> list[Any]:
        """Return this scene's lists of things that players can write in, plus the favors, which all scenes share."""
        return [*super().written_things(), self.favors]

    def dead_hero_of(self, seat: str | None) -> Hero | None:
        """Return the seat's most recent hero if all its heroes are dead, or else None."""
        theirs = [one for one in self.everyone() if isinstance(one, Hero) and seat and one.seat == seat]
        return theirs[-1] if theirs and all(hero.status == "dead" for hero in theirs) else None

    def why_out(self, character: AnyCharacter) -> str | None:
        """Return a sentence that says the character is Taken Out, dead, defeated or gone, or else None."""
        return None if character.status == "active" else f"{character.name} {_OUT[character.status]}."

    def scene_name(self) -> str:
        """Return the scene's title, or an empty string between scenes."""
        return "" if self.between_scenes else self.scene.title

    def is_behind(self, character: AnyCharacter) -> bool:
        """Whether the character is a hero who still has a question to answer from a scene that has ended."""
        return isinstance(character, Hero) and character.behind is not None

    def is_party(self, character: AnyCharacter) -> bool:
        """Whether the character is a hero or a Companion."""
        return isinstance(character, Hero) or character.is_companion

    def is_foe(self, character: AnyCharacter) -> bool:
        """Whether the character is an enemy, a General or the Overlord, and has not become a Companion."""
        return isinstance(character, Outsider) and not character.is_companion and character.role != "other"

    def would_bring_offer(self, hero: Hero) -> bool:
        """Whether being Taken Out now would bring the hero the Overlord's offer.

        It would if the Overlord is present, and the hero has had no offer in this scene. For a hero who is still
        finishing the previous scene, what counts is whether the Overlord was present in that one.
        """
        overlord_present = hero.behind.overlord_present if hero.behind else self.overlord_present
        return overlord_present and not hero.had_offer

    def is_here(self, outsider: Outsider) -> bool:
        """Whether the NPC counts as present. All do, except an Overlord while `overlord_present` is false.

        It does not check which scene they are in, or whether they are hidden or defeated.
        """
        return outsider.role != "overlord" or self.overlord_present

    def foes_of(self, character: AnyCharacter) -> list[AnyCharacter]:
        """Return whom the character is likely to attack.

        For a hero or a Companion, that is the visible enemies in play, without an Overlord who is not present. For any
        other NPC, it is the heroes and Companions in play here.
        """
        if not self.is_party(character):
            return super().foes_of(character)
        return [one for one in self.outsiders() if self.is_foe(one) and self.is_here(one)]

    def is_deadly_harm(self, character: AnyCharacter, harm: int) -> bool:
        """Whether this much damage is more than the character's unmarked stats can take. Armor is not counted.

        A hero would then be Taken Out, and an NPC would be defeated or, as a Companion, cost a Bond.
        """
        return harm > len(character.unmarked)

    def lost_in(self, hero: AnyCharacter) -> int | None:
        """Return the session in which a dead hero died, or 0 if that is not recorded yet.

        Return None for a living hero, and for any NPC.
        """
        return (hero.died_in_session or 0) if isinstance(hero, Hero) and hero.status == "dead" else None
