"""Taking the secret counters out of a sheet's JSON data, for the character file that a player downloads."""

from collections.abc import Iterator
from typing import Any

from tableside.engine.keys import AT_NAME
from tableside.kit.homebrew.amounts import name_key

# The fields of a sheet that are keyed by counters' names.
_BY_COUNTER = ("counts", "sizes", "maxima", "calculated_maxima", "cost")
_LISTS_OF_RULES = ("bonuses", "events", "results", "moves", "learned_moves")


def without_secret_counters(sheet: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a sheet without its secret counters, their values and maximums, or the rules that name them."""
    secret = set(map(name_key, _secret_counters(sheet)))
    public: dict[str, Any] = _without_counters(sheet, secret)
    if _mentions(public.get("renamings", {}).get("counters"), secret):
        # With only some of the renamings recorded, an import would apply the others a second time.
        del public["renamings"]["counters"]
    return public


def _secret_counters(data: Any) -> Iterator[str]:
    """Yield the name of every secret counter anywhere in some JSON data."""
    if isinstance(data, dict) and isinstance(counters := data.get("counters"), list):
        yield from (one["name"] for one in counters if isinstance(one, dict) and one.get("secret"))
    if isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _secret_counters(inner)


def _without_counters(data: Any, secret: set[str], key: str = "") -> Any:
    """Return a copy of the JSON data under `key`, without what refers to the counters with these normalized names."""
    if isinstance(data, dict):
        kept = {name: one for name, one in data.items() if not (key in _BY_COUNTER and name_key(name) in secret)}
        return {name: _without_counters(one, secret, name) for name, one in kept.items()}
    if not isinstance(data, list):
        return data
    if key in _LISTS_OF_RULES:
        data = [one for one in data if not _mentions(one, secret)]
    elif key in ("counters", "emptied"):
        data = [_public_counter(one, secret) for one in data if not _is_one_of(one, secret)]
    return [_without_counters(one, secret) for one in data]


def _is_one_of(counter: Any, names: set[str]) -> bool:
    """Whether a counter, given by its name or in full, has one of these normalized names."""
    name = counter["name"] if isinstance(counter, dict) else counter
    return isinstance(name, str) and name_key(name) in names


def _public_counter(counter: Any, secret: set[str]) -> Any:
    """Return a counter without any key that refers to a secret one. A bare name is returned as it is."""
    if not isinstance(counter, dict):
        return counter
    return {key: value for key, value in counter.items() if not _mentions(value, secret)}


def _mentions(data: Any, names: set[str]) -> bool:
    """Whether any key or text in some JSON data is one of these normalized names, or has one after an `@`."""
    if isinstance(data, str):
        return not names.isdisjoint(map(name_key, [data, *(found[2] for found in AT_NAME.finditer(data))]))
    inner = [*data, *data.values()] if isinstance(data, dict) else data if isinstance(data, list | tuple) else ()
    return any(_mentions(one, names) for one in inner)
