from random import Random

import pytest

from tableside.dice import Faces
from tableside.engine.errors import Refusal
from tableside.tables import Tables
from tableside.tables.commands.rules_handlers import RulesHandler
from tests.support.random_play import Filler, refusal_of
from tests.support.services import WEBHOOK, collect
from tests.support.table import GameTable

HOUR = 3600


def wait(tables, seconds, *faces):
    if faces:
        tables.dice.left.extend(faces)
    tables._storage.clock.now += seconds
    tables.scheduler.run_due("", {"Discord": 9, "Email": 9})


@pytest.fixture
def paced(t):
    t.gm.do("pace", kind="hours", length=4)
    return t


def test_a_question_takes_its_default_once_even_across_a_restart(paced, db):
    t = paced
    t.gm.do("attack", [6, 6], character="Wolf", target="Brannoch")
    assert t.ben.view().waiting[0].due.timestamp() == t.tables._storage.clock.now + 4 * HOUR
    wait(t.tables, 4 * HOUR - 1)
    assert len(t.ann.asked()) == 1
    restarted = Tables(db, Faces(), t.tables._storage.clock)
    wait(restarted, 1, 1)
    restarted.close()
    wait(t.tables, 1)
    assert t.ben.story().count("Time is up for Ann. The default answer is used.") == 1


def test_a_turn_is_skipped_but_never_the_gms(paced):
    paced.gm.do("start_fight")
    for _ in range(4):
        wait(paced.tables, 4 * HOUR)
    assert (paced.waiting(), paced.ben.story().count("The turn is skipped")) == (["Wolf’s turn"], 2)


def test_a_death_passes_to_the_gm(paced):
    t = paced
    t.gm.do("correct", character="Wren", grit=-2)
    t.gm.do("wound", character="Wren", name="Cut")
    t.gm.do("harm", [5], target="Wren", damage="d6")
    wait(t.tables, 100 * HOUR)
    assert (t.gm.asked(), t.character("Wren").status, t.character("Wren").fate) == (["Wren would die"], "active", 1)
    t.ben.answer(dice=[1], spend=t.character("Wren").id)


def test_a_pause_stops_the_clock(paced):
    t = paced
    t.gm.do("start_fight")
    wait(t.tables, 3 * HOUR)
    t.gm.do("pause")
    wait(t.tables, 50 * HOUR)
    t.gm.do("pause")
    wait(t.tables, HOUR - 1)
    assert t.waiting() == ["Brannoch’s turn"]
    wait(t.tables, 1)
    assert t.waiting() == ["Wren’s turn"]


def test_with_no_pace_nothing_expires(t):
    t.gm.do("start_fight")
    wait(t.tables, 10_000 * HOUR)
    assert t.waiting() == ["Brannoch’s turn"]


def test_what_would_wait_on_someone_away_waits_on_the_gm(paced):
    paced.ann.do("away")
    paced.gm.do("start_fight")
    assert [(one.seats, one.due) for one in paced.ben.view().waiting] == [(["s1"], None)]


def test_a_table_where_nobody_answers_pauses_itself(paced):
    paced.gm.do("start_fight", characters=["Brannoch", "Wren"])
    for _ in range(15):
        wait(paced.tables, 4 * HOUR)
    assert (paced.gm.view().paused, paced.gm.story().count("Time is up")) == (True, 12)


def is_over(world):
    if hasattr(world, "turns"):
        return world.turns is None
    return not world.active() or all(one.is_companion for one in world.outsiders())


def spendable(world):
    return [
        (getattr(one, "fate", 0), [getattr(item, "uses", 0) for item in getattr(one, "items", [])])
        for one in world.heroes()
    ]


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands"])
def test_a_fight_runs_to_its_end_while_one_player_never_answers(tables, game):
    tables.dice = Random(4).randint
    t, filler = GameTable(tables, game, example=True), Filler(Random(4))
    silent, *others = t.players
    victim = t.world.heroes()[0].name
    t.gm.do("pace", kind="hours", length=1)
    deeds = [
        ("attack", {"target": victim}),
        ("cast", {}),
        ("attack", {}),
        ("move", {"to": "Near bank"}),
        ("move", {"to": "The bridge"}),
        ("end_turn", {}),
    ]
    for _ in range(150):
        if game == "fellowship":
            refusal_of(t.gm, "threat", {"targets": [victim], "threat": "A spear"})
            refusal_of(t.gm, "demand_price", {"target": victim})
        for seat in (*others, t.gm):
            while mine := [one for one in seat.view().questions if one.mine]:
                seat.send("answer", filler.acceptable_answer(seat, mine[0].id))
            if game == "fellowship" and seat is not t.gm:
                refusal_of(seat, "finish_them", {"advantage": "", "claim": "An opening"})
            elif any(one.seats == [seat.id] for one in seat.view().waiting):
                assert any(not refusal_of(seat, *deed) for deed in deeds[seat is not t.gm :])
        before = t.world
        wait(tables, HOUR)
        assert spendable(t.world) == spendable(before)
        assert [one.status == "dead" for one in t.world.heroes()] == [one.status == "dead" for one in before.heroes()]
        if is_over(t.world):
            break
    assert is_over(t.world)
    assert f"Time is up for {silent.name}" in t.gm.story()
    assert [
        entry.action for entry in t.gm.log() if entry.seat == silent.id and entry.at.timestamp() > 1_800_000_000
    ] == []


def test_neither_going_away_and_back_nor_saving_the_same_pace_buys_time(paced):
    paced.gm.do("start_fight")
    wait(paced.tables, 4 * HOUR - 1)
    paced.ann.do("away"), paced.ann.do("away"), paced.gm.do("pace")
    wait(paced.tables, 1)
    assert paced.waiting() == ["Wren’s turn"]


