"""The queue of unsent notifications. Each is stored with the command that causes it, and sent later."""

from collections.abc import Iterable

from msgspec.structs import replace

from tableside.tables.notifications.channel import Channel, Delivery, Message
from tableside.tables.notifications.delivery import CHANNELS, channel_of
from tableside.tables.notifications.types import Contact, Item, Notification
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.waiting.quiet_times import quiet_until

# Seconds before a notification that is being sent is tried again, if no result has been reported.
LEASE = 180
# The most seconds between tries, unless the service asks for longer.
LONGEST_RETRY = 3600
# Seconds to postpone a notification whose service is already sending all that it can.
BUSY_DELAY = 5
# A notification keeps only this many of the latest replies that came or lapsed, since those never expire.
MAX_REPLIES_KEPT = 10


def add(
    table: TableDraft, kind: str, seats: list[str], key: str, is_public: bool, channels: Iterable[Channel] = ()
) -> None:
    """Queue an item for each seat, on every channel that reaches it, or only on `channels` if any are given.

    `kind` and `key` say what the `Item` is about, and `is_public` whether everyone may know of it. A channel is skipped
    if it does not carry that kind, and in live play only push is used. Nothing is queued if the table is archived.
    """
    meta = table.meta
    for channel in () if meta.archived or not seats else channels or CHANNELS.values():
        if kind in channel.kinds and (channel.works_in_live_play or meta.pace.kind != "live"):
            for seat in seats:
                for recipient in channel.recipients(table, seat, is_public):
                    notification_for(table, channel.name, *recipient).items.append((kind, seat, key))


def reset_recipient(table: TableDraft, recipient: str) -> None:
    """Clear the queue and the failure of a `Notification.recipient`, and queue the current waits for it again."""
    private = table.meta.private
    private.failures.pop(recipient, None)
    others = [notification for notification in private.outbox if notification.recipient != recipient]
    private.outbox = []
    _queue_current_waits(table)
    private.outbox = others + [notification for notification in private.outbox if notification.recipient == recipient]


def catch_up_after_live_play(table: TableDraft) -> None:
    """Queue the current waits on the channels that are silent in live play."""
    _queue_current_waits(table, [channel for channel in CHANNELS.values() if not channel.works_in_live_play])


def _queue_current_waits(table: TableDraft, channels: Iterable[Channel] = ()) -> None:
    """Queue a "new" item for the seats of every current wait, on `channels` if any are given, or else on all."""
    for key, wait in table.meta.waits.items():
        add(table, "new", wait.seats, key, wait.is_public, channels)


def notification_for(table: TableDraft, channel: str, seat: str, subscription: str = "") -> Notification:
    """Return the notification that is queued for a recipient on a channel, or queue one after the channel's delay.

    Each recipient has at most one, so that they cannot pile up. Its outdated items are dropped.
    """
    if notification := _queued(table, channel, subscription or seat):
        notification.items = _without_outdated(table, notification.items)
        return notification
    name, due = CHANNELS[channel].name, table.now + CHANNELS[channel].delay
    table.meta.private.outbox.append(Notification(channel=name, seat=seat, subscription=subscription, due=due))
    return table.meta.private.outbox[-1]


def _queued(table: TableDraft, channel: str, recipient: str) -> Notification | None:
    """Return the notification that is queued on a channel for a `Notification.recipient`, or None."""
    outbox = table.meta.private.outbox
    return next((one for one in outbox if (one.channel, one.recipient) == (channel, recipient)), None)


def _without_outdated(table: TableDraft, items: list[Item]) -> list[Item]:
    """Return the items that may still be worth sending. This looks only at the table's metadata, and so is cheap."""
    meta = table.meta
    replies = [item for item in items if item[0] in ("reply", "lapse")][-MAX_REPLIES_KEPT:]

    def is_current(kind: str, seat: str, key: str) -> bool:
        match kind:
            case "mention":
                return any(str(one.seq) == key for one in meta.private.mentions.get(seat, ()))
            case "missed":
                return any(str(one.seq) == key for one in meta.private.missed.get(seat, ()))
            case "posts":
                return meta.private.contacts.get(seat, Contact()).digest != "none"
            case "pause":
                return meta.pace.safety_pause is not None
            case "reply" | "lapse":
                return (kind, seat, key) in replies
        return kind == "settled" or key in meta.waits

    return [item for item in items if is_current(*item)]


