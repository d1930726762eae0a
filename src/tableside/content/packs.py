"""Content packs. The built-in content is read by the same code as a GM's own."""

import threading
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import msgspec
import tomli_w
from cachetools import LRUCache, cached

from tableside.content.adventures import ADVENTURE, Page, Scene
from tableside.content.files import MAX_BYTES, BadFile, read_toml
from tableside.content.validation import Validator, entry_place
from tableside.engine.errors import NewerFormat
from tableside.engine.formats import Versions, only_new_fields
from tableside.engine.game import AnyGame
from tableside.engine.keys import keys_of, said
from tableside.engine.layers import Layer
from tableside.engine.library import Content, Label, Library, Name
from tableside.engine.text import fold, quoted, whole_number

PACK = Versions("pack", [only_new_fields, only_new_fields])
# Room for two tables that each have as many packs as they can.
_CACHED_CHARACTERS = 42_000_000


class Pack(msgspec.Struct):
    """A pack's name and its entries. Its pages and scenes are apart, since they are no part of a library."""

    name: str
    entries: list[Content]
    pages: list[Page] = []
    scenes: list[Scene] = []

    @classmethod
    def of(cls, name: str, things: list[Content]) -> "Pack":
        """A pack of some entries, pages and scenes."""
        pages, scenes = (
            [one for one in things if isinstance(one, Page)],
            [one for one in things if isinstance(one, Scene)],
        )
        return cls(name, [one for one in things if not isinstance(one, Page | Scene)], pages, scenes)

    def everything(self) -> list[Content]:
        """Its entries, scenes and pages."""
        return [*self.entries, *self.scenes, *self.pages]


def lists_of(game: AnyGame) -> dict[str, type[Content]]:
    """The kinds of thing in a game's packs, by their TOML names. A name that the game has taken stays the game's."""
    return {**game.content, **{key: kind for key, kind in ADVENTURE.items() if key not in game.content}}


class _Heading(msgspec.Struct):
    game: str
    name: Name
    format: int = 1


def game_named_in(data: dict[str, Any], file: str) -> str:
    """The value of a parsed file's `game` key. Raises `BadFile` if it has none."""
    for key, value in data.items():
        if fold(key) == "game" and isinstance(value, str):
            return value
    raise BadFile(file, ['say at the top which game it is for, as in game = "2d6".'])


class ParsedPack:
    """All that could be read of a pack's text. A table plays with that much, so no fault in a pack stops it."""

    def __init__(self, pack: Pack, validator: Validator, size: int) -> None:
        self.pack = pack
        self.layer = Layer(pack.entries)
        # Why some or all of it could not be read.
        self.unreadable = validator.faults
        self.size = size
        self._shaper = validator

    def faults(self, library: Library) -> list[str]:
        """All that is wrong with it as a part of a library."""
        return self.unreadable + library.remembered(self.layer, "faults", self._shaper.check)


def read_pack(text: str, file: str, game: AnyGame, library: Library) -> Pack:
    """A pack that is sound when added to a library. Otherwise raises `BadFile` with all its faults."""
    parsed = parse_pack(text, game)
    if faults := parsed.faults(Library(layers=[*library.layers, parsed.layer])):
        raise BadFile(file, faults)
    return parsed.pack


@cached(LRUCache(_CACHED_CHARACTERS, attrgetter("size")), lock=threading.Lock())
def parse_pack(text: str, game: AnyGame) -> ParsedPack:
    """Read as much of a pack as can be read. This is the slow part, so the result is kept, and must not be changed."""
    try:
        pack, validator = _shape(text, game)
    except BadFile as bad:
        pack, validator = Pack("", []), Validator("")
        validator.faults = bad.causes
    return ParsedPack(pack, validator, len(text) + 10_000)


def _shape(text: str, game: AnyGame) -> tuple[Pack, Validator]:
    if len(text) > MAX_BYTES or len(text.encode()) > MAX_BYTES:
        raise BadFile("", ["a pack can be at most 1 MB."])
    validator = Validator("", game.former_keys)
    data = validator.known_keys(_upgraded(read_toml(text, "")), _keys_of_a_pack(game), "")
    heading = validator.validate({key: data[key] for key in _Heading.__struct_fields__ if key in data}, _Heading)
    if heading and fold(heading.game) not in (fold(game.id), fold(game.name)):
        raise BadFile("", [f"it is for the game {quoted(heading.game)}, not for “{game.id}”."])
    return Pack.of(
        heading.name if heading else "", [*_labels(validator, data), *_entries(validator, data, game, heading)]
    ), validator


def _has_labels(game: AnyGame) -> bool:
    return "stats" in [*(one.topic for one in game.pack_terms), *(kind.topic for kind in game.content.values())]


def _keys_of_a_pack(game: AnyGame) -> list[str]:
    return [*_Heading.__struct_fields__, *["labels"] * _has_labels(game), *lists_of(game), *game.content_aliases]


def _labels(validator: Validator, data: dict[str, Any]) -> list[Label]:
    names = validator.validate(data.get("labels", {}), dict[str, Name], "labels") or {}
    labels = [Label(name=name, text=text) for name, text in names.items()]
    validator.shaped += [("labels", label) for label in labels]
    return labels


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    version = next((whole_number(value) for key, value in data.items() if fold(key) == "format"), None)
    try:
        PACK.upgrade(data, version or 1)
    except NewerFormat:
        raise BadFile("", ["it was written for a newer release of Tableside. Upgrade to read it."]) from None
    return data


