"""Starting the bot, saying what is wrong with it, and keeping to one process."""

import asyncio
import subprocess
import sys
from contextlib import closing

import discord
import pytest

from tableside.dice import Faces
from tableside.discord import service
from tableside.discord.bot.client import Bot
from tableside.discord.service import DiscordService
from tableside.discord.tokens import BotToken
from tableside.engine.errors import Refusal
from tableside.tables import Tables
from tests.support.databases import tables_in_file
from tests.support.simulated_discord import runs_async
from tests.support.table import Clock

TOKEN = f"{'a' * 26}.{'b' * 6}.{'c' * 38}"


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "TICK", 0.005)
    monkeypatch.setattr(service, "IDLE_TICK", 0.005)
    with closing(tables_in_file(tmp_path / "tables.db", Faces(), Clock())) as tables:
        yield tables


@pytest.fixture
def token(tmp_path):
    return BotToken("", tmp_path / "token")


@pytest.fixture
def logins(monkeypatch):
    """The tokens that bots have started with. Each start raises the next of `errors`, or stays connected."""

    class Logins(list):
        errors = []

    async def start(bot, token):
        seen.append(token)
        if seen.errors:
            raise seen.errors.pop(0)
        await asyncio.Event().wait()

    seen = Logins()
    monkeypatch.setattr(Bot, "start", start)
    return seen


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("pasted", [f" {TOKEN}\n", f'"{TOKEN}"', f"Bot {TOKEN}"])
def test_a_token_is_read_as_people_paste_it(token, pasted):
    token.save(pasted)
    assert token.read()[0] == TOKEN


def test_only_its_owner_can_read_the_token(token, tmp_path):
    token.save(TOKEN)
    assert (tmp_path / "token").stat().st_mode & 0o777 == 0o600


def test_an_application_id_is_refused_and_the_token_stays(token):
    token.save(TOKEN)
    with pytest.raises(Refusal, match="Application ID"):
        token.save("1" * 19)
    assert token.read()[0] == TOKEN


@runs_async
async def test_a_wrong_token_and_a_missing_intent_are_explained_until_the_host_tries_again(tables, token, logins):
    logins.errors = [discord.LoginFailure(), discord.PrivilegedIntentsRequired(None)]
    running = DiscordService(tables, token, lambda: "http://table.test")
    task = asyncio.create_task(running.run())
    assert not running.status()
    token.save(TOKEN)
    await until(lambda: "does not accept the token" in running.status().text)
    token.save(TOKEN.upper())
    await until(lambda: "Message Content Intent" in running.status().text)
    token.try_again()
    await until(lambda: len(logins) == 3 and not running.status().is_fault)
    assert logins == [TOKEN, TOKEN.upper(), TOKEN.upper()]
    task.cancel()


@runs_async
async def test_only_one_process_runs_the_bot_and_another_takes_over_when_it_stops(tables, token, logins):
    token.save(TOKEN)
    first = asyncio.create_task(DiscordService(tables, token, lambda: "http://table.test").run())
    await until(lambda: logins)
    second = asyncio.create_task(DiscordService(tables, token, lambda: "http://table.test").run())
    await asyncio.sleep(0.1)
    assert len(logins) == 1
    first.cancel()
    await until(lambda: len(logins) == 2)
    second.cancel()


@pytest.mark.storage
def test_a_lease_passes_on_only_once_it_has_run_out(db):
    clock = Clock()
    with closing(Tables(db, clock=clock)) as tables:
        assert tables.discord.hold_lease("first", 30, "A note")
        clock.now += 29
        assert not tables.discord.hold_lease("second", 30, "")
        assert tables.discord.lease_note() == "A note"
        clock.now += 1
        assert tables.discord.hold_lease("second", 30, "")
        assert not tables.discord.hold_lease("first", 30, "")
        assert tables.discord.mirrored() == {}


@runs_async
async def test_without_the_extra_a_token_is_explained(tables, token, monkeypatch):
    monkeypatch.setattr(service, "find_spec", lambda name: None)
    token.save(TOKEN)
    running = DiscordService(tables, token, lambda: "http://table.test")
    task = asyncio.create_task(running.run())
    await until(lambda: "tableside[discord]" in running.status().text)
    task.cancel()


@pytest.mark.long
def test_the_server_imports_nothing_from_the_extra():
    code = "import sys, tableside.web.server; sys.exit('discord' in sys.modules or 'aiohttp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
