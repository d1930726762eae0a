"""The password that a server makes for itself when other computers can reach it and the host has chosen none."""

import os
import secrets
from pathlib import Path

from tableside.engine.errors import Refusal
from tableside.tables import default_database


def password_file(database: Path | None) -> Path:
    """Return the password file's path: beside a SQLite file, or in the user's data folder for any other database."""
    return database.with_name(f"{database.name}.password") if database else default_database().with_name("password")


def read_or_create(file: Path) -> str:
    """Return the password in a file. If there is none, write a new one that only the file's owner can read."""
    try:
        if file.exists() and (password := file.read_text(encoding="utf-8-sig").strip()):
            return password
        password = secrets.token_urlsafe(12)
        file.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as output:
            output.write(f"{password}\n")
    except UnicodeError:
        raise Refusal(f"{file} is not text in UTF-8. Delete it to get a new password.") from None
    except OSError as error:
        raise Refusal(f"Cannot keep a password in {file}: {error.strerror}. Choose one with --password.") from None
    return password
