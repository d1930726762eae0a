"""Gear in costs, effects and amounts."""

from copy import deepcopy

import pytest

from tableside.engine.errors import TooLate
from tableside.games.custom.hooks import CustomContent
from tests.support.workbench import Workbench, rolled_move

GEAR = [
    {"name": "Arrows", "quantity": 20, "numbers": {"Weight": 1}},
    {"name": "Iron Bar", "numbers": {"Weight": 2}},
    {"name": "Charm", "bonuses": [{"on": "any", "add": 1}]},
]
MOVES = [
    rolled_move("custom", "Shoot", cost={"Arrows": 1}),
    rolled_move("custom", "Duel", cost={"Arrows": 20}, against="roll"),
    {"name": "Fletch", "you": {"give": "Arrows"}},
    {"name": "Dig", "you": {"change": {"Iron Bar": "1d6", "Charm": 2}}},
    {"name": "Sell", "you": {"take": "Iron Bar", "change": {"Luck": "@Iron_Bar"}}},
]


def table(**more):
    return Workbench("custom", **{"numbers": [{"name": "Weight"}], "gear": GEAR, "moves": MOVES} | more)


@pytest.fixture
def t():
    return table()


def piles(t, who="Ada"):
    return [item.title for item in t.character(who).items]


def weight(t):
    return t.world.numbers_of(t.character("Ada"))["Weight"]


def test_a_move_costs_gear(t):
    assert t.ann.refused("own_move", move="Shoot").message == "Shoot costs 1 Arrow, but Ada has none."
    assert "Ada gains 20 Arrows, and now has 20." in t.move("Fletch")
    assert "Ada loses 1 Arrow, and now has 19." in t.move("Shoot")


def test_numbers_count_each_bundle_or_part_of_one(t):
    t.move("Fletch"), t.move("Shoot"), t.move("Fletch")
    assert piles(t) == ["Arrows ×39"]
    assert weight(t) == 2
    t.move("Dig")
    assert weight(t) == 2 + 3 * 2


def test_an_amount_reads_a_quantity_and_gear_with_rules_comes_singly(t):
    t.move("Dig"), t.move("Sell")
    assert t.count("Luck") == 3 + 3
    assert piles(t) == ["Iron Bar ×2", "Charm", "Charm"]


def test_a_formula_sees_gear_and_its_numbers():
    t = table(numbers=[{"name": "Weight"}, {"name": "Room", "formula": "10 - @Weight - @Arrows/10"}])
    t.move("Fletch")
    assert t.opened().context(t.gm.reader().seat).world.look_up(t.character("Ada"))("room", False) == 10 - 1 - 2


def test_renamed_gear_keeps_its_pile_and_its_moves(t):
    t.move("Fletch")
    t.gm.do("write_entry", list="gear", entry="Arrows", name="Bolts")
    t.move("Shoot")
    assert piles(t) == ["Bolts ×19"]


def test_a_cancelled_roll_gives_back_a_whole_pile(t):
    t.move("Fletch"), t.move("Duel", target="Bo")
    assert piles(t) == []
    t.gm.do("cancel")
    assert piles(t) == ["Arrows ×20"]


def test_part_of_a_pile_can_be_passed_dropped_and_used_up(t):
    t.gm.do("give", character="Ada", gear="Arrows", quantity=9)
    t.gm.do("give", character="Bo", gear="Arrows")
    t.ann.do("move_item", item="Arrows", to="Bo", quantity=4)
    t.ann.do("move_item", item="Arrows", to="gone")
    t.ann.refused("move_item", item="Arrows", to="ground", quantity=5)
    t.ann.do("move_item", item="Arrows", to="ground")
    t.ben.do("move_item", item=t.world.ground[0].id, quantity=1)
    assert piles(t) == []
    assert piles(t, "Bo") == ["Arrows ×25"]
    assert [item.title for item in t.world.ground] == ["Arrows ×3"]


def test_undo_cannot_copy_gear_that_has_moved_on():
    t = table()
    t.move("Fletch")
    before = t.world
    t.ann.do("move_item", item="Arrows", to="ground")
    dropped = t.world
    t.gm.do("give", character="Bo", gear="Arrows")
    t.ben.do("move_item", item=dropped.ground[0].id)
    merged = deepcopy(t.world)
    merged.characters[0].items = before.characters[0].items
    with pytest.raises(TooLate):
        CustomContent().merge_counters(merged, dropped, before, t.world, False)


def test_a_name_means_a_counter_a_number_or_a_trait_before_gear():
    gear = [{"name": name} for name in ("Luck", "Weight", "Marked")]
    odd = {"name": "Odd", "cost": {"Luck": 1}, "you": {"give": "Marked", "change": {"Weight": "2+@Marked"}}}
    t = table(gear=gear, moves=[odd, {"name": "Find", "you": {"give": "Luck"}}])
    t.gm.do("give", character="Ada", gear="Marked")
    t.move("Odd"), t.move("Find")
    assert t.count("Luck") == 2
    assert t.has("Marked")
    assert weight(t) == 2
    assert piles(t) == ["Marked", "Luck"]


def test_secret_gear_is_not_named_until_it_is_found():
    moves = [{"name": "Open", "you": {"give": "Crown"}}, {"name": "Rule", "cost": {"Crown": 1}}]
    t = table(gear=[{"name": "Crown", "secret": True}], moves=moves)
    library = t.ann.reader().rules().library
    assert "Crown" not in repr(
        [t.ann.view(), t.ann.preview("own_move", move="Open"), *map(library.describe, library.entries)]
    )
    t.move("Open")
    assert "Rule" in t.ann.choices("own_move", "move")


