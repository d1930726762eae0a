"""The forecast samples tables of outcomes. The real actions, with real dice, must come to the same."""

from math import sqrt
from statistics import fmean, pstdev

import pytest

from tableside.forecasting import simulation
from tableside.games.two_d6 import quick_fights
from tests.support.effort import cases
from tests.support.replay import real_fights

FIGHTS = 600
PENALTIES = """game = "2d6"
name = "Grim"
[[random_tables]]
name = "Grim"
for_wounds = true
dice = "2d6"
rows = [
    { on = "2-3", name = "Cut" }, { on = "4-8", name = "Winded", attribute = "grit", penalty = -3 },
    { on = "9-11", name = "Lame", attribute = "agility", penalty = -3 },
    { on = 12, name = "Weak", attribute = "strength", penalty = -3 },
]
"""


def fate(t):
    t.set("Ada", fate=3), t.set("Orc", strength=3, grit=2)


def sundering(t):
    t.give("Ada", "Shield"), t.give("Orc", "Shield"), t.set("Orc", skilled_fighter=True, strength=2)


def penalties(t):
    t.gm.do("add_pack", text=PENALTIES), t.set("Orc", grit=4, strength=3), t.set("Ada", grit=2, fate=2)


def talents_and_breaking(t):
    t.set("Ada", talents="Swords", fate=1), t.set("Bo", strength=-3), t.set("Orc", own_armor=2), t.rules(ties_hit=True)


def under_way(t):
    t.hurt("Bo", 2), t.hurt("Orc", 1), t.enemy("Goblin"), t.gm.do("start_fight"), t.gm.do("end_turn")
    t.set("Bo", prone=True, aided_by="Ada", hiding=True), t.set("Orc", defending=True), t.rules(overkill=True)


def measures(fights):
    return {
        "win": [one.ending == "won" for one in fights],
        "rounds": [one.rounds for one in fights],
        **{name: [one.fallen[name] for one in fights] for name in ("Ada", "Bo")},
    }


def differences(found, real):
    """Each figure's distance from the real steps', in standard errors."""
    ours = {"win": found.heroes_win, "rounds": found.rounds, **found.pass_out}
    error = sqrt(1 / len(real) + 1 / found.fights)
    return {name: abs(ours[name] - fmean(all)) / (pstdev(all) * error) for name, all in measures(real).items()}


@pytest.mark.parametrize("set_up", cases([fate, sundering, penalties, talents_and_breaking, under_way], fate))
def test_it_agrees_with_the_real_steps(t, set_up):
    plain = simulation.forecast(t.gm.reader().fight(), 5_000, seed=1)
    set_up(t)
    fight = t.gm.reader().fight()
    real = real_fights(fight, FIGHTS)
    assert max(differences(simulation.forecast(fight, 10_000, seed=1), real).values()) < 4
    # Or the test could not tell whether any of that is heeded.
    assert max(differences(plain, real).values()) > 5


@pytest.mark.parametrize(("field", "value"), cases([("fate", 3), ("skilled_fighter", True)]))
def test_fate_and_a_shield_to_sunder_each_count_by_themselves(t, field, value):
    t.gm.do("remove", characters=["Bo"]), t.give("Ada", "Shield"), t.set("Orc", strength=2)
    without = simulation.forecast(t.gm.reader().fight(), 10_000, seed=1)
    t.set("Ada", **{field: value})
    found, real = simulation.forecast(t.gm.reader().fight(), 10_000, seed=1), real_fights(t.gm.reader().fight(), FIGHTS)
    wins = fmean(one.ending == "won" for one in real)
    assert abs(found.heroes_win - wins) < 0.05 < abs(found.heroes_win - without.heroes_win)
    assert abs(found.heroes_win - wins) < abs(without.heroes_win - wins)


@pytest.mark.long
def test_a_seed_gives_one_result_however_it_is_played(t, monkeypatch):
    penalties(t)
    fight = t.gm.reader().fight()
    here = simulation.forecast(fight, 1000, seed=3)
    monkeypatch.setattr(quick_fights, "MOST_CONDITIONS", 40)
    assert here == simulation.forecast(fight, 1000, seed=3)
    monkeypatch.setattr(simulation, "QUICK_FIGHTS_PER_PROCESS", 300)
    assert here == simulation.forecast(fight, 1000, seed=3, cores=2)


def test_the_fast_path_is_kept_until_homebrew_needs_more(t):
    def homebrew(rules):
        t.gm.do("add_pack", text=f'game = "2d6"\nname = "More"\n[[traits]]\nname = "Gift"\nheroes = true\n{rules}')
        return simulation.forecast(t.gm.reader().fight(), 10, seed=1)

    assert not homebrew('bonuses = [{ on = "Attack", add = 1 }]').examples
    burning = homebrew('events = [{ on = "turn", you = { harm = 9 } }]')
    assert burning.examples == {"lost": 0}
    assert burning.pass_out == {"Ada": 1, "Bo": 1}
