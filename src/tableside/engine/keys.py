"""Metadata on the keys of pack entries: their labels, and which other entries they refer to.

The pack check, renaming and the workshop's forms are all derived from it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import NODEFAULT, Meta, Struct, inspect, structs

S = TypeVar("S", bound=Struct)
Topics = tuple[str, ...]
Use = Literal["usual", "rare", "derived"]
"""A `rare` key is folded away in the workshop. A `derived` key is worked out by the library, and is never in a file."""

DICE_MENU, LIMITS_MENU, HOLDERS_MENU = "Dice", "Costs and limits", "Who has it"
"""The workshop's menus of rare keys."""

AT_NAME = re.compile(r"@(target\.)?(\w+)", re.IGNORECASE)
"""Matches a name in dice notation, such as `@Grit` or `@target.Armor`."""
IN_BRACES = re.compile(r"\{([^{}\n]{1,100})\}")
"""Matches the name of an entry in a text, such as `{Trinkets}`."""
GEAR = "gear"
"""The topic of gear. As the last of a key's topics, it is tried only if the name means nothing else in any way."""
NAMED_IN_AMOUNTS: Topics = ("stats", "values", "counters", "traits", GEAR)


def key(label: str = "", help: str = "", *, of: str | Topics = (), use: Use = "usual", **more: object) -> Meta:
    """Return the `Meta` that describes a key of a pack entry.

    If the key's text, items or dict keys are the names of other entries, `of` gives those entries' topics. If its
    text can name entries in braces, `in_braces` gives their topic.

    In `more`, `amount` marks a key that holds dice notation, and `feature` names a `Feature` that the game must have.
    The other options are for the workshop. `one` is the word for one item. `options`, `suggest` and `none` label its
    choices. `worded` uses the game's own label. `first`, `last`, `after`, `section` and `menu` place it. `repeats`
    allows a name twice. `every` shows a box for each entry that it could name. `new` offers to write the named entry on
    the spot, with the `ticked` boxes ticked. In a table of names, `value` is the label and starting text of a value.
    `fits` is a function that says whether to offer an entry.
    """
    given = {"label": label, "of": (of,) if isinstance(of, str) else of, "use": use, **more}
    extra = {name: value for name, value in given.items() if value and value != "usual"}
    return Meta(
        description=help or None, extra=extra, extra_json_schema={"readOnly": True} if use == "derived" else None
    )


def written_length(most: int) -> Meta:
    """Return a `Meta` that limits a text's length as it is written in a pack, but not as it is stored in play.

    An amount can grow after it is written, when a name in it is renamed or is replaced by a value.
    """
    return Meta(extra_json_schema={"maxLength": most})


class Key(NamedTuple):
    """One key of a struct type. `type` leaves out any metadata, and the None of an optional key."""

    name: str
    type: inspect.Type
    default: Any
    required: bool
    help: str
    extra: dict[str, Any]

    @property
    def label(self) -> str:
        """Its label in the workshop."""
        return str(self.extra.get("label") or self.name.replace("_", " ").capitalize())

    @property
    def use(self) -> str:
        """Whether the key is "usual", "rare" (folded away in the workshop) or "derived" (never written in a file)."""
        return str(self.extra.get("use", "usual"))

    @property
    def of(self) -> Topics:
        """The topics of the entries that it refers to."""
        return tuple(self.extra.get("of", ()))


def bare_type(kind: inspect.Type) -> inspect.Type:
    """Strip a type of its metadata, and of the None that makes it optional.

    A limit from `written_length` is kept, as the type's `max_length`.
    """
    if isinstance(kind, inspect.Metadata):
        most = (kind.extra_json_schema or {}).get("maxLength")
        return structs.replace(kind.type, max_length=most) if most else bare_type(kind.type)
    if isinstance(kind, inspect.UnionType) and kind.includes_none and len(kind.types) == 2:
        return bare_type(kind.types[0])
    return kind


@cache
def keys_of(kind: type[Struct]) -> list[Key]:
    """Return every key of a struct type, in order."""
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    found = []
    for one in info.fields:
        marks = one.type if isinstance(one.type, inspect.Metadata) else inspect.Metadata(one.type)
        schema = marks.extra_json_schema or {}
        help, extra = schema.get("description", ""), {"label": schema.get("title"), **(marks.extra or {})}
        default = one.default if one.default_factory is NODEFAULT else one.default_factory()
        found.append(Key(one.name, bare_type(one.type), default, one.required, help, extra))
    return found


def _holds_structs(kind: inspect.Type) -> bool:
    """Whether a type is a struct or a list of structs."""
    return isinstance(bare_type(kind.item_type) if isinstance(kind, inspect.ListType) else kind, inspect.StructType)


