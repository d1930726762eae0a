"""In every game, Bo goes down the well, which is private. What comes back up with Bo is what the GM chooses."""

import pytest

from tests.support.crowd import party
from tests.support.custom import OwnGame
from tests.support.table import in_memory

WELL = "The well"


@pytest.fixture(params=["2d6", "fellowship", "moonlands", "custom"])
def t(request):
    t = OwnGame("bands") if request.param == "custom" else party(in_memory(), request.param, 3)
    t.outsider, t.insider, t.bystander = t.players
    t.ada, t.bo = (next(one for one in t.world.heroes() if one.seat == seat.id) for seat in t.players[:2])
    t.gm.do("open_thread", title=WELL, cast=[t.bo.id], private=True)
    return t


def all_that_is_read(seat):
    return f"{seat.view()} {seat.log()}"


def clocks(seat):
    return [part.label for panel in seat.overview().panels if panel.label == "Clocks" for part in panel.parts]


def hand_over_a_key(t):
    """Bo gets an item that is named in private, comes back, and gives it to Ada. Return what Bo's player is told."""
    if t.game == "moonlands":
        t.gm.do("buy_power", character=t.bo.id, power="A relic", name="Bone key", skill="Lore", bonus=2, thread=WELL)
    else:
        t.gm.do("give", character=t.bo.id, gear="", name="Bone key", thread=WELL)
    t.gm.do("join_scenes")
    assert "Bone key" not in all_that_is_read(t.outsider)
    action, field = {"fellowship": ("pass_gear", "item"), "moonlands": ("move_relic", "relic")}.get(
        t.game, ("move_item", "item")
    )
    return t.insider.do(action, **{field: "Bone key"}, to=t.ada.id)


def test_whoever_is_handed_an_item_reads_its_name_and_the_others_do_not(t):
    told = hand_over_a_key(t)
    assert "Bone key" in str(t.outsider.sheet(t.ada.name))
    assert "Bone key" not in all_that_is_read(t.bystander)
    assert "[text from a private scene]" in str(t.bystander.sheet(t.ada.name))
    assert "[private" not in str([t.bystander.sheet(t.ada.name), t.bystander.log()])
    assert "[text from a private scene]" in told
    assert "the something" not in told


def test_undoing_the_gift_hides_its_name_again(t):
    hand_over_a_key(t)
    t.gm.do("undo")
    assert "Bone key" not in all_that_is_read(t.outsider)


def test_a_stand_in_who_adds_to_a_private_description_does_not_erase_it(t):
    t.insider.do("describe", about="I am the traitor.")
    t.gm.do("join_scenes")
    t.gm.do("hand_over", character=t.bo.id, to=t.outsider.id)
    shown = t.outsider.field("describe", "about", character=t.bo.id).value
    assert shown == "[text from a private scene]"
    t.outsider.do("describe", character=t.bo.id, about=f"{shown} And tall.")
    assert t.insider.part(t.bo.name, "About").text == "I am the traitor. And tall."


def test_a_stand_in_reads_the_private_text_only_if_the_lender_shares_it(t):
    t.insider.do("describe", about="I am the traitor.")
    t.gm.do("join_scenes")
    assert "I am the traitor." in t.insider.field("hand_over", "share", to=t.outsider.id).help
    t.insider.do("hand_over", to=t.outsider.id)
    assert "traitor" not in all_that_is_read(t.outsider)
    assert "can now read the private text" in t.insider.do("hand_over", to=t.outsider.id, share=True)
    t.move_house()
    assert t.outsider.part(t.bo.name, "About").text == "I am the traitor."
    assert "traitor" not in all_that_is_read(t.bystander)
    t.gm.do("undo")
    assert "traitor" not in all_that_is_read(t.outsider)


def test_a_stand_in_cannot_pass_on_private_text_that_they_cannot_read(t):
    t.insider.do("describe", about="I am the traitor.")
    t.gm.do("join_scenes")
    t.insider.do("hand_over", to=t.outsider.id)
    lending = {"character": t.bo.id, "to": t.bystander.id, "share": True}
    assert "traitor" not in str(t.outsider.preview("hand_over", **lending))
    t.outsider.do("hand_over", **lending)
    assert "traitor" not in all_that_is_read(t.bystander)


