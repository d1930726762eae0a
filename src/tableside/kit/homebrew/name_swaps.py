"""Moving stored values when a pack gives one entry a name that another had, as when two stats swap names.

A pack's `was` key stays in the file for good, so each sheet records which renamings it has already applied.
"""

from collections.abc import Collection, Sequence

from tableside.engine.content import Content
from tableside.engine.text import fold
from tableside.kit.homebrew.characters import KitCharacter, NamePair
from tableside.kit.homebrew.counter_types import OwnCounter
from tableside.kit.homebrew.counters import Clock


def _pairs_of(entries: Sequence[Content]) -> list[NamePair]:
    """Return a (current name, former name) pair for every former name of the entries."""
    return [(fold(entry.name), fold(old)) for entry in entries for old in entry.former_names()]


def _swaps(entries: Sequence[Content], made: Collection[NamePair], with_values: Collection[str]) -> dict[str, str]:
    """Return {old name: new name} for each stored value that must move because another entry now has its old name.

    For example, if Wits is renamed to Cunning and a new stat is called Wits, this returns {"Wits": "Cunning"}. `made`
    holds the renamings that are already applied, which are skipped. `with_values` names the entries that have a stored
    value, which is never overwritten unless it also moves.
    """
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
    character: KitCharacter, kind: str, entries: Sequence[Content], with_values: Collection[str]
) -> dict[str, str]:
    """Return the swaps that a sheet still needs for one kind of entry, as {old name: new name}, and mark them done.

    The caller must move the values. `with_values` names the entries that have a value on the sheet. A sheet that has
    never seen these entries was made with their current names, and needs none.
    """
    made, pairs = character.renamings.get(kind), _pairs_of(entries)
    character.renamings[kind] = pairs
    return _swaps(entries, made, with_values) if pairs and made is not None else {}


def swap_counters(character: KitCharacter, written: Sequence[OwnCounter]) -> None:
    """Move the stored value of each of a character's `written` counters whose old name now belongs to another."""
    if written and (swaps := pending_swaps(character, OwnCounter.topic, written, character.counts)):
        counts = {bound.counter.name: bound.counts for bound in character.bound_counters()}
        moved = {new: counts[old].pop(old) for old, new in swaps.items() if old in counts[old]}
        for name, value in moved.items():
            counts[name][name] = value


def swap_clocks(clocks: Sequence[Clock], written: Sequence[OwnCounter]) -> None:
    """Rename each of the `clocks` whose old name now belongs to another clock. `written` are the packs' clocks."""
    swaps = _swaps(written, _pairs_of(clocks), [clock.name for clock in clocks])
    for clock in (one for one in clocks if one.name in swaps):
        clock.name = swaps[clock.name]
        clock.id = fold(clock.name)
