"""Hurting or showing several characters at once."""

import pytest


def test_dice_are_rolled_for_each_against_their_own_armor(t):
    t.set("Bo", own_armor=2)
    assert t.gm.do("harm", [5, 1, 5], target=["Ada", "Bo"], cause="a fall").startswith("Ada and Bo are hurt by a fall.")
    assert (t.wounds("Ada"), t.wounds("Bo")) == (1, 0)


@pytest.mark.parametrize("target", ["Ada", ["Ada"]])
def test_one_target_can_be_sent_either_way(t, target):
    assert t.gm.do("harm", [1, 2], target=target, damage="8").startswith("Ada is hurt.")
    assert t.wounds("Ada") == 2


def test_one_heros_question_holds_up_nobody_elses_wound(t):
    t.hurt("Ada", 2), t.set("Ada", fate=1)
    t.gm.do("harm", [4, 4, 1], target=["Ada", "Bo"])
    assert (t.ann.asked(), t.wounds("Ada"), t.wounds("Bo")) == (["Ada would pass out"], 2, 1)


def test_nobody_is_hurt_by_an_empty_list_or_with_a_hidden_character(t):
    t.enemy("Spy", visibility="hidden")
    assert t.gm.refused("harm", target=[]).field == t.gm.refused("harm", target=["Ada", "Spy"]).field == "target"


def test_several_appear_at_once_and_one_as_before(t):
    t.enemy("Spy", visibility="hidden"), t.enemy("Imp", visibility="hidden"), t.enemy("Rat", visibility="hidden")
    t.gm.do("show", character=["Spy", "Imp", "Orc"]), t.gm.do("show", character="Rat")
    assert t.ann.story().endswith("Spy and Imp appear.\nRat appears.")


@pytest.mark.parametrize("characters", ["Spy", ["Spy"], ["Spy", "Orc"]])
def test_to_hide_the_hidden_again_does_not_give_them_away(t, characters):
    t.enemy("Spy", visibility="hidden")
    t.gm.do("show", character=characters, visibility="hidden")
    assert "Spy" not in repr(t.ann.log()) + repr(t.ann.view())
    assert t.ann.story().endswith("Orc is out of sight.") == ("Orc" in characters)
