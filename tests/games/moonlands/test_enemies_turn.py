"""The foes' whole turn."""

import pytest

from tests.support.crowd import party
from tests.support.moonlands import dice
from tests.support.table import in_memory


@pytest.fixture
def t(t):
    t.zones("Gate", "Yard", "Hall")
    t.foe("Thug", skill_alertness=2, zone="Yard"), t.foe("Brute", skill_alertness=1, zone="Hall")
    return t


def test_a_foe_closes_in_and_attacks_and_one_who_is_too_far_runs(t):
    t.gm.do("start_fight"), t.gm.do("enemies_turn")
    assert (t.where("Thug"), t.where("Brute"), t.ann.asked(), t.up()) == ("Gate", "Gate", ["Defend Ada"], ["Ada"])
    t.defend(t.ann, dice(2, 0))
    assert t.stress("Ada") == 0, "Her turn begins once she has answered, and she Energizes 4."
    assert "Ada takes 2 stress" in t.ann.story()


def test_an_archer_comes_only_as_near_as_they_must(t):
    t.skills("Brute", power_ranged_attack=1), t.gm.do("start_fight"), t.gm.do("enemies_turn")
    assert (t.where("Brute"), len(t.gm.view().questions)) == ("Yard", 2)


def test_the_storyteller_can_choose_otherwise(t):
    thug, brute = t.character("Thug").id, t.character("Brute").id
    t.gm.do("start_fight")
    t.gm.do("enemies_turn", **{f"{thug}_target": "Bo", f"{brute}_to": "", f"{brute}_do": "Nothing"})
    assert (t.where("Brute"), t.ann.asked(), t.ben.asked()) == ("Hall", [], ["Defend Bo"])


def test_a_blocking_creature_is_attacked_in_its_magis_place(t):
    t.gm.do("remove", characters=["Bo", "Brute"]), t.summon("Ada", "Cindermaw"), t.gm.do("start_fight")
    assert "Thug attacks Cindermaw" in t.gm.do("enemies_turn", dice(0, 4))


def test_it_is_only_for_foes_who_are_up_and_a_sides_turn_still_moves_nobody_unasked(t):
    assert "no conflict" in t.gm.refused("enemies_turn").message
    t.gm.do("start_fight"), t.gm.do("side_turn")
    assert (t.where("Thug"), t.where("Brute")) == ("Yard", "Hall")
    assert t.gm.refused("enemies_turn").message == "No foe can take a turn now."


def test_a_foes_attack_is_against_the_party_and_the_defence_is_not(t):
    t.gm.do("start_fight"), t.gm.do("enemies_turn"), t.defend(t.ann, dice(0, 1))
    assert [line.against_party for line in t.ann.log()[-1].lines if line.roll] == [True, False]


def test_their_attacks_start_shared_out_among_those_in_reach():
    t = party(in_memory(), "moonlands", 3)
    t.gm.do("add_enemy", enemy="Road bandit", count=4), t.gm.do("start_fight")
    while t.world.fight.up()[0].hero:
        t.gm.do("end_turn")
    aimed = [field.value for field in t.gm.preview("enemies_turn").fields if field.name.endswith("_target")]
    assert [t.world.character(id).name for id in aimed] == ["Ada", "Bo", "Cy", "Ada"]
