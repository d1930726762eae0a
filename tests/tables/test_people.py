"""People: NPCs who exist between scenes, and what each seat knows of them."""

import pytest

from tableside.engine import limits
from tableside.engine.encoding import to_plain
from tableside.engine.errors import NotYours
from tableside.tables import NotFound
from tests.support.pictures import add_picture
from tests.support.table import GameTable, in_memory
from tests.support.uploads import channel, import_files, message
from tests.support.workbench import Workbench

GAMES = ("2d6", "fellowship", "moonlands", "custom")
HARM = {
    "2d6": ("wound", {"name": "A cut"}),
    "fellowship": ("set_marks", {"marks": ["Big"]}),
    "moonlands": ("correct", {"stress": 2}),
    "custom": ("adjust", {"counter": "Harm", "by": 2}),
}


@pytest.fixture
def m():
    """A table in memory, where Ann plays Brannoch and Ben plays Wren."""
    table = GameTable(in_memory(), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.ann.do("take_ready", ready="Brannoch")
    table.ben.do("take_ready", ready="Wren")
    return table


def names(seat, query=""):
    return [one.name for one in seat.reader().people.all(query)]


def person(seat, name):
    return seat.reader().people.person(name)


def npcs(t):
    return [one.name for one in t.world.everyone() if not one.hero]


def add(t, name, **more):
    t.gm.do("add_enemy", enemy="", name=name, **more)


def as_it_is(t):
    """The characters and everyone's list of people."""
    return to_plain([t.world.everyone(), *(seat.reader().people.all() for seat in (t.gm, t.ann))])


def all_about(seat, name):
    """Everything that a seat can learn by asking after a name."""
    reader = seat.reader()
    with pytest.raises(NotFound):
        reader.people.person(name)
    people = [reader.people.all(), reader.people.all(name), reader.people.names(), reader.people.speaker(name)]
    return to_plain([*people, reader.prep.destination(name)])


@pytest.mark.parametrize("game", GAMES)
def test_someone_comes_back_as_they_left_even_at_another_server(game):
    t = Workbench(game)
    t.gm.do(HARM[game][0], character="Ogre", **HARM[game][1])
    t.grant("Marked", to="Ogre"), t.adjust("Luck", 2, of="Ogre")
    t.gm.do("likeness", character="Ogre", emblem="anchor")
    t.gm.do("character_notes", character="Ogre", notes="Xyzzy")
    before = t.gm.sheet("Ogre")
    t.gm.do("send_off", characters=["Ogre"])
    assert (npcs(t), names(t.ann), person(t.ann, "Ogre").sheet) == ([], ["Ogre"], None)
    assert (person(t.gm, "Ogre").notes, "Xyzzy" in str(person(t.ann, "Ogre"))) == ("Xyzzy", False)
    assert [part.label for part in person(t.gm, "Ogre").sheet.parts] == [part.label for part in before.parts]
    t.move_house()
    t.gm.do("bring_on", people=["ogre"])
    assert t.gm.sheet("Ogre") == before
    assert (t.harm("Ogre") > 0, t.count(of="Ogre"), names(t.ann)) == (True, 5, ["Ogre"])


@pytest.mark.parametrize("game", GAMES)
def test_each_undo_of_a_chain_is_exact(game):
    t = Workbench(game)
    t.gm.do("remove", characters=["Ogre"])
    chain = [
        ("add_enemy", {"enemy": "Ogre"}),
        ("send_off", {"characters": ["Ogre"]}),
        ("bring_on", {"people": ["Ogre"]}),
        (HARM[game][0], {"character": "Ogre", **HARM[game][1]}),
        ("send_off", {"characters": ["Ogre"]}),
        ("remove_person", {"person": "Ogre"}),
    ]
    earlier = []
    for action, args in chain:
        earlier.append(as_it_is(t))
        t.gm.do(action, **args)
    for expected in reversed(earlier):
        t.gm.do("undo")
        assert as_it_is(t) == expected
    assert t.opened().documents_with_prefix("person") == {}


def test_a_wound_that_is_undone_does_not_come_back_with_them(m):
    add(m, "Queen")
    m.gm.do("send_off", characters=["Queen"]), m.gm.do("bring_on", people=["Queen"])
    m.gm.do("wound", character="Queen", name="A cut"), m.gm.do("send_off", characters=["Queen"])
    m.gm.do("undo"), m.gm.do("undo"), m.gm.do("undo")
    m.gm.do("bring_on", people=["Queen"])
    assert m.character("Queen").wounds == []


@pytest.mark.parametrize("game", GAMES)
def test_a_person_needs_only_a_name_and_gets_a_sheet_on_coming(game):
    t = Workbench(game)
    t.gm.do("add_person", name="Marta", notes="Xyzzy")
    assert (names(t.gm), names(t.ann), "Marta" in t.ann.story()) == (["Marta", "Ogre"], ["Ogre"], False)
    assert "already someone called" in t.gm.refused("add_person", name="marta").message
    t.gm.do("bring_on", people=["Marta"])
    assert (npcs(t), t.character("Marta").notes, names(t.ann)) == (["Ogre", "Marta"], "Xyzzy", ["Marta", "Ogre"])
    assert "in this scene already" in t.gm.refused("bring_on", people=["Marta"]).message
    t.gm.do("undo")
    assert (person(t.gm, "Marta").has_sheet, names(t.ann)) == (False, ["Ogre"])


def test_a_voice_a_sheet_and_a_page_with_one_name_are_one_person(m):
    m.gm.do("post", text="Who goes there?", voice="Marta")
    m.gm.do("voice_likeness", emblem="anchor")
    m.gm.do("write_page", title="Marta", text="A widow.")
    add(m, "Marta")
    marta = person(m.ann, "marta")
    assert (names(m.ann), marta.face.emblem, marta.sheet.name) == (["Marta"], "anchor", "Marta")
    assert m.ann.reader().prep.page(marta.page).text == "A widow."
    m.gm.do("send_off", characters=["Marta"])
    m.gm.do("edit_person", person="Marta", name="Old Marta")
    assert (names(m.ann), person(m.ann, "Marta").name) == (["Old Marta"], "Old Marta")


@pytest.mark.parametrize("way", ["voice", "sheet"])
def test_a_person_has_the_page_with_their_name_as_an_alias_if_the_reader_may_read_it(m, way):
    m.gm.do("post", text="Psst", voice="Osk") if way == "voice" else add(m, "Osk")
    m.gm.do("write_page", title="The ferryman", aliases="Osk", text="He takes two coins.", secret=True)
    page = m.gm.reader().prep.page("The ferryman").id
    assert (person(m.gm, "Osk").page, person(m.ann, "Osk").page) == (page, None)
    m.gm.do("show_page", page=page)
    assert (person(m.ann, "Osk").page, m.ann.reader().people.called(["The ferryman", "Osk"]).name) == (page, "Osk")


def test_a_link_leads_to_someone_off_stage_but_only_for_those_who_met_them(m):
    m.gm.do("post", text="Psst", voice="Osk", to=["Ann"])
    assert m.ann.reader().prep.destination("osk").kind == "person"
    assert m.ben.reader().prep.destination("osk") == m.ben.reader().prep.destination("Nobody")


def test_a_new_scene_keeps_people_and_discards_nameless_foes(m):
    m.gm.do("scene", title="The ford"), m.gm.do("add_enemy", enemy="Wolf", count=3), add(m, "Queen")
    m.gm.do("character_notes", character="Wolf 2", notes="The leader")
    args = {"title": "Dawn", "leave": npcs(m)}
    shown = m.gm.preview("scene", **args)
    assert "kept in People: Wolf 2 and Queen" in shown.outcome
    assert shown.warnings == ["These NPCs are not defeated, and will be removed: Wolf and Wolf 3."]
    m.gm.do("scene", **args, keep=["Wolf 3"])
    assert (npcs(m), names(m.ann)) == ([], ["Queen", "Wolf 2", "Wolf 3"])
    assert person(m.ann, "Queen").last_seen.scene == "The ford"


def test_a_lone_nameless_foe_is_kept_unless_defeated_and_the_story_says_which(m):
    m.gm.do("add_enemy", enemy="Marsh witch"), m.gm.do("add_enemy", enemy="Wolf")
    m.gm.do("add_enemy", enemy="Marsh witch", count=2, visibility="hidden")
    witch, wolf = (one.id for one in m.world.unhidden() if not one.hero)
    while not m.world.has_fallen(m.world.character(wolf)):
        m.gm.do("wound", character=wolf, name="A cut")
    told = m.gm.do("scene", title="Dawn", leave=[witch, wolf])
    assert told == "Marsh witch is left behind.\nWolf is gone for good.\nDawn"
    assert names(m.ann) == ["Marsh witch"]


@pytest.mark.parametrize("game", GAMES)
def test_a_prepared_scene_brings_on_its_people_and_the_next_sends_them_off(game):
    t = Workbench(game)
    t.adjust("Luck", 2, of="Ogre"), t.gm.do("send_off", characters=["Ogre"]), t.gm.do("add_person", name="Marta")
    t.gm.do("prepare_scene", title="The hall", people=["Ogre", "Marta"]), t.gm.do("prepare_scene", title="The road")
    t.gm.do("open_prepared", scene="The hall")
    assert (sorted(npcs(t)), t.count(of="Ogre")) == (["Marta", "Ogre"], 5)
    t.gm.do("open_prepared", scene="The road")
    assert (npcs(t), names(t.ann), person(t.ann, "Marta").last_seen.scene) == ([], ["Marta", "Ogre"], "The hall")


def test_people_off_stage_do_not_count_toward_the_limit(m, monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 3)
    add(m, "Queen"), m.gm.do("send_off", characters=["Queen"]), add(m, "King")
    assert "at most 3" in m.gm.refused("bring_on", people=["Queen"]).message


def test_only_the_gm_sends_off_and_never_a_hero(m):
    add(m, "Queen")
    assert isinstance(m.ann.refused("send_off", characters=["Queen"]), NotYours)
    assert m.gm.refused("send_off", characters=["Wren"]).field == "characters"
    assert m.gm.refused("bring_on", people=["Nobody"]).field == "people"


@pytest.mark.parametrize("way", ["hidden", "private", "whisper", "added"])
def test_someone_whom_a_player_has_not_met_leaves_no_trace(m, way):
    m.gm.do("open_thread", title="The well", cast=["Brannoch"], private=True)
    picture, before = add_picture(m.gm), all_about(m.ben, "Spy")
    if way in ("hidden", "private"):
        where = {"thread": "The well"} if way == "private" else {}
        add(m, "Spy", **(where or {"visibility": "hidden"}))
        m.gm.do("send_off", characters=["Spy"], **where)
    elif way == "whisper":
        m.gm.do("post", text="Psst", voice="Spy", to=["Ann"])
    else:
        m.gm.do("add_person", name="Spy")
    m.gm.do("voice_likeness", voice="Spy", portrait=picture)
    assert (all_about(m.ben, "Spy"), "Spy" in m.ben.story()) == (before, False)
    assert names(m.ann) == ["Spy"] * (way in ("private", "whisper"))
    assert (bool(m.ann.reader().prep.uses(picture)), m.ben.reader().prep.uses(picture)) == (bool(names(m.ann)), [])


def test_a_player_knows_someone_as_they_last_saw_them(m):
    m.gm.do("scene", title="The ford"), add(m, "Queen"), m.gm.do("send_off", characters=["Queen"])
    before = to_plain(person(m.ben, "Queen"))
    m.gm.do("open_thread", title="The well", cast=["Brannoch"], private=True)
    m.gm.do("bring_on", people=["Queen"], thread="The well")
    assert to_plain(person(m.ben, "Queen")) == before
    m.gm.do("describe", character="Queen", name="The traitor", about="She has a knife.", thread="The well")
    m.gm.do("close_thread", thread="The well")
    assert (npcs(m), names(m.ben), to_plain(person(m.ben, "Queen"))) == ([], ["Queen"], before)
    traitor = person(m.ann, "Queen")
    assert (traitor.name, traitor.about, traitor.last_seen.scene) == ("The traitor", "She has a knife.", "The well")
    m.gm.do("open_to_all", thread="The well")
    assert person(m.ben, "The traitor").about == "She has a knife."


def test_someone_who_left_hidden_comes_back_hidden(m):
    add(m, "Spy", visibility="hidden"), m.gm.do("send_off", characters=["Spy"]), m.gm.do("bring_on", people=["Spy"])
    assert (npcs(m), names(m.ann), "Spy" in m.ann.story()) == (["Spy"], [], False)


def test_a_players_undo_leaves_the_gms_later_secrets_alone(m):
    add(m, "Spy", visibility="hidden")
    m.ann.do("describe", about="Tall")
    m.gm.do("add_person", name="Marta"), m.gm.do("send_off", characters=["Spy"])
    m.ann.do("undo")
    assert (m.character("Brannoch").about != "Tall", npcs(m), names(m.gm)) == (True, [], ["Marta", "Spy"])
    m.gm.do("bring_on", people=["Spy"])
    assert npcs(m) == ["Spy"]


def test_removing_an_npc_removes_the_person_and_undo_brings_both_back(m):
    add(m, "Queen"), m.gm.do("send_off", characters=["Queen"]), m.gm.do("bring_on", people=["Queen"])
    before = as_it_is(m)
    m.gm.do("remove", characters=["Queen"])
    assert (names(m.gm), names(m.ann)) == ([], [])
    m.gm.do("undo")
    assert as_it_is(m) == before


@pytest.mark.parametrize("game", GAMES)
def test_someone_off_stage_follows_a_change_to_a_pack(game):
    t = Workbench(game)
    t.grant("Marked", to="Ogre"), t.gm.do("send_off", characters=["Ogre"])
    t.change_pack(traits=[{"name": "Marked", "text": "By the moon."}], counters=[{"name": "Wit", "everyone": True}])
    t.gm.do("bring_on", people=["Ogre"])
    assert ("By the moon." in str(t.gm.sheet("Ogre")), t.count("Wit", of="Ogre")) == (True, 0)


@pytest.mark.parametrize("game", GAMES)
def test_undo_takes_a_change_to_a_pack_off_the_sheet_of_someone_off_stage(game):
    t = Workbench(game)
    t.change_pack(traits=[{"name": "Marked", "text": "By the sun."}])
    t.grant("Marked", to="Ogre"), t.gm.do("send_off", characters=["Ogre"])
    t.change_pack(traits=[{"name": "Marked", "text": "By the moon."}])
    t.move_house()
    t.gm.do("undo")
    assert "Ogre" not in npcs(t)
    t.gm.do("bring_on", people=["Ogre"])
    assert "By the sun." in str(t.gm.sheet("Ogre"))


def test_the_sheets_off_stage_follow_a_pack_when_nobody_is_on_stage():
    t = GameTable(in_memory(), "2d6")
    pack = 'game = "2d6"\nname = "Marks"\n[[traits]]\nname = "Marked"\ntext = "By the {}."'
    t.gm.do("add_pack", text=pack.format("sun"))
    (
        add(t, "Queen"),
        t.gm.do("grant", character="Queen", trait="Marked"),
        t.gm.do("send_off", characters=["Queen"]),
    )
    t.gm.do("add_pack", text=pack.format("moon"), follow=True)
    t.gm.do("bring_on", people=["Queen"])
    assert "By the moon." in str(t.gm.sheet("Queen"))


def test_a_counter_that_was_renamed_while_they_were_away_keeps_its_value():
    t = Workbench("2d6")
    t.adjust("Luck", 2, of="Ogre"), t.gm.do("send_off", characters=["Ogre"])
    t.entries["counters"] = []
    t.change_pack(counters=[{"name": "Fortune", "was": ["Luck"], "most": 9, "start": 3, "everyone": True}])
    t.gm.do("bring_on", people=["Ogre"])
    assert t.count("Fortune", of="Ogre") == 5


def test_text_that_was_written_in_private_stays_private_while_they_come_and_go(m):
    add(m, "Queen"), m.gm.do("open_thread", title="The well", cast=["Brannoch", "Queen"], private=True)
    m.gm.do("wound", character="Queen", name="Xyzzy", thread="The well")
    m.gm.do("send_off", characters=["Queen"], thread="The well")
    m.move_house()
    m.gm.do("bring_on", people=["Queen"], thread="t1")
    assert ("Xyzzy" in str(m.ann.sheet("Queen")), "Xyzzy" in str(m.ben.view())) == (True, False)


def test_a_reroll_cannot_reach_someone_who_has_been_sent_off(m):
    add(m, "Queen")
    m.ann.do("attack", [1, 2, 2], target="Queen")
    (roll,) = m.ann.overview().rerolls
    m.gm.do("send_off", characters=["Queen"])
    m.ann.refused("reroll", roll=roll)
    assert (npcs(m), names(m.gm)) == ([], ["Queen"])


def test_players_meet_the_authors_of_imported_posts_once_they_can_read_them(t):
    authors = {"general": ["Marta", "MARTA", "Ann", "Osk"], "other": ["Marta"]}
    files = {
        f"{name}.json": channel([message(at + len(name) * 10, author=by) for at, by in enumerate(some)], name)
        for name, some in authors.items()
    }
    before = all_about(t.ann, "Marta")
    import_files(t.gm, files)
    assert (names(t.gm), all_about(t.ann, "Marta")) == (["Marta", "Osk", "Wolf"], before)
    id = t.gm.reader().imports()[0].id
    t.gm.do("open_import", id=id)
    assert (names(t.ann), person(t.ann, "Osk").last_seen.scene) == (["Marta", "Osk", "Wolf"], "general")
    assert t.ann.reader().people.speaker("Ann").last_seen.scene == "general"
    t.gm.do("edit_person", person="Osk", notes="Keep him")
    t.gm.do("remove_import", id=id)
    assert (names(t.gm), names(t.ann)) == (["Osk", "Wolf"], ["Wolf"])


def test_add_an_npc_leads_to_those_who_are_off_stage(m):
    add(m, "Queen"), m.gm.do("send_off", characters=["Queen"])
    anyone, queen = m.gm.preview("add_enemy", enemy="", name="Queen").offers
    assert m.gm.choices(anyone.action, "people") == ["Queen"]
    m.gm.do(queen.action, **queen.args)
    assert (npcs(m), names(m.gm)) == (["Queen"], ["Queen"])


def test_a_secret_import_does_not_make_an_earlier_speaker_a_person(m):
    add(m, "Wolf")
    m.gm.do("post", text="Grr", character="Wolf")
    m.gm.do("remove", characters=["Wolf"])
    (thread,) = import_files(m.gm, channel([message(1, author="Wolf")])).threads
    assert names(m.ann) == []
    m.gm.do("open_to_all", thread=thread)
    assert names(m.ann) == ["Wolf"]


def test_a_new_person_does_not_take_the_posts_of_someone_who_had_their_name(m):
    m.gm.do("post", text="Halt", voice="Guard")
    m.gm.do("edit_person", person="Guard", name="Hal")
    assert not m.gm.preview("add_person", name="Guard", about="An assassin").warnings
    m.gm.do("add_person", name="Guard", about="An assassin")
    assert names(m.ann) == ["Hal"]
    m.gm.do("post", text="Move along", voice="Guard")
    assert names(m.ann) == ["Guard", "Hal"]


def test_the_gm_is_warned_if_players_have_heard_a_new_persons_name(m):
    m.gm.do("post", text="Halt", voice="Guard")
    m.gm.do("remove_person", person="Guard")
    assert not m.gm.preview("add_person", name="Guard").warnings
    (warning,) = m.gm.preview("add_person", name="Guard", about="An assassin").warnings
    assert "will see this description at once" in warning
    m.gm.do("add_person", name="Guard", about="An assassin")
    assert person(m.ann, "Guard").about == "An assassin"


def test_an_undo_after_a_guest_has_left_lists_nobody_twice(m):
    m.gm.do("open_thread", kind="scene", title="Cellar", private=True, cast=["Brannoch"])
    m.gm.do("share_thread", thread="Cellar", guests=["Ben"])
    add(m, "Spy", thread="Cellar")
    m.gm.do("character_notes", character="Spy", notes="He lies.")
    m.gm.do("share_thread", thread="Cellar", guests=[])
    m.gm.do("undo")
    assert names(m.gm) == names(m.ann) == ["Spy"]
    m.gm.do("undo")
    assert names(m.gm) == names(m.ann) == names(m.ben) == []


def test_a_reroll_after_a_guest_has_left_lists_nobody_twice(m):
    m.gm.do("open_thread", kind="scene", title="Cellar", private=True, cast=["Brannoch"])
    m.gm.do("share_thread", thread="Cellar", guests=["Ben"])
    add(m, "Spy", thread="Cellar")
    m.ann.do("check", [1, 2], attribute="strength")
    m.gm.do("share_thread", thread="Cellar", guests=[])
    m.ann.do("reroll", [5, 6])
    assert names(m.gm) == names(m.ann) == names(m.ben) == ["Spy"]
