"""The pack types for what a move or a trait does: effects, results and choices, and also costs and limited uses."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

from tableside.engine import limits
from tableside.engine.content import TABLES, Content, Name
from tableside.engine.keys import GEAR, LIMITS_MENU, amounts_in, key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Showing, Tone
from tableside.engine.text import counted, fold, nearest, quoted
from tableside.kit.homebrew.amounts import (
    MAX_COUNTER,
    Amount,
    Count,
    CounterChange,
    Formula,
    LookUp,
    Needs,
    amount_faults,
    evaluate,
    names_target,
    refers_to,
)
from tableside.kit.homebrew.conditions import needs_faults
from tableside.kit.homebrew.learning_types import Learn
from tableside.kit.homebrew.named_types import can_be_given, can_pay, is_kind_of_clock
from tableside.kit.homebrew.pack_terms import secret_counters_in, words_of
from tableside.kit.homebrew.roll_keys import OWN_ROLLS

MOST_RESULTS = 100
MOST_CHOICES = 30
# The most times that one effect or one action rolls on a table.
MOST_TIMES = 20
# The topics of what `give` and `take` can name.
GIVEN = ("traits", "counters", GEAR)

Description = Annotated[str, Meta(max_length=limits.NOTES)]
"""Text that can have paragraphs, with the same length limit as the notes on a sheet."""
Names = Annotated[list[Name], Meta(max_length=30, extra_json_schema={"type": ["array", "string"]})]
Was = Annotated[Names, key("Former names", "A sheet that uses one of these names keeps its value.", use="rare")]
Cost = Annotated[
    dict[str, Annotated[int, Meta(ge=1, le=MAX_COUNTER)] | Formula],
    key(
        "Cost",
        of=("counters", GEAR),
        fits=can_pay,
        use="rare",
        one="a counter",
        amount=True,
        value=("Amount", 1),
        menu=LIMITS_MENU,
    ),
]

Period = Literal["turn", "scene", "session", "rest"]
PERIODS: dict[Period, str] = {"turn": "A turn", "scene": "A scene", "session": "A session", "rest": "A rest"}
TONES: dict[Tone, str] = {"good": "A success", "mixed": "A mixed result", "bad": "A miss"}
CORE_EFFECTS = ("harm", "heal", "spend", "gain")
FATE = "Fate points or anything like them"
"""The `Feature` of a game that gives a meaning to `spend` and `gain`."""
PARTIES = ("you", "target", "targets", "party")


class Uses(Struct, kw_only=True):
    """How often something can be used."""

    most: Annotated[int, Meta(ge=1, le=99), key("Times")] = 1
    per: Annotated[Period, key("Per", options={name: name.title() for name in PERIODS})]


Limited = Annotated[Uses | None, key("Limited uses", use="rare", menu=LIMITS_MENU)]


class CoreEffects(Struct, kw_only=True):
    """The calculated amounts of the four effects that each game interprets for itself.

    `source` is the name of the move or trait that caused them.
    """

    source: str
    harm: int = 0
    heal: int = 0
    spend: int = 0
    gain: int = 0


class Effects(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """What happens to one character: harm, healing, changes to counters, and traits gained or lost."""

    change: Annotated[
        dict[str, CounterChange], key("Change a counter", of=("counters", "scores", GEAR), amount=True, one="a counter")
    ] = {}
    give: Annotated[Names, key("Give traits or gear", of=GIVEN, new=True, fits=can_be_given)] = []
    take: Annotated[Names, key("Remove traits or gear", of=GIVEN, fits=can_be_given)] = []
    next: Annotated[Amount, key("Modifier to the next roll")] = 0
    harm: Annotated[Count, key("", "A number or dice, such as 2, 1d6 or 1d6-@target.Armor.", worded=True)] = 0
    heal: Annotated[Count, key(worded=True)] = 0
    spend: Annotated[Count, key(worded=True, feature=FATE)] = 0
    gain: Annotated[Count, key(worded=True, feature=FATE)] = 0
    roll_on: Annotated[Names, key("Roll on tables or draw from decks", of=TABLES)] = []
    times: Annotated[
        Annotated[int, Meta(ge=0, le=MOST_TIMES)] | Formula | None,
        key(
            "How many times",
            "A number or dice, such as 3 or 1d6. Leave it empty for once.",
            amount=True,
            after="roll_on",
        ),
    ] = None
    shuffle: Annotated[Names, key("Shuffle decks", of=TABLES, use="rare")] = []
    cards: Annotated[Names, key("Draw or shuffle in only these cards", "Give their names.", use="rare")] = []
    then: Annotated[Names, key("Then make these moves", of="moves", new=True)] = []
    # The ids of the named copies that the moves in `then` are about.
    about: Annotated[list[str], key(use="derived")] = []
    learn: Annotated[Learn | None, key("Pick from a tag")] = None
    needs: Needs = ""

    def __bool__(self) -> bool:
        """Whether any key has a value. A condition alone counts."""
        return self is not NOTHING and any(structs.astuple(self))

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error for each bad amount or condition, and for each name or key that cannot be used where it is."""
        yield from needs_faults(self.needs, library, knows=RESULT)
        if self.needs and not structs.replace(self, needs=""):
            yield "needs: there are no effects beside this condition, so it does nothing."
        for name in (*CORE_EFFECTS, "next"):
            yield from amount_faults(name, getattr(self, name), knows=RESULT)
        yield from amount_faults("times", self.times or 1, knows=RESULT)
        for name, names in (("give", self.give), ("take", self.take)):
            for entry in (one for each in names if (one := given_entry(library, each)) and not can_be_given(one)):
                yield f"{name}: the counter {entry.name} has no named copies. To change its value, use `change`."
        if self.times and not self.roll_on:
            yield "times: this says how often to roll on a table, so it needs `roll_on`."
        for table in filter(None, (library.lookup((TABLES,), name) for name in self.shuffle)):
            if not getattr(table, "deck", True):
                yield f"shuffle: {table.name} is not a deck."
        yield from self._card_faults(library) if self.cards else ()
        most = words_of(library).most_at_once
        for name in CORE_EFFECTS:
            if isinstance(amount := getattr(self, name), int) and amount > most:
                yield f"{name}: write a whole number from 0 to {most}, not {amount}."
        for name in (name for name in self.change if getattr(library.lookup(("scores",), name), "formula", None)):
            yield f"change: {name} comes from its formula. Change what it is made from, or give a trait with a bonus."
        for amount in self.change.values():
            yield from amount_faults("change", amount, knows=RESULT)

    def _card_faults(self, library: Library) -> Iterable[str]:
        """Yield an error if `cards` has no deck to go with, or names a card that one of the decks lacks."""
        if not (names := [*self.roll_on, *self.shuffle]):
            yield "cards: this says which cards to draw or to shuffle in, so it needs `roll_on` or `shuffle`."
        for table in filter(None, (library.lookup((TABLES,), name) for name in names)):
            known = [row.card_name for row in getattr(table, "rows", ())]
            if not getattr(table, "deck", True):
                yield f"cards: {table.name} is not a deck."
            elif known and (lacking := next((one for one in self.cards if fold(one) not in map(fold, known)), None)):
                yield f"cards: {table.name} has no card {quoted(lacking)}. {nearest(lacking, known)}"

    def amounts(self) -> list[int | str]:
        """Return every amount in these effects, including those that are 0."""
        return [amount for _, amount in self.named_amounts()]

    def named_amounts(self) -> list[tuple[str, int | str]]:
        """Return (name, amount) for each counter that changes, then for each of `CORE_EFFECTS` and `next`, even if 0.

        A pick's count follows under "learn", and the number of rolls on a table under "times", if they are set.
        """
        picks = [("learn", self.learn.count)] if self.learn else []
        picks += [] if self.times is None else [("times", self.times)]
        return [*self.change.items(), *((name, getattr(self, name)) for name in (*CORE_EFFECTS, "next")), *picks]

    def with_amounts(self, change: Callable[[str, int | str], int | str]) -> Self:
        """Return a copy in which each of the `named_amounts` is replaced by `change(name, amount)`."""
        core: dict[str, Any] = {name: change(name, getattr(self, name)) for name in (*CORE_EFFECTS, "next")}
        core["times"] = None if self.times is None else change("times", self.times)
        core["learn"] = self.learn and structs.replace(self.learn, count=change("learn", self.learn.count))
        return structs.replace(self, change={name: change(name, by) for name, by in self.change.items()}, **core)


