"""Pages' folders, aliases and tags, links to headings, locked pages, and imported notes at a table."""

import pytest

from tableside.engine.errors import NotYours
from tableside.tables import completions, contents_of
from tests.support.pictures import picture
from tests.support.table import in_memory
from tests.support.uploads import import_files


@pytest.fixture
def tables():
    return in_memory()


def page(seat, named):
    return seat.reader().prep.page(named)


def paths(seat):
    return sorted(f"{one.folder}/{one.title}" for one in seat.reader().prep.pages())


def leads(seat, name, source=""):
    """Return the full name of the page that a link leads to, with its heading."""
    found = seat.reader().prep.destination(name, str(source))
    return found and f"{page(seat, found.id).folder}/{found.title}#{found.heading}".strip("/#")


def offers(seat, typed):
    reader = seat.reader()
    return [one.link for one in completions(typed, reader.prep.pages(), reader.people.names())]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Marta", "People/Old/Marta"),
        ("people/old/marta", "People/Old/Marta"),
        ("Ships/Marta#Past", "Ships/Marta#Past"),
        ("Old/Marta#Past#Room D4", "People/Old/Marta#Room D4"),
        ("The widow#^a1b2", "People/Old/Marta"),
        ("Room #4", "Room #4"),
        ("Room #4#Exits", "Room #4#Exits"),
        ("Ships/In/out", "Ships/In/out"),
        ("Towns/Marta", None),
    ],
)
def test_a_link_can_name_a_folder_an_alias_and_a_heading(t, name, expected):
    t.ann.do("write_page", title="Marta", folder=" People\\Old/ ", aliases=["The widow"])
    t.ann.do("write_page", title="Marta", folder="Ships")
    t.ann.do("write_page", title="In/out", folder="Ships")
    t.ann.do("write_page", title="Room #4")
    seq = t.ben.send("post", {"text": f"[[{name}]]"}).seq
    assert leads(t.ben, name, seq) == expected
    if expected:
        assert page(t.ben, t.ben.reader().prep.destination(name).id).linked_from[0].seq == seq


def test_a_link_survives_a_move_and_a_lost_alias(t):
    t.ann.do("write_page", title="Marta", folder="People", aliases="The widow\nBeekeeper", tags=["#npc"])
    seq = t.ben.send("post", {"text": "[[People/Marta]] [[The widow]]"}).seq
    t.ann.do("write_page", page="People/Marta", folder="The dead", aliases=["Beekeeper"])
    t.move_house()
    assert leads(t.ben, "People/Marta", seq) == leads(t.ben, "The widow", seq) == "The dead/Marta"
    assert leads(t.ben, "The widow") is None
    assert [one.tags for one in t.ben.reader().prep.pages("beekeeper #npc")] == [["npc"]]


def test_a_title_wins_over_an_alias_and_a_heading_alone_means_its_own_page(t):
    t.ann.do("write_page", title="Marta", aliases=["The mill"], text="[[#Past]] [[Wren#Past]]")
    t.ann.do("write_page", title="The mill")
    assert leads(t.ben, "The mill") == "The mill"
    assert leads(t.ben, "#Past", page(t.ben, "Marta").id) == "Marta#Past"
    assert page(t.ben, "Marta").links["Wren#Past"].kind == "character"


def test_two_who_tag_a_page_at_once_lose_nothing(t):
    t.ann.do("write_page", title="Marta", tags=["npc"])
    began = {"page": "Marta", "version": page(t.ann, "Marta").version}
    t.ann.do("write_page", **began, tags=["npc", "mill"], folder="People")
    t.ben.do("write_page", **began, tags=["npc", "bees"])
    assert (page(t.gm, "Marta").tags, paths(t.gm)) == (["npc", "mill", "bees"], ["People/Marta"])


