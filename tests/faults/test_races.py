"""Two things at once, through one process or through two. Whichever wins, the books are right."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import httpx
import pytest

from tableside.tables import Tables
from tableside.tables.notifications.delivery import Sender
from tests.support.servers import Caller, ProcessServer, ThreadServer, eventually
from tests.support.services import WEBHOOK, Discord
from tests.support.table import Clock

pytestmark = pytest.mark.long

ROUNDS = 5


def at_once(*jobs):
    start = threading.Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: (start.wait(), job())[1], jobs))


def double_tap(gm, there):
    taps = at_once(
        *(lambda seat=seat: seat.send("award", {"to": ["Wren"]}, "tap").json() for seat in (gm, gm.via(there)))
    )
    assert taps[0] == taps[1]
    assert [entry["action"] for entry in gm.log()].count("award") == 1


def last_point(gm, there):
    wren = gm.take("s3").via(there)
    sent = at_once(
        lambda: gm.send("spend", {"character": "Wren", "purpose": "a"}), lambda: wren.send("spend", {"purpose": "b"})
    )
    assert sorted(response.status_code for response in sent) == [200, 400]


def answer_against_undo(gm, there):
    wren = gm.take("s3").via(there)
    seq = gm.do("call_check", characters=["Wren"], stakes="All")["seq"]
    answer = {"question": wren.view()["questions"][0]["id"]}
    sent = at_once(lambda: wren.send("answer", answer), lambda: gm.send("undo", {"seq": seq}))
    assert (sorted(response.status_code for response in sent), wren.view()["questions"]) == ([200, 409], [])


def answer_against_deadline(gm, there, db):
    gm.do("end_fight"), gm.do("pace", kind="hours"), gm.do("call_check", characters=["Wren"], stakes="All")
    answer = {"question": gm.view()["questions"][0]["id"]}
    seq = gm.view()["seq"]
    timekeepers = [Tables(db, clock=lambda: 4_000_000_000) for _ in range(2)]
    at_once(
        lambda: gm.via(there).send("answer", answer),
        *(lambda one=one: one.scheduler.run_due("", {}) for one in timekeepers),
    )
    for one in timekeepers:
        one.close()
    assert [entry["action"] for entry in gm.log()[seq:]] == ["answer"]


def both_at_full_speed(gm, there):
    """Each command changes the state, so nearly every one races another."""

    def award(seat):
        return [seat.do("award", to=["Odile"])["seq"] for _ in range(10)]

    def fate():
        return next(sheet for sheet in gm.view()["sheets"] if sheet["name"] == "Odile")["brief"][-1]["value"]

    before, seq = fate(), gm.view()["seq"]
    seqs = at_once(*(lambda seat=seat: award(seat) for seat in [gm, gm.via(there)] * 2))
    assert (sorted(one for some in seqs for one in some), fate()) == (list(range(seq + 1, seq + 41)), before + 40)


@pytest.mark.parametrize("processes", [1, 2])
def test_races(db, processes):
    with ExitStack() as stack:
        servers = [stack.enter_context(ProcessServer(db)) for _ in range(processes)]
        here, there = (
            stack.enter_context(httpx.Client(base_url=one.url, timeout=30)) for one in (servers[0], servers[-1])
        )
        for _ in range(ROUNDS):
            gm = Caller.found(here, example=True)
            gm.do("house_rules", ask_fate="never")
            last_point(gm, there)
            double_tap(gm, there)
            both_at_full_speed(gm, there)
            answer_against_undo(gm, there)
            answer_against_deadline(gm, there, db)


def test_two_servers_fire_a_deadline_and_send_a_notice_once_and_a_slow_service_delays_nothing(db):
    clock, discord, gate = Clock(), Discord(), threading.Event()

    class Slow(Sender):
        def deliver(self, parcel):
            delivery = super().deliver(parcel)
            gate.wait(30)
            return delivery

    def server():
        return ThreadServer(db, Random(0).randint, clock, Slow(transport=discord))

    with server() as one, server(), httpx.Client(base_url=one.url, timeout=30) as client:
        gm = Caller.found(client, example=True)
        gm.do("webhook", address=WEBHOOK), gm.do("pace", kind="live"), gm.do("pace", kind="hours"), gm.do("end_turn")
        clock.now += 61
        eventually(lambda: discord.messages)
        gm.do("webhook", address=""), gm.do("pace", kind="live")
        clock.now += 300
        eventually(lambda: "Brigand" in gm.view()["waiting"][0]["title"])
        gate.set()
        assert (str(gm.log()).count("Time is up"), len(discord.messages)) == (1, 1)
    discord.server.shutdown()
