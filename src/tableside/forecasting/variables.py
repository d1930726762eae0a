"""What a comparison can change about a fight: a house rule, a number on a sheet or in an entry, or a count of NPCs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct, structs

from tableside.dice import Faces
from tableside.engine.content import Content
from tableside.engine.editing import house_rules_of, settings_of
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import SheetNumber
from tableside.engine.keys import keys_of, within
from tableside.engine.play import Play
from tableside.engine.seat_context import SeatContext
from tableside.engine.text import capital, quoted, whole_number
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character
from tableside.forecasting.fights import forecaster_of

MAX_VALUES = 12
_MOST_OF_A_KIND = 30
_MOST_IN_ENTRIES = 1_000

Context = SeatContext[Any]
Path = tuple[str | int, ...]


class Variable(Struct, kw_only=True):
    """One thing that can be changed. It is a number from `least` to `most`, unless it has `options`."""

    id: str
    # The heading that it is listed under, such as a character's name, and its own name there.
    group: str
    label: str
    # Its present value, and the label of each value that it can have.
    value: str
    options: dict[str, str] = {}
    least: int = 0
    most: int = 0

    @property
    def title(self) -> str:
        """Its name on a chart, such as "Energize" or "Wolf: Strength"."""
        return self.label if self.id.startswith("rule.") else f"{self.group}: {self.label}"

    def say(self, value: str) -> str:
        """Return one of its values as people read it."""
        return self.options.get(value) or value.replace("-", "−")

    def values_between(self, first: object, last: object) -> list[str]:
        """Return all its options, or else at most `MAX_VALUES` numbers in even steps from one end to the other.

        With only one end, or two that are equal, it returns that number and the present value. Raises `Refusal` if
        there is no end, or for a number that it cannot be.
        """
        if self.options:
            return list(self.options)
        ends = [self.checked(one) for one in (first, last) if one not in (None, "")]
        if not ends:
            raise Refusal(f"Give a number for “{self.title}” to compare with.", "change")
        if len(set(ends)) == 1:
            return sorted({self.value, ends[0]}, key=int)
        least, most = sorted(map(int, ends))
        step = -((least - most) // (MAX_VALUES - 1))
        return [*map(str, range(least, most, step)), str(most)]

    def checked(self, value: object) -> str:
        """Return a value as it is spelt here. Raises `Refusal` if it cannot have that value."""
        if self.options and value in self.options:
            return str(value)
        if not self.options and (number := whole_number(value)) is not None and self.least <= number <= self.most:
            return str(number)
        allowed = (
            f"one of {', '.join(self.options)}" if self.options else f"a whole number from {self.least} to {self.most}"
        )
        raise Refusal(f"“{self.title}” must be {allowed}, not {quoted(value)}.", "change")


class Change(Struct, frozen=True):
    """The id of a `Variable`, and a value for it."""

    variable: str
    value: str


Setter = Callable[[str], Context | None]
Found = Iterator[tuple[Variable, Setter]]


def variables(context: Context) -> list[Variable]:
    """Return everything that can be changed about the fight that starts in a context."""
    return list({one.id: one for one, _ in _find(context)}.values())


def variable_with_id(context: Context, id: str) -> Variable:
    """Return one of the `variables`. Raises `Refusal` if there is no such variable."""
    return _with_id(context, id)[0]


def changed(context: Context, change: Change | None) -> Context:
    """Apply a change to a fight's start, and return the context to play. Raises `Refusal` if it cannot be made.

    It changes the context's state, so pass a copy.
    """
    if change is None:
        return context
    variable, make = _with_id(context, change.variable)
    return make(variable.checked(change.value)) or context


def _with_id(context: Context, id: str) -> tuple[Variable, Setter]:
    """Return the variable with this id, and the function that sets it. Raises `Refusal` if there is none."""
    for variable, make in _find(context):
        if variable.id == id:
            return variable, make
    raise Refusal("What you chose to change is no longer part of this fight. Choose something else.", "change")


def _find(context: Context) -> Found:
    """Yield each variable, with the function that sets it. That returns a new context if the content has changed."""
    yield from _house_rules(context)
    kinds: defaultdict[str, list[Character]] = defaultdict(list)
    for one in context.world.characters:
        if context.game.scene_rules.can_go_off_stage(one) and not one.shared:
            side = "" if one.hero or context.world.is_foe(one) else " (ally)"
            kinds[one.name if one.hero else re.sub(r" [0-9]+$", "", one.name) + side].append(one)
    for name, alike in kinds.items():
        yield from _on_sheets(context, name, alike)
    yield from _in_entries(context)


def _house_rules(context: Context) -> Found:
    """Yield each house rule that is a switch, a choice or a number, with its setter, except the `idle_rules`."""
    rules, idle = house_rules_of(context.world), forecaster_of(context.game).idle_rules
    for one in settings_of(type(rules)) if rules else ():
        now, read = getattr(rules, one.name), dict[Any, Callable[[str], object]]({bool: "yes".__eq__, int: int})
        options = {"no": "No", "yes": "Yes"} if one.type is bool else dict(one.extra.get("options", {}))
        if one.name not in idle and (options or one.type is int):
            variable = Variable(
                id=f"rule.{one.name}",
                group="House rules",
                label=context.library.with_stat_labels(one.title),
                value=one.say(now) if one.type is bool else str(now),
                options=options,
                least=int(one.meta.ge or 0),
                most=int(one.meta.le or 0),
            )
            yield variable, partial(_set_rule, rules, one.name, read.get(one.type, str))


def _set_rule(rules: object, name: str, read: Callable[[str], object], value: str) -> None:
    """Set the house rule `name` on `rules` to what `read` makes of the text `value`."""
    setattr(rules, name, read(value))


def _on_sheets(context: Context, name: str, alike: Sequence[Character]) -> Found:
    """Yield the numbers of a hero, or of all the NPCs of one kind. Those NPCs can also be more or fewer."""
    if not alike[0].hero:
        most = max(len(alike), _MOST_OF_A_KIND)
        count = Variable(id=f"count.{name}", group=name, label="How many", value=str(len(alike)), least=1, most=most)
        yield count, partial(_set_count, context, alike)
    numbers = [
        one for character in alike for one in forecaster_of(context.game).sheet_numbers(context.world, character)
    ]
    for label in dict.fromkeys(one.label for one in numbers):
        same = [one for one in numbers if one.label == label]
        _, value, least, most, _ = same[0]
        variable = Variable(
            id=f"sheet.{name}.{label}", group=name, label=label, value=str(value), least=least, most=most
        )
        yield variable, partial(_set_on_sheets, same)


def _set_on_sheets(numbers: Sequence[SheetNumber], value: str) -> None:
    """Set each of these numbers, on its own sheet, to the whole number in `value`."""
    for one in numbers:
        one.set(int(value))


def _set_count(context: Context, alike: Sequence[Character], value: str) -> None:
    """Remove the last of some NPCs, or add copies of the first, until there are `value` of them.

    The forecaster then prepares the world again.
    """
    world, extra = context.world, {one.id for one in alike[int(value) :]}
    world.characters = [one for one in world.characters if one.id not in extra]
    for _ in range(int(value) - len(alike)):
        copy = msgspec.json.decode(msgspec.json.encode(alike[0]), type=type(alike[0]))
        for prefix, thing in context.game.cast_rules.possessions(copy):
            thing.id = world.new_id(prefix)
        world.on_enter([world.add(copy)])
    forecaster_of(context.game).prepare(world)


def _in_entries(context: Context) -> Found:
    """Yield the plain numbers that are written in the entries that the fighters use, such as a spell's points."""
    used = {(type(one), one.name) for one in forecaster_of(context.game)(context).entries_in_use(context.world)}
    entries = sorted(
        (one for one in context.library.written if (type(one), one.name) in used), key=lambda one: one.name
    )
    numbers = ((entry, *found) for entry in entries for found in _numbers_in(entry))
    for _, (entry, path, labels, value) in zip(range(_MOST_IN_ENTRIES), numbers, strict=False):
        variable = Variable(
            id=".".join(map(str, ["entry", entry.topic, entry.name, *path])),
            group=entry.name,
            label=capital(", ".join(labels)),
            value=str(value),
            least=-999,
            most=999,
        )
        yield variable, partial(_set_in_entry, context, variable, entry, path)


