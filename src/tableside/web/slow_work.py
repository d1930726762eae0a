"""Odds and forecasts, which take turns so that they never crowd out play."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from cachetools import LRUCache, cached

from tableside.forecasting import simulation
from tableside.forecasting.fights import FightSetup
from tableside.forecasting.simulation import Forecast
from tableside.web.context import AppRequest
from tableside.web.rate_limits import TooFast

FORECAST_SECONDS = 6
_FORECASTS_KEPT = 1_000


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


def _digest(request: AppRequest, fight: FightSetup) -> bytes:
    """Return the cache key for `forecast`, which depends only on the fight."""
    return hashlib.sha256(msgspec.json.encode(fight)).digest()


@cached(LRUCache(_FORECASTS_KEPT), _digest, threading.Lock())
def forecast(request: AppRequest, fight: FightSetup) -> Forecast:
    """Return a fight's forecast, from the cache if possible. The seed is fixed, so it changes only when the fight does.

    Working out a new one raises `TooFast` past the rate limit, or while another is running.
    """
    with taking_turn(request, request.context.forecast_turn):
        # In a process of its own, and on one core, so that the other keeps serving.
        return list(simulation.estimates(fight, effort=6_000, workers=simulation.Workers()))[-1].forecasts[0]
