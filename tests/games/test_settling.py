"""Starting a scene offers to settle the questions that are still open, by every route and in every game."""

from random import Random

import pytest

from tests.properties.walk import Walk, set_table
from tests.support.crowd import party
from tests.support.random_play import without_question_ids
from tests.support.table import GameTable, in_memory, told

ROUTES = {
    "scene": {"title": "Later"},
    "open_prepared": {"scene": "The ford"},
    "open_prepared beside": {"scene": "The ford", "beside": True},
    "open_thread": {"title": "Elsewhere"},
}
SPLITS = ("open_thread", "open_prepared beside")


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands", "bands"])
def test_every_route_settles_only_when_asked_and_one_undo_takes_it_back(game):
    walk = Walk(game, 2)
    t = walk.table
    walk.open_a_question()
    t.gm.send("scene", {"title": "Next"}), t.gm.send("prepare_scene", {"title": "The ford"})
    waiting, before = len(t.opened().state.open), without_question_ids(t.stored().state)
    assert waiting
    for route, args in ROUTES.items():
        action = route.split()[0]
        cast = {"cast": [one.id for one in t.world.in_play()]} if route in SPLITS else {}
        assert all(choice.note for choice in t.gm.field(action, "settle", **args, **cast).choices), route
        for more, left in (({}, waiting), ({"settle": True, **cast}, 0)):
            t.gm.send(action, args | more)
            assert len(t.opened().state.open) == left, route
            t.gm.send("undo", {})
            assert without_question_ids(t.stored().state) == before, route


@pytest.fixture
def t():
    """The Wolf has hit Brannoch, and Ann has not said whether she sunders his shield."""
    table = GameTable(in_memory(), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.ann.do("take_ready", ready="Brannoch"), table.ben.do("take_ready", ready="Wren")
    table.gm.do("add_enemy", enemy="Wolf")
    table.gm.do("attack", [6, 6], character="Wolf", target="Brannoch")
    return table


def test_the_preview_says_what_the_default_does_and_it_is_done_before_the_scene_starts(t):
    (choice,) = t.gm.field("scene", "settle").choices
    assert choice.note == f"Default answer: {t.ann.foretold()}"
    assert not any("no answer yet" in one for one in t.gm.preview("scene", title="Later", settle=True).warnings)
    story = t.gm.do("scene", [1], title="Later", settle=[choice.value])
    assert story.index("The default answer is used") < story.index("Later")
    assert t.waiting() == []


def test_an_npc_who_is_in_a_question_can_be_left_behind_once_it_is_settled():
    t = set_table("2d6", 2)
    t.gm.do("own_move", move="Shove", character="Wren", target="Brigand")
    assert "has not been answered" in t.gm.refused("scene", title="Later", leave=["Brigand"]).message
    assert "Brigand is left behind." in t.gm.do("scene", title="Later", settle=True, leave=["Brigand"])


def test_the_rolls_that_it_makes_cannot_be_rerolled(t):
    t.gm.do("scene", [1], title="Later", settle=True)
    assert t.ann.overview().rerolls == []


def test_the_page_ticks_only_the_questions_that_have_already_outlived_a_scene(t):
    def ticked():
        return next(one.value for one in t.gm.reader().preview("scene", {}, "draw").fields if one.name == "settle")

    assert ticked() == []
    t.gm.do("scene", title="Later")
    assert ticked() == [t.ann.question().id]


def test_a_question_with_no_default_is_cancelled_and_one_that_is_not_chosen_stays(t):
    t.gm.do("correct", character="Wren", grit=-2), t.gm.do("wound", character="Wren", name="Cut")
    t.gm.do("harm", [5], target="Wren", damage="d6")
    death = next(one for one in t.gm.field("scene", "settle").choices if one.label == "Wren would die")
    assert "it is cancelled" in death.note
    assert "Cancelled: " in t.gm.do("scene", title="Later", settle=[death.value])
    assert (t.ben.asked(), len(t.ann.asked()), t.character("Wren").status) == ([], 1, "active")


def test_a_question_that_follows_gets_its_default_answer_too(t):
    t.gm.do("correct", character="Brannoch", grit=-2)
    story = t.gm.do("scene", [6, 6, 6, 1, 1, 1], title="Later", settle=True)
    assert "The default answer is used: Brannoch would pass out." in story
    assert t.waiting() == []


def test_a_question_that_follows_and_has_no_default_stays_open():
    t = party(in_memory(Random(1).randint), "fellowship", 1)
    t.gm.do("scene", title="The gate", overlord=True)
    for _ in range(5):
        t.gm.do("damage", target="Ada")
    t.gm.do("scene", title="Later", settle=True)
    assert t.waiting() == ["What does the Overlord offer Ada?"]


def test_a_hero_who_is_held_in_an_earlier_scene_can_go_with_a_split_once_it_is_settled():
    t = party(in_memory(Random(1).randint), "fellowship", 2)
    t.gm.do("damage", target="Ada"), t.gm.do("scene", title="Next")
    assert "from earlier" in t.gm.refused("open_thread", title="Cellar", cast=["Ada"]).message
    t.gm.do("open_thread", title="Cellar", cast=["Ada"], settle=True)
    assert not t.world.is_behind(t.character("Ada"))
    assert t.players[0].overview().scene.title == "Cellar"


def test_settling_a_secret_question_leaves_no_trace():
    def seen(has_secret):
        t = set_table("2d6", 2)
        seq = t.gm.send("open_thread", {"title": "Cellar", "private": True, "cast": ["Wren", "Footpad"]}).seq
        if has_secret:
            t.gm.do("own_move", move="Shove", character="Wren", target="Footpad", thread="Cellar")
        t.gm.do("join_scenes", thread="Cellar")
        assert bool(t.opened().state.open) == has_secret
        t.gm.do("scene", title="Later", settle=True)
        assert t.opened().state.open == []
        t.gm.do("undo")
        return [(entry.action, entry.title, told(entry)) for entry in t.players[0].log(seq)]

    assert seen(True) == seen(False)


@pytest.mark.parametrize("route", SPLITS)
def test_a_split_offers_to_settle_only_the_questions_of_those_who_go(t, route):
    def offered(*cast):
        fields = t.gm.preview(action, **ROUTES[route], cast=list(cast)).fields
        return [choice.label for one in fields if one.name == "settle" for choice in one.choices]

    action = route.split()[0]
    t.gm.do("prepare_scene", title="The ford")
    assert offered() == []
    assert offered("Wren") == []
    assert offered("Brannoch") == [t.ann.question().title]
    t.gm.send(action, ROUTES[route] | {"cast": ["Brannoch"]})
    assert t.opened().state.open
