"""Sending through the bot: to a table's channel and its threads, or to a player's direct messages."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any

import aiohttp
import discord
from discord import ui

from tableside.discord import records
from tableside.discord.bot.controls import button
from tableside.discord.bot.directory import Directory, Place, threads_key, threads_of
from tableside.discord.outlet import Outgoing, Picture, Rejected, Stalled
from tableside.discord.wording import cut
from tableside.engine.scenes import FIRST_THREAD
from tableside.tables import DiscordReader, Tables, ThreadView

WEBHOOK_NAME = "Tableside"
MAX_THREAD_NAME = 100
# Discord's JSON error codes.
UNKNOWN_CHANNEL, UNKNOWN_WEBHOOK, ARCHIVED_THREAD = 10003, 10015, 50083
_REASONS = {
    UNKNOWN_CHANNEL: "The channel has been deleted. Link another one, and the story will carry on there.",
    30007: "The channel has too many webhooks. Delete one under Integrations in its settings.",
    50007: "Discord blocks them. Allow direct messages from the server, or read them with /private.",
    50278: "That person has left the Discord server.",
    160005: "One of the table’s threads is locked in Discord. Unlock it or delete it, and the story will carry on.",
}
NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError)


@contextmanager
def translating_errors() -> Iterator[None]:
    """Turn the errors of discord.py into `Stalled` and `Rejected`."""
    try:
        yield
    except discord.HTTPException as error:
        if error.code in _REASONS:
            raise Stalled(_REASONS[error.code]) from error
        if error.status in (400, 413):
            raise Rejected from error
        if error.status == 403:
            raise Stalled("The bot lacks a permission in the channel. The host’s page says which.") from error
        if error.status == 429:
            raise Stalled("Discord is getting too many messages from this server.") from error
        raise Stalled(f"Discord answered with status {error.status}.") from error
    except NETWORK_ERRORS as error:
        raise Stalled("Discord could not be reached.") from error


async def webhook_for(channel: discord.TextChannel) -> str:
    """Return the address of the bot's webhook in a channel, and create it if there is none."""
    own = (one for one in await channel.webhooks() if one.token and one.user and one.user.id == channel.guild.me.id)
    return f"{(next(own, None) or await channel.create_webhook(name=WEBHOOK_NAME)).url}?wait=true"


class _BotOutlet:
    """Sends messages as the bot itself."""

    has_threads = False

    def __init__(self, client: discord.Client) -> None:
        self._client = client

    def _place(self, place: int) -> discord.PartialMessageable:
        """Return a handle for sending to the channel or thread with this id, without calling Discord."""
        return self._client.get_partial_messageable(place)

    async def send(self, place: int, message: Outgoing, pictures: list[Picture]) -> int:
        """Send a message and its pictures as the bot, and return its id. Raises `Stalled` or `Rejected`."""
        with translating_errors():
            return (await self._place(place).send(**_content(message), files=_files(pictures))).id

    async def edit(self, place: int, id: int, message: Outgoing, pictures: list[Picture]) -> None:
        """Replace a message's text and pictures, unless it has been deleted. Raises `Stalled` or `Rejected`."""
        with translating_errors(), suppress(discord.NotFound):
            await self._place(place).get_partial_message(id).edit(**_content(message), attachments=_files(pictures))

    async def delete(self, place: int, id: int) -> None:
        """Delete a message, unless it is gone already. Raises `Stalled` or `Rejected`."""
        with translating_errors(), suppress(discord.NotFound):
            await self._place(place).get_partial_message(id).delete()

    async def find(self, place: int, after: int, message: Outgoing) -> int | None:
        """Return the id of a bot's message that matches `message` and came after `after`, or None.

        If `after` is 0, only the place's latest message is checked.
        """
        # Before the feed's first message, only the latest one can be ours. An older one would be from an earlier link.
        history = self._place(place).history
        with translating_errors():
            async for one in history(limit=None, after=discord.Object(after)) if after else history(limit=1):
                if _is_copy_of(message, one):
                    return one.id
        return None


class DirectOutlet(_BotOutlet):
    """An `Outlet` to one user's direct messages."""

    def __init__(self, client: discord.Client, user: int) -> None:
        super().__init__(client)
        self._user, self._channel = user, 0

    async def open(self, table: DiscordReader) -> None:
        """Open the channel for direct messages with the user, unless that was done before. `table` is not used."""
        if not self._channel:
            with translating_errors():
                self._channel = (await self._client.create_dm(discord.Object(self._user))).id

    def place_for(self, thread: str) -> int:
        """Return the id of the direct channel that `open` found, whatever the thread."""
        return self._channel


