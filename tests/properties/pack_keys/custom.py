"""The keys that only a game of your own has."""

from tableside.engine.sheets import Listing
from tableside.games.custom.rules import HUES
from tests.properties.pack_keys.carriers import in_play
from tests.properties.pack_keys.demos import register, shows
from tests.properties.pack_keys.vocabulary import LUCKY, keen, players_rules

MARGIN = [{"at_least": 0, "name": "Success", "text": "Made."}, {"text": "Missed."}]


def _rolling(bench, owner, move=(), **keys):
    """A table at which the move Act is rolled by some keys, which are the move's own or those of the rules."""
    act = {"name": "Act", "stat": "Might", "results": MARGIN, **dict(move)}
    return bench.table(**{"moves": [act | keys]} if owner == "OwnMove" else {"moves": [act], "rules": keys})


def a_pool_takes_dice_and_can_run_out(bench, owner):
    t = _rolling(bench, owner, dice="1d8kh1", pool=True, at_zero="2d8kl1")
    t.move("Act", modifier=bench.n)
    assert t.last_roll().expression == f"{1 + 1 + bench.n}d8kh1"
    t.move("Act", modifier=-2)
    assert t.last_roll().expression == "2d8kl1"


def a_roll_can_be_under_its_stat(bench, owner):
    t = _rolling(bench, owner, dice="1d20", under=True)
    assert t.ann.odds("own_move", move="Act", modifier=4)["Success"] == "1/4"


def a_roll_can_be_against_a_difficulty(bench, owner):
    t = _rolling(bench, owner, dice="1d6", against="difficulty")
    t.move("Act", difficulty=bench.n)
    assert t.last_roll().margin == 3 + 1 - bench.n


for owner in ("OwnMove", "Rules"):
    register(a_pool_takes_dice_and_can_run_out, "custom", owner, **{owner: "dice pool at_zero"})
    register(a_roll_can_be_under_its_stat, "custom", owner, **{owner: "under"})
    register(a_roll_can_be_against_a_difficulty, "custom", owner, **{owner: "against"})


@shows("custom")
def a_move_can_turn_off_what_the_rules_turn_on(bench):
    moves = [{"name": "Act", "stat": "Might", "under": False, "results": MARGIN}]
    t = bench.table(rules={"dice": "1d20", "under": True}, moves=moves)
    assert t.total("Act") == 3 + 1


@shows("custom", OwnMove="resist")
def a_target_resists_with_the_named_stat_and_their_bonuses(bench):
    move = {"name": "Act", "stat": "Art", "against": "roll", "resist": "Might", "results": MARGIN}
    t = bench.table(moves=[move], traits=keen(bonuses=[{"on": "resist", "add": bench.n}]))
    t.move("Act", target="Bo")
    t.answer_all()
    assert t.last_roll().total == 6 + 1 + bench.n


def a_result_can_go_by_the_faces(bench, owner):
    lucky = {"showing": bench.n, "alike": 3, "text": "Triples.", **LUCKY}
    moves = [
        {"name": name, "dice": dice, "results": [*[lucky] * (owner == "Result"), {"text": "Plain."}]}
        for name, dice in (("Two", "2d6"), ("Three", "3d6"))
    ]
    t = bench.table(moves=moves, traits=keen(results=[{"on": "any", **lucky}] * (owner == "AddedResult")))
    for t.face, move, luck in ((bench.n + 1, "Three", 3), (bench.n, "Two", 3), (bench.n, "Three", 4)):
        t.move(move)
        assert t.count("Luck") == luck


for owner in ("Result", "AddedResult"):
    register(a_result_can_go_by_the_faces, "custom", owner, **{owner: "showing alike"})


@shows("custom", Rules="blurb text colour backdrop difficulties")
def the_rules_give_the_game_its_words_and_its_look(bench):
    rules = {
        "blurb": "Moles at war.",
        "text": "Dig.",
        "colour": "plum",
        "backdrop": "night",
        "difficulties": {"Rock": bench.n},
    }
    t = bench.table(rules=rules, moves=[{"name": "Act", "against": "difficulty", "results": MARGIN}])
    branding = t.opened().game.branding(t.opened().library)
    assert branding.blurb == "Moles at war."
    assert branding.text == "Dig."
    assert branding.hue == HUES["plum"]
    assert branding.backdrop == "night"
    assert t.ann.choices("own_move", "difficulty", move="Act") == [f"Rock {bench.n}"]


@shows("custom", Rules="array")
def a_new_character_hands_out_the_array(bench):
    t = bench.table(rules={"array": [bench.n, 1]})
    cat = t.join("Cat")
    cat.refused("create", name="Cy", might=bench.n, art=bench.n)
    cat.do("create", name="Cy", might=1, art=bench.n)
    assert t.character("Cy").stats == {"Might": 1, "Art": bench.n}


@shows("custom", Rules="points start least most")
def a_new_character_spends_points_within_bounds(bench):
    t = bench.table(rules={"points": 6, "start": 2, "least": 1, "most": 7})
    cat = t.join("Cat")
    for might, art in ((8, 1), (0, 5), (5, 6)):
        cat.refused("create", name="Cy", might=might, art=art)
    cat.do("create", name="Cy", might=7, art=1)
    assert t.character("Cy").stats == {"Might": 7, "Art": 1}


