"""The server's background task for Discord. Of all its processes, only the one that holds the lease does the work."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec

import httpx
import msgspec

from tableside.discord.mirror import Mirror
from tableside.discord.status import Status
from tableside.discord.tokens import BotToken
from tableside.tables import USER_AGENT, Tables, Unavailable

# Seconds between checks for changes, and between checks for anything to do at all.
TICK = 0.5
IDLE_TICK = 2.0
# The lease lasts this many seconds, and is renewed after a third of that.
LEASE = 30
TIMEOUT = 20

NOT_INSTALLED = 'The bot needs an extra package. Install it with: pip install "tableside[discord]"'

_log = logging.getLogger("tableside")


class DiscordService:
    """Runs the mirror, and the bot whenever there is a token. `site` returns the server's base URL."""

    def __init__(self, tables: Tables, token: BotToken, site: Callable[[], str]) -> None:
        self._tables, self._token, self._site = tables, token, site
        self._holder = secrets.token_hex(8)
        self._status = Status()
        # The token that the bot was started with, and its task.
        self._running: tuple[tuple[str, int], asyncio.Task[None]] | None = None
        # When the lease was last renewed, and with which status.
        self._held: tuple[float, Status] | None = None

    def status(self) -> Status:
        """Return how the bot is doing, whichever process runs it. The status is empty if there is no token."""
        if not self._token.read()[0]:
            return Status()
        note = self._tables.discord.lease_note()
        return (msgspec.json.decode(note, type=Status) if note else None) or Status("The bot is starting.")

    async def run(self) -> None:
        """Wait until there is something to do, and then do it whenever this process holds the lease."""
        while not await asyncio.to_thread(self._is_needed):
            await asyncio.sleep(IDLE_TICK)
        headers = {"User-Agent": USER_AGENT.format(site=httpx.URL(self._site()))}
        async with httpx.AsyncClient(timeout=TIMEOUT, headers=headers) as client:
            mirror = Mirror(self._tables, client)
            try:
                while True:
                    await self._tick(mirror)
            finally:
                self._stop(mirror)
                with suppress(Unavailable):
                    self._tables.discord.hold_lease(self._holder, 0, "")

    def _is_needed(self) -> bool:
        """Whether there is a bot token or a table to copy. It is False while the database is out of reach."""
        with suppress(Unavailable):
            return bool(self._token.read()[0] or self._tables.discord.mirrored())
        return False

    async def _tick(self, mirror: Mirror) -> None:
        """Keep the lease, follow the token, start any copying, and then sleep. Without the lease, stop all work."""
        with suppress(Unavailable):
            if not await self._hold_lease():
                self._stop(mirror)
                await asyncio.sleep(IDLE_TICK)
                return
            self._follow_token(mirror)
            await mirror.check()
        if self._held and time.monotonic() - self._held[0] > LEASE:
            # The database has been out of reach for so long that another process may have taken over.
            self._stop(mirror)
        await asyncio.sleep(TICK)

    async def _hold_lease(self) -> bool:
        """Take the lease, or renew it if it is due or the status has changed. Return whether this process has it."""
        now, status = time.monotonic(), self._status
        if self._held is None or now - self._held[0] > LEASE / 3 or self._held[1] != status:
            note = msgspec.json.encode(status).decode()
            is_held = await asyncio.to_thread(self._tables.discord.hold_lease, self._holder, LEASE, note)
            self._held = (now, status) if is_held else None
        return self._held is not None

    def _follow_token(self, mirror: Mirror) -> None:
        """Start the bot, or start it again if its token has been saved since. Stop it if the token was removed."""
        token = self._token.read()
        if self._running and self._running[0] != token:
            self._stop(mirror)
        if token[0] and not self._running:
            self._running = token, asyncio.create_task(self._run_bot(token[0], mirror))

    async def _run_bot(self, token: str, mirror: Mirror) -> None:
        """Run the bot until it is cancelled or fails for good. If discord.py is missing, only report that."""
        if not find_spec("discord"):
            self._report(Status(NOT_INSTALLED, is_fault=True))
            return
        # This takes a while, and costs memory that a server without a bot can save.
        await asyncio.to_thread(import_module, "tableside.discord.bot.connection")
        from tableside.discord.bot.connection import stay_connected

        await stay_connected(self._tables, mirror, token, self._site, self._report)

    def _report(self, status: Status) -> None:
        """Set the status, which the next renewal of the lease stores. A new fault is also logged."""
        if status.is_fault and status != self._status:
            _log.warning("Discord: %s", status.text)
        self._status = status

    def _stop(self, mirror: Mirror) -> None:
        """Cancel the bot and all sending, and clear the status. The lease is forgotten, but not released."""
        if self._running:
            self._running[1].cancel()
        self._running, self._held, self._status = None, None, Status()
        mirror.drop_bot()
