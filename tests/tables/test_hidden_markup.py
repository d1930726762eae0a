"""Markup that hides text elsewhere: wherever it is typed, and where an earlier release stored it."""

import json

import pytest

from tableside.render.markup import MARKUPS
from tableside.render.story import entry_text
from tableside.tables.prep import pages, scenes
from tableside.web.cards import tell
from tests.support.table import in_memory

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
    told = tell(t.ann.reader().card_of(seq))
    assert [line.roll.total for attempt in told.attempts for line in attempt.rolls] == [3, 2]
    assert [line.roll.total for _, line in told.working] == [3, 17, 5, 2]
    copied = entry_text(t.ann.log()[-1], MARKUPS["markdown"], "")
    assert not [shown for shown in copied.split("||")[::2] if "17" in shown.replace(f"/at/{seq}", "")]


def store(t, key, plain):
    """Put a document in as the second release stored it."""
    t.tables._storage.write(
        t.id, lambda table: (table.set_document(key, json.dumps(plain)), table.note_prep())
    ).result()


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
