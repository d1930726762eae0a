"""Copying the story through a table's own webhook, with no bot."""

import asyncio
import json

import httpx
import pytest

from tableside.dice import Faces
from tableside.discord import records
from tableside.discord.mirror import Mirror
from tableside.discord.webhook import MAY_REPEAT
from tests.support.databases import tables_in_file
from tests.support.pictures import add_picture
from tests.support.services import collect
from tests.support.table import Clock, GameTable

PATH = f"/api/v10/webhooks/{'1' * 18}/{'a' * 60}"
ADDRESS = f"https://discord.com{PATH}"
USER = "2" * 18


class Channel:
    """Stands in for a webhook and its channel, and keeps the messages by id."""

    def __init__(self, table):
        self.table, self.messages, self.requests, self.failures = table, {}, [], []
        self.restart()

    def restart(self):
        self._mirror = Mirror(self.table.tables, httpx.AsyncClient(transport=httpx.MockTransport(self._answer)))

    def _answer(self, request):
        self.requests.append(request)
        if self.failures:
            if isinstance(failure := self.failures.pop(0), Exception):
                raise failure
            return failure
        id = str(len(self.requests)) if request.method == "POST" else request.url.path.rpartition("/")[2]
        if request.method != "POST" and id not in self.messages:
            return httpx.Response(404, json={"code": 10008})
        if request.method == "DELETE":
            del self.messages[id]
            return httpx.Response(204)
        body = request.read()
        payload = json.loads(body if body.startswith(b"{") else body.split(b"\r\n")[3])
        assert payload["allowed_mentions"] == {"parse": []}
        self.messages[id] = self.messages.get(id, {}) | payload
        return httpx.Response(200, json={"id": id})

    def after(self, seconds=0):
        """Let the mirror catch up, and return each message's name and text."""

        async def catch_up():
            await asyncio.gather(*await self._mirror.check())

        self.table.tables.discord.clock.now += seconds
        asyncio.run(catch_up())
        return [(one["username"], one["content"]) for one in self.messages.values()]

    def failure(self):
        return " ".join(records.failures(self.table.tables.discord.read(self.table.id), self.table.gm.reader().seat))


@pytest.fixture
def table(tmp_path):
    table = GameTable(tables_in_file(tmp_path / "tables.db", Faces(), Clock()), "2d6", example=True)
    table.gm.do("webhook", address=ADDRESS)
    yield table
    table.tables.close()


@pytest.fixture
def channel(table):
    table.gm.do("mirror_story")
    channel = Channel(table)
    assert channel.after() == [("GM", "-# The story is now copied to Discord.")]
    channel.messages.clear()
    return channel


def test_nothing_is_copied_until_the_gm_turns_it_on_or_after_they_turn_it_off(table):
    channel = Channel(table)
    table.gm.do("post", text="Before.")
    assert channel.after() == []
    table.gm.do("mirror_story")
    table.gm.do("post", text="During.")
    assert channel.after()[1:] == [("GM", "During.")]
    table.gm.do("mirror_story")
    table.gm.do("post", text="After.")
    assert channel.after()[1:] == [("GM", "During.")]
    table.gm.do("webhook", address="")
    assert "First paste" in table.gm.refused("mirror_story").message


def test_only_what_a_spectator_reads_is_copied_and_a_change_of_thread_is_labelled(table, channel):
    player = table.players[0]
    player.do("post", text="I knock.")
    player.do("post", text="I pocket the key.", to=["s1"])
    table.gm.do("roll", [4], expression="d6", secret=True)
    table.gm.do("post", text="Pizza?", thread="t0")
    assert channel.after() == [("Brannoch", "I knock."), ("GM", "-# Table talk\nPizza?")]
    assert all(request.url.params["wait"] == "true" for request in channel.requests)


def test_an_edit_follows_after_a_restart_and_a_message_that_was_deleted_in_discord_stays_deleted(table, channel):
    first, second = (table.gm.send("post", {"text": text}).seq for text in ("One.", "Two."))
    channel.after()
    channel.restart()
    del channel.messages[next(iter(channel.messages))]
    table.gm.do("edit_post", seq=first, text="Uno.")
    table.gm.do("edit_post", seq=second, text="Dos.")
    assert (channel.after(), channel.failure()) == ([("GM", "Dos. (edited)")], "")


def test_pictures_are_uploaded_and_hiding_their_post_removes_them(table, channel):
    post = table.gm.send("post", {"images": [add_picture(table.gm, "A map")]}).seq
    channel.after()
    (message,) = channel.messages.values()
    assert message["attachments"] == [{"id": 0, "filename": "picture-1.webp", "description": "A map"}]
    assert b"WEBP" in channel.requests[-1].read()
    table.gm.do("hide_post", seq=post)
    channel.after()
    assert [one["attachments"] for one in channel.messages.values()] == [[]]


def test_a_rate_limit_is_waited_out_and_a_new_webhook_gets_what_a_deleted_one_missed(table, channel):
    channel.failures = [httpx.Response(429, json={"retry_after": 100}), httpx.Response(404, json={"code": 10015})]
    table.gm.do("post", text="One.")
    channel.after()
    table.gm.do("post", text="Two.")
    assert (channel.after(99), len(channel.failures)) == ([], 1)
    assert (channel.after(1), channel.failure()) == ([], "Discord: Discord says that the webhook has been deleted.")
    asked = len(channel.requests)
    assert (channel.after(10_000), len(channel.requests)) == ([], asked)
    table.gm.do("webhook", address=ADDRESS.replace("a" * 60, "b" * 60))
    assert [text for _, text in channel.after(600)] == ["One.", "Two.", "-# Discord notifications are on."]


@pytest.mark.parametrize(
    ("failure", "shown"),
    [
        (httpx.ReadTimeout(""), f"One.\n{MAY_REPEAT}"),
        (httpx.Response(504), f"One.\n{MAY_REPEAT}"),
        (httpx.ConnectError(""), "One."),
    ],
    ids=["no answer", "a gateway's answer", "never sent"],
)
def test_a_message_that_may_have_got_through_is_sent_again_and_says_so(table, channel, failure, shown):
    channel.failures = [failure, httpx.ConnectError("")]
    table.gm.do("post", text="One.")
    table.gm.do("post", text="Two.")
    assert channel.after() == channel.after(600) == []
    assert [text for _, text in channel.after(600)] == [shown, "Two."]


def test_a_private_wait_pings_only_a_player_who_asked_and_says_nothing_about_it(table):
    def pings():
        table.gm.do("call_check", characters=["Brannoch"], dc=9, stakes="the rats", thread="The cellar")
        return [message.text for message in collect(table.tables, 61) if USER in message.pings]

    table.players[0].do("notices", discord=USER)
    table.gm.do("open_thread", title="The cellar", cast=["Brannoch"], private=True)
    assert pings() == []
    table.gm.do("undo")
    table.players[0].do("notices", private_pings=True)
    table.tables.discord.clock.now += 600
    (text,) = pings()
    # Player 2 has a turn in public.
    assert text.split("\n")[:2] == ["**The test table**", f"Waiting on Player 2 and <@{USER}>."]
    assert "cellar" not in text
