"""Homebrew, from the workshop to a player's phone."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, Form
from tests.support.homebrew import Homebrew
from tests.support.table import GameTable


def field(form, name):
    return form.locator.locator(f'[data-field="{name}"]')


def fill(form, name, text):
    field(form, name).locator("input, textarea").fill(text)


def editor(person):
    """The form in the workshop's editor."""
    return Form(person, person.page.locator("#editor form"))


def add(form, name, label, menu=""):
    """Press one of the buttons that add a part, or choose from a list beside them."""
    form.person.taps += 1
    button = field(form, name).get_by_role("button", name=label, exact=True)
    choices = field(form, name).get_by_label(f"Add: {menu}") if menu else field(form, name).locator("select")
    form._redrawn(button.click if not menu and button.count() else lambda: choices.select_option(label=label))


@pytest.mark.long
def test_a_gm_writes_a_playbook_and_renames_a_stat_and_a_player_uses_them(person, server):
    t = GameTable(server.tables, "fellowship")
    gm = person().sit(t.gm)
    gm.page.locator("#menu summary").click()
    gm.page.get_by_role("link", name="Workshop").first.click()
    gm.tap("Rename")
    gm.form().type("Insightful", "Wyrd").send()
    gm.sees("Wyrd (Insightful)", "#entries"), gm.check_page()
    gm.link("New playbook")
    form = editor(gm).type("Name", "A false start")
    gm.page.once("dialog", lambda question: question.accept())
    gm.tap("Start again")
    expect(form.locator.get_by_label("Name", exact=True)).to_have_value("")
    fill(form, "name", "The Veiled")
    add(form, "traits", "A new trait")
    expect(field(form, "traits.1.name").locator("input")).to_be_focused()
    gm.page.keyboard.type("Night Eyes")
    add(form, "traits.1.with", "A bonus"), add(form, "traits.1.bonuses.1.on", "Any roll")
    fill(form, "traits.1.bonuses.1.add", "1"), fill(form, "traits.1.bonuses.1.when", "in darkness")
    add(form, "moves", "A new move")
    fill(form, "moves.1.name", "Read the Omens")
    form._redrawn(field(form, "moves.1.stat").get_by_label("Wyrd").check)
    form.unfold("10 or more: You do it.")
    fill(form, "moves.1.results.1.text", "The smoke is clear.")
    add(form, "counters", "A new counter")
    fill(form, "counters.1.name", "Omen"), fill(form, "counters.1.most", "3")
    add(form, "moves.1.results.1.with", "+1 Omen", "To you")
    fill(form, "moves.1.results.1.you.change.1.amount", "2")
    # What names it follows as its name is typed.
    fill(form, "counters.1.name", "Omens")
    add(form, "with", "An Advancement"), gm.tap("Remove: An Advancement")
    form.shows("Read the Omens, with Wyrd at +1").shows("You gain 2 Omens"), gm.check_page()
    form.send()
    gm.sees("Download this table’s pack", "#entries")

    ann = person(PHONE).sit(t.join("Ann"))
    ann.tap("Build a character", "#dock")
    ann.form().choose("Playbook", "The Veiled").next().type("Name", "Ada").next().shows("Wyrd").send()
    ann.tab("Sheet")
    ann.tap("Read the Omens", "#sheet_pane")
    ann.form().shows("10 or more 16.7%").choose("Do any of these apply?", "in darkness").shows("10 or more 27.8%").send(
        4, 5
    )
    ann.sees("Night Eyes, in darkness"), ann.sees("Ada gains 2 Omens, and now has 2 of 3.")
    ann.tab("Sheet")
    ann.tap("One fewer: Omens")
    expect(ann.page.locator("#sheet_pane").get_by_role("img", name="Omens: 1 of 3")).to_be_visible()
    ann.check_page()


@pytest.mark.long
def test_a_clock_is_moved_by_the_gm_and_the_workshop_fits_a_phone(person, server):
    t = Homebrew("moonlands", server.tables)
    gm, ann = person().sit(t.gm), person(PHONE).sit(t.ann)
    gm.tap("One more: Alarm")
    ann.tab("Who’s here")
    expect(ann.page.get_by_role("img", name="Alarm: 1 of 4")).to_be_visible()
    expect(ann.page.get_by_role("button", name="One more: Alarm")).to_have_count(0)
    phone = person(PHONE).sit(t.gm)
    phone.page.goto(f"/t/{t.id}/workshop")
    phone.page.locator("[data-key=moves] summary").click()
    phone.check_page()
    phone.link("Copy: Size Them Up")
    form = editor(phone).type("Name", "Stare")
    form.shows("Stare, with Might at +2"), phone.check_page(), form.send()
    phone.sees("Stare", "[data-key=moves]")
