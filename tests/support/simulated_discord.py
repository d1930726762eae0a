"""A table and the real bot, on a simulated Discord. Nothing here reaches a network."""

import asyncio
import tempfile
from contextlib import asynccontextmanager, closing
from contextvars import ContextVar
from functools import wraps
from inspect import signature
from pathlib import Path

import discord
import httpx
import simcord
from discord.webhook import async_

from tableside.dice import Faces
from tableside.discord.bot.client import Bot
from tableside.discord.bot.linking import PERMISSIONS
from tableside.discord.mirror import Mirror
from tableside.tables import Sender
from tests.support.databases import tables_in_file
from tests.support.servers import ThreadServer
from tests.support.table import Clock, GameTable

SITE = "https://table.test"


def runs_async(test):
    """Let pytest run a coroutine function as a test."""

    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    run.__signature__ = signature(test)
    return run


def parts_of(message):
    """Return every component of a message, however deep, as Discord's JSON."""
    found = [one if isinstance(one, dict) else one.to_dict() for one in message.components]
    for one in found:
        found += [*one.get("components", []), *filter(None, [one.get("accessory")])]
    return found


def text_of(message):
    """Return what a person reads in a message or on a card."""
    return "\n".join(filter(None, [message.content, *(part.get("content") for part in parts_of(message))]))


class Card:
    """A private card that someone has been shown. Each press returns the card that they then see."""

    def __init__(self, person, message):
        self.person, self.message = person, message

    @property
    def text(self):
        return text_of(self.message)

    @property
    def buttons(self):
        return [part["label"] for part in parts_of(self.message) if "label" in part]

    @property
    def options(self):
        return [one["label"] for part in parts_of(self.message) for one in part.get("options", [])]

    def _after(self, result):
        assert result.response.ephemeral, "Every reply must be private."
        return Card(self.person, result.response)

    async def press(self, label):
        return self._after(await self.person.click(self.message, label=label))

    async def choose(self, *labels):
        """Select the options whose labels start with these words, in the first select that has them all."""
        for part in parts_of(self.message):
            options = part.get("options", [])
            found = [
                next((one["value"] for one in options if one["label"].startswith(label)), None) for label in labels
            ]
            if options and all(found):
                return self._after(await self.person.select(self.message, found, custom_id=part["custom_id"]))
        raise AssertionError(f"The card has no {labels}, but {self.options}")

    async def search(self, text):
        """Search in the card's long list."""
        select = next(part for part in parts_of(self.message) if "Search…" in str(part.get("options")))
        shown = await self.person.select(self.message, [select["options"][0]["value"]], custom_id=select["custom_id"])
        box = shown.modal["components"][0]["component"]
        return self._after(await self.person.submit_modal(shown, {box["custom_id"]: text}))

    async def write(self, field, text):
        """Open the modal of the field whose label starts with some words, and type in its first box."""
        section = next(part for part in parts_of(self.message) if "accessory" in part and f"**{field}" in str(part))
        shown = await self.person.click(self.message, custom_id=section["accessory"]["custom_id"])
        boxes = [one["component"] for one in shown.modal["components"]]
        typed = {box["custom_id"]: box.get("value") or "" for box in boxes} | {boxes[0]["custom_id"]: text}
        return self._after(await self.person.submit_modal(shown, typed))


