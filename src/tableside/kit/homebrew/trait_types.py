"""The pack entries for traits and counters, and the base class of every entry that gives a character rules."""

from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from tableside.engine import limits
from tableside.engine.content import Content, Name
from tableside.engine.faces import Emblem, Face, colour_for
from tableside.engine.keys import AT_NAME, GEAR, HOLDERS_MENU, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Tone
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import (
    MAX_COUNTER,
    Amount,
    Formula,
    LookUp,
    Needs,
    amount_faults,
    evaluate,
    names_target,
)
from tableside.kit.homebrew.conditions import needs_faults
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    Cost,
    Description,
    Effects,
    Limited,
    Names,
    Period,
    Result,
    Targets,
    Was,
    cost_faults,
    targetless_faults,
    unrolled_faults,
)
from tableside.kit.homebrew.learning_types import ANY_TIME, Learning, Tags, learning_faults
from tableside.kit.homebrew.move_types import OwnMove, Requires, Secret
from tableside.kit.homebrew.named_types import RANK, Many, Ranks, many_faults, many_in_words
from tableside.kit.homebrew.pack_terms import (
    Number,
    Value,
    is_secret_counter,
    number_named,
    secret_counters_in,
    usual_roll,
)
from tableside.kit.homebrew.roll_keys import has_own_rolls
from tableside.kit.homebrew.wording import (
    EVENTS,
    RESETS,
    UNTIL,
    counter_in_words,
    rules_of_source_in_words,
    terms_of_trait,
)

Event = Literal["rolled", "miss", "success", "harm", "harmed", "turn", "scene", "session", "rest"]
Until = Literal["roll", "turn", "scene", "session", "rest"]
OUT = "traits that take a character out of action"
"""The `Feature` of a game in which a pack's traits decide when a character is out of action."""
EXCESS = "excess"
"""The special `@name`, in a counter's `full` and `empty`, of how far a change went past the limit."""
MOST_IN_COMMON = 30
ROLLS = ("rolls", "moves", "stats")

_SomeNames = Annotated[list[Name], Meta(min_length=1, max_length=30, extra_json_schema={"type": ["array", "string"]})]
_Bound = Annotated[int, Meta(ge=-MAX_COUNTER, le=MAX_COUNTER)]
_Size = _Bound | Formula | None
WHEN_HELP = "Such as “in darkness”. The player ticks a box when that is true. Leave it empty to always apply."
_WHOSE = {"yours": "Your own", "allies": "Those of the others on your side"}
Whose = Literal["yours", "allies", "foes"]
_WHOSE_TROUBLE = {"yours": "Your own", "allies": "An ally’s", "foes": "A foe’s"}
_OneOf = Annotated[
    str,
    Meta(max_length=limits.NAME),
    key("Allow only one with this label", "Such as “stress box”. Give its alternatives the same label.", use="rare"),
]
_USERS = {"holder": "Only its holder", "allies": "Its holder’s side", "foes": "The other side", "anyone": "Anyone"}
_USE_A_BONUS = "Use a number on the sheet instead, and let a trait or gear give that number a bonus."
_OWNERS = {"character": "A character", "table": "The whole table (a clock)", "scene": "Each scene (a clock)"}


def _too_many_common_faults(entry: "OwnCounter | Trait", library: Library) -> Iterable[str]:
    """Yield an error if this entry exceeds the limit on traits or counters that every hero has."""
    if entry.heroes or entry.everyone:
        common = [one.name for one in library.once(_held_by_all) if one.topic == entry.topic]
        if entry.name in common[MOST_IN_COMMON:]:
            yield f"everyone: at most {MOST_IN_COMMON} {entry.topic} can be given to every hero."


def _held_by_all(library: Library) -> "list[OwnCounter | Trait]":
    """Return the counters and traits that are marked `heroes` or `everyone`."""
    entries: list[OwnCounter | Trait] = [*library.all(OwnCounter), *library.all(Trait)]
    return [one for one in entries if one.heroes or one.everyone]


