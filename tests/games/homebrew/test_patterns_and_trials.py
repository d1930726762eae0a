"""Starting an entry from a pattern, reading its parts as sentences, and trying it on a sample character."""

import pytest

from tableside.games.custom.workshop import WAYS
from tests.games.homebrew.test_workshop import as_the_page_sends
from tests.support.table import GameTable, in_memory
from tests.support.workbench import GAMES, Workbench


def moves_list(t):
    return "maneuvers" if t.game == "2d6" else "moves"


def drawn(t, **args):
    return t.gm.reader().preview("write_entry", args, "draw")


def tried(t, **args):
    """The trial of an entry after its roll button has been pressed."""
    before = t.stored()
    trial = drawn(t, **args, **{"try.seed": "1"}).entry_preview.trial
    assert t.stored() == before
    return trial


@pytest.mark.parametrize("game", GAMES)
def test_every_pattern_can_be_tried_and_saved_with_only_a_name(game):
    t = Workbench(game)
    for key in (moves_list(t), "traits"):
        for at, pattern in enumerate(t.gm.choices("write_entry", "pattern", list=key)):
            args = {"list": key, "pattern": pattern, "name": f"{key} {at}"}
            if "Nothing yet" not in pattern:
                assert (trial := tried(t, **args)).lines, (pattern, trial)
            t.gm.do("write_entry", **as_the_page_sends(drawn(t, **args)))


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way.name)
def test_every_way_of_rolling_makes_a_game_whose_three_results_can_all_happen(way):
    t = GameTable(in_memory(), "custom")
    t.gm.do("set_up_game", way=way.name)
    t.gm.do("write_entry", list="moves", name="Risk It", pattern="Three results: yes, yes but, and no")
    ann = t.join("Ann")
    ann.do("create", name="Ada")
    odds = ann.preview("own_move", move="Risk It", stat="Mind").odds
    assert [one.tone for one in odds if one.chance > 0.05] == ["good", "mixed", "bad"]


def test_a_game_changes_its_way_of_rolling_and_keeps_its_other_rules():
    t = GameTable(in_memory(), "custom")
    t.gm.do("set_up_game", way=WAYS[-1].name, harm="points")
    assert "already has stats" in t.gm.refused("set_up_game").message
    t.gm.do("write_entry", list="rules", pattern="Roll from 1 to 100, at or under a stat")
    rules = t.gm.reader().workshop()[0].items[0].text
    assert rules.startswith("Roll 1d100 at or under a stat. A new character assigns 70, 55 and 40")
    assert "Hit Points" in rules


def test_a_stat_that_could_not_work_is_refused_when_the_game_is_set_up():
    t = GameTable(in_memory(), "custom")
    assert "Harm" in t.gm.refused("set_up_game", stats="Body\nHarm").message


def titles(shown):
    return list(
        dict.fromkeys((len(field.boxes), box.title, box.folded) for field in shown.fields for box in field.boxes[-1:])
    )


def test_each_part_is_a_folded_sentence_and_one_choice_adds_a_point_to_a_counter():
    t = Workbench("custom")
    added = next(
        one.value
        for one in t.gm.field("write_entry", "results.1.with", list="moves", entry="Try").choices
        if (one.menu, one.label) == ("To you", "+1 Luck")
    )
    args = {"results.1.with": [added], "just changed": "results.1.with", "needs": "@Luck > 1", "dice": "3d4"}
    assert titles(drawn(t, list="moves", entry="Try", **args)) == [
        (1, "Dice: 3d4.", True),
        (1, "4 or more: It works. You gain 1 Luck.", True),
        (2, "You gain 1 Luck.", False),
        (1, "3 or less: It fails.", True),
        (1, "Only if Luck is more than 1.", True),
    ]


def test_a_trial_has_the_traits_tick_box_and_its_odds_follow_it():
    t = Workbench("custom")
    args = {"list": "traits", "pattern": "+1 when…", "name": "Keen", "try.stat": "Might"}
    plain, helped = tried(t, **args), tried(t, **args, **{"try.bonuses": ["when it helps"]})
    assert helped.form.odds[0].chance > plain.form.odds[0].chance
    totals = [next(line.roll.total for line in one.lines if line.roll) for one in (plain, helped)]
    assert totals[1] == totals[0] + 1


def test_a_trial_says_what_would_change_even_if_the_sample_could_not_pay():
    t = Workbench("custom", moves=[{"name": "Blast", "needs": "@Marked", "cost": {"Luck": 8}, "target": {"harm": 2}}])
    told = " ".join(line.text for line in tried(t, list="moves", entry="Blast").lines)
    assert "loses 8 Luck" in told
    assert "Ogre gains 2 Harm" in told


@pytest.mark.parametrize(
    ("spell", "cost"), [("Thorn Volley", 5), ("Sap Song", 3), ("Tanglegrass", 2), ("Gust", 2), ("Stone Curtain", 2)]
)
def test_a_spell_is_tried_by_a_magi_of_its_own_region(spell, cost):
    told = " ".join(line.text for line in tried(Workbench("moonlands"), list="spells", entry=spell).lines)
    assert f"casts {spell}." in told
    assert f"pays {cost} Energy: {10 - cost} Energy left." in told


def test_a_trial_says_what_a_lasting_spell_does_on_its_later_turns():
    t = Workbench("moonlands", spells=[{"name": "Mend", "points": 4, "effect": "restore", "strength": 2, "turns": 3}])
    last = tried(t, list="spells", entry="Mend").lines[-1].text
    assert last.endswith("“Mend, lasting” for 2 turns. Their sheet says: When your turn begins, recover 2 Energy.")


def test_a_trial_does_not_say_that_a_spell_goes_on_for_a_target_whom_it_takes_out():
    t = Workbench("moonlands", spells=[{"name": "Pyre", "points": 9, "effect": "harm", "strength": 7, "turns": 3}])
    last = tried(t, list="spells", entry="Pyre").lines[-1].text
    assert last.startswith("If Ring thief were still in play, they would have “Pyre, lasting” for 2 turns.")


@pytest.mark.parametrize(
    ("key", "entry", "left"),
    [("moves", "Curse", "Ogre still has “Burning” for 3 turns"), ("traits", "Burning", "“Burning” for 2 turns")],
)
def test_a_trial_says_how_long_a_trait_goes_on(key, entry, left):
    burning = {"name": "Burning", "until": "turn", "turns": 3, "events": [{"on": "turn", "you": {"harm": 1}}]}
    t = Workbench("custom", traits=[burning], moves=[{"name": "Curse", "target": {"give": "Burning"}}])
    assert left in tried(t, list=key, entry=entry).lines[-1].text


def test_the_preview_labels_a_counter_that_has_no_name_yet():
    shown = drawn(Workbench("custom"), list="traits", name="Keen", counters=["+counters.1."])
    assert shown.entry_preview.parts[0].label == "Not yet named"


@pytest.mark.parametrize("game", GAMES)
def test_the_preview_of_every_kind_of_entry_has_its_text(game):
    t, previews = Workbench(game), {}
    for kind in t.gm.field("write_entry", "list").choices:
        shown = drawn(t, list=kind.value, name="Sample", text="Smells of rain.")
        # The text of a game's rules is its whole rules page.
        if kind.value != "rules" and any(one.name == "text" for one in shown.fields):
            previews[kind.value] = str(shown.entry_preview.parts)
    assert len(previews) > 4
    assert [kind for kind, preview in previews.items() if "Smells of rain" not in preview] == []
