"""Rules that change under living characters lose nothing, and say what they do."""

import tomllib

import pytest

from tests.support.custom import FAMILIES, OwnGame

BANDS = FAMILIES["bands"]


def stats(seat, name="Ada"):
    return [(part.label, part.value) for part in seat.sheet(name).parts if type(part).__name__ == "Stat"]


def test_a_stat_that_is_renamed_in_the_workshop_keeps_its_score_place_and_rules():
    t = OwnGame("bands")
    before = t.ann.odds("own_move", move="Watch the Water")
    assert "Guile is now Cunning" in t.gm.do("write_entry", list="stats", entry="Guile", name="Cunning")
    assert stats(t.ann) == [("Nerve", "+2"), ("Cunning", "+1"), ("Oars", "−1")]
    assert t.ann.odds("own_move", move="Watch the Water") == before
    assert 'stat = "Cunning"' in t.file()
    # The content is not undone, so the sheets that undo brings back are fitted to it at once.
    t.gm.send("undo", t.gm.view().undo.args)
    assert stats(t.ann) == [("Nerve", "+2"), ("Cunning", "+1"), ("Oars", "−1")]
    (notice,) = (line for entry in t.ann.log() for line in entry.lines if "Guile is now Cunning" in line.text)
    assert not notice.struck_by


def test_a_renamed_stat_or_number_keeps_its_wear_its_bonuses_and_what_rests_on_it():
    t = OwnGame("roll_under")
    t.gm.do("harm", character="Ada", amount=5)
    for kind, old, new in (("stats", "Might", "Thews"), ("numbers", "Armor", "Mail"), ("numbers", "Luck", "Wind")):
        t.gm.do("write_entry", list=kind, entry=old, name=new)
    assert (t.ann.value("Ada", "Thews"), t.ann.value("Ada", "Mail"), t.ann.part("Ada", "Guard").size) == ("10", 1, 3)
    t.gm.do("own_move", [3], move="Attack", character="Rival", target="Ada")
    assert t.ann.value("Ada", "Thews") == "8"


def test_two_stats_can_swap_names_by_way_of_a_third():
    t = OwnGame("bands")
    for old, new in (("Nerve", "Spare"), ("Guile", "Nerve"), ("Spare", "Guile")):
        t.gm.do("write_entry", list="stats", entry=old, name=new)
    assert stats(t.ann) == [("Guile", "+2"), ("Nerve", "+1"), ("Oars", "−1")]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_file_renames_a_stat_by_giving_its_old_name_at_once_or_later(at_once):
    t = OwnGame("bands")
    renamed = BANDS.replace("Oars", "Sculls")
    if not at_once:
        assert "This removes Oars from the game" in t.gm.preview("add_pack", text=renamed).warnings[-1]
        t.gm.do("add_pack", text=renamed)
        assert (t.ben.value("Bo", "Sculls"), t.ben.rows("Bo", "No longer in the rules")) == ("0", ["Oars"])
    t.gm.do("add_pack", text=renamed.replace('name = "Sculls"', 'name = "Sculls"\nwas = "Oars"'))
    assert (stats(t.ben, "Bo")[2], t.character("Bo").former, t.character("Bo").unset) == (("Sculls", "+3"), {}, [])
    assert "in white water" in t.ben.choices("own_move", "bonuses", move="Dare", stat="Sculls")


def test_a_new_stat_is_announced_and_set_once_by_its_player():
    t = OwnGame("bands")
    t.gm.do("write_entry", list="stats", name="Luck")
    assert "On the sheets of Ada, Bo, Cy and Rival, Luck is new, and counts as 0 until it is set." in t.ann.story()
    assert t.ann.part("Ada", "Luck").note == "not set yet"
    t.ann.do("fill_in", luck=1)
    assert (t.ann.value("Ada", "Luck"), t.ann.part("Ada", "Luck").note) == ("+1", "")
    assert "no field “luck”" in t.ann.refused("fill_in", luck=3).message


def test_a_removed_stat_or_field_is_kept_and_comes_back():
    t = OwnGame("fate_dice")
    t.ann.do("fill_in", **{"text.type": "Rake"})
    for kind, name in (("stats", "Slyly"), ("fields", "Type")):
        assert f"This removes {name} from the game" in t.gm.preview("remove_entry", list=kind, entry=name).warnings[0]
        t.gm.do("remove_entry", list=kind, entry=name)
    assert "Slyly is now listed under “No longer in the rules”" in t.ann.story()
    assert {row.label: row.text for row in t.ann.part("Ada", "No longer in the rules").rows} == {
        "Slyly": "2",
        "Type": "Rake",
    }
    assert t.ann.choices("own_move", "stat", move="Attack") == ["Boldly", "Swiftly"]
    t.gm.do("write_entry", list="stats", name="slyly"), t.gm.do("correct", character="Ada", forget=["Type"])
    assert (t.ann.value("Ada", "slyly"), t.character("Ada").former) == ("+2", {})


