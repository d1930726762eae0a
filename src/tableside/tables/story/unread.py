"""How far a seat has read each thread, and what is new to it since."""

import re
from collections.abc import Iterable

from msgspec import Struct

from tableside.engine import views
from tableside.engine.formats import JsonFormat
from tableside.engine.log import Entry, seen_by
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seats import Seat
from tableside.render.sheets import sheet_facts
from tableside.tables.history.types import Renamed
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.story.log import entry_filter
from tableside.tables.threads import threads

# Only this many of a thread's latest entries are checked, so an unread count can be too low.
MAX_ENTRIES_CHECKED = 100
# A change to a sheet that takes more characters than this is only named.
MAX_CHANGE_LENGTH = 200


class Bookmark(Struct):
    """How far a seat has read a thread, and what its sheets in that thread showed at the time."""

    seq: int
    facts: dict[str, str]


BOOKMARK = JsonFormat("table", Bookmark)


class Unread(Struct):
    """How many cards of a thread are new to a seat, and whether one of them mentions it."""

    count: int
    is_mentioned: bool


class SheetChanges(Struct):
    """How one character's sheet has changed, starting with what was gained or lost."""

    name: str
    changes: list[str]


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


def is_post_for(entry: Entry, seat: Seat) -> bool:
    """Whether an entry has a post by someone else that the seat can read, and that is not hidden or imported."""
    is_news = entry.seat != seat.id and not entry.is_imported
    return is_news and any(seen.post and not seen.post.hidden for seen in seen_by([entry], seat))


def is_public(entry: Entry) -> bool:
    """Whether an entry has a post that is neither a whisper nor in a private thread. A hidden post still counts."""
    return entry.post is not None and (entry.post.to & entry.readers).is_public


def _facts_by_name(table: TableDraft, seat: Seat, thread: str) -> dict[str, dict[str, str]]:
    """Return the facts on the sheets of a seat's characters in a thread, by name. Labels start with that name."""
    context, found = table.context(seat), {}
    world = context.world
    for character in world.everyone():
        is_own = seat.id in (character.seat, world.player_of(character))
        if is_own and world.scene_of(character) == thread and (sheet := views.sheet_of(context, character.id)):
            found[character.name] = {f"{character.name}, {label}": value for label, value in sheet_facts(sheet)}
    return found


def _merged(sheets: dict[str, dict[str, str]]) -> dict[str, str]:
    """Merge several sheets' facts into one dictionary, by label."""
    return {label: value for facts in sheets.values() for label, value in facts.items()}


def bookmark(table: TableDraft, seat: Seat, thread: str, seq: int) -> tuple[str, str] | None:
    """Return the key and body of a bookmark at the entry `seq`, for the caller to store as a document.

    Returns None if the seat has already read that far. The sheet facts in it are updated only once the seat has read to
    the end of the log.
    """
    stored = table.document(_bookmark_key(seat, thread))
    old = BOOKMARK.load(stored) if stored else Bookmark(0, {})
    if (seq := min(seq, table.seq)) <= old.seq:
        return None
    facts = _merged(_facts_by_name(table, seat, thread)) if seq == table.seq else old.facts
    return _bookmark_key(seat, thread), BOOKMARK.dump(Bookmark(seq, facts))


def since_last_look(table: TableDraft, seat: Seat, thread: str) -> tuple[int | None, list[SheetChanges]]:
    """Return the number of the last entry that a seat read in a thread, and the changes to its sheets since then.

    Without a bookmark, the number is that of the latest entry when the seat joined. In the first thread it is None
    instead, so that a newcomer starts at the end. Imported posts count as read.
    """
    stored, imported = table.document(_bookmark_key(seat, thread)), threads.by_id(table, thread).last_imported
    if stored is None:
        return None if thread == FIRST_THREAD else max(_joined(table, seat), imported), []
    mark = BOOKMARK.load(stored)
    mark.seq = max(mark.seq, imported)
    return mark.seq, sheet_changes(table, seat, mark, thread)


def sheet_changes(table: TableDraft, seat: Seat, mark: Bookmark, thread: str) -> list[SheetChanges]:
    """Describe how the sheets of a seat's characters in a thread differ from what a bookmark says of them.

    A character that the bookmark does not have is left out.
    """
    sheets, found = _facts_by_name(table, seat, thread), []
    then, now = mark.facts, _merged(sheets)
    for renamed in (one for one in table.meta.renamed if one.seq > mark.seq):
        then = dict(_renamed(label, value, renamed, now) for label, value in then.items())
    # One name can begin with another, as "Wren, the Younger" does, so the longest takes its facts first.
    unclaimed = dict(then)
    for name in sorted(sheets, key=len, reverse=True):
        prefix = f"{name}, "
        old = {
            label.removeprefix(prefix): unclaimed.pop(label) for label in list(unclaimed) if label.startswith(prefix)
        }
        new = {label.removeprefix(prefix): value for label, value in sheets[name].items()}
        if old and (changes := _differences(old, new)):
            found.append(SheetChanges(name, changes))
    return sorted(found, key=lambda one: one.name)


def _differences(then: dict[str, str], now: dict[str, str]) -> list[str]:
    """Describe what one sheet has gained, then what it has lost, and then each value that has changed."""
    changes = [f"Gained {_thing(label)}" for label in now if label not in then]
    changes += [f"Lost {_thing(label)}" for label in then if label not in now]
    for label, value in now.items():
        if then.get(label, value) != value:
            change = f"{label}: {_without(then[label], value)} → {_without(value, then[label])}"
            changes.append(change if len(change) <= MAX_CHANGE_LENGTH else f"{label} changed")
    return changes


def _thing(label: str) -> str:
    """Turn the label of a list's row, such as "Attached: Lantern", into "Lantern (Attached)"."""
    listing, _, row = label.partition(": ")
    return f"{row} ({listing})" if row else label


def _renamed(label: str, value: str, renamed: Renamed, now: dict[str, str]) -> tuple[str, str]:
    """Return a bookmarked fact's label and value, with a renamed pack entry's new name in place of its old one.

    A label or value that still matches the present facts in `now` is kept, since a hero may share the name.
    """

    def with_names_replaced(words: str) -> str:
        return re.sub(rf"\b{re.escape(renamed.old)}\b", lambda _: renamed.new, words)

    return label if label in now else with_names_replaced(label), value if now.get(
        label
    ) == value else with_names_replaced(value)


def _without(fact: str, other: str) -> str:
    """Return the parts of `fact` that `other` lacks, so that a change does not repeat a long description."""
    parts, others = (re.split("; |\n", one) for one in (fact, other))
    return "; ".join(part for part in parts if part not in others) or "none"
