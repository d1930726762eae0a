"""Picking from a tag during play: levelling up, multiclassing and preparing spells."""

import pytest

from tests.support.workbench import Workbench

LEVEL_UP = {"name": "Level Up", "you": {"change": {"Level": 1}, "learn": {"tagged": "fighter"}}}
PREPARE = {"name": "Prepare", "you": {"learn": {"tagged": "spell", "count": "@Level+2", "replace": True}}}
MOVES = [
    LEVEL_UP,
    PREPARE,
    {"name": "Cleave", "tags": "fighter"},
    {"name": "Rampage", "tags": "fighter", "to_learn": {"needs": "@Level >= 3"}},
    {"name": "Dabble", "tags": "fighter", "you": {"learn": {"tagged": ["spell", "thief"]}}},
    {"name": "Lift", "tags": "thief"},
    {"name": "Spark", "tags": "spell", "to_learn": {"picks": 0}},
    {"name": "Sleep", "tags": "spell"},
    {"name": "Fireball", "tags": "spell", "to_learn": {"picks": 3}},
]


def table(**more):
    return Workbench("custom", **{"counters": [{"name": "Level", "start": 1, "heroes": True}], "moves": MOVES} | more)


@pytest.fixture
def t():
    return table()


def learned(t, name="Ada"):
    return [move.name for move in t.character(name).learned_moves]


def test_a_tagged_move_is_only_for_those_who_pick_it(t):
    assert "Cleave" not in t.ann.choices("own_move", "move")
    t.move("Level Up")
    assert "Ada learns Cleave." in t.ann.answer(picks=["Cleave"])
    assert "Ada uses Cleave." in t.move("Cleave")
    assert "Cleave" not in t.ben.choices("own_move", "move")


def test_a_pick_has_the_level_at_which_it_was_earned(t):
    t.move("Level Up")
    first = t.ann.question().id
    t.move("Level Up")
    refusal = t.ann.refused("answer", question=first, picks=["Rampage"])
    assert refusal.message == "Rampage can be picked only if Level is at least 3."
    t.ann.do("answer", question=first, picks=["Cleave"])
    t.ann.answer(picks=["Rampage"])
    assert learned(t) == ["Cleave", "Rampage"]


def test_a_player_picks_exactly_as_many_as_they_earned(t):
    t.move("Level Up")
    for picks in ([], ["Cleave", "Dabble"], ["Lift"]):
        t.ann.refused("answer", question=t.ann.question().id, picks=picks)
    t.ben.refused("answer", question=t.ann.question().id, picks=["Cleave"])


def test_a_move_can_open_other_lists(t):
    t.move("Level Up")
    t.ann.answer(picks=["Dabble"])
    t.move("Dabble")
    t.ann.answer(picks=["Lift"])
    assert learned(t) == ["Dabble", "Lift"]


def test_a_pick_holds_nobody_up_and_outlasts_a_scene_an_export_and_undo(t):
    t.move("Level Up")
    t.move("Try")
    t.gm.do("scene", title="Later", settle=True)
    t.move_house()
    t.ann.answer(picks=["Cleave"])
    t.ann.do("undo")
    assert learned(t) == []
    t.ann.answer(picks=["Dabble"])
    assert learned(t) == ["Dabble"]


def test_prepared_spells_fit_a_budget_and_replace_the_earlier_ones(t):
    t.move("Prepare")
    refusal = t.ann.refused("answer", question=t.ann.question().id, picks=["Sleep", "Fireball"])
    assert refusal.message == "That takes 4 picks, but you have only 3."
    t.ann.answer(picks=["Spark", "Fireball"])
    t.move("Prepare")
    assert "Ada loses Fireball." in t.ann.answer(picks=["Spark", "Sleep"])
    assert learned(t) == ["Spark", "Sleep"]


def test_a_deadline_keeps_the_prepared_spells(t):
    t.move("Prepare")
    t.ann.answer(picks=["Fireball"])
    t.move("Prepare")
    t.move("Prepare")
    assert len(t.waiting()) == 1
    t.gm.answer(default=True)
    assert learned(t) == ["Fireball"]


def test_nobody_is_asked_when_nothing_is_left_to_pick():
    t = table(moves=[LEVEL_UP, {"name": "Doom", "tags": "fighter", "secret": True}])
    assert "Ada has nothing to pick from the fighter list." in t.move("Level Up")
    assert not t.waiting()


def test_a_tagged_move_stays_on_the_rules_page_when_an_enemy_has_it():
    t = table(enemies=[{"name": "Knight", "moves": "Cleave"}])
    assert t.ann.reader().rules().library.lookup(("moves",), "Cleave")


def test_a_learned_move_follows_its_pack_and_the_gm_can_remove_it(t):
    t.move("Level Up")
    t.ann.answer(picks=["Cleave"])
    t.change_pack(moves=[{"name": "Cleave", "tags": "fighter", "you": {"change": {"Luck": 2}}}])
    t.move("Cleave")
    assert t.count("Luck") == 5
    t.gm.do("revoke", character="Ada", trait="Cleave")
    assert learned(t) == []


@pytest.mark.parametrize(
    ("move", "fault"),
    [
        ({"you": {"learn": {"tagged": "figther"}}}, "no entry has the tag “figther”. Did you mean “fighter”?"),
        ({"you": {"learn": {"tagged": "spell", "count": "@Levl"}}}, "Did you mean “Level”?"),
        ({"to_learn": {"picks": 2}}, "only an entry with `tags` can be picked"),
        ({"tags": "spell", "to_learn": {"after": "Odd"}}, "cannot come after itself"),
        ({"tags": "spell", "to_learn": {"needs": "@target.Luck > 1"}}, "there is no target here"),
    ],
)
def test_a_faulty_pick_is_refused(t, move, fault):
    assert fault in t.refuses_pack(moves=[{"name": "Odd", **move}])


def test_picks_are_described(t):
    library = t.opened().library
    words = {one.name: library.describe(one) for one in library.entries}
    assert words["Level Up"] == "You gain 1 Level and pick 1 from the fighter list."
    assert words["Rampage"] == "On the fighter list. Can be picked only if Level is at least 3."


def test_a_level_can_raise_a_chosen_stat_and_give_a_pick():
    choices = [{"text": name, "you": {"change": {name: 1}}} for name in ("Might", "Art")]
    t = table(moves=[{**LEVEL_UP, "choices": choices}, {"name": "Hew", "tags": "fighter"}])
    t.move("Level Up", choices=["Art"])
    t.ann.answer(picks=["Hew"])
    assert t.character("Ada").stats == {"Might": 1, "Art": 4}
    assert learned(t) == ["Hew"]
