"""A post in a forum's markup.

It is made from the HTML that was stored with the post, since parsing its Markdown again takes ten times as long. That
HTML is our own, from `markdown.to_html`, so it has only the tags named here, and every < in its text is escaped.
"""

import re
from itertools import compress, islice

from tableside.engine.log import Entry, Line, Post
from tableside.render.markdown import with_links
from tableside.render.markup import PLAIN, Markup
from tableside.render.spoilers import SPOILER_CLOSING, SPOILER_OPENING

_TAG_AND_TEXT = re.compile("<(/?[a-z]+)([^>]*)>([^<]*)")
_STYLES = {"/strong": "bold", "/em": "italic", "/s": "struck", "/spoiler": "spoiler"}
_ATTRIBUTE = re.compile('="([^"]*)"')
_BARE_ADDRESS = re.compile('<a [^>]* class="bare">(.*?)</a>')
_NUMBER = re.compile('(?:start|value)="([0-9]+)"')


def excerpt(post: Post, length: int = 90) -> str:
    """Return the start of a post as one line of plain text, without its spoilers.

    With only pictures, it is "A picture". It does not check whether the post is hidden or whispered, so pass it as the
    reader sees it.
    """
    # It is not for a forum, so a mention needs no invisible character to stop it from pinging someone.
    words = " ".join(post_text(post.html, PLAIN, with_spoilers=False).replace("@\u200b", "@").split())
    words = words or ("A picture" if post.images else "")
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"


def post_text(html: str, markup: Markup, *, with_spoilers: bool = True) -> str:
    """Convert a post's stored HTML to a forum's markup, keeping its emphasis, links, quotations and lists.

    The text is escaped, so that it pings nobody. With `with_spoilers` off, each spoiler is replaced by "…".
    """
    converter = _Converter(markup, with_spoilers)
    # A line break is kept in its text. A roll's total, a mention and a link to a name are plain text like any other.
    html = with_links(html, lambda name, label: label) if "data-name" in html else html
    # Every forum makes its own link of a bare address.
    html = _BARE_ADDRESS.sub(r"\1", html) if "</a>" in html else html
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


def spoilered_rolls(entry: Entry) -> set[int]:
    """Return the numbers of the inline rolls that are inside a spoiler in an entry's post."""
    post = entry.post
    if not (post and post.totals and SPOILER_OPENING in post.html):
        return set()
    is_hidden = [
        at > 0 and in_spoiler == 0
        for at, piece in enumerate(post.html.split(SPOILER_OPENING))
        for in_spoiler, html in enumerate(piece.split(SPOILER_CLOSING))
        for _ in range(html.count('<b class="total">'))
    ]
    return {line.roll.number for lines in compress(inline_roll_lines(entry), is_hidden) for line in lines if line.roll}


def inline_roll_lines(entry: Entry) -> list[list[Line]]:
    """Return the log lines for each inline roll in an entry's post. One such as `[[3x d6]]` has several lines."""
    counts = [len(total.split(", ")) for total in (entry.post.totals if entry.post else ())]
    lines = [line for line in entry.lines if line.roll]
    # A prepared scene's words are posted after it has opened. Any other words come before their action.
    rest = iter(lines[-sum(counts) :] if entry.action == "open_prepared" else lines)
    return [list(islice(rest, count)) for count in counts]


def _unescaped(html: str) -> str:
    """Turn the four HTML entities that our renderer writes back into their characters."""
    if "&" not in html:
        return html
    return html.replace("&quot;", '"').replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


class _Converter:
    """Builds a forum's markup from the tags and text of our HTML, in order. The result is in `done`."""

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
        """Add some text from the HTML to the innermost open tag, escaped for the forum."""
        text = self.markup.escape_in_runs(_unescaped(html))
        # Pieces are escaped one by one, so an @ must not be left to join whatever comes next.
        self.open[-1] += f"{text}\u200b" if text.endswith("@") else text

    def add_tag(self, name: str, attributes: str) -> None:
        """Handle one HTML tag. An inline tag opens or closes a style or a link, and a block tag ends the paragraph.

        A table's cells are joined on one line with bars, and code tags are ignored. A closing tag's `name` starts with
        "/".
        """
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
        """Move the present paragraph to the finished text, with its quotation bars, bullet and heading style."""
        text, self.open = self.open[0], [""]
        if self.is_code:
            self.done += text + "\n"
        elif text:
            text = self.markup.wrap("bold" if self.is_heading else "", text.removesuffix("\n"))
            self.done += "│ " * self.quotes + self.bullet + text + ("\n" if self.bullet or self.has_cell else "\n\n")
            self.bullet = ""
        self.has_cell = False

    def _add_block_tag(self, name: str, attributes: str) -> None:
        """Keep track of the quotation, list, heading or code block that a block tag opens or closes.

        A list item sets the next bullet or number. A horizontal rule is written out as three dots.
        """
        self.is_heading, self.is_code = name == "p" and bool(attributes), name == "pre"
        typed = _NUMBER.search(attributes)
        match name:
            case "p" | "/p":
                pass
            case "blockquote" | "/blockquote":
                self.quotes += 1 if name == "blockquote" else -1
            case "ul":
                self.lists.append(None)
            case "ol":
                self.lists.append(int(typed[1]) if typed else 1)
            case "/ul" | "/ol":
                self.lists.pop()
            case "li":
                number = int(typed[1]) if typed else self.lists[-1]
                self.bullet, self.lists[-1] = ("• ", None) if number is None else (f"{number}. ", number + 1)
            case "/table":
                self.done += "\n"
            case "hr":
                self.done += "· · ·\n\n"
