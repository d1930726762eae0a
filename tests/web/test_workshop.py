"""The workshop's forms, as the page draws them."""

import re

import pytest

from tableside.games import registry
from tests.support.homebrew import STATS, patterns
from tests.support.servers import Caller


@pytest.mark.parametrize("game", STATS)
def test_each_kind_of_entry_is_drawn_copied_and_with_every_part_added(client, server, game):
    gm = Caller.found(client, game)
    gm.do("add_pack", text=patterns(game))
    reader = server.tables.seat(gm.table, gm.token)
    assert "Size Them Up" in gm.page("/workshop").text
    for key, kind in registry.game(game).content.items():
        args = {"list": key, "like": reader.rules().library.all(kind)[0].name} if key != "rivals" else {"list": key}
        for _ in range(3):
            drawn = gm.page("/form", "POST", json={"action": "write_entry", "args": args})
            assert (drawn.status_code, "Preview" in drawn.text) == (200, True), key
            more = (one for one in reader.preview("write_entry", args).fields if one.look == "more")
            args = {one.name: [choice.value for choice in one.choices] for one in more} | args


def test_the_lists_of_effects_offer_no_key_that_is_only_for_internal_use(client):
    args = {"list": "moves", "name": "Hex"}
    drawn = Caller.found(client, "moonlands").page("/form", "POST", json={"action": "write_entry", "args": args}).text
    assert 'value="you.harm"' in drawn
    assert 'value="you.about"' not in drawn


def test_a_built_in_move_can_be_edited_but_not_copied_or_added(client):
    page = Caller.found(client, "fellowship").page("/workshop").text
    assert "Edit: Look Closely" in page
    assert "Copy: Look Closely" not in page
    assert "New basic move" not in page
    assert "Copy: Longbow" in page


def test_a_long_list_is_shown_a_part_at_a_time_and_can_be_searched(client):
    gm = Caller.found(client)
    gear = "".join(f'[[gear]]\nname = "Spear {number:03}"\n' for number in range(450))
    gm.do("add_pack", text=f'game = "2d6"\nname = "Arms"\n{gear}')
    gm.do("write_entry", list="gear", name="Home-made pike")

    def spears(route, **query):
        return set(re.findall(r"Spear \d+", gm.page(route, params=query).text))

    for route, label in (("/workshop", "gear"), ("/rules", "Gear")):
        parts = [spears(route, list=label, page=number) for number in (1, 2, 3)]
        assert sum(map(len, parts)) == len(set().union(*parts)) == 450
        assert spears(route) == parts[0]
    assert "Home-made pike" in gm.page("/workshop").text
    assert spears("/workshop", q="449 spear") == {"Spear 449"}
