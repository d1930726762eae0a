"""What every route shares, and the request that carries it."""

import asyncio
import re
import threading
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import msgspec
from litestar import Request

from tableside.discord.service import DiscordService
from tableside.discord.tokens import BotToken
from tableside.engine.errors import NotYours, Refusal
from tableside.tables import Tables, matches_secret
from tableside.web import host_password
from tableside.web.events import EventHub
from tableside.web.forecast_jobs import ForecastJobs
from tableside.web.hosting.access import Access
from tableside.web.hosting.listeners import is_from_outside
from tableside.web.live import LivePages
from tableside.web.rate_limits import RateLimit, TooFast
from tableside.web.regions import RegionDigests
from tableside.web.settings import Settings, is_loopback
from tableside.web.templating import Links
from tableside.web.workers import TableSemaphores, TableWorkers

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_WHERE_TO_GET_IT = "Ask the host, or open the link that Tableside printed when it started."
_ORIGIN = re.compile(r"https?://\[?(.+?)]?(?::[0-9]+)?")


class AppContext:
    """The settings, the tables, and the limits and caches of one server process."""

    def __init__(self, settings: Settings, tables: Tables) -> None:
        self.settings = settings
        self.tables = tables
        self.access = Access(settings)
        self.workers = TableWorkers()
        self.hub = EventHub(tables, self.workers, is_alone=settings.workers == 1 and tables.file is not None)
        self.live = LivePages(tables, self.workers, self.hub)
        self.regions = RegionDigests()
        self.bot_token = BotToken(settings.discord_token, settings.file("discord-token"))
        self.discord = DiscordService(tables, self.bot_token, lambda: self.access.site)
        off = settings.no_rate_limit
        self.commands = RateLimit(settings.commands_per_second, 1, "commands a second for each player", off=off)
        self.new_tables = RateLimit(settings.tables_per_hour, 3600, "new tables an hour from one address", off=off)
        self.guesses = RateLimit(10, 60, "wrong passwords a minute from one address", off=off)
        self.new_codes = RateLimit(10, 60, "new device codes a minute from one address", off=off)
        self.codes_tried = RateLimit(20, 60, "tries of a device code a minute from one address", off=off)
        self.all_codes_tried = RateLimit(300, 60, "tries of a device code a minute on this server", off=off)
        self.slow_work = RateLimit(30, 60, "odds, forecasts and files a minute from one address", off=off)
        self.uploads = RateLimit(60, 60, "pictures a minute for each player", off=off)
        self.typing = RateLimit(60, 60, "notices of typing a minute for each player", off=off)
        # Odds and forecasts take turns, so that they never crowd out play.
        self.odds_turn = threading.Semaphore()
        self.story_turn = threading.Semaphore()
        self.forecasts = ForecastJobs()
        # Each import or export keeps a thread and a connection to the database for seconds, and play needs the rest.
        self.transfers = asyncio.Semaphore(3)
        # Each picture takes a process of its own. No one table can have them all.
        self.converting = asyncio.Semaphore(2)
        self.converting_for = TableSemaphores(1)
        # So does each import of notes and posts.
        self.importing = asyncio.Semaphore(2)
        self.importing_for = TableSemaphores(1)
        # Imports go on if their page is closed, and the event loop would not keep them alive.
        self.running_imports: set[asyncio.Task[Any]] = set()

    @cached_property
    def password(self) -> str:
        """Return the host's password. If they chose none, it is read from a file, which is created if need be."""
        return host_password.of(self.settings)


