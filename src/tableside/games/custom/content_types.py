"""The kinds of entry in a custom game's packs, besides traits, counters, moves and `[rules]`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from tableside.engine import limits
from tableside.engine.content import Content, Name, Prop
from tableside.engine.keys import AT_NAME, GEAR, NAMED_IN_AMOUNTS, Topics, at_name, key
from tableside.engine.library import Library
from tableside.engine.text import fold, listed, mid_sentence, nearest, quoted
from tableside.kit.homebrew.amounts import MAX_COUNTER, Formula, amount_faults, has_dice, name_key, names_target
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    Description,
    Effects,
    Names,
    Was,
    targetless_faults,
    unrolled_faults,
)
from tableside.kit.homebrew.effect_wording import effects_in_words
from tableside.kit.homebrew.formula_wording import plain_amount
from tableside.kit.homebrew.learning_types import unknown_tag_faults
from tableside.kit.homebrew.move_types import Unfound
from tableside.kit.homebrew.named_types import MOST_COPIES, is_many, lacks_copies, ranks_of
from tableside.kit.homebrew.pack_terms import Number, Stat, usual_roll
from tableside.kit.homebrew.trait_types import CharacterTemplate, RuleSource

LEAST, MOST = -99, 999
# The most stats that a sheet can have. Numbers and fields each have the same limit.
MOST_ON_A_SHEET = 40

Score = Annotated[int, Meta(ge=LEAST, le=MOST)]
Scores = Annotated[dict[str, Score | Formula], key("Stats and numbers", of="scores", every=True)]
Things = Annotated[Names, key("Gear", of="gear", repeats=True)]


def start_faults(start: int | str) -> Iterable[str]:
    """Yield an error message if a `start` key is not a number or plain dice."""
    if AT_NAME.search(str(start)):
        yield "start: write a number or plain dice, such as 2 or 3d6."
    else:
        yield from amount_faults("start", start)


def _slot_faults(slot: "Slot", library: Library) -> Iterable[str]:
    """Yield an error if a sheet has no room for this stat, number or field, or if its name is unusable.

    A name needs a letter or a digit, and must not be mistakable for a kind of roll or for another entry's @name.
    """
    same = library.all(type(slot))
    if len(same) > MOST_ON_A_SHEET and slot.name == same[-1].name:
        yield f"name: a sheet can have at most {MOST_ON_A_SHEET} {slot.topic}."
    if not isinstance(slot, SheetField) and library.lookup(("rolls",), slot.name):
        yield "name: this name is reserved for a kind of roll. Choose another."
    if not re.search(r"[^\W_]", slot.name):
        yield "name: it needs a letter or a digit."
    topics = ("fields",) if isinstance(slot, SheetField) else [one for one in NAMED_IN_AMOUNTS if one != GEAR]
    named = (library.lookup((topic,), name) for topic in topics for name in library.names((topic,)))
    others = (one for one in named if one and (type(one), one.name) != (type(slot), slot.name))
    if other := next((one for one in others if name_key(one.name) == name_key(slot.name)), None):
        yield f"name: this is too similar to {other.name}. In a formula, both would be @{at_name(slot.name)}."


class OwnStat(Stat, kw_only=True):
    """A score that every character has and rolls with, such as Strength."""

    other_topics: ClassVar[Topics] = ("scores",)

    text: Annotated[Description, key("Description")] = ""
    empty: Annotated[Effects, key("When it runs out", one="effects", use="rare")] = NOTHING
    was: Was = []

    def faults(self, library: Library) -> Iterable[str]:
        """Yield errors in the stat's name, and in effects for running out that would need a roll or a target."""
        yield from _slot_faults(self, library)
        yield from unrolled_faults("empty", self.empty)
        yield from targetless_faults("empty", library, self.empty)

    def former_names(self) -> Sequence[str]:
        """Return the names in its `was` key."""
        return self.was

    def summary(self) -> str:
        """Return its description, as it is written."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Describe what happens when the stat runs out, if anything does."""
        return [effects_in_words(self.empty, library, lead="When it runs out")]


