"""What every table has, at a game of one's own: starting, building, fighting, waiting and moving house."""

import jsonschema_rs
import pytest

from tableside.content.files import BadFile, read_toml
from tableside.content.packs import pack_schema
from tableside.engine.errors import Refusal
from tableside.games import registry
from tests.support.custom import FAMILIES, STARTERS, OwnGame
from tests.support.table import GameTable, in_memory

CUSTOM = registry.game("custom")
STATS = '[[stats]]\nname = "Nerve"\n[[stats]]\nname = "Guile"\n'


def game(body, name="Mine"):
    return f'game = "custom"\nname = "{name}"\n{body}'


def table(body):
    t = GameTable(in_memory(), "custom", pack=game(body))
    return t, t.join("Ann")


@pytest.mark.parametrize("name", [*STARTERS, *FAMILIES])
def test_the_file_that_the_workshop_writes_starts_the_same_game(name):
    t = OwnGame(name)
    t.gm.do("write_entry", list="stats", name="Élan, at last")
    again = GameTable(in_memory(), "custom", pack=t.file())
    assert sorted(map(repr, again.opened().library.entries)) == sorted(map(repr, t.opened().library.entries))
    assert again.gm.reader().branding == t.gm.reader().branding
    assert jsonschema_rs.is_valid(pack_schema(CUSTOM), read_toml(t.file(), name))
    assert not jsonschema_rs.is_valid(
        pack_schema(CUSTOM), read_toml(t.file().replace("[rules]", "[rules]\nx = 1"), name)
    )


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_short_and_ready_to_play(name):
    # A GM should be able to read a whole starter, including its advancement and its random table.
    assert len(STARTERS[name].splitlines()) < 270
    t = GameTable(in_memory(), "custom", starter=name)
    assert len(t.join("Ann").choices("take_ready", "ready")) == 3
    assert t.gm.preview("add_pack", text=STARTERS[name]).warnings == []
    assert "Entering the scene: " in t.gm.do("open_prepared")


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ({"starter": "wikc"}, "Did you mean “wick”?"),
        ({"starter": "wick", "pack": "x"}, "Choose only one thing"),
        ({"pack": 'game = "2d6"\nname = "X"'}, "it is for the game “2d6”"),
    ],
)
def test_a_table_is_not_started_from_what_is_unsound(start, words):
    with pytest.raises(Refusal, match=words):
        in_memory().create("custom", "Mine", **start)


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ('[rules]\ndice = "2d6+@Nerv"', "rules: dice: “@Nerv” is not known. Did you mean “Nerve”?"),
        ('[rules]\nname = "X"', "rules: remove “name” here"),
        ("[[rules]]\n[[rules]]", "rules: there can be only one"),
        ("[rules]\narray = [1, 2]\npoints = 3", "array: use only one of"),
        ("[rules]\nleast = 3\nmost = 2", "most: `start` must be between"),
        ('[rules]\nstart = "@Nerve"', "start: write a number or plain dice"),
        ('[rules]\ndice = "5"\npool = true', "a pool needs dice"),
        ("[rules]\nunder = true\npool = true", "a roll under a stat cannot also use `pool`"),
        ('[rules]\ninitiative = "1d6"', "only if `turns` is on"),
        ('[rules]\nharm = "Hurt"', "harm: “Hurt” is not known"),
        ('[[numbers]]\nname = "Nerve!"', "too similar to Nerve"),
        ('[[stats]]\nname = "Result"', "too similar to result"),
        ('[[counters]]\nname = "HP"\nmost = "1d6"', "most: this cannot contain dice"),
        ('[[counters]]\nname = "HP"\nmost = "@HP"', "but not @HP"),
        ('[[traits]]\nname = "T"\nbonuses = [{ on = "any", add = "@stat" }]', "@stat can be used only in the dice"),
        ('[[traits]]\nname = "T"\nout = true\nuntil = "turn"', "would never end"),
        (
            '[[moves]]\nname = "M"\nyou = { harm = "@result" }',
            "@result can be used only in the effects that follow a roll",
        ),
        ('[[moves]]\nname = "M"\nyou = { gain = 1 }', "gain: this game has no Fate points"),
        ('[[moves]]\nname = "M"\nresults = [{ showing = 6, text = "." }]', "for the worst result only"),
        ('[[stats]]\nname = "Any"', "reserved for a kind of roll"),
        (
            '[[moves]]\nname = "M"\nstat = "Nerve"\ndice = "2d6+@Guile"\nresults = [{ text = "." }]',
            "dice already use Guile",
        ),
        ("".join(f'[[counters]]\nname = "C{n}"\nheroes = true\n' for n in range(31)), "at most 30 counters"),
        ('[[characters]]\nname = "Ida"\nstats = { Gile = 1 }', "Did you mean “Guile”?"),
    ],
)
def test_a_faulty_game_is_refused_with_its_place_and_cause(body, fault):
    with pytest.raises(BadFile) as raised:
        table(body + "\n" + STATS)
    assert fault in raised.value.message


