"""Spoilers: text that a reader taps to see. Double bars make one, and so do the spellings of other forums.

They are found before the Markdown is parsed, so that one can run over several paragraphs or stand in a table's cell.
"""

import re
from collections.abc import Callable, Iterator

from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

Found = re.Match[str]

SPOILER_OPENING = '<span class="spoiler" role="button" tabindex="0" aria-label="Spoiler"><span>'
SPOILER_CLOSING = "</span></span>"

# Each mark is a noncharacter between full-width bars. Those count as punctuation beside emphasis, and end an address.
START, END = "\uff5c\ufdd1\uff5c", "\uff5c\ufdd2\uff5c"
_MARKS = re.compile(f"({START}|{END})")
_TAGS = "i?spoilers?|spoil|inline-?spoiler|tg-spoiler|sblock|blur|collapse|details"
_DELIMITER = re.compile(
    # The lookahead skips ordinary text without trying each spelling on it.
    r"(?=[\\|\[<:>~!])(?:"
    + "|".join(
        [
            r"\\.",
            r"(?P<bars>\|\|)",
            rf"(?P<closing_tag>\[/(?:{_TAGS})\]|</(?:{_TAGS})>)",
            rf"(?P<tag>\[(?:{_TAGS})(?:(?:=| +\w+=| *:)(?P<title>[^\[\]\n]{{0,200}}))?\](?!\(\S{{0,2000}}\))"
            rf"|<(?:{_TAGS})(?: [^<>\n]{{0,200}})?>)(?:\s{{0,9}}<summary>(?P<summary>[^<>]{{0,200}})</summary>)?",
            # Lemmy and HedgeDoc.
            r"^(?P<container>:::+ *(?:spoiler|details)\b(?P<heading>.*))",
            r"^(?P<closing_container>:::+ *$)",
            # Reddit and AniList close theirs. Stack Exchange's runs to the end of its paragraph.
            r"(?P<bang>>!|~!(?=\w))",
            r"(?P<closing_bang>!<|!~)",
        ]
    )
    + ")",
    re.IGNORECASE | re.MULTILINE,
)
_TABLE = re.compile(r"^(?=.*\|).*\n(?=.*\|)(?P<rule>[ >|:]*-[-|: \t]*)$(?:\n.*\S.*)*", re.MULTILINE)
# Discord lets bars share a line with a fence.
_BARS_AND_FENCE = re.compile(r"^\|\|(?=```\w*$)|^```(?=\|\|$)", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|\Z")


def with_marks(text: str, outside_code: Callable[[str, list[Found]], list[Found]]) -> str:
    """Replace the delimiters of each spoiler with the marks that `hide_marked` looks for.

    `outside_code` is given the text and the delimiters that were found, and returns those that are not inside code.
    """
    text = _BARS_AND_FENCE.sub("\\g<0>\n", text.replace("\ufdd1", "\ufffd").replace("\ufdd2", "\ufffd"))
    delimiters = [found for found in _DELIMITER.finditer(text) if found.lastgroup]
    if not delimiters:
        return text
    delimiters = outside_code(text, delimiters)
    pieces, end = [], 0
    for start, stop, mark in sorted([*_paired_bars(text, delimiters), *_paired_tags(text, delimiters)]):
        pieces += [text[end:start], mark]
        end = max(end, stop)
    return "".join(pieces) + text[end:]


def _paired_bars(text: str, delimiters: list[Found]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and mark for each `||` that opens or closes a spoiler.

    In a table, bars pair up only within a row, and may instead be an empty cell.
    """
    bars = {found.start() for found in delimiters if found["bars"]}
    for start, row, columns in _table_rows(text) if bars else ():
        in_row = bars.intersection(range(start, start + len(row)))
        bars -= in_row
        cells = escapedSplit(row.strip(" >").removeprefix("|").removesuffix("|"))
        for pair in re.finditer(r"\|\|[^|]+\|\|", row) if in_row else ():
            stands_apart = re.search(r"\s\|\|\S", row[max(pair.start() - 1, 0) : pair.start() + 3])
            is_in_code = in_row.isdisjoint([start + pair.start(), start + pair.start() - 1])
            if (len(cells) != columns or stands_apart) and not is_in_code:
                yield start + pair.start(), start + pair.start() + 2, START
                yield start + pair.end() - 2, start + pair.end(), END
    opening = None
    for at in sorted(bars):
        if opening is not None and at > opening + 2:
            yield from [(opening, opening + 2, START), (at, at + 2, END)]
            opening = None
        else:
            opening = at


def _table_rows(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield the position and text of each row of each table, with the table's number of columns."""
    for table in _TABLE.finditer(text):
        start, columns = table.start(), len(re.findall("-+", table["rule"]))
        for row in table[0].split("\n"):
            if row.strip() != "||":
                yield start, row, columns
            start += len(row) + 1


def _paired_tags(text: str, delimiters: list[Found]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and mark for other forums' spoiler tags.

    An unclosed tag hides all that follows it, unless it could be a stage direction, as `[details]` could. An unclosed
    `>!` at the start of a line hides the rest of its paragraph.
    """
    opened: dict[str, list[Found]] = {"tag": [], "container": [], "bang": []}
    for found in delimiters:
        for kind, stack in opened.items():
            if found[kind]:
                stack.append(found)
            elif found[f"closing_{kind}"] and stack:
                # Each line of a Stack Exchange spoiler opens it anew, so a bang closes only the latest.
                yield from [_opening(stack.pop()), (*found.span(), END)]
    # A bare [details] or [collapse] may be a stage direction.
    yield from (_opening(found) for found in opened["tag"] if "spoil" in found[0].lower() or found[0][0] == "<")
    yield from map(_opening, opened["container"])
    end = 0
    for found in opened["bang"]:
        if found[0] == ">!" and text[found.start() - 1 : found.start()] in ("", "\n"):
            if end < found.end() and (paragraph := _PARAGRAPH_END.search(text, found.end())):
                end = paragraph.start()
            yield from [_opening(found), (end, end, END)]


def _opening(found: Found) -> tuple[int, int, str]:
    """Return the start, end and replacement text for a spoiler's opening tag, keeping any title visible.

    In the form `[spoiler: the cook]`, the words after the colon are hidden instead.
    """
    title = (found["summary"] or found["title"] or found["heading"] or "").strip("\"' ")
    # After a colon come the hidden words themselves: [spoiler: the cook].
    if re.match(r"\[\w+ *:", found[0]):
        return *found.span(), START + title + END
    return *found.span(), f"{title}: {START}" if title else START


def hide_marked(state: StateCore) -> None:
    """Wrap the text between spoiler marks in spoiler tags, in each paragraph, cell and code block.

    It is a parser rule.
    """
    if "\ufdd1" not in state.src:
        return
    hider = _Hider()
    for token in state.tokens:
        if token.type == "inline":
            token.children = hider.wrap(token.children or [])
        elif token.type == "fence" and hider.depth:
            hidden = SPOILER_OPENING + escapeHtml(token.content) + SPOILER_CLOSING
            token.type, token.content = "html_block", f"<pre><code>{hidden}</code></pre>\n"


class _Hider:
    """Goes through a text's paragraphs in order, and remembers how many spoilers are open."""

    def __init__(self) -> None:
        self.depth = 0

    def wrap(self, tokens: list[Token]) -> list[Token]:
        """Return one paragraph's tokens with the hidden runs wrapped in spoiler tags, and the marks removed.

        A spoiler that is still open carries on into the next paragraph. A run stops at a tag that has a mark inside it.
        """
        is_hidden = self.depth > 0
        split = [piece for token in tokens for piece in _split_at_marks(token) if self._counts(piece)]
        crossing = _tags_around_marks(split)
        wrapped: list[Token] = []
        run: list[Token] = []
        for at, token in enumerate(split):
            if token.type == "mark" or at in crossing:
                wrapped += _hidden(run)
                run = []
            if token.type == "mark":
                is_hidden = not is_hidden
            elif wrapped or run or token.type != "softbreak":
                (run if is_hidden and at not in crossing else wrapped).append(token)
        return wrapped + _hidden(run)

    def _counts(self, token: Token) -> bool:
        """Update the depth for a mark, and return whether to keep the token. Marks of nested spoilers are dropped."""
        if token.type != "mark":
            return True
        was_hidden = self.depth > 0
        self.depth = self.depth + 1 if token.content == START else max(self.depth - 1, 0)
        return was_hidden != (self.depth > 0)


def _split_at_marks(token: Token) -> list[Token]:
    """Split a token at its spoiler marks, each of which becomes a token of the type "mark"."""
    pieces = _MARKS.split(token.content)
    if len(pieces) == 1:
        return [token] if token.content or token.type != "text" else []
    return [Token("mark" if at % 2 else token.type, token.tag, 0, content=one) for at, one in enumerate(pieces) if one]


def _tags_around_marks(tokens: list[Token]) -> set[int]:
    """Return the positions of the opening and closing tags that have a mark between them."""
    found: set[int] = set()
    opened: list[int] = []
    last_mark = -1
    for at, token in enumerate(tokens):
        if token.type == "mark":
            last_mark = at
        elif token.nesting > 0:
            opened.append(at)
        elif token.nesting < 0 and (start := opened.pop()) < last_mark:
            found |= {start, at}
    return found


def _hidden(run: list[Token]) -> list[Token]:
    """Wrap tokens in a spoiler, dropping any line breaks at either end."""
    kept = [at for at, token in enumerate(run) if token.type != "softbreak"]
    if not kept:
        return []
    opening, closing = (Token("html_inline", "", 0, content=tag) for tag in (SPOILER_OPENING, SPOILER_CLOSING))
    return [opening, *run[kept[0] : kept[-1] + 1], closing]
