"""A full disk, a locked database and a PostgreSQL restart: a clear error, nothing half written, and then recovery."""

import json
import resource
import sqlite3

import httpx

from tableside.store import database
from tests.support.servers import Caller, ProcessServer, ThreadServer

AWARD = {"to": ["Wren"]}


def fate(gm):
    return next(sheet for sheet in gm.view()["sheets"] if sheet["name"] == "Wren")["brief"][-1]["value"]


def check_refused_then_taken_once(gm, says, mend):
    refused = gm.send("award", AWARD, "the same")
    assert (refused.status_code, says in refused.json()["detail"]) == (503, True)
    mend()
    assert fate(gm) == 1
    assert gm.send("award", AWARD, "the same").status_code == 200
    assert (fate(gm), [entry["action"] for entry in gm.log()].count("award")) == (2, 1)


def test_a_full_disk(tmp_path):
    with ProcessServer(tmp_path / "t.db") as server, httpx.Client(base_url=server.url, timeout=30) as client:
        gm = Caller.found(client, example=True)

        def allow(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        # Room for the start of a command, but not for its end.
        allow((tmp_path / "t.db-wal").stat().st_size + 5000)
        check_refused_then_taken_once(gm, "disk is full", lambda: allow(resource.RLIM_INFINITY))


def test_a_locked_database(db, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 1.0)
    with ThreadServer(db) as server, httpx.Client(base_url=server.url, timeout=30) as client:
        gm = Caller.found(client, example=True)
        if "://" in db:
            import psycopg

            locker = psycopg.connect(db)
            locker.execute("SELECT * FROM tables FOR UPDATE")
        else:
            locker = sqlite3.connect(db)
            locker.execute("BEGIN IMMEDIATE")
        assert fate(gm) == 1
        check_refused_then_taken_once(gm, "locked", locker.close)


def test_a_postgresql_restart(postgresql):
    with ThreadServer(postgresql.new_database()) as server, httpx.Client(base_url=server.url, timeout=30) as client:
        gm = Caller.found(client, example=True)
        with gm.events() as events:
            postgresql.stop()
            try:
                assert client.get("/healthz").status_code == 503
            finally:
                check_refused_then_taken_once(gm, "out of reach", postgresql.start)
            assert json.loads(next(events))["action"] == "award"
