"""A full disk, a locked database and a PostgreSQL restart: a clear error, nothing half written, and then recovery."""

import json
import resource
import sqlite3
from contextlib import closing
from random import Random

import httpx
import pytest

from tableside.store import database
from tableside.tables import Tables, Unavailable
from tests.support.servers import Caller, ProcessServer, ThreadServer

pytestmark = pytest.mark.storage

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
    monkeypatch.setattr(database, "LOCK_TIMEOUT", 1.0)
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


def test_an_export_and_an_import_on_a_full_disk(tmp_path):
    with ProcessServer(tmp_path / "t.db") as server, httpx.Client(base_url=server.url, timeout=30) as client:
        gm = Caller.found(client)
        gm.do("post", text=Random(0).randbytes(20_000).hex())

        def allow(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        def upload(file):
            return client.post("/import", content=file, headers={"X-Tableside": "page"})

        # First before the server has looked for its temporary folder.
        allow(0)
        refused = [gm.page("/export")]
        allow(resource.RLIM_INFINITY)
        file = gm.page("/export").content
        allow(len(file) - 1)
        refused += [gm.page("/export"), upload(file)]
        # Room for the upload, but not for what it unpacks to.
        allow(len(file))
        refused.append(upload(file))
        assert [(one.status_code, "disk is full" in one.json()["detail"]) for one in refused] == [(503, True)] * 4
        allow(resource.RLIM_INFINITY)
        assert upload(file).status_code == 201


@pytest.mark.parametrize("right", ["CREATE", "ALL"])
def test_a_postgresql_user_who_may_not_make_tables_is_told_the_way_out(postgresql, right):
    import psycopg

    address, user = postgresql.new_database(), f"without_{right.lower()}"
    with psycopg.connect(address, autocommit=True) as administrator:
        administrator.execute(f"CREATE USER {user}; REVOKE {right} ON SCHEMA public FROM PUBLIC")
        address = address.replace("tableside@", f"{user}@")
        with pytest.raises(Unavailable, match="GRANT ALL ON SCHEMA public TO user"):
            Tables(address)
        administrator.execute(f"GRANT ALL ON SCHEMA public TO {user}")
    tables = Tables(address)
    assert tables.summaries() == []
    tables.close()


def test_postgresql_frees_a_table_that_a_silent_server_had_locked(postgresql, monkeypatch):
    monkeypatch.setattr(database, "IDLE_TIMEOUT", 0.5)
    address = postgresql.new_database()
    with closing(Tables(address)) as tables, closing(database.Database(address)) as silent:
        created = tables.create("2d6", "Locked")

        def post_while_the_other_is_silent():
            with silent.writing() as connection:
                connection.exec_driver_sql("SELECT * FROM tables FOR UPDATE")
                tables.submit(created.id, created.token, "a", "post", {"text": "Free again"})

        with pytest.raises(Unavailable):
            post_while_the_other_is_silent()
        assert tables.seat(created.id, created.token).log()[-1].post.text == "Free again"


def test_postgresql_connections_notice_a_dead_network_unless_the_host_says_otherwise(postgresql):
    address = f"{postgresql.new_database()}?keepalives_idle=77"
    with closing(database.Database(address)) as opened, opened.reading() as connection:
        given = connection.connection.dbapi_connection.info.get_parameters()
        assert given["tcp_user_timeout"] == "15000"
        assert given["keepalives_idle"] == "77"
        assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "5"
        assert connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar() == "10min"


def test_sqlite_asks_the_drive_to_flush_its_cache(tmp_path):
    with closing(database.Database(tmp_path / "t.db")) as opened, opened.connected() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
