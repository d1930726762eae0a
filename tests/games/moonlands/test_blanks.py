"""What the game's author left unwritten is the Storyteller's to write."""

import pytest

from tests.support.moonlands import dice


def pack(t, body):
    return t.gm.do("add_pack", text=f'game = "moonlands"\nname = "Mine"\n{body}')


def learn(t, keys, points=3):
    pack(t, f'[[spells]]\nname = "Hex"\npoints = {points}\n{keys}')
    t.give("Ada", "A spell", "Hex")


def test_base_energize(t):
    t.rules(energize=1), t.foe(), t.set("Ada", stress=5)
    t.gm.do("start_fight")
    assert t.stress("Ada") == 4


def test_the_sizes_of_consequences(t):
    t.rules(minor=1, moderate=3, severe=5, extreme=9)
    t.gm.do("harm", target="Ada", stress=12)
    field = t.ann.question().form.fields[1]
    assert ([one.note.split(",")[0] for one in field.choices], field.value) == (
        ["absorbs 1", "absorbs 3", "absorbs 5", "absorbs 9"],
        ["moderate"],
    )
    t.ann.answer()
    assert t.stress("Ada") == 9


@pytest.mark.parametrize("surcharge", [0, 3])
def test_the_regional_surcharge(t, surcharge):
    t.rules(surcharge=surcharge), t.give("Ada", "A spell", "Sap Song")
    t.ann.do("cast", target="Bo")
    assert t.stress("Ada") == 3 + surcharge


@pytest.mark.parametrize("then", ["rest", "story"])
def test_stress_can_outlast_a_scene_until_a_rest_or_a_story(t, then):
    t.rules(scene_clears_energy=False), t.set("Ada", stress=5)
    t.gm.do("scene", title="Later")
    assert t.stress("Ada") == 5
    t.gm.do(then)
    assert t.stress("Ada") == 0


def test_regions_come_from_packs_and_can_stand_apart(t):
    pack(
        t,
        """regions = [{ name = "Nar", apart = true }]
        creatures = [{ name = "Frostling", region = "nar", energy = 1, aspect = "Cold" }]""",
    )
    cy = t.join("Cy")
    cy.do("create", like="", name="Cil", region="Nar", high_concept="Icy", trouble="Aloof", rings=["Frostling"])
    assert (
        "Nar creatures serve only Nar magi"
        in t.gm.refused("buy_power", character="Ada", power="A Ring", which="Frostling").message
    )
    assert (
        "Did you mean “Nar”"
        in t.gm.refused(
            "add_pack",
            text='game = "moonlands"\nname = "B"\nspells = [{ name = "X", points = 1, effect = "words", region = "Narr" }]',
        ).message
    )


def test_several_effects_share_a_roll_and_a_spell_can_drain(t):
    learn(t, 'effect = "harm"\nstrength = 1\ndrain = true\nalso = [{ effect = "aspect" }]\ntarget = { next = -1 }')
    t.foe(energy=9)
    t.ann.do("cast", dice(0, 0), aspect="Withered")
    thug = t.character("Thug")
    # One shift from the Aspect's strength, and the harm's own 1.
    assert (thug.stress, [one.name for one in thug.aspects], t.stress("Ada")) == (2, ["Withered"], 3 - 2)
    assert "−1 next roll" in t.gm.sheet("Thug").tags


@pytest.mark.parametrize(("reaction", "dealt"), [("", 2), ("Flinch", 1), ("Vanish", 0)])
def test_a_spell_drains_only_what_a_reaction_leaves(t, reaction, dealt):
    events = '{ on = "harm", offer = "Flinch", add = -1 }, { on = "harm", offer = "Vanish", add = -9 }'
    learn(
        t,
        f'effect = "harm"\nstrength = 1\ndrain = true\nalso = [{{ effect = "aspect" }}]\n'
        f'[[traits]]\nname = "Wary"\neveryone = true\nevents = [{events}]',
    )
    t.foe(energy=9)
    t.ann.do("cast", dice(0, 0), aspect="Withered")
    t.gm.answer("about to take", reaction=reaction)
    if reaction == "Flinch":
        t.gm.answer("about to take", reaction="")
    assert (t.stress("Thug"), t.stress("Ada")) == (dealt, 3 - dealt)


def test_a_spell_that_misses_does_none_of_it(t):
    learn(t, 'effect = "harm"\ndrain = true\nalso = [{ effect = "aspect" }]\nyou = { gain = 1 }')
    t.foe(energy=9)
    t.ann.do("cast", dice(-2, 0), aspect="Withered")
    assert (t.stress("Thug"), t.character("Thug").aspects, t.stress("Ada"), t.fate("Ada")) == (0, [], 3, 4)


def test_a_zone_has_its_tags_agreed_and_paid_once(t):
    learn(t, 'effect = "harm"\nzone = true')
    t.rules(approve_tags=True), t.zones("Gate", "Yard"), t.foe(count=2, energy=9, zone="Yard")
    t.ann.do("cast", tags=["Bold", "Rash"], why="so")
    t.gm.answer("tags fit", dice(0, 0, 0, 1), allow=["Bold"])
    assert (t.stress("Thug"), t.stress("Thug 2"), t.waiting()) == (2 + 3, 1 + 3, [])


def test_a_zone_whose_tags_are_agreed_in_the_next_scene_still_hits_a_creature(t):
    learn(t, 'effect = "harm"\nzone = true')
    t.rules(approve_tags=True), t.zones("Gate", "Yard"), t.put("Yard", "Bo"), t.summon("Bo", "Burrkin")
    t.ann.do("cast", at="Yard", tags=["Bold"], why="so")
    t.gm.do("scene", title="Later")
    assert "Burrkin" in t.names()
    assert "Hex, at Burrkin" in t.gm.answer("tags fit", dice(-4, 4), allow=["Bold"])


