"""An answer gives the same result however many turns or scenes pass before it.

Whenever questions are open, the game is forked: one fork answers and then lets time pass, and the other waits.
"""

import re
from collections import Counter

from tests.properties.forks import Fork

PASSAGES = {
    "turns": [("end_turn", {})] * 8,
    "a scene": [("scene", {"title": "Later"})],
    "an ending": [("end_scene", {}), ("session", {}), ("scene", {"title": "Later"}), ("story", {})],
}
KEPT_BUSY = r"The Advantage over .+ is lost: .+ keeps them busy.*"


def is_fighting(world, thread):
    with world.in_scene(thread):
        return getattr(world, "turns", None) is not None


def without(lines, pattern):
    return [line for line in lines if not re.fullmatch(pattern, str(line))]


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
        thread = table.state.open[0].thread
        if not late.let_pass(PASSAGES[passage], thread):
            # No time of this kind can pass here, as with turns outside a fight.
            return
        expected = prompt.settle(answers, seed)
        if is_fighting(table.state.world, thread) and not is_fighting(prompt.context.world, thread):
            self.excused["one answer ended the fight under the others"] += 1
            return
        prompt.let_pass(PASSAGES[passage], thread)
        told = late.settle(answers, seed)
        if passage == "an ending":
            # A new Story has given every tag back already, and says nothing of it. The sheets are compared for that.
            expected = without(expected, "Given back: “.*")
        if passage != "turns":
            # A friend who is taken along late has stopped keeping anyone busy already, because the scene has ended.
            expected, told = (without(lines, KEPT_BUSY) for lines in (expected, told))
        # A counter that has started again is left alone, and so is all that would have followed from it.
        restarts = [at for at, line in enumerate(told) if "has been reset since" in line]
        if restarts:
            assert told[: restarts[0]] == expected[: restarts[0]], passage
            self.compared["until a counter that started again"] += restarts[0] > 0
            self.excused["a counter started again before anything was told"] += restarts[0] == 0
            return
        assert told == expected, passage
        if passage != "turns" and not prompt.context.state.open:
            assert late.characters() == prompt.characters(), passage
            assert late.triggered == prompt.triggered, passage
        # Two refusals are equal too, but they show nothing.
        if told and not str(told[-1]).startswith("Refused: "):
            self.compared[passage] += 1

    def has_checked_enough(self):
        """Whether answers were compared across a scene and across a session, and most were not excused."""
        is_mostly_compared = self.compared.total() > 2 * self.excused.total()
        return self.compared["a scene"] and self.compared["an ending"] and is_mostly_compared
