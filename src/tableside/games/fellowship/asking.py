"""The Moves Look Closely and Speak Softly, which let a hero ask questions from a fixed list.

The roll decides whether the hero asks three questions, two or one. An answer can later be turned into an Advantage.
"""

from collections.abc import Sequence
from typing import Literal

from tableside.engine.actions import action
from tableside.engine.errors import Missing
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Outcome
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import counted, sentence
from tableside.games.fellowship.characters import Answer, Target
from tableside.games.fellowship.content_types import MOVES
from tableside.games.fellowship.move_wording import BLANK, MISS, STRONG, WEAK, wording_of
from tableside.games.fellowship.rolling import AttemptStep, read_attempt, read_hero, record_move
from tableside.games.fellowship.state import Campaign
from tableside.games.fellowship.targets import read_listener, read_target, who_answers_for

Inquiry = Literal["look_closely", "speak_softly"]
# The value that is sent for each of a Move's questions, in order. A table's further questions are numbered.
QUESTION_KEYS: dict[Inquiry, tuple[str, ...]] = {
    "look_closely": ("scene", "hidden", "thing", "someone", "act"),
    "speak_softly": ("about", "doing", "beware", "want", "advice"),
}
KEPT_ANSWERS = 12


def _questions_of(world: Campaign, move: Inquiry) -> dict[str, str]:
    """Return the Move's questions in the table's wording, keyed by the value that the form sends."""
    keys, questions = QUESTION_KEYS[move], wording_of(world.library, MOVES[move]).questions
    return {keys[at] if at < len(keys) else f"question_{at + 1}": question for at, question in enumerate(questions)}


class PickQuestions(Step[Campaign], tag="fellowship.pick_questions"):
    """Asks a hero to pick `count` of the Move's questions, and to fill in any blanks in them."""

    hero: str
    move: Inquiry
    target: Target
    count: int

    def ask(self, world: Campaign) -> Ask:
        """Ask the hero's player. The default prefers questions with no blank, and fills any with the target's name."""
        questions = _questions_of(world, self.move)
        picked = sorted(questions, key=lambda key: bool(BLANK.search(questions[key])))[: self.count]
        blanks = {f"fill_{key}": self.target.name for key in picked if BLANK.search(questions[key])}
        title = f"{world.hero(self.hero).name} asks {counted(self.count, 'question')}"
        return Ask(title=title, who=[self.hero], default={"questions": picked, **blanks}, rule="Moves")

    def _fill_in(self, form: Form[Campaign], key: str, question: str) -> str:
        """Ask for the words that go in a question's blank, if it has one, and return the whole question.

        A blank that is left empty gets the target's name, except in the question "act", where it must be filled in.
        """
        if not BLANK.search(question):
            return question
        if key == "act":
            words = form.text(f"fill_{key}", question, help="Fill in the blank.")
        else:
            hint = f"Fill in the blank, or leave it empty to ask about {self.target.name}."
            words = form.text(f"fill_{key}", question, required=False, help=hint) or self.target.name
        return BLANK.sub(lambda _: words, question)

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read the chosen questions and their blanks, log them, and return the step that asks for the answers."""
        questions = _questions_of(form.world, self.move)
        picked = form.picks(
            "questions",
            f"Pick {self.count}",
            questions,
            least=self.count,
            most=self.count,
            called=questions.__getitem__,
        )
        asked = [self._fill_in(form, key, questions[key]) for key in picked]
        form.button = "Ask"
        whom = form.world.name_of(self.target) if who_answers_for(form.world, self.target) else "the GM"
        these = "this question" if self.count == 1 else "these questions"
        form.will(f"{form.world.hero(self.hero).name} asks {whom} {these}")
        play = form.done()
        play.say(f"{play.world.hero(self.hero).name} asks: {' '.join(asked)}", role="asked")
        return [GiveAnswers(self.hero, self.move, self.target, asked, [""] * len(asked))]


class GiveAnswers(Step[Campaign], tag="fellowship.give_answers"):
    """Asks the GM, or the targeted hero's player, to answer a hero's questions.

    For Look Closely, other players may suggest answers while the question stays open.
    """

    hero: str
    move: Inquiry
    target: Target
    questions: list[str]
    # For each question, the latest answer that another player has suggested, or "".
    suggested: list[str]

    def ask(self, world: Campaign) -> Ask:
        """Ask the target's player if the target is a hero, or else the GM.

        For Look Closely, the other living heroes in this scene may respond too, with suggestions.
        """
        others = [one.id for one in world.living() if one.id != self.hero and self.move == "look_closely"]
        title = f"Answer {world.hero(self.hero).name}’s questions from {MOVES[self.move]}"
        return Ask(title=title, who=who_answers_for(world, self.target), others=others, rule="Moves")

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read either the final answers, from the GM or the target's player, or another player's suggestions.

        Final answers are logged. Unless the scene has ended, they go on the hero's sheet, which keeps the last
        `KEPT_ANSWERS`. Suggestions are logged and become the defaults, and the question stays open.
        """
        world, hero = form.world, form.world.hero(self.hero)
        is_final = form.seat.gm or any(form.plays(world.hero(id)) for id in who_answers_for(world, self.target))
        answers = [
            form.sentence(f"answer_{at + 1}", question, self.suggested[at] if is_final else "", required=is_final)
            for at, question in enumerate(self.questions)
        ]
        if not (is_final or any(answers)):
            form.problems.append(Missing("Suggest at least one answer.", "answer_1"))
        form.button = "Answer" if is_final else "Suggest it"
        if is_final:
            these = "this answer" if len(answers) == 1 else "these answers"
            form.will(f"Everyone will see {these}")
        else:
            form.will("Everyone will see your suggestion. The final answer is still to come")
        play = form.done()
        play.revealed = True
        for question, answer in zip(self.questions, answers, strict=True):
            if is_final:
                play.say(f"{question}\n{sentence(answer)}", role="answer")
            elif answer:
                play.say(f"{question}\n{form.seat.name} suggests: {sentence(answer)}", role="asked")
        if is_final:
            new = [Answer(text, asked, self.target) for text, asked in zip(answers, self.questions, strict=True)]
            # Answers expire with their scene, so one that arrives after the scene has ended is not stored.
            if "scene" not in play.action.outlived:
                hero.answers = list({one.name: one for one in [*hero.answers, *new]}.values())[-KEPT_ANSWERS:]
            return []
        self.suggested = [new or old for new, old in zip(answers, self.suggested, strict=True)]
        return [self]


