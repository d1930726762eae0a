"""Whatever the manual shows to programs exists and works. That is all that is promised to them."""

import re
from pathlib import Path

import pytest

import tableside
from tableside.cli.arguments import parser
from tableside.web.app import create_app
from tableside.web.context import AppContext
from tableside.web.settings import Settings
from tests.support.table import GameTable, in_memory

ROOT = Path(__file__).parents[1]
MANUAL = {page.name: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
HTTP_API = MANUAL["http-api.md"]


def documented_actions():
    """The ids in the first column of each of the HTTP API's tables of actions."""
    tables = re.findall(r"^\| Action \| Arguments \|\n\|-.*\n((?:\|.*\n)+)", HTTP_API, re.MULTILINE)
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    return {id for cell in cells for id in re.findall(r"`(\w+)`", cell)}


def test_every_documented_action_is_offered():
    offered = {one.id for one in GameTable(in_memory(), "2d6", example=True).gm.view().actions}
    assert len(documented_actions()) > 30
    assert documented_actions() - offered == set()


@pytest.mark.parametrize(
    ("action", "args"),
    [
        ("post", {"text": "Hello", "to": ["s2"], "ooc": True, "awaits": ["s2"], "images": ["map"]}),
        ("post", {"text": "Hello", "voice": "A crow"}),
        ("roll", {"expression": "2d6", "secret": True, "words": "Quietly"}),
        ("open_thread", {"title": "The well", "kind": "scene", "cast": ["Wren"], "private": True}),
        ("write_page", {"title": "Ford", "text": "Deep", "secret": True, "gm_text": "Eels", "gm_images": ["map"]}),
        ("scene", {"title": "Dawn", "image": "map", "map_image": "map", "leave": []}),
        ("prepare_scene", {"title": "Dusk", "text": "Dark", "notes": "Mine", "foes": ["Wolf"], "waiting": ["Wolf"]}),
        ("check", {"character": "Wren", "modifier": 1, "modifier_reason": "Rope", "words": "Up she goes"}),
    ],
)
def test_the_documented_arguments_are_accepted(action, args):
    gm = GameTable(in_memory(), "2d6", example=True).gm
    assert gm.preview(action, **args).problems == []


def test_every_documented_route_is_served():
    def shape(path):
        return re.sub(r"\{\w+\}", "{}", path)

    paths = create_app(AppContext(Settings(db=""), in_memory())).openapi_schema.paths
    served = {
        (verb, shape(path)) for path, item in paths.items() for verb in ("GET", "POST") if getattr(item, verb.lower())
    }
    documented = {
        (verb, shape(path if path.startswith("/") else "/api/v1/tables/{id}/" + path))
        for verb, path in re.findall(r"^\| `(GET|POST) ([^`?]+)", HTTP_API, re.MULTILINE)
    }
    assert len(documented) > 15
    assert documented - served == set()


def test_every_documented_command_and_flag_exists():
    def words_of(command):
        for option in command._actions:
            yield from option.option_strings
            for name, inner in option.choices.items() if isinstance(option.choices, dict) else ():
                yield name
                yield from words_of(inner)

    lines = [line for text in MANUAL.values() for line in re.findall(r"(?:`|^|/)tableside ([a-z][^`\n#]*)", text, re.M)]
    documented = {word for line in lines for word in [line.split()[0], *re.findall(r"--[a-z-]+", line)]}
    assert len(documented) > 10
    assert documented - set(words_of(parser())) == set()


def test_every_public_python_name_can_be_imported():
    assert [name for name in tableside.__all__ if not hasattr(tableside, name)] == []


@pytest.mark.parametrize(
    "method", ["view", "log", "search", "preview", "command", "pages", "page", "images", "prepared"]
)
def test_a_player_has_the_documented_methods(method):
    assert f"`{method}`" in MANUAL["python-api.md"]
    assert callable(getattr(tableside.Player, method))
