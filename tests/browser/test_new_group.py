"""A first meeting: who is online, lines and veils, and the pause button."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.crowd import party


@pytest.mark.long
def test_typing_a_line_and_a_pause(person, server):
    t = party(server.tables, "2d6", 2)
    gm, ada = person().sit(t.gm), person(PHONE).sit(t.players[0])
    gm.sees("Online: Someone", "#online")
    person().sit(t.players[1])
    gm.sees("Online: Ada Bo", "#online")
    notices = []
    ada.page.on("request", lambda sent: sent.url.endswith("/typing") and notices.append(sent.post_data_json))
    ada.page.get_by_label("Your post").fill("I look")
    expect(gm.page.get_by_text("Ada is typing…")).to_be_visible()
    ada.page.locator("#whisper summary").click()
    ada.page.locator("#whisper").get_by_label("Bo").check()
    ada.page.get_by_label("Your post").fill("I look at you")
    expect(gm.page.locator("#typing")).to_be_hidden()

    ada.page.locator("#menu summary").click()
    ada.page.get_by_role("link", name="Lines and veils").click()
    ada.tap("Add a line or a veil", "#overlay")
    ada.form().type("Subject", "Spiders").send()
    ada.sees("Spiders", "#lines")
    ada.tap("Close", "#overlay")
    assert [one["is_typing"] for one in notices] == [True, False]

    gm.open("Roll dice")
    ada.page.locator("#menu summary").click()
    ada.tap("Pause the game", "#menu")
    ada.form().send()
    expect(gm.page.locator("#pause")).to_be_visible()
    expect(gm.page.locator("#dialog").get_by_role("alert").filter(has_text="asked for a pause")).to_be_visible()
    gm.tap("Close", "#dialog")
    ada.sees("Someone has asked for a pause.", "#pause")
    ada.check_page()
    gm.tap("Resume", "#pause")
    gm.form().send()
    expect(ada.page.locator("#pause")).to_be_hidden()