def test_secret_pages_change_nothing_that_a_player_sees(t):
    def seen():
        listed = t.ann.reader().prep.pages()
        folders = [contents_of(folder, listed) for folder in ("", "People", "Traitors")]
        links = [leads(t.ann, name) for name in ("Marta", "The widow", "Traitors/Marta", "Mask")]
        form = t.ann.preview("write_page", title="Marta", folder="Traitors", version=0)
        return folders, links, offers(t.ann, ""), offers(t.ann, "ma"), form.notes, form.problems

    t.ann.do("write_page", title="Marta", folder="People", aliases=["The widow"])
    before = seen()
    t.gm.do("write_page", title="Marta", folder="Traitors", aliases=["Mask"], secret=True)
    t.gm.do("write_page", title="The widow", folder="People/Spies", secret=True)
    assert seen() == before
    assert offers(t.gm, "mar") == ["[[Traitors/Marta|Marta]]", "[[Marta]]"]


def test_a_folder_lists_numbers_in_their_order(t):
    for title in ("Session 10", "Session 2"):
        t.ann.do("write_page", title=title, folder="Log")
    assert [one.title for one in contents_of("Log", t.ann.reader().prep.pages())[1]] == ["Session 2", "Session 10"]


def test_completion_offers_titles_aliases_and_people(t):
    t.ann.do("write_page", title="Room D4", aliases=["The wreck"])
    assert offers(t.ben, "d4") == ["[[:Room D4]]"]
    assert offers(t.ben, "wre") == ["[[Wren]]", "[[:Room D4|The wreck]]"]


def test_a_folder_is_shown_in_one_step(t):
    for folder in ("People", "people/Spies", "Peoples"):
        t.gm.do("write_page", title="Marta", folder=folder, gm_text="A witch.", secret=True)
    t.gm.do("show_folder", folder="PEOPLE", subfolders=False, to=["Ann"])
    assert (paths(t.ann), paths(t.ben)) == (["People/Marta"], [])
    assert "folder" not in t.ben.story()
    t.gm.do("show_folder", folder="People")
    assert paths(t.ben) == ["People/Marta", "people/Spies/Marta"]
    assert t.ben.story().casefold().endswith("gm shows a folder of pages: people.")
    assert page(t.ben, "People/Marta").gm_text == ""
    assert t.gm.preview("show_folder", folder="People", to=[]).warnings == [
        "Ann and Ben will no longer be able to read these pages."
    ]
    assert "no folder “Ships”" in t.gm.refused("show_folder", folder="Ships").message


def test_only_the_gm_edits_a_locked_page(t):
    t.ann.do("write_page", title="Rules", text="Be kind.")
    t.gm.do("lock_page", page="Rules")
    t.move_house()
    assert isinstance(t.ann.refused("write_page", title="Rules", text="Be mean."), NotYours)
    assert isinstance(t.ann.refused("write_page", page="Rules", folder="Old"), NotYours)
    t.gm.do("write_page", title="Rules", text="Be brief.")
    assert page(t.ann, "Rules").locked
    t.gm.do("lock_page", page="Rules", locked=False)
    t.ann.do("write_page", title="Rules", text="Be bold.")
    assert page(t.gm, "Rules").text == "Be bold."


def test_an_imported_vault_keeps_its_links_and_pictures_and_stays_secret(t):
    t.ann.do("write_page", title="Marta", text="An older page.")
    log = "[[Marta]], [her](../People/Marta.md#Past) ![[map.png]] %%![[lair.png]]%%"
    notes = {"People/Marta.md": "## Past", "Ships/Marta.md": "A sloop.", "Ships/Log.md": log}
    import_files(t.gm, notes | {"map.png": picture(), "lair.png": picture()})
    assert paths(t.ann) == ["/Marta"]
    t.gm.do("show_folder", folder="Ships")
    t.move_house()
    whole, seen = page(t.gm, "Log"), page(t.ann, "Log")
    assert [leads(t.gm, name, whole.id) for name in whole.links] == ["Ships/Marta", "People/Marta#Past"]
    assert leads(t.ann, "Marta", whole.id) == "Ships/Marta"
    assert [one.title for one in page(t.ann, "Ships/Marta").linked_from] == ["Log"]
    assert seen.text == f"[[Marta]], [[Marta#Past|her]] ![](picture:{seen.images[0]})"
    assert (len(whole.gm_images), seen.gm_images) == (1, [])


