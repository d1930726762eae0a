"""Playing one share of a forecast. As a process, it reads a `WorkOrder` from stdin and writes one `Report` per line."""

import gc
import os
import sys
from collections.abc import Generator
from random import Random

import msgspec
from msgspec import Struct

from tableside.engine.encoding import to_json
from tableside.engine.errors import Refusal
from tableside.engine.forecasts import Ending, FightResult
from tableside.forecasting.fights import FightSetup, forecaster_of
from tableside.forecasting.playing import Fights
from tableside.forecasting.stories import Story, story_of
from tableside.forecasting.variables import Change, changed

# Fights are played and reported in batches. The fast path seeds a whole batch at once, so its size must never change.
BATCH_SIZE = 5
QUICK_BATCH_SIZE = 250


class WorkOrder(Struct, kw_only=True):
    """One worker's share of a forecast, which is every `workers`th batch from number `worker` on.

    The fight is played once for each of `changes`, where None leaves it as it is.
    """

    fight: FightSetup
    changes: list[Change | None]
    seed: int
    fights: int
    worker: int = 0
    workers: int = 1
    # If this is set, only the fight with this number is played, and is told as a story.
    story: int | None = None


class Tally(Struct, kw_only=True):
    """The sums over some fights."""

    endings: dict[Ending, int] = {}
    # The rounds of the fights that ended, and how many of all the fights each hero fell in.
    rounds: int = 0
    fallen: dict[str, int] = {}
    effort: float = 0
    # The name of each thing that the fighters could have used, and whether they ever did.
    used: dict[str, bool] = {}
    # The number of the first fight with each ending. The fast path has none, since its fights cannot be told.
    examples: dict[Ending, int] = {}

    @property
    def fights(self) -> int:
        """How many fights it covers."""
        return sum(self.endings.values())

    def count(self, fight: FightResult) -> None:
        """Add one fight."""
        self.endings[fight.ending] = self.endings.get(fight.ending, 0) + 1
        self.rounds += 0 if fight.ending == "unfinished" else fight.rounds
        self.effort += fight.effort
        for name, has_fallen in fight.fallen.items():
            self.fallen[name] = self.fallen.get(name, 0) + has_fallen

    def add(self, later: "Tally") -> None:
        """Add the sums over some later fights. `used` and `fallen` keep only the names that the later tally has."""
        self.used = {name: is_used or self.used.get(name, False) for name, is_used in later.used.items()}
        self.endings = self.endings | {name: self.endings.get(name, 0) + more for name, more in later.endings.items()}
        self.fallen = {name: self.fallen.get(name, 0) + more for name, more in later.fallen.items()}
        self.rounds, self.effort = self.rounds + later.rounds, self.effort + later.effort
        self.examples = later.examples | self.examples


class Report(Struct, kw_only=True):
    """What a worker sends back: one batch's tally for each change, or a story, or the reason why it cannot play."""

    tallies: list[Tally] = []
    story: Story | None = None
    refusal: str = ""


class Sampler:
    """Plays batches of one fight, with one change or none. Raises `Refusal` if the change cannot be made."""

    def __init__(self, fight: FightSetup, change: Change | None) -> None:
        context = changed(fight.context(), change)
        tactic = forecaster_of(context.game)(context)
        self.fights = Fights(context, tactic)
        self.quick_fight = tactic.quick_fights(context)
        self._options = tactic.options(context.world)

    def play(self, seed: int, numbers: range, *, is_quick: bool) -> Tally:
        """Play the fights with these numbers, and return their tally.

        With `is_quick`, it uses the game's fast path if there is one. That seeds the whole batch at once, and records
        no examples and no choices.
        """
        tally = Tally()
        self.fights.choices.clear()
        if is_quick and self.quick_fight:
            random = Random(f"{seed} {numbers.start}").random
            for _ in numbers:
                tally.count(self.quick_fight(random))
        else:
            for number in numbers:
                tally.count(result := self.fights.play(seed, number))
                tally.examples.setdefault(result.ending, number)
        used = {name for choice, name in self._options.items() if choice in self.fights.choices}
        tally.used = {name: name in used for name in self._options.values()}
        return tally


def work(order: WorkOrder) -> Generator[Report, None, None]:
    """Play each batch of this worker's share and yield its report, or else yield only the story that is asked for.

    A story uses the first change. Raises `Refusal` if a change cannot be made.
    """
    samplers = [Sampler(order.fight, change) for change in order.changes]
    if order.story is not None:
        yield Report(story=story_of(samplers[0].fights, order.seed, order.story))
        return
    is_quick = all(one.quick_fight for one in samplers)
    size = QUICK_BATCH_SIZE if is_quick else BATCH_SIZE
    for start in range(order.worker * size, order.fights, order.workers * size):
        numbers = range(start, min(start + size, order.fights))
        yield Report(tallies=[one.play(order.seed, numbers, is_quick=is_quick) for one in samplers])


def _main() -> None:
    """Lower this process's priority, play the `WorkOrder` on stdin, and write its reports to stdout.

    A refusal is written as a last report.
    """
    if hasattr(os, "nice"):
        # The tables come first, whenever they need the same core.
        os.nice(10)
    # Every command leaves a few cycles behind, and looking for them as often as usual takes a tenth of the time.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        for report in work(msgspec.json.decode(sys.stdin.buffer.read(), type=WorkOrder)):
            sys.stdout.buffer.write(to_json(report) + b"\n")
            sys.stdout.flush()
    except Refusal as refusal:
        sys.stdout.buffer.write(to_json(Report(refusal=refusal.message)) + b"\n")


if __name__ == "__main__":
    try:
        _main()
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(1)
