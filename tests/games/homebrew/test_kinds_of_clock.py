"""Clocks with `many`, which the GM names and a move chooses among."""

import pytest

from tests.support.workbench import GAMES, Workbench

THREAT = {"name": "Threat", "many": True, "of": "scene", "most": 4, "full": {"give": "Marked"}}
MOVES = [
    {"name": "Stir", "party": {"change": {"Threat": 2}}},
    {"name": "Read", "you": {"change": {"Luck": "@Threat"}}},
]


def table(*clocks, game="custom", **kind):
    t = Workbench(game, counters=[THREAT | kind], moves=MOVES)
    for name in clocks:
        t.gm.do("clock", name=name)
    return t


def values(t):
    return {one.counter.name: one.value for one in t.world.bound_clocks()}


@pytest.mark.parametrize("game", GAMES)
def test_the_mover_chooses_a_clock_which_moves_once_and_has_its_kinds_effects(game):
    t = table("Guards", "Fire", game=game)
    t.move("Stir")
    t.move_house()
    assert t.ann.foretold("Which Threat clock", clock="Fire") == "Fire goes up by 2."
    t.ann.answer("Which Threat clock", clock="Fire")
    assert values(t) == {"Guards": 0, "Fire": 2}
    t.gm.do("adjust", counter="Fire", by=2)
    assert t.has("Marked", "Bo")


def test_nobody_is_asked_if_only_one_clock_can_move_and_a_formula_reads_the_fullest():
    t = table("Guards", "Fire")
    t.gm.do("adjust", counter="Fire", by=4)
    t.gm.do("clock", name="Rain", kind="")
    t.move("Stir")
    assert values(t) == {"Guards": 2, "Fire": 4, "Rain": 0}
    t.move("Read")
    assert t.count() == 3 + 4


def test_a_secret_clock_and_one_from_a_private_scene_are_left_out():
    t = table(of="table")
    t.gm.do("clock", name="Traitor", secret=True)
    t.gm.do("open_thread", title="Aside", cast=["Bo"], private=True)
    t.gm.do("clock", name="Poison", thread="Aside")
    assert "There is no Threat clock to move." in t.move("Stir")


def test_a_late_answer_does_not_move_a_clock_of_the_next_scene():
    t = table("Guards", "Fire")
    t.move("Stir")
    t.pass_time("scene")
    t.gm.do("clock", name="Fire")
    assert "does not change" in t.ann.answer(clock="Fire")
    assert values(t) == {"Fire": 0}


def test_a_clock_keeps_its_kind_when_it_is_edited_and_follows_the_pack():
    t = table("Fire")
    t.gm.do("clock", clock="Fire", name="Blaze", most=2)
    t.change_pack(counters=[THREAT | {"full": {"change": {"Luck": 1}}}])
    t.move("Stir")
    assert t.count() == 3 + 1
    assert not t.has("Marked")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"moves": [{"name": "Pay", "cost": {"Threat": 1}}]}, "none can pay a cost"),
        ({"moves": [{"name": "Make", "you": {"give": "Threat"}}]}, "use `change`"),
        ({"counters": [THREAT | {"ranks": {"Big": 1}}]}, "ranks: this cannot be used"),
    ],
)
def test_what_a_kind_of_clock_cannot_do_is_refused(entries, cause):
    assert cause in table().refuses_pack(**entries)
