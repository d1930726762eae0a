"""The keys that only 2D6 has."""

from tableside.games.two_d6.content_types import ATTRIBUTES
from tableside.games.two_d6.upgrades import BONUS_FOR_KEY
from tests.properties.pack_keys.carriers import in_play
from tests.properties.pack_keys.demos import register, shows
from tests.properties.pack_keys.rolls import NUMBERS, ROLLS, equipped, rolls_of

PROFILE = f"{' '.join(ATTRIBUTES)} talents abilities gear weapon damage ranged natural armor skilled_fighter fate"


def a_profile_makes_its_character(bench, list_name):
    scores = {attribute: bench.random.randint(1, 5) for attribute in ATTRIBUTES}
    weapon = {"weapon": "Spit", "damage": "d4", "ranged": True, "natural": True}
    own = {"talents": ["Law"], "abilities": ["Duelist"], "gear": ["Dagger"], "armor": bench.n, "skilled_fighter": True}
    t, name = in_play(bench, list_name, {**scores, **weapon, **own, "fate": bench.n})
    for attribute, label in ATTRIBUTES.items():
        assert t.gm.value(name, label) == f"+{scores[attribute]}"
    assert t.gm.rows(name, "Talents") == ["Law"]
    assert "Duelist" in t.gm.rows(name, "Abilities")
    assert t.gm.value(name, "Armor") == bench.n
    made = t.character(name)
    assert made.fate == bench.n
    assert made.is_skilled
    items = {item.name: item for item in made.items}
    assert list(items) == ["Spit", "Dagger"]
    assert items["Spit"].damage == "d4"
    assert items["Spit"].ranged
    assert items["Spit"].natural


register(a_profile_makes_its_character, "2d6", "characters", ReadyCharacter=PROFILE)
register(a_profile_makes_its_character, "2d6", "enemies", Enemy=PROFILE)


@shows("2d6", Gear="kind damage ranged natural")
def a_weapon_deals_its_damage(bench):
    weapon = {"kind": "weapon", "damage": f"{bench.n}d4", "ranged": True, "natural": True}
    t, _ = in_play(bench, "gear", weapon | {"bonuses": [{"on": "ranged damage", "add": 1}]})
    t.ann.do("attack", target="Ogre", weapon="It", modifier=9)
    t.answer_all()
    assert rolls_of(t)[1].total == 3 * bench.n + 1
    assert "It" not in t.ann.choices("move_item", "item")


@shows("2d6", Gear="armor hands")
def armor_protects_and_has_a_size(bench):
    t, _ = in_play(bench, "gear", {"kind": "armor", "armor": bench.n, "hands": 3})
    assert t.gm.value("Ada", "Armor") == bench.n
    assert "3 Hands" in str(t.gm.sheet("Ada"))


@shows("2d6", Gear="secret")
def secret_gear_is_not_in_the_builder(bench):
    t = bench.table(gear=[{"name": "Crown", "secret": True}, {"name": "Hat"}])
    assert {"Crown", "Hat"} & set(t.join("Cat").choices("create", "gear")) == {"Hat"}


@shows("2d6", Beast="hands")
def a_beast_carries_so_much(bench):
    t = bench.table(beasts=[{"name": "Goat", "hands": bench.n}])
    t.gm.do("add_carrier", beast="Goat")
    assert t.world.carriers[0].hands == bench.n


@shows("2d6", Ability="skilled_fighter fists")
def an_ability_changes_how_someone_fights(bench):
    t, _ = in_play(bench, "abilities", {"skilled_fighter": True, "fists": f"{bench.n}d8"})
    assert t.character("Ada").is_skilled
    t.face = 2
    t.ann.do("attack", target="Ogre", weapon="Bare hands", modifier=9)
    t.answer_all()
    assert rolls_of(t)[1].total == 2 * bench.n


def a_former_key_is_a_bonus(bench, key):
    on = BONUS_FOR_KEY[key]
    plain, able = (equipped(bench, abilities=[{"name": "Knack", key: 2}]) for _ in range(2))
    able.gm.do("ability", character="Ada", ability="Knack")

    def total(t):
        ROLLS["2d6"][on](t)
        return rolls_of(t)[0].total

    measure = NUMBERS["2d6"].get(on, total)
    assert measure(able) - measure(plain) == 2


for key in BONUS_FOR_KEY:
    register(a_former_key_is_a_bonus, "2d6", key, Ability=key)


@shows("2d6", RandomTable="wounds")
def a_wound_comes_from_the_latest_table(bench):
    wounds = [{"name": "A bent nose", "attribute": "strength", "penalty": -bench.n}]
    t = bench.table(wound_tables=[{"name": "Brawls", "wounds": wounds}], moves=[{"name": "Fall", "you": {"harm": 1}}])
    assert "A bent nose" in t.move("Fall")
    assert t.total() == 3 + 1 - bench.n


@shows("2d6", RandomTable="for_wounds", TableRow="attribute penalty")
def a_random_table_is_for_wounds(bench):
    rows = [{"text": "A bent nose", "attribute": "Strength", "penalty": -bench.n}]
    chart = {"name": "Brawls", "for_wounds": True, "rows": rows}
    t = bench.table(random_tables=[chart], moves=[{"name": "Fall", "you": {"harm": 1}}])
    assert "A bent nose" in t.move("Fall")
    assert t.total() == 3 + 1 - bench.n
