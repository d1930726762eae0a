"""The page starts a new character from sound choices. A program that leaves those fields out gets none of them."""

import pytest

from tests.support.table import GameTable, in_memory

TEXTS = {
    "2d6": {"name": "Ada", "talent_1": "Climbing", "talent_2": "Cooking"},
    "fellowship": {"name": "Ada"},
    "moonlands": {"name": "Ada", "high_concept": "Bold", "trouble": "Rash"},
}


def build_on_the_page(game, **chosen):
    """Draw the form with only its texts filled in, and send it as it is drawn."""
    t = GameTable(in_memory(), game)
    ann = t.join("Ann")
    shown = ann.reader().preview("create", TEXTS[game] | chosen, "draw")
    assert shown.problems == []
    ann.do("create", **{field.name: field.value for field in shown.fields})
    return t.character("Ada")


def build_by_program(game, **chosen):
    t = GameTable(in_memory(), game)
    t.join("Ann").do("create", **TEXTS[game], **chosen)
    return t.character("Ada")


def test_an_adventurer_starts_with_a_sword_only_on_the_page():
    assert [item.name for item in build_on_the_page("2d6").items] == ["Sword"]
    assert build_by_program("2d6").items == []


def test_a_hero_of_the_fellowship_is_the_same_either_way():
    assert build_on_the_page("fellowship") == build_by_program("fellowship")


@pytest.mark.parametrize(
    "region", ["Arderial", "Bograth", "Cald", "Core", "Naroom", "Orothe", "Paradwyn", "Underneath", "Weave"]
)
def test_a_magi_of_any_region_starts_with_skills_and_magic_only_on_the_page(region):
    magi = build_on_the_page("moonlands", region=region)
    assert (magi.region, bool(magi.skills), bool(magi.rings or magi.spells)) == (region, True, True)
    assert all((ring.region == "Core") == (region == "Core") for ring in magi.rings)
    magi = build_by_program("moonlands", region=region)
    assert (magi.skills, magi.rings, magi.spells, magi.skill_points, magi.power_points) == ({}, [], [], 20, 15)


def test_a_program_that_starts_from_a_ready_magi_gets_only_the_skills():
    model = GameTable(in_memory(), "moonlands").gm.choices("create", "like")[1]
    magi = build_by_program("moonlands", like=model)
    assert (bool(magi.skills), magi.rings, magi.spells, magi.relics) == (True, [], [], [])
