"""How far a seat has read each thread, and what is new to it since."""

from collections.abc import Iterable
from itertools import takewhile

from msgspec import Struct

from tableside.engine.formats import JsonFormat
from tableside.engine.log import Entry, seen_by
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seats import Seat
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.story.log import entry_filter
from tableside.tables.threads import threads

# Only this many of a thread's latest entries are checked, so an unread count can be too low.
MAX_ENTRIES_CHECKED = 100


class Bookmark(Struct):
    """How far a seat has read a thread, or when it last saw a sheet, and the `facts` that were on that sheet.

    A thread's bookmark has facts only if an earlier release stored them.
    """

    seq: int
    facts: dict[str, str]


BOOKMARK = JsonFormat("table", Bookmark)


class Unread(Struct):
    """How many cards of a thread are new to a seat, and whether one of them mentions it."""

    count: int
    is_mentioned: bool


def _bookmark_key(seat: Seat, thread: str) -> str:
    """Return the key of the document that holds how far a seat has read a thread."""
    return f"read {seat.id}" if thread == FIRST_THREAD else f"read {seat.id} {thread}"


def _joined(table: TableDraft, seat: Seat) -> int:
    """Return the number of the latest entry when a seat joined, or 0 if it is not a member."""
    member = table.meta.member(seat.id)
    return member.joined if member else 0


def _last_read(table: TableDraft, seat: Seat, ids: Iterable[str]) -> dict[str, int]:
    """Return the last entry that a seat has read in each thread. With no bookmark, that is the entry when it joined."""
    wanted = list(ids)
    marks = bookmarks(table, seat, wanted)
    return {id: marks[id].seq if id in marks else _joined(table, seat) for id in wanted}


def bookmarks(table: TableDraft, seat: Seat, ids: Iterable[str]) -> dict[str, Bookmark]:
    """Return a seat's bookmark in each of these threads that has one, by the thread's id."""
    keys = {id: _bookmark_key(seat, id) for id in ids}
    stored = table.rows.documents(keys.values()) if keys else {}
    return {id: BOOKMARK.load(stored[key]) for id, key in keys.items() if key in stored}


def counts(table: TableDraft, seat: Seat, besides: str = "", marks: dict[str, int] | None = None) -> dict[str, Unread]:
    """Return a seat's unread counts for open and recently finished threads, except `besides`. Zeros are left out.

    Give the seat's `read_marks` if you have them already, which saves a query.
    """
    listed = [thread for thread in threads.known_to(table, seat, whole=False) if thread.id != besides]
    marks, found = marks or _last_read(table, seat, (thread.id for thread in listed)), {}
    for thread in listed:
        mark, mentions = marks[thread.id], table.meta.private.mentions.get(seat.id, ())
        is_behind = mark < (thread.finished or table.seq)
        if is_behind and (
            count := table.rows.count_unread(mark, MAX_ENTRIES_CHECKED, entry_filter(seat, thread.id), seat.id)
        ):
            found[thread.id] = Unread(count, any(one.thread == thread.id and one.seq > mark for one in mentions))
    return found


def read_marks(table: TableDraft, seat: Seat) -> dict[str, int]:
    """Return the last entry that a seat has read in each thread that `counts` checks, or that lately mentioned it."""
    mentioned_in = (one.thread for one in table.meta.private.mentions.get(seat.id, ()))
    return _last_read(table, seat, {*(one.id for one in threads.known_to(table, seat, whole=False)), *mentioned_in})


def mentioning(table: TableDraft, seat: Seat, marks: dict[str, int]) -> list[Entry]:
    """Return the latest few posts that mention a seat, and that come after its `read_marks`.

    Its own posts are left out, and so are hidden ones and those that it cannot read.
    """
    seqs = [one.seq for one in table.meta.private.mentions.get(seat.id, ()) if one.seq > marks[one.thread]]
    return [entry for entry in table.entries(seqs) if is_post_for(entry, seat)]


def posts(table: TableDraft, seat: Seat, after: int) -> list[Entry]:
    """Return the posts by other people, after the entry `after`, that a seat has not read, grouped by thread.

    Only open and recently finished threads are checked, and only `MAX_ENTRIES_CHECKED` entries in each.
    """
    marks = _last_read(table, seat, (thread.id for thread in threads.known_to(table, seat, whole=False)))
    bodies = (
        table.rows.after(max(after, mark), MAX_ENTRIES_CHECKED, entry_filter(seat, id)) for id, mark in marks.items()
    )
    return [entry for some in bodies for entry in read_entries(some) if is_post_for(entry, seat)]


def among(table: TableDraft, seat: Seat, seqs: Iterable[int]) -> list[Entry]:
    """Return the entries among `seqs` that are other people's posts, which a seat can read but has not.

    Hidden and imported posts are left out.
    """
    return not_yet_read(table, seat, [entry for entry in table.entries(seqs) if is_post_for(entry, seat)])


def not_yet_read(table: TableDraft, seat: Seat, entries: list[Entry]) -> list[Entry]:
    """Return those of these entries that come after the seat's bookmark in their thread.

    With no bookmark, those after it joined count. This does not check that the seat can see them.
    """
    marks = _last_read(table, seat, {entry.thread for entry in entries})
    return [entry for entry in entries if entry.seq > marks[entry.thread]]


def has_replied(table: TableDraft, seat: Seat, post: Entry) -> bool:
    """Whether a seat has posted in public in a public post's thread, since that post was written or last edited.

    Someone who plays in Discord has no bookmark to show that they have read it. Whispers do not count, or a missing
    ping in the channel would reveal one.
    """
    if not is_public(post):
        return False
    latest = read_entries(table.rows.before(table.seq + 1, MAX_ENTRIES_CHECKED, entry_filter(SPECTATOR, post.thread)))
    since = takewhile(lambda one: one.seq > post.seq and post.seq not in one.touches, latest)
    return any(one.seat == seat.id and is_public(one) for one in since)


def is_post_for(entry: Entry, seat: Seat) -> bool:
    """Whether an entry has a post by someone else that the seat can read, and that is not hidden or imported."""
    is_news = entry.seat != seat.id and not entry.is_imported
    return is_news and any(seen.post and not seen.post.hidden for seen in seen_by([entry], seat))


def is_public(entry: Entry) -> bool:
    """Whether an entry has a post that is neither a whisper nor in a private thread. A hidden post still counts."""
    return entry.post is not None and (entry.post.to & entry.readers).is_public


def bookmark(table: TableDraft, seat: Seat, thread: str, seq: int) -> tuple[str, str] | None:
    """Return the key and body of a bookmark at the entry `seq`, for the caller to store as a document.

    Returns None if the seat has already read that far.
    """
    stored = table.document(_bookmark_key(seat, thread))
    old = BOOKMARK.load(stored) if stored else Bookmark(0, {})
    if (seq := min(seq, table.seq)) <= old.seq:
        return None
    return _bookmark_key(seat, thread), BOOKMARK.dump(Bookmark(seq, {} if seq == table.seq else old.facts))


def last_look(table: TableDraft, seat: Seat, thread: str, *, has_news: bool) -> int | None:
    """Return the number of the last entry that a seat read in a thread. Imported posts count as read.

    Without a bookmark, it is the latest entry when the seat joined. In the first thread it is None instead, so that a
    newcomer starts at the end, unless the caller `has_news` for them.
    """
    mark = bookmarks(table, seat, [thread]).get(thread)
    if mark is None and thread == FIRST_THREAD and not has_news:
        return None
    return max(mark.seq if mark else _joined(table, seat), threads.by_id(table, thread).last_imported)
