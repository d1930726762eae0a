"""The summary after 3,000 unread entries, beside one table page: python benchmarks/catch_up.py

It needs Linux, and takes about a minute. The requests take turns on one server, and each follows a command. A cost is
the median of the server's processor time for one request.
"""

import statistics
import tempfile
from pathlib import Path

from harness import PLAY, Seat, client, seconds_of, tableside

UNREAD, SCENES, ROUNDS = 3_000, 30, 60
PROSE = "The rain keeps on, and *nobody* says a word about the ledger. " * 4


def play_without(http, gm, other, name):
    """Add 3,000 entries: half rolls and half posts, in 30 scenes that each bring two people and two mentions."""
    for scene in range(SCENES):
        gm.do(http, "add_enemy", {"enemy": "", "name": f"Guard {scene}x"})
        for number in range(UNREAD // SCENES - 2):
            if number % 2:
                gm.do(http, *PLAY["2d6"])
            elif number % 4:
                other.do(http, "post", {"text": f"@{name} {PROSE}" if number % 60 == 2 else PROSE})
            else:
                gm.do(http, "post", {"text": PROSE, "voice": f"Villager {scene}x"})
        gm.do(http, "scene", {"title": f"Scene {scene}", "summary": PROSE[:60], "leave": [f"Guard {scene}x"]})


def main():
    with tempfile.TemporaryDirectory() as folder, tableside(Path(folder) / "db") as (port, pid), client(port) as http:
        gm = Seat.found(http, "2d6")
        _, away, present, *_ = gm.company(http, 3)
        page, view = f"/t/{gm.table}", http.get(gm.path, headers=away.bearer).json()
        gm.do(http, "story_so_far", {"text": PROSE})
        away.read_to_the_end(http)
        play_without(http, gm, present, view["seat"]["name"])
        address = f"{gm.path}/catch-up?after={view['seq']}"
        summary = http.get(address, headers=away.bearer).json()
        assert [len(summary[part]) for part in ("scenes", "people", "mentions")] == [SCENES + 1, 2 * SCENES, 50]
        assert "While you were away" in http.get(page, headers=away.cookie).text
        requests = {
            "The table page of a player who has read everything": (page, present.cookie),
            "The summary": (address, away.bearer),
            "The returning player's table page, with the summary and the first unread posts": (page, away.cookie),
        }
        costs = {name: [] for name in requests}
        for number in range(ROUNDS):
            for name, (path, headers) in list(requests.items())[:: 1 if number % 2 else -1]:
                gm.do(http, *PLAY["2d6"])
                present.read_to_the_end(http)
                costs[name].append(seconds_of(pid, lambda: http.get(path, headers=headers).raise_for_status()))  # noqa: B023
    medians = {name: 1000 * statistics.median(some) for name, some in costs.items()}
    print("| Request | Cost | Ratio |\n|---|---|---|")
    for name, cost in medians.items():
        print(f"| {name} | {cost:.1f} ms | {cost / next(iter(medians.values())):.2f} |")


if __name__ == "__main__":
    main()
