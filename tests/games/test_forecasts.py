"""The general forecast, against fights that can be worked out by hand, and against a real table."""

from collections import Counter
from contextlib import nullcontext
from itertools import product
from math import sqrt
from random import Random

import pytest

import tableside
from tableside.engine.encoding import to_json
from tableside.forecasting import playing, simulation
from tableside.forecasting.variables import Change, changed, variables
from tableside.forecasting.worker import Sampler
from tests.support.custom import OwnGame
from tests.support.effort import cases
from tests.support.homebrew import add_patterns
from tests.support.replay import commands_of, replay
from tests.support.table import GameTable, in_memory

# One hit fells anyone. Ada goes first and hits on a 4, and the rat hits on a 5.
DUEL = """game = "custom"
name = "Duel"
[rules]
dice = "1d6"
turns = true
harm = "HP"
down = "Down"
[[stats]]
name = "Skill"
[[counters]]
name = "HP"
most = 1
start = 1
everyone = true
[[traits]]
name = "Down"
out = true
[[moves]]
name = "Sing"
you = { next = 1 }
[[characters]]
name = "Ada"
stats = { Skill = 1 }
[[enemies]]
name = "Rat"
stats = { Skill = 0 }
"""
STRIKE = """[[moves]]
name = "Strike"
results = [{ at_least = 5, text = "A hit.", target = { harm = 1 } }, { text = "A miss." }]
"""
GIFT = '[[traits]]\nname = "Gift"\nheroes = true\n'
ONCE = 'uses = { per = "scene" }'


def wins(hit):
    """Ada's chance, if she hits with this chance and the rat with 1/3."""
    return hit / (1 - (1 - hit) * 2 / 3)


HOMEBREW = {
    "plain": ("", wins(1 / 2)),
    "bonus": (GIFT + 'bonuses = [{ on = "any", add = -2 }]', wins(1 / 6)),
    "story bonus": (GIFT + 'bonuses = [{ on = "any", add = 5, when = "in the dark" }]', wins(1 / 2)),
    "paid bonus": (GIFT + f'bonuses = [{{ on = "any", add = 5, when = "all out", {ONCE} }}]', 1),
    "reroll": (GIFT + 'events = [{ on = "rolled", offer = "Again", reroll = true }]', wins(3 / 4)),
    "shield": (GIFT + f'events = [{{ on = "harm", offer = "Shield", add = -1, {ONCE} }}]', 3 / 4 + 1 / 4 * 3 / 4),
    "event": (GIFT + 'events = [{ on = "miss", you = { harm = 1 } }]', 1 / 2),
    "better move": (
        GIFT + 'moves = "Lunge"\n[[moves]]\nname = "Lunge"\n'
        'results = [{ at_least = 3, text = "In.", you = { then = "Wound" } }, { text = "Wide." }]\n'
        '[[moves]]\nname = "Wound"\nheld = true\ndice = "1d4"\nno_stat = true\n'
        'results = [{ text = "It hurts.", target = { harm = "@result" } }]',
        wins(5 / 6),
    ),
}


@pytest.fixture
def duel(tmp_path):
    def forecast(homebrew, fights, moves=STRIKE):
        (tmp_path / "duel.toml").write_text(DUEL + moves + homebrew)
        fight = 'game = "custom"\npacks = ["duel.toml"]\nheroes = [{ name = "Ada" }]\nenemies = [{ name = "Rat" }]'
        (tmp_path / "fight.toml").write_text(fight)
        return tableside.forecast(tmp_path / "fight.toml", fights=fights, seed=1)

    return forecast


def assert_near(share, chance, fights):
    assert abs(share - chance) <= 3.5 * sqrt(chance * (1 - chance) / fights)


@pytest.mark.parametrize("name", cases(HOMEBREW, "shield"))
def test_a_duel_with_homebrew_has_the_chances_that_it_has_by_hand(duel, name):
    homebrew, chance = HOMEBREW[name]
    found = duel(homebrew, 400)
    assert_near(found.heroes_win, chance, 400)
    assert found.pass_out["Ada"] == pytest.approx(1 - found.heroes_win)


