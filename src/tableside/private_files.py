"""Writing the secrets that are kept beside the database, and so are in no backup."""

import os
from pathlib import Path


def write_private_file(file: Path, text: str) -> None:
    """Write text to a file, and create it and its folder if need be. Only its owner can read a new file.

    Raises `OSError`.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        output.write(text)
