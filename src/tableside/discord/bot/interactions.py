"""Answering any interaction in time."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress

import discord
from discord import ui

from tableside.discord.bot.player import Reply, text_card
from tableside.engine.errors import Refusal
from tableside.render.markup import DISCORD
from tableside.tables import Unavailable

# Discord waits three seconds for a first reply. If there is none after this many, it is told that one is coming.
DEFER_AFTER = 1.5

_log = logging.getLogger("tableside")


async def answer(interaction: discord.Interaction, work: Awaitable[Reply]) -> None:
    """Show the reply that `work` returns, or its refusal, to nobody but the user."""
    task = asyncio.ensure_future(_reply_or_error(work))
    # Discord refuses a reply if the interaction has expired, or was delivered twice and has one already.
    with suppress(discord.HTTPException):
        if not (await asyncio.wait([task], timeout=DEFER_AFTER))[0]:
            await interaction.response.defer(ephemeral=True)
    reply = await task
    try:
        await _show(interaction, reply)
    except discord.HTTPException as error:
        _log.warning("Discord did not take a reply. %s", error)


async def _reply_or_error(work: Awaitable[Reply]) -> Reply:
    """Return the reply from `work`, or a card that says why it failed. An unexpected error is logged, not shown."""
    try:
        return await work
    except Refusal as refusal:
        message = refusal.message
    except Unavailable as error:
        message = str(error)
    except Exception:
        _log.exception("A command from Discord failed.")
        message = "Tableside hit an error. The details are in the host’s log."
    return Reply(text_card(DISCORD.escape(message)))


async def _show(interaction: discord.Interaction, reply: Reply) -> None:
    """Send a reply as the first response, or as a follow-up if that has been deferred."""
    shown, response = reply.shown, interaction.response
    if isinstance(shown, ui.Modal):
        if not response.is_done():
            # Presses are handled by their custom ids, so discord.py need not remember a modal or a view.
            shown.stop()
            await response.send_modal(shown)
            return
        shown = text_card("The table was busy. Press that again.")
    view = ui.LayoutView(timeout=None).add_item(shown)
    view.stop()
    if not response.is_done():
        await (response.edit_message(view=view) if reply.replaces else response.send_message(view=view, ephemeral=True))
    elif reply.replaces or response.type is discord.InteractionResponseType.deferred_channel_message:
        # Discord takes a card in place of "thinking…" only as an edit.
        await interaction.edit_original_response(view=view)
    else:
        await interaction.followup.send(view=view, ephemeral=True)
