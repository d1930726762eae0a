"""Converting a forum's BBCode, such as `[b]bold[/b]`, to our Markdown."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote

import bbcode

from tableside.render.markdown import outside_code
from tableside.render.private_tags import private_parts

Found = re.Match[str]
Options = Mapping[str, str]

_EMPHASIS = {"b": "**", "i": "*", "s": "~~", "strike": "~~"}
# Our Markdown has none of these styles, so only their text is kept.
_DROPPED = "u color colour size font highlight sub sup center centre left right justify align indent pre tt"
_CODE = ("code", "icode", "noparse", "plain")
_STANDALONE = ("*", "hr", "br")
_ANY_TO_CONVERT = re.compile(r"\[(?:/|[hb]r\])", re.IGNORECASE)
# phpBB stores a post's own id at the end of each of its tags, as in [b:3k2jx]bold[/b:3k2jx].
_CLOSING_WITH_ID = re.compile(r"\[/[a-z]+(?::[uo])?:([a-z0-9]{5,10})\]")
_POST_ID = re.compile(r"(?::[muo])?:([a-z0-9]{5,10})\]")
_TAG = re.compile(r"(?<!\\)\[(?P<slash>/?)(?P<name>\*|[a-z]+[1-6]?)(?:(?:=| +\w+=)[^\[\]\n]{0,2000})?\]", re.IGNORECASE)
# The library is shown only the tags to convert, with these noncharacters for their brackets.
_OPENER, _CLOSER = "\ufdd3", "\ufdd4"
# These stand beside the marks of emphasis, around a block, and after a table's cell, until the text is put together.
_START, _END, _BLOCK, _CELL = "\ufdd5", "\ufdd6", "\ufdd7", "\ufdd8"
_OUR_MARKS = re.compile("[\ufdd3-\ufdd8]")
_LINE_START = re.compile(rf"(?:[\s{_BLOCK}]|> |[-+*] |[0-9]{{1,9}}[.)] |#{{1,6}} )*")
_PUNCTUATION = "[:;,.!?…'\"‘’“”—–-]{1,9}"
_ADDRESS = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)


def from_bbcode(text: str) -> str:
    """Return text with its BBCode turned into Markdown. Everything else stays as it is.

    That includes unknown tags, tags that are never closed, code, `[[1d6]]` and spoilers. Markup for private text stays
    too, with any tags around it, so that `private_parts` still finds it.
    """
    if not _ANY_TO_CONVERT.search(text):
        return text
    text = without_post_ids(text)
    if not (tags := sorted(_tags_to_convert(text), key=Found.start)):
        return text
    text, pieces, end = _OUR_MARKS.sub("\ufffd", text), [], 0
    for tag in tags:
        inside = re.sub(r"^(\w+)='(.*)'$", r'\1="\2"', tag[0][1:-1])
        # The library takes any quotation mark for the start of a value, even the apostrophe in [quote=D'Arcy].
        inside = inside if inside.count('"') == 2 else inside.replace('"', "").replace("'", "’")
        pieces += [text[end : tag.start()], _OPENER, inside, _CLOSER]
        end = tag.end()
    return _put_together(_PARSER.format("".join(pieces) + text[end:]))


def without_post_ids(text: str) -> str:
    """Take phpBB's ids out of some text's tags, so that they are ordinary BBCode."""
    ids = {found[1] for found in outside_code(text, list(_CLOSING_WITH_ID.finditer(text)))}
    return _POST_ID.sub(lambda found: "]" if found[1] in ids else found[0], text) if ids else text


def _tags_to_convert(text: str) -> Iterator[Found]:
    """Yield the tags that we know and that are properly closed, outside code, in no particular order.

    A pair with private markup inside it is left out. `[hr]`, `[br]` and a list's `[*]` need no closing tag.
    """
    known = [tag for tag in _TAG.finditer(text) if tag["name"].lower() in _FORMATTERS and not _is_markdown(tag)]
    private = [part.start for part in private_parts(text)] if known else []
    opened = defaultdict[str, list[Found]](list)
    items: list[Found] = []
    for tag in _outside_code_tags(outside_code(text, known)):
        name = tag["name"].lower()
        if name in ("hr", "br"):
            yield tag
        elif name == "*":
            items.append(tag)
        elif not tag["slash"]:
            opened[name].append(tag)
        elif opened[name]:
            opening = opened[name].pop()
            if bisect_left(private, opening.start()) == bisect_left(private, tag.end()):
                yield from (opening, tag)
                while name in ("list", "ul", "ol") and items and items[-1].start() > opening.start():
                    yield items.pop()


def _is_markdown(tag: Found) -> bool:
    """Whether what looks like a tag is a link of ours, as in `[[b]]` or `[b](https://example.org)`."""
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 9]
    return not tag["slash"] and ((before, after[:1]) == ("[", "]") or after.startswith(("(http", "(mailto:")))


def _outside_code_tags(tags: list[Found]) -> Iterator[Found]:
    """Yield the tags, except those between `[code]` and `[/code]`."""
    last_closing = {tag["name"].lower(): tag.start() for tag in tags if tag["slash"]}
    inside = ""
    for tag in tags:
        name = tag["name"].lower()
        if not inside:
            inside = name if name in _CODE and not tag["slash"] and last_closing.get(name, 0) > tag.start() else ""
            yield tag
        elif tag["slash"] and name == inside:
            inside = ""
            yield tag


def _put_together(text: str) -> str:
    """Turn the marks that the formatters have left into Markdown."""
    text = re.sub(rf"{_END}([*~]{{1,2}}){_END}{_START}\1{_START}", "", text)
    # Markdown sees no emphasis in **Ann:**hello, so the punctuation moves outside it.
    text = re.sub(rf"({_PUNCTUATION})((?:{_END}[*~]+{_END}){{1,3}})(?=\w)", r"\2\1", text)
    text = re.sub(rf"(?<=\w)((?:{_START}[*~]+{_START}){{1,3}})({_PUNCTUATION})", r"\2\1", text)
    # Tags that nest too deeply come back as they went in.
    return _with_blocks(text).translate(str.maketrans(_OPENER + _CLOSER + _CELL, "[] ", _START + _END))


def _with_blocks(text: str) -> str:
    """Set each block apart with blank lines."""
    return "\n\n".join(filter(None, (piece.strip() for piece in text.split(_BLOCK)))) if _BLOCK in text else text


def _block(text: str) -> str:
    """Mark text as a block, which `_with_blocks` later sets apart with blank lines."""
    return f"{_BLOCK}{text}{_BLOCK}"


def _one_line(text: str) -> str:
    """Collapse every run of whitespace and block marks into one space."""
    return " ".join(text.replace(_BLOCK, " ").split())


def _emphasis(name: str, text: str, options: Options) -> str:
    """Emphasize each line by itself, since Markdown's emphasis cannot pass the end of a paragraph or a list's item."""
    mark, lines, is_code = _EMPHASIS[name], [], False
    text = text.replace(f"{_START}{mark}{_START}", "").replace(f"{_END}{mark}{_END}", "")
    for line in re.split(f"([\n{_BLOCK}])", text):
        start = found.end() if (found := _LINE_START.match(line)) else 0
        words = line[start:].rstrip()
        is_code ^= words.startswith("```")
        if words and not is_code and not words.startswith(("```", "| ", "---")):
            line = f"{line[:start]}{_START}{mark}{_START}{words}{_END}{mark}{_END}{line[start + len(words) :]}"
        lines.append(line)
    return "".join(lines)


def _link(name: str, text: str, options: Options) -> str:
    """Return a Markdown link for a `url`, `email` or `img` tag, or text if its address is not http, https or mailto.

    A picture on another site becomes a link too, since a page loads nothing from elsewhere.
    """
    label = _one_line(text)
    address = (options.get(name) if name != "img" else "") or label
    address = f"mailto:{address}" if name == "email" else re.sub(r"^www\.", "https://www.", address)
    if not _ADDRESS.fullmatch(address.replace(" ", "%20")):
        return label if address == label else f"{label} ({address})"
    safe = re.sub(r"[ ()<>\[\]\\|]", lambda found: quote(found[0]), address)
    if name == "img":
        return f"[Picture]({safe})"
    # One link cannot hold another.
    label = re.sub(r"\[Picture\]\(\S{1,2000}\)", "Picture", label)
    return f"<{safe}>" if label in (address, "") else f"[{label}]({safe})"


def _quotation(name: str, text: str, options: Options) -> str:
    """Return a `quote` tag as a Markdown quotation, headed "Ann wrote:" if the tag names an author."""
    # XenForo writes [quote="Ann, post: 12, member: 3"].
    author = re.split(r", *post:|;[0-9]", options.get("quote") or options.get("author") or options.get("name") or "")[0]
    lines = [*([f"**{author.strip()} wrote:**"] if author.strip() else []), *_with_blocks(text).strip().split("\n")]
    return _block("\n".join(f"> {line}".rstrip() for line in lines))


def _code(name: str, text: str, options: Options) -> str:
    """Return text as inline code if it is one line, or else as a fenced block. Empty text gives ""."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    if "\n" not in text:
        ticks, space = "`" * (longest + 1), " " * bool(longest)
        return f"{ticks}{space}{text}{space}{ticks}" if text else ""
    fence, code = "`" * max(3, longest + 1), text.strip("\n")
    return _block(f"{fence}\n{code}\n{fence}")


