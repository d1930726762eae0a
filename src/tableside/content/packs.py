"""Reading content packs. The built-in content is read by the same code as a GM's own."""

import threading
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import msgspec
from cachetools import LRUCache, cached

from tableside.content.adventures import ADVENTURE, Page, Scene
from tableside.content.files import MAX_BYTES, BadFile, read_toml
from tableside.content.validation import Validator, entry_place
from tableside.engine.content import Content, Label, Name
from tableside.engine.errors import NewerFormat
from tableside.engine.formats import Versions, only_new_fields
from tableside.engine.game import AnyGame
from tableside.engine.keys import bare_type, keys_of
from tableside.engine.layers import Layer
from tableside.engine.library import Library
from tableside.engine.text import fold, quoted, whole_number

PACK = Versions("pack", [only_new_fields, only_new_fields])
# Room for two tables that each have as many packs as they can.
_CACHED_CHARACTERS = 42_000_000


class Pack(msgspec.Struct):
    """A pack's name and entries. Its pages and scenes are listed separately, since they are not part of a library."""

    name: str
    entries: list[Content]
    pages: list[Page] = []
    scenes: list[Scene] = []

    @classmethod
    def of(cls, name: str, things: list[Content]) -> "Pack":
        """Build a pack from a mixed list of entries, pages and scenes."""
        pages, scenes = (
            [one for one in things if isinstance(one, Page)],
            [one for one in things if isinstance(one, Scene)],
        )
        return cls(name, [one for one in things if not isinstance(one, Page | Scene)], pages, scenes)

    def everything(self) -> list[Content]:
        """Return the pack's entries, scenes and pages in one list."""
        return [*self.entries, *self.scenes, *self.pages]


def pack_kinds(game: AnyGame) -> dict[str, type[Content]]:
    """Return the kinds of thing in a game's packs, by TOML name: its own kinds, and scenes and pages.

    If the game has its own kind called `scenes` or `pages`, that one wins.
    """
    return {**game.content, **{key: kind for key, kind in ADVENTURE.items() if key not in game.content}}


class PackHeading(msgspec.Struct):
    """The keys at the top of a pack."""

    game: str
    name: Name
    format: int = 1


def game_named_in(data: dict[str, Any], file: str) -> str:
    """Return the value of a parsed file's `game` key. Raises `BadFile` if it has none."""
    for key, value in data.items():
        if fold(key) == "game" and isinstance(value, str):
            return value
    raise BadFile(file, ['say at the top which game it is for, as in game = "2d6".'])


class ParsedPack:
    """The part of a pack's text that could be read. A table plays with that much, so a faulty pack never stops play."""

    def __init__(self, pack: Pack, validator: Validator, size: int) -> None:
        self.pack = pack
        self.layer = Layer(pack.entries, (name for one in pack.scenes for name in (*one.loot, *one.foes, *one.waiting)))
        # Why some or all of it could not be read.
        self.unreadable = validator.faults
        self.size = size
        self._validator = validator

    def faults(self, library: Library) -> list[str]:
        """Return every fault that the pack has as a part of `library`."""
        return self.unreadable + library.remembered(self.layer, "faults", self._validator.check)


def read_pack(text: str, file: str, game: AnyGame, library: Library) -> Pack:
    """Parse a pack, check it on top of `library`, and return it. Raises `BadFile` with all its faults."""
    parsed = parse_pack(text, game)
    if faults := parsed.faults(Library(layers=[*library.layers, parsed.layer])):
        raise BadFile(file, faults)
    return parsed.pack


@cached(LRUCache(_CACHED_CHARACTERS, attrgetter("size")), lock=threading.Lock())
def parse_pack(text: str, game: AnyGame) -> ParsedPack:
    """Parse as much of a pack as can be read. This is slow, so the result is cached and must not be changed.

    A faulty pack raises nothing: see the result's `unreadable` and `faults`. If none of it can be read, the pack is
    empty and has no name.
    """
    try:
        pack, validator = _validate(text, game)
    except BadFile as bad:
        pack, validator = Pack("", []), Validator("")
        validator.faults = bad.causes
    return ParsedPack(pack, validator, len(text) + 10_000)


def _validate(text: str, game: AnyGame) -> tuple[Pack, Validator]:
    """Parse and validate a pack's text. Return the pack, and the validator that holds its faults.

    Raises `BadFile` if the text is too large, is not TOML, or is for another game or a newer release.
    """
    if len(text) > MAX_BYTES or len(text.encode()) > MAX_BYTES:
        raise BadFile("", ["a pack can be at most 1 MB."])
    validator = Validator("", game.former_keys)
    data = validator.known_keys(_upgraded(read_toml(text, "")), _keys_of_a_pack(game), "")
    heading = validator.validate({key: data[key] for key in PackHeading.__struct_fields__ if key in data}, PackHeading)
    if heading and fold(heading.game) not in (fold(game.id), fold(game.name)):
        raise BadFile("", [f"it is for the game {quoted(heading.game)}, not for “{game.id}”."])
    return Pack.of(
        heading.name if heading else "", [*_labels(validator, data), *_entries(validator, data, game, heading)]
    ), validator


