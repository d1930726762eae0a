"""The optional parts of an entry's form in the workshop: which of them are on it, and which can be added.

Each struct has a field called `with`, which lists its optional keys and rows that are on the form, such as
`["cost.1", "results.2"]`. The keys of its `Effects` are listed there too, such as "you.harm".
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, inspect

from tableside.engine.keys import Key, bare_type, keys_of
from tableside.kit.homebrew.effect_types import Effects

# A row that changes a counter can say what it starts as, such as "you.change.1 up Omens".
_ROW = re.compile(r"([\w.]+)\.([1-9][0-9]{0,3})(?: (up|down) (.+))?")
_WHOM = {"you": "To you", "target": "To the target", "targets": "To several targets", "party": "To each hero"}


class Option(NamedTuple):
    """One choice in a field."""

    id: str
    name: str


class Part(NamedTuple):
    """An optional key or one of its rows. `id` is its item in `with`, and a row has a `number` that counts from 1."""

    id: str
    key: Key
    number: int = 0
    # The name and the amount that a new row of `change` starts with.
    start: tuple[str, int] | None = None


def has_rows(key: Key) -> bool:
    """Whether a key is edited as rows that can be added and removed: a list of structs, or a table of names."""
    inner = bare_type(key.type.item_type) if isinstance(key.type, inspect.ListType) else None
    is_table = isinstance(key.type, inspect.DictType) and not key.extra.get("every")
    return is_table or isinstance(inner, inspect.StructType)


def rows_of(value: Any) -> list[Any]:
    """Return a key's value as a list of rows: a dict's (name, value) pairs, a list's items, or nothing for None."""
    return list(value.items()) if isinstance(value, dict) else list(value or ())


def holds_effects(key: Key) -> bool:
    """Whether a key's value is `Effects`."""
    return isinstance(key.type, inspect.StructType) and key.type.cls is Effects


def flat_keys(kind: type[Struct]) -> Iterator[Key]:
    """Yield the keys that can be written in a struct. One that holds `Effects` gives way to keys such as "you.harm".

    Each of those is in the menu of the key that holds it, and has that key in its `extra` as `within`.
    """
    for key in (one for one in keys_of(kind) if one.use != "derived"):
        if not holds_effects(key):
            yield key
            continue
        for inner in (one for one in keys_of(Effects) if one.use != "derived"):
            extra = inner.extra | {"menu": _WHOM.get(key.name, key.label), "within": key}
            extra |= {"after": f"{key.name}.{extra['after']}"} if "after" in extra else {}
            yield inner._replace(name=f"{key.name}.{inner.name}", extra=extra)


def parts_on_form(
    optional: Mapping[str, Key], current: Mapping[str, Any], given: object, sent: Iterable[str]
) -> list[Part]:
    """Return the optional keys and rows that are on the form. Unknown ones are dropped.

    They are those in the struct's `with` argument, if that is `given`. Otherwise they are those that have a value in
    `current`, or whose fields' names are among those `sent`. A required list then has at least one row.
    """
    if isinstance(given, list):
        ids = list(map(str, given))
    else:
        ids = []
        for name, key in optional.items():
            if has_rows(key):
                ids += [f"{name}.{at + 1}" for at in range(len(rows_of(current[name])) or key.required)]
            elif current[name] != key.default:
                ids.append(name)
        ids += [".".join(name.split(".")[:count]) for name in sent for count in (1, 2, 3)]
    parts: dict[tuple[str, int], Part] = {}
    for id in ids:
        row = _ROW.fullmatch(id)
        if (found := optional.get(row[1] if row else id)) and has_rows(found) == bool(row):
            start = (row[4], 1 if row[3] == "up" else -1) if row and row[3] else None
            part = Part(id, found, int(row[2]) if row else 0, start)
            parts.setdefault((found.name, part.number), part)
    return list(parts.values())


def next_number(taken: Iterable[int], sent: Iterable[str]) -> int:
    """Return a number for a new row, above those `taken` and any that starts one of the argument names in `sent`.

    Numbers are not reused, because the page keeps the text of removed rows.
    """
    numbers = (name.partition(".")[0] for name in sent)
    return max([0, *taken, *(int(one) for one in numbers if re.fullmatch("[0-9]{1,3}", one))]) + 1


def counter_steps(key: Key, number: int, counters: Sequence[Option]) -> list[Option]:
    """Return a "+1" and a "−1" choice for each counter. Each adds row `number` of `change`, already filled in."""
    steps = (("up", "+1"), ("down", "−1"))
    return [Option(f"{key.name}.{number} {way} {one.id}", f"{by} {one.name}") for one in counters for way, by in steps]