def test_the_other_games_refuse_the_keys_that_they_cannot_keep():
    gm = GameTable(in_memory(), "2d6").gm
    for body in ('[[traits]]\nname = "T"\nout = true', '[[moves]]\nname = "M"\npool = true'):
        assert "this game has no" in gm.refused("add_pack", text=f'game = "2d6"\nname = "X"\n{body}').message


def test_dice_that_name_no_stat_add_one():
    results = 'results = [{ at_least = 7, text = "Yes." }, { text = "No." }]\n'
    counter = '[[counters]]\nname = "Edge"\nstart = 1\nheroes = true\n'
    moves = f'[[moves]]\nname = "A"\ndice = "1d6+@Edge"\n{results}[[moves]]\nname = "B"\ndice = "1d6+@Guile"\n{results}'
    _, ann = table(STATS + counter + moves)
    ann.do("create", name="Ida", nerve=2, guile=1)
    assert ann.odds("own_move", move="A", stat="Nerve")["7 or more"] == "1/2"
    assert ann.odds("own_move", move="B")["7 or more"] == "1/6"


def test_stats_are_handed_out_bought_or_rolled():
    _, ann = table("[rules]\narray = [12, 8]\n" + STATS)
    assert "Assign +12 and +8" in ann.refused("create", name="Ida", nerve=12, guile=10).message
    _, ann = table("[rules]\npoints = 3\nleast = -1\n" + STATS)
    assert "1 point more than the 3" in ann.refused("create", name="Ida", nerve=3, guile=1).message
    assert ann.preview("create", name="Ida", nerve=3, guile=-1).warnings == ["1 point of 3 left to spend."]
    t = OwnGame("roll_under")
    dee = t.join("Dee")
    dee.do("create", [6, 5, 4, 1, 2, 3, 4], name="Di")
    assert [dee.value("Di", name) for name in ("Might", "Speed", "Luck", "Guard")] == ["15", "6", 4, 4]


def test_a_playbook_picks_fields_and_gear_reach_the_sheet():
    t = OwnGame("bands")
    dee = t.join("Dee")
    dee.do("create", name="Di", nerve=-1, guile=1, oars=2, **{"text.look": "<b>Wet</b>", "text.debts": "Ada\nBo"})
    assert (dee.value("Di", "Oars"), dee.part("Di", "Look").text, dee.rows("Di", "Debts")) == (
        "+3",
        "<b>Wet</b>",
        ["Ada", "Bo"],
    )
    dee.do("fill_in", **{"text.debts": "Bo"}), dee.do("move_item", item="Boathook", to="Ada")
    assert (dee.part("Di", "Look").text, dee.rows("Di", "Debts")) == ("<b>Wet</b>", ["Bo"])
    assert t.ann.choices("own_move", "bonuses", move="Dare") == ["at arm's length"]
    t = OwnGame("wick")
    dee = t.join("Dee")
    assert "Tick 2" in dee.refused("create", name="Di", **{"pick.1": ["Rope"]}).message
    dee.do("create", [1], name="Di", **{"pick.1": ["Pickaxe", "Leather cap"]})
    assert [dee.value("Di", name) for name in ("Lungs", "Weapon", "Armor")] == [3, 8, 1]


