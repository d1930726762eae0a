"""A forecast's worker, beside the same fights sent as commands to a table in memory: python -m benchmarks.forecast"""

import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from random import Random

import msgspec

from tableside.forecasting.worker import BATCH_SIZE, WorkOrder
from tests.support.custom import OwnGame
from tests.support.homebrew import add_patterns
from tests.support.replay import commands_of, replay
from tests.support.table import GameTable, in_memory

FIGHTS, ROUNDS, SEED = 100, 3, 1
# Memory is read after this many fights, which is the most that a page asks for.
MOST_FIGHTS = 2_000


def built_in(game, heroes, enemies):
    t = GameTable(in_memory(Random(1).randint), game)
    for name in heroes:
        t.join(name).send("take_ready", {"ready": name})
    if game == "moonlands":
        t.gm.send("scene", {"title": "A duel", "map": "The duelling ring"})
    else:
        add_patterns(t)
    for enemy in enemies:
        t.gm.send("add_enemy", {"enemy": enemy})
    return t


def custom(name, **enemy):
    t = OwnGame(name, in_memory(Random(1).randint))
    t.gm.send("add_enemy", enemy)
    return t


MOONLANDS_FOES = ["Core zealot", "Stone sentinel", "Feral nightmare", "Cliff archer"]
TABLES = {
    "Moonlands": partial(built_in, "moonlands", ["Kessa", "Orrin", "Maren"], MOONLANDS_FOES),
    "2D6 with homebrew": partial(built_in, "2d6", ["Brannoch", "Wren", "Odile"], ["Wolf"] * 4),
    "Wick": partial(custom, "wick", enemy="The Overman"),
    "Greywood": partial(custom, "greywood"),
    "Roll-under": partial(custom, "roll_under"),
    "Fate dice": partial(custom, "fate_dice"),
}


def in_a_worker(fight, fights):
    """Return a worker's processor seconds for each fight after its first batch, and its peak memory in MB."""
    order = WorkOrder(fight=fight, changes=[None], seed=SEED, fights=10**6)
    command = [sys.executable, "-m", "tableside.forecasting.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdin.write(msgspec.json.encode(order))
        worker.stdin.close()
        seconds = []
        for _ in range(1 + fights // BATCH_SIZE):
            assert b'"endings"' in worker.stdout.readline()
            seconds.append(int(Path(f"/proc/{worker.pid}/schedstat").read_text().split()[0]) / 1e9)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) / 1024
        worker.kill()
    return (seconds[-1] - seconds[0]) / fights, peak


def at_a_table(new_table, played):
    """Return the processor seconds for each fight. Making the table and choosing the commands are not counted."""
    seconds = 0
    for number, (result, commands) in played.items():
        t = new_table()
        start = time.process_time()
        replay(t, commands, SEED, number)
        seconds += time.process_time() - start
        assert {hero.name: t.world.has_fallen(hero) for hero in t.world.heroes()} == result.fallen
    return seconds / len(played)


def compare(name, new_table):
    """The two take turns, and the best round of each counts."""
    fight = new_table().gm.reader().fight()
    played = {number: commands_of(fight, SEED, number) for number in range(BATCH_SIZE, BATCH_SIZE + FIGHTS)}
    rounds = [(in_a_worker(fight, FIGHTS)[0], at_a_table(new_table, played)) for _ in range(ROUNDS)]
    worker, table = map(min, zip(*rounds, strict=True))
    print(
        f"{name}: {sum(len(commands) for _, commands in played.values()) / FIGHTS:.0f} commands a fight. "
        f"A worker plays {1 / worker:.0f} fights a second and a table {1 / table:.1f}: {table / worker:.1f} times. "
        f"The worker's peak memory is {in_a_worker(fight, MOST_FIGHTS)[1]:.0f} MB.",
        flush=True,
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        compare(name, TABLES[name])