@pytest.mark.parametrize("of", ["table", "scene"])
def test_a_clock_that_is_set_in_private_is_unknown_to_the_others_until_it_is_shared(t, of):
    seen = t.outsider.log()
    t.gm.do("clock", name="The ritual", of=of, thread=WELL)
    t.gm.do("adjust", counter="The ritual", thread=WELL)
    assert t.outsider.log() == seen
    t.gm.do("join_scenes")
    seen = t.outsider.log()
    assert "The ritual is now 2 of 4 (+1)." in t.gm.do("adjust", counter="The ritual")
    t.gm.do("clock", clock="The ritual", name="The great ritual", most=6)
    assert t.outsider.log() == seen
    assert clocks(t.outsider) == []
    assert clocks(t.insider) == ["The great ritual"]
    t.gm.do("share_text", texts=["The great ritual"])
    assert clocks(t.outsider) == ["The great ritual"]


def test_a_private_clock_is_put_away_in_private(t):
    t.gm.do("clock", name="The ritual", of="table", thread=WELL)
    seen = t.outsider.log()
    t.gm.do("clock", clock="The ritual", remove=True, thread="t1")
    assert t.outsider.log() == seen


def test_a_secret_clock_that_is_shown_in_a_private_scene_is_shown_only_there(t):
    t.gm.do("clock", name="The ritual", of="table", secret=True, thread="t1")
    t.gm.do("clock", clock="The ritual", secret=False, thread=WELL)
    assert clocks(t.insider) == ["The ritual"]
    assert "ritual" not in all_that_is_read(t.outsider)


def test_the_gm_is_told_that_a_public_clock_moves_in_public(t):
    t.gm.do("clock", name="Dawn", of="table", thread="t1")
    note = "Everyone sees this clock, so everyone will see the change."
    assert note in t.gm.preview("adjust", counter="Dawn", thread=WELL).notes
    assert note in t.gm.preview("clock", clock="Dawn", thread=WELL).notes
    t.gm.do("clock", clock="Dawn", name="Noon", thread=WELL)
    assert clocks(t.outsider) == ["Noon"]


@pytest.mark.parametrize(
    ("way_out", "args"),
    [
        ("join_scenes", {}),
        ("move_cast", {"cast": ["Ghoul"], "thread": "t1"}),
        ("close_thread", {"cast": ["Ghoul"], "thread": WELL}),
        ("open_thread", {"cast": ["Ghoul"], "title": "The yard"}),
    ],
)
def test_every_way_out_names_the_npcs_whom_the_others_will_see(t, way_out, args):
    t.gm.do("add_enemy", enemy="", name="Ghoul", thread=WELL)
    t.gm.do("add_enemy", enemy="", name="Lurker", visibility="hidden", thread=WELL)
    assert "Players who were not in the private scene will now see Ghoul." in t.gm.preview(way_out, **args).warnings


def test_an_npc_who_is_left_behind_at_a_join_stays_unknown(t):
    for name in ("Ghoul", "Guide"):
        t.gm.do("add_enemy", enemy="", name=name, thread=WELL)
    assert "Ghoul is left behind." in t.gm.do("join_scenes", leave=["Ghoul"])
    assert "Ghoul" not in all_that_is_read(t.outsider)
    assert "Guide" in all_that_is_read(t.outsider)
    t.gm.do("undo")
    assert t.insider.sheet("Ghoul")


@pytest.mark.parametrize("t", ["moonlands"], indirect=True)
def test_a_power_that_is_named_in_private_stays_private_and_still_crosses_a_border(t):
    t.gm.do("set_skills", character=t.bo.id, abilities="Tunnelling", power_claws=1, thread=WELL)
    ring = {"name": "Mole", "aspect": "Blind", "abilities": "Digging"}
    t.gm.do("buy_power", character=t.bo.id, power="A Ring", which="", **ring, thread=WELL)
    t.gm.do("add_zones", names="Shaft\nCellar", thread=WELL)
    t.gm.do("border", one="Shaft", other="Cellar", needs="tunnelling", thread=WELL)
    t.gm.do("join_scenes")
    assert "unnelling" not in all_that_is_read(t.outsider)
    assert "Digging" not in all_that_is_read(t.outsider)
    assert "Claws 1" in str(t.outsider.sheet(t.bo.name))
    assert "Tunnelling 1" in str(t.insider.sheet(t.bo.name))

    cellar = t.world.zones[1].id
    assert "needs" in t.outsider.refused("move", to=cellar).message
    t.insider.do("move", to=cellar)
    assert t.character(t.bo.name).zone == cellar

    t.gm.do("share_text", texts=[one.id for one in t.world.private_text])
    assert "Tunnelling" in t.character(t.bo.name).powers
