"""Copies of a table's game, in which a property can try answers without changing the table."""

from collections import Counter
from random import Random

from msgspec import structs

from tableside.engine import runner, views
from tableside.engine.encoding import to_plain
from tableside.engine.errors import Refusal
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step
from tableside.engine.throws import DiceRoller
from tableside.kit.homebrew.events import TriggerEvent
from tableside.kit.homebrew.naming import NameCopy
from tests.support.random_play import Filler


class Telling(Play):
    """Leaves out of the log what the table says on its own account, once the open actions have run.

    That includes what traits do when a scene or a session begins, which rightly waits for their holder's late answer
    and so is told in another place. The sheets are compared for that, and so is how often each was triggered.
    """

    beginnings = frozenset()
    triggered: Counter

    def start(self, title, steps, **options):
        super().start(title, steps, **options)
        if any(isinstance(step, TriggerEvent) and step.event in ("scene", "session") for step in steps):
            self.beginnings |= {self.context.state.open[-1].id}
            self.triggered.update((step.character, step.event) for step in steps)

    def say(self, text, **options):
        # A new Story gives a Compel's point back unsaid, with all the rest. The sheets are compared for that.
        is_refund = text.endswith("their Compel was not accepted.")
        if (
            self.action.id
            and self.action.id not in self.beginnings
            and not (is_refund or text.startswith(("Back in", "Answered")))
        ):
            super().say(text, **options)

    def as_told(self):
        return [(one.roll.label, one.roll.total, one.roll.verdict) if one.roll else one.text for one in self.lines]


class Waiting(Step):
    """A question that is never answered."""

    characters: list[str]

    def ask(self, world):
        return Ask(title="Waiting")

    def answer(self, form):
        form.done()
        return [self]

    def involves(self):
        return self.characters


class Fork:
    """A copy of a table's game, played by its GM."""

    def __init__(self, table):
        self.context = table.context(table.meta.member("s1"), table.game.load(table.stored_state))
        self.triggered = Counter()
        for action in self.context.state.open:
            action.back_in = ""
        if turns := getattr(self.context.world, "turns", None):
            turns.untold = []

    def _play(self, dice):
        self.context.seq += 1
        play = Telling(self.context, DiceRoller(dice))
        play.triggered = self.triggered
        return play

    def reader(self):
        """A fork previews its own answers, so that a `Filler` can use it as a seat."""
        return self

    def preview(self, action, args):
        args = dict(args)
        question = runner.find_question(self.context, args.pop("question"))
        return views.preview_answer(self.context, *question, args, "preview")

    def answer(self, question, args, dice):
        """Answer a question, and return the play, which holds the lines that were told. Raises `Refusal`."""
        play = self._play(dice)
        args = {name: value for name, value in args.items() if name not in ("question", "words")}
        runner.answer(play, *runner.find_question(self.context, question), args)
        return play

    def put_off_endings(self):
        """Keep whoever is in an earlier scene there after they answer, so that only the answer changes their sheet."""
        for action in [one for one in self.context.state.open if one.outlived]:
            waiting = structs.replace(action, id=f"{action.id} again", question=f"{action.question} again")
            waiting.steps = [Waiting(action.involved())]
            self.context.state.open.append(waiting)

    def let_pass(self, commands, thread):
        """Take each of the commands that is available in a thread's scene, and return how many were."""
        taken = 0
        for id, args in commands:
            self.context.world.switch_scene(thread)
            if (action := self.context.game.actions.get(id)) and not views.listed_action(self.context, action).why_not:
                runner.act(self._play(None), action, args)
                taken += 1
        return taken

    def settle(self, answers, seed):
        """Answer everything, with the given answers or else new ones, which it adds. Gives what was told."""
        # Whatever is made from here on has the same id in both forks.
        self.context.world.last_id += 1000 - self.context.world.last_id % 1000
        told, dice, filler = [], Random(seed).randint, Filler(Random(seed))
        for number in range(30):
            self._leave_passing_copies_unnamed()
            if not self.context.state.open:
                break
            question = self.context.state.open[0].question
            if number == len(answers):
                answers.append(filler.acceptable_answer(self, question))
                shown = self.preview("answer", answers[-1])
                answers[-1] |= {one.name: one.value for one in shown.fields if one.value is not None}
            try:
                told += self.answer(question, answers[number], dice).as_told()
            except Refusal as refusal:
                return [*told, f"Refused: {refusal}"]
        return told

    def _leave_passing_copies_unnamed(self):
        """Drop each question that names a temporary copy.

        By the rules such a copy ends with its scene. Its name changes no rule, so the scene's end does not wait for it,
        and there is then nothing left to name.
        """
        world, state = self.context.world, self.context.state
        passing = {copy.id for one in world.everyone() for copy in one.named if copy.trait and copy.trait.until}
        naming = [one for one in state.open if isinstance(one.steps[0], NameCopy) and one.steps[0].copy in passing]
        state.open = [one for one in state.open if one not in naming]

    def characters(self):
        """Each fact on each sheet, less where they stand, and marks that only count log entries."""
        return {
            (one["id"], one["name"], key): value
            for one in to_plain(list(self.context.world.everyone()))
            for key, value in one.items()
            if key not in ("zone", "compelled_at")
        }
