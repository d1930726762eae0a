"""What ends a wait for a reply, and what an undone prepared scene leaves behind."""

import pytest


@pytest.mark.parametrize(
    ("action", "args", "is_a_reply"),
    [
        ("post", {"text": "I nod"}, True),
        ("post", {"text": "afk 5 min", "ooc": True}, False),
        ("describe", {"about": "Taller now"}, False),
        ("move_item", {"to": "ground"}, False),
        ("move_item", {"to": "ground", "words": "I lay it down"}, True),
    ],
)
def test_only_the_story_ends_a_wait_for_a_reply(t, action, args, is_a_reply):
    t.gm.do("post", text="What do you do?", awaits=["Ann"])
    t.ann.do(action, **args)
    assert t.waiting() == ([] if is_a_reply else ["A reply to GM"])


def test_a_question_that_is_out_of_character_is_answered_out_of_character(t):
    t.gm.do("post", text="Friday?", ooc=True, awaits=["Ann"])
    t.ann.do("post", text="Yes", ooc=True)
    assert t.waiting() == []


@pytest.mark.parametrize("where", [{}, {"beside": True, "cast": ["Wren"]}])
def test_undoing_a_prepared_scene_makes_it_the_gms_secret_again(t, where):
    t.gm.do("prepare_scene", title="The lair", text="The dragon wakes.", foes=["Giant rat"])
    t.gm.do("open_prepared", scene="The lair", **where)
    t.gm.do("undo")
    seen = f"{t.ann.log()} {t.ann.view()} {t.ann.reader().chapters()}"
    assert [words for words in ("lair", "dragon", "Giant rat") if words in seen] == []
    assert t.ann.reader().search("dragon").cards == []
    assert "The dragon wakes." in t.gm.story()