class OwnNumber(Number, kw_only=True):
    """A value such as Armor, a modifier or a damage die. Gear and traits can add to it."""

    other_topics: ClassVar[Topics] = ("values", "scores")
    is_worked_out: ClassVar[bool] = True

    text: Annotated[Description, key("Description")] = ""
    start: Annotated[Score | Formula, key("Starting value", "A number, or dice such as 1d4+2.")] = 0
    formula: Annotated[
        Formula | None,
        key("Or a formula", "Such as (@Strength-10)/2, or dice such as 1d8 that are rolled each time.", amount=True),
    ] = None
    most: Annotated[
        Score | Formula | None,
        key(
            "Limit for gear", "Such as 10 or @Might+8. Nobody can take gear that goes over it.", amount=True, use="rare"
        ),
    ] = None
    was: Was = []

    def linked(self, library: Library) -> Self:
        """Return a copy with `is_rolled` set if its formula has dice, directly or through another number.

        Otherwise return the number itself.
        """
        is_rolled = has_dice(self.formula or 0) or any(
            has_dice(one.formula or 0) for one in self._numbers_used(library)
        )
        return structs.replace(self, is_rolled=True) if is_rolled else self

    def _numbers_used(self, library: Library) -> list["OwnNumber"]:
        """Return the entry of every number that its formula uses, directly or not. The entries are not linked yet."""
        written, found = library.once(_written_numbers) if self.formula else {}, [self]
        used: dict[str, OwnNumber] = {}
        for one in found:
            for at in AT_NAME.finditer(one.formula or ""):
                if (number := written.get(name_key(at[2]))) and number.name not in used:
                    found.append(used.setdefault(number.name, number))
        return list(used.values())

    def made_from(self, library: Library) -> list[Content]:
        """Return the entries that its formula uses, directly or through other numbers, leaving out those numbers.

        A number with no formula returns an empty list. An entry may be listed twice.
        """
        formulas = [one.formula or "" for one in [self, *self._numbers_used(library)]]
        named = (library.lookup(NAMED_IN_AMOUNTS, at[2]) for at in AT_NAME.finditer(" ".join(formulas)))
        return [one for one in named if one and not isinstance(one, OwnNumber)]

    def faults(self, library: Library) -> Iterable[str]:
        """Yield errors in the number's name, its `start`, its `most` and its `formula`."""
        yield from [*_slot_faults(self, library), *start_faults(self.start)]
        yield from self._limit_faults(library, self.most) if self.most is not None else ()
        if not self.formula:
            return
        yield from amount_faults("formula", self.formula)
        if self.start:
            yield "start: a number with a formula has no starting value. Leave out one of the two keys."
        if self.name in [one.name for one in self._numbers_used(library)]:
            yield f"formula: {self.name} depends on itself."
        counters = (one for one in self.made_from(library) if isinstance(one, OwnCounter))
        if names_target(self.formula) or any(one.secret or one.of != "character" for one in counters):
            yield "formula: the sheet shows this number, so it cannot use @target, a clock or a secret counter."

    def _limit_faults(self, library: Library, most: int | str) -> Iterable[str]:
        """Yield errors in the limit `most`. It cannot involve dice, the target or a secret counter."""
        yield from amount_faults("most", most, "a limit cannot contain dice.")
        named = [library.lookup(NAMED_IN_AMOUNTS, at[2]) for at in AT_NAME.finditer(str(most))]
        if any(getattr(one, "is_rolled", False) for one in [self.linked(library), *named]):
            yield "most: a number that is dice cannot have a limit, or be one."
        if names_target(most) or any(isinstance(one, OwnCounter) and one.secret for one in named):
            yield "most: the sheet shows this limit, so it cannot use @target or a secret counter."

    def former_names(self) -> Sequence[str]:
        """Return the names in its `was` key."""
        return self.was

    def summary(self) -> str:
        """Return its description, as it is written."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Yield sentences for the number's formula or its starting value, unless that is 0, and for its limit."""
        if self.formula:
            yield f"Equals {plain_amount(self.formula)}."
        elif self.start:
            yield f"Starts at {self.start}."
        if self.most is not None:
            yield f"You cannot take gear that would raise it above {plain_amount(self.most)}."


