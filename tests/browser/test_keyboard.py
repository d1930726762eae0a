"""Where the focus goes for someone who uses only the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.table import GameTable

pytestmark = pytest.mark.long


def test_an_arrow_key_opens_an_add_list_and_the_focus_goes_to_what_is_added(person, server):
    t = GameTable(server.tables, "moonlands")
    page = person().sit(t.gm).page
    page.goto(f"/t/{t.id}/workshop")
    page.get_by_role("link", name="New spell").press("Enter")
    choices = page.get_by_label("Add: To the target")
    choices.press("ArrowDown")
    expect(page.locator("select:open")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".box .box").get_by_label("Name", exact=True)).to_be_focused()


def test_a_gm_changes_seats_and_builds_a_magi_without_losing_the_focus(person, server):
    t = GameTable(server.tables, "moonlands")
    t.gm.do("add_seat", name="Ann")
    page = person().sit(t.gm).page
    with page.expect_navigation():
        page.get_by_label("Playing as").select_option(label="Ann")
    expect(page.get_by_label("Playing as")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("build a character")
    page.locator("#palette").get_by_role("button", name="Build a character").press("Enter")
    page.get_by_role("textbox", name="Name", exact=True).fill("Ysolde")
    page.keyboard.press("Enter")
    expect(page.get_by_role("group", name="Aspects", exact=True)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_label("High Concept")).to_be_focused()


def test_playing_as_is_one_tab_from_the_actions_and_the_post_box(person, server):
    t = GameTable(server.tables, "moonlands", example=True)
    t.gm.do("add_seat", name="Zed")
    page = person().sit(t.gm).page
    page.get_by_label("Playing as").press("Tab")
    expect(page.locator("#dock :focus")).to_have_count(1)


def test_the_slash_key_goes_to_the_search_box_in_a_narrow_window(person, server):
    page = person(PHONE).sit(GameTable(server.tables, "moonlands").gm).page
    page.keyboard.press("/")
    expect(page.locator("#palette input")).to_be_focused()
