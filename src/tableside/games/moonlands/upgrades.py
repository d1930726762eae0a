"""Bringing a stored Moonlands table up to date."""

from typing import Any


def to_version_2(state: dict[str, Any]) -> None:
    """Count the Storyteller's Fate, take Zones' Aspects to be the map's own, and note if a conflict has two sides."""
    world = state["world"]
    world["fate_counted"] = world.get("storyteller", {}).get("fate", 0)
    for zone in world.get("zones", []):
        for aspect in zone["aspects"]:
            aspect["kind"] = "Nature"
    if turns := world.get("turns"):
        leaders = [one for one in world["characters"] if one["id"] in turns["order"] and not one["magi"]]
        turns["has_had_foes"] = len({one["hero"] for one in leaders}) > 1
