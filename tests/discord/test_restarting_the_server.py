"""The whole server stops and starts again, with nothing but its database, while Discord carries on."""

import asyncio
import time
from contextlib import asynccontextmanager, closing

import discord
import httpx
import pytest
import simcord

from tableside.dice import Faces
from tableside.discord import service
from tableside.discord.bot.client import Bot
from tableside.tables import Sender, Tables
from tableside.web.app import create_app
from tableside.web.context import AppContext
from tableside.web.settings import Settings
from tests.support.simulated_discord import BehindTheServer, Server, runs_async


class Restarting(Server):
    """A simulated Discord that outlives the servers whose bots connect to it."""

    def __init__(self, db, monkeypatch):
        self.db, self.bots = db, asyncio.Queue()

        async def start(bot, token):
            self.bots.put_nowait(bot)
            await asyncio.Event().wait()

        monkeypatch.setattr(Bot, "start", start)
        monkeypatch.setattr(service, "TICK", 0.005)

    @asynccontextmanager
    async def serving(self):
        """Run a new application on new `Tables`. Its own background task takes the lease and starts the bot."""
        settings = Settings(db=str(self.db), discord_token=BehindTheServer.TOKEN)
        sender = Sender(transport=httpx.MockTransport(lambda request: httpx.Response(200)))
        with closing(Tables(self.db, Faces())) as self.tables:
            async with create_app(AppContext(settings, self.tables), sender).lifespan():
                await self.env.restart_bot(await self.bots.get())
                yield
                await self.env.restart_bot(nobody())

    async def sync(self):
        await self.env.settle()

    async def shows(self, text):
        """Wait for some text to appear in the channel."""
        give_up = time.monotonic() + 20
        while text not in str(self.said()):
            assert time.monotonic() < give_up, self.said()
            await asyncio.sleep(0.005)


def nobody():
    return discord.Client(intents=discord.Intents.default())


@pytest.mark.long
@runs_async
async def test_a_half_filled_form_and_a_question_are_finished_after_the_server_restarts(tmp_path, monkeypatch):
    server = Restarting(tmp_path / "tables.db", monkeypatch)
    async with simcord.run(nobody()) as env:
        await server._open(env)
        async with server.serving():
            table = await server.start()
            ann, ben = [await server.seat(player) for player in table.players[:2]]
            start = table.gm.reader().seq
            card = await (await server.slash(ann, "do", action="Check")).choose("Agility")
            table.gm.do("call_check", characters=["Wren"], attribute="Agility", dc=9, stakes="the drop")
            await server.shows(f"<@{ben.id}> Wren")
        async with server.serving():
            server.tables.dice.left.extend([5, 5, 1, 2])
            # Brannoch's Agility is −1.
            assert "= 9 against DC 9. Success" in (await card.press("Roll")).text
            await (await server.press(ben, "Answer")).press("No Talent")
            await server.shows("[1, 2")
            log = server.tables.seat(table.id, table.gm.token).log(start)
        assert sum("the drop" in text and "must roll" in text for _, text in server.said()) == 1
        assert [entry.action for entry in log] == ["call_check", "check", "answer"]
