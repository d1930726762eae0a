"""Writing an import: all of it or none, and without holding up any table, even its own.

The first commit sets aside the numbers of its entries, and hides those and its images from every query. Its rows are
then written in short transactions, while play goes on. The last commit adds its pages and threads, and stops hiding the
rest. If it never comes, the table's backlog deletes what was written.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TypeVar

from tableside.engine import limits
from tableside.engine.audience import EVERYONE, GM_ONLY
from tableside.engine.errors import Refusal, TooLate
from tableside.engine.log import IMPORTED_POST, Entry, Line, Post
from tableside.imaging.formats import Converted
from tableside.importers.found import OldPost
from tableside.importers.options import Progress
from tableside.store.writer import PART_BYTES, Changes, giving_way
from tableside.tables.backlog import steps
from tableside.tables.backlog.types import HiddenImport
from tableside.tables.errors import Unavailable
from tableside.tables.imports import records
from tableside.tables.imports.pictures import PictureSpool
from tableside.tables.imports.planning import Plan, PlannedThread, can_be_added_to, fingerprint, why_not_updated
from tableside.tables.imports.records import POST_KEY, Import, ImportedThread
from tableside.tables.people import speakers
from tableside.tables.persistence.draft import TableDraft, as_datetime, entry_row
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep import backlinks, images, pages
from tableside.tables.prep.note_pages import pages_from_notes
from tableside.tables.prep.pages import Version, WikiPage
from tableside.tables.seats.types import GM
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread

T = TypeVar("T")

IMPORT_ACTION = "import_files"
_INTERRUPTED = "That import was interrupted, because this table’s imports changed meanwhile. Try it again."
# What a page or an entry costs to prepare besides its text, counted as bytes.
_OVERHEAD = 500


class ImportWriter:
    """Writes one planned import to a table. `check` is called in the first and last commits, and can refuse it."""

    def __init__(
        self,
        storage: Storage,
        table_id: str,
        plan: Plan,
        pictures: PictureSpool,
        check: Callable[[TableDraft], None],
    ) -> None:
        self._storage = storage
        self._table_id = table_id
        self._plan = plan
        self._pictures = pictures
        self._check = check
        self._pages: list[WikiPage] = []
        # The new version of each page that is updated, by its id.
        self._updates: dict[str, Version] = {}

    def write(self, id: str, name: str, progress: Progress) -> Import:
        """Store the import under an id, and return its record. If this raises, the table shows none of it."""
        record = self._storage.write(self._table_id, partial(self._begin, id, name))
        try:
            self._write_rows(record, progress)
            self._storage.write(self._table_id, partial(self._end, record))
        except BaseException:
            # If the database has failed, the scheduler does this later.
            with suppress(Unavailable, Refusal):
                self._storage.write(self._table_id, partial(_abandon, id))
            raise
        finally:
            with suppress(Unavailable, Refusal):
                steps.finish(self._storage, self._table_id)
        return record

    def _begin(self, id: str, name: str, table: TableDraft) -> Import:
        """Set aside the numbers of the entries, hide them, and return the import's record, which is not stored yet.

        Any other import that is being written at the table is abandoned. Raises `Refusal` if the plan no longer holds.
        """
        self._check_still_possible(table)
        plan, first = self._plan, table.seq + 1
        parts = []
        for thread in plan.threads:
            parts.append(ImportedThread(thread.existing or f"t{table.seq + 1}", thread.key, thread.count))
            table.seq += len(thread.posts)
        backlog = table.meta.private.backlog
        # An import that is still being written has most likely crashed, and its GM is now trying again.
        backlog.abandon_imports()
        backlog.imports.append(HiddenImport(id, first, table.seq, is_being_written=True))
        backlog.note_progress(table.now)
        posts = (post for thread in plan.threads for post in thread.posts)
        return Import(
            id=id,
            name=name[: limits.NAME],
            at=as_datetime(table.now),
            first=first,
            last=table.seq,
            pages=[fingerprint(note, plan.page_ids[note.path]) for note in plan.notes + plan.updates],
            threads=parts,
            private_posts=[seq for seq, post in enumerate(posts, first) if post.is_private],
            pictures=len(self._pictures),
            left_out=list(plan.left_out.groups.values()),
        )

    def _check_still_possible(self, table: TableDraft) -> None:
        """Raise `Refusal` if the table has changed since the plan was made, in a way that matters."""
        self._check(table)
        added_to = (threads.by_id(table, thread.existing) for thread in self._plan.threads if thread.existing)
        if records.all_keys(table) != self._plan.earlier_imports or not all(map(can_be_added_to, added_to)):
            raise TooLate(_INTERRUPTED)

    def _write_rows(self, record: Import, progress: Progress) -> None:
        """Write the images, the new pages' versions and the entries in many commits. None of them can be seen yet.

        The pages themselves, and the new versions of existing pages, are kept in memory for `_end`.
        """
        plan, table = self._plan, self._storage.read(self._table_id)
        made_from = partial(
            pages_from_notes, table, page_ids=plan.page_ids, image_ids=self._pictures.ids, import_id=record.id
        )
        self._updates = {page.id: version for page, version in made_from(plan.updates)}
        version_keys = [pages.version_key(plan.page_ids[note.path], table.seq) for note in plan.notes]
        self._write_part(record.id, lambda draft, hidden: steps.list_documents(draft, hidden, version_keys))
        total, done = len(self._pictures) + len(plan.notes) + len(record.seqs), 0
        parts = chain(
            _in_parts(self._pictures, partial(_add_image, table.now)),
            _in_parts(made_from(plan.notes), self._add_version),
            _in_parts(self._entries(record), _add_entry),
        )
        while done < total:
            progress("Storing", done, total)
            with giving_way():
                count, part = next(parts)
                self._write_part(record.id, partial(_copy_rows, part))
            done += count

    def _write_part(self, id: str, write: Callable[[TableDraft, HiddenImport], None]) -> None:
        """Call `write` in a transaction of its own. Raises `TooLate` if the import has been abandoned."""

        def work(table: TableDraft) -> None:
            write(table, _still_being_written(table, id))
            table.meta.private.backlog.note_progress(table.now)

        self._storage.write(self._table_id, work)

    def _add_version(self, part: Changes, made: tuple[WikiPage, Version]) -> int:
        """Add a page's version to a part, keep the page for the last commit, and return the size."""
        page, version = made
        self._pages.append(page)
        body = pages.VERSION.round_trip(version)[0]
        part.documents[pages.version_key(page.id, page.saves[-1].seq)] = body
        part.backlinks |= (found := pages.backlinks_of(page, version))
        return len(body) + _OVERHEAD * (1 + len(found) // 2)

    def _entries(self, record: Import) -> Iterator[Entry]:
        """Yield the entry for each new post."""
        seqs = iter(record.seqs)
        for thread, part in zip(self._plan.threads, record.threads, strict=True):
            written: dict[str, int] = {}
            for post, seq in zip(thread.posts, seqs, strict=False):
                old = self._plan.earlier_posts.get(post.reply_to) if post.reply_to else None
                yield self._entry(post, seq, part.id, written.get(post.reply_to) or (old.seq if old else 0))
                written.setdefault(post.key, seq)

    def _entry(self, old: OldPost, seq: int, thread: str, reply_to: int) -> Entry:
        """Return the entry for an old post, which only the GM can read. `reply_to` is an entry's number, or 0."""
        ids, to = self._pictures.ids, GM_ONLY if old.is_private else EVERYONE
        shown = list(dict.fromkeys(ids[one.path] for one in old.pictures if one.path in ids))
        return Entry(
            seq=seq,
            at=old.at,
            # It is the GM's own, so that they can edit private lines out of it.
            seat=GM,
            by=old.author,
            voice=old.author,
            card=seq,
            action=IMPORTED_POST,
            post=Post(text=old.text, html=old.html, to=to, reply_to=reply_to, images=shown),
            args={POST_KEY: old.key},
            thread=thread,
            readers=GM_ONLY,
        )

    def _end(self, record: Import, table: TableDraft) -> None:
        """Make an import visible: store its pages, threads, speakers and record, and log it for the GM.

        Raises `Refusal` if it has been abandoned, or the plan no longer holds.
        """
        hidden = _still_being_written(table, record.id)
        self._check_still_possible(table)
        table.meta.private.backlog.imports.remove(hidden)
        steps.list_documents(table, hidden, [])
        for page in self._pages:
            pages.store(table, page)
        entry, last = table.new_entry(table.meta.members[0], IMPORT_ACTION), record.first - 1
        self._update_pages(table, record.id, entry)
        for planned, part in zip(self._plan.threads, record.threads, strict=True):
            _store_thread(table, planned, part.id, last := last + len(planned.posts), entry.seq)
        records.store(table, record)
        authors = Counter(post.author for planned in self._plan.threads for post in planned.posts if not post.is_by_bot)
        speakers.add_speakers(table, record.id, [name for name, _ in authors.most_common()], record.first)
        table.mark_prep_changed()
        entry.quiet = True
        entry.lines.append(Line(text=f"“{record.name}” is imported, with {record.in_words()}.", to=GM_ONLY))
        table.append(entry)

    def _update_pages(self, table: TableDraft, import_id: str, entry: Entry) -> None:
        """Store the changed notes as new versions. Raises `TooLate` if a page has been edited, shown or deleted."""
        found = pages.by_ids(table, table.meta.members[0], self._updates)
        if len(found) < len(self._updates) or any(map(why_not_updated, found)):
            raise TooLate("That import was interrupted, because one of its pages changed meanwhile. Try it again.")
        for page in found:
            version = self._updates[page.id]
            page.record(version, entry.seq, entry.at, GM, import_id=import_id)
            table.set_document(pages.version_key(page.id, entry.seq), pages.VERSION.dump(version))
            table.changes.backlinks |= pages.backlinks_of(page, version)
            pages.store(table, page)


def _store_thread(table: TableDraft, planned: PlannedThread, id: str, last: int, finished: int) -> None:
    """Create the closed, GM-only thread `id` for imported posts, or update the one that they were added to.

    `last` is the number of its latest imported entry, and `finished` that of the entry which closes it.
    """
    if planned.existing:
        thread = threads.by_id(table, id)
    else:
        thread = Thread(id=id, kind="talk", title=planned.title, readers=GM_ONLY)
    thread.finished, thread.last_imported = finished, last
    # This makes a page that is open on the thread load its new posts.
    thread.revealed = finished
    threads.store(table, thread)


def _still_being_written(table: TableDraft, id: str) -> HiddenImport:
    """Return the backlog's record of an import. Raises `TooLate` if the import has been abandoned."""
    for hidden in table.meta.private.backlog.imports:
        if hidden.id == id and hidden.is_being_written:
            return hidden
    raise TooLate(_INTERRUPTED)


def _abandon(id: str, table: TableDraft) -> None:
    """Mark an import for the backlog to delete. Raises `TooLate` unless it is still being written."""
    _still_being_written(table, id).is_being_written = False


def _in_parts(things: Iterable[T], add: Callable[[Changes, T], int]) -> Iterator[tuple[int, Changes]]:
    """Yield parts that each fit one transaction, with how many things are in each. `add` returns a thing's size."""
    part, count, size = Changes(""), 0, 0
    for thing in things:
        count, size = count + 1, size + add(part, thing)
        if size > PART_BYTES:
            yield count, part
            part, count, size = Changes(""), 0, 0
    if count:
        yield count, part


def _add_image(now: float, part: Changes, image: tuple[str, str, Converted]) -> int:
    """Add an image to a part as the GM's, and return its size."""
    id, words, converted = image
    part.images.append(images.as_rows(id, GM, now, converted, words))
    return sum(map(len, converted.files))


def _add_entry(part: Changes, entry: Entry) -> int:
    """Add an entry and its backlinks to a part, and return its estimated size."""
    row = part.added[entry.seq] = entry_row(entry)
    part.backlinks |= backlinks.of_entry(entry)
    return len(row.body) + _OVERHEAD


def _copy_rows(part: Changes, table: TableDraft, hidden: HiddenImport) -> None:
    """Queue a part's rows for a draft's commit."""
    table.changes.added |= part.added
    table.changes.documents |= part.documents
    table.changes.backlinks |= part.backlinks
    table.changes.images += part.images
