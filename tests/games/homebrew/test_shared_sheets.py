"""A sheet that all the players share."""

import pytest

from tests.support.workbench import Workbench

COUNTERS = [
    {"name": "Coin", "start": 2},
    {"name": "Heat", "most": 3, "full": {"change": {"Heat": -3}, "give": "Marked"}},
]
CREW = {"name": "Thieves", "shared": True, "counters": ["Coin", "Heat"], "moves": ["Grow"]}
MOVES = [
    {"name": "Grow", "you": {"learn": {"tagged": "upgrade"}}},
    {"name": "Lair", "tags": "upgrade"},
    {"name": "Bribe", "cost": {"Coin": 2}, "you": {"change": {"Luck": "@Heat"}}},
    {"name": "Brawl", "party": {"change": {"Heat": 2}}},
]


def table():
    return Workbench("custom", counters=COUNTERS, playbooks=[CREW, CREW | {"name": "Cult"}], moves=MOVES)


@pytest.fixture
def t():
    t = table()
    t.ann.do("create_shared", playbook="Thieves", name="The Crows")
    return t


def test_a_heros_move_reads_spends_and_changes_the_shared_counters(t):
    assert "The Crows’s Heat is now 2 of 3 (+2)." in t.move("Brawl")
    t.move("Bribe", by="Bo")
    assert t.count("Luck", "Bo") == 3 + 2
    assert t.count("Coin", "The Crows") == 0
    assert t.ann.refused("own_move", move="Bribe").message == "Bribe costs 2 Coin, but The Crows has none."
    assert "Coin" not in [one.name for one in t.character("Bo").written_counters()]


def test_a_full_counter_affects_the_shared_sheet(t):
    t.move("Brawl"), t.move("Brawl")
    assert t.count("Heat", "The Crows") == 0
    assert t.has("Marked", "The Crows")
    assert not t.has("Marked")


def test_any_player_acts_and_answers_for_it(t):
    t.ben.do("adjust", character="The Crows", counter="Coin", by=1)
    t.ben.do("own_move", move="Grow")
    assert t.ann.view().waiting[0].seats == [t.ann.id, t.ben.id]
    t.move_house()
    assert "The Crows learns Lair." in t.ann.answer(picks=["Lair"])


def test_a_players_own_hero_stays_the_default():
    t = table()
    t.gm.do("create_shared", playbook="Thieves", name="The Crows")
    cat = t.join("Cat")
    assert cat.field("post", "character").value == ""
    cat.do("create", name="Cy")
    assert t.character("Cy").playbook == ""
    assert cat.field("adjust", "character").value == t.character("Cy").id


def test_it_is_not_in_a_fight_and_outlasts_a_scene(t):
    t.gm.do("start_fight")
    assert t.character("The Crows").id not in t.world.turns.order
    t.ben.do("own_move", move="Grow")
    t.gm.do("end_fight")
    t.gm.do("scene", title="Later", settle=True)
    assert t.count("Coin", "The Crows") == 2
    assert t.count("Luck", "The Crows") is None


def test_only_the_gm_adds_a_second_sheet_with_the_same_counters(t):
    assert "already has The Crows" in t.ben.refused("create_shared", playbook="Cult", name="Us").message
    t.gm.do("create_shared", playbook="Cult", name="Us")
    t.move("Bribe")
    assert [t.count("Coin", name) for name in ("The Crows", "Us")] == [0, 2]


def test_a_hidden_sheet_is_like_none_at_all(t):
    t.gm.do("show", character="The Crows", visibility="hidden")
    without = table()
    assert t.move("Brawl") == without.move("Brawl")
    assert t.ann.refused("own_move", move="Bribe").message == without.ann.refused("own_move", move="Bribe").message
    assert t.count("Heat") is None


@pytest.mark.parametrize("is_private", [False, True])
def test_a_player_reaches_it_in_another_scene_unless_that_is_private(t, is_private):
    crew = t.character("The Crows").id
    t.gm.do("open_thread", title="The den", kind="scene", cast=["Bo", crew], private=is_private)
    args = {"thread": "The den", "character": crew, "counter": "Coin", "by": 1}
    t.ben.do("adjust", **args)
    if is_private:
        t.ann.refused("adjust", **args)
        t.ann.refused("own_move", move="Bribe")
    else:
        t.ann.do("adjust", **args)
        t.move("Bribe")
    assert t.count("Coin", "The Crows") == (3 if is_private else 2)


def test_one_character_cannot_have_a_shared_playbook(t):
    assert "is for a shared sheet" in t.refuses_pack(enemies=[{"name": "Odd", "playbook": "Thieves"}])
