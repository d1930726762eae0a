"""Bringing a stored Moonlands table up to date."""

from typing import Any

from tableside.games.moonlands.content_types import former_bonuses


def to_version_2(state: dict[str, Any]) -> None:
    """Make bonuses of relics' numbers, count the Storyteller's Fate, and mark Zones' Aspects and a conflict's sides."""
    world = state["world"]
    for relic in [
        *world.get("dropped", []),
        *(relic for one in world["characters"] for relic in one.get("relics", [])),
    ]:
        added, relic["powers"] = former_bonuses(relic)
        relic.update(weapon=0, armor=0, energize=0, skills={})
        relic["bonuses"] = [{"on": [on], "add": add} for on, add in added.items()]
    world["fate_counted"] = world.get("storyteller", {}).get("fate", 0)
    for zone in world.get("zones", []):
        for aspect in zone["aspects"]:
            aspect["kind"] = "Nature"
    if turns := world.get("turns"):
        leaders = [one for one in world["characters"] if one["id"] in turns["order"] and not one["magi"]]
        turns["has_had_foes"] = len({one["hero"] for one in leaders}) > 1
