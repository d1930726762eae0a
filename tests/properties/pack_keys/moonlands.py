"""The keys that only Moonlands has."""

from tests.properties.pack_keys.carriers import in_play
from tests.properties.pack_keys.demos import register, shows
from tests.properties.pack_keys.vocabulary import players_rules
from tests.support.workbench import hero_entry

ROAD = {
    "name": "Road",
    "zones": [{"name": "Gate"}, {"name": "Yard"}, {"name": "Hall"}],
    "borders": [{"between": ["Gate", "Yard"]}, {"between": ["Yard", "Hall"]}],
}


def with_spell(bench, spell, **entries):
    """A table at which Ada knows one spell. Every die shows +1, so with no modifier a roll against the Ogre is a tie."""
    return bench.table(
        spells=[{"name": "Hex", "points": 4, **spell}], magi=[hero_entry("moonlands", "Ada", spells=["Hex"])], **entries
    )


def cast(t, **args):
    told = t.ann.do("cast", **args)
    t.answer_all()
    return told


@shows("moonlands", Skill="text", Region="text", Spell="text")
def the_rules_page_has_each_entrys_text(bench):
    entries = {"skills": "Juggling", "regions": "Fen", "spells": "Hex"}
    extra = {"spells": {"points": 1, "effect": "words"}}
    t = bench.table(
        **{kind: [{"name": name, "text": "Quite rare.", **extra.get(kind, {})}] for kind, name in entries.items()}
    )
    for name in entries.values():
        assert "Quite rare." in players_rules(t)[name]
    assert "Juggling" in t.ann.choices("challenge", "skill")


@shows("moonlands", Region="apart")
def a_region_apart_keeps_its_creatures(bench):
    newt = {"name": "Newt", "aspect": "Shy", "region": "Fen", "energy": 1}
    t = bench.table(
        regions=[{"name": "Fen", "apart": True}],
        creatures=[newt],
        magi=[hero_entry("moonlands", "Ada", rings=["Newt"])],
    )
    assert "Fen creatures serve only Fen magi" in str(t.ann.preview("summon", ring="Newt"))


def a_being_has_its_numbers(bench, list_name):
    own = {
        "creatures": {"aspect": "Damp", "region": "Naroom", "blocks": False},
        "foes": {"aspects": ["Damp"], "wild": True},
    }
    numbers = {"energy": 2 + bench.n, "skills": {"Lore": bench.n}, "powers": {"Toughness": bench.n}}
    t, name = in_play(bench, list_name, numbers | own[list_name])
    made = t.character(name)
    assert t.gm.value(name, "Energy") == 2 + bench.n
    assert t.gm.value(name, "Lore") == f"+{bench.n}"
    assert made.armor == bench.n
    assert [aspect.name for aspect in made.aspects] == ["Damp"]
    assert made.kind == "creature"
    if list_name == "creatures":
        assert not made.blocks
        assert t.harm() == 2 + bench.n + t.world.house_rules.surcharge


register(a_being_has_its_numbers, "moonlands", "creatures", Creature="aspect region energy skills powers blocks")
register(a_being_has_its_numbers, "moonlands", "foes", Foe="aspects energy skills powers wild")


def a_magi_is_as_written(bench, list_name):
    things = {"rings": ["Sootling"], "spells": ["Gust"], "relics": ["Moonglass Lens"]}
    training = [{"skill": "Craft"}, {"skill": "Stealth", "narrow": "in fog"}]
    t, name = in_play(
        bench,
        list_name,
        {"region": "Naroom", "aspects": ["Old", "Vain"], "skills": {"Craft": bench.n}, "training": training, **things},
    )
    assert t.character(name).region == "Naroom"
    assert t.gm.rows(name, "Aspects") == ["Old", "Vain"]
    for key, names in things.items():
        assert t.gm.rows(name, key.title()) == names
    for skill, ticked, added in (("Craft", [], bench.n + 1), ("Stealth", [], 0), ("Stealth", ["in fog"], 2)):
        t.gm.do("challenge", character=name, skill=skill, **{"bonuses": ticked} if ticked else {})
        t.answer_all()
        assert t.last_roll().total == 4 + added


MAGI = "region aspects skills rings spells relics training"
register(a_magi_is_as_written, "moonlands", "magi", ReadyMagi=MAGI, Training="skill narrow")
register(a_magi_is_as_written, "moonlands", "rivals", Rival=MAGI)


