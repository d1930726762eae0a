"""Writing the type, the limits and the default of each pack key into the manual, from the key's definition.

    python -m tests.manual.key_tables

A comment such as `<!-- keys: 2d6 wound_tables.wounds -->` says whose keys the table below it lists. People write each
row's meaning and example, and this fills in the rest. It adds an empty row for a new key.
"""

import re
from functools import cache
from pathlib import Path

from msgspec import Struct, inspect

from tableside.content.packs import PackHeading, pack_kinds
from tableside.content.writing import toml_value
from tableside.engine import limits
from tableside.engine.keys import bare_type, keys_of
from tableside.games import registry
from tableside.kit.homebrew.trait_types import RULE_KEYS, RuleSource
from tableside.web.manual import anchor

DOCS = Path(__file__).parents[2] / "docs"
PAGES = sorted(DOCS.glob("keys*.md"))
TABLE = re.compile(
    r"^#+ (?P<title>.*)\n(?:(?!#|<!-- keys).*\n)*(?P<comment><!-- keys: (?P<paths>.*) -->\n\n)(?P<rows>(?:\|.*\n)*)",
    re.MULTILINE,
)
HEADER = "| Key | Meaning | Type and limits | Default | Example |\n|---|---|---|---|---|\n"
# The file reader's limits for a key that has none of its own.
LEAST, MOST, MOST_ITEMS = -99, 99, 100


def struct_in(key):
    """Return the struct type that a key holds, alone or in a list, or None."""
    kind = bare_type(key.type.item_type) if isinstance(key.type, inspect.ListType) else key.type
    return kind.cls if isinstance(kind, inspect.StructType) else None


def kind_at(path):
    """Return the type that a path such as "2d6 wound_tables.wounds" names."""
    if path in (special := {"the top of a pack": PackHeading, "any entry that gives rules": RuleSource}):
        return special[path]
    game, names = path.split()
    first, *inner = names.split(".")
    kind = pack_kinds(registry.game(game))[first]
    for name in inner:
        kind = struct_in(next(key for key in keys_of(kind) if key.name == name))
    return kind


def file_keys(kind):
    """Return the keys that a file can give this kind of entry. A game's `[rules]` take their name from the pack."""
    left_out = ["name"] if getattr(kind, "is_single", False) or kind is RuleSource else []
    return [key for key in keys_of(kind) if key.use != "derived" and key.name not in left_out]


def shared_keys(kind):
    """Return the names of the keys that the manual lists only once, for every entry that gives rules."""
    is_shared = issubclass(kind, RuleSource) and kind is not RuleSource
    return [key.name for key in file_keys(kind) if is_shared and key.name in RULE_KEYS]


def tables():
    """Yield the page and the match of each table of keys in the manual."""
    return ((page, table) for page in PAGES for table in TABLE.finditer(page.read_text(encoding="utf-8")))


@cache
def links():
    """Return a Markdown link to the section for each documented type."""
    return {
        kind_at(path): f"[{table['title'].lower()}]({page.name}#{anchor(table['title'])})"
        for page, table in tables()
        for path in table["paths"].split(", ")
    }


def written_cells(table):
    """Return the meaning and the example in each row of a table, by key."""
    rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in table["rows"].splitlines())
    return {cells[0].strip("`"): (cells[1], cells[-1]) for cells in rows if re.fullmatch(r"`\w+`", cells[0])}


def _count(least, most):
    return f"exactly {most}" if least == most else f"{least} to {most:,}" if least else f"up to {most:,}"


def type_in_words(kind):
    match kind := bare_type(kind):
        case inspect.UnionType() if not bare_type(kind.types[1]).min_length:
            return f"a number, or {type_in_words(kind.types[1])}"
        case inspect.UnionType():
            return f"{type_in_words(kind.types[0])}, or a [formula](keys.md#formulas)"
        case inspect.IntType():
            return f"a number from {LEAST if kind.ge is None else kind.ge} to {MOST if kind.le is None else kind.le}"
        case inspect.StrType():
            return f"text, up to {kind.max_length or limits.NOTES:,} characters"
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType() if len(kind.values) > 20:
            return f"one of the {len(kind.values)} names in the [schema](packs.md#check-a-pack)"
        case inspect.LiteralType():
            return "one of " + ", ".join(f"`{value}`" for value in kind.values)
        case inspect.StructType():
            return links().get(kind.cls, kind.cls.__name__)
        case inspect.ListType():
            item, count = bare_type(kind.item_type), _count(kind.min_length, kind.max_length or MOST_ITEMS)
            is_name = isinstance(item, inspect.StrType) and item.max_length == limits.NAME
            if is_name or isinstance(item, inspect.StructType):
                return f"a list of {count} {'names' if is_name else type_in_words(item)}"
            return f"a list of {count}, each {type_in_words(item)}"
        case inspect.DictType():
            return f"names, each with {type_in_words(kind.value_type)}"
    raise TypeError(f"The manual has no words for {kind}.")


def default_in_words(key):
    if key.required:
        return "required"
    is_empty = key.default in (None, "", [], {}) or isinstance(key.default, Struct)
    return "none" if is_empty else f"`{toml_value(key.default)}`"


def _rows(table):
    """Return a table's rows as they should be. If it is for several types, it says where they differ."""
    paths, written = table["paths"].split(", "), written_cells(table)
    keys = {path.split()[-1]: {key.name: key for key in file_keys(kind_at(path))} for path in paths}
    shared = shared_keys(kind_at(paths[0]))

    def cell(describe, key):
        words = {name: describe(own[key]) if key in own else "not allowed" for name, own in keys.items()}
        first, *_ = words.values()
        return "; ".join([first, *(f"in `{name}`, {one}" for name, one in words.items() if one != first)])

    rows = HEADER
    for key in dict.fromkeys(key for own in keys.values() for key in own if key not in shared):
        meaning, example = written.get(key, ("", ""))
        kind, default = cell(lambda one: type_in_words(one.type), key), cell(default_in_words, key)
        rows += f"| `{key}` | {meaning} | {kind} | {default} | {example} |\n"
    if shared:
        rows += f"| More | The {links()[RuleSource]}: {', '.join(f'`{key}`' for key in shared)}. | | | |\n"
    return rows


def updated(page):
    """Return a page's text with its tables of keys brought up to date."""
    text = page.read_text(encoding="utf-8")
    return TABLE.sub(lambda table: text[table.start() : table.end("comment")] + _rows(table), text)


if __name__ == "__main__":
    for one in PAGES:
        one.write_text(updated(one), encoding="utf-8", newline="\n")
