"""A three-way merge of game states. It is how an undo or a reroll keeps the changes that were made after it.

A merge takes the difference from an `old` state to a `new` one, and applies it to a `later` state that has changes of
its own. Where both sides changed the same value, the later change wins, unless the value's type is `ADDITIVE`.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from msgspec import Meta, Struct, structs

from tableside.engine.errors import TooLate
from tableside.engine.scenes import by_age
from tableside.engine.steps import AnyState, Open, State

ADDITIVE = Meta(extra={"additive": True})
"""Marks a number that is gained and spent, such as Fate points, or a dict of such numbers. Two changes to it add up."""

MOVED_ON = "A later action depends on this one. Ask the GM to undo it."

_ABSENT: Any = object()


class _Bounds(NamedTuple):
    least: int | None
    most: int | None


def merge_states(old: AnyState, new: AnyState, later: AnyState, *, allow_debt: bool) -> AnyState:
    """Return `later` with the difference from `old` to `new` applied. The result shares objects with its inputs.

    Raises `TooLate` if the difference takes back something that has been used since: a point that has been spent, an
    item that has been picked up, a scene that someone has entered, or a question that has been answered. With
    `allow_debt`, a spent point is written off, and an open action is taken from `new`.
    """
    merger, states = _Merger(allow_debt), (old, new, later)
    shared = merger.fields(type(later.world), *map(_shared_fields, states))
    shared["last_id"] = max(new.world.last_id, later.world.last_id)
    scenes = merger.by_key(*map(_scenes, states))
    cast = merger.by_key(*map(_cast, states))
    if any(place.scene not in scenes for place in cast.values()):
        raise TooLate(MOVED_ON)
    for id in sorted(cast, key=by_age):
        scenes[cast[id].scene].characters.append(cast[id].character)
    first, *others = scenes.values()
    open_actions = merger.open_actions(*(state.open for state in states))
    merged = State(later.version, structs.replace(first, **shared), open_actions, others)
    if _count_things(merged) - (_count_things(new) | _count_things(later)):
        raise TooLate(MOVED_ON)
    return merged


class _Placed(Struct):
    """A character and their scene, kept apart so that one side can change the sheet while the other moves it."""

    scene: str
    character: Any


def _worlds(state: AnyState) -> list[Any]:
    """Return a world for each scene of a state."""
    return [state.world, *state.elsewhere]


def _shared_fields(state: AnyState) -> dict[str, Any]:
    """Return the world's fields that belong to the whole table, and not to one scene, by name."""
    return {name: value for name, value in structs.asdict(state.world).items() if name not in state.world.scene_fields}


def _scenes(state: AnyState) -> dict[str, Any]:
    """Return each scene, by its id, as a new world that has only that scene's fields and no characters."""
    names = [name for name in state.world.scene_fields if name != "characters"]
    return {one.thread_id: type(one)(**{name: getattr(one, name) for name in names}) for one in _worlds(state)}


def _cast(state: AnyState) -> dict[str, _Placed]:
    """Return every character of every scene, together with the id of that scene, by the character's id."""
    return {one.id: _Placed(world.thread_id, one) for world in _worlds(state) for one in world.characters}


def _count_things(state: AnyState) -> Counter[tuple[type, str]]:
    """Count how often each thing with an id appears in the lists of the scenes and sheets, by its type and id.

    That shows whether a merge has put one thing in two places.
    """

    def things(value: object) -> Iterator[tuple[type, str]]:
        if isinstance(value, list):
            yield from ((type(one), one.id) for one in value if _has_id(one))
        if isinstance(value, list | Struct):
            for part in structs.astuple(value) if isinstance(value, Struct) else value:
                yield from things(part)

    return Counter(things([*_scenes(state).values(), *state.world.everyone()]))


def _has_id(value: object) -> bool:
    """Whether a value is a struct with an id that is not empty."""
    return isinstance(value, Struct) and bool(getattr(value, "id", ""))


@cache
def _additive_fields(kind: type) -> dict[str, _Bounds]:
    """Return the bounds of each `ADDITIVE` field of a struct type, by its name."""
    found = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        marks = [mark for mark in getattr(hint, "__metadata__", ()) if isinstance(mark, Meta)]
        if ADDITIVE in marks:
            least = next((int(mark.ge) for mark in marks if mark.ge is not None), None)
            most = next((int(mark.le) for mark in marks if mark.le is not None), None)
            found[name] = _Bounds(least, most)
    return found


