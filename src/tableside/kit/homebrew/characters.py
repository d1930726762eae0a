"""A character's traits, counters and other homebrew state, and the passive bonuses that they add up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tableside.engine.content import Content, as_entry
from tableside.engine.keys import Topics
from tableside.engine.library import Library
from tableside.engine.repeats import same_for_equal
from tableside.engine.text import fold
from tableside.engine.world import Character, cached_while_read_only
from tableside.kit.homebrew.amounts import evaluate, name_key
from tableside.kit.homebrew.character_numbers import Numbers
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effect_types import Period, Uses
from tableside.kit.homebrew.formula_numbers import WithFormulas
from tableside.kit.homebrew.held_traits import HeldTrait, is_forward
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.named_copies import Kind, NamedCopy, rules_of_copy
from tableside.kit.homebrew.trait_types import RULE_KEYS, CharacterTemplate, RuleSource, Trait


class Origin(RuleSource, kw_only=True):
    """A copy of the rules of an entry that a character was made from, such as a playbook.

    `source` is the entry's topic. It is empty for the one origin that holds the traits and counters that everyone has.
    """

    source: str = ""

    @classmethod
    def of(cls, entry: RuleSource) -> "Origin":
        """Copy an entry's rules into a new origin."""
        return cls(name=entry.name, source=entry.topic, **{name: getattr(entry, name) for name in RULE_KEYS})


class Spent(Struct):
    """A record of one use of something that has limited uses."""

    what: str
    """The key of the thing that was used, which is `UsageTerms.key`.

    It is "Dash move" for a move called Dash. For a rule source called Lucky it is "Lucky bonus 0", "Lucky result 0" or
    "Lucky event 0", where the number is an index in its `bonuses`, `results` or `events`. A game may add a prefix,
    and a borrowed reaction's key starts with its lender's id. Terms that are checked in secret add " hidden". A game's
    own action can use any other text, such as its name.
    """
    per: Period
    """The period at whose end the use comes back."""


class Receipt(Struct, omit_defaults=True):
    """A record of what one character has paid for a roll that is not over yet. See the module `receipts`."""

    id: str
    # The amount that was taken from each counter, and the names of the counters that this emptied.
    cost: dict[str, int] = {}
    emptied: list[str] = []
    # The limited uses that were spent, and the names of the things that they belong to.
    uses: list[Spent] = []
    names: list[str] = []
    is_rolled: bool = False


NamePair = tuple[str, str]
"""An entry's current name and one of its former names, both folded."""


class Cap(NamedTuple):
    """The most that rule sources marked `is_capped` can add to any one number, and that rule in words."""

    most: int
    rule: str


