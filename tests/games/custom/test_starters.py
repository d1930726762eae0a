"""What a newcomer is shown in a game of their own."""

import pytest

from tests.support.custom import OwnGame
from tests.support.table import GameTable, in_memory


@pytest.fixture
def t():
    t = GameTable(in_memory(), "custom", starter="wick")
    t.ann = t.join("Ann")
    t.ann.do("take_ready", ready="Deacon Amory")
    t.gm.do("open_prepared")
    return t


def suggested(player):
    return [offer.label for offer in player.view().suggestions]


@pytest.mark.parametrize("enemies_first", [False, True])
def test_an_attack_is_suggested_first_in_a_fight(t, enemies_first):
    t.gm.do("start_fight", enemies_first=enemies_first)
    assert suggested(t.gm if enemies_first else t.ann)[0] == "Strike"


def test_healing_is_suggested_only_when_a_friend_is_hurt(t):
    t.gm.do("harm", character="Tallow rat")
    assert "Share Out Bread" not in suggested(t.ann)
    assert "only heal the other side" in t.ann.preview("own_move", move="Share Out Bread").warnings[0]
    t.gm.do("harm", character="Deacon Amory")
    assert "Share Out Bread" in suggested(t.ann)


def test_the_story_says_why_a_rat_with_no_breath_fights_on(t):
    assert "Any more harm goes to Tallow rat’s Brawn." in t.gm.do("harm", character="Tallow rat", amount=2)
    assert "Tallow rat is now Fallen." in t.gm.do("harm", character="Tallow rat", amount=3)
    assert "Tallow rat is no longer Fallen." in t.gm.do("harm", character="Tallow rat", what="heal")


def test_only_a_number_that_is_rolled_is_shown_as_a_die(t):
    parts = t.ann.reader().sheet(t.character("Deacon Amory").id).parts
    assert [part.label for part in parts if getattr(part, "is_die", False)] == ["Weapon"]


def test_an_items_article_is_in_lower_case_inside_a_sentence(t):
    assert t.gm.do("give", character="Deacon Amory", gear="A canary") == "Deacon Amory gets a canary."


def test_a_blank_game_suggests_no_way_to_make_a_character():
    assert suggested(GameTable(in_memory(), "custom").join("Ann")) == []


def test_a_form_that_is_not_sent_names_only_what_has_changed(t):
    t.gm.do("harm", character="Tallow rat"), t.gm.do("harm", character="Deacon Amory")
    bread = {"move": "Share Out Bread", "target": "Tallow rat"}
    shown = t.ann.preview("own_move", **bread)
    t.gm.do("rest")
    t.tables.dice.left.append(1)
    refusal = t.ann.refused("own_move", as_previewed=shown.terms, **bread)
    assert refusal.message == "Not sent, because the warnings have changed. If that is fine, send it again."


def test_the_night_post_takes_harm_as_chill_which_a_rest_leaves():
    t = GameTable(in_memory(), "custom", starter="night-post")
    t.join("Ann").do("take_ready")
    hero = t.gm.overview().sheets[0].name
    assert f"{hero} gains 2 Chill, and now has 2 of 4." in t.gm.do("harm", character=[hero], amount=2)
    assert "will change nothing" in str(t.gm.preview("rest"))
    assert "rest" not in [one.action for one in t.gm.overview().suggestions]


def test_a_new_table_has_nothing_to_undo():
    assert GameTable(in_memory(), "custom", starter="night-post").gm.view().undo is None


def test_a_frozen_player_is_told_the_cure():
    t = OwnGame("night-post")
    t.gm.do("grant", character=t.world.heroes()[0].id, trait="Frozen")
    assert "shares a fire with you" in str(t.ann.view().panels)


def test_a_courier_follows_a_sign_after_the_dice_and_learns_a_trick_from_four_misses():
    t = OwnGame("night-post")
    assert "old milestone" in t.ann.move("Press On", [1, 1, 6])
    t.ann.move("Press On", [1, 2])
    assert "1 Sign of 1" in str(t.ann.preview("answer", question=t.ann.question().id, reaction="Follow a sign"))
    assert "You are through." in t.ann.answer(reaction="Follow a sign")
    t.ann.answer(default=True)
    for _ in range(3):
        t.ann.move("Plead", [1, 1])
    t.ann.move("Learn the Round", choices=["A trick of the trade."])
    t.ann.answer(picks=["Post Horn"])
    assert "It gives way, and the others take heart." in t.ben.move("Face It", [3, 4])


def test_an_understudy_makes_up_a_line_once_and_three_reviews_raise_a_stat():
    t = OwnGame("understudies")
    t.ann.move("Take the Stage", [1], stat="Rigging")
    assert "Applause" in t.ann.answer(dice=[6], reaction="Make up a line")
    for _ in range(2):
        t.ann.move("Take the Stage", [4], stat="Rigging")
    t.ann.move("Get a Better Part", choices=["More lines."])
    assert t.character("Dulcie").stats["Patter"] == 1


def test_a_search_turns_up_a_lid_that_stops_one_blow(t):
    assert "barrel lid" in t.ann.move("Search", [13, 1])
    t.gm.do("harm", character="Deacon Amory", amount=12)
    assert "is unharmed" in t.ann.answer(reaction="Let the lid take it")
    assert t.character("Deacon Amory").quantity_of("Barrel lid") == 0


def test_a_failed_search_teaches_and_can_lead_to_a_save(t):
    assert "gains 1 Pit Sense" in t.ann.move("Search", [14, 4])
    assert "The danger passes." in t.ann.answer("Avoid Danger", [13], stat="Wits")


def test_dice_on_a_card_are_named_after_its_deck():
    assert OwnGame("understudies").gm.do("roll_on", [4, 2], table="Cues").startswith("Cues: 1d3+1")
