"""Every question of the built-in games says in its own words what an answer will do."""

import pytest

from tableside.engine import views
from tests.properties.walk import Walk


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands"])
def test_a_sound_answer_says_what_it_will_do(game, seed, monkeypatch):
    # The fallback is for plug-ins, and would hide a question that says nothing.
    monkeypatch.setattr(views, "_recap", lambda shown: "")
    walk, outcomes = Walk(game, seed), set()
    for seat, action, args in walk:
        for question in seat.view().questions:
            given = {"question": question.id}
            for shown in (question.form, walk.filler.fill(seat, "answer", given)[1]):
                if not shown.problems:
                    assert shown.outcome.endswith("."), f"“{shown.title}” says {shown.outcome!r}."
                    assert ".." not in shown.outcome
                    outcomes.add(shown.outcome)
        walk.send(seat, action, args)
    assert len(outcomes) > 2
