"""A broken plug-in costs only its own game."""

import pytest

from tableside.games import registry

PLUG_IN = """
from tableside import Game, World

class Nameless(Game):
    world = World

class Sound(Nameless):
    name = "A game with a broken example"
"""
POINTS = (
    "[tableside.games]\nmissing = no_such_module:Game\nnameless = broken_games:Nameless\nsound = broken_games:Sound\n"
)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "broken_games.py").write_text(PLUG_IN)
    (tmp_path / "example.toml").write_text("name = ")
    (tmp_path / "broken_games-1.dist-info").mkdir()
    (tmp_path / "broken_games-1.dist-info/METADATA").write_text("Name: broken-games\nVersion: 1\n")
    (tmp_path / "broken_games-1.dist-info/entry_points.txt").write_text(POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    registry._entry_points.cache_clear()
    yield
    registry._entry_points.cache_clear()


def test_the_other_games_are_offered_and_the_host_is_told_why(client, installed, caplog):
    games = [game["id"] for game in client.get("/api/v1/games").json()["games"]]
    assert games == ["2d6", "fellowship", "moonlands", "sound", "custom"]
    home = client.get("/").text
    assert (home.count('class="game"'), home.count("data-example")) == (4, 4)
    refused = client.post("/api/v1/tables", json={"game": "Missing", "name": "Mine"})
    assert (refused.status_code, "could not be loaded" in refused.json()["detail"]) == (400, True)
    assert caplog.text.count("No module named 'no_such_module'") == 1
