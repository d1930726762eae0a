import pytest

from tests.support.moonlands import dice
from tests.support.table import GameTable, in_memory

NEW = {"name": "Cy", "high_concept": "Wise", "trouble": "Old", "like": ""}
PYRAMID = dict(
    zip(
        [
            "skill_" + name
            for name in ["lore", "art", "craft", "might", "fists", "stealth", "deceit", "healing", "empathy", "rapport"]
        ],
        [4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
        strict=True,
    )
)


@pytest.fixture
def cat(t):
    return t.join("Cat")


@pytest.mark.parametrize(
    ("rank", "roll", "word"),
    [(0, -2, "Terrible"), (0, -3, "Below Terrible"), (4, 0, "Great"), (8, 0, "Legendary"), (8, 2, "Beyond Legendary")],
)
def test_results_show_the_number_and_the_word(t, rank, roll, word):
    t.skills("Ada", lore=rank)
    assert f"= {rank + roll} against Fair (+2). A roll of {word} (" in t.ann.do("challenge", dice(roll), skill="Lore")


def test_other_players_write_the_last_two_of_seven_aspects(t):
    assert "own player" in t.ben.refused("write_aspect", magi="Ada", aspect="Early").message
    for name in "ABC":
        t.ann.do("write_aspect", aspect=name)
    assert "other players" in t.ann.refused("write_aspect", magi="Ada", aspect="D").message
    for name in "DE":
        t.ben.do("write_aspect", magi="Ada", aspect=name)
    assert "all 7" in t.ben.refused("write_aspect", magi="Ada", aspect="F").message


def test_the_skill_budget_cap_and_shape(t, cat):
    assert cat.preview("create", **NEW, **PYRAMID, rings=[], energize=2).cost == [
        "Skills: 20 of 20 points spent",
        "Powers: 4 of 15 points spent",
    ]
    assert "cost 21" in cat.refused("create", **NEW, **PYRAMID, skill_survival=1).message
    assert cat.refused("create", **NEW, skill_lore=5).field == "skill_lore"
    assert "2 Fair, but 1 Average" in cat.refused("create", **NEW, skill_lore=2, skill_art=2, skill_might=1).message
    t.rules(skill_cap=3)
    cat.refused("create", **NEW, **PYRAMID)
    t.rules(skill_cap=4, skill_points=21)
    cat.do("create", **NEW, **PYRAMID, skill_survival=1)


def test_the_power_budget_refresh_and_track(t, cat):
    assert "cost 16" in cat.refused("create", **NEW, energy=10, energize=3).message
    t.rules(power_points=17, refresh=5, energy=12)
    cat.do("create", **NEW, energy=10, energize=3)
    assert (cat.part("Cy", "Energy").size, cat.value("Cy", "Energize"), t.fate("Cy"), t.fate("Ada")) == (22, 7, 5, 3)
    assert cat.rows("Cy", "Points to spend") == ["20 skill points", "1 power point"]


@pytest.mark.parametrize(
    ("power", "cost"),
    [("Energy", 1), ("Energize", 2), ("Focused Training", 1), ("Regional Adaptation", 1), ("Extra Fingers", 1)],
)
def test_what_powers_cost(t, power, cost):
    t.ann.do("buy_power", power=power)
    assert t.character("Ada").power_points == 9 - cost


def test_training_is_broad_or_narrow_and_with_relics_adds_at_most_two(t):
    t.ann.do("buy_power", power="Focused Training", skill="Lore")
    t.ann.do("buy_power", power="Focused Training", skill="Art", narrow="singing")
    assert "= 1" in t.ann.do("challenge", dice(0), skill="Lore")
    assert "= 0" in t.ann.do("challenge", dice(0), skill="Art")
    assert "= 2" in t.ann.do("challenge", dice(0), skill="Art", bonuses=["singing"])
    t.ann.do("buy_power", power="A relic", name="Tome", skill="Lore", bonus=2)
    assert "= 2" in t.ann.do("challenge", dice(0), skill="Lore")


def test_adoption_needs_adaptation_and_lifts_the_surcharge(t):
    t.give("Ada", "A spell", "Sap Song")
    assert "needs Adaptation" in t.ann.refused("buy_power", power="Regional Adoption").message
    t.ann.do("buy_power", power="Regional Adaptation", region="Naroom")
    assert t.ann.preview("cast").cost == ["4 Energy of your 10"]
    assert "Sap Song is from another region (Naroom), so it costs Ada 1 more Energy." in t.ann.preview("cast").notes
    t.ann.do("buy_power", power="Regional Adoption")
    assert t.ann.preview("cast").cost == ["3 Energy of your 10"]


def test_eight_rings_are_in_use_or_ten(t):
    for _ in range(7):
        t.give("Ada", "A Ring", "Sootling")
    rings = [ring.id for ring in t.character("Ada").rings]
    assert "not being worn" in t.ann.refused("summon", ring=rings[-1]).message
    t.ann.refused("wear_rings", rings=rings)
    t.ann.do("buy_power", power="Extra Fingers")
    t.ann.do("wear_rings", rings=rings)


def test_a_creatures_points_buy_three_skill_points_or_one_of_powers(t):
    made = {
        "power": "A Ring",
        "name": "Imp",
        "aspect": "Small",
        "skill_fists": 4,
        "skill_athletics": 3,
        "power_energize": 1,
    }
    assert t.ann.field("buy_power", "energy", **made).value == 5
    assert "cost 5 points" in t.ann.refused("buy_power", **made, energy=4).message
    t.ann.refused("buy_power", **made | {"skill_fists": 5})
    t.ann.do("buy_power", **made)
    assert "has 4" in t.ann.refused("buy_power", **made).message


def test_core_creatures_serve_only_core_magi_who_have_no_others(t, cat):
    assert "Core" in t.ann.refused("buy_power", power="A Ring", which="Gloamshade").message
    assert cat.choices("create", "rings", region="Core") == ["Gloamshade"]


def test_a_relic_gives_two_points_for_each_of_its_own(t):
    t.ann.do("buy_power", power="A relic", name="Staff", weapon=2, energize=1)
    assert (t.character("Ada").power_points, t.ann.value("Ada", "Weapon"), t.ann.value("Ada", "Energize")) == (7, 2, 5)


def test_a_relic_can_be_disabled_dropped_and_handed_over(t):
    t.give("Ada", "A relic", "Obsidian Fang")
    t.gm.do("disable_relic")
    assert t.character("Ada").weapon(shooting=False) == 0
    t.gm.do("disable_relic")
    t.ann.do("move_relic", to="Bo")
    t.ben.do("move_relic")
    assert (t.character("Ada").weapon(shooting=False), t.character("Bo").weapon(shooting=False)) == (0, 0)
    t.ann.do("move_relic")
    assert t.character("Ada").weapon(shooting=False) == 2


def test_a_story_resets_fate_and_gives_the_storyteller_a_point_a_magi(t):
    t.set("Ada", fate=0)
    t.ann.do("award", to=["Bo"])
    t.ann.refused("award", to=["Ada"])
    t.gm.do("storyteller_fate", fate=9)
    t.gm.do("story")
    assert (t.fate("Ada"), t.fate("Bo"), t.world.storyteller.fate) == (3, 3, 2)


def test_milestones(t):
    t.set("Ada", skill_points=0, power_points=0)
    t.gm.do("milestone", size="lesser")
    t.gm.do("milestone", size="major")
    assert (t.ann.rows("Ada", "Points to spend"), t.ann.value("Ada", "Refresh")) == (
        ["2 skill points", "2 power points"],
        4,
    )
    t.ann.refused("raise_skills", skill_lore=2)
    t.ann.do("raise_skills", skill_lore=1)
    assert t.ann.do("raise_skills", skill_art=1) == "Ada improves: Art 1."
    assert t.ann.rows("Ada", "Points to spend") == ["2 power points"]


def test_an_adoption_stays_on_the_sheet_when_its_adaptation_is_removed(t):
    for power in ("Regional Adaptation", "Regional Adoption"):
        t.gm.do("buy_power", character="Ada", gift=True, power=power, region="Naroom")
    t.gm.do("lose_power", character="Ada", power="Adaptation: Naroom")
    assert [row.label for row in t.ann.part("Ada", "Other powers").rows] == ["Adopted by Naroom"]


def test_a_power_that_a_pack_spells_in_lower_case_can_be_removed_and_other_abilities_keep_their_ranks():
    pack = 'game = "moonlands"\nname = "Cats"\n[[foes]]\nname = "Cat"\nenergy = 3\npowers = {claws = 2, Climbing = 2}'
    t = GameTable(in_memory(), "moonlands", pack=pack)
    t.gm.do("add_enemy", enemy="Cat")
    t.gm.do("set_skills", character="Cat", power_claws=0)
    assert t.character("Cat").powers == {"Climbing": 2}


def test_a_creature_can_have_climbing_but_not_a_misspelled_power(t):
    ring = {"character": "Ada", "gift": True, "power": "A Ring", "which": "", "name": "Gecko", "aspect": "Sticky"}
    assert "Did you mean “Swimming”?" in t.gm.refused("buy_power", **ring, abilities="Swiming").message
    t.gm.do("buy_power", **ring, abilities="Climbing")
    assert t.character("Ada").rings[-1].powers == {"Climbing": 1}
