"""The `tableside` command. Each subcommand imports what it needs only when it runs."""

import os
import sys
from importlib import import_module

from tableside.cli.arguments import parse
from tableside.cli.encoding import print_in_any_encoding


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status.

    A user's mistake or a system error prints one message and returns 2. Ctrl-C returns 130, and a closed pipe returns
    1. Any other exception is a bug, and is raised. A command line that cannot be parsed, or `--help`, raises
    `SystemExit`.
    """
    print_in_any_encoding()
    options = parse(sys.argv[1:] if argv is None else argv)
    module, function = options.run.split(":")
    try:
        getattr(import_module(f"tableside.cli.{module}"), function)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        print(message, file=sys.stderr)
        return 2
    return 0


def _explain(error: Exception) -> str | None:
    """Return the message to print for an expected error, or None if it is a bug."""
    from tableside.dice import DiceError

    if isinstance(error, DiceError):
        place = f"\n  {error.expression}\n  {' ' * error.position}^" if error.position is not None else ""
        return error.reason + place.replace("\t", " ")
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."

    from tableside.engine.errors import NewerFormat, Refusal

    if isinstance(error, Refusal | NewerFormat):
        return str(error)

    from tableside.tables import Unavailable

    return str(error) if isinstance(error, Unavailable) else None
