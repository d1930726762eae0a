"""Random tables as people paste them: from books, spreadsheets and other programs."""

import json

import pytest

from tableside.kit.random_tables.foe_names import FoeNames
from tests.games.homebrew.test_random_tables import ROAD, TRINKETS, names, table_with


@pytest.fixture(scope="module")
def bench():
    return table_with(TRINKETS)


def pasted(t, text, **args):
    """Paste a table, and return it as it is stored."""
    t.gm.do("add_random_table", text=text, **({"name": "Pasted"} | args))
    return t.opened().library.lookup(("random_tables",), args.get("name", "Pasted"))


def as_read(table):
    return " / ".join([table.rolled_dice, *(f"{row.on or ''} {row.text}".strip() for row in table.rows)])


# fmt: off
READINGS = [
    ("2–4 wolves\n5—9 a pedlar\n10 - 12 rain", "2d6 / 2-4 wolves / 5-9 a pedlar / 10 - 12 rain"),
    ("01-05 Gold\r\n06-95 Dust\r\n96-00 Gems\r\n", "1d100 / 01-05 Gold / 06-95 Dust / 96-00 Gems"),
    ("2-6 Foe\n7-10 Wary\n11+ Friend", "2d6 / 2-6 Foe / 7-10 Wary / 11+ Friend"),
    ("6- Miss\n7 to 9: Cost\n10 or more: Hit", "2d6 / 6- Miss / 7 to 9 Cost / 10 or more Hit"),
    ("\ufeffWeather\nD6 Result\n1. Sun\n2) Fog\n3, 4 – Rain\n(5-6) Snow — or hail", "d6 / 1 Sun / 2 Fog / 3-4 Rain / 5-6 Snow — or hail"),
    ("11-26 Crows\n31-66 Frost", "d66 / 11-26 Crows / 31-66 Frost"),
    ("Roll 1d4 + 1d6, every 1d4 hours\n2-5 Near\n6-10 Far", "1d4+1d6 / 2-5 Near / 6-10 Far"),
    ("1-3\nBats\n4-6\nRats", "1d6 / 1-3 Bats / 4-6 Rats"),
    ("1 A tall stranger who waits about\n10 feet from the door, and is un-\nwilling to talk.\n2 Nobody.\n\nPage 31", "1d2 / 1 A tall stranger who waits about 10 feet from the door, and is unwilling to talk. / 2 Nobody."),
    ("1 A cart that is pulled by\n2 mules\n2 A coach\n3 A sledge", "1d3 / 1 A cart that is pulled by 2 mules / 2 A coach / 3 A sledge"),
    ("2d6\n2 An ogre, who wakes on a\n1 in 6.\n3-6 Rats.\n42\n7-12 Bats.\n43", "2d6 / 2 An ogre, who wakes on a 1 in 6. / 3-6 Rats. / 7-12 Bats."),
    ("1 A pack of 2–5 grey wolves\n2 Wolves (2-12)\n3 For 2-3 days, a wolf", "1d3 / 1 A pack of [[1d4+1]] grey wolves / 2 Wolves ([[2d6]]) / 3 For 2-3 days, a wolf"),
    ("1 Ash 4 Elm\n2 Oak 5 Fir\n3 Yew 6 Box", "1d6 / 1 Ash / 2 Oak / 3 Yew / 4 Elm / 5 Fir / 6 Box"),
    ("a rope\n\n3 gold coins\n10 arrows\n", "1d3 / a rope / 3 gold coins / 10 arrows"),
    ("a rope\n2 torches\n3 nails\na hat", "1d4 / a rope / 2 torches / 3 nails / a hat"),
    ("Moods (d4)\nSad\nGlad\nMad\nBad", "d4 / Sad / Glad / Mad / Bad"),
    ("1d4 rats\na\nb\nc\nd", "1d5 / [[1d4]] rats / a / b / c / d"),
    ("Finds:\n• 2-4 eggs, in\na nest\n• A key", "1d2 / 2-4 eggs, in a nest / A key"),
    ("Sword, rusty\nShield, split", "1d2 / Sword, rusty / Shield, split"),
    ('d4\tWhat\tMood\t\n1-3\t"A ""kind""\ntroll"\tShy\t\n\t\t\t\n4\tRain\t\t', 'd4 / 1-3 A "kind" troll: Shy / 4 Rain'),
    ('Roll,Result\n1-3,"Rats, wet"\n4-6,Bats', "1d6 / 1-3 Rats, wet / 4-6 Bats"),
    ("Result\td6\nRats\t1-2\nBats\t3-5\nCats\t6", "d6 / 1-2 Rats / 3-5 Bats / 6 Cats"),
    ("Min;Max;Result\n1;3;Rats\n4;6;Bats", "1d6 / 1-3 Rats / 4-6 Bats"),
    ("# Trees\n| d4 | Tree | | |\n|--|--|--|--|\n| **1** | **Ash** | 3 | [Yew](/yew) |\n| **2** | Oak | 4 | _Elm_ |", "d4 / 1 Ash / 2 Oak / 3 Yew / 4 Elm"),
    ("2d6 x 10 coins\nA sword (d8), for 1d6 damage\nRoll 1d6 dice\n[[Trinkets]] or [[Old Marta|Marta]]", "1d4 / [[2d6 * 10]] coins / A sword (d8), for 1d6 damage / Roll 1d6 dice / {Trinkets} or Marta"),
]
FAULTS = [
    ("2d6\n2-4 a\n6-12 b", "No row covers 5 on 2d6, after row 1 (2-4). Add a row, or change that one to “2-5”."),
    ("1 wolves\n2 bears\n2 rats\n3 bats", "Row 3 (2) overlaps row 2 (2) on 2."),
    ("1 Wolves\n3 Bears", "No row covers 2 on 1d3"),
    ("d6 Moods\nSad\nGlad", "The table has 2 rows, but d6 has 6 totals."),
    ("d6\n1-6 a\n7 b", "Row 2 (7) can never be rolled"),
    ("1 Rats\n2\n3 Bats", "Row 2: write what this row says."),
    ("1\ta\n2-Apr\tb\n5-6\tc", "Row 2 starts with the date “2-Apr”."),
    ("1\ta\n2-l0\tb\n11-12\tc", "Row 2: “2-l0” is not a range."),
    ("a\n{Trinket}", "Row 2: “Trinket” is not known. Did you mean “Trinkets”?"),
    ("a\n{Faulty}", "Row 2 makes a loop: Faulty → Faulty."),
    ("x\n" * 1001, "at most 1,000 rows"),
    ("---", "There are no rows here."),
    ('{"results": [\n{"text": "a"', "cannot be read at line 2"),
    ('{"results": [{"range": "1"}]}', "its “range” must be a list"),
    ('// Mine\n{"results": []}', "cannot be read at line 1"),
    ('{"results": [{"range": [1, 2]}, {"range": [null, 4]}]}', "Row 2 has no range."),
    ('{"name": "An actor"}', "has no table in it"),
    ('{"results": [{"text": "\\u0000"}]}', "NUL"),
]
# fmt: on


