"""Reading and changing the packs that a table has. No version of a pack is ever deleted."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

from msgspec import structs

from tableside.content.adventures import Scene
from tableside.content.editing import edit_pack
from tableside.content.files import BadFile
from tableside.content.packs import Pack, ParsedPack, parse_pack
from tableside.content.writing import write_pack
from tableside.engine import limits
from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.secret_entries import is_marked_secret
from tableside.engine.text import fold
from tableside.games.registry import built_in_library
from tableside.tables.packs import pack_history
from tableside.tables.packs.pack_history import EarlierPack
from tableside.tables.packs.types import OWN_PACK, PackName
from tableside.tables.persistence.draft import TableDraft, as_datetime, pack_key
from tableside.tables.prep.adventures import rename_pack
from tableside.tables.seats.tokens import hashed

MAX_PACKS = 20
OTHER_TABLES_PACK = "Made at another table"

# These parts of a fault change with other entries: its entry's number, and the suggested spelling.
_INCIDENTAL = re.compile(r"(?<=\w) \d+(?= \()|(?<=is not known\.).*")


def new_faults(faults: list[str], known: Sequence[str]) -> list[str]:
    """Return the faults that are not in `known`, ignoring entry numbers and spelling suggestions."""
    same = {_INCIDENTAL.sub("", fault) for fault in known}
    return [fault for fault in faults if _INCIDENTAL.sub("", fault) not in same]


class TablePacks:
    """A table's packs in order: either the stored ones, or a proposed set that is given as `texts`."""

    def __init__(self, table: TableDraft, texts: dict[str, str] | None = None) -> None:
        """Use `texts`, which is each pack's TOML by name, or else read the table's stored packs."""
        self._table = table
        # Each pack's TOML, keyed by its name.
        self.texts = {one.name: table.pack_text(one.digest) for one in table.meta.packs} if texts is None else texts

    def name_of(self, name: str) -> str | None:
        """Return the exact name of the pack that matches `name`, ignoring case and spacing, or None."""
        return next((known for known in self.texts if fold(known) == fold(name)), None)

    def parsed(self, name: str) -> ParsedPack:
        """Return the parsed pack with exactly this name."""
        return parse_pack(self.texts[name], self._table.game)

    def pack(self, name: str) -> Pack:
        """Return the pack with this name, or an empty pack if there is none."""
        known = self.name_of(name)
        return self.parsed(known).pack if known else Pack(name, [])

    @cached_property
    def library(self) -> Library:
        """Return the game's built-in content with these packs on top."""
        layers = [self.parsed(name).layer for name in self.texts]
        return Library(layers=[*built_in_library(self._table.game).layers, *layers])

    def without(self, name: str) -> "TablePacks":
        """Return a copy without the named pack."""
        return TablePacks(self._table, {one: text for one, text in self.texts.items() if fold(one) != fold(name)})

    def with_pack(self, name: str, text: str, replacing: str = "") -> "TablePacks":
        """Return a copy with a pack added, in place of the one named `replacing` or else at the end.

        Any other pack with exactly this name is overwritten. Nothing is checked or stored.
        """
        pairs = [(name, text) if fold(one) == fold(replacing) else (one, old) for one, old in self.texts.items()]
        return TablePacks(self._table, dict(pairs) | {name: text})

    def with_last(self, name: str) -> "TablePacks":
        """Return a copy with the named pack moved to the end, where its entries override all others."""
        known = self.name_of(name) or name
        return self.without(known).with_pack(known, self.texts[known])

    def name_for_other_tables_pack(self) -> str:
        """Return an unused name for a pack that another table's workshop wrote."""
        names = (f"{OTHER_TABLES_PACK} {number}" if number > 1 else OTHER_TABLES_PACK for number in count(1))
        return next(name for name in names if not self.name_of(name))

    def faults(self, name: str) -> list[str]:
        """Return every fault in the pack with exactly this name."""
        return self.parsed(name).faults(self.library)

    def check_change_to(self, after: "TablePacks", tolerated: Sequence[str] = ()) -> None:
        """Raise `BadFile` if `after` has too many packs, or has a new fault that is not `tolerated`.

        Existing faults block nothing. A pack can have them if it is damaged, or if an earlier release accepted it.
        """
        if len(after.texts) > MAX_PACKS:
            raise BadFile([*after.texts][-1], [f"a table can have at most {MAX_PACKS} packs. Remove or merge some."])
        for name in after.texts:
            faults = after.faults(name)
            old = self.faults(name) if faults and name in self.texts else []
            if new := new_faults(faults, [*old, *tolerated]):
                raise BadFile(name, new)

    def change_to(self, after: "TablePacks", why: str, renamed: tuple[str, str] = ("", "")) -> None:
        """Store `after` as the table's packs. Call `check_change_to` first.

        Replaced and removed packs go into the history, labelled with `why`. `renamed` is a pack's old and new name, and
        its earlier versions, pages and prepared scenes take the new one. The sheets are not updated, so call
        `apply_content_change` afterwards.
        """
        table = self._table
        stored = {self.texts[one.name]: one.digest for one in table.meta.packs}
        packs = [PackName(name, stored.get(text) or hashed(text)) for name, text in after.texts.items()]
        for pack in packs:
            if after.texts[pack.name] not in stored:
                table.set_document(pack_key(pack.digest), after.texts[pack.name])
        in_play, now, why = {pack.digest for pack in packs}, as_datetime(table.now), why[: limits.SENTENCE]
        earlier = [one for one in pack_history.versions(table) if one.id not in in_play] + [
            EarlierPack(id=one.digest, name=one.name, until=now, before=why, faults=self.faults(one.name))
            for one in table.meta.packs
            if one.digest not in in_play
        ]
        if renamed[0] != renamed[1]:
            rename_pack(table, *renamed)
            for version in (one for one in earlier if one.name == renamed[0]):
                version.name = renamed[1]
        pack_history.store(table, earlier)
        table.meta.packs = packs


