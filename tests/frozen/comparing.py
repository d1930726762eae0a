"""Telling whether all that a release wrote is still there."""

import base64
import gzip
import json
import operator
import re

from msgspec import Struct, structs
from msgspec import json as encoding

from tableside.tables.transfer.packing import Packer

# What is meant to differ once it has been read, by the end of its path.
CHANGED = (
    r"version|format",
    # An import pauses the clocks, counts all as read, and keeps what a reroll needs in another shape.
    r"paused_at|imported_at|joined|desk\.replay\..*",
    # These became `gm_only`, which tests/tables/test_merging.py checks.
    r"desk\.changes\[\]\.(unseen|secret\..*)",
    # Former keys become bonuses and requirements, which test_former_keys.py checks.
    r"abilities(\[\])?\.(avoid|armor|wounds|hands|free_attached|(melee|ranged)_(hit|damage)|grapple|hide|mend)",
    r"relics(\[\])?\.(weapon|armor|energize|skills\.\w+)|hope|maneuvers\.ability",
    # An enemy's traits are now its stats, a Zone's Aspects have a kind, and an action knows what it has outlived.
    r"characters\[\]\.traits\[\]\.name|zones\[\]\.aspects\[\]\.kind|steps\[\]\.scene",
)
_CHANGED = re.compile(rf"\.({'|'.join(CHANGED)})$")


def in_full(value):
    """Something as JSON would hold it, with the fields that are left out at their defaults too."""
    if isinstance(value, Struct):
        config = value.__struct_config__
        tag = {config.tag_field: config.tag} if config.tag else {}
        return tag | {one.encode_name: in_full(getattr(value, one.name)) for one in structs.fields(value)}
    if isinstance(value, dict):
        return {str(key): in_full(one) for key, one in value.items()}
    return [*map(in_full, value)] if isinstance(value, list | tuple) else value


def lost(old, new, path="", same=operator.eq):
    """The places in an old JSON document whose values a new one lacks. What is empty may be left out."""
    if isinstance(old, dict):
        inner = new if isinstance(new, dict) else {}
        return {place for key, value in old.items() for place in lost(value, inner.get(key), f"{path}.{key}", same)}
    if isinstance(old, list):
        inner = [*(new if isinstance(new, list) else ()), *[None] * len(old)]
        return {
            place for value, other in zip(old, inner, strict=False) for place in lost(value, other, f"{path}[]", same)
        }
    return set() if same(old, new) or not (old or new) or _CHANGED.search(path) else {path}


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
