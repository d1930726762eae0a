"""Lines and veils, and the pause button."""

import gzip
from random import Random

import pytest

from tableside.tables.safety.types import AvoidedSubject
from tests.properties.storing import rows_of
from tests.support.services import WEBHOOK, collect
from tests.support.table import GameTable, in_memory

HOUR = 3600


@pytest.fixture
def t():
    table = GameTable(in_memory(Random(0).randint), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.ann.do("take_ready", ready="Brannoch")
    table.ben.do("take_ready", ready="Wren")
    table.gm.do("pace", kind="hours", length=4)
    return table


@pytest.mark.parametrize(("action", "args"), [("safety_pause", {}), ("avoid_subject", {"subject": "Spiders"})])
def test_nothing_that_is_stored_or_exported_says_who_it_was(t, action, args):
    t.gm.do("open_thread", title="The well", cast=["Wren"], private=True)
    t.gm.do("post", text="Well?", awaits=["s2", "s3"], thread="Table talk")
    database, stored = t.tables._storage.database, []
    with database.connected() as connection:
        start = connection.connection.driver_connection.serialize()
    for seat in (t.ann, t.ben, t.gm):
        with database.connected() as connection:
            connection.connection.driver_connection.deserialize(start)
        seat.send(action, args)
        stored.append((rows_of(database), gzip.decompress(t.exported())))
        assert t.gm.log()[-1].lines[0].text.startswith("Someone has")
    assert stored[0] == stored[1] == stored[2]


def test_a_pause_stops_the_deadlines_until_the_gm_resumes(t):
    t.gm.do("call_check", characters=["Brannoch"], stakes="A door")
    due = t.ann.view().waiting[0].due
    t.ben.do("safety_pause")
    collect(t.tables, 100 * HOUR)
    assert t.ann.asked()
    assert t.ann.reader().as_spectator().view().safety_pause
    assert "Only the GM" in t.ben.refused("safety_resume").message
    t.gm.do("safety_resume")
    assert not t.ann.view().safety_pause
    assert (t.ann.view().waiting[0].due - due).total_seconds() == 100 * HOUR


def test_asking_again_adds_nothing_to_the_story(t):
    first = t.ann.send("safety_pause", {})
    assert t.ben.send("safety_pause", {}).seq == first.seq
    assert t.gm.story().count("pause") == 1


@pytest.mark.parametrize("actions", [("pause", "safety_pause"), ("safety_pause", "pause")])
def test_deadlines_that_are_paused_for_a_holiday_stay_paused_afterwards(t, actions):
    for action in actions:
        t.gm.send(action, {"paused": True} if action == "pause" else {})
    t.gm.do("safety_resume")
    assert not t.gm.view().safety_pause
    assert t.gm.view().paused


def test_resuming_the_deadlines_ends_the_pause_too(t):
    t.ann.do("safety_pause")
    t.gm.do("pause", paused=False)
    assert not t.ann.view().safety_pause


def test_the_gm_is_notified_of_a_pause_unless_it_is_over(t):
    t.gm.do("webhook", address=WEBHOOK)
    t.ann.do("safety_pause")
    t.gm.do("safety_resume")
    assert collect(t.tables, 60) == []
    t.ann.do("safety_pause")
    (message,) = collect(t.tables, 60)
    assert "Someone has asked for a pause. Waiting on GM." in message.text


def test_subjects_are_sorted_and_a_line_is_never_weakened(t):
    t.ann.do("avoid_subject", subject="Torture", kind="veil")
    t.ben.do("avoid_subject", subject="spiders")
    t.ann.do("avoid_subject", subject="Spiders", kind="veil")
    t.ben.do("avoid_subject", subject="torture", kind="line")
    t.move_house()
    assert t.gm.view().lines_and_veils == [AvoidedSubject("spiders", "line"), AvoidedSubject("torture", "line")]


def test_spectators_do_not_learn_the_subjects(t):
    t.ann.do("avoid_subject", subject="Spiders")
    spectator = t.ann.reader().as_spectator()
    assert "Spiders" not in str([spectator.view(), spectator.log()])


def test_only_the_gm_removes_a_subject_and_everyone_is_told(t):
    t.ann.do("avoid_subject", subject="Spiders")
    assert "Only the GM" in t.ben.refused("stop_avoiding", subjects=["Spiders"]).message
    t.gm.do("stop_avoiding", subjects=["Spiders"])
    assert t.ann.view().lines_and_veils == []
    assert "GM has removed 1 subject from the lines and veils." in t.ann.story()


def test_the_list_has_a_limit(t):
    for number in range(100):
        t.ann.send("avoid_subject", {"subject": f"Subject {number}"})
    assert "at most 100 subjects" in t.ben.refused("avoid_subject", subject="One more").message
