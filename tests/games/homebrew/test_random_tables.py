"""Random tables and decks in play, in every game."""

import pytest

from tableside.dice import Faces
from tests.support.table import LazyView
from tests.support.workbench import GAMES, Workbench, foe_entry

ROAD = {
    "name": "On the road",
    "dice": "2d6",
    "rows": [
        {"on": "2-4", "text": "[[1d4]] wolves follow you.", "foes": ["Wolf"]},
        {"on": "5-9", "text": "A pedlar, selling {Trinkets}."},
        {"on": "10-12", "text": "Rain.", "party": {"next": -1}},
    ],
}
TRINKETS = {"name": "Trinkets", "deck": True, "rows": ["a tin whistle", "a glass eye", "half a map"]}


def table_with(*tables, game="custom", **entries):
    """Return a table that has a Wolf and these random tables, and whose dice are scripted."""
    foes = {"foes" if game == "moonlands" else "enemies": [foe_entry(game, "Wolf")]}
    t = Workbench(game, random_tables=list(tables), **foes, **entries)
    t.tables.dice = Faces()
    return t


def names(t):
    return [one.name for one in t.world.characters]


def cards_left(seat, deck="Trinkets"):
    return next(one.note for one in seat.field("roll_on", "table", table=deck).choices if one.label == deck)


def everything_seen_by(seat):
    view = LazyView(seat.reader())
    rules = seat.reader().rules().library
    described = [rules.describe(one) for one in rules.entries]
    return repr([seat.story(), view.sheets, view.panels, view.actions, seat.preview("roll_on"), described])


@pytest.mark.parametrize("game", GAMES)
def test_each_row_does_what_it_says(game):
    t = table_with(ROAD, TRINKETS, game=game)
    assert "A pedlar, selling a glass eye." in t.ann.do("roll_on", [3, 3, 2], table="On the road")
    assert "Rain." in t.gm.do("roll_on", [6, 4], table="On the road")
    assert "−1 next roll" in t.gm.sheet("Bo").tags
    assert "3 wolves follow you." in t.gm.do("roll_on", [1, 3, 3], table="On the road")
    t.gm.do("add_rolled_foes")
    assert names(t)[-3:] == ["Wolf", "Wolf 2", "Wolf 3"]
    assert "left to add" in t.gm.refused("add_rolled_foes").message


def test_rows_without_dice_are_equally_likely_and_d66_is_read_as_digits():
    digits = [{"on": "11-34", "text": "Low."}, {"on": "35-66", "text": "High."}]
    t = table_with({"name": "Moods", "rows": list("abcdefg")}, {"name": "Omens", "dice": "d66", "rows": digits})
    assert t.gm.do("roll_on", [7], table="Moods").endswith("g.")
    assert t.gm.do("roll_on", [3, 4], table="Omens").endswith("= 34\nLow.")
    assert t.gm.do("roll_on", [4, 3], table="Omens").endswith("= 43\nHigh.")


def test_a_table_can_have_a_thousand_rows():
    t = table_with({"name": "Names", "rows": [f"Name {number}" for number in range(1, 1001)]})
    assert t.gm.do("roll_on", [1000], table="Names").endswith("Name 1000.")
    assert "at most 1,000" in t.refuses_pack(random_tables=[{"name": "Names", "rows": ["x"] * 1001}])


def ranged(*ranges, **keys):
    return [{"name": "T", "rows": [{"on": on, "text": "x"} for on in ranges], **keys}]


@pytest.fixture(scope="module")
def unchanged():
    return table_with(TRINKETS)


