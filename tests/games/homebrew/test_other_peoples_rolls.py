"""Bonuses for allies, and moves that a group rolls."""

import pytest

from tests.support.workbench import GAMES, Workbench, rolled_move

AURA = {"name": "Banner", "bonuses": [{"on": "any", "whose": "allies", "add": "@Luck"}]}
ASSIST = {"name": "Team", "heroes": True}
ASSIST["bonuses"] = [{"on": "any", "whose": "allies", "add": 2, "when": "with help", "cost": {"Luck": 1}}]
BOX = "with help (Bo)"


@pytest.mark.parametrize("game", GAMES)
def test_a_bonus_for_allies_uses_its_holders_numbers_and_helps_neither_them_nor_a_foe(game):
    t = Workbench(game, traits=[AURA])
    t.grant("Banner", to="Bo")
    t.grant("Banner", to="Ogre")
    t.adjust("Luck", 2, of="Bo")
    assert [t.total(), t.total(by="Bo")] == [4 + 5, 4]


def test_someone_who_is_out_helps_nobody():
    t = Workbench("custom", traits=[AURA, {"name": "Out", "out": True}])
    t.grant("Banner", "Out", to="Bo")
    assert t.total() == 4


@pytest.mark.parametrize(("until", "rolls"), [("once", 1), ("always", 3)])
def test_nobody_spends_an_allys_points_until_they_offer(until, rolls):
    t = Workbench("custom", traits=[ASSIST])
    assert "has not offered it" in t.ann.refused("own_move", move="Try", bonuses=[BOX]).message
    t.ben.do("offer_help", until=until)
    assert [t.total(bonuses=[BOX]) for _ in range(rolls)] == [6] * rolls
    assert t.ann.refused("own_move", move="Try", bonuses=[BOX])
    assert [t.count(), t.count(of="Bo")] == [3, 3 - rolls]


def sneak(game="custom", group="best", **more):
    results = [
        {"at_least": 4, "text": "Unseen.", "party": {"give": "Marked"}, "you": {"change": {"Luck": "-@misses"}}},
        {"text": "Seen.", "you": {"change": {"Luck": "-@misses"}}},
    ]
    return Workbench(game, moves=[rolled_move(game, group=group, results=results) | more])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(("group", "is_marked"), [("best", True), ("worst", False)])
def test_one_roll_counts_for_the_group_and_the_leader_pays_for_each_miss(game, group, is_marked):
    t = sneak(game, group)
    t.face = 1
    t.move(group=["Bo"])
    t.move_house()
    t.face = 5
    t.ben.answer("Join Ada in Try")
    assert [t.has("Marked"), t.has("Marked", "Bo"), t.count(), t.count(of="Bo")] == [is_marked, is_marked, 2, 3]


@pytest.mark.parametrize("answer", [{"join": "out"}, {"default": True}])
def test_an_ally_can_stay_out(answer):
    t = sneak()
    t.move(group=["Bo"])
    t.ben.answer(**answer)
    assert (t.has("Marked"), t.opened().state.open) == (True, [])


def test_the_group_rolls_the_leaders_stat_against_the_leaders_difficulty():
    t = sneak(stat="", against="difficulty")
    t.move(group=["Bo"], stat="Might", difficulty=2)
    assert t.ben.odds("answer", question=t.ben.question().id)["Succeed by 4 or more"] == "1/3"


@pytest.mark.parametrize("keys", [{"results": []}, {"against": "roll"}, {"you": {"harm": "@misses"}}])
def test_a_group_move_that_could_not_work_is_refused(keys):
    assert "group: " in Workbench("custom").refuses_pack(moves=[rolled_move("custom", group="best") | keys])
