"""Nothing that is written is lost: not to a second editor, and not to a deletion."""

import pytest

from tableside.engine.errors import TooLate
from tableside.store.queries import Rows
from tableside.tables import NotFound
from tableside.tables.prep import pages, scenes
from tests.support.custom import OwnGame
from tests.support.pictures import add_picture
from tests.support.table import in_memory

TEXT = "The mill is old.\n\nThe miller is out."


@pytest.fixture
def tables():
    return in_memory()


def prep(seat):
    return seat.reader().prep


def begin(seat, action, **args):
    """Open a form, and give what the page would send back with any change."""
    return args | {one.name: one.value for one in seat.preview(action, **args).fields if one.kind == "fixed"}


@pytest.fixture(params=["page", "secret part", "post", "scene", "scene's notes", "rules notes"])
def edited(request, t):
    """Something that holds `TEXT`: the action that edits it, its arguments, and the field."""
    t.gm.do("write_page", title="The mill", text=TEXT, gm_text=TEXT)
    t.gm.do("prepare_scene", title="The mill", text=TEXT, notes=TEXT)
    t.gm.do("rules_notes", text=TEXT)
    seq = t.gm.send("post", {"text": TEXT}).seq
    return {
        "page": ("write_page", {"page": "The mill"}, "text"),
        "secret part": ("write_page", {"page": "The mill"}, "gm_text"),
        "post": ("edit_post", {"seq": seq}, "text"),
        "scene": ("prepare_scene", {"scene": "The mill"}, "text"),
        "scene's notes": ("prepare_scene", {"scene": "The mill"}, "notes"),
        "rules notes": ("rules_notes", {}, "text"),
    }[request.param]


def test_two_edits_to_different_paragraphs_both_stand(t, edited):
    action, args, field = edited
    began = begin(t.gm, action, **args)
    t.gm.do(action, **began | {field: TEXT.replace("old", "red")})
    t.gm.do(action, **began | {field: TEXT.replace("out", "dead")})
    assert t.gm.field(action, field, **args).value == "The mill is red.\n\nThe miller is dead."


def test_a_clash_is_marked_and_is_saved_only_once_the_marks_are_gone(t, edited):
    action, args, field = edited
    began = begin(t.gm, action, **args)
    t.gm.do(action, **began | {field: TEXT.replace("old", "red")})
    late = began | {field: TEXT.replace("old", "haunted")}
    assert isinstance(t.gm.refused(action, **late), TooLate)
    both = late | t.gm.field(action, field, **late).resolution
    assert "The mill is haunted.\n======= The version saved meanwhile\nThe mill is red." in both[field]
    assert "delete the lines" in t.gm.refused(action, **both).message
    t.gm.do(action, **both | {field: "The mill is red, and haunted."})
    assert t.gm.field(action, field, **args).value == "The mill is red, and haunted."


@pytest.mark.parametrize(("action", "thing"), [("write_page", "page"), ("prepare_scene", "scene")])
def test_two_new_titles_clash(t, action, thing):
    t.gm.do(action, title="The mill")
    began = begin(t.gm, action, **{thing: "The mill"})
    began[thing] = (prep(t.gm).page if thing == "page" else prep(t.gm).prepared_scene)("The mill").id
    t.gm.do(action, **began | {"title": "The red mill"})
    late = began | {"title": "The old mill"}
    assert "“The red mill”" in t.gm.refused(action, **late).message
    t.gm.do(action, **late | t.gm.field(action, "title", **late).resolution)
    assert t.gm.field(action, "title", **{thing: began[thing]}).value == "The old mill"


def test_two_edits_of_a_scenes_lists_both_stand(t):
    t.gm.do("prepare_scene", title="The mill", foes=["Wolf"], other_loot="A key")
    began = begin(t.gm, "prepare_scene", scene="The mill")
    t.gm.do("prepare_scene", **began, foes=["Wolf", "Ogre"], other_loot="A key\nA map")
    t.gm.do("prepare_scene", **began, foes=["Wolf", "Wolf"], other_loot="A ring")
    scene = prep(t.gm).prepared_scene("The mill")
    assert sorted(scene.foes) == ["Ogre", "Wolf", "Wolf"]
    assert scene.loot == ["A map", "A ring"]


def test_two_edits_of_a_posts_pictures_both_stand(t):
    first, second = add_picture(t.ann), add_picture(t.ann)
    began = begin(t.ann, "edit_post", seq=t.ann.send("post", {"text": "Look"}).seq)
    t.ann.do("edit_post", **began, images=[first])
    t.ann.do("edit_post", **began, images=[second])
    assert t.ann.reader().entry(began["seq"]).post.images == [first, second]


def test_a_late_edit_does_not_put_back_a_secret_that_the_gm_has_taken_out(t):
    t.gm.do("write_page", title="Marta", text="Keeps bees.\n\nHas a cat.\n\nIs the killer.")
    began = begin(t.ann, "write_page", page="Marta")
    t.gm.do("write_page", page="Marta", text="Keeps bees.\n\nHas a cat.", hide_history=True)
    t.ann.do("write_page", **began, text="Keeps wasps.\n\nHas a cat.\n\nIs the killer.")
    assert prep(t.ben).page("Marta").text == "Keeps wasps.\n\nHas a cat."


