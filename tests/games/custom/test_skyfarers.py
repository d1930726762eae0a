"""A game in the manner of Fate Accelerated, played by its rules."""

import pytest

from tests.games.custom.test_families import FATE, counted, shown
from tests.support.custom import OwnGame

VANE = "Captain Vane"
BLANK = [0, 0, 0, 0]


@pytest.fixture
def t():
    """Nobody is asked about other people's rolls. No scene has begun, so the GM has no Trouble to spend."""
    t = OwnGame("skyfarers")
    for seat, name in ((t.ann, "Ada"), (t.ben, "Bo"), (t.cat, "Cy")):
        t.never(seat, name, "Back them up", "Get in their way")
    return t


def offered(seat):
    return seat.choices("answer", "reaction", question=seat.question().id)[1:]


def fill_with_smoke(t):
    """Cy succeeds with style, so the scene has an Aspect with two free uses."""
    t.cat.move("Turn the Tables", BLANK, target="Ours", against="difficulty", difficulty=0, stat="Swift")
    t.cat.answer("Name", name="Smoke")


def test_the_four_outcomes_go_by_the_margin(t):
    def judge(fall):
        margin = sum(fall) + 3 - 2
        return "Triumph" if margin > 2 else "Success" if margin > 0 else "Failure" if margin else "Tie"

    roll = {"move": "Get Past", "character": "Ada", "stat": "Mighty", "difficulty": 2}
    assert shown(t.ann, **roll) == counted(FATE, 4, judge)


def test_each_truth_is_paid_for_once_a_roll_and_a_bonus_outlasts_a_reroll(t):
    t.ann.move("Get Past", [-1, -1, -1, -1], character="Ada", stat="Mighty", difficulty=2)
    t.ann.answer(reaction="Draw on it (Never backs down)")
    assert not any("Never backs down" in one for one in offered(t.ann))
    assert "It is done with flair." in t.ann.answer(dice=BLANK, reaction="Roll again (Bosun of the Kestrel)")
    assert t.value("Ada", "Luck") == 3 - 2


def test_an_ally_spends_the_openings_of_the_scene_which_end_with_it(t):
    fill_with_smoke(t)
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=3)
    t.ben.answer(reaction="Take an opening (Smoke)")
    t.ben.answer(reaction="Take a second opening (Smoke)")
    assert "It is done." in t.ben.answer()
    assert t.value("Ours", "Openings") == 0
    assert t.value("Bo", "Luck") == 3
    t.gm.do("scene", title="Later")
    assert t.character("Ours").named == []


def test_a_hit_takes_one_box_and_a_consequence_which_only_foes_can_use(t):
    t.ann.move("Strike", [1, 1, 1, 1, *BLANK], character="Ada", target=VANE, stat="Mighty")
    t.ann.answer("can change")
    t.ann.answer(choices=["Follow through."])
    t.gm.answer("4 harm", reaction="Middling Strain")
    assert offered(t.gm) == ["Take a Bruise", "Take a Wound", "Take a Ruin"]
    t.gm.answer("2 harm", reaction="Take a Bruise")
    t.gm.answer("Name", name="Winded")
    t.gm.move("Get Past", BLANK, character=VANE, stat="Swift", difficulty=1)
    assert t.waiting() == []
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    t.ben.answer(reaction="Press on it (Winded)")
    assert t.value(VANE, "Sore Spot") == 0


def test_a_hidden_foe_lends_nothing(t):
    t.gm.do("add_named", character=VANE, kind="Bruise", name="Winded")
    t.gm.do("show", character=VANE, visibility="veiled")
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    assert not any("Winded" in one for one in offered(t.ben))


def test_the_gm_has_a_point_for_each_hero_in_each_scene_and_pays_to_use_a_heros_truth(t):
    t.gm.do("scene", title="The raid")
    t.gm.move("Get Past", BLANK, character=VANE, stat="Swift", difficulty=1)
    t.gm.answer(reaction="Turn it against them (Never backs down)")
    assert t.value(VANE, "Trouble") == 3 - 1
    assert t.value("Ada", "Luck") == 3


