"""Running changes to tables: in turn at each table, and with one commit for all that are ready.

A job is a generator. It yields a `TableLock` to wait for a table, or `Changes` to wait until they are on disk, and
holds no worker while it waits. So any number can queue behind a slow command, and no other table is the worse for it.
"""

import os
import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

from tableside.executor import SerialExecutor
from tableside.store.database import Unavailable
from tableside.store.writer import Changes, Writer

# Seconds for which a command can keep those of other tables waiting, before they get a thread of their own.
SLOW_COMMAND = 0.02

T = TypeVar("T")


class TableBusy(Unavailable):
    """Another command holds the table's lock, or its row in the database."""

    def __init__(self) -> None:
        super().__init__("The table is locked by another command.")


class TableLock(NamedTuple):
    """A job yields this to lock a table until the job ends. If `wait` is false, it may get `TableBusy` instead."""

    table_id: str
    wait: bool = True


class Pause(NamedTuple):
    """A job yields this to sleep."""

    seconds: float


Job = Generator[TableLock | Pause | Changes, None, T]
"""A generator that the `WriteQueue` runs. If a commit fails, the error is raised where it yielded the `Changes`."""


@dataclass
class _Running:
    job: Job[Any]
    future: Future[Any]
    table_id: str | None = None


class WriteQueue:
    """Runs jobs on a thread of its own. Safe to use from any thread."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._set_up()

    def _set_up(self) -> None:
        """Create the queue's threads and empty lists. This runs again in a forked process."""
        self._process = os.getpid()
        self._executor = SerialExecutor(SLOW_COMMAND)
        # Commits have their own thread, so that the next commands can run while the disk syncs.
        self._committer = SerialExecutor(patience=None)
        self._lock = threading.Lock()
        # For each table that is locked, the jobs that wait for it.
        self._waiting: dict[str, deque[_Running]] = {}
        self._ready: list[tuple[_Running, Changes]] = []
        self._will_commit = False

    def start(self, job: Job[T]) -> Future[T]:
        """Start a job, and return a future of its result. It cannot be cancelled."""
        if self._process != os.getpid():
            # A forked child has none of its parent's threads.
            self._set_up()
        running = _Running(job, Future())
        running.future.set_running_or_notify_cancel()
        self._resume_soon(running)
        return running.future

    def _resume_soon(self, running: _Running) -> None:
        self._executor.call_soon(partial(self._resume, running, None))

    def _resume(self, running: _Running, error: Exception | None) -> None:
        """Run a job to its next `yield`, and start the commit, pause or lock that it asks for.

        If `error` is given, it is raised in the job. If the job ends, its table's lock is released, and its future gets
        the result or the exception.
        """
        try:
            wanted = running.job.throw(error) if error else next(running.job)
        except StopIteration as stop:
            self._unlock(running)
            running.future.set_result(stop.value)
        except BaseException as raised:
            self._unlock(running)
            running.future.set_exception(raised)
        else:
            if isinstance(wanted, Changes):
                self._commit_soon(running, wanted)
            elif isinstance(wanted, Pause):
                threading.Timer(wanted.seconds, self._resume_soon, [running]).start()
            else:
                self._lock_table(running, wanted)

    def _lock_table(self, running: _Running, wanted: TableLock) -> None:
        """Give a job its table's lock and resume it.

        If the lock is taken, queue the job, or raise `TableBusy` in it.
        """
        with self._lock:
            waiting = self._waiting.get(wanted.table_id)
            if waiting is None or wanted.wait:
                running.table_id = wanted.table_id
            if waiting is None:
                self._waiting[wanted.table_id] = deque()
            elif wanted.wait:
                waiting.append(running)
                return
        self._resume(running, None if waiting is None else TableBusy())

    def _unlock(self, running: _Running) -> None:
        """Release the table lock that a job holds, if any, and pass it to the next job that waits."""
        if running.table_id is not None:
            with self._lock:
                if waiting := self._waiting[running.table_id]:
                    self._resume_soon(waiting.popleft())
                else:
                    del self._waiting[running.table_id]

    def _commit_soon(self, running: _Running, changes: Changes) -> None:
        """Add a job's changes to the next group commit, and schedule that. The job resumes when it is done."""
        with self._lock:
            self._ready.append((running, changes))
        self._plan_commit()

    def _plan_commit(self) -> None:
        """Schedule a commit of all the changes that are ready, unless one is already scheduled."""
        with self._lock:
            if self._will_commit or not self._ready:
                return
            self._will_commit = True
        # By way of the commands' own queue, so that those which have arrived already run first and join the group.
        self._executor.call_soon(lambda: self._committer.call_soon(self._commit))

    def _commit(self) -> None:
        """Commit all the changes that are ready as one group, and resume each job with its own error, if any."""
        with self._lock:
            group, self._ready = self._ready, []
        errors = self._writer.commit([changes for _, changes in group])
        for (running, _), error in zip(group, errors, strict=True):
            self._executor.call_soon(partial(self._resume, running, error), first=True)
        with self._lock:
            self._will_commit = False
        self._plan_commit()
