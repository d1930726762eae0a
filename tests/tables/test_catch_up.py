"""The summary for someone who has been away, and the cause of a question."""

import json
from random import Random

import pytest

from tableside.tables.story.sheet_changes import SUBTITLE, SheetChanges
from tests.support.crowd import party
from tests.support.services import collect
from tests.support.table import GameTable, in_memory
from tests.support.uploads import import_files
from tests.support.workbench import Workbench


def table(game="2d6"):
    """Ada has read to the end of the scene “The mill”."""
    t = party(in_memory(Random(1).randint), game, 2)
    t.ada, t.bo = t.players
    t.gm.do("scene", title="The mill")
    t.ada.reader().mark_read()
    return t


@pytest.fixture
def t():
    return table()


def scenes(player, after=None):
    return [(one.title, one.summary) for one in player.reader().catch_up(after).scenes]


def people(player, after=None):
    return [one.name for one in player.reader().catch_up(after).people]


def posts(player, after=None):
    return [one.text for one in player.reader().catch_up(after).mentions]


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands"])
def test_it_lists_the_scenes_that_ended_or_began_with_what_the_gm_wrote(game):
    t = table(game)
    t.gm.do("scene", title="The road", summary="The miller fled.")
    seq = t.stored().seq
    t.gm.do("prepare_scene", title="The ford"), t.gm.do("open_prepared", scene="The ford", summary="It rained.")
    assert scenes(t.ada) == [("The mill", "The miller fled."), ("The road", "It rained."), ("The ford", "")]
    assert scenes(t.ada, seq) == [("The road", "It rained."), ("The ford", "")]
    t.gm.do("undo")
    assert scenes(t.ada) == [("The mill", "The miller fled."), ("The road", "")]


@pytest.mark.parametrize(
    ("game", "action"), [("fellowship", "end_scene"), ("fellowship", "recover"), ("moonlands", "story")]
)
def test_a_games_other_ways_of_ending_a_scene_ask_for_the_line(game, action):
    t = table(game)
    t.gm.do(action, summary="The miller fled."), t.gm.do("scene", title="The road")
    assert scenes(t.ada) == [("The mill", "The miller fled."), ("The road", "")]


@pytest.mark.parametrize("action", ["close_thread", "join_scenes"])
def test_the_line_about_a_private_scene_is_only_for_its_readers(t, action):
    t.gm.do("open_thread", title="The cellar", private=True, cast=["Bo"])
    t.gm.do(action, thread="The cellar", summary="Bo found the ledger.")
    assert scenes(t.bo, 0)[-1] == ("The cellar", "Bo found the ledger.")
    assert scenes(t.ada) == []


def test_a_line_can_be_added_changed_and_removed_later_and_travels_in_an_export(t):
    t.gm.do("scene", title="The road"), t.gm.do("scene", title="The ford", summary="It snowed.")
    mill, road, _ = (one.seq for one in t.gm.reader().scene_summaries())
    (
        t.gm.do("scene_summary", seq=mill, summary="The miller hid."),
        t.gm.do("scene_summary", seq=road, summary="It rained."),
    )
    t.gm.do("scene_summary", seq=mill, summary="The miller fled."), t.gm.do("story_so_far", text="A debt is owed.")
    t.move_house()
    assert scenes(t.ada, 0) == [("The mill", "The miller fled."), ("The road", "It rained."), ("The ford", "")]
    assert t.ada.reader().catch_up().story_so_far == "A debt is owed."
    t.gm.do("scene_summary", seq=road, summary="")
    assert not any(words in t.ada.story() for words in ("snowed", "rained", "hid"))
    assert t.gm.refused("scene_summary", seq=1, summary="x").field == "seq"


