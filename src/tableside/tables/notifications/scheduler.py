"""Background work: acting on deadlines, sending notifications, and cleaning up after a crash."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

from tableside.dice import Source
from tableside.store.schema import IMPORTING
from tableside.tables.backlog import steps
from tableside.tables.commands.command import DrawnDice
from tableside.tables.errors import NotFound, Unavailable
from tableside.tables.notifications import digests, outbox
from tableside.tables.notifications.channel import Delivery, Message
from tableside.tables.notifications.delivery import CHANNELS, Sender, channel_of
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.locks import TableBusy
from tableside.tables.persistence.storage import Storage
from tableside.tables.waiting.expiry import enforce_deadlines

# Seconds between checks for due work.
TICK = 1.0
# The most tables whose deadlines are acted on at a time. A table that is stuck in a rule keeps its thread.
MAX_TABLES_AT_ONCE = 16
# Seconds to leave a table alone after its background work has crashed.
RETRY_AFTER_A_BUG = 600

_log = logging.getLogger("tableside")


class Scheduler:
    """Does the background work of the tables that are due. Several processes can run one on the same database."""

    def __init__(self, storage: Storage, dice: Source) -> None:
        self._storage = storage
        self._dice = dice
        self._threads = ThreadPoolExecutor(MAX_TABLES_AT_ONCE)
        self._at_work: dict[str, Future[list[Message] | None]] = {}

    async def run(self, sender: Sender, site: Callable[[], str]) -> None:
        """Act on deadlines and send due notifications at every tick, until cancelled.

        `site` returns the server's present base URL. Each message has a thread, so a hung mail server delays nothing
        but itself.
        """
        sending: list[threading.Thread] = []
        while True:
            await asyncio.sleep(TICK)
            sending = [thread for thread in sending if thread.is_alive()]
            under_way = Counter(thread.name for thread in sending)
            room = {one.service: one.at_once - under_way[one.service] for one in CHANNELS.values()}
            try:
                messages = await asyncio.to_thread(self.run_due, site(), room, TICK / 4)
            except Unavailable as error:
                _log.warning("Deadlines and notifications are waiting. %s", error)
                await asyncio.sleep(5)
                continue
            for message in messages:
                # A daemon, since stopping need not wait: a message that is not reported on is sent again.
                sending.append(
                    threading.Thread(None, self._send, channel_of(message).service, (sender, message), daemon=True)
                )
                sending[-1].start()

    def run_due(self, site: str, room: dict[str, int], timeout: float | None = None) -> list[Message]:
        """Act on every deadline that has passed, and return the due messages that each service has `room` for.

        The messages are leased but not sent, so deliver each and `report` the result. It also queues due digests,
        deletes abandoned imports and finishes stalled backlogs. `site` is the server's base URL, for links. If a table
        takes longer than `timeout` seconds, its work continues and a later call returns its messages.
        """
        messages = [one for id, work in list(self._at_work.items()) if work.done() for one in self._collect(id)]
        for id, revision in self._storage.due():
            if id not in self._at_work:
                taken = Counter(channel_of(message).service for message in messages)
                self._at_work[id] = self._start(id, revision, site, Counter(room) - taken)
                if wait([self._at_work[id]], timeout).done:
                    messages += self._collect(id)
        return messages

    def report(self, message: Message, delivery: Delivery) -> None:
        """Record the result of sending a message, so that it is dropped from the outbox or retried."""
        self._storage.write(message.table, lambda table: outbox.record_delivery(table, message, delivery))

    def _start(self, id: str, revision: int, site: str, room: Counter[str]) -> Future[list[Message] | None]:
        """Start acting on a table's deadlines and digests, and return a future of the messages that are due there.

        A backlog that has stalled is finished too. If `revision` marks an abandoned import or an unfinished deletion,
        the table is purged instead, and the future's result is None.
        """
        if revision <= IMPORTING:
            return self._threads.submit(self._storage.purge_table, id, revision)
        dice = DrawnDice(self._dice)

        def work(table: TableDraft) -> tuple[list[Message], bool]:
            enforce_deadlines(table, dice.for_attempt())
            digests.queue_due(table)
            backlog = table.meta.private.backlog
            if has_stalled := backlog.due() is not None and backlog.stalls_at <= table.now:
                backlog.abandon_imports()
                backlog.note_progress(table.now)
            return outbox.take_due(table, site, room.copy()), has_stalled

        def run() -> list[Message]:
            # A table that is busy stays due, and is tried at the next tick.
            messages, has_stalled = self._storage.write(id, work, wait=False)
            if has_stalled:
                steps.finish(self._storage, id)
            return messages

        return self._threads.submit(run)

    def _collect(self, id: str) -> list[Message]:
        """Forget a table's finished work, and return its messages, or none if the table was busy or gone.

        If the work crashed, log that and postpone the table. `Unavailable` is raised again.
        """
        try:
            return self._at_work.pop(id).result() or []
        except (NotFound, TableBusy):
            return []
        except Unavailable:
            raise
        except Exception:
            # One table's fault must not stop the clocks of the others.
            _log.exception("The deadlines of table %s could not be kept.", id)
            self._storage.postpone(id, RETRY_AFTER_A_BUG)
            return []

    def _send(self, sender: Sender, message: Message) -> None:
        """Deliver a message and record the result at its table. After a crash, the message is tried again later."""
        try:
            delivery = sender.deliver(message)
        except Exception:
            _log.exception("A notification from table %s could not be sent.", message.table)
            delivery = Delivery("later", "Tableside hit an error while sending. The details are in the host’s log.")
        with suppress(NotFound, Unavailable):
            self.report(message, delivery)