def _written_numbers(library: Library) -> dict[str, OwnNumber]:
    """Return the library's numbers as they are written, by the `name_key` of each present and former name."""
    numbers = [one for one in library.written if isinstance(one, OwnNumber)]
    return {name_key(old): one for one in numbers for old in one.was} | {name_key(one.name): one for one in numbers}


def score_faults(scores: Mapping[str, int | str], library: Library) -> Iterable[str]:
    """Yield an error for each value under a `stats` key that is not a number, unless it can be dice."""
    for name, score in scores.items():
        if isinstance(score, int):
            continue
        if not getattr(library.lookup(("scores",), name), "is_rolled", False):
            yield f"stats: {name} must be a whole number. A number can be dice only if its `formula` is, such as 1d6."
        else:
            yield from (f"stats: {fault.partition(': ')[2]}" for fault in start_faults(score))


_SHAPES = {"line": "One line", "text": "Paragraphs", "list": "A list"}


class SheetField(Content, kw_only=True):
    """A text box on every sheet, such as Appearance."""

    topic: ClassVar[str] = "fields"

    text: Annotated[str, Meta(max_length=limits.SENTENCE), key("Hint for the player")] = ""
    kind: Annotated[Literal["line", "text", "list"], key("Kind of text", options=_SHAPES)] = "line"
    suggest: Annotated[Names, key("Suggestions", use="rare")] = []
    was: Was = []

    def faults(self, library: Library) -> Iterable[str]:
        """Yield errors in the field's name, and one if it has suggestions without being a single line."""
        yield from _slot_faults(self, library)
        if self.suggest and self.kind != "line":
            yield "suggest: only a one-line field can have suggestions. Put them in `text` instead."

    def former_names(self) -> Sequence[str]:
        """Return the names in its `was` key."""
        return self.was

    def summary(self) -> str:
        """Return its hint for the player, as it is written."""
        return self.text


Slot = OwnStat | OwnNumber | SheetField
"""An entry that appears on every sheet: a stat, a number or a text field."""


class Gear(RuleSource, kw_only=True):
    """An item that a character can carry, such as a rope. It can give bonuses, moves and counters."""

    topic: ClassVar[str] = "gear"
    can_be_loot: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "loot"

    text: Annotated[Description, key("Description")] = ""
    secret: Unfound = False
    quantity: Annotated[
        int, Meta(ge=1, le=MAX_COUNTER), key("How many come together", "Such as 20 for arrows.", use="rare")
    ] = 1
    numbers: Annotated[
        dict[str, Score],
        key(
            "Adds to a number, such as Weight",
            "It adds this for each bundle.",
            of="numbers",
            one="a number",
            use="rare",
        ),
    ] = {}

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a rule source, and any in its quantity or its numbers."""
        yield from super().faults(library)
        if self.quantity > 1 and self.counters:
            yield "quantity: gear with counters of its own comes one at a time. Leave out one of the two keys."
        for number in filter(None, (library.lookup(("numbers",), name) for name in self.numbers)):
            if not isinstance(number, OwnNumber):
                yield f"numbers: {number.name} is not one of the sheet’s numbers. Use a bonus instead."

    def summary(self) -> str:
        """Return its description, without its rules."""
        return self.text

    def numbers_in_words(self) -> list[str]:
        """Describe each of its numbers, such as "Weight 1" or "Weight 1 for every 20"."""
        each = f" for every {self.quantity}" if self.quantity > 1 else ""
        return [f"{name} {value}{each}".replace(" -", " −") for name, value in self.numbers.items()]

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Describe the size of the gear's bundle, what it adds to numbers, and then its own rules."""
        bundle = [f"Comes {self.quantity} at a time."] if self.quantity > 1 else []
        return [*bundle, *(f"{one}." for one in self.numbers_in_words()), *super().rules_in_words(library)]


