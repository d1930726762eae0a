from fractions import Fraction

from tableside.dice import Faces
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.throws import DiceRoller, script_for_reroll

BANDS = [Band("High", 8), Band("Low", None)]
D6 = Roll(label="Die", dice="1d6", mods=[Mod(1, "luck")], bands=BANDS, chain=True)


def thrown(dice_roller, actions):
    return [dice_roller.throw(D6, dice_roller.next_throw(action)) for action in actions]


def test_a_chain_adds_a_die_for_each_highest_face():
    (outcome,) = thrown(DiceRoller(Faces([6, 6, 2]), last_number=4), "a")
    assert (outcome.number, outcome.total, outcome.notes) == (5, 15, ["Critical"])
    assert [(die.face, die.exploded) for die in outcome.dice] == [(6, True), (6, True), (2, False)]


def test_the_odds_of_a_chain_and_of_a_contest_are_exact():
    # 8 needs a 6, and then anything.
    assert [one.exactly for one in D6.chances()] == ["1/6", "5/6"]
    contest = Roll(label="", dice="1d6", versus=Roll(label="", dice="1d6"), bands=[Band("Won", 1), Band("Not", None)])
    assert Fraction(contest.chances()[0].exactly) == Fraction(15, 36)


def test_a_chain_whose_bonus_reaches_the_top_band_fumbles_only_on_its_lowest_total():
    sure = Roll(label="", dice="1d6", mods=[Mod(8, "skill")], bands=BANDS, chain=True, fumble=Band("Fumble"))
    assert {one.name: one.exactly for one in sure.chances()} == {"High": "5/6", "Low": "0", "Fumble": "1/6"}


def test_a_reroll_keeps_the_earlier_dice_and_other_actions_and_throws_the_rest_afresh():
    first = DiceRoller(Faces([1, 2, 3, 1]))
    thrown(first, "aaab")
    first.throws[2].paid_by = ["c9"]
    again = DiceRoller(Faces([4, 5]), first.last_number, script_for_reroll(first.throws, first.throws[1], "c1", []))
    assert [(one.number, one.total) for one in thrown(again, "aaab")] == [(1, 2), (5, 5), (6, 6), (4, 2)]
    assert [throw.paid_by for throw in again.throws] == [[], ["c9", "c1"], [], []]
