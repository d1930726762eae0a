"""Every command and flag. Any setting of the server can also come from a TABLESIDE_ variable."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any


def parse(argv: list[str]) -> Namespace:
    """Read a command line. The result's `run` names the function to call, as `module:function`.

    For a mistake or `--help`, argparse prints its message and raises `SystemExit`.
    """
    # An expression or a list of faces may start with a minus sign, which argparse would take for a flag.
    if argv[:1] in (["roll"], ["odds"]):
        argv = [f" {word}" if re.match("-(?!h$|-[a-z]|-$)", word) else word for word in argv]
    return parser().parse_args(argv)


def parser() -> ArgumentParser:
    """Build the parser for every command."""
    top = ArgumentParser(prog="tableside", description="A game table that knows the rules.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: str, help: str, *, within: Any = commands, db: bool = False, json: bool = False
    ) -> ArgumentParser:
        one: ArgumentParser = within.add_parser(name, help=help, description=help, allow_abbrev=False)
        one.set_defaults(run=run)
        if db:
            _setting(
                one, "--db", "PATH_OR_URL", "a SQLite file or a postgresql:// address (default: in your data folder)"
            )
        if json:
            one.add_argument("--json", action="store_true", help="print JSON")
        return one

    _serve_options(command("serve", "serve:serve", "run the server", db=True))

    one = command("roll", "roll:roll", "roll dice", json=True)
    one.add_argument("expression", nargs="+", metavar="EXPR", help="such as 2d6+1")
    one.add_argument("--faces", metavar="3,4", help="use these faces instead of rolling")
    one = command("odds", "odds:odds", "show the odds of a roll", json=True)
    one.add_argument("expression", nargs="+", metavar="EXPR", help="such as 4d6kh3")
    one = command(
        "forecast", "forecast:forecast", "simulate a fight many times, and show who is likely to win", json=True
    )
    one.add_argument("file", metavar="FILE", help="a TOML file of heroes and enemies")
    one.add_argument(
        "--fights",
        type=_between(1, 1_000_000),
        default=2_000,
        metavar="N",
        help="how many fights to simulate (default: 2000)",
    )
    one.add_argument(
        "--seed", type=_between(-(2**63), 2**63 - 1), metavar="N", help="the same seed always gives the same result"
    )

    packs = commands.add_parser("pack", help="write and check content packs").add_subparsers(
        required=True, metavar="COMMAND"
    )
    command("check", "packs:check", "list every error in a pack", within=packs, json=True).add_argument(
        "file", metavar="FILE"
    )
    command("new", "packs:new", "print a pack to start from", within=packs).add_argument("game", metavar="GAME")
    command("schema", "packs:schema", "print a JSON Schema for editors", within=packs).add_argument(
        "game", metavar="GAME"
    )

    one = command("tables", "admin:tables", "list the tables, or recover a GM's link", db=True, json=True)
    one.add_argument("--recover", metavar="ID", help="replace this table's GM link, and print the new one")
    _public_url(one)
    one = command("export", "admin:export", "export one table to a file", db=True)
    one.add_argument("id", metavar="ID")
    one.add_argument("-o", "--output", metavar="FILE", required=True)
    one = command("import", "admin:import_", "import a table from an exported file", db=True, json=True)
    one.add_argument("file", metavar="FILE")
    _public_url(one)
    one = command("backup", "admin:backup", "back up the whole database; safe while the server runs", db=True)
    one.add_argument("file", metavar="FILE")
    command("restore", "admin:restore_", "restore a backup into a new database", db=True).add_argument(
        "file", metavar="FILE"
    )
    return top


def _serve_options(serve: ArgumentParser) -> None:
    """Add the options of `tableside serve`, each of which can also come from the environment."""
    _switch(serve, "--open", "open Tableside in your browser, signed in as the host", action=BooleanOptionalAction)
    _setting(serve, "--share", "SERVICE", "share over the internet, with cloudflare or tailscale")
    _setting(serve, "--host", "H", "the address to listen on; 0.0.0.0 lets in your network", "127.0.0.1")
    _setting(serve, "--port", "P", "the port to listen on; 0 picks a free port", "8000", _between(0, 65_535))
    _setting(serve, "--workers", "N", "the number of server processes", "1", _between(1, 64))
    _public_url(serve)
    _setting(serve, "--trusted-proxies", "LIST", "proxies whose X-Forwarded headers are trusted, separated by commas")
    _setting(
        serve,
        "--password",
        "TEXT",
        "the host's password, for the host's page and for creating tables (default: generated)",
    )
    _switch(serve, "--allow-anyone", "let anyone who can reach the server create tables, with no password")
    _setting(serve, "--smtp", "URL", "a mail server, as smtp://user:password@host:587")
    _setting(serve, "--mail-from", "ADDRESS", "the From address of notification emails")
    _setting(serve, "--discord-token", "TOKEN", "the token of a Discord bot, so that tables can be played in Discord")
    _setting(serve, "--push-hosts", "NAMES", "push services to allow besides the known ones, separated by commas")
    _setting(serve, "--commands-per-second", "N", "the rate limit on commands, for each seat", "20", _between(1, 10**6))
    _setting(
        serve, "--tables-per-hour", "N", "the rate limit on new tables, for each IP address", "30", _between(1, 10**6)
    )
    _setting(
        serve,
        "--picture-quota",
        "MB",
        "megabytes of pictures for each table; 0 turns pictures off",
        "500",
        _between(0, 10**6),
    )
    _switch(serve, "--no-rate-limit", "turn the rate limits off")


def _public_url(command: ArgumentParser) -> None:
    """Add the `--public-url` option to a command."""
    _setting(command, "--public-url", "URL", "the address that players use, which links will start with")


def _setting(
    command: ArgumentParser, flag: str, metavar: str, help: str, default: str = "", kind: Callable[[str], Any] = str
) -> None:
    """Add an option whose default can come from its TABLESIDE_ environment variable."""
    variable = _variable(flag)
    help += (f" (default: {default})" if default else "") + f" [{variable}]"
    command.add_argument(flag, metavar=metavar, type=kind, default=os.environ.get(variable) or default, help=help)


def _switch(command: ArgumentParser, flag: str, help: str, action: Any = "store_true") -> None:
    """Add an on/off flag that its TABLESIDE_ environment variable can also turn on."""
    is_on = os.environ.get(_variable(flag), "").lower() in ("1", "true", "yes", "on")
    command.add_argument(flag, action=action, default=is_on, help=f"{help} [{_variable(flag)}]")


def _variable(flag: str) -> str:
    """Return the name of a flag's environment variable, such as TABLESIDE_PUBLIC_URL for `--public-url`."""
    return "TABLESIDE" + flag[1:].upper().replace("-", "_")


def _between(least: int, most: int) -> Callable[[str], int]:
    """Return an argparse type that accepts a whole number from `least` to `most`."""

    def read(text: str) -> int:
        if not (re.fullmatch("[-+]?[0-9]{1,20}", text.strip()) and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return read
