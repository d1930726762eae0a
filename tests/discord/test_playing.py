"""Linking, joining and acting through the bot's commands and cards."""

import asyncio
from types import SimpleNamespace

import pytest

from tableside.discord.bot.linking import PERMISSIONS
from tableside.discord.bot.presses import Press
from tests.support.services import collect
from tests.support.simulated_discord import Card, discord_server, runs_async
from tests.support.table import GameTable


def rolls(seat):
    return [line.roll for entry in seat.log() for line in entry.lines if line.roll]


@runs_async
async def test_only_a_gm_who_manages_a_channel_can_link_it_and_a_refusal_keeps_the_code():
    async with discord_server() as server:
        table = GameTable(server.tables, "2d6", example=True)
        host, guest = server.member("host", roles=[server.manager]), server.member("guest")
        code = server.tables.linker.code_for_seat(table.id, table.gm.token)
        assert "No table is played here" in (await server.slash(host, "do")).text
        assert "the GM must link one first" in (await server.link(host, table.players[0])).text
        assert "code is wrong" in (await server.slash(host, "link", code="BBB-BBB-BBB")).text
        assert "Manage Channel" in (await server.slash(guest, "link", code=code)).text
        server.allow_bot(**dict.fromkeys(PERMISSIONS.keys() - {"manage_webhooks"}, True))
        await server.env.settle()
        assert "the bot needs Manage Webhooks" in (await server.slash(host, "link", code=code)).text
        server.allow_bot(**dict.fromkeys(PERMISSIONS, True))
        await server.env.settle()
        assert "now plays **The test table**" in (await server.slash(host, "link", code=code.lower())).text
        assert "already been used" in (await server.slash(guest, "link", code=code)).text
        other = GameTable(server.tables, "2d6")
        assert "for another table" in (await server.link(host, other.gm)).text


@runs_async
async def test_a_newcomer_joins_once_takes_a_character_and_posts_in_its_voice():
    async with discord_server() as server:
        table = await server.start(example=False)
        ann = await server.join("Ann")
        assert "You are **Ann**" in (await server.press(ann, "Join")).text
        assert [seat.name for seat in table.gm.overview().seats] == ["GM", "Ann"]
        card = await (await server.press(ann, "Join")).press("What can I do?")
        card = await card.choose("Take a ready-made character")
        await card.press(card.buttons[0])
        await ann.send(server.channel, "Hello.")
        (hero,) = table.gm.overview().sheets
        assert (hero.player, table.gm.log()[-1].voice) == ("Ann", hero.name)


@runs_async
async def test_someone_whose_name_is_taken_is_asked_for_another():
    async with discord_server() as server:
        table = await server.start(example=False)
        table.join("Ann")
        other = server.member("ann")
        shown = await other.click(server.message_with("Join"), label="Join")
        await other.submit_modal(shown, {"name": "Annie"})
        assert [seat.name for seat in table.gm.overview().seats] == ["GM", "Ann", "Annie"]


@pytest.mark.parametrize("action", ["remove_seat", "replace_link"])
@runs_async
async def test_removing_a_seat_or_replacing_its_link_ends_the_connection(action):
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        card = await server.slash(ann, "do", action="Check")
        table.gm.send(action, {"seat": table.players[0].id})
        latest = table.gm.reader().seq
        await ann.send(server.channel, "Am I still here?")
        assert "You have no seat" in (await card.press("Roll")).text
        assert table.gm.reader().seq == latest


@runs_async
async def test_the_join_button_stops_with_the_invitation_until_the_gm_posts_it_again():
    async with discord_server() as server:
        table = await server.start(example=False)
        ann = await server.join("Ann")
        table.join("Ben")
        assert list(table.gm.send("replace_links", {}).tokens) == ["s3"]
        table.gm.do("replace_invitation")
        cy = server.member("Cy")
        assert "invitation has been replaced" in (await server.press(cy, "Join")).text
        assert "Only the GM" in (await server.slash(ann, "invite")).text
        await server.slash(server.host, "invite")
        assert "You are **Cy**" in (await server.press(cy, "Join")).text


