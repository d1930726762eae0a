"""Reading and changing the packs that a table has. No version of a pack is ever deleted."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

from msgspec import structs

from tableside.content.adventures import Scene
from tableside.content.editing import edit_pack
from tableside.content.files import BadFile
from tableside.content.packs import Pack, ParsedPack, parse_pack, write_pack
from tableside.engine import limits
from tableside.engine.library import Content, Library
from tableside.engine.text import fold
from tableside.games.registry import built_in_library
from tableside.tables.packs import pack_history
from tableside.tables.packs.pack_history import EarlierPack
from tableside.tables.packs.types import OWN_PACK, PackName
from tableside.tables.persistence.draft import TableDraft, moment, pack_key
from tableside.tables.prep.adventures import rename_pack
from tableside.tables.seats.tokens import hashed

MAX_PACKS = 20
ANOTHER_TABLES = "Made at another table"

# These parts of a fault change with other entries: its entry's number, and the suggested spelling.
_INCIDENTAL = re.compile(r"(?<=\w) \d+(?= \()|(?<=is not known\.).*")


def new_faults(faults: list[str], known: Sequence[str]) -> list[str]:
    """Those of some faults that are not known already."""
    same = {_INCIDENTAL.sub("", fault) for fault in known}
    return [fault for fault in faults if _INCIDENTAL.sub("", fault) not in same]


class TablePacks:
    """A table's packs in their order, as they are or as they would be after a change."""

    def __init__(self, table: TableDraft, texts: dict[str, str] | None = None) -> None:
        self._table = table
        # By the name of each pack.
        self.texts = {one.name: table.pack_text(one.digest) for one in table.meta.packs} if texts is None else texts

    def name_of(self, name: str) -> str | None:
        """The name of the pack that a name means, however it is spelt, or None."""
        return next((known for known in self.texts if fold(known) == fold(name)), None)

    def parsed(self, name: str) -> ParsedPack:
        """One of the packs, by its exact name."""
        return parse_pack(self.texts[name], self._table.game)

    def pack(self, name: str) -> Pack:
        """What the pack with a name holds. It is empty if there is no such pack."""
        known = self.name_of(name)
        return self.parsed(known).pack if known else Pack(name, [])

    @cached_property
    def library(self) -> Library:
        """The game's content, with these packs on top."""
        layers = [self.parsed(name).layer for name in self.texts]
        return Library(layers=[*built_in_library(self._table.game).layers, *layers])

    def without(self, name: str) -> "TablePacks":
        """The packs less the one with a name."""
        return TablePacks(self._table, {one: text for one, text in self.texts.items() if fold(one) != fold(name)})

    def with_pack(self, name: str, text: str, replacing: str = "") -> "TablePacks":
        """The packs with another, which takes the place of the one called `replacing`, or else comes last."""
        pairs = [(name, text) if fold(one) == fold(replacing) else (one, old) for one, old in self.texts.items()]
        return TablePacks(self._table, dict(pairs) | {name: text})

    def with_last(self, name: str) -> "TablePacks":
        """The packs with one of them moved to the end, where its entries win over any others of their names."""
        known = self.name_of(name) or name
        return self.without(known).with_pack(known, self.texts[known])

    def name_for_another_tables(self) -> str:
        """A free name for the pack that the workshop wrote at another table."""
        names = (f"{ANOTHER_TABLES} {number}" if number > 1 else ANOTHER_TABLES for number in count(1))
        return next(name for name in names if not self.name_of(name))

    def faults(self, name: str) -> list[str]:
        """All that is wrong with one of the packs, by its exact name."""
        return self.parsed(name).faults(self.library)

    def check_change_to(self, after: "TablePacks", tolerated: Sequence[str] = ()) -> None:
        """Raise `BadFile` if a change would bring a new fault, that is not `tolerated`, into any pack.

        A pack may have faults already, if it is damaged or an earlier release took it. Those block no other change.
        """
        if len(after.texts) > MAX_PACKS:
            raise BadFile([*after.texts][-1], [f"a table can have at most {MAX_PACKS} packs. Remove or merge some."])
        for name in after.texts:
            faults = after.faults(name)
            old = self.faults(name) if faults and name in self.texts else []
            if new := new_faults(faults, [*old, *tolerated]):
                raise BadFile(name, new)

    def change_to(self, after: "TablePacks", why: str, renamed: tuple[str, str] = ("", "")) -> None:
        """Store a change that has been checked. What it replaces or removes is kept, as a version from before `why`.

        `renamed` is the old and the new name of a pack.
        """
        table = self._table
        stored = {self.texts[one.name]: one.digest for one in table.meta.packs}
        packs = [PackName(name, stored.get(text) or hashed(text)) for name, text in after.texts.items()]
        for pack in packs:
            if after.texts[pack.name] not in stored:
                table.set_document(pack_key(pack.digest), after.texts[pack.name])
        in_play, now, why = {pack.digest for pack in packs}, moment(table.now), why[: limits.SENTENCE]
        earlier = [one for one in pack_history.versions(table) if one.id not in in_play] + [
            EarlierPack(id=one.digest, name=one.name, until=now, before=why, faults=self.faults(one.name))
            for one in table.meta.packs
            if one.digest not in in_play
        ]
        if renamed[0] != renamed[1]:
            rename_pack(table, *renamed)
            for version in (one for one in earlier if one.name == renamed[0]):
                version.name = renamed[1]
        pack_history.put(table, earlier)
        table.meta.packs = packs


def own_entries(table: TableDraft) -> list[Content]:
    """The entries of the pack of what was made at this table."""
    return TablePacks(table).pack(table.own_pack).entries


def library_without_own(table: TableDraft) -> Library:
    """The table's content, as it would be without that pack."""
    return TablePacks(table).without(table.own_pack).library


def set_own_entries(
    table: TableDraft, entries: list[Content], why: str, fit: Callable[[Scene], Scene] = lambda scene: scene
) -> None:
    """Make these the entries of that pack, and `fit` its scenes to them. It takes the name of any rules among them.

    Raises `BadFile` if they are not sound.
    """
    packs = TablePacks(table)
    old = packs.name_of(table.own_pack) or table.own_pack
    name, others = next((one.name for one in entries if one.is_single), old), packs.without(old)
    if others.name_of(name):
        raise BadFile(name, ["another pack here has this name."])
    pack = packs.pack(old)
    pack = structs.replace(pack, name=name, entries=entries, scenes=list(map(fit, pack.scenes)))
    text = edit_pack(packs.texts[old], pack, table.game) if old in packs.texts else write_pack(pack, table.game)
    # Last, so that what has just been made wins over any other pack's entry of its name.
    after = others.with_pack(name, text) if pack.everything() else others
    packs.check_change_to(after, packs.faults(old) if old in packs.texts else ())
    packs.change_to(after, why, (old, name))


def _mark(table: TableDraft) -> str:
    return f"# Downloaded from the table {table.id}. Added there again, this file replaces its own pack."


def as_download(table: TableDraft, name: str, text: str) -> str:
    """A pack's text to download. Every table's workshop gives its pack the same name, so that one says whose it is."""
    return f"{without_mark(text).rstrip()}\n\n{_mark(table)}\n" if fold(name) == fold(OWN_PACK) else text


def is_from_here(table: TableDraft, text: str) -> bool:
    """Whether a text was downloaded from this table as the pack that its workshop writes in."""
    return _mark(table) in text


def without_mark(text: str) -> str:
    """A pack's text without the line that `as_download` adds."""
    return re.sub(r"\n*^# Downloaded from the table \w+\. Added there again, .*$", "", text, flags=re.MULTILINE)
