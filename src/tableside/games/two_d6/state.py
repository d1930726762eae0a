"""An adventure as it is stored, and the numbers that follow from a sheet."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct, field

from tableside.engine.editing import house_rule
from tableside.engine.fields import Fields
from tableside.engine.library import Content
from tableside.engine.play import Play
from tableside.engine.rolls import Mod
from tableside.engine.text import bare
from tableside.games.two_d6.content_types import ATTRIBUTES, Ability, Attribute, Gear
from tableside.kit.fate import Fated
from tableside.kit.homebrew.trait_types import Gift
from tableside.kit.turns import TurnWorld

ATTACHED_HANDS = 2
PACK_HANDS = 4

Place = Literal["held", "attached", "worn", "trinket"]
STATUSES = {"active": "In play", "dead": "Dead", "retired": "Left the story"}


class HouseRules(Struct, kw_only=True):
    """What each table can settle for itself."""

    starting_talents: Annotated[
        int, house_rule("Talents at creation", "How many Talents a new character names.", ge=0, le=10)
    ] = 2
    fate_per_trade: Annotated[
        int, house_rule("Fate for a trade", "Fate points bought by lowering an attribute one step.", ge=0, le=10)
    ] = 1
    free_order: Annotated[
        bool, house_rule("Free order", "The characters act in any order, and then the enemies.", games_own=True)
    ] = False
    ties_hit: Annotated[bool, house_rule("Ties hit", "A roll equal to the target's Avoid is a hit.")] = False
    overkill: Annotated[bool, house_rule("Overkill", "One hit can both knock someone out and kill them.")] = False
    pack_penalty: Annotated[int, house_rule("Pack penalty", "How much Agility wearing a pack costs.", ge=0, le=5)] = 1
    ask_fate: Annotated[
        Literal["then", "always", "never"],
        house_rule(
            "Stop for Fate",
            "When play waits so that someone can spend a Fate point.",
            options={
                "then": "Before a character falls or breaks a weapon",
                "always": "After every roll",
                "never": "Never",
            },
        ),
    ] = "then"
    length: Annotated[
        Literal["short", "long"],
        house_rule(
            "Length of the game",
            "In a long game, a player who loses a character brings in another from the next session.",
            options={"short": "One session", "long": "Several sessions"},
        ),
    ] = "short"


class Item(Gear, kw_only=True):
    """Gear in play. A pack holds further items as its contents."""

    id: str = ""
    name: Annotated[str, Meta(title="Name", min_length=1)]
    # Where its owner has it. It means nothing in a pack, on a beast or on the ground.
    place: Place = "held"
    broken: Annotated[bool, Meta(title="Broken")] = False
    contents: list["Item"] = []
    # The values of the counters that it brings.
    counts: dict[str, int] = {}

    @property
    def is_at_work(self) -> bool:
        """Whether its rules count for whoever has it on them: it is whole, and armor is worn, and a shield held."""
        return not self.broken and self.place == {"armor": "worn", "shield": "held"}.get(self.kind, self.place)

    @property
    def bulk(self) -> int:
        """The Hands that it takes: its own size, or its contents' if that is more."""
        return 0 if self.natural else max(self.hands, bulk_of(self.contents))


def bulk_of(items: list[Item]) -> int:
    """The Hands that some items take together."""
    return sum(item.bulk for item in items)


def unpacked(items: list[Item]) -> list[Item]:
    """Some items, each followed by whatever is in it."""
    return [one for item in items for one in [item, *item.contents]]


class Wound(Struct, kw_only=True):
    """An injury on a sheet."""

    id: str
    name: str
    attribute: Attribute | None = None
    penalty: int = 0
    mitigated: bool = False
    # Someone has tried to mend it since the last rest.
    tried: bool = False


