"""Conditions, named dice, and numbers that a move asks for."""

from tests.properties.pack_keys.demos import register, shows
from tests.support.workbench import SIMPLE_RESULTS, rolled_move


@shows(Effects="needs")
def an_effect_waits_for_its_condition(bench):
    t = bench.table(moves=[{"name": "Act", "you": {"needs": "@Marked", "change": {"Luck": bench.n}}}])
    t.grant("Marked", to="Bo")
    t.move("Act")
    t.move("Act", by="Bo")
    assert [t.count(), t.count(of="Bo")] == [3, 3 + bench.n]


@shows(Choice="needs")
def a_choice_is_open_only_if_its_condition_is_met(bench):
    t = bench.table(moves=[{"name": "Act", "choices": [{"text": "This.", "needs": "@Marked"}, {"text": "That."}]}])
    assert t.ann.choices("own_move", "choices", move="Act") == ["That."]


@shows(Result="needs")
def a_result_with_a_condition_replaces_the_plain_one(bench):
    special = {"at_least": 4, "needs": "@Marked", "text": "Well.", "you": {"change": {"Luck": bench.n}}}
    t = bench.table(moves=[rolled_move(bench.game, results=[*SIMPLE_RESULTS, special])])
    t.grant("Marked", to="Bo")
    t.move()
    t.move(by="Bo")
    t.answer_all()
    assert [t.count(), t.count(of="Bo")] == [3, 3 + bench.n]


@shows(OwnMove="ask")
def a_move_asks_for_a_number(bench):
    t = bench.table(moves=[{"name": "Act", "ask": {"Extra": "0..@Luck"}, "you": {"change": {"Luck": "@Extra"}}}])
    t.move("Act", **{"ask.extra": bench.n})
    assert t.count() == 3 + bench.n


def named_dice_make_a_score(bench, kind):
    keys = {"rolls": {"act": "1d6", "foe": f"{bench.n}d10"}, "total": "count(@foe < @act) + 10"}
    move = {"name": "Try", "stat": "Might", "results": SIMPLE_RESULTS}
    t = bench.table(moves=[move], rules=keys) if kind == "Rules" else bench.table(moves=[move | keys])
    t.move()
    assert t.last_roll().score == bench.n + 10


for kind in ("OwnMove", "Rules"):
    register(named_dice_make_a_score, "custom", kind, **{kind: "rolls total"})


@shows("custom", OwnNumber="formula")
def a_number_follows_its_formula(bench):
    t = bench.table(numbers=[{"name": "Reach", "formula": f"@Art*{bench.n}"}])
    assert t.ann.value("Ada", "Reach") == 3 * bench.n
