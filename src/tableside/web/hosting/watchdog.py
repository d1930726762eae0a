"""A script that runs the program named in its arguments, and kills it when standard input closes.

The server holds the other end of that pipe. So however the server ends, even in a crash, no tunnel outlives it.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

CANNOT_BE_RUN = "cannot be run"


def main(command: list[str]) -> None:
    """Run a program until it ends or standard input closes, and then kill it, its descendants and this process.

    This never returns, so call it only in a process of its own. The program's output goes to this script's own.
    """
    kill_group = _start_group()
    try:
        program = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    except OSError as error:
        sys.exit(f"{command[0]} {CANNOT_BE_RUN}: {error.strerror}.")

    def wait_for_program() -> None:
        program.wait()
        kill_group()

    threading.Thread(target=wait_for_program, daemon=True).start()
    sys.stdin.read()
    kill_group()


def _start_group() -> Callable[[], object]:
    """Put this process in a new group, and return a function that kills it with all its descendants.

    Killing only the program is not enough, since what is on `PATH` is often a wrapper around the real one.
    """
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        if not kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess())):
            raise ctypes.WinError()
        # Ctrl-C is for the server, which then closes the pipe. The program inherits this.
        kernel.SetConsoleCtrlHandler(None, True)
        return lambda: kernel.TerminateJobObject(job, 1)
    os.setsid()
    return lambda: os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
