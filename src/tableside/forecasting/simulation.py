"""Forecasts: one fight played many times by a game's own rules, and if that is very many, on every core."""

import os
import secrets
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import sqrt

import msgspec
from msgspec import Struct

from tableside.engine.errors import Refusal
from tableside.forecasting import worker
from tableside.forecasting.fights import FightSetup, Tally, WorkOrder, forecaster_of
from tableside.games import registry

FIGHTS = 2_000
MAX_FIGHTS = 1_000_000
# Fights are seeded in batches of this size, so that a seed gives the same result on any number of cores.
BATCH_SIZE = 250
# Starting another process is worthwhile only for this many fights.
FIGHTS_PER_PROCESS = 20_000


class Forecast(Struct, kw_only=True):
    """How a fight tends to go. `margin` is the margin of error of `heroes_win`, at 95%; `rounds` is their mean."""

    fights: int
    heroes_win: float
    margin: float
    rounds: float
    pass_out: dict[str, float]
    tactic: str
    seed: int


def forecast(
    fight: FightSetup,
    fights: int = FIGHTS,
    seed: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    cores: int | None = None,
    seconds: float | None = None,
) -> Forecast:
    """Play a fight `fights` times, and return how it tends to go. Raises `Refusal` if that number is out of range.

    The same `seed` gives the same result. A large forecast is shared among at most `cores` processes. `progress` is
    called with the numbers of fights played and wanted.

    With `seconds`, it stops early and reports on those that were played. That is for a server, so it always uses
    another process, and leaves this one's GIL alone.
    """
    if not 1 <= fights <= MAX_FIGHTS:
        raise Refusal(f"Play from 1 to {MAX_FIGHTS:,} fights.", "fights")
    seed = secrets.randbelow(10**6) if seed is None else seed
    batches = [(at, min(BATCH_SIZE, fights - at)) for at in range(0, fights, BATCH_SIZE)]
    workers = min(cores or os.cpu_count() or 1, max(1, fights // FIGHTS_PER_PROCESS))
    play = _in_a_process if workers > 1 or seconds else worker.play
    total, fallen, lock = Tally(), Counter[str](), threading.Lock()

    def gather(number: int) -> None:
        for tally in play(WorkOrder(fight, seed, batches[number::workers], seconds)):
            with lock:
                total.fights, total.wins = total.fights + tally.fights, total.wins + tally.wins
                total.rounds += tally.rounds
                fallen.update(tally.fallen)
                progress(total.fights, fights)

    with ThreadPoolExecutor(workers) as pool:
        # On this thread if it can be, so that Ctrl-C stops it.
        list((pool.map if workers > 1 else map)(gather, range(workers)))
    return Forecast(
        fights=total.fights,
        heroes_win=total.wins / total.fights,
        margin=_margin(total.wins, total.fights),
        rounds=total.rounds / total.fights,
        pass_out={name: count / total.fights for name, count in fallen.items()},
        tactic=forecaster_of(registry.game(fight.game)).tactic,
        seed=seed,
    )


def _margin(wins: int, fights: int) -> float:
    """Return the Agresti-Coull margin of error at 95%. Unlike the usual formula, it is not zero after a clean sweep."""
    share = (wins + 2) / (fights + 4)
    return 1.96 * sqrt(share * (1 - share) / (fights + 4))


def _in_a_process(order: WorkOrder) -> Iterator[Tally]:
    """Play a work order in a subprocess, and yield its tallies.

    multiprocessing would import the caller's script again.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "tableside.forecasting.worker"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        with process.stdin:
            process.stdin.write(msgspec.json.encode(order))
        for line in process.stdout:
            yield msgspec.json.decode(line, type=Tally)
    if process.returncode:
        raise RuntimeError("A forecast's worker stopped before it had finished.")
