"""Markup that hides text elsewhere: wherever it is typed, and where an earlier release stored it."""

import json

import pytest

from tableside.render.markup import MARKUPS
from tableside.render.spoilers import SPOILER_OPENING
from tableside.render.story import entry_text
from tableside.tables.persistence.draft import entry_row
from tableside.tables.prep import pages, scenes
from tableside.web.cards import card_layout
from tests.support.table import GameTable, in_memory

TEXT = "Marta smiles. %%She is his mother%%"
PACK = 'game = "2d6"\nname = "Mine"\n[[{}]]\nname = "Marta"\ntext = "{}"\n'


@pytest.fixture
def tables():
    return in_memory()


@pytest.mark.parametrize(
    ("action", "args"),
    [
        ("post", {"text": TEXT}),
        ("post", {"text": TEXT, "to": ["Ann"]}),
        ("roll", {"expression": "d6", "words": TEXT}),
        ("add_enemy", {"enemy": "Wolf", "words": TEXT}),
        ("write_page", {"title": "Marta", "text": TEXT}),
        ("write_page", {"title": "Marta", "text": TEXT, "secret": True}),
        ("prepare_scene", {"title": "Marta", "text": TEXT}),
        ("rules_notes", {"text": TEXT}),
        *(("add_pack", {"text": PACK.format(kind, TEXT)}) for kind in ("pages", "scenes", "enemies")),
    ],
)
def test_a_comment_is_refused_wherever_players_would_read_it(t, action, args):
    assert "“%%” hides nothing here" in t.gm.refused(action, **args).message


def test_a_comment_is_taken_where_only_the_gm_reads_it(t):
    t.gm.do("write_page", title="Marta", gm_text=TEXT)
    t.gm.do("prepare_scene", title="Marta", notes=TEXT)
    t.gm.do("notes", notes=TEXT)
    assert t.gm.reader().prep.page("Marta").gm_text == TEXT
    assert "mother" not in t.ann.story()


def test_a_roll_in_a_spoiler_is_only_in_its_cards_working(t):
    seq = t.gm.view().seq + 1
    t.gm.do("post", [3, 17, 5, 2], text="[[d4]] ||[[1d20, d6]]|| [[d8]]")
    told = card_layout(t.ann.reader().card_of(seq))
    assert [line.roll.total for attempt in told.attempts for line in attempt.rolls] == [3, 2]
    assert [line.roll.total for _, line in told.working] == [3, 17, 5, 2]
    copied = entry_text(t.ann.log()[-1], MARKUPS["markdown"], "")
    assert not [shown for shown in copied.split("||")[::2] if "17" in shown.replace(f"/at/{seq}", "")]


def store(t, key, plain):
    """Put a document in as the second release stored it."""
    t.tables._storage.write(t.id, lambda table: (table.set_document(key, json.dumps(plain)), table.mark_prep_changed()))


def test_a_stored_pages_comment_is_in_its_secret_part(t):
    t.gm.do("write_page", title="Marta")
    page = t.gm.reader().prep.page("Marta")
    public = {"text": "Keeps bees. %%See [[Wren]]%%", "links": {"Wren": {"since": 1}}}
    store(t, pages.version_key(page.id, page.version), {"title": "Marta", "public": public, "secret": {"text": "Old."}})
    seen = t.ann.reader().prep.page("Marta")
    assert seen.text == "Keeps bees."
    assert seen.links == {}
    assert t.ann.reader().prep.pages("Wren") == []
    t.ann.do("write_page", title="Marta", text="Keeps wasps.")
    assert t.gm.reader().prep.page("Marta").gm_text == "Old.\n\n%%See [[Wren]]%%"


def test_a_stored_scenes_comment_is_in_its_notes(t):
    t.gm.do("prepare_scene", title="Marta")
    id = t.gm.reader().prep.prepared_scene("Marta").id
    store(t, scenes.scene_key(id), {"id": id, "title": "Marta", "words": {"text": TEXT}})
    t.gm.do("open_prepared", scene=id)
    assert "Marta smiles." in t.ann.story()
    assert "mother" not in t.ann.story()
    assert t.gm.reader().prep.prepared_scene(id).notes == "%%She is his mother%%"


def stored_by_the_second_release(t, text):
    """Post some words with two rolls, put other words in their stored form, and give the entry's number."""
    t.ben.do("post", [17, 3], text="[[d20]] [[d4]]")
    entry = t.opened().entries([t.gm.view().seq])[0]
    entry.post.text, entry.post.html = text, f"<p>{text}</p>"
    row = entry_row(entry)
    row = row._replace(body=json.dumps(json.loads(row.body) | {"version": 2}))
    t.tables._storage.write(t.id, lambda table: table.changes.amended.update({entry.seq: row}))
    return entry.seq


def test_a_stored_posts_comment_is_read_only_by_its_writer_and_the_gm(t):
    text = "%%She is his mother [[d20]]%% Marta takes [[d4]]."
    seq = stored_by_the_second_release(t, text)
    for _ in ("as it was stored", "in a copy"):
        seen = t.ann.reader().entry(seq)
        assert seen.post.html == '<p>Marta takes <b class="total">3</b>.</p>\n'
        assert [line.roll.total for line in seen.lines] == [3]
        assert t.ann.reader().search_entries("mother", None) == []
        assert t.ben.reader().entry(seq).post.earlier == [text]
        t.move_house()


def test_a_stored_spoiler_over_two_paragraphs_is_hidden(t):
    seq = stored_by_the_second_release(t, "||The cook [[d20]].\n\nWith a ladle.|| [[d4]]")
    assert t.ann.reader().entry(seq).post.html.count(SPOILER_OPENING) == 2


@pytest.mark.parametrize("text", [TEXT, "It is ||the cook||"])
def test_text_that_is_shown_plain_can_hide_nothing(t, text):
    assert t.gm.refused("scene", title="The mill", text=text).field == "text"
    assert t.ann.refused("describe", about=text).field == "about"


def test_a_list_of_names_can_hide_nothing(tables):
    gm = GameTable(tables, "fellowship").gm
    refusal = gm.refused("create", name="Ada", experienced=True, own_gear=["Rope", "A key to ||the vault||"])
    assert refusal.field == "own_gear"
    assert refusal.message.startswith("A spoiler works only in a post or a page.")
