"""What a 2D6 pack can hold."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from tableside.dice.scanner import TIDY
from tableside.engine.library import Content, Library, Name, Portrayed, Prop
from tableside.engine.text import counted, fold, quoted, signed
from tableside.kit.move_types import Description, OwnMove, Words

Attribute = Literal["strength", "agility", "clarity", "grit", "knowledge"]
ATTRIBUTES: dict[Attribute, str] = {
    "strength": "Strength",
    "agility": "Agility",
    "clarity": "Clarity",
    "grit": "Grit",
    "knowledge": "Knowledge",
}
Kind = Literal["gear", "weapon", "armor", "shield", "pack", "trinket"]
KINDS: dict[Kind, str] = {
    "gear": "Gear",
    "weapon": "Weapon",
    "armor": "Armor",
    "shield": "Shield",
    "pack": "Pack",
    "trinket": "Trinket",
}
Score = Annotated[int, Meta(ge=-20, le=20)]
Dice = Annotated[str, Meta(max_length=20)]

_DAMAGE = re.compile("([1-9]|10)?d([2-9]|[1-9][0-9]|100)(?: *([-+]) *([0-9]{1,2}))?")


@lru_cache(maxsize=256)
def damage_dice(damage: str) -> tuple[str, int] | None:
    """A weapon's dice apart from its flat bonus, since a critical repeats only the dice."""
    found = _DAMAGE.fullmatch(damage.translate(TIDY).strip())
    return found and (f"{found[1] or 1}d{found[2]}", int(found[3] + found[4]) if found[3] else 0)


def damage_faults(damage: str) -> Iterable[str]:
    """A fault if some text is not a weapon's damage."""
    if not damage_dice(damage):
        yield f"Damage is up to ten dice and a bonus, such as d8, 2d4 or d6+1, not {quoted(damage)}."


class Gear(Content, kw_only=True):
    """A weapon, armor, a shield, a pack or anything else that is carried."""

    prepared_as: ClassVar[Prop | None] = "loot"

    kind: Annotated[Kind, Meta(title="Kind", extra={"options": KINDS})] = "gear"
    hands: Annotated[int, Meta(title="Size in Hands", ge=0, le=20)] = 1
    damage: Annotated[str, Meta(title="Damage", max_length=20)] = ""
    ranged: Annotated[bool, Meta(title="Ranged")] = False
    natural: Annotated[bool, Meta(title="Natural, like teeth or claws")] = False
    armor: Annotated[int, Meta(title="Armor", ge=0, le=20)] = 0
    text: Annotated[str, Meta(title="Description", max_length=500)] = ""

    def faults(self, library: Library) -> Iterable[str]:
        if self.kind == "weapon":
            yield from damage_faults(self.damage)
        elif self.damage or self.natural or self.ranged:
            yield "Only a weapon has damage, or is ranged or natural. Set its kind to weapon."
        if self.armor and self.kind not in ("armor", "shield"):
            yield "Only armor and shields give Armor. Set its kind to one of them."

    def tags(self) -> list[str]:
        """Its numbers in a few words each, for a sheet."""
        size = [] if self.natural or self.kind == "trinket" else [counted(self.hands, "Hand")]
        return [
            *filter(None, [self.damage, "ranged" if self.ranged else "", (self.armor and f"Armor {self.armor}") or ""]),
            *size,
        ]

    def summary(self) -> str:
        return ". ".join(filter(None, [", ".join(self.tags()), self.text]))


class Beast(Content, kw_only=True):
    """An animal or a cart."""

    hands: Annotated[int, Meta(ge=1, le=99)]

    def summary(self) -> str:
        return f"Carries {counted(self.hands, 'Hand')}"


class Ability(Content, kw_only=True):
    """A special Ability, with the numbers that it adds."""

    text: Words = ""
    skilled_fighter: bool = False
    avoid: Score = 0
    armor: Score = 0
    wounds: Score = 0
    hands: Score = 0
    free_attached: Annotated[int, Meta(ge=0, le=20)] = 0
    melee_hit: Score = 0
    ranged_hit: Score = 0
    melee_damage: Score = 0
    ranged_damage: Score = 0
    grapple: Score = 0
    hide: Score = 0
    mend: Score = 0
    fists: Dice = ""

    def faults(self, library: Library) -> Iterable[str]:
        return damage_faults(self.fists) if self.fists else ()

    def summary(self) -> str:
        return self.text


class Injury(Struct, kw_only=True):
    """One line of a wound table, with any penalty to an attribute."""

    name: Name
    attribute: Attribute | None = None
    penalty: Annotated[int, Meta(ge=-9, le=0)] = 0


class WoundTable(Content, kw_only=True):
    """The injuries that a Wound is rolled among."""

    wounds: Annotated[list[Injury], Meta(min_length=1, max_length=100)]

    def faults(self, library: Library) -> Iterable[str]:
        for wound in self.wounds:
            if bool(wound.attribute) != bool(wound.penalty):
                yield f"“{wound.name}” needs both an attribute and a penalty, such as -1, or neither."

    def summary(self) -> str:
        return "; ".join(f"{number} {wound.name}" for number, wound in enumerate(self.wounds, 1))


class Profile(Portrayed, kw_only=True):
    """All that it takes to make a character."""

    text: Description = ""
    strength: Score = 0
    agility: Score = 0
    clarity: Score = 0
    grit: Score = 0
    knowledge: Score = 0
    talents: list[Name] = []
    abilities: list[Name] = []
    gear: list[Name] = []
    # A weapon of their own, besides any in `gear`.
    weapon: Annotated[str, Meta(max_length=100)] = ""
    damage: Dice = ""
    ranged: bool = False
    natural: bool = False
    armor: Annotated[int, Meta(ge=0, le=20)] = 0
    skilled_fighter: bool = False
    fate: Annotated[int, Meta(ge=0, le=99)] = 0

    def faults(self, library: Library) -> Iterable[str]:
        yield from library.unknown(Ability, self.abilities, "abilities")
        yield from library.unknown(Gear, self.gear, "gear")
        if self.damage or self.weapon:
            yield from damage_faults(self.damage)

    def summary(self) -> str:
        scores = ", ".join(f"{name[:3]} {signed(getattr(self, key))}" for key, name in ATTRIBUTES.items())
        arms = ([f"{self.weapon or 'Weapon'} {self.damage}"] if self.damage else []) + (
            [f"Armor {self.armor}"] if self.armor else []
        )
        return f"{self.text} {scores}. {', '.join([*self.abilities, *arms, *self.gear])}".strip()


class Enemy(Profile, kw_only=True):
    """A character for the GM to add."""

    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "foe"


class ReadyCharacter(Profile, kw_only=True):
    """A character that a player can take as they are."""

    fate: Annotated[int, Meta(ge=0, le=99)] = 1


class Maneuver(OwnMove, kw_only=True):
    """A rolled maneuver. With an `ability`, only those who have that Ability can make it."""

    stat_names: ClassVar[tuple[str, ...]] = tuple(ATTRIBUTES)

    ability: Annotated[str, Meta(max_length=100)] = ""

    def faults(self, library: Library) -> Iterable[str]:
        yield from super().faults(library)
        yield from library.unknown(Ability, filter(None, [self.ability]), "ability")

    def why_not_for(self, character: Any) -> str | None:
        if self.ability and fold(self.ability) not in (fold(ability.name) for ability in character.abilities):
            return f"{self.name} needs the Ability {self.ability}."
        return None
