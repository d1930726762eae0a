"""What a card puts on its face, and what it keeps in the working."""

import pytest

from tableside.dice import roll_faces
from tableside.engine.rolls import Outcome
from tableside.web.card_context import CardContext
from tableside.web.cards import arithmetic, card_layout
from tests.games.fellowship.conftest import Campaign
from tests.support.crowd import party
from tests.support.moonlands import Story, dice
from tests.support.table import GameTable, in_memory
from tests.support.workbench import GAMES, Workbench, rolled_move


@pytest.fixture
def t():
    t = GameTable(in_memory(), "2d6")
    t.ann = t.join("Ann")
    t.ann.do("take_ready", ready="Brannoch"), t.gm.do("add_enemy", enemy="Brigand", count=2), t.gm.do("start_fight")
    return t


def last(player):
    return card_layout(player.reader().page_before().cards[-1])


def faces(told):
    return [(one.title, one.verdict, one.tone, [line.roll.total for line in one.rolls]) for one in told.attempts]


def test_an_attack_is_one_attempt_and_its_wound_roll_is_in_the_working(t):
    t.ann.do("attack", (5, 5, 5, 1))
    told = last(t.ann)
    assert faces(told) == [("Sword → Brigand", "One Wound", "mixed", [12, 5])]
    assert [line.text for line in told.attempts[0].notes] == ["Brigand is wounded: Split brow."]
    assert [line.roll.label for _, line in told.working if line.roll] == ["To hit", "Damage", "Brigand’s Wound"]


def test_good_and_bad_are_the_partys_and_a_late_roll_joins_its_own_attack(t):
    t.ann.do("end_turn")
    t.gm.do("enemies_turn", (6, 6, 1, 2))
    assert [face[:3] for face in faces(last(t.ann))] == [
        ("Brigand → Brannoch", "Hit", "bad"),
        ("Brigand 2 → Brannoch", "Miss", "good"),
    ]
    t.ann.answer(dice=[1])
    told = last(t.ann)
    assert [(one.verdict, one.tone, len(one.rolls)) for one in told.attempts] == [
        ("Graze", "good", 2),
        ("Miss", "good", 1),
    ]
    assert [line.text for line in told.below] == ["Round 2"]


def test_a_roll_that_was_made_again_is_only_in_the_working_and_an_undone_one_stays(t):
    t.ann.do("attack", (5, 5, 1))
    t.ann.do("reroll", (1, 2), roll=1)
    told = last(t.ann)
    assert faces(told) == [("Sword → Brigand", "Miss", "bad", [5])]
    assert [line.roll.total for _, line in told.working if line.struck_by and line.roll] == [12, 1]
    t.gm.do("undo"), t.gm.do("undo")
    (undone,) = (one for one in map(card_layout, t.ann.reader().page_before().cards) if one.attempts)
    assert [one.is_undone for one in undone.attempts] == [True]


def test_an_opposed_challenge_is_one_attempt_before_and_after_its_defence():
    t = GameTable(in_memory(), "moonlands")
    ann = t.join("Ann")
    ann.do("take_ready", ready="Kessa"), t.gm.do("add_enemy", enemy="Road bandit")
    t.gm.do("attack", character="Road bandit")
    assert faces(last(ann)) == [("Road bandit attacks Kessa", "", "", [])]
    ann.answer(dice=dice(-4, 4))
    assert [(*face[:3], len(face[3])) for face in faces(last(ann))] == [
        ("Road bandit attacks Kessa", "Fails notably", "good", 2)
    ]


def test_a_card_has_its_voices_present_face_or_else_its_last(t):
    seqs = [t.ann.send("post", {"text": "Ho"}).seq, t.gm.send("post", {"text": "Hah", "character": "Brigand"}).seq]
    t.ann.do("likeness", emblem="anchor"), t.gm.do("remove", characters=["Brigand"])
    reader = t.ann.reader()
    shown = [CardContext(reader).face(reader.card_of(seq).entries[0]) for seq in seqs]
    assert [(face.emblem, face.foe) for face in shown] == [("anchor", False), ("axe", True)]


def test_a_roll_is_on_the_face_when_no_other_is_left_to_open_the_working(t):
    t.gm.do("harm", [3], target="Brigand", damage="5")
    assert faces(last(t.ann)) == [("Brigand’s Wound", "Torn ear", "mixed", [3])]
    t.gm.do("call_check", characters=["Brannoch"], stakes="The rope"), t.ann.answer(dice=(2, 2)), t.gm.do("undo")
    (attempt,) = card_layout(t.ann.reader().page_before().cards[-2]).attempts
    assert (attempt.is_undone, attempt.tone, attempt.rolls[0].roll.total) == (True, "", 6)


def test_an_enemys_hit_that_the_first_release_stored_is_not_called_good(t):
    t.ann.do("end_turn"), t.gm.do("attack", (6, 6))
    card = t.ann.reader().page_before().cards[-1]
    for line in card.entries[0].lines:
        line.against_party = False
    card.entries[0].face = None
    assert [(one.verdict, one.tone) for one in card_layout(card).attempts] == [("Hit", "")]


def test_rolls_that_answer_one_threat_say_whose_they_are():
    t = party(in_memory(), "fellowship", 2)
    t.gm.do("threat", targets=["Ada", "Bo"], threat="Falling rocks")
    for player in t.players:
        player.answer("threat", dice=(6, 6))
    assert [one.title for one in last(t.gm).attempts] == ["Ada: Overcome", "Bo: Overcome"]