def _moves_named(library: Library, names: Iterable[str]) -> list[OwnMove]:
    """Return the pack moves that an `on` key names. A name that is also one of the game's own rolls is left out."""
    return [move for name in names if isinstance(move := library.lookup(ROLLS, name), OwnMove)]


def _unrolled_move_faults(library: Library, on: Iterable[str], what: str, key: str = "on") -> Iterable[str]:
    """Yield an error for each move named in an `on` key that is never rolled."""
    for move in _moves_named(library, on):
        if not move.results:
            yield f"{key}: {move.name} has no results and is not rolled, so {what} on it would do nothing."


def _several_targets_faults(result: Result) -> Iterable[str]:
    """Yield an error if a trait's result has a choice that uses `targets`, which only moves have."""
    if any(choice.targets for choice in result.choices):
        yield "choices: only a move can affect several targets. Use `target` instead."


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
        """Return a copy whose maximum and start are calculated from one character's numbers. Neither is below `least`."""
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
        yield from _too_many_common_faults(self, library)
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
                or isinstance(named, OwnCounter | RuleSource)
                or (isinstance(named, Value) and named.is_worked_out)
            ):
                yield f"{key}: this can use the character’s own stats, but not {found[0]}. {_USE_A_BONUS}"

    def summary(self) -> str:
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return sentences for its named copies, its range, its start and its effects. Some can be empty."""
        return [*many_in_words(self), *counter_in_words(self, library)]


class Bonus(Struct, kw_only=True, omit_defaults=True):
    """A modifier that a trait gives to some rolls, or to a number such as Armor."""

    on: Annotated[_SomeNames, key("Applies to", of=(*ROLLS, "numbers"))]
    add: Annotated[Amount, key("Modifier", "A number, dice or a formula, such as 1, 1d4 or @Level.")] = 0
    advantage: Annotated[bool, key(worded=True)] = False
    disadvantage: Annotated[bool, key(worded=True)] = False
    when: Annotated[str, Meta(max_length=100), key("When it applies", WHEN_HELP)] = ""
    whose: Annotated[Literal["yours", "allies"], key("Whose rolls it helps", options=_WHOSE, use="rare")] = "yours"
    stat: Annotated[str, Meta(max_length=100), key("Roll this stat instead", of="stats", use="rare")] = ""
    cost: Cost = {}
    uses: Limited = None
    needs: Needs = ""
    one_of: _OneOf = ""

    @property
    def is_passive(self) -> bool:
        """Whether the bonus applies to its holder with no tick box, cost or limit on uses. It can have `needs`."""
        return not (self.when or self.cost or self.uses) and self.whose == "yours"

    @property
    def needs_consent(self) -> bool:
        """Whether someone else chooses to use the bonus, and its holder pays for it."""
        return self.whose == "allies" and bool(self.when and (self.cost or self.uses))

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each way in which the bonus could not work on the rolls or numbers that it names."""
        if not (self.add or self.advantage or self.disadvantage or self.stat):
            yield "add: this bonus does nothing. Set `add`, `advantage`, `disadvantage` or `stat`."
        yield from needs_faults(self.needs, library)
        yield from cost_faults(self.cost, library)
        if self.one_of and not self.when:
            yield "one_of: the player chooses which one to use, so this bonus needs a tick box. Set `when`."
        yield from _unrolled_move_faults(library, self.on, "a bonus")
        yield from self._stat_faults(library) if self.stat else ()
        numbers = [one for name in self.on if not library.lookup(ROLLS, name) and (one := number_named(library, name))]
        on_sheet = next((one for one in numbers if not one.is_rolled or getattr(one, "formula", None)), None)
        plain = next((one for one in numbers if not one.is_rolled), None)
        no_dice = f"{plain.name} is a number on the sheet, so no dice can be added to it." if plain else ""
        yield from amount_faults("add", self.add, no_dice)
        for number in numbers:
            if self.stat or ((self.advantage or self.disadvantage) and not number.takes_advantage):
                yield f"on: a bonus to {number.name} can use only `add`."
            if number.is_all_or_nothing and isinstance(self.add, int) and self.add < 0:
                yield f"add: any amount of {number.name} cancels one damage, so a penalty to it would do nothing."
            if self.whose == "allies" and not number.is_used:
                yield f"whose: no roll uses {number.name}, so only its owner can have a bonus to it."
            elif not (self.is_passive or number.is_used):
                yield f"on: no roll uses {number.name}, so its bonus cannot have `when`, `cost` or `uses`. Try `needs`."
        if on_sheet and self.is_passive:
            yield from self._faults_on_sheet(on_sheet, library)
        if on_sheet and (secret := self._secret_counters(library)):
            yield f"on: players can see {on_sheet.name}, which would give away the secret counter {secret[0]}."

    def _secret_counters(self, library: Library) -> list[str]:
        """Return the names of the secret counters that the bonus refers to or costs."""
        paid = [name for name in self.cost if is_secret_counter(library.lookup(("counters",), name))]
        return [*secret_counters_in(library, self.add, self.needs), *paid]

    def _stat_faults(self, library: Library) -> Iterable[str]:
        """Yield the errors in a bonus that swaps the stat that is rolled."""
        for move in _moves_named(library, self.on):
            if move.no_stat or not (has_own_rolls(library) or move.adds_stat(library)):
                yield f"stat: no stat is added to {move.name}, so there is no stat to replace."
        if secret := self._secret_counters(library):
            yield f"stat: players see which stat is rolled, which would give away the secret counter {secret[0]}."

    def _faults_on_sheet(self, number: Number, library: Library) -> Iterable[str]:
        """Yield an error if the bonus to a sheet's number uses a target, a clock, gear or a calculated number."""
        for name, amount in (("add", self.add), ("needs", self.needs)):
            for found in AT_NAME.finditer(str(amount)):
                named = library.lookup(NAMED_IN_AMOUNTS, found[2])
                is_clock = isinstance(named, OwnCounter) and named.of != "character"
                if found[1] or is_clock or (named and named.topic == GEAR) or getattr(named, "is_worked_out", False):
                    yield f"{name}: {number.name} can use the character’s own stats and counters, but not {found[0]}."