def test_a_line_that_is_added_later_does_not_reach_someone_who_left_the_private_scene(t):
    seq = t.gm.send("open_thread", {"title": "The cellar", "private": True, "cast": ["Ada", "Bo"]}).seq
    t.gm.do("move_cast", cast=["Ada"], thread="t1"), t.gm.do("scene_summary", seq=seq, summary="Bo found the ledger.")
    assert ("ledger" in str(scenes(t.bo)), "ledger" in t.ada.story() + str(scenes(t.ada))) == (True, False)


def test_it_lists_every_readable_post_that_mentions_or_waits_on_the_seat(t):
    t.gm.do("post", text="Well?", awaits=[t.ada.id])
    for number in range(12):
        t.bo.do("post", text=f"@Ada {number} ||hush||")
    (
        t.bo.do("post", text="@Ada must not know", to=["s1"]),
        t.gm.do("post", text="@Bo only"),
        t.ada.do("post", text="@Ada", ooc=True),
    )
    hidden, edited = (t.bo.send("post", {"text": "@Ada oops"}).seq for _ in range(2))
    t.bo.do("hide_post", seq=hidden), t.bo.do("edit_post", seq=edited, text="Nothing")
    assert posts(t.ada) == ["Well?", *(f"@Ada {number} …" for number in reversed(range(12)))]
    assert posts(t.ada, t.stored().seq) == ["Well?"]


def test_people_are_new_when_they_are_first_seen_or_heard(t):
    for name, visibility in (("Marta", "shown"), ("Spy", "hidden"), ("Lurker", "hidden")):
        t.gm.do("add_enemy", enemy="", name=name, visibility=visibility)
    t.gm.do("post", text="Hello.", voice="Ferryman"), t.gm.do("post", text="Psst.", voice="Crow", to=[t.bo.id])
    t.gm.do("send_off", characters=["Marta"])
    seq = t.stored().seq
    t.gm.do("bring_on", people=["Marta"]), t.gm.do("show", character="Spy", visibility="shown")
    t.gm.do("add_enemy", enemy="Wolf", count=3), t.gm.do("add_enemy", enemy="", name="Ferryman")
    t.gm.do("add_enemy", enemy="", name="Abbot"), t.gm.do("send_off", characters=["Abbot"])
    t.gm.do("post", text="Caw.", voice="Crow"), t.join("Cy").do("take_ready", ready="Wren")
    assert people(t.ada, seq) == ["Wren", "Crow", "Abbot", "Spy", "Wolf"]
    assert people(t.bo, seq) == ["Wren", "Abbot", "Spy", "Wolf"]


def test_someone_from_a_private_scene_is_new_to_the_others_only_when_they_come_out(t):
    t.gm.do("open_thread", title="The cellar", private=True, cast=["Bo"])
    t.gm.do("add_enemy", enemy="", name="Marta", thread="The cellar")
    seq = t.stored().seq
    assert people(t.ada) == []
    t.gm.do("join_scenes", thread="The cellar")
    assert (people(t.ada, seq), people(t.bo, seq)) == (["Marta"], [])


def test_imported_posts_are_no_part_of_it(t):
    rows = "".join(f"Old Tom,2020-01-{day:02} 10:00,@Ada hello\n" for day in range(1, 29))
    import_files(t.gm, {"old.csv": f"author,date,text\n{rows}"})
    t.gm.do("open_import", id=t.gm.reader().imports()[0].id)
    assert [one.name for one in t.ada.reader().people.all()] == ["Old Tom"]
    assert (scenes(t.ada), posts(t.ada), people(t.ada), t.ada.reader().catch_up_if_long()) == ([], [], [], None)


def test_it_is_offered_after_twenty_readable_cards_or_a_week(t):
    for _ in range(19):
        (
            t.gm.do("post", text="Rain."),
            t.gm.do("post", text="Psst.", to=[t.bo.id]),
            t.gm.do("post", text="Hi.", thread="t0"),
        )
    assert t.ada.reader().catch_up_if_long() is None
    t.gm.do("award", to=["Ada"])
    assert t.ada.reader().catch_up_if_long().sheet == [SheetChanges("Ada", ["Fate: 1 → 2"])]
    t.ada.reader().mark_read(), t.gm.do("post", text="Anyone?")
    t.tables._storage.clock.now += 7 * 86_400 - 1
    assert t.ada.reader().catch_up_if_long() is None
    t.tables._storage.clock.now += 1
    assert t.ada.reader().catch_up_if_long() is not None


