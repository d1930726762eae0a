"""Every form works through Discord's components, within their limits, and has the same result as through the API."""

import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from msgspec import structs

from tableside.discord.bot.menus import PAGE_ONLY
from tableside.engine.encoding import to_plain
from tableside.engine.sheets import Offer, offer
from tableside.tables.commands.catalog import TABLE_ACTIONS
from tests.properties.walk import GAMES, OWN_GAMES, set_table
from tests.support.discord_cards import CardUser, link_everyone, stands_for
from tests.support.effort import cases, seeds
from tests.support.random_play import NOT_PLAYED, Filler, choose, refusal_of, steps_until
from tests.support.simulated_discord import discord_server, runs_async
from tests.support.table import LazyView

# These would end the test's own access to the table.
UNLINKING = {"unlink_device", "unlink_discord"}
# The longest name that there can be. It is nearly twice as long in UTF-16, and three times once it is escaped.
LONG = "🐉" * 70 + "*_" * 12


class BothWays:
    """Twin tables. Each command reaches one through the API, and the other through a card."""

    def __init__(self, game, seed=0):
        self.api, self.discord = set_table(game, seed), set_table(game, seed)
        self.random, self.used, self.sent, self.tried = Random(seed), Counter(), Counter(), set()
        link_everyone(self.api)
        self.users = {seat: CardUser(self.discord, id, self.used) for seat, id in link_everyone(self.discord).items()}

    def prepare(self, action, /, **args):
        """Have the GM do something at both tables, through the API."""
        self._set_dice()
        for t in (self.api, self.discord):
            t.gm.send(action, args)

    def _set_dice(self):
        seed = self.random.random()
        for t in (self.api, self.discord):
            t.tables.dice = Random(seed).randint

    def send(self, seat, action, args, opened_with=None):
        """Open a form's card, and send these arguments both ways unless the API refuses them. Return if they went."""
        user, wanted, after = self.users[seat.id], seat.preview(action, **args), self.api.opened().seq
        user.open(Offer("", action, opened_with or {}))
        self._set_dice()
        if refusal_of(seat, action, args):
            return False
        user.fill_and_send(wanted)
        assert user.form is None, f"{action} was refused: {user.text}"
        assert stored(self.discord, after) == stored(self.api, after), (action, args)
        self.sent[action] += 1
        return True

    def send_at_random(self, seat, action, opened_with):
        self.tried.add(action)
        args, shown = Filler(self.random).fill(seat, action, opened_with, self.random.choice([0.3, 1.0, 1.0]))
        if any(one.name == "words" for one in shown.fields) and self.random.random() < 0.2:
            args["words"] = f"{LONG}\n\nand so on"
        return self.send(seat, action, args, opened_with)

    def play_at_random(self, seat):
        """Take a step of random play. In place of an action that has been sent twice, take one that is new."""
        action, opened_with = choose(self.random, LazyView(seat.reader()))
        if action != "answer" and self.sent[action] > 1:
            available = {one.id for one in seat.actions() if not one.why_not}
            if new := sorted(available - self.tried - NOT_PLAYED - PAGE_ONLY - UNLINKING):
                action, opened_with = self.random.choice(new), {}
        if action not in PAGE_ONLY | UNLINKING:
            self.send_at_random(seat, action, opened_with)

    def check_menus(self, seat):
        """The scene's menu and a sheet's show everyone's name, and have a distinct option for every button."""
        user, view = self.users[seat.id], seat.reader().overview(with_actions=True)
        text, labels = user.read_menu()
        assert all(one.name in text.replace("\\", "") for one in view.sheets if not one.absent)
        assert len(set(labels)) == len(labels)
        suggested = {one.action for one in view.suggestions if not one.args}
        for action in (one for one in view.actions if one.searchable and not (one.why_not or one.id in suggested)):
            assert any(label.startswith(action.name) for label in labels), action.name
        sheet = seat.reader().sheet(self.random.choice(view.sheets).id)
        offers = [one for part in sheet.walk() for one in part.offers] + sheet.more
        labels = user.read_menu(sheet.id)[1]
        assert len(set(labels)) == len(labels) == len({repr((one.action, sorted(one.args.items()))) for one in offers})
        if labels:
            user.choose_in_menu(self.random.choice(labels))
            assert user.form or "on the table’s page" in user.text

    def check_pages(self):
        api, discord = (t.gm.reader().prep for t in (self.api, self.discord))
        assert [discord.page(one.id) for one in discord.pages()] == [api.page(one.id) for one in api.pages()]


