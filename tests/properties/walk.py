"""A seeded walk through any installed game, for properties that every game must have.

For a longer search: SEEDS=50 make test ARGS=tests/properties
"""

import os
from collections import Counter
from itertools import permutations, product
from random import Random

import pytest
from msgspec import structs

from tableside.engine.audience import GM_ONLY
from tableside.engine.editing import house_rules_of, settings_of
from tableside.engine.encoding import to_json, to_plain
from tableside.engine.log import Line
from tableside.engine.runner import TABLE
from tableside.games import registry
from tableside.kit.homebrew.move_types import OwnMove
from tableside.tables import example_name, inbox_key
from tests.support.custom import FAMILIES, PUBLISHED, STARTERS, OwnGame
from tests.support.effort import cases, seeds
from tests.support.homebrew import STATS, add_patterns
from tests.support.random_play import Filler, choose, refusal_of, steps_until
from tests.support.table import GameTable, LazyView, in_memory

COMMANDS = 150
MOVES = """game = "{game}"
name = "Moves"
[[{key}]]
name = "Shove"
results = [{{ text = "Pick.", choices = [{{ text = "Hard.", target = {{ harm = 2 }} }}, {{ text = "Soft." }}] }}]
[[{key}]]
name = "Soothe"
results = [{{ text = "Better.", target = {{ heal = 1 }} }}]
"""


GAMES = [game.id for game in registry.games() if not registry.is_made_of_packs(game)]
OWN_GAMES = [*FAMILIES, *PUBLISHED, *STARTERS]
# Each published game takes over the first seed of one family, so that it adds no walks.
FAMILY_OF = {
    "delvers": "bands",
    "greywood": "roll_under",
    "oathbound": "die_sizes",
    "rooftops": "highest_die",
    "skyfarers": "fate_dice",
    "overwinter": "one_number",
}


def in_every_game(usually, *, own=OWN_GAMES):
    """Run a test on each game and seed. Only those that are named run every time, so name others in each test."""
    every, always = product([*GAMES, *own], seeds(2)), [(game, 1) for game in usually.split()]
    if "SEEDS" not in os.environ:
        skipped = {(FAMILY_OF[game], 0) for game in own if game in PUBLISHED} | set(product(PUBLISHED, [1]))
        every = [one for one in every if one not in skipped]
    return pytest.mark.parametrize(("game", "seed"), cases(every, *always))


def set_table(game_id, seed):
    """A game's example or a game of one's own, with a pack's moves; for odd seeds, traits and every house rule on."""
    tables = in_memory(Random(seed).randint)
    if game_id in OWN_GAMES:
        t = OwnGame(game_id, tables)
    else:
        t = GameTable(tables, game_id, example=example_name(registry.game(game_id)) is not None)
    t.join("Latecomer")
    for key in (key for key, kind in registry.game(t.game).content.items() if issubclass(kind, OwnMove)):
        t.gm.do("add_pack", text=MOVES.format(game=t.game, key=key))
    if seed % 2 and game_id in STATS:
        add_patterns(t)
    if seed % 2 and (rules := house_rules_of(t.world)):
        t.gm.do("house_rules", **{one.name: True for one in settings_of(type(rules)) if one.type is bool})
    t.share_readings()
    return t


def something_to_do(random, seat, thread):
    """An action, filled in as on a page that is on a thread."""
    reader = seat.reader().in_thread(thread)
    action, args = choose(random, LazyView(reader))
    if its_thread := reader.thread_for(action):
        args = {"thread": its_thread, **args}
    return action, Filler(random).fill(seat, action, args, random.choice([0.3, 1.0]))[0]


def last_numbers(table):
    return table.seq, table.meta.last_roll, table.state.world.last_id


def skip_to(behind, ahead):
    """Have a table skip the numbers that its twin has used. Gaps in them are the one trace that a secret may leave."""
    other, own = ahead.opened(), behind.opened()
    if last_numbers(own) == last_numbers(other):
        return

    def skip(table):
        while table.seq < other.seq:
            entry = table.new_entry(TABLE, "nothing")
            entry.lines.append(Line(text="Nothing.", to=GM_ONLY))
            table.append(entry)
        table.meta.last_roll = max(table.meta.last_roll, other.meta.last_roll)
        table.state.world.last_id = max(table.state.world.last_id, other.state.world.last_id)
        table.set_state(table.state)

    behind.tables._storage.write(behind.id, skip)


def all_that_is_seen(seat, secret):
    """What a seat and a spectator can read of a table, as plain data to compare with its twin's."""
    reader = seat.reader()
    views = [structs.replace(one.view(), id="") for one in (reader, reader.as_spectator())]
    story = [reader.page_before().cards[-10:], reader.search(secret), reader.lore(), reader.chapters()]
    story += [reader.catch_up(after) for after in (None, max(reader.seq - 15, 0))] + [reader.catch_up_if_long()]
    story += [reader.cause_of(one.id) for one in views[0].questions]
    pages = [reader.prep.page(one.id) for one in reader.prep.pages()]
    prep = [pages, reader.prep.pages(secret), reader.prep.destination(secret), reader.prep.uses("map")]
    people = [reader.people.person(one.id) for one in reader.people.all()]
    people += [reader.people.all(secret), reader.people.names(), reader.people.speaker(secret)]
    (row,) = seat.table.tables.inbox.rows({reader.table_id: inbox_key(seat.token)}).rows
    inbox = to_json(row).decode().replace(reader.table_id, "")
    return to_plain([*views, *story, *prep, *people, inbox, reader.unread(), reader.characters()])


class Walk:
    """Iterate it for each seat, action and filled-in arguments; `send` them, or not."""

    def __init__(self, game, seed, never=(), watch=lambda seat, shown: None):
        self.table, self.random, self.never = set_table(game, seed), Random(seed), never
        self.filler, self.taken = Filler(self.random, watch), Counter()

    def __iter__(self):
        return self.until(lambda: True)

    def until(self, has_seen_enough):
        """Iterate as usual, and then go on for as long as it takes a property to see what it has to check."""
        t = self.table
        for number in steps_until(COMMANDS, lambda: self.taken.total() > COMMANDS / 4 and has_seen_enough()):
            seat = self.random.choice([t.gm, t.gm, *t.players])
            action, args = choose(self.random, LazyView(seat.reader()))
            # Old questions hold up the characters in them, which may be why too little has happened.
            if number >= COMMANDS and (old := [one for one in t.opened().state.open if one.outlived]):
                seat, action, args = t.gm, "answer", {"question": old[0].question}
            if action not in self.never:
                yield seat, action, self.filler.fill(seat, action, args, self.random.choice([0.3, 1.0]))[0]

    def open_a_question(self):
        """Have someone who can act Shove another, which leaves a choice open in any game."""
        gm, pairs = self.table.gm, permutations(self.table.world.in_play(), 2)
        shoves = ({"move": "Shove", "character": one.id, "target": other.id} for one, other in pairs)
        gm.send("own_move", next(args for args in shoves if not gm.preview("own_move", **args).problems))

    def send(self, seat, action, args):
        """The entry that a command makes, as the GM sees it, or None if it is refused."""
        if refusal_of(seat, action, args):
            return None
        self.taken[action] += 1
        opened = self.table.opened()
        return opened.entries([opened.seq])[0]
