"""The `[rules]` table of a custom game: its look, its dice, how characters start, and how harm works."""

import re
from collections.abc import Iterable, Iterator
from statistics import median_low
from typing import Annotated, ClassVar, Self

from msgspec import Meta, structs

from tableside.engine import limits
from tableside.engine.content import Feature
from tableside.engine.faces import Colour
from tableside.engine.game import Backdrop
from tableside.engine.keys import key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Band
from tableside.engine.text import counted, listed, signed
from tableside.games.custom.content_types import LEAST, MOST, MOST_ON_A_SHEET, OwnStat, Picks, Score, start_faults
from tableside.kit.homebrew.amounts import (
    STAT,
    Formula,
    amount_faults,
    evaluate,
    refers_to,
    sample,
    value_range,
    why_unrollable,
)
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import Names
from tableside.kit.homebrew.formula_wording import dice_in_words, plain_amount
from tableside.kit.homebrew.pack_terms import ANY, RESIST, RollKind, UsualRoll, Value, Wording, usual_roll
from tableside.kit.homebrew.roll_keys import AGAINST, AT_ZERO_LABEL, OWN_ROLLS, POOL_LABEL, Against, Dice
from tableside.kit.homebrew.roll_wording import roll_in_words
from tableside.kit.homebrew.secret_wording import without_secret_names
from tableside.kit.homebrew.trait_types import OUT

NAME = "Your own game"
# fmt: off
HUES: dict[Colour, int] = {
    "red": 25, "orange": 52, "gold": 80, "olive": 118, "green": 155, "teal": 190,
    "sky": 232, "slate": 250, "blue": 262, "violet": 295, "plum": 325, "pink": 355,
}
# fmt: on
_BACKDROPS = {"plain": "Plain", "embers": "Embers", "greenwood": "A green wood", "night": "Night"}
_DICE = ("2d6", "1d20", "4dF", "1d(@stat)", "(@stat)d6kh1", "(@stat)d6cs>=5")
_DICE_HELP = (
    "2d6 rolls two dice and adds the stat. 1d(@stat) uses the stat as the size of the die. (@stat)d6kh1 rolls a d6 "
    "for each point, and keeps the highest. (@stat)d6cs>=5 counts the fives and sixes instead."
)
_LOOK, _ROLLS, _HEROES, _FIGHTS = "Appearance", "Rolls", "New characters", "Harm and fights"
_USUAL_DICE, _USUAL_DIE = "2d6", 6
_IS_A_SIZE = re.compile(r"d\(?@", re.IGNORECASE)


