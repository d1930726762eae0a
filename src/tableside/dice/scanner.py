"""Reading an expression's text, a piece at a time."""

import re
from typing import NoReturn

from tableside.dice.errors import DiceError
from tableside.dice.tree import MAX_NUMBER

# One character for one, so that positions in the tidied text hold in what was typed.
TIDY = str.maketrans(
    dict.fromkeys("−‐‑‒–—―﹣－", "-")
    | dict.fromkeys("\t\n\r\u00a0\u2009\u202f\u3000", " ")
    | {"×": "*", "÷": "/", "＋": "+"}
    | {letter: letter.lower() for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
)
_DIGITS = re.compile("[0-9]+")


class Scanner:
    """A place in an expression, moving left to right."""

    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.text = typed.translate(TIDY)
        self.at = 0

    def peek(self) -> str:
        """Return the next character without moving, or "" at the end. It is tidied, so "D" gives "d"."""
        return self.text[self.at : self.at + 1]

    def peek_past_spaces(self) -> str:
        """Skip any spaces, and return the next character without moving past it."""
        while self.text.startswith(" ", self.at):
            self.at += 1
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """If `pattern` matches the tidied, lower-case text here, move past it and return the match, or else None."""
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def number(self) -> int | None:
        """If digits come next, move past them and return their number. Otherwise return None.

        It reads no sign, and raises `DiceError` for a number past the limit.
        """
        found = self.take(_DIGITS)
        if not found:
            return None
        value = int(found[0])
        if value > MAX_NUMBER:
            self.refuse("That number is too large: the limit is 15 digits.", found.start())
        return value

    def refuse(self, reason: str, position: int | None = None) -> NoReturn:
        """Raise `DiceError`, pointing at a position or else at the present one."""
        raise DiceError(reason, self.typed, self.at if position is None else position)
