"""Bonuses, added results and events, on each of a game's own rolls and numbers, and in each family of dice."""

import tomllib
from fractions import Fraction

from tableside.games import registry
from tests.properties.pack_keys.demos import register
from tests.support.custom import FAMILIES
from tests.support.workbench import hero_entry

BOW = {"2d6": {"gear": ["Sling"]}, "moonlands": {"relics": ["Sling"], "rings": ["Sootling"], "spells": ["Zap"]}}
EQUIPMENT = {
    "2d6": {"gear": [{"name": "Sling", "kind": "weapon", "damage": "d6", "ranged": True}]},
    "moonlands": {
        "relics": [{"name": "Sling", "points": 1, "powers": {"Ranged attack": 1}}],
        "spells": [{"name": "Zap", "points": 1, "effect": "harm"}],
    },
}


def equipped(bench, **entries):
    """A table at which Ada has all that she needs for any of her game's rolls."""
    hero = {"2d6": "characters", "moonlands": "magi"}.get(bench.game)
    own = {hero: [hero_entry(bench.game, "Ada", **BOW[bench.game])], **EQUIPMENT[bench.game]} if hero else {}
    return bench.table(**own | {name: [*own.get(name, []), *some] for name, some in entries.items()})


def _does(action, **args):
    return lambda t: t.ann.do(action, **args)


def _mend(t):
    t.gm.do("wound", character="Bo", name="A cut")
    t.ann.do("mend")


def _refuse_the_offer(t):
    t.gm.do("overlord_presence", present=True)
    t.gm.do("correct", character="Ada", status="taken_out")
    t.gm.answer("offer", demand="service", terms="Serve me")
    t.ann.answer("offer", answer="refuse")


# How Ada makes each kind of roll.
ROLLS = {
    "2d6": {
        "Check": _does("check"),
        "Attack": _does("attack", target="Ogre"),
        "melee attack": _does("attack", target="Ogre", weapon="Club"),
        "ranged attack": _does("attack", target="Ogre", weapon="Sling"),
        "Grapple": _does("grapple", target="Ogre"),
        **{name: _does("maneuver", maneuver=name, target="Ogre") for name in ("Trip", "Shove", "Disarm")},
        "Hide": _does("maneuver", maneuver="Hide"),
        "Mend": _mend,
    },
    "fellowship": {
        "Finish Them": _does("finish_them", claim="It is asleep"),
        "Overcome": _does("overcome", harm="A rockfall"),
        "Keep Them Busy": _does("keep_them_busy"),
        "Get Away": _does("get_away", where="Home"),
        "Look Closely": _does("look_closely"),
        "Speak Softly": _does("speak_softly"),
        "Talk Sense": _does("talk_sense", want="Peace"),
        "Refuse the Offer": _refuse_the_offer,
    },
    "moonlands": {
        "Challenge": _does("challenge"),
        "Attack": _does("attack", target="Ogre"),
        "melee attack": _does("attack", target="Ogre", skill="Fists"),
        "ranged attack": _does("attack", target="Ogre", skill="Archery"),
        "Defence": lambda t: t.gm.do("attack", character="Ogre", target="Ada"),
        "Summon": _does("summon"),
        "Cast": _does("cast", target="Ogre"),
        "Place an Aspect": _does("maneuver", target="Ogre", aspect="Dizzy"),
        "Define a fact": _does("define_fact", fact="Ogres nap at noon"),
    },
}


def rolls_of(t):
    return [line.roll for entry in t.gm.log() for line in entry.lines if line.roll]


def a_trait_works_on_a_games_own_roll(bench, kind):
    keen = {
        "name": "Keen",
        "bonuses": [{"on": kind, "add": bench.n, "advantage": True}],
        "results": [{"on": kind, "text": "Neat.", "you": {"give": "Marked"}}],
        "events": [{"on": event, "you": {"change": {"Luck": 1}}} for event in ("miss", "success")],
    }
    t = equipped(bench, traits=[keen])
    t.grant("Keen")
    assert t.total() == 3 + 1
    assert not t.has("Marked")
    ROLLS[bench.game][kind](t)
    t.answer_all()
    (roll,) = [one for one in rolls_of(t) if any(mod.reason == "Keen" for mod in one.mods)]
    assert [mod.value for mod in roll.mods if mod.reason == "Keen"] == [bench.n]
    assert len(roll.dice) == (5 if bench.game == "moonlands" else 3)
    assert t.has("Marked")
    assert t.count("Luck") == 3 + 2


def _harm_from(action, **args):
    def measure(t):
        t.ann.do(action, target="Ogre", modifier=9, **args)
        t.answer_all()
        return rolls_of(t)[1].total if t.game == "2d6" else t.harm("Ogre")

    return measure