def given_entry(library: Library, name: str) -> Content | None:
    """Return the entry that a name in `give` or `take` means, or None.

    Gear wins over a counter that cannot be given.
    """
    found = library.lookup(GIVEN, name)
    return found if found is None or can_be_given(found) else library.lookup((GEAR,), name) or found


def cost_faults(cost: Mapping[str, int | str], library: Library) -> Iterable[str]:
    """Yield an error for each amount in a cost that players could not work out first, or that no one clock can pay."""
    for name in (name for name in cost if is_kind_of_clock(library.lookup(("counters",), name))):
        yield f"cost: there can be several {name} clocks, so none can pay a cost. Use an effect instead."
    for amount in cost.values():
        yield from amount_faults("cost", amount, "a cost cannot contain dice. Use an effect instead.")
        if names_target(amount) or secret_counters_in(library, amount):
            yield "cost: players see a cost before they pay, so it cannot use @target or a secret counter."


def cost_now(cost: Mapping[str, int | str], look_up: LookUp) -> dict[str, int]:
    """Return a cost with its formulas worked out. Anything that comes to 0 or less is left out."""
    return {name: now for name, amount in cost.items() if (now := evaluate(amount, look_up, MAX_COUNTER).number) > 0}


def unrolled_faults(key: str, *effects: Struct) -> Iterable[str]:
    """Yield an error about the pack key `key` if any of the effects refers to `@result`.

    Call this for effects that do not follow a roll, where there is no result to refer to.
    """
    if any(refers_to(amount, RESULT) for one in effects for amount in amounts_in(one)):
        yield f"{key}: @{RESULT} can be used only in the effects that follow a roll."


