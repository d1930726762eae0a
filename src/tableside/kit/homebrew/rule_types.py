"""The pack types for the rules that a trait or a piece of gear can have: bonuses, reactions and added results."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from tableside.engine import limits
from tableside.engine.content import Name
from tableside.engine.keys import AT_NAME, GEAR, NAMED_IN_AMOUNTS, key
from tableside.engine.library import Library
from tableside.engine.rolls import RESULT, Tone
from tableside.kit.homebrew.amounts import Amount, Needs, amount_faults, names_target
from tableside.kit.homebrew.conditions import needs_faults
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.effect_types import (
    NOTHING,
    Cost,
    Description,
    Limited,
    Names,
    Result,
    Targets,
    cost_faults,
    targetless_faults,
    unrolled_faults,
)
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import Number, is_secret_counter, number_named, secret_counters_in
from tableside.kit.homebrew.roll_keys import has_own_rolls
from tableside.kit.homebrew.wording import EVENTS

Event = Literal["rolled", "miss", "success", "harm", "harmed", "turn", "scene", "session", "rest"]
ROLLS = ("rolls", "moves", "stats")

_SomeNames = Annotated[list[Name], Meta(min_length=1, max_length=30, extra_json_schema={"type": ["array", "string"]})]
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


def moves_named(library: Library, names: Iterable[str]) -> list[OwnMove]:
    """Return the pack moves that an `on` key names. A name that is also one of the game's own rolls is left out."""
    return [move for name in names if isinstance(move := library.lookup(ROLLS, name), OwnMove)]


def _unrolled_move_faults(library: Library, on: Iterable[str], what: str, key: str = "on") -> Iterable[str]:
    """Yield an error for each move named in an `on` key that is never rolled."""
    for move in moves_named(library, on):
        if not move.results:
            yield f"{key}: {move.name} has no results and is not rolled, so {what} on it would do nothing."


def _several_targets_faults(result: Result) -> Iterable[str]:
    """Yield an error if a trait's result has a choice that uses `targets`, which only moves have."""
    if any(choice.targets for choice in result.choices):
        yield "choices: only a move can affect several targets. Use `target` instead."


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
        for move in moves_named(library, self.on):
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
            yield "used_by: others can use only a reaction to a roll that has an `offer`."
        if self.instead and (self.on, self.whose) != ("harm", "allies"):
            yield "instead: this works only with harm that is about to be taken, and with `whose` set to allies."
        if self.whose != "yours" and (self.comes_last or not self.comes_first):
            yield "whose: this works only with a reaction to a roll, or one to harm with `offer`, `add` or `instead`."
        if self.whose != "yours" and self.used_by != "holder":
            yield "whose: others can use a reaction only for their own rolls. Leave out `whose` or `used_by`."
        if self.on != "rolled" and (self.reroll or self.to):
            yield f"{'reroll' if self.reroll else 'to'}: this works only with `on` set to when you have rolled."
        if self.on == "rolled" and not self.changes_something:
            yield "add: this reaction changes nothing. If it only has effects, set `on` to a miss or a success."
        if not self.comes_first:
            yield from unrolled_faults("on", self)
            yield from (
                ["add: this works only with `on` set to when you have rolled, or to just before harm."]
                if self.add
                else []
            )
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
