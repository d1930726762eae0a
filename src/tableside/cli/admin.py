"""The host's commands on a database: `tables`, `export`, `import`, `backup` and `restore`."""

import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from tableside.cli.output import print_json, progress_bar
from tableside.engine.errors import Refusal
from tableside.tables import GZIP_MARK, Tables, back_up, default_database, must_exist, restore


def _database(options: Namespace) -> str | Path:
    """Return the database that `--db` names, or else the default one."""
    database: str | Path = options.db or default_database()
    return database


def _link(options: Namespace, id: str, token: str) -> str:
    """Return the link that enters a table with a token.

    Without `--public-url`, it uses the server's default local address, and prints a warning to stderr.
    """
    if not options.public_url:
        print(
            "This link uses the default address. If your server has another, give it with --public-url.",
            file=sys.stderr,
        )
    return f"{(options.public_url or 'http://127.0.0.1:8000').rstrip('/')}/t/{id}/enter#{token}"


def tables(options: Namespace) -> None:
    """List the tables, or with `--recover`, replace the link of one table's GM and print the new one."""
    with closing(Tables(must_exist(_database(options)))) as service:
        if options.recover:
            token = service.recover(options.recover)
            if options.json:
                print_json({"id": options.recover, "token": token})
            else:
                print(f"The GM's new link: {_link(options, options.recover, token)}")
            return
        found = service.summaries()
    if options.json:
        print_json({"tables": found})
        return
    print(f"{'id':<12}  {'game':<10}  seats  entries  last played  name")
    for one in found:
        # A name is a player's text, and must not drive the host's terminal.
        name = "".join(mark if mark.isprintable() else "?" for mark in one.name)
        if one.archived:
            name += " (archived)"
        print(f"{one.id:<12}  {one.game:<10}  {one.seats:>5}  {one.entries:>7}  {one.last_played:%Y-%m-%d}   {name}")


def _is_an_export(file: Path) -> bool:
    """Whether a file is empty or starts as gzip does, and so may be overwritten as an earlier export."""
    with file.open("rb") as existing:
        return existing.read(2) in (b"", GZIP_MARK)


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    """Yield a temporary file that only its owner can read. It replaces `file` once it is complete and on disk."""
    descriptor, name = tempfile.mkstemp(".part", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as output:
            yield output
            output.flush()
            os.fsync(descriptor)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)


def export(options: Namespace) -> None:
    """Write one table to a file. Only an earlier export is overwritten, and only by a whole one."""
    file = Path(options.output)
    if file.exists() and not (file.is_file() and _is_an_export(file)):
        raise Refusal(f"{file} already exists, and is not an earlier export. Choose another name.")
    with closing(Tables(must_exist(_database(options)))) as service:
        try:
            with _replacing(file) as output, progress_bar("Exporting") as progress:
                service.export(options.id, output, progress)
        except OSError as error:
            raise Refusal(f"Cannot write {file}: {error.strerror}. Nothing was exported.") from None
    print(f"Exported to {file}", file=sys.stderr)


def import_(options: Namespace) -> None:
    """Add a table from a file, and print its GM's link.

    It has no limit on its total size or its pictures. The database is created if it does not exist.
    """
    with (
        Path(options.file).open("rb") as file,
        closing(Tables(_database(options))) as service,
        progress_bar("Importing") as progress,
    ):
        # The quota is for what others upload. The host needs none.
        service.image_quota = sys.maxsize
        created = service.import_table(file, progress)
    if options.json:
        print_json(created)
    else:
        print(f"Imported as {created.id}. The GM's link: {_link(options, created.id, created.token)}")
        print("For the players' links, the GM chooses “New links for all players” in the table's settings.")


def backup(options: Namespace) -> None:
    """Copy the whole database to a new file."""
    back_up(_database(options), Path(options.file))
    print(f"Backed up to {options.file}")


def restore_(options: Namespace) -> None:
    """Fill a new database from a backup."""
    restore(Path(options.file), _database(options))
    print(f"Restored from {options.file}")