class Server:
    """A Discord server with one channel, whose bot plays the tables of `tables`."""

    def __init__(self, tables):
        self.tables = tables

    def _new_bot(self):
        self.mirror = Mirror(self.tables, client=None)
        self.bot = Bot(self.tables, self.mirror, lambda: SITE)
        return self.bot

    async def _open(self, env):
        self.env = env
        self.guild = env.create_guild("Dice club")
        self.channel = self.guild.create_text_channel("game")
        self.manager = self.guild.create_role("Managers", permissions=discord.Permissions(manage_channels=True))
        await env.settle()
        self.allow_bot(**dict.fromkeys(PERMISSIONS, True))
        await env.settle()

    def allow_bot(self, **permissions):
        """Give the bot exactly these permissions, in place of the simulator's, which are all that there are."""
        backend = self.env.backend
        guild = backend.guilds[self.guild.id]
        for id in guild.members[backend.bot_user.id].role_ids:
            backend.edit_role(guild.id, id, {"permissions": discord.Permissions(**permissions).value})

    def member(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def restart(self, meanwhile=None):
        """Start the bot afresh. The old one hears nothing of what the coroutine function `meanwhile` does."""
        self.mirror.drop_bot()
        if meanwhile:
            await self.env.restart_bot(discord.Client(intents=self.bot.intents))
            await meanwhile()
        await self.env.restart_bot(self._new_bot())
        await self.sync()

    async def sync(self, seconds=0):
        """Let some time pass, and wait until Discord shows all that has happened."""
        self.tables.discord.clock.now += seconds
        while tasks := await self.mirror.check():
            await asyncio.gather(*tasks)
            await self.env.settle()

    async def slash(self, person, name, channel=None, **options):
        result = await person.slash(channel or self.channel, name, **options)
        return Card(person, None)._after(result)

    async def link(self, person, seat, channel=None):
        """Use the code that a seat gets from its settings."""
        code = self.tables.linker.code_for_seat(seat.table.id, seat.token)
        card = await self.slash(person, "link", channel, code=code)
        await self.sync()
        return card

    async def start(self, game="2d6", example=True, **start):
        """Create a table, and have its GM link the channel."""
        self.table = GameTable(self.tables, game, example, **start)
        self.host = self.member("host", roles=[self.manager])
        await self.link(self.host, self.table.gm)
        return self.table

    def message_with(self, label):
        """Return the latest public message in the channel that has a button."""
        public = (one for one in reversed(self.channel.history()) if not one.flags.ephemeral)
        return next(one for one in public if label in Card(None, one).buttons)

    async def press(self, person, label, message=None):
        return await Card(person, message or self.message_with(label)).press(label)

    async def join(self, name):
        person = self.member(name)
        await self.press(person, "Join")
        await self.sync()
        return person

    async def seat(self, player):
        """Return a new member who is linked to a player's existing seat."""
        person = self.member(player.name.lower())
        await self.link(person, player)
        return person

    def said(self):
        """Return the author and the text of each public message in the channel."""
        return [(one.author.name, text_of(one)) for one in self.channel.history() if not one.flags.ephemeral]

    def whispered(self, person):
        """Return the text of each direct message that the bot has sent to someone."""
        return [text_of(one) for one in person.user.dm_channel.history() if one.author.bot]


@asynccontextmanager
async def discord_server(dice=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(tables_in_file(Path(folder) / "tables.db", dice or Faces(), Clock())) as tables,
    ):
        server = Server(tables)
        async with simcord.run(server._new_bot()) as env:
            await server._open(env)
            yield server


def web_server(db, **settings):
    """Return a server for `BehindTheServer`. Its pings go nowhere, and it avoids uvloop, which the simulator cannot use."""
    sender = Sender(transport=httpx.MockTransport(lambda request: httpx.Response(200)))
    return ThreadServer(db, sender=sender, loop="asyncio", **settings)


class BehindTheServer(Server):
    """A simulated Discord for the bot of a real server in this process. It accepts only `TOKEN`.

    The server's own background task starts the bot and copies the story, so a test must wait for what it expects.
    """

    TOKEN = f"{'a' * 26}.{'b' * 6}.{'c' * 38}"

    def __init__(self, tables, monkeypatch):
        super().__init__(tables)

        async def start(bot, token):
            if token != self.TOKEN:
                raise discord.LoginFailure
            self.bot, self.loop = bot, asyncio.get_running_loop()
            async with simcord.run(bot) as env:
                # The simulator replaces the sending of webhooks only for this task, and the server's own task needs it too.
                for_all = ContextVar("webhook adapter", default=async_.async_context.get())  # noqa: B039
                monkeypatch.setattr(async_, "async_context", for_all)
                await self._open(env)
                await asyncio.Event().wait()

        monkeypatch.setattr(Bot, "start", start)

    async def sync(self):
        await self.env.settle()

    def run(self, coroutine):
        """Run a coroutine on the server's event loop, and return its result."""
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)
