"""What posts have beyond CommonMark: ||spoilers||, @mentions, and tables."""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# For all of a post's tables. Short rows are filled out, so a few lines could otherwise make millions.
MAX_CELLS = 2_000
SPOILER_OPENING = '<span class="spoiler" role="button" tabindex="0" aria-label="Spoiler"><span>'
SPOILER_CLOSING = "</span></span>"
_BARS = re.compile(r"(\|\|)")
_APOSTROPHE = re.compile("['’]")


class Mentions:
    """The names to look for in a post, and afterwards, those that were found."""

    def __init__(self, names: Sequence[str]) -> None:
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        spellings = "|".join(_APOSTROPHE.sub("['’]", re.escape(name)) for name in longest_first)
        # After a letter or a slash, an @ is a part of an address.
        self.pattern = re.compile(rf"(?<![\w/@])(@(?:{spellings or '(?!)'}))(?!\w)", re.IGNORECASE)
        self.typed: list[str] = []


def add_to(parser: MarkdownIt) -> None:
    """Teach a parser all three."""
    parser.block.ruler.at("table", _bounded_table, {"alt": ["paragraph", "reference"]})
    parser.enable("table")
    # Until their text is joined, characters that were escaped are tokens of their own, and so are left alone.
    parser.core.ruler.before("text_join", "spoilers", _on_inlines(_with_spoilers))
    parser.core.ruler.before("text_join", "mentions", _on_inlines(_with_mentions))


def _bounded_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table, as far as the post has cells left. Any further rows stay as they were typed."""
    if start + 2 > end:
        return False
    delimiters = state.src[state.bMarks[start + 1] : state.eMarks[start + 1]]
    columns = len(re.findall("-+", delimiters)) or 1
    rows = (MAX_CELLS - state.env.get("cells", 0)) // columns
    if rows < 1 or not table(state, start, min(end, start + 1 + rows), silent):
        return False
    if not silent:
        state.env["cells"] = state.env.get("cells", 0) + columns * (state.line - start - 1)
    return True


def _on_inlines(change: Callable[[Token, StateCore], list[Token] | None]) -> Callable[[StateCore], None]:
    def rule(state: StateCore) -> None:
        for token in state.tokens:
            if token.type == "inline":
                token.children = change(token, state) or token.children

    return rule


def _split(tokens: list[Token] | None, pattern: re.Pattern[str]) -> Iterator[tuple[Token, bool]]:
    """Tokens, with their text cut around what a pattern's one group matches, each with whether it is such a match."""
    for token in tokens or ():
        pieces = pattern.split(token.content) if token.type == "text" else []
        if len(pieces) < 2:
            yield token, False
        for at, piece in enumerate(pieces if len(pieces) > 1 else ()):
            if piece:
                yield Token("text", "", 0, content=piece), at % 2 == 1


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


def _with_spoilers(inline: Token, state: StateCore) -> list[Token] | None:
    """Pair up double bars, each pair within the same emphasis or link. One that is left over stays as it is."""
    if "||" not in inline.content:
        return None
    tokens: list[Token] = []
    # For each level of nesting, where its unpaired bars are.
    opened: list[int | None] = [None]
    for token, is_bars in _split(inline.children, _BARS):
        if token.nesting > 0:
            opened.append(None)
        elif token.nesting < 0:
            opened.pop()
        elif is_bars and (start := opened[-1]) is not None and start < len(tokens) - 1:
            tokens[start], token, opened[-1] = _html(SPOILER_OPENING), _html(SPOILER_CLOSING), None
        elif is_bars:
            opened[-1] = len(tokens)
        tokens.append(token)
    return tokens


def _with_mentions(inline: Token, state: StateCore) -> list[Token] | None:
    mentions: Mentions | None = state.env.get("mentions")
    if mentions is None or "@" not in inline.content:
        return None
    tokens = []
    for token, is_mention in _split(inline.children, mentions.pattern):
        tokens += [_html('<b class="mention">'), token, _html("</b>")] if is_mention else [token]
        mentions.typed += [token.content[1:]] if is_mention else []
    return tokens
