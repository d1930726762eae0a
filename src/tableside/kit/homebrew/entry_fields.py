"""Reading the single fields of an entry's form in the workshop: text, numbers, tick boxes and choices of entries.

New entries can be written inside the entry that refers to them. Their names are still being typed, so other fields
refer to them by a plus sign and their path.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import NODEFAULT, inspect

from tableside.content.validation import Validator
from tableside.engine import limits
from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.game import AnyGame
from tableside.engine.keys import Key, Topics, at_name, bare_type
from tableside.engine.library import Library
from tableside.engine.pack_lists import singular
from tableside.engine.text import capital, fold, whole_numbers
from tableside.engine.workshop import Written
from tableside.kit.homebrew.amounts import MAX_FORMULA_LENGTH
from tableside.kit.homebrew.entry_parts import Option
from tableside.kit.homebrew.pack_terms import ANY, RESIST


class EntryFields:
    """Adds single fields to the form of an entry, and returns their values.

    `pending` is what an earlier pass over the same arguments has read, or None in that first pass. A field can name
    the new entries in it.
    """

    def __init__(self, form: BaseForm, game: AnyGame, library: Library, pending: Sequence[Written] | None) -> None:
        self._form, self._library = form, library
        # The noun and the type of each kind of entry, by its topic.
        self.kinds = {kind.topic: (singular(key), kind) for key, kind in game.content.items()}
        # When lenient, a choice that no longer exists is dropped. An error there would hide the field that could bring
        # it back.
        self._is_lenient = pending is None or form.mode == "draw"
        # The entries on this form, by their option ids.
        self.pending = {f"+{one.prefix}": one.thing for one in pending or () if isinstance(one.thing, Content)}
        # The saved entry that the form starts from, if there is one.
        self.base: Content | None = None

    def read_scalar(self, key: Key, kind: inspect.Type, current: Any, field: str, label: str) -> Any:
        """Read a single value, starting at `current`: an entry's name, a choice, a tick box, a number or text.

        An optional field that is left empty gives the key's default, or None for a choice.
        """
        form, nothing = self._form, None if key.required or key.default else key.extra.get("none", "None")
        if key.of:
            value = self.name_of(self.pick(field, label, self.options(key), self.id_of(key.of, current or ""), nothing))
            return value if value or key.required else key.default
        if isinstance(kind, inspect.LiteralType):
            labels = key.extra.get("options", {})
            values = [
                *(one for one in labels if one in kind.values),
                *(one for one in kind.values if one not in labels),
            ]
            options = [Option(str(one), self._library.called(labels.get(one) or capital(str(one)))) for one in values]
            chosen = self.pick(field, label, options, str(current), nothing)
            form.layout.look("emblems" if key.name == "emblem" else "colours" if key.name == "colour" else "")
            return next((one for one in kind.values if str(one) == chosen), None)
        if isinstance(kind, inspect.BoolType) and key.default is None:
            answers = [Option("True", "Yes"), Option("False", "No")]
            return {"True": True, "False": False}.get(self.pick(field, label, answers, str(current), nothing))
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

    def read_full_table(self, key: Key, kind: inspect.DictType, current: dict[str, Any], path: str) -> dict[str, Any]:
        """Read a dict that has a field for every possible name, such as stats. Empty or invalid ones are left out."""
        values, inner = {}, Key("", bare_type(kind.value_type), None, False, "", {})
        for name in self._library.names(key.of):
            field = f"{path}.{at_name(name).lower()}"
            values[name] = self._read_typed(inner, inner.type, current.get(name), field, self._library.called(name))
        return {name: value for name, value in values.items() if value is not None}

    def read_numbers(self, key: Key, kind: inspect.ListType, current: list[int], path: str) -> list[int]:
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

    def options(self, key: Key) -> list[Option]:
        """Return the entries that a key can name and that fit it: first those on this form, then the library's."""
        topics, fits = key.of, key.extra.get("fits")
        pending = {id: one for id, one in self.pending.items() if set(one.topics()) & set(topics)}
        pending = {id: one for id, one in pending.items() if not fits or fits(one)}
        new = [Option(id, one.name or f"The new {self.kinds[one.topic][0]}") for id, one in pending.items()]
        taken = {fold(one.name) for one in pending.values()}
        known = (
            name
            for name in self._library.names(topics)
            if self.id_of(topics, name) == name
            and fold(name) not in taken
            and (not fits or fits(self._library.lookup(topics, name)))
        )
        rolls = {ANY: "Any roll", RESIST: "Resisting a move"}
        return [*new, *(Option(name, rolls.get(name) or self._library.called(name)) for name in known)]

    def id_of(self, topics: Topics, name: str) -> str:
        """Return the option id for a name. An entry's reference to itself becomes "+", so that it survives a rename."""
        is_itself = self.base is not None and self.base.topic in topics and name == self.base.name
        return "+" if is_itself and "+" in self.pending and self._is_named_by_itself() else name

    def _is_named_by_itself(self) -> bool:
        """Whether the old name still means the entry being edited: it is unchanged, or the entry refers to itself."""
        assert self.base is not None
        return fold(self.pending["+"].name) == fold(self.base.name) or self.base in self._library.named_by(self.base)

    def name_of(self, id: str) -> str:
        """Return the entry name that an option id stands for."""
        return self.pending[id].name if id in self.pending else id

    def sent(self, field: str, options: list[Option]) -> object:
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

    def pick(self, field: str, label: str, options: list[Option], current: str, nothing: str | None = None) -> str:
        """Ask for one option, starting at the id `current`, and return the chosen id.

        If `nothing` is given, it labels a choice of no option, for which "" is returned.
        """
        sent, default = self.sent(field, options), next((one for one in options if one.id == current), None)
        if nothing is None:
            sent = None if self._is_lenient and sent == "" else sent
            return self._form.pick(field, label, options, default=default, sent=sent).id
        chosen = self._form.maybe(field, label, options, nothing=nothing, default=default, sent=sent)
        return chosen.id if chosen else ""
