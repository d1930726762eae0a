"""Starting and stopping the server."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
from contextlib import closing
from functools import partial
from types import FrameType
from urllib.parse import quote

import httpx
import msgspec
import uvicorn
from litestar import Litestar
from litestar.types import ASGIApp

from tableside.engine.errors import Refusal
from tableside.tables import Tables
from tableside.web import event_loop, host_password
from tableside.web.app import create_app
from tableside.web.context import AppContext
from tableside.web.hosting import addresses, browser
from tableside.web.hosting.listeners import SERVER_OPTIONS
from tableside.web.hosting.services import SERVICES
from tableside.web.pauses import keep_pauses_short, yielding_during_uploads
from tableside.web.security import secured
from tableside.web.settings import Settings

# Workers are new processes, and get their settings from here.
_HANDOVER = "_TABLESIDE_SETTINGS"
_ANOTHER_PORT = 'choose another port with --port, as in: make run ARGS="--port 8080"'
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class AlreadyRunning(Refusal):
    """Another Tableside has the port."""


def serve(settings: Settings) -> None:
    """Check the settings and the database, print the address, and serve until stopped. Raises `Refusal`.

    With `--open`, if Tableside is already running on the port, this opens that one in the browser and returns.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    settings.check()
    _check_service(settings.share)
    try:
        settings.port = _free_port(settings)
    except AlreadyRunning as refusal:
        if not settings.open:
            raise
        print(refusal)
        browser.open_link(_host_link(settings))
        return
    with closing(Tables(settings.db)) as tables:
        # Fail at startup with one line if the database is read-only, instead of in the middle of a game.
        tables.check_writable()
        print(_greeting(settings, str(tables)), flush=True)
    if settings.open:
        browser.open_when_ready(_host_link(settings), addresses.local_host(settings), settings.port)
    os.environ[_HANDOVER] = msgspec.json.encode(settings).decode()
    # Once it has stopped, uvicorn raises the signal again. That is a clean exit.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    uvicorn.run(
        f"{__name__}:worker",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        loop=event_loop.for_uvicorn(settings.workers),
        proxy_headers=bool(settings.proxies),
        forwarded_allow_ips=settings.proxies,
        log_level="warning",
        timeout_graceful_shutdown=3,
        **SERVER_OPTIONS,
    )


def worker() -> ASGIApp:
    """Make the app for one process, from the settings that `serve` has handed over."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    settings = msgspec.json.decode(os.environ[_HANDOVER], type=Settings)
    context = AppContext(settings, Tables(settings.db))
    app = create_app(context)
    served = ready_to_serve(app, context)
    app.on_startup.append(lambda: _end_streams_on_signal(context))
    app.on_shutdown.append(context.tables.close)
    keep_pauses_short()
    return served


def ready_to_serve(app: Litestar, context: AppContext) -> ASGIApp:
    """Return the app inside its middleware. The home network and the tunnel open and close with it."""
    served = secured(yielding_during_uploads(app), context.settings)
    app.on_startup.append(partial(context.access.start, served))
    app.on_shutdown.append(context.access.stop)
    return served


def _end_streams_on_signal(context: AppContext) -> None:
    """Close the streams on a signal to stop. Uvicorn would wait for them, and they never end by themselves."""
    loop, uvicorns = asyncio.get_running_loop(), {number: signal.getsignal(number) for number in _SIGNALS}

    def stop(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(context.hub.close)
        if callable(handler := uvicorns[signal.Signals(number)]):
            handler(number, frame)

    for number in _SIGNALS:
        signal.signal(number, stop)


def _check_service(id: str) -> None:
    """Raise `Refusal` if `--share` names an unknown service, or one whose program is not installed."""
    if id and id not in SERVICES:
        raise Refusal(f"--share is {' or '.join(SERVICES)}, not “{id}”.")
    if id and not SERVICES[id].find_program():
        raise Refusal(SERVICES[id].how_to_install)


def _free_port(settings: Settings) -> int:
    """Check that the port can be listened on, and return it. For port 0, return a free one.

    Raises `AlreadyRunning` if another Tableside has the port, and `Refusal` if it cannot be used for any other reason.
    """
    host, port = settings.host, settings.port
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise Refusal(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    site = addresses.local_site(settings)
    if _is_tableside(site):
        raise AlreadyRunning(
            f"Tableside is already running, at {site}. To restart it, close its other window first. "
            f"To run a second one, {_ANOTHER_PORT}"
        )
    raise Refusal(
        f"Port {port} is in use by another program. Close that program or restart the computer, "
        f"and then start Tableside again. You can also {_ANOTHER_PORT}"
    )


def _is_tableside(site: str) -> bool:
    """Whether the server at a base URL is a Tableside."""
    try:
        return "Tableside</title>" in httpx.get(site, timeout=3, trust_env=False).text
    except httpx.HTTPError:
        return False


def _host_link(settings: Settings, site: str = "") -> str:
    """Return the link that signs a browser in as the host. It contains the password, which is created if need be.

    With no `site`, it uses the public URL, or else this computer's own address.
    """
    site = site or settings.public_url or addresses.local_site(settings)
    return f"{site}/#password={quote(host_password.of(settings), safe='')}"


def _greeting(settings: Settings, database: str) -> str:
    """Return what the server prints as it starts: its addresses, its database, and how to get in as the host.

    Unless the host chose the password, the text has a link that contains it.
    """
    network = [addresses.url(host, settings.port) for host in addresses.listened_on(settings)]
    site, *others = [settings.public_url] if settings.public_url else network or [addresses.local_site(settings)]
    lines = [f"Tableside is at {site}"]
    if others:
        lines.append(f"If other devices cannot open that, try {' or '.join(others)}")
    lines.append(f"Its tables are kept in {database}")
    if settings.password:
        lines.append(f"The host's page is at {site}/host")
    else:
        lines += [
            "This link signs you in as the host. Keep it to yourself, since players do not need it:",
            f"    {_host_link(settings, site)}",
        ]
    if settings.allow_anyone:
        lines.append("Anyone who can reach this server can create tables on it.")
    if not settings.is_reachable:
        lines.append("To let other people in, choose “Host’s page” at the top of the front page.")
    return "\n".join([*lines, "Ctrl-C stops it."])
