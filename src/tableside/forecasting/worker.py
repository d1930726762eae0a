"""Playing a share of a forecast. As a process, it reads an `Order` from its input, and writes a `Tally` a line."""

import sys
import time
from collections.abc import Iterator
from random import Random

import msgspec

from tableside.engine.play import SeatContext
from tableside.engine.runner import TABLE
from tableside.forecasting.fights import Order, Tally, forecaster_of
from tableside.games import registry


def play(order: Order) -> Iterator[Tally]:
    """A tally for each of an order's lots, for as long as its time lasts."""
    game = registry.game(order.fight.game)
    library = registry.library_with(game, order.fight.packs)
    fight = forecaster_of(game).fights(SeatContext(game, game.load(order.fight.state), library, TABLE))
    stop = time.monotonic() + (order.seconds or float("inf"))
    for lot, size in order.lots:
        random, tally = Random(f"{order.seed} {lot}").random, Tally()
        while tally.fights < size and not (tally.fights and time.monotonic() > stop):
            fought = fight(random)
            tally.fights, tally.wins = tally.fights + 1, tally.wins + fought.heroes_won
            tally.rounds += fought.rounds
            tally.fallen = {name: tally.fallen.get(name, 0) + fell for name, fell in fought.fallen.items()}
        yield tally
        if time.monotonic() > stop:
            return


if __name__ == "__main__":
    try:
        for played in play(msgspec.json.decode(sys.stdin.buffer.read(), type=Order)):
            sys.stdout.buffer.write(msgspec.json.encode(played) + b"\n")
            sys.stdout.flush()
    except (KeyboardInterrupt, BrokenPipeError):
        sys.exit(1)
