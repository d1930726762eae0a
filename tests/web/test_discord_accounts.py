"""Only the bot can act through a linked Discord account, even for someone who has read a backup."""

import sqlite3
from contextlib import closing

import pytest

from tableside.tables import GM, DiscordUser, Tables, back_up
from tableside.tables.seats.tokens import feed_key, inbox_key_for_hash
from tests.support.servers import Caller

ANN = DiscordUser(10**17, "ann")


@pytest.fixture
def gm(server, client):
    gm, links = Caller.found(client), server.tables.discord
    links.link_seat(gm.table, server.tables.linker.code_for_seat(gm.table, gm.token), ANN)
    links.link_channel(gm.table, ANN.id, 1, "game", "https://discord.test/api/webhooks/1/a")
    return gm


def test_what_the_bot_finds_in_a_backup_opens_nothing_over_http(server, client, gm, tmp_path):
    back_up(server.settings.db, tmp_path / "backup.db")
    with closing(Tables(tmp_path / "backup.db")) as copy:
        token = copy.discord.read(gm.table).accounts[ANN.id].token
    assert server.tables.seat(gm.table, token).seat.id == GM
    stranger = Caller(client, gm.table, token)
    assert stranger.get().status_code == 401
    assert stranger.send("post", {"text": "Mine now."}).status_code == 401
    assert stranger.page("/discord-code", "POST").status_code == 401
    assert client.get(f"/t/{gm.table}/feed", params={"key": feed_key(token)}).status_code == 401
    assert server.tables.inbox.rows({gm.table: inbox_key_for_hash(token)}).locked == [gm.table]


def test_linking_stores_no_key_of_the_server(server, gm):
    with closing(sqlite3.connect(server.settings.db)) as database:
        assert {name for (name,) in database.execute("SELECT name FROM server_keys")} <= {"vapid"}
