"""The kinds of entry in a 2D6 pack."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from tableside.dice.scanner import TIDY
from tableside.engine import limits
from tableside.engine.content import Content, Feature, Name, Prop
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Band
from tableside.engine.text import counted, fold, listed, quoted, signed
from tableside.kit.homebrew.effect_types import FATE, Description
from tableside.kit.homebrew.move_types import Unfound
from tableside.kit.homebrew.pack_terms import ANY, Number, RollKind, Stat, UsualRoll, Value, Wording
from tableside.kit.homebrew.trait_types import CharacterTemplate, RuleSource
from tableside.kit.random_tables.table_types import WOUNDS

Attribute = Literal["strength", "agility", "clarity", "grit", "knowledge"]
ATTRIBUTES: dict[Attribute, str] = {
    "strength": "Strength",
    "agility": "Agility",
    "clarity": "Clarity",
    "grit": "Grit",
    "knowledge": "Knowledge",
}
ATTRIBUTE_NAMED = {fold(name): attribute for attribute, name in ATTRIBUTES.items()}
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
    """Split damage such as "2d4+1" into its dice and its flat bonus, or return None if it is not valid damage.

    They are kept apart because a critical repeats only the dice.
    """
    found = _DAMAGE.fullmatch(damage.translate(TIDY).strip())
    return found and (f"{found[1] or 1}d{found[2]}", int(found[3] + found[4]) if found[3] else 0)


def damage_faults(damage: str) -> Iterable[str]:
    """Yield an error message if the text is not valid damage for a weapon."""
    if not damage_dice(damage):
        yield (
            "Write damage as up to ten dice and an optional bonus, such as d8, 2d4 or d6+1. "
            f"{quoted(damage)} does not fit that."
        )


class Gear(RuleSource, kw_only=True):
    """A weapon, armor, a shield, a pack or anything else that is carried."""

    topic: ClassVar[str] = "gear"
    can_be_loot: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "loot"

    kind: Annotated[Kind, Meta(title="Kind", extra={"options": KINDS})] = "gear"
    hands: Annotated[int, Meta(title="Size in Hands", ge=0, le=20)] = 1
    damage: Annotated[str, Meta(title="Damage", max_length=20)] = ""
    ranged: Annotated[bool, Meta(title="Ranged")] = False
    natural: Annotated[bool, Meta(title="Natural weapon, like teeth or claws")] = False
    armor: Annotated[int, Meta(title="Armor", ge=0, le=20)] = 0
    text: Annotated[str, Meta(title="Description", max_length=limits.NOTES, extra={"long": True})] = ""
    secret: Unfound = False

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a rule source, and any for invalid damage or a key that this kind cannot have."""
        yield from super().faults(library)
        if self.kind == "weapon":
            yield from damage_faults(self.damage)
        elif self.damage or self.natural or self.ranged:
            yield "Only a weapon can have damage, or be ranged or natural. Set its kind to weapon."
        if self.armor and self.kind not in ("armor", "shield"):
            yield "Only armor and shields give Armor. Set its kind to one of them."

    def size_in_words(self) -> str:
        """Describe the room that the gear takes, such as "2 Hands". For armor and packs, it adds "if not worn"."""
        size = counted(self.hands, "Hand")
        # Armor's size follows its Armor, and two numbers side by side would read as one list.
        return {"armor": f"takes {size} if not worn", "pack": f"{size} if not worn"}.get(self.kind, size)

    def tags(self) -> list[str]:
        """Return short labels for the gear's damage, range, Armor and size, such as "d8" and "2 Hands"."""
        size = [] if self.natural or self.kind == "trinket" else [self.size_in_words()]
        return [
            *filter(None, [self.damage, "ranged" if self.ranged else "", (self.armor and f"Armor {self.armor}") or ""]),
            *size,
        ]

    def summary(self) -> str:
        """Return the gear's `tags` and then its description, as one line."""
        return ". ".join(filter(None, [", ".join(self.tags()), self.text]))


class Beast(Content, kw_only=True):
    """An animal or a cart."""

    topic: ClassVar[str] = "beasts"

    hands: Annotated[int, Meta(ge=1, le=99), key("Capacity in Hands")]

    def summary(self) -> str:
        """Say how much it can carry, such as "Carries 8 Hands"."""
        return f"Carries {counted(self.hands, 'Hand')}"


