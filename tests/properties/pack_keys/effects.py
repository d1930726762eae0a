"""Each effect, in each place where a pack can write effects, and on each party."""

from tableside.games import registry
from tests.properties.pack_keys.demos import register, shows
from tests.support.workbench import GAMES, rolled_move

WHOM = {"you": ["Ada"], "target": ["Bo"], "targets": ["Bo", "Ogre"], "party": ["Ada", "Bo"]}


def _with_choice(what):
    choices = [{"text": "This.", **what}, {"text": "That."}, {"text": "The other."}]
    return {"choices": choices, "pick": 2}


def _trait(**rules):
    return {"traits": [{"name": "Keen", "heroes": True, **rules}, {"name": "Doomed"}]}


# The entries that put some effects in each place, where making the move Act sets them off.
PLACES = {
    "move": ("OwnMove", lambda what: {"moves": [{"name": "Act", **what}]}),
    "result": ("Result", lambda what: {"moves": [{"name": "Act", "results": [{"text": "So.", **what}]}]}),
    "added result": ("AddedResult", lambda what: _trait(results=[{"on": "Act", "text": "So.", **what}])),
    "event": ("Reaction", lambda what: _trait(events=[{"on": "success", **what}])),
}


def effects_fall_on_their_party(bench, place, party, is_a_choice):
    effects = {"change": {"Luck": bench.n}, "give": "Marked", "take": "Doomed", "next": bench.n, "harm": 1}
    what = _with_choice({party: effects}) if is_a_choice else {party: effects}
    aimed = {"text": "So.", "target": {"change": {"Luck": 0}}}
    act = {"name": "Act", "results": [aimed if party == "target" else {"text": "So."}]}
    t = bench.table(**{"moves": [act], "traits": [{"name": "Doomed"}]} | PLACES[place][1](what))
    for name in ("Ada", "Bo", "Ogre"):
        t.grant("Doomed", to=name)
    picked = {"choices": ["This.", "That."]} if is_a_choice else {}
    aim = {"target": {"target": "Bo"}, "targets": {"targets": WHOM["targets"]}}.get(party, {})
    t.move("Act", **aim, **(picked if place == "move" else {}))
    t.answer_all(**picked)
    for name in ("Ada", "Bo", "Ogre"):
        is_touched = name in WHOM[party]
        assert t.count("Luck", name) == 3 + bench.n * is_touched
        assert t.has("Marked", name) == is_touched
        assert t.has("Doomed", name) != is_touched
        assert t.harm(name) == is_touched
        assert (f"+{bench.n} next roll" in t.gm.sheet(name).tags) == is_touched


for game in GAMES:
    for place, (kind, _) in PLACES.items():
        for party in (party for party in WHOM if party != "targets" or place in ("move", "result")):
            keys = {kind: party, "Effects": "change give take next harm"}
            register(effects_fall_on_their_party, game, place, party, False, **keys)
            register(effects_fall_on_their_party, game, place, party, True, **{kind: "choices pick", "Choice": party})


@shows(OwnCounter="full empty")
def a_counter_has_effects_at_both_ends(bench):
    ends = {"full": {"change": {"Luck": bench.n}}, "empty": {"give": "Marked"}}
    t = bench.table(counters=[{"name": "Heat", "most": 2, "everyone": True, **ends}])
    t.adjust("Heat", 2)
    assert t.count("Luck") == 3 + bench.n
    t.adjust("Heat", -2)
    assert t.has("Marked")
    assert not t.has("Marked", "Bo")


@shows(Effects="heal")
def heal_takes_harm_away(bench):
    t = bench.table(moves=[{"name": "Fall", "you": {"harm": 3}}, {"name": "Patch", "you": {"heal": bench.n}}])
    for move in ("Fall", "Patch"):
        t.move(move)
        t.answer_all()
    assert t.harm() == 3 - bench.n


@shows("2d6", "moonlands", Effects="spend gain")
def spend_and_gain_change_fate(bench):
    t = bench.table(moves=[{"name": "Win", "you": {"gain": bench.n}}, {"name": "Lose", "you": {"spend": 1}}])
    before = t.character("Ada").fate
    t.move("Win")
    assert t.character("Ada").fate == before + bench.n
    t.move("Lose")
    assert t.character("Ada").fate == before + bench.n - 1


@shows("fellowship", Effects="spend gain")
def spend_is_a_price_and_gain_is_an_advantage(bench):
    t = bench.table(moves=[{"name": "Win", "you": {"gain": bench.n}}, {"name": "Lose", "you": {"spend": 1}}])
    t.move("Win", target="Ogre")
    assert [one.over.name for one in t.world.advantages] == ["Ogre"] * bench.n
    t.move("Lose")
    assert t.ann.question("price")


@shows(Choice="text default")
def the_default_choice_is_taken_for_a_silent_player(bench):
    choices = [{"text": "Stay."}, {"text": "Run for it.", "default": True, "you": {"give": "Marked"}}]
    t = bench.table(moves=[rolled_move(bench.game, results=[{"text": "Pick.", "choices": choices}])])
    t.move()
    assert "Run for it." in t.gm.do("answer", question=t.ann.question().id, default=True)
    assert t.has("Marked")


def an_amount_can_name_each_value(bench, name):
    t = bench.table(
        moves=[{"name": "Fall", "you": {"harm": 1}}, {"name": "Act", "you": {"change": {"Tally": f"@{name}"}}}],
        counters=[{"name": "Tally", "everyone": True}],
        traits=[{"name": "Tough", "heroes": True, "bonuses": [{"on": "Armor", "add": 2}]}] * (name == "Armor"),
    )
    if name != "Armor":
        t.move("Fall")
        t.answer_all()
    t.move("Act")
    fate = {"2d6": 2, "moonlands": 3}.get(bench.game)
    expected = {
        "Wounds": 1,
        "Marks": 1,
        "Stress": 1,
        "Level": 1,
        "Fate": fate,
        "Avoid": 7,
        "Armor": 2,
        "Energy": 9,
        "Energize": 4,
    }
    assert t.count("Tally") == expected[name]


for game in ("2d6", "fellowship", "moonlands"):
    for term in (one for one in registry.game(game).pack_terms if one.topic == "values" and one.name != "result"):
        register(an_amount_can_name_each_value, game, term.name)


@shows(OwnCounter="again")
def an_empty_counter_passes_on_every_further_loss(bench):
    food = {"name": "Food", "heroes": True, "again": True, "empty": {"change": {"Luck": "@excess"}}}
    t = bench.table(counters=[food], moves=[{"name": "Eat", "you": {"change": {"Food": -bench.n}}}])
    t.move("Eat")
    assert t.count("Luck") == 3 + bench.n
