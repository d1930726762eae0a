"""What every way of sending notifications must provide, and the types that they share."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import httpx
from msgspec import Struct

from tableside.tables.notifications.types import ChannelName, Notification
from tableside.tables.persistence.draft import TableDraft

# The most seconds to wait before a retry, however long a service asks for.
LONGEST_WAIT = 86_400

# At this level httpx would log each address that it calls, and those of webhooks and subscriptions are secrets.
logging.getLogger("httpx").setLevel(logging.WARNING)


class Message(Struct, kw_only=True):
    """A notification with its address and its text, ready to send. `site` is the server's base URL."""

    site: str
    table: str
    notification: Notification
    address: str
    subject: str = ""
    text: str = ""
    # For Discord, the ids of the users to ping.
    pings: list[str] = []
    # For an email, the URL for a mail client's unsubscribe button.
    unsubscribe: str = ""

    @property
    def table_link(self) -> str:
        """Return the full URL of the table's page. It has no token in it."""
        return f"{self.site}/t/{self.table}"


class Delivery(Struct):
    """The result of sending a message: "sent", try again "later", or "never" because the address is gone."""

    outcome: Literal["sent", "later", "never"]
    reason: str = ""
    retry_after: float | None = None


@dataclass
class Connections:
    """How to reach the services. `smtp` is a URL such as smtp://user:password@host:587. Tests pass a `transport`."""

    smtp: str = ""
    mail_from: str = ""
    transport: httpx.BaseTransport | None = None
    timeout: float = 20.0

    def post(self, url: str, **request: Any) -> httpx.Response:
        """Send a POST request, and follow no redirect. Raises `httpx.HTTPError`."""
        with httpx.Client(transport=self.transport, timeout=self.timeout, follow_redirects=False) as client:
            return client.post(url, **request)


class Channel(ABC):
    """One way of sending notifications. The outbox does the queueing, the leases and the retries for all of them."""

    name: ChannelName
    # Channels with the same service share a limit on how many messages are being sent at a time.
    service: str
    at_once = 8
    # Seconds for which a notification waits, so that whatever else comes up goes in the same message.
    delay: float = 60
    # The kinds of item that it carries.
    kinds: tuple[str, ...] = ("new", "soon", "mention", "posts", "pause")
    works_in_live_play = False
    # How many failures it takes to give a notification up. Most need no limit, because their items expire.
    max_tries: int | None = None

    @abstractmethod
    def recipients(self, table: TableDraft, seat: str, is_public: bool) -> list[tuple[str, str]]:
        """Return where an item for a seat goes, as the `seat` and `subscription` of each `Notification`.

        It is empty if this channel does not reach the seat. `is_public` says whether everyone may know of the item. A
        subclass must implement this.
        """

    @abstractmethod
    def address(self, table: TableDraft, notification: Notification) -> str:
        """Return the address that a notification goes to now, or "" if it has none. A subclass must implement this."""

    @abstractmethod
    def compose(self, table: TableDraft, blank: Message) -> Message | None:
        """Return `blank` with its text filled in, or None if there is nothing left to say.

        A subclass must implement this.
        """

    @abstractmethod
    def deliver(self, message: Message, connections: Connections) -> Delivery:
        """Send a message and return the result. A subclass must implement this.

        It blocks. A service's failure is returned, not raised.
        """

    @abstractmethod
    def remove_address(self, table: TableDraft, notification: Notification) -> None:
        """Forget a notification's address, because its service says that it is gone. A subclass must implement this."""

    def held_until(self, table: TableDraft, notification: Notification) -> float | None:
        """Return None, so that a due notification is sent now. A subclass can return a time to hold it until."""
        return None

    def note_sent(self, table: TableDraft, message: Message) -> None:  # noqa: B027
        """Do nothing. A subclass overrides this if it must remember something about a message that has been sent."""


def retry_after(response: httpx.Response, also_asked: float = 0) -> float | None:
    """Return the seconds that a response's Retry-After header asks for, or `also_asked` if that is more.

    The header is a number or a date (RFC 9110). The result is between one second and one day, or None if no wait was
    asked for.
    """
    header, asked = response.headers.get("retry-after", ""), 0.0
    with suppress(ValueError, OverflowError):
        is_number = header.replace(".", "", 1).isdecimal()
        asked = float(header) if is_number else parsedate_to_datetime(header).timestamp() - time.time()
    asked = max(asked, also_asked)
    return min(max(asked, 1), LONGEST_WAIT) if asked > 0 else None
