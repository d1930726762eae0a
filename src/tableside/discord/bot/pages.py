"""The cards for reading the table's pages, and for following links to pages and people."""

from html import unescape

from tableside.discord.bot.menus import Menu
from tableside.engine.text import fold
from tableside.render.markdown import to_html_unrolled, with_links
from tableside.render.markup import DISCORD
from tableside.render.placed_pictures import with_pictures
from tableside.render.posts import post_text
from tableside.tables import Destination, SeatReader

# The subject of the menu that lists the pages. A page's own subject is "page ID", and a person's is "person ID".
CONTENTS = "pages"


def subject_of(link: Destination) -> str:
    """Return the subject of the menu that a link leads to."""
    return link.id if link.kind == "character" else f"{link.kind} {link.id}"


def contents(reader: SeatReader, typed: str = "") -> dict[str, str]:
    """Return the labels of what the latest posts link to and then of every page, by subject. Each contains `typed`."""
    found: dict[str, str] = {}
    for card in reversed(reader.page_before().cards):
        for post in (entry.post for entry in card.entries if entry.post and entry.post.links):
            shown = _link_labels(post.html)
            for name, link in reader.prep.follow(post.links).items():
                label = shown.get(name, link.title)
                found.setdefault(subject_of(link), link.title + ("" if label == link.title else f" (“{label}”)"))
    for page in reader.prep.pages():
        found.setdefault(f"page {page.id}", f"{page.folder}/{page.title}" if page.folder else page.title)
    return {subject: label for subject, label in found.items() if fold(typed) in fold(label)}


def _link_labels(html: str) -> dict[str, str]:
    """Return the words that stand for each link in a post, by the name that it links to."""
    labels: dict[str, str] = {}
    with_links(html, lambda name, label: labels.setdefault(name, unescape(label)))
    return labels


def menu_of(reader: SeatReader, subject: str) -> Menu | None:
    """Return the menu for `CONTENTS`, a page or a person, or None for any other subject. Raises `NotFound`."""
    kind, _, id = subject.partition(" ")
    if kind == CONTENTS:
        found = contents(reader)
        advice = "The links in the latest posts come first." if found else "There are none yet."
        return Menu(f"### Pages\n{advice}", [], found)
    if kind == "person":
        person = reader.people.person(id)
        text = f"### {DISCORD.escape(person.name)}\n{DISCORD.escape_in_runs(person.about)}"
        return Menu(text, [], {f"page {person.page}": "Their page"} if person.page else {})
    return _page(reader, id) if kind == "page" else None


def _page(reader: SeatReader, id: str) -> Menu:
    """Return the menu with a page's text, which leads to its links. Only the GM gets the GM's part."""
    page = reader.prep.page(id)
    lines = [f"### {DISCORD.escape(page.title)}"]
    if page.images or page.gm_images:
        lines.append("-# To see its pictures, type /page.")
    if page.version:
        lines += [_prose(page.text), *(["__Only you see this__", _prose(page.gm_text)] if page.gm_text else [])]
    else:
        # The lore and the GM's notes are plain text.
        for heading, texts in reader.prep.sections(page.id).items():
            lines += [DISCORD.wrap("bold", DISCORD.escape(heading)), *map(DISCORD.escape_in_runs, texts)]
    links = {subject_of(link): link.title for link in page.links.values() if link.id != page.id}
    return Menu("\n".join(filter(None, lines)), [], links | {CONTENTS: "All pages"})


def _prose(text: str) -> str:
    """Convert a page's Markdown to Discord's, without its pictures."""
    return post_text(to_html_unrolled(with_pictures(text, lambda id: "")), DISCORD)
