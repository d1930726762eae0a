import gc
import weakref

from tableside.web import gc_tuning


class Cycle:
    def __init__(self):
        self.itself = self


def test_the_survivors_of_a_slow_collection_are_set_aside_but_not_for_good(monkeypatch):
    monkeypatch.setattr(gc_tuning, "LONGEST_PAUSE", -1)
    callback, cycle = gc_tuning.ShortPauses(), Cycle()
    alive = weakref.ref(cycle)
    gc.callbacks.append(callback)
    try:
        gc.collect()
        del cycle
        gc.collect()
        assert alive() is not None
        callback._review_at = 0
        gc.collect()
        assert alive() is None
    finally:
        gc.callbacks.remove(callback)
        gc.unfreeze()