@shows("moonlands", Spell="points region effect strength drain you target")
def a_spell_costs_harms_and_drains(bench):
    effects = {"you": {"change": {"Luck": 1}}, "target": {"give": "Marked"}}
    t = with_spell(bench, {"region": "Naroom", "effect": "harm", "strength": bench.n, "drain": True, **effects})
    cast(t, target="Ogre", modifier=1)
    assert t.harm("Ogre") == 1 + bench.n
    assert t.harm() == 4 + t.world.house_rules.surcharge - (1 + bench.n)
    assert t.count("Luck") == 4
    assert t.has("Marked", "Ogre")


@shows("moonlands", Spell="zone turns also", SpellEffect="effect strength")
def a_spell_restores_and_shields_a_zone_for_some_turns(bench):
    spell = {
        "effect": "restore",
        "strength": 1,
        "zone": True,
        "turns": 2,
        "also": [{"effect": "shield", "strength": bench.n}],
    }
    t = with_spell(bench, spell)
    t.gm.do("correct", character="Bo", stress=5)
    cast(t)
    assert t.harm("Bo") == 4
    assert [t.character(name).armor for name in ("Ada", "Bo", "Ogre")] == [bench.n, bench.n, 0]
    t.move(by="Bo")
    assert t.harm("Bo") == 3


@shows("moonlands", Spell="range")
def a_spell_reaches_as_far_as_its_range(bench):
    t = with_spell(bench, {"effect": "harm", "range": 2}, maps=[ROAD])
    t.gm.do("use_map", map="Road")
    cast(t, target="Ogre", modifier=1)
    assert t.harm("Ogre") == 1 + 4


@shows("moonlands", Relic="points powers secret")
def a_relic_costs_its_points_and_lends_its_powers(bench):
    t = bench.table(
        relics=[
            {"name": "Wings", "points": bench.n, "powers": {"Flight": 1}},
            {"name": "Crown", "points": 1, "secret": True},
        ]
    )
    assert "Crown" not in t.join("Cat").choices("create", "relics")
    before = t.character("Ada").power_points
    t.ann.do("buy_power", power="A relic", which="Wings")
    assert t.character("Ada").power_points == before - bench.n
    assert t.character("Ada").power("Flight") == 1


@shows("moonlands", Relic="charges recharge")
def a_relic_runs_out_and_recharges(bench):
    bonuses = [{"on": "any", "add": 1, "when": "by its light"}]
    t, _ = in_play(bench, "relics", {"charges": bench.n, "recharge": "scene", "bonuses": bonuses})
    for _ in range(bench.n):
        assert t.total(bonuses=["by its light"]) == 5
    t.ann.refused("own_move", move="Try", bonuses=["by its light"])
    t.pass_time("scene")
    assert t.total(bonuses=["by its light"]) == 5


@shows("moonlands", Relic="weapon armor energize skills")
def a_relics_former_keys_are_bonuses(bench):
    t, _ = in_play(bench, "relics", {"weapon": 2, "armor": 2, "energize": 2, "skills": {"Might": 2}})
    assert t.total() == 3 + 1 + 2
    assert t.character("Ada").armor == 2
    assert t.gm.value("Ada", "Energize") == 4 + 2
    t.ann.do("attack", target="Ogre", skill="Fists", modifier=3)
    t.answer_all()
    # She beats the Ogre's Fists of 2 by 1.
    assert t.harm("Ogre") == 1 + 2


@shows("moonlands", Map="zones borders", MapZone="height aspects", MapBorder="between barrier needs")
def a_map_is_laid_out_as_written(bench):
    zones = [{"name": "Gate", "aspects": ["Muddy"]}, {"name": "Roof", "height": bench.n}]
    t = bench.table(
        maps=[
            {
                "name": "Keep",
                "zones": zones,
                "borders": [{"between": ["Gate", "Roof"], "barrier": bench.n, "needs": "Flight"}],
            }
        ]
    )
    t.gm.do("use_map", map="Keep")
    assert [zone.height for zone in t.world.zones] == [0, bench.n]
    assert "Muddy" in t.ann.choices("challenge", "tags")
    assert t.world.borders[0].barrier == bench.n
    assert t.world.borders[0].needs == "Flight"
