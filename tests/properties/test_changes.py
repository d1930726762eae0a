"""No command that reports a change leaves the table as it was, and none leaves an empty entry."""

import json

from tableside.tables.commands import NO_CHANGE
from tests.properties.walk import OWN_GAMES, Walk, in_every_game

# What only tells the story, and claims no change.
TELLING = {
    "2d6": lambda action, args: action in ("no_roll", "rest") or args.get("maneuver") in ("Dash", "Use an item"),
    "fellowship": lambda action, args: action == "meet_death",
}
# A pack's move may do no more than say that all stays as it was.
TELLING |= dict.fromkeys(OWN_GAMES, lambda action, args: action in ("rest", "own_move"))
ABOUT_THE_LOG = {"post", "edit_post", "hide_post", "react"}


def substance(t):
    row = t.stored()
    state, desk = json.loads(row.state), json.loads(row.desk)
    del state["world"]["last_id"]
    for bookkeeping in ("changes", "replays", "last_roll", "waits"):
        del desk[bookkeeping]
    return state, desk


@in_every_game("2d6 die_sizes")
def test_what_is_reported_has_happened(game, seed):
    walk, only_tells = (
        Walk(game, seed),
        TELLING.get(game, lambda action, args: False),
    )
    for seat, action, args in walk:
        # The second time, most find their work done.
        for _ in range(2):
            before = substance(walk.table)
            spelt_out = args | {one.name: one.value for one in seat.preview(action, **args).fields if one.value}
            entry = walk.send(seat, action, args)
            if entry is None or action in ABOUT_THE_LOG:
                break
            told = [line.text for line in entry.lines]
            assert told, f"{action} {args} told nothing."
            if told == [NO_CHANGE]:
                assert substance(walk.table) == before
            elif substance(walk.table) == before and not any(line.roll for line in entry.lines):
                assert only_tells(action, spelt_out) or action == "undo", f"{action} {args} changed nothing: {told}"
            if action in ("answer", "reroll"):
                break
