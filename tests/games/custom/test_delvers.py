"""A game in the manner of Dungeon World, played by its rules."""

import pytest

from tests.games.custom.test_families import in_bands, shown
from tests.support.custom import OwnGame

MODIFIERS = {8: -1, 9: 0, 12: 0, 13: 1, 15: 1, 16: 2}


def give(t, name, counter, by):
    t.gm.do("adjust", character=name, counter=counter, by=by)


def unguarded():
    """Return a table at which Cy has no Hold, and so is not asked to guard the others."""
    t = OwnGame("delvers")
    give(t, "Cy", "Hold", -2)
    return t


def test_a_roll_adds_the_modifier_of_its_score():
    t = OwnGame("delvers")
    for stat, score in t.character("Ada").stats.items():
        assert shown(t.ann, move="Brave It", stat=stat) == in_bands(MODIFIERS[score])
    assert "Roll 2 dice of 6 sides plus 2." in t.ann.preview("own_move", move="Close In").notes


def test_a_people_can_swap_the_score_and_an_injury_lowers_it():
    t = OwnGame("delvers")
    assert shown(t.cat, move="Bargain") == in_bands(-1)
    assert shown(t.cat, move="Bargain", bonuses=["over a drink"]) == in_bands(2)
    t.gm.do("grant", character="Ada", trait="Weakened")
    assert shown(t.ann, move="Close In") == in_bands(2 - 1)


def test_a_strong_hit_can_trade_safety_for_damage_that_armor_reduces():
    t = unguarded()
    t.ann.move("Close In", [4, 4], target="Ogre")
    t.ann.answer(choices=["Throw everything into it."])
    t.ann.answer("Land a Blow", [1, 1])
    assert t.ann.asked() == ["Ada can change the result: 3"]
    t.ann.answer(dice=[7, 4], reaction="Swing again")
    t.gm.answer("Ogre: Land a Blow", [2, 7])
    assert t.value("Ogre", "HP") == 16 - (7 + 4 + 1 - (3 - 2))
    assert t.value("Ada", "HP") == 25 - (7 + 2 - 2)
    assert "All In" not in t.ann.rows("Ada", "Traits")


def test_a_bonus_on_the_next_roll_is_kept_through_a_roll_for_damage():
    t = OwnGame("delvers")
    t.cat.move("Take Stock", [4, 4])
    t.cat.move("Land a Blow", [5], target="Ogre")
    assert t.value("Ogre", "HP") == 16 - (5 + 1 - 3)
    assert shown(t.cat, move="Close In") == in_bands(1 + 1)


def test_a_weak_shot_can_cost_ammunition():
    t = OwnGame("delvers")
    t.cat.move("Loose", [3, 4], target="Ogre")
    t.cat.answer(choices=["Keep shooting."])
    t.cat.answer("Land a Blow", [10])
    assert t.character("Cy").quantity_of("Quiver") == 2
    assert t.value("Ogre", "HP") == 16 - (10 + 1 - 3)


def test_hold_halves_a_blow_and_answers_it():
    t = OwnGame("delvers")
    t.gm.move("Land a Blow", [7, 1], character="Ogre", target="Cy")
    t.cat.answer("about to take 8 harm", reaction="Turn the blow")
    t.cat.answer(reaction="Strike back")
    assert t.value("Cy", "HP") == 26 - 4
    assert t.value("Ogre", "HP") == 16 - 1
    assert t.value("Cy", "Hold") == 0


def test_too_much_weight_makes_every_move_fail():
    t = OwnGame("delvers")
    t.gm.do("give", character="Ada", gear="Anvil")
    assert shown(t.ann, move="Close In") == in_bands(2 - 1)
    t.gm.do("give", character="Ada", gear="Anvil")
    assert shown(t.ann, move="Close In") == {"6 or less": 1}


def test_a_soldier_learns_from_a_miss_and_rises_to_level_three():
    t = unguarded()
    t.ann.refused("own_move", move="Rise as a Soldier")
    t.ann.move("Brave It", [1, 1], stat="Wisdom")
    t.ann.move("Rise as a Soldier")
    assert "Savage" not in t.ann.choices("answer", "picks", question=t.ann.question("pick").id)
    t.ann.answer("pick", picks=["Brutal"])
    t.ann.answer("Grow", choices=["Tougher."])
    give(t, "Ada", "XP", 4)
    t.ann.move("Look Back", **{"ask.deeds": 5})
    t.ann.move("Rise as a Soldier")
    t.ann.answer("pick", picks=["Let the Steel Take It"])
    t.ann.answer("Grow", choices=["Stronger."])
    assert t.value("Ada", "Level") == 3
    assert t.value("Ada", "XP") == 0
    assert t.value("Ada", "HP") == 10 + 16
    t.ann.move("Land a Blow", [10, 4], target="Ogre")
    assert t.value("Ogre", "HP") == 16 - (10 + 4 + 1 - 1)
    t.gm.move("Land a Blow", [8, 8], character="Ogre", target="Ada")
    t.ann.answer(reaction="Dent your armor")
    assert t.value("Ada", "HP") == 26
    assert t.ann.value("Ada", "Armor") == 1