class Pick(Struct, kw_only=True, omit_defaults=True):
    """A list of traits, gear or tagged entries from which a new character chooses `count`."""

    name: Annotated[Name, key("Heading", "Such as “Your special talent”.")]
    count: Annotated[int, Meta(ge=1, le=10), key("How many to choose")] = 1
    traits: Annotated[Names, key("Traits to choose from", of="traits", new=True)] = []
    gear: Annotated[Names, key("Gear to choose from", of="gear", new=True)] = []
    tagged: Annotated[Names, key("Tags to choose from", "Every entry with one of these tags.", use="rare")] = []

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if there are too few options, two are the same, or a tag is unknown."""
        options = [*self.traits, *self.gear]
        yield from unknown_tag_faults(library, self.tagged)
        if len(set(map(fold, options))) < max(len(options), 0 if self.tagged else self.count):
            yield f"count: list at least {self.count} traits or items to choose from, and make each one different."

    def in_words(self) -> str:
        """Describe the choice in one sentence, with its options and how many to take."""
        options = listed([*self.traits, *map(mid_sentence, self.gear), *(f"the {tag} list" for tag in self.tagged)])
        return f"{self.name.rstrip('?:.')}: choose {self.count} from {options}."


Picks = Annotated[list[Pick], Meta(max_length=6), key("Choices for a new character", one="a choice for new characters")]


def scores_in_words(scores: Mapping[str, int | str], library: Library) -> str:
    """Format some stats and numbers as the game writes them, such as "Might +2, Armor 1"."""
    say = usual_roll(library).say
    is_stat = {name for name in scores if library.find(OwnStat, name)}
    return ", ".join(
        f"{name} {say(one) if isinstance(one, int) and name in is_stat else one}" for name, one in scores.items()
    )


class Playbook(CharacterTemplate, kw_only=True):
    """A kind of hero, with the traits, moves and gear that they start with."""

    topic: ClassVar[str] = "playbooks"

    text: Annotated[Description, key("Description")] = ""
    stats: Annotated[dict[str, Score | Formula], key("Bonuses to stats", of="scores", every=True, use="rare")] = {}
    gear: Things = []
    picks: Picks = []
    shared: Annotated[
        bool, key("One sheet that all the players share", "For a crew, a ship or a settlement.", use="rare")
    ] = False

    def faults(self, library: Library) -> Iterable[str]:
        """Return the usual faults of a character template, and any value under `stats` that cannot be dice but is."""
        return [*super().faults(library), *score_faults(self.stats, library)]

    def summary(self) -> str:
        """Return its description, without its rules."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Describe what the playbook adds to stats, its own rules, its gear and its picks."""
        if self.shared:
            yield "All the players share this sheet, and their moves can use its counters."
        own = {name: one for name, one in self.stats.items() if getattr(library.find(OwnNumber, name), "formula", None)}
        if added := [f"{by} to {name}" for name, by in self.stats.items() if name not in own]:
            yield f"Adds {listed(added)}."
        yield from (f"{name} is {value}." for name, value in own.items())
        yield from super().rules_in_words(library)
        yield from [f"Starts with {listed(map(mid_sentence, self.gear))}."] if self.gear else []
        yield from (one.in_words() for one in self.picks)


