"""Everyday work beside an earlier commit, in the server's processor time: python benchmarks/against_release.py [COMMIT]

It measures HEAD, without any uncommitted changes. Both sides are unpacked from git in the same way, because the same
code measured about 3% slower from the checkout. They take turns request by request, so both meet the same machine.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import PLAY, RELEASE, Seat, client, long_campaign, seconds_of, source_of, tableside, tidy_up
from traits import TRAITS


def example_table(http, game, with_traits):
    """Return the jobs to time at a game's example table, by name, and what to do after each command."""
    gm = Seat.found(http, game)
    player = gm.company(http, 2)[1]
    if with_traits:
        gm.do(http, "add_pack", {"text": f'game = "{game}"\nname = "Ten"\n{TRAITS}'})
        for sheet in http.get(gm.path, headers=gm.bearer).json()["sheets"]:
            for number in range(10) if sheet["player"] and not sheet["follows"] else ():
                gm.do(http, "grant", {"character": sheet["id"], "trait": f"T{number}"})
    player.read_to_the_end(http)

    return {
        "the GM's view": lambda: http.get(gm.path, headers=gm.bearer).raise_for_status(),
        "a player's page": lambda: http.get(f"/t/{gm.table}", headers=player.cookie).raise_for_status(),
        "a post": lambda: gm.do(http, "post", {"text": "Ask [[Old Marta]] about *that*."}),
        "a command": lambda: gm.do(http, *PLAY[game]),
    }, lambda: tidy_up(gm, http)


def large_tables(http, export):
    """Return the jobs to time at a table with 270 more enemies and at one with a long log, by name."""
    crowded, old = Seat.found(http, "2d6"), Seat.imported(http, export)
    for _ in range(9):
        crowded.do(http, "add_enemy", {"count": 30})
    return {
        "the GM's view of a crowd": lambda: http.get(crowded.path, headers=crowded.bearer).raise_for_status(),
        "a transcript of 5,000 entries": lambda: http.get(
            f"/t/{old.table}/story?format=markdown", headers=old.cookie
        ).raise_for_status(),
        "their export": lambda: http.get(f"/t/{old.table}/export", headers=old.cookie).raise_for_status(),
        "their import": lambda: Seat.imported(http, export),
    }


def compare(label, pids, sides, times, tidy=None):
    for name in sides[0]:
        seconds = [[], []]
        for turn in range(times):
            # Each side goes first in every other turn.
            for side in (turn % 2, 1 - turn % 2):
                seconds[side].append(seconds_of(pids[side], sides[side][name]))
                if tidy and name == "a command":
                    tidy[side]()
        ours, theirs = (statistics.median(side) * 1000 for side in seconds)
        print(f"{label}{name}: {ours:.1f} ms, before {theirs:.1f} ms: {ours / theirs:.2f} times", flush=True)


def main(folder, commit):
    (folder / "new").mkdir()
    (folder / "old").mkdir()
    with (
        tableside(folder / "new.db", source_of("HEAD", folder / "new")) as (port, pid),
        tableside(folder / "old.db", source_of(commit, folder / "old")) as (old_port, old_pid),
        client(port) as new,
        client(old_port) as old,
    ):
        for with_traits in (False, True):
            for game in PLAY:
                sides, tidy = zip(*(example_table(http, game, with_traits) for http in (new, old)), strict=True)
                compare(f"{game}{' with traits' if with_traits else ''}, ", (pid, old_pid), sides, 150, tidy)
        export = long_campaign(old, 5000)
        compare("", (pid, old_pid), [large_tables(http, export) for http in (new, old)], 8)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if sys.argv[1:] else RELEASE)
