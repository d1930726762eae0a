"""The keys of moves, traits and counters, which every game has."""

from tests.properties.pack_keys.demos import register, shows
from tests.support.workbench import GAMES, SIMPLE_RESULTS, STATS, rolled_move

STAT_FIELDS = {"2d6": "attribute", "moonlands": "skill"}
LUCKY = {"you": {"change": {"Luck": 1}}}


def keen(**rules):
    return [{"name": "Keen", "heroes": True, **rules}]


def players_rules(t):
    library = t.ann.reader().rules().library
    return {entry.name: library.describe(entry) for entry in library.entries}


@shows(OwnMove="text dice stat results", Result="text at_least name")
def a_move_rolls_its_dice_and_stat_against_its_results(bench):
    results = [{"at_least": 10, "name": "Triumph", "text": "Over the wall."}, {"text": "Into the ditch."}]
    t = bench.table(
        moves=[{"name": "Leap", "text": "Take a run.", "dice": "3d4", "stat": STATS[bench.game][0], "results": results}]
    )
    assert "Take a run." in str(t.ann.part("Ada", "Moves"))
    assert "Over the wall." in t.move("Leap")
    assert t.last_roll().total == 9 + 1
    assert t.last_roll().band == "Triumph"
    t.ann.refused("own_move", move="Leap", **{STAT_FIELDS.get(bench.game, "stat"): STATS[bench.game][1]})
    assert "Into the ditch." in t.move("Leap", modifier=-1)


@shows(OwnMove="no_stat")
def a_move_can_add_no_stat(bench):
    t = bench.table(moves=[{"name": "Try", "dice": "1d6", "no_stat": True, "results": SIMPLE_RESULTS}])
    t.move()
    assert t.last_roll().mods == []


@shows(Result="tone", Reaction="on text")
def a_result_can_count_as_a_miss(bench):
    results = [{"at_least": 1, "tone": "bad", "text": "Too well."}, {"text": "Not at all."}]
    events = [{"on": "miss", "text": "She learns.", **LUCKY}]
    t = bench.table(moves=[rolled_move(bench.game, results=results)], traits=keen(events=events))
    assert "She learns." in t.move()
    assert t.count("Luck") == 4


@shows(OwnMove="cost")
def a_move_takes_its_cost(bench):
    t = bench.table(moves=[rolled_move(bench.game, cost={"Luck": bench.n})])
    t.move()
    assert t.count("Luck") == 3 - bench.n
    assert "costs" in t.ann.refused("own_move", move="Try").message


def _limited(holder, game, **terms):
    """Entries in which a move, a bonus, an added result or an event has some terms. Each adds 1 to Tally when it works."""
    tally = {"you": {"change": {"Tally": 1}}}
    rules = {
        "OwnMove": {"moves": [rolled_move(game, **tally, **terms)]},
        "Bonus": {
            "traits": keen(bonuses=[{"on": "Try", "add": 5, **terms}]),
            "moves": [rolled_move(game, results=[{"at_least": 9, "text": "Yes.", **tally}, {"text": "No."}])],
        },
        "AddedResult": {"traits": keen(results=[{"on": "Try", "text": "Neat.", **tally, **terms}])},
        "Reaction": {"traits": keen(events=[{"on": "success", **tally, **terms}])},
    }
    return {"counters": [{"name": "Tally", "everyone": True}], **rules[holder]}


def _attempt(t):
    if not t.ann.preview("own_move", move="Try").problems:
        t.move()


def needs_must_be_met(bench, holder):
    t = bench.table(**_limited(holder, bench.game, needs=f"@Luck >= {3 + bench.n}"))
    for tally in (0, 1):
        t.adjust("Luck", 1 if tally else bench.n - 1)
        _attempt(t)
        assert t.count("Tally") == tally


def uses_come_back_with_their_period(bench, holder, period):
    t = bench.table(**_limited(holder, bench.game, uses={"most": bench.n, "per": period}))
    for _ in range(bench.n + 1):
        _attempt(t)
    assert t.count("Tally") == bench.n
    t.pass_time(period)
    _attempt(t)
    assert t.count("Tally") == bench.n + 1


def an_event_comes_with_its_period(bench, period):
    t = bench.table(traits=[{"name": "Keen", "events": [{"on": period, **LUCKY}]}])
    t.grant("Keen")
    t.pass_time(period)
    assert t.count("Luck") == 4


