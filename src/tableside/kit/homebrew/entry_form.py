"""The workshop's form for any kind of pack entry, generated from the annotations on the entry's keys.

Each field is named by the path to its key, such as `results.2.you.harm`. Each struct also has a field called `with`,
which lists the optional keys and rows that are on the form, such as `["cost", "results.1"]`.

New entries can be written inside the entry that refers to them. Their names are still being typed, so other fields
refer to them by a plus sign and their path.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from msgspec import NODEFAULT, Struct, inspect

from tableside.content.validation import Validator
from tableside.engine import limits
from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.fields import Box
from tableside.engine.game import AnyGame
from tableside.engine.keys import Key, Topics, at_name, bare_type, keys_of
from tableside.engine.library import Library
from tableside.engine.pack_lists import singular
from tableside.engine.text import capital, fold, whole_numbers
from tableside.engine.workshop import Written
from tableside.kit.homebrew.amounts import MAX_FORMULA_LENGTH
from tableside.kit.homebrew.effect_types import CORE_EFFECTS, Effects, Result
from tableside.kit.homebrew.entry_previews import usual_bands
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import ANY, RESIST, words_of

MOST_FIELDS = 3000
# How deeply entries can be nested. For example: a playbook, its trait, the trait's move, and a condition that the move
# gives.
MAX_DEPTH = 4
# A list with more rows than this starts with its rows folded.
_MAX_UNFOLDED_ROWS = 3
_ROW = re.compile(r"(\w+)\.([1-9][0-9]{0,3})")


class Option(NamedTuple):
    """One choice in a field."""

    id: str
    name: str


def _has_rows(key: Key) -> bool:
    """Whether a key is edited as rows that can be added and removed: a list of structs, or a table of names."""
    inner = bare_type(key.type.item_type) if isinstance(key.type, inspect.ListType) else None
    is_table = isinstance(key.type, inspect.DictType) and not key.extra.get("every")
    return is_table or isinstance(inner, inspect.StructType)


def _rows_of(value: Any) -> list[Any]:
    """Return a key's value as a list of rows: a dict's (name, value) pairs, a list's items, or nothing for None."""
    return list(value.items()) if isinstance(value, dict) else list(value or ())


