"""A named copy of a trait or a counter on a sheet, such as one vow, and the rules that apply to just that copy."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

from msgspec import Struct, msgpack, structs

from tableside.engine.content import as_entry
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import name_key
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter
from tableside.kit.homebrew.effect_types import Effects
from tableside.kit.homebrew.local_values import with_values
from tableside.kit.homebrew.named_types import RANK, copy_id_in, plain_name, reference
from tableside.kit.homebrew.trait_types import Trait

S = TypeVar("S", bound=Struct)
Kind = Trait | OwnCounter
"""An entry with `many`."""
# The most bytes in a copy whose rules are cached.
_LARGEST_CACHED = 4_000


class NamedCopy(Struct, kw_only=True, omit_defaults=True):
    """One vow, Aspect, bond or the like. It keeps its own copy of either a trait or a counter."""

    id: str = ""
    name: str
    rank: str = ""
    trait: Trait | None = None
    counter: OwnCounter | None = None
    counts: dict[str, int] = {}
    # Its time is up, and it stays only because an unanswered question from that time may still use it.
    is_over: bool = False

    @classmethod
    def of(cls, kind: Kind, name: str, rank: str = "", id: str = "") -> "NamedCopy":
        """Return a new copy. Without a `rank`, it has the first, if there are any."""
        own: dict[str, Any] = {"trait" if isinstance(kind, Trait) else "counter": structs.replace(kind)}
        return cls(id=id, name=name, rank=rank or next(iter(kind.ranks), ""), **own)

    @property
    def kind(self) -> Kind:
        """The trait or counter that it is a copy of."""
        kind = self.trait or self.counter
        assert kind is not None
        return kind

    def __post_init__(self) -> None:
        """Raise `ValueError` unless exactly one of `trait` and `counter` is set."""
        if (self.trait is None) == (self.counter is None):
            raise ValueError("A named copy needs either a trait or a counter.")

    @property
    def title(self) -> str:
        """Its kind and its name, such as "Vow (Find the bell)". A name that starts with its kind's stands alone."""
        return self.title_under(self.kind.name)

    def title_under(self, kind_name: str) -> str:
        """Return the `title` that it would have if its kind had another name."""
        return self.name if self.name.startswith(kind_name) else f"{kind_name} ({self.name})"

    @property
    def counters(self) -> list[OwnCounter]:
        """The definitions of its counters."""
        return self.trait.carried.counters if self.trait else [self.counter] if self.counter else []

    @property
    def is_lent(self) -> bool:
        """Whether anyone but its holder can use one of its reactions."""
        return self.trait is not None and any(one.used_by != "holder" for one in self.trait.events)

    def answers_to(self, name: str) -> bool:
        """Whether a name is that of its kind or of one of its counters, as written in a key or after an @."""
        return any(name_key(one.name) == name_key(name) for one in (self.kind, *self.counters))

    def _rank_value(self) -> dict[str, int]:
        """Return its rank's number under the name `RANK`, or nothing if its kind has no ranks."""
        ranks = self.kind.ranks
        return {RANK: ranks.get(self.rank, next(iter(ranks.values())))} if ranks else {}

    def bound_counters(self, numbers: Mapping[str, int]) -> list[BoundCounter]:
        """Return its counters with their values. `numbers` are its owner's, for a maximum that is a formula."""
        known = Counter({name_key(name): value for name, value in {**numbers, **self._rank_value()}.items()})
        found = []
        for written in self.counters:
            counter = written.sized(lambda name, is_targets: known[name]) if written.differs_by_sheet else written
            if counter.full or counter.empty:
                counter = structs.replace(counter, full=self.aimed(counter.full), empty=self.aimed(counter.empty))
                counter = with_values(counter, self._rank_value())
            found.append(BoundCounter(counter, self.counts, self.id, self.name))
        return found

    def aimed(self, effects: Effects) -> Effects:
        """Return some effects on its owner, with each change to its counters and each `take` of its kind aimed at it.

        The moves that they lead to are about it too. If the effects give a new copy of its kind, only the `take` is
        aimed, and the changes and the moves are left for the new copy.
        """
        is_new = any(map(self.answers_to, effects.give))
        take = [self._reference(name) if fold(name) == fold(self.kind.name) else name for name in effects.take]
        if is_new:
            return structs.replace(effects, take=take)
        about = [*effects.about, self.id] if effects.then else []
        return structs.replace(effects, take=take, change=self.keyed(effects.change), about=about)

    def keyed(self, by_counter: Mapping[str, Any]) -> dict[str, Any]:
        """Return a cost or some changes, with a reference to this copy in the place of each of its counters."""
        own = {fold(counter.name) for counter in self.counters}
        return {self._reference(name) if fold(name) in own else name: one for name, one in by_counter.items()}

    def _reference(self, name: str) -> str:
        """Return the text that stands for this copy's trait or counter with this name, in a cost or an effect."""
        return reference(name, self.id)

    def applied_to(self, rules: S, numbers: Mapping[str, int]) -> S:
        """Return a move or a trait whose costs, amounts and effects on `you` all mean this copy."""
        values = {bound.counter.name: bound.value for bound in self.bound_counters(numbers)}
        return with_values(self._aim_all(rules), values | self._rank_value())

    def _aim_all(self, rules: S) -> S:
        """Return a copy of some rules in which every `cost` and every effect on `you` is aimed at this copy."""
        changed: dict[str, Any] = {}
        values = structs.astuple(rules)
        for name, value in compress(zip(rules.__struct_fields__, values, strict=True), values):
            if name == "cost":
                changed[name] = self.keyed(value)
            elif name == "you":
                changed[name] = self.aimed(value)
            elif isinstance(value, list) and isinstance(value[0], Struct):
                changed[name] = list(map(self._aim_all, value))
        return structs.replace(rules, **changed)

    def label(self, text: str) -> str:
        """Return the text of one of its trait's tick boxes or offers, as this copy shows it."""
        return f"{text} ({self.name})"

    def _with_name(self, rule: S, *labels: str) -> S:
        """Return a rule with this copy's name after each of the named labels that it has."""
        texts = {label: getattr(rule, label) for label in labels}
        return structs.replace(rule, **{label: self.label(text) for label, text in texts.items() if text})

    def rule_source(self, numbers: Mapping[str, int]) -> "CopyRules":
        """Return the rules that a copy of a trait gives its owner now. `rules_of_copy` is quicker."""
        assert self.trait is not None
        rules = self.applied_to(self.trait, numbers)
        # Each copy needs tick boxes and offers of its own.
        bonuses = [self._with_name(one, "when", "one_of") for one in rules.bonuses]
        events = [self._with_name(one, "offer", "one_of") for one in rules.events]
        own: dict[str, Any] = {
            "name": self.title,
            "events": events,
            "bonuses": bonuses,
            "carried": structs.replace(rules.carried, counters=[]),
        }
        return as_entry(CopyRules, rules, many=False, kind_name=self.trait.name, **own)


