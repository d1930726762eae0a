"""The content that a table plays with: the game's own, and its packs'."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from msgspec import Meta, Struct

from tableside.engine.faces import Emblem, Likeness
from tableside.engine.text import fold, nearest, quoted

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Prop = Literal["foe", "loot", "map"]


class Content(Struct, kw_only=True):
    """An entry of a content pack."""

    # Whether a table's own entries of this kind are for the GM alone.
    is_secret: ClassVar[bool] = False
    # What an entry of this kind can be in a prepared scene.
    prepared_as: ClassVar[Prop | None] = None

    name: Name

    def faults(self, library: "Library") -> Iterable[str]:
        """What is wrong with this entry that its types cannot tell, such as a name that leads nowhere."""
        return ()

    def summary(self) -> str:
        """The entry in a line, for lists and for the rules page."""
        return ""


class Portrayed(Content, kw_only=True):
    """An entry from which a character is made, and which can give them an emblem."""

    # Whether its face has a foe's shape in a list of choices.
    is_foe: ClassVar[bool] = False

    emblem: Emblem | None = None

    @property
    def likeness(self) -> Likeness:
        """The likeness of a character who is made from it."""
        return Likeness(self.emblem)


E = TypeVar("E", bound=Content)


class Library:
    """The content at a table. A later entry replaces an earlier one of its kind and name."""

    def __init__(self, entries: Iterable[Content] = ()) -> None:
        self.entries = list({(type(entry), fold(entry.name)): entry for entry in entries}.values())
        self._shelves: dict[type[Content], dict[str, Content]] = {}
        for entry in self.entries:
            self._shelves.setdefault(type(entry), {})[fold(entry.name)] = entry

    def all(self, kind: type[E]) -> list[E]:
        """Every entry of exactly this kind."""
        return [entry for entry in self._shelves.get(kind, {}).values() if isinstance(entry, kind)]

    def find(self, kind: type[E], name: str) -> E | None:
        """The entry of a kind with this name, however it is spelt, or None."""
        entry = self._shelves.get(kind, {}).get(fold(name))
        return entry if isinstance(entry, kind) else None

    def named(self, kind: type[E], names: Iterable[str]) -> list[E]:
        """The entries of a kind with these names, leaving out any that are unknown."""
        return [entry for name in names if (entry := self.find(kind, name))]

    def props(self, prop: Prop) -> dict[str, Content]:
        """The entries that a prepared scene can hold as foes, as loot or as its map, by folded name."""
        shelves = (shelf for kind, shelf in self._shelves.items() if kind.prepared_as == prop)
        return {name: entry for shelf in shelves for name, entry in shelf.items()}

    def unknown(self, kind: type[Content], names: Iterable[str], key: str) -> Iterable[str]:
        """A fault for each name that leads nowhere."""
        for name in names:
            if not self.find(kind, name):
                yield f"{key}: {quoted(name)} is not known. {nearest(name, (one.name for one in self.all(kind)))}"


def as_entry(kind: type[E], thing: Struct, **more: Any) -> E:
    """Copy the fields that a thing has in common with a kind of entry: from a pack to a sheet, or back."""
    return kind(**{name: getattr(thing, name) for name in kind.__struct_fields__ if hasattr(thing, name)} | more)
