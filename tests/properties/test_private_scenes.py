"""Nothing that happens in a private scene reaches the other players, either while it lasts or afterwards."""

import os
from random import Random
from unittest import mock

from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tableside.kit.homebrew.counters import BoundCounter
from tests.properties.open_pages import TwinPages
from tests.properties.pushes import TwinPushes, send_pushes, subscribe_players
from tests.properties.walk import all_that_is_seen, in_every_game, set_table, skip_to, something_to_do
from tests.support.custom import FAMILIES, PUBLISHED, STARTERS
from tests.support.random_play import Filler, choose, refusal_of, steps_until
from tests.support.table import LazyView

SECRET = "Xyzzy"
# The GM tells the players about the private scene with these.
SHARING = {"open_thread", "move_cast", "join_scenes", "close_thread", "open_to_all", "share_thread", "share_text"}


def go_private(t, title):
    hero = next(one for one in t.world.heroes() if one.seat == t.players[0].id)
    t.gm.send("open_thread", {"title": title, "cast": [hero.id], "private": True})


def public_counters_locked():
    """Refuse any command that moves a table's clock or a shared sheet's counter, which everyone is meant to see."""
    store = BoundCounter.set

    def checked(bound, value):
        is_public = (bound.counter.of == "table" or (bound.owner and bound.owner.shared)) and not bound.counter.secret
        if is_public and bound.counter.bounded(value) != bound.value:
            raise Refusal("Everyone would see this.")
        store(bound, value)

    return mock.patch.object(BoundCounter, "set", checked)


class Twins:
    """At both tables a hero has gone into a private scene. At only one does anything happen there.

    The questions that the example starts with stay open.
    """

    # What these do is meant for everyone, or is seen of a hero who is out of sight: their name, face and player.
    OPEN = {"describe", "likeness", "correct", "assign", "hand_over", "claim", "create", "take_ready", "remove"}
    OPEN |= {"award", "clock", "legacy", "write_aspect", "forge_bond", "erase_bond"}
    # The GM knows what has happened there, and these would tell.
    TELLS = {*SHARING, "save_to_pack", "recover", "storyteller_fate"}

    def __init__(self, game, seed):
        self.random, self.secrets_kept = Random(seed), 0
        self.plain, self.secret = set_table(game, seed), set_table(game, seed)
        for t, title in ((self.plain, "Nothing"), (self.secret, SECRET)):
            go_private(t, title)
        self.thread = self.secret.gm.overview(SECRET).thread
        self.secret.gm.do("add_enemy", enemy="", name=SECRET, thread=SECRET)
        self.first_seq = self.secret.opened().seq
        self.skip_the_same_numbers()
        self.pages, self.pushes = TwinPages(self.plain, self.secret), TwinPushes(self.plain, self.secret)

    def twin_of(self, seat):
        return next(one for one in [self.secret.gm, *self.secret.players] if one.id == seat.id)

    def skip_the_same_numbers(self):
        skip_to(self.plain, self.secret), skip_to(self.secret, self.plain)

    def play_in_private(self):
        seat = self.random.choice([self.secret.gm, self.secret.players[0]])
        action, args = self._something_to_do(seat, self.thread)
        if action == "undo":
            latest = self.secret.opened().meta.changes[-1]
            is_private = latest.thread == self.thread and latest.readers.is_private and latest.seq > self.first_seq
        elif action == "reroll":
            is_private = args.get("roll") in set(seat.overview().rerolls) & self._private_rolls()
        elif action == "adjust" and self.plain.world.find_counter(None, str(args.get("counter"))):
            # The GM has chosen to move a clock that everyone can see.
            is_private = False
        else:
            is_private = seat.preview(action, **args).thread == self.thread and action not in self.OPEN
        if is_private and "heal" not in args:
            with public_counters_locked():
                self.secrets_kept += not refusal_of(seat, action, args)
            self.skip_the_same_numbers()

    def _private_rolls(self):
        entries = self.secret.gm.log(thread=self.thread)
        return {line.roll.number for entry in entries for line in entry.lines if line.roll}

    def _something_to_do(self, seat, thread):
        """As in any random play, but with many more undos and rerolls."""
        view, chance = seat.overview(), self.random.random()
        if view.undo and chance < 0.2:
            return "undo", view.undo.args
        if view.rerolls and chance < 0.4:
            return "reroll", {"roll": self.random.choice(view.rerolls)}
        return something_to_do(self.random, seat, thread)

    def play_in_the_open(self, dice_seed):
        seat = self.random.choice([self.plain.gm, *self.plain.players[1:]])
        action, args = self._something_to_do(seat, "t1")
        shown, twin = seat.preview(action, **args), self.twin_of(seat)
        if seat is not self.plain.gm:
            assert shown == twin.preview(action, **args)
        elif action in self.TELLS or shown.problems or shown.thread not in ("t1", ""):
            return
        elif action == "undo" and (
            seat.overview().undo != twin.overview().undo or seat.overview().undo.args["seq"] <= self.first_seq
        ):
            # The GM's undo takes back the latest change of all, which may be a private one.
            return
        elif action == "reroll":
            args = {one.name: one.value for one in shown.fields}
            # The GM can pay with the absent hero's points, of which the two tables may have spent different numbers.
            if self.plain.world.find(args["character"]).seat == self.plain.players[0].id:
                return
        elif action == "add_person" and twin.preview(action, **args).problems:
            # The GM is told that someone in the private scene already has the name.
            return
        self.plain.tables.dice, self.secret.tables.dice = Random(dice_seed).randint, Random(dice_seed).randint
        refusals = [refusal_of(one, action, args) for one in (seat, twin)]
        assert str(refusals[0]) == str(refusals[1]), action
        self.skip_the_same_numbers()

    def end_with_only_words_changed(self):
        """Leave the hero as they are at the other table, but for what they know, and bring them back at both."""
        gm = self.secret.gm
        while gm.overview().undo.args["seq"] >= self.first_seq:
            gm.send("undo", {})
        self.secret.players[0].do("post", text=SECRET, thread=self.thread)
        gm.do("rename_thread", thread=self.thread, title=f"{SECRET} again")
        self.skip_the_same_numbers()
        for t in (self.plain, self.secret):
            t.gm.send("join_scenes", {"thread": self.thread, "into": "t1"})

    def compare(self):
        outsider = self.random.choice(self.plain.players[1:])
        assert all_that_is_seen(outsider, SECRET) == all_that_is_seen(self.twin_of(outsider), SECRET)
        self.pages.compare(self.plain.players[1:])
        self.pushes.compare(self.plain.players[1:])

    def compare_logs(self):
        for seat in self.plain.players[1:]:
            assert seat.log() == self.twin_of(seat).log()
        self.pushes.compare_after_a_call(self.plain.players[1:])


