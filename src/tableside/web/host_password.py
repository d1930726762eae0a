"""The host's password, which the server makes for itself unless the host has chosen one."""

import hmac
import secrets
from pathlib import Path

from tableside.engine.errors import Refusal
from tableside.private_files import write_private_file
from tableside.web.settings import Settings

COOKIE = "host"


def of(settings: Settings) -> str:
    """Return the password that the host chose, or else the generated one, which is created and saved if need be.

    Raises `Refusal` if its file cannot be read or written.
    """
    return settings.password or read_or_create(settings.file("password"))


def cookie_value(password: str) -> str:
    """Return what a signed-in browser holds in place of the password. A new password signs every browser out."""
    return hmac.new(password.encode(errors="replace"), b"signed in as the host", "sha256").hexdigest()


def read_or_create(file: Path) -> str:
    """Return the password in a file. If there is none, write a new one that only the file's owner can read.

    Raises `Refusal` if the file cannot be read or written.
    """
    try:
        if file.exists() and (password := file.read_text(encoding="utf-8-sig").strip()):
            return password
        password = secrets.token_urlsafe(12)
        write_private_file(file, f"{password}\n")
    except UnicodeError:
        raise Refusal(f"{file} is not text in UTF-8. Delete it to get a new password.") from None
    except OSError as error:
        raise Refusal(f"Cannot keep a password in {file}: {error.strerror}. Choose one with --password.") from None
    return password
