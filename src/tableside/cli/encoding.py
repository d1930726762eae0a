"""Printing to a terminal or a pipe whose encoding lacks some of our characters."""

import codecs
import io
import sys

_HANDLER = "tableside"
_IN_ASCII = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-"}
    | {"−": "-", "×": "x", "±": "+/-", "≤": "<=", "≥": ">=", "→": "->", "█": "#"}
)


def print_in_any_encoding() -> None:
    """Make stdout and stderr fall back to ASCII, or to an escape, for any character that their encoding lacks."""
    codecs.register_error(_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Return ASCII to print in place of characters that cannot be encoded, and the position to go on from.

    It is a codec error handler. A character with no ASCII lookalike becomes a backslash escape.
    """
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return lacking.translate(_IN_ASCII).encode("ascii", "backslashreplace").decode(), error.end