def _damage_from_finishing(t):
    # Only 7 to 9 deals damage.
    t.ann.do("finish_them", claim="It is asleep", stat="Forceful")
    return t.harm("Ogre")


def _damage_shrugged_off(t):
    t.gm.do("damage", target="Ada")
    t.answer_all()
    return -t.harm()


def _penalty_for_carrying(t):
    for _ in range(4):
        t.gm.do("give", character="Ada", gear="Dagger")
    return t.character("Ada").score("agility", t.world.house_rules)


def _on_sheet(label):
    return lambda t: t.gm.value("Ada", label)


# How to measure each number that a bonus can add to.
NUMBERS = {
    "2d6": {
        "damage": _harm_from("attack"),
        "melee damage": _harm_from("attack", weapon="Club"),
        "ranged damage": _harm_from("attack", weapon="Sling"),
        "Avoid": _on_sheet("Avoid"),
        "Armor": _on_sheet("Armor"),
        "Wounds borne": lambda t: t.gm.part("Ada", "Wounds").size,
        "Hands": lambda t: t.character("Ada").can_hold,
        "Items attached freely": _penalty_for_carrying,
    },
    "fellowship": {"damage": _damage_from_finishing, "Armor": _damage_shrugged_off},
    "moonlands": {
        "damage": _harm_from("attack"),
        "melee damage": _harm_from("attack", skill="Fists"),
        "ranged damage": _harm_from("attack", skill="Archery"),
        "spell damage": _harm_from("cast"),
        "Armor": lambda t: t.character("Ada").armor,
        "Energize": _on_sheet("Energize"),
        "Energy": _on_sheet("Energy"),
    },
}


# Fellowship's Armor cancels one damage whatever its amount, and in 2D6 only two items can be attached.
MOST_THAT_SHOWS = {("fellowship", "Armor"): 1, ("2d6", "Items attached freely"): 2}


def a_bonus_adds_to_a_games_own_number(bench, number):
    add = min(bench.n, MOST_THAT_SHOWS.get((bench.game, number), bench.n))
    plain, keen = (
        equipped(bench, traits=[{"name": "Keen", "bonuses": [{"on": number, "add": add}]}]) for _ in range(2)
    )
    keen.grant("Keen")
    measure = NUMBERS[bench.game][number]
    assert measure(keen) - measure(plain) == add


for game in ROLLS:
    for term in registry.game(game).pack_terms:
        if term.topic == "rolls" and term.name != "any":
            register(a_trait_works_on_a_games_own_roll, game, term.name)
        elif term.topic == "numbers":
            register(a_bonus_adds_to_a_games_own_number, game, term.name)


def _way_of_rolling(family):
    """A family's roll keys, from its rules or else from its first move."""
    pack = tomllib.loads(FAMILIES[family])
    keys = pack["rules"] if "dice" in pack["rules"] else pack["moves"][0] | {"dice": "1d6cs<=@stat"}
    return {name: keys[name] for name in ("dice", "pool", "at_zero", "under") if name in keys}


def bonuses_work_in_a_family_of_dice(bench, family):
    # With a result for each total, the odds are the whole distribution.
    results = [*({"at_least": total, "name": str(total), "text": "."} for total in range(-20, 30)), {"text": "."}]
    bonuses = {"add": bench.n, "advantage": True, "disadvantage": True, "stat": "Art"}
    keen = {
        "name": "Keen",
        "heroes": True,
        "bonuses": [{"on": "Act", "when": key, key: value} for key, value in bonuses.items()],
    }
    t = bench.table(
        rules=_way_of_rolling(family),
        characters=[{"name": "Ada", "stats": {"Might": 2, "Art": 4}}],
        traits=[keen],
        moves=[{"name": "Act", "results": results}, {"name": "Prepare", "you": {"next": bench.n}}],
    )

    def odds(*ticked, stat="Might", modifier=0):
        found = t.ann.odds("own_move", move="Act", stat=stat, modifier=modifier, bonuses=list(ticked))
        return {int(total): Fraction(chance) for total, chance in found.items() if Fraction(chance)}

    def mean(chances):
        return sum(total * chance for total, chance in chances.items())

    plain, raised = odds(), odds(modifier=bench.n)
    assert mean(raised) > mean(plain)
    assert odds("add") == raised
    assert odds("stat") == odds(stat="Art")
    assert mean(odds("advantage")) > mean(plain)
    assert mean(odds("disadvantage")) < mean(plain)
    t.move("Prepare")
    assert odds() == raised


for family in FAMILIES:
    register(bonuses_work_in_a_family_of_dice, "custom", family)
