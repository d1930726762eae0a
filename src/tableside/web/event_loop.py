"""The event loop that the server runs on. Windows needs a repair to Python's own.

When a browser hangs up just as it connects, Python's loop on Windows takes that for a fault of the listening socket and
closes it, and nobody can connect again (https://github.com/python/cpython/issues/93821). It also logs a traceback for
each connection that a browser resets.
"""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

# ERROR_UNEXP_NET_ERR, ERROR_NETNAME_DELETED and WSAENOTCONN.
_WINDOWS_HANG_UPS = (59, 64, 10057)


def for_uvicorn(workers: int) -> str:
    """Return uvicorn's `loop` setting. With several workers, uvicorn uses another loop that needs no repair."""
    return f"{__name__}:windows_loop" if sys.platform == "win32" and workers == 1 else "auto"


def is_hang_up(error: object) -> bool:
    """Whether an error means only that the other end of a connection has gone."""
    is_reset = isinstance(error, ConnectionResetError | ConnectionAbortedError)
    return is_reset or getattr(error, "winerror", None) in _WINDOWS_HANG_UPS


async def accept_past_hang_ups(accept: Callable[[], Awaitable[T]]) -> T:
    """Return the next connection that succeeds. Raises `OSError` if the listening socket cannot wait for one."""
    while True:
        connection = accept()
        with suppress(OSError):
            return await connection


def log_unless_hang_up(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Log an error that nothing in the loop has handled, unless it is a hang-up."""
    if not is_hang_up(context.get("exception")):
        loop.default_exception_handler(context)


if sys.platform == "win32":

    class _Proactor(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            """Return a future for the next connection, skipping any whose browser hangs up as it connects."""
            return asyncio.ensure_future(accept_past_hang_ups(partial(super().accept, listener)))

    def windows_loop() -> asyncio.AbstractEventLoop:
        """Return a new event loop that goes on listening when a browser hangs up."""
        loop = asyncio.ProactorEventLoop(_Proactor())
        loop.set_exception_handler(log_unless_hang_up)
        return loop