def test_a_zone_takes_in_friends_and_says_so(t):
    learn(t, 'effect = "harm"\nzone = true'), t.foe()
    assert t.ann.preview("cast").warnings == ["Hex will also hit Bo."]


def test_a_shield_and_restoring_last_for_their_turns(t):
    learn(t, 'effect = "shield"\nstrength = 2\nturns = 2\nalso = [{ effect = "restore" }]', points=4)
    t.rules(energize=0), t.foe(), t.set("Bo", stress=5), t.gm.do("start_fight")
    t.ann.do("cast", target="Bo")
    seen = []
    for _ in range(2):
        t.ben.do("end_turn"), t.gm.do("end_turn")
        seen.append((t.character("Bo").armor, t.stress("Bo")))
        t.ann.do("end_turn")
    assert seen == [(2, 3), (0, 3)]


def test_a_relics_charges_pay_for_its_tick_boxes_and_go_with_it(t):
    pack(
        t,
        'relics = [{ name = "Wand", points = 1, charges = 2, recharge = "rest", bonuses = [{ on = "Lore", add = 2, when = "waved" }] }]',
    )
    t.give("Ada", "A relic", "Wand")
    assert "= 2" in t.ann.do("challenge", dice(0), skill="Lore", bonuses=["waved"])
    t.ann.do("move_relic", to="Bo")
    t.ben.do("challenge", dice(0), skill="Lore", bonuses=["waved"])
    assert "costs 1 Wand charge" in t.ben.refused("challenge", skill="Lore", bonuses=["waved"]).message
    t.gm.do("rest")
    assert t.ben.value("Bo", "Wand charges") == 2


def test_a_creature_has_its_own_moves(t):
    pack(
        t,
        """moves = [{ name = "Howl", party = { next = 1 } }]
        creatures = [{ name = "Hound", region = "Cald", energy = 1, aspect = "Loud", moves = "Howl" }]""",
    )
    t.give("Ada", "A Ring", "Hound")
    t.ann.refused("own_move", move="Howl")
    t.summon("Ada", "Hound")
    assert "Hound uses Howl" in t.ann.do("own_move", move="Howl")


def test_what_is_over_its_budget_is_taken_with_a_warning(t):
    told = pack(
        t,
        """creatures = [{ name = "Titan", region = "Cald", energy = 1, aspect = "Vast", powers = { Claws = 4 } }]
        relics = [{ name = "Crown", points = 1, armor = 2, weapon = 2 }]
        spells = [{ name = "Doom", points = 2, effect = "harm", zone = true }]""",
    )
    assert "Titan: Its skills and powers cost 4 points, and its Ring has 1." in told
    assert "Crown: Its bonuses and powers cost 2 points, and it has 1." in told
    assert "Doom: Its effects cost 4 points, and it has 2." in told
    t.give("Ada", "A Ring", "Titan")


def test_summoning_is_no_harm_and_a_hit_is(t):
    pack(t, 'traits = [{ name = "Spite", heroes = true, events = [{ on = "harmed", you = { gain = 1 } }] }]')
    t.summon("Ada", "Sootling")
    assert t.fate("Ada") == 3
    t.gm.do("harm", target="Ada", stress=1)
    assert t.fate("Ada") == 4


def test_a_zone_spell_heeds_each_target_and_takes_late_tags_and_typed_dice(t):
    learn(
        t,
        """effect = "harm"
        zone = true
        [[traits]]
        name = "Undead"
        [[traits]]
        name = "Slayer"
        heroes = true
        bonuses = [{ on = ["Cast", "damage"], add = 1, needs = "@target.Undead >= 1" }]""",
    )
    (
        t.zones("Gate", "Yard"),
        t.foe(count=2, energy=12, zone="Yard"),
        t.gm.do("grant", character="Thug 2", trait="Undead"),
    )
    t.rules(tag_after_roll=True), t.gm.do("table_settings", real_dice=True)
    t.ann.do("cast", dice(0), faces="+ 0 0 0")
    t.ann.answer("more Aspects", dice(1, 0), tags=["Bold"], why="so"), t.ann.answer("more Aspects")
    assert (t.stress("Thug"), t.stress("Thug 2")) == (1 + 2 + 3, 1 + 1 + 3 + 1)


def test_two_wands_are_emptied_in_turn_and_both_fill_again(t):
    pack(
        t,
        'moves = [{ name = "Zap" }]\nrelics = [{ name = "Wand", points = 1, charges = 1, recharge = "rest", moves = "Zap" }]',
    )
    t.give("Ada", "A relic", "Wand"), t.give("Ada", "A relic", "Wand")
    for _ in range(2):
        t.ann.do("own_move"), t.ann.do("own_move"), t.ann.refused("own_move")
        t.gm.do("rest")


def test_summoning_a_creature_again_gives_back_no_use(t):
    pack(
        t,
        """moves = [{ name = "Howl", uses = { per = "session" } }]
        creatures = [{ name = "Hound", region = "Cald", energy = 1, aspect = "Loud", moves = "Howl" }]""",
    )
    t.give("Ada", "A Ring", "Hound"), t.summon("Ada", "Hound"), t.ann.do("own_move")
    t.ann.do("dismiss"), t.summon("Ada", "Hound"), t.ann.refused("own_move")
    t.ann.do("dismiss"), t.gm.do("session"), t.summon("Ada", "Hound")
    assert "Hound uses Howl" in t.ann.do("own_move")
