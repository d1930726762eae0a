"""Forecasts: one fight played many times by a game's own rules, and if that is very many, on every core."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import cycle
from math import inf, sqrt

import msgspec
from msgspec import Struct, structs

from tableside.engine.encoding import json_decoder
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import MAX_ROUNDS, Ending
from tableside.forecasting.fights import FightSetup, forecaster_of
from tableside.forecasting.stories import Story
from tableside.forecasting.variables import Change
from tableside.forecasting.worker import Report, Sampler, Tally, WorkOrder, work
from tableside.games import registry

FIGHTS = 2_000
MAX_FIGHTS = 1_000_000
# Starting another process is worthwhile only for this many fights.
FIGHTS_PER_PROCESS = 500
QUICK_FIGHTS_PER_PROCESS = 20_000
# If this many fights have all been stopped, so would the rest be.
_ENOUGH_UNFINISHED = 20
_REPORT = json_decoder(Report)


class Forecast(Struct, kw_only=True):
    """How a fight tends to go. `margin` is the margin of error of `heroes_win`, at 95%."""

    fights: int
    heroes_win: float
    margin: float
    # The mean length of the fights that ended.
    rounds: float
    # Each hero's chance of being out of the fight at its end.
    pass_out: dict[str, float]
    # The share of the fights that were stopped because they did not end. They do not count as won.
    unfinished: float
    # The fighters' moves, spells, optional bonuses and reactions: those that the tactic used, and those it never did.
    used: list[str]
    unused: list[str]
    tactic: str
    seed: int
    # The number of the first fight with each ending, if the fights can be told as stories.
    examples: dict[Ending, int]


class Estimate(Struct):
    """The forecasts so far, one for each change, and the share of the work that has been done."""

    forecasts: list[Forecast]
    done: float


class Workers:
    """The processes that play one forecast. Any thread can `stop` them.

    They are plain subprocesses, because multiprocessing would import the caller's script again.
    """

    def __init__(self, count: int = 1) -> None:
        self._count, self._processes, self._is_stopped = count, list[subprocess.Popen[bytes]](), False

    def stop(self) -> None:
        """End the processes at once. Their reports then end too, without an error."""
        self._is_stopped = True
        for process in self._processes:
            process.kill()

    def reports(self, order: WorkOrder) -> Generator[Report, None, None]:
        """Start the processes, share out a work order, and yield its reports in the order of their batches.

        Closing the generator kills the processes. Raises `Refusal` if a change cannot be made, and `RuntimeError` if a
        process crashes.
        """
        with ExitStack() as stack:
            for _ in range(self._count):
                command = [sys.executable, "-P", "-m", "tableside.forecasting.worker"]
                process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
                stack.callback(process.kill)
                self._processes.append(process)
            try:
                for number, process in enumerate(self._processes):
                    assert process.stdin is not None
                    with process.stdin:
                        process.stdin.write(
                            msgspec.json.encode(structs.replace(order, worker=number, workers=self._count))
                        )
            except OSError:
                if not self._is_stopped:
                    raise
            yield from self._read()

    def _read(self) -> Iterator[Report]:
        """Yield a report from each process in turn, until one has no more or the workers are stopped.

        Raises `Refusal` if a report holds one, and `RuntimeError` if a process has crashed.
        """
        for process in cycle(self._processes):
            assert process.stdout is not None
            line = b"" if self._is_stopped else process.stdout.readline()
            if not line.endswith(b"\n"):
                if not self._is_stopped and process.wait():
                    raise RuntimeError("A forecast's worker stopped before it had finished.")
                return
            if (report := _REPORT.decode(line)).refusal:
                raise Refusal(report.refusal, "change")
            yield report


def estimates(
    fight: FightSetup,
    changes: Sequence[Change | None] = (None,),
    fights: int = FIGHTS,
    seed: int = 1,
    *,
    effort: float = inf,
    workers: Workers | None = None,
) -> Iterator[Estimate]:
    """Play a fight `fights` times with each of the `changes`, and yield a better estimate after each batch.

    It stops early once all the fights together have taken `effort` commands, or if none of the first ones ends. Neither
    depends on the machine, so the same `seed` gives the same last estimate. Without `workers`, it plays on this thread.
    Raises `Refusal` if `fights` is out of range, or if a change cannot be made.
    """
    if not 1 <= fights <= MAX_FIGHTS:
        raise Refusal(f"Play from 1 to {MAX_FIGHTS:,} fights.", "fights")
    order, totals = WorkOrder(fight=fight, changes=list(changes), seed=seed, fights=fights), [Tally() for _ in changes]
    forecaster = forecaster_of(registry.game(fight.game))
    tactic = f"{forecaster.tactic} A fight is stopped after {MAX_ROUNDS} {forecaster.round_name}s."
    with closing(workers.reports(order) if workers else work(order)) as reports:
        for report in reports:
            for total, tally in zip(totals, report.tallies, strict=True):
                total.add(tally)
            played = totals[0].fights
            is_hopeless = played >= _ENOUGH_UNFINISHED and all([*one.examples] == ["unfinished"] for one in totals)
            done = 1 if is_hopeless else min(1, max(played / fights, sum(one.effort for one in totals) / effort))
            yield Estimate([_forecast_of(total, tactic, seed) for total in totals], done)
            if done == 1:
                return


def forecast(
    fight: FightSetup,
    fights: int = FIGHTS,
    seed: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    cores: int | None = None,
) -> Forecast:
    """Play a fight `fights` times, and return how it tends to go. Raises `Refusal` if that number is out of range.

    It stops early if none of the first fights ends. The same `seed` gives the same result, and None picks one at
    random. A large forecast is shared among at most `cores` processes. `progress` is called with the numbers of fights
    played and wanted.
    """
    seed, count = secrets.randbelow(10**6) if seed is None else seed, 1
    if fights >= 2 * FIGHTS_PER_PROCESS and cores != 1:
        each = QUICK_FIGHTS_PER_PROCESS if Sampler(fight, None).quick_fight else FIGHTS_PER_PROCESS
        count = min(cores or os.cpu_count() or 1, fights // each)
    for estimate in estimates(fight, fights=fights, seed=seed, workers=Workers(count) if count > 1 else None):
        progress(estimate.forecasts[0].fights, fights)
    return estimate.forecasts[0]


def story(
    fight: FightSetup, change: Change | None, seed: int, number: int, workers: Workers | None = None
) -> Story | None:
    """Return one fight of a sample as a story, or None if the `workers` are stopped first. Raises `Refusal`."""
    order = WorkOrder(fight=fight, changes=[change], seed=seed, fights=1, story=number)
    with closing(workers.reports(order) if workers else work(order)) as reports:
        return next((report.story for report in reports), None)


def _forecast_of(tally: Tally, tactic: str, seed: int) -> Forecast:
    """Turn a tally of at least one fight into a forecast. If no fight ended, `rounds` is `MAX_ROUNDS`."""
    fights, wins, unfinished = tally.fights, tally.endings.get("won", 0), tally.endings.get("unfinished", 0)
    return Forecast(
        fights=fights,
        heroes_win=wins / fights,
        margin=_margin(wins, fights),
        rounds=tally.rounds / (fights - unfinished) if fights > unfinished else float(MAX_ROUNDS),
        pass_out={name: count / fights for name, count in tally.fallen.items()},
        unfinished=unfinished / fights,
        used=[name for name, is_used in tally.used.items() if is_used],
        unused=[name for name, is_used in tally.used.items() if not is_used],
        tactic=tactic,
        seed=seed,
        examples=dict(sorted(tally.examples.items(), key=lambda pair: pair[1])),
    )


def _margin(wins: int, fights: int) -> float:
    """Return the Agresti-Coull margin of error at 95%. Unlike the usual formula, it is not zero after a clean sweep."""
    share = (wins + 2) / (fights + 4)
    return 1.96 * sqrt(share * (1 - share) / (fights + 4))
