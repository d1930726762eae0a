"""A three-way merge of states, by which an undo or a reroll in one scene leaves what has happened in the others."""

from random import Random
from typing import Any

import msgspec

from tableside.engine.errors import TooLate
from tableside.engine.play import Play
from tableside.engine.runner import TABLE
from tableside.engine.steps import AnyState
from tableside.engine.throws import Thrower
from tableside.tables.transaction import Table

MOVED_ON = "The game has moved on too far from there. Ask the GM to undo it."
_ABSENT = object()


def carry_over(table: Table, before: AnyState, after: AnyState, onto: AnyState) -> AnyState:
    """A copy of `onto`, with whatever differs from `before` to `after`. Raises `TooLate` if both change one thing.

    Two changes to a number add up, as when one hero's Fate is spent in two scenes.
    """
    merged = _merge(_plain(before), _plain(after), _plain(onto))
    if any(one["scene"] not in merged["scenes"] for one in merged["cast"].values()):
        raise TooLate(MOVED_ON)
    first, *others = (
        fields | {"characters": [one["sheet"] for one in merged["cast"].values() if one["scene"] == id]}
        for id, fields in merged["scenes"].items()
    )
    world = merged["shared"] | first | {"last_id": max(after.world.last_id, onto.world.last_id)}
    plain = {"version": table.game.version, "world": world, "open": list(merged["open"].values()), "elsewhere": others}
    try:
        state = table.game.load(msgspec.json.encode(plain))
    except msgspec.ValidationError:
        raise TooLate(MOVED_ON) from None
    # One side may lean on what the other has removed, as with a Bond to a hero whose making is undone.
    play = Play(table.sitting(TABLE, state), Thrower(Random(0).randint))
    for id in state.world.scene_ids():
        with state.world.in_scene(id):
            table.game.tidy(play)
    return state


def _plain(state: AnyState) -> dict[str, Any]:
    """A state as plain data, in a shape that does not depend on which scene its world holds.

    Characters stand apart from their scenes, so that one can be changed on one side and moved on the other.
    """
    own, worlds = state.world.scene_fields, [state.world, *state.elsewhere]
    plain = msgspec.to_builtins(worlds)
    return {
        "shared": {name: value for name, value in plain[0].items() if name not in own},
        "scenes": {
            world.thread_id: {name: fields[name] for name in own if name in fields and name != "characters"}
            for world, fields in zip(worlds, plain, strict=True)
        },
        "cast": {
            sheet["id"]: {"scene": world.thread_id, "sheet": sheet}
            for world, fields in zip(worlds, plain, strict=True)
            for sheet in fields.get("characters", ())
        },
        "open": {one.id or one.origin or one.question: msgspec.to_builtins(one) for one in state.open},
    }


def _merge(before: Any, after: Any, onto: Any) -> Any:
    versions = (before, after, onto)
    if before == after:
        return onto
    if before == onto:
        return after
    if _ABSENT in (after, onto):
        return _ABSENT
    if all(type(one) is int for one in versions):
        return onto + after - before
    if all(isinstance(one, dict) for one in versions):
        merged = {key: _merge(*(one.get(key, _ABSENT) for one in versions)) for key in onto | after}
        return {key: value for key, value in merged.items() if value is not _ABSENT}
    if all(isinstance(one, list) and all(isinstance(item, dict) and "id" in item for item in one) for one in versions):
        return list(_merge(*({item["id"]: item for item in one} for one in versions)).values())
    if after == onto:
        return onto
    raise TooLate(MOVED_ON)