@cache
def _referring_keys(kind: type[Struct]) -> list[Key]:
    """Return the keys that can hold an entry's name, directly or in a nested struct, leaving out derived keys."""
    keys = (one for one in keys_of(kind) if one.use != "derived")
    return [one for one in keys if one.of or {"amount", "in_braces"} & one.extra.keys() or _holds_structs(one.type)]


@cache
def _nesting_keys(kind: type[Struct]) -> list[str]:
    """Return the names of the keys that hold a struct or a list of structs, leaving out derived keys."""
    return [one.name for one in _referring_keys(kind) if _holds_structs(one.type)]


def _items_of(value: Any) -> list[Any]:
    """Return a list's items, a dict's keys, or else a list of just the value. An empty or false value gives nothing."""
    return list(value) if isinstance(value, list | dict) else [value] if value else []


def names_in(thing: Struct) -> Iterator[tuple[Key, Topics, str]]:
    """Yield the key, the possible topics and the name for each entry that a struct refers to.

    This includes each @name in its dice notation, and each name in braces. Nested structs and derived keys are skipped.
    """
    for one in _referring_keys(type(thing)):
        value = getattr(thing, one.name)
        if one.of:
            yield from ((one, one.of, name) for name in _items_of(value))
        if topic := one.extra.get("in_braces"):
            yield from ((one, (topic,), name) for name in IN_BRACES.findall(value))
        if one.extra.get("amount"):
            amounts = (str(amount) for amount in (value.values() if isinstance(value, dict) else [value]))
            yield from ((one, NAMED_IN_AMOUNTS, found[2]) for text in amounts for found in AT_NAME.finditer(text))


def within(thing: Struct) -> Iterator[Struct]:
    """Yield a struct, and every struct that is nested in it, except under derived keys."""
    yield thing
    for name in _nesting_keys(type(thing)):
        for inner in _items_of(getattr(thing, name)):
            yield from within(inner)


def amounts_in(thing: Struct) -> Iterator[str]:
    """Yield the text of every amount and condition in a struct, at any depth. Plain numbers are left out."""
    for inner in within(thing):
        for one in _referring_keys(type(inner)):
            if one.extra.get("amount") and (value := getattr(inner, one.name)):
                values = value.values() if isinstance(value, dict) else [value]
                yield from (text for text in values if isinstance(text, str))


def with_names_replaced(thing: S, spell: Callable[[Topics, str], str]) -> S:
    """Return a struct with every entry name in it replaced by `spell(topics, name)`, at any depth.

    The original is not changed, and is returned as it is if no name differs.
    """

    def respelt(at: re.Match[str]) -> str:
        return f"@{at[1] or ''}{at_name(spell(NAMED_IN_AMOUNTS, at[2]))}"

    return _rewritten(thing, spell, lambda amount: AT_NAME.sub(respelt, amount))


def with_amounts_rewritten(thing: S, rewrite: Callable[[str], str]) -> S:
    """Return a struct in which the text of every amount and condition is replaced by `rewrite(text)`, at any depth."""
    return _rewritten(thing, lambda topics, name: name, rewrite)


def _rewritten(thing: S, spell: Callable[[Topics, str], str], rewrite: Callable[[str], str]) -> S:
    """Return a struct in which `spell` has replaced each entry's name, and `rewrite` the text of each amount."""

    def in_amount(one: Key, amount: Any) -> Any:
        """Return a value rewritten if it is text under an `amount` key, or else unchanged."""
        return rewrite(amount) if isinstance(amount, str) and one.extra.get("amount") else amount

    def item(one: Key, value: Any) -> Any:
        """Return one value, list item or dict key of the key `one`, with its names and amounts rewritten."""
        if isinstance(value, Struct):
            return _rewritten(value, spell, rewrite)
        if topic := one.extra.get("in_braces"):
            return IN_BRACES.sub(lambda found: f"{{{spell((topic,), found[1])}}}", value)
        return spell(one.of, value) if one.of else in_amount(one, value)

    changes = {}
    for one in _referring_keys(type(thing)):
        if old := getattr(thing, one.name):
            if isinstance(old, dict):
                new: Any = {item(one, name): in_amount(one, value) for name, value in old.items()}
            else:
                new = [item(one, value) for value in old] if isinstance(old, list) else item(one, old)
            if new != old:
                changes[one.name] = new
    return structs.replace(thing, **changes) if changes else thing


def at_name(name: str) -> str:
    """Return a name as it is written after an @, such as "Dreamers_Bell" for "Dreamer's Bell"."""
    return re.sub(r"\W", "", re.sub(r"[\s-]+", "_", name))


def said(thing: Struct) -> dict[str, Any]:
    """Return a struct's keys and values, without those that have their defaults and without derived keys.

    Nested structs are not converted.
    """
    values = ((one, getattr(thing, one.name)) for one in keys_of(type(thing)) if one.use != "derived")
    return {one.name: value for one, value in values if value != one.default}