def test_a_scholar_prepares_spells_from_a_book_that_grows_to_level_three():
    t = OwnGame("delvers")
    t.ben.move("Study Your Book")
    assert t.ben.choices("answer", "picks", question=t.ben.question().id) == ["Dart"]
    t.ben.answer(picks=["Dart"])
    t.ben.move("Cast Dart", [3, 3, 4, 4], target="Ogre")
    t.ben.answer(choices=["The world frays."])
    assert shown(t.ben, move="Cast Dart") == in_bands(2 - 1)
    t.ben.move("Cast Dart", [3, 3, 1, 1], target="Ogre")
    t.ben.answer(choices=["You forget it."])
    t.ben.refused("own_move", move="Cast Dart", target="Ogre")
    give(t, "Bo", "XP", 9)
    for talent, page in (("Warded", "Page of the Veil"), ("Cold Reason", "Page of the Firestorm")):
        t.ben.move("Rise as a Scholar")
        t.ben.answer("scholar", picks=[talent])
        t.ben.answer("Grow", choices=["Cleverer."])
        t.ben.answer("page", picks=[page])
    t.ben.move("Study Your Book")
    t.ben.refused("answer", question=t.ben.question().id, picks=["Dart", "Veil", "Firestorm"])
    t.ben.answer(picks=["Dart", "Firestorm"])
    assert shown(t.ben, move="Cast Dart") == in_bands(3)
    assert t.ben.value("Bo", "Armor") == 2
    t.ben.move("Cast Firestorm", [3, 3, 2, 2], targets=["Ogre"])
    assert t.value("Ogre", "HP") == 16 - (8 - 3) - 4


def test_a_hero_at_no_hp_faces_death_with_no_modifier_and_camps_for_half():
    t = unguarded()
    t.gm.do("harm", character=["Bo", "Ogre"], amount=20)
    assert t.waiting() == ["Bo: Face the Dark"]
    assert shown(t.ben, "answer", question=t.ben.question().id) == in_bands(0)
    t.ben.answer(dice=[5, 5])
    t.gm.do("harm", character=["Bo"], what="heal", amount=1)
    t.ben.move("Camp")
    assert t.value("Bo", "HP") == 1 + 7
    assert t.character("Bo").quantity_of("Rations") == 4


def test_a_new_soldier_picks_a_people_a_weapon_and_armor_and_can_borrow_a_scholars_trick():
    t = OwnGame("delvers")
    dee = t.join("Dee")
    lists = [one for one in dee.preview("create", name="Di", playbook="Soldier").fields if one.kind == "picks"]
    picks = {one.name: [choice.value for choice in one.choices[: one.most]] for one in lists}
    dee.do("create", name="Di", playbook="Soldier", **picks)
    assert {"Hill Folk", "Keen Edge", "Barbs"} <= set(dee.rows("Di", "Traits"))
    assert t.value("Di", "HP") == 10 + t.character("Di").stats["Constitution"]
    t.gm.do("grant", character="Di", trait="Borrowed Trick")
    dee.move("Borrow a Trick")
    dee.answer(picks=["Cold Reason"])
    dee.refused("own_move", move="Borrow a Trick")


def test_a_bond_adds_to_a_roll_to_help():
    t = OwnGame("delvers")
    t.ann.move("Lend a Hand", [3, 3], target="Bo")
    t.ann.answer(choices=["Help."])
    assert shown(t.ben, move="Bargain") == in_bands(0 + 1)


@pytest.mark.parametrize(("level", "offered"), [(2, ["Cold Reason"]), (3, ["Cold Reason", "Warded"])])
def test_a_soldier_borrows_tricks_as_if_one_level_lower(level, offered):
    t = OwnGame("delvers")
    give(t, "Ada", "Level", level - 1)
    t.gm.do("grant", character="Ada", trait="Borrowed Trick")
    t.ann.move("Borrow a Trick")
    assert t.ann.choices("answer", "picks", question=t.ann.question().id) == offered


def test_a_good_journey_saves_everyone_a_ration():
    t = OwnGame("delvers")
    t.ben.move("Mind the Stores", [5, 4], **{"ask.days": 3})
    assert [t.character(name).quantity_of("Rations") for name in ("Ada", "Bo", "Cy")] == [5 - 2] * 3


def test_several_foes_deal_the_best_damage_and_one_more_for_each_of_the_others():
    t = OwnGame("delvers")
    t.gm.move("Swarm", [3, 1], character="Ogre", target="Cy", **{"ask.others": 2})
    assert t.cat.asked() == [f"Cy is about to take {3 + 2 + 2 - 1} harm"]


@pytest.mark.parametrize(("reaction", "lost"), [("Turn the blow from them", [4, 0]), ("Take the blow", [0, 8])])
def test_hold_halves_a_blow_at_a_friend_or_takes_it(reaction, lost):
    t = OwnGame("delvers")
    give(t, "Cy", "Hold", -1)
    t.gm.do("harm", character=["Bo"], amount=8)
    t.cat.answer("Cy can step in", reaction=reaction)
    assert [13 - t.value("Bo", "HP"), 26 - t.value("Cy", "HP")] == lost
