"""A game's rules as HTML."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape, unescape
from pathlib import Path

from markdown_it import MarkdownIt
from msgspec import Struct

from tableside.engine.content import Content
from tableside.engine.content_rules import ActionWording
from tableside.engine.editing import settings_of
from tableside.engine.game import AnyGame
from tableside.engine.library import Library
from tableside.games import registry
from tableside.web.templating import slug

_EVERY_TABLE = Path(__file__).with_name("table_rules.md")


@cache
def _rulebook(game: AnyGame) -> str:
    """Return a game's `rules.md` and the rules of every table as HTML, with anchors and with rulings marked."""
    text = (registry.file_of(game, "rules.md") or f"# {game.name}\n") + "\n" + _EVERY_TABLE.read_text(encoding="utf-8")
    html: str = MarkdownIt("commonmark", {"html": False}).enable("table").render(text)
    html = re.sub(
        "<(h[23])>(.*?)(?=</h)", lambda found: f'<{found[1]} id="{slug(unescape(found[2]))}">{found[2]}', html
    )
    return re.sub("<p><em>(Ruling|Ours|Book|Guide|Fate):</em>", r'<p class="marked"><b class="mark">\1</b>', html)


@cache
def headings(game: AnyGame, deepest: int = 2) -> list[tuple[str, str]]:
    """Return the element id and the text of each heading in a game's rules, down to the level `deepest`."""
    found = re.findall(f'<h[2-{deepest}] id="(.*?)">(.*?)</h', _rulebook(game))
    return [(id, unescape(re.sub("<.*?>", "", html))) for id, html in found]


def lists(game: AnyGame, library: Library) -> dict[str, Sequence[Content]]:
    """Return the entries that a rules page lists, by the heading of each list."""
    return {key.replace("_", " ").capitalize(): library.all(kind) for key, kind in game.content.items()}


def as_played(game: AnyGame, rules: Struct | None, library: Library) -> str:
    """Return a game's rules as HTML without the title, with the table's house rule values and stat names filled in.

    Where its packs reword an action, their wording replaces the book's.
    """
    html = re.sub("^<h1>.*?</h1>", "", _rulebook(game))
    html = re.sub("(?<=>)[^<]+", lambda text: library.with_stat_labels(text[0], escape), html)
    for setting in settings_of(type(rules)) if rules else []:
        value = getattr(rules, setting.name)
        words = escape(f"{setting.title}: {setting.say(value)}")
        chip = f'<span class="house">{words}</span>'
        if value != setting.default:
            chip = f'<strong class="house changed">At this table, instead: {words}</strong>'
        html = html.replace(f"<code>{setting.name}</code>", chip)
    for name, wording in game.content_rules.reworded_actions(library).items():
        html = _with_wording(html, name, wording)
    return html


def _with_wording(html: str, heading: str, wording: ActionWording) -> str:
    """Return `html` with a table's own wording in place of the block quote that follows the `<h3>` `heading`."""
    details = "".join(f'<li dir="auto">{escape(line)}</li>' for line in wording.details)
    quote = (
        '<blockquote><p><strong class="house changed">This table’s own wording</strong></p>'
        f'<p class="own" dir="auto">{escape(wording.help)}</p>{f"<ul>{details}</ul>" if details else ""}</blockquote>'
    )
    usual = rf"(?s)(?<=>{re.escape(escape(heading))}</h3>\n)<blockquote>.*?</blockquote>"
    return re.sub(usual, lambda _: quote, html)
