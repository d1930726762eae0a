"""Numbers that come from a formula, and numbers that are dice."""

import pytest

from tests.support.workbench import SIMPLE_RESULTS, Workbench, foe_entry, hero_entry

MOD = {"name": "MOD", "formula": "(@Might-4)/2"}
DAMAGE = {"name": "Damage", "formula": "1d4"}
DEAL = {"name": "Deal", "dice": "@Damage", "results": [{"text": "Ouch.", "target": {"harm": "@result"}}]}


def test_a_formula_rounds_down_and_follows_harm_bonuses_counters_and_other_formulas():
    numbers = [MOD, {"name": "Guard", "formula": "10+@MOD+@Luck+@Marked"}]
    ring = {"name": "Ring", "bonuses": [{"on": "MOD", "add": 5}]}
    t = Workbench("custom", numbers=numbers, traits=[ring], rules={"harm": "Might"})
    assert [t.ben.value("Bo", name) for name in ("MOD", "Guard")] == [-2, 11]
    t.gm.do("correct", character="Bo", might=9)
    t.gm.do("harm", character="Bo", amount=3)
    t.grant("Ring", "Marked", to="Bo")
    assert [t.ben.value("Bo", name) for name in ("MOD", "Guard")] == [6, 20]
    assert "= 23" in t.ben.do("post", text="[[1d6+@Guard]]")


def test_a_roll_of_a_modifier_is_a_roll_of_its_stat():
    keen = {"name": "Keen", "bonuses": [{"on": "Might", "add": 10}]}
    arty = {"name": "Arty", "bonuses": [{"on": "Try", "stat": "Art"}]}
    t = Workbench(
        "custom",
        numbers=[MOD],
        traits=[keen, arty],
        moves=[{"name": "Try", "dice": "1d6+@MOD", "results": SIMPLE_RESULTS}],
    )
    t.grant("Keen")
    t.grant("Arty", to="Bo")
    assert [t.total(), t.total(by="Bo")] == [3 - 2 + 10, 3 - 1]


def test_a_counters_size_can_use_a_formula():
    hp = {"name": "HP", "most": "@MOD+8", "start": "@MOD+8", "everyone": True}
    t = Workbench(
        "custom", numbers=[MOD], counters=[hp], traits=[{"name": "Ring", "bonuses": [{"on": "MOD", "add": 1}]}]
    )
    t.grant("Ring", to="Bo")
    assert [t.count("HP"), t.count("HP", "Bo")] == [6, 7]


def fighters():
    return Workbench(
        "custom",
        numbers=[DAMAGE],
        moves=[DEAL, {"name": "Jab", "target": {"harm": "@Damage-2"}}],
        playbooks=[{"name": "Fighter", "stats": {"Damage": "1d12"}}],
        characters=[hero_entry("custom", "Ada", playbook="Fighter")],
        enemies=[foe_entry("custom", "Ogre") | {"stats": {"Damage": "2d6+1"}}],
        traits=[{"name": "Flaming", "bonuses": [{"on": "Damage", "add": "1d4"}, {"on": "Damage", "add": 1}]}],
    )


def test_each_character_rolls_their_own_damage_die_with_no_stat():
    t = fighters()
    t.grant("Flaming", to="Bo")
    assert [t.gm.value(name, "Damage") for name in ("Ada", "Bo", "Ogre")] == ["1d12", "1d4+1d4+1", "2d6+1"]
    t.face = 12
    assert [t.total("Deal", by, target="Ada" if by == "Ogre" else "Ogre") for by in ("Ada", "Bo", "Ogre")] == [
        12,
        9,
        13,
    ]


def test_a_roll_for_an_amount_shows_its_spread():
    t = fighters()
    assert t.ann.odds("own_move", move="Deal") == {f"{low} to {low + 1}": "1/6" for low in (11, 9, 7, 5, 3, 1)}
    assert "Harm for Ogre: 0 to 2, and 0.8 on average." in str(t.ben.preview("own_move", move="Jab"))


def test_the_gm_can_give_one_character_their_own_value_and_take_it_back():
    t = fighters()
    assert "plain dice" in t.gm.refused("correct", character="Bo", damage="@Might").message
    t.gm.do("correct", character="Bo", damage="1d8")
    t.gm.do("correct", character="Ada", damage="")
    t.change_pack(numbers=[DAMAGE | {"formula": "1d6"}])
    assert [t.gm.value(name, "Damage") for name in ("Ada", "Bo")] == ["1d6", "1d8"]


def test_a_number_keeps_its_old_value_while_it_has_a_formula():
    t = Workbench("custom", numbers=[{"name": "MOD", "start": 7}])
    t.change_pack(numbers=[MOD])
    assert t.ann.value("Ada", "MOD") == -2
    t.change_pack(numbers=[{"name": "MOD"}])
    assert t.ann.value("Ada", "MOD") == 7


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"numbers": [{"name": "A", "formula": "@B"}, {"name": "B", "formula": "@A+1"}]}, "A depends on itself"),
        ({"numbers": [MOD | {"start": 2}]}, "no starting value"),
        ({"numbers": [MOD | {"formula": "@Mihgt"}]}, "Might"),
        ({"numbers": [MOD | {"formula": "@target.Might"}]}, "cannot use @target"),
        ({"counters": [{"name": "Luck", "secret": True}], "numbers": [MOD | {"formula": "@Luck"}]}, "secret counter"),
        ({"counters": [{"name": "HP", "most": "@Damage"}]}, "more than stats"),
        ({"moves": [{"name": "Odd", "needs": "@Damage > 2"}]}, "stands for dice"),
        ({"moves": [{"name": "Odd", "you": {"change": {"MOD": 1}}}]}, "comes from its formula"),
        ({"enemies": [{"name": "Rat", "stats": {"Might": "1d6"}}]}, "must be a whole number"),
    ],
)
def test_a_faulty_formula_is_refused_with_its_cause(entries, message):
    assert message in Workbench("custom", numbers=[MOD, DAMAGE]).refuses_pack(**entries)


def test_a_number_that_is_made_from_several_stats_is_a_roll_of_none_of_them():
    keen = {"name": "Keen", "heroes": True, "bonuses": [{"on": "Might", "add": 10}]}
    t = Workbench(
        "custom",
        numbers=[{"name": "Poise", "formula": "@Might+@Art"}],
        traits=[keen],
        moves=[{"name": "Try", "dice": "1d6+@Poise", "results": SIMPLE_RESULTS}],
    )
    assert t.total() == 3 + 1 + 3