@runs_async
async def test_a_typed_discord_id_gives_no_seat():
    async with discord_server() as server:
        table = await server.start()
        stranger = server.member("stranger")
        table.players[0].do("notices", discord=str(stranger.id))
        assert "You have no seat" in (await server.slash(stranger, "do")).text


@runs_async
async def test_a_form_shows_its_odds_and_survives_a_restart():
    async with discord_server() as server:
        table = await server.start()
        ann, before = await server.seat(table.players[0]), len(rolls(table.gm))
        found = await ann.autocomplete(server.channel, "do", "action", "chec")
        card = await server.slash(ann, "do", action=found[0]["value"])
        # Strength is +2 and the DC is 9, so 2d6 must show 7 or more. With Agility at −1, they must show 10 or more.
        assert "Success 58.3%" in card.text
        card = await card.choose("Agility")
        assert "Success 16.7%" in card.text
        await server.restart()
        card = await (await card.press("More options")).write("Your words", "I leap.")
        server.tables.dice.left.extend([5, 5])
        assert "= 9 against DC 9. Success" in (await card.press("Roll")).text
        assert (len(rolls(table.gm)), table.gm.log()[-1].post.text) == (before + 1, "I leap.")


@runs_async
async def test_a_double_click_and_a_redelivered_command_each_roll_once():
    async with discord_server() as server:
        table = await server.start()
        ann, before = await server.seat(table.players[0]), len(rolls(table.gm))
        card = await server.slash(ann, "do", action="Check")
        server.tables.dice.left.extend([1, 1, 2, 2, 3, 3])
        heard = []
        server.bot.on_interaction, on_interaction = (
            lambda one: heard.append(one) or on_interaction(one),
            server.bot.on_interaction,
        )
        await card.press("Roll")
        assert "\\[1, 1\\]" in (await asyncio.to_thread(reply_to, server.bot, heard[0]))
        assert "\\[2, 2\\]" in (await server.slash(ann, "roll", dice="2d6")).text
        assert "\\[2, 2\\]" in await asyncio.to_thread(
            lambda: text_in(server.bot._player(heard[1]).roll(str(heard[1].id), "2d6", False))
        )
        assert len(rolls(table.gm)) == before + 2


def text_in(reply):
    return reply.shown.children[0].content


def reply_to(bot, interaction):
    """Return what the bot would say to a second delivery of a press. The simulator cannot deliver one twice."""
    return text_in(bot._press(interaction, Press.of(interaction.data)))


@runs_async
async def test_a_question_is_answered_by_its_button_after_a_restart_and_three_days():
    async with discord_server() as server:
        table = await server.start()
        ann, ben = [await server.seat(player) for player in table.players[:2]]
        table.gm.do("call_check", characters=["Brannoch"], attribute="Agility", dc=9, stakes="the drop")
        await server.sync()
        prompt = server.channel.last_message
        assert ([one.id for one in prompt.mentions], Card(ann, prompt).buttons) == ([ann.id], ["Answer"])
        await server.sync(3 * 86_400)
        await server.env.advance_time(3 * 86_400)
        await server.restart()
        assert "That button is for Player 1" in (await server.press(ben, "Answer")).text
        card = await server.press(ann, "Answer")
        assert "16.7%" in card.text
        server.tables.dice.left.extend([6, 6])
        await card.press("No Talent")
        await server.sync()
        assert table.players[0].asked() == []
        assert "= 11 against DC 9" in server.said()[-1][1]
        assert server.said()[-1][0] == "Brannoch"
        assert prompt.id not in [one.id for one in server.channel.history()]