def test_a_hero_who_was_moved_to_a_new_thread_catches_up_from_where_their_player_stopped(t):
    t.gm.do("award", to=["Ada"]), t.gm.do("open_thread", title="The cellar", cast=["Ada"])
    assert scenes(t.ada) == [("The cellar", "")]
    assert t.ada.reader().catch_up().sheet == [SheetChanges("Ada", ["Fate: 1 → 2"])]


def test_a_questions_cause_is_its_card_and_the_readable_post_before_it():
    t = table("fellowship")
    told = t.gm.send("post", {"text": "The beam falls."}).seq
    t.gm.do("post", text="Psst.", to=[t.bo.id])
    dealt = t.gm.send("damage", {"target": "Ada"}).seq
    t.gm.do("post", text="Later.")
    question = t.ada.question()
    assert question.card == dealt
    assert [card.id for card in t.ada.reader().cause_of(question.id)] == [told, dealt]


@pytest.mark.parametrize("summary", ["/w Bo He lied.", "[private]He lied.[/private]", "He ||lied||."])
def test_every_form_refuses_a_summary_with_markup_that_would_hide_nothing(t, summary):
    seq = t.gm.send("open_thread", {"title": "The cellar", "cast": ["Bo"]}).seq
    t.gm.do("prepare_scene", title="The ford")
    forms = {
        "scene": {"title": "The road"},
        "scene_summary": {"seq": seq},
        "close_thread": {"thread": "The cellar"},
        "join_scenes": {"thread": "The cellar"},
        "open_prepared": {"scene": "The ford"},
    }
    for action, args in forms.items():
        assert t.gm.refused(action, summary=summary, **args).field == "summary"


def test_the_story_so_far_converts_bbcode_within_its_own_limit(t):
    t.gm.do("story_so_far", text="A [b]debt[/b] is owed.")
    assert t.ada.reader().catch_up().story_so_far == "A **debt** is owed."
    assert "The limit is 5,000" in t.gm.refused("story_so_far", text="[quote]" + "a\n" * 2_000 + "[/quote]").message


def test_one_missed_deadline_brings_a_summary_for_that_seat_until_it_is_read_or_undone(t):
    t.gm.do("pace", kind="hours", length=1), t.gm.do("call_check", characters=["Ada"], stakes="The ledge")
    title = t.ada.question().title
    collect(t.tables, 3600)
    (missed,) = t.ada.reader().catch_up_if_long().missed
    assert missed.text == f"Time ran out on “{title}”, so the table answered for you."
    assert t.bo.reader().catch_up().missed == []
    t.ada.reader().mark_read()
    assert (t.ada.reader().catch_up_if_long(), t.ada.reader().catch_up(0).missed) == (None, [missed])
    t.gm.do("undo")
    assert t.ada.reader().catch_up(0).missed == []


def sheet_changes(player):
    return [(one.name, one.changes) for one in player.reader().catch_up().sheet]