@pytest.mark.parametrize(
    ("dice", "shown"), [("2d6", ""), ("1d6+1d6+2-1", "+ 2 − 1"), ("2d6*2", "× 2"), ("10-2d6", "as 10 − [3, 4]")]
)
def test_a_card_leaves_nothing_out_of_its_sum(dice, shown):
    assert arithmetic(Outcome.of(roll_faces(dice, [3, 4]).rolls[0], 1, "", typed=False)) == shown


def story(player):
    """Each card as its notes, those of its attempts by title."""
    told = map(card_layout, player.reader().page_before().cards)
    return [
        [
            *filter(None, [one.earlier and one.earlier.text]),
            *(line.text for line in [*one.above, *one.lead]),
            *(attempt.title for attempt in one.attempts),
        ]
        for one in told
    ]


def test_what_is_settled_after_its_scene_is_a_card_of_its_own_and_the_rest_stays_where_it_was(t):
    t.ann.do("end_turn"), t.gm.do("enemies_turn", (6, 6, 1, 2))
    t.gm.do("scene", title="Later")
    before = t.ann.reader().page_before().cards[-2]
    t.ann.answer(dice=[1])
    *_, first, scene, late = t.ann.reader().page_before().cards
    assert (first.id, first.place, first.goes_on) == (before.id, before.place, late.id)
    assert (scene.entries[0].scene_title, late.resumes.seq) == ("Later", first.id)
    assert story(t.ann)[-1] == ["Back in the previous scene:", "Brigand → Brannoch"]
    assert t.ann.reader().card_of(late.id) == late


def test_linked_actions_keep_their_lines_apart_whatever_the_order_of_the_answers():
    t = Campaign()
    t.gm.do("threat", targets=["Ada", "Bo"], threat="Rocks")
    t.ben.answer("threat", [3, 2], stat="Forceful"), t.ann.answer("threat", [1, 1], stat="Forceful")
    t.ben.answer("price", choice="temporary"), t.ann.answer("damage", take="charming")
    assert [(one.title, [line.text for line in one.notes]) for one in last(t.ann).attempts] == [
        ("Bo: Overcome", ["Bo holds off the danger for now: Rocks."]),
        ("Ada: Overcome", ["Ada marks Charming."]),
    ]


def test_tags_stand_with_the_roll_that_they_were_for():
    t = Story()
    t.gm.do("call_challenge", characters=["Ada", "Bo"])
    t.ann.answer("Ada", dice(0)), t.ben.answer("Bo", dice(0), tags=["Calm"], why="Steady")
    assert [[line.text for line in [*one.before, *one.notes]] for one in last(t.ann).attempts] == [
        [],
        ["Bo tags “Calm”: Steady."],
    ]


def test_answers_stand_apart_from_the_dice_and_their_questions_are_said_once():
    t = Campaign()
    t.ann.do("look_closely", [1, 1]), t.ann.answer("asks", questions=["hidden"])
    assert "anything hidden" in last(t.ann).attempts[0].notes[0].text
    t.gm.answer("Answer Ada", answer_1="A loose grate")
    told = last(t.ann)
    assert told.attempts[0].notes == []
    assert [(entry.by, line.text) for entry, line in told.answers] == [
        ("GM", "Is there anything hidden here, or anything that seems wrong?\nA loose grate.")
    ]


def test_a_late_card_names_its_question_and_tells_what_follows_in_order():
    t = Story()
    t.foe(), t.gm.do("attack", character="Thug", target="Ada"), t.gm.do("scene", title="Dawn")
    t.ann.answer("Defend", dice(2, 0))
    told = last(t.ann)
    assert (told.earlier.attempt, told.lead) == ("Defend Ada", [])
    assert "Ada takes" in told.attempts[0].notes[0].text
    assert [line.text for line in told.after] == ["Ada catches up with the new scene, and recovers all their Energy."]


def test_two_attacks_that_are_alike_are_two_attempts_of_one_defence():
    t = Story()
    t.foe(), t.gm.do("attack", character="Thug", target="Ada"), t.gm.do("attack", character="Thug", target="Ada")
    t.ann.answer("Defend", dice(-4, 4, -4, 4))
    assert [len(one.rolls) for one in last(t.ann).attempts] == [2, 2]


def test_an_answer_that_is_given_again_is_no_part_of_the_roll_that_was_taken_back():
    t = Campaign()
    t.overlord(), t.mark("Bo"), t.gm.do("damage", target="Bo")
    t.gm.answer("Overlord offer", demand="thing", item="Longbow", terms="Your bow, for your life")
    t.ben.answer("", [5, 4], answer="refuse"), t.gm.do("undo"), t.ben.answer("", answer="accept")
    (told,) = (one for one in map(card_layout, t.ben.reader().page_before().cards) if one.attempts)
    assert told.attempts[0].is_undone
    assert "Bo accepts" in told.after[0].text


def test_an_attack_whose_target_is_gone_says_so_in_its_own_place():
    t = Story()
    t.foe()
    t.gm.do("attack", character="Thug", target="Ada")
    t.gm.do("correct", character="Ada", status="out")
    notes = [
        line.text
        for card in t.ann.reader().page_before().cards
        for one in card_layout(card).attempts
        for line in one.notes
    ]
    assert notes == ["The target is gone, so there is no roll."]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    ("keys", "first"),
    [
        ({"cost": {"Luck": 1}}, "Ada uses Try."),
        ({"you": {"change": {"Luck": -1}}}, "Ada uses Try."),
        ({"cost": {"Luck": 1}, "target": {"give": "Marked"}}, "Ada uses Try on Ogre."),
    ],
)
def test_a_rolled_move_is_named_before_its_cost(game, keys, first):
    t = Workbench(game, moves=[rolled_move(game, **keys)])
    t.move()
    assert story(t.ann)[-1][:2] == [first, "Ada loses 1 Luck, and now has 2 of 9."]
