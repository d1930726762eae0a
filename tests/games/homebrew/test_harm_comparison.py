"""The average harm that the workshop shows, against sums over the dice."""

from itertools import product
from statistics import fmean

import pytest

from tests.support.custom import OwnGame
from tests.support.table import GameTable, in_memory


def rows(t, kind, **args):
    shown = t.gm.preview("write_entry", list=kind, **args)
    assert not [one for one in shown.problems if not one.missing]
    return {row.name: row for row in shown.entry_preview.harm.rows} if shown.entry_preview.harm else None


def test_a_spell_shows_its_stress_for_each_point_of_energy_beside_the_others():
    t = GameTable(in_memory(), "moonlands")
    # Discipline +4 against Athletics +2.
    margins = [sum(dice) + 2 for dice in product((-1, 0, 1), repeat=8)]
    found = rows(t, "spells", name="Spark", points=2, effect="harm")
    spark, lance = found["Spark"], found["Ember Lance"]
    assert spark.harm == pytest.approx(fmean((margin + 2) * (margin > 0) for margin in margins))
    assert spark.for_each_point == pytest.approx(spark.harm / 2)
    assert lance.for_each_point == pytest.approx(fmean((margin + 5) * (margin > 0) for margin in margins) / 5)
    assert [name for name, row in found.items() if row.is_being_written] == ["Spark"]
    assert "Pearl Shell" not in found

    t.gm.do("house_rules", ties_succeed=True)
    spark = rows(t, "spells", name="Spark", points=2, effect="harm")["Spark"]
    assert spark.harm == pytest.approx(fmean((margin + 2) * (margin >= 0) for margin in margins))
    assert rows(t, "spells", name="Glow", points=2, effect="shield") is None


def test_a_move_counts_its_results_its_best_choice_the_moves_that_follow_and_its_cost():
    t = OwnGame("bands")
    t.pack("""
counters = [{ name = "Fuel", start = 4 }]
[[moves]]
name = "Blast"
dice = "1d6"
no_stat = true
cost = { Fuel = 2 }
results = [
    { at_least = 5, text = "Full.", target = { harm = "@result" }, you = { then = "Burn", harm = 9 } },
    { at_least = 3, text = "Half.", choices = [{ text = "Soft." }, { text = "Hard.", target = { harm = "1d4-2" } }] },
    { text = "None." },
]
[[moves]]
name = "Burn"
held = true
target = { harm = 1 }
""")
    blast = rows(t, "moves", entry="Blast")["Blast"]
    assert blast.harm == pytest.approx((6 + 1 + 5 + 1 + 2 * (0 + 0 + 1 + 2) / 4) / 6)
    assert blast.cost == "2 Fuel"
    assert blast.for_each_point == pytest.approx(blast.harm / 2)


def with_a_damage_move():
    t = OwnGame("bands")
    t.pack("""
[[moves]]
name = "Jab"
you = { then = "Hurt" }
[[moves]]
name = "Hurt"
dice = "1d6"
no_stat = true
results = [{ text = "Ow.", target = { harm = "@result" } }]
""")
    return t


def test_the_other_moves_follow_an_edit_before_it_is_saved():
    t = with_a_damage_move()
    assert rows(t, "moves", entry="Hurt", dice="1d8")["Jab"].harm == pytest.approx(4.5)
    # Only an entry in the table's own pack can be renamed, so this makes a copy there first.
    t.gm.do("write_entry", list="moves", entry="Jab", name="Poke")
    assert {"Poke", "Prod"} & rows(t, "moves", entry="Poke", name="Prod").keys() == {"Prod"}


@pytest.mark.parametrize(("dice", "samples"), [("1d6", 1), ("1d6+@Harm", 3)])
def test_a_roll_has_odds_for_several_scores_only_if_it_uses_one(dice, samples):
    shown = with_a_damage_move().gm.preview("write_entry", list="moves", entry="Hurt", dice=dice)
    assert len(shown.entry_preview.odds) == samples