class EntryForm:
    """Reads one entry from a form, along with any new entries that are written inside it.

    Every struct that is read is appended to `written`, inner ones first. `pending` is the `written` of an earlier pass
    over the same arguments, which lets the new entries refer to each other.
    """

    def __init__(self, form: BaseForm, game: AnyGame, library: Library, pending: Sequence[Written] | None) -> None:
        self._form, self._library = form, library
        self._kinds = {kind.topic: (singular(key), kind) for key, kind in game.content.items()}
        # When lenient, a choice that no longer exists is dropped. An error there would hide the field that could bring
        # it back.
        self._is_lenient = pending is None or form.mode == "draw"
        self._pending = {f"+{one.prefix}": one.thing for one in pending or () if isinstance(one.thing, Content)}
        self._base: Content | None = None
        self._depth = 0
        self.written: list[Written] = []

    def read(self, kind: type[Content], base: Content | None, name: str) -> Content:
        """Read and return the entry. Its fields start with the values of `base`, or blank, and with the given name."""
        self._base = base
        entry: Content = self._read_struct(kind, base or self._blank(kind, ""), "", name=name)
        return entry

    def _blank(self, kind: type[Struct], prefix: str) -> Struct | None:
        """Return the starting values for a new entry: for a move, the game's usual results, and otherwise None."""
        if issubclass(kind, OwnMove):
            floors = [band.least for band in usual_bands(self._library)] or [1, None]
            if self._form.args.get(f"{prefix}against"):
                floors = [0, None]
            return kind(name="", results=[Result(text="", at_least=least) for least in floors])
        return None

    def _box(
        self, path: str, title: str, parent_field: str = "", value: str = "", *, folded: bool = False
    ) -> AbstractContextManager[None]:
        """Group the fields that are read inside this block in a titled box.

        If the box can be removed, `value` is the item that puts it on the form, in the field named `parent_field`.
        """
        return self._form.layout.box(Box(path, capital(title), parent_field, value, folded))

    def _label(self, key: Key) -> str:
        """Return the label for a key's field, in the game's own words where it has any."""
        if not key.extra.get("worded"):
            return self._library.called(key.label)
        words = words_of(self._library)
        return (
            words.labels[CORE_EFFECTS.index(key.name)]
            if key.name in CORE_EFFECTS
            else capital(getattr(words, key.name))
        )

    def _is_always_there(self, kind: type[Struct], key: Key, prefix: str) -> bool:
        """Whether a key's field is always on the form, instead of being offered under "Add".

        A key that is edited as rows is always under "Add". So are rare keys, structs and the keys of `Effects`, unless
        they are required. A key marked `last`, such as `traits`, goes under "Add" in a nested struct, and in an entry
        that can go in a prepared scene. Every other key is always on the form.
        """
        if _has_rows(key) or kind is Effects or key.use == "rare":
            return key.required and not _has_rows(key)
        if key.extra.get("last"):
            return not (prefix or getattr(kind, "prepared_as", None))
        return key.required or not isinstance(key.type, inspect.StructType)

    def _read_struct(self, kind: type[Struct], base: Struct | None, prefix: str, **start: Any) -> Any:
        """Read the fields of one struct, whose names start with `prefix`, and return the struct.

        The fields start with the values of `base`, or blank if it is None, and `start` overrides those by key. The
        struct is also appended to `written`. Refuses if the form has too many fields.
        """
        form, known = self._form, filter(self._library.supports, keys_of(kind))
        keys = {key.name: key for key in known if key.use in ("usual", "rare")}
        if len(form.fields) > MOST_FIELDS:
            form.refuse(
                "This entry is too large for one form. Save some of its traits or moves separately.", rule="Limits"
            )
        current = {
            name: getattr(base, name, None if key.required else key.default) for name, key in keys.items()
        } | start
        placed = [key for key in keys.values() if not key.extra.get("after")]
        always = [key for key in placed if self._is_always_there(kind, key, prefix)]
        always.sort(
            key=lambda key: (
                key.name != "name" or not key.required,
                not key.extra.get("first"),
                bool(key.extra.get("last")),
            )
        )
        sections = list(dict.fromkeys(["", *(key.extra.get("section", "") for key in always)]))
        optional = {key.name: key for key in placed if key not in always}
        included = self._included(optional, current, prefix)
        # A required list stays empty if all its rows are removed, and the entry's check then says so.
        values: dict[str, Any] = {name: [] for name, key in optional.items() if key.required}

        def read(key: Key) -> None:
            values[key.name] = self._read_key(key, current[key.name], prefix, included)
            for other in (one for one in keys.values() if one.extra.get("after") == key.name):
                if values[key.name] or current[other.name] != other.default or prefix + other.name in form.args:
                    read(other)

        added = [optional[name] for name in dict.fromkeys(one.partition(".")[0] for one in included)]
        for section in sections:
            form.layout.section(section)
            for key in (key for key in always if key.extra.get("section", "") == section):
                read(key)
        form.layout.section("More" if len(sections) > 1 else "")
        for key in added:
            read(key)
        self._offer_optional_keys(optional, current, prefix, included)
        form.layout.section()
        self.written.append(Written(prefix, kind(**values)))
        return self.written[-1].thing

    def _args_under(self, prefix: str) -> list[str]:
        """Return the names of the arguments that start with `prefix`, with the prefix removed."""
        return [name.removeprefix(prefix) for name in self._form.args if name.startswith(prefix)]

    def _included(self, optional: dict[str, Key], current: dict[str, Any], prefix: str) -> list[str]:
        """Return the optional keys and rows that are on the form, such as "cost" and "results.1".

        They come from the struct's `with` argument if it was sent, and otherwise from `_included_by_values`. Unknown
        ones are dropped.
        """
        given = self._form.args.get(f"{prefix}with")
        included = (
            list(map(str, given)) if isinstance(given, list) else self._included_by_values(optional, current, prefix)
        )

        def is_known(one: str) -> bool:
            row = _ROW.fullmatch(one)
            key = optional.get(row[1] if row else one)
            return key is not None and _has_rows(key) == bool(row)

        return [one for one in dict.fromkeys(included) if is_known(one)]

    def _included_by_values(self, optional: dict[str, Key], current: dict[str, Any], prefix: str) -> list[str]:
        """Return the optional keys and rows that have a value in `current` or in the form's arguments.

        A required list gets at least one row. The result can hold duplicates and unknown names, which `_included`
        drops.
        """
        included = []
        for name, key in optional.items():
            if _has_rows(key):
                included += [f"{name}.{at + 1}" for at in range(len(_rows_of(current[name])) or key.required)]
            elif current[name] != key.default:
                included.append(name)
        return included + [".".join(rest.split(".")[:count]) for rest in self._args_under(prefix) for count in (1, 2)]

    def _next_number(self, path: str, taken: Sequence[str], count: int = 0) -> int:
        """Return a number for a new row of the list at `path`.

        It is above `count`, the numbers in `taken`, and every row number in the arguments. Numbers are not reused,
        because the page keeps the text of removed rows.
        """
        numbers = (rest.partition(".")[0] for rest in [*self._args_under(f"{path}."), *taken])
        return max([count, *(int(one) for one in numbers if re.fullmatch("[0-9]{1,3}", one))]) + 1

    def _offer_optional_keys(
        self, optional: dict[str, Key], current: dict[str, Any], prefix: str, included: list[str]
    ) -> None:
        """Add the `with` field, which lists the optional keys and rows that are on the form and offers the others."""
        more: dict[Option, Key] = {}
        for name, key in optional.items():
            rows = [one.partition(".")[2] for one in included if one.startswith(f"{name}.")]
            if not _has_rows(key):
                more |= {} if name in included else {Option(name, self._label(key)): key}
            elif len(rows) < (key.type.max_length or 100):  # type: ignore[attr-defined]
                number = self._next_number(prefix + name, rows, len(_rows_of(current[name])))
                is_table = isinstance(key.type, inspect.DictType)
                label = key.label if is_table else capital(key.extra.get("one", "another"))
                more[Option(f"{name}.{number}", label)] = key
        if optional:
            there = [Option(one, one) for one in included]
            self._form.picks(f"{prefix}with", "Add", [*there, *more], default=there)
            self._form.layout.look("more")
            for choice, key in zip(self._form.fields[-1].choices[len(there) :], more.values(), strict=True):
                choice.rare = key.use == "rare"

    def _read_key(self, key: Key, current: Any, prefix: str, included: list[str]) -> Any:
        """Read and return the value of one key, with the kind of field that suits its type.

        `current` is the value to start with, and `included` lists the struct's optional keys and rows that are on the
        form.
        """
        path, parent_field, kind = prefix + key.name, f"{prefix}with", key.type
        if _has_rows(key):
            numbers = [one.partition(".")[2] for one in included if one.startswith(f"{key.name}.")]
            rows = [self._read_row(key, _rows_of(current), number, prefix) for number in numbers]
            if isinstance(kind, inspect.DictType) and len(dict(rows)) < len(rows):
                self._form.problem(f"{path}.{numbers[-1]}.name", "This is listed twice. Remove one.")
            return dict(rows) if isinstance(kind, inspect.DictType) else rows
        if isinstance(kind, inspect.StructType):
            with self._box(path, key.label, parent_field if key.name in included else "", key.name):
                return self._read_struct(kind.cls, current, f"{path}.")
        if isinstance(kind, inspect.DictType):
            with self._box(path, key.label, parent_field if key.name in included else "", key.name):
                return self._read_full_table(key, kind, current or {}, path)
        if isinstance(kind, inspect.ListType) and isinstance(bare_type(kind.item_type), inspect.IntType):
            return self._read_numbers(key, kind, current or [], path)
        if isinstance(kind, inspect.ListType):
            return self._read_names(key, kind, current or [], path)
        if isinstance(kind, inspect.LiteralType) and key.name == "emblem":
            with self._box(path, key.label, parent_field, key.name):
                return self._read_scalar(key._replace(required=True), kind, current, path, "Emblem")
        # Whoever adds a tick box to the form means to tick it.
        is_added_box = key.name in included and key.default is False
        return self._read_scalar(key, kind, True if is_added_box else current, path, self._label(key))

    def _read_full_table(self, key: Key, kind: inspect.DictType, current: dict[str, Any], path: str) -> dict[str, Any]:
        """Read a dict that has one field for every possible name, such as stats. Empty fields are left out."""
        values, inner = {}, Key("", bare_type(kind.value_type), None, False, "", {})
        for name in self._library.names(key.of):
            field = f"{path}.{at_name(name).lower()}"
            values[name] = self._read_typed(inner, inner.type, current.get(name), field, self._library.called(name))
        return {name: value for name, value in values.items() if value is not None}

    def _read_numbers(self, key: Key, kind: inspect.ListType, current: list[int], path: str) -> list[int]:
        """Read a list of whole numbers that are typed with commas between them.

        If the text is not valid, the form gets a problem and the list is empty.
        """
        text = self._form.text(path, key.label, ", ".join(map(str, current)), required=False, most=300, help=key.help)
        validator, numbers = Validator(""), whole_numbers(text) if text else []
        if numbers is None or validator.validate_as(numbers, kind) is None:
            cause = (
                validator.faults[0].partition(": ")[2]
                if validator.faults
                else "write whole numbers separated by commas, such as 2, 1, -1."
            )
            self._form.problem(path, capital(cause))
            return []
        return numbers

    def _read_row(self, key: Key, rows: list[Any], number: str, prefix: str) -> Any:
        """Read one row, in its own box, and return it: a struct for a list, or a (name, value) pair for a dict.

        `rows` are the key's current rows, and `number` counts from 1. A number past their end is a new row.
        """
        path, base = f"{prefix}{key.name}.{number}", next(iter(rows[int(number) - 1 :]), None)
        one = key.label if isinstance(key.type, inspect.DictType) else key.extra.get("one", key.label)
        title = self._form.args.get(f"{path}.name", getattr(base, "name", "")) if hasattr(base, "name") else ""
        title = title or getattr(base, "heading", "")
        is_folded = base is not None and len(rows) > _MAX_UNFOLDED_ROWS and isinstance(base, Struct)
        with self._box(path, str(title or one)[:100], f"{prefix}with", f"{key.name}.{number}", folded=is_folded):
            if isinstance(key.type, inspect.DictType):
                return self._read_pair(key, key.type, base or ("", key.extra.get("value", ("", 1))[1]), path)
            return self._read_struct(bare_type(key.type.item_type).cls, base, f"{path}.")  # type: ignore[attr-defined]

    def _read_pair(self, key: Key, kind: inspect.DictType, base: tuple[str, Any], path: str) -> tuple[str, Any]:
        """Read one row of a dict such as `change`, and return (name, amount). `base` is the pair to start with.

        Where the name is a counter's, a new counter can be written in its place.
        """
        label, field = capital(str(key.extra.get("one", "")).removeprefix("a ") or "name"), f"{path}.name"
        if not key.of:
            name = self._form.text(field, label, base[0], suggest=key.extra.get("suggest", ()))
        elif key.of[0] == "counters" and self._depth < MAX_DEPTH - 1:
            own = f"+{path}.new."
            options = [*(one for one in self._options(key) if one.id != own), Option(own, "A new counter")]
            chosen = self._pick(field, label, options, self._id_of(key.of, base[0]))
            name = self._new_entry("counters", f"{path}.new") if chosen == own else self._name_of(chosen)
        else:
            name = self._name_of(self._pick(field, label, self._options(key), self._id_of(key.of, base[0])))
        amount = Key("amount", bare_type(kind.value_type), base[1], True, "", {})
        value_label = key.extra.get("value", ["Change by" if key.extra.get("amount") else "Amount"])[0]
        return name, self._read_scalar(amount, amount.type, base[1], f"{path}.amount", value_label)

    def _options(self, key: Key) -> list[Option]:
        """Return the entries that a key can name: first those on this form, and then those in the library."""
        topics, fits = key.of, key.extra.get("fits")
        pending = {id: one for id, one in self._pending.items() if set(one.topics()) & set(topics)}
        pending = {id: one for id, one in pending.items() if not fits or fits(one)}
        new = [Option(id, one.name or f"The new {self._kinds[one.topic][0]}") for id, one in pending.items()]
        taken = {fold(one.name) for one in pending.values()}
        known = (
            name
            for name in self._library.names(topics)
            if self._id_of(topics, name) == name
            and fold(name) not in taken
            and (not fits or fits(self._library.lookup(topics, name)))
        )
        rolls = {ANY: "Any roll", RESIST: "Resisting a move"}
        return [*new, *(Option(name, rolls.get(name) or self._library.called(name)) for name in known)]

    def _id_of(self, topics: Topics, name: str) -> str:
        """Return the option id for a name. An entry's reference to itself becomes "+", so that it survives a rename."""
        is_itself = self._base is not None and self._base.topic in topics and name == self._base.name
        return "+" if is_itself and "+" in self._pending and self._is_named_by_itself() else name

    def _is_named_by_itself(self) -> bool:
        """Whether the old name still means the entry being edited: it is unchanged, or the entry refers to itself."""
        assert self._base is not None
        return fold(self._pending["+"].name) == fold(self._base.name) or self._base in self._library.named_by(
            self._base
        )

    def _name_of(self, id: str) -> str:
        """Return the entry name that an option id stands for."""
        return self._pending[id].name if id in self._pending else id

    def _sent(self, field: str, options: list[Option]) -> object:
        """Return the argument that was sent for a field, or None if there is none.

        In a lenient reading, names are converted to option ids, and anything that is not one of the options is left
        out.
        """
        if (given := self._form.args.get(field)) is None or not self._is_lenient:
            return given
        known = {fold(one.name): one.id for one in options} | {one.id: one.id for one in options}
        typed = map(str, given if isinstance(given, list) else [given])
        kept = [id for one in typed if (id := known.get(one) or known.get(fold(one)))]
        return kept if isinstance(given, list) else next(iter(kept), "" if given == "" else None)

    def _pick(self, field: str, label: str, options: list[Option], current: str, nothing: str | None = None) -> str:
        """Ask for one option, starting at the id `current`, and return the chosen id.

        If `nothing` is given, it labels a choice of no option, for which "" is returned.
        """
        sent, default = self._sent(field, options), next((one for one in options if one.id == current), None)
        if nothing is None:
            sent = None if self._is_lenient and sent == "" else sent
            return self._form.pick(field, label, options, default=default, sent=sent).id
        chosen = self._form.maybe(field, label, options, nothing=nothing, default=default, sent=sent)
        return chosen.id if chosen else ""

    def _new_entry(self, topic: str, path: str, parent_field: str = "", **start: Any) -> str:
        """Read a new entry that is written inside another, and return its name."""
        noun, kind = self._kinds[topic]
        self._depth += 1
        with self._box(path, f"A new {noun}", parent_field, f"+{path}." if parent_field else ""):
            name: str = self._read_struct(kind, self._blank(kind, f"{path}."), f"{path}.", **start).name
        self._depth -= 1
        return name

    def _read_names(self, key: Key, kind: inspect.ListType, current: list[str], path: str) -> list[str]:
        """Read a list of entry names, along with any new entries that are written there."""
        form, least, most = self._form, kind.min_length or 0, kind.max_length or 100
        if not key.of:
            lines = form.names(path, key.label, current, least=least, most=most)
            form.layout.help(f"{form.fields[-1].help} {key.help}".strip())
            return lines
        can_write = key.extra.get("new") and key.of[0] in self._kinds and self._depth < MAX_DEPTH - 1
        given = form.args.get(path)
        rows = (
            given
            if isinstance(given, list)
            else [f"+{path}.{one.partition('.')[0]}." for one in self._args_under(f"{path}.")]
        )
        pattern = re.compile(rf"\+{re.escape(path)}\.([1-9][0-9]{{0,3}})\.")
        numbers = list(dict.fromkeys(found[1] for one in rows if can_write and (found := pattern.fullmatch(str(one)))))
        own = [Option(f"+{path}.{number}.", "") for number in numbers]
        options = [*own, *(one for one in self._options(key) if not pattern.fullmatch(one.id))]
        if can_write:
            options.append(Option(f"+{path}.{self._next_number(path, numbers)}.", f"A new {self._kinds[key.of[0]][0]}"))
        sent = self._sent(path, options)
        default = [*(Option(self._id_of(key.of, name), name) for name in current), *own]
        repeats = bool(key.extra.get("repeats"))
        chosen = form.picks(
            path, key.label, options, default=default, least=least, most=most, repeats=repeats, sent=sent
        )
        form.layout.look("tally" if repeats else "names")
        form.layout.help(key.help)
        if can_write:
            form.fields[-1].choices[-1].rare = True
        start = dict.fromkeys(key.extra.get("ticked", ()), True)
        names = {one.id: self._new_entry(key.of[0], one.id[1:-1], path, **start) for one in own if one in chosen}
        return [names.get(one.id, self._name_of(one.id)) for one in chosen]

    def _read_scalar(self, key: Key, kind: inspect.Type, current: Any, field: str, label: str) -> Any:
        """Read a single value: an entry's name, a choice, a tick box, a number or text."""
        form, nothing = self._form, None if key.required or key.default else key.extra.get("none", "None")
        if key.of:
            value = self._name_of(
                self._pick(field, label, self._options(key), self._id_of(key.of, current or ""), nothing)
            )
            return value if value or key.required else key.default
        if isinstance(kind, inspect.LiteralType):
            labels = key.extra.get("options", {})
            values = [
                *(one for one in labels if one in kind.values),
                *(one for one in kind.values if one not in labels),
            ]
            options = [Option(str(one), self._library.called(labels.get(one) or capital(str(one)))) for one in values]
            chosen = self._pick(field, label, options, str(current), nothing)
            form.layout.look("emblems" if key.name == "emblem" else "colours" if key.name == "colour" else "")
            return next((one for one in kind.values if str(one) == chosen), None)
        if isinstance(kind, inspect.BoolType) and key.default is None:
            answers = [Option("True", "Yes"), Option("False", "No")]
            return {"True": True, "False": False}.get(self._pick(field, label, answers, str(current), nothing))
        if isinstance(kind, inspect.BoolType):
            return form.flag(field, label, bool(current), help=key.help)
        if isinstance(kind, inspect.IntType) and key.default is not None:
            least, most = -99 if kind.ge is None else kind.ge, 99 if kind.le is None else kind.le
            return form.number(
                field, label, max(least, 0) if current is None else current, least=least, most=most, help=key.help
            )
        return self._read_typed(key, kind, current, field, label)

    def _read_typed(self, key: Key, kind: inspect.Type, current: Any, field: str, label: str) -> Any:
        """Read text, an amount or an optional number from a text field, and validate it as a pack file's would be.

        An invalid value adds a problem to the form. An empty or invalid value returns the key's default, or "" if the
        key has no default.
        """
        form, is_text = self._form, isinstance(kind, inspect.StrType)
        most = (kind.max_length or limits.NOTES) if isinstance(kind, inspect.StrType) else MAX_FORMULA_LENGTH
        start = "" if current is None or (current == 0 and key.default == 0) else str(current)
        text = form.text(
            field,
            label,
            start,
            required=key.required,
            most=most,
            kind="prose" if most > limits.SENTENCE else "text",
            suggest=key.extra.get("suggest", ()) if is_text else (),
            allow_number=not is_text,
            help=key.help,
        )
        form.layout.look("" if is_text or isinstance(kind, inspect.UnionType) else "short")
        validator = Validator("")
        value = validator.validate_as(text, kind) if text else None
        for fault in validator.faults:
            form.problem(field, capital(fault))
        return value if value is not None else "" if key.default is NODEFAULT else key.default