def test_a_stat_can_have_the_name_of_a_field_of_the_builder():
    _, ann = table('[[stats]]\nname = "Name"')
    ann.do("create", name="Ida", **{"stat.name": 2})
    assert ann.value("Ida", "Name") == "+2"


def test_a_fight_goes_by_initiative_skips_who_is_out_and_ends_by_itself():
    t = OwnGame("roll_under")
    t.gm.do("grant", character="Cy", trait="Dead")
    # With their Speed: Ada 15, Bo 17 and the Rival 16.
    t.gm.do("start_fight", [6, 3, 6])
    assert [row.label for row in t.gm.panel("Round 1").parts[0].rows] == ["Bo", "Rival", "Ada"]
    assert "not Ada’s turn" in t.ann.refused("own_move", move="Attack").message
    assert "Cy is Dead" in t.cat.refused("own_move", move="Attack").message
    t.ben.do("own_move", [8], move="Attack"), t.gm.do("end_turn")
    assert "The fight is over" in t.ann.do("own_move", [3], move="Attack")
    assert "no turns" in OwnGame("bands").gm.why_not("start_fight")


def test_whoever_is_out_can_be_helped_or_replaced_at_once():
    t = OwnGame("wick")
    t.gm.do("harm", character="Little Col", amount=14)
    assert t.ben.sheet("Little Col").is_out
    t.ann.do("own_move", [13, 2], move="Drag Them Up", target="Little Col")
    assert (t.ben.sheet("Little Col").is_out, t.ben.value("Little Col", "Brawn")) == (False, "2")
    t.ben.do("retire")
    assert t.ben.why_not("create") is None


def let_time_run_out(t):
    t.tables._storage.clock.now += 25 * 3600
    t.tables.scheduler.run_due("", {})


def test_a_deadline_makes_a_called_roll_and_takes_the_marked_choice_but_puts_nobody_out():
    t = OwnGame("bands")
    t.gm.do("pace", kind="hours", length=24), t.gm.do("adjust", character="Bo", counter="Harm", by=3)
    t.gm.do("call_move", move="Dare", characters=["Ada", "Bo"])
    t.tables.dice.left.extend([3, 3])
    let_time_run_out(t), let_time_run_out(t)
    assert "Dare, with Nerve: [3, 3]" in t.ann.story()
    assert "Ada gains Soaked" in t.ann.story()
    assert "The GM now decides: Bo: Dare" in t.ann.story()


def test_a_late_result_leaves_the_next_scenes_clock_alone():
    t = OwnGame("highest_die")
    t.gm.do("call_move", move="Act", characters=["Ada"], stat="Bluff"), t.gm.do("scene", title="Later")
    assert "has been reset since" in t.ann.answer("Ada", [1])
    assert t.ann.panel("Clocks").parts[0].filled == 0


def test_hidden_difficulties_and_numbers_give_no_odds():
    t = OwnGame("fate_dice")
    t.gm.do("call_move", move="Overcome", characters=["Ada"], difficulty=37, hide_difficulty=True)
    assert t.ann.odds("answer", question=t.ann.question().id) == {}
    t.ann.answer("Ada", [0, 0, 0, 0])
    assert "37" not in t.ann.story()
    assert {line.roll.margin for entry in t.ann.log() for line in entry.lines if line.roll} == {None}
    t.gm.do("show", character="Rival", visibility="veiled")
    shown = t.ann.preview("own_move", move="Attack")
    assert (shown.odds, [note for note in shown.notes if "resists with" in note]) == ([], [])


def test_a_character_file_is_fitted_to_the_game_that_it_comes_to():
    t = OwnGame("bands")
    file = t.ben.character_file(t.character("Bo").id)
    other, _ = table('[[stats]]\nname = "Rowing"\nwas = "Oars"\n[[stats]]\nname = "Nerve"')
    assert "Oars is now Rowing" in other.gm.do("import_character", text=file)
    assert (other.gm.value("Bo", "Rowing"), other.gm.rows("Bo", "Gear")) == ("+3", ["Boathook"])
    assert other.gm.rows("Bo", "No longer in the rules") == ["Guile"]


