"""What ten traits on each hero add to a command and to a view: python benchmarks/traits.py"""

import tempfile
from functools import partial

from growth import medians
from harness import PLAY, Seat, client, tableside, tidy_up

TRAITS = """
counters = [{ name = "Hold", most = 3, start = 3 }, { name = "Lessons" }]
moves = [{ name = "Stare", results = [{ at_least = 7, text = "Hold.", you = { change = { Hold = 1 } } }, { text = "No." }] }]
traits = [
    { name = "T0", text = "Always.", bonuses = [{ on = "any", add = 1 }] },
    { name = "T1", text = "At times.", bonuses = [{ on = "any", add = 1, when = "in darkness" }] },
    { name = "T2", text = "Paid for.", bonuses = [{ on = "any", add = "@Hold", when = "foreseen", cost = { Hold = 1 } }] },
    { name = "T3", text = "Checked.", bonuses = [{ on = "any", add = -1, needs = "@Hold >= 3" }] },
    { name = "T4", text = "Once.", bonuses = [{ on = "any", advantage = true, when = "deep", uses = { per = "scene" } }] },
    { name = "T5", text = "A die.", bonuses = [{ on = "damage", add = "1d4" }] },
    { name = "T6", text = "Armor.", bonuses = [{ on = "Armor", add = 1 }] },
    { name = "T7", text = "A move.", counters = "Hold", moves = "Stare" },
    { name = "T8", text = "A result.", results = [{ on = "any", at_least = 12, text = "Cheers." }] },
    { name = "T9", text = "An event.", counters = "Lessons", events = [{ on = "miss", you = { change = { Lessons = 1 } } }] },
]
"""


def compare(http, game):
    """Two example tables with the same pack. At one, every hero has been given all of its traits."""
    bare, full = tables = [Seat.found(http, game) for _ in range(2)]
    for gm in tables:
        gm.do(http, "add_pack", {"text": f'game = "{game}"\nname = "Ten"\n{TRAITS}'})
    for sheet in http.get(full.path, headers=full.bearer).json()["sheets"]:
        for number in range(10) if sheet["player"] and not sheet["follows"] else ():
            full.do(http, "grant", {"character": sheet["id"], "trait": f"T{number}"})
    players = {gm: gm.company(http, 2)[1] for gm in tables}

    jobs = {
        "a command": lambda gm: gm.do(http, *PLAY[game]),
        "the GM's view": lambda gm: http.get(gm.path, headers=gm.bearer).raise_for_status(),
        "a player's view": lambda gm: http.get(gm.path, headers=players[gm].bearer).raise_for_status(),
        "a player's page": lambda gm: http.get(f"/t/{gm.table}", headers=players[gm].cookie).raise_for_status(),
    }
    for name, work in jobs.items():
        for gm, player in players.items():
            tidy_up(gm, http)
            player.read_to_the_end(http)
        none, ten = medians([partial(work, bare), partial(work, full)], 300)
        print(f"{game}, {name}: {none:.1f} ms, {ten:.1f} ms with ten traits on each hero: {ten / none:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tableside(f"{scratch}/t.db") as (port, _), client(port) as http:
        for game in PLAY:
            compare(http, game)
