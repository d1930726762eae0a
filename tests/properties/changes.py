"""No command that reports a change leaves the table as it was, and none leaves an empty entry."""

import json
import re

from tableside.tables.commands.command import NO_CHANGE
from tests.properties.walk import OWN_GAMES

# What only tells the story, and claims no change.
TELLING = {
    "2d6": lambda action, args: action in ("no_roll", "rest") or args.get("maneuver") in ("Dash", "Use an item"),
    "fellowship": lambda action, args: action == "meet_death",
}
# A pack's move may do no more than say that all stays as it was.
TELLING |= dict.fromkeys(OWN_GAMES, lambda action, args: action in ("rest", "own_move"))
# A line in which a pack's move says that it found its work done, as with a clock that is already full.
ALREADY_SO = re.compile(r".+: still [−\d]+( of \d+)?\.|.+ still has .+")
RAN_OUT = re.compile(r".+ is (full|empty)\.")
GAIN_OR_LOSS = re.compile(r" (gains|loses) ")
ABOUT_THE_LOG = {"post", "edit_post", "hide_post", "react"}


def substance(t):
    row = t.stored()
    state, meta = json.loads(row.state), json.loads(row.desk)
    del state["world"]["last_id"]
    for bookkeeping in ("changes", "replays", "last_roll", "waits"):
        del meta[bookkeeping]
    return state, meta


def send_and_check_the_report(walk, game, seat, action, args):
    """Send a command, and check that what it reports has happened. Return its entry, or None if it is refused."""
    before, reader = substance(walk.table), seat.reader()
    entry = walk.send(seat, action, args)
    if entry is None or action in ABOUT_THE_LOG:
        return entry
    if entry.seq == reader.seq:
        # An anonymous command that finds its work done is not logged.
        assert reader.action(action).anonymous
        assert substance(walk.table) == before
        return entry
    told = [line.text for line in entry.lines]
    assert told, f"{action} {args} told nothing."
    if told == [NO_CHANGE]:
        assert substance(walk.table) == before
    elif action != "undo" and not any(line.roll for line in entry.lines) and substance(walk.table) == before:
        spelt_out = args | {one.name: one.value for one in reader.preview(action, dict(args)).fields if one.value}
        only_tells = game in TELLING and TELLING[game](action, spelt_out)
        only_tells |= action == "own_move" and len(told) > 1 and all(map(ALREADY_SO.fullmatch, told[1:]))
        # A counter's own effects can put it back where it was, as when experience fills and is spent.
        only_tells |= any(map(RAN_OUT.fullmatch, told))
        # Armor can stop all of some harm. The story must then say so, and report no loss or gain.
        is_absorbed = action == "harm" and told[-1].endswith(" is unharmed.")
        only_tells |= is_absorbed and not any(map(GAIN_OR_LOSS.search, told))
        assert only_tells, f"{action} {args} changed nothing: {told}"
    return entry
