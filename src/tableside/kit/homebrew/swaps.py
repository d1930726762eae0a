"""Moving values when a file gives an entry a name that another entry had, as when two stats swap names.

`was` stays in a file for good, so a sheet remembers which of its renamings it has already made.
"""

from collections.abc import Collection, Sequence
from typing import Any

from tableside.engine.library import Content
from tableside.engine.play import Play
from tableside.engine.text import fold
from tableside.kit.homebrew.holders import Clock, KitCharacter, NamePair
from tableside.kit.homebrew.trait_types import OwnCounter


def _pairs_of(entries: Sequence[Content]) -> list[NamePair]:
    return [(fold(entry.name), fold(old)) for entry in entries for old in entry.former_names()]


def _swaps(entries: Sequence[Content], made: Collection[NamePair], with_values: Collection[str]) -> dict[str, str]:
    """Return the new name of each value whose old name is still in use, leaving out the renamings already `made`."""
    names = {fold(entry.name): entry.name for entry in entries}
    takes_from = {
        entry.name: names[old]
        for entry in entries
        for old in map(fold, entry.former_names())
        if old in names and not any(entry.is_called(new) for new, its_old in made if its_old == old)
    }
    # An entry keeps a value of its own, unless another entry is taking that value.
    while keeping := [name for name in takes_from if name in with_values and name not in takes_from.values()]:
        del takes_from[keeping[0]]
    return {old: new for new, old in takes_from.items() if old != new}


def pending_swaps(
    holder: KitCharacter, kind: str, entries: Sequence[Content], with_values: Collection[str]
) -> dict[str, str]:
    """Return the swaps that a sheet has still to make among one kind of entry, and record them as made.

    A sheet that has never seen these entries was made under their present names, and has none to make.
    """
    made, pairs = holder.renamings.get(kind), _pairs_of(entries)
    holder.renamings[kind] = pairs
    return _swaps(entries, made, with_values) if pairs and made is not None else {}


def swap_counters(play: Play[Any]) -> None:
    """Move the value of each counter in this scene whose name has been taken over by another."""
    for holder in play.world.characters:
        if not (
            counters := [
                *(one for rule_source in holder.rule_sources() for one in rule_source.carried.counters),
                *holder.counters,
            ]
        ):
            continue
        if swaps := pending_swaps(holder, OwnCounter.topic, counters, holder.counts):
            counts = {bound.counter.name: bound.counts for bound in holder.bound_counters()}
            moved = {new: counts[old].pop(old) for old, new in swaps.items() if old in counts[old]}
            for name, value in moved.items():
                counts[name][name] = value


def swap_clocks(clocks: Sequence[Clock], written: Sequence[OwnCounter]) -> None:
    """Rename each clock whose name the content has given to another."""
    swaps = _swaps(written, _pairs_of(clocks), [clock.name for clock in clocks])
    for clock in (one for one in clocks if one.name in swaps):
        clock.name = swaps[clock.name]
        clock.id = fold(clock.name)
