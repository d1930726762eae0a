"""A GM and two players who use only Discord play a scene of each game, starting from an empty table."""

import re
from random import Random
from typing import NamedTuple

import pytest

from tests.support.simulated_discord import Card, discord_server, parts_of, runs_async, text_of


class Game(NamedTuple):
    # What the builder needs besides a name: texts by their labels, and options to select.
    texts: dict[str, str]
    options: list[str]
    foe: str
    attack: str
    # The GM's action that puts a question to a hero, the field that names the hero, and its other arguments.
    call: tuple[str, str, dict[str, str]]


GAMES = {
    "2d6": Game(
        {"Talent 1": "Sword", "Talent 2": "Climbing"},
        [],
        "Sellsword captain",
        "Attack",
        ("call_check", "characters", {"stakes": "A fall."}),
    ),
    "fellowship": Game({}, [], "Bog troll", "Keep Them Busy", ("threat", "targets", {"threat": "A fall."})),
    "moonlands": Game(
        {"High Concept": "Cloud courier", "Trouble": "Never on time"},
        [],
        "Stone sentinel",
        "Attack",
        ("call_challenge", "characters", {"stakes": "A fall."}),
    ),
    "custom": Game(
        {}, ["Pickaxe", "Rope"], "The Overman", "Strike", ("call_move", "characters", {"move": "Avoid Danger"})
    ),
}


async def press_blue(card):
    return await card.press(next(part["label"] for part in parts_of(card.message) if part.get("style") == 1))


async def build(card, game):
    """Go through a builder's steps with its blue button."""
    while "Build a character (" in card.text:
        for label, text in {"Name": "Ysolde", **game.texts}.items():
            if f"**{label}**" in card.text:
                card = await card.write(label, text)
        if game.options and set(game.options) <= set(card.options):
            card = await card.choose(*game.options)
        card = await press_blue(card)
        assert "⚠️" not in card.text


async def roll(card):
    assert "**Odds:**" in card.text
    assert re.search(r"\\\[.+\\\].* = ", (await press_blue(card)).text)


async def answer_after_a_restart(server, person, place):
    """Press the button of the latest prompt in a channel or in direct messages, and roll."""
    await server.sync()
    prompt = [one for one in place.history() if f"<@{person.id}>" in one.content][-1]
    await server.restart()
    await roll(await Card(person, prompt).press("Answer"))


def check_the_story(entries, messages):
    """Each post and line of some entries is in the messages, in the same order, and so is each roll's total."""
    shown, at = "\n".join(map(text_of, messages)).replace("\\", ""), 0
    for entry in entries:
        lines = [line for line in entry.lines if line.role != "working"]
        told = [f"= {line.roll.total}" if line.roll else line.text for line in lines]
        for text in [entry.post.text, *told] if entry.post else told:
            assert text in shown[at:]
            at = shown.index(text, at) + len(text)


@pytest.mark.long
@pytest.mark.parametrize("id", GAMES)
@runs_async
async def test_a_scene(id):
    async with discord_server(Random(1).randint) as server:
        game, table = GAMES[id], await server.start(id, example=False, starter="wick" if id == "custom" else "")
        gm, start = table.gm, table.gm.reader().seq
        ann, ben = await server.join("Ann"), await server.join("Ben")
        await build(await server.slash(ann, "do", action="Build a character"), game)
        await press_blue(await server.slash(ben, "do", action="ready-made"))
        heroes = {sheet.player: sheet.name for sheet in gm.overview().sheets}
        assert heroes["Ann"] == "Ysolde"
        await server.sync()
        for person in (ann, ben):
            await person.send(server.channel, "I look around.")
        assert [entry.voice for entry in gm.log()[-2:]] == [heroes["Ann"], heroes["Ben"]]

        action, field, args = game.call
        gm.send(action, {field: [heroes["Ben"]], **args})
        await answer_after_a_restart(server, ben, server.channel)

        gm.send("add_enemy", {"enemy": game.foe})
        first = ann
        if id != "fellowship":
            gm.send("start_fight", {})
            first = ann if "Ysolde’s turn" in table.waiting() else ben
        await roll(await server.slash(first, "do", action=game.attack))

        gm.send("open_thread", {"title": "The cellar", "cast": ["Ysolde"], "private": True})
        cellar = next(one.id for one in gm.reader().threads() if one.title == "The cellar")
        gm.send("post", {"text": "A trapdoor creaks.", "thread": cellar})
        await server.sync()
        await ann.send_dm("I lift the trapdoor.")
        gm.send(action, {field: ["Ysolde"], "thread": cellar, **args})
        await answer_after_a_restart(server, ann.user, ann.user.dm_channel)
        await server.sync()

        public = [one for one in server.channel.history() if not one.flags.ephemeral]
        check_the_story([one for one in gm.log(start) if one.thread != cellar], public)
        private = [one for one in ann.user.dm_channel.history() if not one.flags.ephemeral]
        check_the_story([one for one in gm.log(start) if one.thread == cellar], private)
        assert not re.search("trapdoor|cellar", "\n".join([*map(text_of, public), *server.whispered(ben)]))
