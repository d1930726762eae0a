"""Kill the server again and again while ten tables write, and check that nothing acknowledged is lost or doubled.

    python -m tests.faults.kills [KILLS [DATABASE]]

Each server is forked from a process that has imported everything, so that a thousand starts take minutes.
"""

import http.client
import json
import multiprocessing
import os
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from random import Random

from tableside.cli import main
from tableside.tables import Tables
from tests.support.servers import eventually, free_port

TABLES = 10


def serve(db, port):
    sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    main(["serve", "--db", db, "--port", str(port), "--no-rate-limit"])


class Writer:
    """One table's GM, who awards Wren a numbered Fate point again and again."""

    def __init__(self, created):
        self.created, self.numbers = created, count()
        # The entry that each acknowledged award made, and the award that was sent without an answer.
        self.acknowledged, self.in_doubt = {}, None

    def award(self, connection):
        number = self.in_doubt = next(self.numbers) if self.in_doubt is None else self.in_doubt
        command = {"request_id": str(number), "action": "award", "args": {"to": ["Wren"], "reason": str(number)}}
        headers = {"Authorization": f"Bearer {self.created.token}"}
        connection.request("POST", f"/api/v1/tables/{self.created.id}/commands", json.dumps(command), headers)
        response = connection.getresponse()
        answer = json.loads(response.read())
        assert response.status == 200, answer
        self.acknowledged[answer["seq"]], self.in_doubt = number, None

    def hammer(self, port):
        """It starts by sending again whatever is in doubt, as a page would."""
        with (
            closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection,
            suppress(ConnectionError, http.client.HTTPException),
        ):
            while True:
                self.award(connection)

    def check(self, tables, after=0):
        """The log past `after` holds each acknowledged award once, and the state agrees with the log."""
        reader, entries = tables.seat(self.created.id, self.created.token), []
        while page := reader.log(entries[-1].seq if entries else after, 500):
            entries += page
        stored = {one.seq: int(one.lines[0].text.split()[-1].rstrip(".")) for one in entries if one.action == "award"}
        # The one in doubt may have been committed just before the kill.
        is_in = self.in_doubt is not None and stored.get(reader.seq) == self.in_doubt
        if is_in:
            del stored[reader.seq]
        assert stored == {seq: number for seq, number in self.acknowledged.items() if seq > after}
        wren = next(sheet for sheet in reader.overview().sheets if sheet.name == "Wren")
        assert wren.brief[-1].value == 1 + len(self.acknowledged) + is_in
        return is_in


def run(db, kills, seed=1, report=lambda line: None):
    """Gives how many commands were acknowledged, and how many more were committed with their answer cut off."""
    random, processes = Random(seed), multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tableside.cli.serve", "tableside.games.two_d6", "tests.support.servers"])
    with closing(Tables(db)) as tables:
        writers = [Writer(tables.create("2d6", "Killed", example=True)) for _ in range(TABLES)]
    cut_off = 0
    for kill in range(1, kills + 1):
        port, before = free_port(), [max(writer.acknowledged, default=0) for writer in writers]
        server = processes.Process(target=serve, args=(db, port))
        server.start()
        with ThreadPoolExecutor(TABLES) as pool:
            try:
                eventually(lambda port=port: is_up(port), 60)
                hammering = [pool.submit(writer.hammer, port) for writer in writers]
                eventually(
                    lambda before=before: all(
                        max(one.acknowledged.copy(), default=0) > seq for one, seq in zip(writers, before, strict=True)
                    )
                )
                time.sleep(random.uniform(0, 0.1))
            finally:
                server.kill(), server.join()
        for one in hammering:
            one.result()
        with closing(Tables(db)) as tables:
            cut_off += sum(
                writer.check(tables, 0 if kill == kills else seq) for writer, seq in zip(writers, before, strict=True)
            )
        if kill % 50 == 0:
            report(f"{kill} kills")
    if "://" not in db:
        with closing(sqlite3.connect(db)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return sum(len(writer.acknowledged) for writer in writers), cut_off


def is_up(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection, suppress(ConnectionError):
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kills = int(sys.argv[1]) if sys.argv[1:] else 1000
        acknowledged, cut_off = run(sys.argv[2] if sys.argv[2:] else f"{scratch}/tables.db", kills, report=print)
    print(
        f"{kills} kills: all {acknowledged} acknowledged commands are there once; {cut_off} had to be sent again, though committed."
    )
