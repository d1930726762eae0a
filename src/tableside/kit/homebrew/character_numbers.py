"""Looking up the value of each `@name` in an amount, for one character."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tableside.engine.keys import GEAR, NAMED_IN_AMOUNTS
from tableside.engine.text import fold
from tableside.kit.homebrew.amounts import LookUp, evaluate, has_dice, name_key
from tableside.kit.homebrew.clock_kinds import clocks_of_kind
from tableside.kit.homebrew.conditions import is_met
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.formula_numbers import WithFormulas
from tableside.kit.homebrew.held_traits import is_forward
from tableside.kit.homebrew.named_copies import CopyRules
from tableside.kit.homebrew.named_types import is_kind_of_clock
from tableside.kit.homebrew.trait_types import RuleSource, Trait

if TYPE_CHECKING:
    from tableside.kit.homebrew.characters import KitCharacter
    from tableside.kit.world import AnyKitWorld


class Numbers:
    """A `LookUp` that gives the value of each `@name` for one character.

    A name is tried as a counter, then as a stat or number, and then as a trait, which is 1 if held and 0 if not.
    With named copies, a counter gives its highest value and a trait gives the number of copies.
    Gear gives its quantity. Without a `world`, gear, clocks and secret counters are left out.
    """

    def __init__(
        self,
        character: "KitCharacter",
        rule_sources: Sequence[RuleSource],
        world: "AnyKitWorld | None" = None,
        target: "KitCharacter | None" = None,
        *,
        sizes_with_bonuses: bool = True,
    ) -> None:
        self._character, self._rule_sources, self._world, self._target = character, rule_sources, world, target
        self._sizes_with_bonuses = sizes_with_bonuses

    def __call__(self, name: str, is_targets: bool) -> int | str:
        """Return the number or the dice that a name stands for, or 0 if it is unknown. The name must be a `name_key`.

        With `is_targets`, the value is the target's, or 0 if there is no target.
        """
        return (self._formulas or self._plain)(name, is_targets)

    def swapped(self, values: Mapping[str, int]) -> LookUp:
        """Return a look-up in which some names, given by `name_key`, have other values, even inside formulas."""
        return self._with_formulas(
            lambda name, is_targets: (
                values[name] if name in values and not is_targets else self._plain(name, is_targets)
            )
        )

    @cached_property
    def _formulas(self) -> LookUp | None:
        """The look-up that works out the character's formulas, or None if they have none."""
        return self._with_formulas(self._plain) if self._character.number_formulas() else None

    def _with_formulas(self, plain: LookUp) -> LookUp:
        """Return a look-up that works out the character's formulas, and passes any other name to `plain`."""
        formulas = self._character.number_formulas()
        return WithFormulas(formulas, plain, self._added) if formulas else plain

    def _added(self, number: str) -> list[int | str]:
        """Return what gear and passive bonuses add to a number that has a formula. Without a `world`, nothing is."""
        if self._world is None:
            return []
        bonuses = (one for source in self._rule_sources for one in source.bonuses if one.is_passive)
        own = (one for one in bonuses if has_dice(one.add) and fold(number) in map(fold, one.on))
        dice = [evaluate(one.add, self._plain).dice for one in own if is_met(one.needs, self._plain)]
        return [*dice, self._passive_bonuses[fold(number)]]

    @cached_property
    def _passive_bonuses(self) -> Counter[str]:
        """The totals of the character's passive bonuses and gear, by the folded name of the stat or number."""
        return self._character.passive_bonuses()

    def _plain(self, name: str, is_targets: bool) -> int | str:
        """Return the value of a name without working out any of the character's own formulas. An unknown name is 0."""
        if is_targets:
            return self._theirs(name, False) if self._theirs else 0
        if name in self._counted:
            return self._counted[name]
        if name in self._own:
            return self._own[name]
        if self._world and (entry := self._world.library.lookup(NAMED_IN_AMOUNTS, name)):
            if entry.topic == GEAR:
                return self._character.quantity_of(entry.name)
            if isinstance(entry, OwnCounter) and is_kind_of_clock(entry):
                return max((one.value for one in clocks_of_kind(self._world, entry)), default=0)
        traits = (one for one in self._rule_sources if isinstance(one, Trait) and not is_forward(one))
        is_held = any(name_key(one.name) == name for one in traits if not isinstance(one, CopyRules))
        return is_held + sum(name_key(one.kind.name) == name for one in self._character.named)

    @cached_property
    def _theirs(self) -> "Numbers | None":
        """The look-up for the target's numbers, or None if there is no target."""
        return Numbers(self._target, self._target.rule_sources(), self._world) if self._target else None

    @cached_property
    def _counted(self) -> dict[str, int]:
        """The values of the character's counters, and of any clocks and shared sheets' counters, keyed by `name_key`.

        A late answer sees them as they were before any reset. Without a `world`, only the character's public ones are
        here.
        """
        own = self._character.bound_counters(self._rule_sources, with_bonuses=self._sizes_with_bonuses)
        world, copies = self._world, self._character.counters_of_copies()
        if world and world._earlier:
            own, copies = ([world.as_now_read(self._character, one) for one in some] for some in (own, copies))
        bound_counters = [*world.bound_clocks(), *own] if world else [one for one in own if not one.counter.secret]
        shared = world.shared_counters(self._character) if world else []
        copies = sorted(copies, key=lambda one: one.value)
        return {name_key(one.counter.name): one.value for one in (*copies, *reversed(shared), *bound_counters)}

    @cached_property
    def _own(self) -> dict[str, int]:
        """The character's stats and other numbers, keyed by `name_key`."""
        numbers = self._world.numbers_of(self._character) if self._world else self._character.own_numbers()
        return {name_key(name): value for name, value in numbers.items()}
