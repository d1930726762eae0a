"""What the server's benchmarks share: servers on loopback, a thin client, and a long campaign."""

import asyncio
import compileall
import gzip
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from random import Random

import httpx

ROOT = Path(__file__).parents[1]
# Rule commands that each game's example table can take again and again.
PLAY = {
    "2d6": ("check", {"character": "Wren", "talent": "Tracking"}),
    "fellowship": ("keep_them_busy", {"character": "Dagna", "target": "Ash soldiers", "hope": "dawn"}),
    "moonlands": ("challenge", {"character": "Orrin", "opponent": "Ring thief"}),
}
PAGE = {"X-Tableside": "page"}
REQUESTS = count()
RELEASE = "fb1ee09"


@contextmanager
def serving(command, **environment):
    """Run a Python module as a server, and give its port and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {"env": os.environ | environment, "stdout": subprocess.DEVNULL, "cwd": ROOT / "benchmarks"}
    with subprocess.Popen([sys.executable, "-m", *command, "--port", str(port)], **options) as process:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 and httpx.get(f"http://127.0.0.1:{port}/healthz"):
                        break
                time.sleep(0.1)
            yield port, process.pid
        finally:
            process.kill()


def tableside(db, source=ROOT / "src"):
    return serving(["tableside", "serve", "--db", str(db), "--no-rate-limit"], PYTHONPATH=str(source))


def source_of(commit, folder):
    """Unpack a commit's source into a folder, and give the path to serve it from."""
    archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder / "src"


def processor_time(pid):
    """The seconds that a process has used. This is the clock that clock_getcpuclockid(3) gives on Linux."""
    return time.clock_gettime(~pid << 3 | 2)


def seconds_of(pid, work):
    """The processor time that a server spends while `work` goes on."""
    start = processor_time(pid)
    work()
    return processor_time(pid) - start


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def client(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300)