def test_what_is_made_at_the_table_is_saved_into_the_game():
    t = OwnGame("roll_under")
    t.gm.do("add_enemy", enemy="", name="Troll", might=18, luck=6)
    t.gm.do("save_to_pack", things=["Troll (enemies)"])
    again = GameTable(in_memory(), "custom", pack=t.file())
    again.gm.do("add_enemy", enemy="Troll")
    assert (again.gm.value("Troll", "Might"), again.gm.value("Troll", "Guard")) == ("18", 6)


def with_dice(dice, more=""):
    results = 'results = [{ at_least = 7, text = "Yes." }, { text = "No." }]'
    t, ann = table(f'{STATS}[[moves]]\nname = "A"\ndice = "{dice}"\n{results}\n{more}')
    ann.do("create", name="Ida", nerve=0, guile=-1)
    return t, ann


@pytest.mark.parametrize("dice", ["(@Nerve)d4+1d20", "1d20+(@Guile)d4", "2d(@Nerve)kh1+1d20", "1d@Guile+1d20"])
def test_no_dice_count_as_nothing_and_leave_the_rest_of_the_roll(dice):
    assert with_dice(dice)[1].odds("own_move", move="A")["7 or more"] == "7/10"


def test_advantage_helps_with_dice_that_are_taken_off():
    _, ann = with_dice(
        "10-1d6+@Nerve", '[[traits]]\nname = "T"\nheroes = true\nbonuses = [{ on = "A", advantage = true }]'
    )
    assert ann.odds("own_move", move="A")["7 or more"] == "3/4"


def test_no_form_tells_a_secret_number_that_the_dice_name():
    t, ann = with_dice("1d20+@Nerve+@Doom", '[[counters]]\nname = "Doom"\nof = "table"\nstart = 17\nsecret = true')
    t.gm.do("table_settings", real_dice=True)
    shown = ann.preview("own_move", move="A")
    assert (shown.odds, "17" in str(shown), "1 die of 20 sides" in str(shown)) == ([], False, True)


def test_a_stat_that_is_drained_to_nothing_does_what_harm_would():
    t = OwnGame("roll_under")
    t.pack('[[moves]]\nname = "Drain"\ntarget = { change = { Might = -4 } }')
    t.gm.do("harm", character="Ada", amount=3 + 9)
    assert "Ada is now Dead" in t.gm.do("own_move", move="Drain", character="Rival", target="Ada")
    assert (t.ann.part("Ada", "Might").value, t.ann.part("Ada", "Might").note) == ("0", "of 8")


def test_whoever_harm_has_run_through_is_down_until_there_is_room_again():
    t = GameTable(in_memory(), "custom", pack=registry.file_of(CUSTOM, "new.toml"))
    ann = t.join("Ann")
    ann.do("take_ready"), t.gm.do("harm", character="Robin", amount=3)
    assert ann.preview("own_move").warnings == ["Robin could become Down."]
    assert "Robin is now Down" in ann.do("own_move", [1, 1])
    assert "Robin is no longer Down" in ann.do("adjust", counter="Harm", by=-1)


def test_a_new_move_starts_from_results_that_suit_its_dice():
    t, _ = table('[rules]\ndice = "2d8"\narray = [2, 1, 0]')
    assert t.gm.field("write_entry", "results.1.at_least", list="moves").value == "10"
    assert t.gm.field("write_entry", "results.1.at_least", list="moves", against="difficulty").value == "0"


def test_nobody_is_asked_for_the_faces_of_no_dice():
    t = OwnGame("one_number")
    t.gm.do("table_settings", real_dice=True), t.ann.do("own_dice")
    assert "Wrong." in t.ann.do("own_move", move="Sums", modifier=-1)


def test_a_prepared_scene_has_made_up_foes_and_loot_whose_rules_work():
    t = OwnGame("roll_under")
    t.gm.do("make_foe", name="Troll", might=18)
    t.gm.do("prepare_scene", title="The bridge", foes=["Troll"], loot=["Shield"])
    t.gm.do("open_prepared"), t.gm.do("reveal_loot"), t.ben.do("move_item", item="Shield")
    # Luck is 1d6 for a hero, and the middle of that for anyone who does not roll.
    assert (t.gm.value("Troll", "Might"), t.gm.value("Troll", "Guard"), t.ben.value("Bo", "Armor")) == ("18", 3, 1)


