"""Every question of the built-in games says in its own words what an answer will do."""

import pytest

from tableside.engine import views
from tests.properties.walk import GAMES, Walk, in_every_game


def outcomes_in(walk):
    for seat, action, args in walk:
        for question in seat.view().questions:
            for shown in (question.form, walk.filler.fill(seat, "answer", {"question": question.id})[1]):
                if not shown.problems:
                    assert shown.outcome.endswith("."), f"“{shown.title}” says {shown.outcome!r}."
                    assert ".." not in shown.outcome
                    yield shown.outcome
        walk.send(seat, action, args)


@in_every_game("moonlands fate_dice")
def test_a_sound_answer_says_what_it_will_do(game, seed, monkeypatch):
    # The fallback is for plug-ins, and would hide a question that says nothing.
    monkeypatch.setattr(views, "_recap", lambda shown: "")
    assert len(set(outcomes_in(Walk(game, seed)))) > 1


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_a_built_in_game_has_many_outcomes(game, monkeypatch):
    monkeypatch.setattr(views, "_recap", lambda shown: "")
    outcomes = [outcome for seed in range(2) for outcome in outcomes_in(Walk(game, seed))]
    assert len(set(outcomes)) > 4
