"""Every stored shape, spelt out field by field, so that a test can tell when one has changed."""

from functools import reduce
from operator import or_
from typing import get_origin

from msgspec import inspect

from tableside.content import character_files, packs
from tableside.discord import records as discord_records
from tableside.engine.audience import Audience
from tableside.engine.log import ENTRY, Entry
from tableside.games import registry
from tableside.tables import meta
from tableside.tables.imports import records as imports
from tableside.tables.packs import pack_history
from tableside.tables.people.types import PERSON, Person
from tableside.tables.prep import pages, scenes
from tableside.tables.story import unread
from tableside.tables.threads import threads
from tableside.tables.transfer import exporting, records


def spelt_out(kind, path="", within=()):
    """A line for each place in a JSON document, with what it can hold. Names of classes play no part."""
    match kind:
        case inspect.Metadata():
            yield from spelt_out(kind.type, path, within)
        case inspect.CustomType(cls=cls) if cls is Audience:
            yield from spelt_out(inspect.type_info(list[str] | None), path, within)
        case inspect.StructType() if kind.cls in within:
            yield f"{path}: as above"
        case inspect.StructType():
            path += f"<{kind.tag}>" if kind.tag else ""
            yield f"{path}: object"
            for field in kind.fields:
                yield from spelt_out(field.type, f"{path}.{field.encode_name}", (*within, kind.cls))
        case inspect.UnionType():
            for one in kind.types:
                yield from spelt_out(one, path, within)
        case inspect.CollectionType():
            yield from spelt_out(kind.item_type, f"{path}[]", within)
        case inspect.TupleType():
            for at, one in enumerate(kind.item_types):
                yield from spelt_out(one, f"{path}[{at}]", within)
        case inspect.DictType():
            yield from spelt_out(kind.value_type, f"{path}{{}}", within)
        case inspect.LiteralType():
            yield from (f"{path}: {value!r}" for value in kind.values)
        case _:
            yield f"{path}: {type(kind).__name__.removesuffix('Type').lower()}"


def defaults(kind, path="", within=()):
    """A line for each default that is left out of a document, and so is part of what the document means."""
    if isinstance(kind, inspect.StructType) and kind.cls not in within:
        for field in kind.fields:
            place = f"{path}{f'<{kind.tag}>' if kind.tag else ''}.{field.encode_name}"
            if (
                (get_origin(kind.cls) or kind.cls).__struct_config__.omit_defaults
                and isinstance(field.default, int | str)
                and field.default
            ):
                yield f"{place} = {field.default!r}"
            yield from defaults(field.type, place, (*within, kind.cls))
    for name in ("type", "item_type", "value_type"):
        if isinstance(inner := getattr(kind, name, None), inspect.Type):
            yield from defaults(inner, path, within)
    for inner in getattr(kind, "types", ()):
        yield from defaults(inner, path, within)


def shapes():
    """Each format's present version, its lines and its defaults, by its name."""
    formats = {
        "desk": (meta.TABLE_META.version, {"": meta.TableMeta}),
        "log entry": (ENTRY.version, {"": Entry}),
        "bookmark": (unread.BOOKMARK.version, {"": unread.Bookmark}),
        "finished thread": (threads.THREAD.version, {"": meta.Thread}),
        "export": (exporting.EXPORT.version, {"": reduce(or_, records.Record.__subclasses__())}),
        "page": (pages.PAGE.version, {"": pages.WikiPage, "version": pages.Version}),
        "prepared scene": (scenes.SCENE.version, {"": scenes.PreparedScene, "titles": scenes.Titles}),
        "list of deleted pages": (pages.DELETED.version, {"": pages.DeletedPages}),
        "list of earlier packs": (pack_history.HISTORY.version, {"": pack_history.History}),
        "import": (imports.IMPORT.version, {"": imports.Import}),
        # These carry no version yet. One that changes must become a `JsonFormat`.
        "Discord record": (1, {"copy": discord_records.Copy, "feed": discord_records.Progress}),
        "person": (PERSON.version, {"": Person}),
        "character file": (character_files.CHARACTER_FILE.version, {"": character_files._File}),
    }
    for game in registry.games():
        formats[f"{game.id} state"] = (game.version, {"": game.state_format.kind})
        formats[f"{game.id} pack"] = (packs.PACK.version, packs.pack_kinds(game))

    def lines(describe, kinds):
        return sorted({line for path, kind in kinds.items() for line in describe(inspect.type_info(kind), path)})

    return {
        name: {"version": version, "lines": lines(spelt_out, kinds), "defaults": lines(defaults, kinds)}
        for name, (version, kinds) in formats.items()
    }
