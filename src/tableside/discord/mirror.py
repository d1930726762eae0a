"""Noticing which tables have changed, and running their feeds.

No command waits for any of this. It finds changes by asking the database, so it also sees those of other processes.
"""

import asyncio
import logging
import math
from dataclasses import dataclass, field
from typing import Protocol

import httpx

from tableside.discord.feed import Feed, Plan
from tableside.discord.outlet import Outlet
from tableside.discord.story import Story
from tableside.discord.webhook import WebhookOutlet
from tableside.tables import Account, DiscordReader, NotFound, Tables, Unavailable

# Seconds to leave a table alone after a failure of the database, or of this code.
RETRY_AFTER_AN_ERROR = 30

_log = logging.getLogger("tableside")


class ConnectedBot(Protocol):
    """What the mirror needs from the bot."""

    def outlet_for(self, account: Account | None) -> Outlet:
        """Return a new outlet to an account's direct messages, or else to a table's channel."""

    async def catch_up(self, table: DiscordReader) -> None:
        """Note a table's channel and players, and post whatever was written there while the bot was away."""


@dataclass
class _Watched:
    """One table's feeds, and when they next need to run."""

    revision: int = -1
    wake_at: float = math.inf
    # Each feed, by the table's webhook and the feed's name. A new webhook thus gets a new feed, which tries at once.
    feeds: dict[tuple[str | None, str], Feed] = field(default_factory=dict)
    task: asyncio.Task[None] | None = None


class Mirror:
    """Keeps Discord up to date with every table whose story goes there. Each table has a task of its own."""

    def __init__(self, tables: Tables, client: httpx.AsyncClient) -> None:
        self._tables, self._client = tables, client
        self._watched: dict[str, _Watched] = {}
        self._bot: ConnectedBot | None = None

    def use_bot(self, bot: ConnectedBot) -> None:
        """Send through a bot that has just connected, and look at every table again."""
        self._bot = bot
        for id in self._watched:
            self.look_again(id, 0)

    def drop_bot(self) -> None:
        """Stop all sending, and start afresh. The tables that have a channel wait for the next bot."""
        for watched in self._watched.values():
            if watched.task:
                watched.task.cancel()
        self._watched, self._bot = {}, None

    def is_watching(self, id: str) -> bool:
        """Whether the latest `check` found that a table's story goes to Discord."""
        return id in self._watched

    def look_again(self, id: str, seconds: float) -> None:
        """Have `check` run a table's feeds within some seconds, even if the table has not changed.

        It does nothing for a table that is not being watched.
        """
        if watched := self._watched.get(id):
            watched.wake_at = min(watched.wake_at, self._tables.discord.clock() + seconds)

    async def check(self) -> list[asyncio.Task[None]]:
        """Start a task for each table that has changed or is due, and return all that are running.

        It cancels the tasks of the tables that no longer go to Discord. Raises `Unavailable`.
        """
        revisions = await asyncio.to_thread(self._tables.discord.mirrored)
        now = self._tables.discord.clock()
        for id in self._watched.keys() - revisions.keys():
            if task := self._watched.pop(id).task:
                task.cancel()
        for id, revision in revisions.items():
            watched = self._watched.setdefault(id, _Watched())
            if (watched.task is None or watched.task.done()) and (
                revision != watched.revision or watched.wake_at <= now
            ):
                watched.revision, watched.wake_at = revision, math.inf
                watched.task = asyncio.create_task(self._run(id, watched))
        return [one.task for one in self._watched.values() if one.task and not one.task.done()]

    async def _run(self, id: str, watched: _Watched) -> None:
        """Run a table's feeds. After any error but the table's deletion, arrange to try again instead of raising."""
        try:
            await self._run_feeds(id, watched)
        except NotFound:
            return
        except Exception as error:
            if not isinstance(error, Unavailable):
                _log.exception("The story of table %s could not be copied to Discord.", id)
            self.look_again(id, RETRY_AFTER_AN_ERROR)

    async def _run_feeds(self, id: str, watched: _Watched) -> None:
        """Post what the bot has missed, bring a table's feeds up to date, and note when they must next run.

        It does nothing if `_plan` finds that the table cannot be copied now.
        """
        bot = self._bot
        # All the reading is done at once, since handing work to a thread costs more than most of it does.
        table, plans = await asyncio.to_thread(self._plan, id, watched, bot)
        if plans is None:
            return
        if bot and table.channel:
            await bot.catch_up(table)
        for feed, plan in plans:
            await feed.catch_up(plan)
        times = [*(feed.retry_at for feed in watched.feeds.values()), *map(table.quiet_until, table.accounts.values())]
        watched.wake_at = min(watched.wake_at, *filter(None, times), math.inf)

    def _plan(
        self, id: str, watched: _Watched, bot: ConnectedBot | None
    ) -> tuple[DiscordReader, list[tuple[Feed, Plan]] | None]:
        """Read a table, and return it with its feeds' plans, or with None if it cannot be copied now. This blocks.

        It adds and drops `watched.feeds` to match the table's accounts. A feed that is waiting to retry gets no plan.
        """
        table = self._tables.discord.read(id)
        if table.is_sharing_a_thread or table.mirrors_after is None or (table.channel and not bot):
            return table, None
        feeds, plans = {}, []
        for story in [Story(table), *(Story(table, account) for account in table.accounts.values())]:
            key = (table.webhook, story.feed)
            feed = feeds[key] = watched.feeds.get(key) or Feed(
                bot.outlet_for(story.account) if bot and table.channel else WebhookOutlet(self._client)
            )
            if plan := feed.plan(story):
                plans.append((feed, plan))
        watched.feeds = feeds
        return table, plans
