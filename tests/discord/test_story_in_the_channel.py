"""The story in a linked channel agrees with the page's, whichever side it is written on."""

import asyncio
from unittest.mock import patch

import discord
import pytest

from tableside.discord import records
from tableside.discord.outlet import Outgoing
from tableside.discord.wording import button_for
from tableside.engine.errors import Refusal
from tableside.tables import Source
from tests.support.pictures import add_picture, picture
from tests.support.simulated_discord import discord_server, runs_async


def posts(seat):
    return [(one.voice or one.by, one.post.text) for one in seat.log() if one.post and not one.post.hidden]


def sent(server, method="POST"):
    return [one for one in server.env.http_requests if one.method == method and "/webhooks/" in one.path]


@runs_async
async def test_posts_from_the_page_appear_under_their_speakers_and_follow_edits_hiding_and_undo():
    async with discord_server() as server:
        table = await server.start()
        player, start = table.players[0], len(server.said())
        post = table.gm.send("post", {"text": "It *rains*, @everyone.", "voice": "Clyde of Discord"}).seq
        player.do("check", [6, 5])
        await server.sync()
        assert server.said()[start:] == [
            ("C\u200alyde of D\u200aiscord", "It *rains*, @\u200beveryone."),
            ("Brannoch", "> **Check**\n> Strength: \\[6, 5\\] +2 Strength = 13 against DC 9. Success"),
        ]
        assert all(
            one.json["allowed_mentions"]["parse"] == [] for one in sent(server) if "allowed_mentions" in one.json
        )
        table.gm.do("edit_post", seq=post, text="It pours.")
        table.gm.do("undo")
        await server.sync()
        assert server.said()[start][1] == "It pours. (edited)"
        assert "~~Strength: " in server.said()[start + 1][1]
        table.gm.do("hide_post", seq=post)
        await server.sync()
        assert server.said()[start][1] == "*(This post is hidden.)*"
        table.gm.do("hide_post", seq=post)
        await server.sync()
        assert server.said()[start][1] == "It pours. (edited)"


@runs_async
async def test_a_long_post_is_split_and_its_pictures_go_when_it_is_hidden():
    async with discord_server() as server:
        table = await server.start()
        start, words = len(server.said()), [f"word{number}" for number in range(900)]
        post = table.gm.send("post", {"text": " ".join(words), "images": [add_picture(table.gm, "A map")]}).seq
        await server.sync()
        assert " ".join(text for _, text in server.said()[start:]).split() == words
        assert [one.filename for one in server.channel.last_message.attachments] == ["picture-1.webp"]
        table.gm.do("hide_post", seq=post)
        await server.sync()
        assert [text for _, text in server.said()[start:]] == ["*(This post is hidden.)*"]
        assert not any(message.attachments for message in server.channel.history())


@runs_async
async def test_a_message_is_a_post_in_the_characters_voice_with_its_rolls_pictures_edits_and_deletion():
    async with discord_server() as server:
        table = await server.start()
        ann, stranger, before = await server.seat(table.players[0]), server.member("lurker"), posts(table.gm)
        start = len(server.said())
        server.tables.dice.left.extend([3, 4])
        file = ("map.png", picture())
        message = await ann.send(server.channel, f"I ask {server.host.mention}. [[2d6]]", attachments=[file])
        await ann.send(server.channel, "((back in five))", reply_to=message)
        await stranger.send(server.channel, "Can I watch?")
        await server.sync()
        assert posts(table.gm) == [*before, ("Brannoch", "I ask @GM. [[2d6]]"), ("Player 1", "back in five")]
        first, aside = table.gm.log()[-2:]
        assert (len(first.post.images), first.post.mentions, aside.post.ooc, aside.post.reply_to) == (
            1,
            ["GM"],
            True,
            first.seq,
        )
        assert server.said()[start + 3 :] == [("Brannoch", "> 2d6: \\[3, 4\\] = 7")]
        await ann.edit(message, "I shout. [[2d6]]")
        await server.sync()
        assert ("Brannoch", "I shout. [[2d6]]") in posts(table.gm)
        assert len(server.said()) == start + 4
        await ann.delete(message)
        await server.sync()
        assert posts(table.gm) == [*before, ("Player 1", "back in five")]
        assert [text for _, text in server.said()[start:]][:2] == ["((back in five))", "Can I watch?"]


@runs_async
async def test_a_message_reads_the_same_on_the_page_as_in_discord():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        await ann.send(server.channel, "> Who goes there?\nA friend.\n-# Back at <t:86460:R>, not `<t:0>`")
        await server.sync()
        text = "> Who goes there?\n\nA friend.\nBack at Fri 02 Jan 1970, 00:01 UTC, not `<t:0>`"
        assert posts(table.gm)[-1] == ("Brannoch", text)


