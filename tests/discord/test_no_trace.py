"""Twin tables, with and without secrets, send the same requests to their channels and to players who do not know."""

import asyncio
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from itertools import count
from random import Random

import discord
import httpx
import pytest
import simcord

from tableside.discord.bot.directory import Directory
from tableside.discord.bot.outlets import ChannelOutlet, DirectOutlet, webhook_for
from tableside.discord.mirror import Mirror
from tableside.tables.notifications import outbox
from tableside.tables.notifications.channel import Delivery
from tests.properties import test_private_scenes, test_twins
from tests.properties.walk import GAMES
from tests.support.discord_cards import WEBHOOK, CardUser, link_everyone
from tests.support.effort import cases, seeds
from tests.support.random_play import steps_until
from tests.support.simulated_discord import discord_server, runs_async
from tests.support.table import GameTable, in_memory

SECRET = test_twins.SECRET
# The first four would stop the copying. The last shows a player's Discord id, and each twin has its own users.
LEFT_OUT = {"webhook", "mirror_story", "unlink_discord", "unlink_device", "notices"}


def comparable(requests, t, numbers):
    """Return some requests without the table's id, and with each id that Discord chose replaced by one of `numbers`."""
    text = json.dumps(requests, default=str, ensure_ascii=False).replace(t.id, "table")
    text = re.sub(r'(/webhooks/\d+)/[^/"?]+', r"\1", text)
    return json.loads(re.sub(r"\b\d{17,20}\b", lambda id: str(numbers.setdefault(id[0], len(numbers))), text))


def pings_from(t):
    """Send the queued notifications, and return those for the table's webhook. The clock stays still."""

    def send(table):
        for notification in table.meta.private.outbox:
            notification.due = table.now
        messages = outbox.take_due(table, "https://table.test", Counter(Discord=99))
        for message in messages:
            outbox.record_delivery(table, message, Delivery("sent"))
        return [["PING", one.text, one.pings] for one in messages]

    return t.tables._storage.write(t.id, send) if t.opened().meta.private.outbox else []


class Copying:
    """A table whose story goes to Discord. `requests` go to its channel, or to a player who is not in the secret."""

    def __init__(self, t, client=None):
        self.table, self.requests, self.mirror, self._numbers = t, [], Mirror(t.tables, client), {}

    async def _copy(self):
        await asyncio.gather(*await self.mirror.check())

    async def send(self):
        """Send all that is due, and return the requests."""
        self.requests = []
        await self._copy()
        return comparable(self.requests + pings_from(self.table), self.table, self._numbers)

    def cards_of(self, seat):
        return []


class ThroughAWebhook(Copying):
    def __init__(self, t):
        super().__init__(t, httpx.AsyncClient(transport=httpx.MockTransport(self._answer)))
        self._ids = count(10**18)
        t.gm.send("webhook", {"address": WEBHOOK.partition("?")[0]})
        t.gm.send("mirror_story", {})

    def _answer(self, request):
        self.requests.append([request.method, str(request.url), json.loads(request.read() or "null")])
        return httpx.Response(200, json={"id": next(self._ids)})


class ThroughTheBot(Copying):
    """The bot's outlets for one table. Twins have a database each, so they share a plain client in place of a `Bot`."""

    async def link(self, env, insiders):
        t, guild = self.table, env.create_guild("Dice club")
        self._env, self._directory, channel = env, Directory(t.tables), guild.create_text_channel("game")
        users = [guild.add_member(env.create_user(seat.name)).id for seat in [t.gm, *t.players]]
        await env.settle()
        self._users = link_everyone(t, users, channel.id, await webhook_for(env.bot.get_channel(channel.id)))
        self._private = [f"/{(await env.bot.create_dm(discord.Object(self._users[id]))).id}/" for id in insiders]
        self.mirror.use_bot(self)
        return self

    def outlet_for(self, account):
        client = self._env.bot
        return (
            DirectOutlet(client, account.user) if account else ChannelOutlet(client, self.table.tables, self._directory)
        )

    async def catch_up(self, table):
        self._directory.note(table)

    async def _copy(self):
        start = len(self._env.http_requests)
        await super()._copy()
        self.requests += as_lists(self._env.http_requests[start:], self._private)

    def cards_of(self, seat):
        """Return what a player gets from the commands that show the table, and from an Answer button."""
        user, cards = CardUser(self.table, self._users[seat.id]), []
        for work in (
            lambda player, _: player.menu(""),
            lambda player, _: player.private_story(),
            lambda player, _: player.read(""),
            lambda player, request: player.ask(str(self.table.opened().seq), seat.id, ""),
        ):
            user.run(work)
            cards.append(user.parts)
        return [cards, user.player().actions_like(SECRET), user.player().characters_like("")]


