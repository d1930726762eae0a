"""Upgrades for Fellowship tables and packs that were stored in an older format."""

from typing import Any

from msgspec import structs

from tableside.engine.audience import Audience
from tableside.engine.encoding import to_plain
from tableside.engine.formats import FormerKeys
from tableside.engine.world import PrivateText
from tableside.games.fellowship.content_types import MOVES, FellowshipMove, Move, hope_on


def to_version_2(state: dict[str, Any]) -> None:
    """Upgrade a stored state from version 1, in place.

    Hope on a Move becomes a bonus, answers become records, and an NPC's `traits` become `stats`. Gear from a Fellowship
    Move is linked to its community, and `is_down` replaces `is_owed_offer`.
    """
    world = state["world"]
    heroes = {one["id"]: one for one in world["characters"] if one["type"] == "hero"}
    picks = [
        step for action in state.get("open", []) for step in action["steps"] if step["step"] == "fellowship.pick_move"
    ]
    for move in [
        *(one["move"] for one in world.get("communities", [])),
        *(one for step in picks for one in step["moves"]),
    ]:
        _hope_as_a_bonus(move or {})
    for outsider in (one for one in world["characters"] if one["type"] == "outsider"):
        outsider["stats"] = outsider.pop("traits", [])
    for hero in heroes.values():
        _upgrade_hero_rules(hero, world.get("communities", []))
        hero["answers"] = [{"name": text} for text in hero.get("answers", [])]
        hero["is_down"] = hero.get("status") == "taken_out"
        hero.pop("is_owed_offer", None)
    for community in world.get("communities", []):
        gear, holder = (community["move"] or {}).get("gear"), heroes.get(community["holder"], {"items": []})
        for item in [item for item in holder["items"] if item["found"] and item["name"] == gear][:1]:
            item.update(found=False, granted_by=community["id"])


def _hope(move: Any) -> list[dict[str, Any]]:
    """Return the stored list of bonuses that gives Hope on the Move."""
    return [{"on": [MOVES[move]], "advantage": True}]


def _hope_as_a_bonus(thing: dict[str, Any]) -> None:
    """Replace the `hope` key of a stored Advancement or Fellowship Move with a bonus, in place, if it names a Move."""
    if thing.get("hope") in MOVES:
        thing["bonuses"] = _hope(thing.pop("hope"))


def _upgrade_hero_rules(hero: dict[str, Any], communities: list[dict[str, Any]]) -> None:
    """Convert a stored hero's Hope to traits and bonuses, and record their playbook and Fellowship Moves.

    The playbook's own moves are not added here. They arrive when the GM updates the sheet from the library.
    """
    chosen = {one["name"] for one in hero.get("options", []) if one.get("hope") == "any"}
    hero["traits"] = [{"name": name, "bonuses": _hope(move)} for move, name in hero.pop("hopes", []) if name in chosen]
    for option in hero.get("options", []):
        _hope_as_a_bonus(option)
    hero["origins"] = [{"name": hero["playbook"], "source": "playbooks"}]
    hero["fellowship_moves"] = [one["move"] for one in communities if one["move"] and one["holder"] == hero["id"]]


def to_version_3(state: dict[str, Any]) -> None:
    """Move the text of each favor that someone in a private scene owes into `private_text`, leaving a placeholder.

    Version 2 did not store where a favor was agreed, so this goes by where its debtor is now.
    """
    world = state["world"]
    for scene in (one for one in [world, *state.get("elsewhere", [])] if one.get("is_private")):
        cast = {one["id"]: one for one in scene["characters"]}
        readers = sorted({seat for one in cast.values() for seat in (one.get("seat"), one.get("stand_in")) if seat})
        for favor in (one for one in world["favors"] if one["debtor"] in cast):
            world["last_id"] += 1
            hidden = PrivateText(str(world["last_id"]), favor["name"], scene["thread_id"], Audience(readers))
            world.setdefault("private_text", []).append(to_plain(hidden))
            favor["name"] = hidden.placeholder


class FormerFellowshipMove(FormerKeys, kw_only=True):
    """The old pack key `hope` of a Fellowship Move, which is converted to a bonus."""

    hope: Move | None = None

    def upgrade(self, entry: FellowshipMove) -> FellowshipMove:
        """Return a copy of the Move whose first bonus gives the Hope, or the Move itself if `hope` is not set."""
        return structs.replace(entry, bonuses=[hope_on(self.hope), *entry.bonuses]) if self.hope else entry