def _list(name: str, text: str, options: Options) -> str:
    """Return a Markdown list of the items in `text`, each of which follows a `_CELL` mark. Letters become numbers."""
    before, *items = text.split(_CELL)
    is_numbered, lines = name == "ol" or options.get("list", "").lower() in ("1", "a", "i"), []
    for number, item in enumerate(items, 1):
        bullet = f"{number}. " if is_numbered else "- "
        lines.append(bullet + _with_blocks(item).strip().replace("\n", "\n" + " " * len(bullet)))
    return _block(before) + _block("\n".join(lines))


def _row(name: str, text: str, options: Options) -> str:
    """Return one row of a Markdown table, from cells that each follow a `_CELL` mark."""
    before, *cells = (_one_line(cell) for cell in text.split(_CELL))
    return f"\n| {' | '.join([before, *cells] if before else cells)} |\n"


def _table(name: str, text: str, options: Options) -> str:
    """Return the rows that `_row` made as a Markdown table, with the first as its header."""
    rows = [row.strip() for row in text.split("\n") if row.strip()]
    columns = rows[0].count(" | ") + 1 if rows else 0
    return _block("\n".join([*rows[:1], "|" + " --- |" * columns, *rows[1:]])) if rows else ""


def _heading(name: str, text: str, options: Options) -> str:
    """Return a Markdown heading at the tag's level, from `h1` to `h6`. The tag `heading` is level 2."""
    return _block(f"{'#' * (int(name[1]) if name[1].isdigit() else 2)} {_one_line(text)}")


