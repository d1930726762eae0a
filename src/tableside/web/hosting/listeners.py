"""Extra ports that the running server opens and closes, for the home network and for a tunnel."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from litestar.types import ASGIApp, Receive, Scope, Send

# The options of every uvicorn server in Tableside.
SERVER_OPTIONS: dict[str, Any] = {
    # The address of a feed, and of one-click unsubscribing, holds its key.
    "access_log": False,
    "server_header": False,
    "ws": "none",
    # Seconds for which an idle connection stays open. A proxy must close it first, or it may send a request down a
    # connection that is closing, and answer 502. Caddy keeps one for 120 seconds, Traefik for 90 and nginx for 60.
    "timeout_keep_alive": 130,
}
_FROM_OUTSIDE = "tableside.from_outside"


def is_from_outside(scope: Scope) -> bool:
    """Whether a request came in through a `Listener`. No header can change the answer."""
    return _FROM_OUTSIDE in scope


class Listener:
    """Serves the app on one more address, until it is closed. Raises `OSError` if it cannot listen there.

    With `behind_tunnel`, the visitor's address and scheme are read from the tunnel's `X-Forwarded` headers.
    """

    def __init__(self, app: ASGIApp, host: str, port: int = 0, *, behind_tunnel: bool = False) -> None:
        async def marked(scope: Scope, receive: Receive, send: Send) -> None:
            await app({**scope, _FROM_OUTSIDE: True}, receive, send)  # type: ignore[arg-type]

        listening = socket.create_server((host, port))
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.port: int = listening.getsockname()[1]
        config = uvicorn.Config(
            marked,
            lifespan="off",
            log_config=None,
            proxy_headers=behind_tunnel,
            forwarded_allow_ips=host,
            **SERVER_OPTIONS,
        )
        self._server = _ExtraServer(config)
        self._serving = asyncio.create_task(self._server.serve([listening]))

    async def close(self) -> None:
        """Stop listening, and drop every connection."""
        self._server.should_exit = True
        await self._serving


class _ExtraServer(uvicorn.Server):
    """A server that leaves signals to the main one, and stops at once."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Install no signal handlers, so that the main server keeps its own."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop listening and drop every connection, without waiting for requests to finish."""
        for server in self.servers:
            server.close()
        # An open page never hangs up by itself.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
