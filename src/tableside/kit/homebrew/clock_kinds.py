"""Clocks with `many`: the GM sets and names as many as they need, and an effect asks which one it moves."""

from typing import TYPE_CHECKING

from tableside.engine.library import Library
from tableside.engine.private_text import audience_of
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import Clock
from tableside.kit.homebrew.named_types import is_kind_of_clock

if TYPE_CHECKING:
    from tableside.kit.world import AnyKitWorld


def kinds_of_clock(library: Library) -> list[OwnCounter]:
    """Return the library's clocks that have `many`."""
    return [one for one in library.all(OwnCounter) if is_kind_of_clock(one)]


def kind_of_clock(library: Library, name: str) -> OwnCounter | None:
    """Return the clock with `many` that has or had this name, or None."""
    if not library.once(kinds_of_clock):
        return None
    found = library.find(OwnCounter, library.name_now(("counters",), name))
    return found if is_kind_of_clock(found) else None


def clocks_of_kind(world: "AnyKitWorld", kind: OwnCounter) -> list[Clock]:
    """Return the table's and this scene's clocks of one kind, except any that someone in the scene may not know of."""

    def is_known(clock: Clock) -> bool:
        return audience_of(world, clock.name).is_public or (world.is_private and clock.of == "scene")

    clocks = (*world.clocks, *world.scene_clocks)
    return [one for one in clocks if one.kind == kind.name and not one.secret and is_known(one)]


def update_kinds(world: "AnyKitWorld") -> None:
    """Give each clock that has a kind the present rules of that kind. If the kind is gone, it keeps its old rules."""
    for clock in (*world.clocks, *world.scene_clocks):
        if clock.kind and (kind := kind_of_clock(world.library, clock.kind)):
            clock.follow(kind)
