"""Lucide's icons, as inline SVG."""

from functools import cache

from lucide.jinja import lucide
from markupsafe import Markup


@cache
def icon(name: str) -> Markup:
    """Return an icon as inline SVG, with the size and colour of the text around it. An empty name gives a default."""
    return Markup(lucide(name or "circle-dot", size=None, aria_hidden="true", **{"class": "icon"}))