class Reaction(Result, kw_only=True):
    """The effects that a trait has when an event happens, such as a miss or a rest.

    Its target is the target of the roll, or the character who dealt the harm. If the roll or the harm is someone
    else's, that character is the target.
    """

    on: Annotated[Event, key("When", options=EVENTS, first=True)]
    text: Annotated[Description, key("Description")] = ""
    at_least: Annotated[int | None, key(use="derived")] = None
    name: Annotated[str, key(use="derived")] = ""
    tone: Annotated[Tone | None, key(use="derived")] = None
    showing: Annotated[int | str | None, key(use="derived")] = None
    alike: Annotated[int | None, key(use="derived")] = None
    targets: Annotated[Targets, key(use="derived")] = NOTHING
    offer: Annotated[
        str,
        Meta(max_length=limits.NAME),
        key(
            "Offer it to the player as", "Such as “Raise your shield”. Leave it empty if it always happens.", first=True
        ),
    ] = ""
    add: Annotated[Amount, key("Add to the roll or the harm", "Such as 2, -1d4 or -@Armor.")] = 0
    reroll: Annotated[bool, key("Roll the dice again")] = False
    whose: Annotated[Whose, key("Whose roll or harm it is for", options=_WHOSE_TROUBLE, use="rare")] = "yours"
    instead: Annotated[bool, key("Take an ally’s harm in their place", use="rare")] = False
    to: Annotated[Names, key("Only after these rolls", of=ROLLS, use="rare")] = []
    cost: Cost = {}
    uses: Limited = None
    one_of: _OneOf = ""
    used_by: Annotated[
        Literal["holder", "allies", "foes", "anyone"], key("Who can use it", options=_USERS, use="rare")
    ] = "holder"

    @property
    def comes_first(self) -> bool:
        """Whether it comes before a roll's result counts, or before harm is taken, and can change that."""
        return self.on in ("rolled", "harm")

    @property
    def changes_something(self) -> bool:
        """Whether it changes the roll or the harm, besides having any effects."""
        return bool(self.add or self.reroll or self.instead)

    @property
    def comes_last(self) -> bool:
        """Whether it only watches for harm, because it has no `offer` and does not change the harm.

        Such a reaction waits until every other has settled the amount.
        """
        return self.on == "harm" and not (self.offer or self.changes_something)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the reaction, such as using `@result` or a target where it has none."""
        yield from super().faults(library)
        yield from cost_faults(self.cost, library)
        yield from amount_faults("add", self.add, knows=RESULT)
        yield from _several_targets_faults(self)
        yield from _unrolled_move_faults(library, self.to, "a reaction", key="to")
        if self.offer and any(is_secret_counter(library.lookup(("counters",), name)) for name in self.cost):
            yield "cost: a player is asked only if they can pay, which would give away a secret counter."
        if self.one_of and not self.offer:
            yield "one_of: the player chooses which one to use, so this needs an `offer`."
        if self.used_by != "holder" and not (self.offer and self.on == "rolled"):
            yield 'used_by: others can use only a reaction that has an `offer`, with on = "rolled".'
        if self.instead and (self.on, self.whose) != ("harm", "allies"):
            yield 'instead: this works only with on = "harm" and whose = "allies".'
        if self.whose != "yours" and (self.comes_last or not self.comes_first):
            yield 'whose: this works only with on = "rolled", or with on = "harm" and an `offer`, `add` or `instead`.'
        if self.whose != "yours" and self.used_by != "holder":
            yield "whose: others can use a reaction only for their own rolls. Leave out `whose` or `used_by`."
        if self.on != "rolled" and (self.reroll or self.to):
            yield f'{"reroll" if self.reroll else "to"}: this works only with on = "rolled".'
        if self.on == "rolled" and not self.changes_something:
            yield 'add: this reaction changes nothing. If it only has effects, use on = "miss" or "success".'
        if not self.comes_first:
            yield from unrolled_faults("on", self)
            yield from ['add: this works only with on = "rolled" or on = "harm".'] if self.add else []
        if not (self.comes_first or self.on in ("miss", "success", "harmed")):
            yield from self._targetless_faults(library)

    def _targetless_faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each use of a target, in an event that involves nobody else."""
        if any(one.target for one in self.consequences()):
            yield "target: this event has no target. Use `you` or `party` instead."
        if names_target(self.needs, *(one.needs for one in self.choices)):
            yield "needs: this event has no target, so it cannot use @target."
        yield from targetless_faults("you", library, *(one.you for one in self.consequences()))
        yield from targetless_faults("party", library, *(one.party for one in self.consequences()), is_for_party=True)