class KitCharacter(Character, kw_only=True):
    """A character who can hold traits, moves and counters."""

    cap: ClassVar[Cap] = Cap(99, "")

    origins: list[Origin] = []
    """The rules of the entries that they were made from, such as a playbook, and the rules that everyone has."""
    traits: list[HeldTrait] = []
    """The traits that they have gained directly. Those that a playbook or gear grants are not here."""
    learned_moves: list[OwnMove] = []
    """The moves that they have picked from a tag."""
    named: list[NamedCopy] = []
    """Their named copies of traits and counters that have `many`, such as vows."""
    counters: list[OwnCounter] = []
    """The definitions of counters that no trait or gear grants. Each stays only while it differs from its start."""
    without: list[str] = []
    """The names of traits that a playbook or gear grants, but that have been taken away."""
    counts: dict[str, int] = {}
    """The current values of their counters, by name. One that is at its start is left out, as is one on gear."""
    sizes: dict[str, int] = {}
    """Maximums that override a counter's own for this character, by the counter's name."""
    maxima: dict[str, int] = {}
    """The last known maximum of each counter that has `full` effects and is not full, to notice when it falls."""
    calculated_maxima: dict[str, int] = {}
    """The last known value of each maximum that is a formula, by the counter's name, so that changes can be logged."""
    renamings: dict[str, list[NamePair]] = {}
    """The renamings that have already been applied to this sheet, by the kind of entry. See `pending_swaps`."""
    spent: list[Spent] = []
    """One record for each limited use that they have spent, and that has not come back yet."""
    receipts: list[Receipt] = []
    """What they have paid for each roll that is not over yet, so that it can be refunded."""
    reaction_orders: dict[str, Literal["always", "never"]] = {}
    """The standing order for each reaction that they are not to be asked about, by the text that offers it."""
    help_offered: dict[str, Literal["once", "always"]] = {}
    """Each bonus that they have let their allies use at their own cost, by the text of its tick box."""
    passed: list[str] = []
    """Events that have happened, but that `periods.catch_up` has not applied to this character yet.

    "fight", "scene" and "session" mean that one has ended, "new scene" that a scene has begun, and "rest" a rest.
    """

    def active_rule_sources(self) -> Iterable[RuleSource]:
        """Return the game's own things on this sheet whose rules apply now, such as abilities and gear in hand.

        By default there are none.
        """
        return ()

    def copies(self) -> Iterable[Content]:
        """Return this sheet's copies of pack entries, whether or not their rules apply now.

        Those are its origins, traits, learned moves and counters, and the kinds of its named copies, but not its
        bonuses on the next roll. A game adds its own, such as gear.
        """
        return [
            *self.origins,
            *(one for one in self.traits if not one.is_forward),
            *self.learned_moves,
            *self.counters,
            *(one.kind for one in self.named),
        ]

    def rename_game_fields(self, spell: Callable[[Topics, str], str]) -> None:
        """Do nothing. A game that stores entry names elsewhere on the sheet overrides this to update them.

        `spell` maps an old name to the new.
        """

    def own_numbers(self) -> dict[str, int]:
        """Return the character's stats, and any other numbers that bonuses do not change, by name.

        By default there are none.
        """
        return {}

    def full_numbers(self) -> dict[str, int]:
        """Return the character's numbers before harm has lowered any. A counter's size is calculated from these.

        By default they are the same as `own_numbers`.
        """
        return self.own_numbers()

    def is_raised_by_bonuses(self, name: str) -> bool:
        """Whether a bonus on the named number raises the number itself, and not only rolls of it. By default, False."""
        return False

    def number_formulas(self) -> Mapping[str, str]:
        """Return the formula of each of the character's numbers that has one, by name. By default there are none."""
        return {}

    def quantity_of(self, gear: str) -> int:
        """Return 0. A game with gear overrides this to return how much of the named gear the character has."""
        return 0

    def remove_gear(self, gear: str, quantity: int) -> None:
        """Do nothing. A game with gear overrides this to take away up to this much of it, without logging that."""

    def numbers_from_gear(self) -> dict[str, int]:
        """Return what their gear adds to numbers such as Weight, by folded name. By default it adds nothing."""
        return {}

    def stat_names(self) -> Sequence[str]:
        """Return no names. A custom game overrides this to name the stats that the character can roll."""
        return ()

    @cached_while_read_only
    def out_trait_name(self) -> str | None:
        """Return the name of a trait that stops the character from taking turns and making moves, or None."""
        for one in self.rule_sources():
            if isinstance(one, Trait) and one.out:
                return one.name
        return None

    def bind_counter(
        self, counter: OwnCounter, counts: dict[str, int] | None = None, *, with_bonuses: bool = True
    ) -> BoundCounter:
        """Return a counter with its maximum and start calculated for this character, and any size from `sizes` applied.

        Its value is stored in `counts`, or by default in the character's own. If `with_bonuses` is false, a formula
        sees their numbers without passive bonuses.
        """
        if counter.differs_by_sheet:
            numbers = Counter({name_key(name): value for name, value in self.full_numbers().items()})
            # A bonus can depend on a counter. To avoid a loop, it sees the counters' sizes without bonuses.
            bonuses = self._passive_bonuses((), False) if with_bonuses else {}
            numbers.update({name_key(name): by for name, by in bonuses.items() if self.is_raised_by_bonuses(name)})
            look_up = WithFormulas(
                self.number_formulas(),
                lambda name, is_targets: numbers[name],
                lambda name: [bonuses.get(fold(name), 0)],
            )
            counter = counter.sized(look_up)
        if (size := self.sizes.get(counter.name)) is not None:
            most = max(size, counter.least + 1)
            # A counter that starts full also starts full at its new size.
            counter = replace(counter, most=most, start=most if counter.first == counter.top else counter.start)
        return BoundCounter(counter, self.counts if counts is None else counts)

    def receipt(self, id: str) -> Receipt:
        """Return the character's receipt with this id, first adding an empty one to their sheet if they have none."""
        if (found := next((one for one in self.receipts if one.id == id), None)) is None:
            self.receipts.append(found := Receipt(id))
        return found

    def apply_template(self, entry: CharacterTemplate) -> None:
        """Give a new character the rules of the entry that they are made from, and its emblem if they have none."""
        self.origins.append(Origin.of(entry))
        self.likeness = replace(self.likeness, emblem=self.likeness.emblem or entry.emblem)

    def rules_to_save(self, library: Library) -> dict[str, Any]:
        """Return the `traits`, `moves` and `counters` keys for saving this character as a pack entry.

        Temporary traits are left out, and so is anything that the library no longer has.
        """
        own = [one for one in self.origins if one.source]
        traits = [*(name for one in own for name in one.traits), *(one.name for one in self.traits if not one.until)]
        named = {
            "traits": [name for name in traits if name not in self.without],
            "moves": [*(name for one in own for name in one.moves), *(one.name for one in self.learned_moves)],
            "counters": [name for one in own for name in one.counters],
        }
        return {
            key: [one for one in dict.fromkeys(names) if library.lookup((key,), one)] for key, names in named.items()
        }

    def all_rule_sources(self) -> list[RuleSource]:
        """Return everything that gives this character rules, including traits that another trait has replaced.

        A trait that several things grant is listed once, and one that has been taken away is left out. A trait with
        `many` appears only as the rules of each of its named copies.
        """
        found: list[RuleSource] = []
        seen: set[str] | None = None
        for carrier in (*self.origins, *self.active_rule_sources()):
            found.append(carrier)
            for trait in carrier.carried.traits:
                if seen is None:
                    seen = set(map(fold, self.without + [one.name for one in self.traits if not one.is_forward]))
                if (name := fold(trait.name)) not in seen and not trait.many:
                    seen.add(name)
                    found.append(trait)
        if self.traits:
            found += [one for one in self.traits if not one.many]
        if self.named:
            numbers = self.full_numbers()
            found += [rules_of_copy(one, numbers) for one in self.named if one.trait]
        return found

    def granted_kinds(self) -> list[Kind]:
        """Return the traits and counters with `many` of which this character's player may add copies."""
        carried = [one.carried for one in self.rule_sources()]
        entries: list[Kind] = [
            *(one for some in carried for one in some.counters),
            *(one for some in carried for one in some.traits),
            *self.traits,
        ]
        kinds = (as_entry(Trait, one) if isinstance(one, HeldTrait) else one for one in entries if one.many)
        return list({one.name: one for one in kinds}.values())

    def named_copy(self, id: str) -> NamedCopy | None:
        """Return their named copy with this id, or None."""
        return next((one for one in self.named if one.id == id), None)

    def counters_of_copies(self) -> list[BoundCounter]:
        """Return the counters of all their named copies, which `bound_counters` leaves out."""
        return [bound for one in self.named for bound in one.bound_counters(self.full_numbers())]

    @cached_while_read_only
    def rule_sources(self) -> Sequence[RuleSource]:
        """Return everything whose rules apply to this character now: origins, abilities, gear and traits."""
        found = self.all_rule_sources()
        replaced: list[str] = []
        for one in found:
            if isinstance(one, Trait) and one.replaces:
                replaced += map(fold, one.replaces)
        return [one for one in found if fold(one.name) not in replaced] if replaced else found

    def helps_allies(self) -> bool:
        """Whether the character has any bonus for other people's rolls."""
        for source in self.rule_sources():
            for bonus in source.bonuses:
                if bonus.whose == "allies":
                    return True
        return False

    def missing_traits(self, names: Sequence[str]) -> list[str]:
        """Return those of the `names` that match none of the character's traits or other rule sources.

        A trait that another has replaced counts as held, and so does the kind of any named copy.
        """
        held = {fold(one.name) for one in self.all_rule_sources() if not is_forward(one)} if names else ()
        kinds = {fold(one.kind.name) for one in self.named}
        return [name for name in names if fold(name) not in held and fold(name) not in kinds]

    def written_counters(self) -> list[OwnCounter]:
        """Return the definitions of the character's counters, before any formula in them is worked out.

        One that is granted twice is listed twice. The counters of named copies are left out.
        """
        return [
            one for source in self.rule_sources() for one in source.carried.counters if not one.many
        ] + self.counters

    def bound_counters(
        self, rule_sources: Sequence[RuleSource] | None = None, *, with_bonuses: bool = True
    ) -> list[BoundCounter]:
        """Return the character's counters with their values, including secret ones, but not those of named copies.

        A counter that gear grants stores its value on that gear. `rule_sources` can only be their own `rule_sources()`,
        if that is already at hand. `with_bonuses` goes to `bind_counter`.
        """
        found = []
        for counter, at in self._sized_counters(with_bonuses):
            holder: Any = self if at is None else (rule_sources := rule_sources or self.rule_sources())[at]
            found.append(BoundCounter(counter, holder.counts))
        return found

    @same_for_equal()
    def _sized_counters(self, with_bonuses: bool) -> list[tuple[OwnCounter, int | None]]:
        """Return the character's counters, each with the index of any rule source that stores its value."""
        found: dict[str, tuple[OwnCounter, int | None]] = {}
        for at, rule_source in enumerate(self.rule_sources()):
            for counter in rule_source.carried.counters:
                if counter.name not in found and not counter.many:
                    found[counter.name] = counter, None if getattr(rule_source, "counts", None) is None else at
        written = [*found.values(), *((one, None) for one in self.counters if one.name not in found and not one.many)]
        if not (self.sizes or any(counter.differs_by_sheet or counter.was for counter, _ in written)):
            return written
        bound = [self.bind_counter(counter, with_bonuses=with_bonuses) for counter, _ in written]
        sized = [(one.apart_from(bound) if one.counter.was else one).counter for one in bound]
        return [(counter, at) for counter, (_, at) in zip(sized, written, strict=True)]

    def idle_counters(self) -> Iterable[BoundCounter]:
        """Return the counters of things that are not in use now, but that still reset when a period ends.

        By default there are none.
        """
        return ()

    def uses_left(self, what: str, uses: Uses) -> int:
        """Return how many uses are left in this period of the thing whose key is `what`."""
        return uses.most - self.spent.count(Spent(what, uses.per))

    def passive_bonuses(self, *only: str) -> Counter[str]:
        """Sum the character's passive bonuses and `numbers_from_gear`, by the folded name of the stat or number.

        A bonus counts only if its condition is met, dice count as 0, and capped sources add at most `cap` to each name.
        If `only` is given, just the bonuses on those names are summed, as aliases of one stat, under the first.
        """
        return Counter(self._passive_bonuses(only, True))

    @same_for_equal()
    def _passive_bonuses(self, only: tuple[str, ...], sizes_with_bonuses: bool) -> dict[str, int]:
        """Sum the passive bonuses whose conditions are met, and `numbers_from_gear`, by folded name, within the `cap`.

        If `only` is not empty, gear's numbers are left out, and just the bonuses on those names are summed, under the
        first. If `sizes_with_bonuses` is false, bonuses see counters that are sized without bonuses, which avoids a
        loop.
        """
        rule_sources = self.rule_sources()
        plain = {} if only else self.numbers_from_gear()
        if not (with_bonuses := [one for one in rule_sources if one.bonuses]):
            return plain
        look_up, wanted = None, [fold(name) for name in only]
        names = set(wanted)
        capped: dict[str, int] = {}
        for rule_source in with_bonuses:
            for bonus in rule_source.bonuses:
                if (not wanted or not names.isdisjoint(map(fold, bonus.on))) and bonus.is_passive:
                    look_up = look_up or Numbers(self, rule_sources, sizes_with_bonuses=sizes_with_bonuses)
                    if is_met(bonus.needs, look_up):
                        totals = capped if rule_source.is_capped else plain
                        for name in wanted[:1] or map(fold, bonus.on):
                            totals[name] = totals.get(name, 0) + evaluate(bonus.add, look_up).number
        for name, total in capped.items():
            plain[name] = plain.get(name, 0) + min(self.cap.most, total)
        return plain

    @cached_while_read_only
    def added(self, *names: str) -> int:
        """Return the total passive bonus to one stat or number, whose aliases are `names`.

        Unlike `passive_bonuses`, this leaves out `numbers_from_gear`.
        """
        # The upkeep after every step asks this of everyone, and most have no such bonus.
        wanted = set(map(fold, names))
        for source in self.rule_sources():
            for bonus in source.bonuses:
                if not wanted.isdisjoint(map(fold, bonus.on)):
                    return self._passive_bonuses(names, True).get(fold(names[0]), 0)
        return 0


H = TypeVar("H", bound=KitCharacter)
