"""Reactions to someone else's roll or harm."""

import pytest

from tests.games.homebrew.test_reactions import PUSH, SHIELD, live_rolls, table
from tests.support.workbench import GAMES

AID = PUSH | {"whose": "allies", "offer": "Aid"}
COVER = SHIELD | {"whose": "allies", "offer": "Cover"}
PROTECT = {"on": "harm", "whose": "allies", "offer": "Protect", "instead": True}


def harm_taken(t):
    return [t.count("Harm", name) for name in ("Ada", "Bo")]


@pytest.mark.parametrize("game", GAMES)
def test_an_ally_is_asked_after_the_roller_and_pays_even_after_a_move_to_another_server(game):
    t = table(PUSH, AID, game=game)
    t.move()
    assert t.ben.asked() == []
    t.ann.answer()
    t.move_house()
    t.ben.answer("Bo can change Ada’s result", reaction="Aid")
    assert [one.total for one in live_rolls(t)] == [4]
    assert t.has("Marked")
    assert [t.count(), t.count(of="Bo")] == [3, 2]


def test_nobody_is_asked_about_an_allys_roll_that_has_gone_well():
    t = table(AID, face=3)
    t.move()
    assert t.waiting() == []


@pytest.mark.parametrize("change", [{"add": -1}, {"add": 0, "reroll": True}])
def test_a_foe_is_asked_only_about_a_roll_that_could_be_made_worse(change):
    t = table(PUSH | {"whose": "foes", "offer": "Jinx"} | change)
    t.move()
    assert t.waiting() == []
    t.face = 3
    t.move()
    t.face = 1
    t.gm.answer("Ogre can change Ada’s result", reaction="Jinx")
    assert not t.has("Marked")


def test_an_ally_helps_the_side_that_resists():
    t = table(AID, move={"against": "roll", "results": [{"at_least": 0, "text": "Hit."}, {"text": "Miss."}]})
    t.move(by="Ogre", target="Ada")
    t.ann.answer("resists", stat="Might")
    assert "Miss." in t.ben.answer("Bo can change Ada’s result", reaction="Aid")


def test_the_ally_rolls_their_own_real_dice_for_what_they_add():
    t = table(AID | {"add": "1d4"})
    t.gm.do("table_settings", real_dice=True)
    t.ben.do("own_dice", own_dice=True)
    t.move()
    t.ben.answer(reaction="Aid")
    t.ben.answer("Roll your dice", faces="2")
    assert t.has("Marked")


def test_an_ally_reduces_harm_before_the_victim_does():
    t = table(COVER, SHIELD)
    t.move("Ow", by="Ogre", target="Ada")
    assert t.ben.foretold("Bo can step in: Ada is about to take 3 harm", reaction="Cover") == (
        "Ada takes 1 harm instead of 3."
    )
    t.ben.answer(reaction="Cover")
    t.ann.answer("Ada is about to take 1 harm")
    assert harm_taken(t) == [1, 0]


def test_an_ally_who_passes_is_not_asked_again():
    t = table(COVER, SHIELD)
    t.move("Ow", by="Ogre", target="Ada")
    t.ben.answer()
    t.ann.answer(reaction="Shield")
    assert t.waiting() == []


def test_whoever_takes_the_harm_can_reduce_it_but_cannot_hand_it_back():
    t = table(PROTECT, SHIELD)
    t.move("Ow", by="Ogre", target="Ada")
    assert t.ben.foretold(reaction="Protect") == "Bo takes 3 harm in Ada’s place."
    assert "Bo takes the harm in Ada’s place." in t.ben.answer(reaction="Protect")
    t.ben.answer("Bo is about to take 3 harm", reaction="Shield")
    assert t.waiting() == []
    assert harm_taken(t) == [0, 1]


def test_a_late_protector_still_has_a_trait_that_ended_with_the_scene():
    t = table(traits=[{"name": "On Guard", "until": "scene", "events": [PROTECT]}])
    t.grant("On Guard", to="Bo")
    t.move("Ow", by="Ogre", target="Ada")
    t.pass_time("scene")
    t.ben.answer(reaction="Protect")
    assert harm_taken(t) == [0, 3]
    assert not t.has("On Guard", "Bo")


def test_nobody_steps_in_while_out_of_action_or_from_another_scene():
    t = table(PROTECT, traits=[{"name": "Asleep", "out": True}])
    t.grant("Asleep", to="Bo")
    t.move("Ow", by="Ogre", target="Ada")
    t.gm.do("revoke", character="Bo", trait="Asleep")
    t.gm.do("open_thread", title="Away", cast=["Bo"])
    t.move("Ow", by="Ogre", target="Ada", thread="t1")
    assert harm_taken(t) == [6, 0]


def test_a_player_is_not_asked_about_someone_whose_numbers_are_hidden():
    t = table({"on": "harm", "whose": "foes", "offer": "Twist", "add": 1})
    t.gm.do("show", character="Ogre", visibility="veiled")
    t.move("Ow", target="Ogre")
    assert t.waiting() == []


def test_a_standing_order_answers_for_an_onlooker():
    t = table(PROTECT)
    t.ben.do("set_reactions", order_1="never")
    t.move("Ow", by="Ogre", target="Ada")
    assert harm_taken(t) == [3, 0]


def test_the_sheet_says_whose_roll_or_harm_it_is():
    library = table(AID, PROTECT | {"add": -1}).opened().library
    words = library.describe(library.lookup(("traits",), "Ready"))
    assert "Aid: After an ally rolls, you may add 2 (costs 1 Luck)." in words
    assert "When an ally is about to be harmed, you may reduce the harm by 1 and take it in their place." in words


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (PROTECT | {"whose": "foes"}, "instead: this works only with"),
        ({"on": "miss", "whose": "allies", "you": {"next": 1}}, "whose: this works only with"),
        (AID | {"used_by": "anyone"}, "Leave out `whose` or `used_by`"),
    ],
)
def test_a_reaction_that_could_never_step_in_is_refused(event, cause):
    assert cause in table().refuses_pack(traits=[{"name": "Odd", "events": [event]}])


def test_someone_who_was_out_of_action_cannot_step_in_on_a_late_roll():
    results = [{"at_least": 1, "text": "Hit."}, {"text": "Miss."}]
    t = table(
        AID, move={"against": "roll", "results": results}, traits=[{"name": "Off", "out": True, "until": "scene"}]
    )
    t.grant("Off", to="Bo")
    t.move(by="Ogre", target="Ada")
    t.pass_time("scene")
    assert "Hit." in t.ann.answer("resists", stat="Might")


def test_a_magi_who_concedes_late_cannot_then_step_in_on_that_scenes_rolls():
    t = table(AID, game="moonlands", move={"free": True})
    t.gm.do("start_fight")
    t.ben.do("concede", terms="I go.")
    t.move()
    t.pass_time("scene")
    assert len(t.ben.asked()) == 1
    t.gm.answer("conce", answer="accept")
    assert t.ben.asked() == []


def test_a_fellowship_hero_who_takes_an_old_blow_can_still_feast_in_the_new_scene():
    t = table(PROTECT, game="fellowship")
    t.move("Ow", target="Ada")
    t.pass_time("scene")
    t.ben.answer("step in", reaction="Protect")
    t.answer_all()
    assert len(t.character("Bo").marks) == 3
    assert not t.character("Bo").has_moved
