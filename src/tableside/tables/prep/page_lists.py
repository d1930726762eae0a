"""Arranging the pages that one seat can read: by folder, and as completions for a link.

Everything here starts from that seat's own list of pages, so a page that they cannot read makes no difference.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from tableside.engine.folders import is_within, path_of, steps_of
from tableside.engine.text import fold, searchable
from tableside.render import markdown
from tableside.tables.prep.page_queries import PageSummary

_MOST_COMPLETIONS = 6


class Folder(Struct):
    """A folder in a list. It counts the pages at any depth inside it, and how many of those are secret."""

    path: str
    name: str
    pages: int
    secret: int


class Completion(Struct):
    """A name that is offered while a link is typed. `link` is the text to put in, and `note` tells namesakes apart."""

    name: str
    note: str
    link: str


def contents_of(folder: str, readable: Sequence[PageSummary]) -> tuple[list[Folder], list[PageSummary]]:
    """Return the folders that are directly inside a folder, and the pages that are. Both are sorted by name."""
    depth, own, inner = len(steps_of(folder)), list[PageSummary](), defaultdict[str, list[PageSummary]](list)
    for page in (one for one in readable if is_within(one.folder, folder)):
        steps = steps_of(page.folder)
        (inner[steps[depth]] if len(steps) > depth else own).append(page)
    folders = []
    for some in inner.values():
        names = some[0].folder.split("/")[: depth + 1]
        folders.append(Folder("/".join(names), names[-1], len(some), sum(page.secret for page in some)))
    return sorted(folders, key=lambda one: _sort_key(one.name)), sorted(own, key=lambda one: _sort_key(one.title))


def _sort_key(name: str) -> str:
    """Return a key that puts "Session 2" before "Session 10"."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(10), searchable(name))


def completions(typed: str, readable: Sequence[PageSummary], people: Iterable[str]) -> list[Completion]:
    """Return the first few pages and people that have a word which starts with `typed`.

    Names that start with it come first, titles come before aliases, and pages that were changed lately before others.
    """
    wanted = searchable(typed.strip().removeprefix(":"))
    written = sorted((page for page in readable if page.version), key=lambda page: -page.version)
    names_of = {page.id: [page.title, *page.aliases, *([_path(page)] if "/" in wanted else [])] for page in written}
    fitting = [(name, page) for page in written for name in _best_first(wanted, names_of[page.id])[:1]]
    fitting.sort(key=lambda one: (not _starts_with(wanted, one[0]), one[0] != one[1].title))
    found = []
    for name, page in fitting[:_MOST_COMPLETIONS]:
        alias = "" if name in (page.title, _path(page)) else name
        notes = [page.title if alias else "", page.folder, "secret" if page.secret else ""]
        found.append(Completion(alias or page.title, " · ".join(filter(None, notes)), link_to(page, written, alias)))
    # A link leads to a page rather than to a person of the same name.
    offered = {fold(name) for name, _ in fitting}
    names = [name for name in _best_first(wanted, people) if fold(name) not in offered and markdown.can_link_to(name)]
    found += [Completion(name, "person", markdown.link_to(name)) for name in names[:_MOST_COMPLETIONS]]
    return sorted(found, key=lambda one: not _starts_with(wanted, one.name))[:_MOST_COMPLETIONS]


def link_to(page: PageSummary, others: Iterable[PageSummary], label: str = "") -> str:
    """Return the markup that links to a page. It names the folder too if one of `others` has the same title.

    Players will read the link, so for a public page only public namesakes count. `label` is the text to show, and
    defaults to the title.
    """
    rivals = (one for one in others if one.id != page.id and (page.secret or not one.secret))
    needs_folder = any(fold(one.title) == fold(page.title) for one in rivals) and markdown.can_link_to(_path(page))
    return markdown.link_to(_path(page) if needs_folder else page.title, label or page.title)


def _path(page: PageSummary) -> str:
    """Return a page's folder and title, such as "People/Marta"."""
    return path_of(page.folder, page.title)


def _starts_with(wanted: str, name: str) -> bool:
    """Whether `name` starts with `wanted`, which must already be normalized with `searchable`."""
    return searchable(name).startswith(wanted)


def _best_first(wanted: str, names: Iterable[str]) -> list[str]:
    """Return the names that start with `wanted`, and then those with a later word that does.

    Some scripts have no spaces, so there any part of a name will do.
    """
    sought = f" {wanted}" if wanted.isascii() else wanted
    fitting = (name for name in names if sought in f" {searchable(name)}")
    return sorted(fitting, key=lambda name: not _starts_with(wanted, name))
