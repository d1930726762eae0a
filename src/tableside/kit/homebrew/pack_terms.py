"""The things that a game defines for its packs to refer to: stats, kinds of roll, calculated numbers and wording."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from tableside.engine.content import Content
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Library
from tableside.engine.rolls import Band
from tableside.engine.text import signed
from tableside.kit.homebrew.roll_keys import RollKeys

ANY = "any"
# The kind of roll that a target makes to resist a move.
RESIST = "resist"
# The most traits, and the most counters, that every hero can have.
MOST_IN_COMMON = 30


class Stat(Content, kw_only=True):
    """A number that is added to a roll. A table can rename it."""

    topic: ClassVar[str] = "stats"


class RollKind(Content, kw_only=True):
    """A kind of roll that a bonus can be on."""

    topic: ClassVar[str] = "rolls"


class Number(Content, kw_only=True):
    """A number that the game calculates, such as Armor, and that a bonus can add to."""

    topic: ClassVar[str] = "numbers"

    # Some form uses this number, so a bonus to it can have a tick box or a cost.
    is_used: Annotated[bool, key(use="derived")] = False
    # The number is part of a roll, like damage, and is not on the sheet. A bonus can add dice to it.
    is_rolled: Annotated[bool, key(use="derived")] = False
    # The number is a roll of its own, so it can have advantage or disadvantage.
    takes_advantage: Annotated[bool, key(use="derived")] = False
    # Any amount of it cancels one blow, so a penalty to it would do nothing.
    is_all_or_nothing: Annotated[bool, key(use="derived")] = False
    # What a bonus's description calls the number, if players would not understand its name.
    phrase: Annotated[str, key(use="derived")] = ""
    # A warning for the author of a permanent bonus to this number.
    caution: Annotated[str, key(use="derived")] = ""


def number_named(library: Library, name: str) -> Number | None:
    """Return the game's or a pack's `Number` with this name, or None."""
    found = library.lookup((Number.topic,), name)
    return found if isinstance(found, Number) else None


class Value(Content, kw_only=True):
    """A number other than a stat that an `@name` can refer to, such as Wounds."""

    topic: ClassVar[str] = "values"

    # The value is calculated from bonuses, so a bonus to a number on the sheet may not refer to it.
    is_worked_out: bool = False


class UsualRoll(RollKeys, kw_only=True):
    """A game's typical roll. It supplies a move's default dice, and the odds in the workshop's previews."""

    topic: ClassVar[str] = "rules"

    # Typical scores for a stat, from lowest to highest.
    scores: Annotated[tuple[int, ...], key(use="derived")] = ()
    bands: Annotated[list[Band], key(use="derived")] = []

    @property
    def what(self) -> str:
        """A few words that describe the roll in a preview, such as "a check of DC 9". By default they are its name."""
        return self.name

    def say(self, score: int) -> str:
        """Format a stat's score as the game writes it. By default that is a number with its sign, such as "+2"."""
        return signed(score)

    def usual_score(self) -> int:
        """Return an average character's score in a stat, which is the middle one of `scores`."""
        return self.scores[len(self.scores) // 2]

    def named_difficulties(self) -> dict[int, str]:
        """Return the label of each difficulty that the game names, keyed by its number, from the lowest.

        By default there are none.
        """
        return {}

    def usual_difficulty(self) -> int:
        """Return the middle one of the named difficulties, or 0 if there are none."""
        named = list(self.named_difficulties())
        return named[(len(named) - 1) // 2] if named else 0


def usual_roll(library: Library) -> UsualRoll:
    """Return the game's typical roll. In a custom game it comes from the last pack that has `[rules]`."""
    found = library.latest(UsualRoll.topic)
    assert isinstance(found, UsualRoll)
    return found


class Wording(Content, kw_only=True):
    """The words that a game uses to describe effects.

    `harm`, `heal`, `spend` and `gain` are each a regular verb, {} for the amount, and a noun, as in "take {} Wound{s}".
    """

    name: str = "wording"
    harm: str
    heal: str
    spend: str = "lose {} Fate point{s}"
    gain: str = "gain {} Fate point{s}"
    # The workshop's labels for those four effects.
    labels: tuple[str, str, str, str]
    advantage: str = "advantage"
    disadvantage: str = "disadvantage"
    # The most that one effect can harm, heal, spend or gain.
    most_at_once: int = 20
    # In this game `gain` gives an advantage over someone, so it does nothing without a target.
    gain_needs_target: bool = False


def words_of(library: Library) -> Wording:
    """Return the words that this library's game uses to describe effects."""
    return library.all(Wording)[0]


def is_secret_counter(entry: Content | None) -> bool:
    """Whether an entry is a counter that only the GM sees."""
    return entry is not None and entry.topic == "counters" and bool(getattr(entry, "secret", False))


def secret_counters_in(library: Library, *amounts: int | str) -> list[str]:
    """Return the names of the secret counters that the amounts refer to."""
    named = (library.lookup(NAMED_IN_AMOUNTS, found[2]) for one in amounts for found in AT_NAME.finditer(str(one)))
    return [entry.name for entry in named if entry and is_secret_counter(entry)]


def bundle_of(gear: Content) -> int:
    """Return how much of some gear a character gets at once, such as 20 for a quiver of arrows."""
    return getattr(gear, "quantity", 1)


def shared_counter_names(library: Library) -> set[str]:
    """Return the names of the counters that shared playbooks have, except those that every hero has too."""
    playbooks = (library.lookup(("playbooks",), name) for name in library.names(("playbooks",)))
    names = (name for one in playbooks if getattr(one, "shared", False) for name in getattr(one, "counters", ()))
    counters = filter(None, (library.lookup(("counters",), name) for name in names))
    return {one.name for one in counters if not is_held_by_all(one)}


def is_held_by_all(entry: Content | None) -> bool:
    """Whether an entry is a trait or a counter that is marked `heroes` or `everyone`."""
    return getattr(entry, "heroes", False) or getattr(entry, "everyone", False)


def _past_the_common_limit(library: Library) -> dict[str, list[str]]:
    """Return the names of every hero's counters and traits that come after the first `MOST_IN_COMMON`, by topic."""
    return {
        topic: [name for name in library.names((topic,)) if is_held_by_all(library.lookup((topic,), name))][
            MOST_IN_COMMON:
        ]
        for topic in ("counters", "traits")
    }


def too_many_common_faults(entry: Content, library: Library) -> Iterator[str]:
    """Yield an error if this trait or counter exceeds the limit on those that every hero has."""
    if is_held_by_all(entry) and entry.name in library.once(_past_the_common_limit)[entry.topic]:
        yield f"everyone: at most {MOST_IN_COMMON} {entry.topic} can be given to every hero."
