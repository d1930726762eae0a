"""The pack entry for a counter or a clock, with its bounds and the effects of filling or emptying it."""

from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, structs

from tableside.engine.content import Content
from tableside.engine.keys import AT_NAME, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Library
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import MAX_COUNTER, Formula, LookUp, amount_faults, evaluate
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    Description,
    Effects,
    Period,
    Was,
    targetless_faults,
    unrolled_faults,
)
from tableside.kit.homebrew.named_types import RANK, Many, Ranks, many_faults, many_in_words
from tableside.kit.homebrew.pack_terms import Value, too_many_common_faults
from tableside.kit.homebrew.wording import RESETS, counter_in_words

EXCESS = "excess"
"""The special `@name`, in a counter's `full` and `empty`, of how far a change went past the limit."""
_Bound = Annotated[int, Meta(ge=-MAX_COUNTER, le=MAX_COUNTER)]
_Size = _Bound | Formula | None
_USE_A_BONUS = "Use a number on the sheet instead, and let a trait or gear give that number a bonus."
_OWNERS = {"character": "A character", "table": "The whole table (a clock)", "scene": "Each scene (a clock)"}


class OwnCounter(Content, kw_only=True, omit_defaults=True):
    """A number that changes in play, such as Luck on a sheet or an Alarm clock for the whole table."""

    topic: ClassVar[str] = "counters"
    keeps_secrets: ClassVar[bool] = True

    text: Annotated[Description, key("Description")] = ""
    most: Annotated[
        _Size,
        key(
            "Maximum",
            "A number such as 6, or a formula such as @Grit+2. A maximum of 12 or less is drawn as boxes.",
            amount=True,
        ),
    ] = None
    start: Annotated[_Size, key("Starting value", amount=True)] = None
    reset: Annotated[Period | None, key("Resets", options=RESETS, none="Never")] = None
    of: Annotated[Literal["character", "table", "scene"], key("Belongs to", options=_OWNERS)] = "character"
    full: Annotated[
        Effects,
        key(
            "When it is full",
            "A scene clock affects that scene’s heroes. A table clock affects every hero.",
            one="effects",
        ),
    ] = NOTHING
    empty: Annotated[Effects, key("When it is empty", one="effects")] = NOTHING
    again: Annotated[
        bool, key("Repeat those effects if it is already full or empty", "They can use @excess.", use="rare")
    ] = False
    least: Annotated[_Bound, key("Minimum", use="rare")] = 0
    heroes: Annotated[
        bool, key("Every hero has it", "Otherwise, characters get it from a playbook, a trait or gear.")
    ] = False
    everyone: Annotated[bool, key("Every hero and NPC has it")] = False
    secret: Annotated[bool, key("GM-only", use="rare")] = False
    was: Was = []
    many: Many = False
    ranks: Ranks = {}

    def former_names(self) -> Sequence[str]:
        """Return the names in its `was` key."""
        return self.was

    def local_names(self, library: Library) -> Sequence[str]:
        """Return its special names: "rank" if it has ranks, and "excess" unless an entry has that name."""
        special = {RANK: self.ranks, EXCESS: library.lookup(NAMED_IN_AMOUNTS, EXCESS) is None}
        return [name for name, is_known in special.items() if is_known]

    @property
    def first(self) -> int:
        """The counter's starting value, within its bounds. A formula counts as 0 until the counter has been `sized`."""
        return self.bounded(self.start if isinstance(self.start, int) else 0)

    @property
    def top(self) -> int | None:
        """The counter's maximum. It is None if there is none, or if it is a formula that has not been `sized` yet."""
        return self.most if isinstance(self.most, int) else None

    @property
    def differs_by_sheet(self) -> bool:
        """Whether the maximum or the start is a formula, which `sized` must calculate for each character."""
        return isinstance(self.most, str) or isinstance(self.start, str)

    def sized(self, look_up: LookUp) -> Self:
        """Return a copy whose maximum and start are calculated from a character's numbers, and are at least `least`."""
        most, start = (
            None if one is None else max(self.least, evaluate(one, look_up, MAX_COUNTER).number)
            for one in (self.most, self.start)
        )
        return structs.replace(self, most=most, start=start)

    def at(self, value: int) -> Effects:
        """Return the effects that fire when the counter reaches `value`: `full`, `empty`, or none."""
        return self.full if value == self.most else self.empty if value == self.least else NOTHING

    def bounded(self, value: int) -> int:
        """Clamp a value between the counter's minimum and maximum."""
        return max(self.least, min(value, self.most if isinstance(self.most, int) else MAX_COUNTER))

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the counter's bounds, effects, owner or name."""
        for name, effects in (("full", self.full), ("empty", self.empty)):
            yield from unrolled_faults(name, effects)
            yield from targetless_faults(name, library, effects, is_for_party=self.of != "character")
        if self.of != "character" and self.reset == "turn":
            yield "reset: a clock has no turns. Reset it each scene, each session or after a rest."
        for name, amount in (("most", self.most), ("start", self.start)):
            yield from self._size_faults(name, amount, library) if isinstance(amount, str) else ()
        if self.top is not None and self.top <= self.least:
            yield f"most: it must be more than `least`, which is {self.least}."
        elif isinstance(self.start, int) and self.start != self.first:
            yield "start: it must be between `least` and `most`."
        if self.again and not (self.full or self.empty):
            yield "again: there is nothing to repeat. Set `full` or `empty`."
        if self.full and self.most is None:
            yield "full: a counter can be full only if you set `most`."
        if self.of != "character" and (self.heroes or self.everyone):
            yield "of: a clock is not on anyone’s sheet, so turn off `heroes` and `everyone`."
        yield from too_many_common_faults(self, library)
        yield from many_faults(self, library, {"ranks": self.ranks and self.of != "character", "secret": self.secret})
        if fold(self.name) in map(fold, [*library.names(("stats", "values")), *library.labels.values()]):
            yield "name: the game already has a stat or a number with this name. Choose another."

    def _size_faults(self, key: str, amount: str, library: Library) -> Iterable[str]:
        """Yield the errors in a formula for `most` or `start`, which may use only the character's own stats."""
        yield from amount_faults(key, amount, "this cannot contain dice.")
        if self.of != "character":
            yield f"{key}: a clock has no stats, so this must be a plain number."
        for found in AT_NAME.finditer(amount):
            named = library.lookup(NAMED_IN_AMOUNTS, found[2])
            parts = named.made_from(library) if named else []
            if named is None and fold(found[2]) == EXCESS:
                yield f"{key}: @{EXCESS} can be used only in `full` and `empty`."
            elif getattr(named, "is_rolled", False) or any(one.topic != "stats" for one in parts):
                yield f"{key}: {found[0]} is made from more than stats and plain numbers. {_USE_A_BONUS}"
            elif (
                found[1]
                or isinstance(named, OwnCounter)
                or hasattr(named, "bonuses")
                or (isinstance(named, Value) and named.is_worked_out)
            ):
                yield f"{key}: this can use the character’s own stats, but not {found[0]}. {_USE_A_BONUS}"

    def summary(self) -> str:
        """Return its description as the pack wrote it, without its rules."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return sentences for its named copies, its range, its start and its effects. Some can be empty."""
        return [*many_in_words(self), *counter_in_words(self, library)]
