"""The manual: the Markdown pages in `docs/`, as HTML and as a list of sections that can be searched and linked to.

`docs/README.md` lists the pages. Two kinds of comment can follow a heading. `<!-- search: private secret -->` gives
more words that find the section. `<!-- actions: pace, pause -->` names the actions whose forms link to it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle, pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from tableside.games import registry

_PACKAGE = Path(__file__).parents[1]
# A wheel has the manual inside the package. A checkout has it beside `src`.
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parents[1] / "docs"
INDEX = "README"
# In the text of a section, this ends each row of a table.
END_OF_ROW = "¶"
# A screenshot has this many pixels for each CSS pixel, so that it is sharp on a phone.
SCREENSHOT_SCALE = 1.5

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Section(NamedTuple):
    """A heading of the manual, with the plain text under it. `level` is 1 for a page's title."""

    address: str
    title: str
    level: int
    page_title: str
    keywords: str
    actions: list[str]
    text: str


class Part(NamedTuple):
    """One heading of the contents, such as "For hosts", with the title of each of its pages by the page's name."""

    title: str
    pages: dict[str, str]


@cache
def page_names() -> frozenset[str]:
    """Return the name of each page, which is its file's name without ".md"."""
    return frozenset(path.stem for path in FOLDER.glob("*.md"))


@cache
def images() -> dict[str, Path]:
    """Return the path of each of the manual's pictures, by its file name."""
    return {path.name: path for path in FOLDER.glob("images/*.webp")}


def address_of(name: str) -> str:
    """Return the address of the page with this name."""
    return "/help" if name == INDEX else f"/help/{name}"


def anchor(title: str) -> str:
    """Return the id that GitHub gives a heading, so that a link works both there and here."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _source(name: str) -> str:
    """Read the Markdown of the page with this name from disk."""
    return (FOLDER / f"{name}.md").read_text(encoding="utf-8")


@cache
def contents() -> list[Part]:
    """Return the parts of the manual, in order. Each has the pages that start a list item under its heading."""
    _, *parts = re.split(r"^## ", _source(INDEX), flags=re.MULTILINE)
    link = re.compile(r"^- \[(.*?)\]\(([\w-]+)\.md\)", re.MULTILINE)
    return [Part(part.partition("\n")[0], {name: title for title, name in link.findall(part)}) for part in parts]


@cache
def sections(name: str) -> list[Section]:
    """Return the sections of the page with this name, which must be one of `page_names`. The first has its title."""
    return list(_sections(name, _PARSER.parse(_source(name))))


@cache
def html(name: str) -> Markup:
    """Return the page with this name as HTML, without its title."""
    tokens = _PARSER.parse(_source(name))
    headings = [one for one in tokens if one.type == "heading_open"]
    for heading, section in zip(headings[1:], sections(name)[1:], strict=True):
        heading.attrs["id"] = section.address.partition("#")[2]
    _label_cells(tokens)
    for token in tokens:
        _adapt_links(token.children or [])
    # The first three tokens are the title, which the template shows.
    body = _PARSER.renderer.render([one for one in tokens[3:] if one.type != "html_block"], _PARSER.options, {})
    # A screenshot is small on a phone, so it links to itself at full size.
    body = re.sub(r'<img src="(.*?)".*?>', r'<a href="\1">\g<0></a>', body)
    # A wide block of code scrolls, which a keyboard must be able to do too.
    return Markup(body.replace("<pre>", '<pre tabindex="0">'))


@cache
def tasks() -> list[Section]:
    """Return the sections of the first part of the manual, which has the guides for players and GMs."""
    return [one for name in contents()[0].pages for one in sections(name)]


def section_for(action: str) -> Section | None:
    """Return the first section of the guides for players and GMs whose `actions` comment has this id, or None."""
    return next((one for one in tasks() if action in one.actions), None)


def _comment(kind: str, tokens: Sequence[Token]) -> str:
    """Return the text of the comments of one kind, such as "search", among some tokens."""
    comments = "".join(one.content for one in tokens if one.type == "html_block")
    return " ".join(re.findall(f"<!-- {kind}: (.*?) -->", comments))


def _plain_text(token: Token) -> str:
    """Return the words of an inline token or a block of code, without markup, or the mark between a table's cells."""
    if token.type == "fence":
        return token.content
    if token.type in ("td_close", "th_close", "tr_close"):
        return END_OF_ROW if token.type == "tr_close" else "–"
    parts = (one for one in token.children or [] if one.type != "image")
    return "".join(" " if one.type == "softbreak" else one.content for one in parts)


