from random import Random
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, WIDE
from tests.support.crowd import crowded
from tests.support.effort import cases
from tests.support.table import GameTable

GAMES = {"2d6": "Attack", "fellowship": "Finish Them", "moonlands": "Play my whole turn"}


CROWDS = [(game, *look) for game in GAMES for look in ((PHONE, "dark"), (WIDE, "light"))]


@pytest.mark.long
@pytest.mark.parametrize(("game", "size", "theme"), CROWDS)
def test_a_crowded_table_fits_and_has_no_axe_findings(person, server, game, size, theme):
    server.tables.dice = Random(0).randint
    t = crowded(server.tables, game)
    for seat in (t.gm, t.players[1]):
        visitor = person(size, color_scheme=theme).sit(seat)
        for tab in ("Who’s here", "GM tools" if seat is t.gm else "Sheet", "Story") if size == PHONE else [""]:
            visitor.tab(tab)
            visitor.check_page()
        visitor.tap("Actions")
        visitor.sees("Roll dice", "#palette")
        visitor.check_page()
        visitor.page.keyboard.press("Escape")
        visitor.open("Build a character" if seat is t.gm else GAMES[game])
        visitor.check_page()


@pytest.mark.long
@pytest.mark.parametrize(("size", "theme"), [(PHONE, "light"), (WIDE, "dark")])
def test_every_other_page_fits_and_has_no_axe_findings(person, server, size, theme):
    t = GameTable(server.tables, "moonlands", example=True)
    visitor = person(size, color_scheme=theme).sit(t.gm)
    at_table = [
        "settings",
        "rules",
        "lore",
        "search?q=ring",
        "at/8",
        "copy?first=7",
        "join",
        "email",
        "unsubscribe",
        "screen",
        "pages",
        "pages/The river country",
        "pictures",
        "prepared/The glowing cave",
        f"sheet/{t.character('Kessa').id}",
    ]
    for path in ["/", "/dice", "/nowhere", *(f"/t/{t.id}/{page}" for page in at_table)]:
        visitor.page.goto(path)
        visitor.check_page()


@pytest.mark.parametrize("game", cases(GAMES, "fellowship"))
def test_a_sheet_prints_on_one_page(person, server, game):
    t = GameTable(server.tables, game, example=True)
    page = person().sit(t.players[0]).page
    page.get_by_text("Print or export").click()
    page.get_by_role("link", name="Print").click()
    page.wait_for_selector(".paper")
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1


def test_an_example_is_played_from_every_seat_by_keyboard_and_is_remembered(person, server):
    visitor = person(PHONE)
    page = visitor.page

    def tab_to(text):
        for _ in range(15):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent.trim()") == text:
                return page.keyboard.press("Enter")
        raise AssertionError(f"{text} is too far by keyboard.")

    page.goto("/")
    tab_to("Try an example")
    page.wait_for_selector("#table")
    # The buttons are there before the scripts that make them work.
    page.wait_for_load_state()
    tab_to("Attack")
    expect(page.locator("#dialog .primary")).to_be_focused()
    server.dice.left.extend([2, 2])
    page.keyboard.press("Enter")
    visitor.sees("To hit: [2, 2]", "#announcer")
    page.get_by_label("Playing as").select_option(label="Player 3")
    expect(page).to_have_title("(1) The Toll Bridge · Tableside")
    page.goto("/")
    visitor.sees("Waiting on you", "#mine")


@pytest.mark.long
def test_drafts_survive_a_reload_and_a_whisper_stays_one(person, server):
    t = GameTable(server.tables, "2d6", example=True)
    wren = person().sit(t.players[1])
    page = wren.page
    page.get_by_label("Your post").fill("A *secret*")
    page.locator("#whisper summary").click()
    page.locator("#whisper").get_by_label("GM").check()
    wren.open("Check").type("Difficulty", "12").unfold("Add your words").type("Your words", "I listen")
    page.reload()
    expect(page.locator("#dialog").get_by_label("Your words")).to_have_value("I listen")
    page.keyboard.press("Escape")
    page.get_by_label("More options").click()
    wren.tap("Preview")
    expect(page.locator("#draft-preview em")).to_have_text("secret")
    wren.tap("Send whisper")
    wren.sees("Whispered to GM")
    wren.open("Check").send(3, 3)
    wren.sees("against DC 12")
    assert ("I listen" in t.players[0].story(), "secret" in t.players[0].story()) == (True, False)

    page.get_by_label("Your post").fill("I loose an arrow.")
    wren.open("Attack").send(2, 2)
    expect(page.locator(".card").last).to_contain_text("I loose an arrow.")
    expect(page.get_by_label("Your post")).to_have_value("")


@pytest.mark.long
def test_catching_up_and_reading_back_are_not_disturbed(person, server):
    t = GameTable(server.tables, "2d6", example=True)
    for number in range(50):
        t.gm.send("post", {"text": f"Post {number}"})
    wren = person(timezone_id="Asia/Kathmandu", locale="en-GB").sit(t.players[1])
    page = wren.page
    with page.expect_response("**/read?*"):
        wren.sees("Post 49")
    stamp = t.gm.log()[-1].at.astimezone(ZoneInfo("Asia/Kathmandu"))
    expect(page.locator(".card time").last).to_contain_text(f"{stamp.hour}:{stamp:%M}")
    page.goto("/")
    t.gm.do("award", to=["Wren"])
    page.goto(f"/t/{t.id}")
    wren.sees("Fate: 1 → 2", "#new")
    wren.tap("Earlier posts")
    wren.sees("twopence")
    place = page.evaluate("document.getElementById('scroller').scrollTop")
    t.gm.do("post", text="Breaking news")
    expect(page.locator("#unread")).to_be_visible()
    assert page.evaluate("document.getElementById('scroller').scrollTop") == place


@pytest.mark.long
def test_the_gm_uploads_a_pack_sees_odds_and_a_forecast_and_moves_the_table(person, server, tmp_path):
    gm = person().sit(GameTable(server.tables, "2d6", example=True).gm)
    page = gm.page
    page.get_by_label("More for the turn order").click()
    gm.tap("Estimate who will win")
    gm.sees("The heroes win", "#overlay")
    page.keyboard.press("Escape")
    gm.tap("Roll")
    gm.form().type("Dice", "2d6")
    gm.tap("Show the odds")
    gm.sees("58.3%", "#chart")
    page.goto(page.url + "/settings")
    (tmp_path / "pack.toml").write_bytes('game = "2d6"\r\nname = "Château"'.encode("utf-16"))
    gm.tap("Add a content pack")
    page.get_by_label("Choose a file").set_input_files(tmp_path / "pack.toml")
    gm.form().shows("has no errors").press()
    gm.sees("Château", "#packs")
    with page.expect_download() as download:
        page.get_by_text("The whole table").click()
    page.goto("/")
    page.locator("#import input").set_input_files(download.value.path())
    gm.sees("needs a link", "#seats")
    gm.page.locator("#seats li", has_text="Player 2").get_by_text("New link").click()
    gm.form().send()
    link = page.get_by_label("The new link", exact=True).input_value()
    gm.tap("Copy", "#notice")
    gm.sees("Copied", "#notice")
    wren = person()
    wren.page.goto(link)
    wren.sees("Wren’s turn", "#dock")
