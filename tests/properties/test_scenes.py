"""Random play with the party split, in every game."""

from collections import Counter
from random import Random

from tableside.engine.encoding import to_plain
from tableside.engine.private_text import reveal
from tests.properties.storing import assert_same_contents, check_backup, contents
from tests.properties.walk import in_every_game, set_table, something_to_do
from tests.support.pictures import add_picture
from tests.support.random_play import Filler, refusal_of, steps_until, without_question_ids

THREAD_ACTIONS = ["open_thread", "open_thread", "move_cast", "move_cast", "join_scenes", "close_thread", "open_to_all"]


def scenes_of(t):
    """Each scene's own fields, as plain data. Private text is filled in, so that sharing it changes no scene."""
    world, scenes = t.world, {}
    for id in world.scene_ids():
        with world.in_scene(id):
            scenes[id] = reveal(
                to_plain({name: getattr(world, name) for name in world.scene_fields}), world.private_text
            )
    return scenes


def check_that_it_holds_together(t):
    """Check the scenes against what each seat sees, and return the GM's overview."""
    state, gm = t.opened().state, t.gm.reader()
    view = gm.overview()
    ids = [one.id for one in state.world.everyone()]
    assert len(set(ids)) == len(ids)
    going_on = [one for one in gm.threads() if one.kind == "scene" and not one.closed]
    assert [one.id for one in going_on] == state.world.scene_ids()
    assert not all(one.private for one in going_on)
    for scene in scenes_of(t).values():
        assert set((scene.get("turns") or {}).get("order", ())) <= {one["id"] for one in scene["characters"]}
    for player in t.players:
        reader = player.reader()
        seen, threads = reader.overview(), reader.threads()
        assert {one.id for one in view.waiting if player.id in one.seats} <= {one.id for one in seen.waiting}
        assert {one.thread for one in [*seen.waiting, *seen.questions]} <= {one.id for one in threads}
    return view


@in_every_game("bands")
def test_scenes_are_split_crossed_joined_and_undone_and_hold_together(game, seed, tmp_path):
    t, random, taken = set_table(game, seed), Random(seed), Counter()
    for number in steps_until(100, lambda: taken["open_thread"] and taken.total() > 30):
        seat = random.choice([t.gm, t.gm, *t.players])
        thread = random.choice([one.id for one in seat.reader().threads() if not one.closed])
        if number % 6 == 0:
            seat, action = t.gm, random.choice(THREAD_ACTIONS) if number else "open_thread"
            start = {"title": f"Place {number}", "kind": "scene"} if action == "open_thread" else {}
            args = Filler(random).fill(seat, action, start)[0]
        else:
            action, args = something_to_do(random, seat, thread)
        before, scenes, shown = t.stored(), scenes_of(t), seat.preview(action, **args)
        packs = t.opened().meta.packs
        if refusal := refusal_of(seat, action, args):
            assert shown.problems or refusal.rule in ("Carrying", "Limits"), f"{action}: {refusal} was not foreseen."
            continue
        taken[action] += 1
        undo = check_that_it_holds_together(t).undo
        told_in = {entry.thread for entry in t.gm.log(before.seq)}
        for id, scene in scenes_of(t).items():
            # Heroes' sheets aside, which the group's own business reaches. Setting the Storyteller's Fate points in the
            # open also forgets what was spent in private, since everyone has then been told the number.
            shared = dict.fromkeys(["characters", *["fate_unseen"] * (action == "storyteller_fate")])
            if id not in told_in and action not in ("undo", "remove_seat"):
                assert scene | shared == scenes[id] | shared, action
        if undo and undo.args["seq"] == before.seq + 1 and random.random() < 0.25:
            t.gm.send("undo", undo.args)
            # Sheets stay fitted to the content, which undo leaves.
            if t.opened().meta.packs == packs:
                assert without_question_ids(t.stored().state) == without_question_ids(before.state), action
            check_that_it_holds_together(t)
    add_picture(t.gm, "A map")
    check_backup(t, tmp_path)
    seen = [[one for one in seat.log() if not one.quiet] for seat in [t.gm, *t.players]]
    threads = [seat.view().threads for seat in [t.gm, *t.players]]
    stored = contents(t.tables, t.id)
    t.move_house(on_arrival=lambda: assert_same_contents(contents(t.tables, t.id), stored))
    assert [[one for one in seat.log() if not one.quiet] for seat in [t.gm, *t.players]] == seen
    assert [seat.view().threads for seat in [t.gm, *t.players]] == threads
