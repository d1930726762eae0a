"""A builder starts a new character from sound choices, whether it is the page or a program that fills it in."""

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


@pytest.mark.parametrize("game", TEXTS)
def test_a_character_is_the_same_either_way(game):
    assert build_on_the_page(game) == build_by_program(game)


def test_an_adventurer_starts_with_a_sword_unless_they_choose_no_weapon():
    assert [item.name for item in build_on_the_page("2d6").items] == ["Sword"]
    assert build_by_program("2d6", weapon="").items == []


@pytest.mark.parametrize(
    "region", ["Arderial", "Bograth", "Cald", "Core", "Naroom", "Orothe", "Paradwyn", "Underneath", "Weave"]
)
def test_a_magi_of_any_region_starts_with_skills_and_magic(region):
    magi = build_on_the_page("moonlands", region=region)
    assert magi.region == region
    assert magi.skills
    assert magi.rings or magi.spells
    assert all((ring.region == "Core") == (region == "Core") for ring in magi.rings)


def test_a_magi_who_starts_from_nothing_has_every_point_to_spend():
    magi = build_by_program("moonlands", like="")
    assert magi.skills == {}
    assert magi.rings + magi.spells + magi.relics == []
    assert magi.skill_points == 20
    assert magi.power_points == 15
