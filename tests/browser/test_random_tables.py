"""Random tables, from pasting one to rolling it."""

import pytest

from tests.support.browser import PHONE
from tests.support.table import GameTable

ROAD = "On the road (2d6)\n2–4 1d4 wolves follow you.\n5–9 A pedlar.\n10+ Rain."
WOUNDS = "2d6\n2-6 Broken arm: You cannot hold a shield. (-1 Strength)\n7-12 Bruised ribs"


def test_a_gm_pastes_an_encounter_table_adds_its_foes_in_two_taps_and_swaps_the_wound_table(person, server):
    t = GameTable(server.tables, "2d6")
    ann, gm = t.join("Ann"), person(PHONE).sit(t.gm)
    form = gm.open("Paste a random table").type("Rows", ROAD).shows("NPCs: Wolf.")
    gm.check_page()
    form.send()
    gm.tab("GM tools")
    gm.taps = 0
    server.dice.left.extend([1, 2, 3])
    gm.tap("Roll secretly: On the road")
    gm.sees("3 wolves follow you.")
    assert "wolves" not in ann.story()
    gm.tap("Add Wolf × 3", "#suggestions")
    gm.sees("Entering the scene: Wolf, Wolf 2 and Wolf 3.")
    assert gm.taps == 2

    form = gm.open("Paste a random table").type("Rows", WOUNDS).type("Name", "Grim")
    form.tick("Roll Wounds on this table").shows("−1 Strength.").send()
    assert "Broken arm (−1 Strength)" in t.gm.do("harm", [2, 3], target="Wolf 2", damage="7")


@pytest.mark.long
def test_a_page_has_a_button_for_each_table_that_its_reader_may_roll(person, server):
    t = GameTable(server.tables, "2d6")
    t.gm.do("add_random_table", name="Ale & gossip", text="A wedding\nA theft")
    t.gm.do("add_random_table", name="Plots", text="Poison\nArson", secret=True)
    t.gm.do("write_page", title="The inn", text="Listen: {Ale & gossip} {Plots} `{Ale & gossip}`")
    ann = person(PHONE).sit(t.join("Ann"))
    ann.page.get_by_role("link", name="The inn").first.click()
    ann.sees("{Plots} {Ale & gossip}", "#overlay")
    ann.check_page()
    server.dice.left.append(2)
    ann.tap("Roll on Ale & gossip", "#overlay")
    ann.sees("A theft.", "#toast")