class CopyRules(Trait, kw_only=True):
    """The rules of one named copy of a trait. They are worked out when needed, and are never stored."""

    kind_name: str


def rules_of_copy(copy: NamedCopy, numbers: Mapping[str, int]) -> CopyRules:
    """Return the copy's `rule_source`, which callers must not change.

    It is cached under the copy's whole encoded value, and is built from that, so it shares nothing with any sheet.
    """
    if len(encoded := msgpack.encode(copy)) > _LARGEST_CACHED:
        return copy.rule_source(numbers)
    uses_numbers = any(one.differs_by_sheet for one in copy.counters)
    return _rules_of_encoded(encoded, tuple(numbers.items()) if uses_numbers else ())


@lru_cache(maxsize=512)
def _rules_of_encoded(encoded: bytes, numbers: tuple[tuple[str, int], ...]) -> CopyRules:
    """Decode a named copy from MessagePack, and return its `rule_source` for the owner's (name, number) pairs."""
    return msgpack.decode(encoded, type=NamedCopy).rule_source(dict(numbers))


def find_counter_of_copy(bound_counters: list[BoundCounter], name: str) -> BoundCounter | None:
    """Return the counter that a `reference` points to, or None. A plain name gives the one with the highest value."""
    id, wanted = copy_id_in(name), plain_name(name)
    named = (one for one in bound_counters if one.counter.name[:80] == wanted or one.counter.is_called(wanted))
    return max((one for one in named if id in ("", one.copy_id)), key=lambda one: one.value, default=None)