def _entries(validator: Validator, data: dict[str, Any], game: AnyGame, heading: _Heading | None) -> Iterable[Content]:
    names, lists = set(), lists_of(game)
    for key, kind in (lists | {alias: lists[key] for alias, key in game.content_aliases.items()}).items():
        listed = data.get(key, [])
        for number, table in enumerate(listed if isinstance(listed, list) else [listed], 1):
            place = key if kind.is_single else entry_place(key, number, table)
            if kind.is_single and isinstance(table, dict):
                if "name" in map(fold, table):
                    validator.fault(
                        place, "the game takes the pack’s name, from the top of the file. Leave this one out."
                    )
                table = {key: one for key, one in table.items() if fold(key) != "name"}
                table["name"] = heading.name if heading else "?"
            if entry := validator.validate(table, kind, place):
                if (kind, fold(entry.name)) in names:
                    again = "there can be only one" if kind.is_single else "an earlier entry has this name"
                    validator.fault(place, f"{again}. {'Merge them' if kind.is_single else 'Rename or remove one'}.")
                names.add((kind, fold(entry.name)))
                yield entry


def warnings_of(pack: Pack, library: Library) -> list[str]:
    """Where a pack's entries go past what their game would allow a player, each after its entry's name."""
    return [f"{entry.name}: {warning}" for entry in pack.entries for warning in entry.warnings(library)]


def in_full(thing: Any) -> Any:
    """An entry as plain data, with every key that a file can have."""
    if isinstance(thing, msgspec.Struct):
        return {one.name: in_full(getattr(thing, one.name)) for one in keys_of(type(thing)) if one.use != "derived"}
    return list(map(in_full, thing)) if isinstance(thing, list) else thing


def write_pack(pack: Pack, game: AnyGame) -> str:
    """A pack as TOML that `read_pack` takes, leaving out keys at their defaults."""
    chunks = [tomli_w.dumps(said(_Heading(game.id, pack.name, PACK.version)))]
    if labels := {one.name: one.text for one in pack.entries if isinstance(one, Label)}:
        chunks.append(tomli_w.dumps({"labels": labels}))
    for key, kind in lists_of(game).items():
        chunks += [write_entry(key, entry) for entry in pack.everything() if type(entry) is kind]
    return "\n".join(chunks)


def written_keys(entry: Content) -> dict[str, Any]:
    """An entry's keys and values as a file has them. One that bears the pack's own name does not repeat it."""
    return {name: one for name, one in said(entry).items() if not (entry.is_single and name == "name")}


def write_entry(key: str, entry: Content) -> str:
    """One entry as TOML, under the heading of its list."""
    pairs = "".join(f"{name} = {laid_out(value)}\n" for name, value in written_keys(entry).items())
    return f"[{key}]\n{pairs}" if entry.is_single else f"[[{key}]]\n{pairs}"


def starter_pack(game: AnyGame, library: Library) -> str:
    """A pack with one entry of each kind, commented out so that none replaces a built-in one by accident."""
    samples = [found[0] for kind in game.content.values() if (found := library.all(kind))]
    foes, loot = ([one.name for one in library.props(prop).values()][:1] for prop in ("foe", "loot"))
    scene = Scene(name="The cellar", text="Words to read out.", notes="Yours alone.", foes=foes * 2, loot=loot)
    page = Page(name="Old Marta", text="What everyone knows.", gm_text="What only you know.")
    heading, _, entries = write_pack(Pack("My pack", samples, [page], [scene]), game).partition("\n\n")
    advice = "# Take the # off an entry, and change it. One with the name of a built-in entry replaces that entry."
    return f"{heading}\n\n{advice}\n\n" + "".join(f"# {line}\n" if line else "\n" for line in entries.splitlines())


def laid_out(value: Any) -> str:
    """A key's value: paragraphs as they are, and several rows one to a line."""
    if isinstance(value, str):
        return tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v = ").strip()
    if isinstance(value, list) and len(value) > 1 and isinstance(value[0], msgspec.Struct):
        return "[\n" + "".join(f"    {_inline(one)},\n" for one in value) + "]"
    return _inline(value)


def _inline(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, msgspec.Struct):
        value = said(value)
    if isinstance(value, dict):
        return (
            "{ "
            + ", ".join(
                f"{key if key.isascii() and key.isidentifier() else _inline(key)} = {_inline(one)}"
                for key, one in value.items()
            )
            + " }"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()


def _or_one_item(schema: dict[str, Any]) -> dict[str, Any]:
    """Let one name stand for a list of one, as the manual and the starters write it."""
    if schema.get("type") == "array" and schema.get("items", {}).get("type") == "string":
        return {**schema, "type": ["array", "string"]}
    return schema


def pack_schema(game: AnyGame) -> dict[str, Any]:
    """A JSON Schema for editors. It describes the tidy spelling; the reader forgives more."""
    kinds = lists_of(game).items()
    lists: list[Any] = [(key, kind, None) if kind.is_single else (key, list[kind], []) for key, kind in kinds]  # type: ignore[valid-type]
    lists += [
        (alias, kind, []) for alias, meant in game.content_aliases.items() for key, kind, _ in lists if key == meant
    ]
    lists += [("labels", dict[str, Name], {})] * _has_labels(game)
    schema = msgspec.json.schema(msgspec.defstruct("Pack", lists, bases=(_Heading,)))
    for definition in schema["$defs"].values():
        definition["additionalProperties"] = False
        definition["properties"] = {
            key: _or_one_item(one) for key, one in definition["properties"].items() if not one.get("readOnly")
        }
    for single in (schema["$defs"][kind.__name__] for _, kind in kinds if kind.is_single):
        del single["properties"]["name"]
        single["required"].remove("name")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
