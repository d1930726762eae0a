"""Bringing stored Fellowship tables and older packs up to date."""

from typing import Any

from msgspec import structs

from tableside.engine.audience import Audience
from tableside.engine.encoding import to_plain
from tableside.engine.formats import FormerKeys
from tableside.engine.world import PrivateText
from tableside.games.fellowship.content_types import MOVES, FellowshipMove, Move, hope_on


def to_version_2(state: dict[str, Any]) -> None:
    """Make bonuses of Hope and records of answers, and tie a Fellowship Move's Gear and an Offer to their causes."""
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
        _give_rules(hero, world.get("communities", []))
        hero["answers"] = [{"name": text} for text in hero.get("answers", [])]
        hero["is_down"] = hero.get("status") == "taken_out"
        hero.pop("is_owed_offer", None)
    for community in world.get("communities", []):
        gear, holder = (community["move"] or {}).get("gear"), heroes.get(community["holder"], {"items": []})
        for item in [item for item in holder["items"] if item["found"] and item["name"] == gear][:1]:
            item.update(found=False, granted_by=community["id"])


def _hope(move: Any) -> list[dict[str, Any]]:
    return [{"on": [MOVES[move]], "advantage": True}]


def _hope_as_a_bonus(thing: dict[str, Any]) -> None:
    if thing.get("hope") in MOVES:
        thing["bonuses"] = _hope(thing.pop("hope"))


def _give_rules(hero: dict[str, Any], communities: list[dict[str, Any]]) -> None:
    """A playbook's own moves come only when the GM brings the sheet up to date."""
    chosen = {one["name"] for one in hero.get("options", []) if one.get("hope") == "any"}
    hero["traits"] = [{"name": name, "bonuses": _hope(move)} for move, name in hero.pop("hopes", []) if name in chosen]
    for option in hero.get("options", []):
        _hope_as_a_bonus(option)
    hero["origins"] = [{"name": hero["playbook"], "source": "playbooks"}]
    hero["fellowship_moves"] = [one["move"] for one in communities if one["move"] and one["holder"] == hero["id"]]


def to_version_3(state: dict[str, Any]) -> None:
    """Keep the favors of heroes in a private scene private. Version 2 did not store where a favor was agreed."""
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
    """The Move on which a Fellowship Move gives Hope, which is now a bonus."""

    hope: Move | None = None

    def upgrade(self, entry: FellowshipMove) -> FellowshipMove:
        return structs.replace(entry, bonuses=[hope_on(self.hope), *entry.bonuses]) if self.hope else entry
