"""No version of a pack is lost, and no fault in one pack stops the table."""

import pytest

from tableside.engine.library import Library
from tableside.tables.persistence.draft import pack_key
from tableside.tables.seats.tokens import hashed
from tests.support.custom import OwnGame
from tests.support.table import GameTable, in_memory

GAMES = ["2d6", "fellowship", "moonlands"]


def pack(name, body="", game="2d6"):
    return f'game = "{game}"\nname = "{name}"\n{body}'


def trait(name, text="Words."):
    return f'[[traits]]\nname = "{name}"\ntext = "{text}"\n'


def traits(t):
    return {one.name: one.text for one in t.opened().library.entries if one.topic == "traits"}


def names(t):
    return [one.name for one in t.gm.reader().settings().packs]


def download(t):
    return t.gm.reader().pack(t.gm.reader().own_pack())[1]


@pytest.fixture
def t():
    return GameTable(in_memory(), "2d6", example=True)


def test_a_removed_game_comes_back_with_its_sheets_and_scenes_even_after_an_export():
    t = OwnGame("wick")
    text, sheets, scenes = t.file(), t.world.heroes(), [one.title for one in t.gm.reader().prep.prepared()]
    t.gm.do("remove_pack")
    assert t.gm.reader().branding.name != "Wick"
    t.move_house()
    t.gm.do("restore_pack")
    assert t.file() == text
    assert t.world.heroes() == sheets
    assert [one.title for one in t.gm.reader().prep.prepared()] == scenes
    assert t.gm.reader().earlier_packs() == []


@pytest.mark.parametrize("game", GAMES)
def test_a_replaced_pack_comes_back_and_the_one_that_it_replaces_is_kept(game):
    t = GameTable(in_memory(), game)
    for text in ("First.", "Second."):
        t.gm.do("add_pack", text=pack("Mine", trait("Keen", text), game))
    t.gm.do("restore_pack")
    assert traits(t)["Keen"] == "First."
    (kept,) = t.gm.reader().earlier_packs()
    assert "Second." in t.gm.reader().pack(kept.id)[1]


def test_each_save_in_the_workshop_can_be_gone_back_on(t):
    t.gm.do("write_entry", list="traits", name="Keen", text="First.")
    t.gm.do("write_entry", list="traits", entry="Keen", text="Second.")
    t.gm.do("remove_entry", list="traits", entry="Keen")
    labels = ["Made at this table, before removing Keen", "Made at this table, before saving Keen"]
    assert t.gm.choices("restore_pack", "version") == labels
    t.gm.do("restore_pack", version=labels[1])
    assert traits(t)["Keen"] == "First."


def test_a_version_from_before_the_game_was_renamed_replaces_the_game():
    t = OwnGame("wick")
    t.gm.do("write_entry", list="rules", name="Tallow")
    t.gm.do("restore_pack")
    assert names(t) == ["Wick"]
    assert [one.name for one in t.gm.reader().earlier_packs()] == ["Wick"]


def test_a_version_that_names_what_has_gone_is_refused_until_that_is_back(t):
    t.gm.do("add_pack", text=pack("Arms", '[[gear]]\nname = "Pike"'))
    t.gm.do("add_pack", text=pack("Foes", '[[enemies]]\nname = "Guard"\ngear = "Pike"'))
    t.gm.do("remove_pack", pack="Foes")
    t.gm.do("remove_pack", pack="Arms")
    assert "“Pike” is not known" in t.gm.refused("restore_pack", version="Foes, before removing it").message
    t.gm.do("restore_pack", version="Arms, before removing it")
    t.gm.do("restore_pack", version="Foes, before removing it")
    assert names(t) == ["Arms", "Foes"]


@pytest.mark.parametrize("game", GAMES)
def test_another_tables_own_pack_is_added_beside_this_ones(game):
    here, there = GameTable(in_memory(), game), GameTable(in_memory(), game)
    for table, own, words in ((here, "Ours", "As we play it."), (there, "Theirs", "As they do.")):
        table.gm.do("write_entry", list="traits", name=own, text="Words.")
        table.gm.do("write_entry", list="traits", name="Keen", text=words)
    assert "Both packs have Keen" in here.gm.do("add_pack", text=download(there))
    assert names(here) == ["Made at another table", "Made at this table"]
    assert {"Ours", "Theirs"} <= traits(here).keys()
    assert traits(here)["Keen"] == "As we play it."


