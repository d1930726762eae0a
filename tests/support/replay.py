"""Sending a forecast's fight to a real table, command by command and with the same dice."""

from tableside.forecasting.playing import dice_for
from tableside.forecasting.worker import Sampler


def commands_of(fight, seed, number):
    """Return how one fight of a sample went, and the commands that played it."""
    sent = []
    result = Sampler(fight, None).fights.play(seed, number, lambda one: sent.append((one.action, one.args)))
    return result, [(action, args) for action, args in sent if action]


def replay(t, commands, seed, number):
    """Have the GM send each command. An answer is to the oldest open question."""
    t.tables.dice = dice_for(seed, number)
    for action, args in commands:
        question = {"question": t.opened().state.open[0].question} if action == "answer" else {}
        t.gm.send(action, {**args, **question})


def real_fights(fight, count, seed=0):
    """Return the results of fights that are played by the game's actions, even where it has a fast path."""
    fights = Sampler(fight, None).fights
    return [fights.play(seed, number) for number in range(count)]
