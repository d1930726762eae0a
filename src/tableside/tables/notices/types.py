"""Contacts and unsent notifications, as the table stores them."""

from typing import Literal

from msgspec import Struct

from tableside.tables.seats.tokens import hashed

Digest = Literal["none", "hour", "day"]


class Notice(Struct, kw_only=True):
    """A notice in the outbox. Its words are chosen when it leaves, from those of its waits that still stand."""

    channel: Literal["discord", "email", "confirmation"]
    seat: str
    due: float
    # Each is a kind, a seat and a key: "new" or "soon" with a wait's, "mention" or "posts" with an entry's number.
    items: list[tuple[str, str, str]] = []
    tries: int = 0

    @property
    def service(self) -> str:
        """The name of what sends it."""
        return "Discord" if self.channel == "discord" else "Email"


class Contact(Struct, kw_only=True):
    """Where one seat's notices go. `asked` is when confirmations were lately sent."""

    discord: str = ""
    email: str = ""
    confirmed: bool = False
    # It is sent only to the address, so that holding it proves the address.
    code: str = ""
    asked: list[float] = []
    # How often they hear of posts that they have not read, when that is next looked into, and when they last heard.
    digest: Digest = "none"
    digest_due: float | None = None
    digest_at: float = 0
    # The latest entry that they have been told of.
    heard: int = 0

    @property
    def stop_key(self) -> str:
        """The key of one-click unsubscribing. It travels in a URL's query, so unlike `code` it cannot confirm."""
        return hashed(f"unsubscribe {self.code}")[:32]


class Mention(Struct):
    """A post that has called on a seat by name."""

    seq: int
    thread: str