class StartingCopy(Struct, kw_only=True, omit_defaults=True):
    """A named copy that a character starts with, such as one of their Aspects."""

    kind: Annotated[Name, key("What it is", of=("traits", "counters"), fits=is_many)]
    name: Annotated[Name, key("Name")]
    rank: Annotated[str, Meta(max_length=limits.NAME), key("Rank", use="rare")] = ""

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error if the kind has no named copies, or does not have the rank."""
        kind = library.lookup(("traits", "counters"), self.kind)
        if kind and lacks_copies(kind):
            yield f"kind: {kind.name} has no named copies. Give it `many`."
        elif is_many(kind) and kind and self.rank and self.rank not in ranks_of(kind):
            yield f"rank: {kind.name} has no rank {quoted(self.rank)}. {nearest(self.rank, ranks_of(kind))}"


class Profile(CharacterTemplate, kw_only=True):
    """Everything that is needed to make a character. Ready characters and enemies are both profiles."""

    text: Annotated[Description, key("Description")] = ""
    playbook: Annotated[str, Meta(max_length=limits.NAME), key("Playbook", of="playbooks", use="rare")] = ""
    stats: Scores = {}
    fields: Annotated[dict[str, Description], key("Text fields", of="fields", every=True, use="rare")] = {}
    gear: Things = []
    sizes: Annotated[
        dict[str, Annotated[int, Meta(ge=1, le=MOST)]],
        key(
            "A different maximum for a counter",
            "For example, a dragon can take more harm than a rat.",
            of="counters",
            one="a counter",
        ),
    ] = {}
    counts: Annotated[
        dict[str, Annotated[int, Meta(ge=LEAST, le=MAX_COUNTER)]],
        key(
            "A different starting amount of a counter or gear",
            "For example, 7 Arrows instead of a whole bundle.",
            of=("counters", GEAR),
            one="a counter or gear",
        ),
    ] = {}
    named: Annotated[
        list[StartingCopy], Meta(max_length=MOST_COPIES), key("Named things", use="rare", one="a named thing")
    ] = []

    def faults(self, library: Library) -> Iterable[str]:
        """Yield the usual faults of a character template, and those of a profile.

        Its playbook cannot be a shared one, a score can be dice only if its formula is, and `counts` and `sizes` cannot
        name a clock. An amount of gear cannot be negative.
        """
        yield from super().faults(library)
        if (playbook := library.find(Playbook, self.playbook)) and playbook.shared:
            yield f"playbook: {playbook.name} is for a shared sheet, so one character cannot have it."
        yield from score_faults(self.stats, library)
        for name, values in (("counts", self.counts), ("sizes", self.sizes)):
            for counter in library.named(OwnCounter, values):
                if counter.of != "character":
                    yield f"{name}: {counter.name} is a clock, so it cannot go on a sheet."
        for gear, quantity in self.piles(library):
            if quantity < 0:
                yield f"counts: {gear.name} is gear, so its amount must be 0 or more."

    def piles(self, library: Library) -> list[tuple[Gear, int]]:
        """Return each piece of gear that `counts` names, with its amount.

        A name that is also a counter's means the counter, and is left out.
        """
        named = ((library.lookup(("counters", GEAR), name), value) for name, value in self.counts.items())
        return [(entry, value) for entry, value in named if isinstance(entry, Gear)]

    def summary(self) -> str:
        """Return its description, without its scores or rules."""
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Describe the profile's playbook, scores, counters and gear, and then its own rules."""
        facts = (
            self.playbook,
            scores_in_words({**self.stats, **self.counts}, library),
            ", ".join(f"{name} goes up to {size}" for name, size in self.sizes.items()),
            ", ".join(f"{one.kind} ({one.name})" for one in self.named),
            self.gear and f"Carries {listed(map(mid_sentence, self.gear))}",
        )
        return [*(f"{one}." for one in facts if one), *super().rules_in_words(library)]


class ReadyCharacter(Profile, kw_only=True):
    """A ready-made hero that a player can start with."""

    topic: ClassVar[str] = "characters"


class Enemy(Profile, kw_only=True):
    """An NPC that the GM can add to a scene."""

    topic: ClassVar[str] = "enemies"
    is_secret: ClassVar[bool] = True
    is_foe: ClassVar[bool] = True
    prepared_as: ClassVar[Prop | None] = "foe"
