"""Ada stays with the Troll, and Bo faces the Queen at the gate."""

import pytest

from tests.support.services import collect

GATE = "The gate"


def split(t, **how):
    t.gm.do("open_thread", title=GATE, cast=["Bo"], **how)
    t.enemy("Queen", "Armies", "Magic", "Dread", role="overlord", thread=GATE)
    t.gm.do("advantage", character="Bo", target="Queen", name="High ground")
    return t


def edges(t, thread):
    with (world := t.world).in_scene(t.gm.view(thread).thread):
        return [one.name for one in world.advantages]


def test_one_groups_scene_ends_and_they_feast_while_the_other_keeps_its_advantage_and_its_overlord(t):
    t.ann.do("advantage", target="Troll", name="Behind it")
    split(t)
    t.mark("Ada", "Agile"), t.mark("Bo", "Agile")
    t.ben.do("look_closely", [6, 6])
    t.gm.do("end_scene")
    t.ann.do("feast")
    assert (t.marks("Ada"), t.marks("Bo"), edges(t, "t1"), edges(t, GATE)) == ([], ["Agile"], [], ["High ground"])
    assert "cannot Feast" in t.ben.refused("feast").message
    assert t.ann.refused("feast", eaters=["Ada", "Bo"]).message == "Bo is in another scene."
    assert "The Overlord is here" in [panel.label for panel in t.ben.view().panels]
    assert "The Overlord is here" not in [panel.label for panel in t.ann.view().panels]


def test_only_the_scene_with_the_overlord_brings_an_offer(t):
    split(t)
    for name in ("Ada", "Bo"):
        t.gm.do("correct", character=name, status="taken_out")
    assert t.waiting() == ["What does the Overlord offer Bo?"]


@pytest.mark.parametrize("private", [False, True])
def test_a_vote_reaches_everyone_wherever_it_is_called(t, private):
    split(t, private=private)
    t.gm.do("reward", deeds=["struck"], thread=GATE)
    t.ann.answer("Vote", reward_1="level")
    t.ben.answer("Vote", reward_1="level")
    assert (t.ann.asked(), t.ben.asked()) == (["Ada takes an Advancement"], ["Bo takes an Advancement"])
    assert ("Ada reaches level 2" in t.ann.story("t1"), "Bo reaches level 2" in t.ben.story(GATE)) == (True, True)
    assert ("Bo votes" in t.ann.story(), "Bo reaches" in t.ann.story()) == (True, not private)
    t.gm.do("undo")
    assert [
        line.text for one in t.gm.log() for line in one.lines if "reaches" in line.text and not line.struck_by
    ] == []


def test_a_vote_goes_on_in_the_open_when_its_scene_is_joined_to_a_private_one(t):
    split(t)
    t.gm.do("reward", deeds=["struck"], thread=GATE)
    t.gm.do("open_thread", title="The cellar", cast=["Queen"], private=True)
    t.gm.do("join_scenes", thread=GATE, into="The cellar")
    assert (t.ann.asked(), t.ben.asked()) == (["Vote for a reward"],) * 2


def test_recover_is_for_the_whole_fellowship(t):
    t.ann.do("pass_gear", item=t.character("Ada").items[0].id, to="Bo")
    split(t, private=True)
    t.mark("Ada", "Agile"), t.mark("Bo", "Agile")
    t.gm.do("recover", thread=GATE)
    assert (t.marks("Ada"), t.marks("Bo"), edges(t, GATE)) == ([], [], [])
    assert not any(item.lent_by for item in t.character("Bo").items)
    assert ("Recovers" in t.ann.story(), "Recovers" in t.ben.story(GATE)) == (True, True)


def test_bonds_span_the_table_but_partners_do_not(t):
    split(t)
    t.bond()
    assert t.ann.refused("overcome", partners=["Bo"]).message == "Bo is in another scene."
    assert [[cell.value for cell in row] for row in t.ann.panel("Bonds").parts[0].cells] == [["", "●"], ["●", ""]]


