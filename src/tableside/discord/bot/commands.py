"""The slash commands. Discord shows each docstring to players, and allows it 100 characters."""

from itertools import islice
from typing import TYPE_CHECKING, Any

import discord
from discord import app_commands

from tableside.discord.bot.controls import MAX_OPTION_TEXT, MAX_OPTIONS
from tableside.discord.bot.menus import CATCH_UP, LINES
from tableside.discord.wording import cut_label

if TYPE_CHECKING:
    from tableside.discord.bot.client import Bot

    Interaction = discord.Interaction[Bot]
else:
    Interaction = discord.Interaction


def _choices(labels: dict[str, str]) -> list[app_commands.Choice[str]]:
    """Return Discord's choices for some labels, which are keyed by value. Only the first 25 are kept."""
    first = islice(labels.items(), MAX_OPTIONS)
    return [app_commands.Choice(name=cut_label(label, MAX_OPTION_TEXT), value=value) for value, label in first]


async def _complete_action(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Suggest the actions that the user can take and that match what they have typed."""
    return _choices(await interaction.client.complete(interaction, lambda player: player.actions_like(typed)))


async def _complete_character(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Suggest the characters in the user's view whose names contain what they have typed."""
    return _choices(await interaction.client.complete(interaction, lambda player: player.characters_like(typed)))


async def _complete_page(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Suggest the pages and the latest links whose labels contain what the user has typed."""
    return _choices(await interaction.client.complete(interaction, lambda player: player.pages_like(typed)))


@app_commands.command()
@app_commands.describe(action="What to do. Leave it out to see the scene and all that you can do.")
@app_commands.autocomplete(action=_complete_action)
async def do(interaction: Interaction, action: str = "") -> None:
    """Take an action, with its cost and its odds shown first."""
    await interaction.client.play(interaction, lambda player: player.do(str(interaction.id), action))


@app_commands.command()
@app_commands.describe(character="Whose sheet. Leave it out for your own.")
@app_commands.autocomplete(character=_complete_character)
async def sheet(interaction: Interaction, character: str = "") -> None:
    """Show a character's sheet."""
    await interaction.client.play(interaction, lambda player: player.sheet(character))


@app_commands.command()
@app_commands.describe(dice="Such as 2d6+1, 4dF or 2d6 vs 9.", secret="Only you and the GM see it.")
async def roll(interaction: Interaction, dice: str, secret: bool = False) -> None:
    """Roll any dice."""
    await interaction.client.play(interaction, lambda player: player.roll(str(interaction.id), dice, secret))


@app_commands.command()
async def private(interaction: Interaction) -> None:
    """Read your latest whispers and private scenes."""
    await interaction.client.play(interaction, lambda player: player.private_story())


@app_commands.command()
async def lines(interaction: Interaction) -> None:
    """Lines and veils: read the subjects that this table avoids, or add one."""
    await interaction.client.play(interaction, lambda player: player.menu(LINES))


@app_commands.command()
async def catchup(interaction: Interaction) -> None:
    """Catch up: read the story so far."""
    await interaction.client.play(interaction, lambda player: player.menu(CATCH_UP))


@app_commands.command()
@app_commands.describe(title="A page, or a name that a post links to. Leave it out for a list.")
@app_commands.autocomplete(title=_complete_page)
async def read(interaction: Interaction, title: str = "") -> None:
    """Read one of the table's pages, or follow a link in a post."""
    await interaction.client.play(interaction, lambda player: player.read(title))


@app_commands.command()
async def page(interaction: Interaction) -> None:
    """Get a link that opens your seat on the table's page."""
    await interaction.client.play(interaction, lambda player: player.code_for_the_page())


@app_commands.command()
@app_commands.guild_only()
@app_commands.describe(code="The code from “Get a code for Discord”, in the table's Settings.")
async def link(interaction: Interaction, code: str) -> None:
    """Play your seat from Discord. The GM's code also links this channel to the table."""
    await interaction.client.link(interaction, code)


@app_commands.command()
@app_commands.guild_only()
async def invite(interaction: Interaction) -> None:
    """Post the Join button again. Only the GM can."""
    await interaction.client.invite(interaction)


COMMANDS: list[app_commands.Command[Any, ..., None]] = [
    do,
    sheet,
    roll,
    private,
    lines,
    catchup,
    read,
    page,
    link,
    invite,
]
