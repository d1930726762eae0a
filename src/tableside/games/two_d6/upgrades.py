"""Bringing stored 2D6 tables and older packs up to date."""

from typing import Annotated, Any

from msgspec import Meta, structs

from tableside.engine.formats import FormerKeys
from tableside.games.two_d6.content_types import Ability, Score
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.rule_types import Bonus
from tableside.kit.random_tables.table_types import RandomTable, TableRow

# What each of an Ability's former keys is a bonus on.
BONUS_FOR_KEY = {
    "avoid": "Avoid",
    "armor": "Armor",
    "wounds": "Wounds borne",
    "hands": "Hands",
    "free_attached": "Items attached freely",
    "melee_hit": "melee attack",
    "ranged_hit": "ranged attack",
    "melee_damage": "melee damage",
    "ranged_damage": "ranged damage",
    "grapple": "Grapple",
    "hide": "Hide",
    "mend": "Mend",
}


def to_version_2(state: dict[str, Any]) -> None:
    """Upgrade a stored state from version 1, in place.

    Each Ability's numbers become bonuses, and any fight records whether it has two sides.
    """
    world = state["world"]
    for ability in (one for character in world["characters"] for one in character.get("abilities", [])):
        added = {on: ability.pop(name, 0) for name, on in BONUS_FOR_KEY.items()}
        ability["bonuses"] = [{"on": [on], "add": add} for on, add in added.items() if add]
    if turns := world.get("turns"):
        sides = {one["hero"] or one["ally"] for one in world["characters"] if one["id"] in turns["order"]}
        turns["has_had_foes"] = len(sides) > 1


class FormerAbility(FormerKeys, kw_only=True):
    """An Ability's numbers, each of which is now a bonus."""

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

    def upgrade(self, entry: Ability) -> Ability:
        """Return a copy of the Ability with a bonus for each of these numbers that is not 0, before its own bonuses."""
        bonuses = [Bonus(on=[on], add=add) for name, on in BONUS_FOR_KEY.items() if (add := getattr(self, name))]
        return structs.replace(entry, bonuses=[*bonuses, *entry.bonuses])


class FormerManeuver(FormerKeys, kw_only=True):
    """The Ability that a maneuver needs, which is now in its `requires`."""

    ability: Annotated[str, Meta(max_length=100)] = ""

    def upgrade(self, entry: OwnMove) -> OwnMove:
        """Return a copy of the move that also requires the Ability, or the move itself if none is named."""
        return structs.replace(entry, requires=[*entry.requires, self.ability]) if self.ability else entry


class FormerWoundTable(FormerKeys, kw_only=True):
    """A wound table's list of equally likely Wounds, which are now its rows."""

    wounds: Annotated[list[TableRow], Meta(min_length=1, max_length=100)]

    def upgrade(self, entry: RandomTable) -> RandomTable:
        """Return a copy of the table that is marked as being for Wounds, with these Wounds after its own rows."""
        return structs.replace(entry, rows=[*entry.rows, *self.wounds], for_wounds=True)