@pytest.mark.parametrize(("text", "reading"), READINGS)
def test_pasted_text_is_read_as_it_was_meant(bench, text, reading):
    assert as_read(pasted(bench, text)) == reading


@pytest.mark.parametrize(("text", "fault"), FAULTS, ids=range(len(FAULTS)))
def test_faulty_text_is_refused_with_its_row_and_its_cause(bench, text, fault):
    refusal = bench.gm.refused("add_random_table", name="Faulty", text=text)
    assert fault in refusal.message
    assert refusal.field == "text"


def test_a_pasted_table_finds_its_name_its_foes_and_its_second_rolls():
    t = table_with()
    t.gm.do("add_random_table", text="Night (d4)\n1 1d4 grey wolves and an ogre\n2 Wolves (1d6)\n3 Owls\n4 Roll twice")
    assert "3 grey wolves and an ogre. Wolves (2)." in t.gm.do("roll_on", [4, 1, 3, 2, 2], table="Night", secret=True)
    t.gm.do("add_rolled_foes")
    assert names(t)[3:] == ["Wolf", "Wolf 2", "Wolf 3", "Wolf 4", "Wolf 5", "Ogre 2"]


@pytest.mark.parametrize(
    ("text", "foes"),
    [
        ("No wolves", []),
        ("There is no sign of the ogre", []),
        ("Not a wolf in sight", []),
        ("No wolves or ogres", []),
        ("No grey wolves", []),
        ("There are no large grey wolves or hungry ogres here", []),
        ("There’s no hungry wolf", []),
        ("No more wolves", []),
        ("Not a single grey wolf", []),
        ("No trace of any grey wolves", []),
        ("Neither grey wolves nor hill ogres", []),
        ("No ordinary wolf left these tracks", ["Wolf"]),
        ("It is no tame wolf", ["Wolf"]),
        ("That’s not a friendly ogre", ["Ogre"]),
        ("No more than 3 wolves", ["Wolf"]),
        ("No escape from wolves", ["Wolf"]),
        ("No doubt wolves are near", ["Wolf"]),
        ("No shelter, grey wolves", ["Wolf"]),
        ("No wolves, but an ogre", ["Ogre"]),
        ("Wolf tracks, but no wolves", []),
        ("No wolves, only wolf tracks and an ogre", ["Ogre"]),
        ("3 wolves, but no grey wolves", ["Wolf"]),
        ("No fewer than 3 wolves", ["Wolf"]),
        ("No warning before wolves attack", ["Wolf"]),
        ("You do not notice a wolf or an ogre", ["Wolf", "Ogre"]),
    ],
)
def test_a_row_does_not_list_foes_who_are_not_there(text, foes):
    assert [name for name, _ in FoeNames(["Wolf", "Ogre"]).mentions(text)] == foes


