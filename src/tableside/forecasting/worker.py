"""A forecast's worker process: it reads an `Order` from its input, and writes a `Tally` a line for each lot."""

import sys
import time
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import msgspec

from tableside.dice import parse
from tableside.dice.tree import Dice
from tableside.engine.play import Play, Sitting
from tableside.engine.rolls import Outcome, Roll
from tableside.engine.runner import TABLE
from tableside.engine.throws import Thrower, dice_of
from tableside.forecasting.fights import Order, Tally, forecaster_of
from tableside.games import registry


class _QuietPlay(Play[Any]):
    """Sums plain dice, and keeps none of the records and the wording that nobody here would read."""

    def say(self, text: str, **how: object) -> None:
        pass

    def throw(self, roll: Roll, again: bool) -> Outcome:
        term = parse(dice_of(roll, again))[0].term
        if not isinstance(term, Dice) or term.modifiers:
            return super().throw(roll, again)
        source, total, link = self.thrower.source, roll.bonus, None
        while link is None or (roll.chain and link == term.count * term.high):
            link = sum([source(term.low, term.high) for _ in range(term.count)])
            total += link
        return Outcome(number=0, label="", expression="", reading="", dice=[], working="", total=total)


def _play(order: Order) -> Iterator[Tally]:
    game = registry.game(order.fight.game)
    library = registry.library_with(game, order.fight.packs)
    forecaster, stop = forecaster_of(game), time.monotonic() + (order.seconds or float("inf"))
    for lot, size in order.lots:
        random, tally = Random(f"{order.seed} {lot}").random, Tally()

        def source(low: int, high: int, random: Callable[[], float] = random) -> int:
            return low + int(random() * (high - low + 1))

        while tally.fights < size and not (tally.fights and time.monotonic() > stop):
            fought = forecaster.fight(
                _QuietPlay(Sitting(game, game.load(order.fight.state), library, TABLE), Thrower(source))
            )
            tally.fights, tally.wins = tally.fights + 1, tally.wins + fought.heroes_won
            tally.rounds += fought.rounds
            tally.fallen = {name: tally.fallen.get(name, 0) + fell for name, fell in fought.fallen.items()}
        yield tally
        if time.monotonic() > stop:
            return


if __name__ == "__main__":
    try:
        for played in _play(msgspec.json.decode(sys.stdin.buffer.read(), type=Order)):
            sys.stdout.buffer.write(msgspec.json.encode(played) + b"\n")
            sys.stdout.flush()
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(1)
