"""From plain data to typed structs: forgiving of spelling, and listing every fault instead of stopping at one."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from msgspec import Struct, inspect

from tableside.content.files import MAX_FAULTS, BadFile
from tableside.engine import limits
from tableside.engine.content import Content
from tableside.engine.formats import FormerKeys
from tableside.engine.keys import bare_type, keys_of
from tableside.engine.library import Library
from tableside.engine.text import fold, is_storable, nearest, quoted, tidy_line, tidy_text, whole_number, yes_or_no

T = TypeVar("T")
_type_info: Callable[[Any], inspect.Type] = cache(inspect.type_info)


class Validator:
    """Turns the plain data of one file into structs, and collects every fault in `faults`.

    After `MAX_FAULTS` faults it gives up, and raises `BadFile` for the file `name`.
    """

    def __init__(self, name: str, former_keys: Mapping[type[Any], type[FormerKeys]] | None = None) -> None:
        self.name = name
        self._former_keys = former_keys or {}
        # Every struct that was built, with its place in the file, for the checks that need the whole library.
        self.structs: list[tuple[str, Struct]] = []
        self.faults: list[str] = []
        # The entries that had a fault, each reduced to its name and its topics.
        self._broken: list[Content] = []

    def validate(self, value: object, kind: type[T], place: str = "") -> T | None:
        """Convert a value to the type `kind`, or record its faults and return None.

        `place` starts each fault's message.
        """
        converted: T | None = self.validate_as(value, _type_info(kind), place)
        return converted

    def validate_as(self, value: object, kind: inspect.Type, place: str = "") -> Any:
        """Convert a value as `validate` does, given a type that `msgspec.inspect` has already described."""
        before = len(self.faults)
        converted = self._convert(value, kind, place)
        return converted if len(self.faults) == before else None

    def fault(self, place: str, message: str) -> None:
        """Record a fault at a place in the file. Raises `BadFile` once there are more than `MAX_FAULTS`."""
        self.faults.append(f"{place}: {message}" if place else message)
        if len(self.faults) > MAX_FAULTS:
            raise BadFile(self.name, self.faults)

    def known_keys(self, table: dict[str, Any], known: list[str], place: str) -> dict[str, Any]:
        """Return a TOML table with its keys spelt as in `known`. Record a fault for each unknown or repeated key.

        Those keys are left out of the result, though a repeated key keeps its first value.
        """
        spellings = {fold(key): key for key in known}
        values: dict[str, Any] = {}
        for typed, value in table.items():
            key = spellings.get(fold(typed))
            if key is None:
                self.fault(place, f"{quoted(typed)} is not a known key. {nearest(typed, known)}")
            elif key in values:
                self.fault(place, f"“{key}” appears twice, with different spellings. Keep one.")
            else:
                values[key] = value
        return values

    def _convert(self, value: object, kind: inspect.Type, place: str) -> Any:
        """Convert a value from a file to the type `kind`, and return it.

        If it does not fit, record a fault at `place`. The result is then unusable, and need not be None, so check
        `faults`.
        """
        match kind:
            case inspect.Metadata():
                return self._convert(value, bare_type(kind), place)
            case inspect.UnionType():
                # Only ever one thing, or a number or dice; and perhaps None, which TOML cannot say.
                kinds = [one for one in kind.types if not isinstance(one, inspect.NoneType)]
                is_dice = isinstance(value, str) and whole_number(value) is None
                return self._convert(value, kinds[-1 if is_dice else 0], place)
            case inspect.IntType():
                return self._number(value, kind, place)
            case inspect.StrType():
                return self._text(value, kind, place)
            case inspect.BoolType():
                if (truth := yes_or_no(value)) is None:
                    self.fault(place, f"write true or false, not {quoted(value)}.")
                return truth
            case inspect.LiteralType():
                options = {fold(str(option)): option for option in kind.values}
                typed = "" if isinstance(value, list | dict) else str(value)
                if isinstance(value, list | dict) or fold(typed) not in options:
                    self.fault(place, f"{quoted(value)} is not known. {nearest(typed, map(str, kind.values))}")
                return options.get(fold(typed))
            case inspect.ListType():
                return self._list(value, kind, place)
            case inspect.StructType() if isinstance(value, str) and hasattr(kind.cls, "short_form"):
                return self._struct({kind.cls.short_form: value}, kind, place)
            case inspect.DictType() | inspect.StructType() if not isinstance(value, dict):
                return self.fault(place, f"write a table of keys and values here, not {quoted(value)}.")
            case inspect.DictType() if isinstance(value, dict):
                keys = list({fold(key): tidy_line(key) for key in value if is_storable(key)}.values())
                values = self.known_keys(value, keys, place)
                return {
                    key: self._convert(one, kind.value_type, _place_of_key(place, key)) for key, one in values.items()
                }
            case inspect.StructType() if isinstance(value, dict):
                return self._struct(value, kind, place)
        raise TypeError(f"A file cannot hold {kind}.")

    def _number(self, value: object, kind: inspect.IntType, place: str) -> int | None:
        """Return a value as a whole number. If it is not one, record a fault and return None.

        A number outside its bounds is a fault too, but is still returned. The bounds are -99 and 99 by default.
        """
        number = whole_number(value)
        least, most = -99 if kind.ge is None else kind.ge, 99 if kind.le is None else kind.le
        if number is None or not least <= number <= most:
            self.fault(place, f"write a whole number from {least} to {most}, not {quoted(value)}.")
        return number

    def _text(self, value: object, kind: inspect.StrType, place: str) -> str:
        """Return a value as tidied text. Record a fault if it is not text, or is too short or too long."""
        if not isinstance(value, str) or not is_storable(value):
            self.fault(place, f"write text in quotation marks, not {quoted(value)}.")
            return ""
        most = kind.max_length or limits.NOTES
        text = tidy_line(value) if most <= limits.SENTENCE else tidy_text(value).strip()
        if not (kind.min_length or 0) <= len(text) <= most:
            self.fault(place, f"write {_range_in_words(kind.min_length or 0, most)} characters, not {len(text):,}.")
        return text

    def _list(self, value: object, kind: inspect.ListType, place: str) -> list[Any]:
        """Convert each item of a list. A single value counts as a list of one.

        A wrong length is a fault, and gives an empty list. The default maximum is 100 items.
        """
        items = value if isinstance(value, list) else [value]
        least, most = kind.min_length or 0, kind.max_length or 100
        if not least <= len(items) <= most:
            self.fault(place, f"list {_range_in_words(least, most)} items, not {len(items)}.")
            return []
        return [self._convert(item, kind.item_type, entry_place(place, at, item)) for at, item in enumerate(items, 1)]

    def _struct(self, table: dict[str, Any], kind: inspect.StructType, place: str) -> Any:
        """Build a struct from a TOML table, upgrading any former keys, and add it to `structs` for `check`.

        Return None if any of its keys has a fault. A faulty entry's name is remembered, so that references to it are
        not reported too.
        """
        before = len(self.faults)
        table, former = self._split_former_keys(table, kind.cls, place)
        given = self.known_keys(table, [key.name for key in keys_of(kind.cls) if key.use != "derived"], place)
        values = {}
        for field in kind.fields:
            if field.name in given:
                values[field.name] = self._convert(given[field.name], field.type, _place_of_key(place, field.name))
            elif field.required:
                self.fault(place, f"“{field.name}” is missing.")
        if len(self.faults) > before:
            if issubclass(kind.cls, Content) and values.get("name"):
                self._broken.append(_placeholder_for(kind.cls)(name=values["name"]))
            return None
        self.structs.append((place, former.upgrade(kind.cls(**values)) if former else kind.cls(**values)))
        return self.structs[-1][1]

    def _split_former_keys(
        self, table: dict[str, Any], kind: type, place: str
    ) -> tuple[dict[str, Any], FormerKeys | None]:
        """Return a table without the former keys of its kind, and those keys by themselves if it has any."""
        if (former := self._former_keys.get(kind)) is None:
            return table, None
        names = set(map(fold, former.__struct_fields__))
        old = {key: value for key, value in table.items() if fold(key) in names}
        rest = {key: value for key, value in table.items() if key not in old}
        return rest, self.validate(old, former, place) if old else None

    def check(self, library: Library) -> list[str]:
        """Check each struct that was built against `library`, and return the faults. It stops just past `MAX_FAULTS`.

        A reference to an entry that could not be read is no fault. If the game's own rules could not be read, nothing
        is checked.
        """
        if any(entry.is_single for entry in self._broken):
            # Every other entry is checked against a game's rules, and those could not be read.
            return []
        if self._broken:
            # A broken entry has been reported once, and those that name it have done nothing wrong.
            library = Library([*self._broken, *library.written])
        faults = islice(library.faults_among([thing for _, thing in self.structs]), MAX_FAULTS + 1)
        return [f"{self.structs[at][0]}: {fault}".removeprefix(": ") for at, fault in faults]


@cache
def _placeholder_for(kind: type[Content]) -> type[Content]:
    """Return a kind of entry that has only a name, and that other entries can name wherever they could name `kind`."""

    class Placeholder(Content):
        topic = kind.topic
        other_topics = kind.topics()
        is_single = kind.is_single

    return Placeholder


def entry_place(place: str, number: int, entry: object) -> str:
    """Return how a fault names an item of a list, such as `gear 3 (“Rope”)`."""
    names = [value for key, value in entry.items() if fold(key) == "name"] if isinstance(entry, dict) else []
    return f"{place} {number}" + (f" ({quoted(names[0])})" if names else "")


def _range_in_words(least: int, most: int) -> str:
    """Describe a range for a message, as "exactly 3", "from 1 to 5" or "at most 5"."""
    return f"exactly {most:,}" if least == most else f"from {least} to {most:,}" if least else f"at most {most:,}"


def _place_of_key(place: str, key: str) -> str:
    """Return how a fault names a key inside `place`, such as "gear 3, cost"."""
    return f"{place}, {key}" if place else key
