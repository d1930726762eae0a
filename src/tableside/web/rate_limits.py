"""Limits on how often one seat or address may do something."""

import threading
import time
from collections import OrderedDict

from tableside.engine.errors import Refusal

_KEYS_KEPT = 50_000


class TooFast(Refusal):
    """A rate limit was reached. `seconds` is how long to wait."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message, rule="Limits")
        self.seconds = seconds


class RateLimit:
    """A token bucket that allows `most` uses in `seconds` for each key. Each process counts separately."""

    def __init__(self, most: int, seconds: float, limit: str, *, off: bool = False) -> None:
        self.most = most
        self.seconds = seconds
        self.limit = limit
        self.off = off
        self._buckets: OrderedDict[int, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: str, uses: int = 1) -> None:
        """Count `uses` against a key, or raise `TooFast` if not even one is left. With `uses=0`, only check.

        If the limit is `off`, this does nothing.
        """
        if self.off:
            return
        now = time.monotonic()
        with self._lock:
            left, then = self._buckets.pop(hash(key), (self.most, now))
            left = min(self.most, left + (now - then) * self.most / self.seconds)
            self._buckets[hash(key)] = (left - uses * (left >= 1), now)
            if len(self._buckets) > _KEYS_KEPT:
                self._buckets.popitem(last=False)
        if left < 1:
            raise TooFast(f"Too fast: the limit is {self.most} {self.limit}.", (1 - left) * self.seconds / self.most)