def test_the_report_gives_the_length_and_what_was_never_used(duel):
    found = duel(HOMEBREW["story bonus"][0], 200)
    # Each round ends the fight with a chance of 2/3, so the number of rounds has a variance of 3/4.
    assert abs(found.rounds - 1.5) < 3.5 * sqrt(0.75 / 200)
    assert found.used == ["Strike"]
    assert found.unused == ["Sing", "the bonus “in the dark”"]


def test_a_fight_that_cannot_end_is_stopped(duel, monkeypatch):
    monkeypatch.setattr("tableside.forecasting.playing.MAX_ROUNDS", 5)
    found = duel("", 900, moves="")
    assert found.unfinished == 1
    assert found.heroes_win == 0
    assert found.fights == 20


def moonlands(*foes, heroes=("Kessa", "Orrin")):
    t = GameTable(in_memory(Random(1).randint), "moonlands")
    for name in heroes:
        t.join(name).do("take_ready", ready=name)
    t.gm.do("scene", title="The cave", map="The glowing cave")
    for foe in foes:
        t.gm.do("add_enemy", enemy=foe)
    return t


def test_a_moonlands_duel_has_the_chances_that_it_has_by_hand(tmp_path):
    # Any hit takes out either of them. Ada attacks first, at +1 against +0, and the foe at +0 against her +1.
    (tmp_path / "duel.toml").write_text("""game = "moonlands"
name = "Duel"
traits = [{ name = "Deadly", everyone = true, bonuses = [{ on = "damage", add = 40 }] }]
magi = [{ name = "Ada", region = "Cald", aspects = ["One", "Two"], skills = { Fists = 1, Alertness = 1 } }]
foes = [{ name = "Thug", energy = 3 }]""")
    fight = 'game = "moonlands"\npacks = ["duel.toml"]\nheroes = [{ name = "Ada" }]\nenemies = [{ name = "Thug" }]'
    (tmp_path / "fight.toml").write_text(fight)
    margins = Counter(map(sum, product((-1, 0, 1), repeat=8)))
    hers, his = (sum(ways for margin, ways in margins.items() if margin + edge > 0) / 3**8 for edge in (1, -1))
    found = tableside.forecast(tmp_path / "fight.toml", fights=400, seed=1)
    assert_near(found.heroes_win, hers / (1 - (1 - hers) * (1 - his)), 400)


def two_d6():
    t = GameTable(in_memory(Random(1).randint), "2d6")
    for name in ("Brannoch", "Wren", "Odile"):
        t.join(name).do("take_ready", ready=name)
    add_patterns(t)
    t.gm.do("add_enemy", enemy="Wolf", count=4)
    return t


TABLES = {
    "moonlands": lambda: moonlands("Core zealot", "Stone sentinel", "Cliff archer", "Maren"),
    "2d6": two_d6,
    **{
        name: lambda name=name: OwnGame(name, in_memory(Random(1).randint))
        for name in ("wick", "greywood", "fate_dice", "roll_under")
    },
}


@pytest.mark.parametrize(("game", "number"), cases(product(TABLES, range(3)), ("moonlands", 0), ("greywood", 0)))
def test_a_real_table_that_is_sent_the_same_commands_tells_the_same_story(game, number):
    t = TABLES[game]()
    fight, before = t.gm.reader().fight(), t.opened().seq
    result, commands = commands_of(fight, 1, number)
    replay(t, commands, 1, number)
    assert result.ending != "unfinished"
    assert {hero.name: t.world.has_fallen(hero) for hero in t.world.heroes()} == result.fallen

    def told(entries):
        lines = (line for entry in entries for line in entry.lines if line.role not in ("asked", "answer"))
        return [(line.roll.label, line.roll.total) if line.roll else line.text for line in lines]

    story = simulation.story(fight, None, 1, number)
    assert told(story.entries) == told(t.gm.log(before))
    assert story.result == result


