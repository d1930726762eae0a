"""A game of one's own, from the front page to another server."""

from random import Random

import pytest
from playwright.sync_api import expect

from tests.browser.test_workshop import add, editor, fill
from tests.support.browser import HOST, PHONE
from tests.support.custom import OwnGame
from tests.support.servers import ThreadServer, free_port
from tests.support.table import GameTable


def start(person, name, source, file=None):
    person.page.goto("/")
    card = person.page.locator("[data-game=custom]")
    card.locator("summary").click()
    card.locator(".choice", has_text=source).locator("input").check()
    if file:
        card.get_by_label("The game’s file").set_input_files(file)
    if name:
        card.get_by_label("Name your table").fill(name)
    person.check_page()
    person.tap("Start", "[data-game=custom]")


def write_the_game(gm):
    gm.sees("The game has no stats", "main"), gm.check_page()
    form = editor(gm).choose("How do players roll?", "count the fives and sixes")
    form.type("What are the stats called?", "Nerve\nGuile\nOars").send()
    gm.sees("who can take no more harm is Down", "[data-key=rules]")
    gm.link("Edit the rules")
    form = editor(gm).type("Rules text", "Smugglers on a **drowned** coast.").choose("Background", "Night")
    form.type("Scores to assign", "3, 2, 1").shows("Roll a d6 for each point of the stat, and count dice at or over 5")
    gm.check_page(), form.send()
    gm.sees("assigns 3, 2 and 1", "[data-key=rules]")
    gm.link("New move")
    form = editor(gm).type("Name", "Slip Past").unfold("You do it.").unfold("It goes wrong.")
    fill(form, "results.1.text", "Unseen."), fill(form, "results.2.text", "Caught.")
    add(form, "results.2.with", "Harm", "To you")
    # No five or six on two dice is 4 in 9.
    form.shows("Slip Past, with a stat at 2").shows("44.4%").shows("You take 1 harm"), gm.check_page()
    form.send()
    gm.sees("Slip Past", "[data-key=moves]")
    expect(gm.page.locator("[data-key=gaps]")).to_have_count(0)
    gm.check_page()


@pytest.mark.long
def test_a_gm_writes_a_game_in_forms_and_its_file_starts_another_table(person, server, tmp_path):
    gm = person()
    start(gm, "Salt and Lanterns", "A blank game")
    write_the_game(gm)
    with gm.page.expect_download() as download:
        gm.page.get_by_role("link", name="Download the game").click()
    id = gm.page.locator("body").get_attribute("data-table")
    invite = server.tables._storage.read(id).meta.private.invite
    gm.page.goto(f"/t/{id}")
    players = [person(PHONE), person(PHONE)]
    for player, name, hero in zip(players, ("Ann", "Ben"), ("Ida", "Joss"), strict=True):
        player.page.goto(f"/t/{id}/join#{invite}")
        player.sees("You are invited to play Salt and Lanterns", "header")
        player.page.get_by_label("Your name").fill(name), player.tap("Join the table")
        player.sees("Build a character", "#dock"), player.tap("Build a character", "#dock")
        form = player.form().type("Name", hero).next().choose("Guile", "3")
        player.check_page(), form.send()
    ann, ben = players
    ann.tap("Slip Past", "#dock")
    ann.form().shows("1 or more 70.4%").choose("Stat", "Oars").shows("1 or more 33.3%"), ann.check_page()
    ann.form().send(4)
    ann.sees("Ida gains 1 Harm, and now has 1 of 4."), ann.tab("Sheet"), ann.check_page()
    gm.tap("Call for a roll")
    gm.form().choose("Who rolls", "Joss").choose("Stat", "Nerve").type("What is at stake", "The tide").send()
    ben.question("Joss: Slip Past").shows("1 or more 55.6%"), ben.check_page()
    ben.question("Joss: Slip Past").send(2, 6)
    gm.sees("Unseen."), gm.check_page()
    ann.page.goto(f"/t/{id}/rules")
    ann.sees("Smugglers on a drowned coast.", "main"), ann.sees("0 or less: Caught.", "main"), ann.check_page()

    port = free_port()
    with ThreadServer(tmp_path / "other.db", port=port, public_url=f"http://{HOST}:{port}") as other:
        host = person(PHONE, at=other)
        start(host, "", "A file", download.value.path())
        host.sees("Salt and Lanterns", "#table")
        theirs = other.tables._storage.read(host.page.locator("body").get_attribute("data-table"))
        assert theirs.library.entries == server.tables._storage.read(id).library.entries


def test_a_starter_is_read_chosen_and_played_and_a_bad_file_is_refused(person, server):
    gm = person()
    gm.page.goto("/rules/custom?starter=understudies")
    gm.sees("Take the Stage", "main"), gm.check_page()
    assert "Miss Vane" not in gm.page.content()
    start(gm, "", "A file", {"name": "x.toml", "mimeType": "text/plain", "buffer": b'game = "custom"\nnme = "X"'})
    gm.sees("Did you mean “name”?", "[data-game=custom] .problem")
    start(gm, "", "Wick")
    gm.sees("The bottom of the shaft", "#sheet_pane"), gm.tap("Start The bottom of the shaft")
    gm.sees("Entering the scene: Tallow rat and Tallow rat 2."), gm.check_page()


@pytest.mark.long
def test_a_busy_table_fits_a_phone_and_a_laptop(person, server):
    server.tables.dice = Random(0).randint
    t = OwnGame("fate_dice", server.tables)
    t.gm.do("add_enemy", count=6), t.gm.do("clock", name="The bell"), t.gm.do("start_fight", enemies_first=True)
    t.gm.do("own_move", move="Attack", character="Rival", target="Ada")
    gm, ann = person().sit(t.gm), person(PHONE).sit(t.ann)
    gm.check_page(), ann.question("Ada resists").shows("Hit"), ann.check_page()
    ann.question("Ada resists").send()
    ann.sees("Ada resists"), ann.check_page(), ann.tab("Who’s here"), ann.check_page()
    t = GameTable(server.tables, "custom", starter="understudies")
    ben = person(PHONE).sit(t.join("Ben"))
    ben.tap("Build a character", "#dock")
    form = ben.form().type("Name", "Vi").next().choose("Patter", "3")
    ben.check_page(), form.next(), ben.check_page(), form.next().send()
    ben.tab("Sheet"), ben.check_page(), ben.tap("Pull It Off", "#sheet_pane")
    ben.form().shows("A triumph 7.4%"), ben.check_page()


@pytest.mark.long
def test_a_line_that_the_gm_adds_to_a_sheet_outlasts_the_players_open_form(person, server):
    t = OwnGame("bands", server.tables)
    t.ann.do("fill_in", **{"text.debts": "Bo"})
    ann = person(PHONE).sit(t.ann)
    form = ann.open("Edit a sheet’s details")
    t.gm.do("fill_in", character="Ada", **{"text.debts": "Bo\nThe ferryman"})
    form.type("Debts", "Bo\nCy")
    ann.page.wait_for_timeout(600)
    ann.check_page()
    form.send()
    assert t.ann.rows("Ada", "Debts") == ["Bo", "The ferryman", "Cy"]
