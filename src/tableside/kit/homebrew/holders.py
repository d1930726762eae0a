"""What characters and tables hold of the vocabulary, as it is stored, and the numbers that follow from it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tableside.engine.keys import Topics
from tableside.engine.library import Content, Library, as_entry
from tableside.engine.text import fold
from tableside.engine.world import Character
from tableside.kit.homebrew.amounts import is_met, name_key, settled
from tableside.kit.homebrew.effect_types import Period, Uses
from tableside.kit.homebrew.trait_types import RULE_KEYS, CharacterTemplate, OwnCounter, RuleSource, Trait

if TYPE_CHECKING:
    from tableside.kit.world import AnyKitWorld


class HeldTrait(Trait, kw_only=True):
    """A trait that someone has for itself, and not through a thing that brings it."""

    # Of one that lasts some turns, how many of those have still to begin.
    turns_left: int = 0
    # It is only a bonus on the next roll, named after its cause, and is no copy of a trait of that name.
    is_forward: bool = False
    # It has been used up, and stays only for the effects of the roll whose receipt has this id.
    ends_with: str = ""

    @classmethod
    def of(cls, trait: Trait) -> Self:
        """A trait that has just been gained."""
        return as_entry(cls, trait, turns_left=trait.turns if trait.until == "turn" else 0)


def is_forward(rule_source: RuleSource) -> bool:
    """Whether something is only a bonus on the next roll."""
    return isinstance(rule_source, HeldTrait) and rule_source.is_forward


def is_used_up(rule_source: RuleSource, receipt: str = "") -> bool:
    """Whether something stays only for the effects of a roll, other than the roll with this receipt."""
    return isinstance(rule_source, HeldTrait) and rule_source.ends_with not in ("", receipt)


class Origin(RuleSource, kw_only=True):
    """The rules of an entry that a character was made from. `source` is its topic, or empty for what everyone has."""

    source: str = ""

    @classmethod
    def of(cls, entry: RuleSource) -> "Origin":
        """The rules of an entry."""
        return cls(name=entry.name, source=entry.topic, **{name: getattr(entry, name) for name in RULE_KEYS})


class Spent(Struct):
    """One use of something that has only so many."""

    what: str
    per: Period


class Receipt(Struct, omit_defaults=True):
    """What one character has paid for a roll that is not yet over. See `receipts`."""

    id: str
    # What was taken from each counter, and the counters that this emptied.
    cost: dict[str, int] = {}
    emptied: list[str] = []
    # The limited uses that were spent, and the names of the things that they belong to.
    uses: list[Spent] = []
    names: list[str] = []
    is_rolled: bool = False


class Clock(OwnCounter, kw_only=True):
    """A counter of the table's or a scene's, as it stands."""

    id: str
    value: int
    # It has started again, and the table has still to be told.
    is_restarted: bool = False
    # This serves the same purpose as `KitCharacter.maxima`.
    maxima: dict[str, int] = {}


class BoundCounter(NamedTuple):
    """A counter, and where its value is kept: on a clock itself, or among the counts of a sheet or of a thing."""

    counter: OwnCounter
    counts: dict[str, int]

    @property
    def key(self) -> str:
        """What its value is kept under, which may be another spelling of its name, or one that it has had."""
        if (name := self.counter.name) in self.counts:
            return name
        return next((key for key in self.counts if self.counter.is_called(key)), name)

    @property
    def value(self) -> int:
        """What it stands at."""
        counter = self.counter
        return counter.bounded(
            counter.value if isinstance(counter, Clock) else self.counts.get(self.key, counter.first)
        )

    def apart_from(self, others: Sequence["BoundCounter"]) -> "BoundCounter":
        """Return a copy that does not look for its value under a former name that one of `others` has now."""
        taken = {fold(other.counter.name) for other in others}
        was = [name for name in self.counter.was if fold(name) not in taken]
        return BoundCounter(replace(self.counter, was=was), self.counts)

    def set(self, value: int) -> None:
        """Put it at a value, within its bounds. A value at the start is not stored, so that it follows the start."""
        if isinstance(self.counter, Clock):
            self.counter.value = self.counter.bounded(value)
        else:
            self.counts.pop(self.key, None)
            if (value := self.counter.bounded(value)) != self.counter.first:
                self.counts[self.counter.name] = value


NamePair = tuple[str, str]
"""An entry's folded name, and a folded name that it has had."""


class Cap(NamedTuple):
    """The most that the gifts which are `is_capped` add to any one number, and the rule in words."""

    most: int
    rule: str


