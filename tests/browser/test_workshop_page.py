"""Writing a game in the workshop without dice notation, and trying a move there."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_own_game import start
from tests.browser.test_workshop import add, editor, fill
from tests.support.browser import PHONE
from tests.support.table import GameTable


def test_a_roll_under_game_with_three_moves_is_written_in_a_few_taps_and_tried(person, server):
    gm = person()
    start(gm, "Deep Water", "A blank game")
    form = editor(gm).choose("How do players roll?", "twenty-sided die at or under")
    form.type("What are the stats called?", "Nerve\nGuile\nOars").shows("assigns 14, 11 and 8")
    gm.check_page(), form.send()
    for name, pattern in (("Row", "Three results"), ("Fight", "An attack"), ("Patch Up", "Healing")):
        gm.link("New move")
        form = editor(gm).choose("Start from", pattern).type("Name", name).shows(f"{name}, with a stat at 11")
        form.send()
        gm.sees(name, "[data-key=moves]")
    assert gm.taps <= 20

    table = server.tables._storage.read(gm.page.locator("body").get_attribute("data-table"))
    gm.link("Edit: Fight")
    form = editor(gm)
    form.unfold("Failure: It misses.")
    add(form, "results.2.with", "Harm", "To you")
    fill(form, "results.2.you.harm", "2")
    form.shows("Failure: It misses. You take 2 harm.")
    gm.tap("Try it")
    form.choose("Stat", "Oars").shows("Success 40%")
    gm.tap("Roll", ".trial")
    expect(gm.page.locator(".trial .remarks")).to_contain_text("Harm, and now has")
    gm.check_page()
    assert server.tables._storage.read(table.id).stored_state == table.stored_state


@pytest.mark.long
def test_a_draft_outlasts_a_visit_to_another_entry_and_a_reload_on_a_phone(person, server):
    t = GameTable(server.tables, "custom", starter="wick")
    gm = person(PHONE).sit(t.gm)
    gm.page.goto(f"/t/{t.id}/workshop")
    gm.link("New trait")
    editor(gm).choose("Start from", "Spend to reroll").shows("After you roll, you may roll again")
    gm.check_page()
    gm.tap("Close", "#editor")
    gm.page.get_by_label("Find an entry by its name").fill("sear")
    expect(gm.page.locator(".entries li")).to_have_count(1)
    gm.link("Edit: Search")
    add(editor(gm), "with", "+1 Wick", "To each hero")
    gm.page.reload()
    editor(gm).shows("Wick goes up by 1")
    gm.tap("Close", "#editor")
    gm.sees("not saved", "[data-key=Search]")
    gm.link("New trait")
    editor(gm).shows("After you roll, you may roll again")
