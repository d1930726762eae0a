"""An index of where each image is shown, and where each name is linked to.

An edit deletes no backlinks, so whoever follows one must check that its source still contains the target.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from tableside.engine import limits
from tableside.engine.log import Entry
from tableside.engine.text import fold, fold_spacing
from tableside.render.headings import readings
from tableside.render.markdown import name_in
from tableside.tables.seats.types import GM

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

Backlink = tuple[str, str]
"""A target, and its source: the id of a page, a prepared scene or a person, or an entry's number."""

_BATCH = 200


def image_target(id: str) -> str:
    """Return the index key for the places that show an image."""
    return f"image {id}"


def link_target(name: str) -> str:
    """Return the index key for the places that link to a name, or to a page by its id."""
    return f"link {fold(name)[: limits.NAME]}"


def titles_in(name: str) -> set[str]:
    """Return the titles that a link's name may mean, with or without a folder before it and a heading after it."""
    pages = [page for page, _ in readings(name) if page]
    # A title can have a slash in it too.
    return {page.split("/", count)[-1] for page in pages for count in (0, -1, max(page.count("/") - 1, 0))}


def title_target(name: str) -> str:
    """Return the index key for the pages that have had a title or an alias."""
    return f"title {fold(name)[: limits.NAME]}"


def link_targets(names: Iterable[str]) -> set[str]:
    """Return every index key under which links to these names may be stored."""
    return {f"link {key}" for name in names for key in _spellings(name)}


def title_targets(names: Iterable[str]) -> set[str]:
    """Return every index key under which pages with these titles may be stored."""
    return {f"title {key}" for name in names for key in _spellings(name)}


def _spellings(name: str) -> set[str]:
    """Return the ways in which a name may be indexed. The second release kept its quotes and invisible characters."""
    curly = re.sub('"([^"]*)"', r"“\1”", fold(name))
    return {key[: limits.NAME] for key in (fold(name), fold_spacing(name), curly)}


def voice_target(name: str) -> str:
    """Return the index key for the posts that were spoken under a name."""
    return f"voice {name}"


def mention_target(name: str) -> str:
    """Return the index key for the posts that mention a name with an @."""
    return f"mention {fold(name)[: limits.NAME]}"


def person_target(id: str) -> str:
    """Return the index key for the records of the people whom some seat knows by an id."""
    return f"person {id}"


def is_spoken(entry: Entry) -> bool:
    """Whether an entry is a post that the GM made, or imported, under someone's name."""
    return bool(entry.post and entry.voice and entry.seat in (GM, ""))


def of_source(source: str, images: Iterable[str], links: Iterable[str]) -> set[Backlink]:
    """Return the backlinks from `source` to the images that it shows and the names that it links to."""
    titles = (title for key in links for title in titles_in(name_in(key)))
    return {(target, source) for target in [*map(image_target, filter(None, images)), *map(link_target, titles)]}


def of_entry(entry: Entry) -> set[Backlink]:
    """Return a log entry's backlinks: to its images, links and mentions, and the name that a GM posted it under.

    Their source is the entry's number, padded so that the newest sorts last.
    """
    source, post = f"{entry.seq:010}", entry.post
    found = of_source(source, entry.images(), post.links if post else ())
    found |= {(mention_target(name), source) for name in (post.mentions if post else ())}
    return found | {(voice_target(entry.voice), source)} if is_spoken(entry) else found


def sources(table: "TableDraft", targets: Collection[str]) -> Iterator[tuple[list[str], list[Entry]]]:
    """Yield the places that may contain any of `targets`, in batches of (ids, entries newest first).

    The ids are those of pages, prepared scenes and people. Nothing is filtered by seat, so the caller must check who
    may see each place, and that it still contains the target.
    """
    seen, offset = set[str](), 0
    batch = [source for target, source in table.changes.backlinks if target in targets]
    while True:
        stored = table.rows.sources(targets, _BATCH, offset)
        batch = [source for source in dict.fromkeys([*batch, *stored]) if source not in seen]
        entries = table.entries(int(source) for source in batch if source.isdecimal())
        yield [source for source in batch if not source.isdecimal()], entries[::-1]
        if len(stored) < _BATCH:
            return
        seen, offset = seen | set(batch), offset + _BATCH