def test_someone_back_from_a_long_absence_has_the_full_time(paced):
    paced.gm.do("start_fight"), paced.ann.do("away")
    wait(paced.tables, 100 * HOUR)
    paced.ann.do("away")
    wait(paced.tables, 4 * HOUR - 1)
    assert paced.waiting() == ["Brannoch’s turn"]


def test_reopening_an_archive_leaves_the_deadlines_paused(paced):
    paced.gm.do("archive"), paced.gm.do("archive")
    assert paced.gm.view().paused


def test_reopening_a_table_that_is_open_does_not_pause_its_deadlines(paced):
    said = paced.gm.do("archive", archived=False)
    assert not paced.gm.view().paused
    assert "You made no changes" in said


def due_in(t):
    """The hours left for each thing that has a deadline."""
    now = t.tables._storage.clock.now
    return [(one.due.timestamp() - now) / HOUR for one in t.gm.view().waiting if one.due]


@pytest.mark.parametrize(
    ("fault", "says"), [(Refusal("The Assassin forbids it."), "The Assassin forbids it."), (KeyError(), "hit an error")]
)
def test_a_default_that_fails_passes_to_the_gm_who_alone_is_told_why(paced, monkeypatch, fault, says):
    t = paced
    t.gm.do("attack", [6, 6], character="Wolf", target="Brannoch")
    t.gm.do("start_fight", characters=["Wren", "Wolf"])
    t.gm.do("webhook", address=WEBHOOK)
    brannoch, last_roll = t.character("Brannoch"), t.opened().meta.last_roll
    (question,) = t.ann.asked()

    send = RulesHandler.send

    def send_and_then_fail(handler, command, args):
        send(handler, command, args)
        if command.entry.action == "answer":
            raise fault

    monkeypatch.setattr(RulesHandler, "send", send_and_then_fail)
    t.tables.dice.left.append(1)
    (notice,) = collect(t.tables, 4 * HOUR)
    assert (t.gm.asked(), t.character("Brannoch"), t.opened().meta.last_roll) == ([question], brannoch, last_roll)
    assert (says in t.gm.story(), says in t.ann.story(), "Waiting on GM" in notice.text) == (True, False, True)
    assert f"Time is up for Ann. The GM now decides: {question}" in t.ben.story()
    assert ("default answer" in t.gm.story(), "Time is up for Ben. The turn is skipped." in t.gm.story()) == (
        False,
        True,
    )
    t.gm.do("undo"), t.gm.do("undo")
    assert t.waiting() == [question]


@pytest.mark.parametrize("game", ["2d6", "moonlands"])
def test_ending_a_turn_and_undoing_it_buys_no_time(tables, game):
    t = GameTable(tables, game, example=True)
    t.gm.do("pace", kind="hours", length=4)
    player = next(one for one in t.players if [one.id] == t.gm.view().waiting[-1].seats)
    for hours_left in (3, 2, 1):
        wait(tables, HOUR)
        player.do("end_turn"), player.do("undo")
        assert due_in(t)[-1] == hours_left


def test_answering_and_undoing_it_buys_no_time(paced):
    t = paced
    t.gm.do("attack", [6, 6], character="Wolf", target="Brannoch")
    wait(t.tables, 3 * HOUR)
    t.ann.answer(item="Shield")
    t.ann.do("undo")
    assert (len(t.ann.asked()), due_in(t)) == (1, [1])


def test_what_a_player_brings_back_follows_a_pause_and_what_the_gm_does_starts_afresh(paced):
    t = paced
    t.gm.do("start_fight")
    wait(t.tables, 3 * HOUR)
    t.ann.do("end_turn"), t.gm.do("pause")
    wait(t.tables, 50 * HOUR)
    t.gm.do("pause"), t.ann.do("undo")
    assert due_in(t) == [1]
    t.ann.do("end_turn")
    assert (t.waiting(), due_in(t)) == (["Wren’s turn"], [4])
    t.gm.do("undo")
    assert (t.waiting(), due_in(t), t.opened().meta.private.ended_waits) == (["Brannoch’s turn"], [4], [])


def test_handing_a_character_over_and_taking_them_back_buys_time_only_once(paced):
    t = paced
    t.gm.do("start_fight")
    for hours_left in (4, 3, 2):
        wait(t.tables, HOUR)
        t.ann.do("hand_over", to="Ben"), t.ann.do("hand_over")
        assert (t.gm.view().waiting[0].seats, due_in(t)) == ([t.ann.id], [hours_left])


def test_being_away_over_the_deadline_buys_time_only_once(paced):
    paced.gm.do("start_fight")
    for _ in range(2):
        wait(paced.tables, 4 * HOUR - 1)
        paced.ann.do("away")
        wait(paced.tables, 2)
        paced.ann.do("away")
    wait(paced.tables, 1)
    assert paced.waiting() == ["Wren’s turn"]


def test_a_stand_ins_second_turn_has_its_own_time(paced):
    t = paced
    t.ann.do("hand_over", to="Ben"), t.gm.do("start_fight")
    wait(t.tables, 3 * HOUR)
    t.ben.do("end_turn")
    assert (t.waiting(), due_in(t)) == (["Wren’s turn"], [4])


def test_a_secret_question_waits_on_the_gm_whoever_it_asks(paced):
    def make_secret(table):
        table.state.open[0].secret = True
        table.set_state(table.state)

    paced.gm.do("call_check", characters=["Wren"], stakes="A door")
    paced.tables._storage.write(paced.id, make_secret)
    wait(paced.tables, 4 * HOUR)
    assert ([one.seats for one in paced.gm.view().waiting], "Time is up" in paced.ben.story()) == ([["s1"]], False)