@pytest.mark.parametrize(
    ("tables", "fault"),
    [
        (ranged("2-4", "6-12", dice="2d6"), "no row covers 5 on 2d6, after row 1 (2-4). Add a row, or change that one to “2-5”."),
        (ranged("2-6", dice="d6"), "no row covers 1 on d6, before row 1 (2-6)"),
        (ranged("2-5", "5-12", dice="2d6"), "row 2 (5-12) overlaps row 1 (2-5) on 5. Did you mean “6-12”?"),
        (ranged("1-6", 7, dice="d6"), "row 2 (7) can never be rolled, because d6 gives 1 to 6"),
        (ranged("1-3", "6-4"), "rows 2: on: “6-4” runs backwards. Did you mean “4-6”?"),
        (ranged("1-3", "lots"), "rows 2: on: “lots” is not a range"),
        (ranged("1-6", dice="1d6+@Might"), "cannot have an @name"),
        (ranged("1-6", dice="six"), "dice: “six” cannot be used"),
        ([{"name": "T", "dice": "d6", "rows": ["a", "b"]}], "the table has 2 rows, but d6 has 6 totals"),
        ([{"name": "T", "rows": [{"on": 1, "text": "a"}, "b"]}], "row 2 has no range"),
        ([{"name": "T"}], "write at least one row"),
        ([{"name": "T", "rows": ["a", "{Trinket}"]}], "rows 2: text: “Trinket” is not known. Did you mean “Trinkets”?"),
        ([{"name": "T", "rows": ["[[Trinkets]]"]}], "or {Trinkets} for another table"),
        ([{"name": "T", "rows": ["[[1d4+]] rats"]}], "rows 1: text: “1d4+” cannot be read"),
        ([{"name": "T", "rows": [{"text": "a", "foes": "Wolv"}]}], "Did you mean “Wolf”?"),
        ([{"name": "T", "rows": ["a", "{U}"]}, {"name": "U", "rows": ["{t}"]}], "row 2 makes a loop: T → U → T"),
        ([{"name": "T", "rows": [{"text": "a", "you": {"roll_on": "T"}}]}], "row 1 makes a loop: T → T"),
        ([{"name": "T", "rows": ["{U}" * 10]}, {"name": "U", "rows": ["[[d6]]" * 10]}], "more than 100 rolls"),
        ([{"name": "T", "rows": [{"text": "a", "you": {"shuffle": "T"}}]}], "T is not a deck"),
    ],
)  # fmt: skip
def test_a_faulty_table_is_refused_with_its_row_and_its_cause(unchanged, tables, fault):
    assert fault in unchanged.refuses_pack(random_tables=tables)


def test_a_roll_takes_no_bonuses_sets_off_no_traits_and_cannot_be_rerolled():
    events = [{"on": on, "you": {"change": {"Luck": 1}}} for on in ("miss", "success")]
    keen = {"name": "Keen", "heroes": True, "bonuses": [{"on": "any", "add": 5}], "events": events}
    t = table_with(ROAD, TRINKETS, game="2d6", traits=[keen])
    assert "2 wolves" in t.ann.do("roll_on", [1, 1, 2], table="On the road")
    assert t.count("Luck") == 3
    assert t.ann.overview().rerolls == []


def test_a_card_stays_out_until_the_deck_is_shuffled():
    t = table_with(TRINKETS)
    assert (
        t.ann.do("roll_on", [1, 1], table="Trinkets", times=2)
        == "Ann draws 2 cards.\nTrinkets: a tin whistle.\nTrinkets: a glass eye."
    )
    t.move_house()
    assert cards_left(t.ann) == "1 of 3 cards left."
    assert "half a map" in t.ann.do("roll_on", [1], table="Trinkets")
    assert "no cards left" in t.ann.refused("roll_on", table="Trinkets").message
    t.gm.do("shuffle", table="Trinkets")
    assert "a tin whistle" in t.ann.do("roll_on", [1], table="Trinkets")


def test_undo_puts_a_card_back_and_the_next_draw_is_a_fresh_one():
    t = table_with(TRINKETS)
    t.ann.do("roll_on", [2], table="Trinkets")
    assert "only the GM can undo" in t.ann.refused("undo").message
    t.gm.do("undo")
    assert cards_left(t.ann) == "3 of 3 cards left."
    assert "half a map" in t.ann.do("roll_on", [3], table="Trinkets")


def test_drawn_cards_stay_out_when_the_deck_is_edited_or_renamed():
    t = table_with(TRINKETS)
    t.gm.do("roll_on", [1], table="Trinkets")
    t.entries["random_tables"] = []
    t.change_pack(random_tables=[TRINKETS | {"name": "Junk", "was": "Trinkets", "rows": ["a key", *TRINKETS["rows"]]}])
    assert "a glass eye" in t.gm.do("roll_on", [2], table="Trinkets")


def test_secret_rolls_and_draws_leave_no_trace_until_the_gm_reveals_them():
    t = table_with(ROAD, TRINKETS)
    before = everything_seen_by(t.ann)
    t.gm.do("roll_on", [1, 1, 1], table="Trinkets", secret=True, times=3)
    t.gm.do("roll_on", [6, 6], table="On the road", secret=True)
    assert everything_seen_by(t.ann) == before
    t.gm.do("reveal_roll")
    assert t.ann.story().endswith("Rain.\nAda gets −1 on their next roll.\nBo gets −1 on their next roll.")
    # An empty deck would tell Ann of the secret draws.
    assert t.ann.do("roll_on", [2], table="Trinkets") == "Ann draws 1 card.\nTrinkets: a glass eye."