def a_trait_ends_with_its_period(bench, period):
    t = bench.table(traits=[{"name": "Keen", "until": period}])
    t.grant("Keen")
    t.move()
    assert t.has("Keen")
    t.pass_time(period)
    assert not t.has("Keen")


def a_counter_starts_again_with_its_period(bench, period):
    t = bench.table(counters=[{"name": "Heat", "start": bench.n, "reset": period, "everyone": True}])
    t.adjust("Heat", 4)
    assert t.count("Heat") == bench.n + 4
    t.move() if period == "turn" else t.pass_time(period)
    assert t.count("Heat") == bench.n


for game in GAMES:
    for holder in ("OwnMove", "Bonus", "AddedResult", "Reaction"):
        register(needs_must_be_met, game, holder, **{holder: "needs"})
        for period in ("scene", "session", "rest"):
            register(uses_come_back_with_their_period, game, holder, period, **{holder: "uses", "Uses": "most per"})
    for period in ("scene", "session", "rest"):
        register(an_event_comes_with_its_period, game, period)
        register(a_trait_ends_with_its_period, game, period, Trait="until")
    for period in ("turn", "scene", "session", "rest"):
        register(a_counter_starts_again_with_its_period, game, period, OwnCounter="start reset")


@shows()
def an_event_answers_harm_and_knows_who_dealt_it(bench):
    events = [{"on": "harmed", "target": {"change": {"Luck": bench.n}}}]
    t = bench.table(traits=keen(events=events), moves=[{"name": "Bite", "target": {"harm": 1}}])
    t.move("Bite", "Ogre", target="Ada")
    t.answer_all()
    assert t.count("Luck", "Ogre") == 3 + bench.n


@shows(Trait="turns")
def outside_a_fight_each_roll_is_a_turn(bench):
    t = bench.table(traits=[{"name": "Keen", "until": "turn", "turns": bench.n, "events": [{"on": "turn", **LUCKY}]}])
    t.grant("Keen")
    for _ in range(bench.n + 1):
        t.move()
    assert t.count("Luck") == 3 + bench.n
    assert not t.has("Keen")


@shows(OwnMove="requires replaces held")
def a_move_is_only_for_those_whom_it_names(bench):
    moves = [{"name": "Better", "requires": "Marked", "replaces": "Try"}, {"name": "Rare", "held": True}]
    t = bench.table(moves=moves)
    t.grant("Marked")
    assert t.ann.choices("own_move", "move") == ["Better"]
    assert t.ben.choices("own_move", "move") == ["Try"]


@shows("2d6", OwnMove="ability")
def a_maneuver_can_need_an_ability(bench):
    t = bench.table(moves=[{"name": "Riposte", "ability": "Duelist"}])
    t.gm.do("ability", character="Ada", ability="Duelist")
    assert "Riposte" in t.ann.choices("own_move", "move")
    assert "Riposte" not in t.ben.choices("own_move", "move")


@shows("2d6", "moonlands", "custom", OwnMove="free")
def a_free_move_takes_no_turn(bench):
    t = bench.table(moves=[{"name": "Shout", "free": True}])
    t.gm.do("start_fight")
    t.answer_all()
    t.move("Shout")
    assert t.character("Ada").id not in t.world.turns.done
    t.move()
    assert t.character("Ada").id in t.world.turns.done


@shows("fellowship", OwnMove="free")
def a_free_move_can_be_made_while_a_question_waits(bench):
    t = bench.table(moves=[{"name": "Shout", "free": True}, {"name": "Slip", "you": {"spend": 1}}])
    t.move("Slip")
    t.ann.refused("own_move", move="Try")
    assert "Ada uses Shout." in t.move("Shout")


@shows(OwnMove="secret", Trait="secret", OwnCounter="secret")
def secret_entries_are_off_the_players_pages(bench):
    hidden = {"moves": "Ambush", "traits": "Traitor", "counters": "Doom"}
    t = bench.table(**{kind: [{"name": name, "secret": True}] for kind, name in hidden.items()})
    t.adjust("Doom", 1)
    assert set(hidden.values()).isdisjoint(players_rules(t))
    assert "Doom" not in str(t.ann.sheet("Ada"))
    assert t.gm.value("Ada", "Doom") == 1


