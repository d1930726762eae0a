"""Where `[[a name]]` leads. That is worked out for each reader, from the pages and characters that they know of."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from tableside.engine.log import Links, WikiLink
from tableside.engine.text import fold
from tableside.engine.world import Seat
from tableside.render import markdown
from tableside.tables import threads
from tableside.tables.prep import pages
from tableside.tables.prep.pages import Prose, WikiPage

if TYPE_CHECKING:
    from tableside.tables.transaction import Table

# The ids of the pages that play fills, and nobody writes.
LORE, NOTES = "lore", "notes"
NOTES_TITLE = "Your private notes"


class Destination(Struct):
    """What a link leads to."""

    kind: Literal["page", "character"]
    id: str
    title: str


def links_in(table: "Table", text: str, kept: Links, thread: str = "", totals: Sequence[str] | None = None) -> Links:
    """The links of words that are being saved. Those that were there before, `kept`, still lead where they did.

    A new one notes a character only if everyone in `thread`, or with none at the table, knows of them.
    """
    if not (names := markdown.links(text, totals)):
        return {}
    world = table.state.world
    with world.in_scene(thread if thread in world.scene_ids() else world.first_public_scene()):
        known = {fold(one.name): one.id for one in [*world.in_sight(), *world.heroes_anywhere()] if not one.is_hidden}
    return {name: kept.get(name) or WikiLink(table.seq + 1, known.get(fold(name), "")) for name in names}


def rewritten(table: "Table", old: Prose, text: str, images: Iterable[str] = ()) -> Prose:
    """New words, in place of some old ones."""
    return Prose(text, list(images), links_in(table, text, old.links))


def follow(table: "Table", seat: Seat, links: Mapping[str, WikiLink]) -> dict[str, Destination]:
    """Where each of some links leads for a seat, by name, leaving out those that lead nowhere. A page comes first."""
    if not links:
        return {}
    candidates = pages.ever_titled(table, seat, links)
    found = {
        name: _page(candidates, seat, name, link) or _played(table, seat, name, link) for name, link in links.items()
    }
    return {name: destination for name, destination in found.items() if destination}


def leads_to(table: "Table", seat: Seat, links: Links, page: WikiPage) -> bool:
    """Whether any of some links leads a seat to a page."""
    titles = set(map(fold, page.titles()))
    likely = {name: link for name, link in links.items() if fold(name) in titles}
    return any(one.id == page.id for one in follow(table, seat, likely).values())


def _page(candidates: list[WikiPage], seat: Seat, name: str, link: WikiLink) -> Destination | None:
    """The page that had the name when the link was written, or else the next to have it. A public one comes first.

    Only the titles that the seat could read count, so that a link tells nothing of what a secret page was once called.
    """
    fitting = []
    for page in candidates:
        saves = page.saves_seen_by(seat)
        for save, until in zip(saves, [*(one.seq for one in saves[1:]), inf], strict=True):
            if until >= link.since and fold(save.title) == fold(name):
                is_later = save.seq > link.since
                fitting.append((is_later, save.readers is not None, save.seq, page.id, page.title))
    return Destination("page", *min(fitting)[-2:]) if fitting else None


def _played(table: "Table", seat: Seat, name: str, link: WikiLink) -> Destination | None:
    """The character, or the page that play fills, that a link leads to."""
    known = [one for one in table.state.world.everyone() if threads.knows_of(table, seat, one)]
    named = [one for one in known if one.id == link.character] or [one for one in known if fold(one.name) == fold(name)]
    if named:
        return Destination("character", named[0].id, named[0].name)
    return Destination("page", LORE, table.game.lore_title) if fold(name) == fold(table.game.lore_title) else None
