"""A game in the manner of Blades in the Dark, played by its rules."""

import pytest

from tests.games.custom.test_families import D6, counted, shown
from tests.support.custom import OwnGame


@pytest.fixture
def t():
    """Ada and Cy never shield a friend, so that they are not asked."""
    t = OwnGame("rooftops")
    for seat, name in ((t.ann, "Ada"), (t.cat, "Cy")):
        t.never(seat, name, "Shield them")
    return t


def ask(**numbers):
    return {f"ask.{name}": number for name, number in numbers.items()}


def hurt(t, level, reaction=""):
    t.gm.do("harm", character=["Bo"], amount=level)
    return t.ben.answer("about to take", reaction=reaction)


def harm(t):
    return [t.value("Bo", f"{row} Harm") for row in ("Light", "Serious", "Grave")]


def band(face):
    return "6 or more" if face == 6 else "4 to 5" if face > 3 else "3 or less"


def test_the_highest_die_counts_and_no_dice_means_the_lower_of_two(t):
    roll = {"move": "Take a Chance", "character": "Ada"}
    pushed = counted(D6, 3, lambda fall: "Critical" if fall.count(6) > 1 else band(max(fall)))
    assert shown(t.ann, **roll, stat="Brawl", bonuses=["by straining"]) == pushed
    assert shown(t.ann, **roll, stat="Track") == counted(D6, 2, lambda fall: band(min(fall)))


def test_a_roll_takes_one_helper_and_either_strain_or_a_price(t):
    roll = {"move": "Take a Chance", "character": "Ada", "stat": "Smash"}
    helpers = ["with a friend’s help (Bo)", "with a friend’s help (Cy)"]
    t.ben.do("offer_help", character="Bo", bonus="with a friend’s help")
    t.cat.do("offer_help", character="Cy", bonus="with a friend’s help")
    for both in (helpers, ["by straining", "for a price that the GM names"]):
        assert "together" in t.ann.refused("own_move", **roll, bonuses=both).message
    for name in ("The gate", "The guards"):
        t.gm.do("clock", name=name)
    t.ann.do("own_move", [1, 2, 6], **roll, bonuses=["by straining", helpers[0]], **ask(effect=2, strain=1))
    assert t.value("Ada", "Nerve") == 9 - 2 - 2
    assert t.value("Bo", "Nerve") == 9 - 1
    t.ann.answer("Which Obstacle", clock="The guards")
    assert t.value("Ada", "The guards") == 2 + 1


def test_only_a_desperate_roll_marks_experience_in_its_attribute(t):
    t.ann.move("Risk Everything", [1, 2], character="Ada", stat="Brawl")
    t.ann.move("Take a Chance", [1, 2], character="Ada", stat="Brawl")
    assert [t.value("Ada", f"{name} XP") for name in ("Wits", "Body", "Will")] == [0, 1, 0]


def test_a_leader_pays_for_each_miss_and_the_best_roll_counts(t):
    t.ann.move("Lead the Way", [2], character="Ada", stat="Creep", group=["Bo", "Cy"])
    t.ben.answer(dice=[6, 1])
    assert "You all manage it." in t.cat.answer(dice=[1, 3])
    assert t.value("Ada", "Nerve") == 9 - 2


@pytest.mark.parametrize(("fall", "nerve"), [([2, 4], 7 - 2), ([6, 1], 7), ([6, 6], 7 + 1)])
def test_resisting_lowers_harm_and_costs_six_less_the_highest_die(t, fall, nerve):
    t.ben.move("Think Back", **ask(price=2))
    hurt(t, 3, "Grit your teeth")
    t.ben.answer("Withstand with Body", fall)
    assert harm(t) == [0, 1, 0]
    assert t.value("Bo", "Nerve") == nerve


def test_harm_moves_up_from_a_full_row_and_no_deadline_lets_it_kill(t):
    for rows in ([1, 0, 0], [2, 0, 0], [2, 1, 0], [2, 2, 0], [2, 2, 1]):
        assert "do not track" not in hurt(t, 1)
        assert harm(t) == rows
    t.gm.do("harm", character=["Bo"], amount=1)
    assert "Bo could become Dead." in t.ben.foretold()
    assert not t.ben.question().has_default
    t.ben.answer()
    assert t.character("Bo").out_trait_name() == "Dead"


def test_a_coin_buys_a_better_cure_and_a_full_clock_lowers_all_harm_and_rolls_over(t):
    hurt(t, 3)
    hurt(t, 1)
    t.ben.move("See a Doctor", [6, 2], **ask(skill=2))
    t.ben.answer(reaction="Pay for better")
    assert harm(t) == [0, 1, 0]
    assert t.value("Bo", "Healing") == 5 - 4
    assert t.value("Ours", "Coin") == 2 - 1


