"""Telling whether all that a release wrote is still there."""

import base64
import gzip
import json
import operator
import re

from msgspec import Struct, structs
from msgspec import json as encoding

from tableside.engine.audience import Audience
from tableside.engine.encoding import encode_audience
from tableside.tables.transfer.packing import Packer

# Each pattern below matches the end of a path at which a value is meant to differ once it has been read.
VERSIONS = [r"(desk|state|entry)\.version", r"tableside\[\]\.format"]
# An import pauses the clocks, records its own time, and counts the story so far as read.
CHANGED_BY_IMPORT = [r"desk\.pace\.paused_at", r"desk\.imported_at", r"desk\.members\[\]\.joined"]
CHANGED_SINCE = {
    "first": [
        # What a reroll needs is kept in another shape.
        r"desk\.replay\..*",
        # These keys became bonuses and requirements, which test_former_keys.py checks.
        r"abilities(\[\])?\.(avoid|wounds|hands|free_attached|melee_hit|melee_damage|ranged_hit|grapple|hide|mend)",
        r"relics(\[\])?\.(weapon|armor|energize|skills\.\w+)",
        r"(moves|options|advancements|fellowship_moves)(\[\])?\.hope",
        r"maneuvers\.ability",
        # An enemy's traits are now its stats.
        r"characters\[\]\.traits\[\]\.name",
        # A Zone's Aspects have a kind of their own.
        r"zones\[\]\.aspects\[\]\.kind",
        # An action now records what it has outlived, in place of its scene.
        r"steps\[\]\.scene",
    ],
    "second": [
        # These became `gm_only`, which tests/tables/test_merging.py checks.
        r"desk\.changes\[\]\.(unseen|secret\.(seq|last_id))",
        # Voices became people, which test_formats.py checks.
        r"desk\.voices\b.*",
    ],
}


def in_full(value):
    """Something as JSON would hold it, with the fields that are left out at their defaults too."""
    if isinstance(value, Audience):
        return encode_audience(value)
    if isinstance(value, Struct):
        config = value.__struct_config__
        tag = {config.tag_field: config.tag} if config.tag else {}
        return tag | dict(zip(value.__struct_encode_fields__, map(in_full, structs.astuple(value)), strict=True))
    if isinstance(value, dict):
        return {str(key): in_full(one) for key, one in value.items()}
    return [*map(in_full, value)] if isinstance(value, list | tuple) else value


def lost(old, new, release, *, also_changed=(), path="", same=operator.eq):
    """The paths at which a new JSON document lacks a value that a release wrote, and should still have it."""
    changed = "|".join([*VERSIONS, *CHANGED_SINCE.get(release, []), *also_changed])
    return {place for place in _differences(old, new, path, same) if not re.search(rf"\.({changed})$", place)}


def _differences(old, new, path, same):
    """Yield each path at which an old value is missing or different.

    An empty value may be left out, and a pack can write a name that is a key with underscores for its spaces.
    """
    if isinstance(old, dict):
        inner = new if isinstance(new, dict) else {}
        for key, value in old.items():
            yield from _differences(value, inner.get(key, inner.get(key.replace("_", " "))), f"{path}.{key}", same)
    elif isinstance(old, list):
        inner = [*(new if isinstance(new, list) else ()), *[None] * len(old)]
        for value, other in zip(old, inner, strict=False):
            yield from _differences(value, other, f"{path}[]", same)
    elif not same(old, new) and (old or new):
        yield path


def records(export, game=None):
    """An export's records by their kind. Given its game, the states are upgraded, and in full."""
    kinds, packer = {}, Packer()
    for record in map(json.loads, gzip.decompress(export).splitlines()):
        if record["record"] == "packed":
            record = json.loads(packer.unpack(base64.b64decode(record["frame"])))
        if game and "state" in record:
            record["state"] = in_full(game.load(encoding.encode(record["state"])))
        kinds.setdefault(record["record"], []).append(record)
    return kinds
