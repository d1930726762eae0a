"""The stored characters and items of 2D6, and the numbers that are calculated from a sheet."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tableside.engine.content import Content
from tableside.engine.rolls import Mod
from tableside.games.two_d6.content_types import ATTRIBUTES, Ability, Attribute, Gear
from tableside.games.two_d6.house_rules import HouseRules
from tableside.kit.fate import FateCharacter
from tableside.kit.homebrew.trait_types import RuleSource

ATTACHED_HANDS = 2
PACK_HANDS = 4
Place = Literal["held", "attached", "worn", "trinket"]
STATUSES = {"active": "In play", "dead": "Dead", "retired": "Left the story"}


class Item(Gear, kw_only=True):
    """Gear in play. A pack holds further items as its contents."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    # Where its owner carries it. This is ignored in a pack, on a beast or on the ground.
    place: Place = "held"
    broken: Annotated[bool, Meta(title="Broken")] = False
    contents: list["Item"] = []
    # The values of the counters that it brings.
    counts: dict[str, int] = {}

    @property
    def is_in_use(self) -> bool:
        """Whether the item's rules apply to its owner. It must be unbroken, armor must be worn, and a shield held.

        Ask this only of an item in a character's `items`. It cannot tell that an item is in a pack or on the ground.
        """
        if self.broken:
            return False
        if self.kind == "armor":
            return self.place == "worn"
        return self.kind != "shield" or self.place == "held"

    @property
    def bulk(self) -> int:
        """The Hands of space that the item takes: its own size, or its contents' if that is more.

        A natural weapon takes none.
        """
        return 0 if self.natural else max(self.hands, bulk_of(self.contents))


def bulk_of(items: list[Item]) -> int:
    """Return the total Hands of space that some items take."""
    return sum(item.bulk for item in items)


def unpacked(items: list[Item]) -> list[Item]:
    """Return the items in one flat list, with each pack followed by its contents."""
    return [one for item in items for one in [item, *item.contents]]


class Wound(Struct, kw_only=True):
    """An injury on a sheet."""

    id: str
    name: str
    attribute: Attribute | None = None
    penalty: int = 0
    mitigated: bool = False
    """True if care or rest has lifted its penalty. It still counts towards passing out."""
    tried: bool = False
    """Someone has tried to mend it since the last rest."""
    text: str = ""


