"""The bot itself, which passes each of Discord's events to the part that handles it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import discord
from discord import app_commands

from tableside.discord.bot import linking
from tableside.discord.bot.commands import COMMANDS
from tableside.discord.bot.directory import Directory, Place
from tableside.discord.bot.interactions import answer
from tableside.discord.bot.linking import Linking
from tableside.discord.bot.listener import Listener
from tableside.discord.bot.outlets import ChannelOutlet, DirectOutlet
from tableside.discord.bot.player import Player, Reply
from tableside.discord.bot.presses import Press
from tableside.discord.mirror import Mirror
from tableside.discord.outlet import Outlet
from tableside.discord.status import Status
from tableside.engine.errors import NotYours, Refusal
from tableside.tables import GET_A_CODE, Account, DiscordReader, Tables, Unavailable

# Seconds before a place whose messages could not be read is tried again.
RETRY_AFTER = 10

_INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
_NO_TABLE = f"No table is played here. The GM can link one with /link. {GET_A_CODE}"
_NO_SEAT = "You have no seat at this table. Press Join in its channel, or type /link if you have a seat on its page."


class Bot(discord.Client):
    """Plays the tables that are linked to a channel. `site` returns the server's base URL."""

    def __init__(self, tables: Tables, mirror: Mirror, site: Callable[[], str]) -> None:
        super().__init__(intents=_INTENTS, max_messages=None, allowed_mentions=discord.AllowedMentions.none())
        self._tables, self._mirror, self._site = tables, mirror, site
        self._directory = Directory(tables)
        self._linking = Linking(tables, self._directory)
        self._listener = Listener(self, tables, self._directory, lambda id: mirror.look_again(id, RETRY_AFTER))
        # Each user's presses take turns, so that a double click finds the first one done.
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        # The id of each table's channel, by the table's id.
        self._channels: dict[str, int] = {}
        self.is_online = True
        self.tree = app_commands.CommandTree(self, allowed_installs=app_commands.AppInstallationType(guild=True))
        for command in COMMANDS:
            self.tree.add_command(command)

    async def setup_hook(self) -> None:
        """Load the directory of tables, and register the slash commands with Discord."""
        await asyncio.to_thread(self._directory.load)
        await self.tree.sync()

    def describe(self) -> Status:
        """Return what the host's page should say about a bot that is connected."""
        assert self.user
        permissions = discord.Permissions(**dict.fromkeys(linking.PERMISSIONS, True))
        invitation = discord.utils.oauth_url(self.application_id or self.user.id, permissions=permissions)
        channels = (self.get_channel(id) for table, id in self._channels.items() if self._mirror.is_watching(table))
        warnings = (linking.permission_warning(one) for one in channels if isinstance(one, discord.TextChannel))
        servers = ", ".join(guild.name for guild in self.guilds)
        where = f"It is in {servers}." if servers else "It is not in any Discord server yet."
        return Status(
            f"The bot is connected as {self.user.name}. {where}", False, invitation, tuple(filter(None, warnings))
        )

    def outlet_for(self, account: Account | None) -> Outlet:
        """Return a new outlet to an account's direct messages, or with None, to a table's channel."""
        return DirectOutlet(self, account.user) if account else ChannelOutlet(self, self._tables, self._directory)

    async def catch_up(self, table: DiscordReader) -> None:
        """Note a table's channel for `describe`, and post whatever its players wrote while the bot was away."""
        self._channels[table.id] = table.channel.id if table.channel else 0
        await self._listener.catch_up(table)

    async def on_connect(self) -> None:
        """Mark the bot as online, and have every place's history read again."""
        # Discord replays what a resumed session has missed, but this is a new one.
        self._listener.start_afresh()
        self.is_online = True

    async def on_ready(self) -> None:
        """Let the mirror start sending through this bot."""
        self._mirror.use_bot(self)

    async def on_resumed(self) -> None:
        """Mark the bot as online again."""
        self.is_online = True

    async def on_disconnect(self) -> None:
        """Mark the bot as offline, for the host's page."""
        self.is_online = False

    async def on_message(self, message: discord.Message) -> None:
        """Pass a new message to the listener, which posts it if a linked player wrote it."""
        await self._listener.on_message(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        """Pass an edited message to the listener, which updates its post."""
        await self._listener.on_edit(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        """Tell the listener of a deleted message, so that it hides that message's post."""
        await self._listener.on_delete(event.channel_id, {event.message_id})

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        """Tell the listener of several deleted messages, so that it hides their posts."""
        await self._listener.on_delete(event.channel_id, event.message_ids)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Answer a press on a component. Its custom id says all that is needed, so it works after a restart."""
        if interaction.data and "custom_id" in interaction.data:
            press = Press.of(interaction.data)
            await self._answer(interaction, lambda: self._press(interaction, press))

    def _press(self, interaction: discord.Interaction, press: Press) -> Reply:
        """Seat the user if they pressed Join, and pass any other press to their `Player`. This blocks."""
        if press.kind == "join":
            return self._linking.join(interaction, self._table(interaction, press.table_id), press.typed.get("name"))
        return self._player(interaction, press.table_id).press(str(interaction.id), press)

    async def play(self, interaction: discord.Interaction, work: Callable[[Player], Reply]) -> None:
        """Run `work` in a thread for the user's `Player`, and show them its reply. Anyone with no seat is told so."""
        await self._answer(interaction, lambda: work(self._player(interaction)))

    async def complete(
        self, interaction: discord.Interaction, work: Callable[[Player], dict[str, str]]
    ) -> dict[str, str]:
        """Return the completions for a linked player, or none for anyone else or if `work` is refused."""
        with suppress(Refusal, Unavailable):
            return await asyncio.to_thread(lambda: work(self._player(interaction)))
        return {}

    async def link(self, interaction: discord.Interaction, code: str) -> None:
        """Answer /link: link the user to the seat that `code` offers, as `Linking.link` does, and reply privately."""

        async def work() -> Reply:
            here = await asyncio.to_thread(self._directory.tables_at, _place_of(interaction))
            return await self._linking.link(interaction, code, next(iter(here), None))

        await answer(interaction, work())

    async def invite(self, interaction: discord.Interaction) -> None:
        """Answer /invite: post the table's Join button again if the user is its GM, and reply privately."""

        async def work() -> Reply:
            return await self._linking.invite(interaction, await asyncio.to_thread(self._table, interaction))

        await answer(interaction, work())

    async def _answer(self, interaction: discord.Interaction, work: Callable[[], Reply]) -> None:
        """Run `work` in a thread once the user's earlier work is done, and show them its reply or its refusal."""

        async def in_turn() -> Reply:
            async with self._turns[interaction.user.id]:
                return await asyncio.to_thread(work)

        await answer(interaction, in_turn())

    def _table(self, interaction: discord.Interaction, id: str = "") -> DiscordReader:
        """Return the table at which an interaction took place, which must have this id if one is given. This blocks.

        Raises `Refusal` if there is none, or if a direct message could mean several.
        """
        place = _place_of(interaction)
        tables = [table for table in self._directory.tables_at(place) if id in ("", table.id)]
        if len(tables) > 1:
            raise Refusal("You play at several tables. Type that in the table’s channel, where only you will see it.")
        if not tables:
            raise NotYours(_NO_SEAT if place.is_direct else _NO_TABLE)
        return tables[0]

    def _player(self, interaction: discord.Interaction, table_id: str = "") -> Player:
        """Return the player who caused an interaction. Raises `Refusal` if they have no seat there. This blocks."""
        table = self._table(interaction, table_id)
        if (account := table.accounts.get(interaction.user.id)) is None:
            raise NotYours(_NO_SEAT)
        return Player(
            self._tables, table, account, self._directory.thread_at(_place_of(interaction), table), self._site()
        )


def _place_of(interaction: discord.Interaction) -> Place:
    """Return the channel or thread of an interaction in a server, or else its user's direct messages."""
    return Place(interaction.channel_id or 0) if interaction.guild_id else Place(interaction.user.id, is_direct=True)
