"""A pack's move has the same effects when its choice is made after the scene or the session has ended."""

import pytest

from tests.support.workbench import GAMES, Workbench, rolled_move

pytestmark = [pytest.mark.parametrize("period", ["scene", "session"]), pytest.mark.parametrize("game", GAMES)]


def table_with_a_choice(game, effects, **entries):
    """Return a table at which Ada has the move Shout, whose choice "Loud." has these effects."""
    shout = {
        "name": "Shout",
        "results": [{"text": "Pick.", "choices": [{"text": "Loud.", **effects}, {"text": "Low."}]}],
    }
    return Workbench(game, moves=[shout], **entries)


def test_the_movers_traits_still_count(game, period):
    effects = {"target": {"change": {"Luck": "1+2*@Aimed"}}}
    t = table_with_a_choice(game, effects, traits=[{"name": "Aimed", "until": period}])
    t.grant("Aimed")
    t.move("Shout", target="Bo")
    t.pass_time(period)
    t.ann.answer("choose", choices=["Loud."])
    assert t.count("Luck", "Bo") == 3 + 1 + 2
    assert not t.has("Aimed")


def test_the_targets_traits_still_count(game, period):
    effects = {"you": {"change": {"Luck": "1+2*@target.Dazed"}}}
    t = table_with_a_choice(game, effects, traits=[{"name": "Dazed", "until": period}])
    t.grant("Dazed", to="Bo")
    t.move("Shout", target="Bo")
    t.pass_time(period)
    t.ann.answer("choose", choices=["Loud."])
    assert t.count("Luck") == 3 + 1 + 2
    assert not t.has("Dazed", "Bo")


def test_a_trait_for_the_ended_period_stays_with_nobody(game, period):
    effects = {"party": {"give": ["Shaken", "Marked"]}}
    t = table_with_a_choice(game, effects, traits=[{"name": "Shaken", "until": period}])
    t.move("Shout")
    t.pass_time(period)
    t.ann.answer("choose", choices=["Loud."])
    assert not t.has("Shaken")
    assert not t.has("Shaken", "Bo")
    assert t.has("Marked", "Bo")


def test_a_trait_that_was_gained_since_is_kept(game, period):
    t = table_with_a_choice(game, {"party": {"give": "Shaken"}}, traits=[{"name": "Shaken", "until": period}])
    t.move("Shout")
    t.pass_time(period)
    t.grant("Shaken", to="Bo")
    t.ann.answer("choose", choices=["Loud."])
    assert t.has("Shaken", "Bo")


def test_a_counter_that_has_been_reset_since_is_left_alone(game, period):
    heat = {"name": "Heat", "everyone": True, "reset": period}
    t = table_with_a_choice(game, {"party": {"change": {"Heat": 2, "Luck": 1}}}, counters=[heat])
    t.move("Shout")
    t.pass_time(period)
    t.ann.answer("choose", choices=["Loud."])
    assert t.count("Heat") == 0
    assert t.count("Heat", "Bo") == 0
    assert t.count("Luck", "Bo") == 3 + 1


def test_no_use_is_taken_from_the_new_period(game, period):
    event = {"on": "harmed", "you": {"change": {"Luck": 1}}, "uses": {"per": period}}
    t = table_with_a_choice(game, {"party": {"harm": 1}}, traits=[{"name": "Stubborn", "events": [event]}])
    t.grant("Stubborn", to="Bo")
    t.move("Shout")
    t.pass_time(period)
    t.ann.answer("choose", choices=["Loud."])
    t.answer_all()
    assert t.count("Luck", "Bo") == 3 + 1
    assert not t.character("Bo").spent


def table_with_reactions(game, counter, *events):
    """Return a table at which everyone has some reactions, and Shout's choice leads to a move that needs a target."""
    hit = {"name": "Hit", "held": True, "targets": {"harm": 1}}
    shout = {
        "name": "Shout",
        "results": [{"text": "Pick.", "choices": [{"text": "Loud.", "you": {"then": "Hit"}}, {"text": "Low."}]}],
    }
    ready = {"name": "Ready", "everyone": True, "events": list(events)}
    return Workbench(game, moves=[rolled_move(game), shout, hit], counters=[counter], traits=[ready])


def test_a_target_who_is_picked_late_reacts_with_the_points_that_they_had(game, period):
    hold = {"name": "Hold", "heroes": True, "reset": period}
    t = table_with_reactions(game, hold, {"on": "harm", "offer": "Block", "cost": {"Hold": 1}, "add": -1})
    t.gm.do("adjust", character="Bo", counter="Hold", by=1)
    t.move("Shout")
    t.pass_time(period)
    t.gm.do("adjust", character="Bo", counter="Hold", by=2)
    t.ann.answer("choose", choices=["Loud."])
    t.ann.answer("Hit", targets=["Bo"])
    assert t.ben.preview("answer", question=t.ben.question("harm").id, reaction="Block").cost == ["1 Hold of 1"]
    assert "Bo is unharmed." in t.ben.answer("harm", reaction="Block")
    assert t.count("Hold", "Bo") == 2


def test_a_target_who_is_picked_late_cannot_react_with_points_from_afterwards(game, period):
    hold = {"name": "Hold", "heroes": True, "reset": period}
    t = table_with_reactions(game, hold, {"on": "harm", "offer": "Block", "cost": {"Hold": 1}, "add": -1})
    t.move("Shout")
    t.pass_time(period)
    t.gm.do("adjust", character="Bo", counter="Hold", by=2)
    t.ann.answer("choose", choices=["Loud."])
    t.ann.answer("Hit", targets=["Bo"])
    assert not any("about to take" in title for title in t.ben.asked())


def test_late_reactions_are_paid_from_the_clock_as_it_was_and_only_once(game, period):
    clock = {"name": "Pool", **({"of": "scene"} if period == "scene" else {"of": "table", "reset": "session"})}
    t = table_with_reactions(game, clock, {"on": "rolled", "offer": "Push", "cost": {"Pool": 1}, "add": 9})
    t.gm.do("adjust", counter="Pool", by=1)
    t.face = 1
    t.move()
    t.move(by="Bo")
    t.pass_time(period)
    assert len(t.ben.asked()) == 1
    t.gm.do("adjust", counter="Pool", by=3)
    t.ann.answer("can change the result", reaction="Push")
    assert t.ben.asked() == []
    assert t.world.find_counter(None, "Pool").value == 3
