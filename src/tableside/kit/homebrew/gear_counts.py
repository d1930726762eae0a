"""How much of some gear a character has, seen as a counter, so that costs, refunds and changes work on it."""

from typing import TYPE_CHECKING, Any

from tableside.engine.content import Content
from tableside.engine.keys import GEAR
from tableside.engine.library import Library
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import BoundCounter

if TYPE_CHECKING:
    from tableside.kit.world import AnyKitWorld


def gear_named(library: Library, name: str) -> Content | None:
    """Return the gear that a name in a cost or a change means, or None. A counter or a score of that name wins."""
    found = library.lookup(("counters", "scores", GEAR), name)
    return found if found and found.topic == GEAR else None


class GearCount(BoundCounter):
    """A character's quantity of one kind of gear. Setting it adds or removes items."""

    _world: "AnyKitWorld"
    _character: Any
    _gear: Content

    @classmethod
    def of(cls, world: "AnyKitWorld", character: Any, gear: Content) -> "GearCount":
        """Return the count of some gear on a character's sheet."""
        count = cls(OwnCounter(name=gear.name), {})
        count._world, count._character, count._gear = world, character, gear
        return count

    @property
    def value(self) -> int:
        """How much of the gear the character has now."""
        quantity: int = self._character.quantity_of(self._gear.name)
        return quantity

    def set(self, value: int) -> None:
        """Add or remove gear until the character has this much, as far as they have room. Nothing is logged."""
        if (by := self.counter.bounded(value) - self.value) > 0:
            self._world.add_gear(self._character, self._gear, by)
        elif by:
            self._character.remove_gear(self._gear.name, -by)
