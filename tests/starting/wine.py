"""Tableside on Windows, as far as Wine can show it. CI does not run this file, so name it to run it:

    .venv/bin/pytest tests/starting/wine.py

It needs Debian's `wine` and `wine64`, and `micromamba`, which fetches a Python for Windows from conda-forge. That is
3.11, because later ones crash in Wine 8. The first run takes several minutes. What it installs is kept in `.wine_cache`.
Push notifications cannot be tried, because `cryptography` needs Windows' bcryptprimitives.dll, which Wine 8 lacks.
"""

import json
import os
import pty
import shutil
import socket
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.pictures import opened, picture
from tests.support.servers import Caller, eventually, free_port
from tests.support.uploads import channel, zipped
from tests.web.test_forecasts import wait_for

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".wine_cache"
PYTHON, DRIVE = CACHE / "python", CACHE / "wine/drive_c"
# Windows' usual encoding has the ë, and lacks the Ł.
FOLDER = DRIVE / "Zoë Łódź & co (1)"
STAND_INS = DRIVE / "stand_ins"
START = ("wine", "cmd", "/c", r".\start-windows.bat")
INSTALL_SECONDS = 900


def variables(path=f"Z:{PYTHON};Z:{PYTHON}/Library/bin;C:/stand_ins"):
    inherited = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DISPLAY")}
    wine = {"WINEPREFIX": str(DRIVE.parent), "WINEDEBUG": "-all", "WINEPATH": path, "LANG": "C.UTF-8"}
    return inherited | wine | {"BROWSER": "python C:/stand_ins/browser.py %s"}


def run(*command, cwd=FOLDER, **options):
    """Run a command to its end, and return what it printed."""
    pipes = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=cwd, env=variables(**options), timeout=INSTALL_SECONDS, **pipes)
    return done.stdout.decode("cp1252", errors="replace")


def tableside(*arguments):
    return run("wine", ".venv/Scripts/tableside.exe", *arguments)


