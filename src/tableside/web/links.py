"""Rendering `[[links]]`. Each points at the table's `/link` route, which works out its target when it is followed."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from html import escape
from urllib.parse import quote, urlencode

from markupsafe import Markup

from tableside.engine.log import Post
from tableside.render import headings, markdown, placed_pictures
from tableside.render.posts import excerpt
from tableside.tables import ImageView, Welcome

# A page can be long, and is read far more often than it is written.
_rendered = lru_cache(maxsize=128)(markdown.to_html_unrolled)


def linked(html: str, table_path: str, source: object = "", leading: Container[str] | None = None) -> Markup:
    """Turn the wiki links in our own HTML into working links. `source` is the entry, page or scene that holds it.

    If `leading` is given, links to any other name are marked as unwritten. With no `table_path`, nothing is linked.
    """

    counts = Counter[str]()

    def draw(name: str, label: str) -> str:
        counts[name] += 1
        key = markdown.link_key(name, counts[name])
        href = escape(f"{table_path}/link?{urlencode({'name': key, 'source': source})}{fragment_for(name)}")
        style = "wiki" if leading is None or name in leading or key in leading else "wiki unwritten"
        return f'<a class="{style}" href="{href}" data-over>{label}</a>'

    return Markup(markdown.with_links(html, draw) if table_path and "data-name" in html else html)


def fragment_for(name: str) -> str:
    """Return the end of the address for a link to a heading, such as "#h-past" for `Marta#Past`, or else "".

    A browser keeps it when it is redirected to the page.
    """
    heading = headings.readings(name)[-1][1]
    return f"#{quote(headings.anchor(heading))}" if heading else ""


def prose(text: str, table_path: str, source: str = "", leading: Container[str] | None = None) -> Markup:
    """Render Markdown with working wiki links, as `linked` does. Its inline rolls are shown but not rolled."""
    return linked(_rendered(text), table_path, source, leading)


def prose_excerpt(text: str) -> str:
    """Return the start of some Markdown as one line of plain text, without its spoilers."""
    return excerpt(Post(text=text, html=_rendered(text)), 300)


def page_prose(
    text: str, table_path: str, source: str, leading: Container[str], pictures: Iterable[ImageView | None]
) -> Markup:
    """Render a part of a page as `prose` does, with ids on its headings, and its `pictures` in their places."""

    def draw(image: ImageView) -> str:
        picture = _picture(image, f"{table_path}/images/{image.id}?size=medium")
        return f'<a class="placed" href="{table_path}/pictures/{image.id}" data-over>{picture}</a>'

    return _with_pictures(headings.with_anchors(str(prose(text, table_path, source, leading))), pictures, draw)


def welcome_prose(welcome: Welcome, table_path: str) -> tuple[Markup, Markup]:
    """Render the welcome page for someone who has no seat. Return its text, and the pictures that have no place in it.

    Its links to names become plain words, whatever they lead to.
    """

    def draw(image: ImageView) -> str:
        address = f"{table_path}/welcome/{image.id}?key={welcome.keys[image.id]}"
        return f'<span class="placed">{_picture(image, address)}</span>'

    text = _with_pictures(markdown.with_links(_rendered(welcome.text), lambda name, label: label), welcome.images, draw)
    placed = placed_pictures.placed_in(welcome.text)
    return text, Markup("".join(draw(image) for image in welcome.images if image.id not in placed))


def _with_pictures(html: str, pictures: Iterable[ImageView | None], draw: Callable[[ImageView], str]) -> Markup:
    """Draw `pictures` in their places. The mark of any other picture is dropped, since it gives no right to see it."""
    drawn = {image.id: draw(image) for image in pictures if image}
    return Markup(placed_pictures.with_pictures(html, lambda id: drawn.get(id, "")))


def _picture(image: ImageView, address: str) -> str:
    """Return a lazily loaded `<img>` tag for an image at `address`, with its size and its description."""
    size, words = f'width="{image.width}" height="{image.height}"', escape(image.description or "A picture")
    return f'<img src="{escape(address)}" {size} alt="{words}" loading="lazy">'
