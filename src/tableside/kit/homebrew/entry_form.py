"""The workshop's form for any kind of pack entry, generated from the annotations on the entry's keys.

Each field is named by the path to its key, such as `results.2.you.harm`. Each optional part is in a box whose title is
that part as a sentence. New entries can be written inside the entry that refers to them. See `entry_parts`,
`entry_fields` and `entry_sentences`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from operator import attrgetter
from textwrap import shorten
from typing import Any

from msgspec import Struct, inspect, structs

from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.fields import JUST_CHANGED, Box, Field
from tableside.engine.game import AnyGame
from tableside.engine.keys import Key, bare_type
from tableside.engine.library import Library
from tableside.engine.text import capital
from tableside.engine.workshop import Written
from tableside.kit.homebrew.effect_types import CORE_EFFECTS, Effects
from tableside.kit.homebrew.entry_fields import EntryFields
from tableside.kit.homebrew.entry_parts import (
    Option,
    Part,
    counter_steps,
    flat_keys,
    has_rows,
    next_number,
    parts_on_form,
    rows_of,
)
from tableside.kit.homebrew.entry_patterns import NEW_COUNTER, by_margins, usual_move
from tableside.kit.homebrew.entry_sentences import entry_in_words, fields_in_words, part_in_words, results_in_words
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import words_of
from tableside.kit.homebrew.secret_wording import for_the_gm

MOST_FIELDS = 3000
# How deeply entries can be nested. For example: a playbook, its trait, the trait's move, and a condition that the move
# gives.
MAX_DEPTH = 4
_MOST_IN_A_TITLE = 240
# How many counters get their own "+1" and "−1" in a menu of effects.
_MOST_STEPPED = 4


def _value_in(base: Struct | None, key: Key) -> Any:
    """Return the value of a flat key in a struct, or with None, the value that its field starts with."""
    return attrgetter(key.name)(base) if base is not None else None if key.required else key.default


class EntryForm:
    """Reads one entry from a form, along with any new entries that are written inside it.

    Every struct that is read is appended to `written`, inner ones first. `pending` is the `written` of an earlier pass
    over the same arguments, which lets the new entries refer to each other.
    """

    def __init__(self, form: BaseForm, game: AnyGame, library: Library, pending: Sequence[Written] | None) -> None:
        self._form, self._library = form, library
        self._fields = EntryFields(form, game, library, pending)
        self._words = library.once(for_the_gm)
        # The sentence for each box, by the box's id.
        self._titles: dict[str, str] = {}
        self._depth = 0
        self.written: list[Written] = []

    def read(self, kind: type[Content], base: Content | None, name: str) -> Content:
        """Read and return the entry. Its fields start with the values of `base`, or blank, and with the given name."""
        self._fields.base = base
        entry: Content = self._read_struct(kind, base or self._blank(kind), "", name=name)
        if self._form.is_shown:
            self._sum_up_boxes()
        return entry

    def _blank(self, kind: type[Struct]) -> Struct | None:
        """Return the starting values for a new entry: for a move, the game's usual results, and otherwise None."""
        return usual_move(self._library) if issubclass(kind, OwnMove) else None

    def _box(self, path: str, title: str, parent_field: str = "", value: str = "") -> AbstractContextManager[None]:
        """Group the fields that are read inside this block in a box. `title` is used until the box has a sentence.

        If the box can be removed, `value` is the item that puts it on the form, in the field named `parent_field`.
        """
        return self._form.layout.box(Box(path, capital(title), parent_field, value))

    def _sum_up_boxes(self) -> None:
        """Give each box its sentence as its title, and fold it unless it has just been added or has a problem."""
        form, fields_in = self._form, defaultdict[Box, list[Field]](list)
        for field in form.fields:
            for box in field.boxes:
                fields_in[box].append(field)
        faulty, changed = {problem.field for problem in form.problems}, str(form.args.get(JUST_CHANGED))
        added = items[-1] if isinstance(items := form.args.get(changed), list) and items else None
        summed_up = {}
        for box, fields in fields_in.items():
            words = self._words.with_stat_labels(self._titles.get(box.id) or fields_in_words(fields))
            is_open = (box.holder, box.value) == (changed, added) or any(one.name in faulty for one in fields)
            title = shorten(words, _MOST_IN_A_TITLE, placeholder=" …") or box.title
            summed_up[box] = structs.replace(box, title=title, folded=not is_open)
        for field in form.fields:
            field.boxes = tuple(summed_up[box] for box in field.boxes)

    def _label(self, key: Key) -> str:
        """Return the label for a key's field, in the game's own words where it has any."""
        if not key.extra.get("worded"):
            return self._library.called(key.label)
        words, name = words_of(self._library), key.name.rpartition(".")[2]
        return words.labels[CORE_EFFECTS.index(name)] if name in CORE_EFFECTS else capital(getattr(words, name))

    def _is_always_there(self, kind: type[Struct], key: Key, prefix: str) -> bool:
        """Whether a key's field is always on the form, instead of being offered under "Add".

        A key that is edited as rows is always under "Add". So are rare keys, structs and the keys of `Effects`, unless
        they are required. A key marked `last`, such as `traits`, goes under "Add" in a nested struct, and in an entry
        that can go in a prepared scene. Every other key is always on the form.
        """
        if has_rows(key) or "within" in key.extra or key.use == "rare":
            return key.required and not has_rows(key)
        if key.extra.get("last"):
            return not (prefix or getattr(kind, "prepared_as", None))
        return key.required or not isinstance(key.type, inspect.StructType)

    def _read_struct(self, kind: type[Struct], base: Struct | None, prefix: str, **start: Any) -> Any:
        """Read the fields of one struct, whose names start with `prefix`, and return the struct.

        The fields start with the values of `base`, or blank if it is None, and `start` overrides those by key. The
        struct is also appended to `written`. Refuses if the form has too many fields.
        """
        form, keys = self._form, {key.name: key for key in flat_keys(kind) if self._library.supports(key)}
        if len(form.fields) > MOST_FIELDS:
            form.refuse(
                "This entry is too large for one form. Save some of its traits or moves separately.", rule="Limits"
            )
        if isinstance(base, OwnMove) and not base.name and form.args.get(f"{prefix}against"):
            base = by_margins(base)
        current = {name: _value_in(base, key) for name, key in keys.items()} | start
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
        parts = parts_on_form(optional, current, form.args.get(f"{prefix}with"), self._args_under(prefix))
        # A required list stays empty if all its rows are removed, and the entry's check then says so.
        values: dict[str, Any] = {name: [] for name, key in optional.items() if key.required}

        def read(key: Key, own: Sequence[Part] = ()) -> None:
            # A key that comes after another goes in the same box, which a key with rows does not have.
            with self._part_box(own[0], prefix) if own and not has_rows(key) else nullcontext():
                values[key.name] = self._read_key(key, current[key.name], prefix, own)
                for other in (one for one in keys.values() if one.extra.get("after") == key.name):
                    if values[key.name] or current[other.name] != other.default or prefix + other.name in form.args:
                        read(other)
            if own and not has_rows(key) and form.is_shown:
                self._titles[prefix + key.name] = part_in_words(key, values[key.name], self._words)

        for section in sections:
            form.layout.section(section)
            for key in (key for key in always if key.extra.get("section", "") == section):
                read(key)
        form.layout.section("More" if len(sections) > 1 else "")
        for name in dict.fromkeys(part.key.name for part in parts):
            read(optional[name], [part for part in parts if part.key.name == name])
        self._offer_parts(optional, current, prefix, parts)
        form.layout.section()
        thing = self._built(kind, values, prefix)
        if isinstance(thing, OwnMove) and form.is_shown:
            self._describe_results(
                thing, [f"{prefix}results.{one.number}" for one in parts if one.key.name == "results"]
            )
            # A stat that was saved keeps its field, because the saved value would return if the field were not sent.
            if not (thing.stat or current["stat"]):
                self._hide_unused_stat(thing, f"{prefix}stat")
        return thing

    def _hide_unused_stat(self, move: OwnMove, path: str) -> None:
        """Take the field for a move's stat off the form if the move is not rolled, or is rolled without a stat."""
        if not move.results or move.as_rolled(self._library).no_stat:
            self._form.fields[:] = [field for field in self._form.fields if field.name != path]
            self._form.ignore_args(path)

    def _describe_results(self, move: OwnMove, paths: list[str]) -> None:
        """Give each of a move's results its sentence. If they go by a margin, say so beside their lowest rolls."""
        self._titles |= zip(paths, results_in_words(move, self._words), strict=True)
        for field in self._form.fields if move.as_rolled(self._library).has_margin else ():
            if field.name.endswith(".at_least") and field.name.removesuffix(".at_least") in paths:
                field.label, field.help = (
                    "Succeed by at least",
                    "0 is any success. Leave it empty for the worst result.",
                )

    def _built(self, kind: type[Struct], values: dict[str, Any], prefix: str) -> Struct:
        """Make a struct from the values of its flat keys, append it and its `Effects` to `written`, and return it."""
        own = {name: value for name, value in values.items() if "." not in name}
        for party in dict.fromkeys(name.partition(".")[0] for name in values if "." in name):
            inner = {name.partition(".")[2]: one for name, one in values.items() if name.startswith(f"{party}.")}
            own[party] = self._built(Effects, inner, f"{prefix}{party}.")
        self.written.append(Written(prefix, kind(**own)))
        return self.written[-1].thing

    def _args_under(self, prefix: str) -> list[str]:
        """Return the names of the arguments that start with `prefix`, with the prefix removed."""
        return [name.removeprefix(prefix) for name in self._form.args if name.startswith(prefix)]

    def _part_box(self, part: Part, prefix: str) -> AbstractContextManager[None]:
        """Group the fields of an optional key or row in a box that can be removed."""
        key = part.key
        is_a_list = part.number and not isinstance(key.type, inspect.DictType)
        title = key.extra.get("one", key.label) if is_a_list else self._label(key)
        path = f"{prefix}{key.name}{f'.{part.number}' if part.number else ''}"
        return self._box(
            path, f"{key.extra['menu']}: {title}" if "within" in key.extra else title, f"{prefix}with", part.id
        )

    def _offer_parts(self, optional: dict[str, Key], current: dict[str, Any], prefix: str, parts: list[Part]) -> None:
        """Add the `with` field, which lists the optional keys and rows that are on the form and offers the others."""
        more: dict[Option, Key] = {}
        for name, key in sorted(optional.items(), key=lambda pair: "within" not in pair[1].extra):
            taken = [part.number for part in parts if part.key.name == name]
            if not has_rows(key):
                more |= {} if taken else {Option(name, self._label(key)): key}
            elif len(taken) < (key.type.max_length or 100):  # type: ignore[attr-defined]
                number = next_number([*taken, len(rows_of(current[name]))], self._args_under(f"{prefix}{name}."))
                is_table = isinstance(key.type, inspect.DictType)
                more |= dict.fromkeys(
                    counter_steps(key, number, self._stepped) if name.endswith(".change") else (), key
                )
                more[
                    Option(f"{name}.{number}", key.label if is_table else capital(key.extra.get("one", "another")))
                ] = key
        if optional:
            there = [Option(part.id, part.id) for part in parts]
            self._form.picks(f"{prefix}with", "Add", [*there, *more], default=there)
            self._form.layout.look("more")
            for choice, (option, key) in zip(self._form.fields[-1].choices[len(there) :], more.items(), strict=True):
                # The same label is in several menus, where it needs no number to tell it apart.
                choice.label, choice.menu = option.name, key.extra.get("menu", "More" if key.use == "rare" else "")

    @cached_property
    def _stepped(self) -> list[Option]:
        """The few counters that get "+1" and "−1" in a menu of effects: those on this form, and then the newest."""
        options = self._fields.options(Key("", inspect.AnyType(), None, False, "", {"of": ("counters",)}))
        new = [one for one in options if one.id in self._fields.pending]
        return [*new, *reversed(options[len(new) :])][:_MOST_STEPPED]

    def _read_key(self, key: Key, current: Any, prefix: str, parts: Sequence[Part]) -> Any:
        """Read and return the value of one key, with the kind of field that suits its type.

        `current` is the value to start with. `parts` are the key's own, if it is optional.
        """
        path, kind = prefix + key.name, key.type
        if has_rows(key):
            rows = [self._read_row(part, rows_of(current), prefix) for part in parts]
            if isinstance(kind, inspect.DictType) and len(dict(rows)) < len(rows):
                self._form.problem(f"{path}.{parts[-1].number}.name", "This is listed twice. Remove one.")
            return dict(rows) if isinstance(kind, inspect.DictType) else rows
        if isinstance(kind, inspect.StructType | inspect.DictType):
            with nullcontext() if parts else self._box(path, key.label):
                if isinstance(kind, inspect.StructType):
                    return self._read_struct(kind.cls, current, f"{path}.")
                return self._fields.read_full_table(key, kind, current or {}, path)
        if isinstance(kind, inspect.ListType) and isinstance(bare_type(kind.item_type), inspect.IntType):
            return self._fields.read_numbers(key, kind, current or [], path)
        if isinstance(kind, inspect.ListType):
            return self._read_names(key, kind, current or [], path)
        if isinstance(kind, inspect.LiteralType) and key.name == "emblem":
            return self._fields.read_scalar(key._replace(required=True), kind, current, path, "Emblem")
        # Whoever adds a tick box means to tick it, and an effect most often has an amount of 1.
        if parts and current == key.default and (key.default is False or ("within" in key.extra and key.default == 0)):
            current = True if key.default is False else 1
        return self._fields.read_scalar(key, kind, current, path, self._label(key))

    def _read_row(self, part: Part, rows: list[Any], prefix: str) -> Any:
        """Read one row, in its own box, and return it: a struct for a list, or a (name, value) pair for a dict.

        `rows` are the key's current rows. A part whose number is past their end is a new row.
        """
        key, base = part.key, next(iter(rows[part.number - 1 :]), None)
        path = f"{prefix}{key.name}.{part.number}"
        with self._part_box(part, prefix):
            if isinstance(key.type, inspect.DictType):
                row = self._read_pair(
                    key, key.type, base or part.start or ("", key.extra.get("value", ("", 1))[1]), path
                )
            else:
                row = self._read_struct(bare_type(key.type.item_type).cls, base, f"{path}.")  # type: ignore[attr-defined]
        if self._form.is_shown:
            self._titles[path] = part_in_words(key, dict([row]) if isinstance(row, tuple) else row, self._words)
        return row

    def _read_pair(self, key: Key, kind: inspect.DictType, base: tuple[str, Any], path: str) -> tuple[str, Any]:
        """Read one row of a dict such as `change`, and return (name, amount). `base` is the pair to start with.

        Where the name is a counter's, a new counter can be written in its place.
        """
        label, field = capital(str(key.extra.get("one", "")).removeprefix("a ") or "name"), f"{path}.name"
        if not key.of:
            name = self._form.text(field, label, base[0], suggest=key.extra.get("suggest", ()))
        elif key.of[0] == "counters" and self._depth < MAX_DEPTH - 1:
            own = f"+{path}.new."
            options = [*(one for one in self._fields.options(key) if one.id != own), Option(own, "A new counter")]
            is_new = (
                base[0].startswith(NEW_COUNTER)
                and not base[0].endswith(".")
                and not self._library.lookup(key.of, base[0])
            )
            chosen = self._fields.pick(field, label, options, own if is_new else self._fields.id_of(key.of, base[0]))
            start: dict[str, Any] = {"heroes": True, **({"name": base[0][1:]} if is_new else {})}
            # Points that are spent one at a time should be there from the start.
            start |= {"most": 3, "start": 3} if (key.name, base[1]) == ("cost", 1) else {}
            name = (
                self._new_entry("counters", f"{path}.new", **start) if chosen == own else self._fields.name_of(chosen)
            )
        else:
            name = self._fields.name_of(
                self._fields.pick(field, label, self._fields.options(key), self._fields.id_of(key.of, base[0]))
            )
        amount = Key("amount", bare_type(kind.value_type), base[1], True, "", {})
        value_label = key.extra.get("value", ["Change by" if key.extra.get("amount") else "Amount"])[0]
        return name, self._fields.read_scalar(amount, amount.type, base[1], f"{path}.amount", value_label)

    def _new_entry(self, topic: str, path: str, parent_field: str = "", **start: Any) -> str:
        """Read a new entry that is written inside another, and return its name."""
        noun, kind = self._fields.kinds[topic]
        self._depth += 1
        with self._box(path, f"A new {noun}", parent_field, f"+{path}." if parent_field else ""):
            entry: Content = self._read_struct(kind, self._blank(kind), f"{path}.", **start)
        self._depth -= 1
        self._titles[path] = (
            entry_in_words(entry, self._words) if self._form.is_shown and entry.name else f"A new {noun}"
        )
        return entry.name

    def _read_names(self, key: Key, kind: inspect.ListType, current: list[str], path: str) -> list[str]:
        """Read a list of entry names, along with any new entries that are written there.

        If the key names no kind of entry, the names are typed freely.
        """
        form, least, most = self._form, kind.min_length or 0, kind.max_length or 100
        if not key.of:
            lines = form.names(path, key.label, current, least=least, most=most)
            form.layout.help(f"{form.fields[-1].help} {key.help}".strip())
            return lines
        can_write = key.extra.get("new") and key.of[0] in self._fields.kinds and self._depth < MAX_DEPTH - 1
        given = form.args.get(path)
        rows = (
            given
            if isinstance(given, list)
            else [f"+{path}.{one.partition('.')[0]}." for one in self._args_under(f"{path}.")]
        )
        pattern = re.compile(rf"\+{re.escape(path)}\.([1-9][0-9]{{0,3}})\.")
        numbers = list(dict.fromkeys(found[1] for one in rows if can_write and (found := pattern.fullmatch(str(one)))))
        own = [Option(f"+{path}.{number}.", "") for number in numbers]
        options = [*own, *(one for one in self._fields.options(key) if not pattern.fullmatch(one.id))]
        if can_write:
            new_number = next_number(map(int, numbers), self._args_under(f"{path}."))
            options.append(Option(f"+{path}.{new_number}.", f"A new {self._fields.kinds[key.of[0]][0]}"))
        sent = self._fields.sent(path, options)
        default = [*(Option(self._fields.id_of(key.of, name), name) for name in current), *own]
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
        return [names.get(one.id, self._fields.name_of(one.id)) for one in chosen]
