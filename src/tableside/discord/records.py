"""What the Discord front end stores at each table, so that it can carry on after a restart."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from tableside.engine.seats import Seat
from tableside.tables import DiscordReader

T = TypeVar("T")

CHANNEL = "channel"
"""The name of the feed that goes to a table's channel. A player's direct messages are named by `feed_of`."""


class Copy(Struct, omit_defaults=True):
    """The messages that show one entry or one wait, each as its id and a digest of what it says."""

    place: int = 0
    messages: list[tuple[int, str]] = []
    # The line above it that says where it happened, if it needed one.
    label: str = ""
    # Its post was written in Discord, but that message is gone or outdated, so the copy shows the post too.
    replaces_original: bool = False


class Progress(Struct):
    """How far one feed has got."""

    # Every entry up to this one has been copied. Later ones may have been too.
    after: int = 0
    # The thread of the latest entry that was sent, and the id of the latest message.
    thread: str = ""
    last_message: int = 0
    # The messages that tell people that they are awaited, by wait and seat.
    prompts: dict[str, Copy] = {}
    # Why nothing can be sent at present, if that is so.
    failure: str = ""


def feed_of(user: int) -> str:
    """Return the name of the feed that goes to a Discord user's direct messages."""
    return f"user {user}"


def copy_key(feed: str, seq: int) -> str:
    """Return the key of the record of an entry's `Copy` in a feed."""
    return f"{feed} {seq}"


def message_key(id: int) -> str:
    """Return the key of the record that holds the number of the entry that one of our messages shows."""
    return f"message {id}"


def load(table: DiscordReader, key: str, kind: type[T]) -> T | None:
    """Return a record, or None if there is none with this key."""
    body = table.records([key]).get(key)
    return None if body is None else msgspec.json.decode(body, type=kind)


def store(table: DiscordReader, records: Mapping[str, object]) -> None:
    """Store some records together, and delete those that are None."""
    table.store({key: None if one is None else msgspec.json.encode(one).decode() for key, one in records.items()})


def failures(table: DiscordReader, seat: Seat) -> list[str]:
    """Return why a seat's direct messages cannot be sent, and for the GM, why any of the table's messages cannot."""
    names = table.public.names()
    feeds = {CHANNEL: "Discord"} if seat.gm else {}
    for account in table.accounts.values():
        if seat.gm or account.seat == seat.id:
            feeds[feed_of(account.user)] = f"Discord messages to {names[account.seat]}"
    stored = ((what, load(table, feed, Progress)) for feed, what in feeds.items())
    return [f"{what}: {progress.failure}" for what, progress in stored if progress and progress.failure]