class InquiryRoll(AttemptStep, tag="fellowship.inquiry_roll"):
    """Rolls Look Closely or Speak Softly. The hero then asks three questions on 10+, two on 7–9 and one on a miss."""

    move: Inquiry
    target: Target

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return the table's words for a 10+, a 7–9 and a miss on this step's `move`."""
        return wording_of(world.library, MOVES[self.move]).results

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """Return the step that asks the hero to pick three questions on 10+, two on 7–9, or one on a miss."""
        return [PickQuestions(self.attempt.hero, self.move, self.target, {STRONG: 3, WEAK: 2, MISS: 1}[outcome.band])]


def _make_inquiry(form: Form[Campaign], move: Inquiry) -> Steps:
    """Run the whole action for Look Closely or Speak Softly: read the form, finish it, and roll Insightful at once.

    Returns the steps that follow the roll.
    """
    hero = read_hero(form)
    if move == "look_closely":
        target = read_target(form, hero, "What do you look at?", default=Target("~the scene", "the scene"))
    else:
        target = read_listener(form, hero, "Who do you talk with?")
    name, results = MOVES[move], wording_of(form.library, MOVES[move]).results
    attempt = read_attempt(form, hero, name, f"{name}: {target.name}", "insightful", results, target=target)
    play = form.done()
    record_move(play, attempt)
    return InquiryRoll(attempt, move, target).run(play)


@action("Look Closely", group="Moves", rule="Look Closely", icon="eye", keywords="search perception investigate notice")
def look_closely(form: Form[Campaign]) -> Steps:
    """Study a place, a person or a thing, and then ask questions about it. An answer can become an Advantage."""
    return _make_inquiry(form, "look_closely")


@action("Speak Softly", group="Moves", rule="Speak Softly", icon="message-circle")
def speak_softly(form: Form[Campaign]) -> Steps:
    """Have a quiet talk with someone, and then ask questions about them. An answer can become an Advantage."""
    return _make_inquiry(form, "speak_softly")
