"""A table's push subscriptions: adding and removing them, and keeping track of what each device shows."""

from collections.abc import Iterable

from tableside.tables.meta import TableMeta
from tableside.tables.notifications import outbox
from tableside.tables.notifications.types import Contact, Item, PushAddress, Subscription
from tableside.tables.persistence.draft import TableDraft

MAX_DEVICES = 10


def id_of(seat: str, device: str) -> str:
    """Return a subscription's id, given its seat's id and its `PushAddress.device`."""
    return f"{seat} {device}"


def ids_for(meta: TableMeta, seat: str) -> list[str]:
    """Return the ids of a seat's subscriptions."""
    return [id for id, one in meta.private.subscriptions.items() if one.seat == seat]


def is_stored(meta: TableMeta, seat: str, address: PushAddress, token_hash: str) -> bool:
    """Whether subscribing with this address and this token would change nothing."""
    stored = meta.private.subscriptions.get(id_of(seat, address.device))
    return stored is not None and (stored.address, stored.token_hash) == (address, token_hash)


def store(table: TableDraft, seat: str, address: PushAddress, token_hash: str) -> None:
    """Add or update a subscription. A new one is told of whatever is already waiting on its seat."""
    id, subscriptions = id_of(seat, address.device), table.meta.private.subscriptions
    if stored := subscriptions.get(id):
        stored.address, stored.token_hash = address, token_hash
    else:
        subscriptions[id] = Subscription(seat=seat, token_hash=token_hash, address=address)
        outbox.reset_recipient(table, id)


def remove(table: TableDraft, ids: Iterable[str]) -> None:
    """Remove the subscriptions with these ids, if they exist."""
    for id in ids:
        table.meta.private.subscriptions.pop(id, None)


def showing_on(meta: TableMeta, device: str) -> list[str]:
    """Return the ids of a device's subscriptions whose last notification may still need to be replaced."""
    private = meta.private
    to_replace = {one.subscription for one in private.outbox if any(kind == "settled" for kind, _, _ in one.items)}
    own = (id for id, one in private.subscriptions.items() if id == id_of(one.seat, device))
    return [id for id in own if private.subscriptions[id].shown or id in to_replace]


def note_closed(table: TableDraft, device: str) -> None:
    """Record that a device has closed this table's notifications, so that no push is sent just to replace them."""
    private, ids = table.meta.private, showing_on(table.meta, device)
    for id in ids:
        private.subscriptions[id].shown = []
    for notification in private.outbox:
        if notification.subscription in ids:
            notification.items = [item for item in notification.items if item[0] != "settled"]


def tell_author(table: TableDraft, kind: str, author: str, seq: int) -> None:
    """Queue a push that tells a post's author of a "reply" or a "lapse" in the entry `seq`.

    Nothing is queued if they are away or have opted out. No other channel carries these kinds.
    """
    member = table.meta.member(author)
    if member and not member.away and table.meta.private.contacts.get(author, Contact()).hears_of_replies:
        outbox.add(table, kind, [author], str(seq), is_public=False)


def update(table: TableDraft) -> None:
    """Drop the subscriptions whose tokens have stopped working, and queue a push for each outdated notification.

    A push that has lost its subscription is dropped too, and so is the failure of one that is no longer queued. Every
    commit does this, so nothing that ends a token or settles a wait has to know about push.
    """
    private = table.meta.private
    if not (private.subscriptions or private.outbox or private.failures):
        return
    remove(table, [id for id, one in private.subscriptions.items() if not private.opens_seat(one.token_hash, one.seat)])
    private.outbox = [
        one for one in private.outbox if one.channel != "push" or one.subscription in private.subscriptions
    ]
    # Nobody can mend a push's failure, so it is shown only while the push is still being tried.
    queued = {one.recipient for one in private.outbox}
    private.failures = {id: why for id, why in private.failures.items() if id in queued or not seat_in(id)}
    for id, subscription in private.subscriptions.items():
        if settled := [item for item in subscription.shown if _is_settled(table.meta, item)]:
            subscription.shown = [item for item in subscription.shown if item not in settled]
            replacement = outbox.notification_for(table, "push", subscription.seat, id)
            replacement.items += [("settled", seat, key) for _, seat, key in settled]


def seat_in(recipient: str) -> str:
    """Return the seat's id from a subscription's id, or "" for any other `Notification.recipient`."""
    return recipient.rpartition(" ")[0]


def _is_settled(meta: TableMeta, item: Item) -> bool:
    """Whether an item is a wait that no longer needs its seat, or a pause that is over."""
    kind, seat, key = item
    if kind in ("new", "soon"):
        return key not in meta.waits or seat not in meta.waits[key].seats
    return kind == "pause" and meta.pace.safety_pause is None
