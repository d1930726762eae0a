"""Reading an upload in a process of its own, so that no file can hold the server's GIL, or take its memory.

The process gets the upload on stdin and a `_Request` as its argument. It writes one `_Report` on each line.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tableside.engine.errors import Refusal
from tableside.imaging.limits import limit_this_process
from tableside.importers.found import Found, Note, OldPost, OldThread, Omissions
from tableside.importers.options import Options, Progress, Unclear
from tableside.importers.upload import Upload
from tableside.render import markdown

SECONDS = 600
MEMORY = 2**30
# Decoding a report holds the server's GIL, so each is kept short.
_THINGS_IN_A_REPORT = 200
# Python's exit status after an exception. The worker catches all that a file can cause, so this means a bug.
_UNCAUGHT_EXCEPTION = 1
_TOO_MUCH = "That upload needs too much time or memory to read. Import it in several parts."


class _Request(Struct):
    name: str
    options: Options
    with_html: bool


class _Refused(Struct):
    message: str
    field: str | None = None
    rule: str | None = None
    # Only for a question.
    choices: dict[str, str] = {}


class _Report(Struct, omit_defaults=True):
    """One line of the worker's output. `posts` belong to the latest thread, and `left_out` comes last."""

    progress: tuple[str, int, int] | None = None
    refused: _Refused | None = None
    notes: list[Note] = []
    thread: OldThread | None = None
    posts: list[OldPost] = []
    left_out: Omissions | None = None


def read_here(upload: Upload, options: Options, progress: Progress, *, with_html: bool) -> Found:
    """Return what `reading.read` finds in an upload, or raise its `Refusal`. `with_html` also renders each post."""
    gathered = _Gathered(progress)
    _read(upload, options, with_html, gathered.add)
    return gathered.found


def read_apart(upload: Upload, options: Options, progress: Progress, *, with_html: bool) -> Found:
    """Do what `read_here` does in another process, and wait for it. The upload must be a file on disk.

    It also raises `Refusal` if that takes too much time or memory.
    """
    gathered, decoder = _Gathered(progress), msgspec.json.Decoder(_Report)
    request = msgspec.json.encode(_Request(upload.name, options, with_html)).hex()
    command = [sys.executable, "-P", "-m", "tableside.importers.worker", request]
    with _lent(upload.file), subprocess.Popen(command, stdin=upload.file, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        # On Windows, a process that is killed has the same exit status as one that met a bug.
        timer, deadline = threading.Timer(SECONDS, process.kill), time.monotonic() + SECONDS
        timer.daemon = True
        timer.start()
        try:
            for line in (line for line in process.stdout if line.endswith(b"\n")):
                gathered.add(decoder.decode(line))
            if gathered.is_whole:
                return gathered.found
            is_bug = process.wait() == _UNCAUGHT_EXCEPTION and time.monotonic() < deadline
        finally:
            timer.cancel()
            process.kill()
    raise RuntimeError("An import's worker failed.") if is_bug else Refusal(_TOO_MUCH, rule="Limits")


@contextmanager
def _lent(file: IO[bytes]) -> Iterator[None]:
    """Let another process read a file, and then put its position back to where this process's buffer expects it."""
    file.flush()
    position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
    try:
        yield
    finally:
        os.lseek(file.fileno(), position, os.SEEK_SET)


class _Gathered:
    """Puts reports together again."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.found = Found()
        self.is_whole = False

    def add(self, report: _Report) -> None:
        """Take the next report. Raises its `Refusal`, if it has one."""
        if refused := report.refused:
            if refused.field and refused.choices:
                raise Unclear(refused.message, refused.field, refused.choices)
            raise Refusal(refused.message, refused.field, refused.rule)
        if report.progress:
            self._progress(*report.progress)
        self.found.notes += report.notes
        if report.thread:
            self.found.threads.append(report.thread)
        if report.posts:
            self.found.threads[-1].posts += report.posts
        if report.left_out:
            self.found.left_out, self.is_whole = report.left_out, True


def _read(upload: Upload, options: Options, with_html: bool, send: Callable[[_Report], None]) -> None:
    """Read an upload, and send what is found. Posts are dropped as they are sent, so that only one process has each."""
    # The readers' libraries would slow the start of every program.
    from tableside.importers.reading import read

    found = read(upload, options, lambda *now: send(_Report(progress=now)))
    for at in range(0, len(found.notes), _THINGS_IN_A_REPORT):
        send(_Report(notes=found.notes[at : at + _THINGS_IN_A_REPORT]))
    done, total = 0, sum(len(thread.posts) for thread in found.threads)
    for thread in found.threads:
        send(_Report(thread=replace(thread, posts=[])))
        while posts := thread.posts[:_THINGS_IN_A_REPORT]:
            del thread.posts[:_THINGS_IN_A_REPORT]
            for post in posts if with_html else ():
                post.html = markdown.to_html_as_typed(post.text)
            send(_Report(progress=("Reading the posts", done := done + len(posts), total), posts=posts))
    send(_Report(left_out=found.left_out))


def _send(report: _Report) -> None:
    """Write a report to stdout as one line of JSON, and flush it."""
    sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
    sys.stdout.flush()


def _main() -> None:
    """Read the upload on stdin under a memory limit, and write the reports to stdout. A refusal is a report too."""
    limit_this_process(MEMORY)
    request = msgspec.json.decode(bytes.fromhex(sys.argv[1]), type=_Request)
    try:
        _read(Upload(sys.stdin.buffer, request.name), request.options, request.with_html, _send)
    except Unclear as unclear:
        _send(_Report(refused=_Refused(unclear.question, unclear.field, choices=unclear.choices)))
    except Refusal as refusal:
        _send(_Report(refused=_Refused(refusal.message, refusal.field, refusal.rule)))
    except MemoryError:
        _send(_Report(refused=_Refused(_TOO_MUCH, rule="Limits")))


if __name__ == "__main__":
    try:
        _main()
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(2)