def test_an_imported_link_leads_to_a_hero_whose_page_is_secret_or_missing(t):
    import_files(t.gm, {"Log.md": "[[Wren]] [[Party/Wren|she]] [[Party/Brannoch#Past]]", "Party/Wren.md": "A spy."})
    t.gm.do("show_page", page="Log")
    assert [(one.kind, one.title) for one in page(t.ann, "Log").links.values()] == [
        ("character", "Wren"),
        ("character", "Wren"),
        ("character", "Brannoch"),
    ]


def test_an_imported_link_does_not_give_away_a_page_that_was_renamed_in_secret(t):
    import_files(t.gm, {"Clues/Letter.md": "Beware [[The traitor]].", "People/The traitor.md": "Keeps bees."})
    t.gm.do("write_page", page="The traitor", title="Marta")
    t.gm.do("show_folder", folder="Clues"), t.gm.do("show_folder", folder="People")
    assert (page(t.ann, "Letter").links, page(t.ann, "Marta").linked_from) == ({}, [])
    assert page(t.gm, "Letter").links["The traitor"].title == "Marta"


def test_sharing_warns_of_links_to_pages_that_stay_secret(t):
    notes = {"World/Port.md": "[[Mill]] ![[The plan]] [[Nowhere]] %%[[Lich]]%%", "World/Mill.md": "[[Port]]"}
    import_files(t.gm, notes | {"GM/The plan.md": "Soon.", "GM/Lich.md": "Old."})

    def named(action, **args):
        return [one.partition("stay secret: ")[2].partition(".")[0] for one in t.gm.preview(action, **args).warnings]

    assert named("show_page", page="Port") == ["“Mill” and “The plan”"]
    assert named("write_page", page="Port", secret=False) == ["“Mill” and “The plan”"]
    assert named("show_folder", folder="World") == ["“The plan”"]
    t.gm.do("show_folder", folder="World")
    assert named("welcome_page", page="Port") == ["“The plan”"]
    assert named("welcome_page", page="Mill") == []


@pytest.mark.parametrize(("action", "args"), [("show_page", {"page": "Map"}), ("show_folder", {"folder": "Clues"})])
@pytest.mark.parametrize("readers", [{}, {"to": ["Ann"]}, {"to": []}], ids=["public", "Ann", "secret"])
def test_the_form_for_a_pages_readers_opens_as_they_are(t, action, args, readers):
    t.gm.do("write_page", title="Map", folder="Clues")
    t.gm.do("show_page", page="Map", **readers)
    before = paths(t.ann), paths(t.ben)
    t.gm.send(action, {one.name: one.value for one in t.gm.reader().preview(action, args, "draw").fields})
    assert (paths(t.ann), paths(t.ben)) == before


def test_a_folder_whose_pages_have_different_readers_says_so_and_ticks_those_who_read_them_all(t):
    t.gm.do("write_page", title="Map", folder="Clues"), t.gm.do("write_page", title="Key", folder="Clues")
    t.gm.do("show_page", page="Key", to=["Ann"])
    shown = t.gm.reader().preview("show_folder", {"folder": "Clues"}, "draw")
    assert next(one.value for one in shown.fields if one.name == "to") == [t.ann.id]
    assert "have different readers" in shown.notes[0]


@pytest.mark.parametrize("visibility", ["shown", "veiled", "hidden"])
def test_the_form_that_shows_or_hides_an_npc_opens_as_they_are(t, visibility):
    t.gm.do("add_enemy", enemy="Ogre", visibility=visibility)
    shown = t.gm.reader().preview("show", {"character": "Ogre"}, "draw")
    assert next(one.value for one in shown.fields if one.name == "visibility") == visibility
