"""Linking a channel with a code, and taking a seat with a code or the Join button."""

import asyncio

import discord
from discord import ui

from tableside.discord.bot import posting
from tableside.discord.bot.controls import button
from tableside.discord.bot.directory import Directory, Place
from tableside.discord.bot.outlets import translating_errors, webhook_for
from tableside.discord.bot.player import Reply, text_card
from tableside.discord.outlet import Rejected, Stalled
from tableside.discord.wording import cut
from tableside.engine import limits
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.text import listed
from tableside.render.markup import DISCORD
from tableside.tables import GET_A_CODE, GM, DiscordReader, DiscordUser, Tables

PERMISSIONS = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "create_public_threads": "Create Public Threads",
    "read_message_history": "Read Message History",
    "add_reactions": "Add Reactions",
    # It deletes a player's message when their post is hidden.
    "manage_messages": "Manage Messages",
    "manage_webhooks": "Manage Webhooks",
}
"""What the bot must be allowed in a table's channel, with the names that Discord's settings show."""

_HOW_TO_PLAY = (
    "Write in this channel to post as your character, and put ((double brackets)) around anything out of character. "
    "Type /do to take a character and to act, /sheet for your sheet, and /roll for any dice."
)


def permission_warning(channel: discord.abc.GuildChannel) -> str:
    """Return a sentence about the permissions that the bot lacks in a channel, or "" if it has them all."""
    held = channel.permissions_for(channel.guild.me)
    if not (missing := [name for flag, name in PERMISSIONS.items() if not getattr(held, flag)]):
        return ""
    return f"In #{channel.name}, the bot needs {listed(missing)}. Set that in the channel’s settings."


