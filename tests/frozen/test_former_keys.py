"""The first release's content, written in keys that are now read as bonuses, still gives the numbers that it says."""

import tomllib
from pathlib import Path

import pytest

from tableside.content.packs import pack_kinds
from tableside.games import registry
from tests.support.table import GameTable, in_memory

PACKS = Path(__file__).with_name("first") / "packs"
# What each former key was a bonus on, as the manual words it.
ON = {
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
    "energize": "Energize",
}


def read(game, key):
    """Each entry of one list, as the file has it and as the table holds it."""
    text = (PACKS / f"{game}.toml").read_text(encoding="utf-8")
    t = GameTable(in_memory(), game)
    t.gm.do("add_pack", text=text)
    kind = pack_kinds(registry.game(game))[key]
    return [(entry, t.opened().library.find(kind, entry["name"])) for entry in tomllib.loads(text)[key]]


@pytest.mark.parametrize(("game", "key"), [("2d6", "abilities"), ("moonlands", "relics")])
def test_numbers_are_bonuses(game, key):
    for written, held in read(game, key):
        meant = {ON[name]: value for name, value in written.items() if name in ON} | written.get("skills", {})
        if "weapon" in written:
            meant["ranged damage" if "Ranged attack" in written.get("powers", {}) else "melee damage"] = written[
                "weapon"
            ]
        assert {on: one.add for one in held.bonuses for on in one.on} == meant, written


def test_hope_is_advantage():
    for written, held in read("fellowship", "fellowship_moves"):
        meant = [written["hope"].replace("_", " ")] if "hope" in written else []
        assert [on.lower() for one in held.bonuses if one.advantage for on in one.on] == meant


def test_a_maneuvers_ability_is_required():
    for written, held in read("2d6", "maneuvers"):
        assert held.requires == ([written["ability"]] if "ability" in written else [])
