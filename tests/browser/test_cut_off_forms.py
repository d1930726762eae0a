"""A form, the workshop and a forecast say when the connection is lost, and lose nothing by it."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_drafts import lose_the_next_answer
from tests.browser.test_workshop import editor
from tests.support.crowd import party
from tests.support.table import GameTable

pytestmark = pytest.mark.long


def cut(page, path):
    page.route(path, lambda route: route.abort())


def mend(page):
    page.unroute_all(behavior="ignoreErrors")


def edit_a_spell(person, server, query="&entry=Ember+Lance"):
    t = GameTable(server.tables, "moonlands")
    gm = person()
    gm.page.clock.install()
    gm.sit(t.gm).page.goto(f"/t/{t.id}/workshop?kind=spells&do=write_entry{query}")
    return gm, editor(gm)


def save_and_lose_the_answer(gm, form):
    cut(gm.page, "**/do")
    lose_the_next_answer(gm.page)
    with gm.page.expect_event("requestfailed", lambda request: request.post_data_json.get("action") == "post"):
        form.press().shows("cannot be reached")


def test_a_form_that_is_changed_offline_says_so_and_catches_up(person, server):
    gm, form = edit_a_spell(person, server)
    cut(gm.page, "**/form")
    form.type("Strength", "2").shows("The connection is lost")
    mend(gm.page)
    gm.page.clock.fast_forward(3000)
    form.shows("Harm 2")
    expect(form.locator).not_to_contain_text("The connection is lost")


def test_the_workshop_finds_out_by_itself_that_an_entry_was_saved(person, server):
    gm, form = edit_a_spell(person, server)
    save_and_lose_the_answer(gm, form.type("Strength", "2"))
    mend(gm.page)
    gm.page.clock.fast_forward(10_000)
    gm.sees("Saved.", "#toast")
    gm.sees("Harm 2", "#entries")


def test_a_new_entry_that_was_saved_is_not_offered_again_after_a_reload(person, server):
    gm, form = edit_a_spell(person, server, query="")
    save_and_lose_the_answer(gm, form.type("Name", "Frost"))
    mend(gm.page)
    gm.page.reload()
    gm.sees("was sent after all", "#toast")
    expect(form.locator.locator("[name=name]")).to_have_value("")


def test_a_change_after_a_lost_answer_is_kept_even_if_it_was_tried_again_offline(person, server):
    gm, form = edit_a_spell(person, server)
    save_and_lose_the_answer(gm, form.type("Strength", "2"))
    with gm.page.expect_event("requestfailed", lambda request: request.post_data_json.get("action") == "post"):
        form.type("Strength", "3").press()
    mend(gm.page)
    gm.page.clock.fast_forward(10_000)
    form.shows("Your earlier version was saved after all").send()
    gm.sees("Harm 3", "#entries")


def test_playing_as_names_the_real_seat_after_a_failed_switch(person, server):
    t = GameTable(server.tables, "moonlands")
    t.gm.do("add_seat", name="Zed")
    gm = person().sit(t.gm)
    cut(gm.page, "**/switch")
    gm.page.locator("#switch").select_option(label="Zed")
    gm.sees("cannot be reached", "#toast")
    expect(gm.page.locator("#switch")).to_have_value(t.gm.id)


def test_messages_still_appear_after_one_was_shown_over_a_form(person, server):
    gm = person().sit(party(server.tables, "2d6", 1).gm)
    for _ in range(2):
        gm.tap("Add an NPC")
        gm.form().shows("Bring on someone")
        cut(gm.page, "**/t/**")
        gm.tap("Bring on someone from People")
        gm.sees("cannot be reached", "#dialog #toast")
        mend(gm.page)
        gm.page.keyboard.press("Escape")


def test_a_forecast_says_that_the_connection_is_lost(person, server):
    t = GameTable(server.tables, "moonlands", example=True)
    gm = person().sit(t.gm)
    gm.page.goto(f"/t/{t.id}/forecast?scene={t.gm.reader().prep.prepared_scene('The glowing cave').id}")
    gm.sees("Stop", ".forecast")
    cut(gm.page, "**/progress?*")
    gm.sees("The connection is lost", ".forecast")
    gm.tap("Stop")
    gm.sees("Stopped", ".forecast")
