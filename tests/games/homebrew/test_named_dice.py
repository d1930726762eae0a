"""Rolls of several named sets of dice. Each expected chance comes from listing every way in which the dice can fall."""

import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from tests.support.workbench import Workbench

IRON = {"rolls": {"act": "1d6+@stat", "foe": "2d10"}, "total": "count(@foe < min(@act, 10))"}
MATCH = "max(@foe) = min(@foe)"
HITS = [
    {"at_least": 2, "name": "Strong", "text": "Yes."},
    {"at_least": 1, "name": "Weak", "text": "Yes, but."},
    {"name": "Miss", "text": "No."},
    {"name": "Twist", "needs": MATCH, "text": "No, and.", "you": {"harm": "max(@foe) - @act"}},
]


def table(keys, results=HITS, **more):
    return Workbench("custom", moves=[{"name": "Try", "stat": "Art", "results": results, **keys}], **more)


def shown(t, **args):
    return {one.name: Fraction(one.exactly) for one in t.ann.preview("own_move", move="Try", **args).odds}


def listed(sides, verdict):
    ways = Counter(verdict(*faces) for faces in product(*(range(1, one + 1) for one in sides)))
    return {name: Fraction(count, ways.total()) for name, count in ways.items()}


def iron_verdict(action, first, second):
    beaten = (min(action, 10) > first) + (min(action, 10) > second)
    return ["Twist" if first == second else "Miss", "Weak", "Strong"][beaten]


@pytest.mark.parametrize("modifier", [-2, 0, 3])
@pytest.mark.parametrize("is_the_games", [False, True])
def test_one_die_against_two_has_exact_odds(modifier, is_the_games):
    t = table({}, rules=IRON) if is_the_games else table(IRON)
    assert shown(t, modifier=modifier) == listed([6, 10, 10], lambda a, b, c: iron_verdict(a + 3 + modifier, b, c))


def test_bonus_dice_and_advantage_go_to_the_first_dice():
    keen = {"name": "Keen", "heroes": True, "bonuses": [{"on": "any", "add": "1d4", "advantage": True}]}
    expected = listed([6, 6, 4, 10, 10], lambda a, b, c, d, e: iron_verdict(max(a, b) + 3 + c, d, e))
    assert shown(table(IRON, traits=[keen])) == expected


MIXED = {"rolls": {"skill": "(@stat)d6", "gear": "2d6"}, "pool": True, "total": "count(@skill = 6) + count(@gear = 6)"}
SIXES = [
    {"at_least": 1, "name": "Hit", "text": "Yes.", "you": {"harm": "count(@gear = 1) + count(@skill < @Luck)"}},
    {"name": "Miss", "text": "No."},
    {"name": "Bane", "needs": "count(@gear = 1) > 0", "text": "It breaks."},
]


def test_a_mixed_pool_has_exact_odds_and_a_bonus_adds_a_die():
    expected = listed([6] * 6, lambda *faces: "Hit" if 6 in faces else "Bane" if 1 in faces[4:] else "Miss")
    assert shown(table(MIXED, SIXES), modifier=1) == expected


def test_large_pools_stay_exact():
    t = table(MIXED | {"rolls": {"skill": "8d6", "gear": "8d6"}}, SIXES)
    assert shown(t)["Hit"] == 1 - Fraction(5, 6) ** (8 + 3 + 8)


def test_real_dice_are_typed_in_order_and_effects_see_each_die():
    t = table(MIXED, SIXES)
    t.gm.do("table_settings", real_dice=True)
    assert re.search(r"Roll [^.]*, then [^.]* for gear\.", str(t.ann.preview("own_move", move="Try")))
    t.move(faces="6 2 2 1 5")
    assert (t.last_roll().band, t.last_roll().score, t.harm()) == ("Hit", 1, 3)


def test_the_log_shows_every_set_and_the_score():
    t = table(IRON)
    t.face = 10
    told = t.move()
    assert (t.last_roll().band, t.harm()) == ("Twist", 1)
    assert "= 9; foe [10, 10]; scores 0. Twist" in str(told)


def test_a_secret_in_the_score_hides_the_numbers_but_not_the_dice():
    doom = {"name": "Doom", "start": 2, "everyone": True, "secret": True}
    t = table(IRON | {"rolls": {"act": "1d6+@stat", "foe": "1d10+@Doom"}}, HITS[:3], counters=[doom])
    assert not shown(t)
    t.move()
    seen = t.last_roll(t.ann)
    assert (seen.score, seen.named[0].working, seen.named[0].total, seen.band) == (None, "[3]", 0, "Weak")


def test_named_dice_read_as_sentences():
    text = next(row.text for row in table(IRON).ann.part("Ada", "Moves").rows if row.label == "Try")
    assert "Roll act (1d6 + Art) and foe (2d10)." in text
    assert "Your score is how many foe dice are less than the lower of act and 10." in text
    assert "Twist (0 or less), if the highest foe die is the lowest foe die: No, and." in text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"total": "@Luck"}, "needs `rolls`"),
        (IRON | {"dice": "2d6"}, "Leave out one"),
        (IRON | {"total": "count(@fo < @act)"}, "foe"),
        (IRON | {"total": "@act + 1d6"}, "name the dice"),
        (IRON | {"total": "max(@act)"}, "is one total"),
        (IRON | {"against": "roll"}, "against the target’s roll"),
        (IRON | {"you": {"harm": "@act"}}, "only in `total` and in the results"),
        ({"rolls": {"Luck": "1d6"}}, "already means something else"),
        ({"rolls": {"a-b": "1d6"}}, "no punctuation"),
        ({"rolls": {"act": "3d6"}, "total": "count(@act >= 5)"}, "each of the first dice"),
    ],
)
def test_faulty_named_dice_are_refused_with_the_cause(keys, message):
    assert message in Workbench("custom").refuses_pack(moves=[{"name": "Odd", "results": HITS[:3], **keys}])
