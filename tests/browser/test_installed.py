"""Tableside as others get it: installed into a clean environment outside the checkout, and played there."""

import re
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import HOST, PHONE
from tests.support.dockerfile import ROOT, UV, Image
from tests.support.pictures import picture
from tests.support.servers import Caller, ProcessServer, free_port

pytestmark = pytest.mark.long


def start(command, folder, *options, **popen):
    port = free_port()
    options = ("--port", str(port), "--public-url", f"http://{HOST}:{port}", *options)
    return ProcessServer(folder / "t.db", *options, program=[command], cwd=folder, **popen)


def install(environment, package):
    pinned = ["--python", environment, "--constraints", ROOT / "pins.txt"]
    subprocess.run([UV, "pip", "install", "--quiet", *pinned, package], check=True, cwd=environment)


def check_as_its_container_starts(image):
    """With only the settings that compose.yaml adds, the server is healthy, and only its host can create a table."""
    port = free_port()
    image.variables |= {"TABLESIDE_PORT": str(port), "TABLESIDE_PUBLIC_URL": f"http://{HOST}:{port}"}
    server = ProcessServer(None, cwd=image.workdir, env=image.variables)
    server.command = image.command
    with server, httpx.Client(base_url=server.url, timeout=60) as client:
        assert image.run(image.health_check) == 0
        password = (image.volume / "tableside.db.password").read_text().strip()
        table = {"game": "2d6", "name": "The Barrow"}
        assert client.post("/api/v1/tables", json=table).status_code == 403
        assert client.post("/api/v1/tables", json=table | {"password": password}).is_success
        assert f"#password={password}" in server.stop()
    assert server.process.returncode == 0
    assert image.run(image.health_check) == 1
    assert (image.volume / "tableside.db").exists()


def play_each_game(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        for game, action in (("2d6", "attack"), ("fellowship", "keep_them_busy"), ("moonlands", "summon")):
            player = Caller.found(client, game, example=True).take("s3")
            player.do(action)
            assert any("roll" in line for line in player.log()[-1]["lines"])
            assert player.page().status_code == player.page("/rules").status_code == 200
        screenshot = re.search(r'<img src="(.*?)"', client.get("/help/players").text)[1]
        assert client.get(screenshot).headers["content-type"] == "image/webp"
        assert client.get(re.search(r'type="module" src="(.*?)"', client.get("/").text)[1]).status_code == 200


def play_a_turn_with_a_picture(person, server, folder):
    """In a starter and with the manual open, which like the picture's converter must have come with the package."""
    (folder / "ford.jpg").write_bytes(picture((900, 600), format="JPEG"))
    gm, ann = person(at=server), person(PHONE, at=server)
    gm.page.goto("/")
    gm.page.get_by_label("Start a table of Your own game").click()
    gm.page.locator(".choice", has_text="The Night Post").locator("input").check()
    gm.page.locator("#name-custom").press("Enter")
    ann.page.goto(gm.page.get_by_label("The invitation", exact=True).input_value())
    ann.page.get_by_label("Your name").fill("Ann")
    ann.tap("Join the table")
    ann.sees("Ann joins the table")
    manual = ann.page.context.new_page()
    manual.goto("/help/players")
    manual.locator("main img").first.scroll_into_view_if_needed()
    manual.wait_for_function("document.querySelector('main img').naturalWidth > 0")
    ann.page.bring_to_front()
    ann.open("Take a ready-made character").send()
    ann.page.locator("#composer input[type=file]").set_input_files(folder / "ford.jpg")
    ann.page.locator("#composer img").wait_for()
    ann.post("The ford is up.")
    ann.open("Make a move").send()
    expect(gm.page.locator("#story .dice")).to_be_visible()
    gm.page.wait_for_function("document.querySelector('#story .said img')?.naturalWidth > 0")


def test_as_the_dockerfile_installs_it_with_a_fourth_game_beside_it(person, tmp_path):
    image = Image(tmp_path)
    check_as_its_container_starts(image)
    install(image.python, ROOT / "examples/coin_toss")
    with start(image.python / "bin/tableside", tmp_path, "--allow-anyone", env=image.variables) as server:
        assert list(tmp_path.glob("env/lib/*/site-packages/tableside/py.typed"))
        play_each_game(server), play_a_turn_with_a_picture(person, server, tmp_path)
        gm, ann = person(at=server), person(at=server)
        gm.page.goto("/")
        gm.page.get_by_label("Start a table of Coin Toss").click()
        gm.page.locator("#name-coin-toss").fill("The Inn")
        gm.page.keyboard.press("Enter")
        ann.page.goto(gm.page.get_by_label("The invitation", exact=True).input_value())
        ann.page.get_by_label("Your name").fill("Ann")
        ann.tap("Join the table")
        gm.page.goto(gm.page.url + "/settings")
        gm.tap("Allow real dice")
        gm.form().send()
        gm.sees("Real dice are allowed", "main")
        ann.open("Sit down").type("Name", "Lucky").type("Nerve", "1").send()
        ann.page.locator("#sheet_pane .tile", has_text="Nerve").click()
        ann.form().shows("Won 66.7%").unfold("Use real dice").type("Your own dice", "3").send()
        ann.question("double or nothing").press("Toss again").unfold("Use real dice").type("Your own dice", "6").send()
        ann.sees("Keep 2", "#asking")
        ann.question("double or nothing").send(answer="Keep 2")
        ann.sees("Lucky pockets 2")
        gm.page.go_back()
        gm.sees("2 Coins", "#cast")


def test_from_a_git_url(person, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout.")
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "env"], check=True)
    install(tmp_path / "env", f"git+{ROOT.as_uri()}")
    with start(tmp_path / "env/bin/tableside", tmp_path, "--allow-anyone") as server:
        play_each_game(server), play_a_turn_with_a_picture(person, server, tmp_path)
