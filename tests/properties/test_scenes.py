"""Random play with the party split, in every game."""

from collections import Counter
from random import Random

import msgspec

from tests.properties.walk import all_that_is_seen, in_every_game, set_table, skip_to
from tests.support.custom import FAMILIES
from tests.support.random_play import Filler, choose, refusal_of, without_question_ids

SECRET = "Xyzzy"
THREAD_ACTIONS = ["open_thread", "open_thread", "move_cast", "move_cast", "join_scenes", "close_thread", "open_to_all"]


def something_to_do(random, seat, thread):
    """An action, filled in as on a page that is on a thread."""
    reader = seat.reader().in_thread(thread)
    action, args = choose(random, reader.view())
    if its_thread := reader.thread_for(action):
        args = {"thread": its_thread, **args}
    return action, Filler(random).fill(seat, action, args, random.choice([0.3, 1.0]))[0]


def scenes_of(t):
    """Each scene's own fields, as plain data."""
    world, scenes = t.world, {}
    for id in world.scene_ids():
        with world.in_scene(id):
            scenes[id] = msgspec.to_builtins({name: getattr(world, name) for name in world.scene_fields})
    return scenes


def check_that_it_holds_together(t):
    state, view = t.opened().state, t.gm.view()
    ids = [one.id for one in state.world.everyone()]
    assert len(set(ids)) == len(ids)
    going_on = [one for one in view.threads if one.kind == "scene" and not one.closed]
    assert [one.id for one in going_on] == state.world.scene_ids()
    assert not all(one.private for one in going_on)
    for scene in scenes_of(t).values():
        assert set((scene.get("turns") or {}).get("order", ())) <= {one["id"] for one in scene["characters"]}
    for player in t.players:
        seen = player.view()
        assert {one.id for one in view.waiting if player.id in one.seats} <= {one.id for one in seen.waiting}
        assert {one.thread for one in [*seen.waiting, *seen.questions]} <= {one.id for one in seen.threads}


@in_every_game("moonlands bands")
def test_scenes_are_split_crossed_joined_and_undone_and_hold_together(game, seed):
    t, random, taken = set_table(game, seed), Random(seed), Counter()
    for number in range(100):
        seat = random.choice([t.gm, t.gm, *t.players])
        thread = random.choice([one.id for one in seat.view().threads if not one.closed])
        if number % 6 == 0:
            seat, action = t.gm, random.choice(THREAD_ACTIONS) if number else "open_thread"
            start = {"title": f"Place {number}", "kind": "scene"} if action == "open_thread" else {}
            args = Filler(random).fill(seat, action, start)[0]
        else:
            action, args = something_to_do(random, seat, thread)
        before, scenes, shown = t.stored(), scenes_of(t), seat.preview(action, **args)
        packs = t.opened().desk.packs
        if refusal := refusal_of(seat, action, args):
            assert shown.problems or refusal.rule in ("Carrying", "Limits"), f"{action}: {refusal} was not foreseen."
            continue
        taken[action] += 1
        check_that_it_holds_together(t)
        told_in = {entry.thread for entry in t.gm.log(before.seq)}
        for id, scene in scenes_of(t).items():
            # Heroes' sheets aside, which the group's own business reaches.
            if id not in told_in and action not in ("undo", "remove_seat"):
                assert scene | {"characters": None} == scenes[id] | {"characters": None}, action
        undo = t.gm.view().undo
        if undo and undo.args["seq"] == before.seq + 1 and random.random() < 0.25:
            t.gm.send("undo", undo.args)
            # Sheets stay fitted to the content, which undo leaves.
            if t.opened().desk.packs == packs:
                assert without_question_ids(t.stored().state) == without_question_ids(before.state), action
            check_that_it_holds_together(t)
    assert taken["open_thread"]
    assert taken.total() > 30
    seen = [[one for one in seat.log() if not one.quiet] for seat in [t.gm, *t.players]]
    threads = [seat.view().threads for seat in [t.gm, *t.players]]
    t.move_house()
    assert [[one for one in seat.log() if not one.quiet] for seat in [t.gm, *t.players]] == seen
    assert [seat.view().threads for seat in [t.gm, *t.players]] == threads


class Twins:
    """At both tables a hero has gone into a private scene. At only one does anything happen there."""

    # What these do is meant for everyone, or is seen of a hero who is out of sight: their name, face and player.
    OPEN = {
        *("describe", "likeness", "correct", "assign", "hand_over", "claim", "create", "take_ready", "remove"),
        *(
            "award",
            "clock",
            "legacy",
            "write_aspect",
            "call_favor",
            "settle_favor",
            "forge_bond",
            "erase_bond",
            "reroll",
            "undo",
        ),
    }

    # The GM knows what has happened there, and these would tell.
    TELLS = {*THREAD_ACTIONS, "undo", "reroll", "share_thread", "save_to_pack", "recover", "storyteller_fate"}

    def __init__(self, game, seed):
        self.random, self.secrets_kept = Random(seed), 0
        self.plain, self.secret = set_table(game, seed), set_table(game, seed)
        for t, title in ((self.plain, "Nothing"), (self.secret, SECRET)):
            for question in t.gm.view().questions:
                t.gm.send("cancel", {"open": question.id})
            hero = next(one for one in t.world.heroes() if one.seat == t.players[0].id)
            t.gm.send("open_thread", {"title": title, "cast": [hero.id], "private": True})
        self.thread = self.secret.gm.view(SECRET).thread
        self.secret.gm.do("add_enemy", enemy="", name=SECRET, thread=SECRET)
        self.skip_the_same_numbers()

    def twin_of(self, seat):
        return next(one for one in [self.secret.gm, *self.secret.players] if one.id == seat.id)

    def skip_the_same_numbers(self):
        skip_to(self.plain, self.secret), skip_to(self.secret, self.plain)

    def play_in_private(self):
        seat = self.random.choice([self.secret.gm, self.secret.players[0]])
        action, args = something_to_do(self.random, seat, self.thread)
        is_private = seat.preview(action, **args).thread == self.thread
        if is_private and action not in self.OPEN and "heal" not in args:
            self.secrets_kept += not refusal_of(seat, action, args)
            self.skip_the_same_numbers()

    def play_in_the_open(self, dice_seed):
        seat = self.random.choice([self.plain.gm, *self.plain.players[1:]])
        action, args = something_to_do(self.random, seat, "t1")
        shown = seat.preview(action, **args)
        is_the_gms = seat is self.plain.gm
        if is_the_gms and (action in self.TELLS or shown.problems or shown.thread not in ("t1", "")):
            return
        if not is_the_gms:
            assert shown == self.twin_of(seat).preview(action, **args)
        self.plain.tables.dice, self.secret.tables.dice = Random(dice_seed).randint, Random(dice_seed).randint
        refusals = [refusal_of(one, action, args) for one in (seat, self.twin_of(seat))]
        assert str(refusals[0]) == str(refusals[1]), action
        self.skip_the_same_numbers()


# The starters have clocks of the whole table's, which everyone sees move.
@in_every_game("2d6 bands", own=FAMILIES)
def test_a_private_scene_leaves_no_trace(game, seed):
    twins = Twins(game, seed)
    for number in range(50):
        twins.play_in_the_open(number)
        twins.play_in_private()
        outsider = twins.random.choice(twins.plain.players[1:])
        assert all_that_is_seen(outsider, SECRET) == all_that_is_seen(twins.twin_of(outsider), SECRET)
    assert twins.secrets_kept > 10
    for seat in twins.plain.players[1:]:
        assert seat.log() == twins.twin_of(seat).log()
