"""Changing a pack's file to hold other entries, while keeping its comments and its layout.

`tomlkit` edits only the sections that change. Given a whole file, it is slow, and it gathers the entries of a list
that the writer had placed apart, which separates them from their comments.
"""

import tomllib
from collections import Counter
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from tableside.content import toml
from tableside.content.files import BadFile, without_code_fence
from tableside.content.packs import PACK, Pack, pack_kinds, parse_pack
from tableside.content.writing import toml_value, with_all_keys, write_entry, write_pack, written_keys
from tableside.engine.content import Content, Label
from tableside.engine.game import AnyGame
from tableside.engine.keys import said
from tableside.engine.text import fold


def edit_pack(text: str, new: Pack, game: AnyGame) -> str:
    """Return a pack's TOML, edited to hold `new` and keeping its comments.

    If it cannot be edited in place, it is written afresh with its comments. Raises `BadFile` if part of it is
    unreadable.
    """
    old = parse_pack(text, game)
    if old.unreadable:
        raise BadFile(new.name, [*old.unreadable, "fix this pack, or restore an earlier version, in Settings."])
    text = toml.fix_typography(without_code_fence(text))
    # TOML has rare layouts that cannot be edited a section at a time, such as a sub-table far from its parent.
    with suppress(ValueError, LookupError, TOMLKitError):
        edited = _Edit(old.pack, new, game).apply(text)
        read = parse_pack(edited, game)
        if not read.unreadable and _as_written(read.pack) == _as_written(new):
            return edited
    return _with_comments(write_pack(new, game), text)


def rename_pack(text: str, name: str) -> str:
    """Return a valid pack's TOML with its `name` changed."""
    top, *rest = toml.sections(toml.fix_typography(without_code_fence(text)))
    return _edited(top, {"name": None}, {"name": name}) + "".join(rest)


def _by_kind(pack: Pack) -> dict[type[Content], list[Content]]:
    """Group a pack's entries, scenes and pages by their type."""
    kinds: dict[type[Content], list[Content]] = {}
    for entry in pack.everything():
        kinds.setdefault(type(entry), []).append(entry)
    return kinds


def _as_written(pack: Pack) -> dict[type[Content], Any]:
    """Return a pack's entries as plain data by kind, without the derived keys that no file holds."""
    return {kind: with_all_keys(entries) for kind, entries in _by_kind(pack).items()}


class _Edit:
    """The difference between two packs, to be applied to the text of the first."""

    def __init__(self, old: Pack, new: Pack, game: AnyGame) -> None:
        """Match each of the old pack's entries with its new version, and list the added ones. No text is edited yet."""
        self.old, self.new = old, new
        self.lists = pack_kinds(game)
        aliases = {alias: self.lists[key] for alias, key in game.content_aliases.items()}
        self.kinds = {fold(key): kind for key, kind in (self.lists | aliases).items()}
        # Each old entry by its kind and folded name, with what it becomes, or None if it is removed.
        self.pairs: dict[tuple[type[Content], str], tuple[Content, Content | None]] = {}
        self.added: dict[type[Content], list[Content]] = {}
        before, after = _by_kind(old), _by_kind(new)
        for kind in self.lists.values():
            self._pair(kind, before.get(kind, []), after.get(kind, []))

    def _pair(self, kind: type[Content], before: list[Content], after: list[Content]) -> None:
        """Match each old entry of one kind with its new version, and record the entries that were added."""
        old_names, left = {fold(one.name) for one in before}, {fold(one.name): one for one in after}
        for at, entry in enumerate(before):
            name = fold(entry.name)
            # An entry with a new name in the same place is the same entry, renamed.
            is_renamed = name not in left and at < len(after) and fold(after[at].name) not in old_names
            self.pairs[kind, name] = entry, left.pop(fold(after[at].name) if is_renamed else name, None)
        self.added[kind] = list(left.values())

    def apply(self, text: str) -> str:
        """Return the pack's TOML with each section edited, and each new entry added after the last of its kind."""
        sections = toml.sections(text if text.endswith("\n") else f"{text}\n")
        tables = [{fold(key): value for key, value in tomllib.loads(section).items()} for section in sections]
        last = {self.kinds[key]: at for at, table in enumerate(tables) for key in table if key in self.kinds}
        sections = [self._section(sections[at], tables[at], is_top=not at) for at in range(len(sections))]
        for key, kind in self.lists.items():
            at = last.get(kind, -1)
            for entry in self.added[kind] if at else ():
                sections[at] = f"{sections[at].rstrip()}\n\n{write_entry(key, entry)}\n"
        if (labels := _labels(self.new)) and not any("labels" in table for table in tables):
            sections[-1] = f"{sections[-1].rstrip()}\n\n{tomlkit.dumps({'labels': labels})}"
        return "".join(sections).rstrip() + "\n"

    def _section(self, text: str, table: dict[str, Any], is_top: bool) -> str:
        """Return one section's TOML with the changes applied. `table` is the section's parsed data.

        `is_top` marks the part above the first heading, whose `name` and `format` are updated too. If any other
        section's entry is removed, only its whole-line comments are left.
        """
        old: dict[str, Any] = {"name": self.old.name, "format": table.get("format")} if is_top else {}
        new: dict[str, Any] = {"name": self.new.name, "format": PACK.version} if is_top else {}
        if "labels" in table:
            old["labels"], new["labels"] = _labels(self.old), _labels(self.new)
        for key in table.keys() & self.kinds.keys():
            kind, listed = self.kinds[key], table[key] if isinstance(table[key], list) else [table[key]]
            pairs = [self.pairs[kind, fold(self.old.name if kind.is_single else _name_in(one))] for one in listed]
            before = [written_keys(entry) for entry, _ in pairs]
            after = [written_keys(entry) for _, entry in pairs if entry]
            # Above the first heading, a list is written in brackets, and so new entries must go inside them.
            after += map(written_keys, self.added[kind] if is_top else ())
            if not (after or is_top):
                comments = "".join(f"{line}\n" for line in _whole_line_comments(text))
                return comments and f"{comments}\n"
            is_one_table = isinstance(table[key], dict) and len(after) == 1
            old[key], new[key] = (before[0], after[0]) if is_one_table else (before, after)
        return text if old == new else _edited(text, old, new)