def test_a_bond_that_is_forged_in_private_shows_only_once_the_gm_shares_it(t):
    split(t, private=True)
    t.ben.do("forge_bond", other="Ada", text="I doubt her")
    assert "doubt" not in str(t.ann.view())
    t.gm.do("move_cast", cast=["Bo"], thread="t1")
    assert "doubt" not in str(t.ann.view())
    t.gm.do("share_text", texts=t.gm.choices("share_text", "texts"))
    assert "doubt" in str(t.ann.view())


def test_an_advantage_goes_along_only_with_its_target_and_a_companion_follows(t):
    t.companion()
    t.enemy("Wolf", "Fast")
    t.ann.do("advantage", target="Troll", name="Behind it")
    t.ann.do("advantage", target="Wolf", name="Its tail")
    args = {"title": GATE, "cast": ["Ada", "Troll"]}
    shown = t.gm.preview("open_thread", **args)
    assert (shown.warnings, shown.notes) == (["The Advantage over Wolf is lost: Its tail."], ["Also going: Mule."])
    t.gm.do("open_thread", **args)
    assert (edges(t, GATE), edges(t, "t1")) == (["Behind it"], [])
    assert t.ann.choices("bound_in_service", "companion") == ["Mule"]


def test_a_companion_leaves_their_own_scene_when_the_last_bond_is_erased_in_another(t):
    t.companion()
    t.gm.do("open_thread", title=GATE, cast=["Bo", "Mule"])
    t.ann.do("erase_bond", other="Mule")
    assert "Mule leaves, because nobody has a Bond" in t.ben.story(GATE)


def test_the_overlord_outlasts_a_closed_scene_and_a_common_foe_does_not(t):
    split(t)
    t.enemy("Guard", "Armed", thread=GATE)
    assert "go off stage, and are kept in People: Guard" in t.gm.preview("close_thread", thread=GATE).outcome
    t.gm.do("close_thread", thread=GATE)
    assert [one.name for one in t.world.everyone()] == ["Ada", "Bo", "Troll", "Queen"]


def test_an_undo_that_reaches_past_a_private_bond_leaves_none_with_nobody(t):
    split(t, private=True)
    cy = t.join("Cy")
    cy.do("create", name="Cyd", playbook=cy.choices("create", "playbook")[0])
    t.ben.answer("Bond", **{t.ben.question().form.fields[0].name: "I trust Cyd"})
    cy.do("undo")
    t.move_house()
    assert (t.character("Bo").bonds, t.ben.view().questions) == ([], [])


def test_a_hero_who_died_in_private_takes_no_vote_or_reward_from_the_living_one(t):
    split(t, private=True)
    t.gm.do("correct", character="Bo", status="dead"), t.gm.do("session")
    t.ben.do("create", name="Cor", playbook=t.ben.choices("create", "playbook")[0])
    t.ann.answer("Bond"), t.ben.answer("Bond")
    t.gm.do("move_cast", cast=["Cor"], thread="t1"), t.mark("Cor", "Agile"), t.mark("Ada", "Agile")
    t.gm.do("reward", deeds=["struck"])
    t.ann.answer("Vote", reward_1="heal")
    assert "Cor votes" in t.ben.answer("Vote", reward_1="heal")
    assert t.ben.asked() == ["Cor heals a stat of any hero or Companion"]


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("runs_out", [False, True])
def test_a_hero_who_has_left_the_scene_still_rolls_against_their_own_threat(t, private, runs_out):
    t.gm.do("pace", kind="hours", length=1), t.gm.do("threat", targets=["Bo"], threat="A boulder")
    t.gm.do("open_thread", title=GATE, cast=["Bo"], private=private)
    if runs_out:
        t.tables.dice.left.extend([6, 6])
        collect(t.tables, 3600)
    else:
        t.ben.answer("threat", [6, 6])
    assert t.waiting() == []
    assert "steps in" not in t.gm.story("t1")
