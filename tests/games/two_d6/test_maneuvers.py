import pytest

WIN, TIE = [4, 4], [3, 4]


@pytest.fixture
def locked(t):
    t.ann.do("grapple", WIN, target="Orc")
    return t


def test_a_grapple_must_beat_avoid(t):
    t.ann.do("grapple", TIE)
    assert t.tags("Ada") == []
    t.ann.do("grapple", WIN)
    assert (t.tags("Ada"), t.tags("Orc")) == (["grappling Orc"], ["grappling Ada"])


@pytest.mark.parametrize(
    ("option", "orc"),
    [("Break free", []), ("Throw", ["prone"]), ("Drag", ["grappling Ada"]), ("Pin", ["pinned", "grappling Ada"])],
)
def test_a_grapplers_options(locked, option, orc):
    locked.ann.do("wrestle", TIE, option=option)
    assert locked.tags("Orc") == ["grappling Ada"]
    locked.ann.do("wrestle", WIN, option=option)
    assert locked.tags("Orc") == orc


def test_the_pinned_can_only_break_free(locked):
    locked.ann.do("wrestle", WIN, option="Pin")
    assert locked.gm.choices("wrestle", "option", character="Orc") == ["Break free"]
    assert "pinned" in locked.gm.refused("attack", character="Orc").message
    locked.gm.do("wrestle", WIN, character="Orc")
    assert locked.tags("Orc") == []


def test_a_grappler_attacks_only_the_other_with_fists_or_one_hand(locked):
    locked.give("Ada", "Spear")
    assert (locked.ann.choices("attack", "target"), locked.ann.choices("attack", "weapon")) == (
        ["Orc"],
        ["Sword", "Bare hands"],
    )
    assert "in a grapple" in locked.ann.refused("maneuver").message


def test_grapplers_drop_and_equip_freely(locked):
    locked.give("Ada", "Dagger")
    locked.gm.do("start_fight", enemies_first=True)
    assert "attaches" in locked.ann.do("move_item", item="Dagger", to="Attached")


def test_letting_go_is_free_if_both_agree(locked):
    locked.gm.do("start_fight")
    locked.ann.do("let_go")
    assert "holds on" in locked.gm.answer(agree="no")
    locked.ann.do("let_go")
    locked.gm.answer(agree="yes")
    assert (locked.tags("Ada"), locked.up()) == ([], ["Ada"])


@pytest.mark.parametrize("ending", ["passes out", "leaves", "is removed"])
def test_a_grapple_ends_when_either_is_gone(locked, ending):
    locked.gm.do("start_fight")
    if ending == "passes out":
        locked.hurt("Orc", 3)
    else:
        locked.gm.do("leave_fight" if ending == "leaves" else "remove", characters=["Orc"])
    assert locked.tags("Ada") == []


def test_defend_lasts_until_the_next_turn(t):
    t.gm.do("start_fight")
    t.ann.do("maneuver", maneuver="Defend")
    t.ben.do("maneuver", maneuver="Dash")
    assert "Avoid 9. Miss" in t.gm.do("attack", [4, 5], target="Ada")
    assert t.ann.value("Ada", "Avoid") == 7


def test_aid_serves_one_roll(t):
    t.ben.do("maneuver", maneuver="Aid", target="Ada")
    assert "+1 aid from Bo = 8" in t.ann.do("check", TIE)
    assert "= 7" in t.ann.do("check", TIE)


def test_aim_waits_for_a_ranged_attack(t):
    t.give("Ada", "Sling")
    t.ann.do("maneuver", maneuver="Aim")
    assert "= 3" in t.ann.do("attack", [1, 2], weapon="Sword")
    assert "+2 aim = 5" in t.ann.do("attack", [1, 2], weapon="Sling")
    assert "= 3" in t.ann.do("attack", [1, 2], weapon="Sling")


def test_aim_is_kept_when_a_ranged_weapon_is_used_in_a_grapple(t):
    t.give("Ada", "Sling")
    t.ann.do("maneuver", maneuver="Aim")
    t.ann.do("grapple", WIN)
    assert "aim" not in t.ann.do("attack", [1, 2], weapon="Sling")
    assert "aiming" in t.tags("Ada")


def test_using_an_item(t):
    t.give("Ada", "Torch")
    t.ann.do("maneuver", maneuver="Use an item", item="Torch", used_up=True)
    assert t.ann.rows("Ada", "In hand") == ["Sword"]


def test_the_tripped_are_easier_to_hit_until_they_spend_their_move(t):
    t.gm.do("start_fight")
    t.ann.do("maneuver", WIN, maneuver="Trip")
    assert t.gm.value("Orc", "Avoid") == 5
    assert "not Orc’s turn" in t.gm.refused("stand").message
    assert "shoves Orc" in t.ben.do("maneuver", [3, 3], maneuver="Shove")
    t.gm.do("stand")
    assert (t.gm.value("Orc", "Avoid"), t.up()) == (7, ["Orc"])


def test_disarming_drops_the_weapon(t):
    t.ann.do("maneuver", WIN, maneuver="Disarm")
    assert (t.gm.rows("Orc", "In hand"), [item.name for item in t.world.ground]) == ([], ["Axe"])


def test_hiding_is_against_the_best_enemy_clarity_and_serves_one_attack(t):
    t.enemy("Hawk", clarity=2)
    assert "DC 9. Success" in t.ann.do("maneuver", [4, 5], maneuver="Hide")
    assert "+2 from hiding = 5" in t.ann.do("attack", [1, 2])
    assert t.tags("Ada") == []


def test_a_free_form_maneuver_takes_the_action(t):
    t.gm.do("start_fight")
    assert "Swing across" in t.ann.do("maneuver", WIN, maneuver="Something else", what="Swing across", dc=7)
    assert t.up() == ["Bo"]


def test_a_disarmed_grappler_cannot_pick_the_weapon_up_out_of_turn(locked):
    locked.gm.do("wrestle", WIN, character="Orc", option="Disarm")
    locked.gm.do("start_fight", enemies_first=True)
    assert "not Ada’s turn" in locked.ann.refused("move_item", item="Sword", to="In hand").message


def test_hiding_from_someone_whose_numbers_are_hidden_shows_no_odds(t):
    t.enemy("Hawk", clarity=2, visibility="veiled")
    assert t.ann.odds("maneuver", maneuver="Hide") == {}


def test_a_grapple_ends_with_the_fight(locked):
    locked.ann.do("wrestle", WIN, option="Pin")
    locked.gm.do("start_fight")
    locked.gm.do("end_fight")
    assert (locked.tags("Ada"), locked.tags("Orc")) == ([], [])
