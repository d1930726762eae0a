"""Turning the markup of Obsidian and other editors into our own Markdown, apart from its links and pictures."""

import html
import re
from collections.abc import Callable

from tableside.importers.html import parse, to_markdown
from tableside.importers.private_lines import private_parts_of_import
from tableside.render.bbcode import from_bbcode
from tableside.render.markdown import outside_code

_NONCHARACTER = re.compile("[\ufdd0-\ufdef]|&#(?:x0*fd[de][0-9a-f]|0*6(?:49[7-9]|500)[0-9]);?", re.IGNORECASE)
_HEADING = re.compile(r"^#{1,6} +(\S.*)", re.MULTILINE)
# What is left of a private part once the GM alone reads it. Markup that says whom it was for stays.
_COMMENT_MARKS = re.compile(r"\A(?:%%|<!--|\{>>)|(?:%%|-->|<<\})\Z")
_HTML_BLOCK = re.compile(
    r"(?<!\\)<(table|ul|ol|blockquote|pre|h[1-6]|svg|style|script)\b[^<>]{0,999}>(?:(?!<\1\b).){0,50000}?</\1>",
    re.IGNORECASE | re.DOTALL,
)
_HTML_LINK = re.compile(r"(?<!\\)(?:<img\b[^<>]*>|<a\b[^<>]{0,2000}>(?:(?!<a\b).){0,2000}?</a>)", re.IGNORECASE)
_HTML_EMBED = re.compile(
    r"""(?<!\\)<(embed|object|iframe)\b[^<>]{0,999}\.(?:pdf|svg)["'#?][^<>]{0,999}>(?:\s*</\1>)?""", re.IGNORECASE
)
_HTML_FRAME = re.compile(
    r"""(?<!\\)<(?:iframe|video|audio)\b[^<>]{0,999}?\bsrc=["'](https?://[^"'<>\s]+)[^<>]{0,999}>"""
)
# A picture that is only shown as code, or is the label of a link, is left to the BBCode converter.
_BBCODE_PICTURE = re.compile(
    r"(?<!\\)(?<!code\])(?<!plain\])(?<!noparse\])"
    r"\[img(?:[= ][^\[\]\n]{0,200})?\]([^\[\]<>\n]{1,2000})\[/img\](?!\[/url)",
    re.IGNORECASE,
)
# The Markdown for each tag. Words in angle brackets that are not among them, such as <name>, are only text.
_HTML_TAGS = {
    **dict.fromkeys(["b", "strong", "mark"], "**"),
    **dict.fromkeys(["i", "em"], "*"),
    **dict.fromkeys(["s", "del", "strike"], "~~"),
    **dict.fromkeys(["code", "kbd"], "`"),
    **dict.fromkeys(["br", "p", "div", "section", "center", "figure", "figcaption", "aside", "ul", "ol"], "\n"),
    **dict.fromkeys(["span", "font", "u", "ins", "sub", "sup", "small", "big", "iframe", "video", "audio"], ""),
    "hr": "\n\n---\n\n",
}
_HTML_TAG = re.compile(rf"(?<!\\)</?({'|'.join(_HTML_TAGS)})(?:\s+[\w-]+=[^<>]{{0,999}})?\s?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"(?<!\\)&(?:[a-zA-Z]{2,20}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_CALLOUT = re.compile(r"(?:(?<=>)|(?<=> ))\[!([\w-]{1,30})(?:\|[^\[\]\n]{0,60})?\][-+]?(.*)")
_INITIALS = re.compile(r"\b(?:gm|dm|npc|pc|faq)\b", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"(?<![\\=\w])==(?![\s=])((?:[^=\n]|=(?!=)){1,2000}?)(?<![\s\\])==(?!=)")
# Obsidian's name for a paragraph ends its line. It follows a space, or the placeholder of a link or a picture.
_BLOCK_ID = re.compile(r"(?:^| |(?<=[\ufde1\ufde3]))\^[A-Za-z0-9-]{2,80} *$", re.MULTILINE)
_TASK = re.compile(r"(?<=[-*+.)] )\[([^\[\]\n])\](?= )")
_LIST_ITEM = re.compile(r"[\s>]*(?:[-*+]|[0-9]+[.)]) ")
_FOOTNOTE = re.compile(r"(?<!\\)(?:\[\^([^\[\]\s]{1,50})\]|\^\[([^\[\]\n]{1,2000})\](?!\())")


def without_noncharacters(text: str) -> str:
    """Replace the characters that Unicode keeps for a program's own use, and their entities. We use them as marks."""
    return _NONCHARACTER.sub("\ufffd", text)


def replace_outside_code(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """Like `pattern.sub`, except that it leaves code alone."""
    pieces, end = [], 0
    for found in outside_code(text, list(pattern.finditer(text))):
        pieces += [text[end : found.start()], replacement(found)]
        end = found.end()
    return "".join(pieces) + text[end:]


def with_private_parts_moved(public: str, secret: str) -> tuple[str, str]:
    """Return `public` without what it marks as private, and `secret` with those parts added at its end.

    A part that follows a heading is labelled with that heading.
    """
    moved = [secret]
    # Taking one part out can join the text around it into another.
    while parts := private_parts_of_import(public, ending="\n\n"):
        kept, end = [], 0
        for part in parts:
            kept.append(public[end : part.start])
            headings = _HEADING.findall(kept[-1])
            moved += [f"**Under “{headings[-1].strip()}”**"] if headings else []
            moved.append(_COMMENT_MARKS.sub("", public[part.start : part.end].strip()).strip())
            end = part.end
        public = "".join(kept) + public[end:]
    return public.strip("\n").rstrip(), "\n\n".join(filter(None, moved))


def convert(text: str) -> str:
    """Return a note's text with its BBCode, its HTML and Obsidian's own markup turned into our Markdown."""
    steps: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
        (_HTML_BLOCK, lambda found: f"\n\n{block}\n\n" if (block := _from_html(found)) else ""),
        (_HTML_LINK, _from_html),
        (_HTML_EMBED, _from_html),
        (_HTML_FRAME, lambda found: f"<{found[1]}>"),
        (_HTML_TAG, _html_tag),
        (_ENTITY, _character),
        (_HIGHLIGHT, lambda found: f"**{found[1]}**"),
        (_CALLOUT, _callout_title),
        (_BLOCK_ID, lambda found: ""),
        (_TASK, _task_box),
        (_FOOTNOTE, lambda found: f"\\[{found[1]}\\]" if found[1] else f" ({found[2]})"),
    ]
    text = from_bbcode(replace_outside_code(_BBCODE_PICTURE, lambda found: f"![](<{found[1].strip()}>)", text))
    for pattern, replacement in steps:
        text = replace_outside_code(pattern, replacement, text)
    return text


def _from_html(found: re.Match[str]) -> str:
    """Return the matched HTML as Markdown."""
    return to_markdown(parse(found[0], is_note=True))


def _line_before(found: re.Match[str]) -> str:
    """Return the text from the start of a match's line up to the match, or as much of it as matters."""
    return found.string[max(found.start() - 2_000, 0) : found.start()].rpartition("\n")[2]


def _html_tag(found: re.Match[str]) -> str:
    """Return the Markdown for one tag. A line break goes on with its quotation, and cannot be in a table's row."""
    mark, before = _HTML_TAGS[found[1].lower()], _line_before(found)
    if "\n" not in mark:
        return mark
    if before.lstrip("> ").startswith("|"):
        return " "
    if mark == "\n" and found.string.startswith("\n", found.end()):
        return ""
    return mark.replace("\n", "\n" + before[: len(before) - len(before.lstrip("> "))])


def _character(entity: re.Match[str]) -> str:
    """Return the character that an HTML entity stands for, escaped if it is markup."""
    return re.sub(r"[\\*_~`|\[\]<>#]", r"\\\g<0>", without_noncharacters(html.unescape(entity[0])))


def _callout_title(found: re.Match[str]) -> str:
    """Return the first line of a callout's quotation: its title in bold, or else its type, such as "Warning".

    A match that follows other words on its line is returned as it is.
    """
    if _line_before(found).strip("> \t-*+"):
        return found[0]
    title = found[2].strip() or _INITIALS.sub(lambda one: one[0].upper(), found[1].replace("-", " ").capitalize())
    return f"**{title.replace('**', '')}**"


def _task_box(found: re.Match[str]) -> str:
    """Return ☐ or ☑ for the box that starts a list's item. Brackets anywhere else are returned as they are."""
    if not _LIST_ITEM.fullmatch(_line_before(found)) or found[1].isdigit():
        return found[0]
    return "☐" if found[1] == " " else "☑"