def _labels(pack: Pack) -> dict[str, str]:
    """Return a pack's new names for stats, by each stat's original name."""
    return {one.name: one.text for one in pack.entries if isinstance(one, Label)}


def _name_in(table: dict[str, Any]) -> str:
    """Return the value of a TOML table's `name` key, however that key is capitalized."""
    name: str = {fold(key): value for key, value in table.items()}["name"]
    return name


def _whole_line_comments(text: str) -> list[str]:
    """Return the comments in some TOML that have a line to themselves."""
    lines = {line.strip() for line in text.split("\n")}
    return [comment for comment in toml.comments(text) if comment in lines]


def _edited(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Return one section's TOML with its values changed from `old` to `new`, keeping its comments."""
    # Without the comments and blank lines at its end, so that a new key goes straight after the others.
    body = text.rstrip()
    ends_in = {*_whole_line_comments(text), ""}
    while "\n" in body and body.rpartition("\n")[2].strip() in ends_in:
        body = body.rpartition("\n")[0]
    document = tomlkit.parse(f"{body}\n")
    _update_table(document, old, new)
    return _with_comments(tomlkit.dumps(document), body).rstrip() + text[len(body) :]


def _with_comments(text: str, earlier: str) -> str:
    """Return `text`, followed by any comments from `earlier` that it has lost."""
    lost = Counter(toml.comments(earlier)) - Counter(toml.comments(text))
    return "\n".join([text.rstrip(), *lost.elements(), ""])


def _update_table(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    """Change a TOML table in place from `old` to `new`.

    Keys keep their spelling, and unchanged values are left alone.
    """
    spelt = {fold(key): key for key in table}
    for key in {fold(key) for key in old} - {fold(key) for key in new}:
        del table[spelt[key]]
    was = {fold(key): value for key, value in old.items()}
    for key, value in new.items():
        if fold(key) not in spelt:
            table[key] = tomlkit.value(toml_value(value))
        elif value != was.get(fold(key)):
            _update(table, spelt[fold(key)], was.get(fold(key)), value)


def _update(container: Any, key: str | int, old: Any, new: Any) -> None:
    """Change one value in place. Whatever is the same within it keeps its spelling and its comments."""
    item = container[key]
    old_keys, new_keys = (said(one) if isinstance(one, Struct) else one for one in (old, new))
    if all(isinstance(one, dict) for one in (item, old_keys, new_keys)):
        _update_table(item, old_keys, new_keys)
    elif all(isinstance(one, list) for one in (item, old, new)) and len(item) == len(old):
        _update_list(item, old, new)
    else:
        container[key] = tomlkit.value(toml_value(new))


def _update_list(items: Any, old: list[Any], new: list[Any]) -> None:
    """Change a TOML list in place from `old` to `new`, leaving the matching items at either end untouched."""
    old, new = list(old), list(new)
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    same = 0
    while same < min(len(old), len(new)) and old[same] == new[same]:
        same += 1
    for at in range(same, min(len(old), len(new))):
        _update(items, at, old[at], new[at])
    for _ in old[len(new) :]:
        del items[len(new)]
    for at in range(len(old), len(new)):
        value: Any = tomlkit.value(toml_value(new[at]))
        items.insert(at, dict(value) if isinstance(items, AoT) else value)
