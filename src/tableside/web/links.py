"""Rendering `[[links]]`. Each points at the table's `/link` route, which works out its target when it is followed."""

from collections import Counter
from collections.abc import Container
from functools import lru_cache
from html import escape
from urllib.parse import urlencode

from markupsafe import Markup

from tableside.render import markdown
from tableside.render.private_tags import split_private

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
        href = escape(f"{table_path}/link?{urlencode({'name': key, 'source': source})}")
        style = "wiki" if leading is None or name in leading or key in leading else "wiki unwritten"
        return f'<a class="{style}" href="{href}" data-over>{label}</a>'

    return Markup(markdown.with_links(html, draw) if table_path and "data-name" in html else html)


def prose(text: str, table_path: str, source: str = "", leading: Container[str] | None = None) -> Markup:
    """Render Markdown with working wiki links, as `linked` does. Its inline rolls are shown but not rolled."""
    return linked(_rendered(text), table_path, source, leading)


def public_prose(text: str, table_path: str) -> Markup:
    """Render Markdown as `prose` does, without any private parts that an earlier release let into it."""
    return prose(split_private(text)[0], table_path)
