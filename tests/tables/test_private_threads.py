"""Wren is in the cellar, which is private. tests/web/test_threads.py holds the twin tables for every way out."""

import pytest

from tableside.engine.encoding import to_plain
from tableside.engine.errors import NotYours, TooLate
from tableside.tables.waiting.expiry import MAX_SILENCE, enforce_deadlines

CELLAR = "The cellar"


@pytest.fixture
def t(t):
    t.gm.do("open_thread", title=CELLAR, cast=["Wren"], private=True)
    t.gm.do("add_enemy", enemy="", name="Ghoul", thread=CELLAR)
    t.ben.do("post", text="It is dark")
    return t


def test_the_others_know_only_that_a_hero_is_out_of_sight(t):
    t.gm.do("wound", character="Wren", name="Bitten")
    wren = t.ann.sheet("Wren")
    assert (wren.absent, wren.thread, wren.brief, wren.parts, wren.tags) == ("Elsewhere", "", [], [], [])
    assert t.ann.story().endswith("Wren leaves the scene.")
    assert (t.ann.threads(), t.ann.reader().sheet(t.character("Ghoul").id)) == (["The story", "Table talk"], None)
    assert (t.ben.value("Wren", "Wounds"), t.ben.sheet("Brannoch").brief != []) == (1, True)


def test_a_namesake_elsewhere_gives_no_foe_away(t):
    t.gm.do("add_enemy", enemy="", name="Ghoul")
    t.gm.do("add_enemy", enemy="Wolf", thread=CELLAR)
    assert [one.name for one in t.gm.view().sheets] == ["Brannoch", "Wolf", "Ghoul", "Wren", "Ghoul", "Wolf 2"]
    assert "More than one scene" in t.gm.refused("harm", target="Ghoul").message
    t.gm.do("join_scenes")
    assert sorted(one.name for one in t.ann.view().sheets if "Ghoul" in one.name) == ["Ghoul", "Ghoul 2"]
    assert "It is dark" not in t.ann.story()


def test_its_questions_cannot_be_answered_from_outside(t):
    t.gm.do("call_check", characters=["Wren"], stakes="The lock")
    assert isinstance(t.ann.refused("answer", question=t.ben.question().id), TooLate)
    assert "cannot leave until this is answered" in t.gm.refused("move_cast", cast=["Wren"], thread="t1").message


def test_whoever_comes_late_reads_from_then_on_unless_given_more(t):
    t.gm.do("move_cast", cast=["Brannoch"], thread=CELLAR)
    t.ben.do("post", text="You came")
    assert t.ann.story(CELLAR) == "Brannoch is here.\nYou came"
    t.gm.do("share_thread", thread=CELLAR, earlier=["Ann"])
    assert ("It is dark" in t.ann.story(), len(t.ann.reader().search("dark").cards)) == (True, 1)
    cy = t.join("Cy")
    cy.do("take_ready", ready=cy.choices("take_ready", "ready")[0])
    t.gm.do("move_cast", cast=[t.world.heroes()[0].id], thread=CELLAR, earlier=True)
    assert "It is dark" in cy.story()


def test_whoever_leaves_keeps_what_they_read_and_learns_no_more(t):
    t.gm.do("move_cast", cast=["Wren"], thread="t1")
    t.gm.do("post", text="The ghoul smiles", thread=CELLAR)
    assert t.ben.story(CELLAR).endswith("It is dark\nWren leaves for “The story”.")
    assert (t.ben.view().threads[-1].closed, "Ghoul" in [one.name for one in t.ben.view().sheets]) == (True, False)
    assert t.ben.refused("post", text="x", thread=CELLAR).message.startswith("You are no longer in “The cellar”.")
    assert t.ann.story().endswith("Wren is here.")


def test_whoever_leaves_does_not_see_the_new_face_of_an_npc_who_stays(t):
    cellar = t.ben.reader().at_home().thread_id
    t.gm.do("likeness", character="Ghoul", emblem="anchor", thread=CELLAR)
    assert t.ben.reader().faces(cellar)["Ghoul"].emblem == "anchor"
    t.gm.do("move_cast", cast=["Wren"], thread="t1")
    t.gm.do("likeness", character="Ghoul", emblem="crown", thread=CELLAR)
    assert t.gm.reader().faces(cellar)["Ghoul"].emblem == "crown"
    assert set(t.ben.reader().faces(cellar)) == {"Brannoch", "Wren"}


def test_a_stand_in_reads_it_while_they_play(t):
    t.ben.do("hand_over", to="Ann")
    t.gm.do("post", text="For both", thread=CELLAR)
    t.ben.do("hand_over")
    t.gm.do("post", text="For one", thread=CELLAR)
    assert [words in t.ann.story() for words in ("It is dark", "For both", "For one")] == [False, True, False]


@pytest.mark.parametrize("closed", [False, True])
def test_opened_to_all_it_is_all_there_but_for_its_whispers(t, closed):
    t.ben.do("post", text="Between us", to=["s1"])
    if closed:
        t.gm.do("close_thread", thread=CELLAR)
    t.gm.do("open_to_all", thread=CELLAR)
    for reader in (t.ann.reader(), t.ann.reader().as_spectator()):
        words = [one.post.text for one in reader.in_thread(CELLAR).whole_log() if one.post]
        assert words == ["It is dark"]
    t.gm.do("undo")
    assert (t.ann.view().threads[1].private, t.ann.sheet("Wren").brief != []) == (False, True)


