"""Hearing the players' messages in order, including those that were written while the bot was away."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import discord

from tableside.discord.bot import posting
from tableside.discord.bot.directory import Directory, Place
from tableside.discord.bot.outlets import NETWORK_ERRORS
from tableside.discord.bot.posting import Written
from tableside.discord.wording import cut
from tableside.engine.errors import Refusal
from tableside.imaging.formats import MAX_BYTES
from tableside.render.from_discord import as_markdown
from tableside.render.markup import DISCORD
from tableside.tables import MEGABYTE, DiscordReader, Tables, Unavailable

# After an absence, this many of the latest messages in each place are checked for edits and deletions.
RECHECKED = 100
NOT_POSTED = "⚠️"

Work = Callable[[list[DiscordReader]], Awaitable[None]]


class Listener:
    """Handles each place's messages one at a time. `try_later` gets the id of a table that must be caught up again."""

    def __init__(
        self, client: discord.Client, tables: Tables, directory: Directory, try_later: Callable[[str], None]
    ) -> None:
        self._client, self._tables, self._directory, self._try_later = client, tables, directory, try_later
        self._locks: defaultdict[Place, asyncio.Lock] = defaultdict(asyncio.Lock)
        # The places in which nothing has been missed.
        self._current: set[Place] = set()
        # Whose direct messages each private channel holds. A deletion names only the channel.
        self._direct: dict[int, Place] = {}

    def start_afresh(self) -> None:
        """Assume that anything may have been missed, as after the gateway has lost its session."""
        self._current.clear()

    async def catch_up(self, table: DiscordReader) -> None:
        """Read whatever has been missed in a table's channel, its threads and its players' direct messages."""
        for place in self._directory.places_of(table) or await asyncio.to_thread(self._directory.note, table):
            if place not in self._current:
                await self._in_turn(place, None)

    async def on_message(self, message: discord.Message) -> None:
        """Post a linked player's message, after any that were missed in its place. Anyone else's is ignored."""
        if _is_from_a_person(message):
            await self._in_turn(_place_of(message), partial(self._hear, message))

    async def on_edit(self, message: discord.Message) -> None:
        """Pass a linked player's edit on to its post, or try again to post a message that was refused."""
        # A message is also updated when Discord adds the preview of a link.
        if _is_from_a_person(message) and message.edited_at:
            await self._in_turn(_place_of(message), partial(self._hear_edit, message))

    async def on_delete(self, channel: int, messages: set[int]) -> None:
        """Hide the posts of some deleted messages."""
        place = self._direct.get(channel, Place(channel))

        async def hide(tables: list[DiscordReader]) -> None:
            for table, id in ((table, id) for table in tables for id in sorted(messages)):
                await asyncio.to_thread(posting.hide, self._tables, table, place.source(id))

        await self._in_turn(place, hide)

    async def _in_turn(self, place: Place, work: Work | None) -> None:
        """Catch up with a place if need be, and then do some work for its tables. It does nothing if there are none.

        If Discord or the database fails, the work is dropped, and `try_later` is called so that the place is read
        again.
        """
        if not self._directory.ids_at(place):
            return
        async with self._locks[place]:
            try:
                if not (tables := await asyncio.to_thread(self._directory.tables_at, place)):
                    return
                if place not in self._current:
                    await self._read_history(place, tables)
                    self._current.add(place)
                if work:
                    await work(tables)
            except (Unavailable, discord.HTTPException, *NETWORK_ERRORS):
                self._current.discard(place)
                for id in self._directory.ids_at(place):
                    self._try_later(id)

    async def _read_history(self, place: Place, tables: list[DiscordReader]) -> None:
        """Follow a place's recent edits and deletions, and post what came after the last message that was heard."""
        heard = await asyncio.to_thread(posting.last_heard, tables, place)
        try:
            channel = await self._channel(place)
            recent = [message async for message in channel.history(limit=RECHECKED)]
        except (discord.NotFound, discord.Forbidden):
            return
        for message in reversed(recent):
            if message.id <= heard and message.edited_at and _is_from_a_person(message):
                await self._hear_edit(message, tables)
        oldest, kept = recent[-1].id if len(recent) == RECHECKED else 0, {message.id for message in recent}
        for table in tables:
            for source in await asyncio.to_thread(posting.recent_sources, table, place):
                if source.message > oldest and source.message not in kept and await _is_gone(channel, source.message):
                    await asyncio.to_thread(posting.hide, self._tables, table, source)
        if recent and recent[0].id > heard:
            async for message in channel.history(limit=None, after=discord.Object(heard)):
                if _is_from_a_person(message):
                    await self._hear(message, await asyncio.to_thread(self._directory.tables_at, place))

    async def _channel(self, place: Place) -> discord.abc.Messageable:
        """Return a place's channel. A direct one is opened, and is remembered so that its deletions can be followed."""
        if place.is_direct:
            direct = await self._client.create_dm(discord.Object(place.id))
            self._direct[direct.id] = place
            return direct
        found = self._client.get_channel(place.id) or await self._client.fetch_channel(place.id)
        assert isinstance(found, discord.abc.Messageable)
        return found

    async def _hear(self, message: discord.Message, tables: list[DiscordReader]) -> None:
        """Post a message if it is new, and note that it has been heard."""
        place = _place_of(message)
        if tables and message.id > await asyncio.to_thread(posting.last_heard, tables, place):
            await self._post(message, tables)
            await asyncio.to_thread(posting.note_heard, tables[0], place, message.id)

    async def _post(self, message: discord.Message, tables: list[DiscordReader]) -> bool:
        """Post a linked player's message. If it is refused, tell them why and return False.

        Otherwise return True, even for a message that is ignored because it is empty or is from someone with no seat.
        """
        place, user = _place_of(message), message.author.id
        attached = [one for one in message.attachments if (one.content_type or "").startswith("image/")]
        own = [table for table in tables if user in table.accounts]
        if not (own and (attached or message.content.strip())):
            return True
        replies_to = (message.reference and message.reference.message_id) or 0
        try:
            table = await asyncio.to_thread(posting.table_meant, own, user, place.source(replies_to))
            if any(one.size > MAX_BYTES for one in attached):
                raise Refusal(f"A picture can be at most {MAX_BYTES // MEGABYTE} MB.")
            pictures = [(one.description or "", data) for one in attached if (data := await _download(one))]
            written = Written(place.source(message.id), _text(table, message), pictures, replies_to)
            thread = await asyncio.to_thread(self._directory.thread_at, place, table)
            await asyncio.to_thread(posting.post, self._tables, table, table.accounts[user], thread, written)
        except Refusal as refusal:
            await _explain(message, tables[0], f"Your message was not posted. {refusal.message}")
            return False
        return True

    async def _hear_edit(self, message: discord.Message, tables: list[DiscordReader]) -> None:
        """Follow an edit. If the message was refused before, try to post it as it now is."""
        source, version = _place_of(message).source(message.id), _version(message)
        refused = await asyncio.to_thread(posting.refused_version, tables[0], message.id)
        if refused == version:
            return
        if holders := [table for table in tables if await asyncio.to_thread(posting.posted_as, table, source)]:
            try:
                await asyncio.to_thread(
                    posting.edit, self._tables, holders[0], source, _text(holders[0], message), version
                )
            except Refusal as refusal:
                await _explain(message, tables[0], f"Your edit did not reach the table. {refusal.message}")
                return
        elif refused is None or not await self._post(message, tables):
            return
        if refused is not None and self._client.user:
            await asyncio.to_thread(posting.note_refused, tables[0], message.id, None)
            with suppress(discord.HTTPException):
                await message.remove_reaction(NOT_POSTED, self._client.user)


