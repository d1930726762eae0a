"""Reactions, moves that lead to others, and other people's rolls."""

from tests.properties.pack_keys.demos import shows
from tests.support.workbench import rolled_move


def _holding(**event):
    return [{"name": "Ready", "heroes": True, "events": [event]}]


@shows(Reaction="offer add cost to")
def a_reaction_is_offered_after_some_rolls_and_adds_to_them(bench):
    push = {"on": "rolled", "offer": "Push", "add": bench.n, "cost": {"Luck": 2}, "to": "Try"}
    t = bench.table(traits=_holding(**push), moves=[rolled_move(bench.game, "Other")])
    t.face = 1
    t.move("Other", by="Bo")
    assert not t.ben.asked()
    t.move()
    t.ann.answer("can change the result", reaction="Push")
    assert (t.last_roll().total, t.count()) == (2 + bench.n, 1)


@shows(Reaction="reroll")
def a_reaction_rolls_again(bench):
    t = bench.table(traits=_holding(on="rolled", offer="Again", reroll=True, add=1))
    t.face = 1
    t.move(modifier=1)
    t.face = 5
    t.ann.answer(reaction="Again")
    assert t.last_roll().total == 8


@shows(Effects="then")
def a_move_leads_to_another(bench):
    t = bench.table(
        moves=[{"name": "Act", "target": {"then": "Gain"}}, {"name": "Gain", "you": {"change": {"Luck": bench.n}}}]
    )
    t.move("Act", target="Bo")
    assert [t.count(), t.count(of="Bo")] == [3, 3 + bench.n]


@shows(Bonus="whose")
def a_bonus_can_be_for_allies(bench):
    t = bench.table(traits=[{"name": "Banner", "bonuses": [{"on": "any", "whose": "allies", "add": bench.n}]}])
    t.grant("Banner", to="Bo")
    assert [t.total(), t.total(by="Bo")] == [4 + bench.n, 4]


@shows(OwnMove="group")
def a_group_takes_its_best_roll(bench):
    results = [{"at_least": 4, "text": "So.", "you": {"give": "Marked"}}, {"text": "No."}]
    t = bench.table(moves=[rolled_move(bench.game, group="best", results=results)])
    t.move(group=["Bo"], modifier=-1)
    t.ben.answer()
    assert t.has("Marked")


@shows(Reaction="one_of")
def only_one_of_some_reactions_can_be_used(bench):
    events = [{"on": "rolled", "offer": name, "add": 1, "one_of": "trick"} for name in ("Push", "Pull")]
    t = bench.table(traits=[{"name": "Ready", "heroes": True, "events": events}])
    t.face = 1
    t.move()
    assert not t.ann.asked()
    t.move(modifier=1)
    t.ann.answer("can change the result", reaction="Pull")
    assert t.last_roll().total == 4


@shows(Bonus="one_of")
def only_one_of_some_boxes_can_be_ticked(bench):
    bonuses = [{"on": "any", "when": name, "add": bench.n, "one_of": "trick"} for name in ("Push", "Pull")]
    t = bench.table(traits=[{"name": "Ready", "heroes": True, "bonuses": bonuses}])
    assert "together with “Push”" in t.ann.refused("own_move", move="Try", bonuses=["Pull", "Push"]).message
    assert t.total(bonuses=["Pull"]) == 4 + bench.n


@shows(Reaction="used_by")
def a_reaction_can_be_for_others(bench):
    push = {"on": "rolled", "offer": "Push", "add": bench.n, "cost": {"Luck": 1}, "used_by": "allies"}
    t = bench.table(traits=[{"name": "Banner", "events": [push]}])
    t.grant("Banner", to="Bo")
    t.face = 1
    t.move()
    t.ann.answer("can change the result", reaction="Push")
    assert t.last_roll().total == 2 + bench.n
    assert [t.count(), t.count(of="Bo")] == [2, 3]


@shows(Reaction="whose")
def a_reaction_can_be_to_an_allys_roll(bench):
    aid = {"on": "rolled", "whose": "allies", "offer": "Aid", "add": bench.n, "cost": {"Luck": 1}}
    t = bench.table(traits=_holding(**aid))
    t.face = 1
    t.move()
    t.ben.answer("Bo can change Ada’s result", reaction="Aid")
    assert t.last_roll().total == 2 + bench.n
    assert [t.count(), t.count(of="Bo")] == [3, 2]


@shows(Reaction="instead")
def an_ally_can_take_the_harm(bench):
    events = [{"on": "harm", "whose": "allies", "instead": True}, {"on": "harm", "you": {"give": "Marked"}}]
    t = bench.table(
        traits=[{"name": "Ready", "heroes": True, "events": events}], moves=[{"name": "Ow", "you": {"harm": 1}}]
    )
    t.move("Ow")
    assert [t.has("Marked"), t.has("Marked", "Bo")] == [False, True]
