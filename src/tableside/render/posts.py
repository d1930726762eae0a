"""A post in a forum's markup.

It is made from the HTML that was stored with the post, since parsing its Markdown again takes ten times as long. That
HTML is our own, from `markdown.to_html`, so it has only the tags named here, and every < in its text is escaped.
"""

import re

from tableside.render.markdown import with_links
from tableside.render.markdown_rules import SPOILER_CLOSING, SPOILER_OPENING
from tableside.render.markup import Markup

_TAG_AND_TEXT = re.compile("<(/?[a-z]+)([^>]*)>([^<]*)")
_STYLES = {"/strong": "bold", "/em": "italic", "/s": "struck", "/spoiler": "spoiler"}
_ATTRIBUTE = re.compile('="([^"]*)"')


def post_text(html: str, markup: Markup, *, with_spoilers: bool = True) -> str:
    """A post's words, with its emphasis, links, quotations and lists spelt as the markup spells them."""
    converter = _Converter(markup, with_spoilers)
    # A line break is kept in its text. A roll's total, a mention and a link to a name are plain text like any other.
    html = with_links(html, lambda name, label: label) if "data-name" in html else html
    html = html.replace("<br>\n", "\r").replace('<b class="total">', "").replace("</b>", "")
    html = (
        html.replace('<b class="mention">', "")
        .replace(SPOILER_OPENING, "<spoiler>")
        .replace(SPOILER_CLOSING, "</spoiler>")
    )
    for name, attributes, text in _TAG_AND_TEXT.findall(html):
        converter.add_tag(name, attributes)
        # A bare newline is only the HTML's own layout.
        if text and (text != "\n" or converter.is_code):
            converter.add_text(text.replace("\r", "\n"))
    # Pieces are escaped one by one, so these can be made where two meet.
    return converter.done.rstrip().replace("@everyone", "@\u200beveryone").replace("@here", "@\u200bhere")


def _unescaped(html: str) -> str:
    if "&" not in html:
        return html
    return html.replace("&quot;", '"').replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


class _Converter:
    def __init__(self, markup: Markup, with_spoilers: bool) -> None:
        self.markup = markup
        self.with_spoilers = with_spoilers
        self.done = ""
        # The text of the present paragraph, and then of each inline tag that is open within it.
        self.open = [""]
        self.links: list[str] = []
        # For each open list, the number of its next item, or None if it has bullets.
        self.lists: list[int | None] = []
        self.quotes = 0
        self.bullet = ""
        self.is_heading = self.is_code = self.has_cell = False

    def add_text(self, html: str) -> None:
        text = self.markup.escape_in_runs(_unescaped(html))
        # Pieces are escaped one by one, so an @ must not be left to join whatever comes next.
        self.open[-1] += f"{text}\u200b" if text.endswith("@") else text

    def add_tag(self, name: str, attributes: str) -> None:
        if name in ("strong", "em", "s", "spoiler", "a"):
            self.open.append("")
            if name == "a":
                self.links.append(_unescaped(_ATTRIBUTE.findall(attributes)[0]))
        elif name in _STYLES:
            inner = self.open.pop()
            is_shown = self.with_spoilers or name != "/spoiler"
            self.open[-1] += self.markup.wrap(_STYLES[name], inner) if is_shown else "…"
        elif name == "/a":
            inner = self.open.pop()
            self.open[-1] += self.markup.linked(inner, self.links.pop())
        elif name in ("th", "td"):
            # Stock forums and Discord have no tables, so a row is a line.
            self.open[-1] += " │ " if self.has_cell else ""
            self.has_cell = True
        elif name not in ("code", "/code", "/th", "/td"):
            self._end_paragraph()
            self._add_block_tag(name, attributes)

    def _end_paragraph(self) -> None:
        text, self.open = self.open[0], [""]
        if self.is_code:
            self.done += text + "\n"
        elif text:
            text = self.markup.wrap("bold" if self.is_heading else "", text.removesuffix("\n"))
            self.done += "│ " * self.quotes + self.bullet + text + ("\n" if self.bullet or self.has_cell else "\n\n")
            self.bullet = ""
        self.has_cell = False

    def _add_block_tag(self, name: str, attributes: str) -> None:
        self.is_heading, self.is_code = name == "p" and bool(attributes), name == "pre"
        match name:
            case "p" | "/p":
                pass
            case "blockquote" | "/blockquote":
                self.quotes += 1 if name == "blockquote" else -1
            case "ul":
                self.lists.append(None)
            case "ol":
                self.lists.append(int(_ATTRIBUTE.findall(attributes)[0]) if attributes else 1)
            case "/ul" | "/ol":
                self.lists.pop()
            case "li":
                number = self.lists[-1]
                self.bullet, self.lists[-1] = ("• ", None) if number is None else (f"{number}. ", number + 1)
            case "/table":
                self.done += "\n"
            case "hr":
                self.done += "· · ·\n\n"
