import json
import socket
from itertools import takewhile

import httpx
import pytest

from tableside.tables import Tables
from tableside.tables.notifications.scheduler import Scheduler
from tableside.web.events import RECENT
from tests.support.servers import Caller, ThreadServer, eventually
from tests.support.table import Clock


def test_the_fixed_routes(client):
    assert client.get("/healthz").status_code == 200
    games = client.get("/api/v1/games").json()["games"]
    assert [game["id"] for game in games] == ["2d6", "fellowship", "moonlands", "custom"]
    gm = Caller.found(client)
    ann = gm.join("Ann")
    ann.do("take_ready", ready="Wren")
    shown = client.post(
        f"{ann.path}/preview", json={"action": "check", "args": {"attribute": "grit", "dc": 7}}, headers=ann.headers
    )
    assert shown.json()["odds"][0] == {"name": "Success", "tone": "good", "chance": 7 / 12, "exactly": "7/12"}
    seq = ann.do("roll", expression="2d6")["seq"]
    assert {"post", "roll", "answer", "undo"} <= {action["id"] for action in ann.view()["actions"]}
    assert [entry["seq"] for entry in ann.get("/log", after=seq - 2, limit=1).json()["entries"]] == [seq - 1]
    assert (ann.view()["seq"], ann.get("/log", after=seq).json()) == (seq, {"entries": []})


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ('{"request_id": "a", "action": "post", "args": {"text": "x"}, "secret": true}', 400, "secret"),
        ('{"action": "post"}', 400, "request_id"),
        ('{"request_id": "a\\u0000", "action": "post"}', 400, "request_id"),
        ('{"request_id": "a", "action": "post", "args": {"text": "\\ud800"}}', 400, "body"),
        ('{"request_id": "a", "action": "post", "args": {"text": ' + "[" * 100_000, 400, "body"),
        ('{"request_id": "a", "action": "roll", "args": {"expression": "2d6r1"}}', 400, "expression"),
        ('{"request_id": "a", "action": "answer", "args": {"question": "1-1"}}', 409, "question"),
        ("", 400, "body"),
        (" " * 1_100_000, 413, None),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_problem_details_and_changes_nothing(client, body, status, field):
    gm = Caller.found(client)
    response = client.post(f"{gm.path}/commands", content=body, headers=gm.headers)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert (response.json()["field"], gm.view()["seq"]) == (field, 1)


def test_the_api_ignores_cookies_and_the_page_refuses_other_sites(client):
    gm = Caller.found(client)
    body, cookie = {"request_id": "a", "action": "post", "args": {"text": "x"}}, {"Cookie": f"seats=s1~{gm.token}"}
    assert client.post(f"{gm.path}/commands", json=body, headers=cookie).status_code == 401
    assert client.post(f"/t/{gm.table}/do", json=body, headers=cookie).status_code == 403
    assert (
        client.post(
            f"/t/{gm.table}/do", json=body, headers=cookie | {"X-Tableside": "page", "Sec-Fetch-Site": "cross-site"}
        ).status_code
        == 403
    )
    assert gm.page("/do", "POST", json=body).status_code == 200


def test_safe_headers_cookies_and_hosts(client):
    gm = Caller.found(client)
    page = gm.page()
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert all(
        part in page.headers["set-cookie"].lower() for part in ("httponly", "samesite=lax", f"path=/t/{gm.table}")
    )
    assert client.get("/", headers={"Host": "stranger.test"}).status_code == 421


def test_events_resume_and_keep_secrets(client):
    gm = Caller.found(client)
    ann, ben = gm.join("Ann"), gm.join("Ben")
    seq = ann.do("post", text="One")["seq"]
    with ben.events(after=seq - 1) as resumed, ben.events({"Last-Event-ID": str(seq)}, after=0) as from_header:
        ann.do("post", text="Secret", to=["s1"]), ann.do("post", text="Two")
        assert [json.loads(next(resumed))["post"]["text"] for _ in range(2)] == ["One", "Two"]
        assert json.loads(next(from_header))["post"]["text"] == "Two"


