"""An answer gives the same result however many turns or scenes pass before it.

Whenever questions are open, the game is forked: one fork answers and then lets time pass, and the other waits.
"""

from collections import Counter

from tests.properties.forks import Fork

PASSAGES = {
    "turns": [("end_turn", {})] * 8,
    "a scene": [("scene", {"title": "Later"})],
    "an ending": [("end_scene", {}), ("session", {}), ("scene", {"title": "Later"}), ("story", {})],
}


def is_fighting(world):
    return getattr(world, "turns", None) is not None


class LateAnswers:
    """Compares a late answer with a prompt one, and counts how often there was really something to compare."""

    def __init__(self, table):
        self.table, self.forked = table, set()
        self.compared, self.excused = Counter(), Counter()

    def check_open_questions(self, seed):
        table = self.table.opened()
        questions = tuple(action.question for action in table.state.open)
        if questions and questions not in self.forked and not any(action.outlived for action in table.state.open):
            self.forked.add(questions)
            for passage in PASSAGES:
                self._compare(table, passage, seed)

    def _compare(self, table, passage, seed):
        prompt, late, answers = Fork(table), Fork(table), []
        if not late.let_pass(PASSAGES[passage]):
            # No time of this kind can pass here, as with turns outside a fight.
            return
        expected = prompt.settle(answers, seed)
        if is_fighting(table.state.world) and not is_fighting(prompt.context.world):
            self.excused["one answer ended the fight under the others"] += 1
            return
        prompt.let_pass(PASSAGES[passage])
        told = late.settle(answers, seed)
        if passage == "an ending":
            # A new Story has given every tag back already, and says nothing of it. The sheets are compared for that.
            expected = [line for line in expected if not str(line).startswith("Given back: “")]
        # A clock that has started again is left alone, and so is all that would have followed from it.
        restarts = [at for at, line in enumerate(told) if "started again since" in line]
        if restarts:
            assert told[: restarts[0]] == expected[: restarts[0]], passage
            self.compared["until a clock that started again"] += restarts[0] > 0
            self.excused["a clock started again before anything was told"] += restarts[0] == 0
            return
        assert told == expected, passage
        if passage != "turns" and not prompt.context.state.open:
            assert late.characters() == prompt.characters(), passage
        # Two refusals are equal too, but they show nothing.
        if told and not str(told[-1]).startswith("Refused: "):
            self.compared[passage] += 1

    def assert_enough_was_checked(self):
        assert self.compared["a scene"], "No answer was compared across a change of scene."
        assert self.compared["an ending"], "No answer was compared across the end of a session."
        assert self.compared.total() > 2 * self.excused.total(), self.excused
