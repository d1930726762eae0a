"""Conditions on effects, choices and results, and numbers that a move asks for."""

import pytest

from tests.support.workbench import GAMES, Workbench, rolled_move

LUCKY = "@Luck >= 3"
DOOM = {"name": "Doom", "most": 9, "everyone": True, "secret": True}


@pytest.mark.parametrize("game", GAMES)
def test_a_condition_on_several_targets_is_tested_for_each_and_a_clock_still_moves_once(game):
    sweep = {"needs": "@target.Marked and not @Marked", "change": {"Luck": 1, "Alarm": 1}}
    t = Workbench(game, moves=[{"name": "Sweep", "targets": sweep}], counters=[{"name": "Alarm", "of": "table"}])
    t.grant("Marked", to="Ogre")
    t.move("Sweep", targets=["Bo", "Ogre"])
    assert [t.count("Luck", "Bo"), t.count("Luck", "Ogre"), t.count("Alarm")] == [3, 4, 1]


def test_an_effects_condition_can_use_the_result_and_sees_the_cost_as_paid():
    you = {"needs": "@result = 4 and @Luck = 2", "give": "Marked"}
    t = Workbench("custom", moves=[rolled_move("custom", cost={"Luck": 1}, results=[{"text": "So.", "you": you}])])
    t.move()
    t.move(by="Bo", modifier=1)
    assert [t.has("Marked"), t.has("Marked", "Bo")] == [True, False]


def choosing(*needs, **more):
    choices = [{"text": f"Way {at}.", "needs": one, "you": {"change": {"Luck": at}}} for at, one in enumerate(needs, 1)]
    return [rolled_move("custom", results=[{"text": "So.", "choices": choices, **more}])]


def test_a_closed_choice_is_shown_with_its_reason_and_cannot_be_picked():
    t = Workbench("custom", moves=choosing("", "", "@Marked"))
    t.move()
    question = t.opened().state.open[0].question
    field = t.ann.field("answer", "choices", question=question)
    assert [one.why_not for one in field.choices] == [None, None, "Only if you have Marked."]
    assert "Marked" in t.ann.refused("answer", question=question, choices=["Way 3."]).message


@pytest.mark.parametrize(("needs", "gain"), [(["@Marked", LUCKY, "@Marked"], 2), (["@Marked"] * 3, 0)])
def test_nobody_is_asked_when_too_few_choices_are_open(needs, gain):
    t = Workbench("custom", moves=choosing(*needs, pick=2))
    t.move()
    assert (t.opened().state.open, t.count()) == ([], 3 + gain)


@pytest.mark.parametrize("doom", [0, 1])
def test_a_choice_with_a_secret_condition_looks_open_and_works_only_if_it_is_met(doom):
    t = Workbench("custom", moves=choosing("", "@Doom > 0"), counters=[DOOM | {"start": doom}])
    t.move()
    question = t.opened().state.open[0].question
    assert "Doom" not in str(t.ann.preview("answer", question=question))
    t.ann.do("answer", question=question, choices=["Way 2."])
    assert t.count() == 3 + 2 * doom
    assert t.ann.refused("undo")


@pytest.mark.parametrize("game", GAMES)
def test_a_result_with_a_condition_stands_in_for_the_plain_one_and_the_odds_say_so(game):
    special = {"at_least": 4, "needs": "@Marked and @result >= 6", "text": "Well.", "you": {"change": {"Luck": 2}}}
    t = Workbench(game, moves=[rolled_move(game, results=[*rolled_move(game)["results"], special])])
    assert t.ann.odds("own_move", move="Try") == {"4 or more": "2/3", "3 or less": "1/3"}
    t.grant("Marked")
    assert t.ann.odds("own_move", move="Try") == {"4 or more, special": "1/3", "4 or more": "1/3", "3 or less": "1/3"}
    t.face = 5
    t.move()
    t.answer_all()
    assert (t.last_roll().tone, t.count()) == ("good", 5)


def test_players_get_no_odds_for_a_result_with_a_secret_condition():
    results = [*rolled_move("custom")["results"], {"needs": "@Doom > 0", "text": "Worse."}]
    t = Workbench("custom", moves=[rolled_move("custom", results=results)], counters=[DOOM])
    shown = t.ann.preview("own_move", move="Try")
    assert not shown.odds
    assert "Doom" not in str(shown)
    assert "3 or less, if a hidden condition is met: Worse." in str(shown)