@pytest.mark.parametrize(
    ("action", "args"), [("replace_link", {"seat": "Ann"}), ("delete_table", {"name": "The test table"})]
)
def test_a_stream_ends_with_its_token(client, action, args):
    gm = Caller.found(client)
    with gm.join("Ann").events() as events:
        gm.do(action, **args)
        gm.send("post", {"text": "After"})
        assert list(events) == []


def test_a_listener_that_stops_reading_holds_up_nobody_and_grows_no_queue(client, server):
    gm = Caller.found(client)
    with socket.socket() as stalled, gm.events() as events:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", server.settings.port))
        stalled.sendall(
            f"GET {gm.path}/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {gm.token}\r\n\r\n".encode()
        )
        eventually(lambda: gm.table in server.context.hub.channels)
        channel = server.context.hub.channels[gm.table]
        eventually(lambda: channel.listeners == 2)
        for _ in range(120):
            assert gm.do("post", text="x" * 50_000)["seq"] == json.loads(next(events))["seq"]
        unsent = [
            connection.transport.get_write_buffer_size() for connection in list(server._server.server_state.connections)
        ]
        assert 0 < max(unsent) < 1_000_000
        assert len(channel.recent) <= RECENT
    eventually(lambda: gm.table not in server.context.hub.channels)


@pytest.mark.parametrize("format", ["rpol", "bbcode", "markdown", "text", "html"])
def test_a_transcript_holds_only_what_is_public_unless_it_is_html(client, format):
    gm = Caller.found(client, example=True)
    ann, ben = gm.take("s2"), gm.take("s3")
    ann.do("post", text="Whispered", to=["s1"]), gm.do("roll", expression="d6 # Rolled in secret", secret=True)
    texts = [seat.get("/transcript", format=format).text for seat in (gm, ann, ben)]
    assert all("twopence" in text for text in texts)
    secrets = [[word in text for word in ("Whispered", "Rolled in secret", "Ogre")] for text in texts]
    assert secrets == ([[True] * 3, [True, False, False], [False] * 3] if format == "html" else [[False] * 3] * 3)
    assert gm.token not in texts[0]
    assert gm.invite not in texts[0]


def test_rates_and_the_password(tmp_path):
    settings = {"no_rate_limit": False, "commands_per_second": 1, "tables_per_hour": 3, "password": "sésame"}
    with ThreadServer(tmp_path / "t.db", **settings) as server, httpx.Client(base_url=server.url) as client:
        new = {"game": "2d6", "name": "Mine"}
        assert client.post("/api/v1/tables", json=new).json()["field"] == "password"
        made = [client.post("/api/v1/tables", json=new | {"password": "sésame"}) for _ in range(3)]
        assert [response.status_code for response in made] == [201, 201, 429]
        assert "3 new tables an hour" in made[2].json()["detail"]
        one, other = (Caller(client, response.json()["id"], response.json()["token"]) for response in made[:2])
        refused = eventually(lambda: (sent := one.send("post", {"text": "x"})).status_code == 429 and sent)
        assert (refused.headers["retry-after"], other.send("post", {"text": "x"}).status_code) == ("1", 200)


def test_a_new_listener_does_not_hide_another_processs_news_from_an_old_one(tmp_path, monkeypatch):
    monkeypatch.setattr("tableside.web.events.POLL_WHEN_ALONE", 600)
    with ThreadServer(tmp_path / "t.db") as server, httpx.Client(base_url=server.url, timeout=15) as client:
        gm, other = Caller.found(client), Tables(tmp_path / "t.db")
        with gm.events() as old:
            eventually(lambda: gm.table in server.context.hub.channels)
            seq = other.submit(gm.table, gm.token, "a", "post", {"text": "From elsewhere"}).seq
            with gm.events():
                assert json.loads(next(old))["seq"] == seq
        other.close()