class ChannelOutlet(_BotOutlet):
    """An `Outlet` to a table's channel. Entries go through a webhook, so that each can have its speaker's name."""

    has_threads = True

    def __init__(self, client: discord.Client, tables: Tables, directory: Directory) -> None:
        super().__init__(client)
        self._tables, self._directory = tables, directory
        self._places: dict[str, int] = {}
        self._webhook: discord.Webhook | None = None
        self._is_webhook_gone = False

    async def open(self, table: DiscordReader) -> None:
        """Make a webhook if the channel has lost its own, and a Discord thread for each open thread that has none."""
        if not self._places:
            self._places = await asyncio.to_thread(threads_of, table)
        address, channel = table.webhook, self._places[FIRST_THREAD]
        with translating_errors():
            if address is None or self._is_webhook_gone:
                address = await webhook_for(await self._text_channel())
                await asyncio.to_thread(self._tables.discord.replace_webhook, table.id, channel, address)
            id, token = address.partition("?")[0].split("/")[-2:]
            self._webhook, self._is_webhook_gone = discord.Webhook.partial(int(id), token, client=self._client), False
            for new in [one for one in table.open_threads() if one not in self._places]:
                thread = await asyncio.to_thread(table.public.in_thread(new).thread)
                self._places[new] = await self._make_thread(thread)
                await asyncio.to_thread(records.store, table, {threads_key(channel): self._places})
                await asyncio.to_thread(self._directory.note, table)

    async def _text_channel(self) -> discord.TextChannel:
        """Return the table's own channel, from the client's cache or else from Discord."""
        id = self._places[FIRST_THREAD]
        channel = self._client.get_channel(id) or await self._client.fetch_channel(id)
        assert isinstance(channel, discord.TextChannel)
        return channel

    async def _make_thread(self, thread: ThreadView) -> int:
        """Return the id of a new Discord thread, or of one that was made for this thread and never recorded."""
        channel, name = await self._text_channel(), cut(thread.title, MAX_THREAD_NAME)
        for one in channel.threads:
            if (one.owner_id, one.name) == (channel.guild.me.id, name) and not self._directory.ids_at(Place(one.id)):
                return one.id
        try:
            return (await channel.create_thread(name=name, type=discord.ChannelType.public_thread)).id
        except discord.HTTPException as error:
            if error.status != 400:
                raise
            # A server's filter can block a word in the title.
            return (await channel.create_thread(name="Another scene", type=discord.ChannelType.public_thread)).id

    def place_for(self, thread: str) -> int:
        """Return the id of a thread's Discord thread, or the channel's id if it has none."""
        return self._places.get(thread) or self._places[FIRST_THREAD]

    def _arguments_for(self, place: int) -> dict[str, Any]:
        """Return the webhook's arguments for sending to a place. The channel itself needs none."""
        return {} if place == self._places[FIRST_THREAD] else {"thread": discord.Object(place)}

    @contextmanager
    def _noticing_losses(self, place: int) -> Iterator[None]:
        """If a webhook or a thread proves to be deleted, raise `Stalled`, and have the next `open` make it again."""
        try:
            yield
        except discord.NotFound as error:
            if error.code == UNKNOWN_WEBHOOK:
                self._is_webhook_gone = True
            elif error.code == UNKNOWN_CHANNEL and self._arguments_for(place):
                self._places = {thread: id for thread, id in self._places.items() if id != place}
            else:
                raise
            raise Stalled("A webhook or a thread was deleted in Discord, and is being made again.", 1) from error

    async def find(self, place: int, after: int, message: Outgoing) -> int | None:
        """Return the id of a copy of `message` that was sent after the message `after`, or None.

        It is None for a place that has been deleted. The send that follows deals with that.
        """
        try:
            return await super().find(place, after, message)
        except Stalled as stalled:
            if isinstance(stalled.__cause__, discord.NotFound):
                return None
            raise

    async def send(self, place: int, message: Outgoing, pictures: list[Picture]) -> int:
        """Send a message through the webhook if it has a speaker, and otherwise as the bot, without pictures."""
        assert self._webhook
        content, files = _content(message), _files(pictures)
        with translating_errors(), self._noticing_losses(place):
            if not message.speaker:
                return (await self._place(place).send(**content)).id
            sent = await self._webhook.send(
                **content, files=files, username=message.speaker, wait=True, **self._arguments_for(place)
            )
            return int(sent.id)

    async def edit(self, place: int, id: int, message: Outgoing, pictures: list[Picture]) -> None:
        """Edit a message. Sending wakes a thread that has archived itself, but an edit must do so first."""
        try:
            await self._edit(place, id, message, pictures)
        except Rejected as rejected:
            if getattr(rejected.__cause__, "code", 0) != ARCHIVED_THREAD:
                raise
            with translating_errors():
                await self._client.http.edit_channel(place, archived=False)
            await self._edit(place, id, message, pictures)

    async def _edit(self, place: int, id: int, message: Outgoing, pictures: list[Picture]) -> None:
        """Edit a message as whoever sent it. If its webhook has gone, delete it, since its old words must not stay."""
        assert self._webhook
        if not message.speaker:
            return await super().edit(place, id, message, pictures)
        with translating_errors(), suppress(discord.NotFound):
            await self._webhook.edit_message(
                id, **_content(message), attachments=_files(pictures), **self._arguments_for(place)
            )
            return None
        return await self.delete(place, id)


def _is_copy_of(message: Outgoing, sent: discord.Message) -> bool:
    """Whether we sent a message as this one. Two tables can send a player the same words, but not the same button."""
    rows = (row for row in sent.components if isinstance(row, discord.ActionRow))
    buttons = [one.custom_id for row in rows for one in row.children]
    is_alike = sent.content == message.text and bool(sent.attachments) == bool(message.pictures)
    return sent.author.bot and is_alike and buttons == ([message.button[1]] if message.button else [])


def _content(message: Outgoing) -> dict[str, Any]:
    """Return the arguments for a message's text, ping and button."""
    users = [discord.Object(message.pings)] if message.pings else []
    mentions = discord.AllowedMentions(everyone=False, roles=False, users=users, replied_user=False)
    content: dict[str, Any] = {"content": message.text, "allowed_mentions": mentions}
    if message.button:
        view = content["view"] = ui.View(timeout=None).add_item(button(*message.button, discord.ButtonStyle.primary))
        # Presses are handled by their custom ids, so discord.py need not remember the view.
        view.stop()
    return content


def _files(pictures: list[Picture]) -> list[discord.File]:
    """Return pictures as discord.py's attachments, each with its name and description."""
    return [discord.File(BytesIO(one.data), one.name, description=one.description or None) for one in pictures]