def test_a_player_undoes_their_own_change_past_all_that_was_done_in_private(t):
    t.gm.do("correct", character="Wren", fate=1)
    t.ann.do("describe", name="Bran")
    t.gm.do("start_fight", thread=CELLAR)
    t.ben.do("attack", [2, 2])
    t.ben.do("reroll", [6, 6, 4, 1])
    t.gm.do("open_thread", title="Another secret", private=True)
    t.ann.do("undo")
    assert (t.character("Brannoch").seat, t.character("Wren").fate, t.gm.value("Ghoul", "Wounds")) == ("s2", 0, 1)
    assert isinstance(t.ann.refused("undo"), NotYours)
    t.gm.do("undo"), t.gm.do("undo")
    assert (t.character("Brannoch").seat, t.character("Wren").fate, t.gm.value("Ghoul", "Wounds")) == ("s2", 1, 0)


def test_a_hidden_foe_is_moved_without_a_trace(t):
    t.gm.do("add_enemy", enemy="", name="Spy", visibility="hidden", thread=CELLAR)
    t.ann.do("check", [2, 3])
    seen = t.ann.log(), t.ann.view().rerolls
    t.gm.do("move_cast", cast=["Spy"], thread="t1")
    assert (t.ann.log(), t.ann.view().rerolls) == seen
    t.ann.do("reroll", [6, 6])
    assert t.gm.sheet("Spy").thread == "t1"


def test_private_talk_is_for_the_players_of_its_cast_and_its_guests(t):
    t.gm.do("open_thread", title="Plotting", kind="talk", cast=["Brannoch"], private=True)
    t.ann.do("post", text="Shh", thread="Plotting")
    assert ("Shh" in t.ben.story(), t.ann.sheet("Brannoch").thread) == (False, "t1")
    assert "cannot read this thread" in t.ann.refused("post", text="x", thread="Plotting", to=["Ben"]).message
    t.gm.do("share_thread", thread="Plotting", guests=["Ben"])
    t.gm.do("post", text="Welcome", thread="Plotting")
    assert [("Shh" in one.story(), "Welcome" in one.story()) for one in (t.ann, t.ben)] == [
        (True, False),
        (False, True),
    ]


def test_whoever_has_left_does_not_learn_a_later_title(t):
    t.gm.do("move_cast", cast=["Wren"], thread="t1")
    t.gm.do("rename_thread", thread=CELLAR, title="The traitor's den")
    assert t.ben.threads()[-1] == CELLAR
    assert "no thread" in t.ben.refused("post", text="x", thread="The traitor's den").message
    t.gm.do("move_cast", cast=["Wren"], thread="The traitor's den")
    assert "The traitor's den" in t.ben.threads()


@pytest.mark.parametrize(
    ("action", "args", "who"),
    [("open_to_all", {}, "everyone"), ("move_cast", {"cast": ["Brannoch"]}, "Ann")],
)
def test_words_never_gain_readers_unless_their_writer_agrees(t, action, args, who):
    t.gm.do("call_check", characters=["Wren"], stakes="The lock")
    question = t.ben.question()
    t.gm.do(action, thread=CELLAR, **args)
    answer = {"question": question.id, "words": "I pocket the key"}
    t.tables.dice.left.extend([3, 3])
    refusal = t.ben.refused("answer", for_readers=to_plain(question.form.readers), **answer)
    assert f"because {who} could now read it" in refusal.message
    assert (
        t.ben.refused("post", text="Psst", thread=CELLAR, for_readers=to_plain(question.form.readers)).field
        == "for_readers"
    )
    t.ben.do("answer", [3, 3], for_readers=to_plain(t.ben.question().form.readers), **answer)
    assert "I pocket the key" in t.ann.story()


def test_an_answer_and_its_words_keep_their_readers_when_the_scenes_are_joined(t):
    t.gm.do("call_check", characters=["Wren"], stakes="The lock")
    t.gm.do("join_scenes")
    seen = t.ann.log()
    t.ben.answer(dice=[3, 3], words="I pocket the key")
    assert t.ann.log() == seen
    assert t.ann.view().rerolls == []
    t.ben.do("reroll", [6, 6])
    assert t.ann.log() == seen


def test_a_wound_that_was_named_in_private_keeps_its_name_private(t):
    t.gm.do("wound", character="Wren", name="Werewolf bite")
    t.gm.do("join_scenes")
    assert "Werewolf" not in str(t.ann.view())
    assert t.ann.value("Wren", "Wounds") == 1
    assert "Werewolf bite" in str(t.ben.sheet("Wren"))


def test_deadlines_that_are_missed_in_private_do_not_pause_the_table(t):
    t.gm.do("pace", kind="hours", length=1)
    for _ in range(MAX_SILENCE + 1):
        t.gm.do("call_check", characters=["Wren"], stakes="The lock")
    t.tables.dice.left.extend([3, 4] * MAX_SILENCE)
    t.tables._storage.clock.now += 3601
    t.tables._storage.write(t.id, lambda table: enforce_deadlines(table, t.tables.dice))
    # The one past the limit waits for the GM, so that the scene does not play itself for ever.
    assert [one.seats for one in t.gm.view().waiting] == [["s1"]]
    assert not t.ann.view().paused