@pytest.mark.parametrize("is_private", [False, True])
@pytest.mark.parametrize(
    "saves", [[["Club (gear)", "Troll (enemies)"]], [["Club (gear)"], ["Troll (enemies)"]]], ids=["together", "in turn"]
)
def test_a_character_is_saved_with_the_gear_that_is_saved_and_a_warning_names_the_rest(saves, is_private):
    t = OwnGame("roll_under")
    t.gm.do("open_thread", title="The cellar", cast=["Ada"], private=is_private)
    t.gm.do("add_enemy", enemy="", name="Troll", thread="The cellar")
    for name in ("Club", "Sack"):
        t.gm.do("give", character="Troll", gear="", name=name, thread="The cellar")
    for things in saves:
        warnings = t.gm.preview("save_to_pack", things=things).warnings
        t.gm.do("save_to_pack", things=things)
    assert warnings == ["Troll will be saved without “Sack”, unless you tick that too."]
    assert ("Club" in t.ben.story()) != is_private
    again = GameTable(in_memory(), "custom", pack=t.file())
    again.gm.do("add_enemy", enemy="Troll")
    assert again.gm.rows("Troll", "Gear") == ["Club"]


def test_gear_with_rules_is_saved_after_its_pack_has_been_removed():
    t = OwnGame("bands")
    t.gm.do("add_pack", text='game = "custom"\nname = "Loot"\ngear = [{ name = "Charm", counters = "Harm" }]')
    t.gm.do("give", character="Ada", gear="Charm")
    t.gm.do("remove_pack", pack="Loot")
    t.gm.do("save_to_pack", things=["Charm (gear)"])
    assert 'name = "Charm"' in t.file()


LEVELS = """
counters = [
    { name = "Level", start = 1, heroes = true },
    { name = "XP", start = 5, heroes = true },
    { name = "Doom", heroes = true, secret = true },
    { name = "Vow", heroes = true, many = true },
    { name = "Threat", of = "table", most = 4, many = true },
]
moves = [{ name = "Level Up", cost = { XP = 2 }, you = { change = { Level = 1, Doom = 1, Vow = 1 } } }]
"""


def levelled_up():
    t, ann = table(LEVELS + STATS)
    ann.do("create", name="Ash")
    ann.do("add_named", kind="Vow", name="Win")
    ann.do("own_move", move="Level Up")
    return t, ann


def test_a_saved_hero_keeps_their_counters_and_a_warning_names_those_that_are_lost():
    t, _ = levelled_up()
    things = ["Ash (characters)"]
    assert t.gm.preview("save_to_pack", things=things).warnings == [
        "Ash will be saved without the current value of Doom and Vow (Win)."
    ]
    t.gm.do("save_to_pack", things=things)
    reader = t.gm.reader()
    assert read_toml(reader.pack(reader.own_pack())[1], "mine.toml")["characters"][0]["counts"] == {"Level": 2, "XP": 3}


def test_the_story_names_a_move_before_its_cost():
    story = levelled_up()[1].story()
    assert story.index("Ash uses Level Up") < story.index("Ash loses 2 XP")


def test_the_workshop_offers_no_clock_with_copies_as_a_cost():
    t, _ = table(LEVELS + STATS)
    offered = [one.label for one in t.gm.field("write_entry", "cost.1.name", list="moves", entry="Level Up").choices]
    assert "XP" in offered
    assert "Threat" not in offered


def test_the_workshop_asks_for_a_stat_only_if_the_move_rolls_one():
    def asks(**args):
        return "stat" in [one.name for one in t.gm.preview("write_entry", list="moves", **args).fields]

    t, _ = table(LEVELS + STATS)
    assert not asks(entry="Level Up")
    assert asks(entry="Level Up", **{"results.1.text": "Done."})
    assert not asks(entry="Level Up", no_stat=True, **{"results.1.text": "Done."})
