"""What a game lets its packs name: its stats, its kinds of roll, and the numbers that it works out."""

from typing import Annotated, ClassVar

from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Content, Library
from tableside.engine.rolls import Band
from tableside.engine.text import signed
from tableside.kit.homebrew.roll_keys import RollKeys

ANY = "any"
# The kind of roll that a target makes against a move.
RESIST = "resist"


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
    is_used: Annotated[bool, key(use="derived")] = False
    # It is settled with a roll and is on no sheet, so dice can be added to it.
    is_rolled: Annotated[bool, key(use="derived")] = False
    # It is a roll of its own, which can have one more die.
    takes_advantage: Annotated[bool, key(use="derived")] = False
    # Any amount of it cancels one blow, so there is nothing for a penalty to take away.
    is_all_or_nothing: Annotated[bool, key(use="derived")] = False
    # A warning for a bonus to it that always holds.
    caution: Annotated[str, key(use="derived")] = ""


def number_named(library: Library, name: str) -> Number | None:
    """The number that a name means, be it the game's or a pack's, or None."""
    found = library.lookup((Number.topic,), name)
    return found if isinstance(found, Number) else None


class Value(Content, kw_only=True):
    """A number other than a stat that an @name can stand for."""

    topic: ClassVar[str] = "values"

    # It is worked out from bonuses, so no bonus to a number on the sheet can rest on it.
    is_worked_out: bool = False


class UsualRoll(RollKeys, kw_only=True):
    """A typical roll of a game's, by which the odds of what is being written are shown."""

    topic: ClassVar[str] = "rules"

    # The stats that a character is likely to have, of which the middle one is the most usual.
    scores: Annotated[tuple[int, ...], key(use="derived")] = ()
    bands: Annotated[list[Band], key(use="derived")] = []

    @property
    def what(self) -> str:
        """What it is, in a few words."""
        return self.name

    def say(self, score: int) -> str:
        """A stat's score, as the game writes it."""
        return signed(score)

    def usual_score(self) -> int:
        """The middle one of the likely stats."""
        return self.scores[len(self.scores) // 2]

    def named_difficulties(self) -> dict[int, str]:
        """The difficulties that the game has names for, from the lowest."""
        return {}

    def usual_difficulty(self) -> int:
        """The middle one of those, or 0."""
        named = list(self.named_difficulties())
        return named[(len(named) - 1) // 2] if named else 0


def usual_roll(library: Library) -> UsualRoll:
    """The typical roll of a game that has the vocabulary."""
    found = library.latest(UsualRoll.topic)
    assert isinstance(found, UsualRoll)
    return found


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
    # The most that one effect can harm, heal, spend or gain.
    most_at_once: int = 20
    # What `gain` gives is held over someone, so it does nothing without a target.
    gain_needs_target: bool = False


def words_of(library: Library) -> Wording:
    """A game's own words for the vocabulary."""
    return library.all(Wording)[0]


def is_secret_counter(entry: Content | None) -> bool:
    """Whether an entry is a counter that only the GM sees."""
    return entry is not None and entry.topic == "counters" and bool(getattr(entry, "secret", False))


def secret_counters_in(library: Library, *amounts: int | str) -> list[str]:
    """Return the names of the secret counters that some amounts rest on."""
    named = (library.lookup(NAMED_IN_AMOUNTS, found[2]) for one in amounts for found in AT_NAME.finditer(str(one)))
    return [entry.name for entry in named if entry and is_secret_counter(entry)]