class Rules(UsualRoll, kw_only=True, omit_defaults=True):
    """The game’s name, appearance and dice, and its rules for new characters, harm and fights."""

    is_single: ClassVar[bool] = True

    blurb: Annotated[str, Meta(max_length=200), key("One-line description", "Players read this when they join.")] = ""
    text: Annotated[
        str,
        Meta(max_length=limits.POST),
        key("Rules text", "Shown on the rules page, above the moves. You can use Markdown."),
    ] = ""
    colour: Annotated[Colour, key("Colour", section=_LOOK)] = "teal"
    backdrop: Annotated[Backdrop, key("Background", options=_BACKDROPS, section=_LOOK)] = "plain"
    dice: Annotated[Dice, Meta(min_length=1), key("Dice", _DICE_HELP, amount=True, suggest=_DICE, section=_ROLLS)] = (
        _USUAL_DICE
    )
    pool: Annotated[bool, key(POOL_LABEL, section=_ROLLS)] = False
    at_zero: Annotated[Dice, key(AT_ZERO_LABEL, amount=True, after="pool")] = ""
    under: Annotated[bool, key("Roll at or under the stat", section=_ROLLS)] = False
    against: Annotated[
        Against | None, key("Every move is rolled against", options=AGAINST, none="Set for each move", section=_ROLLS)
    ] = None
    difficulties: Annotated[dict[str, Score], key("A named difficulty", one="a name", use="rare")] = {}
    array: Annotated[
        list[Score],
        Meta(max_length=MOST_ON_A_SHEET),
        key("Scores to assign", "Players give one to each stat, such as 2, 1, -1.", section=_HEROES),
    ] = []
    points: Annotated[
        Annotated[int, Meta(ge=1, le=MOST)] | None,
        key("Or points to spend", "If you leave both empty, players type in their own scores.", section=_HEROES),
    ] = None
    start: Annotated[
        Score | Formula, key("Each stat starts at", "A number, or dice to roll, such as 3d6.", section=_HEROES)
    ] = 0
    least: Annotated[Score | None, key("Lowest starting score", section=_HEROES)] = None
    most: Annotated[Score | None, key("Highest starting score", section=_HEROES)] = None
    picks: Picks = []
    harm: Annotated[
        Names,
        key(
            "Harm tracks",
            "Harm goes to the first of these counters or stats. Whatever is left goes to the next.",
            of=("counters", "stats"),
            new=True,
            ticked=("everyone",),
            section=_FIGHTS,
        ),
    ] = []
    down: Annotated[
        Names,
        key(
            "Trait for a character who can take no more harm",
            "Such as Unconscious. Healing removes it.",
            of="traits",
            new=True,
            ticked=("out",),
            section=_FIGHTS,
        ),
    ] = []
    turns: Annotated[bool, key("Take turns in fights", section=_FIGHTS)] = False
    initiative: Annotated[
        Dice,
        key(
            "Initiative", "Such as 1d6+@Speed. Leave it empty for the sides to take turns.", amount=True, after="turns"
        ),
    ] = ""

    @property
    def what(self) -> str:
        """The words "a roll", which describe the game's usual roll in the preview of a pack entry."""
        return "a roll"

    @property
    def is_rolled(self) -> bool:
        """Whether a new character rolls for their stats."""
        return isinstance(self.start, str)

    def bounds(self) -> tuple[int, int]:
        """Return the range of a new character's stat: from `least` to `most`, or else what creation allows."""
        if self.array:
            scores = [*self.array, *([typical(self.start)] if self.start else [])]
            least, most = min(scores), max(scores)
        elif self.points:
            least, most = typical(self.start), min(MOST, typical(self.start) + self.points)
        else:
            least, most = range_of(self.start) if self.is_rolled else (LEAST, MOST)
        return least if self.least is None else self.least, most if self.most is None else self.most

    def starting_score(self) -> int:
        """Return the score of a stat that has not been set: `start` if that is usable, or else a typical score.

        With `points`, it is always usable. Otherwise it must be within `bounds`, and at least 1 where a stat is a die's
        size or is rolled under. Dice count as their midpoint.
        """
        start, (least, most) = typical(self.start), self.bounds()
        is_useless = start < 1 and (self.under or bool(_IS_A_SIZE.search(self.dice)))
        if self.points or (least <= start <= most and not is_useless):
            return start
        if self.array:
            return median_low(self.array)
        if self.least is not None and self.most is not None:
            return (least + most) // 2
        ordinary = _USUAL_DIE if _IS_A_SIZE.search(self.dice) else typical(self.dice) if self.under else start
        return max(least, min(most, ordinary))

    def scores_for(self, count: int) -> list[int]:
        """Return the `array` of scores for `count` stats, cut short or padded with the starting score."""
        return [*self.array, *[self.starting_score()] * count][:count]

    def harm_track_names(self, library: Library) -> list[str]:
        """Return the names of the counters and stats that take harm, in order.

        If the rules list none, a character's counter named Harm is used. If there is none of that either, the list is
        empty.
        """
        return self.harm or [one.name for one in library.named(OwnCounter, ["Harm"]) if one.of == "character"]

    def say(self, score: int) -> str:
        """Format a stat's score: "d8" if it is a die's size, "+2" if it is added to the dice, and otherwise "2"."""
        if _IS_A_SIZE.search(self.dice):
            return f"d{score}"
        return str(score).replace("-", "−") if self.under or self.pool or "@" in self.dice else signed(score)

    def named_difficulties(self) -> dict[int, str]:
        """Return each named difficulty's label, such as "Hard 16", keyed by its number, from the lowest."""
        return {value: f"{name} {value}" for name, value in sorted(self.difficulties.items(), key=lambda one: one[1])}

    def linked(self, library: Library) -> Self:
        """Return a copy with the typical scores and the bands that the workshop's previews use for their odds.

        The bands are success and failure for a roll against something, the usual three for plain 2d6, and otherwise
        none.
        """
        rules, bands = self.with_first_dice(), []
        if self.has_margin:
            bands = [Band("Success", 0, "good"), Band("Failure", None, "bad")]
        elif self.dice == "2d6" and not self.rolls:
            bands = [Band("10 or more", 10, "good"), Band("7 to 9", 7), Band("6 or less", None, "bad")]
        return structs.replace(rules, scores=rules._likely_scores(), bands=bands)

    def _likely_scores(self) -> tuple[int, ...]:
        """Return a few typical scores for a stat, for the odds in the workshop's previews."""
        start = typical(self.start)
        if self.array:
            return tuple(sorted(set(self.array))[:8])
        if self.least is not None and self.most is not None and self.least < self.most:
            return tuple(range(self.least, self.most + 1, 1 + (self.most - self.least) // 6))
        if _IS_A_SIZE.search(self.dice):
            return 6, 8, 10
        if self.under or self.is_rolled:
            return tuple((start or 10) + step for step in (-3, 0, 3))
        return tuple(range(start, start + 4))

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each key that is invalid or contradicts another, such as `initiative` without `turns`."""
        yield from UsualRoll.faults(self.with_first_dice(), library)
        if self.rolls and self.dice not in (_USUAL_DICE, self.with_first_dice().dice):
            yield "dice: the named dice under `rolls` are rolled instead. Leave out one of the two keys."
        yield from start_faults(self.start)
        yield from amount_faults("initiative", self.initiative or 0, knows=STAT)
        if sum(map(bool, (self.array, self.points, self.is_rolled))) > 1:
            yield "array: use only one of `array`, `points` and dice in `start`."
        least, most = self.bounds()
        if least > most or (self.points and not least <= typical(self.start) <= most):
            yield "most: `start` must be between `least` and `most`."
        if self.array and not least <= min(self.array) <= max(self.array) <= most:
            yield "array: each score must be between `least` and `most`."
        if self.down and not self.harm_track_names(library):
            yield "down: this needs at least one counter or stat under `harm`."
        if self.initiative and not self.turns:
            yield "initiative: this works only if `turns` is on."
        for counter in library.named(OwnCounter, self.harm):
            if counter.of != "character":
                yield f"harm: {counter.name} is a clock, so it cannot take a character’s harm."

    def warnings(self, library: Library) -> Iterable[str]:
        """Yield a warning if `array` and the stats differ in number, or if `down` depends on a counter that never
        fills.
        """
        if self.array and 0 < (count := len(library.all(OwnStat))) != len(self.array):
            has = f"There are {counted(len(self.array), 'score')} to assign, but {counted(count, 'stat')}"
            yield f"{has}. A new character gets {listed(map(self.say, self.scores_for(count)))}."
        for counter in library.named(OwnCounter, self.harm_track_names(library)) if self.down else ():
            if counter.most is None and not counter.start:
                yield f"{counter.name} has no maximum, so characters can take any amount of harm."

    def summary(self) -> str:
        """Return the game's one-line description."""
        return self.blurb

    def rules_in_words(self, library: Library) -> Iterator[str]:
        """Describe the dice, how characters start, harm and turns, a sentence at a time."""
        yield roll_in_words(self, "" if self.stats_in_dice(library) else "a stat", "", library)
        yield from ["Each +1 adds a die."] if self.pool else []
        yield from (
            [f"If you have no dice, roll {''.join(dice_in_words(str(without_secret_names(self.at_zero, library))))}."]
            if self.at_zero
            else []
        )
        yield from [f"Difficulties: {listed(self.named_difficulties().values())}."] if self.difficulties else []
        yield self._stats_in_words(len(library.all(OwnStat)))
        yield from (one.in_words() for one in self.picks)
        if names := self.harm_track_names(library):
            tracks = (f"the {name or '…'} track" for name in names)
            yield f"Harm is marked on {', then '.join(tracks)}."
        if self.down:
            yield f"A character who can take no more harm is {listed(name or '…' for name in self.down)}."
        if self.turns and self.initiative:
            dice = plain_amount(without_secret_names(self.initiative, library))
            yield f"In a fight, everyone rolls {dice}, and the highest goes first."
            yield from ["The GM picks the stat for each fight."] if refers_to(self.initiative, STAT) else []
        elif self.turns:
            yield "In a fight, the sides take turns."

    def _stats_in_words(self, count: int) -> str:
        """Describe in one sentence how a new character gets their `count` stats.

        Returns "" if they are typed in with no limits, or if only one score is possible.
        """
        least, most = self.bounds()
        if self.array:
            scores = listed(map(self.say, self.scores_for(count or len(self.array))))
            return f"A new character assigns {scores} to their stats."
        if self.is_rolled:
            return f"A new character rolls {self.start} for each stat."
        if self.points:
            return f"A new character spends {counted(self.points, 'point')} on stats, each from {least} to {most}."
        return (
            ""
            if least == most or (least, most) == (LEAST, MOST)
            else f"A new character chooses a score for each stat, from {least} to {most}."
        )


def range_of(start: int | str) -> tuple[int, int]:
    """Return the minimum and the maximum of a `start` key, which is a number or dice."""
    number, dice = evaluate(start, sample, MOST)
    least, most = value_range(dice if dice and not why_unrollable(dice) else number)
    return max(LEAST, min(MOST, least)), max(LEAST, min(MOST, most))


def typical(start: int | str) -> int:
    """Return the midpoint of a `start` key, for a character who does not roll it."""
    return sum(range_of(start)) // 2


def rules_of(library: Library) -> Rules:
    """Return the `[rules]` that are in force, which are those of the last pack that has any."""
    rules = usual_roll(library)
    assert isinstance(rules, Rules)
    return rules


TERMS = (
    Rules(name=NAME),
    Feature(name=OWN_ROLLS),
    Feature(name=OUT),
    Wording(harm="take {} harm", heal="heal {} harm", labels=("Harm", "Harm healed", "", ""), most_at_once=MOST),
    *(RollKind(name=name) for name in (ANY, RESIST)),
    *(Value(name=name) for name in (STAT, RESULT)),
)
