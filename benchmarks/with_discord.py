"""A server with Discord attached, beside one without: python benchmarks/with_discord.py

It needs Linux and the extra `discord`, and takes about three minutes. Three servers take turns: one has no Discord, one
copies its tables through webhooks, and one runs the bot. Discord itself is a stand-in in this process.
"""

import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

from harness import PLAY, ROOT, Connection, Seat, client, peak_megabytes, processor_time, serving
from local_discord import COMMAND, COMPLETION, DEFERRED, PRESS, TOKEN, LocalDiscord

from tableside.tables import DiscordUser, Tables

TABLES, SEATS, ROUNDS = 50, 5, 8
# At a busy table, there is a command after this many seconds on average. Its players also use the bot.
BUSY_EVERY, BUSY_FOR, INTERACTION_EVERY = 4, 12, 0.1
USERS = count(3 * 10**17, 2)


class Server:
    """A server with 50 example tables of five seats each. With the bot, every seat is linked to a Discord user."""

    def __init__(self, name):
        self.name, self.discord, self.gms, self.users = name, LocalDiscord(), [], []

    async def start(self, stack, folder):
        self.discord.channels = [self.discord.new_id() for _ in range(TABLES)]
        settings = {"LOCAL_DISCORD": str(await self.discord.start()), "PYTHONPATH": str(ROOT / "src"), "NO_PROXY": "*"}
        settings["TABLESIDE_DISCORD_TOKEN"] = TOKEN if self.name == "bot" else ""
        stack.push_async_callback(self.discord.stop)
        db = folder / f"{self.name}.db"
        server = serving(["local_discord", "serve", "--db", str(db), "--no-rate-limit"], **settings)
        self.port, self.pid = await asyncio.to_thread(stack.enter_context, server)
        await asyncio.to_thread(self._set_tables, db)
        self.senders = [gm.commands() for gm in self.gms]
        await asyncio.sleep(3)
        for at in range(TABLES):
            await self.command(at)
        await self.settle()

    def _set_tables(self, db):
        with client(self.port) as http, closing(Tables(db)) as tables:
            for game, channel in zip(cycle(PLAY), self.discord.channels):
                gm = Seat.found(http, game)
                seats, webhook = gm.company(http, SEATS), f"https://discord.com/api/webhooks/{channel}/{'a' * 68}"
                self.gms.append(gm)
                self.users.append(list(islice(USERS, len(seats))))
                if self.name == "webhook":
                    gm.do(http, "webhook", {"address": webhook})
                    gm.do(http, "mirror_story", {})
                elif self.name == "bot":
                    for seat, user in zip(seats, self.users[-1], strict=True):
                        code = tables.linker.code_for_seat(gm.table, seat.token)
                        tables.discord.link_seat(gm.table, code, DiscordUser(user, "Ann"))
                    tables.discord.link_channel(gm.table, self.users[-1][0], channel, "game", f"{webhook}?wait=true")

    async def settle(self):
        """Wait until every table has copied something, and the server has been nearly idle for a whole check."""
        while True:
            before = processor_time(self.pid)
            await asyncio.sleep(0.6)
            is_copying = self.name == "none" or len(self.discord.copied) == TABLES
            if is_copying and processor_time(self.pid) - before < 0.01:
                return

    async def command(self, at):
        """Send a command at a table, and return its processor time and how long it took."""
        cost, start = processor_time(self.pid), time.perf_counter()
        await anext(self.senders[at])
        return processor_time(self.pid) - cost, time.perf_counter() - start


def in_turns(servers, rounds):
    for number in range(rounds):
        yield from servers[:: 1 if number % 2 else -1]


async def _next_second(servers):
    """Return the processor time that each server uses in the next second."""
    starts = [processor_time(server.pid) for server in servers]
    await asyncio.sleep(1)
    return [processor_time(server.pid) - start for server, start in zip(servers, starts, strict=True)]


async def command_costs(servers, title, tables, each):
    """Each round has `each` commands in a row at each of some tables, and lasts until they have been copied."""
    commands, totals = defaultdict(list), defaultdict(list)
    for server in in_turns(servers, ROUNDS):
        start, copied = processor_time(server.pid), server.discord.copied.copy()
        costs = [(await server.command(at))[0] for at in range(tables) for _ in range(each)]
        await server.settle()
        commands[server.name] += costs
        totals[server.name].append((processor_time(server.pid) - start) / len(costs))
        assert server.name == "none" or all(
            server.discord.copied[id] > copied[id] for id in server.discord.channels[:tables]
        )
    print(f"\n| {title} | A command | Ratio | In the background | Both | Ratio |\n" + "|---" * 6 + "|")
    for server in servers:
        (own, usual), (total, usual_total) = (
            [1000 * statistics.median(costs[name]) for name in (server.name, "none")] for costs in (commands, totals)
        )
        figures = f"{own:.1f} ms | {own / usual:.2f} | {total - usual_total:.1f} ms | {total:.1f} ms"
        print(f"| {server.name} | {figures} | {total / usual_total:.2f} |", flush=True)


