"""The summary for someone who has been away. Every part is built from what their seat may read."""

from itertools import count

from msgspec import Struct

from tableside.engine.faces import Face
from tableside.engine.log import Entry, seen_by
from tableside.engine.seats import Seat
from tableside.engine.text import fold
from tableside.render.posts import excerpt
from tableside.tables.notifications import mentions
from tableside.tables.people.newcomers import met_after
from tableside.tables.persistence.draft import TableDraft, read_entries
from tableside.tables.prep import backlinks
from tableside.tables.story import sheet_changes, summaries, unread
from tableside.tables.story.log import entry_filter
from tableside.tables.story.sheet_changes import SheetChanges
from tableside.tables.story.summaries import SceneSummary
from tableside.tables.threads import threads
from tableside.tables.waiting.missed import missed_by
from tableside.tables.waiting.types import MissedDeadline

# An absence is long if this many cards of the story are unread, or if the oldest has waited for this many seconds.
LONG_ABSENCE_CARDS = 20
LONG_ABSENCE_SECONDS = 7 * 86_400
MAX_MENTIONS = 50


class PostForSeat(Struct, kw_only=True):
    """A post that mentions a seat or waits on it. `by` is the name that it was posted under, and `text` its start."""

    seq: int
    thread: str
    by: str
    text: str
    awaits_reply: bool


class NewPerson(Struct):
    """Someone whom a seat has met for the first time."""

    id: str
    name: str
    about: str
    face: Face


class CatchUp(Struct, kw_only=True):
    """What has happened since the entry `after`. The scenes are oldest first, and the mentions newest first."""

    after: int
    story_so_far: str
    scenes: list[SceneSummary]
    mentions: list[PostForSeat]
    people: list[NewPerson]
    # The changes to the seat's sheets since it last saw them, whatever `after` is.
    sheet: list[SheetChanges]
    # The seat's latest missed deadlines, newest first.
    missed: list[MissedDeadline]


class Absence:
    """The part of the story that a seat has missed: all that follows an entry, or else what it has not read."""

    def __init__(self, table: TableDraft, seat: Seat, after: int | None = None) -> None:
        """Work out where the absence starts: after the entry `after`, or else at the seat's home scene's bookmark.

        If there is no such bookmark, it starts at the latest one in any scene, or where the seat joined.
        """
        self._table, self._seat = table, seat
        recent = threads.known_to(table, seat, whole=False)
        self._scenes = [one.id for one in recent if one.kind == "scene"]
        marks, member = unread.bookmarks(table, seat, (one.id for one in recent)), table.meta.member(seat.id)
        # If their hero has been moved to a thread that they have never opened, they stopped reading somewhere else.
        elsewhere = [member.joined if member else 0, *(marks[id].seq for id in self._scenes if id in marks)]
        home = marks.get(table.context(seat).home_scene())
        stopped = home.seq if home else max(elsewhere)
        self._after = min(stopped if after is None else after, table.seq)
        self._read_to = {id: mark.seq for id, mark in marks.items()} if after is None else {}

    def _since(self, thread: str) -> int:
        """Return the number of the last entry in a thread that the seat has not missed."""
        return max(self._after, self._read_to.get(thread, 0))

    def is_long(self) -> bool:
        """Whether enough has been missed, in the scenes that the seat can read, to be worth a summary.

        One missed deadline is enough.
        """
        if self._missed_deadlines():
            return True
        table, seat, cards = self._table, self._seat, 0
        for id in (id for id in self._scenes if self._since(id) < table.seq):
            since, visible = self._since(id), entry_filter(seat, id)
            if found := table.rows.count_unread(since, unread.MAX_ENTRIES_CHECKED, visible, seat.id):
                cards += found
                (oldest,) = read_entries(table.rows.after(since, 1, visible))
                is_old = not oldest.is_imported and table.now - oldest.at.timestamp() >= LONG_ABSENCE_SECONDS
                if is_old or cards >= LONG_ABSENCE_CARDS:
                    return True
        return False

    def summary(self) -> CatchUp:
        """Return all that the seat has missed, as a `CatchUp`. This marks nothing as read.

        It has the story so far, each scene that began or ended during the absence, the posts that mention or wait on
        the seat, the people that it has newly met, the changes to its sheets, and its missed deadlines.
        """
        table, seat = self._table, self._seat
        scenes = summaries.scenes(table, seat)
        with table.state.world.read_only():
            return CatchUp(
                after=self._after,
                story_so_far=table.meta.story_so_far,
                scenes=[one for one in scenes if max(one.seq, one.end_seq) > self._since(one.thread)],
                mentions=self._posts(),
                people=[
                    NewPerson(one.id, one.name, one.look.about, one.look.face)
                    for one in met_after(table, seat, self._after)
                ],
                sheet=sheet_changes.changes(table, seat),
                missed=self._missed_deadlines(),
            )

    def _missed_deadlines(self) -> list[MissedDeadline]:
        """Return the deadlines that the seat missed during the absence and that were not undone, newest first."""
        return [one for one in missed_by(self._table, self._seat, self._after) if one.seq > self._since(one.thread)]

    def _posts(self) -> list[PostForSeat]:
        """Return the posts that wait on the seat, however old they are, followed by those that mention it."""
        awaited = {one.seq for one in self._table.meta.replies if self._seat.id in one.seats}
        entries = {one.seq: one for one in [*self._readable_posts(awaited), *self._mentions()]}
        return [
            PostForSeat(
                seq=seq,
                thread=one.thread,
                by=one.voice or one.by,
                text=excerpt(one.post, 200),
                awaits_reply=seq in awaited,
            )
            for seq, one in entries.items()
            if one.post
        ]

    def _mentions(self) -> list[Entry]:
        """Return the latest missed posts that mention the seat, newest first.

        The index finds them by the names that the seat has now. Those of which it was notified count under any name.
        """
        table, names = self._table, set(map(fold, mentions.names_of(self._table, self._seat.id)))
        notified = {one.seq for one in table.meta.private.mentions.get(self._seat.id, ())}
        targets, found = set(map(backlinks.mention_target, names)), dict[int, Entry]()

        def add(seqs: set[int]) -> None:
            for entry in self._readable_posts({seq for seq in seqs if seq > self._after} - found.keys()):
                typed = set(map(fold, entry.post.mentions if entry.post else ()))
                if entry.seq > self._since(entry.thread) and typed and (typed & names or entry.seq in notified):
                    found[entry.seq] = entry

        for offset in count(0, MAX_MENTIONS) if targets else ():
            add(batch := set(map(int, table.rows.sources(targets, MAX_MENTIONS, offset))))
            if len(found) >= MAX_MENTIONS or min(batch, default=0) <= self._after:
                break
        add(notified)
        return [found[seq] for seq in sorted(found, reverse=True)[:MAX_MENTIONS]]

    def _readable_posts(self, seqs: set[int]) -> list[Entry]:
        """Return those of these entries that are other people's posts, as the seat sees them, newest first.

        Hidden and imported posts are left out.
        """
        posts = (one for one in reversed(self._table.entries(seqs)) if unread.is_post_for(one, self._seat))
        return seen_by(posts, self._seat)
