"""Listing the keys that a game's packs can have, and recording which demonstration shows each."""

from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import NamedTuple

from msgspec import inspect

from tableside.engine.keys import bare_type, keys_of
from tableside.games import registry
from tests.support.workbench import GAMES, Workbench


def _inner_struct(key):
    """The kind of struct that a key holds, alone or in a list, or None."""
    held = bare_type(key.type.item_type) if isinstance(key.type, inspect.ListType) else key.type
    return held.cls if isinstance(held, inspect.StructType) else None


def keys_in(game_id):
    """Every key that the pack check accepts in a game, at any depth, as "Kind.key"."""
    game, found = registry.game(game_id), set()
    library, pending = registry.built_in_library(game), list(game.content.values())
    while pending:
        kind = pending.pop()
        for key in keys_of(kind):
            name = f"{kind.__name__}.{key.name}"
            # Entries are found by their names, so every demonstration shows those.
            is_entry_name = key.name == "name" and key.required
            if key.use != "derived" and library.supports(key) and not is_entry_name and name not in found:
                found.add(name)
                pending += filter(None, [_inner_struct(key)])
    return found | {
        f"{kind.__name__}.{name}" for kind, old in game.former_keys.items() for name in old.__struct_fields__
    }


def _remove_key(data, kind, unwanted):
    for table in (one for one in (data if isinstance(data, list) else [data]) if isinstance(one, dict)):
        table.pop(unwanted.removeprefix(f"{kind.__name__}."), None)
        for key in (key for key in keys_of(kind) if key.name in table):
            if inner := _inner_struct(key):
                _remove_key(table[key.name], inner, unwanted)


class Bench:
    """What a demonstration works with. Its tables leave the key `without` out of the entries that they are given."""

    def __init__(self, game, seed, without=""):
        self.game, self.random, self._without = game, Random(seed), without
        # An amount that is small enough for any key, and that no key has by default.
        self.n = self.random.randint(2, 3)

    def entries(self, **entries):
        game, entries = registry.game(self.game), deepcopy(entries)
        for name, data in entries.items():
            if kind := game.content.get(game.content_aliases.get(name, name)):
                _remove_key(data, kind, self._without)
        return entries

    def table(self, **entries):
        return Workbench(self.game, **self.entries(**entries))


class Demo(NamedTuple):
    function: Callable
    game: str
    args: tuple
    keys: list[str]

    def run(self, seed, without=""):
        self.function(Bench(self.game, seed, without), *self.args)

    def __str__(self):
        return "-".join([self.function.__name__, self.game, *map(str, self.args)])


DEMOS = []


def register(function, game, *args, **keys):
    """Record a demonstration. Each keyword is a kind of struct, and its value lists the keys that are shown."""
    DEMOS.append(Demo(function, game, args, [f"{kind}.{key}" for kind, some in keys.items() for key in some.split()]))


def shows(*games, **keys):
    """Record a function as a demonstration in some games, or in all. See `register`."""

    def decorate(function):
        for game in games or GAMES:
            register(function, game, **keys)
        return function

    return decorate
