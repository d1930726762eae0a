from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from tableside import DiceError, odds
from tableside.dice import roll
from tableside.dice.hands import hands
from tableside.dice.rolling import roll_faces
from tableside.render.odds import bars, percent, remarks
from tests.support.every_way import every_way


def brute_force(expression, longest=99):
    totals = Counter()
    for chance, total in every_way(lambda source: roll(expression, source).total, longest):
        totals[total] += chance
    return totals


@pytest.mark.parametrize(
    "expression",
    [
        "2d6+1",
        "4dF",
        "4d6kh3",
        "4d4dl1dh1",
        "3d4kl2",
        "2d6ro1",
        "2d4ro<=2kh1",
        "3d4kh2ro1",
        "3d6min3max4",
        "3d4cs>=3",
        "3d4kh2cs>=3",
        "d4*d4-d6/2",
        "-d4/2",
        "2d4dl3",
        "d4,d6",
        "max(d4, d6, 2)",
        "min(2d4, 6)+1",
        "count(d6 < d4)+count((2d4) >= 5)",
    ],
)
def test_exact_odds_match_brute_force(expression):
    found = odds(expression)
    assert (found.distribution, found.samples, found.cut) == (brute_force(expression), 0, 0)


@pytest.mark.parametrize(
    "expression", ["d4!", "2d4!!", "2d4!kh2", "2d4!!kh1", "2d4kh1!", "2d4!cs>=3", "2d4rr1", "d4ro1!", "2d4!min2"]
)
def test_endless_odds_match_brute_force_as_far_as_it_goes(expression):
    found, counted = odds(expression), brute_force(expression, longest=9)
    unseen = 1 - counted.total()
    assert (found.samples, sum(found.distribution.values())) == (0, 1)
    assert unseen < 0.001
    assert all(
        -found.cut <= found.distribution[total] - counted[total] <= unseen + found.cut for total in found.distribution
    )


def test_a_cut_explosion_says_how_much():
    found = odds("d6!")
    longest = max(found.distribution) // 6
    assert found.cut == pytest.approx(6**-longest)
    assert "cut off" in remarks(found)[-1]


@pytest.mark.parametrize(
    ("expression", "total"), [("max(d6, d6)", 5), ("min(d6, d6, 4)", 2), ("count(d6 < d6)", 1), ("count(d6 = d6)", 0)]
)
def test_functions_read_a_2_and_a_5(expression, total):
    assert roll_faces(expression, [2, 5]).total == total


def test_a_target():
    assert odds("2d6+@a vs 9", stats={"a": 2}).success == Fraction(7, 12)


def test_a_thousand_coins_overflow_nothing():
    assert odds("1000d2").distribution[1000] == Fraction(1, 2**1000)


@pytest.mark.parametrize(
    ("expression", "mean"), [("100d100", 5050), ("1000d10000kh999", 5_000_490), ("d10000*d10000", 5000.5**2)]
)
def test_what_is_too_costly_is_sampled_and_says_so(expression, mean):
    found = odds(expression)
    assert found.mean == pytest.approx(mean, rel=0.02)
    assert "estimated" in remarks(found)[1]
    assert len(bars(found)) <= 40


@pytest.mark.parametrize("expression", ["6/(d2-1)", "1000d6!", "d6+@a"])
def test_what_could_not_be_rolled_has_no_odds(expression):
    with pytest.raises(DiceError):
        odds(expression)


def test_the_histogram():
    seven = bars(odds("2d6"))[5]
    assert (seven.label, percent(seven.chance), percent(seven.at_least), seven.length) == ("7", "16.7%", "58.3%", 1)
    assert (percent(0.0001), percent(0.9999), percent(1)) == ("<0.1%", ">99.9%", "100%")


@pytest.mark.parametrize(
    ("text", "sides"), [("3d4kh2+1", [4] * 3), ("4d3dl1cs>=2", [3] * 4), ("2*(1d4-2d3min2)", [4, 3, 3])]
)
def test_hands_are_what_rolling_every_fall_gives(text, sides):
    def seen(total, kept, thrown):
        return total, tuple(sorted(kept)), tuple(sorted(thrown))

    rolled, listed = Counter(), Counter()
    for faces in product(*(range(1, most + 1) for most in sides)):
        one = roll_faces(text, faces).rolls[0]
        rolled[seen(one.total, [die.face for die in one.dice if die.status == "kept"], faces)] += 1
    for hand, ways in hands(text).items():
        listed[seen(*hand)] += ways
    assert listed == rolled
