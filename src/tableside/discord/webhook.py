"""Sending through a table's own webhook, which needs no bot."""

from typing import Any

import httpx
import msgspec

from tableside.discord.outlet import MAX_CONTENT, Outgoing, Picture, Rejected, Stalled
from tableside.render.story import utf16_length
from tableside.tables import DiscordReader, failure_of

UNKNOWN_MESSAGE = 10008
MAY_REPEAT = "-# Discord did not confirm this message, so it may appear twice."

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class WebhookOutlet:
    """An `Outlet` with a single place, which is the webhook's channel. It cannot read that channel.

    A webhook takes no nonce either. So a message that may have got through is sent again, with a line that says so.
    """

    has_threads = False

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._url = httpx.URL()
        # Discord may block a server that keeps calling a deleted webhook.
        self._gone: tuple[httpx.URL, str] | None = None
        # Whether a message may have been posted since the last one that Discord confirmed.
        self._is_in_doubt = False

    async def open(self, table: DiscordReader) -> None:
        """Use the table's present webhook. Raises `Stalled` if it has none, or if that is known to be deleted."""
        if not table.webhook:
            raise Stalled("The story is waiting for a new webhook. Paste one under “Discord notifications”.")
        self._url = httpx.URL(table.webhook)
        if self._gone and self._gone[0] == self._url:
            raise Stalled(self._gone[1])

    def place_for(self, thread: str) -> int:
        """Return 0 for every thread, since a webhook has only one place."""
        return 0

    async def send(self, place: int, message: Outgoing, pictures: list[Picture]) -> int:
        """Post a message, and return its id. After a lost response, the next one says that it may be a repeat."""
        marked = f"{message.text}\n{MAY_REPEAT}"
        if self._is_in_doubt and utf16_length(marked) <= MAX_CONTENT:
            message = message._replace(text=marked)
        response = await self._request("POST", self._url, _body(message, pictures, username=message.speaker))
        self._is_in_doubt = False
        return int(response.json()["id"])

    async def edit(self, place: int, id: int, message: Outgoing, pictures: list[Picture]) -> None:
        """Replace a message's text and pictures, unless it has been deleted. Raises `Stalled` or `Rejected`."""
        await self._request("PATCH", self._address_of(id), _body(message, pictures))

    async def delete(self, place: int, id: int) -> None:
        """Delete a message through the webhook, unless it is gone already. Raises `Stalled` or `Rejected`."""
        await self._request("DELETE", self._address_of(id), {})

    async def find(self, place: int, after: int, message: Outgoing) -> int | None:
        """Return None, since a webhook cannot read its channel."""
        return None

    def _address_of(self, id: int) -> httpx.URL:
        """Return the URL at which the webhook edits or deletes the message with this id."""
        return self._url.copy_with(path=f"{self._url.path}/messages/{id}").copy_remove_param("wait")

    async def _request(self, method: str, url: httpx.URL, body: dict[str, Any]) -> httpx.Response:
        """Send a request and return its response. It is no failure if the message has been deleted.

        Any other failure raises `Rejected` or `Stalled`. It also notes a deleted webhook, and a post that may have got
        through.
        """
        try:
            response = await self._client.request(method, url, **body)
        except httpx.HTTPError as error:
            self._is_in_doubt |= method == "POST" and not isinstance(error, _NEVER_SENT)
            raise Stalled("Discord could not be reached.") from None
        self._is_in_doubt |= method == "POST" and response.is_server_error
        if response.is_success or (failure := failure_of(response)).code == UNKNOWN_MESSAGE:
            return response
        if failure.is_about_the_message:
            raise Rejected
        self._gone = (self._url, failure.reason) if failure.is_gone else None
        raise Stalled(failure.reason, failure.retry_after)


def _body(message: Outgoing, pictures: list[Picture], **more: str) -> dict[str, Any]:
    """Return httpx's arguments for a message. Pictures that an edit does not list are removed."""
    payload = {
        "content": message.text,
        "allowed_mentions": {"parse": []},
        "attachments": [
            {"id": at, "filename": one.name, "description": one.description or None} for at, one in enumerate(pictures)
        ],
        **more,
    }
    if not pictures:
        return {"json": payload}
    files = {f"files[{at}]": (one.name, one.data, "image/webp") for at, one in enumerate(pictures)}
    return {"data": {"payload_json": msgspec.json.encode(payload).decode()}, "files": files}
