"""Sharing out the process's threads, so that no table can take them all."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from tableside.web.image_urls import with_table_images

THREADS = 64
READERS_PER_TABLE = 3

T = TypeVar("T")


class TableSemaphores:
    """A semaphore for each table, kept only while someone holds it or waits for it."""

    def __init__(self, each: int) -> None:
        self._each = each
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, table_id: str) -> asyncio.Semaphore:
        """Return one table's semaphore."""
        if (share := self._shares.get(table_id)) is None:
            share = self._shares[table_id] = asyncio.Semaphore(self._each)
        return share


class TableWorkers:
    """Shares out worker threads between tables. A table's further requests wait without one."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(THREADS)
        self._readers = TableSemaphores(READERS_PER_TABLE)
        self._commands = TableSemaphores(1)

    async def run(self, table_id: str, work: Callable[[], T]) -> T:
        """Call `work` on a worker thread, once the table has one to spare, and return its result.

        Several calls for one table can run at once, so use `run_command` for commands. Unlike `in_worker`, this does
        not set up `image_url`.
        """
        return await self._run(self._readers.of(table_id), work)

    async def run_command(self, table_id: str, work: Callable[[], T]) -> T:
        """Call `work` on a worker thread, after the table's earlier commands. Its readers go on meanwhile."""
        return await self._run(self._commands.of(table_id), work)

    async def _run(self, share: asyncio.Semaphore, work: Callable[[], T]) -> T:
        """Wait for the semaphore `share`, and hold it while `work` runs on a worker thread."""
        async with share:
            return await asyncio.wrap_future(self._executor.submit(_without_stop_iteration, work))


def _without_stop_iteration(work: Callable[[], T]) -> T:
    """Call `work`, and raise a `StopIteration` as a `RuntimeError`. An event loop cannot pass the first on."""
    try:
        return work()
    except StopIteration as error:
        raise RuntimeError(repr(error)) from error


def in_worker(handler: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    """Make a blocking handler, which takes `request` and a table's `id`, run within that table's share of threads.

    While it runs, `image_url` gives the addresses of that table's pictures.
    """

    @wraps(handler)
    async def queued(**arguments: Any) -> T:
        threads: TableWorkers = arguments["request"].context.workers
        id = arguments["id"]
        return await threads.run(id, partial(with_table_images, id, partial(handler, **arguments)))

    return queued