def test_this_tables_own_pack_can_be_edited_as_a_file(t):
    t.gm.do("write_entry", list="traits", name="Keen", text="First.")
    t.gm.do("add_pack", text=download(t).replace("First", "Second"))
    assert traits(t)["Keen"] == "Second."
    assert download(t).count("Downloaded from") == 1
    t.gm.do("add_pack", text=pack("Made at this table", trait("Keen", "Third.")), replace=True)
    assert traits(t)["Keen"] == "Third."
    assert names(t) == ["Made at this table"]


def damage(t, old, new):
    def write(table):
        for one in table.meta.packs:
            text = table.pack_text(one.digest).replace(old, new)
            one.digest = hashed(text)
            table.set_document(pack_key(one.digest), text)

    t.tables._storage.write(t.id, write)


@pytest.mark.parametrize(("damaged", "left"), [('nale = "Keen"', {"Bold"}), ('name < "Keen"', set())])
def test_a_pack_that_cannot_be_read_stops_nothing_and_the_gm_is_told(t, damaged, left):
    t.gm.do("add_pack", text=pack("Mine", trait("Keen") + trait("Bold")))
    damage(t, 'name = "Keen"', damaged)
    assert traits(t).keys() & {"Keen", "Bold"} == left
    assert t.players[0].view().sheets
    assert list(t.gm.reader().settings().unreadable) == ["Mine"]
    t.gm.do("write_entry", list="traits", name="Sly", text="Words.")
    t.move_house()
    t.gm.do("remove_pack", pack="Mine")
    assert t.gm.reader().settings().unreadable == {}


def test_a_game_whose_own_file_cannot_be_read_opens_and_an_earlier_version_mends_it():
    t = OwnGame("wick")
    sheets = t.world.heroes()
    t.gm.do("write_entry", list="traits", name="Sly", text="Words.")
    damage(t, "[rules]", "[rules")
    assert t.ann.view().sheets
    t.gm.do("restore_pack")
    assert t.world.heroes() == sheets
    assert t.gm.reader().branding.name == "Wick"


def test_faults_that_a_pack_already_has_block_no_other_change_and_no_way_back(t):
    foes = "".join(f'[[enemies]]\nname = "{name}"\ngear = "Sword"\n' for name in ("Imp", "Elf"))
    t.gm.do("add_pack", text=pack("Made at this table", foes))
    damage(t, "Sword", "Swrod")
    t.gm.do("add_pack", text=pack("Arms", '[[gear]]\nname = "Swrodfish"'))
    t.gm.do("remove_entry", list="enemies", entry="Imp")
    t.gm.do("remove_pack", pack="Made at this table")
    t.gm.do("restore_pack")
    assert names(t) == ["Arms", "Made at this table"]


def test_adding_a_pack_checks_and_links_only_what_it_affects(t, monkeypatch):
    def foes(name, gear):
        return pack(name, f'[[gear]]\nname = "{gear}"\n[[enemies]]\nname = "{name} guard"\ngear = "{gear}"')

    def guard_of(name):
        (enemy,) = (one for one in t.opened().library.entries if one.name == f"{name} guard")
        return enemy

    t.gm.do("add_pack", text=foes("North", "Pike"))
    t.gm.do("add_pack", text=foes("South", "Flail"))
    guard_of("North")
    touched = set()

    def watched(real):
        def method(library, thing, *more):
            touched.add(getattr(thing, "name", ""))
            return real(library, thing, *more)

        return method

    monkeypatch.setattr(Library, "faults_of", watched(Library.faults_of))
    monkeypatch.setattr(Library, "as_played", watched(Library.as_played))
    t.gm.do("add_pack", text=pack("Better", '[[gear]]\nname = "FLAIL"'))
    assert guard_of("South").gear == ["FLAIL"]
    assert "South guard" in touched
    assert not {"North guard", "Pike"} & touched


def test_saving_in_the_workshop_does_not_go_through_the_other_packs(t, monkeypatch):
    t.gm.do("add_pack", text=pack("North", '[[enemies]]\nname = "North guard"'))
    visited, named_by = [], Library.named_by
    monkeypatch.setattr(Library, "named_by", lambda library, one: visited.append(one.name) or named_by(library, one))
    assert "Saved in" in t.gm.do("write_entry", list="traits", name="Keen", text="Sees far.")
    assert "North guard" not in visited