class Ability(RuleSource, kw_only=True):
    """A special Ability."""

    topic: ClassVar[str] = "abilities"
    can_be_loot: ClassVar[bool] = True

    text: Description = ""
    skilled_fighter: Annotated[bool, key("Skilled fighter: can break gear to stop a hit", use="rare")] = False
    fists: Annotated[Dice, key("Bare-handed damage, such as d6", use="rare")] = ""

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a rule source, and one if `fists` is not valid damage."""
        yield from super().faults(library)
        yield from damage_faults(self.fists) if self.fists else ()

    def summary(self) -> str:
        """Return its description, without its rules."""
        return self.text


class Profile(CharacterTemplate, kw_only=True):
    """Everything that is needed to make a character. Ready characters and enemies are both profiles."""

    text: Description = ""
    strength: Score = 0
    agility: Score = 0
    clarity: Score = 0
    grit: Score = 0
    knowledge: Score = 0
    talents: list[Name] = []
    abilities: Annotated[list[Name], key(of="abilities")] = []
    gear: Annotated[list[Name], key(of="gear", repeats=True)] = []
    weapon: Annotated[str, Meta(max_length=100), key("Name of an extra weapon that is not in the gear list")] = ""
    damage: Annotated[Dice, key("That weapon’s damage, such as d8", after="weapon")] = ""
    ranged: Annotated[bool, key("That weapon is ranged", after="damage")] = False
    natural: Annotated[bool, key("That weapon is natural, and cannot break", after="damage")] = False
    armor: Annotated[int, Meta(ge=0, le=20), key("Natural Armor")] = 0
    skilled_fighter: Annotated[bool, key(use="rare")] = False
    fate: Annotated[int, Meta(ge=0, le=99)] = 0

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a character template, and any for an invalid weapon or too much gear to carry."""
        yield from super().faults(library)
        if self.damage or self.weapon:
            yield from damage_faults(self.damage)
        elif self.ranged or self.natural:
            yield "damage: ranged and natural describe the extra weapon, so give that weapon’s damage too."
        yield from self._load_faults(library) if self.gear else ()

    def _load_faults(self, library: Library) -> Iterable[str]:
        """Yield an error that names any of the profile's gear for which its character would have no room."""
        # That module imports this one.
        from tableside.games.two_d6.creation import gear_without_room

        if left := gear_without_room(library.as_played(self), library):
            yield f"gear: they have no room for {listed(left)}. Give them a pack, or less to carry."

    def summary(self) -> str:
        """Return one line with the description, attributes, Abilities, weapon, Armor and gear."""
        scores = ", ".join(f"{name} {signed(getattr(self, key))}" for key, name in ATTRIBUTES.items())
        arms = ([f"{self.weapon or 'Weapon'} {self.damage}"] if self.damage else []) + (
            [f"Armor {self.armor}"] if self.armor else []
        )
        return f"{self.text} {scores}. {', '.join([*self.abilities, *arms, *self.gear])}".strip()


class Enemy(Profile, kw_only=True):
    """A character for the GM to add."""

    topic: ClassVar[str] = "enemies"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "foe"


class ReadyCharacter(Profile, kw_only=True):
    """A character that a player can take as they are."""

    topic: ClassVar[str] = "characters"

    fate: Annotated[int, Meta(ge=0, le=99)] = 1


_ROLLS = ("Check", "Attack", "melee attack", "ranged attack", "Grapple", "Trip", "Shove", "Disarm", "Hide", "Mend")
TERMS = (
    Feature(name=FATE),
    Feature(name=WOUNDS),
    UsualRoll(
        name="a check of DC 9",
        dice="2d6",
        scores=(-1, 0, 1, 2, 3),
        bands=[Band("Success", 9, "good"), Band("Failure", None, "bad")],
    ),
    Wording(
        harm="take {} Wound{s}",
        heal="mend {} Wound{s}",
        labels=("Wounds dealt", "Wounds mended", "Fate lost", "Fate gained"),
    ),
    *(Stat(name=name) for name in ATTRIBUTES.values()),
    *(RollKind(name=name) for name in (ANY, *_ROLLS)),
    *(
        Number(name=name, is_used=True, is_rolled=True, takes_advantage=True)
        for name in ("damage", "melee damage", "ranged damage")
    ),
    *(Number(name=name, is_used=True) for name in ("Avoid", "Armor")),
    Number(name="Wounds borne", phrase="the Wounds that you can take and stay conscious"),
    Number(name="Hands", phrase="the Hands of items that you can hold"),
    Number(name="Items attached freely", phrase="the items that you can attach with no Agility penalty"),
    *(Value(name=name) for name in ("Wounds", "Fate", RESULT)),
    *(Value(name=name, is_worked_out=True) for name in ("Avoid", "Armor")),
)