@pytest.fixture(scope="module", autouse=True)
def windows():
    """A Windows with Python, a downloaded copy of Tableside, a browser that notes its link, and `cloudflared`."""
    if not PYTHON.exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, "--channel", "conda-forge"]
        subprocess.run([*create, "--platform", "win-64", "python=3.11"], check=True)
        # On Linux, micromamba also makes a `lib`, which Wine would confuse with `Lib`.
        shutil.rmtree(PYTHON / "lib", ignore_errors=True)
    if not DRIVE.exists():
        run("winecfg", "-v", "win10", cwd=CACHE)
    for name in ("src", "docs", "tests/support"):
        shutil.rmtree(FOLDER / name, ignore_errors=True)
        shutil.copytree(ROOT / name, FOLDER / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(Path.is_file, ROOT.glob("[!.]*")):
        shutil.copy(file, FOLDER)
    STAND_INS.mkdir(exist_ok=True)
    (STAND_INS / "browser.py").write_text("import sys; open('C:/stand_ins/link', 'w').write(sys.argv[1])")
    (STAND_INS / "cloudflared.py").write_text(
        "import pathlib, sys; sys.path.insert(0, '')\n"
        "from tests.support.tunnel_programs import cloudflared; cloudflared(pathlib.Path('C:/stand_ins'))"
    )
    (STAND_INS / "cloudflared.bat").write_text("@python C:/stand_ins/cloudflared.py %*\r\n")
    (STAND_INS / "wishes").write_text("{}")
    yield
    run("wineserver", "--kill")


class Window:
    """The console window that a double click opens."""

    def __init__(self, *options):
        self.screen, terminal = pty.openpty()
        self.shown = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        # Ctrl-C reaches only the programs for which this is the controlling terminal.
        self.process = subprocess.Popen(["setsid", "--ctty", *START, *options], cwd=FOLDER, env=variables(), **streams)
        os.close(terminal)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(OSError):
            while text := os.read(self.screen, 4096):
                self.shown += text

    def read_when_written(self, file):
        def written():
            assert self.process.poll() is None, self.shown.decode()
            return file.exists() and file.read_text()

        return eventually(written, INSTALL_SECONDS)

    def press_ctrl_c(self):
        os.write(self.screen, b"\x03")


def is_listening(url):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", httpx.URL(url).port)):
        return True
    return False


@contextmanager
def serving(*options):
    """Double-click, and yield a client that has signed in with the link that the browser was given."""
    for name in ("link", "proxy"):
        (STAND_INS / name).unlink(missing_ok=True)
    window = Window("--port", str(free_port()), *options)
    site, _, password = window.read_when_written(STAND_INS / "link").partition("/#password=")
    try:
        with httpx.Client(base_url=site, timeout=120, headers={"X-Tableside": "page"}) as client:
            client.post("/host/sign-in", json={"password": password}).raise_for_status()
            client.window, client.password = window, password
            yield client
    finally:
        window.press_ctrl_c()
        eventually(lambda: not is_listening(site), 60)
    # Wine refuses one of two sends that overlap on a socket. Python reports that, harmlessly, if one is Ctrl-C's.
    assert window.shown.count(b"Traceback") == window.shown.count(b"signal wakeup fd"), window.shown.decode()


@pytest.fixture(scope="module")
def host():
    with serving() as client:
        yield client


def example(host, client=None):
    table = {"game": "2d6", "name": "Łucja’s table", "example": True, "password": host.password}
    made = host.post("/api/v1/tables", json=table).raise_for_status().json()
    return Caller(client or host, made["id"], made["token"], invite=made["invite"])


def test_the_source_uses_nothing_that_windows_lacks():
    check = ["mypy", "--platform", "win32", "--cache-dir", CACHE / "mypy"]
    assert subprocess.call([sys.executable, "-m", *check], cwd=ROOT) == 0


def test_with_only_the_microsoft_stores_stub_it_says_where_to_get_python():
    (DRIVE / "store").mkdir(exist_ok=True)
    (DRIVE / "store/python.bat").write_text("@exit /b 9009\r\n")
    printed = run(*START, path="C:/store")
    assert "https://www.python.org/downloads/" in printed
    assert "Press any key" in printed


def test_from_inside_a_zip_file_it_says_to_extract_it():
    (DRIVE / "zip").mkdir(exist_ok=True)
    shutil.copy(ROOT / "start-windows.bat", DRIVE / "zip")
    assert "Extract All" in run(*START, cwd=DRIVE / "zip")


def test_a_turn_with_a_picture(host):
    gm = example(host)
    ann = gm.take("s3")
    added = host.post(f"{ann.path}/images", content=picture((900, 600), format="JPEG"), headers=ann.headers)
    id = added.raise_for_status().json()["id"]
    with gm.events() as events:
        ann.do("post", text="The ford is up → 橋", images=[id])
        assert next(events)
    ann.do("attack")
    assert any("roll" in line for line in ann.log()[-1]["lines"])
    assert opened(gm.get(f"/images/{id}").content).size == (900, 600)
    assert "The ford is up → 橋" in gm.page().text
    assert "−" in gm.page("/rules").text


def test_the_picture_worker_is_given_a_memory_cap(host):
    """Wine checks the request, but does not enforce it."""
    code = "from tableside.imaging.limits import limit_this_process; print(limit_this_process())"
    assert run("wine", ".venv/Scripts/python.exe", "-c", code).strip() == "True"


def test_notes_and_old_posts_are_imported(host):
    gm, note = example(host), "The widow → 橋\r\n\r\n![[map.png]]"
    files = {"Łódź/Marta.md": note, "map.png": picture(), "general.json": channel(3)}
    sent = host.post(f"{gm.path}/imports?name=campaign.zip", content=zipped(files), headers=gm.headers)
    assert sent.raise_for_status().json()["posts"] == 3
    assert "The widow → 橋" in gm.get("/pages/Marta").text


def test_a_forecast(host):
    assert "The heroes win" in wait_for(example(host), "", "The heroes win").text


def test_the_server_outlives_browsers_that_hang_up_as_they_connect(host):
    for _ in range(200):
        with socket.create_connection(("127.0.0.1", host.base_url.port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert httpx.get(host.base_url.join("/healthz"), timeout=60).is_success


def test_a_backup_from_the_hosts_page_restores(host):
    table = example(host).table
    assert r"\Tableside\tableside.db" in host.get("/host").text
    for file in DRIVE.glob("restored.db*"):
        file.unlink()
    (DRIVE / "backup.db").write_bytes(host.get("/host/backup").raise_for_status().content)
    assert "Restored" in tableside("restore", "C:/backup.db", "--db", "C:/restored.db")
    assert table in tableside("tables", "--db", "C:/restored.db")


def test_an_export_replaces_an_earlier_one_and_imports(host):
    gm = example(host)
    (DRIVE / "table.tableside").write_bytes(gm.page("/export").raise_for_status().content)
    assert "Exported" in tableside("export", gm.table, "-o", "C:/table.tableside")
    assert "Imported" in tableside("import", "C:/table.tableside")


def test_a_second_double_click_finds_the_first(host):
    assert "already running" in run(*START, "--port", str(host.base_url.port))


def test_a_shared_table_is_played_through_the_tunnel_which_stops_with_the_server():
    with serving("--share", "cloudflare") as host:
        tunnel = json.loads(host.window.read_when_written(STAND_INS / "proxy"))["url"]
        eventually(lambda: ".trycloudflare.com" in host.get("/host").text, 60)
        with httpx.Client(base_url=tunnel, timeout=60) as visitor:
            gm = example(host, visitor)
            gm.join("Ann").do("post", text="Hello from afar.")
            assert "Hello from afar." in gm.page().text
    eventually(lambda: not is_listening(tunnel), 60)
