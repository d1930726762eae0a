"""A game in the manner of Ironsworn, played by its rules."""

from collections import Counter
from fractions import Fraction
from itertools import product

from tests.games.custom.test_families import shown
from tests.support.custom import OwnGame

RESULTS = ["Failure", "Scrape", "Triumph"]


def counted(scores, *, twists=False):
    """Return the chance of each result if these scores are equally likely."""
    falls = Counter()
    for score, first, second in product(scores, range(1, 11), range(1, 11)):
        twist = " with a twist" if twists and first == second else ""
        falls[RESULTS[(score > first) + (score > second)] + twist] += 1
    return {name: Fraction(count, falls.total()) for name, count in falls.items()}


def test_a_die_and_a_stat_must_beat_each_of_two_dice_and_score_at_most_ten():
    t = OwnGame("oathbound")
    scores = [min(10, die + 3 + 2) for die in range(1, 7)]
    assert shown(t.ann, move="Take a Risk", stat="Force", modifier=2) == counted(scores, twists=True)


def test_momentum_below_zero_cancels_a_die_that_matches_it():
    t = OwnGame("oathbound")
    assert shown(t.cat, move="Swear") == counted([3 + die for die in (1, 2, 0, 4, 5, 6)])


def test_momentum_replaces_the_score_and_then_resets_lower_for_each_burden():
    t = OwnGame("oathbound")
    t.gm.do("grant", character="Bo", trait="Injured")
    t.ben.move("Ask Around", [1, 7, 8])
    assert t.ben.foretold(reaction="Spend your momentum").startswith("The result becomes Scrape")
    t.ben.answer(reaction="Spend your momentum")
    assert t.value("Bo", "Momentum") == (2 - 1) + 1
    assert t.ben.part("Bo", "Momentum").most == 10 - 1


def test_an_oath_is_sworn_advanced_by_its_rank_and_kept_for_experience():
    t = OwnGame("oathbound")
    t.ben.move("Swear", [6, 1, 1])
    t.ben.answer(name="Free the mill", rank="Risky")
    for _ in range(3):
        t.ben.move("Draw Nearer")
    assert shown(t.ben, move="Keep Your Oath") == counted([3 * 2])
    assert "Experience" in " ".join(t.ben.preview("own_move", move="Keep Your Oath").notes)
    t.ben.move("Keep Your Oath", [5, 6])
    assert t.waiting() == [], "Momentum cannot be spent on progress."
    assert t.value("Bo", "Experience") == 5 + 1
    assert t.ben.rows("Bo", "Oath") == []
    t.ben.move("Master a Talent")
    t.ben.answer(picks=["Master Tracker"])
    assert t.value("Bo", "Experience") == 4


def test_giving_up_an_oath_costs_spirit_by_its_rank():
    t = OwnGame("oathbound")
    t.cat.move("Keep Your Oath", [1, 1], **{"which.oath": "End the winter"})
    t.cat.answer(choices=["Give up."])
    assert t.value("Cy", "Spirit") == 0
    t.cat.answer("Bear the Fear", [1, 9, 10])
    assert "Rattled" in t.cat.rows("Cy", "Traits")
    assert t.cat.rows("Cy", "Oath") == ["Mend the dyke"]


def test_a_fight_is_won_by_progress_after_a_triumph():
    t = OwnGame("oathbound")
    t.ann.move("Join Battle", [6, 1, 2], stat="Courage")
    t.ann.move("Press the Attack", [6, 1, 2], target="Raider")
    assert t.value("Raider", "Wear") == (2 + 1) * 2 * 4
    t.ann.move("Press the Attack", [6, 1, 10], target="Raider")
    t.ann.refused("own_move", move="Press the Attack", target="Raider")
    t.ann.refused("own_move", move="Finish It", target="Raider")
    t.ann.move("Hold Them Off", [6, 1, 2], target="Raider")
    t.ann.move("Finish It", [9, 9], target="Raider")
    assert t.character("Raider").out_trait_name() == "Beaten"


def test_harm_beyond_health_costs_momentum_and_can_lead_to_death():
    t = OwnGame("oathbound")
    t.cat.move("Hold Them Off", [1, 9, 10], target="Raider")
    assert t.value("Cy", "Health") == 0
    assert t.value("Cy", "Momentum") == -3 - 1
    t.cat.answer("Bear the Pain", [1, 9, 10])
    t.cat.answer(dice=[10], choices=["Trust to luck."])
    t.cat.answer("Meet Death", [1, 1, 10])
    t.cat.answer(choices=["Accept."])
    assert t.cat.asked() == ["Cy: Swear"]
    assert t.cat.value("Cy", "Burdens") == 1