def as_lists(requests, private):
    """Return the simulator's record of some requests, without those whose paths have one of the `private` parts."""
    kept = (one for one in requests if not any(part in one.path for part in private))
    return [[one.method, one.path, one.params, _without_nonce(one.json)] for one in kept]


def _without_nonce(body):
    return {key: value for key, value in body.items() if key != "nonce"} if isinstance(body, dict) else body


class TwinChannels:
    def __init__(self, both):
        self._both, self.methods = both, Counter()

    async def compare(self, outsider=None):
        plain, secret = [await one.send() for one in self._both]
        assert secret == plain
        self.methods.update(method for method, *_ in plain)
        if outsider:
            plain, secret = (comparable(one.cards_of(outsider), one.table, {}) for one in self._both)
            assert secret == plain


@asynccontextmanager
async def twin_channels(twins, way, insiders):
    # A database in memory has one connection, so its users must take turns.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    tables = twins.plain, twins.secret
    if way == "webhook":
        yield TwinChannels([ThroughAWebhook(t) for t in tables])
    else:
        async with simcord.run(discord.Client(intents=discord.Intents(guilds=True))) as env:
            yield TwinChannels([await ThroughTheBot(t).link(env, insiders) for t in tables])


def walks(*usual):
    """Return the usual walks, all of them long, or in a search with SEEDS, every built-in game in both ways."""
    search = [(game, seed, way) for game in GAMES for seed in seeds(0) for way in ("bot", "webhook")]
    return pytest.mark.parametrize(("game", "seed", "way"), cases(search or usual))


class SecretTwins(test_twins.Twins):
    def __init__(self, game, seed):
        super().__init__(game, seed)
        self.walk.never = self.walk.never | LEFT_OUT

    def _compare_forms_aimed_at(self, target):
        """Leave this to the test of the pages."""


@walks(("moonlands", 1, "bot"), ("fellowship", 0, "webhook"))
@runs_async
async def test_the_gms_secrets_leave_no_trace_in_random_play(game, seed, way):
    twins = SecretTwins(game, seed)
    async with twin_channels(twins, way, ["s1"]) as channels:
        for number, (seat, action, args) in enumerate(twins.walk.until(lambda: twins.secrets_kept > 10)):
            twins.play(seat, action, args, number)
            if twins.random.random() < 0.35:
                # The secret gets a round of sending to itself, in which nothing may go out.
                await channels.compare()
                twins.do_something_secret()
                await channels.compare(twins.random.choice(twins.plain.players) if number % 3 == 0 else None)
        await channels.compare()
        assert channels.methods["POST"] > 30


class PrivateTwins(test_private_scenes.Twins):
    def _something_to_do(self, seat, thread):
        while (found := super()._something_to_do(seat, thread))[0] in LEFT_OUT:
            pass
        return found


@walks(("2d6", 1, "bot"), ("moonlands", 0, "webhook"))
@runs_async
async def test_a_private_scene_leaves_no_trace_in_random_play(game, seed, way):
    twins = PrivateTwins(game, seed)
    async with twin_channels(twins, way, ["s1", twins.plain.players[0].id]) as channels:
        for number in steps_until(40, lambda: twins.secrets_kept > 10 and channels.methods["POST"] > 10):
            twins.play_in_the_open(number)
            await channels.compare()
            twins.play_in_private()
            await channels.compare(twins.random.choice(twins.plain.players[1:]) if number % 5 == 0 else None)


