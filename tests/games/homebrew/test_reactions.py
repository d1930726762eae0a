"""Reactions after the dice, before harm, and to other events."""

import pytest

from tests.games.homebrew.test_named_dice import HITS, IRON
from tests.support.workbench import GAMES, Workbench, rolled_move

PUSH = {"on": "rolled", "offer": "Push", "cost": {"Luck": 1}, "add": 2}
AGAIN = {"on": "rolled", "offer": "Again", "cost": {"Luck": 1}, "reroll": True}
SHIELD = {"on": "harm", "offer": "Shield", "cost": {"Luck": 1}, "add": -2}
MARKING = [{"at_least": 4, "text": "It works.", "you": {"give": "Marked"}}, {"text": "It fails."}]


def table(*events, game="custom", face=1, move=(), traits=(), **more):
    """Everyone has the `events`. Ada's Try is 1d6+1, and marks her on 4 or more. Ow harms a target."""
    moves = [rolled_move(game, results=MARKING) | dict(move), {"name": "Ow", "target": {"harm": 3}}]
    t = Workbench(
        game, traits=[{"name": "Ready", "everyone": True, "events": list(events)}, *traits], moves=moves, **more
    )
    t.face = face
    return t


def live_rolls(t):
    return [line.roll for entry in t.ann.log() for line in entry.lines if line.roll and not line.struck_by]


@pytest.mark.parametrize("game", GAMES)
def test_a_point_turns_a_miss_into_a_hit_even_after_a_move_to_another_server(game):
    t = table(PUSH, game=game)
    t.move()
    t.move_house()
    assert t.ann.foretold("can change the result", reaction="Push").startswith("The result becomes 4 or more")
    t.ann.answer("can change the result", reaction="Push")
    assert [(one.total, one.band) for one in live_rolls(t)] == [(4, "4 or more")]
    assert (t.count(), t.has("Marked"), t.ann.asked()) == (2, True, [])


@pytest.mark.parametrize(
    ("game", "action", "args", "band"),
    [
        ("2d6", "check", {"attribute": "Strength", "dc": 5}, "Success"),
        ("fellowship", "overcome", {"stat": "Forceful", "modifier": 2}, "7–9"),
        ("moonlands", "challenge", {"skill": "Might", "difficulty": 6}, "Succeeds"),
    ],
)
def test_the_games_own_rolls_can_be_pushed(game, action, args, band):
    t = table(PUSH, game=game)
    t.ann.do(action, **args)
    t.ann.answer("can change the result", reaction="Push")
    assert [one.band for one in live_rolls(t)] == [band]


@pytest.mark.parametrize(("face", "modifier", "luck"), [(1, -1, 3), (3, 0, 3), (1, 0, 0)])
def test_nobody_is_asked_unless_they_can_pay_and_it_could_change_the_result(face, modifier, luck):
    t = table(PUSH, face=face)
    if luck < 3:
        t.adjust("Luck", luck - 3)
    t.move(modifier=modifier)
    assert t.ann.asked() == []


def test_two_reactions_that_are_enough_only_together_are_offered():
    t = table(PUSH | {"add": 1}, PUSH | {"offer": "Shove", "add": 1})
    t.move()
    t.ann.answer(reaction="Push")
    t.ann.answer(reaction="Shove")
    assert (t.has("Marked"), t.count()) == (True, 1)


def test_a_success_can_be_pushed_if_its_effects_depend_on_the_total():
    t = table(PUSH, face=3, move={"results": [{"at_least": 4, "text": "So.", "you": {"harm": "@result"}}, MARKING[1]]})
    t.move()
    t.ann.answer(reaction="Push")
    assert t.harm() == 6


def test_a_reroll_shows_its_odds_keeps_an_earlier_bonus_and_is_offered_once():
    t = table(PUSH, AGAIN, move={"results": [{"at_least": 7, "text": "Best."}, *MARKING]})
    t.move()
    t.ann.answer(reaction="Push")
    odds = t.ann.odds("answer", question=t.ann.question().id, reaction="Again")
    assert odds == {"7 or more": "1/2", "4 to 6": "1/2", "3 or less": "0"}
    t.face = 2
    t.ann.answer(reaction="Again")
    assert ([one.total for one in live_rolls(t)], t.count(), t.ann.asked()) == ([5], 1, [])


@pytest.mark.parametrize(("face", "modifier"), [(6, 0), (1, -4)])
def test_a_reroll_is_not_offered_if_it_could_not_be_better(face, modifier):
    t = table(AGAIN, face=face)
    t.move(modifier=modifier)
    assert t.ann.asked() == []


