"""Opening an import's posts to everyone, and removing an import. Neither can be undone."""

from tableside.engine.actions import action
from tableside.engine.audience import EVERYONE
from tableside.engine.text import counted, listed_briefly
from tableside.store.queries import EntryFilter
from tableside.tables.backlog import steps
from tableside.tables.backlog.types import HiddenImport, Sharing
from tableside.tables.commands.command import TableForm
from tableside.tables.imports import records
from tableside.tables.imports.records import Import
from tableside.tables.imports.removal import Removal, plan_removal
from tableside.tables.people import speakers
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.threads import threads
from tableside.tables.threads.sharing import warn_of_private_lines
from tableside.tables.threads.types import Thread

_BATCH = 100


def _read_import(form: TableForm) -> Import:
    """Return the import whose id is in the hidden field `id`. Refuse the form if there is none."""
    id = form.text("id", "Import", required=False)
    form.fixed()
    if not id:
        form.refuse("Go to the Import page, and use the button under an import.", "id")
    return records.by_id(form.table, id) or form.refuse(
        "This table has no such import. It may have been removed.", "id"
    )


def _threads_of(table: TableDraft, record: Import) -> list[Thread]:
    """Return each thread that an import made or added to, once."""
    return [threads.by_id(table, id) for id in dict.fromkeys(part.id for part in record.threads)]


def _posts_to_open(table: TableDraft, opened: list[Thread]) -> list[tuple[Import, int]]:
    """Return every import of the table, with how many of its entries are in these threads and are not private."""
    seqs = {seq for thread in opened for seq in table.rows.seqs_in(thread.id)}
    return [(one, len(seqs.intersection(one.seqs).difference(one.private_posts))) for one in records.load_all(table)]


@action("Make old posts public", who="gm", icon="lock-open", searchable=False)
def open_import(form: TableForm) -> None:
    """Everyone, including spectators, can read and search these posts. Nobody gets a notification.

    Text that was marked as private stays yours alone.
    """
    # This is `open_to_all` for each of an import's threads at once. A thread that has been reopened is left to that
    # action, since it may hold more than old posts.
    table, record = form.table, _read_import(form)
    private = [one for one in _threads_of(table, record) if one.readers.is_private and one.finished]
    if not private:
        form.refuse("That import has no closed thread that is still private.", "id")
    titles = listed_briefly([f"“{one.title}”" for one in private])
    counts = _posts_to_open(table, private)
    form.will(f"Everyone can read {titles}, with {counted(sum(count for _, count in counts), 'imported post')}")
    for other, count in counts:
        if count and other.id != record.id:
            form.warn(
                f"This includes {counted(count, 'post')} from another import, “{other.name}”, in the same thread."
            )
    warn_of_private_lines(form)
    form.warn("The posts cannot be made private again.")
    form.button = "Make them public"
    command = form.done()
    for thread in private:
        table.meta.private.backlog.sharing.append(Sharing(thread.id, EVERYONE, table.seq + 1))
        thread.readers, thread.guests, thread.former, thread.former_titles = EVERYONE, [], {}, {}
        thread.revealed = command.entry.seq
        threads.store(table, thread)
    steps.take_step(table)
    command.say_to_sender(f"Everyone can now read {titles}.")


@action("Remove an import", who="gm", icon="trash-2", searchable=False)
def remove_import(form: TableForm) -> None:
    """Its pages, posts and pictures are deleted. You can import the same files again."""
    # The import disappears in this command, and the table's backlog then deletes its rows. What people have written
    # since is kept: an edited page goes among the deleted pages, and a thread with new posts keeps those.
    table, record = form.table, _read_import(form)
    removal = plan_removal(table, record)
    form.title, form.button = f"Remove “{record.name}”", "Remove it"
    _describe_removal(form, record, removal)
    command = form.done()
    hidden = HiddenImport(record.id, record.first, record.last, kept_images=removal.kept_pictures)
    table.meta.private.backlog.imports.append(hidden)
    table.meta.private.backlog.note_progress(table.now)
    table.set_document(records.key_of(record.id), None)
    steps.list_documents(table, hidden, removal.remove_pages(table))
    for thread in _threads_of(table, record):
        _empty_thread(table, thread, hidden, command.entry.seq)
    speakers.remove_speakers(table, record.id)
    table.mark_prep_changed()
    command.say_to_sender(f"The import “{record.name}” is removed.")


def _describe_removal(form: TableForm, record: Import, removal: Removal) -> None:
    """Say on the form what is deleted, and what stays."""
    if lost := records.in_words(len(removal.erased), record.posts, len(removal.deleted_pictures)):
        form.warn(f"This permanently deletes {lost}.")
    for some, fate in (
        (removal.edited, "have been edited, so you can restore them under Deleted pages"),
        (removal.reverted, "permanently lose this import’s version, go back to the one before, and are secret"),
        (removal.updated_since, "stay, because a later import has updated them"),
    ):
        if titles := sorted(page.title for page in some if not page.is_deleted):
            form.note(f"These pages {fate}: {listed_briefly(titles)}.")
    if removal.kept_pictures:
        form.note(f"This keeps {counted(len(removal.kept_pictures), 'picture')} that something else still shows.")
    for page in [*removal.erased, *removal.edited, *removal.reverted]:
        if page.id == form.meta.welcome_page and page.readers.is_public and not page.is_deleted:
            form.warn(f"“{page.title}” is the welcome page, so the invitation will describe the game again.")


def _empty_thread(table: TableDraft, thread: Thread, removed: HiddenImport, seq: int) -> None:
    """Delete, hide or keep a thread whose imported posts the entry `seq` removes. The backlog deletes the posts.

    The thread is deleted if it has no other entries, and kept if they include a post or a free roll. Otherwise it is
    hidden. Open pages reload a thread that is kept.
    """
    rows, after, is_used = table.rows.hiding(removed.rows), 0, False
    while not is_used and (batch := read_entries(rows.after(after, _BATCH, EntryFilter(thread=thread.id)))):
        is_used, after = any(entry.post or entry.action == "roll" for entry in batch), batch[-1].seq
    if not after:
        table.set_document(threads.document_key(thread.id), None)
        return
    if not is_used:
        # Lines such as "This thread is now public." still name it, so it can only be hidden.
        thread.undone, thread.title, thread.finished = True, "", thread.finished or seq
    # This makes a page that is open on the thread load it again.
    thread.revealed = seq
    threads.store(table, thread)