class _Merger:
    """Merges three versions of each kind of value. Every method takes the `old`, `new` and `later` versions."""

    def __init__(self, allow_debt: bool) -> None:
        self.allow_debt = allow_debt

    def value(self, old: Any, new: Any, later: Any) -> Any:
        """Merge one value. If only one side changed it, that side wins.

        If both did, lists, structs and dicts are merged part by part, and a struct that `new` removed stays removed. In
        any other clash, `later` wins.
        """
        if old == new:
            return later
        if old == later:
            return new
        versions = (old, new, later)
        if all(isinstance(one, list) or one is _ABSENT for one in versions):
            return self._list(*([] if one is _ABSENT else one for one in versions))
        if new is _ABSENT and isinstance(later, Struct):
            return _ABSENT
        if isinstance(later, Struct) and type(old) is type(new) is type(later):
            return structs.replace(later, **self.fields(type(later), *map(structs.asdict, versions)))
        if all(isinstance(one, dict) for one in versions):
            return self.by_key(*versions)
        return later

    def fields(self, kind: type, old: dict[str, Any], new: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        """Merge the fields of a struct of type `kind`, and return them by name. `ADDITIVE` fields add up."""
        additive = _additive_fields(kind)
        return {
            name: self._sum(old[name], new[name], value, additive[name])
            if name in additive
            else self.value(old[name], new[name], value)
            for name, value in later.items()
        }

    def by_key(self, old: dict[str, Any], new: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
        """Merge dicts key by key, and leave out the keys that the merge removes."""
        merged = {key: self.value(*(one.get(key, _ABSENT) for one in (old, new, later))) for key in new | later}
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def open_actions(self, old: list[Open], new: list[Open], later: list[Open]) -> list[Open]:
        """Merge the open actions. Each is taken whole from one side, because its steps only make sense together.

        If both sides have changed one in different ways, this raises `TooLate`. The side of `new` wins instead if it
        has closed the action, or if debt is allowed.
        """
        were, become, are = ({one.id or one.origin or one.question: one for one in some} for some in (old, new, later))
        merged = []
        for key in become | are:
            was, becomes, now = (_without_question_ids(some.get(key)) for some in (were, become, are))
            if becomes not in (was, now, None) and now != was and not self.allow_debt:
                raise TooLate(MOVED_ON)
            if action := (are if becomes == was else become).get(key):
                merged.append(action)
        return merged

    def _sum(self, old: Any, new: Any, later: Any, bounds: _Bounds) -> Any:
        """Add the change from `old` to `new` to the `later` number, or to each number of a dict.

        A sum above the upper bound is capped. One below the lower bound raises `TooLate`, or becomes that bound if debt
        is allowed. A dict's numbers ignore `bounds`, and only have to be at least 0.
        """
        if old in (new, later):
            return self.value(old, new, later)
        if isinstance(later, dict):
            return {
                key: self._sum(old.get(key, 0), new.get(key, 0), later.get(key, 0), _Bounds(0, None))
                for key in new | later
            }
        total = later + new - old
        if bounds.least is not None and total < bounds.least:
            if not self.allow_debt:
                raise TooLate(MOVED_ON)
            return bounds.least
        return total if bounds.most is None else min(total, bounds.most)

    def _list(self, old: list[Any], new: list[Any], later: list[Any]) -> list[Any]:
        """Merge three versions of a list, matching the items by id if they all have unique ids.

        Otherwise, lists of structs that have the same length are matched by position. For any other list, the result is
        `new` without the items that `later` removed, and with the items that `later` added.
        """
        versions = (old, new, later)
        if all(all(map(_has_id, some)) and len({one.id for one in some}) == len(some) for some in versions):
            return list(self.by_key(*({one.id: one for one in some} for some in versions)).values())
        if len(old) == len(new) == len(later) and isinstance(later[0], Struct):
            return [self.value(*same_place) for same_place in zip(*versions, strict=True)]
        # Anything else is a collection, to which each side has added items and from which each has removed some.
        merged, added = list(new), list(later)
        for item in old:
            if item in added:
                added.remove(item)
            elif item in merged:
                merged.remove(item)
        is_a_set = all(all(isinstance(one, str) for one in some) and len(set(some)) == len(some) for some in versions)
        return merged + [item for item in added if not (is_a_set and item in merged)]


def _without_question_ids(action: Open | None) -> Open | None:
    """Return a copy of an open action with its question's ids blanked, for comparing. None stays None."""
    return action and structs.replace(action, question="", origin="")
