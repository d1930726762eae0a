"""One table's row of the inbox: what waits on a seat there, who has mentioned it, and what it has not read."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal
from urllib.parse import urlencode

from msgspec import Struct

from tableside.engine.seats import Seat
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.story import unread
from tableside.tables.threads import threads
from tableside.tables.views.view import waiting_for
from tableside.tables.waiting.waits import query_that_opens

ItemKind = Literal["pause", "question", "turn", "reply", "mention", "unread"]

# The most pressing kinds come first.
_RANKS: dict[ItemKind, int] = {"pause": 0, "question": 1, "turn": 1, "reply": 1, "mention": 2, "unread": 3}


class InboxItem(Struct, kw_only=True, frozen=True):
    """Something that needs a seat. `link` is the address of the page that shows it."""

    kind: ItemKind
    # For unread cards, this is their thread's title.
    title: str
    link: str
    # When the wait began or the mention was posted, and when the time to answer runs out.
    since: datetime | None = None
    due: datetime | None = None
    why_moved: str = ""
    # How many cards are unread.
    count: int = 0

    @property
    def is_wait(self) -> bool:
        """Whether the table cannot go on until the seat does something."""
        return self.kind not in ("mention", "unread")


class InboxRow(Struct, kw_only=True, frozen=True):
    """A table as one seat's inbox lists it, with the most pressing item first."""

    id: str
    name: str
    game_name: str
    backdrop: str
    seat_name: str
    archived: bool
    imported_at: datetime | None
    items: list[InboxItem]

    @property
    def count(self) -> int:
        """Count the waits and the mentions. Unread cards ask nothing of the seat, and so are left out."""
        return sum(item.kind != "unread" for item in self.items)


def row_for(table: TableDraft, seat: Seat, marks: dict[str, int]) -> InboxRow:
    """Return a seat's row, given its `unread.read_marks`. It has no items for a spectator, or at an archived table."""
    meta, branding = table.meta, table.branding
    return InboxRow(
        id=table.id,
        name=meta.name,
        game_name=branding.name,
        backdrop=branding.backdrop,
        seat_name=seat.name,
        archived=meta.archived,
        imported_at=as_datetime(meta.imported_at) if meta.imported_at else None,
        items=sorted(_items(table, seat, marks), key=_item_order) if seat.id and not meta.archived else [],
    )


def row_order(row: InboxRow) -> tuple[bool, bool, tuple[int, float, float] | None]:
    """Return a sort key that puts a row where its first item belongs. Quiet tables follow, and then archived ones."""
    return row.archived, not row.items, _item_order(row.items[0]) if row.items else None


def _item_order(item: InboxItem) -> tuple[int, float, float]:
    """Return a sort key that orders items by kind, then by deadline, and then oldest first."""
    due, since = (moment.timestamp() if moment else float("inf") for moment in (item.due, item.since))
    return _RANKS[item.kind], due, since


def _items(table: TableDraft, seat: Seat, marks: dict[str, int]) -> Iterator[InboxItem]:
    """Yield any safety pause for the GM, and then a seat's waits, unread mentions and unread threads.

    The GM also gets the waits of players who have no device. A post that both mentions the seat and waits on it is
    listed once.
    """

    def link(**query: str) -> str:
        return f"/t/{table.id}?{urlencode(query | {'seat': seat.id})}"

    if seat.gm and table.meta.pace.safety_pause:
        yield InboxItem(kind="pause", title="Someone has asked for a pause", link=link())
    handled = table.meta.handled_by(seat)
    waits = [one for one in waiting_for(table, seat) if not handled.isdisjoint(one.seats)]
    for wait in waits:
        kind: ItemKind = "question" if wait.is_question else "reply" if wait.post else "turn"
        query = query_that_opens(wait.thread, wait.id, wait.post, is_question=wait.is_question)
        yield InboxItem(
            kind=kind, title=wait.title, link=link(**query), since=wait.since, due=wait.due, why_moved=wait.why_moved
        )
    awaiting = {wait.post for wait in waits}
    for post in (one for one in unread.mentioning(table, seat, marks) if one.seq not in awaiting):
        title, address = f"{post.voice or post.by} mentioned you", link(thread=post.thread, start=str(post.seq))
        yield InboxItem(kind="mention", title=title, link=address, since=post.at)
    for id, news in unread.counts(table, seat, marks=marks).items():
        title = threads.title_for(table, threads.by_id(table, id), seat)
        yield InboxItem(kind="unread", title=title, link=link(thread=id), count=news.count)
