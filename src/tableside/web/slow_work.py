"""Odds and other slow work, which take turns so that they never crowd out play."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tableside.web.context import AppRequest
from tableside.web.rate_limits import TooFast


@contextmanager
def taking_turn(request: AppRequest, turn: threading.Semaphore) -> Iterator[None]:
    """Count one use against the client's rate limit, and hold the semaphore `turn` for the block.

    Raises `TooFast` past the limit, or if the semaphore stays busy for a moment, since waiting would use up a thread.
    """
    request.context.slow_work.take(request.address)
    if not turn.acquire(timeout=0.2):
        raise TooFast("The server is busy working out other odds. Try again in a moment.", 2)
    try:
        yield
    finally:
        turn.release()
