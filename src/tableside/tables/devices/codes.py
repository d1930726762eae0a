"""The short codes that people type to link a device."""

import re
import secrets

from tableside.engine.errors import Refusal

# These need no second keyboard on a phone, look like no digit, and spell no word (RFC 8628, section 6.1).
LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
LENGTH = 9


def new_code() -> str:
    """Return a random code, such as "WDJ-BMJ-HTK"."""
    return _grouped("".join(secrets.choice(LETTERS) for _ in range(LENGTH)))


def read_code(typed: str) -> str:
    """Return a typed code as `new_code` wrote it. Case, spaces and punctuation do not matter. Raises `Refusal`."""
    letters = re.sub(r"[\W_]", "", typed).upper()
    if not re.fullmatch(f"[{LETTERS}]{{{LENGTH}}}", letters):
        raise Refusal(f"That is not a code. A code has {LENGTH} letters and no vowels, such as WDJ-BMJ-HTK.", "code")
    return _grouped(letters)


def _grouped(letters: str) -> str:
    """Put a hyphen between each three letters, as in "WDJ-BMJ-HTK"."""
    return "-".join(re.findall("...", letters))
