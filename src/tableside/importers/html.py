"""Converting HTML to our Markdown, for saved web pages and for forums' posts."""

import re
from typing import Any

from bs4 import BeautifulSoup, Comment, Tag
from markdownify import ATX, MarkdownConverter

from tableside.render.private_tags import SECRET_CLASS

_NOT_TEXT = ["script", "style", "template", "noscript", "svg", "button", "select"]
_SPOILER_CLASS = re.compile(r"^(spoiler|spoiled|spoilcontent|bbCodeBlock--spoiler|bbCodeInlineSpoiler)$")
_IS_SECRET_CLASS = re.compile(SECRET_CLASS, re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|(?<!-)color\s*:\s*transparent", re.IGNORECASE)
# What browsers, Word and web frameworks write in comments.
_MACHINE_COMMENT = re.compile(r"\s*(?:\[if |saved from url|(?:Start|End)Fragment|\W*$)")
_PDF_OR_SVG = re.compile(r"[^#?]*\.(?:pdf|svg)(?=[#?]|$)", re.IGNORECASE)


class _Converter(MarkdownConverter):
    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return a picture, even in a heading or a table's cell, where the library would drop it."""
        return str(super().convert_img(el, text, set()))  # type: ignore[misc]

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return a line break, which in our Markdown is a plain newline."""
        return (" " if "_inline" in parent_tags else "\n") + text

    def convert_spoiler(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return a spoiler. One with several lines has its bars on lines of their own, to keep lists and quotations."""
        text = text.strip()
        if not text or "spoiler" in parent_tags:
            return text
        return f"\n\n||\n\n{text}\n\n||\n\n" if "\n" in text else f"||{text}||"

    def convert_details(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return a folded section as a spoiler, in a paragraph of its own."""
        return f"\n\n{self.convert_spoiler(el, text, parent_tags)}\n\n"

    def convert_summary(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return the label of a folded section, on a line of its own."""
        return f"\n\n{text.strip()}\n\n"

    def convert_title(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Return "", since a browser shows a web page's title only on its tab."""
        return ""


def parse(html: str, *, is_note: bool = False) -> BeautifulSoup:
    """Parse HTML for `to_markdown`, and drop what is not text to read, such as scripts.

    In a note, each drawing and PDF becomes a picture, so that it is reported like any other that cannot come in.
    """
    # Beautiful Soup warns about text that has no tags and looks like an address.
    soup = BeautifulSoup(f"{html}<!---->", "html.parser")
    for tag in soup.find_all(["svg", "embed", "object", "iframe"]) if is_note else ():
        if file := _PDF_OR_SVG.match(str(tag.get("src") or tag.get("data") or "")):
            tag.name, tag["src"] = "img", file[0]
        elif tag.name == "svg" and not tag.has_attr("aria-hidden"):
            tag.insert_before(soup.new_tag("img", src="data:"))
    for tag in soup.find_all(_NOT_TEXT):
        tag.extract()
    return soup


def take_hidden(soup: BeautifulSoup, *, is_post: bool) -> list[Tag]:
    """Take out the comments, and the elements that are hidden or marked as secret. Return those that people wrote.

    In a forum's post, spoilers stay, since anyone could open them, and every comment is the forum's own.
    """
    found: list[Tag] = []
    waiting = list(reversed(soup.contents))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Comment):
            found += [parse(str(node))] if not (is_post or _MACHINE_COMMENT.match(node)) else []
            node.extract()
        elif isinstance(node, Tag) and _is_hidden(node) and not (is_post and _is_spoiler(node)):
            found.append(node.extract())
        elif isinstance(node, Tag):
            waiting += reversed(node.contents)
    return found


def _is_hidden(tag: Tag) -> bool:
    """Whether a tag itself is hidden from readers by an attribute or a style, or is marked as an unrevealed secret."""
    classes = tag.get_attribute_list("class")
    return (
        tag.has_attr("hidden")
        or bool(_HIDING_STYLE.search(str(tag.get("style", ""))))
        or tag.get("data-visibility") in ("gm", "owner", "none")
        or (any(map(_IS_SECRET_CLASS.fullmatch, classes)) and "revealed" not in classes)
    )


def _is_spoiler(tag: Tag) -> bool:
    """Whether a tag has one of the CSS classes that forums give to spoilers."""
    return any(map(_SPOILER_CLASS.match, tag.get_attribute_list("class")))


def to_markdown(html: str | Tag) -> str:
    """Return HTML as Markdown that shows the same words. Anything in its text that looks like markup is escaped.

    A picture becomes `![description](address)`, and a link `[text](address)`, with each address as it was. Folded
    sections and forums' spoilers become spoilers. A `Tag` that is passed in is changed.
    """
    root = parse(html) if isinstance(html, str) else html
    for tag in root.find_all(class_=_SPOILER_CLASS):
        tag.name = "spoiler"
    for folded in root.find_all("details"):
        # Its label is meant to be seen.
        if label := folded.find("summary", recursive=False):
            folded.insert_before(label.extract())
    options: dict[str, Any] = {"heading_style": ATX, "bullets": "-", "escape_misc": True, "table_infer_header": True}
    try:
        # A newline in HTML is only a space. These two options join the lines without wrapping them again.
        text = _Converter(**options, wrap=True, wrap_width=None).convert_soup(root)
    except RecursionError:
        # Tags that are never closed can nest thousands deep. The words are still worth having.
        return to_markdown(BeautifulSoup("", "html.parser").new_tag("p", string=root.get_text(" ")))
    # Our Markdown has no entities, and an ampersand with a backslash would not be found by a search.
    return text.replace("\\&", "&").strip()
