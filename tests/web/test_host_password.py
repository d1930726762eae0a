"""Who may create or import a table."""

import re

import httpx
import pytest

from tableside.cli.arguments import parse
from tableside.engine.errors import Refusal
from tableside.web import host_password
from tableside.web.settings import Settings
from tests.support.servers import Caller, ProcessServer

NEW = {"game": "2d6", "name": "Mine"}
REACHABLE = [
    {"host": "0.0.0.0"},
    {"host": "::"},
    {"host": ""},
    {"host": "192.168.1.20"},
    {"host": "laptop.local"},
    {"public_url": "https://table.test"},
    {"trusted_proxies": "127.0.0.1"},
]


@pytest.mark.parametrize("settings", REACHABLE, ids=str)
def test_a_reachable_server_generates_a_password_unless_the_host_has_decided(settings):
    assert Settings(db="", **settings).needs_generated_password
    assert not Settings(db="", password="Mine", **settings).needs_generated_password
    assert not Settings(db="", allow_anyone=True, **settings).needs_generated_password


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_a_server_for_one_computer_needs_none(host):
    assert not Settings(db="", host=host).needs_generated_password


def test_a_password_cannot_be_combined_with_allowing_anyone():
    with pytest.raises(Refusal, match="--allow-anyone"):
        Settings(db="", password="Mine", allow_anyone=True).check()


@pytest.mark.parametrize(("value", "is_open"), [("1", True), ("true", True), ("0", False), ("", False)])
def test_allowing_anyone_by_a_variable(monkeypatch, value, is_open):
    monkeypatch.setenv("TABLESIDE_ALLOW_ANYONE", value)
    assert parse(["serve"]).allow_anyone == is_open


def test_the_password_is_kept_for_its_owner_alone(tmp_path):
    file = host_password.password_file(tmp_path / "t.db")
    first = host_password.read_or_create(file)
    assert host_password.read_or_create(file) == first
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text("")
    assert host_password.read_or_create(file) not in ("", first)


def test_the_printed_link_lets_the_host_create_and_import_and_players_join_without_it(tmp_path):
    with (
        ProcessServer(tmp_path / "t.db", "--trusted-proxies", "127.0.0.1") as server,
        httpx.Client(base_url=server.url, timeout=30) as client,
    ):
        password = (tmp_path / "t.db.password").read_text().strip()
        for given in ({}, {"password": "A guess"}):
            assert client.post("/api/v1/tables", json=NEW | given).status_code == 403
            assert client.post("/tables", json=NEW | given, headers={"X-Tableside": "page"}).status_code == 403
        made = client.post("/api/v1/tables", json=NEW | {"password": password}).json()
        gm = Caller(client, made["id"], made["token"], invite=made["invite"])
        assert gm.join("Ann").view()["name"] == "Mine"
        export, headers = gm.page("/export").content, {"X-Tableside": "page"}
        assert client.post("/import", content=export, headers=headers).status_code == 403
        assert client.post("/import", content=export, headers=headers | {"X-Password": password}).status_code == 201
        assert password not in client.get("/").text
        assert client.head("/healthz").status_code == 200
        assert re.findall(r"\S+#password=\S+", server.stop()) == [f"{server.url}/#password={password}"]


@pytest.mark.parametrize(
    "headers",
    [{"X-Forwarded-For": "192.0.2.7"}, {"Forwarded": "for=192.0.2.7"}, {"Origin": "https://table.test"}],
    ids=str,
)
def test_a_proxy_that_the_host_did_not_mention_lets_nobody_create_a_table(client, headers):
    refusal = client.post("/api/v1/tables", json=NEW, headers=headers)
    assert refusal.status_code == 403
    assert "--public-url" in refusal.json()["detail"]
    assert client.post("/import", content=b"x", headers=headers | {"X-Tableside": "page"}).status_code == 403


@pytest.mark.parametrize("origin", ["http://localhost:8000", "http://127.0.0.1", "http://[::1]:8000", "http://[::1]"])
def test_a_page_on_the_same_computer_creates_a_table(client, origin):
    assert client.post("/api/v1/tables", json=NEW, headers={"Origin": origin}).status_code == 201
