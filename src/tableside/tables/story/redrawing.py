"""Telling open pages that an earlier entry now looks different."""

from collections.abc import Collection, Iterator

from tableside.engine.log import SEARCHABLE, Entry
from tableside.store.queries import EntryFilter
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.story.log import MAX_LIMIT

# An open page learns of changes to this many entries, which are the ones that were marked last.
_REMEMBERED = 50


def mark_for_redraw(table: TableDraft, entry: Entry) -> None:
    """Make open browsers redraw an entry, although no new entry reports the change.

    This does not store the entry, which `table.amend` does. Only the last `_REMEMBERED` marks are kept.
    """
    private = table.meta.private
    latest = [(seq, revision) for seq, revision in private.reacted.items() if seq != entry.seq]
    private.reacted = dict([*latest, (entry.seq, table.snapshot.row.revision + 1)][-_REMEMBERED:])


def entries_about(table: TableDraft, page_ids: Collection[str]) -> Iterator[Entry]:
    """Yield the log entries that say that any of these pages was written, changed or shown.

    They are not filtered by seat or sorted. This searches the whole log.
    """
    before = table.seq + 1
    while batch := read_entries(table.rows.containing([" a page"], SEARCHABLE, before, MAX_LIMIT, EntryFilter())):
        before = batch[-1].seq
        yield from (entry for entry in reversed(batch) if any(line.page in page_ids for line in entry.lines))


def redraw_handouts(table: TableDraft, *page_ids: str) -> None:
    """Make open browsers redraw the cards that handed out these pages, since they show a page's picture."""
    for entry in entries_about(table, set(page_ids)) if page_ids else ():
        if entry.action == "show_page":
            mark_for_redraw(table, entry)