_FORMATTERS: dict[str, Callable[[str, str, Options], str]] = {
    **dict.fromkeys(_EMPHASIS, _emphasis),
    **dict.fromkeys(_DROPPED.split(), lambda name, text, options: text),
    **dict.fromkeys(("url", "email", "img"), _link),
    **dict.fromkeys(_CODE, _code),
    **dict.fromkeys(("list", "ul", "ol"), _list),
    **dict.fromkeys(("*", "li", "td", "th"), lambda name, text, options: _CELL + text),
    **dict.fromkeys(("heading", "h1", "h2", "h3", "h4", "h5", "h6"), _heading),
    "quote": _quotation,
    "tr": _row,
    "table": _table,
    "hr": lambda name, text, options: _block("---"),
    "br": lambda name, text, options: "\n",
}


def _new_parser() -> bbcode.Parser:
    """Return a parser that writes Markdown, and changes nothing between the tags."""
    untouched = {"escape_html": False, "replace_links": False, "replace_cosmetic": False}
    parser = bbcode.Parser(
        newline="\n", install_defaults=False, tag_opener=_OPENER, tag_closer=_CLOSER, max_tag_depth=12, **untouched
    )

    def render(name: str, text: str | None, options: Options, parent: object, context: object) -> str:
        return _FORMATTERS[name](name, text or "", options)

    for name in _FORMATTERS:
        parser.add_formatter(name, render, standalone=name in _STANDALONE, transform_newlines=False, **untouched)
    return parser


_PARSER = _new_parser()
