"""Seats with no device, and the faces of seats and characters."""

import io

import pytest

from tableside.engine.errors import NotYours
from tests.support.table import GameTable, Player, in_memory


@pytest.fixture
def t():
    """Ann plays Brannoch, and Cy, who has no device, plays Wren."""
    table = GameTable(in_memory(), "2d6")
    table.ann = table.join("Ann")
    table.ann.do("take_ready", ready="Brannoch"), table.gm.do("take_ready", ready="Wren")
    table.gm.do("add_seat", name="Cy", hero="Wren")
    return table


def waits(gm):
    view = gm.view()
    names = {seat.id: seat.name for seat in view.seats}
    return [names[seat] for one in view.waiting for seat in one.seats], [one.mine for one in view.questions]


def call_on_wren(gm):
    gm.do("call_check", characters=["Wren"], stakes="All")


def test_they_are_waited_on_by_name_and_the_gm_answers(t):
    call_on_wren(t.gm)
    assert (waits(t.gm), t.ann.view().questions, t.ann.sheet("Wren").player) == ((["Cy"], [True]), [], "Cy")
    assert "Wren’s Strength" in t.gm.answer(dice=[3, 4])


def test_their_hero_is_offered_to_nobody_else(t):
    dee = t.join("Dee")
    assert dee.why_not("claim") == "Every character already has a player."
    assert dee.refused("claim", hero="Wren").field == "hero"
    assert "claim" not in [one.action for one in [*dee.view().suggestions, *dee.sheet("Wren").offers]]


def test_the_gms_next_hero_goes_to_one_who_has_none(t):
    t.gm.do("add_seat", name="Dee")
    assert "played by Dee" in t.gm.do("take_ready")
    assert "with no player yet" in t.gm.do("take_ready")


def test_only_the_gm_seats_someone_and_under_a_name_of_their_own(t):
    assert "Only the GM" in t.ann.refused("add_seat", name="Dee").message
    assert t.gm.refused("add_seat", name="cy").message == "Someone here is already called cy. Choose another."


def test_undo_takes_back_the_hero_and_leaves_the_seat(t):
    t.gm.do("undo")
    assert (t.gm.sheet("Wren").player, t.gm.view().seats[-1].name) == ("", "Cy")


def test_the_seat_survives_an_export(t):
    call_on_wren(t.gm)
    created = t.tables.import_table(io.BytesIO(t.exported()))
    t.id = created.id
    gm = Player(t, "s1", created.token, "GM")
    assert ([seat.no_device for seat in gm.view().seats], waits(gm)) == ([False, False, True], (["Cy"], [True]))


def test_a_new_link_gives_them_their_own_questions(t):
    call_on_wren(t.gm)
    cy = Player(t, "s3", t.gm.send("replace_link", {"seat": "Cy"}).token, "Cy")
    assert (cy.view().seat.no_device, len(cy.asked()), waits(t.gm)) == (False, 1, (["Cy"], [False]))


def test_a_characters_look_is_their_players_to_choose(t):
    assert t.ann.do("likeness", emblem="crown", colour="gold") == "Brannoch has a new look."
    face = t.gm.sheet("Brannoch").face
    assert (face.emblem, face.colour) == ("crown", "gold")
    assert "new look" not in t.ann.do("likeness")
    assert "played by Cy" in t.ann.refused("likeness", character="Wren", emblem="crown").message
    assert t.ann.refused("likeness", emblem="no such thing").field == "emblem"


def test_a_hidden_characters_new_look_is_secret(t):
    t.gm.do("add_enemy", enemy="Ogre", visibility="hidden"), t.gm.do("likeness", character="Ogre", emblem="crown")
    assert (t.gm.sheet("Ogre").face.emblem, "Ogre" in repr(t.ann.log())) == ("crown", False)


def test_a_seats_look_is_its_own_and_not_its_characters(t):
    hero = t.gm.sheet("Brannoch").face
    assert t.ann.do("seat_likeness", emblem="crown", colour="gold") == "Ann has a new look."
    face = t.gm.view().seats[1].face
    assert (face.emblem, face.colour, t.gm.sheet("Brannoch").face) == ("crown", "gold", hero)
    assert "new look" not in t.ann.do("seat_likeness")


def test_a_removed_player_cannot_come_back_through_the_old_invitation(t):
    t.gm.do("remove_seat", seat="Ann")
    with pytest.raises(NotYours, match="invitation does not work"):
        t.join("Ann")
    t.invite = t.gm.view().invite
    assert t.join("Dee").view().seat.name == "Dee"


def test_the_gm_can_keep_the_invitation_when_removing_a_seat(t):
    t.gm.do("remove_seat", seat="Ann", replace_invitation=False)
    assert t.gm.view().invite == t.invite


def test_the_gm_cannot_take_every_seat_at_a_table_that_is_no_example(t):
    with pytest.raises(NotYours, match="example table"):
        t.tables.take_example_seats(t.id, t.gm.token)
    assert t.ann.reader().seat.name == "Ann"


def test_their_sheets_changes_count_from_when_they_were_seated(t):
    t.gm.do("award", to=["Wren"])
    (token,) = t.tables.seats_to_borrow(t.id, [t.gm.token])
    assert [len(one.changes) for one in t.tables.seat(t.id, token).catch_up().sheet] == [1]


def test_the_gms_own_question_comes_before_theirs(t):
    t.gm.do("take_ready"), call_on_wren(t.gm)
    (spare,) = (one.name for one in t.gm.view().sheets if not one.player)
    t.gm.do("call_check", characters=[spare], stakes="All")
    assert [one.title.partition(":")[0] for one in t.gm.view().questions] == [spare, "Wren"]
