"""A table's threads: finding one, who reads it, and keeping the list in step with the game's scenes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.errors import Refusal
from tableside.engine.formats import JsonFormat, only_new_fields
from tableside.engine.scenes import by_age
from tableside.engine.seats import Seat
from tableside.engine.steps import AnyState
from tableside.engine.text import fold, nearest, quoted
from tableside.engine.world import Character
from tableside.tables.meta import TableMeta
from tableside.tables.seats.types import GM
from tableside.tables.threads.types import Thread

if TYPE_CHECKING:
    from tableside.tables.persistence.draft import TableDraft

THREAD = JsonFormat("table", Thread, [only_new_fields])
MAX_OPEN = 30
# This many finished threads stay in `TableMeta`, where it is cheap to check them for unread posts.
KEPT_FINISHED = 3
UNTITLED = "The story"
_PREFIX = "thread "


def document_key(id: str) -> str:
    """Return the key of the document that holds a finished thread."""
    return _PREFIX + id


def by_id(table: "TableDraft", id: str) -> Thread:
    """Return the thread with an id, even if it is finished. Raises `KeyError`.

    To change a finished one, use `load_for_update` instead.
    """
    for thread in table.meta.threads:
        if thread.id == id:
            return thread
    if (stored := table.document(document_key(id))) is None:
        raise KeyError(id)
    return THREAD.load(stored)


def older_finished(table: "TableDraft") -> list[Thread]:
    """Return the finished threads that are stored as documents and are no longer in `TableMeta`."""
    in_meta = {thread.id for thread in table.meta.threads}
    stored = map(THREAD.load, table.documents_with_prefix(_PREFIX).values())
    return [thread for thread in stored if thread.id not in in_meta]


def is_known_to(thread: Thread, seat: Seat) -> bool:
    """Whether a seat can read any part of a thread. A thread whose creation was undone is known to nobody."""
    return not thread.undone and (thread.readers.includes(seat) or seat.id in thread.former)


def is_open_to(thread: Thread, seat: Seat) -> bool:
    """Whether a thread is unfinished, and the seat is one of its current readers."""
    return not thread.finished and thread.readers.includes(seat)


def known_to(table: "TableDraft", seat: Seat, *, whole: bool) -> list[Thread]:
    """Return the threads that a seat can read: open scenes, then open talk, then the rest.

    The older finished threads need a query, and are included only if `whole` is true.
    """
    every = [*table.meta.threads, *(older_finished(table) if whole else ())]
    known = [thread for thread in every if is_known_to(thread, seat)]
    return sorted(known, key=lambda one: (not is_open_to(one, seat), one.kind != "scene", by_age(one.id)))


def open_to(table: "TableDraft", seat: Seat) -> list[Thread]:
    """Return the unfinished threads that a seat currently reads."""
    return [thread for thread in known_to(table, seat, whole=False) if is_open_to(thread, seat)]


def first_public(meta: TableMeta) -> str:
    """Return the id of the oldest open public scene. There always is one."""
    public = (one.id for one in meta.threads if one.kind == "scene" and one.readers.is_public and not one.finished)
    return min(public, key=by_age)


def title_of(table: "TableDraft", thread: Thread) -> str:
    """Return a thread's title, or else its current scene's title, or else `UNTITLED`."""
    return thread.title or _scene_title(table, thread) or UNTITLED


def title_for(table: "TableDraft", thread: Thread, seat: Seat) -> str:
    """Return a thread's title as a seat knows it. A seat that has left a private thread keeps the old title."""
    return thread.former_titles.get(seat.id) or title_of(table, thread)


def rename(table: "TableDraft", thread: Thread, title: str) -> None:
    """Give a thread a new title, which only its present readers learn.

    This changes only the object, so get a finished thread from `load_for_update`.
    """
    if title != (old := title_of(table, thread)):
        thread.former_titles = dict.fromkeys(thread.former, old) | thread.former_titles
        thread.title = title


def _scene_title(table: "TableDraft", thread: Thread) -> str:
    """Return the name of the scene that is being played in a thread, or "" if it is a talk thread or is finished."""
    if thread.kind != "scene" or thread.finished:
        return ""
    with table.state.world.in_scene(thread.id):
        return str(table.state.world.scene_name())


def find(table: "TableDraft", seat: Seat, given: object) -> Thread:
    """Return the thread with this id or title, preferring an open one. An open thread's current scene title works too.

    Raises `Refusal` if several match or none does. A thread that is hidden from the seat is treated as missing. The
    result can be closed, or one that the seat has left: `find_open` refuses those.
    """
    typed = str(given)
    recent = known_to(table, seat, whole=False)
    open_threads = [thread for thread in recent if is_open_to(thread, seat)]
    found = (
        [thread for thread in recent if thread.id == typed]
        or _with_title(table, seat, open_threads, typed)
        or [thread for thread in open_threads if typed and fold(_scene_title(table, thread)) == fold(typed)]
        or _find_stored(table, seat, typed)
        or _with_title(table, seat, known_to(table, seat, whole=True), typed)
    )
    if len(found) > 1:
        raise Refusal(f"More than one thread is called {quoted(given)}. Send its id.", "thread")
    if not found:
        hint = nearest(typed, (title_of(table, thread) for thread in open_threads))
        raise Refusal(f"There is no thread {quoted(given)} that you can read. {hint}", "thread")
    return found[0]