def test_a_stat_that_a_move_rolls_is_not_removed():
    assert "used by Watch the Water" in OwnGame("bands").gm.refused("remove_entry", list="stats", entry="Guile").message


def test_the_whole_game_can_go_and_come_back_under_open_questions():
    t = OwnGame("fate_dice")
    t.gm.do("call_move", move="Overcome", characters=["Ada"])
    t.gm.do("own_move", move="Attack", character="Rival", target="Bo")
    t.gm.do("adjust", character="Cy", counter="Stress", by=2)
    (warning,) = t.gm.preview("remove_pack").warnings
    assert "This removes Boldly, Slyly, Swiftly and Stress from the game" in warning
    t.gm.do("remove_pack")
    assert t.ann.asked() == []
    t.ben.answer("Bo resists", [0] * 8)
    t.gm.do("add_pack", text=FAMILIES["fate_dice"])
    assert (stats(t.ann)[0], t.cat.value("Cy", "Stress")) == (("Boldly", "+3"), 2)


def test_a_game_is_renamed_with_its_pack_and_its_scenes_still_follow():
    t = OwnGame("wick")
    t.gm.do("write_entry", list="rules", name="Tallow", colour="pink")
    assert [pack.name for pack in t.gm.reader().settings().packs] == ["Tallow"]
    assert (t.ann.reader().branding.name, t.ann.reader().branding.hue) == ("Tallow", 355)
    t.gm.do("add_pack", text=t.file().replace("The bottom of the shaft", "The sump"))
    assert t.gm.choices("open_prepared", "scene") == ["The sump"]


def test_open_questions_follow_a_renamed_stat_and_no_other_rule_follows_unasked():
    more = """
[[moves]]
name = "Wrestle"
dice = "4dF+@Boldly"
against = "roll"
results = [{ at_least = 1, text = "Won.", choices = [{ text = "Learn.", you = { change = { Boldly = 1 } } }, { text = "No." }] }, { text = "Lost." }]
"""
    t = OwnGame("fate_dice")
    t.gm.do("add_pack", text=FAMILIES["fate_dice"] + more), t.gm.do("grant", character="Ada", trait="Parry")
    t.gm.do("call_move", move="Overcome", characters=["Cy"], stat="Boldly")
    t.gm.do("own_move", move="Wrestle", character="Rival", target="Ada")
    asked = [(seat, seat.question(title).id) for seat, title in ((t.cat, "Cy"), (t.ann, "Ada resists"))]
    before = [seat.odds("answer", question=id) for seat, id in asked]
    changed = (
        (FAMILIES["fate_dice"] + more).replace("Boldly", "Grandly").replace('"resist", add = 1', '"resist", add = 3')
    )
    told = t.gm.do("add_pack", text=changed.replace('name = "Grandly"', 'name = "Grandly"\nwas = "Boldly"'))
    assert ([seat.odds("answer", question=id) for seat, id in asked], "lacks" in told) == (before, False)
    t.ann.answer("Ada resists", [1, 1, 1, 1, -1, -1, -1, -1]), t.gm.answer("Rival: choose", choices=["Learn."])
    assert t.gm.value("Rival", "Grandly") == "+2"


@pytest.mark.parametrize(("name", "was"), [("HARM", ""), ("Hurt", '\nwas = "Harm"')])
def test_a_counter_keeps_its_value_under_another_spelling_or_name(name, was):
    t = OwnGame("bands")
    t.ann.do("adjust", counter="Harm", by=2)
    t.gm.do("add_pack", text=BANDS.replace('name = "Harm"', f'name = "{name}"{was}'))
    t.ann.do("own_move", [1, 1], move="Dare")
    assert (t.ann.value("Ada", name), t.character("Ada").counts[name]) == (3, 3)


def test_a_call_for_a_roll_outlasts_new_names_and_their_undoing():
    t = OwnGame("bands")
    t.gm.do("call_move", move="Dare", characters=["Ada"], stat="Oars", stakes="The ferry")
    t.gm.do("write_entry", list="stats", entry="Oars", name="Sculls")
    assert "Dare is now called Defy." in t.ann.story() + t.gm.do("write_entry", list="moves", entry="Dare", name="Defy")
    t.gm.do("write_entry", list="counters", entry="Harm", name="Hurt")
    for _ in range(3):
        t.gm.do("undo")
    assert t.ann.asked() == ["Ada: Defy"]
    # 3 + 4, less 1 for Sculls, is a miss.
    t.ann.answer("Defy", [3, 4])
    assert t.ann.value("Ada", "Hurt") == 1
    saved = [line for entry in t.gm.log() for line in entry.lines if line.text.startswith("Saved in")]
    assert [line.struck_by for line in saved] == [None] * 3