def test_foes_who_are_counted_by_dice_are_listed_although_others_are_not_there(bench):
    table = pasted(bench, "1d4 ogres, but no hill ogres\nOgres (2–5), but no hill ogres\nOgre tracks, but no ogres")
    assert [list(row.foes) for row in table.rows] == [["Ogre"], ["Ogre"], []]


def test_a_title_above_each_column_names_the_table_once(bench):
    bench.gm.do("add_random_table", text="d6 Tree d6 Tree\n1 Ash 4 Elm\n2 Oak 5 Fir\n3 Yew 6 Box")
    assert "Oak" in bench.gm.do("roll_on", [2], table="Tree")


def test_a_table_that_is_pasted_on_the_page_starts_as_gm_only(bench):
    shown = bench.gm.reader().preview("add_random_table", {}, "draw")
    assert next(one.value for one in shown.fields if one.name == "secret") is True


@pytest.mark.parametrize("text_key", ["text", "description"])
def test_a_foundry_roll_table_keeps_its_dice_its_rolls_and_its_foes(bench, text_key):
    texts = [
        ([1, 2], "<p>[[/r 1d4 # how many]] @UUID[Actor.a1]{wolves} &amp; their cubs</p>"),
        ([3, 4], "A <b>trap</b>: [[/damage 2d6 type=fire]] damage"),
        ([3, 4], "Smoke"),
    ]
    results = [{"type": "text", text_key: text, "range": on, "weight": 1} for on, text in texts]
    table = pasted(
        bench, json.dumps({"name": "Woods", "formula": "1d4", "replacement": False, "results": results}), name="Woods"
    )
    assert as_read(table) == "1d4 / 1-2 [[1d4]] wolves & their cubs / 3-4 A trap: 2d6 fire damage; Smoke"
    assert table.rows[0].foes == ["Wolf"]
    assert table.deck


def test_the_gm_chooses_one_oracle_from_a_datasworn_file(bench):
    twice = {"min": 96, "max": 100, "text": "Twice over", "oracle_rolls": [{"oracle": None, "number_of_rolls": 2}]}
    rows = [{"min": None, "max": None, "text": "Heading"}, {"min": 1, "max": 95, "text": "[Mist](id:a/b)"}, twice]
    contents = {
        "sky": {"name": "Sky", "dice": "1d100", "rows": rows},
        "sea": {
            "name": "Sea",
            "dice": "1d6",
            "rows": [{"roll": {"min": 1, "max": 6}, "text": "Calm", "text2": "Fish"}],
        },
    }
    text = json.dumps({"oracles": {"world": {"name": "World", "contents": contents}}})
    assert bench.gm.refused("add_random_table", name="Oracle", text=text).field == "which"
    assert as_read(pasted(bench, text, name="Sea")) == "1d6 / 1-6 Calm: Fish"
    sky = pasted(bench, text, which="World: Sky")
    assert as_read(sky) == "1d100 / 1-95 Mist / 96-100 Twice over"
    assert sky.rows[1].again == 2


def test_editing_a_table_as_text_keeps_the_effects_of_its_rows():
    t = table_with(ROAD, TRINKETS)
    text = t.gm.field("add_random_table", "text", like="On the road").value
    t.gm.do("add_random_table", like="On the road", text=text.replace("5-9", "5-8").replace("10-12", "9-12"))
    assert "Ada gets −1" in t.gm.do("roll_on", [4, 5], table="On the road")
    changed = t.gm.preview("add_random_table", like="On the road", text=text.replace("Rain", "Hail"))
    assert changed.warnings == ["This drops the effects of 1 row whose text has changed or gone."]


def test_editing_a_table_as_text_keeps_the_effects_of_rows_that_have_the_same_text():
    t = table_with({"name": "Luck", "rows": [{"text": "An omen.", "party": {"next": by}} for by in (-1, 2)]})
    table = pasted(t, "An omen.\nA crow.\nAn omen.", name="Luck", like="Luck")
    assert table.rows[0].party.next == -1
    assert table.rows[2].party.next == 2
    shorter = t.gm.preview("add_random_table", like="Luck", text="An omen.\nA crow.")
    assert shorter.warnings == ["This drops the effects of 1 row whose text has changed or gone."]


def test_the_workshop_writes_renames_and_guards_a_table():
    t = table_with()
    t.gm.do("write_entry", list="random_tables", name="Gems", **{"rows.1.text": "Jet", "rows.2.text": "Opal"})
    t.gm.do("add_random_table", name="Chest", text="A box of {Gems}")
    assert "is used by Chest" in t.gm.refused("remove_entry", list="random_tables", entry="Gems").message
    t.gm.do("write_entry", list="random_tables", entry="Gems", name="Jewels")
    assert t.opened().library.lookup(("random_tables",), "Chest").rows[0].text == "A box of {Jewels}"
    assert "A box of Opal." in t.gm.do("roll_on", [1, 2], table="Chest")