@shows(Bonus="on add when cost")
def a_bonus_counts_when_it_is_ticked_and_paid_for(bench):
    bonus = {"on": STATS[bench.game][0], "add": bench.n, "when": "at night", "cost": {"Luck": 2}}
    t = bench.table(traits=keen(bonuses=[bonus]))
    assert t.total() == 4
    assert t.total(bonuses=["at night"]) == 4 + bench.n
    assert t.count("Luck") == 1


@shows(Bonus="advantage disadvantage stat")
def a_bonus_changes_the_dice_or_the_stat(bench):
    bonuses = {"advantage": True, "disadvantage": True, "stat": STATS[bench.game][1]}
    t = bench.table(traits=keen(bonuses=[{"on": "any", "when": key, key: value} for key, value in bonuses.items()]))
    # A die fails on 1 or 2. With advantage both dice must fail, and with disadvantage both must work.
    assert t.ann.odds("own_move", move="Try", bonuses=["advantage"])["4 or more"] == "8/9"
    assert t.ann.odds("own_move", move="Try", bonuses=["disadvantage"])["4 or more"] == "4/9"
    assert t.total(bonuses=["stat"]) == 3 + 3


@shows(AddedResult="on text at_least at_most")
def an_added_result_comes_on_its_totals(bench):
    t = bench.table(traits=keen(results=[{"on": "Try", "at_least": 5, "at_most": 4 + bench.n, "text": "Neat."}]))
    comes = ["Neat." in t.move(modifier=modifier) for modifier in (0, 1, bench.n, bench.n + 1)]
    assert comes == [False, True, True, False]


@shows(Trait="requires replaces")
def a_trait_requires_and_replaces_another(bench):
    traits = [{"name": "Master", "requires": "Marked", "replaces": "Marked"}]
    t = bench.table(traits=traits, moves=[{"name": "Learn", "you": {"give": "Master"}}])
    t.move("Learn")
    assert not t.has("Master")
    t.grant("Marked")
    t.move("Learn")
    assert t.has("Master")
    assert not t.has("Marked")


@shows(Trait="heroes everyone", OwnCounter="heroes everyone")
def heroes_or_everyone_have_it(bench):
    t = bench.table(
        traits=[{"name": "Brave", "heroes": True}, {"name": "Mortal", "everyone": True}],
        counters=[{"name": "Fame", "heroes": True}, {"name": "Age", "everyone": True}],
    )
    assert [t.has("Brave", name) for name in ("Ada", "Ogre")] == [True, False]
    assert [t.has("Mortal", name) for name in ("Ada", "Ogre")] == [True, True]
    assert [t.count("Fame", name) for name in ("Ada", "Ogre")] == [0, None]
    assert [t.count("Age", name) for name in ("Ada", "Ogre")] == [0, 0]


@shows(OwnCounter="text least most")
def a_counter_stays_within_its_bounds(bench):
    t = bench.table(
        counters=[{"name": "Mood", "text": "How you feel.", "least": -bench.n, "most": bench.n, "everyone": True}]
    )
    assert "How you feel." in players_rules(t)["Mood"]
    t.adjust("Mood", 9)
    assert t.count("Mood") == bench.n
    t.adjust("Mood", -9)
    assert t.count("Mood") == -bench.n


@shows(OwnCounter="of")
def a_clock_is_the_scenes_or_the_tables(bench):
    clocks = [{"name": "Alarm", "of": "scene"}, {"name": "Winter", "of": "table"}]
    t = bench.table(
        counters=clocks, moves=[{"name": "Wait", "party": {"change": {"Alarm": bench.n, "Winter": bench.n}}}]
    )
    t.move("Wait")
    assert t.count("Alarm", "Ogre") == bench.n
    t.pass_time("scene")
    assert t.count("Alarm") == 0
    assert t.count("Winter") == bench.n


@shows(OwnCounter="was")
def a_renamed_counter_keeps_its_value(bench):
    t = bench.table(counters=[{"name": "Heat", "everyone": True}])
    t.adjust("Heat", bench.n)
    t.entries["counters"].pop()
    t.change_pack(**bench.entries(counters=[{"name": "Fever", "was": "Heat", "everyone": True}]))
    assert t.count("Fever") == bench.n


@shows()
def a_label_renames_a_stat(bench):
    t = bench.table(labels={STATS[bench.game][0]: "Vim"})
    t.move()
    assert [mod.reason for mod in t.last_roll().mods] == ["Vim"]