def test_spent_nerve_leaves_a_scar_and_the_fourth_ends_a_career(t):
    for scars in range(1, 5):
        t.gm.do("adjust", character="Ada", counter="Nerve", by=-9)
        t.ann.answer("Name", name=f"Scar number {scars}")
        assert t.value("Ada", "Nerve") == 9
        t.gm.do("scene", title="Later")
        assert t.character("Ada").out_trait_name() == ("Retired" if scars == 4 else None)


@pytest.mark.parametrize(("face", "notice"), [(3, 0), (4, 2)])
def test_a_weakness_rolls_the_lowest_attribute_and_can_go_too_far(t, face, notice):
    t.ann.move("Think Back", **ask(price=3))
    t.ann.move("Give In to Your Weakness", [face])
    if notice:
        t.ann.answer(choices=["You boast."])
    assert t.value("Ada", "Nerve") == 9
    assert t.value("Ours", "Notice") == notice


def test_jobs_bring_fame_and_notice_which_rolls_over_and_the_crew_moves_up(t):
    t.ann.move("Count the Take", **ask(victim=4, loot=6, noise=7))
    assert "The Watch picks up a friend." in t.ben.answer("Face the Fallout", [6, 2])
    t.ann.move("Count the Take", **ask(victim=4, loot=2, noise=4))
    assert "An ally asks" in t.cat.answer("Face the Fallout", [6])
    assert [t.value("Ours", name) for name in ("Notice", "Hunted", "Fame")] == [2, 1, 12]
    t.ann.move("Move Up")
    assert [t.value("Ours", name) for name in ("Reach", "Grip", "Fame", "Coin")] == [1, 0, 0, 2 + 6 + 2 - 8]


def test_a_crews_advance_pays_each_rogue_and_teaches_it_something(t):
    t.gm.do("adjust", character="Ours", counter="Crew XP", by=8)
    assert [t.value(name, "Savings") for name in ("Ada", "Bo", "Cy")] == [2, 2, 2]
    assert t.ben.question("Ours")


def test_the_rules_read_plainly(t):
    library = t.opened().library
    words = {one.name: library.describe(one) for one in library.entries}
    assert "You set Load to 3" in words["Pack for the Job"]
    assert "from −3 to 3" in words["Start the Job"]
    assert "Any other roll: You bear it." in words["Withstand with Body"]
    assert "as many d6 as the lowest of Wits, Body and Will, and keep" in words["Give In to Your Weakness"]
    assert "up by 0" not in " ".join(t.ann.preview("own_move", move="Take a Chance", character="Ada").notes)


def test_a_rogue_can_strain_with_their_last_nerve_and_is_scarred(t):
    t.gm.do("adjust", character="Ada", counter="Nerve", by=-8)
    t.ann.move("Take a Chance", [1, 1, 6], character="Ada", stat="Brawl", bonuses=["by straining"])
    assert t.character("Ada").out_trait_name() == "Shaken"


def test_each_track_is_trained_once_between_jobs(t):
    t.ann.move("Study", character="Ada")
    t.ann.refused("own_move", move="Study", character="Ada")
    t.ann.move("Exercise", character="Ada")
    assert t.value("Ada", "Wits XP") == 1


def test_ignoring_a_weakness_between_jobs_costs_a_nerve_for_each_scar(t):
    for name in ("Ada", "Bo"):
        t.gm.do("add_named", character=name, kind="Scar", name="Cold")
    t.gm.do("rest")
    t.ben.move("Think Back", **ask(price=1))
    t.ben.move("Give In to Your Weakness", [1])
    t.gm.do("rest")
    assert [t.value(name, "Nerve") for name in ("Ada", "Bo", "Cy")] == [8, 9, 9]


def test_a_gang_rolls_its_crews_reach_and_a_die_fewer_when_it_is_hurt(t):
    t.gm.do("adjust", character="Ours", counter="Reach", by=2)
    t.gm.do("add_named", character="Ours", kind="Gang", name="Bravos")
    gang = t.character("Ours").named[0].id
    t.gm.do("adjust", character="Ours", counter=f"{gang}:Losses", by=2)
    assert shown(t.ann, move="Send the Gang") == counted(D6, 1, lambda fall: band(fall[0]))


def test_a_rogue_takes_a_friends_harm_and_can_resist_it():
    t = OwnGame("rooftops")
    t.gm.do("harm", character=["Ada"], amount=3)
    t.ben.answer("Bo can step in", reaction="Shield them")
    t.ben.answer("Bo is about to take 3", reaction="Grit your teeth")
    assert harm(t) == [0, 1, 0]
    assert t.value("Ada", "Grave Harm") == 0
