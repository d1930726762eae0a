"""Turning `{On the road}` in a page into a button that rolls on the random table with that name."""

import json
import re
from collections.abc import Callable
from html import escape, unescape

from markupsafe import Markup

from tableside.engine.content import Content
from tableside.web.icons import icon

# Code, links and the insides of tags are matched too, so that braces there are left alone.
_IN_HTML = re.compile(r"<(code|a)\b.*?</\1>|<[^<>]*>|\{(?P<name>[^{}<>\n]{1,300})\}", re.DOTALL)


def with_table_buttons(html: str, find: Callable[[str], Content | None], is_gm: bool) -> Markup:
    """Return our own HTML with a button in place of each name in braces for which `find` returns a table.

    The button rolls a GM-only table secretly, and any other openly. The GM gets a second one, for the other way.
    """

    def button(label: str, style: str, table: Content, *, is_secret: bool) -> str:
        args = escape(json.dumps({"table": table.name, "secret": is_secret}))
        name = escape(f"Roll on {table.name}{(' secretly' if is_secret else ' openly') * is_gm}")
        return f'<button class="{style}" data-action="roll_on" data-args="{args}" aria-label="{name}">{label}</button>'

    def draw(found: re.Match[str]) -> str:
        if not (table := found["name"] and find(unescape(found["name"]))):
            return found[0]
        is_secret = getattr(table, "secret", False)
        buttons = button(
            f"{icon('lock' if is_secret else 'dices')} {escape(table.name)}", "small", table, is_secret=is_secret
        )
        if is_gm:
            buttons += " " + button("openly" if is_secret else "secretly", "link", table, is_secret=not is_secret)
        return f"<span data-at-once>{buttons}</span>"

    return Markup(_IN_HTML.sub(draw, str(html)) if "{" in html else html)