class KitCharacter(Character, kw_only=True):
    """A character who can hold traits, moves and counters."""

    cap: ClassVar[Cap] = Cap(99, "")

    origins: list[Origin] = []
    traits: list[HeldTrait] = []
    # Counters that nothing brings, which stay for as long as they are off their start.
    counters: list[OwnCounter] = []
    # Traits that something brings, and that have been taken away all the same.
    without: list[str] = []
    counts: dict[str, int] = {}
    # The counters that have another most for them than for others.
    sizes: dict[str, int] = {}
    # The last known maximum of each counter that has `full` effects and is not full, to notice when it falls.
    maxima: dict[str, int] = {}
    # The renamings that this sheet has made, by the kind of entry. See `swaps`.
    renamings: dict[str, list[NamePair]] = {}
    spent: list[Spent] = []
    receipts: list[Receipt] = []
    # What has ended or begun, and has still to take effect on them. See `periods`.
    passed: list[str] = []

    def carriers(self) -> Iterable[RuleSource]:
        """The game's own things on their sheet that are at work just now, such as gear in hand."""
        return ()

    def copies(self) -> Iterable[Content]:
        """Every copy of an entry on their sheet, at work or not."""
        return [*self.origins, *(one for one in self.traits if not one.is_forward), *self.counters]

    def rename_own(self, spell: Callable[[Topics, str], str]) -> None:
        """Rename whatever else on the sheet holds an entry's name."""

    def own_numbers(self) -> dict[str, int]:
        """Their stats, and any other `Value` that no bonus changes, by name."""
        return {}

    def full_numbers(self) -> dict[str, int]:
        """The numbers that the size of a counter can rest on, with none worn down."""
        return self.own_numbers()

    def is_raised_by_bonuses(self, name: str) -> bool:
        """Whether a bonus on one of their `full_numbers` adds to the number itself, and not only to rolls of it."""
        return False

    def stat_names(self) -> Sequence[str]:
        """The stats that they can roll, in a game that leaves the way of rolling to its packs."""
        return ()

    def out_by(self) -> str | None:
        """The name of a trait that keeps them from turns and moves, if they have one."""
        return next((one.name for one in self.rule_sources() if isinstance(one, Trait) and one.out), None)

    def bind_counter(
        self, counter: OwnCounter, counts: dict[str, int] | None = None, *, with_bonuses: bool = True
    ) -> BoundCounter:
        """A counter at the size that it has for them. Its value is among their own counts, or the given ones."""
        if counter.differs_by_sheet:
            numbers = Counter({name_key(name): value for name, value in self.full_numbers().items()})
            # A bonus can rest on a counter, so here it sees the counters at their sizes without bonuses.
            added = self._passive_bonuses((), sizes_with_bonuses=False) if with_bonuses else Counter[str]()
            numbers.update({name_key(name): by for name, by in added.items() if self.is_raised_by_bonuses(name)})
            counter = counter.sized(lambda name, is_targets: numbers[name])
        if (size := self.sizes.get(counter.name)) is not None:
            most = max(size, counter.least + 1)
            # One that starts full still does.
            counter = replace(counter, most=most, start=most if counter.first == counter.top else counter.start)
        return BoundCounter(counter, self.counts if counts is None else counts)

    def receipt(self, id: str) -> Receipt:
        """Return their receipt for a roll, starting one if they have none."""
        if (found := next((one for one in self.receipts if one.id == id), None)) is None:
            self.receipts.append(found := Receipt(id))
        return found

    def take_after(self, entry: CharacterTemplate) -> None:
        """Give a new character the rules of an entry that they are made from, and its emblem if they have none."""
        self.origins.append(Origin.of(entry))
        self.likeness = replace(self.likeness, emblem=self.likeness.emblem or entry.emblem)

    def rules_to_save(self, library: Library) -> dict[str, Any]:
        """The keys by which an entry made from them would bring their lasting traits, moves and counters."""
        own = [one for one in self.origins if one.source]
        traits = [*(name for one in own for name in one.traits), *(one.name for one in self.traits if not one.until)]
        named = {
            "traits": [name for name in traits if name not in self.without],
            "moves": [name for one in own for name in one.moves],
            "counters": [name for one in own for name in one.counters],
        }
        return {
            key: [one for one in dict.fromkeys(names) if library.lookup((key,), one)] for key, names in named.items()
        }

    def all_rule_sources(self) -> list[RuleSource]:
        """All that brings rules to their sheet, with each trait once, even if another has taken its place."""
        found: list[RuleSource] = []
        seen = {fold(name) for name in self.without}.union(fold(one.name) for one in self.traits if not one.is_forward)
        for carrier in (*self.origins, *self.carriers()):
            found.append(carrier)
            for trait in carrier.carried.traits:
                if (name := fold(trait.name)) not in seen:
                    seen.add(name)
                    found.append(trait)
        return [*found, *self.traits]

    def rule_sources(self) -> list[RuleSource]:
        """All that is at work on their sheet."""
        found = self.all_rule_sources()
        replaced = {fold(name) for one in found if isinstance(one, Trait) for name in one.replaces}
        return [one for one in found if fold(one.name) not in replaced] if replaced else found

    def lacks(self, names: Sequence[str]) -> list[str]:
        """Those of some traits or the like that they do not hold."""
        held = {fold(one.name) for one in self.all_rule_sources() if not is_forward(one)} if names else ()
        return [name for name in names if fold(name) not in held]

    def bound_counters(
        self, rule_sources: Sequence[RuleSource] | None = None, *, with_bonuses: bool = True
    ) -> list[BoundCounter]:
        """Their counters. One that a piece of gear brings is kept on the gear, and goes where that goes."""
        found: dict[str, BoundCounter] = {}
        for rule_source in self.rule_sources() if rule_sources is None else rule_sources:
            for counter in rule_source.carried.counters:
                if counter.name not in found:
                    found[counter.name] = self.bind_counter(
                        counter, getattr(rule_source, "counts", None), with_bonuses=with_bonuses
                    )
        loose = (counter for counter in self.counters if counter.name not in found)
        bound_counters = [
            *found.values(),
            *(self.bind_counter(counter, with_bonuses=with_bonuses) for counter in loose),
        ]
        return [bound.apart_from(bound_counters) if bound.counter.was else bound for bound in bound_counters]

    def idle_counters(self) -> Iterable[BoundCounter]:
        """The counters of things that are not at work, and that start again all the same."""
        return ()

    def uses_left(self, what: str, uses: Uses) -> int:
        """How many more times they can use something."""
        return uses.most - self.spent.count(Spent(what, uses.per))

    def passive_bonuses(self, *only: str) -> Counter[str]:
        """What is always added, by the folded name of what it is added to. `only` some names count as their first."""
        return self._passive_bonuses(only, sizes_with_bonuses=True)

    def _passive_bonuses(self, only: Sequence[str], *, sizes_with_bonuses: bool) -> Counter[str]:
        rule_sources, look_up, wanted = self.rule_sources(), None, [fold(name) for name in only]
        plain, capped = Counter[str](), Counter[str]()
        for rule_source in rule_sources:
            for bonus in rule_source.bonuses:
                if (not wanted or any(fold(name) in wanted for name in bonus.on)) and bonus.is_passive:
                    look_up = look_up or Numbers(self, rule_sources, sizes_with_bonuses=sizes_with_bonuses)
                    if is_met(bonus.needs, look_up):
                        for name in wanted[:1] or map(fold, bonus.on):
                            (capped if rule_source.is_capped else plain)[name] += settled(bonus.add, look_up).number
        plain.update({name: min(self.cap.most, added) for name, added in capped.items()})
        return plain

    def added(self, *names: str) -> int:
        """What is always added to one number or stat, under any of its names."""
        return self.passive_bonuses(*names)[fold(names[0])]


