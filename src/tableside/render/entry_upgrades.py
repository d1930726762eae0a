"""Upgrading the log entries that earlier releases stored. These upgrades need to render Markdown."""

from functools import lru_cache

from tableside.engine.audience import Audience
from tableside.engine.log import ENTRY, Entry, Post
from tableside.render import markdown
from tableside.render.posts import inline_roll_lines
from tableside.render.private_tags import private_parts, split_private

# An old entry is upgraded each time that it is read.
_rendered = lru_cache(maxsize=128)(markdown.to_html)


def load_entry(stored: str) -> Entry:
    """Decode a log entry of any release.

    An older entry is also upgraded: its headings get roles, its spoilers are hidden, and text that it marks as private
    is edited out.
    """
    entry = ENTRY.load(stored)
    if not ENTRY.is_current(stored):
        _give_headings_roles(entry)
        _hide_marked_text(entry)
    return entry


def _give_headings_roles(entry: Entry) -> None:
    """Mark the heading that opens a scene or a session. The first release stored no roles."""
    headings = [line for line in entry.lines if line.heading]
    if not headings or any(line.role in ("scene", "session") for line in headings):
        return
    if entry.action == "scene":
        headings[-1].role = "scene"
    elif entry.action in ("session", "story"):
        headings[-1].role = "session"


def _hide_marked_text(entry: Entry) -> None:
    """Edit the private parts out of an old post, and render its HTML again if it had any, or has a spoiler.

    Its writer and the GM can still read the private parts, among its earlier wordings. A post that only its writer and
    the GM read keeps its private parts. An entry with no post is left alone.
    """
    if (post := entry.post) is None:
        return
    is_edited = _edit_out_private_parts(entry, post)
    if is_edited or markdown.has_spoiler(post.text):
        post.html = _rendered(post.text, tuple(post.totals), tuple(post.mentions))


def _edit_out_private_parts(entry: Entry, post: Post) -> bool:
    """Edit the private parts out of an old post, and make their rolls secret. Return whether it changed.

    The original is kept as an earlier wording, and links and mentions in the removed parts are dropped. A post that
    only its writer and the GM read is left alone.
    """
    if Audience([entry.seat, "s1"]).covers(post.to):
        return False
    if not (parts := private_parts(post.text)):
        return False
    rolls = zip(markdown.roll_places(post.text, post.totals), post.totals, inline_roll_lines(entry), strict=False)
    post.totals = []
    for place, total, lines in rolls:
        if not any(part.start <= place < part.end for part in parts):
            post.totals.append(total)
            continue
        for line in lines:
            line.to = Audience([entry.seat])
            # The rolls that are still in the post come first.
            entry.lines.remove(line)
            entry.lines.append(line)
    post.earlier.append(post.text)
    post.text, post.edited = split_private(post.text)[0], True
    linked = markdown.links(post.text, post.totals)
    post.links = {name: link for name, link in post.links.items() if name in linked}
    post.mentions = [name for name in post.mentions if name in post.text]
    return True
