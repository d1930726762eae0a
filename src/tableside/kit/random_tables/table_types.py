"""The pack entry for a random table or a deck, and its rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from math import gcd, lcm
from typing import Annotated, ClassVar, NamedTuple, Self

from msgspec import Meta, Struct, structs

from tableside.dice import DiceError
from tableside.dice.tree import MAX_SIDES
from tableside.engine import limits
from tableside.engine.content import FOES, TABLES, Content, Feature, Name
from tableside.engine.keys import IN_BRACES, key
from tableside.engine.library import Library
from tableside.engine.text import counted, fold, quoted
from tableside.kit.homebrew.amounts import amount_faults, has_dice
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    Consequence,
    Party,
    Was,
    You,
    targetless_faults,
    unrolled_faults,
)
from tableside.kit.random_tables.ranges import chances_of, dice_for, range_faults, read_range, written
from tableside.kit.random_tables.wording import table_in_words

MOST_ROWS = 1_000
# The most dice and cards that one roll on a table can lead to, counting those of the tables that it names.
MOST_ROLLS = 100
WOUNDS = "Wounds to roll"
"""The `Feature` of a game that rolls each Wound on a table."""
_USUAL_WOUND_TABLE = "wounds"
# A step keeps a Wound for each total, so these are limited.
_HIGHEST_WOUND_TOTAL = 100
_LONGEST_WOUND = 1_000
_END_OF_NAME = re.compile(r"[:;.!] +| +[-–—] +| +(?=\()")
INLINE_DICE = re.compile(r"\[\[([^\[\]\n]{1,200})\]\]")


class TableRow(Struct, kw_only=True, omit_defaults=True):
    """One row of a random table, or one card of a deck."""

    # A file can give a row as a plain string, which is then this key.
    short_form: ClassVar[str] = "text"

    on: Annotated[
        Annotated[int, Meta(ge=-99_999, le=99_999)] | Annotated[str, Meta(max_length=30)] | None,
        key("On a roll of", "Such as 5, 2-4 or 11+. Leave it empty in every row to make them equally likely."),
    ] = None
    text: Annotated[
        str,
        Meta(max_length=limits.NOTES),
        key("Text", "Write [[1d4]] to roll dice, and {Trinkets} to roll on another table.", in_braces=TABLES),
    ] = ""
    name: Annotated[str, Meta(max_length=limits.NAME), key("Name", use="rare")] = ""
    foes: Annotated[list[Name], Meta(max_length=30), key("NPCs to add", of=FOES, repeats=True, use="rare")] = []
    you: You = NOTHING
    party: Party = NOTHING
    again: Annotated[int, Meta(ge=0, le=10), key("Roll this many more times", use="rare")] = 0
    attribute: Annotated[
        str,
        Meta(max_length=limits.NAME),
        key("Attribute that this Wound lowers", of="stats", use="rare", feature=WOUNDS),
    ] = ""
    penalty: Annotated[int, Meta(ge=-9, le=0), key("Penalty", after="attribute", feature=WOUNDS)] = 0

    def name_and_text(self) -> tuple[str, str]:
        """Return a short name for the row, and the rest of its text. If it has no `name`, its first phrase is used."""
        if self.name:
            return self.name, self.text
        name, *rest = _END_OF_NAME.split(self.text, 1)
        if not 0 < len(name) <= limits.NAME:
            return self.text[:60].rsplit(" ", 1)[0] + "…", self.text
        return name.removesuffix("."), "".join(rest)

    @property
    def full_text(self) -> str:
        """Its name and its text together, as in "The Tower: Something falls."."""
        return ": ".join(filter(None, [self.name, self.text]))

    @property
    def card_name(self) -> str:
        """What the effect `cards` calls it: its name, or else its text."""
        return self.name or self.text

    @property
    def heading(self) -> str:
        """Its range and its text, by which the workshop tells it from the other rows."""
        return self.text if self.on is None else f"{self.on}: {self.text}"

    @property
    def has_rolls(self) -> bool:
        """Whether its text has dice or tables to roll."""
        return bool(INLINE_DICE.search(self.text) or IN_BRACES.search(self.text))

    @property
    def effects(self) -> Consequence:
        """Its effects, without its text."""
        return Consequence(text="", you=self.you, party=self.party)

    def tables_rolled(self) -> list[str]:
        """Return the name of each table that its text or its effects roll on."""
        return [*IN_BRACES.findall(self.text), *self.you.roll_on, *self.party.roll_on]

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if the row is empty, or its range, its dice, its penalty or its effects cannot be used."""
        if not (self.text or self.name or self.again):
            yield "text: write what this row says."
        if bool(self.attribute) != bool(self.penalty):
            yield "penalty: a Wound needs both an attribute and a penalty, such as -1, or neither."
        if self.on is not None:
            low, high = read_range(str(self.on)) or (None, None)
            if low is None and high is None:
                yield f"on: {quoted(self.on)} is not a range. Write one such as 5, 2-4 or 11+."
            elif low is not None and high is not None and low > high:
                yield f"on: {quoted(self.on)} runs backwards. Did you mean “{written(high, low)}”?"
        for dice in INLINE_DICE.findall(self.text):
            if "@" in dice:
                yield f"text: a table is rolled with no character, so {quoted(dice)} cannot have an @name."
            elif not has_dice(dice):
                yield f"text: {quoted(dice)} is not dice. Write [[1d4]] for dice, or {{{dice[:60]}}} for another table."
            else:
                yield from amount_faults("text", dice)
        for party in ("you", "party"):
            yield from unrolled_faults(party, getattr(self, party))
            yield from targetless_faults(party, library, getattr(self, party), is_for_party=party == "party")