@runs_async
async def test_a_message_is_out_of_character_only_if_all_of_it_is():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        for text in ("((brb)) I attack.", "((a)) I run ((b))", "((see (this)))", "((never closed", "OOC: hello"):
            await ann.send(server.channel, text)
        await ann.edit(await ann.send(server.channel, "I wait."), "((I wait.))")
        await server.sync()
        assert [(one.post.text, one.post.ooc) for one in table.gm.log() if one.post][-6:] == [
            ("((brb)) I attack.", False),
            ("((a)) I run ((b))", False),
            ("see (this)", True),
            ("never closed", True),
            ("hello", True),
            ("((I wait.))", False),
        ]


@runs_async
async def test_a_message_leaves_the_channel_when_its_post_is_hidden_or_edited_on_the_page():
    async with discord_server() as server:
        table = await server.start()
        ann, start = await server.seat(table.players[0]), len(server.said())
        await ann.send(server.channel, "Something rude.")
        await ann.send(server.channel, "A typo.")
        rude, typo = (entry.seq for entry in table.gm.log()[-2:])
        table.gm.do("hide_post", seq=rude)
        table.players[0].do("edit_post", seq=typo, text="No typo.")
        await server.sync()
        assert server.said()[start:] == [("Brannoch", "No typo. (edited)")]
        assert posts(table.gm)[-1] == ("Brannoch", "No typo.")
        table.gm.do("hide_post", seq=rude)
        await server.restart()
        assert server.said()[start + 1 :] == [("Brannoch", "Something rude.")]


@runs_async
async def test_a_refused_message_is_marked_and_explained_in_private_and_an_edit_posts_it():
    async with discord_server() as server:
        table = await server.start()
        ann, before = await server.seat(table.players[0]), posts(table.gm)
        message = await ann.send(server.channel, "I roll [[2d6+]]")
        await server.restart()
        assert [str(one.emoji) for one in server.channel.last_message.reactions] == ["⚠️"]
        (why,) = server.whispered(ann)
        assert "was not posted" in why
        assert posts(table.gm) == before
        await ann.edit(message, "I wait.")
        assert posts(table.gm) == [*before, ("Brannoch", "I wait.")]
        assert not server.channel.last_message.reactions


@runs_async
async def test_a_post_cannot_pass_for_someone_elses_message():
    async with discord_server() as server:
        table = await server.start()
        message = await server.host.send(server.channel, "House rules.")
        request = server.tables.discord.read(table.id).request_id(Source(server.channel.id, message.id))
        with pytest.raises(Refusal, match="request id"):
            server.tables.submit(table.id, table.players[0].token, request, "post", {"text": "Mine."})
        seq = server.tables.submit(table.id, table.players[0].token, request[1:], "post", {"text": "Mine."}).seq
        table.players[0].do("hide_post", seq=seq)
        await server.sync()
        assert ("host", "House rules.") in server.said()


@runs_async
async def test_each_public_thread_has_a_discord_thread():
    async with discord_server() as server:
        table = await server.start()
        ann, (talk,) = await server.seat(table.players[0]), server.channel.threads
        assert talk.name == "Table talk"
        await ann.send(talk, "Pizza?")
        table.gm.do("post", text="Yes.", thread="t0")
        await server.sync()
        assert [one.post.text for one in table.gm.log(thread="t0") if one.post][-2:] == ["Pizza?", "Yes."]
        # The simulator posts a webhook's message in the parent channel, so only the request shows where it would go.
        assert (sent(server)[-1].json["content"], int(sent(server)[-1].params["thread_id"])) == ("Yes.", talk.id)
        # Discord refuses an edit in a thread that has archived itself. The simulator's threads never do, and it wrongly
        # asks for more permissions to wake one.
        server.allow_bot(administrator=True)
        server.env.inject_error("PATCH", "/webhooks/*", status=400, code=50083)
        table.gm.do("edit_post", seq=table.gm.log()[-1].seq, text="No.")
        await server.sync()
        woken, edited = server.env.http_requests[-2:]
        assert (woken.path, woken.json, edited.json["content"]) == (
            f"/channels/{talk.id}",
            {"archived": False},
            "No. (edited)",
        )
        table.gm.do("open_thread", title="The gate")
        table.gm.do("close_thread", thread="t1")
        await server.sync()
        await ann.send(server.channel, "Onward.")
        assert [one.name for one in server.channel.threads] == ["Table talk", "The gate"]
        assert table.gm.log(thread="The gate")[-1].post.text == "Onward."


@runs_async
async def test_after_downtime_both_sides_catch_up_in_order_with_nothing_doubled():
    async with discord_server() as server:
        table = await server.start()
        ann, before = await server.seat(table.players[0]), posts(table.gm)
        edited, deleted = await ann.send(server.channel, "Teh gate."), await ann.send(server.channel, "Oops.")
        start = len(server.said())

        async def meanwhile():
            await ann.edit(edited, "The gate.")
            await ann.delete(deleted)
            for text in ("One.", "Two.", "Three."):
                await ann.send(server.channel, text)
            await ann.send_dm("Psst.")
            table.gm.do("post", text="Four.")
            table.gm.do("post", text="Five.")

        await server.restart(meanwhile)
        await server.restart()
        new = [text for _, text in posts(table.gm)[len(before) :]]
        assert new == ["The gate.", "Four.", "Five.", "Psst.", "One.", "Two.", "Three."]
        assert [text for _, text in server.said()[start - 1 :]] == ["One.", "Two.", "Three.", "Four.", "Five."]


