"""What is offered is promised. To add to the promise: python -m tests.frozen.test_interface"""

import inspect
import re
from itertools import filterfalse
from pathlib import Path

import msgspec

import tableside
from tableside.cli.arguments import parser
from tableside.content.packs import lists_of
from tableside.dice import Die, Result, Rolled
from tableside.dice.odds import Odds
from tableside.engine.keys import keys_of
from tableside.engine.play import Play
from tableside.games import registry
from tableside.tables.forecasting import Forecast
from tableside.web.app import create_app
from tableside.web.context import Context
from tableside.web.settings import Settings
from tests.frozen.moments import begin
from tests.support.table import in_memory

SNAPSHOT = Path(__file__).with_name("interface.txt")
# Of what a game is written with, only the members that its guide names.
GUIDED = {
    tableside.Form: "text number choose actor odds done",
    tableside.Game: "name blurb chapters sheet",
    tableside.World: "characters add character",
    tableside.Character: "id name hero seat",
    tableside.Step: "ask answer",
    tableside.Ask: "title text who default",
    tableside.Roll: "label dice by mods bands",
    tableside.Sheet: "brief parts",
    tableside.Stat: "label value offers",
    tableside.Counter: "label value",
    Play: "say roll",
}
# What only the built-in games use, of things that are otherwise offered.
INTERNAL = re.compile(
    r"python (action\((for_all|icon|minor)\)|Play\.say\((attempt|image|role)\)|Band\.showing|Mod\.dice)"
)
# Their fields follow the keys of packs, and are the page's alone.
UNPROMISED_FORMS = {"write_entry"}


def members(kind):
    names = GUIDED.get(kind, "").split() or [name for name in vars(kind) if not name.startswith("_")]
    for name in names:
        if hasattr(kind, name) or name in getattr(kind, "__annotations__", {}):
            yield from described(f"{kind.__name__}.{name}", getattr(kind, name, None))


def described(name, thing):
    yield f"python {name}"
    if inspect.isroutine(thing):
        yield from (
            f"python {name}({parameter})" for parameter in inspect.signature(thing).parameters if parameter != "self"
        )


def python():
    for name in tableside.__all__:
        yield from described(name, getattr(tableside, name))
    for kind in (
        *GUIDED,
        tableside.Table,
        tableside.Player,
        tableside.Band,
        tableside.Mod,
        Result,
        Rolled,
        Die,
        Odds,
        Forecast,
    ):
        yield from members(kind)


def commands(within):
    for option in within._actions:
        yield from (f"command {within.prog} {flag}" for flag in option.option_strings)
        for inner in option.choices.values() if isinstance(option.choices, dict) else ():
            yield from commands(inner)


def routes():
    description = msgspec.to_builtins(
        create_app(Context(Settings(db=""), in_memory())).openapi_schema.to_schema(), enc_hook=str
    )
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield f"route {method} {path}"
            yield from (f"route {method} {path} {one['name']}" for one in operation.get("parameters", []))
    for name, schema in description["components"]["schemas"].items():
        yield from (f"json {name}.{key}" for key in schema.get("properties", {}))


def fields_of(gm, action):
    """A form stops at a choice that has no default, so the first is taken."""
    args = {}
    while True:
        fields = gm.preview(action, **args).fields
        blank = next((field for field in fields if field.kind == "pick" and field.value is None), None)
        if blank is None:
            return fields
        args[blank.name] = next(choice.value for choice in blank.choices if not choice.why_not)


def games():
    for game in registry.games():
        gm = begin(in_memory(), game.id).gm
        yield from (f"step {kind.__struct_config__.tag}" for kind in game.steps)
        for key, kind in lists_of(game).items():
            yield from (f"pack {game.id} {key}.{one.name}" for one in keys_of(kind) if one.use != "derived")
        for action in gm.view().actions:
            fields = [] if action.why_not or action.id in {"answer", *UNPROMISED_FORMS} else fields_of(gm, action.id)
            # Some fields are named after the character or item that they concern.
            names = [field.name for field in fields if not any(mark.isdigit() for mark in field.name)]
            yield from (f"action {game.id} {action.id} {name}".strip() for name in ["", *names])


def offered():
    return {*filterfalse(INTERNAL.fullmatch, python()), *commands(parser()), *routes(), *games()}


def test_nothing_that_was_offered_is_taken_away():
    assert sorted(set(SNAPSHOT.read_text().splitlines()) - offered()) == []


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(sorted(offered() | set(SNAPSHOT.read_text().splitlines()))) + "\n")
