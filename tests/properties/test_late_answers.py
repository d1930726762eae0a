"""An answer gives the same result however many turns or scenes pass before it.

Whenever questions are open, the game is forked: one fork answers and then lets time pass, and the other waits.
"""

from random import Random

from tableside.engine import runner, views
from tableside.engine.encoding import to_plain
from tableside.engine.errors import Refusal
from tableside.engine.play import Play
from tableside.engine.throws import Thrower
from tests.properties.walk import Walk, in_every_game
from tests.support.random_play import Filler

PASSAGES = {
    "turns": [("end_turn", {})] * 8,
    "a scene": [("scene", {"title": "Later"})],
    "an ending": [("end_scene", {}), ("session", {}), ("scene", {"title": "Later"}), ("story", {})],
}


class Telling(Play):
    """Leaves out of the log what the table says on its own account, once the open actions have run."""

    def say(self, text, **options):
        # A new Story gives a Compel's point back unsaid, with all the rest. The sheets are compared for that.
        is_refund = text.endswith("their Compel was not taken.")
        if self.action.id and not (is_refund or text.startswith(("Back in", "Answered"))):
            super().say(text, **options)

    def as_told(self):
        return [(one.roll.label, one.roll.total, one.roll.verdict) if one.roll else one.text for one in self.lines]


class Fork:
    """A copy of a table's game, played by its GM."""

    def __init__(self, table):
        self.sitting = table.sitting(table.desk.member("s1"), table.game.load(table.stored_state))
        for action in self.sitting.state.open:
            action.back_in = ""
        if turns := getattr(self.sitting.world, "turns", None):
            turns.untold = []

    def _play(self, dice):
        self.sitting.seq += 1
        return Telling(self.sitting, Thrower(dice))

    def preview(self, _, /, question, **args):
        return views.preview_answer(self.sitting, *runner.find_question(self.sitting, question), args, "preview")

    def let_pass(self, commands):
        for id, args in commands:
            if (action := self.sitting.game.actions.get(id)) and not views.listed_action(self.sitting, action).why_not:
                play = self._play(None)
                runner.act(play, action, args)

    def settle(self, answers, seed):
        """Answer everything, with the given answers or else new ones, which it adds. Gives what was told."""
        # Whatever is made from here on has the same id in both forks.
        self.sitting.world.last_id += 1000 - self.sitting.world.last_id % 1000
        told, dice, filler = [], Random(seed).randint, Filler(Random(seed))
        for number in range(30):
            if not self.sitting.state.open:
                break
            question = self.sitting.state.open[0].question
            if number == len(answers):
                answers.append(filler.acceptable_answer(self, question))
                shown = self.preview(None, **answers[-1])
                answers[-1] |= {one.name: one.value for one in shown.fields if one.value is not None}
            play = self._play(dice)
            args = {name: value for name, value in answers[number].items() if name != "question"}
            try:
                runner.answer(play, *runner.find_question(self.sitting, question), args)
            except Refusal as refusal:
                return [*told, f"Refused: {refusal}"]
            told += play.as_told()
        return told

    def characters(self):
        """Each fact on each sheet, less where they stand, and marks that only count log entries."""
        return {
            (one["name"], key): value
            for one in to_plain(self.sitting.world.characters)
            for key, value in one.items()
            if key not in ("zone", "compelled_at")
        }


def is_fighting(world):
    return getattr(world, "turns", None) is not None


@in_every_game("fellowship fate_dice")
def test_an_answer_does_the_same_late_as_at_once(game, seed):
    walk, forked = Walk(game, seed), set()
    for number, command in enumerate(walk):
        walk.send(*command)
        table = walk.table.opened()
        questions = tuple(action.question for action in table.state.open)
        if questions and questions not in forked and not any(action.outlived for action in table.state.open):
            forked.add(questions)
            for name, passage in PASSAGES.items():
                prompt, late, answers = Fork(table), Fork(table), []
                expected = prompt.settle(answers, number)
                if is_fighting(table.state.world) and not is_fighting(prompt.sitting.world):
                    # One answer has ended the fight under the others, which it cannot do once that is over.
                    break
                prompt.let_pass(passage), late.let_pass(passage)
                told = late.settle(answers, number)
                # A clock that has started again is left alone, and so is all that would have followed from it.
                if any("started again since" in line for line in told):
                    continue
                assert told == expected, name
                if name != "turns" and not prompt.sitting.state.open:
                    assert late.characters() == prompt.characters(), name
    assert forked
