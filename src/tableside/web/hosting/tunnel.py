"""Running a service's program, so that it forwards visitors from the internet to this server."""

import asyncio
import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal

from litestar.types import ASGIApp

from tableside.web.hosting import addresses, watchdog
from tableside.web.hosting.listeners import Listener
from tableside.web.hosting.services import Service

# In seconds: how long a program has to connect, and the first and the longest pause before it is started again.
CONNECT_WITHIN = 60.0
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0

Status = Literal["connecting", "needs consent", "connected", "retrying", "failed"]


class Tunnel:
    """Shares the app through one service, from when it is created until it is closed or has failed.

    The program forwards to a port of its own, so its visitors are never taken for someone at this computer. It is
    started again whenever it ends, if it has connected once or `keeps_trying` is set. `address` is the address from an
    earlier run, if the service keeps it. `on_change` is called after each change of `status`.
    """

    def __init__(
        self,
        service: Service,
        app: ASGIApp,
        on_change: Callable[["Tunnel"], None],
        *,
        keeps_trying: bool = False,
        address: str = "",
    ) -> None:
        self.service = service
        self.status: Status = "connecting"
        self.address = address
        self.consent_link = ""
        self.problem = ""
        # The last lines that the program printed.
        self.output = deque[str](maxlen=8)
        self._on_change = on_change
        self._keeps_trying = keeps_trying
        self._listener = Listener(app, "127.0.0.1", behind_tunnel=True)
        self._task = asyncio.create_task(self._keep_running())

    async def close(self) -> None:
        """Stop the program, and then disconnect its visitors."""
        self._task.cancel()
        await asyncio.wait([self._task])
        await self._listener.close()

    def _set_status(self, status: Status) -> None:
        """Store the status and call `on_change`, unless it is the same as before."""
        if status != self.status:
            self.status = status
            self._on_change(self)

    async def _keep_running(self) -> None:
        """Run the program again each time that it ends, with longer pauses while it keeps failing.

        If it has never connected and `keeps_trying` was not set, it runs only once, and the status becomes "failed".
        After each run, `problem` says what went wrong.
        """
        clock, pause = asyncio.get_running_loop().time, FIRST_PAUSE
        while True:
            started = clock()
            self.problem = await self._run_once()
            if not self.service.keeps_address:
                self.address = ""
            self._set_status("retrying" if self._keeps_trying else "failed")
            if not self._keeps_trying:
                return
            if clock() - started > CONNECT_WITHIN + LONGEST_PAUSE:
                pause = FIRST_PAUSE
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _run_once(self) -> str:
        """Run the program until it ends or is of no more use, and return a message that says what to do."""
        service = self.service
        self.output.clear()
        self.consent_link = ""
        if not (program := service.find_program()):
            return service.how_to_install
        command = [program, *service.arguments, addresses.url("127.0.0.1", self._listener.port)]
        try:
            async with _running(command, service.environment) as output:
                with suppress(TimeoutError):
                    await self._follow(output)
        except OSError as error:
            self.output.append(str(error))
        what = "lost its connection" if self.status == "connected" else "could not connect"
        return f"{service.name} {what}. {service.advice_for(' '.join(self.output))}"

    async def _follow(self, output: asyncio.StreamReader) -> None:
        """Read the program's output until it ends or loses its tunnel, and update the status, address and consent link.

        Raises `TimeoutError` unless it connects or asks for consent within `CONNECT_WITHIN` seconds.
        """
        service, address = self.service, ""
        async with asyncio.timeout(CONNECT_WITHIN) as deadline:
            async for line in _lines(output):
                self.output.append(line)
                if self.status == "connected":
                    if service.lost_pattern and re.search(service.lost_pattern, line):
                        return
                elif found := re.search(service.address_pattern, line):
                    address = found[1]
                elif address and re.search(service.connected_pattern, line):
                    deadline.reschedule(None)
                    self.address, self.consent_link, self.problem, self._keeps_trying = address, "", "", True
                    self._set_status("connected")
                elif service.consent_pattern and (found := re.search(service.consent_pattern, line)):
                    deadline.reschedule(None)
                    self.consent_link = found[1]
                    self._set_status("needs consent")


async def _lines(output: asyncio.StreamReader) -> AsyncIterator[str]:
    """Yield each line of a program's output that is not blank."""
    while not output.at_eof():
        # The reader drops a line that is too long for its buffer.
        with suppress(ValueError):
            if line := (await output.readline()).decode(errors="replace").strip():
                yield line


@asynccontextmanager
async def _running(command: list[str], environment: dict[str, str]) -> AsyncIterator[asyncio.StreamReader]:
    """Run a program under the watchdog, and yield its output. The program has ended by the time this exits."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", watchdog.__file__, *command),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | environment,
    )
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        yield process.stdout
    finally:
        process.stdin.close()
        await process.stdout.read()
        await process.wait()