class Connection:
    """An HTTP client too thin to be what is measured."""

    @classmethod
    async def open(cls, port, headers):
        self = cls()
        self.head = " HTTP/1.1\r\nHost: localhost\r\n" + "".join(
            f"{key}: {value}\r\n" for key, value in headers.items()
        )
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port, limit=2**24)
        return self

    async def request(self, method, path, data=None):
        body = "" if data is None else json.dumps(data)
        self.writer.write(f"{method} {path}{self.head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        answer = await self.reader.readexactly(int(length[1])) if length else b""
        return head.startswith(b"HTTP/1.1 2"), gzip.decompress(answer) if b"content-encoding: gzip" in head else answer

    async def stream(self, path):
        """Open a stream of events, and read the first."""
        self.writer.write(f"GET {path}{self.head}\r\n".encode())
        await self.reader.readuntil(b"\n\n")
        return self


class Seat:
    def __init__(self, port, table, token="", game="2d6", id="s1"):
        self.port, self.table, self.token, self.game, self.id = port, table, token, game, id
        self.path, self.bearer = f"/api/v1/tables/{table}", {"Authorization": f"Bearer {token}"}
        self.cookie = PAGE | {"Cookie": f"seats={id}~{token}", "X-Seat": id}

    @classmethod
    def found(cls, http, game, example=True):
        made = http.post("/api/v1/tables", json={"game": game, "name": "A table", "example": example}).json()
        return cls(http.base_url.port, made["id"], made["token"], game)

    @classmethod
    def imported(cls, http, export):
        answer = http.post("/import", content=export, headers=PAGE).raise_for_status()
        http.cookies.clear()
        return cls(
            http.base_url.port,
            answer.json()["go"].split("/")[2],
            re.search("~([^;]*)", answer.headers["set-cookie"])[1],
        )

    def send(self, http, action, args):
        command = {"request_id": str(next(REQUESTS)), "action": action, "args": args}
        return http.post(f"{self.path}/commands", json=command, headers=self.bearer)

    def do(self, http, action, args):
        return self.send(http, action, args).raise_for_status().json()

    def read_to_the_end(self, http):
        """Do as an open page does, so that the next page has nothing to catch up on."""
        http.post(f"/t/{self.table}/read", headers=self.cookie).raise_for_status()

    def company(self, http, size):
        """This GM and the example's players, with more who join, up to so many seats."""
        view = http.get(self.path, headers=self.bearer).json()
        tokens = {one["id"]: self.do(http, "replace_link", {"seat": one["id"]})["token"] for one in view["seats"][1:]}
        while len(tokens) < size - 1:
            seated = http.post(
                f"{self.path}/seats", json={"invite": view["invite"], "name": f"Guest {len(tokens)}"}
            ).json()
            tokens[seated["seat"]] = seated["token"]
        return [self, *(Seat(self.port, self.table, token, self.game, id) for id, token in tokens.items())]

    async def listen(self):
        return await (await Connection.open(self.port, self.bearer)).stream(f"{self.path}/events")

    async def commands(self):
        """Sends a command each time that it is asked, and gives its entry's number."""
        connection = await Connection.open(self.port, self.bearer)

        async def send(action, args):
            nonlocal connection
            if connection.reader.at_eof():
                connection = await Connection.open(self.port, self.bearer)
            command = {"request_id": str(next(REQUESTS)), "action": action, "args": args}
            return await connection.request("POST", f"{self.path}/commands", command)

        for number in count():
            is_taken, answer = await send(*PLAY[self.game])
            assert is_taken, answer
            yield json.loads(answer)["seq"]
            # A miss in Fellowship asks the GM, who must keep up.
            if self.game == "fellowship" and number % 10 == 0 and (sent := await send("cancel", {}))[0]:
                yield json.loads(sent[1])["seq"]


def tidy_up(gm, http):
    """A miss in Fellowship asks the GM, and those questions would pile up. Return the last entry that this made."""
    seq = 0
    for question in http.get(gm.path, headers=gm.bearer).json()["questions"] if gm.game == "fellowship" else ():
        seq = gm.send(http, "cancel", {"open": question["id"]}).json().get("seq", seq)
    return seq


class Listener:
    """A program that follows a table through the API."""

    async def open(self, seat):
        self.events = await seat.listen()
        return self

    async def follow(self):
        try:
            while await self.events.reader.read(65_536):
                pass
        finally:
            self.events.writer.close()


async def throughput(senders, followers, seconds, in_step=False):
    """Commands a second. A sender sends its next once it has an answer, and `in_step`, once its pages have shown it."""
    following = [asyncio.create_task(one.follow()) for one in followers]
    start = time.monotonic()

    async def play(seat):
        done = 0
        async for seq in seat.commands():
            done += 1
            for page in (one for one in followers if in_step and one.table == seat.table):
                await page.has_shown(seq)
            if time.monotonic() > start + seconds:
                break
        return done

    done = sum(await asyncio.gather(*map(play, senders)))
    took = time.monotonic() - start
    for task in following:
        assert not task.done(), task.exception()
        task.cancel()
    return done / took


async def with_listeners(seats, seconds=6):
    """Commands a second, with five API listeners at each table."""
    return await throughput(seats, [await Listener().open(seat) for seat in seats for _ in range(5)], seconds)


def long_campaign(http, entries, scenes=0):
    """The export of a 2D6 table: real commands, and then copies of them between posts of seeded prose, half and half.

    All but the last thousand are shared out among so many finished scenes, every other one of them private.
    """
    gm, random, finished = Seat.found(http, "2d6"), Random(0), []
    for number in range(scenes):
        opened = gm.do(http, "open_thread", {"title": f"Scene {number}", "private": number % 2 == 1})
        finished.append({"thread": f"t{opened['seq']}", "readers": [] if number % 2 else None})
        gm.do(http, "close_thread", {"thread": finished[-1]["thread"]})
    for _ in range(50):
        gm.do(http, *PLAY["2d6"])
    gm.do(http, "post", {"text": "Once"})
    records = [
        json.loads(line)
        for line in gzip.decompress(http.get(f"/t/{gm.table}/export", headers=gm.cookie).content).splitlines()
    ]
    end, (*rolls, post) = records.pop(), [record["entry"] for record in records[-51:]]
    words = re.findall(
        "[A-Za-z]+", "".join(path.read_text() for path in sorted(ROOT.glob("src/tableside/games/*/rules.md")))
    )

    def sentence():
        said = random.choices(words, k=random.randint(6, 18))
        said[2] = random.choice(["*{}*", "**{}**", "{},", "{}", "{}", "{}"]).format(said[2])
        return random.choice(['"{}," she says.', "{}.", "{}."]).format(" ".join(said).capitalize())

    for seq in range(records[0]["entries"] + 1, entries + 1):
        text = "\n\n".join(
            " ".join(sentence() for _ in range(random.randint(1, 4))) for _ in range(random.randint(1, 3))
        )
        model = random.choice(rolls) if seq % 2 else post | {"post": {"text": text}}
        thread = finished[seq * scenes // entries] if finished and seq < entries - 1000 else {}
        records.append({"record": "entry", "entry": model | thread | {"seq": seq, "card": seq}})
    records[0]["entries"] = entries
    return gzip.compress("".join(json.dumps(record) + "\n" for record in [*records, end]).encode(), 1)