def test_a_deleted_page_is_restored_with_its_history_and_links(t):
    t.ann.do("write_page", title="The mill", text="Old.")
    t.ann.do("write_page", title="The mill", text="Haunted.", images=[picture := add_picture(t.ann)])
    seq = t.ann.send("post", {"text": "[[The mill]]"}).seq
    t.gm.do("delete_page", page="The mill")
    assert prep(t.ben).deleted_pages() == {}
    with pytest.raises(NotFound):
        prep(t.ben).image(picture)
    t.move_house()
    assert prep(t.gm).pages() == []
    t.gm.do("restore_page", page="The mill")
    assert prep(t.ben).page("The mill").text == "Haunted."
    assert len(prep(t.ben).page("The mill").history) == 2
    assert prep(t.ben).destination("The mill", str(seq)).title == "The mill"


def test_a_deleted_scene_is_restored_even_if_its_title_was_used_meanwhile(t):
    t.gm.do("prepare_scene", title="The mill", text="Dust.", notes="A trap.")
    t.gm.do("delete_prepared", scene="The mill")
    t.gm.do("prepare_scene", title="The mill")
    t.move_house()
    assert "Rename that one" in t.gm.refused("restore_prepared", scene="The mill").message
    t.gm.do("prepare_scene", scene="The mill", title="The new mill")
    t.gm.do("restore_prepared", scene="The mill")
    assert [(one.title, one.notes) for one in prep(t.gm).prepared()] == [("The new mill", ""), ("The mill", "A trap.")]


def test_what_is_deleted_can_be_deleted_for_good(t):
    t.gm.do("write_page", title="The mill", text="Dust.")
    t.gm.do("prepare_scene", title="The mill", text="Dust.")
    t.gm.do("delete_page", page="The mill")
    t.gm.do("delete_prepared", scene="The mill")
    t.gm.do("restore_page", erase=True)
    t.gm.do("restore_prepared", erase=True)
    assert prep(t.gm).deleted_pages() == {}
    assert prep(t.gm).deleted_scenes() == {}
    assert not [body for body in t.opened().documents_with_prefix("").values() if "Dust." in body]


def test_a_scene_keeps_the_words_that_were_written_over(t):
    t.gm.do("prepare_scene", title="The mill", text="Dust.", notes="A trap.")
    t.gm.do("prepare_scene", scene="The mill", notes="")
    (earlier,) = prep(t.gm).earlier_words(prep(t.gm).prepared_scene("The mill").id)
    assert (earlier.text, earlier.notes) == ("Dust.", "A trap.")


@pytest.mark.parametrize(
    ("kind", "first", "second", "merged"),
    [
        ("text", "Ada!\nBo", "Ada\nBo!", "Ada!\nBo!"),
        ("list", "Ada\nBo\nCy", "Bo\nDi", "Bo\nCy\nDi"),
    ],
)
def test_two_edits_of_a_field_on_a_sheet_both_stand(kind, first, second, merged):
    t = OwnGame("bands")
    t.pack(f'[[fields]]\nname = "Diary"\nkind = "{kind}"')
    t.ann.do("fill_in", **{"text.diary": "Ada\nBo"})
    began = begin(t.ann, "fill_in")
    t.gm.do("fill_in", **began | {"character": "Ada", "text.diary": first})
    t.ann.do("fill_in", **began | {"text.diary": second})
    assert t.character("Ada").fields["Diary"] == merged


def test_the_gms_view_reads_no_page_and_reads_no_list_of_titles_twice(t, monkeypatch):
    for title in ("The mill", "The well"):
        t.gm.do("write_page", title=title)
        t.gm.do("prepare_scene", title=title)
    t.gm.do("delete_page", page="The mill")
    t.gm.do("delete_page", page="The well")
    t.gm.do("write_page", title="The inn")
    read, document = [], Rows.document
    monkeypatch.setattr(Rows, "document", lambda rows, key: read.append(key) or document(rows, key))
    monkeypatch.setattr(Rows, "documents_with_prefix", lambda rows, prefix: pytest.fail(f"Every “{prefix}” was read."))
    t.gm.reader().overview(with_actions=True)
    t.gm.do("post", text="Later")
    t.gm.reader().overview(with_actions=True)
    assert read.count(scenes.LIST_KEY) == 1
    # Writing a page has already put the list of deleted pages in the cache.
    assert pages.DELETED_KEY not in read
    assert t.gm.choices("restore_page", "page") == ["The mill", "The well"]


def test_a_restored_page_leaves_the_list_of_deleted_pages(t):
    t.gm.do("write_page", title="The mill")
    t.gm.do("delete_page", page="The mill")
    t.gm.do("restore_page")
    assert t.gm.why_not("restore_page") == "There are no deleted pages."
