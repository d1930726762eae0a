"""Bringing a stored 2D6 table up to date."""

from typing import Any

from tableside.games.two_d6.content_types import FORMER_BONUSES


def to_version_2(state: dict[str, Any]) -> None:
    """Make bonuses of Abilities' numbers, and note whether the fight has two sides."""
    world = state["world"]
    for ability in (one for character in world["characters"] for one in character.get("abilities", [])):
        added = {on: ability.pop(name, 0) for name, on in FORMER_BONUSES.items()}
        ability["bonuses"] = [{"on": [on], "add": add} for on, add in added.items() if add]
    if turns := world.get("turns"):
        sides = {one["hero"] or one["ally"] for one in world["characters"] if one["id"] in turns["order"]}
        turns["has_had_foes"] = len(sides) > 1