def take_due(table: TableDraft, site: str, room: dict[str, int]) -> list[Message]:
    """Return a message for each due notification, and lease it so that no other process sends it too.

    `room` is how many more messages each service can take, and is counted down. A notification is postponed if its
    seats are in quiet time, its channel holds it back, or it has no room. It is dropped if it has nothing left to say.
    Report each message's result with `record_delivery`, or it is sent again when the lease ends. `site` is the server's
    base URL.
    """
    outbox, messages = table.meta.private.outbox, []
    for notification in [notification for notification in outbox if notification.due <= table.now]:
        service = CHANNELS[notification.channel].service
        # Discord has one notification for all seats, so only some of its items may have to wait.
        ready = [item for item in notification.items if not quiet_until(table.meta, item[1], table.now)]
        until = _quiet_until(table, notification)
        notification.is_held = until is not None
        if until:
            notification.due = until
        elif room[service] <= 0:
            notification.due = table.now + BUSY_DELAY
        elif not (message := _compose(table, replace(notification, items=ready), site)):
            notification.items = [item for item in notification.items if item not in ready]
            if not notification.items:
                outbox.remove(notification)
        elif until := CHANNELS[notification.channel].held_until(table, notification):
            notification.due = until
        else:
            room[service] -= 1
            notification.due = table.now + LEASE
            messages.append(message)
    return messages


def _quiet_until(table: TableDraft, notification: Notification) -> float | None:
    """Return when the first of a notification's seats comes out of quiet time, or None unless they are all in it."""
    ends = (quiet_until(table.meta, seat, table.now) or 0 for _, seat, _ in notification.items)
    return min(ends, default=0) or None


def update_held(table: TableDraft) -> None:
    """Reschedule each notification that is held for a quiet time, since its items or the hours may have changed."""
    for notification in (one for one in table.meta.private.outbox if one.is_held):
        soon = min(notification.due, table.now + CHANNELS[notification.channel].delay)
        notification.due = _quiet_until(table, notification) or soon


def _compose(table: TableDraft, notification: Notification, site: str) -> Message | None:
    """Return a notification's message, or None if it has no address or nothing to say, or the table is archived."""
    channel = CHANNELS[notification.channel]
    if table.meta.archived or not (address := channel.address(table, notification)):
        return None
    return channel.compose(table, Message(site=site, table=table.id, notification=notification, address=address))


def record_delivery(table: TableDraft, message: Message, delivery: Delivery) -> None:
    """Record a message's result: drop what was sent, schedule a retry, or remove an address that is gone.

    A failure's reason is stored for the settings page. If the address has changed meanwhile, the result is ignored and
    the notification is due at once.
    """
    private, sent, channel = table.meta.private, message.notification, channel_of(message)
    if (notification := _queued(table, sent.channel, sent.recipient)) is None:
        return
    if channel.address(table, notification) != message.address:
        # The address changed while this was being sent, so the result says nothing about the new one.
        notification.due = table.now
    elif delivery.outcome == "sent":
        channel.note_sent(table, message)
        private.failures.pop(sent.recipient, None)
        notification.items = [item for item in notification.items if item not in sent.items]
        notification.due, notification.tries = table.now + channel.delay, 0
        if not notification.items:
            private.outbox.remove(notification)
    elif delivery.outcome == "later":
        _retry(table, notification, delivery)
    else:
        private.outbox.remove(notification)
        channel.remove_address(table, notification)
        private.failures[sent.recipient] = (
            f"{delivery.reason} These notifications are off until the address is entered again."
        )


def _retry(table: TableDraft, notification: Notification, delivery: Delivery) -> None:
    """Store why a notification failed, and schedule its next try, or drop it after its channel's `max_tries`."""
    private, max_tries = table.meta.private, CHANNELS[notification.channel].max_tries
    notification.tries += 1
    notification.due = table.now + (delivery.retry_after or min(LONGEST_RETRY, 30 * 2 ** min(notification.tries, 10)))
    advice = "Tableside will try again."
    if max_tries and notification.tries >= max_tries:
        private.outbox.remove(notification)
        advice = "Save the address again to try once more."
    private.failures[notification.recipient] = f"{delivery.reason} {advice}"