def test_in_2d6_gear_that_does_not_fit_goes_on_the_ground():
    moves = [{"name": "Find", "you": {"change": {"Anvil": 1, "Nail": 2}}}, {"name": "Fix", "cost": {"Nail": 2}}]
    t = Workbench("2d6", gear=[{"name": "Anvil", "hands": 20}, {"name": "Nail", "hands": 0}], moves=moves)
    assert "On the ground, since Ada has no room: 1 Anvil." in t.move("Find")
    assert t.character("Ada").quantity_of("Nail") == 2
    t.move("Fix")
    assert "Nail" not in [item.name for item in t.character("Ada").belongings()]


def test_in_fellowship_a_cost_spends_uses():
    moves = [{"name": "Bake", "you": {"give": "Pies"}}, {"name": "Eat", "cost": {"Pies": 2}}]
    t = Workbench("fellowship", gear=[{"name": "Pies", "uses": 3}], moves=moves)
    t.move("Bake"), t.move("Eat")
    assert t.ann.refused("own_move", move="Eat").message == "Eat costs 2 Pies, but Ada has 1."
    t.move("Bake")
    assert [item.uses for item in t.character("Ada").items if item.name == "Pies"] == [4]


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ({"moves": [{"name": "Odd", "cost": {"Arows": 1}}]}, "Did you mean “Arrows”?"),
        ({"gear": [{"name": "Odd", "numbers": {"Wieght": 1}}]}, "Did you mean “Weight”?"),
        ({"gear": [{"name": "Odd", "quantity": 2, "counters": "Luck"}]}, "comes one at a time"),
        ({"traits": [{"name": "Odd", "bonuses": [{"on": "Weight", "add": "@Arrows"}]}]}, "but not @Arrows"),
    ],
)
def test_a_faulty_entry_is_refused(t, entries, fault):
    assert fault in t.refuses_pack(**entries)


def test_gear_is_described(t):
    library = t.opened().library
    words = {one.name: library.describe(one) for one in library.entries}
    assert words["Arrows"] == "Comes 20 at a time. Weight 1 for every 20."
    assert words["Fletch"] == "You gain 20 Arrows."


@pytest.fixture
def laden():
    """Ada can carry a Weight of 3. She has an Iron Bar and 15 Arrows, and another Iron Bar is on the ground."""
    t = table(numbers=[{"name": "Weight", "most": "@Might + 2"}])
    t.gm.do("give", character="Ada", gear="Iron Bar")
    t.gm.do("give", character="Ada", gear="Arrows", quantity=15)
    t.gm.do("give", character="", gear="Iron Bar")
    return t


def test_an_effect_fills_an_open_bundle_and_leaves_the_rest_on_the_ground(laden):
    assert "On the ground, since Ada has no room: 15 Arrows." in laden.move("Fletch")
    assert laden.character("Ada").quantity_of("Arrows") == 20
    assert [item.title for item in laden.world.ground] == ["Iron Bar", "Arrows ×15"]


def test_a_player_cannot_pick_up_or_be_handed_more_than_the_limit(laden):
    refusal = laden.ann.refused("move_item", item=laden.world.ground[0].id)
    assert "Ada has no room for that, because Weight can be at most 3." in refusal.message
    laden.gm.do("give", character="Bo", gear="Arrows")
    assert "room for only 5" in laden.ben.refused("move_item", item="Arrows", to="Ada").message
    laden.ben.do("move_item", item="Arrows", to="Ada", quantity=5)


def test_the_gm_is_only_warned_of_the_limit_and_the_sheet_shows_it(laden):
    assert "no room" in laden.gm.preview("give", character="Ada", gear="Iron Bar").warnings[0]
    laden.gm.do("give", character="Ada", gear="Iron Bar")
    assert laden.ann.value("Ada", "Weight") == 5
    assert laden.ann.part("Ada", "Weight").note == "At most 3."


@pytest.mark.parametrize(("most", "cause"), [("1d6", "cannot contain dice"), ("@target.Might", "cannot use @target")])
def test_a_limit_that_no_sheet_could_show_is_refused(t, most, cause):
    assert cause in t.refuses_pack(numbers=[{"name": "Weight", "most": most}])


def test_a_character_who_is_saved_into_a_pack_keeps_the_sizes_of_their_piles():
    t = table(moves=[{"name": "Supply", "target": {"change": {"Arrows": 7, "Iron Bar": 1500, "Charm": 2}}}])
    t.gm.do("add_enemy", enemy="", name="Troll")
    t.move("Supply", target="Troll")
    t.gm.do("save_to_pack", things=["Troll (enemies)"])
    t.gm.do("remove", characters=["Troll"])
    t.gm.do("add_enemy", enemy="Troll")
    assert sorted(piles(t, "Troll")) == ["Arrows ×7", "Charm", "Charm", "Iron Bar ×1500"]
    assert not {"Arrows", "Iron Bar"} & t.character("Troll").counts.keys()


def test_nobody_starts_with_less_than_none_of_some_gear(t):
    refusal = t.refuses_pack(enemies=[{"name": "Archer", "counts": {"Arrows": -1}}])
    assert "Arrows is gear, so its amount must be 0 or more" in refusal