class RandomTable(Content, kw_only=True, dict=True):
    """A table to roll on or a deck to draw from, such as encounters, loot or names."""

    topic: ClassVar[str] = TABLES

    dice: Annotated[
        str, Meta(max_length=50), key("Dice", "Such as 2d6, d100 or d66. Leave it empty to go by the rows.")
    ] = ""
    deck: Annotated[bool, key("A deck: a drawn row stays out until you shuffle")] = False
    secret: Annotated[bool, key("GM-only: players cannot read it or roll on it")] = False
    for_wounds: Annotated[bool, key("Roll Wounds on this table", feature=WOUNDS)] = False
    rows: Annotated[list[TableRow], Meta(max_length=MOST_ROWS), key("Rows", one="a row")] = []
    was: Was = []

    @property
    def is_used_if_last(self) -> bool:
        """Whether it is a table of Wounds, since only the last of those is used."""
        return self.for_wounds

    def former_names(self) -> Sequence[str]:
        """Return the names in its `was` key."""
        return self.was

    def linked(self, library: Library) -> Self:
        """Return the table, marked as being for Wounds if it replaces the game's own table of them."""
        is_usual = fold(self.name) == _USUAL_WOUND_TABLE and not self.for_wounds and library.find(Feature, WOUNDS)
        return structs.replace(self, for_wounds=True) if is_usual else self

    @cached_property
    def rolled_dice(self) -> str:
        """Its `dice`, or else the dice that its rows imply."""
        ranges = [found for row in self.rows if row.on is not None and (found := read_range(str(row.on)))]
        return self.dice or (dice_for(ranges) if ranges else f"1d{len(self.rows)}")

    @cached_property
    def totals(self) -> list[list[int]]:
        """The totals that give each row. Raises `DiceError` if its dice are faulty."""
        possible = chances_of(self.rolled_dice)
        if all(row.on is None for row in self.rows):
            in_order = list(possible)
            return [in_order[at : at + 1] for at in range(len(self.rows))]
        return [found.among(possible) if (found := read_range(str(row.on))) else [] for row in self.rows]

    @cached_property
    def weights(self) -> list[int]:
        """The smallest whole numbers in proportion to the rows' chances. Raises `DiceError` if its dice are faulty."""
        possible = chances_of(self.rolled_dice)
        chances = [sum((possible[total] for total in totals), Fraction(0)) for totals in self.totals]
        scale = lcm(*(chance.denominator for chance in chances))
        ways = [int(chance * scale) for chance in chances]
        divisor = gcd(*ways) or 1
        return [count // divisor for count in ways]

    @cached_property
    def is_usable(self) -> bool:
        """Whether its dice and ranges let it be rolled. Loops, and faults in a row's text or effects, are not checked.

        A faulty table can be in play if the pack that holds it is damaged.
        """
        return next(self._layout_faults(), None) is None

    def row_for(self, total: int) -> TableRow:
        """Return the row that a total gives. The table must be usable.

        If no row has the total, as exploding dice can bring about, return the row with the highest totals.
        """
        found = (row for row, totals in zip(self.rows, self.totals, strict=True) if total in totals)
        return next(found, None) or self.rows[self.totals.index(max(self.totals))]

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for faulty dice, for each gap and overlap, and for a loop or too many nested rolls.

        It also checks what decks and tables of Wounds need. Each row's own faults come from `TableRow.faults`.
        """
        table = self.linked(library)
        yield from table._layout_faults()
        if not table.for_wounds and (number := next((at for at, row in enumerate(self.rows, 1) if row.penalty), 0)):
            yield f"for_wounds: row {number} has a penalty, which works only if Wounds are rolled on this table."
        yield from self._nesting_faults(library.once(_nesting))

    def _layout_faults(self) -> Iterator[str]:
        """Yield an error for each thing that keeps the table from being rolled.

        Every total of the dice must give exactly one row, and some row must not roll again. A deck's dice must be
        simple enough to draw by, and a table of Wounds must pass `_wound_faults`.
        """
        if all(row.again for row in self.rows):
            yield "rows: write at least one row" + (" that does not roll again." if self.rows else ".")
            return
        ranges = [str(row.on) for row in self.rows if row.on is not None]
        if 0 < len(ranges) < len(self.rows):
            number = next(number for number, row in enumerate(self.rows, 1) if row.on is None)
            yield f"rows: row {number} has no range, but other rows have one. Give every row an `on`, or none."
            return
        if not all(map(read_range, ranges)):
            yield "rows: a row’s range cannot be read, so the table cannot be rolled."
            return
        try:
            count = len(chances_of(self.rolled_dice))
        except DiceError as error:
            yield f"dice: {quoted(self.rolled_dice)} cannot be used. {error.reason}"
            return
        if ranges:
            yield from (f"rows: {fault}" for fault in range_faults(self.rolled_dice, ranges))
        elif count != len(self.rows):
            yield (
                f"dice: the table has {counted(len(self.rows), 'row')}, but {self.dice} has {counted(count, 'total')}. "
                "Give each row a range, or leave the dice out to make the rows equally likely."
            )
        if self.deck and sum(self.weights) > MAX_SIDES:
            yield "dice: these dice are too complex for a deck. Leave them out to make the cards equally likely."
        yield from self._wound_faults() if self.for_wounds else ()

    def _wound_faults(self) -> Iterator[str]:
        """Yield an error for anything that keeps one roll from giving exactly one Wound."""
        totals = chances_of(self.rolled_dice)
        if self.deck:
            yield "deck: Wounds cannot be drawn from a deck."
        if min(totals) < 1 or max(totals) > _HIGHEST_WOUND_TOTAL or "!" in self.rolled_dice:
            yield f"dice: a table of Wounds needs dice whose totals are all from 1 to {_HIGHEST_WOUND_TOTAL}."
        for number, row in enumerate(self.rows, 1):
            if row.again:
                yield f"rows: row {number} rolls again, but each Wound is one roll. Give it the effect `harm` instead."
            elif len(row.text) > _LONGEST_WOUND:
                yield f"rows: row {number} is too long. A Wound’s text can have {_LONGEST_WOUND:,} characters."

    def _nesting_faults(self, nesting: "_Nesting") -> Iterator[str]:
        """Yield an error for the first row that leads back to this table, or to too many rolls."""
        is_in_loop = self.name in nesting.loop
        at = nesting.loop.index(self.name) if is_in_loop else 0
        path = [*nesting.loop[at:], *nesting.loop[:at], self.name]
        for number, row in enumerate(self.rows, 1):
            if is_in_loop and fold(path[1]) in map(nesting.folded, row.tables_rolled()):
                yield (
                    f"rows: row {number} makes a loop: {' → '.join(path[:10])}{' → …' * (len(path) > 10)}. "
                    "Remove one of those rolls. For a row that says to roll twice, write `again` = 2."
                )
                return
            if nesting.rolls_of(row) > MOST_ROLLS:
                yield f"rows: row {number} could lead to more than {MOST_ROLLS} rolls. Name fewer tables or dice."
                return

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Yield the sentences that say how it is rolled, and then a line for each row, even if it is secret."""
        return table_in_words(self, library)


class _Nesting(NamedTuple):
    """How a library's tables roll on each other."""

    library: Library
    # The names of the tables in one loop, if there is any. Each rolls on the next, and the last on the first.
    loop: list[str]
    # The most rolls that each table can lead to, by its folded name.
    rolls: dict[str, int]

    def folded(self, name: str) -> str:
        """Return the folded present name of the table that a name refers to."""
        return fold(self.library.name_now((TABLES,), name))

    def rolls_of(self, row: TableRow) -> int:
        """Return the most rolls that getting a row can take, counting its own."""
        nested = sum(self.rolls.get(self.folded(name), 0) for name in row.tables_rolled())
        return 1 + len(INLINE_DICE.findall(row.text)) + nested


def _nesting(library: Library) -> _Nesting:
    """Find a loop among a library's tables, and count the rolls of each table that leads to none."""
    tables, found = {fold(one.name): one for one in library.all(RandomTable)}, _Nesting(library, [], {})
    named = {
        name: {fold(other) for row in table.rows for other in row.tables_rolled()} & tables.keys()
        for name, table in tables.items()
    }
    sorter = TopologicalSorter({name: sorted(others) for name, others in named.items()})
    try:
        sorter.prepare()
    except CycleError as error:
        found.loop.extend(tables[name].name for name in reversed(error.args[1][1:]))
    while ready := sorter.get_ready():
        for name in ready:
            most = max(map(found.rolls_of, tables[name].rows), default=1)
            # Only the table that first passes the limit is at fault.
            found.rolls[name] = most if most <= MOST_ROLLS else 0
        sorter.done(*ready)
    return found


def table_named(library: Library, name: str) -> RandomTable | None:
    """Return the table with a name or a former name, even if it is secret or faulty, or None if there is none."""
    found = library.lookup((TABLES,), name)
    return found if isinstance(found, RandomTable) else None