def _with_title(table: "TableDraft", seat: Seat, among: list[Thread], typed: str) -> list[Thread]:
    """Return those of some threads that a seat knows by the `typed` title."""

    def titles(thread: Thread) -> list[str]:
        return [title_for(table, thread, seat), *([] if thread.title else [UNTITLED])]

    return [one for one in among if fold(typed) in map(fold, titles(one))]


def _find_stored(table: "TableDraft", seat: Seat, typed: str) -> list[Thread]:
    """Return the finished thread that is stored under this id, in a list. It is empty unless the seat knows of it."""
    stored = table.document(document_key(typed)) if typed.isascii() and typed.isalnum() else None
    thread = THREAD.load(stored) if stored else None
    return [thread] if thread and is_known_to(thread, seat) else []


def find_open(table: "TableDraft", seat: Seat, given: object) -> Thread:
    """Return a thread as `find` does, but raise `Refusal` if the seat can no longer post in it."""
    thread = find(table, seat, given)
    if not thread.readers.includes(seat):
        raise Refusal(f"You are no longer in “{title_for(table, thread, seat)}”. Go to another thread.", "thread")
    if thread.finished:
        advice = "Reopen it, or go to another thread." if seat.gm else "Go to another thread."
        raise Refusal(f"“{title_of(table, thread)}” is closed. {advice}", "thread")
    return thread


def readers_now(table: "TableDraft", id: str) -> Audience:
    """Return who reads what the current command logs in a thread. That includes seats that it has just removed."""
    thread = by_id(table, id)
    if thread.readers.is_public:
        return EVERYONE
    leaving = [seat for seat, seq in thread.former.items() if seq > table.snapshot.row.seq]
    return thread.readers | Audience(leaving)


def players_of(cast: Iterable[Character]) -> set[str]:
    """Return the ids of the seats that play these characters, or stand in for them."""
    return {seat for one in cast for seat in (one.seat, one.stand_in) if seat}


def set_readers(table: "TableDraft", thread: Thread, seats: set[str]) -> None:
    """Set a private thread's readers. Seats that are removed can still read its earlier entries.

    The GM always reads it, and is left out of the list. Calling this on a public thread makes it private. It changes
    only the object, so get a finished thread from `load_for_update`.
    """
    seats = seats - {GM}
    gone = dict.fromkeys((seat for seat in thread.readers.seats if seat not in seats), table.seq + 1)
    thread.former = {seat: seq for seat, seq in thread.former.items() if seat not in seats} | gone
    thread.former_titles = {seat: title for seat, title in thread.former_titles.items() if seat not in seats}
    thread.readers = Audience(sorted(seats))


def load_for_update(table: "TableDraft", id: str) -> Thread:
    """Return a thread, and move it to the end of `TableMeta.threads` so that changes to it are stored.

    To make room, the oldest finished threads are moved out to documents.
    """
    meta, thread = table.meta, by_id(table, id)
    if thread not in meta.threads:
        table.set_document(document_key(id), None)
    others = [one for one in meta.threads if one is not thread]
    # A private thread never takes a public one's place, which the players outside it would notice.
    alike = [one for one in others if one.finished and (one.readers.is_public) == (thread.readers.is_public)]
    for old in alike[: 1 - KEPT_FINISHED]:
        others.remove(old)
        table.set_document(document_key(old.id), THREAD.dump(old))
    meta.threads = [*others, thread]
    return thread


def store(table: "TableDraft", thread: Thread) -> None:
    """Store a new or changed thread as a document, unless that object is in `TableMeta`, which is stored anyway.

    It never adds a thread to `TableMeta`, so a new thread must already be finished. Unlike `load_for_update`, it moves
    no other thread, so it can be called for many.
    """
    if not any(one is thread for one in table.meta.threads):
        table.set_document(document_key(thread.id), THREAD.dump(thread))


def sync_with_state(table: "TableDraft", state: AnyState) -> None:
    """Finish or reopen scene threads to match `state`, and update who reads the private ones.

    It also puts the state's scenes in their stored order, which leaves the world in the oldest scene.
    """
    world = state.world
    ids = world.scene_ids()
    for id in [one.id for one in table.meta.threads if one.kind == "scene" and not (one.finished or one.id in ids)]:
        load_for_update(table, id).finished = table.seq + 1
    for id in reversed(ids):
        if (thread := by_id(table, id)).finished:
            thread = load_for_update(table, id)
            thread.finished = 0
        world.switch_scene(id)
        world.is_private = thread.readers.is_private
        if world.is_private:
            set_readers(table, thread, players_of(world.characters) | set(thread.guests))
    state.elsewhere.sort(key=lambda other: by_age(other.thread_id))
