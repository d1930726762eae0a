"""A table's content, as the workshop lists it."""

import re

from msgspec import Struct

from tableside.engine.content import Content
from tableside.engine.errors import Refusal
from tableside.engine.pack_lists import plural, singular
from tableside.engine.text import fold, searchable
from tableside.engine.workshop import Workshop
from tableside.games.registry import built_in_library
from tableside.tables.packs.table_packs import TablePacks
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.views.paging import ListPart, part_of


def workshop_of(table: TableDraft) -> Workshop:
    """Return the workshop of a table's game. Raises `Refusal` for a game that has no kinds of entry."""
    if table.game.workshop is None:
        raise Refusal(f"{table.game.name} has no content to write.")
    return table.game.workshop


def kind_description(kind: type[Content]) -> str:
    """Return the description of a kind of entry, which is the first sentence of its class's docstring."""
    return re.split(r"(?<=\.)\s", kind.__doc__ or "")[0]


class ListedEntry(Struct):
    """One entry in the workshop's list. `source` is the name of its pack, or "" if it is built in."""

    name: str
    text: str
    source: str
    is_own: bool
    # It overrides an entry of the same name in an earlier pack or the built-in content.
    replaces: bool


class EntryGroup(Struct):
    """The workshop's list of the entries of one kind. `key` is the kind's name in TOML."""

    key: str
    title: str
    one: str
    about: str
    # Those that were written at this table come first.
    part: ListPart[ListedEntry]
    # This kind has exactly one entry, which can be edited but not added or removed.
    is_single: bool = False

    @property
    def items(self) -> list[ListedEntry]:
        """Return the entries in the part of the list that is shown."""
        return self.part.items


def entry_groups(table: TableDraft, query: str = "", only: str = "", part: int = 1) -> list[EntryGroup]:
    """Return a group for each kind of entry, or only for the kind whose key is `only`.

    Each group holds the page numbered `part` of the entries whose names match `query`, with the table's own first.
    A kind that has only one entry, such as a game's rules, ignores `query`.
    """
    packs, library, words = TablePacks(table), table.library, searchable(query).split()
    built_in = [("", layer) for layer in built_in_library(table.game).layers]
    sources = [*built_in, *((name, packs.parsed(name).layer) for name in packs.texts)]
    own_entries = packs.pack(table.own_pack).entries

    def item(entry: Content) -> ListedEntry:
        *earlier, source = (name for name, layer in sources if fold(entry.name) in layer.index.get(type(entry), ()))
        text = workshop_of(table).describe(library, entry)
        return ListedEntry(entry.name, text, source, fold(source) == fold(table.own_pack), bool(earlier))

    def items(kind: type[Content]) -> ListPart[ListedEntry]:
        entries = library.all(kind)[-1:] if kind.is_single else library.all(kind)
        if words and not kind.is_single:
            entries = [one for one in entries if all(word in searchable(one.name) for word in words)]
        own = {id(library.find(kind, one.name)) for one in own_entries if type(one) is kind}
        shown = part_of(sorted(entries, key=lambda one: id(one) not in own), part)
        return ListPart(list(map(item, shown.items)), shown.number, shown.start, shown.total)

    return [
        EntryGroup(key, plural(key).capitalize(), singular(key), kind_description(kind), items(kind), kind.is_single)
        for key, kind in table.game.content.items()
        if only in ("", key)
    ]