class Adventurer(Fated, kw_only=True):
    """A hero, an ally or an enemy."""

    strength: Annotated[int, Meta(title="Strength", ge=-20, le=20)] = 0
    agility: Annotated[int, Meta(title="Agility", ge=-20, le=20)] = 0
    clarity: Annotated[int, Meta(title="Clarity", ge=-20, le=20)] = 0
    grit: Annotated[int, Meta(title="Grit", ge=-20, le=20)] = 0
    knowledge: Annotated[int, Meta(title="Knowledge", ge=-20, le=20)] = 0
    talents: Annotated[list[str], Meta(title="Talents")] = []
    hands: Annotated[int, Meta(title="Hands", ge=0, le=20)] = 2
    own_armor: Annotated[int, Meta(title="Armor besides gear", ge=0, le=20)] = 0
    skilled_fighter: Annotated[bool, Meta(title="Skilled fighter", description="They can sunder their gear.")] = False
    ally: Annotated[bool, Meta(title="On the party’s side")] = False
    status: Annotated[Literal["active", "dead", "retired"], Meta(title="Status", extra={"options": STATUSES})] = (
        "active"
    )
    prone: Annotated[bool, Meta(title="Prone")] = False
    defending: Annotated[bool, Meta(title="Defending")] = False
    aiming: Annotated[bool, Meta(title="Aiming")] = False
    hiding: Annotated[bool, Meta(title="Hiding")] = False
    aided_by: Annotated[list[str], Meta(title="Aided by")] = []
    abilities: list[Ability] = []
    items: list[Item] = []
    wounds: list[Wound] = []
    unconscious: bool = False
    grappling: str | None = None
    pinned: bool = False
    legacy: str | None = None
    left_in_session: int | None = None
    last_target: str | None = None
    # A standing order: "ask", "never", or the id of the item to break.
    sunder: str = "ask"

    @property
    def is_active(self) -> bool:
        """Whether they have neither died nor left the story."""
        return self.status == "active"

    @property
    def is_up(self) -> bool:
        """Whether they are in the story, and conscious."""
        return self.status == "active" and not self.unconscious

    @property
    def is_party(self) -> bool:
        """Whether they are on the heroes' side."""
        return self.hero or self.ally

    @property
    def is_skilled(self) -> bool:
        """Whether they can sunder their gear."""
        return self.skilled_fighter or any(ability.skilled_fighter for ability in self.abilities)

    @property
    def can_hold(self) -> int:
        """The Hands of gear that they can hold."""
        return self.hands + self.added("Hands")

    @property
    def can_bear(self) -> int:
        """How many Wounds they can have and stay conscious."""
        grit = self.grit + sum(mod.value for mod in self.wound_penalties("grit"))
        return max(0, 2 + grit + self.added("Wounds borne"))

    @property
    def armor(self) -> int:
        """Their Armor: their own, their bonuses, and that of unbroken gear in use."""
        gear = sum(item.armor for item in self.items if item.armor and item.is_at_work)
        return max(0, self.own_armor + gear + self.added("Armor"))

    @property
    def pack(self) -> Item | None:
        """The pack that they wear, or None."""
        return next((item for item in self.items if item.kind == "pack" and item.place == "worn"), None)

    def drop_guard(self) -> None:
        """End what holds only in the fight that they are in."""
        self.defending = self.aiming = self.hiding = self.prone = False

    def at(self, place: Place) -> list[Item]:
        """Their items in one place."""
        return [item for item in self.items if item.place == place]

    def belongings(self) -> list[Item]:
        """All their items, with what is in their packs."""
        return unpacked(self.items)

    def carriers(self) -> Iterable[Gift]:
        return [*self.abilities, *(item for item in self.items if item.has_rules and item.is_at_work)]

    def copies(self) -> Iterable[Content]:
        return [*super().copies(), *self.abilities, *self.belongings()]

    def own_numbers(self) -> dict[str, int]:
        attributes = {name: getattr(self, attribute) for attribute, name in ATTRIBUTES.items()}
        return attributes | {"Wounds": len(self.wounds), "Fate": self.fate}

    def wound_penalties(self, attribute: Attribute) -> list[Mod]:
        """What their unmitigated Wounds take off an attribute."""
        return [Mod(w.penalty, w.name) for w in self.wounds if w.attribute == attribute and not w.mitigated]

    def penalties(self, attribute: Attribute, rules: HouseRules) -> list[Mod]:
        """All that is taken off an attribute: Wounds, and for Agility, their load."""
        mods = self.wound_penalties(attribute)
        if attribute == "agility":
            if attached := self.at("attached"):
                del attached[: max(0, self.added("Items attached freely"))]
            mods += [Mod(-1, f"{item.name} attached") for item in attached]
            if rules.pack_penalty and self.pack:
                mods.append(Mod(-rules.pack_penalty, "pack"))
        return mods

    def score(self, attribute: Attribute, rules: HouseRules) -> int:
        """An attribute, less its penalties."""
        base: int = getattr(self, attribute)
        return base + sum(mod.value for mod in self.penalties(attribute, rules))

    def avoid(self, rules: HouseRules) -> int:
        """The number that an attack on them must beat."""
        return 7 + self.score("agility", rules) + self.added("Avoid") + 2 * self.defending - 2 * self.prone


