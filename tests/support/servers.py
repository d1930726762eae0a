"""Servers on loopback that the tests start: in a thread, where dice can be scripted, or as the real command."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count

import httpx
import uvicorn

from tableside.dice import Faces
from tableside.tables import Tables
from tableside.web.app import create_app
from tableside.web.context import AppContext
from tableside.web.server import ready_to_serve
from tableside.web.settings import Settings

_REQUESTS = count()
# The header that Tableside's own page sends with every request.
PAGE = {"X-Tableside": "page"}


def eventually(check, seconds=20):
    """Wait for something that another thread or process does."""
    give_up = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.01)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def signed_in(url, password):
    """A client that is the host's browser."""
    with httpx.Client(base_url=url, headers=PAGE, timeout=30, verify=False) as client:
        client.post("/host/sign-in", json={"password": password}).raise_for_status()
        yield client


class ThreadServer:
    def __init__(self, db, dice=None, clock=time.time, sender=None, loop="auto", **settings):
        # Most tests that give a server an address are not about its password.
        is_open = bool({"public_url", "host"} & set(settings)) and "password" not in settings
        settings = {"no_rate_limit": True, "port": free_port(), "allow_anyone": is_open} | settings
        self.settings = Settings(db=str(db), **settings)
        self.dice, self.clock, self.sender = dice or Faces(), clock, sender
        self.url, self.loop = f"http://127.0.0.1:{self.settings.port}", loop

    def __enter__(self):
        self.tables = Tables(self.settings.db, self.dice, self.clock)
        self.context = AppContext(self.settings, self.tables)
        app = ready_to_serve(create_app(self.context, self.sender), self.context)
        config = uvicorn.Config(
            app, port=self.settings.port, log_config=None, timeout_graceful_shutdown=0, ws="none", loop=self.loop
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def __exit__(self, *exception):
        self._server.should_exit = True
        self._thread.join()
        self.tables.close()

    @contextmanager
    def stopped(self):
        self.__exit__()
        yield
        self.__enter__()


class ProcessServer:
    def __init__(self, db, *options, program=(sys.executable, "-m", "tableside"), limited=False, **popen):
        flags = ["--db", str(db), "--port", "0", *options, *["--no-rate-limit"] * (not limited)]
        self.command, self.popen = [*program, "serve", *flags], popen

    def __enter__(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(self.command, text=True, start_new_session=True, **pipes, **self.popen)
        self.greeting = self.process.stdout.readline()
        assert self.greeting, self.process.stderr.read()
        self.url = "http://127.0.0.1:" + re.search(r":(\d+)$", self.greeting)[1]
        eventually(self._is_up, 60)
        return self

    def _is_up(self):
        try:
            with socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])), 1):
                return httpx.get(f"{self.url}/healthz", timeout=30).is_success
        except (OSError, httpx.HTTPError):
            return False

    def stop(self, how=signal.SIGTERM):
        """Gives what it wrote."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        self.process.wait(20)
        with self.process:
            return self.process.stdout.read() + self.process.stderr.read()

    def __exit__(self, *exception):
        if not self.process.stdout.closed:
            self.stop(signal.SIGKILL)


class Caller:
    """A seat, over the HTTP API."""

    def __init__(self, client, table, token, seat="s1", invite=None):
        self.client, self.table, self.token, self.seat, self.invite = client, table, token, seat, invite
        self.path = f"/api/v1/tables/{table}"
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    @classmethod
    def found(cls, client, game="2d6", example=False):
        made = client.post("/api/v1/tables", json={"game": game, "name": "The test table", "example": example}).json()
        return cls(client, made["id"], made["token"], invite=made["invite"])

    def join(self, name):
        seated = self.client.post(f"{self.path}/seats", json={"invite": self.invite, "name": name}).json()
        return Caller(self.client, self.table, seated["token"], seated["seat"])

    def take(self, seat):
        return Caller(self.client, self.table, self.do("replace_link", seat=seat)["token"], seat)

    def via(self, client):
        return Caller(client, self.table, self.token, self.seat, self.invite)

    def get(self, route="", **query):
        return self.client.get(self.path + route, params=query, headers=self.headers)

    def send(self, action, args=None, request_id=None):
        body = {"request_id": request_id or f"r{next(_REQUESTS)}", "action": action, "args": args or {}}
        return self.client.post(f"{self.path}/commands", json=body, headers=self.headers)

    def do(self, action, /, **args):
        response = self.send(action, args)
        assert response.status_code == 200, response.text
        return response.json()

    def view(self):
        return self.get().raise_for_status().json()

    def log(self):
        entries = []
        while page := self.get("/log", after=entries[-1]["seq"] if entries else 0, limit=500).json()["entries"]:
            entries += page
        return entries

    def page(self, route="", method="GET", **options):
        """The same seat, as the page would call."""
        headers = {"X-Tableside": "page"} | ({"Cookie": f"seats={self.seat}~{self.token}"} if self.token else {})
        return self.client.request(method, f"/t/{self.table}{route}", headers=headers, **options)

    @contextmanager
    def events(self, headers=None, **query):
        with self.client.stream(
            "GET", f"{self.path}/events", params=query, headers=self.headers | (headers or {})
        ) as stream:
            assert stream.status_code == 200
            yield (line.removeprefix("data: ") for line in stream.iter_lines() if line.startswith("data: "))