class AddedResult(Result, kw_only=True):
    """Extra effects that a trait adds to a roll when the total is in a range, or the dice show certain faces."""

    on: Annotated[_SomeNames, key("Applies to", of=ROLLS, first=True)]
    at_least: Annotated[
        Annotated[int, Meta(ge=-1000, le=1000)] | None, key("Lowest roll for this result", first=True)
    ] = None
    at_most: Annotated[
        Annotated[int, Meta(ge=-1000, le=1000)] | None, key("Highest roll for this result", use="rare")
    ] = None
    name: Annotated[str, key(use="derived")] = ""
    tone: Annotated[Tone | None, key(use="derived")] = None
    targets: Annotated[Targets, key(use="derived")] = NOTHING
    uses: Limited = None

    condition_knows: ClassVar[str] = ""

    def covers(self, total: int) -> bool:
        """Whether a total is between `at_least` and `at_most`."""
        return (self.at_least is None or total >= self.at_least) and (self.at_most is None or total <= self.at_most)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the result, such as an empty range or a move that is never rolled."""
        yield from super().faults(library)
        yield from _unrolled_move_faults(library, self.on, "a result")
        yield from _several_targets_faults(self)
        if self.is_by_faces and self.at_most is not None:
            yield "at_most: a result can depend on the total or on the faces, but not on both."
        if self.at_least is not None and not self.covers(self.at_least):
            yield "at_most: it is below `at_least`, so this result could never happen."


class Carried(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """Copies of the traits, moves and counters that an entry grants. They keep working after their pack is removed."""

    traits: list["Trait"] = []
    moves: list[OwnMove] = []
    counters: list[OwnCounter] = []


NOTHING_CARRIED = Carried()


class RuleSource(Content, kw_only=True, omit_defaults=True):
    """Anything that can give a character rules, such as a trait, a playbook, an Ability or a piece of gear."""

    # Whether its bonuses count toward the character's `cap`.
    is_capped: ClassVar[bool] = False

    traits: Annotated[Names, key("Traits it gives", of="traits", last=True, new=True)] = []
    moves: Annotated[Names, key("Moves it gives", of="moves", last=True, new=True)] = []
    counters: Annotated[Names, key("Counters it gives", of="counters", last=True, new=True)] = []
    bonuses: Annotated[list[Bonus], Meta(max_length=30), key(one="a bonus", last=True)] = []
    results: Annotated[
        list[AddedResult], Meta(max_length=30), key("Extra results on rolls", one="an extra result", last=True)
    ] = []
    events: Annotated[
        list[Reaction], Meta(max_length=30), key("Triggered effects", one="a triggered effect", last=True)
    ] = []
    carried: Annotated[Carried, key(use="derived")] = NOTHING_CARRIED

    @property
    def has_rules(self) -> bool:
        """Whether it has any bonuses, traits, moves, counters, added results or events."""
        return bool(self.bonuses or self.traits or self.moves or self.counters or self.results or self.events)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each clock or temporary trait that this entry grants, since neither can be granted."""
        for counter in library.named(OwnCounter, self.counters):
            if counter.of != "character":
                yield f"counters: {counter.name} is a clock, so it cannot go on a sheet."
        for trait in library.named(Trait, self.traits):
            if trait.until and not trait.many:
                yield f"traits: {trait.name} is temporary, but traits listed here are permanent. Use an effect."

    def warnings(self, library: Library) -> Iterable[str]:
        """Return the game's caution for each number to which this entry gives a permanent, unconditional bonus."""
        always_on = (name for one in self.bonuses if one.is_passive and not one.needs for name in one.on)
        return [
            one.caution for one in library.named(Number, always_on) if one.caution and not getattr(self, "until", None)
        ]

    def local_names(self, library: Library) -> Sequence[str]:
        """Return the named dice that its "rolled" reactions can use: those of the game's roll and of the moves in `to`.

        There are none if it has no such reaction.
        """
        if not (reactions := [one for one in self.events if one.on == "rolled"]):
            return ()
        moves = _moves_named(library, (name for one in reactions for name in one.to))
        return list(dict.fromkeys(name for keys in [usual_roll(library), *moves] for name in keys.rolls))

    def follow_entry(self, old: Content, new: Content) -> None:
        """Called on a sheet's copy when its entry changes. Update any field that was copied under another name."""

    def linked(self, library: Library) -> Self:
        """Return the entry with `carried` set to the library's traits, moves and counters that it names."""
        if not (self.traits or self.moves or self.counters):
            return self
        carried = Carried(
            traits=library.named(Trait, self.traits),
            moves=library.named(OwnMove, self.moves),
            counters=library.named(OwnCounter, self.counters),
        )
        return structs.replace(self, carried=carried)

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Yield sentences for its own bonuses, results and events, and one that names what it grants."""
        return rules_of_source_in_words(self, library)


RULE_KEYS = RuleSource.__struct_fields__[1:]


class Trait(RuleSource, kw_only=True):
    """An ability or a condition that works by itself, such as Night Eyes or Poisoned."""

    topic: ClassVar[str] = "traits"
    keeps_secrets: ClassVar[bool] = True

    traits: Annotated[Names, key(use="derived")] = []
    text: Annotated[Description, key("Description")] = ""
    until: Annotated[Until | None, key("How long it lasts", options=UNTIL, none="Permanently")] = None
    out: Annotated[bool, key("The character cannot take turns or make moves", feature=OUT)] = False
    turns: Annotated[int, Meta(ge=1, le=20), key("How many turns", use="rare")] = 1
    requires: Requires = []
    replaces: Annotated[
        Names, key("Replaces these traits", of=("traits", "abilities"), use="rare", menu=HOLDERS_MENU)
    ] = []
    heroes: Annotated[bool, key("Every hero has it", use="rare", menu=HOLDERS_MENU)] = False
    everyone: Annotated[bool, key("Every hero and NPC has it", use="rare", menu=HOLDERS_MENU)] = False
    secret: Secret = False
    tags: Tags = []
    to_learn: Learning = ANY_TIME
    many: Many = False
    ranks: Ranks = {}

    def local_names(self, library: Library) -> Sequence[str]:
        """Return the named dice that its "rolled" reactions can use, and "rank" if it has ranks."""
        return [*super().local_names(library), *([RANK] if self.ranks else [])]

    @property
    def is_offered(self) -> bool:
        """Whether it has tags, so that players can pick it during play."""
        return bool(self.tags)

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each problem with the trait's rules, and for keys that contradict each other."""
        yield from super().faults(library)
        yield from learning_faults(self, library)
        yield from many_faults(self, library, {"out": self.out, "replaces": self.replaces, "tags": self.tags})
        if self.many and self.until in ("roll", "turn"):
            yield "until: a named copy can last for a scene, for a session or until a rest, but not for less."
        for counter in library.named(OwnCounter, self.counters) if self.many else ():
            if counter.many or counter.secret or counter.heroes or counter.everyone:
                yield f"counters: each copy has its own {counter.name}, so that cannot be secret, everyone’s or `many`."
        yield from _too_many_common_faults(self, library)
        if self.turns > 1 and self.until != "turn":
            yield "turns: this works only if `until` is set to a turn."
        if self.out and (self.heroes or self.everyone or self.until in ("roll", "turn")):
            yield "out: the character could not roll or take a turn, so this trait would never end."
        if self.until and (self.heroes or self.everyone) and not self.many:
            yield "until: a trait that every hero has cannot be temporary."
        if self.requires and (self.heroes or self.everyone):
            yield "requires: every hero has this trait, so it cannot require another. Use `needs` on its bonuses."
        for name, others in (("requires", self.requires), ("replaces", self.replaces)):
            if fold(self.name) in map(fold, others):
                yield f"{name}: a trait cannot name itself here."

    def summary(self) -> str:
        return self.text

    def rules_in_words(self, library: Library) -> Iterable[str]:
        """Return sentences for the trait's rules, and for what it requires, what it replaces and how long it lasts."""
        return [*many_in_words(self), *super().rules_in_words(library), *terms_of_trait(self)]


class CharacterTemplate(RuleSource, kw_only=True):
    """An entry that a character is made from, such as a playbook or an enemy. It can give them an emblem."""

    # Whether its emblem is drawn in a foe's frame in a list of choices.
    is_foe: ClassVar[bool] = False

    emblem: Annotated[Emblem | None, key(use="rare")] = None

    def face(self) -> Face | None:
        """Return the face to show for this entry in a list of choices, or None if it has no emblem."""
        return self.emblem and Face(self.emblem, colour_for(self.emblem), self.is_foe)
