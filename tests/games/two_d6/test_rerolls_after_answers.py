"""An answer ends the offer of a reroll only for the rolls that it depends on. Avoid is 7, and an Axe deals d6."""

import pytest

MISS, HIT = [2, 3], [4, 4]
# A 4 for damage deals one Wound, and the last die names it.
WOUND = [4, 1]


@pytest.fixture
def t(t):
    t.enemy("Imp")
    t.set("Ada", fate=1)
    t.set("Bo", skilled_fighter=True)
    return t


def enemies_attack(t, dice, orc, imp):
    t.gm.do("start_fight", enemies_first=True)
    targets = {f"{t.character('Orc').id}_target": orc, f"{t.character('Imp').id}_target": imp}
    t.gm.do("enemies_turn", dice, **targets)


def test_an_answer_to_an_earlier_question_leaves_the_offer_and_is_kept(t):
    t.gm.do("attack", HIT, character="Imp", target="Bo")
    t.ann.do("attack", MISS, target="Orc")
    t.ben.answer("sunder", WOUND, item="")
    t.move_house()
    t.ann.do("reroll", HIT + WOUND, roll=2)
    assert t.wounds("Orc") == 1
    assert t.wounds("Bo") == 1
    assert t.character("Ada").fate == 0
    assert t.waiting() == []


def test_an_answer_about_one_enemys_attack_leaves_the_offer_on_the_others(t):
    enemies_attack(t, HIT + WOUND + HIT, "Ada", "Bo")
    t.ben.answer("sunder", item="Sword")
    assert t.ann.view().rerolls == [1, 2, 3]
    t.ann.do("reroll", MISS, roll=1)
    assert t.wounds("Ada") == 0
    assert t.character("Bo").items[0].broken
    assert t.ben.asked() == []


def test_the_rolls_before_and_after_an_answer_can_each_be_made_again(t):
    t.set("Ada", fate=3)
    enemies_attack(t, HIT + WOUND + HIT, "Ada", "Bo")
    t.ben.answer("sunder", WOUND, item="")
    t.ann.do("reroll", HIT + WOUND, roll=1)
    t.ann.do("reroll", [1], roll=5)
    t.ann.do("reroll", MISS, roll=7)
    assert t.wounds("Ada") == 0
    assert t.wounds("Bo") == 0
    assert t.character("Ada").fate == 0


def test_spending_the_last_point_does_not_repeat_a_blow_that_was_let_stand(t):
    t.set("Bo", skilled_fighter=False)
    t.hurt("Bo", 2)
    enemies_attack(t, HIT + WOUND + HIT + [4], "Ada", "Bo")
    t.ben.answer("pass out", [1], spend="")
    t.ann.do("reroll", MISS, roll=1)
    assert t.wounds("Ada") == 0
    assert t.wounds("Bo") == 3
    assert t.character("Ada").fate == 0


def test_an_answer_ends_the_offer_on_the_roll_that_asked_it(t):
    t.gm.do("attack", HIT, character="Orc", target="Bo")
    t.ben.answer("sunder", item="Sword")
    assert t.ann.view().rerolls == []


def test_an_answer_ends_the_offer_on_another_roll_against_the_same_character(t):
    enemies_attack(t, MISS + HIT, "Bo", "Bo")
    t.ben.answer("sunder", item="Sword")
    assert t.ann.view().rerolls == []


ALERT = """game = "2d6"
name = "Alert"
[[traits]]
name = "Alert"
events = [{ on = "turn", text = "Pick one.", choices = [{ text = "Look left." }, { text = "Look right." }] }]
"""


def test_an_answer_ends_the_offer_on_a_roll_that_may_have_led_to_its_question(t):
    t.gm.do("add_pack", text=ALERT)
    t.gm.do("grant", character="Bo", trait="Alert")
    t.gm.do("call_check", characters=["Bo"], stakes="The ford")
    t.gm.do("start_fight")
    t.ann.do("attack", MISS, target="Orc")
    t.ben.answer("a check", HIT)
    assert 1 in t.ann.view().rerolls
    t.ben.answer(choices=["Look left."])
    assert 1 not in t.ann.view().rerolls


def test_the_next_action_ends_an_offer_that_has_outlasted_an_answer(t):
    enemies_attack(t, HIT + WOUND + HIT, "Ada", "Bo")
    t.ben.answer("sunder", item="Sword")
    t.ann.do("end_turn")
    assert t.ann.view().rerolls == []


def test_undoing_such_a_reroll_gives_back_the_point_and_the_wound(t):
    enemies_attack(t, HIT + WOUND + HIT, "Ada", "Bo")
    t.ben.answer("sunder", item="Sword")
    t.ann.do("reroll", MISS, roll=1)
    t.gm.do("undo")
    assert t.wounds("Ada") == 1
    assert t.character("Ada").fate == 1


def test_removing_a_seat_ends_the_offer_on_a_secret_roll(t):
    t.enemy("Spy", visibility="hidden")
    t.gm.do("check", MISS, character="Spy")
    assert t.gm.view().rerolls == [1]
    t.gm.do("remove_seat", seat=t.ben.id)
    assert t.gm.view().rerolls == []


def test_a_roll_that_began_a_round_can_be_made_again_after_an_answer_from_the_round_before(t):
    t.set("Ada", fate=0, skilled_fighter=True)
    t.set("Bo", fate=1)
    t.gm.do("start_fight", enemies_first=True)
    t.gm.do("attack", HIT, character="Imp", target="Ada")
    t.gm.do("end_turn", characters=["Orc"])
    t.gm.do("end_turn", characters=["Ada"])
    t.gm.do("end_turn", characters=["Bo"])
    assert "Round 2" in t.ben.do("check", [1, 1], dc=9)
    assert "Back in Round 1" in t.ann.answer("sunder", WOUND, item="")
    assert "Success" in t.ben.do("reroll", [6, 6], roll=2)
    assert (t.wounds("Ada"), t.character("Bo").fate) == (1, 0)