def carouse(**more):
    return rolled_move("custom", "Carouse", ask={"Extra": "0..@Luck"}, cost={"Luck": "@Extra"}, **more)


def test_an_asked_number_changes_the_odds_the_cost_and_the_effects():
    results = [{"at_least": 6, "text": "Fun.", "you": {"harm": "@Extra*2"}}, {"text": "Dull."}]
    t = Workbench("custom", moves=[carouse(dice="1d6+@Extra", results=results)])
    assert t.ann.odds("own_move", move="Carouse")["6 or more"] == "1/3"
    assert t.ann.odds("own_move", move="Carouse", **{"ask.extra": 2})["6 or more"] == "2/3"
    assert "0 to 3" in t.ann.refused("own_move", move="Carouse", **{"ask.extra": 4}).message
    t.move("Carouse", **{"ask.extra": 2})
    assert (t.last_roll().total, t.count(), t.harm()) == (6, 1, 4)


def test_a_move_whose_range_is_empty_cannot_be_made():
    t = Workbench("custom", moves=[{"name": "Bribe", "ask": {"Coins": "4..@Luck"}}])
    assert "from 4 to Luck" in t.ann.refused("own_move", move="Bribe", character="Ada").message


def test_conditions_and_asked_numbers_read_as_sentences_for_players():
    choices = [{"text": "Run."}, {"text": "Shoot.", "needs": "@Luck > 0"}]
    you = {"needs": "not @Marked", "harm": "@Extra"}
    t = Workbench("custom", moves=[carouse(you=you, choices=choices)], counters=[DOOM])
    row = next(row for row in t.ann.part("Ada", "Moves").rows if row.label == "Carouse")
    for words in (
        "Choose Extra, from 0 to Luck.",
        "Costs Luck equal to Extra.",
        "Whatever you roll, if you do not have Marked, you take harm equal to Extra.",
        "(2) Only if Luck is more than 0: Shoot.",
    ):
        assert words in row.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"you": {"needs": LUCKY}}, "there are no effects"),
        ({"you": {"needs": "@Lcuk > 1", "harm": 1}}, "Luck"),
        ({"you": {"needs": "@result > 1", "harm": 1}}, "only in the effects that follow a roll"),
        ({"choices": [{"text": "A."}, {"text": "B.", "needs": "Luck"}]}, "as in @Luck"),
        ({"ask": {"Extra": "0-3"}}, "two dots"),
        ({"ask": {"Extra": "0..1d6"}}, "cannot contain dice"),
        ({"ask": {"Luck": "0..3"}}, "already means something else"),
        ({"ask": {"Extra": "0..@Doom"}}, "secret counter"),
        ({"ask": {"Extra": "0..@Extra"}}, "asked for before it"),
        ({"ask": {"Extra": "0..3"}, "needs": "@Extra > 0"}, "Put the limit in its range"),
        ({"ask": {"Extra": "0..3"}, "you": {"harm": "@Extar"}}, "Extra"),
        ({"cost": {"Luck": "1d6"}}, "a cost cannot contain dice"),
        ({"needs": "@Luck > 1 or " * 20 + "@Marked"}, "200 characters"),
    ],
)
def test_a_faulty_condition_or_range_is_refused_with_its_cause(keys, message):
    assert message in Workbench("custom", counters=[DOOM]).refuses_pack(moves=[{"name": "Odd", **keys}])


@pytest.mark.parametrize(("others", "left"), [([], 7 + 4 - 9), ([{"name": "Excess", "start": 5, "heroes": True}], 5)])
def test_a_full_counter_knows_its_excess_unless_the_game_has_its_own(others, left):
    heat = {"name": "Heat", "most": 9, "start": 7, "heroes": True, "full": {"change": {"Heat": "@excess-9"}}}
    t = Workbench("custom", counters=[heat, *others], moves=[{"name": "Riot", "you": {"change": {"Heat": 4}}}])
    t.move("Riot")
    assert t.count("Heat") == left


def test_a_counters_size_cannot_use_its_excess():
    assert "only in `full`" in Workbench("custom").refuses_pack(counters=[{"name": "Heat", "most": "@excess"}])
