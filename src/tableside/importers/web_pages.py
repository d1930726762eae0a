"""Reading a saved web page as a note."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

import webencodings
from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector

from tableside.importers import html, limits
from tableside.importers.upload import Unreadable, Upload
from tableside.render.private_tags import has_private_markup

SUFFIXES = (".html", ".htm", ".xhtml")

_SAVED_FROM = re.compile(r"<!-- saved from url=\([0-9]+\)(https?://\S+)")
# These are as converting has escaped them.
_WIKI_LINK = re.compile(r"\\\[\\\[[^\[\]\n]{1,1000}\]\\\]")
_BBCODE_TAG = re.compile(r"\\\[/?(?:\\\*|[a-z])[^\[\]\n]{0,2000}\](?!\()", re.IGNORECASE)


class WebPage(NamedTuple):
    """A web page's title, and as Markdown, what a browser shows of it and what a browser hides."""

    title: str
    text: str
    hidden: str


def read(upload: Upload, path: str) -> WebPage:
    """Read a web page, in the encoding that it declares. Its menus are dropped. Raises `Unreadable`."""
    owner = re.match("(.*)_files/", path)
    if owner and any(owner[1] + suffix in upload for suffix in SUFFIXES):
        raise Unreadable("The file is only a part of a saved web page, such as an advertisement.")
    declared = EncodingDetector.find_declared_encoding(upload.read(path, limits.NOTE_BYTES), is_html=True)
    encoding = declared if declared and webencodings.lookup(declared) and "16" not in declared else "utf-8"
    source = "".join(upload.lines(path, limits.NOTE_BYTES, encoding))
    soup = html.parse(source, is_note=True)
    title = soup.title.get_text(" ", strip=True) if soup.title else ""
    if saved_from := _SAVED_FROM.search(source, 0, 2_000):
        _point_links_at(saved_from[1], soup)
    for unwanted in soup.find_all(["nav", "meta", "link"]):
        unwanted.extract()
    hidden = [_as_markdown(one) for one in html.take_hidden(soup, is_post=False)]
    return WebPage(title, _as_markdown(soup), "\n\n".join(filter(None, hidden)))


def _point_links_at(site: str, soup: BeautifulSoup) -> None:
    """Make the relative links of a page that was saved from the web lead back there."""
    for link in soup.find_all("a", href=re.compile("^[^#]")):
        with suppress(ValueError):
            link["href"] = urljoin(site, str(link["href"]))


def _as_markdown(root: Tag) -> str:
    """Return HTML as Markdown, in which `[[links]]`, BBCode and a forum's private lines can still be found."""
    text = _WIKI_LINK.sub(_unescaped, html.to_markdown(root))
    text = _BBCODE_TAG.sub(_unescaped, text) if "\\[/" in text else text
    return re.sub(r"\\([\[\]=<>])", r"\1", text) if has_private_markup(text) else text


def _unescaped(found: re.Match[str]) -> str:
    """Return the matched text without the backslashes that escape its characters."""
    return re.sub(r"\\(.)", r"\1", found[0])
