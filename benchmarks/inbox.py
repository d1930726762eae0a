"""The inbox for 20 tables, beside one table's page: python benchmarks/inbox.py

It needs Linux, and takes about half a minute. One server holds every table, and the two sides take turns. A cost is the
median of the server's processor time for one request.
"""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import PAGE, PLAY, Seat, client, seconds_of, tableside

TABLES, ROUNDS = 20, 40
# How many of the tables have a new post before each look at the inbox.
CHANGED = (0, 1, 5, TABLES)


def make_table(http, game):
    """Return the GM and a player of an example that has a page of story. It waits on the player, and mentions them."""
    gm = Seat.found(http, game)
    player = gm.company(http, 2)[1]
    name = http.get(gm.path, headers=player.bearer).json()["seat"]["name"]
    gm.do(http, "pace", {"kind": "days", "length": 2})
    for number in range(20):
        gm.do(http, "post", {"text": f"The road goes on, mile {number}."})
        gm.do(http, *PLAY[game])
    gm.do(http, "post", {"text": f"@{name}, is Friday good?", "thread": "Table talk"})
    gm.do(http, "post", {"text": "What do you do?", "awaits": [player.id]})
    return gm, player


def list_of_tables(http, players):
    """Return the cookie of a browser that has opened each player's link."""
    for player in players:
        http.post(f"/t/{player.table}/enter", json={"key": player.token}, headers=PAGE).raise_for_status()
    cookie = {"Cookie": f"tables={http.cookies['tables']}"}
    http.cookies.clear()
    return cookie


def main():
    costs = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder, tableside(Path(folder) / "db") as (port, pid), client(port) as http:
        tables = [make_table(http, list(PLAY)[number % len(PLAY)]) for number in range(TABLES)]
        cookie = list_of_tables(http, [player for _, player in tables])
        # The pages are those of other tables, one for each game, so that neither side does work for the other.
        others = [make_table(http, game) for game in PLAY]

        def inbox(changed, number):
            for gm, _ in (tables * 2)[number % TABLES :][:changed]:
                gm.do(http, "post", {"text": "It rains."})
            shown = []
            seconds = seconds_of(pid, lambda: shown.append(http.get("/", headers=cookie).raise_for_status().text))
            for words in ("Waiting on you", "mentioned you"):
                assert shown[0].count(words) == TABLES, (words, shown[0].count(words))
            return seconds

        def page(changed, number):
            gm, player = others[number % len(others)]
            if changed:
                gm.do(http, "post", {"text": "It rains."})
            player_page = f"/t/{player.table}"
            player.read_to_the_end(http)
            seconds = seconds_of(pid, lambda: http.get(player_page, headers=player.cookie).raise_for_status())
            http.cookies.clear()
            return seconds

        for number in range(ROUNDS):
            for changed in CHANGED:
                for side in (inbox, page) if number % 2 else (page, inbox):
                    costs[changed][side].append(side(changed, number))
    print("| Tables that have changed | The front page, with its inbox | One table's page | Ratio |\n|---|---|---|---|")
    for changed, sides in costs.items():
        many, one = (1000 * statistics.median(sides[side]) for side in (inbox, page))
        print(f"| {changed} of {TABLES} | {many:.1f} ms | {one:.1f} ms | {many / one:.2f} |")


if __name__ == "__main__":
    main()