# To save time, the starters are walked only in a longer search.
OWN_GAMES = [*FAMILIES, *PUBLISHED, *(STARTERS if "SEEDS" in os.environ else ())]


@in_every_game("2d6", own=OWN_GAMES)
def test_a_private_scene_leaves_no_trace(game, seed):
    twins = Twins(game, seed)
    for number in steps_until(50, lambda: twins.secrets_kept > 10):
        twins.play_in_the_open(number)
        twins.play_in_private()
        twins.compare()
    twins.compare_logs()


@in_every_game("moonlands", own=OWN_GAMES)
def test_a_private_scene_that_changed_no_sheet_leaves_no_trace_after_it_ends(game, seed):
    twins = Twins(game, seed)
    for _ in steps_until(25, lambda: twins.secrets_kept > 3):
        twins.play_in_private()
    twins.end_with_only_words_changed()
    for number in range(15):
        twins.play_in_the_open(number)
        twins.compare()
    twins.compare_logs()


class SecretWriter(Filler):
    """Types the secret into every box that takes words."""

    def _value(self, field):
        is_words = field.kind in ("text", "prose") and not field.look and not field.name.endswith("faces")
        return f"{SECRET} {self.random.randrange(1000)}" if is_words else super()._value(field)


def write_in_private(t, random):
    """Take a random action in the private scene. Return whether it was taken."""
    seat = random.choice([t.gm, t.players[0], t.players[0]])
    # The GM may have removed the player's hero, and so shut them out.
    if not t.opened().context(seat.reader().seat).may_know(t.gm.reader().in_thread("Private").thread_id):
        seat = t.gm
    reader = seat.reader().in_thread("Private")
    action, args = choose(random, LazyView(reader))
    args, shown = SecretWriter(random).fill(seat, action, {"thread": reader.thread_id, **args})
    # A name is public, and so is whoever is made in private, once the GM brings them out.
    is_meant_for_all = action in {"add_enemy", "create", "create_shared", "hand_over", "assign", "scene", "border"}
    is_meant_for_all |= action == "forge_bond" and "name" in args
    if action in ("describe", "correct"):
        args.pop("name", None)
    is_private = shown.thread == reader.thread_id and not is_meant_for_all
    return is_private and not refusal_of(seat, action, args)


def assert_nothing_is_told(seen):
    text = to_json(seen).decode()
    at = text.casefold().find(SECRET.casefold())
    assert at < 0, text[max(0, at - 200) : at + 60]


@in_every_game("fellowship")
def test_what_is_written_in_private_stays_there_after_the_scenes_are_joined(game, seed):
    t, random = set_table(game, seed), Random(seed)
    go_private(t, "Private")
    t.gm.do("add_enemy", enemy="", name="Stranger", thread="Private")
    written = []
    for _ in steps_until(80, lambda: sum(written) > 8):
        written.append(write_in_private(t, random))
    t.gm.send("join_scenes", {"thread": "Private", "into": "t1"})
    insiders = [t.gm, t.players[0]]
    subscribe_players(t)
    for _ in range(50):
        seat = random.choice([*insiders, *t.players[1:]])
        watch = (lambda seat, shown: None) if seat in insiders else (lambda seat, shown: assert_nothing_is_told(shown))
        action, args = choose(random, LazyView(seat.reader()))
        args = Filler(random, watch).fill(seat, action, args)[0]
        # An insider who types the secret in public has chosen to tell it. Whoever gets an item may read its name.
        tells = {*SHARING, "save_to_pack", "undo", "assign", "move_item"}
        if action not in tells and SECRET not in str(args.get("name")):
            refusal_of(seat, action, args)
        assert_nothing_is_told(random.choice(t.players[1:]).view())
        pushes = send_pushes(t)
        assert_nothing_is_told([pushes[seat.id] for seat in t.players[1:]])
    for seat in t.players[1:]:
        assert_nothing_is_told([seat.log(), seat.reader().search(SECRET), seat.reader().lore()])