class AppRequest(Request[Any, Any, Any]):
    """A request, with the server's context."""

    @cached_property
    def context(self) -> AppContext:
        """Return the `AppContext` that every route shares."""
        context: AppContext = self.app.state.context
        return context

    @property
    def tables(self) -> Tables:
        """Return the server's `Tables` service, through which every table is read and changed."""
        return self.context.tables

    @property
    def address(self) -> str:
        """Return the client's IP address, for rate limits."""
        return self.client.host if self.client else ""

    @property
    def site(self) -> str:
        """Return the base URL for links: the one on the internet if there is one, or else where the request came to.

        If that is a loopback address and the server also listens on the network, the network address is used instead.
        """
        access, here = self.context.access, f"{self.scope['scheme']}://{self.headers.get('host', '')}"
        is_local = is_loopback(urlsplit(here).hostname or "localhost")
        return access.site if access.public_site or (is_local and access.network_sites) else here

    @property
    def is_at_temporary_address(self) -> bool:
        """Whether the request came through a tunnel whose address changes each time that it starts."""
        tunnel = self.context.access.tunnel
        if tunnel is None or tunnel.service.keeps_address:
            return False
        return self.headers.get("host") == urlsplit(tunnel.address).netloc

    def links(self, table_id: str) -> Links:
        """Return the address to share for a table, with whether it works only on this computer or its home network."""
        site = self.site
        is_local = is_loopback(urlsplit(site).hostname or "")
        return Links(f"{site}/t/{table_id}", is_local, is_on_home_network=site in self.context.access.network_sites)

    @property
    def is_host(self) -> bool:
        """Whether this browser has signed in with the host's password.

        A wrong cookie counts as a wrong guess each time that this is read. After too many from one address, it is False
        for a while, even for the host.
        """
        # A cookie can be made from a guess at the password, so wrong ones count as guesses.
        with suppress(TooFast):
            if cookie := self.cookies.get(host_password.COOKIE):
                return self._guess(cookie, host_password.cookie_value(self.context.password))
        return False

    def check_password(self, password: str) -> None:
        """Raise `NotYours` unless this is the host's password, or `TooFast` after too many wrong ones."""
        if not self._guess(password, self.context.password):
            raise NotYours(f"That is not the host's password. {_WHERE_TO_GET_IT}", "password")

    def _guess(self, given: str, secret: str) -> bool:
        """Whether `given` is the secret. A wrong guess is counted against the client's address.

        Raises `TooFast`, even for a right guess, after too many wrong ones.
        """
        self.context.guesses.take(self.address, 0)
        if not (is_right := matches_secret(given, secret)):
            self.context.guesses.take(self.address)
        return is_right

    @property
    def needs_password(self) -> bool:
        """Whether this client must give the host's password in order to create a table."""
        return self._is_guarded and not (self.context.settings.allow_anyone or self.is_host)

    def check_may_create(self, password: str) -> None:
        """Count an attempt to create or import a table, and raise `Refusal` if this client may not, or is too fast.

        Anyone may under `--allow-anyone`, and so may the signed-in host's page. Otherwise, if the host chose a password
        or others can reach the server, `password` must be the host's. On a server that is set up for one computer no
        password is needed, but a request through a proxy or from another site is refused.
        """
        self.context.new_tables.take(self.address)
        if self.context.settings.allow_anyone:
            return
        # Only our own page can send this header, so no other site can make use of the host's cookie.
        if self.headers.get("x-tableside") == "page" and self.is_host:
            return
        if self._is_guarded:
            if not password:
                raise NotYours(f"Creating a table needs the host's password. {_WHERE_TO_GET_IT}", "password")
            self.check_password(password)
        elif self._is_from_elsewhere():
            raise NotYours(
                "This server is set up for one computer, but this request came through a proxy or from another site. "
                "To create tables this way, the host must start Tableside with --public-url."
            )

    @property
    def _is_guarded(self) -> bool:
        """Whether it is not enough to be at this computer: the host chose a password, or others can get here too."""
        return bool(self.context.settings.password) or self.context.access.is_open or is_from_outside(self.scope)

    def _is_from_elsewhere(self) -> bool:
        """Whether a proxy passed the request on, or a page that is not on this computer sent it."""
        origin = _ORIGIN.fullmatch(self.headers.get("origin", ""))
        return any(name in self.headers for name in _PROXY_HEADERS) or bool(origin and not is_loopback(origin[1]))

    async def json(self) -> Any:
        """Return the body as parsed JSON. Raises `Refusal` if it is not valid."""
        try:
            return msgspec.json.decode(await self.body())
        except RecursionError:
            raise Refusal("The body is nested too deeply.", "body") from None
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise Refusal(f"The body is not JSON: {error}", "body") from None
