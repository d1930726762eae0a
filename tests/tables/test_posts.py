"""What a post's words may hold, and what becomes of them."""

import gzip
import io

import pytest

from tests.support.table import GameTable, Player, in_memory


@pytest.fixture
def t():
    table = GameTable(in_memory(), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    return table


def total(number):
    return f'<b class="total">{number}</b>'


def imported(t, old, new):
    """The GM of a copy of the table, whose export has been changed."""
    text = gzip.decompress(t.exported()).decode()
    assert old in text
    created = t.tables.import_table(io.BytesIO(text.replace(old, new).encode()))
    t.id = created.id
    return Player(t, "s1", created.token, "GM")


def test_a_roll_between_backticks_is_only_shown_and_stays_so(t):
    t.gm.do("post", [3], text="Type `[[2d6]]`, as in [[d4]]")
    seq = t.gm.view().seq
    assert t.ben.log()[-1].post.html == f"<p>Type <code>[[2d6]]</code>, as in {total(3)}</p>\n"
    assert "cannot add" in t.gm.refused("edit_post", seq=seq, text="Type [[2d6]], as in `[[d4]]`").message
    t.gm.do("edit_post", seq=seq, text="[[d4]], or `[[d8]]` or `[[what you like]]`")
    edited = f"<p>{total(3)}, or <code>[[d8]]</code> or <code>[[what you like]]</code></p>\n"
    assert t.ben.log(seq - 1)[0].post.html == imported(t, "Ann", "Ann").log(seq - 1)[0].post.html == edited


@pytest.mark.parametrize("text", ["[[ [[1d4]]d6 ]]", "[[1d20+[[1d4]]]]", "[[[[d4]]d[[d6]]]]", "[[d6[fire] + [[2]] ]]"])
def test_a_roll_within_a_roll_is_refused(t, text):
    assert "cannot hold another" in t.ann.refused("post", text=text).message


def test_brackets_around_a_roll_can_be_written_as_they_are(t):
    t.ann.do("post", [2, 3], text=r"\[[ [[d4]]d6 ]] and [ [[d4]] ]")
    assert t.ben.log()[-1].post.html == f"<p>[[ {total(2)}d6 ]] and [ {total(3)} ]</p>\n"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("`[[2d6]]` then [[d4]]", f"<code>{total(5)}</code> then {total(3)}"),
        ("[[ [[1d8]]d6 ]] then [[d4]]", f"[[ {total(5)}d6 ]] then {total(3)}"),
        ("[[1d20cs20+5]] then [[d4]]", f"{total(5)} then {total(3)}"),
    ],
)
def test_a_post_that_the_first_release_rolled_keeps_its_totals_in_their_places(t, text, html):
    t.gm.do("post", [5, 3], text="[[d8]] [[d4]]")
    seq = t.gm.view().seq
    gm = imported(t, '"text":"[[d8]] [[d4]]"', f'"text":"{text}"')
    assert gm.log(seq - 1)[0].post.html == f"<p>{html}</p>\n"
    gm.do("edit_post", seq=seq, text=f"So {text}")
    assert gm.log(seq - 1)[0].post.html == f"<p>So {html}</p>\n"


def test_an_address_that_decodes_to_half_a_character_is_posted_and_imported(t):
    t.gm.do("post", text="<http://xn--ib9b.com>")
    assert ">http://xn--ib9b.com</a>" in imported(t, "Ann", "Ann").log()[-1].post.html


HABITS = {
    "/w gm I take the ring": "/w",
    "I smile.\n  /W Ben run": "/W",
    "I smile. /w GM I take the ring": "/w",
    "/whisper [Ben] run": "/whisper",
    "/gmroll 2d6": "/gmroll",
    "/br 1d20": "/br",
    "[private=GM]I take the ring[/private]": "[private",
    "Hi [Private to GM: I take the ring]": "[Private",
    "[secret to Ben: run]": "[secret",
    '[note="GM"]I lie[/note]': "[note",
    "[private]I lie": "[private",
    "[hide]I lie[/HIDE]": "[hide",
    "<secret>I lie</secret>": "<secret",
}


@pytest.mark.parametrize(("text", "tag"), HABITS.items())
def test_another_tables_way_to_whisper_is_refused_and_the_ways_out_work(t, text, tag):
    message = t.ann.refused("post", text=text).message
    assert all(words in message for words in ("Whisper to", "Secret", f"type \\{tag}."))
    t.ann.do("post", text=text, to=["s1"])
    assert text not in t.ben.story()
    t.ann.do("post", text=text.replace(tag, f"\\{tag}", 1))
    html = t.ben.log()[-1].post.html
    assert (tag.replace("<", "&lt;") in html, "\\" in html) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "Tea /w milk, and/or w/ honey",
        "/waves",
        "/me bows",
        "[whisper] Hush. [secret door] [hidden]",
        "[private](https://table.test/w) [Secret to the vault](https://table.test/private=1)",
        "There is no `/w gm` or `[private=GM]` here",
        "```\n/w gm hello\n```",
    ],
)
def test_words_that_only_look_private_are_posted(t, text):
    t.ann.do("post", text=text)
    assert t.ben.log()[-1].post.text == text


def test_nor_does_it_get_in_with_an_action_an_edit_or_the_rules_notes(t):
    text = "/w gm I take the ring"
    t.ann.do("post", text="Hello"), t.ann.do("post", text="Psst", to=["s1"])
    whisper = t.gm.view().seq
    refusals = [
        t.ann.refused("take_ready", ready="Wren", words=text),
        t.ann.refused("edit_post", seq=whisper - 1, text=text),
        t.gm.refused("rules_notes", text=text),
    ]
    assert [(one.field, "hides nothing" in one.message) for one in refusals] == [("words", True), *[("text", True)] * 2]
    t.ann.do("edit_post", seq=whisper, text=text)
    assert (text in t.gm.story(), text in t.ben.story()) == (True, False)


def test_a_roll_can_carry_words_with_dice_of_their_own(t):
    t.ann.do("take_ready", ready="Brannoch")
    t.ann.do("roll", [2, 5], expression="d6", words="I leap [[d4]] feet")
    entry = t.ben.log()[-1]
    assert (entry.voice, entry.post.totals, [line.roll.total for line in entry.lines]) == ("Brannoch", ["2"], [2, 5])


def test_the_words_of_a_secret_roll_are_secret_too(t):
    before = t.ben.log()
    t.ann.do("roll", [2, 5], expression="d6", words="I palm [[d4]] coins", secret=True)
    assert t.ben.log() == before
    assert t.gm.log()[-1].post.text == t.ann.log()[-1].post.text == "I palm [[d4]] coins"


def test_a_bad_roll_in_a_rolls_words_refuses_the_whole(t):
    assert t.ann.refused("roll", expression="d6", words="[[d]]").field == "words"