def _sections(name: str, tokens: Sequence[Token]) -> Iterator[Section]:
    """Yield a page's sections. The address of a repeated heading gets a number, as on GitHub."""
    starts = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    ids: list[str] = []
    for start, end in pairwise([*starts, len(tokens)]):
        title, body = _plain_text(tokens[start + 1]), tokens[start + 3 : end]
        ids.append(anchor(title))
        repeats = ids.count(ids[-1]) - 1
        id = f"{ids[-1]}-{repeats}" if repeats else ids[-1]
        yield Section(
            address=address_of(name) + (f"#{id}" if start else ""),
            title=title,
            level=int(tokens[start].tag[1]),
            page_title=_plain_text(tokens[1]),
            keywords=_comment("search", body),
            actions=re.findall(r"\w+", _comment("actions", body)),
            text=" ".join(" ".join(map(_plain_text, body)).split()).replace(f"– {END_OF_ROW}", END_OF_ROW),
        )


def _label_cells(tokens: Sequence[Token]) -> None:
    """Give each cell of a table its column's heading, which a phone shows when it stacks the cells of a row."""
    starts = [at for at, token in enumerate(tokens) if token.type == "table_open"]
    for start, end in pairwise([*starts, len(tokens)]):
        headings = [_plain_text(tokens[at + 1]) for at in range(start, end) if tokens[at].type == "th_open"]
        for cell, heading in zip((one for one in tokens[start:end] if one.type == "td_open"), cycle(headings)):
            cell.attrs = {"data-label": heading}
        for heading_cell in (one for one in tokens[start:end] if one.type == "th_open"):
            # This drops its alignment, which is an inline style that the page would not allow.
            heading_cell.attrs = {}
        tokens[start].attrs = {"class": "wide"} if len(headings) > 2 else {}


def _adapt_links(inline: Sequence[Token]) -> None:
    """Point links and pictures at their addresses on this server, by changing the tokens.

    A link to an https address stays as it is. A link to a file that is not served becomes plain text.
    """
    for at, token in enumerate(inline):
        if token.type == "image":
            token.attrs |= _image_attributes(str(token.attrs["src"]))
        elif token.type == "link_open" and (address := _served_address(str(token.attrs["href"]))):
            token.attrs["href"] = address
        elif token.type == "link_open":
            token.hidden = next(one for one in inline[at:] if one.type == "link_close").hidden = True


def _image_attributes(source: str) -> dict[str, str | int]:
    """Return a picture's address and size. Without its size, a link to a section would land in the wrong place."""
    # Pillow is slow to import, and the server needs it for nothing else.
    from PIL import Image

    with Image.open(FOLDER / source) as image:
        width, height = (round(side / SCREENSHOT_SCALE) for side in image.size)
    return {"src": f"/help/{source}", "width": width, "height": height, "loading": "lazy"}


def _served_address(link: str) -> str:
    """Return the address that a link in the Markdown has on this server, or "" if its file is not served.

    An https address, or a link within the page, is returned as it is.
    """
    path, hash, fragment = link.partition("#")
    if not path or path.startswith("https://"):
        return link
    if path.removesuffix(".md") in page_names():
        return address_of(path.removesuffix(".md")) + hash + fragment
    games = (game for game in registry.games() if path.endswith(f"/{registry.folder(game).name}/rules.md"))
    return next((f"/rules/{game.id}{hash}{fragment}" for game in games), "")