class Adventurer(FateCharacter, kw_only=True):
    """A hero, an ally or an enemy."""

    strength: Annotated[int, Meta(title="Strength", ge=-20, le=20)] = 0
    agility: Annotated[int, Meta(title="Agility", ge=-20, le=20)] = 0
    clarity: Annotated[int, Meta(title="Clarity", ge=-20, le=20)] = 0
    grit: Annotated[int, Meta(title="Grit", ge=-20, le=20)] = 0
    knowledge: Annotated[int, Meta(title="Knowledge", ge=-20, le=20)] = 0
    talents: Annotated[list[str], Meta(title="Talents")] = []
    hands: Annotated[int, Meta(title="Hands they can hold", ge=0, le=20)] = 2
    own_armor: Annotated[int, Meta(title="Natural Armor", ge=0, le=20)] = 0
    skilled_fighter: Annotated[
        bool,
        Meta(
            title="Skilled fighter", description="When hit, they can break a piece of their gear to avoid the damage."
        ),
    ] = False
    ally: Annotated[bool, Meta(title="Friendly: on the party’s side")] = False
    status: Annotated[Literal["active", "dead", "retired"], Meta(title="Status", extra={"options": STATUSES})] = (
        "active"
    )
    prone: Annotated[bool, Meta(title="Prone")] = False
    defending: Annotated[bool, Meta(title="Defending")] = False
    aiming: Annotated[bool, Meta(title="Aiming")] = False
    hiding: Annotated[bool, Meta(title="Hiding")] = False
    aided_by: Annotated[list[str], Meta(title="Aided by")] = []
    """The names of the allies who each add +1 to this character's next roll."""
    abilities: list[Ability] = []
    items: list[Item] = []
    wounds: list[Wound] = []
    unconscious: bool = False
    grappling: str | None = None
    """The id of the character with whom they are in a grapple, if any."""
    pinned: bool = False
    legacy: str | None = None
    """The id of the departed hero whose attributes and Talents they have been lent for a turn, if any."""
    left_in_session: int | None = None
    """The session in which they died or left the story, or None while they are in it."""
    last_target: str | None = None
    """The id of the character whom they last attacked, who is the default target for their next attack."""
    sunder: str = "ask"
    """A standing order: "ask", "never", or the id of the item to break."""

    @property
    def is_active(self) -> bool:
        """Whether the character has neither died nor left the story."""
        return self.status == "active"

    @property
    def is_up(self) -> bool:
        """Whether the character is in the story and conscious."""
        return self.status == "active" and not self.unconscious

    @property
    def is_party(self) -> bool:
        """Whether the character is a hero or an ally."""
        return self.hero or self.ally

    @property
    def is_skilled(self) -> bool:
        """Whether the character is a skilled fighter, who can sunder gear to stop a blow."""
        return self.skilled_fighter or any(ability.skilled_fighter for ability in self.abilities)

    @property
    def can_hold(self) -> int:
        """How many Hands of gear the character can hold."""
        return self.hands + self.added("Hands")

    @property
    def can_bear(self) -> int:
        """How many Wounds the character can have and stay conscious: 2, plus Grit after Wounds, plus bonuses."""
        grit = self.grit + sum(mod.value for mod in self.wound_penalties("grit"))
        return max(0, 2 + grit + self.added("Wounds borne"))

    @property
    def armor(self) -> int:
        """The character's total Armor: their own, their passive bonuses, and that of the gear that they are using."""
        gear = sum(item.armor for item in self.items if item.armor and item.is_in_use)
        return max(0, self.own_armor + gear + self.added("Armor"))

    @property
    def pack(self) -> Item | None:
        """The pack that the character is wearing, or None."""
        return next((item for item in self.items if item.kind == "pack" and item.place == "worn"), None)

    def drop_guard(self) -> None:
        """Clear the conditions that last only for a fight: defending, aiming, hiding and prone."""
        self.defending = self.aiming = self.hiding = self.prone = False

    def at(self, place: Place) -> list[Item]:
        """Return a new list of the character's items in one place, such as "held", without the contents of packs."""
        return [item for item in self.items if item.place == place]

    def belongings(self) -> list[Item]:
        """Return all the character's items, including the contents of their packs."""
        return unpacked(self.items)

    def quantity_of(self, gear: str) -> int:
        """Return how many unbroken items with this name the character has, counting those in their pack."""
        return sum(item.is_called(gear) and not item.broken for item in self.belongings())

    def remove_gear(self, gear: str, quantity: int) -> None:
        """Remove up to `quantity` unbroken items with this name, starting with those in a pack. Nothing is logged.

        A pack goes with its contents.
        """
        packed = [(item.contents, one) for item in self.items for one in item.contents]
        places = [*packed, *((self.items, item) for item in self.items)]
        for place, item in [pair for pair in places if pair[1].is_called(gear) and not pair[1].broken][:quantity]:
            place.remove(item)

    def active_rule_sources(self) -> Iterable[RuleSource]:
        """Return the character's Abilities, and their items that have rules, are in use and are not in a pack."""
        return [*self.abilities, *[item for item in self.items if item.has_rules and item.is_in_use]]

    def copies(self) -> Iterable[Content]:
        """Return the kit's copies of pack entries, plus the character's Abilities and items, even those in a pack."""
        return [*super().copies(), *self.abilities, *self.belongings()]

    def own_numbers(self) -> dict[str, int]:
        """Return the five attributes without their penalties, "Wounds" and "Fate", for formulas to name."""
        attributes = {name: getattr(self, attribute) for attribute, name in ATTRIBUTES.items()}
        return attributes | {"Wounds": len(self.wounds), "Fate": self.fate}

    def wound_penalties(self, attribute: Attribute) -> list[Mod]:
        """Return the penalties to an attribute from the character's unmitigated Wounds."""
        return [Mod(w.penalty, w.name) for w in self.wounds if w.attribute == attribute and not w.mitigated]

    def penalties(self, attribute: Attribute, rules: HouseRules) -> list[Mod]:
        """Return all the penalties to an attribute: from Wounds and, for Agility, from attached items and a pack."""
        mods = self.wound_penalties(attribute)
        if attribute == "agility":
            if attached := self.at("attached"):
                del attached[: max(0, self.added("Items attached freely"))]
            mods += [Mod(-1, f"{item.name} attached") for item in attached]
            if rules.pack_penalty and self.pack:
                mods.append(Mod(-rules.pack_penalty, "pack"))
        return mods

    def score(self, attribute: Attribute, rules: HouseRules) -> int:
        """Return an attribute's value after its penalties."""
        base: int = getattr(self, attribute)
        return base + sum(mod.value for mod in self.penalties(attribute, rules))

    def avoid(self, rules: HouseRules) -> int:
        """Return the character's Avoid, which is the number that an attack on them must beat.

        It is 7, plus Agility after penalties, plus passive bonuses, with +2 for defending and −2 for being prone.
        """
        stance = (2 if self.defending else 0) - (2 if self.prone else 0)
        return 7 + self.score("agility", rules) + self.added("Avoid") + stance


class Carrier(Struct, kw_only=True):
    """An animal or a cart in play, with its load."""

    id: str
    name: Annotated[str, Meta(title="Name", min_length=1)]
    hands: Annotated[int, Meta(title="Hands they can hold", ge=1, le=99)]
    left_behind: bool = False
    items: list[Item] = []
