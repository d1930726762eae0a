"""The push channel, which shows a notification on each device that a seat has subscribed."""

from urllib.parse import urlencode

import msgspec

from tableside.tables.notifications import web_push
from tableside.tables.notifications.channel import Channel, Connections, Delivery, Message
from tableside.tables.notifications.types import Item, Notification, PushAddress
from tableside.tables.notifications.wording import push_text
from tableside.tables.persistence.draft import TableDraft

# Seconds between checks on whether someone whose notification is held back has left the table.
LOOK_AGAIN = 15
# A character can take six bytes in JSON, so these keep any notification within what a push can carry.
MAX_LINES = 3
MAX_LINE_LENGTH = 140


class PushMessage(Message, kw_only=True):
    """A push, whose `subject` is its title. `link` is what it opens, and `shown` is the items that it lists."""

    to: PushAddress
    server_key: str
    link: str
    shown: list[Item]
    # It only corrects the notification that the device has, and so makes no sound.
    is_silent: bool


class Push(Channel):
    """Keeps one notification on each device for each seat. Every push replaces the one before it."""

    name = "push"
    service = "Push"
    at_once = 32
    # This is long enough for a GM's roll and the post that goes with it, or for a quick undo.
    delay = 3
    kinds = (*Channel.kinds, "reply", "lapse", "missed")
    # Someone who has put their phone down has only minutes to answer. Those who are looking get nothing anyway.
    works_in_live_play = True

    def recipients(self, table: TableDraft, seat: str, is_public: bool) -> list[tuple[str, str]]:
        """Return the seat's id with the id of each of its subscriptions. Private items are pushed too."""
        return [(seat, id) for id, one in table.meta.private.subscriptions.items() if one.seat == seat]

    def address(self, table: TableDraft, notification: Notification) -> str:
        """Return the subscription's endpoint, or "" if it is gone or its push service is no longer allowed."""
        subscription = table.meta.private.subscriptions.get(notification.subscription)
        endpoint = subscription.address.endpoint if subscription else ""
        return endpoint if web_push.is_allowed(endpoint, table.server.push_hosts) else ""

    def held_until(self, table: TableDraft, notification: Notification) -> float | None:
        """Return when to look again if any seat on the push's device is looking at the table, or else None."""
        subscriptions = table.meta.private.subscriptions
        endpoint = subscriptions[notification.subscription].address.endpoint
        seats = [one.seat for one in subscriptions.values() if one.address.endpoint == endpoint]
        return table.now + LOOK_AGAIN if any(table.server.is_looking(table.id, seat) for seat in seats) else None

    def compose(self, table: TableDraft, blank: Message) -> Message | None:
        """Return a push that lists what is new, followed by what the device still shows and the seat's other waits.

        If nothing is new, it returns a silent push when something that the device shows has been settled, and otherwise
        None.
        """
        seat, queued = blank.notification.seat, blank.notification.items
        subscription = table.meta.private.subscriptions[blank.notification.subscription]
        waits: list[Item] = [("new", seat, key) for key, wait in table.meta.waits.items() if seat in wait.seats]
        text = push_text(table, seat, queued, subscription.shown + waits)
        has_news = any(item in queued for item in text.items)
        if not (has_news or any(kind == "settled" for kind, _, _ in queued)):
            return None
        return PushMessage(
            site=blank.site,
            table=blank.table,
            notification=blank.notification,
            address=blank.address,
            subject=text.title,
            text=_body(text.lines),
            to=subscription.address,
            server_key=table.server.push_key(),
            link=f"{blank.table_link}?{urlencode(text.query | {'seat': seat})}",
            shown=text.items[:MAX_LINES],
            is_silent=not has_news,
        )

    def deliver(self, message: Message, connections: Connections) -> Delivery:
        """Encrypt and send a `PushMessage` from `compose`. It fails for good only if the subscription has ended."""
        assert isinstance(message, PushMessage)
        return web_push.send(
            payload_of(message),
            message.to,
            connections,
            server_key=message.server_key,
            site=message.site,
            is_urgent=not message.is_silent,
        )

    def note_sent(self, table: TableDraft, message: Message) -> None:
        """Record which items the device now shows, so that a later push can list them again or withdraw them."""
        assert isinstance(message, PushMessage)
        table.meta.private.subscriptions[message.notification.subscription].shown = message.shown

    def remove_address(self, table: TableDraft, notification: Notification) -> None:
        """Delete the notification's subscription, which must exist."""
        del table.meta.private.subscriptions[notification.subscription]


def _body(lines: list[str]) -> str:
    """Join the first few lines, each cut to a length that fits, and count the rest."""
    kept = [line if len(line) <= MAX_LINE_LENGTH else line[: MAX_LINE_LENGTH - 1] + "…" for line in lines[:MAX_LINES]]
    return "\n".join([*kept, f"…and {len(lines) - MAX_LINES} more"] if len(lines) > MAX_LINES else kept)


def payload_of(message: PushMessage) -> bytes:
    """Return a declarative push message, as the Push API defines it.

    Safari can show it without our service worker. It is `mutable` so that the worker gets it too, and can close the
    notification that it replaces, which an iPhone would otherwise keep.
    """
    notification = {
        "title": message.subject,
        "body": message.text,
        "navigate": message.link,
        "tag": f"{message.table} {message.notification.seat}",
        "silent": message.is_silent,
        "renotify": not message.is_silent,
    }
    return msgspec.json.encode({"web_push": 8030, "notification": notification, "mutable": True})