def test_the_first_of_many_secret_rolls_can_still_be_revealed_with_its_effects():
    t = table_with({"name": "Weather", "rows": [{"text": "Rain.", "party": {"next": -1}}, "Sun."]})
    t.gm.do("roll_on", [1, 2, 2, 2, 2], table="Weather", secret=True, times=5)
    t.gm.do("reveal_roll", result="Weather: Rain.")
    assert "−1 next roll" in t.gm.sheet("Bo").tags


def test_a_players_secret_roll_is_for_them_and_the_gm():
    t = table_with(ROAD, TRINKETS)
    before = everything_seen_by(t.ben)
    assert "a glass eye" in t.ann.do("roll_on", [3, 3, 2], table="On the road", secret=True)
    assert cards_left(t.ann) == "2 of 3 cards left."
    assert everything_seen_by(t.ben) == before


def test_a_secret_table_leaves_no_trace():
    t, twin = table_with(ROAD | {"secret": True}, TRINKETS), table_with(TRINKETS)
    t.gm.do("roll_on", [3, 3, 2], table="On the road")
    assert everything_seen_by(t.ann) == everything_seen_by(twin.ann)
    assert (
        t.ann.refused("roll_on", table="on the road").message
        == twin.ann.refused("roll_on", table="on the road").message
    )


def test_the_gm_can_roll_a_secret_table_openly_without_naming_it():
    t = table_with(ROAD | {"secret": True}, TRINKETS | {"secret": True})
    t.gm.do("roll_on", [3, 3, 2], table="On the road", secret=False)
    assert t.ann.story().endswith("A random table: [3, 3] = 6\nA pedlar, selling a glass eye.")


def test_a_secret_table_inside_an_open_one_is_told_only_to_the_gm():
    t = table_with(ROAD, TRINKETS | {"secret": True}, moves=[{"name": "Search", "you": {"roll_on": "Trinkets"}}])
    assert t.ann.do("roll_on", [3, 3, 2], table="On the road").endswith("A pedlar, selling something hidden.")
    assert t.gm.story().endswith("A pedlar, selling a glass eye.")
    assert t.ann.do("own_move", [1], move="Search") == "Ada uses Search."
    assert t.gm.story().endswith("Trinkets: a tin whistle.")
    for secret in ("Trinkets", "glass eye", "Wolf"):
        assert secret not in everything_seen_by(t.ann)


def test_real_dice_are_asked_for_one_roll_at_a_time_and_survive_a_restart():
    t = table_with(ROAD, TRINKETS)
    t.gm.do("table_settings", real_dice=True)
    t.ann.do("own_dice", own_dice=True)
    assert t.ann.refused("roll_on", table="On the road").field == "faces"
    t.ann.do("roll_on", table="On the road", faces="1 2")
    t.move_house()
    assert "4 wolves follow you." in t.ann.answer("1d4", faces="4")
    assert "a glass eye" in t.ann.do("roll_on", [2], table="Trinkets")


def test_a_player_with_no_character_does_not_wait_for_the_gms_real_dice():
    t = table_with(ROAD, TRINKETS)
    t.gm.do("table_settings", real_dice=True)
    t.gm.do("own_dice", own_dice=True)
    assert "4 wolves follow you." in t.join("Cy").do("roll_on", [1, 2, 4], table="On the road")


def test_a_player_with_no_character_is_asked_for_each_further_roll():
    t = table_with(ROAD, TRINKETS)
    t.gm.do("table_settings", real_dice=True)
    cy = t.join("Cy")
    cy.do("own_dice", own_dice=True)
    cy.do("roll_on", table="On the road", faces="1 2")
    assert cy.asked() == ["Roll your dice: 1d4"]
    assert t.gm.asked() == []
    assert "for someone else" in t.ann.refused("answer", question=cy.question().id, faces="1").message
    assert "4 wolves follow you." in cy.answer(faces="4")


