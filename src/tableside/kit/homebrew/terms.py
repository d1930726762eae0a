"""What a game lets its packs name: its stats, its kinds of roll, and the numbers that it works out."""

from typing import ClassVar

from tableside.engine.library import Content
from tableside.engine.rolls import Band

ANY = "any"


class Stat(Content, kw_only=True):
    """A number that is added to a roll. A table can rename it."""

    topic: ClassVar[str] = "stats"


class RollKind(Content, kw_only=True):
    """A kind of roll that a bonus can be on."""

    topic: ClassVar[str] = "rolls"


class Number(Content, kw_only=True):
    """A number that the game works out, and that a bonus can add to."""

    topic: ClassVar[str] = "numbers"

    # A form uses it, so a bonus to it can have a tick box or a cost.
    is_used: bool = False
    # It is settled with a roll and is on no sheet, so dice can be added to it.
    is_rolled: bool = False
    # It is a roll of its own, which can have one more die.
    takes_advantage: bool = False
    # A warning for a bonus to it that always holds.
    caution: str = ""


class Value(Content, kw_only=True):
    """A number other than a stat that an @name can stand for."""

    topic: ClassVar[str] = "values"

    # It is worked out from bonuses, so no bonus to a number on the sheet can rest on it.
    is_worked_out: bool = False


class UsualRoll(Content, kw_only=True):
    """A typical roll of a game's, by which the odds of what is being written are shown. Its name says what it is."""

    dice: str
    # The stats that a character is likely to have, of which the middle one is the most usual.
    scores: tuple[int, ...]
    bands: list[Band]


class Wording(Content, kw_only=True):
    """A game's words for the vocabulary. In each of the first four, {} stands for the amount."""

    name: str = "wording"
    harm: str
    heal: str
    spend: str = "−{} Fate"
    gain: str = "+{} Fate"
    # What a form calls those four.
    labels: tuple[str, str, str, str]
    advantage: str = "advantage"
    disadvantage: str = "disadvantage"
