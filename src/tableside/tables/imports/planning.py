"""Working out what an upload would add to a table: what is new, and which thread each post goes to."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct

from tableside.engine import limits
from tableside.engine.audience import GM_ONLY
from tableside.engine.errors import Refusal
from tableside.importers import limits as import_limits
from tableside.importers.found import Found, Note, OldPost, OldThread, Omissions
from tableside.store.queries import EntryFilter
from tableside.store.writer import giving_way
from tableside.tables.imports import records
from tableside.tables.imports.records import MAX_IMPORTS, POST_KEY, Import, ImportedPage
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.prep import pages
from tableside.tables.prep.pages import WikiPage
from tableside.tables.seats.tokens import hashed
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread

_PAGE_IS_EDITED = (
    "The note has changed since it was imported, but so has its page. "
    "To import the file, delete that page or rename the file."
)
_PAGE_IS_SHOWN = (
    "The note has changed since it was imported, but players can read its page. "
    "To update the page, make it secret first, with “Choose who reads it”."
)
_TOO_MANY_UPDATES = "The note has changed, but one import updates only so many pages. Import the same files again."
# New versions are all written in an import's last commit, which must be short.
_MAX_UPDATES, _MAX_UPDATED_CHARACTERS = 200, 500_000
_DATE_DIFFERS = (
    "The post was imported before, with another date or time. To correct that, remove the earlier import first."
)
_BATCH = 500


class EarlierPost(Struct, gc=False):
    """The parts of an imported entry by which a later import recognizes it."""

    seq: int
    at: datetime
    thread: str
    args: dict[str, object] = {}


@dataclass
class PlannedThread:
    """The new posts of one channel or topic. They are added to the thread `existing`, or else start a new one."""

    key: str
    title: str
    posts: list[OldPost]
    existing: str = ""

    @property
    def count(self) -> int:
        """Return how many posts it has. A post that had to be split counts once."""
        return sum(not post.is_continuation for post in self.posts)

    def authors(self) -> list[str]:
        """Return the names of the authors, starting with whoever has the most posts."""
        return [name for name, _ in Counter(post.author for post in self.posts).most_common()]


@dataclass
class Plan:
    """What an upload would add to a table."""

    left_out: Omissions
    # The keys of the records of the imports that the table had when this was worked out.
    earlier_imports: set[str]
    notes: list[Note] = field(default_factory=list)
    # The notes that have changed, each of which becomes a new version of its page.
    updates: list[Note] = field(default_factory=list)
    # The page's id for each note's path, whether the note is new or was imported before.
    page_ids: dict[str, str] = field(default_factory=dict)
    threads: list[PlannedThread] = field(default_factory=list)
    # The posts that were imported before, by key.
    earlier_posts: dict[str, EarlierPost] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        """Whether it would add nothing."""
        return not (self.notes or self.updates or self.threads)

    def pictures(self) -> dict[str, set[str]]:
        """Return the descriptions of each picture that the new notes and posts show, by its path."""
        in_notes = [one for note in self.notes + self.updates for one in (*note.pictures, *note.gm_pictures)]
        in_posts = [one for thread in self.threads for post in thread.posts for one in post.pictures]
        found: dict[str, set[str]] = {}
        for one in [*in_notes, *in_posts]:
            found.setdefault(one.path, set()).add(one.description)
        return found


def plan_import(table: TableDraft, found: Found) -> Plan:
    """Return what is new in an upload, and add what is skipped to `found.left_out`.

    Raises `Refusal` if the table would pass a limit, or if the only changes are to pages that cannot be updated.
    """
    earlier = records.load_all(table)
    plan = Plan(found.left_out, {records.key_of(one.id) for one in earlier})
    _plan_notes(table, found.notes, earlier, plan)
    if found.threads:
        plan.earlier_posts = _earlier_posts(table, earlier)
        _plan_threads(table, found.threads, earlier, plan)
    if plan.is_empty:
        if changed := plan.left_out.groups.get(_PAGE_IS_EDITED) or plan.left_out.groups.get(_PAGE_IS_SHOWN):
            raise Refusal(f"There is nothing to import.\n{changed.examples[0]}: {changed.reason}")
    elif len(earlier) >= MAX_IMPORTS:
        raise Refusal(f"A table can have at most {MAX_IMPORTS} imports. Remove some.", rule="Limits")
    total = sum(len(one.seqs) for one in earlier) + sum(len(thread.posts) for thread in plan.threads)
    if total > import_limits.POSTS:
        most = f"A table can import at most {import_limits.POSTS:,} posts"
        raise Refusal(f"{most}, and this would make {total:,}. Remove an earlier import.", rule="Limits")
    return plan


def fingerprint(note: Note, page_id: str) -> ImportedPage:
    """Return the record by which a later import recognizes a note."""
    return ImportedPage(page_id, hashed(note.path)[:16], hashed(f"{note.title}\0{note.text}\0{note.gm_text}")[:16])


def can_be_added_to(thread: Thread) -> bool:
    """Whether new posts can join an imported thread. It must be closed, not hidden, and never read by a player."""
    return thread.readers == GM_ONLY and not (thread.former or thread.undone) and bool(thread.finished)


def why_not_updated(page: WikiPage) -> str | None:
    """Return why a changed note cannot become its page's new version, or None.

    An import must not overwrite anyone's edit, or change a page that players can read.
    """
    if not page.is_only_imported:
        return _PAGE_IS_EDITED
    return None if page.readers == GM_ONLY else _PAGE_IS_SHOWN


def _plan_notes(table: TableDraft, notes: list[Note], earlier: list[Import], plan: Plan) -> None:
    """Sort notes into the plan's `notes`, `updates` and `left_out`, and give each its page's id in `page_ids`.

    A note is not new if a page that still exists came from its path or its text. It is then left out if it is
    unchanged, if its page is edited or shown to players, or if the import has too many updates.
    """
    existing = {page.id: page for page in pages.load_all(table) if not page.is_deleted} if notes and earlier else {}
    imported = [page for one in earlier for page in one.pages if page.id in existing]
    fresh = [fingerprint(note, f"p{secrets.token_hex(5)}") for note in notes]
    by_path = {one.path: one for one in imported}
    # A page whose own file is in the upload cannot also stand for another file, such as a copy of its old text.
    claimed = {by_path[one.path].id for one in fresh if one.path in by_path}
    by_text, room = {one.text: one for one in imported if one.id not in claimed}, _MAX_UPDATED_CHARACTERS
    for note, new in zip(notes, fresh, strict=True):
        old = by_path.get(new.path) or by_text.get(new.text)
        plan.page_ids[note.path] = (old or new).id
        if old is None:
            plan.notes.append(note)
        elif old.text == new.text:
            plan.left_out.add(note.path, "The note was imported before.")
        elif reason := why_not_updated(existing[old.id]):
            plan.left_out.add(note.path, reason)
        elif room <= 0 or len(plan.updates) >= _MAX_UPDATES:
            plan.left_out.add(note.path, _TOO_MANY_UPDATES)
        else:
            plan.updates.append(note)
            room -= len(note.text) + len(note.gm_text)


def _earlier_posts(table: TableDraft, earlier: list[Import]) -> dict[str, EarlierPost]:
    """Read every post that the table has imported, and return them by key."""
    decoder, found = msgspec.json.Decoder(EarlierPost), dict[str, EarlierPost]()
    for seqs in (one.seqs for one in earlier):
        for start in seqs[::_BATCH]:
            with giving_way():
                stored = table.rows.after(start - 1, min(_BATCH, seqs.stop - start), EntryFilter())
                for post in map(decoder.decode, stored):
                    found.setdefault(str(post.args.pop(POST_KEY, "")), post)
    return found


def _plan_threads(table: TableDraft, found: list[OldThread], earlier: list[Import], plan: Plan) -> None:
    """Add the new posts to the plan, and list those that were imported before in `plan.left_out`.

    They join their channel's thread if it is still the GM's alone and they all come after its last post. Otherwise they
    start a new thread, since an import is secret and a thread is read in order.
    """
    last_dates = {post.thread: post.at for post in plan.earlier_posts.values()}
    keyed = (part for one in earlier for part in one.threads if part.key and part.id in last_dates)
    # If a channel has several threads, it goes on in the one with its latest post.
    by_key = {part.key: part.id for part in sorted(keyed, key=lambda part: last_dates[part.id])}
    for thread in found:
        new, home = [], ""
        for post in thread.posts:
            if (old := plan.earlier_posts.get(post.key)) is None:
                new.append(post)
            elif not post.is_continuation:
                home = old.thread
                is_same_time = abs(old.at - post.at) < timedelta(minutes=1)
                plan.left_out.add(thread.title, "The post was imported before." if is_same_time else _DATE_DIFFERS)
        if not new:
            continue
        planned, home = PlannedThread(thread.key, thread.title, new), by_key.get(thread.key, home)
        if home in last_dates and can_be_added_to(threads.by_id(table, home)) and last_dates[home] <= new[0].at:
            planned.existing, planned.title = home, threads.by_id(table, home).title
            last_dates[home] = new[-1].at
        elif home:
            since = f" (from {new[0].at.day} {new[0].at:%b %Y})"
            planned.title = thread.title[: limits.NAME - len(since)] + since
        plan.threads.append(planned)
