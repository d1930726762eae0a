"""Lucide's icons, as inline SVG."""

from functools import cache

from lucide.jinja import lucide
from markupsafe import Markup


@cache
def icon(name: str) -> Markup:
    """An icon that takes its size and colour from the text around it. An action with none has a plain one."""
    return Markup(lucide(name or "circle-dot", size=None, aria_hidden="true", **{"class": "icon"}))