def own_entries(table: TableDraft) -> list[Content]:
    """Return the entries in the table's own pack, which is the one that the workshop edits."""
    return TablePacks(table).pack(table.own_pack).entries


def library_without_own(table: TableDraft) -> Library:
    """Return the table's library as it would be without the table's own pack."""
    return TablePacks(table).without(table.own_pack).library


def set_own_entries(
    table: TableDraft, entries: list[Content], why: str, fit: Callable[[Scene], Scene] = lambda scene: scene
) -> None:
    """Replace the entries of the table's own pack, pass each of its scenes through `fit`, and store it.

    The pack moves to the end of the list unless only secrets have changed, and is removed if it is now empty. Its old
    version goes into the history, labelled with `why`. If the entries include a custom game's rules, the pack takes
    that game's name. Raises `BadFile` if another pack has that name, or if the change gives any pack a new fault. The
    sheets are not updated: `apply_content_change` does that.
    """
    packs = TablePacks(table)
    old = packs.name_of(table.own_pack) or table.own_pack
    name, others = next((one.name for one in entries if one.is_single), old), packs.without(old)
    if others.name_of(name):
        raise BadFile(name, ["another pack at this table has this name."])
    pack = packs.pack(old)
    pack = structs.replace(pack, name=name, entries=entries, scenes=list(map(fit, pack.scenes)))
    text = edit_pack(packs.texts[old], pack, table.game) if old in packs.texts else write_pack(pack, table.game)
    # Last, so that what has just been made wins over any other pack's entry of its name.
    after = others.with_pack(name, text) if pack.everything() else others
    if name in packs.texts and name in after.texts and _changes_only_secrets(packs, name, entries):
        # Moving it would reorder the players' lists, and so tell them that something has been saved.
        after = packs.with_pack(name, text)
    packs.check_change_to(after, packs.faults(old) if old in packs.texts else ())
    packs.change_to(after, why, (old, name))


def _changes_only_secrets(packs: TablePacks, name: str, entries: list[Content]) -> bool:
    """Whether giving a pack these entries changes only secret ones, which need not override any other pack's."""
    old, new = ({(type(one), one.name): one for one in some} for some in (packs.pack(name).entries, entries))
    changed = [one for some, other in ((old, new), (new, old)) for key, one in some.items() if other.get(key) != one]
    layers = [packs.parsed(other).layer for other in packs.texts if other != name]
    return bool(changed) and all(
        is_marked_secret(one)
        and not one.is_used_if_last
        and not any(fold(one.name) in layer.index.get(type(one), ()) for layer in layers)
        for one in changed
    )


def _origin_comment(table: TableDraft) -> str:
    """Return the TOML comment that marks a downloaded pack as this table's own. It has the table's id in it."""
    return f"# Downloaded from the table {table.id}. Added there again, this file replaces its own pack."


def as_download(table: TableDraft, name: str, text: str) -> str:
    """Return a pack's text for download. A pack called `OWN_PACK` gets a comment that names this table."""
    return (
        f"{without_origin_comment(text).rstrip()}\n\n{_origin_comment(table)}\n"
        if fold(name) == fold(OWN_PACK)
        else text
    )


def is_from_here(table: TableDraft, text: str) -> bool:
    """Whether `text` was downloaded from this table, as its own pack."""
    return _origin_comment(table) in text


def without_origin_comment(text: str) -> str:
    """Return a pack's text without the comment that `as_download` adds."""
    return re.sub(r"\n*^# Downloaded from the table \w+\. Added there again, .*$", "", text, flags=re.MULTILINE)
