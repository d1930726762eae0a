"""From TOML as people type it to plain data."""

import re
import tomllib
from itertools import pairwise
from typing import Any

# One that is never closed runs to the end of its line or its file, so that no search goes over the same text twice.
_STRING_OR_COMMENT = "|".join(
    [
        r'"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)',
        r"'{3}.*?(?:'{3,5}|\Z)",
        r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?',
        r"'[^'\n]*'?",
        r"#[^\n]*",
    ]
)
# A closing mark can also be an apostrophe, or close a quotation within. The one that counts ends a key or a value.
_ENDS_HERE = r"(?=[^\S\n]*(?:[,\]}#=\n]|\Z))"
# Strings and comments are matched first, so that only what lies outside them is mended.
_TYPOGRAPHY = re.compile(
    "|".join(
        [
            f"(?P<keep>{_STRING_OR_COMMENT})",
            r'“(?P<curly>[^"“”\n]*)”',
            r"[“”„]{3}(?P<lines>.*?(?:[“”]{3}|\Z))",
            rf'[“”„«»](?P<double>[^\n]*?)[“”«»"]{_ENDS_HERE}',
            rf"[‘’‚‹›](?P<single>[^‘‚\n]*?)[‘’‹›']{_ENDS_HERE}",
            r"(?P<unclosed>[“”„«»‘’‚‹›][^\n]*)",
            "(?P<minus>[−–])(?=[0-9])",
            "(?P<space>[\u00a0\u202f])",
            r"(?P<truth>\b(?i:true|false)\b)",
        ]
    ),
    re.DOTALL,
)
_ESCAPE_OR_QUOTE = re.compile(r'(\\.)|"')
_NOT_SYNTAX = re.compile(_STRING_OR_COMMENT, re.DOTALL)
_PLACE = re.compile(r" \(at line (\d+), column \d+\)\Z")

# tomllib's memory grows with the square of a key's parts, and by about 1 KB for each part. No sound file of 1 MB comes
# near either limit.
_DEEP_KEY = re.compile(r"(?:\.[ \t]*[\w-]+[ \t]*){10}")
_MOST_DOTS = 100_000
# Python will not write such a number out, even in a message.
_LONG_WORD = re.compile(r"\b\w{3000}")
# By how tomllib's messages start. The first that fits is taken.
_CAUSES: dict[str | tuple[str, ...], str] = {
    "Invalid value": "A value is missing, or is text with no quotation marks",
    "Expected '=' after": "A key needs an = and a value after it",
    "Expected newline": "There is extra text at the end of the line",
    "Expected ']": "A heading is missing its closing brackets",
    "Unclosed array": "A list is missing a comma or its closing ]",
    "Unclosed inline table": "A group in { } is missing a comma or its closing }",
    ("Unterminated string", "Illegal character '\\n'", "Found invalid character '\\n'", "Expected \"'"): (
        "A quotation mark is never closed"
    ),
    ("Illegal character", "Found invalid character"): "The text contains a control character",
    ("Unescaped", "Invalid hex", "Escaped character"): "A backslash in text must be written twice",
    ("Cannot", "Duplicate"): "A key or a heading is repeated",
    ("Invalid statement", "Invalid initial character"): "A key or a heading is needed here",
    "Invalid date": "There is no such date",
}


def parse(text: str) -> dict[str, Any]:
    """Parse TOML, forgiving a word processor's quotation marks and minus signs. Raises `ValueError` with the cause."""
    mended = fix_typography(text)
    _check_size(mended)
    try:
        return tomllib.loads(mended)
    except RecursionError:
        raise ValueError("it is nested too deeply.") from None
    except ValueError as error:
        raise ValueError(f"this is not valid TOML. {_with_line(str(error), text)}") from None


def fix_typography(text: str) -> str:
    """Replace a word processor's quotes, dashes and spaces with TOML's own, and put True and False in lower case.

    Strings and comments are left alone.
    """
    return _TYPOGRAPHY.sub(_replacement, text)


def comments(text: str) -> list[str]:
    """Return the comments in some TOML, each with its #."""
    return [found.rstrip() for found in _NOT_SYNTAX.findall(text) if found.startswith("#")]


def sections(text: str) -> list[str]:
    """Split valid TOML before each top-level heading, such as `[[gear]]`, and the comments just above it.

    The first part is what comes before any heading. A heading such as `[[moves.results]]` starts no new part.
    """
    syntax = _NOT_SYNTAX.sub(lambda found: ("#" if found[0][0] == "#" else "_") * len(found[0]), text)
    starts, depth, at, comment_at = [0], 0, 0, None
    for line in syntax.split("\n"):
        if not depth and line.lstrip().startswith("[") and "." not in line:
            starts.append(at if comment_at is None else comment_at)
        is_comment = line.lstrip().startswith("#")
        comment_at = None if not is_comment else at if comment_at is None else comment_at
        depth += line.count("[") - line.count("]")
        at += len(line) + 1
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _replacement(found: re.Match[str]) -> str:
    """Return the plain TOML for one match of a word processor's typography, or the match itself if it is ambiguous."""
    match found.lastgroup:
        case "curly":
            return f'"{found["curly"]}"'
        case "lines":
            return '"""' + re.sub(r"[“”]{3}\Z", '"""', found["lines"])
        # With an odd number of marks within, one is missing, and where the value ends is anyone's guess.
        case "double" if len(re.findall('[“”„«»"]', found["double"])) % 2 == 0:
            return '"' + _ESCAPE_OR_QUOTE.sub(lambda one: one[1] or r"\"", found["double"]) + '"'
        case "single":
            # As between TOML's own single quotes, a backslash is only a backslash.
            return '"' + found["single"].replace("\\", r"\\").replace('"', r"\"") + '"'
        case "minus":
            return "-"
        case "space":
            return " "
        case "truth":
            return found[0].lower()
    return found[0]


def _check_size(text: str) -> None:
    """Raise `ValueError` for keys or numbers that are so deep, long or many that parsing them would be costly."""
    syntax = _NOT_SYNTAX.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    for pattern, fault in (_DEEP_KEY, "a key is nested too deeply"), (_LONG_WORD, "a key or a number is too long"):
        if found := pattern.search(syntax):
            line = syntax.count("\n", 0, found.start()) + 1
            raise ValueError(f"{fault}, on line {line}.")
    if syntax.count(".") > _MOST_DOTS:
        raise ValueError("it has too many dotted keys.")


def _with_line(message: str, text: str) -> str:
    """Reword tomllib's error message, and quote the line that it points at.

    If it points at no line, the message says that the fault is at the end of the file.
    """
    cause = next((plain for start, plain in _CAUSES.items() if message.startswith(start)), "This cannot be read")
    place = _PLACE.search(message)
    if place is None:
        return f"{cause}, at the end of the file."
    line = text.split("\n")[int(place[1]) - 1]
    return f"{cause}, on line {place[1]}. The line reads: {line.strip()[:120]}"
