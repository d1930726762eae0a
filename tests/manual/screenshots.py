"""Taking the manual's screenshots, by playing the 2D6 example in a browser.

    python -m tests.manual.screenshots

It replaces the pictures in docs/images. Look at each one before you commit it.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tableside.web.manual import FOLDER, SCREENSHOT_SCALE
from tests.browser.conftest import BROWSERS
from tests.browser.test_workshop import add, editor, fill
from tests.support.browser import FLAGS, HOST, PHONE, Person
from tests.support.servers import ThreadServer, free_port
from tests.support.table import GameTable

LAPTOP = {"width": 1200, "height": 740}
GAP = 24


def shot(person, selector=None, **options):
    """Return a picture of the whole window, or of one element."""
    person.page.wait_for_load_state()
    person.page.mouse.move(0, 0)
    # Panes, pictures and odds arrive a moment after the page does.
    person.page.wait_for_timeout(700)
    subject = person.page.locator(selector) if selector else person.page
    return Image.open(io.BytesIO(subject.screenshot(animations="disabled", **options)))


def save(name, *shots):
    """Save some pictures side by side, as one."""
    sheet = Image.new("RGBA", (sum(one.width + GAP for one in shots) - GAP, max(one.height for one in shots)))
    for at, one in enumerate(shots):
        sheet.paste(one, (sum(before.width + GAP for before in shots[:at]), 0))
    sheet.save(FOLDER / "images" / f"{name}.webp", quality=70, method=5)


def open_from_menu(person, label):
    person.page.locator("#menu summary").click()
    person.page.locator("#menu").get_by_role("link", name=label).click()


def starting(arrive, server):
    gm = arrive(LAPTOP)
    gm.page.goto("/")
    save("front-page", shot(gm))
    gm.page.get_by_label("Start a table of 2D6").click()
    gm.page.locator("#name-2d6").fill("Thursday night")
    gm.page.keyboard.press("Enter")
    gm.sees("First steps", "#first-steps")
    save("first-steps", shot(gm))


def playing(arrive, server):
    table = GameTable(server.tables, "2d6", example=True, name="The Toll Bridge")
    gm, ann, ben = arrive(LAPTOP).sit(table.gm), arrive(PHONE), arrive(PHONE).sit(table.players[1])

    ben.tab("Sheet")
    sheet = shot(ben)
    ben.tab("Who’s here")
    cast = shot(ben)
    form = ben.open("Attack").choose("Target", "Footpad")
    before = shot(ben)
    form.send(5, 4, 5, 3)
    after = shot(ben)
    save("action", before, after)
    save("tabs", after, sheet, cast)
    ben.page.get_by_label("Your post").fill("I think the ogre is under the bridge.")
    ben.page.locator("#whisper summary").click()
    ben.page.locator("#whisper").get_by_label("Player 1").check()
    save("whisper", shot(ben, clip={"x": 0, "y": 400, "width": 360, "height": 340}))

    table.players[2].do("end_turn")
    table.gm.do("attack", [6, 4], character="Brigand", target="Brannoch")
    question, laptop = shot(ann.sit(table.players[0])), shot(gm)
    save("question", question), save("gm", laptop), save("table", laptop, question)
    running(gm, table)


def running(gm, table):
    gm.open("Add an NPC").choose("Who", "Wolf")
    save("add-npc", shot(gm, "#dialog"))
    gm.page.keyboard.press("Escape")
    gm.open("Split the party or add a chat").type("Title", "Under the bridge").choose("Who goes there", "Odile")
    save("new-thread", shot(gm, "#dialog"))
    gm.page.goto(f"/t/{table.id}/prepared")
    # Only the scenes that are in sight get a forecast.
    expect(gm.page.get_by_text("Estimating who would win").first).not_to_be_in_viewport(timeout=60_000)
    save("prepared", shot(gm))
    gm.page.goto(f"/t/{table.id}/pages")
    gm.page.get_by_role("link", name="Old Marta").first.click()
    save("page", shot(gm, clip={"x": 200, "y": 0, "width": 800, "height": 520}))
    gm.page.goto(f"/t/{table.id}/screen")
    save("tv", shot(gm))


def writing(arrive, server):
    gm = arrive(LAPTOP).sit(GameTable(server.tables, "fellowship").gm)
    open_from_menu(gm, "Workshop")
    gm.link("New move")
    form = editor(gm).type("Name", "Read the Omens").unfold("It goes wrong.")
    fill(form, "results.3.text", "Something looks back.")
    form.shows("6 or less: Something looks back.")
    add(form, "results.3.with", "Modifier to the next roll", "To you")
    fill(form, "results.3.you.next", "-1")
    form.shows("−1 on your next roll").unfold("Something looks back.")
    gm.tap("Try it"), form.shows("sample hero")
    save("workshop", shot(gm))

    gm.sit(GameTable(server.tables, "custom").gm)
    open_from_menu(gm, "Workshop")
    editor(gm).choose("How do players roll?", "twenty-sided die at or under")
    save("own-game", shot(gm))


def hosting(arrive, folder):
    """The host's page of a server that only its own computer can reach, as it is at the first start."""
    with ThreadServer(folder / "host.db", password="only for screenshots") as server:
        host = arrive(LAPTOP, server)
        host.page.request.post(
            f"{server.url}/host/sign-in", data={"password": server.settings.password}, headers={"X-Tableside": "page"}
        )
        host.page.goto(f"{server.url}/host")
        save("host", shot(host, clip={"x": 150, "y": 0, "width": 900, "height": 740}))


def main():
    (FOLDER / "images").mkdir(exist_ok=True)
    port = free_port()
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadServer(Path(folder) / "t.db", port=port, public_url=f"http://{HOST}:{port}") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=next(filter(None, map(shutil.which, BROWSERS))), args=FLAGS
        )

        def arrive(size, at=server):
            return Person(browser, at, size, device_scale_factor=SCREENSHOT_SCALE)

        for scene in (starting, playing, writing):
            scene(arrive, server)
            for context in browser.contexts:
                context.close()
        hosting(arrive, Path(folder))


if __name__ == "__main__":
    main()
