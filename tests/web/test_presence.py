"""Who is online and who is typing."""

from contextlib import ExitStack, closing

import pytest

from tableside.engine.seats import Seat
from tableside.tables import Tables
from tableside.web.presence import Others, Presence
from tests.support.pages import OpenPage
from tests.support.servers import Caller
from tests.support.table import Clock

ANN, BEN = Seat(id="s2", name="Ann"), Seat(id="s3", name="Ben")


@pytest.fixture
def gm(client):
    return Caller.found(client, example=True)


def types(seat, thread, is_typing=True):
    return seat.page("/typing", "POST", json={"thread": thread, "is_typing": is_typing}).status_code


def next_presence(updates):
    return next(update["presence"] for update in updates if "presence" in update)


def test_people_stop_being_shown_when_their_pages_fall_silent():
    clock = Clock()
    presence = Presence(clock)
    presence.note_online("table", ANN)
    presence.note_typing("table", ANN, "t1", is_typing=True)
    assert presence.seen_by("table", BEN, "t1", seats=2) == Others(["Ann"], ["Ann"])
    assert presence.seen_by("table", ANN, "t1", seats=2) == Others([], [])
    assert presence.seen_by("another", BEN, "t1", seats=2) == Others([], [])
    clock.now += 7
    assert presence.seen_by("table", BEN, "t1", seats=2) == Others(["Ann"], [])
    clock.now += 14
    assert presence.seen_by("table", BEN, "t1", seats=2) == Others([], [])
    assert presence.replace(presence.rows()) == {"table"}
    assert presence.rows() == []


@pytest.mark.parametrize("alone", ["s2", "s3"])
def test_the_only_other_person_online_is_not_named_and_so_can_pause_anonymously(gm, alone):
    player = gm.take(alone)
    with OpenPage(gm).stream(presence="") as updates:
        next_presence(updates)
        with OpenPage(player).stream(presence="") as others_updates:
            assert next_presence(others_updates)["online"] == ["Someone"]
            assert next_presence(updates)["online"] == ["Someone"]
            types(player, "t1")
            assert next_presence(updates)["typing"] == ["Someone"]


def test_a_page_is_told_who_arrives_and_who_types(gm):
    player = gm.take("s2")
    with OpenPage(gm).stream(presence="") as updates, ExitStack() as others:
        assert next_presence(updates) == {"online": [], "typing": []}
        for seat in (gm.take("s3"), player):
            next_presence(others.enter_context(OpenPage(seat).stream(presence="")))
            online = next_presence(updates)["online"]
        assert online == ["Player 1", "Player 2"]
        types(player, "t1")
        assert next_presence(updates)["typing"] == ["Player 1"]
        types(player, "t1", is_typing=False)
        assert next_presence(updates)["typing"] == []


@pytest.mark.storage
def test_two_processes_share_who_is_there_and_keep_nothing_afterwards(db):
    clock = Clock()
    with closing(Tables(db)) as one, closing(Tables(db)) as other:
        here, there = Presence(clock), Presence(clock)

        def exchange():
            for tables, presence in ((one, here), (other, there)):
                presence.replace(tables.browsers.exchange_presence(presence.take_news(), clock()))

        here.note_online("table", ANN)
        here.note_typing("table", ANN, "t1", is_typing=True)
        exchange()
        assert there.is_looking("table", ANN.id)
        assert there.seen_by("table", BEN, "t1", seats=2) == Others(["Ann"], ["Ann"])
        there.note_typing("table", ANN, "t1", is_typing=False)
        exchange(), exchange()
        assert here.seen_by("table", BEN, "t1", seats=2) == Others(["Ann"], [])
        clock.now += 21
        exchange()
        assert one.browsers.exchange_presence([], 0) == []


def test_a_poll_is_answered_only_if_the_page_shows_something_else(gm):
    page = OpenPage(gm)
    shown = page.refresh("poll", presence="")["digest"]
    with OpenPage(gm.take("s2")).stream() as updates:
        next(updates)
        page.refresh()
        assert page.refresh("poll", presence=shown)["presence"]["online"] == ["Someone"]


def test_typing_in_a_private_thread_sends_outsiders_nothing_at_all(gm, server):
    outsider, insider = gm.take("s2"), gm.take("s3")
    private = f"t{gm.do('open_thread', title='Plot', kind='talk', cast=['Wren'], private=True)['seq']}"
    assert types(outsider, private) == types(outsider, "t999") == 404
    with OpenPage(outsider).stream(presence="") as updates:
        next_presence(updates)
        for_programs = server.context.hub.channels[gm.table].changed
        assert types(insider, private) == 204
        types(gm, "t1")
        assert next(updates)["presence"]["typing"] == ["Someone"]
        assert not for_programs.is_set()


def test_someone_who_has_left_a_private_scene_no_longer_sees_who_types_there(gm):
    former = gm.take("s2")
    private = f"t{gm.do('open_thread', title='Plot', cast=['Brannoch', 'Wren'], private=True, kind='scene')['seq']}"
    gm.do("move_cast", cast=["Brannoch"], thread="t1")
    assert types(former, private) == 403
    with ExitStack() as stack:
        updates = stack.enter_context(OpenPage(former, private).stream(presence=""))
        next_presence(updates)
        types(gm, private)
        next(stack.enter_context(OpenPage(gm).stream()))
        assert next_presence(updates) == {"online": ["Someone"], "typing": []}