class Carrier(Struct, kw_only=True):
    """An animal or a cart in play, with its load."""

    id: str
    name: Annotated[str, Meta(title="Name", min_length=1)]
    hands: Annotated[int, Meta(title="Hands", ge=1, le=99)]
    left_behind: bool = False
    items: list[Item] = []


class Adventure(TurnWorld[Adventurer], kw_only=True):
    """The whole state of a 2D6 table."""

    scene_fields: ClassVar[tuple[str, ...]] = (*TurnWorld.scene_fields, "carriers", "ground")

    house_rules: HouseRules = field(default_factory=HouseRules)
    carriers: list[Carrier] = []
    ground: list[Item] = []

    def why_out(self, character: Adventurer) -> str | None:
        if character.is_active:
            return None
        return f"{character.name} {'is dead' if character.status == 'dead' else 'has left the story'}."

    def is_party(self, character: Adventurer) -> bool:
        return character.is_party

    def attributes(self) -> dict[Attribute, str]:
        """What this table calls each attribute."""
        return {attribute: self.called(name) for attribute, name in ATTRIBUTES.items()}

    def numbers_of(self, holder: Adventurer) -> dict[str, int]:
        scores = {name: holder.score(attribute, self.house_rules) for attribute, name in ATTRIBUTES.items()}
        return holder.own_numbers() | scores | {"Avoid": holder.avoid(self.house_rules), "Armor": holder.armor}

    def loose_copies(self) -> Iterable[Content]:
        return unpacked([*self.ground, *(item for one in self.carriers for item in one.items)])

    def piles(self) -> list[list[Item]]:
        """Every list that an item can lie in."""
        piles = [self.ground, *(one.items for one in self.carriers), *(one.items for one in self.characters)]
        return piles + [item.contents for pile in piles for item in pile if item.kind == "pack"]

    def all_items(self) -> list[Item]:
        """Every item in the scene, wherever it lies."""
        return [item for pile in self.piles() for item in pile]

    def lost_in(self, hero: Adventurer) -> int | None:
        return None if hero.is_active else hero.left_in_session or 0

    def why_never_replaced(self) -> str | None:
        if self.house_rules.length == "short":
            return (
                "This table plays a one-session game, in which Fate is all that the departed can still give. "
                "The GM can allow new characters with the house rule “Length of the game”."
            )
        return None

    def is_able(self, character: Adventurer) -> bool:
        return character.is_up

    def acts_with(self, character: Adventurer) -> str:
        if not character.is_party:
            return "enemies"
        return "party" if self.house_rules.free_order else character.id

    def begin_turn(self, play: Play[Any], character: Adventurer) -> None:
        character.defending = False

    def end_turn(self, character: Adventurer) -> None:
        super().end_turn(character)
        if self.is_fighting(character):
            character.legacy = None

    def end_fight(self, play: Play[Any]) -> None:
        for character in self.fighters():
            character.drop_guard()
            character.grappling, character.pinned = None, False
        super().end_fight(play)

    def read_baggage(self, form: Fields) -> list[Any]:
        return form.picks("beasts", "They take", [one for one in self.carriers if not one.left_behind])

    def send_baggage(self, play: Play[Any], baggage: list[Any], destination: Self) -> None:
        for carrier in baggage:
            self.carriers.remove(carrier)
            destination.carriers.append(carrier)
            play.say(f"The {bare(carrier.name)} goes along.")

    def see_off(self, play: Play[Any], leaving: Sequence[Adventurer], destination: Self) -> None:
        """The party's beasts go with the last of its heroes."""
        for character in leaving:
            character.drop_guard()
        if self.heroes() and all(hero in leaving for hero in self.heroes()):
            destination.carriers += self.carriers
            self.carriers = []

    def left_lying(self) -> list[Any]:
        return self.ground

    def lost_by_closing(self) -> list[str]:
        beasts = [] if self.heroes() else self.carriers
        return [item.name for item in self.ground] + [beast.name for beast in beasts]

    def take_in(self, play: Play[Any], other: Self) -> None:
        self.carriers += other.carriers
        self.ground += other.ground
        super().take_in(play, other)
