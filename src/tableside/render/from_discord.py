"""Turning text that was written in Discord into our Markdown, so that it reads the same on the page."""

import re
from datetime import UTC, datetime

_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_MENTION = re.compile("<@!?([0-9]+)>")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)[0-9]+>")
# Eleven digits reach the year 5138, so every match is a valid date.
_TIMESTAMP = re.compile("<t:([0-9]{1,11})(?::[tTdDfFsSR])?>")
_SMALL_PRINT = re.compile("^(> )?-# ", re.MULTILINE)
_END_OF_A_QUOTATION = re.compile(r"^(> .*\n)(?=[^>\n])", re.MULTILINE)
_BEFORE_A_DIVIDER = re.compile(r"(?<!\n)\n(?= {0,3}(?:-{2,}|=+) *$)", re.MULTILINE)
_QUOTES_THE_REST = re.compile(r"^>>> (.*)", re.MULTILINE | re.DOTALL)


def as_markdown(text: str, mentioned: dict[str, str]) -> str:
    """Rewrite what Discord reads differently from our Markdown. `mentioned` gives the names for users' ids.

    A custom emoji becomes its name, a timestamp becomes a time in UTC, and small print becomes ordinary text. Code is
    left as it is.
    """
    if ">" not in text and "-# " not in text and not _BEFORE_A_DIVIDER.search(text):
        return text
    pieces = _CODE.split(text)
    for at in range(0, len(pieces), 2):
        piece = _MENTION.sub(lambda one: mentioned.get(one[1], one[0]), pieces[at])
        piece = _TIMESTAMP.sub(lambda one: _time_in_words(int(one[1])), _CUSTOM_EMOJI.sub(r"\1", piece))
        # In Discord, a quotation ends with its line.
        piece = _END_OF_A_QUOTATION.sub("\\1\n", _SMALL_PRINT.sub(r"\1", piece))
        # In Discord, a row of dashes does not turn the paragraph above it into a heading.
        pieces[at] = _BEFORE_A_DIVIDER.sub("\n\n", piece)
    text = "".join(pieces)
    return text if "```" in text else _QUOTES_THE_REST.sub(lambda rest: quotation(rest[1]), text)


def quotation(text: str) -> str:
    """Return Markdown text as a quotation."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _time_in_words(seconds: int) -> str:
    """Format a Unix time, as in "Mon 25 Mar 2024, 18:30 UTC"."""
    return f"{datetime.fromtimestamp(seconds, UTC):%a %d %b %Y, %H:%M} UTC"
