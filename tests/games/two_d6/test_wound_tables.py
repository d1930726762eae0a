"""A GM's own wound table."""

import pytest

CHART = """2d6 Wound
2–5 Broken arm: You cannot hold a shield. (-1 Strength)
6-8 Bruised ribs
9+ 1d4 teeth lost. You whistle for 1d6 days."""


def wounded(t, *dice):
    return t.gm.do("harm", dice, target="Ada", damage="4", armor=False)


@pytest.mark.parametrize("args", [{"name": "Mine", "for_wounds": True}, {"name": "Wounds"}])
def test_a_pasted_table_gives_wounds_their_names_descriptions_and_penalties(t, args):
    t.gm.do("add_random_table", text=CHART, **args)
    assert "Ada is wounded: Broken arm (−1 Strength). You cannot hold a shield." in wounded(t, 2, 3)
    assert "You cannot hold a shield." in [getattr(one, "text", "") for one in t.ann.sheet("Ada").walk()]
    t.gm.do("undo")
    assert "Ada is wounded: 3 teeth lost. You whistle for 5 days." in wounded(t, 6, 6, 3, 5)


def test_the_table_that_was_pasted_last_is_used_and_removing_it_restores_the_one_before(t):
    t.gm.do("add_random_table", name="Mine", text=CHART, for_wounds=True)
    t.gm.do("add_random_table", name="Wounds", text="Scratch\nScrape")
    assert "Scrape" in wounded(t, 2)
    t.gm.do("undo")
    t.gm.do("remove_entry", list="random_tables", entry="Wounds")
    assert "Broken nose" in wounded(t, 2)


def test_a_wound_can_have_effects_under_either_heading(t):
    rows = 'rows = [{ on = "2-12", name = "Dazed", you = { next = -2 } }]'
    t.gm.do("add_pack", text=f'game = "2d6"\nname = "P"\n[[wound_tables]]\nname = "Mine"\ndice = "2d6"\n{rows}')
    assert "Ada is wounded: Dazed.\nAda gets −2 on their next roll." in wounded(t, 1, 1)


@pytest.mark.parametrize(
    ("args", "fault"),
    [
        ({"text": "a\nb", "for_wounds": False}, "always rolled on a table called “Wounds”"),
        ({"text": "a\nb", "deck": True}, "cannot be drawn from a deck"),
        ({"text": "d1000\n1-1000 a"}, "from 1 to 100"),
    ],
)
def test_a_table_that_cannot_give_one_wound_is_refused(t, args, fault):
    assert fault in t.gm.refused("add_random_table", name="Wounds", **args).message


def test_a_penalty_until_mended_is_applied_and_the_gm_is_told_of_any_that_is_not(t):
    text = "1 Bad knee. –2 Agility until mended.\n2 Sprain: -1 Agility when you climb\n3 Burn (-1 Grit). Clarity -1."
    args = {"name": "Mine", "text": text, "for_wounds": True}
    [warning] = t.gm.preview("add_random_table", **args).warnings
    assert warning.startswith("You must apply “-1 Agility” in row 2 and “Clarity -1” in row 3 yourself.")
    t.gm.do("add_random_table", **args)
    assert "Ada is wounded: Bad knee (−2 Agility)." in wounded(t, 1)


@pytest.mark.parametrize("secret", [False, True])
def test_the_built_in_wounds_are_offered_only_until_they_are_replaced(t, secret):
    def offered(seat):
        return [one.label for action in seat.actions() if action.id == "roll_on" for one in action.shortcuts]

    t.gm.do("add_random_table", name="Mine", text=CHART, for_wounds=True, secret=secret)
    assert offered(t.gm) == ["Roll on Mine"]
    assert offered(t.ann) == ([] if secret else ["Roll on Mine"])
    t.gm.do("remove_entry", list="random_tables", entry="Mine")
    assert offered(t.ann) == ["Roll on Wounds"]


@pytest.mark.parametrize("row", ["Scrape", "1d4 cuts"])
def test_passing_out_is_told_after_both_wounds_of_a_blow(t, row):
    t.gm.do("add_random_table", name="Wounds", text=f"{row}\nBruise")
    t.gm.do("house_rules", ask_fate="never")
    for _ in range(t.character("Ada").can_bear):
        wounded(t, 2)
    dice = [1, 3, 1, 3] if "d4" in row else [1, 1]
    told = t.gm.do("harm", dice, target="Ada", damage="8", armor=False)
    assert told.count("Ada is wounded") == 2
    assert told.endswith("Ada passes out.")
