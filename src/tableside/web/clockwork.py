"""The work that no request starts: deadlines, and sending notices."""

import asyncio
import logging
import threading
from contextlib import suppress

from tableside.tables.couriers import Courier
from tableside.tables.errors import NotFound, Unavailable
from tableside.tables.outbox import Parcel
from tableside.tables.service import Tables

TICK = 1.0
# Sent at once on each channel. The rest wait in the stored outbox.
AT_ONCE = 8

_log = logging.getLogger("tableside")


async def keep_time(tables: Tables, courier: Courier, site: str) -> None:
    """Each parcel has a thread, so a hung mail server delays no deadline, no command and no other channel."""
    sending: list[threading.Thread] = []
    while True:
        await asyncio.sleep(TICK)
        sending = [thread for thread in sending if thread.is_alive()]
        room = {name: AT_ONCE - sum(thread.name == name for thread in sending) for name in ("Discord", "Email")}
        try:
            parcels = await asyncio.to_thread(tables.keep_time, site, room)
        except Unavailable as error:
            _log.warning("Deadlines and notices are waiting. %s", error)
            await asyncio.sleep(5)
            continue
        for parcel in parcels:
            # A daemon, since stopping need not wait: an unreported parcel is sent again.
            sending.append(threading.Thread(None, _send, parcel.letter.service, (tables, courier, parcel), daemon=True))
            sending[-1].start()


def _send(tables: Tables, courier: Courier, parcel: Parcel) -> None:
    with suppress(NotFound, Unavailable):
        tables.report(parcel, courier.deliver(parcel))
