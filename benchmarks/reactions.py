"""What ten reactions add to a roll, in the server's processor time: python benchmarks/reactions.py"""

import statistics
import tempfile
from functools import partial

from harness import PLAY, Seat, client, seconds_of, tableside

REACTIONS = [
    *(f'on = "rolled", offer = "Push {n}", cost = {{ Hold = 1 }}, add = {n}' for n in (1, 2, 3)),
    'on = "rolled", offer = "Dig deep", uses = { per = "scene" }, add = "@Hold"',
    'on = "rolled", offer = "Gamble", cost = { Hold = 1 }, add = "1d4"',
    'on = "rolled", offer = "Again", cost = { Hold = 2 }, reroll = true',
    'on = "rolled", offer = "Last hope", needs = "@Hold = 0", reroll = true',
    *(f'on = "harm", offer = "Shield {n}", cost = {{ Hold = 1 }}, add = -{n}' for n in (1, 2, 3)),
]
PACK = '\n[[counters]]\nname = "Hold"\nmost = 3\nstart = 3\nheroes = true\n' + "".join(
    f'[[traits]]\nname = "R{at}"\nevents = [{{ {reaction} }}]\n' for at, reaction in enumerate(REACTIONS)
)


def compare(http, pid, game, times=400):
    """Two example tables with the same pack. At one, every hero has been given all of its reactions."""
    _, full = tables = [Seat.found(http, game) for _ in range(2)]
    for gm in tables:
        gm.do(http, "add_pack", {"text": f'game = "{game}"\nname = "Ten"{PACK}'})
    for sheet in http.get(full.path, headers=full.bearer).json()["sheets"]:
        for number in range(len(REACTIONS)) if sheet["player"] and not sheet["follows"] else ():
            full.do(http, "grant", {"character": sheet["id"], "trait": f"R{number}"})
    seconds = [[], []]
    for turn in range(times):
        # Each side goes first in every other turn.
        for side in (turn % 2, 1 - turn % 2):
            gm = tables[side]
            seconds[side].append(seconds_of(pid, partial(gm.do, http, *PLAY[game])))
            for question in http.get(gm.path, headers=gm.bearer).json()["questions"]:
                gm.send(http, "cancel", {"open": question["id"]})
    none, ten = (statistics.mean(side) * 1000 for side in seconds)
    print(f"{game}: {none:.1f} ms, {ten:.1f} ms with ten reactions on each hero: {ten / none:.2f} times", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tableside(f"{scratch}/t.db") as (port, pid), client(port) as http:
        for game in PLAY:
            compare(http, pid, game)
