"""One move leading to another."""

import pytest

from tableside.kit.homebrew.chains import MOST_IN_A_CHAIN
from tests.support.workbench import GAMES, Workbench, rolled_move

DAMAGE = {"name": "Damage", "held": True, "dice": "1d6", "no_stat": True}
DAMAGE |= {"results": [{"text": "Ouch.", "target": {"harm": "@result"}}]}


def hit(game="custom", **more):
    return rolled_move(
        game, results=[{"at_least": 4, "text": "Hit.", "you": {"then": "Damage"}, **more}, {"text": "No."}]
    )


@pytest.mark.parametrize("game", GAMES)
def test_a_hit_leads_to_damage_on_the_same_target_even_after_a_move_to_another_server(game):
    t = Workbench(game, moves=[hit(game), DAMAGE])
    t.move(target="Bo")
    t.move_house()
    assert "target" not in [one.name for one in t.ann.preview("answer", question=t.ann.question("Damage").id).fields]
    t.face = 1
    t.ann.answer("Ada: Damage")
    t.answer_all()
    assert t.harm("Bo") == 1


def test_the_next_move_waits_for_the_choices_of_the_first():
    fierce = {"name": "Fierce", "until": "roll", "bonuses": [{"on": "Damage", "add": 2}]}
    choices = [{"text": "Hard.", "you": {"give": "Fierce"}}, {"text": "Soft."}]
    t = Workbench("custom", moves=[hit(choices=choices), DAMAGE], traits=[fierce])
    t.move(target="Bo")
    assert t.ann.asked() == ["Ada: choose one"]
    t.ann.answer(choices=["Hard."])
    t.ann.answer(default=True)
    assert t.harm("Bo") == 5


def test_each_target_saves_without_waiting_for_the_others():
    t = Workbench("custom", moves=[{"name": "Blast", "targets": {"harm": 1, "then": "Try"}}])
    t.move("Blast", by="Ogre", targets=["Ada", "Bo"])
    t.ben.answer("Bo: Try")
    assert (t.ann.asked(), t.ben.asked(), t.harm()) == (["Ada: Try"], [], 1)


def test_someone_who_is_out_makes_a_death_move_that_no_deadline_can_make_for_them():
    breath = rolled_move("custom", "Last Breath", held=True, results=[{"text": "Gone.", "you": {"give": "Dead"}}])
    harm = {"name": "Harm", "most": 2, "everyone": True, "full": {"give": "Out", "then": "Last Breath"}}
    t = Workbench(
        "custom", moves=[breath], counters=[harm], traits=[{"name": one, "out": True} for one in ("Out", "Dead")]
    )
    t.gm.do("harm", character="Ada", amount=2)
    assert "no default" in t.ann.refused("answer", question=t.ann.question().id, default=True).message
    t.ann.answer("Last Breath")
    assert t.has("Dead")


def test_a_move_with_a_cost_can_be_skipped_and_one_that_cannot_be_paid_for_is_dropped():
    t = Workbench("custom", moves=[hit(), DAMAGE | {"cost": {"Luck": 2}}])
    for answer, luck in (({"default": True}, 3), ({}, 1)):
        t.move(target="Bo")
        t.ann.answer(**answer)
        assert t.count() == luck
    assert "Ada does not make the move Damage. Damage costs 2 Luck" in t.move(target="Bo")


def test_a_move_that_replaces_the_named_one_is_made_instead():
    better = {"name": "Smite", "requires": "Marked", "replaces": "Damage", "target": {"harm": 7}}
    t = Workbench("custom", moves=[hit(), DAMAGE, better])
    t.grant("Marked")
    t.move(target="Bo")
    assert t.harm("Bo") == 7


@pytest.mark.parametrize("then", [["Loop"], ["Loop", "Fork"]])
def test_a_chain_that_loops_ends_by_itself(then):
    moves = [{"name": name, "you": {"change": {"Tally": 1}, "then": then}} for name in ("Loop", "Fork")]
    t = Workbench("custom", moves=moves, counters=[{"name": "Tally", "everyone": True}])
    assert "already led to so many others" in t.move("Loop")
    assert (t.count("Tally"), t.opened().state.open) == (1 + MOST_IN_A_CHAIN * len(then), [])
