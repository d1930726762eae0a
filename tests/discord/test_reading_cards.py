"""What a player reads on a card, and where its buttons lead."""

from random import Random

from tests.support.simulated_discord import Card, discord_server, runs_async, text_of


@runs_async
async def test_each_prompts_button_opens_what_it_names_even_if_an_older_question_waits():
    async with discord_server(Random(0).randint) as server:
        table = await server.start(example=False)
        ann = await server.join("Ann")
        await (await server.slash(ann, "do", action="ready-made")).press("Play this character")
        table.gm.send("add_enemy", {"enemy": "Brigand"})
        table.gm.send("start_fight", {})
        for attribute in ("agility", "grit"):
            table.gm.send("call_check", {"characters": ["Brannoch"], "attribute": attribute, "stakes": "A fall."})
        await server.sync()
        await server.restart()
        for words in ("of Grit", "of Agility", "’s turn"):
            prompt = next(
                one for one in server.channel.history() if f"<@{ann.id}>" in one.content and words in text_of(one)
            )
            card = await Card(ann, prompt).press(Card(ann, prompt).buttons[0])
            assert card.buttons[0] == "Refresh" if "turn" in words else words in card.text


@runs_async
async def test_a_result_offers_a_reroll_while_there_is_fate_and_names_the_question_that_waits():
    async with discord_server() as server:
        table = await server.start(example=False)
        ann = await server.join("Ann")
        await (await server.slash(ann, "do", action="ready-made")).press("Play this character")
        card = await server.slash(ann, "do", action="Check")
        assert " of 2)" not in card.text
        server.tables.dice.left.extend([2, 3, 5, 6])
        card = await (await (await card.press("Roll")).press("Reroll…")).press("Reroll")
        assert "\\[5, 6\\]" in card.text
        assert card.buttons == ["What can I do now?"]
        for attribute in ("agility", "grit"):
            table.gm.send("call_check", {"characters": ["Brannoch"], "attribute": attribute, "stakes": "A fall."})
        server.tables.dice.left.append(1)
        card = await server.slash(ann, "roll", dice="1d6")
        assert card.text.endswith("Brannoch: roll a check of Grit")
        assert "of Grit" in (await card.press("Answer")).text


@runs_async
async def test_a_builder_leads_through_its_steps_and_explains_their_sections():
    async with discord_server() as server:
        await server.start(example=False)
        card = await server.slash(await server.join("Ann"), "do", action="Build a character")
        assert card.buttons[-2:] == ["Next", "Join the story"]
        assert "Fill in “Name”" in card.text
        card = await card.press("Next")
        assert "lower an attribute for more Fate points" in card.text
        assert not any(words in card.text for words in ("Fill in", "Cost", "portrait"))
        while "Next" in card.buttons:
            card = await card.press("Next")
        assert "(5 of 5)" in card.text
        assert "Fill in “Name”" in card.text


@runs_async
async def test_the_odds_leave_out_what_cannot_happen():
    async with discord_server(Random(0).randint) as server:
        table = await server.start("custom", example=False, starter="wick")
        ann = await server.join("Ann")
        await (await server.slash(ann, "do", action="ready-made")).press("Play this character")
        table.gm.send("add_enemy", {"enemy": "Tallow rat"})
        # A d8 against no armor cannot be turned aside, and half of its faces are 5 or more.
        assert "**Odds:** A heavy blow 50% · A blow 50%\n" in (await server.slash(ann, "do", action="Strike")).text


@runs_async
async def test_a_sheet_names_each_of_its_lists_once():
    async with discord_server() as server:
        table = await server.start()
        card = await server.slash(await server.seat(table.players[0]), "sheet")
        assert "__In hand__\n**Sword** d6; 1 Hand\n**Shield** Armor 1" in card.text


@runs_async
async def test_a_player_reads_their_pages_and_follows_links_and_learns_nothing_of_secret_ones():
    async with discord_server() as server:
        table = await server.start(example=False)
        ann = await server.join("Ann")
        before = (await server.slash(ann, "read", title="The plot")).text
        table.gm.do("write_page", title="The plot", text="Marta did it.", secret=True)
        assert (await server.slash(ann, "read", title="The plot")).text == before
        text = "**Old**, @everyone. See [[The plot]] and [[Marta]].\n\n" + "It creaks. " * 500 + "The end."
        table.gm.do("write_page", title="The mill", text=text, gm_text="It will burn.", secret=False)
        table.gm.do("write_page", title="Abbey", text="Cold.", secret=False)
        table.gm.do("add_enemy", enemy="", name="Marta"), table.gm.do("send_off", characters=["Marta"])
        table.gm.do("post", text="You reach [[The mill|the ruin]], and [[The plot]] thickens.")
        card = await server.slash(ann, "read")
        assert card.options == ["The mill (“the ruin”)", "Abbey"]
        card = await card.choose("The mill")
        assert "**Old**, @\u200beveryone." in card.text
        assert card.options == ["Marta", "All pages"]
        assert (await card.press("Read on")).text.endswith("The end.")
        assert (await card.choose("Marta")).text == "### Marta"
        for name in ("the ruin", "[[The mill]]"):
            card = await server.slash(ann, "read", title=name)
            assert card.text.startswith("### The mill")
        gms = await server.slash(server.host, "read", title="The mill")
        assert (await gms.press("Read on")).text.endswith("It will burn.")
        table.gm.do("delete_page", page="The mill")
        assert "That page was not found" in (await card.press("Refresh")).text