def test_a_stream_opens_with_the_id_to_resume_from(client):
    gm = Caller.found(client)
    seq = gm.do("post", text="One")["seq"]
    for query, id in (({}, seq), ({"after": seq - 1}, seq - 1)):
        with client.stream("GET", f"{gm.path}/events", params=query, headers=gm.headers) as stream:
            assert list(takewhile(bool, stream.iter_lines())) == ["retry: 2000", f"id: {id}"]


def test_the_background_tasks_are_started_again_if_they_die(tmp_path, monkeypatch, caplog):
    def failing_once(real):
        faults = [RuntimeError("Once")]

        def call(*args):
            if faults:
                raise faults.pop()
            return real(*args)

        return call

    monkeypatch.setattr("tableside.web.app.RESTART_AFTER", 0)
    monkeypatch.setattr("tableside.tables.notifications.scheduler.TICK", 0.05)
    monkeypatch.setattr(Tables, "heads", failing_once(Tables.heads))
    monkeypatch.setattr(Scheduler, "run_due", failing_once(Scheduler.run_due))
    clock = Clock()
    with (
        ThreadServer(tmp_path / "t.db", clock=clock) as server,
        httpx.Client(base_url=server.url, timeout=15) as client,
    ):
        gm, other = Caller.found(client, example=True), Tables(tmp_path / "t.db", clock=clock)
        with gm.events() as events:
            eventually(lambda: caplog.text.count("will be started again") == 2)
            other.submit(gm.table, gm.token, "a", "pace", {"kind": "live"})
            assert json.loads(next(events))["action"] == "pace"
            clock.now += 300
            assert "Time is up" in next(events)
        other.close()


def test_a_table_is_started_from_a_starter_or_a_pack(client):
    own = client.get("/api/v1/games").json()["games"][-1]
    assert own["starters"] == ["night-post", "understudies", "wick"]
    marked_up = 'game = "custom"\nname = "<i>Mine</i>"\n[rules]\ntext = "<script>x</script> **Bold**"'
    for start, words in (({"starter": "wick"}, "Long Sallow"), ({"pack": marked_up}, "<strong>Bold</strong>")):
        created = client.post("/api/v1/tables", json={"game": "custom", "name": "Ours", **start}).json()
        page = Caller(client, created["id"], created["token"]).page("/rules").text
        assert (words in page, "<script>x" in page, "<i>Mine" in page) == (True, False, False)


def test_a_file_as_long_as_a_form_allows_can_be_chosen_and_sent(client):
    page = {"X-Tableside": "page"}
    table = client.post("/tables", json={"game": "2d6", "name": "Omens"}, headers=page).json()["go"]
    file = json.dumps({"name": "Sky", "dice": "1d2", "rows": [{"min": 1, "max": 2, "text": "Mist"}]})
    # A line break takes two bytes as JSON.
    text = client.post("/text", content=file[:-1].ljust(1_999_999, "\n") + "}", headers=page).json()["text"]
    command = {"request_id": "a-long-file", "action": "add_random_table", "args": {"text": text}}
    sent = client.post(f"{table}/do", json=command, headers=page)
    assert sent.status_code == 200, sent.text
    assert "at most 4 MB" in client.post("/text", content=b"x" * 4_100_000, headers=page).json()["detail"]


def test_files_are_decoded_only_thirty_times_a_minute(tmp_path):
    with (
        ThreadServer(tmp_path / "tables.db", no_rate_limit=False) as limited,
        httpx.Client(base_url=limited.url, headers={"X-Tableside": "page"}, verify=False) as client,
    ):
        assert client.post("/text", content="Bête".encode("utf-16")).json() == {"text": "Bête"}
        assert {client.post("/text", content=b"x").status_code for _ in range(29)} == {200}
        assert 429 in [client.post("/text", content=b"x").status_code for _ in range(30)]
