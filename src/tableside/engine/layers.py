"""An index of each pack's entries. It is built once, so that combining many packs into a library is cheap."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from tableside.engine.text import fold

if TYPE_CHECKING:
    from tableside.engine.content import Content

Lookup = tuple[Callable[..., Any], tuple[Any, ...]]
"""A method of `Library`, and its arguments."""


class Memo(NamedTuple):
    """A cached result, with the answers to the lookups that it depended on.

    It is valid in any library with those answers.
    """

    result: Any
    lookups: dict[Lookup, Any]


class Layer:
    """The entries of one pack, as they were written. Every library that has the pack shares its layer."""

    def __init__(self, entries: Iterable["Content"], in_scenes: Iterable[str] | None = None) -> None:
        """Index some entries. Of two with the same type and name, the later one is found.

        Give `in_scenes`, even if it is empty, for a pack that a GM has added. Without it, the layer counts as built in.
        """
        self.entries = list(entries)
        # The folded names of the loot and the foes in the pack's prepared scenes. None unless a GM added the pack.
        self.in_scenes = None if in_scenes is None else set(map(fold, in_scenes))
        # By kind and by topic, and then by folded name.
        self.index: dict[type[Content] | str, dict[str, Content]] = {}
        for entry in self.entries:
            self.index.setdefault(type(entry), {})[fold(entry.name)] = entry
        for kind in self.kinds():
            for topic in kind.topics():
                self.index.setdefault(topic, {}).update(self.index[kind])
        self.renamed = [entry for entry in self.entries if entry.former_names()]
        # See `Library.remembered`.
        self.memos: dict[Hashable, Memo] = {}

    def with_more_in_scenes(self, names: Iterable[str]) -> "Layer":
        """Return a copy whose `in_scenes` also has these names, and which therefore counts as a GM's pack.

        It shares this layer's index and caches.
        """
        layer = copy(self)
        layer.in_scenes = {*(self.in_scenes or ()), *map(fold, names)}
        return layer

    def kinds(self) -> list[type["Content"]]:
        """Return the types of entry that it has."""
        return [kind for kind in self.index if not isinstance(kind, str)]