class Linking:
    """Answers /link, /invite and the Join button. Each public method raises `Refusal` if the user is turned down."""

    def __init__(self, tables: Tables, directory: Directory) -> None:
        self._tables, self._directory = tables, directory

    async def link(self, interaction: discord.Interaction, code: str, here: DiscordReader | None) -> Reply:
        """Give the user the seat that a code offers. The GM's code also links the channel, unless a table is `here`."""
        offered = await asyncio.to_thread(self._tables.discord.offered_by, code)
        if here:
            await asyncio.to_thread(self._link_seat, interaction, here.id, code)
            return await asyncio.to_thread(self._welcome, here.id, interaction.user.id)
        (id, seat), *others = offered.items()
        if others:
            raise Refusal(f"That code is for several tables. {GET_A_CODE}")
        if seat != GM:
            raise NotYours("Use your code in the table’s own channel. If it has none yet, the GM must link one first.")
        channel = _channel_to_link(interaction)
        webhook = await _webhook(channel)
        await asyncio.to_thread(self._link_seat, interaction, id, code)
        table = await asyncio.to_thread(self._tables.discord.read, id)
        await asyncio.to_thread(posting.note_heard, table, Place(channel.id), interaction.id)
        await self._open_channel(table, interaction.user.id, channel, webhook)
        return Reply(
            text_card(f"This channel now plays **{DISCORD.escape(table.public.table_name)}**, with you as its GM.")
        )

    async def invite(self, interaction: discord.Interaction, table: DiscordReader) -> Reply:
        """Post the Join button again, and link the channel to the table's present invitation. Only the GM may."""
        account = table.accounts.get(interaction.user.id)
        if account is None or account.seat != GM:
            raise NotYours("Only the GM can do this.")
        channel = interaction.channel
        if not isinstance(channel, discord.TextChannel):
            raise Refusal("Type /invite in the channel itself, and not in a thread.")
        await self._open_channel(table, account.user, channel, await _webhook(channel))
        return Reply(text_card("Anyone who can see this channel can now join."))

    async def _open_channel(self, table: DiscordReader, user: int, channel: discord.TextChannel, webhook: str) -> None:
        """Link a channel and its webhook to a table in the name of `user`, who is its GM, and post the Join button."""
        await asyncio.to_thread(self._tables.discord.link_channel, table.id, user, channel.id, channel.name, webhook)
        await asyncio.to_thread(lambda: self._directory.note(self._tables.discord.read(table.id)))
        view = ui.View(timeout=None).add_item(button("Join", f"{table.id}:join", discord.ButtonStyle.primary))
        view.stop()
        name = DISCORD.escape(table.public.table_name)
        await channel.send(
            f"**{name}** is played here. Press Join to take a new seat. If you have one already, get a code in the "
            "table’s Settings, and type /link.",
            view=view,
        )

    def _link_seat(self, interaction: discord.Interaction, id: str, code: str) -> None:
        """Link the user to the seat that a code offers at the table `id`. This uses up the code, and blocks."""
        self._hear_from_now(interaction, self._tables.discord.read(id))
        self._tables.discord.link_seat(id, code, _user(interaction))

    def _hear_from_now(self, interaction: discord.Interaction, table: DiscordReader) -> None:
        """If the user has no seat at the table yet, mark their earlier direct messages as heard, so none is posted."""
        if interaction.user.id not in table.accounts:
            posting.note_heard(table, Place(interaction.user.id, is_direct=True), interaction.id)

    def join(self, interaction: discord.Interaction, table: DiscordReader, typed_name: str | None) -> Reply:
        """Seat the user under their name in Discord, or ask for another if that cannot be used. This blocks."""
        name = interaction.user.display_name if typed_name is None else typed_name
        self._hear_from_now(interaction, table)
        try:
            self._tables.discord.join(table.id, _user(interaction), name)
        except Refusal as refusal:
            # A modal cannot answer another.
            if refusal.field != "name" or typed_name is not None:
                raise
            modal = ui.Modal(title="Join the table", custom_id=f"{table.id}:join")
            hint = cut(f"“{name}” is taken or cannot be used. If that seat is yours, type /link instead.", 100)
            box = ui.TextInput[ui.Modal](custom_id="name", max_length=limits.NAME)
            return Reply(modal.add_item(ui.Label(text="Your name at the table", description=hint, component=box)))
        return self._welcome(table.id, interaction.user.id)

    def _welcome(self, id: str, user: int) -> Reply:
        """Add a table's new places to the directory, and return the greeting for a user who has a seat. This blocks."""
        table = self._tables.discord.read(id)
        self._directory.note(table)
        seat = table.accounts[user].seat
        name, place = (DISCORD.escape(one) for one in (table.public.names()[seat], table.public.table_name))
        start = button("What can I do?", f"{id}:ask:{seat}:", discord.ButtonStyle.primary)
        return Reply(text_card(f"You are **{name}** at **{place}**. {_HOW_TO_PLAY}", start))


def _user(interaction: discord.Interaction) -> DiscordUser:
    """Return the Discord id and user name of whoever caused an interaction."""
    return DiscordUser(interaction.user.id, interaction.user.name)


def _channel_to_link(interaction: discord.Interaction) -> discord.TextChannel:
    """Return the channel of an interaction. Raises `Refusal` unless its user may link it and the bot can play there."""
    channel = interaction.channel
    if not isinstance(channel, discord.TextChannel):
        raise Refusal("Type /link in an ordinary text channel of a server. A thread or a forum cannot hold a table.")
    if not (interaction.permissions.manage_channels or interaction.permissions.manage_webhooks):
        raise NotYours("To link this channel, you need the Manage Channel or Manage Webhooks permission in it.")
    return channel


async def _webhook(channel: discord.TextChannel) -> str:
    """Find or create the bot's webhook in a channel, and return its address. Raises `Refusal` if the bot cannot."""
    if why := permission_warning(channel):
        raise Refusal(why)
    try:
        with translating_errors():
            return await webhook_for(channel)
    except (Stalled, Rejected) as error:
        raise Refusal(str(error) or "Discord would not make a webhook in this channel.") from None
