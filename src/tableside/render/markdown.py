"""Players' Markdown, made safe: no HTML, images or references, only ordinary links, and tables of a bounded size.

Double brackets hold a roll if there are dice in them, even mistyped ones, and otherwise a link to a name.
"""

import html
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tableside.dice.scanner import TIDY
from tableside.engine import limits
from tableside.engine.text import tidy_line
from tableside.render import headings, markdown_rules, spoilers

Found = re.Match[str]

_BRACKETS = re.compile(r"(?<!\\)\[\[((?:[^\[\]\n]|\[[^\[\]\n]{0,500}\]){1,501})\]\]")
_LIKE_A_ROLL = re.compile(
    r"^[-+(/@#.!]|^[0-9]+(?![0-9]|(?:st|nd|rd|th)\b)|^d+$|^[il]d[0-9]|^df(?:[kd][hl]?|x|r[or]|cs)(?![^\W\d_])|"
    r"(?<![^\W\d_])d+ ?(?:[0-9%]|f\b)|[+*] *[0-9@]|[\[\]]"
)
# A die, a number from a sheet, or a slip that is refused: a chat command, 2f6, "Strength + 2", or stray brackets.
_HAS_DICE = re.compile(
    r"(?<![^\W\d_])d+ ?(?:[0-9%(]|f\b)|^[0-9]*d+$|^[il]d[0-9]|[0-9]df|^df|@\w|^[/!.]r|^[0-9]+[a-z][0-9]+(?!\w)"
    r"|^[a-z]+ \+ [0-9]+$|[\[\]]"
)
# A link as it is stored. Where it leads depends on who reads it, and when.
_WIKI_LINK = re.compile('<a class="wiki" data-name="([^"]*)">([^<]*)</a>')
# A roll is replaced by a number between two noncharacters before parsing, so that its * and [ ] are not Markdown.
_MARK = "\ufdd0"
_MARKED = re.compile(f"{_MARK}([0-9]+){_MARK}")
_AROUND_A_ROLL = re.compile(rf"(?<!\\)\[\[(?:(?!\]\])[^\n{_MARK}]){{0,500}}{_MARK}[^\n]{{0,500}}?\]\]")
# A cell with more characters than this is given room, or a phone would show it a word to a line.
_LONG_CELL = 30
# Word and other editors have their own characters for the end of a line.
_LINE_BREAK = re.compile("[\v\f\x85\u2028\u2029]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
_LINK = re.compile("(?:https?://|mailto:)", re.IGNORECASE)


class _Link(NamedTuple):
    name: str
    label: str


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Allow only http, https and mailto links."""
        return bool(_LINK.match(url))

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        """Return a link's address unchanged, to be shown as its text."""
        # An address is shown as it was typed. Decoded, it could hold a NUL, half a character or a roll's mark.
        return link


_PARSER = _Markdown("commonmark", {"html": False, "breaks": True, "linkify": True, "maxNesting": 20, "xhtmlOut": False})
_PARSER.disable(["html_block", "html_inline", "image", "reference", "code", "entity"])
# Only an address that starts with http:// or https:// is made a link, and the parser's inline rule finds those.
_PARSER.inline.ruler.enable("linkify")
markdown_rules.add_to(_PARSER)


def inline_rolls(text: str, totals: Sequence[str] | None = None) -> list[str]:
    """Return the dice expressions in double brackets, in order. Brackets inside code are ignored.

    For a stored post, pass its `totals`, so that it is read as the release that stored it did.
    """
    return [found[1].strip() for found, link in _brackets(text, totals) if not link]


def links(text: str, totals: Sequence[str] | None = None) -> list[str]:
    """Return the names that text links to in double brackets, each once. Brackets inside code are ignored.

    `totals` is as for `inline_rolls`.
    """
    return list(dict.fromkeys(link.name for _, link in _brackets(text, totals) if link))


def link_places(text: str, totals: Sequence[str] | None = None) -> list[tuple[str, int, int]]:
    """Return the name, start and end of each link in `text`, in order."""
    return [(link.name, *found.span()) for found, link in _brackets(text, totals) if link]


def roll_places(text: str, totals: Sequence[str]) -> list[int]:
    """Return the position in `text` of each of a stored post's rolls."""
    return [found.start() for found, link in _brackets(text, totals) if not link]


def with_newlines(text: str) -> str:
    """Replace the line breaks that word processors use, such as a vertical tab, with newlines.

    The length does not change, and carriage returns are left alone.
    """
    return _LINE_BREAK.sub("\n", text)


def has_spoiler(text: str) -> bool:
    """Whether some Markdown holds a spoiler."""
    return spoilers.START in spoilers.with_marks(text, outside_code)


def link_key(name: str, count: int) -> str:
    """Return the storage key for the `count`th link to a name in one text: "Marta", then "Marta|2", and so on."""
    return name if count == 1 else f"{name}|{count}"


def name_in(key: str) -> str:
    """Return the name in a key that `link_key` made."""
    return key.partition("|")[0]


def link_to(name: str, label: str = "") -> str:
    """Return the markup that links to a name, such as `[[Marta]]`, or `[[Marta|the widow]]` with a label.

    If the name looks like a roll or starts with a colon, a colon goes before it, as in `[[:D4]]`.
    """
    colon = "" if _as_link(name) and not name.startswith(":") else ":"
    return f"[[{colon}{name}|{label}]]" if label not in ("", name) else f"[[{colon}{name}]]"


def can_link_to(name: str) -> bool:
    """Whether a link can have this name. It cannot if the name is too long, or has [, ] or | in it."""
    return not re.search(r"[\[\]|]", name) and _as_link(f":{name}") is not None


def could_be_a_title(expression: str) -> bool:
    """Whether a roll that cannot be read may have been meant as a link, as "Room D4" may."""
    return bool(_as_link(f":{expression}") and re.search(r"[^\W\d_]{3}", expression))


def with_links(rendered: str, draw: Callable[[str, str], str]) -> str:
    """Replace each wiki link in our own HTML with `draw(name, label)`. The label is already HTML.

    The name is plain text, so `draw` must escape it if it writes it out.
    """
    return _WIKI_LINK.sub(lambda found: draw(html.unescape(found[1]), found[2]), rendered)


def has_nested_roll(text: str) -> bool:
    """Whether the text nests double brackets in a roll, or a roll in double brackets, as in `[[d20+[[d4]]]]`."""
    brackets = _brackets(text, None)
    for outer in _AROUND_A_ROLL.findall(_marked(text, [found for found, _ in brackets])) if brackets else ():
        holds_a_roll = any(not brackets[int(number)][1] for number in _MARKED.findall(outer))
        if holds_a_roll or re.search(r"\b[0-9]*d[0-9]", outer, re.IGNORECASE):
            return True
    return False


def outside_code(text: str, parts: list[Found]) -> list[Found]:
    """Return the matches in `parts` that are not inside code. They must be in order, and must not overlap."""
    if not parts or ("`" not in text and "~~~" not in text):
        return parts
    quoted = _marks_in_code(_marked(text, parts))
    return [part for number, part in enumerate(parts) if number not in quoted]


def mentions(text: str, totals: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return which of `names` a post mentions with an @, outside code and rolls.

    Each is listed once, as it was typed. `totals` are those of the post's rolls, as for `inline_rolls`.
    """
    found = markdown_rules.Mentions(names)
    _parsed(text, [part for part, _ in _brackets(text, totals)], found)
    return list(dict.fromkeys(found.typed))


def to_html(text: str, totals: Sequence[str] = (), names: Sequence[str] = ()) -> str:
    """Render a post as HTML, with the total of each inline roll in its place, and the `names` that it mentions marked.

    A roll that has no total stays as it was typed. A [[link]] becomes a tag with no address, for `with_links` to fill
    in.
    """
    parts, shown, left = [], [], iter(totals)
    for found, link in _brackets(text, totals):
        if link:
            label = html.escape(link.label, quote=False)
            shown.append(f'<a class="wiki" data-name="{html.escape(link.name)}">{label}</a>')
        elif (total := next(left, None)) is not None:
            shown.append(f'<b class="total">{html.escape(total, quote=False)}</b>')
        else:
            continue
        parts.append(found)
    tokens = _parsed(text, parts, markdown_rules.Mentions(names) if names else None)
    return _MARKED.sub(lambda found: shown[int(found[1])], _rendered(tokens))


def to_html_unrolled(text: str) -> str:
    """Render Markdown whose dice are not rolled, such as a page. Each roll shows its expression."""
    return to_html(text, inline_rolls(text))


def to_html_as_typed(text: str) -> str:
    """Render Markdown from another site, such as an imported post. Its double brackets and @names are only text."""
    return _rendered(_parsed(text, [], None))


def _brackets(text: str, totals: Sequence[str] | None) -> list[tuple[Found, _Link | None]]:
    """Return each pair of double brackets outside code, with its `_Link`, or None if it is not a link.

    `totals` are those of a stored post's rolls. If their number shows that an earlier release also rolled brackets in
    code, or brackets with no dice, the text is read as that release read it.
    """
    every = list(_BRACKETS.finditer(text))
    # The first release rolled what was in code too, so its posts have a total for every pair of brackets.
    if totals is not None and len(totals) == len(every):
        return [(found, None) for found in every]
    counted = outside_code(text, every)
    # The second release also rolled what has no die in it, such as [[7 Sisters]].
    as_rolled = [(found, _as_link(found[1], needs_dice=False)) for found in counted] if totals else []
    if totals and len(totals) == sum(link is None for _, link in as_rolled):
        return as_rolled
    return [(found, _as_link(found[1])) for found in counted]


def has_dice(expression: str) -> bool:
    """Whether what stands in double brackets has a die or a number from a sheet in it, even a mistyped one."""
    return bool(_HAS_DICE.search(expression.translate(TIDY).lower()))


@lru_cache(maxsize=256)
def _as_link(inside: str, *, needs_dice: bool = True) -> _Link | None:
    """Parse the text inside double brackets as a link, `name` or `name|label`.

    Return None if it is a roll, or is not a valid name. A leading colon forces a link. With `needs_dice` off, text that
    only resembles a roll, such as "7 Sisters", counts as one too.
    """
    name, _, label = (tidy_line(part) for part in inside.replace("\\|", "|").partition("|"))
    # After a # comes a link's heading or a roll's comment, and either can say anything.
    start = name.partition("#")[0] if needs_dice and "[" not in name else name
    is_like_a_roll = _LIKE_A_ROLL.search(start.translate(TIDY).lower()) and (has_dice(start) or not needs_dice)
    if is_like_a_roll and not name.startswith(":"):
        return None
    name = name.removeprefix(":").strip()
    longest = limits.LONG_LINK if "/" in name or "#" in name else limits.NAME
    return _Link(name, label or headings.label_for(name)) if 0 < len(name) <= longest else None


def _parsed(text: str, parts: list[Found], mentions: markdown_rules.Mentions | None) -> list[Token]:
    """Parse Markdown into tokens, with a numbered placeholder for each of `parts` and with spoilers wrapped.

    If `mentions` is given, the names that are found are marked in the tokens and recorded on it. The caller replaces
    the placeholders after rendering.
    """
    return _PARSER.parse(spoilers.with_marks(_marked(text, parts), outside_code), {"mentions": mentions})


def _marked(text: str, parts: list[Found]) -> str:
    """Return `text` with a numbered placeholder in place of each of `parts`."""
    text, pieces, end = with_newlines(text).replace(_MARK, "\ufffd"), [], 0
    for number, part in enumerate(parts):
        pieces.append(f"{text[end : part.start()]}{_MARK}{number}{_MARK}")
        end = part.end()
    return "".join(pieces) + text[end:]


@lru_cache(maxsize=16)
def _marks_in_code(marked: str) -> frozenset[int]:
    """Return the numbers of the placeholders that are inside code. It is cached, since each post asks several times."""
    tokens = [one for block in _PARSER.parse(marked) for one in block.children or [block]]
    code = (token.content for token in tokens if token.type in ("code_inline", "fence"))
    return frozenset(int(number) for words in code for number in _MARKED.findall(words))


def _rendered(parsed: list[Token]) -> str:
    """Render parsed tokens as HTML, adjusting headings, links, tables and text direction for the page."""
    _keep_typed_numbers(parsed)
    has_right_to_left = any(_RIGHT_TO_LEFT.search(token.content) for token in parsed)
    for at, token in enumerate(parsed):
        if has_right_to_left and token.nesting > 0 and token.tag in ("ul", "ol", "blockquote", "table"):
            # Set it only on the outermost block. A nested `dir` would hide its text from the outer block's detection.
            token.attrs |= {"dir": "auto"} if token.level == 0 else {}
        if token.type == "paragraph_open" and not parsed[at + 1].children:
            # It held only a spoiler's delimiter.
            token.hidden = parsed[at + 2].hidden = True
        if token.type in ("heading_open", "heading_close"):
            # A post's headings are no part of the page's outline.
            token.tag = "p"
            token.attrs = {"class": "heading"} if token.nesting > 0 else {}
        for child in token.children or []:
            if child.type == "link_open":
                child.attrs = {"href": child.attrs["href"], "rel": "nofollow noopener noreferrer", "target": "_blank"}
                child.attrs |= {"class": "bare"} if child.markup == "linkify" else {}
        if style := token.attrs.pop("style", None):
            # The page allows no inline styles.
            token.attrs["class"] = str(style).removeprefix("text-align:")
        if token.type == "td_open" and len(parsed[at + 1].content) > _LONG_CELL:
            token.attrJoin("class", "long")
        if token.type == "table_open":
            # A wide one scrolls, which a keyboard must be able to do too.
            token.attrs["tabindex"] = "0"
    return str(_PARSER.renderer.render(parsed, _PARSER.options, {}))


def _keep_typed_numbers(parsed: list[Token]) -> None:
    """Give a list's items the numbers that were typed. A list in which every item is "1." still counts up."""
    lists: list[list[Token]] = []
    for token in parsed:
        if token.type == "ordered_list_open":
            lists.append([])
        elif token.type == "list_item_open" and token.info:
            lists[-1].append(token)
        elif token.type == "ordered_list_close":
            items = lists.pop()
            for before, item in pairwise(items if any(item.info != "1" for item in items) else ()):
                if int(item.info) != int(before.info) + 1:
                    item.attrs["value"] = int(item.info)
