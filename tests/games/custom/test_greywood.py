"""A game in the manner of Cairn, played by its rules."""

from fractions import Fraction

import pytest

from tests.games.custom.test_families import shown
from tests.support.custom import OwnGame


def attack(t, whom, *dice):
    return t.gm.move("Attack", dice, character="Bog wight", target=whom)


def strength(t, name):
    return t.character(name).own_numbers()["Strength"]


def test_a_save_is_a_d20_at_or_under_an_ability():
    t = OwnGame("greywood")
    twentieths = {"A one": 1, "Pass": 11, "Fail": 7, "A twenty": 1}
    assert shown(t.ann, move="Save", stat="Strength") == {name: Fraction(n, 20) for name, n in twentieths.items()}


def test_armor_is_at_most_three_and_a_light_blow_only_wears_down_guard():
    t = OwnGame("greywood")
    attack(t, "Cy", 8)
    assert t.value("Cy", "Guard") == 6 - (8 - 3)
    assert t.waiting() == []


@pytest.mark.parametrize(("face", "is_felled"), [(5, False), (6, True)])
def test_harm_beyond_guard_lowers_strength_before_the_save(face, is_felled):
    t = OwnGame("greywood")
    attack(t, "Bo", 5)
    assert strength(t, "Bo") == 7 - (5 - 3)
    t.ben.answer("Stay Standing", [face, 3] if is_felled else [face])
    assert bool(t.character("Bo").out_trait_name()) == is_felled
    assert t.value("Bo", "Dread") == (3 if is_felled else 0)


def test_a_save_after_a_fall_is_aimed_at_nobody():
    t = OwnGame("greywood")
    t.gm.do("harm", character=["Bo"], amount=5)
    assert "Bog wight" not in t.ben.answer("Stay Standing", [6])
    assert t.character("Bo").out_trait_name() == "Felled"


def test_tending_starts_aimed_at_a_friend():
    t = OwnGame("greywood")
    t.gm.do("grant", character="Bo", trait="Felled")
    assert t.ann.choices("own_move", "target", move="Tend")[-1] == "Bog wight"
    t.ann.move("Tend", target="Bo")
    assert not t.character("Bo").out_trait_name()


def test_no_strength_is_death_without_a_save():
    t = OwnGame("greywood")
    t.gm.do("harm", character=["Bo"], amount=3 + 7)
    assert t.character("Bo").out_trait_name() == "Dead"
    assert t.waiting() == []
    assert "cannot take any more harm" in t.gm.refused("harm", character=["Bo"], amount=1).message


def test_a_blow_that_leaves_exactly_no_guard_leaves_the_scar_of_its_size():
    t = OwnGame("greywood")
    attack(t, "Ada", 7)
    assert "A bone knits." in t.ann.answer("Take a Scar", [3, 4])
    assert t.ann.value("Ada", "Grit") == 7
    t.ann.move("Catch Your Breath")
    assert t.value("Ada", "Guard") == 7


def test_a_lone_foe_with_no_guard_left_may_run():
    t = OwnGame("greywood")
    t.ann.move("Sword and Knife", [2, 6], target="Bog wight")
    t.gm.answer("Keep Your Nerve", [13])
    assert t.character("Bog wight").out_trait_name() == "Fled"


def test_only_the_highest_die_of_several_attackers_counts():
    t = OwnGame("greywood")
    t.ann.move("Gang Up", [2], target="Bog wight", group=["Cy"])
    t.cat.answer(dice=[5])
    assert t.value("Bog wight", "Guard") == 5 - (5 - 1)


def test_a_warband_takes_a_d4_and_deals_a_d12_to_each():
    t = OwnGame("greywood")
    t.gm.do("add_enemy", enemy="Outlaws")
    assert "1 to 4" in " ".join(t.cat.preview("own_move", move="Attack", target="Outlaws").notes)
    t.gm.move("Overrun", [5, 2], character="Outlaws", targets=["Ada", "Bo"])
    assert t.value("Ada", "Guard") == 4 - (5 - 3)
    assert t.value("Bo", "Guard") == 3 - 2


def test_spells_fill_slots_with_fatigue_until_no_guard_is_left_and_sleep_clears_them():
    t = OwnGame("greywood")
    for _ in range(10 - 3):
        t.ben.move("Read a Spell")
    assert t.value("Bo", "Guard") == 0
    t.ben.refused("own_move", move="Read a Spell")
    t.ben.move("Sleep Safely")
    assert t.ben.value("Bo", "Slots") == 3
    assert t.value("Bo", "Guard") == 3


def test_hunger_stops_recovery_and_tires_from_the_second_day():
    t = OwnGame("greywood")
    for days in range(2):
        t.ann.move("Go Without")
        assert t.value("Ada", "Fatigue") == days
    t.ann.refused("own_move", move="Catch Your Breath")


def test_a_hero_who_passes_a_dexterity_save_acts_before_the_foes():
    t = OwnGame("greywood")
    t.gm.do("start_fight", [10, 14, 1], characters=["Ada", "Bo", "Bog wight"])
    t.ann.refused("own_move", move="Attack", target="Bog wight")
    t.ben.move("Attack", [1], target="Bog wight")
    attack(t, "Ada", 1)
    t.ann.move("Attack", [1], target="Bog wight")


def test_a_new_character_rolls_abilities_and_gear():
    t = OwnGame("greywood")
    dee = t.join("Dee")
    dee.do("create", [1, 2, 3, 4, 4, 4, 6, 6, 5, 2, 10, 10], name="Di", playbook="Drifter")
    assert t.character("Di").stats == {"Strength": 6, "Dexterity": 12, "Willpower": 17}
    dee.move("Pack Your Bag", [1, 2, 3, 15, 20])
    assert t.character("Di").quantity_of("Gold") == 6
    assert dee.value("Di", "Slots") == 1 + 1 + 2 + 2
    assert dee.value("Di", "Weapon") == 10
    dee.move("Think Again", choices=["Swap Strength and Willpower."])
    assert t.character("Di").stats == {"Strength": 17, "Dexterity": 12, "Willpower": 6}
    dee.refused("own_move", move="Think Again", choices=["Swap Strength and Willpower."])


def test_nobody_carries_more_than_ten_slots_counting_fatigue():
    t = OwnGame("greywood")
    t.gm.do("adjust", character="Ada", counter="Fatigue", by=3)
    assert t.ann.value("Ada", "Slots") == 6 + 3
    assert "no room" in t.cat.refused("move_item", item="Poleaxe", to="Ada").message
    t.cat.do("move_item", item="Shield", to="Ada")
    assert t.value("Ada", "Guard") == 0


def test_a_gold_is_ten_silver():
    t = OwnGame("greywood")
    t.gm.do("give", character="Ada", gear="Gold")
    t.ann.move("Change Money", choices=["Break a gold."])
    assert t.character("Ada").quantity_of("Silver") == 10
