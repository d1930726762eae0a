"""The wording of the built-in Moves, which a table's pack can replace. The rules behind the words do not change."""

import re
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, structs

from tableside.engine import limits
from tableside.engine.actions import ActionSpec
from tableside.engine.content import Content, Name
from tableside.engine.content_rules import ActionWording
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.text import sentence

STRONG, WEAK, MISS = "10+", "7–9", "6−"
BLANK = re.compile(r"…|\.{3,}|_{2,}")
"""Matches the part of a question that the player fills in."""
# A 10+ lets a hero ask this many different questions.
MOST_ASKED = 3

MoveName = Literal[
    "Finish Them",
    "Overcome",
    "Keep Them Busy",
    "Get Away",
    "Look Closely",
    "Speak Softly",
    "Talk Sense",
    "Forge a Bond",
    "Bound in Service",
    "Feast",
    "Recover",
    "Command Lore",
]
_Result = Annotated[str, Meta(max_length=limits.SENTENCE)]


class BasicMove(Content, kw_only=True):
    """The wording of a built-in Move, which you can replace with your group’s own. Its rules stay the same."""

    topic: ClassVar[str] = "basic_moves"
    can_be_renamed: ClassVar[bool] = False
    is_fixed_list: ClassVar[bool] = True

    name: Annotated[MoveName, key("Move")]
    text: Annotated[
        str, Meta(max_length=limits.NOTES), key("Description", "Anything left empty keeps the built-in wording.")
    ] = ""
    strong: Annotated[_Result, key("On a 10+", use="rare")] = ""
    weak: Annotated[_Result, key("On a 7–9", use="rare")] = ""
    miss: Annotated[_Result, key("On a 6−", use="rare")] = ""
    questions: Annotated[
        list[Name],
        Meta(max_length=10),
        key("Questions", "For Look Closely and Speak Softly. Write ... where the player fills in a word.", use="rare"),
    ] = []
    choices: Annotated[
        list[Name],
        Meta(max_length=3),
        key("Choices", "The three benefits of Get Away or approaches of Talk Sense, in the same order.", use="rare"),
    ] = []

    @property
    def results(self) -> tuple[str, ...]:
        """What happens on a 10+, a 7–9 and a 6−, in that order. It is empty if the Move is not rolled."""
        return (self.strong, self.weak, self.miss) if self.strong else ()

    def expanded(self) -> Self:
        """Return a copy in which any empty results, questions or choices are the built-in ones."""
        usual = _BUILT_IN[self.name]
        return structs.replace(self, **{name: getattr(self, name) or getattr(usual, name) for name in _PARTS})

    def faults(self, library: Library) -> Iterable[str]:
        """Yield a fault for wording that does not fit the built-in Move. A part that is left empty is never a fault.

        The faults are a part that the Move lacks, too few questions or choices, and a question with several blanks.
        """
        usual = _BUILT_IN[self.name]
        for name, part in _PARTS.items():
            if getattr(self, name) and not getattr(usual, name):
                yield f"{name}: {self.name} has no {part}. Leave this empty."
        if usual.questions and 0 < len(set(self.questions)) < MOST_ASKED:
            yield f"questions: write at least {MOST_ASKED}, because a hero asks that many on a {STRONG}."
        if any(len(BLANK.findall(question)) > 1 for question in self.questions):
            yield "questions: a question can have only one blank for the player to fill in."
        if usual.choices and 0 < len(self.choices) < len(usual.choices):
            yield f"choices: write all {len(usual.choices)}, in this order: {'; '.join(usual.choices)}."

    def summary(self) -> str:
        """Return only the Move's description. `rules_in_words` gives its results, questions and choices."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return a sentence for each of the Move's results, questions and choices."""
        results = (f"{band}: {result}" for band, result in zip((STRONG, WEAK, MISS), self.results, strict=False))
        return list(map(sentence, [*results, *self.questions, *self.choices]))


_PARTS = {"strong": "roll", "weak": "roll", "miss": "roll", "questions": "questions", "choices": "choices"}
_GM_DECIDES = "the GM says what goes wrong"
_BUILT_IN = {
    move.name: move
    for move in (
        BasicMove(
            name="Finish Them",
            strong="you defeat them, and say what that means",
            weak="they mark a stat, and you lose the Advantage",
            miss="you lose the Advantage, and they retaliate",
        ),
        BasicMove(
            name="Overcome",
            strong="you stop the harm",
            weak="pay a price to stop the harm, or settle for a temporary solution",
            miss="the harm happens",
        ),
        BasicMove(
            name="Keep Them Busy",
            strong="you hold their attention for as long as you need",
            weak="you hold their attention for a short while, and then they retaliate",
            miss=_GM_DECIDES,
        ),
        BasicMove(
            name="Get Away",
            strong="you get there, and pick two benefits",
            weak="you get there, and pick one benefit",
            miss=_GM_DECIDES,
            choices=["Arrive quickly and unharmed", "Arrive unnoticed", "Bring someone nearby along"],
        ),
        BasicMove(
            name="Look Closely",
            strong="ask three questions",
            weak="ask two questions",
            miss="ask one question",
            questions=[
                "What is happening here, and what can I see, hear or smell?",
                "Is there anything hidden here, or anything that seems wrong?",
                "In what way could … harm me or help me?",
                "What is … up to, and what is their next move?",
                "If I …, what would happen?",
            ],
        ),
        BasicMove(
            name="Speak Softly",
            strong="ask three questions",
            weak="ask two questions",
            miss="ask one question",
            questions=[
                "What do they know about … that they can share?",
                "What have they been doing lately, and what do they plan to do next?",
                "What do I need to watch out for with them?",
                "What are they after, and how can we help them reach it?",
                "What would they like us to do next?",
            ],
        ),
        BasicMove(
            name="Talk Sense",
            strong="they do it as well as they can",
            weak="they do it, and you owe them a favor",
            miss="they want a costly favor first, or they cannot help",
            choices=["Explain a plan, or trick them", "Appeal to their feelings, or dazzle them", "Lie convincingly"],
        ),
        BasicMove(name="Forge a Bond"),
        BasicMove(name="Bound in Service"),
        BasicMove(name="Feast"),
        BasicMove(name="Recover"),
        BasicMove(name="Command Lore"),
    )
}


def built_in_moves(actions: Iterable[ActionSpec]) -> list[BasicMove]:
    """Return the built-in wording of each Move. Its description is the help of the action with the same name.

    `actions` must have an action for every Move.
    """
    helps = {action.name: action.help for action in actions}
    return [structs.replace(move, text=helps[name]) for name, move in _BUILT_IN.items()]


def wording_of(library: Library, name: str) -> BasicMove:
    """Return the table's wording of the built-in Move called `name`."""
    found = library.find(BasicMove, name)
    assert found is not None
    return found


def replaced_wording(library: Library, built_in: Iterable[BasicMove]) -> dict[str, ActionWording]:
    """Return the table's wording of each Move that differs from its entry in `built_in`, by the Move's name."""
    pairs = ((usual, wording_of(library, usual.name)) for usual in built_in)
    return {
        own.name: ActionWording(own.text or usual.text, list(own.rules_in_words(library)))
        for usual, own in pairs
        if own != usual
    }