def test_a_reroll_and_a_bonus_die_use_real_dice():
    t = table(AGAIN, PUSH | {"add": "1d4"})
    t.gm.do("table_settings", real_dice=True)
    t.ann.do("own_dice", own_dice=True)
    t.move(faces="2")
    t.ann.answer(reaction="Again", faces="1")
    t.ann.answer(reaction="Push")
    t.ann.answer("Roll your dice", faces="4")
    assert ([one.total for one in live_rolls(t)], t.count()) == ([4, 6], 1)


def test_a_bonus_helps_a_roll_under_a_stat():
    results = [{"at_least": 0, "text": "Under.", "you": {"give": "Marked"}}, MARKING[1]]
    t = table(PUSH, face=3, move={"under": True, "results": results})
    t.move()
    t.ann.answer(reaction="Push")
    assert t.has("Marked")


def test_both_sides_of_an_opposed_roll_bid_until_they_pass():
    results = [{"at_least": 1, "text": "Won.", "you": {"give": "Marked"}}, MARKING[1]]
    t = table(PUSH, PUSH | {"offer": "Shove"}, move={"against": "roll", "resist": "Might", "results": results})
    t.move(target="Bo")
    t.ann.answer(reaction="Push")
    t.ben.answer(reaction="Push")
    t.ann.answer(reaction="Shove")
    t.ben.answer(reaction="")
    assert [one.total for one in live_rolls(t)] == [6, 4]
    assert (t.has("Marked"), t.count(), t.count(of="Bo")) == (True, 1, 2)


def test_a_reaction_can_replace_a_named_die():
    burn = {"on": "rolled", "offer": "Burn", "add": "@Luck-@act", "you": {"change": {"Luck": "-@Luck"}}}
    t = table(burn, face=5, rules=IRON, move={"dice": "", "results": HITS[:3]})
    t.adjust("Luck", 4)
    t.move(modifier=-2)
    t.ann.answer(reaction="Burn")
    assert ([(one.total, one.band) for one in live_rolls(t)], t.count()) == ([(7, "Strong")], 0)


@pytest.mark.parametrize("difficulty", [4, 40])
def test_being_asked_tells_nothing_about_a_hidden_difficulty(difficulty):
    t = table(PUSH, move={"against": "difficulty", "results": [MARKING[0] | {"at_least": 0}, MARKING[1]]})
    t.gm.do("call_move", move="Try", characters=["Ada"], difficulty=difficulty, hide_difficulty=True)
    t.ann.answer()
    assert t.ann.foretold(reaction="Push").startswith("The roll changes, which may or may not be enough")


def test_undo_gives_back_the_point_and_the_first_result():
    t = table(PUSH)
    t.move()
    t.ann.answer(reaction="Push")
    t.ann.do("undo")
    assert ([one.total for one in live_rolls(t)], t.count(), len(t.ann.asked())) == ([2], 3, 1)


@pytest.mark.parametrize(("order", "luck"), [("always", 2), ("never", 3)])
def test_a_standing_order_answers_until_it_is_taken_back(order, luck):
    t = table(PUSH)
    t.ann.do("set_reactions", order_1=order)
    t.move()
    assert (t.ann.asked(), t.count()) == ([], luck)
    t.ann.do("set_reactions", order_1="")
    t.move()
    assert t.ann.asked()


@pytest.mark.parametrize("game", GAMES)
def test_a_shield_reduces_harm_in_every_game(game):
    t = table(SHIELD, game=game, face=3)
    t.move("Ow", target="Bo")
    assert t.ben.foretold("about to take 3 harm", reaction="Shield").startswith("Bo takes 1 harm instead of 3")
    t.ben.answer(reaction="Shield")
    t.answer_all()
    assert (t.harm("Bo"), t.count(of="Bo")) == (1, 2)


def test_automatic_armor_comes_first_and_harm_that_is_stopped_triggers_nothing():
    armor = {"on": "harm", "add": "-@result/2", "needs": "not @target.Marked"}
    t = table(SHIELD, armor, {"on": "harmed", "you": {"give": "Marked"}})
    t.move("Ow", target="Bo")
    t.ben.answer("about to take 1 harm", reaction="Shield")
    assert (t.harm("Bo"), t.has("Marked", "Bo")) == (0, False)


@pytest.mark.parametrize(("reaction", "luck"), [("Shield", 3 - 1 + 1), ("", 3 + 3)])
def test_an_event_that_only_watches_for_harm_sees_what_the_reactions_leave(reaction, luck):
    t = table({"on": "harm", "needs": "@Harm = 0", "you": {"change": {"Luck": "@result"}}}, SHIELD)
    t.move("Ow", target="Bo")
    assert t.ben.choices("answer", "reaction", question=t.ben.question().id) == ["Take the harm", "Shield"]
    t.ben.answer(reaction=reaction)
    assert t.count(of="Bo") == luck