def _is_from_a_person(message: discord.Message) -> bool:
    """Whether someone wrote a message. Otherwise the bot would hear its own voices, and Discord's notices."""
    return not (message.author.bot or message.webhook_id or message.is_system())


def _place_of(message: discord.Message) -> Place:
    """Return the channel or thread of a message in a server, or else its author's direct messages."""
    return Place(message.channel.id) if message.guild else Place(message.author.id, is_direct=True)


def _version(message: discord.Message) -> str:
    """Return the time of a message's latest edit as text, or "" if it was never edited."""
    return str(message.edited_at.timestamp()) if message.edited_at else ""


def _text(table: DiscordReader, message: discord.Message) -> str:
    """Return a message as Markdown, with names for Discord's codes. A linked player is mentioned by their seat."""
    names, text = table.public.names(), message.clean_content
    for user in message.mentions:
        if account := table.accounts.get(user.id):
            text = text.replace(f"@{user.display_name}", f"@{names[account.seat]}")
    return as_markdown(text, {}).replace("@\u200b", "@")


async def _download(attachment: discord.Attachment) -> bytes:
    """Return an attachment's bytes, which are empty if it has been deleted."""
    try:
        return await attachment.read()
    except discord.NotFound:
        return b""


async def _is_gone(channel: discord.abc.Messageable, id: int) -> bool:
    """Fetch a message, and return whether Discord says that it does not exist.

    It is False if the bot may not read it. Such a bot is given an empty history, which proves nothing.
    """
    try:
        await channel.fetch_message(id)
    except (discord.NotFound, discord.Forbidden) as error:
        return isinstance(error, discord.NotFound)
    return False


async def _explain(message: discord.Message, table: DiscordReader, why: str) -> None:
    """Mark a message as refused, and tell its author why. That is private, since the reason could be a secret."""
    await asyncio.to_thread(posting.note_refused, table, message.id, _version(message))
    with suppress(discord.HTTPException):
        await message.add_reaction(NOT_POSTED)
    with suppress(discord.HTTPException):
        await message.author.send(f"{cut(DISCORD.escape(why), 1_500)} You can edit it: {message.jump_url}")