async def idle_costs(servers):
    # A median leaves out the seconds in which the webhook's pings go out.
    seconds = [await _next_second(servers) for _ in range(21)]
    for server, costs in zip(servers, zip(*seconds, strict=True), strict=True):
        print(f"Idle, {server.name}: {1000 * statistics.median(costs):.1f} ms each second")


async def stalled(servers):
    """Discord takes each request and never answers it."""
    waits = defaultdict(list)
    for server in servers:
        server.discord.flowing.clear()
    for number, server in enumerate(in_turns(servers, 4 * TABLES)):
        waits[server.name].append((await server.command(number // len(servers) % TABLES))[1])
    print(
        "\n| Stalled Discord | Requests held | A command takes | Ratio | 95 in 100 | The longest |\n" + "|---" * 6 + "|"
    )
    for server in servers:
        own, usual = (1000 * statistics.median(waits[name]) for name in (server.name, "none"))
        slow, longest = 1000 * statistics.quantiles(waits[server.name], n=20)[-1], 1000 * max(waits[server.name])
        figures = f"{own:.1f} ms | {own / usual:.2f} | {slow:.0f} ms | {longest:.0f} ms"
        print(f"| {server.name} | {server.discord.held} | {figures} |")
        assert server.name == "none" or server.discord.held >= TABLES
    for server in servers:
        server.discord.flowing.set()
        await server.settle()


async def while_busy(server, work):
    """Keep every table busy, and meanwhile start `work` ten times a second, at each table in turn."""
    random, end = Random(0), time.monotonic() + BUSY_FOR

    async def play(at):
        while (pause := random.expovariate(1 / BUSY_EVERY)) < end - time.monotonic():
            await asyncio.sleep(pause)
            await server.command(at)

    async def use():
        tasks = []
        while time.monotonic() < end:
            tasks.append(asyncio.create_task(work(len(tasks))))
            await asyncio.sleep(INTERACTION_EVERY)
        await asyncio.gather(*tasks)

    await asyncio.gather(use(), *map(play, range(TABLES)))


async def first_replies(plain, bot):
    """The bot's replies, beside the API's answer with a seat's whole view on the server that has no Discord."""
    waits = defaultdict(list)

    async def view(number):
        gm = plain.gms[number % TABLES]
        connection, start = await Connection.open(plain.port, gm.bearer), time.perf_counter()
        assert (await connection.request("GET", gm.path))[0]
        waits["The GM's view from the API, with no Discord"].append(time.perf_counter() - start)
        connection.writer.close()

    async def interact(number):
        at = number % TABLES

        async def send(name, seat, kind, data):
            seconds, reply = await bot.discord.interact(bot.discord.channels[at], bot.users[at][seat], kind, data)
            assert reply["type"] not in DEFERRED
            waits[name].append(seconds)
            return reply["data"]

        def slash(name, *options):
            return {"id": 1, "type": 1, "name": name, "options": [{"type": 3, **one} for one in options]}

        if number % 4 == 0:
            assert "Do something" in str(await send("`/do`, for the GM", 0, COMMAND, slash("do")))
        elif number % 4 == 1:
            assert "Do something" in str(await send("`/sheet`", 1, COMMAND, slash("sheet")))
        elif number % 4 == 2:
            typed = {"name": "action", "value": "ro", "focused": True}
            assert (await send("Completion", 1, COMPLETION, slash("do", typed)))["choices"]
        else:
            card = await send("Opening a form", 1, COMMAND, slash("do", {"name": "action", "value": "Roll dice"}))
            more = card["components"][0]["components"][-1]["components"][-1]
            card = await send("Changing a form", 1, PRESS, {"custom_id": more["custom_id"], "component_type": 2})
            assert "Modifiers" in str(card)
            assert "= " in str(await send("`/roll`", 1, COMMAND, slash("roll", {"name": "dice", "value": "2d6"})))

    for server in in_turns([plain, bot], 2):
        await while_busy(server, view if server is plain else interact)
    print("\n| First reply | Median | The longest |\n|---|---|---|")
    for name, seconds in sorted(waits.items()):
        print(f"| {name} | {1000 * statistics.median(seconds):.0f} ms | {1000 * max(seconds):.0f} ms |")


async def main(folder):
    plain, _, bot = servers = [Server(name) for name in ("none", "webhook", "bot")]
    async with AsyncExitStack() as stack:
        for server in servers:
            await server.start(stack, folder)
        await command_costs(servers, "Single entries", 24, 1)
        await command_costs(servers, "Bursts of five", 10, 5)
        await idle_costs(servers)
        await stalled(servers)
        await first_replies(plain, bot)
        without, with_bot = peak_megabytes(plain.pid), peak_megabytes(bot.pid)
        print(
            f"\nPeak memory: {with_bot:.0f} MB with the bot and {without:.0f} MB without: {with_bot - without:+.0f} MB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