def stored(t, after):
    """Return a table's game, its settings and its entries after a number, without its links."""
    table = t.tables._storage.read(t.id)
    # A card spells out the defaults that a program leaves out.
    entries = [structs.replace(one, args={}) for one in table.entries(range(after + 1, table.seq + 1))]
    return table.stored_state, to_plain(structs.replace(table.meta, private=None)), entries


def walks():
    """Return each built-in game and two of one's own, or in a search with SEEDS, every game."""
    if list(seeds(0)):
        return [(game, seed) for game in [*GAMES, *OWN_GAMES] for seed in seeds(0)]
    return [(game, 1) for game in [*GAMES, "skyfarers", "wick"]]


@pytest.mark.parametrize(("game", "seed"), cases(walks(), ("2d6", 1)))
def test_a_card_does_what_the_api_does(game, seed):
    both = BothWays(game, seed)
    for number in steps_until(90, lambda: both.sent["answer"] and len(both.sent) > 20):
        seat = both.random.choice([both.api.gm, both.api.gm, *both.api.players])
        both.play_at_random(seat)
        if number % 30 == 0 and seat.overview().sheets:
            both.check_menus(seat)
    both.check_pages()


@pytest.mark.parametrize(
    ("game", "is_experienced", "needs"),
    cases(
        [("2d6", False, "swap"), ("fellowship", False, "swap"), ("moonlands", True, "tally"), ("wick", False, "page")],
        ("2d6", False, "swap"),
    ),
)
def test_a_builder_works_step_by_step(game, is_experienced, needs):
    both = BothWays(game)
    gm = both.api.gm
    while not (both.sent["create"] and both.used[needs]):
        assert both.used["tries"] < 100
        both.used["tries"] += 1
        given = {"experienced": is_experienced, "name": f"{LONG} {both.used['tries']}"}
        args, shown = Builder(both.random).fill(gm, "create", given)
        if not shown.problems:
            assert both.send(gm, "create", args)
    assert both.used["step"] > 1


class Builder(Filler):
    """Deals out a character's stats afresh, and gives each box its own words."""

    def fill(self, seat, action, args):
        args, shown = super().fill(seat, action, args)
        stats = [one for one in shown.fields if one.swaps]
        scores = self.random.sample([one.value for one in stats], len(stats))
        args |= {one.name: score for one, score in zip(stats, scores, strict=True)}
        return args, seat.preview(action, **args)

    def _value(self, field):
        if field.kind in ("text", "prose") and field.required and not field.value:
            return "\n".join(f"{field.label} {at}" for at in range(3 if field.kind == "prose" else 1))
        return None if field.swaps else super()._value(field)