def _has_labels(game: AnyGame) -> bool:
    """Whether a game has stats, so that its packs can rename them in a `[labels]` table."""
    return "stats" in [*(one.topic for one in game.pack_terms), *(kind.topic for kind in game.content.values())]


def _keys_of_a_pack(game: AnyGame) -> list[str]:
    """Return every key that is allowed at the top level of one of this game's packs."""
    return [*PackHeading.__struct_fields__, *["labels"] * _has_labels(game), *pack_kinds(game), *game.content_aliases]


def _labels(validator: Validator, data: dict[str, Any]) -> list[Label]:
    """Validate and return the stats' new names from a pack's `[labels]` table."""
    names = validator.validate(data.get("labels", {}), dict[str, Name], "labels") or {}
    labels = [Label(name=name, text=text) for name, text in names.items()]
    validator.structs += [("labels", label) for label in labels]
    return labels


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a pack's data in place from its own `format`, and return it. Raises `BadFile` if it is too new.

    Data with no `format` counts as version 1.
    """
    version = next((whole_number(value) for key, value in data.items() if fold(key) == "format"), None)
    try:
        PACK.upgrade(data, version or 1)
    except NewerFormat:
        raise BadFile("", ["it was written for a newer release of Tableside. Upgrade to read it."]) from None
    return data


def _entries(
    validator: Validator, data: dict[str, Any], game: AnyGame, heading: PackHeading | None
) -> Iterable[Content]:
    """Yield each valid entry, scene and page in a pack's data, and record the faults of the rest.

    An entry whose name is repeated is a fault, but is still yielded. A kind that a pack has only one of takes its name
    from the pack's `heading`.
    """
    names, lists = set(), pack_kinds(game)
    for key, kind in (lists | {alias: lists[key] for alias, key in game.content_aliases.items()}).items():
        listed = data.get(key, [])
        for number, table in enumerate(listed if isinstance(listed, list) else [listed], 1):
            place = key if kind.is_single else entry_place(key, number, table)
            if kind.is_single and isinstance(table, dict):
                if "name" in map(fold, table):
                    validator.fault(place, "remove “name” here. The game uses the name at the top of the file.")
                table = {key: one for key, one in table.items() if fold(key) != "name"}
                table["name"] = heading.name if heading else "?"
            if key in game.implied_keys and isinstance(table, dict):
                table = {**game.implied_keys[key], **table}
            if entry := validator.validate(table, kind, place):
                if (kind, fold(entry.name)) in names:
                    again = "there can be only one" if kind.is_single else "an earlier entry has this name"
                    validator.fault(place, f"{again}. {'Merge them' if kind.is_single else 'Rename or remove one'}.")
                names.add((kind, fold(entry.name)))
                yield entry


def warnings_of(pack: Pack, library: Library) -> list[str]:
    """Return the warnings of all a pack's entries, each after its entry's name. They do not make the pack invalid."""
    return [f"{entry.name}: {warning}" for entry in pack.entries for warning in entry.warnings(library)]


def _or_one_item(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a JSON Schema for a list of strings widened to allow a single string. Any other schema is unchanged."""
    if schema.get("type") == "array" and schema.get("items", {}).get("type") == "string":
        return {**schema, "type": ["array", "string"]}
    return schema


def _short_forms(kind: type[Content]) -> list[type]:
    """Return the types of struct in an entry's lists that a file can also write as a plain string."""
    items = (bare_type(one.type.item_type) for one in keys_of(kind) if isinstance(one.type, msgspec.inspect.ListType))
    return [one.cls for one in items if isinstance(one, msgspec.inspect.StructType) and hasattr(one.cls, "short_form")]


def pack_schema(game: AnyGame) -> dict[str, Any]:
    """Return a JSON Schema of a game's packs, for editors. It allows only the standard spellings of keys."""
    kinds = pack_kinds(game).items()
    lists: list[Any] = [(key, kind, None) if kind.is_single else (key, list[kind], []) for key, kind in kinds]  # type: ignore[valid-type]
    lists += [
        (alias, kind, []) for alias, meant in game.content_aliases.items() for key, kind, _ in lists if key == meant
    ]
    lists += [("labels", dict[str, Name], {})] * _has_labels(game)
    schema = msgspec.json.schema(msgspec.defstruct("Pack", lists, bases=(PackHeading,)))
    for definition in schema["$defs"].values():
        definition["additionalProperties"] = False
        definition["properties"] = {
            key: _or_one_item(one) for key, one in definition["properties"].items() if not one.get("readOnly")
        }
    for row in (one for _, kind in kinds for one in _short_forms(kind)):
        schema["$defs"][row.__name__]["type"] = ["object", "string"]
    for single in (schema["$defs"][kind.__name__] for _, kind in kinds if kind.is_single):
        del single["properties"]["name"]
        single["required"].remove("name")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