def test_a_failed_advantage_can_give_the_other_side_its_opening(t):
    t.gm.do("adjust", character="Bo", counter="Luck", by=-3)
    t.ben.move("Turn the Tables", BLANK, target="Ours", against="difficulty", difficulty=9, stat="Swift")
    t.ben.answer(choices=["It happens, and the opening is the other side’s."])
    t.ben.answer("Name", name="Loose cargo")
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    assert "Bo can change the result: Failure" not in t.waiting()
    t.gm.move("Get Past", BLANK, character=VANE, stat="Swift", difficulty=1)
    assert offered(t.gm) == ["Seize on it (Loose cargo)"]


def test_a_late_answer_can_still_use_the_scene_that_has_ended(t):
    fill_with_smoke(t)
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    t.gm.do("scene", title="Later")
    t.ben.answer(reaction="Take an opening (Smoke)")
    assert "It is done." in t.ben.answer()
    assert t.character("Ours").named == []


def test_a_tie_gives_an_edge_that_works_once_and_any_hit_beats_a_mook(t):
    t.gm.do("add_enemy", enemy="Deckhand")
    t.gm.do("adjust", character="Cy", counter="Luck", by=-3)
    t.cat.move("Strike", character="Cy", target="Deckhand", stat="Sly")
    t.gm.answer("resists", BLANK * 2)
    t.cat.answer("Name", name="Off balance")
    t.cat.move("Strike", character="Cy", target="Deckhand", stat="Sly")
    t.gm.answer("resists", BLANK * 2)
    t.cat.answer(reaction="Use your edge (Off balance)")
    assert t.character("Deckhand").out_trait_name() == "Beaten"
    assert [one.kind.name for one in t.character("Cy").named] == ["Truth"]


def test_a_session_renews_luck_less_one_for_a_fourth_knack_and_never_lowers_it(t):
    for name in ("Two", "Three", "Four"):
        t.ann.do("add_named", character="Ada", kind="Knack", name=name)
    t.gm.do("adjust", character="Ada", counter="Luck", by=-3)
    t.ben.move("Invite Trouble", choices=["Let it happen."])
    t.gm.do("session")
    assert [t.value(name, "Luck") for name in ("Ada", "Bo")] == [2, 4]


def test_a_truth_can_help_a_friends_roll_or_hinder_a_foes():
    t = OwnGame("skyfarers")
    t.gm.do("adjust", character="Bo", counter="Luck", by=-3)
    t.gm.do("adjust", character="Ada", counter="Luck", by=-3)
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    assert "It is done." in t.cat.answer("Bo’s result", reaction="Back them up (Born in the rigging)")
    t.gm.move("Get Past", BLANK, character=VANE, stat="Mighty", difficulty=0)
    assert "It fails" in t.cat.answer("Vane’s result", reaction="Get in their way (Born in the rigging)")
    assert t.value("Cy", "Luck") == 3 - 2


@pytest.mark.parametrize(("stat", "order"), [("Swift", ["Cy", "Ada", "Bo"]), ("Shrewd", ["Bo", "Cy", "Ada"])])
def test_the_gm_picks_the_style_that_sets_the_turn_order(t, stat, order):
    t.gm.do("start_fight", characters=["Ada", "Bo", "Cy"], stat=stat)
    assert [t.world.character(id).name for id in t.world.turns.order] == order


def test_the_same_truth_on_two_foes_is_told_apart_by_their_names(t):
    t.gm.do("add_enemy", enemy=VANE)
    t.ben.move("Get Past", BLANK, character="Bo", stat="Mighty", difficulty=1)
    assert offered(t.ben)[-2:] == [
        f"Turn it against them (Terror of the trade winds): {name}" for name in (VANE, f"{VANE} 2")
    ]