def _numbers_in(thing: Struct) -> Iterator[tuple[Path, list[str], int]]:
    """Yield the path, the labels along it and the value of each whole number in a struct, apart from defaults of 0."""
    for key in (one for one in keys_of(type(thing)) if one.use != "derived"):
        value, label = getattr(thing, key.name), re.sub(r" \(.*", "", key.label)
        label = label[:1].lower() + label[1:] if label[1:].islower() else label
        parts: dict[Path, tuple[str, Any]] = {(key.name,): (label, value)}
        if isinstance(value, list):
            item = re.sub("^an? ", "", key.extra.get("one", label))
            parts = {(key.name, at): (f"{item} {at + 1}", one) for at, one in enumerate(value)}
        elif isinstance(value, dict):
            parts = {(key.name, name): (f"{label} ({name})", one) for name, one in value.items()}
        for path, (words, part) in parts.items():
            if type(part) is int and (part or key.default != 0):
                yield path, [words], part
            elif isinstance(part, Struct):
                yield from (((*path, *rest), [words, *labels], one) for rest, labels, one in _numbers_in(part))


def _with_number(thing: Any, path: Path, number: int) -> Any:
    """Return a copy of a struct, a list or a dict with the number at a path replaced."""
    if not path:
        return number
    step, rest = path[0], path[1:]
    if isinstance(thing, Struct):
        return structs.replace(thing, **{str(step): _with_number(getattr(thing, str(step)), rest, number)})
    copy = thing.copy()
    copy[step] = _with_number(thing[step], rest, number)
    return copy


def _set_in_entry(context: Context, variable: Variable, entry: Content, path: Path, value: str) -> Context:
    """Return a context whose content has the changed entry, and update the sheets as the workshop would.

    The two contexts share those sheets. Raises `Refusal` if a pack could not hold that value.
    """
    try:
        new = msgspec.json.decode(msgspec.json.encode(_with_number(entry, path, int(value))), type=type(entry))
        library = context.library.with_entries([new])
        fault = next((fault for _, fault in library.faults_among(list(within(new)))), None)
    except msgspec.ValidationError:
        fault = "It is outside the range that a pack allows."
    if fault:
        raise Refusal(f"“{variable.title}” cannot be {variable.say(value)}. {capital(fault)}", "change")
    after = replace(context, library=library)
    context.game.content_rules.follow_changes(Play(after, DiceRoller(Faces())), context.library, None)
    return after
