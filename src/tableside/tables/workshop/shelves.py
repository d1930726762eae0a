"""A table's content, as the workshop lists it."""

import re

from msgspec import Struct

from tableside.engine.game import AnyGame
from tableside.engine.library import Content, Library
from tableside.engine.text import fold
from tableside.kit.homebrew.wording import for_the_gm

_ENDINGS = (("ies", "y"), ("heroes", "hero"), ("s", ""))


def plural(key: str) -> str:
    """What a list of a pack is called, given its TOML name."""
    return key.replace("_", " ")


def singular(key: str) -> str:
    """What one entry of a pack's list is called."""
    name = plural(key)
    return next((name.removesuffix(many) + one for many, one in _ENDINGS if name.endswith(many)), name)


def about(kind: type[Content]) -> str:
    """What a kind of entry is, which is the first sentence of its docstring."""
    return re.split(r"(?<=\.)\s", kind.__doc__ or "")[0]


class Item(Struct):
    """One entry. `source` is the name of its pack, or empty if it is built in."""

    name: str
    text: str
    source: str
    is_own: bool
    # There is another of its name, whose place it takes.
    replaces: bool


class Shelf(Struct):
    """The entries of one kind. `key` is its TOML name."""

    key: str
    title: str
    one: str
    about: str
    items: list[Item]
    # It has just one entry, which can only be changed.
    is_single: bool = False


def shelves(game: AnyGame, library: Library, sources: list[tuple[str, list[Content]]], own: str) -> list[Shelf]:
    """Every kind of entry. `sources` has each pack's name and entries in their order, of which one is the `own`."""
    found: dict[tuple[type[Content], str], list[str]] = {}
    for source, entries in sources:
        for entry in entries:
            found.setdefault((type(entry), fold(entry.name)), []).append(source)

    def item(entry: Content) -> Item:
        *earlier, source = found[type(entry), fold(entry.name)]
        words = library.once(for_the_gm).describe(entry)
        return Item(entry.name, words, source, fold(source) == fold(own), bool(earlier))

    def items(kind: type[Content]) -> list[Item]:
        return list(map(item, library.all(kind)[-1:] if kind.is_single else library.all(kind)))

    return [
        Shelf(key, plural(key).capitalize(), singular(key), about(kind), items(kind), kind.is_single)
        for key, kind in game.content.items()
    ]
