"""Working through a table's backlog. Each step is an ordinary change, so any process can take the next."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tableside.engine.formats import JsonFormat
from tableside.store.queries import EntryFilter
from tableside.store.writer import PART_BYTES, giving_way
from tableside.tables.backlog.types import DocumentKeys, HiddenImport
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.prep import backlinks

if TYPE_CHECKING:
    from tableside.tables.persistence.storage import Storage

_DOCUMENT_KEYS = JsonFormat("table", DocumentKeys)
# The most of each kind that one step changes. An image or a document can take megabytes.
ENTRIES_IN_A_STEP = 250
_IMAGES_IN_A_STEP = 4
_DOCUMENTS_IN_A_STEP = 50


def finish(storage: "Storage", id: str) -> None:
    """Take steps until a table has nothing left to share or to delete, giving way to other tables between them."""
    while storage.read(id).meta.private.backlog.size():
        with giving_way():
            storage.write(id, take_step)


def take_step(table: TableDraft) -> None:
    """Do the next small part of a table's backlog, and record that the work has moved on.

    It shares some entries if any thread is being shared. Otherwise it deletes some rows of a removed or abandoned
    import. An import that is still being written is left alone.
    """
    backlog = table.meta.private.backlog
    backlog.note_progress(table.now)
    if backlog.sharing:
        _share_some(table)
    elif unwanted := next((one for one in backlog.imports if not one.is_being_written), None):
        _delete_some(table, unwanted)


def list_documents(table: TableDraft, hidden: HiddenImport, keys: Iterable[str]) -> None:
    """Record which documents belong to a hidden import, so that they are deleted with it.

    `keys` replace any earlier list, and an empty list deletes the record.
    """
    listed = DocumentKeys(list(keys))
    table.set_document(hidden.documents_key, _DOCUMENT_KEYS.dump(listed) if listed.keys else None)


def _share_some(table: TableDraft) -> None:
    """Give the next entries their new readers, and take each thread that is done off the backlog."""
    queue, room, size = table.meta.private.backlog.sharing, ENTRIES_IN_A_STEP, 0
    while queue and room > 0:
        sharing = queue[0]
        stored = table.rows.before(sharing.before, room, EntryFilter(thread=sharing.thread))
        for body, entry in zip(stored, read_entries(stored), strict=True):
            # The command or an earlier part of this step may have changed it already.
            entry = table.entries([entry.seq])[0] if entry.seq in table.changes.amended else entry
            if sharing.apply_to(entry):
                table.amend(entry)
            sharing.before = entry.seq
            if (size := size + len(body)) > PART_BYTES:
                return
        if len(stored) < room:
            queue.pop(0)
        # A query costs as much as several entries do.
        room -= max(len(stored), 10)


def _delete_some(table: TableDraft, unwanted: HiddenImport) -> None:
    """Delete some of a hidden import's images, or else entries, or else documents. With none left, forget it."""
    changes = table.changes
    if images := table.rows.hidden_images(unwanted.rows, _IMAGES_IN_A_STEP):
        changes.image_words |= dict.fromkeys(images)
    elif entries := read_entries(table.rows.hidden_entries(unwanted.rows, ENTRIES_IN_A_STEP)):
        changes.dropped = [entry.seq for entry in entries]
        changes.dropped_backlinks = set().union(*map(backlinks.of_entry, entries))
    elif keys := _DOCUMENT_KEYS.load(table.document(unwanted.documents_key) or "{}").keys:
        for key in keys[:_DOCUMENTS_IN_A_STEP]:
            table.set_document(key, None)
        list_documents(table, unwanted, keys[_DOCUMENTS_IN_A_STEP:])
    else:
        table.meta.private.backlog.imports.remove(unwanted)
