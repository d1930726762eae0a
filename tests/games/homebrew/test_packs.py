"""Packs of traits, counters and moves: their faults, their spellings, and their changing in the midst of play."""

import pytest

from tests.support.homebrew import STATS, patterns

CHOOSE = """
[[counters]]
name = "Luck"
[[traits]]
name = "Blessed"
bonuses = [{ on = "any", add = 1 }]
[[moves]]
name = "Wish"
dice = "d2"
results = [{ text = "Pick.", choices = [{ text = "Fortune.", you = { give = "Blessed", change = { Luck = 1 } } }, { text = "No." }] }]
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('traits = [{ name = "A", bonuses = [{ on = "anny", add = 1 }] }]', "traits 1 (“A”), bonuses 1: on: “anny” is not known. Did you mean “any”?"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", ad = 1 }] }]', "bonuses 1: “ad” is not a known key. Did you mean “add”?"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = "@Hodl" }] }]', "add: “@Hodl” is not known. Did you mean “Hold”?"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = "1d" }] }]', "add: “1d” cannot be read"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = "1d6/(1d2-1)" }] }]', "add: Nothing can be divided by zero"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = 1, needs = "@Hold + 1" }] }]', "needs: compare two amounts"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = 1, needs = "1d6 > 2" }] }]', "cannot contain dice"),
        ('traits = [{ name = "A", bonuses = [{ on = "any", add = 1, cost = { Holt = 1 } }] }]', "Did you mean “Hold”?"),
        ('traits = [{ name = "A", until = "sceen" }]', "until: “sceen” is not known. Did you mean “scene”?"),
        ('traits = [{ name = "A", moves = "Spend Holt" }]', "moves: “Spend Holt” is not known. Did you mean “Spend Hold”?"),
        ('traits = [{ name = "A", events = [{ on = "rest", target = { harm = 1 } }] }]', "target: this event has no target"),
        ('moves = [{ name = "A", you = { give = "Ratled" } }]', "you: give: “Ratled” is not known. Did you mean “Rattled”?"),
        ('counters = [{ name = "A", most = 2, start = 3 }]', "counters 1 (“A”): start: it must be between `least` and `most`."),
        ('counters = [{ name = "A", full = { harm = 1 } }]', "full: a counter can be full only if you set `most`."),
        ('moves = [{ name = "A", needs = "Hold" }]', "needs: put an @ before a name, as in @Hold."),
        ('moves = [{ name = "A", needs = "Hold > 1" }]', "Put an @ before a name, as in @Hold."),
        ('moves = [{ name = "A", you = { harm = 21 } }]', "harm: write a whole number from 0 to 20, not 21."),
        ('traits = [{ name = "A", bonuses = [{ on = "Spend Hold", add = 1 }] }]', "Spend Hold has no results and is not rolled"),
        ('traits = [{ name = "A", results = [{ on = "Spend Hold", text = "." }] }]', "Spend Hold has no results and is not rolled"),
        ('traits = [{ name = "A", events = [{ on = "rest", needs = "@target.Hold" }] }]', "it cannot use @target"),
        ('traits = [{ name = "A", heroes = true, requires = "Learner" }]', "requires: every hero has this trait"),
        ('gear = [{ name = "A", traits = "Rattled" }]', "Rattled is temporary"),
        ('counters = [{ name = "A", of = "table", reset = "turn" }]', "reset: a clock has no turns"),
        ('counters = [{ name = "A", empty = { harm = "@target.Hold" } }]', "empty: there is no target here"),
        ('counters = [{ name = "S", secret = true }]\ntraits = [{ name = "A", bonuses = [{ on = "Armor", add = "@S" }] }]', "would give away the secret counter S"),
        ('[labels]\nFIRSTT = "Blood"', "labels: “FIRSTT” is not a stat. Did you mean “FIRST”?"),
    ],
)  # fmt: skip
def test_a_fault_is_refused_with_its_place_and_the_nearest_spelling(t, body, words):
    body = (
        body.replace('gear = [{ name = "A",', 'relics = [{ name = "A", points = 1,') if t.game == "moonlands" else body
    )
    body, words = (text.replace("FIRST", STATS[t.game][0]) for text in (body, words))
    assert words in t.gm.refused("add_pack", text=f'game = "{t.game}"\nname = "More"\n{body}').message


def test_one_bad_value_is_reported_once(t):
    body = 'moves = [{ name = "Leap", free = 7 }]\ntraits = [{ name = "A", moves = ["Leap", "Lep"] }]'
    causes = t.gm.refused("add_pack", text=f'game = "{t.game}"\nname = "More"\n{body}').causes
    assert len(causes) == 2
    assert "free: write true or false" in causes[0]
    assert "“Lep” is not known. Did you mean “Leap”?" in causes[1]


def test_a_move_can_have_a_result_for_each_face_of_a_d100_and_long_dice(t):
    results = ", ".join(f'{{ at_least = {face}, text = "Row {face}." }}' for face in range(2, 101))
    dice = "1d100" + "+0" * 97
    t.pack(
        f'moves = [{{ name = "Loot", dice = "{dice}", no_stat = true, results = [{results}, {{ text = "Dust." }}] }}]'
    )
    assert "Row 57." in t.ann.do("own_move", [57], move="Loot")


def test_keys_and_names_are_read_however_they_are_typed(t):
    def content():
        return [one for one in t.opened().library.entries if one.name == "Keen"]

    t.pack(
        '[[traits]]\nname = "Keen"\nuntil = "scene"\ncounters = ["Hold"]\nbonuses = [{ on = ["Size Them Up"], add = 1, cost = { Hold = 1 } }]'
    )
    tidy = content()
    t.pack(
        '[[Traits]]\nName = " Keen "\nUNTIL = "Scene"\ncounters = "hold"\n[Traits.Bonuses]\nOn = "size them  up"\nAdd = "+1"\nCost = { HOLD = "1" }'
    )
    assert content() == tidy


@pytest.mark.parametrize("change", ["remove", "empty"])
def test_a_question_outlives_its_pack(t, change):
    t.pack(CHOOSE)
    t.ann.do("own_move", [1], move="Wish")
    t.gm.do("remove_pack", pack="More") if change == "remove" else t.pack("", follow=True)
    t.move_house()
    assert "Ada gains Blessed" in t.ann.answer(choices=["Fortune."])
    assert t.waiting() == []


def test_sheets_keep_their_rules_when_the_pack_goes(t):
    t.grant("Watchful")
    t.gm.do("remove_pack", pack="Patterns")
    t.ann.do("own_move", [6, 6], move="Size Them Up")
    assert t.ann.value("Ada", "Hold") == 3


@pytest.mark.parametrize("follow", [True, False])
def test_sheets_follow_a_new_version_only_if_asked_and_that_can_be_undone(t, follow):
    t.grant("Rattled")
    t.gm.do("add_pack", text=patterns(t.game).replace("add = -1", "add = -2"), follow=follow)
    assert ("−2" in t.ann.part("Ada", "Traits").rows[0].text) == follow
    t.gm.do("undo")
    assert t.traits() == (["Rattled"] if follow else [])
    assert "−2" not in str([part for part in t.ann.sheet("Ada").parts if part.label == "Traits"])


def test_a_pack_cannot_go_while_another_needs_it(t):
    t.pack('traits = [{ name = "Greedy", counters = "Hold" }]')
    assert "“More” needs entries from “Patterns”" in t.gm.refused("remove_pack", pack="Patterns").message


def test_a_character_file_takes_its_traits_to_a_table_without_the_pack(t):
    t.grant("Watchful"), t.ann.do("adjust", counter="Hold", by=2)
    file = t.ann.character_file(t.character("Ada").id)
    t.gm.do("remove", characters=["Ada"]), t.gm.do("remove_pack", pack="Patterns")
    t.gm.do("import_character", text=file)
    assert (t.gm.value("Ada", "Hold"), t.moves()) == (2, ["Size Them Up", "Spend Hold"])


def test_a_secret_counter_and_a_foes_own_move_stay_off_the_players_pages(t):
    foe = {
        "2d6": 'enemies = [{ name = "Lich", moves = "Xyzzy" }]',
        "fellowship": 'enemies = [{ name = "Lich", stats = "Old", moves = "Xyzzy" }]',
        "moonlands": 'foes = [{ name = "Lich", energy = 3, moves = "Xyzzy" }]',
    }
    t.pack(
        f'{foe[t.game]}\nmoves = [{{ name = "Xyzzy" }}]\ncounters = [{{ name = "Plugh", heroes = true, secret = true }}]'
    )
    t.gm.do("adjust", character="Ada", counter="Plugh", by=1)
    seen = str([t.ann.view(), t.ann.log(), t.ann.reader().rules().library.entries, t.ann.preview("own_move")])
    assert ("Xyzzy" in seen, "Plugh" in seen) == (False, False)
    assert t.gm.value("Ada", "Plugh") == 1


def test_a_free_roll_takes_a_modifier(t):
    assert "+2 cover = 9 against 9. Made by 0" in t.ann.do(
        "roll", [3, 4], expression="2d6 vs 9", modifier=2, modifier_reason="cover"
    )


@pytest.mark.parametrize(
    ("t", "action", "args"),
    [
        ("2d6", "call_check", {"stakes": "all"}),
        ("moonlands", "call_challenge", {}),
        ("fellowship", "threat", {"threat": "Rocks"}),
    ],
    indirect=["t"],
)
def test_a_call_for_a_roll_carries_its_modifier(t, action, args):
    def odds(modifier):
        t.gm.do(
            action,
            **{"targets" if action == "threat" else "characters": ["Ada"]},
            modifier=modifier,
            modifier_reason="cover",
            **args,
        )
        question = t.ann.question().id
        found = [t.ann.odds("answer", question=question, modifier=own) for own in (0, 2)]
        t.gm.do("undo")
        return found

    t.grant("Night Eyes")
    plain, helped = odds(0), odds(2)
    assert plain[0] != plain[1] == helped[0]


def test_a_secret_counter_is_in_no_players_file_and_fills_in_secret(t):
    t.pack("""counters = [{ name = "Plugh", secret = true, most = 2, full = { next = -1 } }]
        traits = [{ name = "Marked", counters = "Plugh" }]""")
    t.grant("Marked"), t.gm.do("adjust", character="Ada", counter="Plugh", by=2)
    id = t.character("Ada").id
    assert "Plugh" not in str([t.ann.character_file(id), t.ann.view(), t.ann.log()])
    assert ("Plugh" in t.gm.character_file(id), "−1 next roll" in t.ann.sheet("Ada").tags) == (True, True)
    t.gm.do("import_character", text=t.ann.character_file(id))


def test_a_players_file_has_no_record_of_a_secret_counters_maximum_or_former_name(t):
    t.pack("""counters = [{ name = "Plugh", was = "Xyzzy", secret = true, most = "2+1", full = { next = -1 } }]
        traits = [{ name = "Marked", counters = "Plugh" }]""")
    t.grant("Marked")
    text = t.ann.character_file(t.character("Ada").id).lower()
    assert "plugh" not in text
    assert "xyzzy" not in text


def test_a_players_file_has_no_rule_that_names_a_secret_counter_and_can_be_imported(t):
    t.pack("""counters = [
            { name = "Plugh", secret = true, most = 4 },
            { name = "Nerve", most = 3, start = 2, full = { change = { Plugh = 1 } } },
        ]
        moves = [{ name = "Give in", you = { change = { Plugh = 1 } } }]
        [[traits]]
        name = "Marked"
        counters = ["Plugh", "Nerve"]
        moves = "Give in"
        bonuses = [{ on = "any", add = -1, needs = "@plugh > 2" }, { on = "any", add = 1, when = "by moonlight" }]""")
    t.grant("Marked")
    text = t.ann.character_file(t.character("Ada").id)
    assert "plugh" not in text.lower()
    assert "by moonlight" in text
    t.gm.do("import_character", text=text)
    assert "Nerve" in [counter.name for counter in t.world.heroes()[-1].written_counters()]


def test_large_counters_are_compared_and_changed_in_full(t):
    t.pack("""counters = [{ name = "Gold", heroes = true, start = 300 }]
        moves = [
            { name = "Buy", needs = "@Gold >= 500" },
            { name = "Lose", needs = "@Gold > 100", you = { change = { Gold = "-@Gold" } } },
        ]""")
    t.ann.refused("own_move", move="Buy"), t.ann.do("own_move", move="Lose")
    assert t.ann.value("Ada", "Gold") == 0


def test_one_tick_box_is_paid_for_once(t):
    t.pack("""[[traits]]
        name = "Focus"
        counters = "Hold"
        bonuses = [
            { on = "any", add = 1, when = "focused", cost = { Hold = 1 }, uses = { per = "scene" } },
            { on = "Try", add = 2, when = "focused", cost = { Hold = 1 }, uses = { per = "scene" } },
        ]""")
    t.grant("Focus"), t.ann.do("adjust", counter="Hold", by=1)
    assert "= 5" in t.ann.do("own_move", [1], move="Try", bonuses=["focused"])
    assert t.ann.value("Ada", "Hold") == 0


def test_a_bonus_on_the_next_roll_is_not_the_trait_of_its_name(t):
    t.pack("""traits = [{ name = "Rage" }]
        moves = [{ name = "Rage", you = { next = 1 } }, { name = "Smash", requires = "Rage" }]""")
    t.ann.do("own_move", move="Rage"), t.ann.refused("own_move", move="Smash")
    t.grant("Rage"), t.ann.do("own_move", move="Smash")


def test_outside_a_fight_each_roll_is_a_turn(t):
    t.pack(
        """traits = [{ name = "Rapt", until = "turn", turns = 2, events = [{ on = "turn", you = { change = { Hold = 1 } } }] }]"""
    )
    t.grant("Rapt")
    for _ in range(3):
        t.ann.do("own_move", [1], move="Try")
    assert (t.ann.value("Ada", "Hold"), t.traits()) == (2, [])


@pytest.mark.parametrize("t", ["2d6"], indirect=True)
def test_a_rest_in_private_moves_no_clock_of_the_tables(t):
    t.pack('counters = [{ name = "Hunger", of = "table", most = 4, reset = "rest" }]')
    t.gm.do("adjust", counter="Hunger", by=3)
    t.gm.do("open_thread", title="Aside", private=True, cast=["Bo"])
    t.gm.do("rest", thread="Aside")
    assert t.ann.panel("Clocks").parts[0].filled == 3


@pytest.mark.parametrize("t", ["2d6"], indirect=True)
def test_a_guard_for_one_roll_waits_for_the_attack(t):
    t.pack('traits = [{ name = "Wary", until = "roll", bonuses = [{ on = "Avoid", add = 9 }] }]')
    t.grant("Wary"), t.ann.do("own_move", [1], move="Try")
    assert "Miss" in t.ben.do("attack", [6, 5], target="Ada")
    assert t.traits() == []


@pytest.mark.parametrize("t", ["fellowship"], indirect=True)
def test_an_enemys_armor_cancels_damage_and_one_that_always_holds_is_warned_of(t):
    assert "cancels all" in t.pack("""traits = [
        { name = "Hide", bonuses = [{ on = "Armor", add = 1, uses = { per = "scene" } }] },
        { name = "Stone", bonuses = [{ on = "Armor", add = 1 }] },
    ]""")
    t.gm.do("add_enemy", enemy="", name="Troll", stats="Big\nOld"), t.grant("Hide", to="Troll")
    assert ["unharmed" in t.gm.do("damage", target="Troll") for _ in range(2)] == [True, False]
