from datetime import UTC, datetime
from itertools import product

import pytest

from tableside.engine import views
from tableside.engine.audience import GM_ONLY, Audience
from tableside.engine.log import Entry, Line, Post
from tests.engine.toy import ANN, BEN, GM, Match


def entry(post=None, lines=()):
    at = datetime(2030, 1, 1, tzinfo=UTC)
    return Entry(
        seq=1, at=at, seat=ANN.id, by="Ann", card=1, action="joust", post=post, lines=list(lines), args={"a": 1}
    )


@pytest.mark.parametrize(("visibility", "seen"), [("shown", [1, 1]), ("veiled", [1, 0]), ("hidden", [1])])
def test_a_player_gets_no_numbers_of_the_veiled_and_nothing_of_the_hidden(visibility, seen):
    match = Match(hero=False, seat=None, visibility=visibility)
    assert [len(sheet.parts) for sheet in views.sheets(match.context(ANN))] == seen
    assert [len(sheet.parts) for sheet in views.sheets(match.context(GM))] == [1, 1]


def test_a_seat_is_offered_only_what_it_may_do():
    offered = [
        [[one.action for one in sheet.offers] for sheet in views.sheets(Match().context(seat))] for seat in (ANN, GM)
    ]
    assert offered == [[["joust"], []], [["joust", "banish"]] * 2]


def test_what_a_hidden_character_does_is_told_to_the_gm_alone():
    match = Match(hero=False, seat=None, visibility="hidden")
    match.do(GM, "joust", [1], character="Bors")
    assert [line.to for line in match.play.lines] == [GM_ONLY]


def test_a_secret_action_lends_no_name_to_its_public_consequence():
    seen = entry(lines=[Line(text="Secret", to=GM_ONLY), Line(text="Round 2")]).seen_by(BEN)
    assert (seen.action, [line.text for line in seen.lines], seen.args) == ("", ["Round 2"], {})


def test_private_words_stay_private_beside_a_public_line():
    whisper = entry(Post(text="Psst", to=Audience([ANN.id])), [Line(text="Round 2")])
    assert whisper.seen_by(BEN).post is None
    assert whisper.seen_by(ANN).post.text == "Psst"


def test_an_entry_is_the_same_for_all_exactly_when_nothing_in_it_is_kept_from_anyone():
    posts = [
        None,
        Post(text="a"),
        Post(text="a", to=Audience([ANN.id])),
        Post(text="a", hidden=True),
        Post(text="a", earlier=["b"]),
    ]
    lines = [[], [Line(text="x")], [Line(text="x"), Line(text="y", to=Audience([ANN.id]))]]
    same = [
        (at, len(some)) for (at, post), some in product(enumerate(posts), lines) if entry(post, some).is_same_for_all()
    ]
    assert same == [(0, 1), (1, 0), (1, 1)]
    assert entry(posts[2]).seen_by(BEN) is None
    assert (entry(posts[3]).seen_by(BEN).post.text, entry(posts[4]).seen_by(BEN).post.earlier) == ("", [])
