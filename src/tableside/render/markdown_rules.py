"""Where posts differ from CommonMark: they have spoilers, @mentions and tables, and lose nothing that was typed."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token

from tableside.render import spoilers

# For all of a post's tables. Short rows are filled out, so a few lines could otherwise make millions.
MAX_CELLS = 2_000
_APOSTROPHE = re.compile("['’]")
# Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer, in which no space need stand beside a name or an emphasis.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff01-\uff5b\uff5d-\uffef\U00020000-\U0003ffff"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_LANGUAGE = re.compile("[a-z0-9+#-]{0,20}")


class Mentions:
    """The names to look for in a post, and afterwards, those that were found."""

    def __init__(self, names: Sequence[str]) -> None:
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        spellings = "|".join(_APOSTROPHE.sub("['’]", re.escape(name)) for name in longest_first)
        # After a Latin letter or a slash, an @ is a part of an address. So it is between any letter and a domain.
        before = r"(?<![0-9a-z_\u00c0-\u024f/@])(?!(?<=\w)@[a-z0-9-]+\.[a-z])"
        after = rf"(?:(?![^\W{_UNSPACED}])|(?<=[{_UNSPACED}]))"
        self.pattern = re.compile(rf"{before}([@＠](?:{spellings or '(?!)'})){after}", re.IGNORECASE)
        self.typed: list[str] = []


def add_to(parser: MarkdownIt) -> None:
    """Add this module's rules to a parser, in place, with strikethrough and the spoilers of `spoilers.hide_marked`."""
    parser.block.ruler.at("table", _bounded_table, {"alt": ["paragraph", "reference"]})
    parser.enable("table")
    parser.inline.ruler2.enable("strikethrough")
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.core.ruler.after("block", "first_line_of_code", _keep_first_line_of_code)
    # Until their text is joined, characters that were escaped are tokens of their own, and so are left alone.
    parser.core.ruler.before("text_join", "mentions", _mark_mentions)
    parser.core.ruler.after("text_join", "spoilers", spoilers.hide_marked)


def _bounded_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table that begins at line `start`, and return whether there is one. It is a parser rule.

    It stops at the post's limit on cells, and any further rows stay as they were typed. With `silent`, it only checks.
    """
    if start + 2 > end:
        return False
    delimiters = state.src[state.bMarks[start + 1] : state.eMarks[start + 1]]
    columns = len(re.findall("-+", delimiters)) or 1
    rows, first = (MAX_CELLS - state.env.get("cells", 0)) // columns, len(state.tokens)
    if rows < 1 or not table(state, start, min(end, start + 1 + rows), silent):
        return False
    if not silent:
        state.env["cells"] = state.env.get("cells", 0) + columns * (state.line - start - 1)
        _keep_spare_cells(state, [token for token in state.tokens[first:] if token.type == "inline"], columns)
    return True


def _keep_spare_cells(state: StateBlock, cells: list[Token], columns: int) -> None:
    """Add the text of any extra cells in a row to its last cell, instead of dropping it."""
    for last in cells[columns - 1 :: columns]:
        assert last.map
        typed = escapedSplit(getLine(state, last.map[0]).strip().removeprefix("|"))
        last.content = " | ".join(filter(None, [last.content, *map(str.strip, typed[columns:])]))


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Parse the emphasis or strikethrough marks at the present position, and return whether there are any.

    Unlike CommonMark's rule, it allows them beside punctuation in unspaced scripts, and treats a star between digits as
    text.
    """
    if state.src[state.pos] not in "*_~":
        return False
    start, known = state.pos, len(state.delimiters)
    if not (emphasis.tokenize(state, silent) or strikethrough.tokenize(state, silent)):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    for delimiter in state.delimiters[known:] if state.src[start] != "_" else ():
        if state.pos == start + 1 and before.isdecimal() and after.isdecimal():
            delimiter.open = delimiter.close = False
        elif _IS_UNSPACED.search(before + after):
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _keep_first_line_of_code(state: StateCore) -> None:
    """Keep the text after an opening code fence as the first line of code, unless it could be a language's name."""
    for token in state.tokens:
        if token.type == "fence":
            if not _LANGUAGE.fullmatch(first := token.info.strip()):
                token.content = f"{first}\n{token.content}"
            token.info = ""


def _mark_mentions(state: StateCore) -> None:
    """Wrap each mention in a tag, and add its name to `state.env["mentions"].typed`.

    It is a parser rule, and does nothing unless the parser was given names to look for.
    """
    mentions: Mentions | None = state.env.get("mentions")
    for inline in state.tokens if mentions else ():
        if mentions and inline.children:
            inline.children = [piece for token in inline.children for piece in _with_mentions(token, mentions)]


def _with_mentions(token: Token, mentions: Mentions) -> list[Token]:
    """Split a text token so that each mention is wrapped in a tag, and add the names to `mentions.typed`."""
    pieces = mentions.pattern.split(token.content) if token.type == "text" else []
    if len(pieces) < 2:
        return [token]
    mentions.typed += [name[1:] for name in pieces[1::2]]
    opening, closing = (Token("html_inline", "", 0, content=tag) for tag in ('<b class="mention">', "</b>"))
    texts = [Token("text", "", 0, content=piece) for piece in pieces]
    return [one for at, text in enumerate(texts) for one in ([opening, text, closing] if at % 2 else [text])]
