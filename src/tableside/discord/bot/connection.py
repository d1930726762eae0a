"""Keeping the bot connected, and saying why it is not."""

import asyncio
import logging
from collections.abc import Callable

import discord

from tableside.discord.bot.client import Bot
from tableside.discord.bot.outlets import NETWORK_ERRORS
from tableside.discord.mirror import Mirror
from tableside.discord.status import Status
from tableside.tables import Tables

RETRY_AFTER = 30
STATUS_EVERY = 2

WRONG_TOKEN = (
    "Discord does not accept the token. In the Developer Portal, choose Bot and Reset Token, and use the new one."
)
NO_INTENT = (
    "The bot may not read messages yet. In the Developer Portal, choose Bot, turn on Message Content Intent and save. "
    "Then try again."
)
UNREACHABLE = "Discord could not be reached. Tableside will keep trying."

_log = logging.getLogger("tableside")
# The bot has no use for voice, so nobody needs to hear that its libraries are missing.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


async def stay_connected(
    tables: Tables, mirror: Mirror, token: str, site: Callable[[], str], report: Callable[[Status], None]
) -> None:
    """Run the bot until cancelled, and `report` how it is doing. Return if only the host can put a failure right."""
    while True:
        try:
            async with Bot(tables, mirror, site) as bot:
                reporting = asyncio.create_task(_keep_reporting(bot, report))
                try:
                    await bot.start(token)
                finally:
                    reporting.cancel()
        except discord.LoginFailure:
            return report(Status(WRONG_TOKEN, is_fault=True))
        except discord.PrivilegedIntentsRequired:
            return report(Status(NO_INTENT, is_fault=True))
        except discord.ConnectionClosed as closed:
            if closed.code == 4004:
                return report(Status(WRONG_TOKEN, is_fault=True))
        except (discord.HTTPException, discord.GatewayNotFound, *NETWORK_ERRORS) as error:
            _log.info("The bot could not connect. %s", error)
        except Exception:
            _log.exception("The bot stopped, and will be started again.")
        finally:
            mirror.drop_bot()
        report(Status(UNREACHABLE, is_fault=True))
        await asyncio.sleep(RETRY_AFTER)


async def _keep_reporting(bot: Bot, report: Callable[[Status], None]) -> None:
    """Wait until the bot is ready, and then `report` its status every `STATUS_EVERY` seconds until cancelled."""
    await bot.wait_until_ready()
    while True:
        report(bot.describe() if bot.is_online else Status(UNREACHABLE, is_fault=True))
        await asyncio.sleep(STATUS_EVERY)