def a_new_character_picks_traits_and_gear(bench, owner):
    picks = {"picks": [{"name": "Your kit", "count": 2, "traits": ["Marked"], "gear": ["Rope", "Lamp"]}]}
    entries = {"rules": picks} if owner == "Rules" else {"playbooks": [{"name": "Mole", **picks}]}
    t = bench.table(gear=[{"name": "Rope"}, {"name": "Lamp"}], **entries)
    t.join("Cat").do("create", name="Cy", **{"pick.1": ["Marked", "Lamp"]})
    assert t.has("Marked", "Cy")
    assert [item.name for item in t.character("Cy").items] == ["Lamp"]


for owner in ("Rules", "Playbook"):
    register(a_new_character_picks_traits_and_gear, "custom", owner, **{owner: "picks", "Pick": "count traits gear"})


@shows("custom", Rules="harm down", OwnStat="empty", Trait="out")
def harm_runs_through_its_tracks_and_puts_someone_out(bench):
    t = bench.table(
        rules={"harm": ["Luck", "Art"], "down": "Down"},
        stats=[{"name": "Art", "empty": {"give": "Marked"}}],
        traits=[{"name": "Down", "out": True}],
    )
    t.gm.do("harm", character="Ada", amount=5)
    assert t.count("Luck") == 0
    assert not t.has("Marked")
    t.gm.do("harm", character="Ada", amount=1)
    assert t.has("Marked")
    assert "Down" in t.ann.refused("own_move", move="Try").message


@shows("custom", Rules="turns initiative")
def a_fight_goes_by_initiative(bench):
    bench.table(rules={"turns": False}).gm.refused("start_fight")
    t = bench.table(rules={"turns": True, "initiative": "1d6+@Might"})
    t.gm.do("start_fight")
    assert "turn" in t.ann.refused("own_move", move="Try").message
    t.move(by="Ogre")


@shows("custom", OwnStat="text was", OwnNumber="text start was", SheetField="was")
def a_renamed_place_keeps_its_value(bench):
    t = bench.table(numbers=[{"name": "Armor", "start": bench.n}], fields=[{"name": "Look"}])
    t.ann.do("fill_in", **{"text.look": "Tall"})
    t.entries |= {"stats": [{"name": "Might"}], "numbers": [], "fields": [], "characters": []}
    renamed = bench.entries(
        stats=[{"name": "Craft", "was": "Art", "text": "For making."}],
        numbers=[{"name": "Hide", "was": "Armor", "text": "It soaks harm."}],
        fields=[{"name": "Looks", "was": "Look"}],
    )
    t.change_pack(**renamed)
    assert t.character("Ada").stats["Craft"] == 3
    assert t.character("Ada").numbers == {"Hide": bench.n}
    assert t.character("Ada").fields == {"Looks": "Tall"}
    assert "For making." in players_rules(t)["Craft"]
    assert "It soaks harm." in players_rules(t)["Hide"]


@shows("custom", SheetField="text kind suggest")
def a_field_is_asked_for_as_written(bench):
    t = bench.table(
        fields=[{"name": "Look", "text": "In a word.", "suggest": ["Tall"]}, {"name": "Debts", "kind": "list"}]
    )
    assert t.ann.field("fill_in", "text.look").help == "In a word."
    assert t.ann.choices("fill_in", "text.look") == ["Tall"]
    t.ann.do("fill_in", **{"text.debts": "Pim\nOsk"})
    assert isinstance(t.ann.part("Ada", "Debts"), Listing)
    assert t.ann.rows("Ada", "Debts") == ["Pim", "Osk"]


@shows("custom", Gear="secret")
def secret_gear_is_off_the_rules_page(bench):
    t = bench.table(gear=[{"name": "Crown", "secret": True}, {"name": "Hat"}])
    assert {"Crown", "Hat"} & set(players_rules(t)) == {"Hat"}


@shows("custom", Playbook="stats gear")
def a_playbook_adds_to_stats_and_gives_gear(bench):
    t, name = in_play(bench, "playbooks", {"stats": {"Art": bench.n}, "gear": ["Rope"]}, gear=[{"name": "Rope"}])
    assert t.character(name).stats["Art"] == bench.n
    assert t.gm.rows(name, "Gear") == ["Rope"]


def a_profile_makes_its_character(bench, list_name):
    profile = {
        "playbook": "Mole",
        "stats": {"Art": bench.n},
        "fields": {"Look": "Tall"},
        "gear": ["Bow"],
        "sizes": {"Luck": 20, "Arrows": 30},
        "counts": {"Luck": 10 + bench.n, "Arrows": 20 + bench.n},
    }
    t, name = in_play(
        bench,
        list_name,
        profile,
        playbooks=[{"name": "Mole", "traits": "Marked"}],
        fields=[{"name": "Look"}],
        gear=[{"name": "Bow", "counters": "Arrows"}],
        counters=[{"name": "Arrows", "most": 6}],
    )
    assert t.has("Marked", name)
    assert t.character(name).stats["Art"] == bench.n
    assert t.character(name).fields == {"Look": "Tall"}
    assert t.gm.rows(name, "Gear") == ["Bow"]
    assert t.count("Luck", name) == 10 + bench.n
    assert t.count("Arrows", name) == 20 + bench.n


PROFILE = "playbook stats fields gear sizes counts"
register(a_profile_makes_its_character, "custom", "characters", ReadyCharacter=PROFILE)
register(a_profile_makes_its_character, "custom", "enemies", Enemy=PROFILE)
