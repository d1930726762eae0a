"""Everything that can bring rules to a sheet brings each kind of rule, and every entry shows its own words."""

from tableside.games import registry
from tableside.games.fellowship.content_types import Advancement
from tableside.kit.homebrew.trait_types import CharacterTemplate, RuleSource
from tests.properties.pack_keys.demos import register
from tests.support.workbench import GAMES, SIMPLE_RESULTS, foe_entry, hero_entry


def _take_ready(t):
    t.join("Cat").do("take_ready", ready="It")
    return "It"


def _add_enemy(t):
    t.gm.do("add_enemy", enemy="It")
    return "It"


def _create(t):
    t.join("Cat").do("create", name="Cy", playbook="It")
    return "Cy"


def _gm_does(action, **args):
    def bring(t):
        t.gm.do(action, character="Ada", **args)
        return "Ada"

    return bring


def _companion(t):
    t.ann.do("forge_bond", other="", companion="It", text="It follows me")
    return "It"


def grant_fellowship(t):
    t.gm.do("add_community", name="Millby", need="Rain")
    t.gm.do("grant_fellowship", hero="Ada", moves=["It", *t.gm.choices("grant_fellowship", "moves")[:2]])
    t.ann.answer(move="It")
    return "Ada"


def summon(t):
    t.gm.do("buy_power", character="Ada", gift=True, power="A Ring", which="It")
    t.ann.do("summon", modifier=9)
    t.answer_all()
    return "It"


def _hero(game):
    return hero_entry(game, "It", **{"playbook": "Orc"} if game == "fellowship" else {})


# For each list of a pack: the least that an entry called "It" needs, and how it comes into play. That gives its holder.
ROUTES = {
    "traits": (lambda game: {}, _gm_does("grant", trait="It")),
    "characters": (_hero, _take_ready),
    "heroes": (_hero, _take_ready),
    "magi": (_hero, _take_ready),
    "rivals": (_hero, _add_enemy),
    "enemies": (lambda game: foe_entry(game, "It"), _add_enemy),
    "foes": (lambda game: foe_entry(game, "It"), _add_enemy),
    "abilities": (lambda game: {}, _gm_does("ability", ability="It")),
    "gear": (lambda game: {}, _gm_does("give", gear="It")),
    "playbooks": (lambda game: {}, _create),
    "advancements": (lambda game: {}, _gm_does("give_advancement", advancement="It")),
    "companions": (lambda game: {"stats": ["Loyal"]}, _companion),
    "fellowship_moves": (lambda game: {}, grant_fellowship),
    "creatures": (lambda game: {"aspect": "Shy", "region": "Cald", "energy": 3}, summon),
    "relics": (lambda game: {"points": 1}, _gm_does("buy_power", gift=True, power="A relic", which="It")),
}


def in_play(bench, list_name, keys, **others):
    """Return a table at which an entry with some keys has come into play, and the name of the character who has it."""
    least, bring = ROUTES[list_name]
    entry = {key.lower(): value for key, value in least(bench.game).items()} | {"name": "It", **keys}
    if list_name == "advancements":
        list_name, entry = "playbooks", {"name": "Adaling", "advancements": [entry]}
    t = bench.table(**others | {list_name: [*others.get(list_name, []), entry]})
    holder = bring(t)
    t.answer_all()
    return t, holder


def an_entry_brings_its_rules(bench, list_name):
    rules = {
        "moves": "Knack",
        "counters": "Tally",
        "bonuses": [{"on": "Knack", "add": 2}],
        "results": [{"on": "Knack", "text": "Neat.", "you": {"change": {"Tally": 1}}}],
        "events": [{"on": "success", "you": {"change": {"Tally": 10}}}],
    }
    rules |= {} if list_name == "traits" else {"traits": "Marked"}
    knack = {"name": "Knack", "dice": "1d6+@Luck", "no_stat": True, "results": SIMPLE_RESULTS}
    t, holder = in_play(bench, list_name, rules, moves=[knack], counters=[{"name": "Tally"}])
    assert t.count("Tally", holder) == 0
    assert t.has("Marked", holder) == (list_name != "traits")
    assert "Knack" not in t.gm.rows("Bo", "Moves")
    assert t.total("Knack", holder) == 3 + 3 + 2
    assert t.count("Tally", holder) == 11


def an_entry_gives_its_emblem(bench, list_name):
    t, holder = in_play(bench, list_name, {"emblem": "fish"})
    assert t.character(holder).likeness.emblem == "fish"


def an_entry_shows_its_text(bench, list_name):
    t, holder = in_play(bench, list_name, {"text": "Smells of tar."})
    rules = t.gm.reader().rules().library
    shown = rules.describe(rules.lookup(("playbooks",), "It")) if list_name == "playbooks" else str(t.gm.sheet(holder))
    assert "Smells of tar." in shown


for game in GAMES:
    kinds = dict(registry.game(game).content)
    if game == "fellowship":
        kinds["advancements"] = Advancement
    for list_name, kind in kinds.items():
        if issubclass(kind, RuleSource):
            keys = f"moves counters bonuses results events{' traits' * (list_name != 'traits')}"
            register(an_entry_brings_its_rules, game, list_name, **{kind.__name__: keys})
            register(an_entry_shows_its_text, game, list_name, **{kind.__name__: "text"})
        if issubclass(kind, CharacterTemplate):
            register(an_entry_gives_its_emblem, game, list_name, **{kind.__name__: "emblem"})
