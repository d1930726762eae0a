"""Upgrades for Moonlands tables and packs that were stored in an older format."""

from typing import Any

from msgspec import structs

from tableside.engine.formats import FormerKeys
from tableside.games.moonlands.content_types import Rank, Ranks, Relic, relic_numbers
from tableside.kit.homebrew.rule_types import Bonus


def to_version_2(state: dict[str, Any]) -> None:
    """Upgrade a stored state from version 1, in place.

    Relics' numbers become bonuses, and Zones' Aspects become permanent. It also fills in `fate_counted`, and whether a
    running conflict has had foes.
    """
    world = state["world"]
    for relic in [
        *world.get("dropped", []),
        *(relic for one in world["characters"] for relic in one.get("relics", [])),
    ]:
        numbers = {name: relic.pop(name, 0) for name in ("weapon", "armor", "energize")}
        added, relic["powers"] = relic_numbers(relic.get("powers", {}), **numbers)
        added |= {skill: add for skill, add in relic.pop("skills", {}).items() if add}
        relic["bonuses"] = [{"on": [on], "add": add} for on, add in added.items()]
    world["fate_counted"] = world.get("storyteller", {}).get("fate", 0)
    for zone in world.get("zones", []):
        for aspect in zone["aspects"]:
            aspect["kind"] = "Nature"
    if turns := world.get("turns"):
        leaders = [one for one in world["characters"] if one["id"] in turns["order"] and not one["magi"]]
        turns["has_had_foes"] = len({one["hero"] for one in leaders}) > 1


class FormerRelic(FormerKeys, kw_only=True):
    """The old pack keys for a relic's numbers, which are converted to bonuses."""

    weapon: Rank = 0
    armor: Rank = 0
    energize: Rank = 0
    skills: Ranks = {}

    def upgrade(self, entry: Relic) -> Relic:
        """Return a copy of the relic in which these old keys, and powers such as Claws, have become bonuses."""
        added, powers = relic_numbers(entry.powers, weapon=self.weapon, armor=self.armor, energize=self.energize)
        bonuses = [Bonus(on=[on], add=add) for on, add in (added | self.skills).items() if add]
        return structs.replace(entry, bonuses=[*bonuses, *entry.bonuses], powers=powers)
