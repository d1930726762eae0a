"""A solo game with cards in the manner of The Wretched, played by its rules.

A draw takes the card at the scripted place among those that are left. The suits are in order, with each ace first.
"""

import pytest

from tests.support.custom import OwnGame


def pull(timbers, lost):
    """The dice for one test of the hut."""
    return [1] * lost + [2] * (timbers - lost)


@pytest.fixture
def t():
    t = OwnGame("overwinter")
    t.ann.move("Settle In", [2, 1, 1, *pull(100, 60), *pull(40, 30)])
    return t


def draw(t, place, *dice):
    return t.ann.move("Turn a Card", [place, *dice])


def test_a_game_with_no_stats_is_ready_to_play(t):
    assert t.opened().game.content_rules.gaps(t.opened().library) == []


def test_a_day_is_a_d6_of_cards_which_stay_out_and_odd_ones_test_the_hut(t):
    t.ann.move("Face the Day", [2])
    assert "Three of hearts" in draw(t, 3, *pull(10, 4))
    t.ann.refused("own_move", move="Go to Bed")
    assert "Four of hearts" in draw(t, 3)
    t.ann.refused("own_move", move="Turn a Card")
    t.ann.move("Go to Bed")
    assert t.value("Ada", "Timbers") == 6
    assert t.value("Ada", "Day") == 2


def test_the_fourth_king_ends_the_game(t):
    t.ann.move("Face the Day", [4])
    for place in (52, 39, 26, 13):
        assert t.character("Ada").out_trait_name() is None
        assert "King" in draw(t, place)
    assert t.character("Ada").out_trait_name() == "Lost"


def test_the_ace_of_clubs_saves_one_test(t):
    t.ann.move("Face the Day", [3])
    draw(t, 27)
    draw(t, 3, *pull(10, 10))
    t.ann.answer(reaction="Trust the props")
    assert t.value("Ada", "Timbers") == 10
    draw(t, 4, *pull(10, 10))
    assert t.character("Ada").out_trait_name() == "Lost"


@pytest.mark.parametrize(("lost", "ending"), [(9, "Rescued"), (10, "Lost")])
def test_with_both_red_aces_a_five_brings_the_ship_nearer_and_one_last_test_decides(t, lost, ending):
    t.ann.move("Face the Day", [2])
    draw(t, 14)
    draw(t, 1)
    t.gm.do("adjust", character="Ada", counter="Miles", by=-9)
    t.ann.move("Go to Bed")
    t.ann.answer("Call the Ship", [5, *pull(10, lost)])
    assert t.character("Ada").out_trait_name() == ending


def test_the_ace_of_spades_sends_its_king_back_into_the_deck_once(t):
    t.ann.move("Face the Day", [3])
    draw(t, 40)
    assert "King of spades" in draw(t, 51)
    assert t.value("Ada", "Signs") == 0
    assert "King of spades" in draw(t, 51)
    assert t.value("Ada", "Signs") == 1


def test_a_short_game_starts_with_the_ace_of_hearts(t):
    t.ann.move("Face the Day", [2])
    assert "Ace of hearts" in t.ann.move("Start with the Radio", [1])
    assert "Two of hearts" in draw(t, 1)
