"""Rolling, the forecast and the command's start, each beside its peer: python -m benchmarks.rolling"""

import random
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path

import d20

from tableside import dice
from tableside.forecasting import simulation
from tableside.forecasting.fights import fight_in_file
from tests.support.replay import real_fights

# Ours, and the same in the d20 package's dialect.
EXPRESSIONS = [("2d6+1", "2d6+1"), ("3d6kh2+1", "3d6kh2+1"), ("4d6kh3", "4d6kh3"), ("1d8!", "1d8e8")]
FIGHT = """game = "2d6"
heroes = [{ name = "Hero", strength = 2, grit = 1, damage = "d8", armor = 1, count = 4 }]
enemies = [{ name = "Orc", strength = 1, agility = 1, damage = "d6", armor = 2, count = 4 }]
"""
WITH_FATE = """game = "2d6"
heroes = [{ name = "Brannoch", use = "Brannoch", fate = 2, count = 2 }, { name = "Wren", use = "Wren", count = 2 }]
enemies = [{ name = "Captain", use = "Sellsword captain", count = 2 }, { name = "Ogre", use = "Ogre", count = 2 }]
"""


def best(work, times):
    return min(timeit.repeat(work, number=times, repeat=5)) / times


def rolling():
    """Both sides use the `random` module's generator, and both give the text of the result."""
    roller = d20.Roller()
    for ours, theirs in EXPRESSIONS:
        for is_cached in (False, True):

            def roll_ours(text=ours, is_cached=is_cached):
                if not is_cached:
                    dice.parse.cache_clear()
                    dice.reading.reading.cache_clear()
                return dice.roll(text, random.randint).rolls[0].working

            def roll_theirs(text=theirs, is_cached=is_cached):
                if not is_cached:
                    roller._parse_cache.clear()
                return str(roller.roll(text))

            mine, peer = best(roll_ours, 1000), best(roll_theirs, 1000)
            name = f"{ours}, {'cached' if is_cached else 'uncached'}"
            print(f"{name:20} {mine * 1e6:6.1f} µs, d20 {peer * 1e6:6.1f} µs: {peer / mine:.1f} times as fast")


def plain_fight(roll=random.randint):
    """That one fight, with nothing that it does not need. A fighter is Strength, Avoid, die, Armor, limit, Wounds."""
    sides = [[[2, 7, 8, 1, 3, 0] for _ in range(4)], [[1, 8, 6, 2, 2, 0] for _ in range(4)]]
    while True:
        for side in (0, 1):
            for attacker in sides[side]:
                target = sides[1 - side][0]
                natural = roll(1, 6) + roll(1, 6)
                if natural == 2:
                    attacker[2] = 3
                elif natural + attacker[0] > target[1]:
                    damage = face = roll(1, attacker[2])
                    while face == attacker[2]:
                        damage += (face := roll(1, attacker[2]))
                    target[5] += (damage - target[3] >= 4) + (damage - target[3] >= 8)
                    if target[5] > target[4]:
                        del sides[1 - side][0]
                        if not sides[1 - side]:
                            return side == 0


def forecast(fights=3000):
    """Each forecast starts with empty tables of outcomes. The two take turns, on one core, and the best of five counts."""
    for name, text in (("four against four", FIGHT), ("the same with Fate and sundering", WITH_FATE)):
        fight = fight_in_file(text, "fight")
        jobs = (lambda: [plain_fight() for _ in range(fights)], partial(simulation.forecast, fight, fights, cores=1))
        rounds = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(5)]
        plain, ours = (fights / min(seconds) for seconds in zip(*rounds, strict=True))
        print(
            f"forecast, {name}: {ours:,.0f} fights a second, plain loop {plain:,.0f}: {ours / plain:.2f} times as fast"
        )
        found, real = simulation.forecast(fight, fights, seed=1), real_fights(fight, 5_000)
        wins = sum(one.ending == "won" for one in real) / len(real)
        print(f"  the heroes win {found.heroes_win:.3f} ± {found.margin:.3f}, and by the real steps {wins:.3f}")


def starting():
    def run(*command):
        return best(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 5)

    ours, bare = run(Path(sys.executable).with_name("tableside"), "roll", "2d6"), run(sys.executable, "-c", "pass")
    print(f"tableside roll 2d6: {ours * 1000:.0f} ms, python -c pass {bare * 1000:.0f} ms: {ours / bare:.1f} times")


if __name__ == "__main__":
    rolling()
    forecast()
    starting()
