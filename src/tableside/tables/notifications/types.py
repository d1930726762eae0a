"""Contacts, push subscriptions and unsent notifications, as the table stores them."""

from typing import Literal

from msgspec import Struct

from tableside.tables.seats.tokens import hashed

Digest = Literal["none", "hour", "day"]
ChannelName = Literal["discord", "email", "confirmation", "push"]

Item = tuple[str, str, str]
"""One thing to tell a seat: a kind, the seat's id, and a key.

| Kind | Key |
|---|---|
| "new", "soon" | The key of a wait that has begun, or whose deadline is near |
| "mention" | The number of the post |
| "posts" | The number of the entry after which a digest starts |
| "reply", "lapse" | The number of the entry in which an awaited reply came, or in which its time ran out |
| "missed" | The number of the entry in which the seat's own time ran out |
| "pause" | None |
| "settled" | The key of an item that a device still shows, although it no longer applies |
"""


class Notification(Struct, kw_only=True):
    """A notification in the outbox. Its text is written when it is sent, from the items that still apply."""

    channel: ChannelName
    # This is empty for Discord, where one message serves every seat.
    seat: str
    # For a push, the id of the subscription that it goes to.
    subscription: str = ""
    due: float
    items: list[Item] = []
    tries: int = 0
    # It is due when a quiet time ends.
    is_held: bool = False

    @property
    def recipient(self) -> str:
        """Return the id of the subscription or the seat that it goes to, or "" for Discord."""
        return self.subscription or self.seat


class PushAddress(Struct, frozen=True):
    """What a browser gives us so that we can push to it: a URL at its push service, and two keys in base64url."""

    endpoint: str
    p256dh: str
    auth: str

    @property
    def device(self) -> str:
        """Return an id for the browser, which cannot be used to push to it."""
        return hashed(f"push {self.endpoint}")[:32]


class Subscription(Struct, kw_only=True):
    """One device's request for one seat's push notifications."""

    seat: str
    # The hash of the token that made it. It is dropped when that token stops opening the seat.
    token_hash: str
    address: PushAddress
    # What the device's last notification listed, until the table is next opened there.
    shown: list[Item] = []


class Contact(Struct, kw_only=True):
    """One seat's notification settings. `asked` holds the times when confirmation emails were recently sent."""

    discord: str = ""
    # They have agreed to be pinged in the channel when they are awaited in private.
    pings_in_private: bool = False
    email: str = ""
    confirmed: bool = False
    # It is sent only to the address, so that holding it proves the address.
    code: str = ""
    asked: list[float] = []
    # How often to send a digest of unread posts, when the next one is due, and when the last one was sent.
    digest: Digest = "none"
    digest_due: float | None = None
    digest_at: float = 0
    # The number of the latest entry that a digest has covered.
    heard: int = 0
    # Whether to send a push when a reply that this seat asked for arrives or lapses.
    hears_of_replies: bool = True

    @property
    def stop_key(self) -> str:
        """Return the key for one-click unsubscribing. It appears in a URL's query, so it cannot confirm an address."""
        return hashed(f"unsubscribe {self.code}")[:32]


class Mention(Struct):
    """A post that mentioned a seat."""

    seq: int
    thread: str


NO_DEVICE = "A player who has no device gets no notifications. The GM gets theirs."
