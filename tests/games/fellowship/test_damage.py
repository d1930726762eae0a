import pytest


def ways(player):
    return [choice.label for choice in player.question("damage").form.fields[0].choices]


def test_the_hero_picks_the_stat_unless_it_is_picked_for_them(t):
    t.gm.do("damage", target="Bo")
    t.ben.answer(take="Mark Agile")
    t.gm.do("damage", target="Bo", stat="Charming")
    t.gm.do("damage", target="Bo")
    assert (t.marks("Bo"), ways(t.ben)) == (["Agile", "Charming"], ["Mark Forceful", "Mark Insightful"])


def test_armor_or_a_bonded_companion_takes_it_unless_it_is_piercing(t):
    t.companion()
    t.gm.do("damage", target="Ada")
    t.ann.answer(take="Use Heavy mail (3 left)")
    t.gm.do("damage", target="Ada")
    t.ann.answer(take="Mule takes it", trait="Calm")
    assert (t.uses("Ada", "Heavy mail"), t.marks("Mule"), t.marks("Ada")) == (2, ["Calm"], [])
    t.gm.do("damage", target="Ada", piercing=True)
    t.gm.do("damage", target="Bo")
    assert ways(t.ann) == ways(t.ben) == ["Mark Forceful", "Mark Agile", "Mark Insightful", "Mark Charming"]


def test_standing_orders_use_armor_first_and_then_mark_in_order(t):
    t.ann.do("orders", armor_first=True, mark_1="Agile", mark_2="Forceful")
    for _ in range(5):
        t.gm.do("damage", target="Ada")
    assert (t.uses("Ada", "Heavy mail"), t.marks("Ada"), t.waiting()) == (0, ["Forceful", "Agile"], [])


def test_the_fourth_mark_does_not_take_out_but_the_next_damage_does(t):
    t.mark("Bo", "Forceful", "Agile", "Insightful")
    t.gm.do("damage", target="Bo")
    assert t.ben.sheet("Bo").tags == []
    t.gm.do("damage", target="Bo")
    assert "Taken Out" in t.ben.refused("overcome").message
    t.gm.do("scene", title="After")
    assert (t.ben.sheet("Bo").tags, len(t.marks("Bo"))) == ([], 4)


def test_accepting_deaths_offer_kills_and_the_player_returns_next_session(t):
    t.gm.do("correct", character="Bo", level=3, status="taken_out")
    t.ben.do("meet_death", death="A ferryman", offer="Rest", answer="refuse")
    assert "Bo dies" in t.ben.do("meet_death", death="A ferryman", offer="Rest", answer="accept")
    assert "next session" in t.ben.refused("create", name="Cy").message
    t.gm.do("session")
    assert "different playbook" in t.ben.refused("create", name="Cy", playbook="Elf").message
    t.ben.do("create", name="Cy", playbook="Orc")
    t.ben.answer("Advancement", advancement="Runs All Night")
    t.ben.answer("Advancement", advancement="No Second Blow")
    assert (t.character("Cy").level, t.ben.asked()) == (3, ["Cy’s Bond with Ada"])


@pytest.fixture
def offered(t):
    t.overlord()
    t.bond()
    t.mark("Bo")
    t.gm.do("damage", target="Bo")
    t.gm.answer("Overlord offer", demand="thing", item="Longbow", terms="Your bow, for your life")
    return t


@pytest.mark.parametrize(
    ("dice", "asked"), [([5, 4], []), ([3, 3], ["Bo pays a price"]), ([2, 3], ["Bo must take the offer or die"])]
)
def test_refusing_the_offer_rolls_bonds(offered, dice, asked):
    assert "+1 Bonds with Ada" in offered.ben.answer(dice=dice, answer="refuse", nearest="Ada")
    assert offered.ben.asked() == asked


def test_the_price_of_refusing_is_not_damage(offered):
    offered.ben.answer(dice=[3, 3], answer="refuse")
    assert "Damage" not in offered.ben.choices("answer", "price", question=offered.ben.question().id)


@pytest.mark.parametrize(("answer", "status", "has_bow"), [("refuse", "dead", True), ("accept", "taken_out", False)])
def test_after_a_miss_they_die_or_take_the_offer(offered, answer, status, has_bow):
    offered.ben.answer(dice=[1, 1], answer="refuse")
    offered.ben.answer(answer=answer)
    assert (offered.character("Bo").status, "Longbow" in offered.ben.rows("Bo", "Gear")) == (status, has_bow)


def test_the_offer_comes_once_a_scene(offered):
    offered.ben.answer(dice=[6, 6], answer="refuse")
    offered.gm.do("correct", character="Bo", status="active")
    assert "Taken Out" in offered.gm.do("damage", target="Bo")
    assert offered.waiting() == []


@pytest.mark.parametrize(
    ("price", "told"),
    [
        ({"price": "damage", "mark": "Agile"}, "Ada marks Agile"),
        ({"price": "item", "item": "Rune hammer"}, "the loss of the Rune hammer"),
        ({"price": "use", "item": "Black ale"}, "a Use of the Black ale"),
        ({"price": "advantage"}, "the Advantage “Ada keeps them busy”"),
        ({"price": "setback", "setback": "my good name"}, "my good name"),
    ],
)
def test_each_kind_of_price(t, price, told):
    t.ann.do("keep_them_busy", [6, 6])
    t.gm.do("demand_price", target="Ada")
    assert "cannot act until" in t.ann.refused("overcome").message
    assert told in t.ann.answer(**price)
    changed = (t.marks("Ada"), t.character("Ada").items[0].lost, t.uses("Ada", "Black ale") < 2, not t.edges())
    assert [bool(one) for one in changed] == [price["price"] == kind for kind in ("damage", "item", "use", "advantage")]
    assert t.uses("Ada", "Heavy mail") == 3