def an_evening(t, has_secrets):
    """Play a fixed evening, and yield after each command. The twins' entries, rolls and questions get other numbers."""
    gm, insider, outsider = t.gm, *t.players[:2]
    deck = {"name": SECRET, "text": f"{SECRET}\nJoker", "deck": True, "secret": True}
    call = {"stakes": "the rope"}
    # Each secret command comes before the public one that is beside it.
    steps = [
        ((gm, "add_enemy", {"enemy": "", "name": SECRET, "visibility": "hidden"}), (gm, "post", {"text": "Dusk."})),
        ((gm, "roll", {"expression": "2d6", "secret": True}), (outsider, "roll", {"expression": "1d6"})),
        ((insider, "roll", {"expression": f"1d6 # {SECRET}", "secret": True}), (insider, "post", {"text": "[[2d6]]"})),
        ((insider, "post", {"text": SECRET, "to": ["s1"]}), (gm, "post", {"text": "Psst.", "to": [outsider.id]})),
        ((gm, "add_random_table", deck), (gm, "call_check", call | {"characters": ["Wren"], "dc": 9})),
        ((gm, "roll_on", {"table": SECRET, "secret": True}), (gm, "post", {"text": "Well?", "awaits": [outsider.id]})),
        ((gm, "undo", {}), (outsider, "post", {"text": "Friday?", "thread": "Table talk"})),
        ((gm, "check", {"character": SECRET}), (outsider, "answer", {})),
        ((gm, "post", {"text": SECRET, "to": [insider.id], "awaits": [insider.id]}), (gm, "clock", {"name": "Dawn"})),
        (None, (gm, "undo", {})),
        (None, (gm, "call_check", call | {"characters": ["Wren"], "dc": 11 if has_secrets else 7, "hide_dc": True})),
        (
            None,
            (gm, "open_thread", {"title": SECRET if has_secrets else "Away", "cast": ["Brannoch"], "private": True}),
        ),
        (
            (gm, "call_check", call | {"characters": ["Brannoch"], "thread": SECRET}),
            (outsider, "post", {"text": "Hello?"}),
        ),
        ((insider, "answer", {}), (gm, "open_thread", {"title": "The ford", "cast": ["Wren"]})),
        ((insider, "post", {"text": SECRET, "thread": SECRET}), (outsider, "post", {"text": "It is cold."})),
    ]
    for number, (secret, public) in enumerate(steps):
        for command in (secret if has_secrets else None, public):
            if command:
                seat, action, args = command
                t.tables.dice = Random(number).randint
                if action == "answer":
                    args = {
                        "question": [one for one in seat.reader().at_home().overview().questions if one.mine][-1].id
                    }
                seat.send(action, args)
            yield


@runs_async
async def test_no_request_of_the_bot_shows_a_secret_or_the_gap_that_it_leaves():
    sent, told = [], []
    for has_secrets in (False, True):
        async with discord_server() as server:
            t = await server.start()
            insider, _ = [await server.seat(player) for player in t.players[:2]]
            start = len(server.env.http_requests)
            for _ in an_evening(t, has_secrets):
                await server.sync()
            private = [f"/{person.user.dm_channel.id}/" for person in (server.host, insider)]
            sent.append(comparable(as_lists(server.env.http_requests[start:], private), t, {}))
            told.append(SECRET in str(server.whispered(insider)))
    assert sent[1] == sent[0]
    assert told == [False, True]
    assert {"POST", "PATCH", "DELETE"} <= {method for method, *_ in sent[0]}
    assert all(words in str(sent[0]) for words in ("'Answer'", "Psst.", "The ford"))


@runs_async
async def test_no_request_to_a_webhook_shows_a_secret_or_the_gap_that_it_leaves():
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    sent = []
    for has_secrets in (False, True):
        channel = ThroughAWebhook(GameTable(in_memory(), "2d6", example=True))
        sent.append([one for _ in an_evening(channel.table, has_secrets) for one in await channel.send()])
    assert sent[1] == sent[0]
    assert {"POST", "PATCH", "PING"} <= {method for method, *_ in sent[0]}
