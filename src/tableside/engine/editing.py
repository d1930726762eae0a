"""Forms that edit a struct, built from its type annotations. Every field whose `Meta` has a title can be edited."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from msgspec import NODEFAULT, Meta, Struct, structs
from msgspec.structs import replace

from tableside.engine import limits
from tableside.engine.base_form import BaseForm
from tableside.engine.seat_form import SeatForm
from tableside.engine.text import sentence, signed, whole_numbers
from tableside.engine.text_edits import read_edit


class Setting(Struct):
    """One editable field of a struct."""

    name: str
    title: str
    help: str
    type: Any
    meta: Meta
    default: Any

    @property
    def extra(self) -> dict[str, Any]:
        """The extra information in its `Meta`, such as its options."""
        return self.meta.extra or {}

    def say(self, value: object) -> str:
        """Return one of its values as the log shows it, such as "yes" for True, an option's label, or a joined list."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list):
            return ", ".join(value) or "none"
        return str(self.extra.get("options", {}).get(value, value)).replace("-", "−" if isinstance(value, int) else "-")


def house_rule(
    title: str,
    help: str,
    *,
    games_own: bool = False,
    options: Mapping[str, str] | None = None,
    numbers: tuple[int, int, int] | None = None,
    ge: int | None = None,
    le: int | None = None,
) -> Meta:
    """Return the `Meta` that describes a house rule's field.

    Set `games_own` if its default is the game's own rule, and not our ruling. `numbers` makes a text field hold a list
    of numbers, and gives their count, minimum and maximum.
    """
    extra = {
        "source": "The game’s own rule" if games_own else "Our ruling",
        "options": options or {},
        "numbers": numbers,
    }
    return Meta(title=title, description=help, extra=extra, ge=ge, le=le)


@cache
def settings_of(kind: type[Struct]) -> list[Setting]:
    """Return the editable fields of a struct type, which are those annotated with a `Meta` that has a title."""
    hints = get_type_hints(kind, include_extras=True)
    settings = []
    for field in structs.fields(kind):
        base, *marks = get_args(hints[field.name]) or (None,)
        for meta in marks:
            if isinstance(meta, Meta) and meta.title:
                default = None if field.default is NODEFAULT else field.default
                settings.append(Setting(field.name, meta.title, meta.description or "", base, meta, default))
    return settings


class Changed(NamedTuple):
    """A change in words. It is a new state, such as "is now broken", or else a whole sentence without its stop."""

    text: str
    is_state: bool = False

    def about(self, subject: str) -> str:
        """Return a line for the log: "The cart is now broken." or "Ada. Armor: 1 → 2."."""
        return f"{subject}{' ' if self.is_state else '. '}{sentence(self.text)}"


class Edit:
    """Adds a field to a form for each editable value of a struct. Call `apply` to write the changed values."""

    def __init__(self, form: SeatForm, thing: Struct, *, skip: tuple[str, ...] = (), prefix: str = "") -> None:
        """Add the fields to `form` and read them, without changing `thing`.

        The values named in `skip` get no field, and `prefix` goes before each field's name.
        """
        self.thing = thing
        self.changes: list[tuple[Setting, object]] = []
        for setting in settings_of(type(thing)):
            if setting.name not in skip:
                setting = replace(setting, title=form.library.called(setting.title))
                now = getattr(thing, setting.name)
                value = _field(form, prefix + setting.name, setting, now)
                form.layout.stored()
                form.layout.help(setting.help or form.fields[-1].help)
                if value != now:
                    self.changes.append((setting, value))

    def value(self, name: str) -> Any:
        """Return what a field will hold once the changes are applied."""
        return next((value for setting, value in self.changes if setting.name == name), getattr(self.thing, name))

    def apply(self) -> list[Changed]:
        """Write the changes to the struct, and return a description of each."""
        return list(self._write())

    def _write(self) -> Iterator[Changed]:
        """Apply each change as it is iterated over, and yield a description of it, such as "Armor: 1 → 2"."""
        for setting, value in self.changes:
            was = setting.say(getattr(self.thing, setting.name)) or "nothing"
            setattr(self.thing, setting.name, value)
            if setting.type is bool:
                yield _switch_in_words(setting, is_on=bool(value))
            else:
                change = "rewritten" if setting.extra.get("long") else f"{was} → {setting.say(value) or 'nothing'}"
                yield Changed(f"{setting.title}: {change}")


def _switch_in_words(setting: Setting, *, is_on: bool) -> Changed:
    """Describe a tick box that has changed, as in "“Hard mode” is now on".

    A title of one word with no help is worded as a state instead, as in "is now broken" or "is no longer broken".
    """
    title = setting.title
    if " " in title or setting.help:
        return Changed(f"“{title}” is now {'on' if is_on else 'off'}")
    return Changed(f"is {'now' if is_on else 'no longer'} {title.lower()}", is_state=True)


def _field(form: SeatForm, name: str, setting: Setting, now: Any) -> object:
    """Add the kind of form field that suits a setting's type, and return its value.

    `now` is the setting's present value, which the field starts with.
    """
    meta, title = setting.meta, setting.title
    if setting.type is bool:
        return form.flag(name, title, now)
    if setting.type is int:
        least = min(-99, now) if meta.ge is None else int(meta.ge)
        return form.number(name, title, now, least=least, most=max(99, now) if meta.le is None else int(meta.le))
    if options := setting.extra.get("options"):
        return form.choose(name, title, options, now)
    if topics := setting.extra.get("of"):
        return form.pick(name, title, dict.fromkeys([*form.library.names(topics), now]), default=now)
    if get_origin(setting.type) is list:
        return form.names(name, title, now, least=meta.min_length or 0, most=meta.max_length or max(20, len(now)))
    if bounds := setting.extra.get("numbers"):
        count, least, most = bounds
        numbers = whole_numbers(form.text(name, title, now)) or []
        if len(numbers) != count or not all(least <= number <= most for number in numbers):
            form.problem(name, f"{title}: write {count} whole numbers from {least} to {most}, with commas between.")
        return ", ".join(map(signed if least < 0 else str, numbers))
    if setting.extra.get("long"):
        return read_edit(form, name, title, now)
    return form.text(name, title, now, required=bool(meta.min_length), most=meta.max_length or limits.NAME)


def wants_removal(form: BaseForm) -> bool:
    """Add a tick box for removing the thing that a form edits, and return whether it is ticked.

    It also labels the form's button "Remove" or "Save" to match.
    """
    is_wanted = form.flag("remove", "Remove it")
    form.button = "Remove" if is_wanted else "Save"
    return is_wanted


def house_rules_of(world: object) -> Struct | None:
    """Return the struct that holds a world's house rules, or None if it has none."""
    rules = getattr(world, "house_rules", None)
    return rules if isinstance(rules, Struct) else None