@pytest.mark.parametrize(("foes", "needs"), cases([(30, "page"), (120, "search")], (30, "page")))
def test_anyone_can_be_chosen_from_a_crowd_whose_long_names_differ_only_at_the_end(foes, needs):
    both = BothWays("2d6")
    gm = both.api.gm
    for _ in range(foes // 30):
        both.prepare("add_enemy", enemy="", name=LONG, count=30)
    crowd = [one.id for one in both.api.world.characters if one.name.startswith(LONG)]
    assert len(crowd) == foes
    assert both.send(gm, "describe", {"character": crowd[-1], "name": f"{LONG} last"})
    assert both.send(gm, "remove", {"characters": [crowd[-2], crowd[0], crowd[-8]]})
    assert both.used[needs] > 1
    for action in ("attack", "start_fight", "post", "correct", "move_item", "bring_on"):
        both.send_at_random(gm, action, {})
    both.check_menus(gm)
    assert both.used["read on"]
    names = both.users[gm.id].player().characters_like(LONG)
    assert len(names) >= foes - 3


@pytest.mark.long
def test_a_choice_that_is_ticked_together_with_search_stays_ticked():
    both = BothWays("2d6")
    for _ in range(4):
        both.prepare("add_enemy", enemy="", name="Rat", count=30)
    user = both.users["s1"]
    user.open(offer("", "remove"))
    search, first = user.select()["options"][:2]
    user.type(user.press(user.select(), [search, first]), "Rat 99")
    assert [one["label"] for one in user.select()["options"] if one["default"]] == [first["label"]]


def test_a_form_that_is_sent_too_early_says_once_what_is_missing():
    user = BothWays("2d6").users["s2"]
    user.open(offer("", "roll"))
    user.press(user.button("Roll"))
    assert user.text.count("Fill in “Dice”.") == 1
    assert "⚠️" in user.text


def test_a_tally_counts_up_and_down():
    both = BothWays("2d6")
    gm = both.api.gm
    first, *_, last = (one.value for one in gm.field("prepare_scene", "foes").choices)
    assert both.send(gm, "prepare_scene", {"title": "Ambush", "foes": [last, last, last, first]})
    opened_with = {"title": "Another", "foes": [first, first, last]}
    assert both.send(gm, "prepare_scene", opened_with | {"foes": [first]}, opened_with)
    assert both.used["tally"] == 2


def test_an_answer_can_have_words_and_a_text_too_long_for_a_modal_is_kept():
    both = BothWays("2d6")
    gm = both.api.gm
    both.prepare("call_check", characters=["Wren"], stakes="the rope")
    question = {"question": gm.question("Wren").id}
    assert both.send(gm, "answer", question | {"talent": "Tracking", "words": "Gently."}, question)
    assert both.used["answer with more"] == 1
    both.prepare("write_page", title="Dragons", text="🐉" * 2001)
    page = {"page": next(one.id for one in gm.reader().prep.pages() if one.title == "Dragons")}
    both.users[gm.id].open(offer("", "write_page", **page))
    assert "too long for Discord" in both.users[gm.id].text
    assert both.send(gm, "write_page", page | {"title": "Wyrms"}, page)
    both.check_pages()


@runs_async
async def test_the_simulator_takes_a_search_a_second_page_and_a_builder():
    async with discord_server(Random(0).randint) as server:
        table = await server.start()
        for _ in range(4):
            table.gm.send("add_enemy", {"enemy": "", "name": LONG, "count": 30})
        name = table.world.characters[-1].name
        card = await server.slash(server.host, "do", action=table.gm.reader().action("remove").name)
        card = await card.search(name[-4:])
        (label,) = (one for one in card.options if stands_for(one, name))
        card = await card.choose(label)
        await card.press(card.buttons[0])
        assert name not in [one.name for one in table.world.characters]
        card = await server.slash(server.host, "do", action=table.gm.reader().action("create").name)
        card = await (await card.write("Name", LONG)).choose("More choices")
        assert "← Earlier choices" in card.options
        assert "2 of" in (await card.press("Next")).text


def is_only_pictures(form):
    shown = [one for one in form.fields if one.kind != "fixed" or one.look == "image"]
    return bool(shown) and all(one.look == "image" for one in shown)


def test_the_forms_left_to_the_page_are_those_that_need_it_and_the_manual_lists_them():
    # Its link or its address is a secret that a card would not show, or it is for a browser, or it cannot be undone.
    withheld = {"replace_link", "replace_links", "replace_invitation", "spectators", "webhook", "delete_table"}
    withheld |= {"push_subscribe", "push_unsubscribe"}
    withheld |= {id for id, one in TABLE_ACTIONS.items() if re.search(r"\.(packs|imports)\.", one.run.__module__)}
    withheld |= {"hide_built_ins"}
    impossible, names = set(), {}
    for game in [*GAMES, "wick"]:
        t = set_table(game, 0)
        for reader, id in ((seat.reader(), one.id) for seat in (t.gm, t.players[0]) for one in seat.actions()):
            names[id] = reader.action(id).name
            if reader.action(id).file_field or (id != "answer" and is_only_pictures(reader.preview(id, {}, "draw"))):
                impossible.add(id)
    assert withheld | impossible == PAGE_ONLY
    manual = (Path(__file__).parents[2] / "docs/discord.md").read_text(encoding="utf-8")
    section = manual.partition("## Only on the page")[2].partition("\n## ")[0]
    assert set(re.findall(r"\*\*(.+?)\*\*", " ".join(section.split()))) == {names[id] for id in PAGE_ONLY}