@runs_async
async def test_a_player_in_their_quiet_hours_is_pinged_when_those_end():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        # The test's clock starts at 08:00 UTC.
        table.players[0].do("quiet_hours", zone="UTC", start="07:00", end="09:00")
        table.gm.do("call_check", characters=["Brannoch"], dc=9, stakes="the drop")

        def pings():
            bodies = (one.json or {} for one in server.env.http_requests if one.method == "POST")
            return [body for body in bodies if body.get("allowed_mentions", {}).get("users")]

        await server.sync()
        assert (Card(ann, server.channel.last_message).buttons, pings()) == (["Answer"], [])
        await server.sync(3_601)
        assert len(pings()) == 1
        assert sum("Answer" in Card(ann, one).buttons for one in server.channel.history()) == 1


@runs_async
async def test_a_deadline_in_a_private_scene_has_one_reminder_by_direct_message_after_any_quiet_hours():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        # It is 08:00 UTC, so the reminder falls due at 02:00 on the next day, and the deadline is at 08:00.
        table.players[0].do("quiet_hours", zone="UTC", start="01:00", end="05:00")
        table.gm.do("pace", kind="days", length=1)
        table.gm.do("open_thread", title="The cellar", cast=["Brannoch"], private=True)
        table.gm.do("call_check", characters=["Brannoch"], dc=9, stakes="the rats", thread="The cellar")
        await server.sync()
        public, pings = server.said(), []
        for hours in (17, 2, 2.5, 1):
            collect(server.tables, hours * 3600)
            await server.sync()
            bodies = (one.json or {} for one in server.env.http_requests if one.method == "POST")
            pings.append(sum(bool(body.get("allowed_mentions", {}).get("users")) for body in bodies))
        assert pings == [1, 1, 2, 2]
        assert sum("Time runs out" in text for text in server.whispered(ann)) == 1
        assert server.said() == public


@runs_async
async def test_the_gm_sees_who_plays_in_discord_and_is_warned_before_disconnecting_them():
    async with discord_server() as server:
        table = await server.start()
        await server.join("Dee")
        dee = next(one.id for one in table.gm.view().seats if one.name == "Dee")
        assert table.gm.reader().settings().in_discord == [table.gm.id, dee]
        assert "disconnected from Discord" in str(table.gm.preview("replace_link", seat=dee).warnings)
        assert not table.gm.preview("replace_link", seat=table.players[0].id).warnings


@runs_async
async def test_whispers_and_private_scenes_go_by_direct_message_in_both_directions():
    async with discord_server() as server:
        table = await server.start()
        player, onlooker = table.players[:2]
        ann, ben = await server.seat(player), await server.seat(onlooker)
        public = server.said()
        table.gm.do("post", text="The guard lies.", to=[player.id])
        await ann.send_dm("Does he?")
        assert (table.gm.log()[-1].post.text, list(table.gm.log()[-1].post.to.seats)) == ("Does he?", ["s1", player.id])
        await server.sync()
        assert server.said() == public
        table.gm.do("open_thread", title="The cellar", cast=["Brannoch"], private=True)
        table.gm.do("post", text="It is dark.", thread="The cellar")
        table.gm.do("call_check", characters=["Brannoch"], dc=9, stakes="the rats", thread="The cellar")
        await server.sync()
        card = await server.press(ann.user, "Answer", ann.user.dm_channel.last_message)
        server.tables.dice.left.extend([6, 6])
        await card.press("No Talent")
        await ann.send_dm("I light a match.")
        await server.sync()
        assert (table.gm.log(thread="The cellar")[-1].voice, table.gm.log()[-1].post.text) == (
            "Brannoch",
            "I light a match.",
        )
        for secret in ("guard lies", "It is dark", "the rats", "\\[6, 6\\]"):
            assert secret in "\n".join(server.whispered(ann))
            assert secret in (await server.slash(ann, "private")).text
            assert secret not in str([server.said(), server.whispered(ben)]) + (await server.slash(ben, "private")).text
        assert [one.name for one in server.channel.threads] == ["Table talk"]
        table.gm.do("open_to_all", thread="The cellar")
        await server.sync()
        told = "\n".join(text for _, text in server.said())
        assert told.index("It is dark.") < told.index("I light a match.")
        assert "guard lies" not in told


