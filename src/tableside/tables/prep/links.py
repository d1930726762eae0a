"""Where `[[a name]]` leads. That is worked out for each reader, from the pages and characters that they know of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from tableside.engine import limits
from tableside.engine.log import Links, WikiLink
from tableside.engine.text import fold
from tableside.engine.world import Seat
from tableside.render import markdown
from tableside.tables.prep import pages
from tableside.tables.prep.pages import Prose, WikiPage

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

# The ids of the pages that play fills, and nobody writes.
LORE, NOTES = "lore", "notes"
NOTES_TITLE = "Your private notes"
# After the id of a page or a scene, where a link is in its secret part or its notes.
SECRET_PART = " secret"
_CONTEXT = 8
_Context = tuple[str, str, str]


class Destination(Struct):
    """What a link leads to."""

    kind: Literal["page", "character"]
    id: str
    title: str


def links_in(
    table: "TableDraft",
    text: str,
    kept: Links,
    thread: str = "",
    totals: Sequence[str] | None = None,
    old_text: str = "",
) -> Links:
    """The links of words that are being saved. Those that `old_text` had, `kept`, still lead where they did.

    A new one notes a character only if everyone in `thread`, or with none at the table, knows of them.
    """
    if not (new := _in_context(text, totals)):
        return {}
    world = table.state.world
    with world.in_scene(thread if thread in world.scene_ids() else world.first_public_scene()):
        known = {fold(one.name): one.id for one in [*world.in_sight(), *world.heroes_anywhere()] if not one.is_hidden}
    old_keys = _same_links(_in_context(old_text, totals), new)
    first: Links = {}
    further: Links = {}
    for key, (name, _, _) in new.items():
        link = key in old_keys and stored_link(kept, old_keys[key])
        link = link or WikiLink(table.seq + 1, known.get(fold(name), ""))
        if link != first.setdefault(name, link):
            further[key] = link
    return dict(islice((first | further).items(), limits.LINKS))


def stored_link(links: Links, key: str) -> WikiLink | None:
    """One of a text's links. A later link to a name is stored only if it differs from the first."""
    return links.get(key) or links.get(markdown.name_in(key))


def _in_context(text: str, totals: Sequence[str] | None) -> dict[str, _Context]:
    """Each link of a text by its key, with its name and the few characters on either side of it."""
    found, counts = {}, Counter[str]()
    for name, start, end in markdown.link_places(text, totals):
        counts[name] += 1
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        found[markdown.link_key(name, counts[name])] = name, before.rpartition("\n")[2], after.partition("\n")[0]
    return found


def _same_links(old: dict[str, _Context], new: dict[str, _Context]) -> dict[str, str]:
    """For each link that an edit has left in place, its old key by its new one. A word beside it is the same."""
    same: dict[str, str] = {}
    for alike in (itemgetter(0, 1, 2), itemgetter(0, 1), itemgetter(0, 2)):
        spare, taken = defaultdict[object, list[str]](list), set(same.values())
        for key in reversed([key for key in old if key not in taken]):
            spare[alike(old[key])].append(key)
        for key, context in new.items():
            if key not in same and spare[alike(context)]:
                same[key] = spare[alike(context)].pop()
    return same


def rewritten(table: "TableDraft", old: Prose, text: str, images: Iterable[str] = ()) -> Prose:
    """New words, in place of some old ones."""
    if text == old.text:
        return Prose(text, list(images), old.links)
    return Prose(text, list(images), links_in(table, text, old.links, old_text=old.text))


def follow(table: "TableDraft", seat: Seat, links: Mapping[str, WikiLink]) -> dict[str, Destination]:
    """Where each of some links leads for a seat, by name, leaving out those that lead nowhere. A page comes first."""
    if not links:
        return {}
    names = {key: markdown.name_in(key) for key in links}
    candidates = pages.ever_titled(table, seat, names.values())
    found = {
        key: _page(candidates, seat, names[key], link) or _played(table, seat, names[key], link)
        for key, link in links.items()
    }
    return {key: one for key, one in found.items() if one and (key == names[key] or one != found.get(names[key]))}


def leads_to(table: "TableDraft", seat: Seat, links: Links, page: WikiPage) -> bool:
    """Whether any of some links leads a seat to a page."""
    titles = set(map(fold, page.titles()))
    likely = {key: link for key, link in links.items() if fold(markdown.name_in(key)) in titles}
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
                fitting.append((is_later, save.readers.is_private, save.seq, page.id, page.title))
    return Destination("page", *min(fitting)[-2:]) if fitting else None


def _played(table: "TableDraft", seat: Seat, name: str, link: WikiLink) -> Destination | None:
    """The character, or the page that play fills, that a link leads to."""
    known = list(filter(table.context(seat).may_know, table.state.world.everyone()))
    named = [one for one in known if one.id == link.character] or [one for one in known if fold(one.name) == fold(name)]
    if named:
        return Destination("character", named[0].id, named[0].name)
    return Destination("page", LORE, table.game.lore_title) if fold(name) == fold(table.game.lore_title) else None