def test_a_renamed_counter_keeps_the_value_that_undo_brings_back():
    t = OwnGame("bands")
    t.gm.do("harm", character="Ada", amount=1), t.gm.do("harm", character="Ada", amount=2)
    t.gm.do("write_entry", list="counters", entry="Harm", name="Hurt")
    t.gm.do("undo"), t.gm.do("undo")
    assert t.ann.value("Ada", "Hurt") == 1


def test_a_new_name_is_no_loss_to_someone_who_catches_up():
    t = OwnGame("bands")
    t.ann.reader().mark_read()
    t.gm.do("write_entry", list="stats", entry="Guile", name="Cunning"), t.gm.do("harm", character="Ada")
    assert [(one.name, one.changes) for one in t.ann.reader().since_last_look()[1]] == [
        ("Ada", ["Harm: 0 of 4 → 1 of 4"])
    ]


def test_foes_follow_their_entry_but_for_what_was_corrected():
    t = OwnGame("bands")
    t.gm.do("add_enemy", enemy="Rival"), t.gm.do("correct", character="Rival 2", nerve=3)
    t.pack('enemies = [{ name = "Rival", stats = { Nerve = 2 }, sizes = { Harm = 9 } }]', follow=True)
    assert [(t.gm.value(name, "Nerve"), t.gm.part(name, "Harm").size) for name in ("Rival", "Rival 2")] == [
        ("+2", 9),
        ("+3", 9),
    ]


def test_players_hear_of_what_they_have_all_gained_and_not_of_a_secret():
    t = OwnGame("bands")
    t.gm.do("write_entry", list="counters", name="Luck", heroes=True)
    t.gm.do("write_entry", list="counters", name="Treason", heroes=True, secret=True)
    t.pack('moves = [{ name = "Plot", you = { change = { Treason = 1, Luck = 1 } } }]')
    assert "A new counter for every hero: Luck." in t.ann.story()
    assert next(row.text for row in t.ann.part("Ada", "Moves").rows if row.label == "Plot") == "You gain 1 Luck."
    assert "Treason" not in t.ann.story()


def test_players_hear_that_a_rule_has_changed_unless_it_is_secret():
    t = OwnGame("bands")
    t.gm.do("write_entry", list="counters", name="Treason", heroes=True, secret=True)
    t.gm.do("write_entry", list="counters", entry="Treason", most="6", follow=True)
    t.gm.do("write_entry", list="moves", entry="Dare", text="Risk it all.", follow=True)
    assert "The rules for Dare have changed." in t.ann.story()
    assert "Treason" not in t.ann.story()


SUSPICION = """
game = "custom"
name = "More"
counters = [{ name = "Suspicion", most = 9, heroes = true, secret = true }]
moves = [{ name = "Sneak", results = [{ text = "Seen.", you = { change = { Suspicion = 2 } } }] }]
"""


def test_renaming_a_secret_counter_tells_the_players_nothing():
    t = OwnGame("bands")
    t.gm.do("write_entry", list="counters", name="Suspicion", most="9", heroes=True, secret=True)
    t.gm.do("adjust", character="Ada", counter="Suspicion", by=2)
    before = t.ann.story()
    t.gm.do("write_entry", list="counters", entry="Suspicion", name="Heat", follow=True)
    assert (t.ann.story(), t.gm.value("Ada", "Heat")) == (before, 2)


def test_the_workshop_tells_the_gm_of_secret_effects():
    t = OwnGame("bands")
    t.gm.do("add_pack", text=SUSPICION)
    words = {item.name: item.text for shelf in t.gm.reader().workshop() for item in shelf.items}
    assert "Seen. You gain 2 Suspicion." in words["Sneak"]
    assert "Only the GM sees it." in words["Suspicion"]
    assert "Suspicion" not in repr(t.ann.view())


def test_a_foe_in_a_starters_scene_can_be_renamed_and_removed():
    t = OwnGame("understudies")
    t.gm.do("write_entry", list="enemies", entry="Alderman Grist", name="Mayor Grist")
    assert "Mayor Grist" in tomllib.loads(t.file())["scenes"][0]["foes"]
    assert "Mayor Grist" in t.gm.reader().prep.prepared()[0].foes
    t.gm.do("remove_entry", list="enemies", entry="Mayor Grist")
    assert "Mayor Grist" not in tomllib.loads(t.file())["scenes"][0].get("foes", [])
    assert "Mayor Grist" not in t.gm.reader().prep.prepared()[0].foes


def test_harm_that_can_never_put_anyone_down_is_warned_of():
    t = OwnGame("bands")
    t.gm.do("write_entry", list="counters", name="Woe", everyone=True)
    pack = 'game = "custom"\nname = "More"\n[rules]\nharm = "Woe"\ndown = "Down"'
    assert "Woe has no maximum" in " ".join(t.gm.preview("add_pack", text=pack).warnings)
