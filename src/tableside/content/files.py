"""From the bytes that an editor saved to plain data."""

import re
from pathlib import Path
from typing import Any

import webencodings

from tableside.content import toml
from tableside.engine.errors import Refusal

MAX_BYTES = 1_000_000
# A Datasworn file holds a whole game, so a form's file can be larger than a pack.
MOST_FILE_CHARACTERS = 2_000_000
MAX_FAULTS = 200

SAVE_AS_UTF_8 = "Save it as plain text, in UTF-8. In most editors, choose Save As and set the encoding to UTF-8."
# Line ends that were converted twice have gained a return. Returns alone each end a line.
_LINE_END = re.compile("\r{0,3}\n|\r")
_OPENING_FENCE = re.compile(r"\s*```\w* *\r?\n")


class BadFile(Refusal):
    """A file is invalid. The message lists every fault, with its place in the file."""

    def __init__(self, name: str, faults: list[str]) -> None:
        """Build the message, with a line for each of the first `MAX_FAULTS` faults, each after the file's `name`.

        Those lines are kept in `faults`, and all the faults as they were given are kept in `causes`.
        """
        self.name, self.causes = name, faults
        shown = faults[:MAX_FAULTS] + (
            ["there are more errors, which are not shown."] if len(faults) > MAX_FAULTS else []
        )
        self.faults = [f"{name}: {fault}" for fault in shown]
        super().__init__("\n".join(self.faults), "text")


def read_file(path: Path) -> str:
    """Return a file's text. Raises `BadFile` if it is too large or is not text, and `OSError` if it cannot be read."""
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1), str(path))


def decode(data: bytes, name: str, most: int = MAX_BYTES) -> str:
    """Decode UTF-8, or UTF-16 with a byte-order mark, and normalize the newlines.

    Raises `BadFile` for the file `name` if it is over `most` bytes, is in another encoding, or has a NUL in it.
    """
    if len(data) > most:
        raise BadFile(name, [f"a file of this kind can be at most {most // 1_000_000} MB."])
    try:
        text, _ = webencodings.decode(data, "utf-8", "strict")
    except UnicodeDecodeError as error:
        raise _not_unicode(name, error.object[: error.start].decode(error.encoding)) from None
    if "\0" in text:
        raise _not_unicode(name, text.partition("\0")[0])
    return _LINE_END.sub("\n", text)


def _not_unicode(name: str, before_fault: str) -> BadFile:
    """Return the error for a file that is not UTF-8.

    `before_fault` is the readable text, which gives the line's number.
    """
    line = len(_LINE_END.findall(before_fault)) + 1
    return BadFile(name, [f"this is not a text file in UTF-8: line {line} cannot be read. {SAVE_AS_UTF_8}"])


def without_code_fence(text: str) -> str:
    """Remove the Markdown code fence that a chat or forum put around a pasted file. Line numbers do not change."""
    text = text.removeprefix("\ufeff")
    fence = _OPENING_FENCE.match(text)
    if fence is None or not text.rstrip().endswith("```"):
        return text
    return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")


def read_toml(text: str, name: str) -> dict[str, Any]:
    """Parse TOML, forgiving common typing slips. Raises `BadFile` for the file `name`.

    A Markdown code fence around the text is ignored.
    """
    try:
        return toml.parse(without_code_fence(text))
    except ValueError as error:
        raise BadFile(name, [str(error)]) from None
