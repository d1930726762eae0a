"""A thread pool that uses one thread for as long as one keeps up.

Python runs one thread at a time. Many busy threads spend a quarter of the time handing the GIL about, and whichever
must give it up most often, such as the one that commits, comes off worst.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import ParamSpec, TypeVar

MAX_THREADS = 64
# Seconds without work after which its threads end. So it needs no shutting down.
IDLE = 1.0

P = ParamSpec("P")
T = TypeVar("T")
_log = logging.getLogger("tableside")


class SerialExecutor(Executor):
    """Runs calls one at a time, in order, but never lets a slow one hold up the rest.

    A call that has taken `patience` seconds is left to finish on its thread, and a new thread goes on with the queue.
    With no `patience`, there is only ever one thread.
    """

    def __init__(self, patience: float | None) -> None:
        self._patience = patience
        self._lock = threading.Lock()
        self._has_calls = threading.Condition(self._lock)
        self._calls: deque[Callable[[], None]] = deque()
        # The thread that takes from the queue, and when its present call began.
        self._runner: threading.Thread | None = None
        self._began: float | None = None
        self._left_behind = 0
        self._is_watched = False
        self._is_busy = threading.Event()

    def submit(self, function: Callable[P, T], /, *args: P.args, **options: P.kwargs) -> Future[T]:
        """Queue a call, and return a future of its result."""
        future: Future[T] = Future()

        def call() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function(*args, **options))
                except StopIteration as error:
                    # An event loop's future cannot take this one, and would never be done.
                    future.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
                except BaseException as error:
                    future.set_exception(error)

        self.call_soon(call)
        return future

    def call_soon(self, call: Callable[[], None], *, first: bool = False) -> None:
        """Queue a call whose result is not needed, at the front if `first`. Any exception from it is only logged."""
        with self._lock:
            self._calls.insert(0 if first else len(self._calls), call)
            self._has_calls.notify()
            if self._runner is None:
                self._start_runner()
            if self._patience and not self._is_watched:
                self._is_watched = _start(partial(self._watch, self._patience)) is not None
            if not self._is_busy.is_set():
                self._is_busy.set()

    def _start_runner(self) -> None:
        """Start a thread to take calls from the queue. Any earlier runner is left behind to finish its call.

        Nothing changes if no thread can be started. The caller must hold the lock.
        """
        if runner := _start(self._run):
            self._left_behind += self._runner is not None
            self._runner, self._began = runner, None

    def _run(self) -> None:
        """Run queued calls, logging their exceptions, until this thread is replaced or has been idle too long."""
        while call := self._next_call():
            try:
                call()
            except Exception:
                _log.exception("A queued call failed.")
            # Or a finished call's data would be kept for as long as the queue is empty.
            del call

    def _next_call(self) -> Callable[[], None] | None:
        """Wait for the next call and return it.

        Return None if this thread has been replaced, or has been idle too long.
        """
        with self._lock:
            if self._runner is not threading.current_thread():
                self._left_behind -= 1
                return None
            self._began = None
            if not self._has_calls.wait_for(lambda: self._calls, IDLE):
                self._runner = None
                return None
            self._began = time.monotonic()
            return self._calls.popleft()

    def _watch(self, patience: float) -> None:
        """Start a new runner thread whenever a slow call holds up the queue. This returns once the executor is idle."""
        while True:
            self._is_busy.wait(IDLE)
            time.sleep(patience / 2)
            with self._lock:
                if self._runner is None:
                    self._is_watched = False
                    return
                if not self._calls:
                    self._is_busy.clear()
                elif self._is_stalled(patience):
                    self._start_runner()

    def _is_stalled(self, patience: float) -> bool:
        """Whether the present call has run long enough to start another thread, and `MAX_THREADS` allows one.

        It is given `patience` seconds, or up to three times that while earlier slow calls are still running.
        """
        # Further threads slow every call, which must not at once count as a reason for yet more.
        threads = 1 + self._left_behind
        is_late = self._began is not None and time.monotonic() - self._began > patience * min(threads, 3)
        return is_late and threads < MAX_THREADS


def _start(work: Callable[[], None]) -> threading.Thread | None:
    """Start and return a thread, or return None if the system has none to spare. The next queued call tries again."""
    thread = threading.Thread(target=work, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        _log.warning("Work is waiting for a thread: %s", error)
        return None
    return thread