def test_a_road_uses_up_the_shared_supply_and_leaves_everyone_destitute():
    t = OwnGame("oathbound")
    for _ in range(5):
        t.ben.move("Travel", [1, 1, 10])
    assert "Destitute" in t.ann.rows("Ada", "Traits")
    assert shown(t.ben, move="Arrive") == {"You are there": Fraction(99, 100), "Failure": Fraction(1, 100)}


def test_every_hero_chooses_their_own_comfort():
    t = OwnGame("oathbound")
    t.ann.move("Seek Shelter", [6, 1, 2])
    assert t.waiting() == ["Ada: Take Comfort", "Bo: Take Comfort", "Cy: Take Comfort"]
    t.cat.answer(choices=["Sleep."])
    assert t.value("Cy", "Health") == 1 + 2


def test_amounts_that_use_a_rank_or_the_harm_read_as_words():
    t = OwnGame("oathbound")
    rules = {row.label: row.text for part in ("Moves", "Traits") for row in t.ann.part("Ada", part).rows}
    assert rules["Draw Nearer"] == "You gain Oath equal to the higher of 16 − 4 × rank and 6 − rank."
    assert "the lower of 0 and Health − that harm" in rules["Sworn"]
    notes = t.ann.preview("own_move", move="Keep Your Oath").notes
    assert notes[0] == "Roll 2 dice of 10 sides for foe."
    assert "You gain 1 Experience" in notes[2]


def test_with_no_supply_left_each_hero_makes_up_any_further_loss():
    t = OwnGame("oathbound")
    t.gm.do("adjust", counter="Supply", by=-5)
    assert t.waiting() == []
    t.ben.move("Travel", [1, 1, 10])
    assert len(t.waiting()) == 3
    assert t.ann.choices("answer", "choices", question=t.ann.question().id) == [
        "Lose Health.",
        "Lose Spirit.",
        "Lose Momentum.",
    ]
    t.ann.answer(choices=["Lose Spirit."])
    assert t.value("Ada", "Spirit") == 4


def test_momentum_lost_below_the_lowest_is_made_up_point_by_point():
    t = OwnGame("oathbound")
    t.gm.do("adjust", character="Ada", counter="Momentum", by=-8)
    t.ann.move("Draw Nearer")
    t.ann.move("Swear", [1, 10, 10])
    t.ann.answer("Make Up", choices=["Lose Health."])
    t.ann.answer("Make Up", choices=["Lose ground on an oath."])
    t.ann.answer("Lose Ground", **{"which.oath": "Find my brother"})
    assert t.value("Ada", "Health") == 4
    assert t.value("Ada", "Oath") == 0
    assert t.ann.asked() == ["Name Ada’s new Oath"]


def test_a_camp_rolls_supply_and_does_not_heal_the_injured():
    t = OwnGame("oathbound")
    t.gm.do("grant", character="Cy", trait="Injured")
    assert shown(t.ann, move="Pitch Camp") == counted([min(10, 5 + die) for die in range(1, 7)])
    t.ann.move("Pitch Camp", [6, 1, 2])
    assert t.cat.choices("answer", "choices", question=t.cat.question().id) == ["Sing.", "Think."]


def test_staking_everything_adds_one_and_a_hit_gains_momentum():
    t = OwnGame("oathbound")
    t.ann.move("Join Battle", [1, 9, 10], stat="Courage")
    t.ann.move("Stake Everything")
    t.ann.move("Press the Attack", [1, 4, 10], target="Raider")
    assert t.value("Ada", "Momentum") == 2 + 1


def test_leaning_on_someone_helps_the_next_question_and_ties_decide_the_ending():
    t = OwnGame("oathbound")
    t.ann.move("Lean On Them", [6, 1, 2], stat="Force")
    assert shown(t.ann, move="Ask Around") == counted([1 + 1 + die for die in range(1, 7)])
    t.gm.do("adjust", character="Bo", counter="Ties", by=21)
    assert shown(t.ben, move="Go Home") == counted([5])
