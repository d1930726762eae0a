"""A seat's private feed of what waits on it, and of the posts that mention it."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from tableside.engine.log import seen_by
from tableside.engine.scenes import FIRST_THREAD
from tableside.engine.seats import Seat
from tableside.tables.errors import NoSeat
from tableside.tables.meta import TableMeta
from tableside.tables.persistence.draft import TableDraft, as_datetime
from tableside.tables.seats.tokens import feed_key, matches_secret
from tableside.tables.threads import threads
from tableside.tables.views.view import Waiting, waiting_for
from tableside.tables.waiting.quiet_times import in_own_zone


class FeedItem(Struct):
    """One item in a feed: a wait, its reminder, or a mention. A seat's items never reuse an `id`."""

    id: str
    title: str
    summary: str
    # The item's link, relative to the table's address.
    path: str
    at: datetime


class Feed(Struct):
    """One seat's feed."""

    name: str
    seat: Seat
    items: list[FeedItem]
    updated: datetime


def feed(table: TableDraft, key: str) -> Feed:
    """Return the feed of the seat with this feed key. Raises `NoSeat`."""
    meta = table.meta
    seats = meta.private.seats_by_token_hash(with_discord=False)
    opened = {id for known, id in seats.items() if matches_secret(key, feed_key(known))}
    seat = next((one for one in meta.seated() if one.id in opened), None)
    if seat is None:
        raise NoSeat("That feed has been replaced. Its new address is in the table’s Settings.")
    mine = [one for one in waiting_for(table, seat) if seat.id in one.seats and one.id in meta.waits]
    items = [item for one in mine for item in _wait_items(meta, one, seat)]
    items += _mentions(table, seat)
    return Feed(meta.name, seat, items, max((item.at for item in items), default=as_datetime(table.now)))


def _wait_items(meta: TableMeta, one: Waiting, seat: Seat) -> Iterator[FeedItem]:
    """Yield the feed item for a wait, and another for its reminder if one was sent."""
    wait = meta.waits[one.id]
    # A wait from the first release has no `began` and no times, and keeps the ids that readers know it by.
    name = f"{one.id}:{wait.began}" if wait.began else one.id
    summary = one.title + (f", by {in_own_zone(meta, seat.id, one.due.timestamp())}" if one.due else "")
    path = "" if one.thread == FIRST_THREAD else f"?thread={one.thread}"
    told_at = as_datetime(wait.told_at.get(seat.id, wait.since))
    yield FeedItem(f"{name}:new", f"Waiting on you: {one.title}", summary, path, told_at)
    # The GM has no deadline, and so gets no reminder.
    if wait.reminded and not seat.gm:
        id = f"{name}:soon:{int(wait.reminded_at)}" if wait.reminded_at else f"{name}:soon"
        yield FeedItem(
            id, f"Time is nearly up: {one.title}", summary, path, as_datetime(wait.reminded_at or wait.since)
        )


def _mentions(table: TableDraft, seat: Seat) -> Iterator[FeedItem]:
    """Yield a feed item for each recent post that mentions a seat, unless it has been hidden."""
    for entry in seen_by(table.entries(one.seq for one in table.meta.private.mentions.get(seat.id, ())), seat):
        if entry.post and not entry.post.hidden:
            title = f"{entry.voice or entry.by} mentioned you"
            where = threads.title_for(table, threads.by_id(table, entry.thread), seat)
            yield FeedItem(f"mention:{entry.seq}", title, f"{title} in “{where}”", f"/at/{entry.seq}", entry.at)
