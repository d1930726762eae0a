"""A player pays only for what they chose, and for what then happens."""

import pytest

from tableside.engine.errors import TooLate
from tests.support.moonlands import dice

TAG = {"tags": ["Bold"], "why": "It fits"}


def test_a_tag_that_was_shown_as_free_is_not_charged_for_unseen(t):
    shown = t.ann.preview("challenge", **TAG)
    assert shown.cost == ["1 tag: free"]
    t.ben.do("challenge", dice(0), **TAG)
    t.tables.dice.left.extend(dice(0))
    refusal = t.ann.refused("challenge", as_previewed=shown.terms, **TAG)
    assert isinstance(refusal, TooLate)
    assert "1 Fate point" in refusal.message
    before = t.fate("Ada")
    t.ann.do("challenge", dice(0), as_previewed=t.ann.preview("challenge", **TAG).terms, **TAG)
    assert t.fate("Ada") == before - 1


def test_a_compel_that_is_cancelled_gives_its_point_back(t):
    before = t.fate("Ada")
    t.ann.do("compel", target="Bo", complication="Too late")
    assert t.fate("Ada") == before - 1
    t.gm.do("cancel")
    assert t.fate("Ada") == before


def test_a_fact_that_is_cancelled_gives_back_its_point_and_its_free_tag(t):
    before = t.fate("Ada")
    t.ann.do("define_fact", fact="The well is dry", **TAG)
    t.gm.do("cancel")
    assert t.fate("Ada") == before
    assert t.ann.preview("challenge", **TAG).cost == ["1 tag: free"]


def test_an_attack_that_is_cancelled_before_its_roll_gives_its_tags_back(t):
    t.ann.do("challenge", dice(0), **TAG)
    before = t.fate("Ada")
    t.ann.do("attack", target="Bo", **TAG)
    assert t.fate("Ada") == before - 1
    t.gm.do("cancel")
    assert t.fate("Ada") == before


@pytest.mark.parametrize("attacker", ["ann", "gm"])
def test_only_the_storyteller_can_pile_more_than_twenty_attacks_into_one_defence(t, attacker):
    for _ in range(20):
        t.ann.do("attack", target="Bo")
    if attacker == "ann":
        assert t.ann.refused("attack", target="Bo").rule == "Limits"
    else:
        t.gm.do("attack", character="Ada", target="Bo")
        assert t.ben.asked() == ["Defend Bo against 21 attacks"]
