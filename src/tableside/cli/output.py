"""What the commands share for reading arguments and printing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tableside.engine.encoding import to_json


def print_json(thing: object) -> None:
    """Print something as one line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(to_json(thing) + b"\n")


def as_typed(words: list[str]) -> str:
    """Join and strip command-line words to make one expression. Any byte that is not valid text becomes "?"."""
    return " ".join(words).strip().encode(errors="replace").decode()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function to report progress to. It draws a bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