@pytest.mark.parametrize("game", cases(TABLES, "moonlands"))
def test_what_is_remembered_from_earlier_fights_changes_nothing(game, monkeypatch):
    fight = TABLES[game]().gm.reader().fight()

    def states():
        fights, seen = Sampler(fight, None).fights, []
        for number in range(4):
            fights.play(1, number, lambda sent: seen.append(to_json([sent.play.context.state, sent.play.lines])))
        return seen

    remembered = states()
    monkeypatch.setattr(playing, "remembering", nullcontext)
    assert remembered == states()


@pytest.mark.long
def test_a_seed_gives_one_result_with_any_number_of_workers():
    fight = TABLES["moonlands"]().gm.reader().fight()
    here, *apart = (
        list(simulation.estimates(fight, fights=37, seed=4, workers=workers))[-1]
        for workers in (None, simulation.Workers(1), simulation.Workers(3))
    )
    assert apart == [here, here]
    assert here.forecasts[0].fights == 37


def test_a_prepared_scene_is_fought_on_its_map_after_the_scene_has_changed():
    t = moonlands()
    t.gm.do("harm", target="Kessa", stress=6)
    t.gm.do("prepare_scene", title="Bridge", foes=["Road bandit", "Road bandit"], map="The broken bridge")
    world = t.gm.reader().prep.fight("Bridge").context().world
    assert world.zones[0].name == "Near bank"
    assert [(one.name, one.stress) for one in world.characters] == [
        *(("Kessa", 0), ("Orrin", 0)),
        *(("Road bandit", 0), ("Road bandit 2", 0)),
    ]


def test_each_kind_of_variable_changes_only_the_fight():
    t = moonlands("Road bandit", "Road bandit")
    fight, stored = t.gm.reader().fight(), t.stored()
    ids = {one.title: one.id for one in variables(fight.context())}

    def world_with(title, value):
        return changed(fight.context(), Change(ids[title], value)).world

    assert world_with("Energize", "6").house_rules.energize == 6
    assert world_with("Ties succeed", "yes").house_rules.ties_succeed is True
    assert len(world_with("Road bandit: How many", "5").characters) == 7
    assert len(world_with("Road bandit: How many", "1").characters) == 3
    assert [one.rank("Weapons") for one in world_with("Road bandit: Weapons", "4").characters] == [0, 0, 4, 4]
    assert world_with("Ember Lance: Points", "3").characters[0].spells[0].points == 3
    assert "Skill points" not in ids
    with pytest.raises(tableside.Refusal, match="“Ember Lance: Points” cannot be 21"):
        world_with("Ember Lance: Points", "21")
    with pytest.raises(tableside.Refusal, match="“Energize” must be a whole number from 0 to 50"):
        world_with("Energize", "51")
    assert t.stored() == stored


def test_a_comparison_of_a_number_in_a_move_has_the_chances_that_it_has_by_hand():
    t = GameTable(in_memory(), "custom", pack=DUEL + STRIKE)
    t.join("Ann").do("take_ready"), t.gm.do("add_enemy")
    fight = t.gm.reader().fight()
    needed = next(one for one in variables(fight.context()) if one.title.startswith("Strike: Result 1, lowest roll"))
    changes = [Change(needed.id, value) for value in needed.values_between("2", "7")[::5]]
    easy, hard = list(simulation.estimates(fight, changes, fights=10))[-1].forecasts
    # On a 2, Ada cannot miss. On a 7, the rat cannot hit.
    assert (easy.heroes_win, easy.rounds) == (1, 1)
    assert hard.heroes_win == 1
    assert hard.rounds > 2


def test_a_game_without_turns_says_why_it_has_no_forecast():
    with pytest.raises(tableside.Refusal, match="A forecast needs turns"):
        OwnGame("bands").gm.reader().fight()