def targetless_faults(key: str, library: Library, *effects: Effects, is_for_party: bool = False) -> Iterable[str]:
    """Yield an error about the pack key `key` if any of the effects needs a target. Call this where there is none.

    They need one if they refer to `@target`, or use `gain` in a game where that is over someone. With `is_for_party`,
    `@target` is allowed, because it means each hero.
    """
    if not is_for_party and any(names_target(*amounts_in(one)) for one in effects):
        yield f"{key}: there is no target here. To use the character’s own number, leave out “target.”."
    if words_of(library).gain_needs_target and any(one.gain for one in effects):
        yield f"{key}: in this game, `gain` needs a target, and there is no target here."


NOTHING = Effects()
You = Annotated[Effects, key("Effects on you", one="effects")]
Target = Annotated[Effects, key("Effects on the target", one="effects")]
Targets = Annotated[Effects, key("Effects on several targets", one="effects")]
Party = Annotated[Effects, key("Effects on each hero in the scene", one="effects")]


class Consequence(Struct, kw_only=True, omit_defaults=True):
    """Some text for the story, with effects on the character, their targets and the party."""

    text: Annotated[str, Meta(min_length=1, max_length=limits.SENTENCE), key("Description")]
    you: You = NOTHING
    target: Target = NOTHING
    targets: Targets = NOTHING
    party: Party = NOTHING

    def effects(self) -> list[Effects]:
        """Return the effects on each of the four `PARTIES`, in that order, including the empty ones."""
        return [self.you, self.target, self.targets, self.party]


class Choice(Consequence, kw_only=True):
    """A consequence that a player can pick."""

    default: Annotated[bool, key("Choose this if the player runs out of time", use="rare")] = False
    needs: Needs = ""

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error message for each problem with the condition under which the choice is open."""
        yield from needs_faults(self.needs, library, knows=RESULT)


Choices = Annotated[list[Choice], Meta(max_length=MOST_CHOICES), key("Choices", one="a choice")]
Pick = Annotated[int, Meta(ge=1, le=MOST_CHOICES), key("How many to choose", after="choices")]


class Result(Consequence, kw_only=True):
    """What happens when a roll totals `at_least` or more, including any choices that the player must `pick` from."""

    # The special name that its condition can use.
    condition_knows: ClassVar[str] = RESULT

    text: Annotated[str, Meta(min_length=1, max_length=limits.NOTES), key("Description")]
    at_least: Annotated[
        Annotated[int, Meta(ge=-1000, le=1000)] | None,
        key("Lowest roll for this result", "Such as 10. Leave it empty for the worst result.", first=True),
    ] = None
    choices: Choices = []
    pick: Pick = 1
    name: Annotated[str, Meta(max_length=limits.NAME), key("Name")] = ""
    tone: Annotated[Tone | None, key("Counts as", options=TONES, use="rare")] = None
    showing: Annotated[
        Annotated[int, Meta(ge=-1, le=1000)] | Formula | None,
        key(
            "Only when a die shows",
            "Such as 20. The total then does not matter.",
            use="rare",
            amount=True,
            feature=OWN_ROLLS,
        ),
    ] = None
    alike: Annotated[
        Annotated[int, Meta(ge=2, le=10)] | None, key("Only when this many dice match", use="rare", feature=OWN_ROLLS)
    ] = None
    needs: Needs = ""

    @property
    def is_by_faces(self) -> bool:
        """Whether the result depends on the faces that the dice show, instead of their total."""
        return self.showing is not None or self.alike is not None

    def faces(self, look_up: LookUp) -> Showing | None:
        """Return the faces that the dice must show for this result, or None if it depends on their total."""
        face = None if self.showing is None else evaluate(self.showing, look_up, MAX_COUNTER).number
        return Showing(face, self.alike or 1) if self.is_by_faces else None

    def faults(self, library: Library) -> Iterable[str]:
        """Yield an error message for each problem with the result's choices, or with when it applies."""
        yield from choice_faults(self.choices, self.pick)
        yield from needs_faults(self.needs, library, knows=self.condition_knows)
        yield from amount_faults("showing", self.showing or 0, "write a number, not dice.")
        for name in secret_counters_in(library, self.showing or 0):
            yield f"showing: players see the dice, which would give away the secret counter {name}."
        if self.is_by_faces and self.at_least is not None:
            yield "at_least: a result can depend on the total or on the faces, but not on both."

    def consequences(self) -> list[Consequence]:
        """Return the result itself, followed by each of its choices."""
        return [self, *self.choices]


def choice_faults(choices: list[Choice], pick: int) -> Iterable[str]:
    """Yield an error if a player could not pick `pick` different choices, or the wrong number are marked default."""
    if pick > max(1, len(choices)) or len({one.text for one in choices}) < len(choices):
        yield f"choices: write at least {counted(pick, 'choice')}, and make each one different."
    elif sum(one.default for one in choices) not in (0, pick):
        yield f"choices: mark exactly {pick} as the default, or none."
