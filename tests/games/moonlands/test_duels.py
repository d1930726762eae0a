"""The ready magi are tuned against each other, by a tactic that any newcomer might find."""

from fractions import Fraction
from itertools import combinations
from random import Random
from statistics import mean

import pytest

from tests.support.effort import cases
from tests.support.random_play import refusal_of
from tests.support.table import GameTable, in_memory

MAGI = ["Kessa", "Orrin", "Maren", "Tavi"]


def duel(names, seed, summoners=MAGI):
    """Creatures attack first. Then the magi summons, if they have no creature out, or else casts. No tags."""
    t = GameTable(in_memory(Random(seed).randint), "moonlands")
    for name in names:
        player = t.join(name)
        player.send("take_ready", {"ready": name})
        player.send("orders", {"defend": "best", "consequences": "smallest"})
    t.gm.send("start_fight", {})
    while (world := t.world).turns:
        exchanges, actor = world.turns.round, world.fight.up()[-1]
        deeds = ["summon"] * (actor.name in summoners and not world.creatures_of(actor)) + ["cast", "attack"]
        assert any(not refusal_of(t.gm, deed, {"character": actor.id}) for deed in deeds)
        asked = [action.question for action in t.opened().state.open]
        for question in asked:
            # All that is left is an Extreme consequence, which no duel is worth.
            t.gm.send("answer", {"question": question, "choice": "out"})
    return exchanges, next(magi.name for magi in world.heroes() if magi.is_active)


@pytest.mark.parametrize("names", cases([(pair,) for pair in combinations(MAGI, 2)], (tuple(MAGI[:2]),)), ids="-".join)
def test_a_duel_lasts_about_four_to_eight_exchanges(names):
    assert 4 <= mean(duel(names, seed)[0] for seed in range(12)) <= 8


@pytest.mark.long
def test_creatures_matter():
    winners = [
        duel(names, seed, [summoner])[1] == summoner
        for seed, names in enumerate(list(combinations(MAGI, 2)) * 3)
        for summoner in names
    ]
    assert mean(winners) > 0.6


@pytest.mark.parametrize("name", MAGI)
def test_each_summons_their_main_creature_more_often_than_not_and_keeps_the_budgets(name):
    t = GameTable(in_memory(), "moonlands")
    t.gm.do("take_ready", ready=name)
    assert sum(Fraction(chance) for band, chance in t.gm.odds("summon").items() if "Succeeds" in band) > 0.5
    magi = t.character(name)
    assert sum(magi.skills.values()) == 20
    assert sum(ring.energy for ring in magi.rings) + sum(one.points for one in magi.spells + magi.relics) == 15
