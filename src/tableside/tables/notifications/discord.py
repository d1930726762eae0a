"""The Discord channel, which posts to a table's webhook."""

from importlib.metadata import version
from typing import NamedTuple

import httpx
import msgspec

from tableside.tables.notifications.channel import Channel, Connections, Delivery, Message, retry_after
from tableside.tables.notifications.types import Notification
from tableside.tables.notifications.wording import discord_text, pings_in_private
from tableside.tables.persistence.draft import TableDraft

# Discord may block a client that does not name itself in this form.
USER_AGENT = f"DiscordBot ({{site}}, {version('tableside')})"
# Discord's JSON error codes for a webhook that is kept, since only its thread is at fault.
_ABOUT_THE_THREAD = {
    10003: "Discord cannot find that thread. Check the thread ID.",
    160005: "The thread is locked on Discord.",
    220001: "A forum channel on Discord needs a thread ID.",
}


class _Error(msgspec.Struct):
    code: int = 0
    retry_after: float = 0


class Discord(Channel):
    """Posts one message for all of a table's seats. Others may read it, so it carries only what is public.

    A player can also ask to be pinged for private waits, which are then worded like any other.
    """

    name = "discord"
    service = "Discord"

    def recipients(self, table: TableDraft, seat: str, is_public: bool) -> list[tuple[str, str]]:
        """Return the table's webhook as the one recipient, if the item is public or the seat asks for private pings.

        That recipient is `("", "")`. The list is empty if the table has no webhook.
        """
        private = table.meta.private
        return [("", "")] if private.webhook and (is_public or pings_in_private(table, seat)) else []

    def address(self, table: TableDraft, notification: Notification) -> str:
        """Return the table's webhook, whatever the notification, or "" if it has none."""
        return table.meta.private.webhook or ""

    def compose(self, table: TableDraft, blank: Message) -> Message | None:
        """Return the message with its text and pings from `discord_text`, or None if no item still applies."""
        text, pings = discord_text(table, blank.notification.items, blank.table_link)
        return msgspec.structs.replace(blank, text=text, pings=pings) if text else None

    def deliver(self, message: Message, connections: Connections) -> Delivery:
        """Post a message to its webhook. Only an unknown or unauthorized webhook fails for good."""
        body = {"content": message.text, "allowed_mentions": {"parse": [], "users": sorted(set(message.pings))}}
        headers = {"User-Agent": USER_AGENT.format(site=httpx.URL(message.site))}
        try:
            response = connections.post(message.address, json=body, headers=headers)
        except httpx.HTTPError:
            return Delivery("later", "Discord could not be reached.")
        if response.is_success:
            return Delivery("sent")
        failure = failure_of(response)
        return Delivery("never" if failure.is_gone else "later", failure.reason, failure.retry_after)

    def remove_address(self, table: TableDraft, notification: Notification) -> None:
        """Forget the table's webhook. Any linked channel stays, and so does the choice to copy the story."""
        table.meta.private.webhook = None


class Failure(NamedTuple):
    """Why Discord refused a request to a webhook. `code` is its JSON error code, or 0."""

    reason: str
    code: int
    retry_after: float | None = None
    # The webhook has been deleted.
    is_gone: bool = False
    # The webhook works, but this message never will.
    is_about_the_message: bool = False


def failure_of(response: httpx.Response) -> Failure:
    """Read an error response from Discord. A 401 or 404 means that the webhook is gone, unless a thread is at fault."""
    try:
        error = msgspec.json.decode(response.content, type=_Error)
    except ValueError:
        # The proxy in front of Discord answers with a page of its own.
        error = _Error()
    status = response.status_code
    if error.code in _ABOUT_THE_THREAD:
        return Failure(_ABOUT_THE_THREAD[error.code], error.code)
    if status in (401, 404):
        return Failure("Discord says that the webhook has been deleted.", error.code, is_gone=True)
    wait = retry_after(response, error.retry_after)
    if status == 429:
        return Failure("Discord is getting too many messages from this server.", error.code, wait)
    code = f" and error code {error.code}" if error.code else ""
    reason = f"Discord answered with status {status}{code}."
    return Failure(reason, error.code, wait, is_about_the_message=status in (400, 413))
