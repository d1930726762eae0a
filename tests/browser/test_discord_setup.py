"""A host starts the bot from the page, and then runs a game there for someone who plays in a simulated Discord."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOST, PHONE
from tests.support.servers import eventually, free_port
from tests.support.simulated_discord import BehindTheServer, web_server
from tests.support.table import GameTable


@pytest.fixture
def server(tmp_path):
    port = free_port()
    with web_server(tmp_path / "tables.db", port=port, public_url=f"http://{HOST}:{port}") as running:
        yield running


@pytest.mark.long
def test_from_pasting_a_token_to_a_post_in_each_direction(person, server, monkeypatch):
    discord, table = BehindTheServer(server.tables, monkeypatch), GameTable(server.tables, "2d6")
    gm = person(PHONE)
    gm.page.goto(f"/#password={server.context.password}")
    gm.page.wait_for_function("performance.getEntriesByType('navigation')[0].type === 'reload'")
    gm.page.wait_for_load_state()
    gm.page.goto("/host")
    for token, answer in [
        ("1" * 19, "not a bot’s token"),
        (discord.TOKEN.upper(), "does not accept the token"),
        (discord.TOKEN, "The bot is connected"),
    ]:
        gm.page.get_by_label("The bot’s token").fill(token)
        gm.tap("Start the bot")
        gm.sees(answer, "#discord")
    expect(gm.page.get_by_role("link", name="Add the bot to a Discord server")).to_be_visible()
    gm.check_page()

    gm.sit(table.gm)
    gm.page.goto(f"/t/{table.id}/settings")
    gm.tap("Get a code for Discord")
    code = gm.page.get_by_label("The code", exact=True).input_value()

    async def link_and_join():
        await discord.slash(discord.member("host", roles=[discord.manager]), "link", code=code)
        await (await discord.join("Ann")).send(discord.channel, "Hello from Discord.")

    discord.run(link_and_join())
    gm.page.reload()
    gm.sees("also played in #game", "#discord")
    gm.check_page()
    gm.sit(table.gm).sees("Hello from Discord.")
    gm.post("Hello from the page.")
    eventually(lambda: ("GM", "Hello from the page.") in discord.said())
    gm.page.goto(f"/t/{table.id}/settings")
    gm.tap("Unlink the channel")
    gm.form().send()
    gm.sees("Link a Discord channel", "#discord")
