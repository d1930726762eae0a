"""The forecasts that a server is working out. Each has a worker process, and a thread that reads its reports."""

import asyncio
import hashlib
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import msgspec
from cachetools import LRUCache
from msgspec import Struct

from tableside.engine.errors import Refusal
from tableside.forecasting import simulation
from tableside.forecasting.fights import FightSetup
from tableside.forecasting.simulation import FIGHTS, Estimate, Forecast, Workers
from tableside.forecasting.variables import Change, Variable
from tableside.web.rate_limits import TooFast

AT_ONCE = 2
_MOST_WAITING = 20
_JOBS_KEPT = 500
# A job is stopped if its page has not asked about it for this many seconds.
_ABANDONED_AFTER = 20
_TOO_LARGE = "This fight is too large to forecast in the time allowed. Try it with fewer fighters."
_log = logging.getLogger("tableside")


class Budget(Struct, frozen=True):
    """How many commands a forecast may play. `seconds` stops one that is far slower than usual."""

    effort: int
    seconds: int


# For a line in the list of prepared scenes, and for a whole forecast or each value of a comparison.
GLANCE = Budget(4_000, 10)
WHOLE = Budget(40_000, 90)
MOST_EFFORT = 120_000


class JobOrder(Struct, kw_only=True):
    """Everything that decides a job's result."""

    fight: FightSetup
    # For a comparison, what is changed, and the values that it takes.
    variable: Variable | None = None
    values: list[str] = []
    fights: int = FIGHTS
    seed: int = 1
    budget: Budget = WHOLE


class Job:
    """One forecast or comparison, from waiting for its turn to its result. Nothing is played until `run`."""

    def __init__(self, id: str, table_id: str, order: JobOrder) -> None:
        self.id, self.table_id, self.variable, self.values = id, table_id, order.variable, order.values
        self.estimate: Estimate | None = None
        # Why it could not be worked out, if it could not.
        self.refusal = ""
        self.has_begun = self.is_stopped = self.is_late = False
        # Whether a page was following it before this process knew of it, as it is when the server has restarted.
        self.is_restarted = False
        # When its page last asked about it. This is None if a request is waiting for its end.
        self.asked_at: float | None = None
        self._workers, self._end = Workers(), Future[None]()
        # This keeps a request that goes away from cancelling it for the others.
        self._end.set_running_or_notify_cancel()

    @property
    def is_over(self) -> bool:
        """Whether it has finished, failed or been stopped."""
        return self.is_stopped or self._end.done()

    def stop(self) -> None:
        """Stop it at once, unless it is over. It keeps its latest estimate."""
        if not self.is_over:
            self.is_stopped = True
            self._workers.stop()

    async def result(self) -> Forecast:
        """Wait for its end without using a thread, and return its forecast, which in a comparison is the first.

        Raises `Refusal` if it failed, and `TooFast` if it was stopped. If it ran out of time, its latest estimate is
        used. Waiting clears `asked_at`, so the job is not stopped as abandoned.
        """
        self.asked_at = None
        await asyncio.wrap_future(self._end)
        if self.refusal:
            raise Refusal(self.refusal, "scene")
        if self.is_stopped or not self.estimate:
            raise TooFast("Another forecast at this table has taken this one’s place. Try again in a moment.", 2)
        return self.estimate.forecasts[0]

    def run(self, order: JobOrder, turn: threading.Semaphore) -> None:
        """Block until `turn` is free, and then play the fights until they end, the time runs out or the job is stopped.

        It raises nothing. The result goes in `estimate`, and the reason for any failure in `refusal`.
        """
        timer = threading.Timer(order.budget.seconds, self._time_out)
        timer.daemon = True
        try:
            with turn:
                self._stop_if_abandoned()
                if not self.is_stopped:
                    self.has_begun = True
                    timer.start()
                    self._play(order)
        except Refusal as refusal:
            self.refusal = refusal.message
        except Exception:
            _log.exception("A forecast failed.")
            self.refusal = "The forecast could not be worked out. The host’s log says why."
        finally:
            timer.cancel()
            self._end.set_result(None)

    def _play(self, order: JobOrder) -> None:
        """Play the fights, and store each new estimate. Raises `Refusal` if the time runs out before there is one."""
        changes: Sequence[Change | None] = (
            [Change(order.variable.id, value) for value in order.values] if order.variable else [None]
        )
        effort = min(MOST_EFFORT, order.budget.effort * len(changes))
        for estimate in simulation.estimates(
            order.fight, changes, order.fights, order.seed, effort=effort, workers=self._workers
        ):
            self.estimate = estimate
            self._stop_if_abandoned()
        if self.is_late and not self.estimate:
            raise Refusal(_TOO_LARGE)

    def _stop_if_abandoned(self) -> None:
        """Stop the job if its page has not asked about it lately. One whose `asked_at` is None is never abandoned."""
        if self.asked_at is not None and time.monotonic() > self.asked_at + _ABANDONED_AFTER:
            self.stop()

    def _time_out(self) -> None:
        """Stop the workers and mark the job as late. Unlike `stop`, this makes its latest estimate the result."""
        self.is_late = True
        self._workers.stop()


class ForecastJobs:
    """Runs `AT_ONCE` jobs at a time, and at most one for each table. It keeps the latest results."""

    def __init__(self) -> None:
        self._jobs: LRUCache[str, Job] = LRUCache(_JOBS_KEPT)
        self._unfinished: dict[str, Job] = {}
        self._lock, self._turn = threading.Lock(), threading.Semaphore(AT_ONCE)

    def find(self, table_id: str, id: str) -> Job | None:
        """Return a table's job with this id, or None if this process has none."""
        with self._lock:
            job = self._jobs.get(id)
        return job if job and job.table_id == table_id else None

    def start(self, table_id: str, order: JobOrder, pay: Callable[[], None], *, takes_over: bool) -> Job:
        """Return the job that this table has for an equal order, even a finished one, or else call `pay` and start one.

        A job that was stopped is started afresh, and with `takes_over` so is one that failed. If the table has another
        unfinished job, `takes_over` stops it. Otherwise that raises `TooFast`, as a full queue does.
        """
        id = hashlib.sha256(msgspec.json.encode([table_id, order])).hexdigest()[:24]
        with self._lock:
            if (job := self._jobs.get(id)) and not job.is_stopped and not (job.refusal and takes_over):
                return job
            self._unfinished = {table: one for table, one in self._unfinished.items() if not one.is_over}
            running = self._unfinished.get(table_id)
            if (running and not takes_over) or (not running and len(self._unfinished) >= _MOST_WAITING):
                raise TooFast("The server is busy with another forecast. Try again in a moment.", 2)
            pay()
            if running:
                running.stop()
            job = self._jobs[id] = self._unfinished[table_id] = Job(id, table_id, order)
        threading.Thread(target=job.run, args=(order, self._turn), name="forecast", daemon=True).start()
        return job
