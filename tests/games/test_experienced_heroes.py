"""The GM copies in a hero who has been played elsewhere, in one command."""

import pytest

from tests.support.table import GameTable, in_memory
from tests.support.workbench import Workbench

NAMED = {
    "2d6": {},
    "fellowship": {"playbook": "Dwarf"},
    "moonlands": {"high_concept": "Old", "trouble": "Tired"},
    "custom": {},
}


def build(t, name, **args):
    return t.gm.do("create", experienced=True, name=name, **args)


@pytest.mark.parametrize("game", NAMED)
def test_a_hero_comes_with_traits_and_counters_for_any_player_in_one_folded_line(game):
    t = Workbench(game)
    cy, before = t.join("Cy"), t.world.everyone()
    own = {"own_traits": "Scarred", "own_traits_1_text": "From the war."}
    said = build(t, "Cyd", player="Cy", traits=["Marked"], **own, **{"counter.luck": 7}, **NAMED[game])
    assert (t.has("Marked", "Cyd"), t.has("Scarred", "Cyd"), t.count(of="Cyd")) == (True, True, 7)
    assert (said.splitlines()[0], cy.sheet("Cyd").mine) == ("Cyd joins the story, played by Cy.", True)
    assert "From the war." in str(cy.sheet("Cyd"))
    t.gm.do("undo")
    assert t.world.everyone() == before
    assert cy.refused("create", experienced=True, name="Cyd", **NAMED[game]).field == "experienced"


def test_a_fellowship_hero_has_a_level_advancements_gear_companions_and_bonds():
    t = GameTable(in_memory(), "fellowship")
    ann, ben = t.join("Ann"), t.join("Ben")
    build(t, "Bo", playbook="Elf", player="Ben")
    bo = t.character("Bo").id
    said = build(
        t,
        "Ada",
        playbook="Dwarf",
        player="Ann",
        level=5,
        advancements=["Shoulders Like a Gate", "Not One Step", "Forge in a Bag"],
        own_advancements="Oathkeeper",
        agile=2,
        own_gear="Crown of Ash",
        own_gear_1_tags="Precious",
        own_gear_1_uses=2,
        companions="Mule\nPip",
        companions_1_stats="Strong\nCalm",
        companions_1_bonds="Mule is mine\nMule saved me",
        companions_2_kind="Village scout",
        **{f"bonds_with_{bo}": "I trust Bo", f"bonds_from_{bo}": "I owe Ada"},
    )
    assert said == "Ada joins the story, played by Ann.\nComing with Ada: Mule and Pip."
    assert (ann.reader().is_bookkeeping(ann.log()[-1]), ann.asked(), ben.asked()) == (True, [], [])
    ada = t.character("Ada")
    # The Advancement's +1 to Forceful is in the default, and is not added again.
    assert (ada.level, ada.forceful, ada.agile) == (5, 3, 2)
    assert {"Not One Step", "Oathkeeper"} < {one.name for one in ada.options if one.taken}
    assert [(one.name, one.uses) for one in ada.items if one.name == "Crown of Ash"] == [("Crown of Ash", 2)]
    assert [one.name for one in ada.items].count("Tinker's roll") == 1
    assert ann.rows("Ada", "Bonds") == ["Mule is mine", "Mule saved me", "Pip follows me", "I trust Bo"]
    assert (ben.rows("Bo", "Bonds"), t.character("Mule").is_companion) == (["I owe Ada"], True)
    t.gm.do("give_level", characters=["Ada"])
    assert "Not One Step" not in ann.choices("answer", "advancement", question=ann.question().id)


def test_a_fourth_bond_is_refused():
    t = GameTable(in_memory(), "fellowship")
    args = {"companions": "Village scout", "companions_1_bonds": "A\nB\nC\nD"}
    assert "at most 3" in t.gm.refused("create", experienced=True, name="Ada", playbook="Dwarf", **args).message


def test_a_2d6_hero_has_any_attributes_talents_and_abilities():
    t = GameTable(in_memory(), "2d6")
    axe = {"own_gear": "Moon axe", "own_gear_1_kind": "weapon", "own_gear_1_damage": "d8"}
    build(t, "Ada", strength=4, agility=4, fate=5, talents="Axe\nSong\nMaps", own_abilities="Rage\nLuck", **axe)
    ada = t.character("Ada")
    assert (ada.strength, ada.agility, ada.fate, ada.talents) == (4, 4, 5, ["Axe", "Song", "Maps"])
    assert ([one.name for one in ada.abilities], "Moon axe" in str(t.gm.sheet("Ada"))) == (["Rage", "Luck"], True)


def test_a_magi_has_no_budgets():
    t = GameTable(in_memory(), "moonlands")
    build(t, "Ada", **NAMED["moonlands"], skill_fists=6, skill_art=6, energy=30, refresh=7, power_points=2)
    ada = t.character("Ada")
    assert (ada.skills, ada.energy, ada.fate, ada.power_points) == ({"Art": 6, "Fists": 6}, 30, 7, 2)
    assert ada.skill_points == 0


def test_a_magi_comes_with_powers_of_their_own_design_and_their_training():
    t = GameTable(in_memory(), "moonlands")
    home, other = (one.value for one in t.gm.field("create", "region").choices[:2])
    rings = {"own_rings": ["Bramble", "Wisp"], "own_rings_1_aspect": "Thorny", "own_rings_2_aspect": "Faint"}
    rings |= {"own_rings_1_skill_fists": 6, "own_rings_1_energy": 1, "own_rings_2_power_flight": 1}
    spell = {"own_spells": "Glow", "own_spells_1_points": 4}
    relic = {"own_relics": "Old horn", "own_relics_1_armor": 1}
    training = {"training": ["Art", "Art"], "narrow_training": "when climbing", "narrow_training_1_skill": "Athletics"}
    build(t, "Ada", **NAMED["moonlands"], **rings, **spell, **relic, **training, region=home, adopted=[other], energy=9)
    ada = t.character("Ada")
    assert [(one.name, one.skills, one.powers) for one in ada.rings] == [
        ("Bramble", {"Fists": 6}, {}),
        ("Wisp", {}, {"Flight": 1}),
    ]
    assert [(one.name, one.points) for one in ada.spells] == [("Glow", 4)]
    assert ada.armor == 1
    assert ada.added("Art") == 2
    assert (ada.training[-1].skill, ada.training[-1].narrow) == ("Athletics", "when climbing")
    assert ada.adapted == ada.adopted == [other]
    assert ada.energy == 9


def test_stats_that_a_new_hero_would_roll_are_typed():
    t = Workbench("custom", rules={"start": "3d6"})
    fields = [field.name for field in t.gm.preview("create", experienced=True).fields if field.page == "Stats"]
    assert build(t, "Cyd", **dict.fromkeys(fields, 17)) == "Cyd joins the story, with no player yet."
    assert list(t.character("Cyd").stats.values()) == [17, 17]


def test_a_stat_can_have_the_name_of_a_field_of_this_builder():
    names = ["Experienced", "Gear", "Own gear", "Traits", "Own traits", "Learned"]
    stats = "".join(f'[[stats]]\nname = "{name}"\n' for name in names)
    t = GameTable(in_memory(), "custom", pack=f'game = "custom"\nname = "Mine"\n{stats}')
    build(t, "Cyd", **{f"stat.{name.lower().replace(' ', '_')}": 2 for name in names})
    assert t.character("Cyd").stats == dict.fromkeys(names, 2)
