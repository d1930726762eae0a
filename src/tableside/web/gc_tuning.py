"""Keeping Python's garbage collector from stopping every table at once.

A full collection looks at every object, and nothing else runs meanwhile. The packs of one table can be millions of
objects, which take seconds to look at.
"""

import gc
import time

# Seconds of processor time that a full collection may take before its survivors are left out of later ones.
LONGEST_PAUSE = 0.02
# Seconds after which those are looked at again, since some of them will have become garbage.
SET_ASIDE_FOR = 86_400


class ShortPauses:
    """A callback for `gc.callbacks`. After a slow full collection it freezes the survivors, so later ones skip them."""

    def __init__(self) -> None:
        self._started = 0.0
        self._review_at = time.monotonic() + SET_ASIDE_FOR

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        """Time each full garbage collection. After a slow one, freeze the surviving objects until the next review."""
        if info["generation"] < 2:
            return
        if phase == "start":
            if time.monotonic() > self._review_at:
                self._review_at = time.monotonic() + SET_ASIDE_FOR
                gc.unfreeze()
            self._started = time.thread_time()
        elif time.thread_time() - self._started > LONGEST_PAUSE:
            gc.freeze()


def keep_pauses_short() -> None:
    """Set the collector up for a server process. Call it once the app is loaded."""
    # What is loaded by now lives for good, and the collector need not keep looking at it.
    gc.freeze()
    # Young objects are looked at seldom, but few pile up between two full collections.
    gc.set_threshold(20_000, 1, 1)
    gc.callbacks.append(ShortPauses())