def test_a_claimed_advantage_cannot_pay(t):
    t.ann.do("advantage", name="High ground")
    t.gm.do("demand_price", target="Ada")
    t.ann.refused("answer", question=t.ann.question().id, price="advantage")


def test_an_enemy_is_defeated_by_damage_with_no_stat_left(t):
    t.gm.do("damage", target="Troll", trait="Tough")
    assert "Troll marks Big" in t.gm.do("damage", target="Troll")
    assert "Defeated: Troll" in t.gm.do("damage", target="Troll")


def test_an_overcome_whose_price_an_ally_pays_and_is_taken_out_before_the_overlord(t):
    t.overlord()
    t.bond()
    t.mark("Bo")
    t.ann.do("overcome", [3, 3, 1], partners=["Bo"])
    assert "Bo is Taken Out" in t.ben.answer("a price", price="damage")
    assert (t.waiting(), t.marks("Ada")) == (["What does the Overlord offer Bo?"], [])


def test_damage_to_several_asks_each_hero_and_marks_each_outsider(t):
    t.gm.do(
        "damage",
        target=["Ada", "Bo", "Troll"],
        stat="agile",
        piercing=True,
        **{f"{t.character('Troll').id}_trait": "Tough"},
    )
    assert [t.marks(name) for name in ("Ada", "Bo", "Troll")] == [["Agile"], ["Agile"], ["Tough"]]
    t.gm.do("damage", target=["Ada", "Bo"])
    t.ben.answer(take="charming")
    assert (t.ann.asked(), t.marks("Bo")) == (["Ada takes damage"], ["Agile", "Charming"])


def test_damage_to_several_keeps_hidden_stats_and_characters_secret(t):
    t.enemy("Spy", "Sly", visibility="hidden"), t.enemy("Shade", "Cold", visibility="veiled")
    assert t.gm.refused("damage", target=["Troll", "Spy"]).field == "target"
    t.gm.do("damage", target=["Troll", "Shade"])
    assert t.ann.story().endswith("Troll marks Big.\nShade is damaged.")


def test_a_dead_heros_player_is_told_when_they_come_back(t):
    t.gm.do("correct", character="Bo", status="dead")
    assert "starts the next session" in t.ben.panel("What to do next").parts[0].text


STONE = """
game = "fellowship"
name = "Hard things"
traits = [{ name = "Stone", bonuses = [{ on = "Armor", add = 1 }] }]
gear = [{ name = "Pick", tags = ["Melee", "Piercing"] }]
"""


def test_the_form_says_when_an_enemys_armor_will_cancel_the_damage(t):
    t.gm.do("add_pack", text=STONE), t.gm.do("grant", character="Troll", trait="Stone")
    shown = t.gm.preview("damage", target="Troll")
    assert shown.outcome == "Stone cancels the damage to Troll."
    assert "They mark" not in [field.label for field in shown.fields]
    assert t.gm.choices("damage", "trait", target="Troll", piercing=True) == ["Big", "Tough"]


def test_the_gm_can_deal_piercing_damage_to_an_enemy_with_armor(t):
    t.gm.do("add_pack", text=STONE), t.gm.do("grant", character="Troll", trait="Stone")
    t.gm.do("damage", target="Troll")
    assert t.marks("Troll") == []
    t.gm.do("damage", target="Troll", piercing=True)
    assert t.marks("Troll") == ["Big"]


@pytest.mark.parametrize("dice", [[6, 6], [3, 3]])
def test_a_piercing_weapon_ignores_the_overlords_armor(t, dice):
    t.overlord(), t.mark("Queen", "Magic", "Dread")
    t.gm.do("add_pack", text=STONE), t.gm.do("grant", character="Queen", trait="Stone")
    t.gm.do("give", character="Ada", gear="Pick")
    t.gm.do("advantage", character="Ada", target="Queen", name="High ground")
    t.ann.do("finish_them", target="Queen", weapon="Pick", stat="forceful")
    t.ann.answer(dice=dice, price="damage")
    if dice == [3, 3]:
        t.ann.answer("pay to damage", pay="yes")
        t.ann.answer(price="damage")
    assert t.marks("Queen") == ["Armies", "Magic", "Dread"]


def test_a_threat_to_several_can_aim_at_a_stat_that_one_of_them_has_marked(t):
    t.mark("Ada", "Agile")
    assert "Agile" in t.gm.choices("threat", "stat", targets=["Ada", "Bo"], kind="damage")


@pytest.mark.parametrize(("reaction", "marks"), [("Kick", []), ("", ["Calm"])])
def test_a_companion_can_react_to_damage_that_is_passed_to_them(t, reaction, marks):
    trait = '[[traits]]\nname = "Stubborn"\nevents = [{ on = "harm", offer = "Kick", add = -1 }]'
    t.gm.do("add_pack", text=f'game = "fellowship"\nname = "Mine"\n{trait}')
    t.companion()
    t.gm.do("grant", character="Mule", trait="Stubborn")
    t.gm.do("damage", target="Ada")
    t.ann.answer(take="Mule takes it", trait="Calm")
    t.gm.answer("Mule is about to take 1 harm", reaction=reaction)
    assert (t.marks("Mule"), t.marks("Ada"), t.waiting()) == (marks, [], [])