@pytest.mark.parametrize("game", GAMES)
def test_two_characters_who_return_harm_do_so_once_each(game):
    t = table({"on": "harm", "add": -1, "target": {"harm": 1}}, game=game, face=3)
    t.move("Ow", target="Bo")
    t.answer_all()
    assert t.harm("Bo") == 3 - 1 + 1
    assert t.harm("Ada") == 1 - 1


def test_a_deadline_takes_the_harm_unless_it_would_put_the_hero_out():
    t = table(SHIELD, rules={"down": "Out"}, traits=[{"name": "Out", "out": True}])
    for _ in range(2):
        t.move("Ow", target="Bo")
        t.ben.answer(default=True)
    t.move("Ow", target="Bo")
    assert "no default" in t.ben.refused("answer", question=t.ben.question().id, default=True).message
    assert (t.harm("Bo"), t.count(of="Bo")) == (6, 3)


def test_any_event_can_be_offered_and_have_a_cost():
    t = table({"on": "miss", "offer": "Sulk", "cost": {"Luck": 2}, "you": {"give": "Marked"}})
    t.move()
    t.ann.answer("can react", reaction="Sulk")
    t.move()
    assert (t.has("Marked"), t.count(), t.ann.asked()) == (True, 1, [])


def test_reactions_read_as_sentences():
    t = table(PUSH, AGAIN | {"to": "Try"}, {"on": "harm", "add": "-1d4"})
    assert next(row.text for row in t.ann.part("Ada", "Traits").rows if row.label == "Ready") == (
        "Push: After you roll, you may add 2 (costs 1 Luck). Again: After you roll Try, you may roll again "
        "(costs 1 Luck). When you are about to be harmed, reduce the harm by 1d4."
    )


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"on": "rolled", "offer": "Hm"}, "changes nothing"),
        (SHIELD | {"reroll": True}, "works only with"),
        ({"on": "miss", "add": 1}, "works only with"),
        (PUSH | {"to": "Ow"}, "is not rolled"),
        (PUSH | {"cost": {"Doom": 1}}, "secret counter"),
        ({"on": "roled", "add": 1}, "rolled"),
    ],
)
def test_a_faulty_reaction_is_refused_with_its_cause(event, message):
    t = table(counters=[{"name": "Doom", "secret": True}])
    assert message in t.refuses_pack(traits=[{"name": "Odd", "events": [event]}])


def test_a_fellowship_npc_can_react_to_the_gms_damage():
    t = table(SHIELD, game="fellowship")
    t.gm.do("damage", target=["Ogre"])
    t.gm.answer("Ogre is about to take 1 harm", reaction="Shield")
    assert t.harm("Ogre") == 0


def test_a_fellowship_hero_cannot_feast_while_harm_waits_for_their_reaction():
    t = table(SHIELD, game="fellowship", gear=[{"name": "Pie", "tags": ["Food"], "uses": 2}])
    t.gm.do("give", character="Ada", gear="Pie")
    t.gm.do("damage", target=["Ada"])
    assert "has already acted or been hit" in t.ann.refused("feast").message


def finish_the_overlord(*events, face, marks=()):
    """Ada pays the price of acting against a Queen who has the `events`, and rolls Finish Them at +1."""
    queen = {"name": "Queen", "role": "overlord", "stats": ["Armies", "Magic", "Dread"]}
    t = table(*events, game="fellowship", face=face, enemies=[queen])
    t.gm.do("add_enemy", enemy="Queen")
    if marks:
        t.gm.do("set_marks", character="Queen", marks=list(marks))
    t.gm.do("advantage", character="Ada", target="Queen", name="A gap")
    t.ann.do("finish_them", target="Queen", stat="Forceful")
    t.ann.answer("pays a price", price="setback", setback="My hat")
    return t


@pytest.mark.parametrize(("reaction", "marks"), [("Shield", 0), ("", 1)])
def test_the_overlord_can_react_to_a_strong_finish_them_which_costs_no_further_price(reaction, marks):
    t = finish_the_overlord(SHIELD, face=6)
    t.gm.answer("Queen is about to take 1 harm", reaction=reaction)
    assert t.harm("Queen") == marks
    assert t.waiting() == []


def test_an_overlord_with_every_stat_marked_knows_who_harmed_them():
    t = finish_the_overlord({"on": "harmed", "target": {"give": "Marked"}}, face=3, marks=["Armies", "Magic", "Dread"])
    assert t.character("Queen").status == "defeated"
    assert t.has("Marked", "Ada")
