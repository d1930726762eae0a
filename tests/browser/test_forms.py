"""A form while the table changes under it, and what it says above its button."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.table import GameTable


def skirmish(server):
    t = GameTable(server.tables, "2d6")
    t.ann = t.join("Ann")
    t.ann.do("take_ready", ready="Brannoch"), t.join("Ben").do("take_ready", ready="Wren")
    t.gm.do("add_enemy", enemy="Wolf"), t.gm.do("add_enemy", enemy="Footpad")
    return t


def test_a_target_that_goes_is_not_replaced_and_ones_own_change_is_followed(person, server):
    t = skirmish(server)
    gm = person(PHONE).sit(t.gm)
    form = gm.open("Attack").choose("Who", "Brannoch").choose("Weapon", "Bare hands").choose("Who", "Wren")
    form.choose("Weapon", "Bow").choose("Who", "Brannoch")
    expect(form.locator.locator(".problem:not(:empty)")).to_have_count(0)
    t.gm.do("remove", characters=["Wolf"])
    form.locator.get_by_text("Bare hands").click()
    form.shows("Target: your choice is no longer available")
    expect(form.locator.locator("[data-field=target] :checked")).to_have_count(0)
    form.press().shows("Target: choose one")
    form.choose("Target", "Footpad").send(1, 2)
    gm.sees("Brannoch attacks Footpad (Bare hands)")


@pytest.mark.long
def test_a_player_who_rolls_their_own_is_asked_for_each_roll(person, server):
    t = skirmish(server)
    t.gm.do("table_settings", real_dice=True)
    ann = person(PHONE).sit(t.ann)
    ann.open("Roll my own dice").send()
    form = ann.open("Attack").press().shows("Fill in “Your own dice”")
    form.type("Your own dice", "6 6").send()
    form = ann.question("Roll your dice: Damage")
    ann.check_page()
    form.type("Your own dice", "1").send()
    ann.sees("Graze")


@pytest.mark.long
def test_a_loss_for_good_is_said_beside_the_button(person, server):
    t = GameTable(server.tables, "moonlands")
    kessa = t.join("Ann")
    kessa.do("take_ready", ready="Kessa"), t.gm.do("correct", stress=10), t.gm.do("harm", target="Kessa", stress=13)
    ann = person(PHONE).sit(kessa)
    form = ann.question("is hit").choose("Consequences", "Extreme")
    form.choose("Aspect to replace for good", t.character("Kessa").aspects[1].name)
    expect(form.locator.locator("footer .outcome")).to_be_in_viewport()
    ann.check_page()


@pytest.mark.long
def test_a_corrected_pack_file_can_be_chosen_again(person, server, tmp_path):
    gm, file = person().sit(GameTable(server.tables, "2d6").gm), tmp_path / "pack.toml"
    gm.page.goto(gm.page.url + "/settings")
    gm.tap("Add a content pack")
    picker = gm.page.get_by_label("Choose a file")
    for name, says in (("", "name"), ('name = "Mine"', "“Mine” has no errors")):
        file.write_text(f'game = "2d6"\n{name}')
        picker.set_input_files(file)
        gm.form().shows(says)
        # A browser reports no change while it holds the same file.
        expect(picker).to_have_value("")


@pytest.mark.long
def test_a_long_list_is_searched_and_keeps_what_was_chosen(person, server):
    t = skirmish(server)
    spears = "".join(f"[[gear]]\nname = 'Spear {number}'\nkind = 'weapon'\ndamage = 'd6'\n" for number in range(500))
    t.gm.do("add_pack", text=f"game = '2d6'\nname = 'Spears'\n{spears}")
    gm = person(PHONE).sit(t.gm)
    form = gm.open("Give loot").choose("To", "The ground")
    choices, box = form.locator.locator("[data-field=gear] .choice"), form.locator.get_by_label("Search in: Item")
    expect(choices).to_have_count(21)
    box.fill("spear 444")
    box.press("Enter")
    expect(choices).to_have_text(["Something new", re.compile("Spear 444")])
    expect(box).to_be_focused()
    form.choose("Item", "Spear 444")
    box.fill("halberd of doom")
    form.shows("Nothing matches.")
    gm.check_page()
    form.send()
    gm.sees("On the ground: Spear 444.")


@pytest.mark.long
def test_an_open_form_follows_who_comes_and_goes_and_keeps_the_choice_the_words_and_the_focus(person, server):
    t = skirmish(server)
    form = person(PHONE).sit(t.ann).open("Attack").unfold("Add your words")
    words, target = form.locator.locator("[name=words]"), form.locator.locator("[data-field=target]")
    words.press_sequentially("For the hills!")
    t.gm.do("add_enemy", enemy="Brigand"), t.gm.do("remove", characters=["Footpad"])
    expect(target).to_contain_text("Brigand")
    expect(target).not_to_contain_text("Footpad")
    expect(target.get_by_label("Wolf")).to_be_checked()
    t.gm.do("remove", characters=["Wolf"])
    form.shows("Target: your choice is no longer available")
    expect(form.locator.locator("footer")).to_contain_text("must be made again")
    expect(target.locator(":checked")).to_have_count(0)
    expect(words).to_be_focused()
    expect(words).to_have_value("For the hills!")
    form.choose("Target", "Brigand").send(2, 2)
    assert "Brannoch attacks Brigand" in t.ann.story()


@pytest.mark.long
def test_a_field_that_is_being_typed_in_stays_when_the_choice_above_it_goes(person, server):
    t = skirmish(server)
    form = person().sit(t.gm).open("Attack").choose("Who", "Brannoch")
    form.locator.evaluate("form => form.querySelectorAll('details').forEach(one => one.open = true)")
    box = form.locator.locator("[data-kind=number] input:not([type=radio])").last
    box.focus()
    t.gm.do("remove", characters=["Wolf"])
    form.shows("Target: your choice is no longer available")
    expect(box).to_be_focused()