@pytest.mark.parametrize("way", ["take_ready", "claim", "assign", "hand_over", "import"])
@pytest.mark.parametrize("has_read_before", [False, True])
def test_a_sheets_changes_count_from_when_the_player_got_it(t, way, has_read_before):
    cy = t.join("Cy")
    if has_read_before:
        cy.reader().mark_read()
    if way in ("take_ready", "import"):
        cy.do("take_ready", ready="Wren")
    else:
        t.gm.do("take_ready", ready="Wren")
    if way not in ("take_ready", "claim"):
        t.gm.do("award", to=["Wren"])
    match way:
        case "claim":
            cy.do("claim", hero="Wren")
        case "assign":
            t.gm.do("assign", character="Wren", to=cy.id)
        case "hand_over":
            t.gm.do("assign", character="Wren", to=t.bo.id)
            t.bo.do("hand_over", character="Wren", to=cy.id)
        case "import":
            t.move_house()
    assert sheet_changes(cy) == []
    left_at = t.stored().seq
    t.gm.do("harm", target="Wren", damage="5")
    ((name, changes),) = sheet_changes(cy)
    assert name == "Wren"
    assert changes[1:] == ["Wounds: 0 of 3 → 1 of 3"]
    seq, on_the_page = cy.reader().since_last_look()
    assert seq <= left_at
    assert on_the_page == [SheetChanges("Wren", changes)]


def test_a_sheets_changes_follow_a_hero_between_threads_and_through_a_new_name(t):
    t.gm.do("award", to=["Ada"]), t.gm.do("open_thread", title="The cellar", cast=["Ada"])
    t.ada.reader().in_thread("t1").mark_read()
    t.gm.do("describe", character="Ada", name="Adela")
    assert sheet_changes(t.ada) == [("Adela", ["Fate: 1 → 2"])]
    assert t.ada.reader().at_home().since_last_look()[1] == [SheetChanges("Adela", ["Fate: 1 → 2"])]
    t.ada.reader().at_home().mark_read(), t.gm.do("join_scenes", thread="The cellar")
    assert sheet_changes(t.ada) == []


def test_a_bookmark_from_an_earlier_release_still_gives_the_sheets_changes(t):
    (hero,) = (one.id for one in t.ada.view().sheets if one.mine)
    key = f"sheet {t.ada.id} {hero}"
    mark = json.loads(t.tables._storage.read(t.id).document(key))
    del mark["facts"][SUBTITLE]
    mark["facts"] = {f"Ada, {label}": value for label, value in mark["facts"].items()}
    t.tables._storage.write_documents(t.id, {key: None, f"read {t.ada.id}": json.dumps(mark)})
    seq = t.gm.send("award", {"to": ["Ada"]}).seq
    t.gm.do("post", text="Rain."), t.ada.reader().mark_read(seq)
    assert sheet_changes(t.ada) == [("Ada", ["Fate: 1 → 2"])]


def test_an_example_table_opens_at_its_end_with_no_changes_to_a_sheet():
    assert GameTable(in_memory(), "fellowship", example=True).players[0].reader().since_last_look() == (None, [])


def test_a_new_level_is_among_a_sheets_changes():
    t = table("fellowship")
    t.gm.do("give_level", characters=["Ada"])
    assert sheet_changes(t.ada) == [("Ada", ["Level 1 Ada’s way → Level 2 Ada’s way"])]


def test_a_sheets_changes_give_a_new_counters_value_and_ignore_whether_a_move_is_available():
    luck, rage = {"name": "Luck", "start": 3, "everyone": True}, {"name": "Rage", "start": 2, "most": 4}
    t = Workbench(
        "custom",
        counters=[luck, rage],
        moves=[{"name": "Level Up", "cost": {"Luck": 3}}],
        traits=[{"name": "Angry", "text": "Shouts.", "counters": ["Rage"]}],
    )
    t.ann.reader().mark_read()
    t.gm.do("adjust", character="Ada", counter="Luck", by=-1)
    t.grant("Angry")
    assert sheet_changes(t.ann) == [("Ada", ["Gained Rage: 2 of 4", "Gained Angry (Traits)", "Luck: 3 → 2"])]


def test_a_bonus_on_the_next_roll_is_not_a_change_to_the_trait_that_gave_it():
    flourish = {"name": "Flourish", "heroes": True, "events": [{"on": "scene", "you": {"next": 1}}]}
    t = Workbench("custom", traits=[flourish])
    t.ann.reader().mark_read()
    t.gm.do("scene", title="Later")
    assert sheet_changes(t.ann) == [("Ada", ["Condition: none → +1 next roll"])]