@runs_async
async def test_a_redelivered_message_and_a_new_gateway_session_double_nothing():
    async with discord_server() as server:
        table = await server.start()
        ann, before = await server.seat(table.players[0]), posts(table.gm)
        message = await ann.send(server.channel, "Once.")
        await asyncio.gather(server.bot.on_message(message), server.bot.on_message(message))
        with patch.object(server.bot, "on_message", lambda message: asyncio.sleep(0)):
            await ann.send(server.channel, "Missed.")
        await server.bot.on_connect()
        await ann.send(server.channel, "Heard.")
        assert [text for _, text in posts(table.gm)[len(before) :]] == ["Once.", "Missed.", "Heard."]


@runs_async
async def test_a_message_that_was_sent_but_never_recorded_is_not_sent_again():
    async with discord_server() as server:
        table = await server.start()
        start = len(server.said())
        table.gm.do("post", text="Again.")
        await server.sync()
        table.gm.do("post", text="Again.")
        with patch.object(records, "store", side_effect=asyncio.CancelledError):
            await asyncio.gather(*await server.mirror.check(), return_exceptions=True)
        table.gm.do("post", text="Again.")
        await server.restart()
        assert server.said()[start:] == [("GM", "Again.")] * 3


@runs_async
async def test_a_rate_limit_delays_the_story_and_a_blocked_message_does_not_hold_it_up():
    async with discord_server() as server:
        table = await server.start()
        start = len(server.said())
        server.env.inject_error("POST", "/webhooks/*", status=429, times=2)
        table.gm.do("post", text="One.")
        table.gm.do("post", text="Two.")
        await server.sync()
        await server.sync(5)
        assert server.said()[start:] == []
        assert "too many messages" in records.failures(server.tables.discord.read(table.id), table.gm.reader().seat)[0]
        await server.sync(10)
        assert server.said()[start:] == [("GM", "One."), ("GM", "Two.")]
        assert records.failures(server.tables.discord.read(table.id), table.gm.reader().seat) == []
        server.env.inject_error("POST", "/webhooks/*", status=400, code=200000)
        table.gm.do("post", text="A filtered word.")
        table.gm.do("post", text="Three.")
        await server.sync()
        assert [text[:20] for _, text in server.said()[start + 2 :]] == ["-# Discord would not", "Three."]


@runs_async
async def test_a_deleted_webhook_is_made_again_and_a_deleted_channel_loses_nothing():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        server.env.backend.delete_webhook(next(iter(server.env.backend.webhooks)))
        table.gm.do("post", text="One.")
        await server.sync()
        await server.sync(1)
        assert server.said()[-1] == ("GM", "One.")
        server.env.backend.delete_webhook(next(iter(server.env.backend.webhooks)))
        server.env.backend.delete_channel(server.channel.id)
        table.gm.do("post", text="Two.")
        await server.sync()
        await server.sync(1)
        assert (
            "channel has been deleted"
            in records.failures(server.tables.discord.read(table.id), table.gm.reader().seat)[0]
        )
        server.channel = server.guild.create_text_channel("new-game")
        await server.link(server.host, table.gm)
        await ann.send(server.channel, "Three.")
        assert next(text for name, text in server.said() if name == "GM") == "Two."
        assert [text for _, text in posts(table.gm)[-3:]] == ["One.", "Two.", "Three."]


@runs_async
async def test_a_bot_that_cannot_read_the_history_hides_no_posts():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        await ann.send(server.channel, "Still here.")

        async def nothing(*args, **kwargs):
            return []

        with patch.object(discord.http.HTTPClient, "logs_from", nothing):
            await server.restart()
        assert posts(table.gm)[-1] == ("Brannoch", "Still here.")


@runs_async
async def test_messages_that_a_moderator_deletes_together_are_all_hidden():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        messages = [await ann.send(server.channel, text) for text in ("One.", "Two.", "Three.")]
        server.env.backend.bulk_delete_messages(server.channel.id, [one.id for one in messages[:2]])
        await server.env.settle()
        assert [entry.post.hidden for entry in table.gm.log() if entry.post][-3:] == [True, True, False]


@runs_async
async def test_one_tables_prompt_is_not_taken_for_anothers_with_the_same_words():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        table.gm.do("open_thread", title="The cellar", cast=["Brannoch"], private=True)
        table.gm.do("call_check", characters=["Brannoch"], stakes="the rats", thread="The cellar")
        await server.sync()
        outlet = server.bot.outlet_for(server.tables.discord.read(table.id).accounts[ann.id])
        await outlet.open(None)
        text, place = server.whispered(ann)[-1], outlet.place_for("")
        (wait,) = (one for one in table.players[0].reader().waiting() if one.title in text)
        found = [
            await outlet.find(place, 0, Outgoing(text, button=button_for(id, wait, "s2")))
            for id in (table.id, "another")
        ]
        assert found == [ann.user.dm_channel.history()[-1].id, None]