@runs_async
async def test_a_direct_message_from_someone_at_two_tables_must_say_which():
    async with discord_server() as server:
        first = await server.start()
        ann = await server.seat(first.players[0])
        server.channel = server.guild.create_text_channel("other-game")
        second = await server.start()
        await server.link(ann, second.players[0])
        second.gm.do("post", text="Psst.", to=[second.players[0].id])
        await server.sync()
        whisper, latest = ann.user.dm_channel.last_message, first.gm.reader().seq
        await ann.send_dm("Who, me?")
        assert "several tables" in server.whispered(ann)[-1]
        await ann.send_dm("Yes?", reference={"message_id": str(whisper.id), "channel_id": str(whisper.channel.id)})
        assert (first.gm.reader().seq, second.gm.log()[-1].post.text) == (latest, "Yes?")


@runs_async
async def test_the_workshop_and_links_are_left_to_the_page_which_a_code_opens():
    async with discord_server() as server:
        table = await server.start(example=False)
        card = await server.slash(server.host, "do", action="Replace someone’s link")
        assert f"https://table.test/t/{table.id}" in card.text
        ann = await server.join("Ann")
        code = (await server.slash(ann, "page")).text.split("#code=")[1][:11]
        assert [one.seats for one in server.tables.linker.look(code)] == [["Ann"]]


@runs_async
async def test_unlinking_stops_everything():
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        table.gm.do("unlink_discord")
        table.gm.do("post", text="Only on the page.")
        await ann.send(server.channel, "Only in Discord.")
        await server.sync()
        assert server.said()[-1] == ("player 1", "Only in Discord.")
        assert table.gm.log()[-1].post.text == "Only on the page."
        assert "No table is played here" in (await server.slash(ann, "do")).text


@runs_async
async def test_a_slow_reply_to_a_command_is_an_edit_of_the_deferred_one(monkeypatch):
    async def time_out(tasks, **_):
        return set(), tasks

    impatient = SimpleNamespace(wait=time_out, ensure_future=asyncio.ensure_future)
    monkeypatch.setattr("tableside.discord.bot.interactions.asyncio", impatient)
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        assert "Brannoch" in (await server.slash(ann, "sheet")).text
        *_, deferred, card = server.env.http_requests
        assert deferred.json["type"] == 5
        assert (card.method, card.path.rpartition("/")[2]) == ("PATCH", "@original")


@runs_async
async def test_a_player_reads_the_lines_and_veils_and_the_story_so_far():
    async with discord_server() as server:
        table = GameTable(server.tables, "2d6", example=True)
        ann = server.member("ann")
        await server.link(server.member("host", roles=[server.manager]), table.gm)
        await server.link(ann, table.players[0])
        table.gm.do("avoid_subject", subject="Spiders")
        table.gm.do("avoid_subject", subject="*Torture*", kind="veil")
        table.gm.do("story_so_far", text="The **miller** fled.")
        listed = "the story__\n- Spiders\n__Veils can happen, but only off screen__\n- \\*Torture\\*"
        assert listed in (await server.slash(ann, "lines")).text
        assert "The **miller** fled." in (await server.slash(ann, "catchup")).text
        card = await server.slash(ann, "do")
        await card.press("Lines and veils")
        assert listed in card.text


@pytest.mark.parametrize(("reply", "is_pinged"), [("public", False), ("whisper", True), ("before an edit", True)])
@runs_async
async def test_a_mention_does_not_ping_a_player_who_has_since_replied_in_public(reply, is_pinged):
    async with discord_server() as server:
        table = await server.start()
        ann = await server.seat(table.players[0])
        seq = table.gm.send("post", {"text": "Well?" if reply == "before an edit" else "Well, @Brannoch?"}).seq
        await (ann.send_dm("I am coming.") if reply == "whisper" else ann.send(server.channel, "I am coming."))
        if reply == "before an edit":
            table.gm.do("edit_post", seq=seq, text="Well, @Brannoch?")
        assert "I am coming." in table.gm.story()
        assert any(str(ann.id) in one.pings for one in collect(server.tables, 60)) == is_pinged
