"""The index of what shows each image, and of what links to each name.

A backlink is never taken back, so whoever follows one must check that its source still holds the target.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from tableside.engine import limits
from tableside.engine.log import Entry
from tableside.engine.text import fold, fold_spacing
from tableside.render.markdown import name_in
from tableside.tables.seats.types import GM

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

Backlink = tuple[str, str]
"""A target, and its source: the id of a page or of a prepared scene, or an entry's number."""

_BATCH = 200


def image(id: str) -> str:
    """The target for whatever shows an image."""
    return f"image {id}"


def link(name: str) -> str:
    """The target for whatever links to a name."""
    return f"link {fold(name_in(name))[: limits.NAME]}"


def title(name: str) -> str:
    """The target for the pages that have had a title."""
    return f"title {fold(name)[: limits.NAME]}"


def links_named(names: Iterable[str]) -> set[str]:
    """The targets to look under for whatever links to any of some names."""
    return {f"link {key}" for name in names for key in _keys(name)}


def titles_named(names: Iterable[str]) -> set[str]:
    """The targets to look under for the pages that have had any of some titles."""
    return {f"title {key}" for name in names for key in _keys(name)}


def _keys(name: str) -> set[str]:
    """The second release indexed a name with its own quotation marks and invisible characters."""
    curly = re.sub('"([^"]*)"', r"“\1”", fold(name))
    return {key[: limits.NAME] for key in (fold(name), fold_spacing(name), curly)}


def voice(name: str) -> str:
    """The target for the GM's posts under a name."""
    return f"voice {name}"


def of(source: str, images: Iterable[str], links: Iterable[str]) -> set[Backlink]:
    """The backlinks of something that shows some images, and links to some names."""
    return {(target, source) for target in [*map(image, filter(None, images)), *map(link, links)]}


def of_entry(entry: Entry) -> set[Backlink]:
    """An entry's backlinks. Its number is padded, so that the newest sorts last."""
    source, post = f"{entry.seq:010}", entry.post
    found = of(source, entry.images(), post.links if post else ())
    return found | {(voice(entry.voice), source)} if post and entry.voice and entry.seat == GM else found


def sources(table: "TableDraft", targets: Collection[str]) -> Iterator[tuple[list[str], list[Entry]]]:
    """What may hold any of some targets, in batches: the ids of pages and scenes, and entries, the newest first."""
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