class Numbers:
    """What @names stand for on one sheet; it is a `LookUp`.

    With no world, only the numbers that the sheet shows count, which leaves out clocks and secret counters.
    """

    def __init__(
        self,
        holder: KitCharacter,
        rule_sources: Sequence[RuleSource],
        world: "AnyKitWorld | None" = None,
        target: KitCharacter | None = None,
        *,
        sizes_with_bonuses: bool = True,
    ) -> None:
        self._holder, self._rule_sources, self._world, self._target = holder, rule_sources, world, target
        self._sizes_with_bonuses = sizes_with_bonuses

    def __call__(self, name: str, is_targets: bool) -> int:
        if is_targets:
            return self._theirs(name, False) if self._theirs else 0
        if name in self._counted:
            return self._counted[name]
        if name in self._own:
            return self._own[name]
        traits = (one for one in self._rule_sources if isinstance(one, Trait) and not is_forward(one))
        return int(any(name_key(one.name) == name for one in traits))

    @cached_property
    def _theirs(self) -> "Numbers | None":
        return Numbers(self._target, self._target.rule_sources(), self._world) if self._target else None

    @cached_property
    def _counted(self) -> dict[str, int]:
        own = self._holder.bound_counters(self._rule_sources, with_bonuses=self._sizes_with_bonuses)
        bound_counters = (
            [*self._world.bound_clocks(), *own] if self._world else [one for one in own if not one.counter.secret]
        )
        return {name_key(one.counter.name): one.value for one in bound_counters}

    @cached_property
    def _own(self) -> dict[str, int]:
        numbers = self._world.numbers_of(self._holder) if self._world else self._holder.own_numbers()
        return {name_key(name): value for name, value in numbers.items()}


H = TypeVar("H", bound=KitCharacter)
