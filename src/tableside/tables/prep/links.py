"""Resolving `[[a name]]` links. Each reader's links lead only to the pages and characters that they know of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from tableside.engine import limits
from tableside.engine.folders import path_of, steps_of
from tableside.engine.log import Links, WikiLink
from tableside.engine.seats import Seat
from tableside.engine.text import fold
from tableside.render import headings, markdown
from tableside.tables.people import known
from tableside.tables.prep import backlinks, pages
from tableside.tables.prep.pages import Prose, WikiPage

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

# The ids of the generated pages, whose text comes from play.
LORE, NOTES = "lore", "notes"
NOTES_TITLE = "GM notes"
# A suffix for a page's or scene's id, to say that a link is in its secret part or its notes.
SECRET_PART = " secret"
# How many characters on each side of a link are compared, to recognize it after an edit.
_CONTEXT = 8
_Context = tuple[str, str, str]


class Destination(Struct, omit_defaults=True):
    """What a link leads to. A character is in a scene, and a person is off stage."""

    kind: Literal["page", "character", "person"]
    id: str
    title: str
    # The heading of the page that the link names, if any.
    heading: str = ""


def links_in(
    table: "TableDraft",
    text: str,
    kept: Links,
    thread: str = "",
    totals: Sequence[str] | None = None,
    old_text: str = "",
    tied_to: Mapping[str, str] | None = None,
) -> Links:
    """Return the links to store with `text`. Links that survive from `old_text` keep their targets in `kept`.

    A new link is tied to a character only if everyone in `thread` knows of them. With no thread, everyone at the table
    must. `totals` are the results of a post's inline rolls, which are needed to tell its rolls from its links.
    `tied_to` gives the ids of the pages that an imported note's links mean, by key. Links past `limits.LINKS` are
    dropped without an error.
    """
    if not (new := _in_context(text, totals)):
        return {}
    world = table.state.world
    with world.in_scene(thread if thread in world.scene_ids() else world.first_public_scene()):
        in_sight = {
            fold(one.name): one.id
            for one in [*world.visible_characters(), *world.heroes_anywhere()]
            if not one.is_hidden
        }
    old_keys = _match_links(_in_context(old_text, totals), new)
    first: Links = {}
    further: Links = {}
    for key, (name, _, _) in new.items():
        link = key in old_keys and stored_link(kept, old_keys[key])
        character = next((in_sight[one] for one in map(fold, _as_names(name)) if one in in_sight), "")
        link = link or WikiLink(table.seq + 1, character, (tied_to or {}).get(key, ""))
        if link != first.setdefault(name, link):
            further[key] = link
    return dict(islice((first | further).items(), limits.LINKS))


def stored_link(links: Links, key: str) -> WikiLink | None:
    """Return the link stored under `key`, or else the first link to the same name, or None.

    A repeated link to a name is stored separately only if it differs from the first.
    """
    return links.get(key) or links.get(markdown.name_in(key))


def _in_context(text: str, totals: Sequence[str] | None) -> dict[str, _Context]:
    """Map the key of each link in `text` to its name and the few characters before and after it."""
    found, counts = {}, Counter[str]()
    for name, start, end in markdown.link_places(text, totals):
        counts[name] += 1
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        found[markdown.link_key(name, counts[name])] = name, before.rpartition("\n")[2], after.partition("\n")[0]
    return found


def _match_links(old: dict[str, _Context], new: dict[str, _Context]) -> dict[str, str]:
    """Map the new key of each link that survived an edit to its old key, by matching the text beside it."""
    same: dict[str, str] = {}
    for alike in (itemgetter(0, 1, 2), itemgetter(0, 1), itemgetter(0, 2)):
        spare, taken = defaultdict[object, list[str]](list), set(same.values())
        for key in reversed([key for key in old if key not in taken]):
            spare[alike(old[key])].append(key)
        for key, context in new.items():
            if key not in same and spare[alike(context)]:
                same[key] = spare[alike(context)].pop()
    return same


def edited_prose(table: "TableDraft", old: Prose, text: str, images: Iterable[str] = ()) -> Prose:
    """Return the `Prose` that replaces `old` with new text and images. Surviving links keep their targets."""
    if text == old.text:
        return Prose(text, list(images), old.links)
    return Prose(text, list(images), links_in(table, text, old.links, old_text=old.text))


def resolve(table: "TableDraft", seat: Seat, links: Mapping[str, WikiLink], source: str = "") -> dict[str, Destination]:
    """Return where each link leads for a seat, leaving out dead links. `source` is the id of their page, if any.

    A page wins over a character, a person or the lore page with the same name. A repeated link, with a key such as
    "Marta|2", is left out if it leads to the same place as the first link to that name.
    """
    if not links:
        return {}
    names = {key: markdown.name_in(key) for key in links}
    candidates = _Candidates(table, seat, links, source)
    plain = {key: _as_names(name) for key, name in names.items()}
    found = {
        key: candidates.find(names[key], link) or _find_character_or_lore(table, seat, plain[key], link)
        for key, link in links.items()
    }
    found |= _find_people(table, seat, {key: (plain[key], links[key]) for key in found if not found[key]})
    return {key: one for key, one in found.items() if one and (key == names[key] or one != found.get(names[key]))}


def leads_to(table: "TableDraft", seat: Seat, links: Links, page: WikiPage) -> bool:
    """Whether any of `links` leads this seat to `page`."""
    names = set(map(fold, page.names()))
    likely = {
        key: link
        for key, link in links.items()
        if link.page == page.id or not names.isdisjoint(map(fold, backlinks.titles_in(markdown.name_in(key))))
    }
    return any(one.id == page.id for one in resolve(table, seat, likely).values())


def pages_linked_from(table: "TableDraft", seat: Seat, parts: Iterable[Prose]) -> list[WikiPage]:
    """Return the written pages that the links in some texts lead a seat to."""
    distinct = {
        (markdown.name_in(key), link.since, link.page): link for part in parts for key, link in part.links.items()
    }
    keyed = ((markdown.link_key(name, number), link) for number, ((name, _, _), link) in enumerate(distinct.items(), 2))
    found: dict[str, WikiPage] = {}
    while batch := dict(islice(keyed, limits.LINKS)):
        ids = {one.id for one in resolve(table, seat, batch).values() if one.kind == "page"}
        found |= {page.id: page for page in pages.by_ids(table, seat, ids - found.keys())}
    return list(found.values())


class _Candidates:
    """The pages that some links may lead a seat to. Only the pages and the saves that the seat can read count.

    So a link never reveals a secret page, or what a page was called while it was secret.
    """

    def __init__(self, table: "TableDraft", seat: Seat, links: Mapping[str, WikiLink], source: str) -> None:
        """Load the pages that the links are tied to, and those that ever had a name which a link may mean.

        `source` is the id of the page that holds the links, which is loaded if one of them names only a heading.
        """
        names = set(map(markdown.name_in, links))
        ids = {link.page for link in links.values()} | {source for name in names if name.startswith("#")}
        self._seat = seat
        self._source = source
        self._by_id = {page.id: page for page in pages.by_ids(table, seat, ids)}
        self._by_name = defaultdict[str, list[WikiPage]](list)
        for page in pages.ever_titled(table, seat, {title for name in names for title in backlinks.titles_in(name)}):
            for name in set(map(fold, page.names())):
                self._by_name[name].append(page)

    def find(self, name: str, link: WikiLink) -> Destination | None:
        """Return the page that had this name when the link was written, or else the next to have it, or None.

        Within each of those two cases, a title wins over an alias, and then a public page over a private one. A link
        that is tied to a page leads there, and `#Past` leads to the page that it is in.
        """
        readings = headings.readings(name)
        if (tied := self._by_id.get(link.page)) and self._has_seen_first_title(tied):
            is_whole = fold(name.rpartition("/")[2]) == fold(tied.saves[0].title)
            return Destination("page", tied.id, tied.title, "" if is_whole else readings[-1][1])
        if name.startswith("#") and (own := self._by_id.get(self._source)) and fold(name) not in self._by_name:
            return Destination("page", own.id, own.title, readings[-1][1])
        fitting = [
            (rank[0], order, rank, page.id, page.title, heading)
            for order, (wanted, heading) in enumerate(readings)
            for title in backlinks.titles_in(wanted)
            for page in self._by_name.get(fold(title), ())
            for rank in self._matches(page, wanted, link.since)
        ]
        return Destination("page", *min(fitting)[-3:]) if fitting else None

    def _has_seen_first_title(self, page: WikiPage) -> bool:
        """Whether any save of a page that the seat may see has the title that the page was created with."""
        return any(fold(save.title) == fold(page.saves[0].title) for save in page.saves_seen_by(self._seat))

    def _matches(self, page: WikiPage, name: str, since: int) -> Iterator[tuple[bool, bool, bool, bool, int, str]]:
        """Yield a sort key for each save that gave a page this name, and that had not been replaced by `since`.

        The key starts with whether the save came later. Among namesakes, one whose full name this is comes first.
        """
        saves, wanted = page.saves_seen_by(self._seat), steps_of(name)
        for save, until in zip(saves, [*(one.seq for one in saves[1:]), inf], strict=True):
            path = steps_of(path_of(save.folder, save.title))
            is_title = fold(save.title) == fold(name) or path[-len(wanted) :] == wanted != ()
            if until >= since and (is_title or fold(name) in map(fold, save.aliases)):
                yield save.seq > since, not is_title, save.readers.is_private, path != wanted, save.seq, save.folder


def _as_names(name: str) -> list[str]:
    """Return the characters' names that a link may mean, best first. `Party/Wren#Past` can mean Wren."""
    plain = headings.without_heading(name)
    return list(dict.fromkeys(filter(None, [name, plain, plain.rpartition("/")[2].strip()])))


def _find_character_or_lore(table: "TableDraft", seat: Seat, names: list[str], link: WikiLink) -> Destination | None:
    """Return the character that a link leads to, or the lore page if it has that title, or None.

    Only characters that the seat knows of count. The one that the link was tied to wins over one with its name.
    """
    seen, folded = list(filter(table.context(seat).may_know, table.state.world.everyone())), list(map(fold, names))
    named = [one for one in seen if one.id == link.character]
    if named := named or [one for name in folded for one in seen if fold(one.name) == name]:
        return Destination("character", named[0].id, named[0].name)
    return Destination("page", LORE, table.game.lore_title) if fold(table.game.lore_title) in folded else None


def _find_people(
    table: "TableDraft", seat: Seat, links: Mapping[str, tuple[list[str], WikiLink]]
) -> dict[str, Destination]:
    """Return the person whom each link leads to, among those that a seat has met. Each link comes with its names."""
    sought = {key: list(filter(None, [link.character, *names])) for key, (names, link) in links.items()}
    people = known.find(table, seat, {one for some in sought.values() for one in some}) if sought else {}
    found = {key: next(filter(None, map(people.get, some)), None) for key, some in sought.items()}
    return {key: Destination("person", some[0].id, some[0].name) for key, some in found.items() if some}
