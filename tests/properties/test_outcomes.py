"""Every question of the built-in games says in its own words what an answer will do."""

import pytest

from tableside.engine import views
from tests.properties.walk import Walk


def outcomes_in(walk):
    for seat, action, args in walk:
        for question in seat.view().questions:
            for shown in (question.form, walk.filler.fill(seat, "answer", {"question": question.id})[1]):
                if not shown.problems:
                    assert shown.outcome.endswith("."), f"“{shown.title}” says {shown.outcome!r}."
                    assert ".." not in shown.outcome
                    yield shown.outcome
        walk.send(seat, action, args)


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands"])
def test_a_sound_answer_says_what_it_will_do(game, monkeypatch):
    # The fallback is for plug-ins, and would hide a question that says nothing.
    monkeypatch.setattr(views, "_recap", lambda shown: "")
    outcomes = [outcome for seed in range(2) for outcome in outcomes_in(Walk(game, seed))]
    assert len(set(outcomes)) > 4