def test_a_player_with_no_character_can_let_the_table_roll_the_further_dice():
    t = table_with(ROAD, TRINKETS)
    t.gm.do("table_settings", real_dice=True)
    cy = t.join("Cy")
    cy.do("own_dice", own_dice=True)
    cy.do("roll_on", table="On the road", faces="1 2")
    assert "3 wolves follow you." in cy.answer(dice=[3], default=True)


def test_a_row_that_says_to_roll_twice_ignores_itself():
    t = table_with({"name": "Omens", "rows": ["Crows.", "Frost.", {"text": "Roll twice.", "again": 2}]})
    assert t.gm.do("roll_on", [3, 1, 3, 2], table="Omens").endswith("Roll twice. Crows. Frost.")


def test_rolling_again_ends_by_itself():
    t = table_with({"name": "Omens", "rows": ["Crows.", {"again": 2}]})
    assert "at most 100 rolls" in t.gm.do("roll_on", [2] * 100, table="Omens")


def test_a_solo_game_draws_several_cards_whose_effects_fall_on_the_mover():
    cards = [
        {"name": "Ace", "text": "A signal.", "you": {"change": {"Luck": 2}}},
        {"name": "King", "text": "It finds you.", "you": {"harm": 1}},
        {"name": "Joker", "you": {"shuffle": "Days"}},
    ]
    moves = [
        {"name": "Live a day", "you": {"roll_on": "Days", "times": "1d6"}},
        {"name": "Start over", "you": {"shuffle": "Days"}},
    ]
    t = table_with({"name": "Days", "deck": True, "rows": cards}, moves=moves)
    told = t.ben.do("own_move", [2, 2, 1], move="Live a day")
    assert told.index("Days: King: It finds you.") < told.index("Days: Ace: A signal.")
    assert t.count("Luck", "Bo") == 5
    assert t.harm("Bo") == 1
    assert t.harm("Ada") == 0
    t.ben.do("own_move", [1, 1], move="Live a day")
    assert cards_left(t.ben, "Days") == "3 of 3 cards left."
    t.ben.do("own_move", [2, 1, 1], move="Live a day")
    t.ben.do("own_move", move="Start over")
    assert cards_left(t.ben, "Days") == "3 of 3 cards left."
    assert "You draw 1d6 cards from Days." in t.ben.preview("own_move", move="Live a day").notes


def test_a_move_warns_of_a_dangerous_card_and_of_an_empty_deck():
    deck = {"name": "Days", "deck": True, "rows": [{"text": "A fall.", "you": {"harm": 9}}]}
    t = table_with(deck, game="2d6", moves=[{"name": "Live", "you": {"roll_on": "Days"}}])
    assert t.ann.preview("own_move", move="Live").warnings == ["Ada could pass out."]
    t.gm.do("roll_on", [1], table="Days")
    assert "Days has no cards left, so none can be drawn." in t.ann.preview("own_move", move="Live").warnings
    assert "Days has no cards left." in t.ann.do("own_move", move="Live")


def test_a_row_and_a_move_that_lead_to_each_other_end_by_themselves():
    table = {"name": "Echoes", "rows": [{"text": "Again.", "you": {"then": "Call"}}]}
    t = Workbench("custom", random_tables=[table], moves=[{"name": "Call", "you": {"roll_on": "Echoes"}}])
    t.move("Call")
    t.answer_all()
    assert 1 < t.gm.story().count("Again.") < 100


def test_the_rules_page_gives_each_row():
    library = table_with(ROAD, TRINKETS).ann.reader().rules().library
    assert library.describe(library.lookup(("random_tables",), "On the road")).splitlines() == [
        "Roll 2d6.",
        "2–4: 1d4 wolves follow you.",
        "5–9: A pedlar, selling [roll on Trinkets].",
        "10–12: Rain. Each hero gets −1 on their next roll.",
    ]


@pytest.mark.parametrize(
    ("effects", "cause"),
    [
        ({"shuffle": "Fates", "cards": "Dom"}, "Fates has no card “Dom”. Did you mean “Doom”?"),
        ({"roll_on": "On the road", "cards": "Doom"}, "On the road is not a deck"),
        ({"cards": "Doom"}, "needs `roll_on` or `shuffle`"),
    ],
)
def test_cards_must_be_in_a_deck_that_the_effect_uses(effects, cause):
    t = table_with(ROAD, TRINKETS, {"name": "Fates", "deck": True, "rows": ["Doom", "Hope"]})
    assert cause in t.refuses_pack(moves=[{"name": "Pray", "you": effects}])
