"""Opening Tableside in the host's browser."""

import os
import socket
import sys
import threading
import time
import webbrowser


def open_link(link: str) -> None:
    """Open a link in the browser. With no desktop, do nothing, since a text browser would take over the terminal."""
    if sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(link)


def open_when_ready(link: str, host: str, port: int) -> None:
    """Open a link as soon as the server accepts connections. This returns at once."""

    def wait_and_open() -> None:
        while not _is_listening(host, port):
            time.sleep(0.1)
        open_link(link)

    threading.Thread(target=wait_and_open, daemon=True).start()


def _is_listening(host: str, port: int) -> bool:
    """Whether a TCP connection to this host and port succeeds within a second."""
    try:
        with socket.create_connection((host, port), timeout=1):
            return True
    except OSError:
        return False
