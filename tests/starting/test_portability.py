"""What Windows does differently, as far as it can be checked here. `wine.py` runs the real thing."""

import ast
import asyncio
import platform
from pathlib import Path
from unittest.mock import AsyncMock, Mock

import pytest

from tableside.tables import default_database
from tableside.web.event_loop import accept_past_hang_ups, log_unless_hang_up

SOURCE = Path(__file__).parents[2] / "src"


def windows_error(number):
    error = OSError(22, "An error from Windows")
    error.winerror = number
    return error


def test_the_server_goes_on_listening_after_browsers_hang_up():
    accept = AsyncMock(side_effect=[windows_error(64), windows_error(121), ConnectionResetError(), "the next browser"])
    assert asyncio.run(accept_past_hang_ups(accept)) == "the next browser"


def test_a_fault_of_the_listening_socket_is_not_tried_for_ever():
    with pytest.raises(OSError, match="An error from Windows"):
        asyncio.run(accept_past_hang_ups(Mock(side_effect=windows_error(87))))


@pytest.mark.parametrize(
    ("error", "is_logged"),
    [
        (ConnectionResetError(), False),
        (windows_error(64), False),
        (windows_error(10057), False),
        (KeyError(), True),
        (None, True),
    ],
)
def test_only_hang_ups_are_left_out_of_the_log(error, is_logged):
    loop = Mock()
    log_unless_hang_up(loop, {"exception": error})
    assert loop.default_exception_handler.called == is_logged


def test_new_tables_on_windows_are_kept_in_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert default_database() == Path.home() / "Tableside/tableside.db"


def test_tables_that_an_earlier_release_kept_on_windows_are_still_found(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    earlier = default_database()
    earlier.parent.mkdir()
    earlier.touch()
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert default_database() == earlier


def test_text_files_are_read_and_written_in_a_named_encoding():
    """Windows' default is not UTF-8, so the rules and the built-in packs would be garbled there."""
    texts = {file: file.read_text() for file in SOURCE.rglob("*.py")}
    calls = {
        f"{file.name}:{node.lineno}": [keyword.arg for keyword in node.keywords]
        for file, text in texts.items()
        if "_text(" in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("read_text", "write_text")
    }
    assert calls
    assert [place for place, keywords in calls.items() if "encoding" not in keywords] == []
