"""Importing notes and old posts into a table, opening them to the players, and removing them."""

import gzip
import io
import json
import zipfile

import pytest
from sqlalchemy import text

from tableside import Table
from tableside.dice import Faces
from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.imaging.formats import Converted
from tableside.importers.options import Options
from tableside.tables import Imported, NotFound, Tables
from tableside.tables.backlog import steps
from tableside.tables.backlog.types import STALLED_AFTER
from tableside.tables.imports import pictures, planning, storing
from tableside.tables.notifications.types import Contact
from tests.support.pictures import picture
from tests.support.table import GameTable, in_memory
from tests.support.uploads import channel, import_files, message, zipped

RISKY = "[[1d6]] [[Marta]] @Ann @everyone <script>x</script>"
RISKY_HTML = f"<p>{RISKY.replace('<', '&lt;').replace('>', '&gt;')}</p>\n"
CAMPAIGN = {
    "Marta.md": "A widow.",
    "general.json": channel([message(1, attachments=[{"url": "map.png"}]), *map(message, range(2, 9))]),
    "map.png": b"a map",
}


class Crash(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    """A few posts then need several transactions. Pictures skip the process that converts them."""
    monkeypatch.setattr(storing, "PART_BYTES", 2_000)
    monkeypatch.setattr(steps, "ENTRIES_IN_A_STEP", 3)
    monkeypatch.setattr(pictures, "convert", lambda file: Converted(40, 30, [picture(format="WEBP")]))


@pytest.fixture
def m():
    """A table in memory, where Ann has a seat."""
    return seated(in_memory())


def seated(tables, game="2d6"):
    table = GameTable(tables, game)
    table.ann = table.join("Ann")
    return table


def texts(player, thread=None):
    return [entry.post.text for entry in player.log(thread=thread) if entry.post]


def posts(*numbers):
    return [f"Post {number}" for number in numbers]


def latest(table):
    return table.gm.reader().imports()[0]


def seen_by(player):
    """All that a seat can find of any import."""
    reader = player.reader()
    shown = [page.title for page in reader.prep.pages()], [one.id for one in reader.prep.own_images()]
    return texts(player), player.threads(), reader.search_entries("post"), shown


def rows_of(table):
    """What the database holds of any import."""
    queries = [
        "SELECT seq FROM entries WHERE table_id = :id AND body LIKE '%imported_post%'",
        "SELECT id FROM images WHERE table_id = :id",
        "SELECT key FROM documents WHERE table_id = :id AND key NOT LIKE 'checkpoint%' AND key NOT LIKE 'before%'",
        "SELECT target FROM backlinks WHERE table_id = :id AND (target LIKE 'voice%' OR target LIKE 'image%')",
    ]
    with table.tables._storage.database.reading() as connection:
        return [row for query in queries for row in connection.execute(text(query), {"id": table.id})]


def run_scheduler_later(table):
    table.tables._storage.clock.now += STALLED_AFTER + 1
    table.tables.scheduler.run_due("", {})


@pytest.mark.parametrize("game", ["2d6", "fellowship", "moonlands", "custom"])
def test_old_posts_are_a_closed_thread_that_only_the_gm_reads_until_it_is_opened(game):
    m = seated(in_memory(), game)
    before = seen_by(m.ann)
    imported = import_files(m.gm, CAMPAIGN)
    (thread,) = imported.threads
    assert imported == Imported(1, 8, [thread])
    assert m.gm.reader().in_thread(thread).thread().closed
    assert seen_by(m.ann) == before
    first = m.gm.log(thread=thread)[0]
    assert (first.voice, first.at.isoformat()) == ("Ann", "2023-01-06T14:01:00+00:00")
    assert m.ann.reader().entry(first.seq) is None
    with pytest.raises(Refusal):
        m.ann.reader().prep.image(first.post.images[0])
    m.gm.do("open_to_all", thread=thread)
    assert texts(m.ann, thread) == posts(*range(1, 9))
    assert [one.seq for one in m.ann.reader().search_entries('"post 1"')] == [first.seq]
    assert m.ann.reader().prep.image(first.post.images[0]).width == 40
    assert "Marta" not in [page.title for page in m.ann.reader().prep.pages()]


def test_only_the_gm_of_a_table_in_play_imports(m):
    with pytest.raises(NotYours):
        import_files(m.ann, channel(1))
    m.gm.do("archive")
    with pytest.raises(Refusal, match="archived"):
        import_files(m.gm, channel(1))


@pytest.mark.parametrize("action", ["open_import", "open_to_all"])
def test_imported_text_never_rolls_mentions_or_is_unread(m, action):
    m.tables._storage.write(m.id, lambda table: table.meta.private.contacts.update(s2=Contact(digest="hour")))
    (thread,) = import_files(m.gm, channel([message(1, RISKY)])).threads
    m.gm.do(action, **({"id": latest(m).id} if action == "open_import" else {"thread": thread}))
    entry = m.ann.log(thread=thread)[0]
    assert (entry.post.text, entry.post.html) == (RISKY, RISKY_HTML)
    m.gm.do("edit_post", seq=entry.seq, text=f"{RISKY} [[2d6]]")
    entry, private = m.ann.log(thread=thread)[0], m.opened().meta.private
    assert entry.post.html == RISKY_HTML.replace("</p>", " [[2d6]]</p>")
    assert (entry.lines, entry.post.mentions) == ([], [])
    assert (private.outbox, private.mentions, private.contacts["s2"].digest_due) == ([], {}, None)
    assert m.ann.reader().unread() == {}
    assert m.ann.reader().in_thread(thread).since_last_look()[0] == entry.seq


def test_text_that_was_marked_as_private_stays_private_when_the_posts_are_opened(m):
    posts = ["Hi [private=Ben]Xyzzy[/private]", "/w Ben Xyzzy", r"So \[private\]Xyzzy\[/private\]", "Bye"]
    imported = import_files(m.gm, channel([message(*one) for one in enumerate(posts, 1)]))
    assert imported.posts == 4
    assert "Search the posts first" in m.gm.preview("open_import", id=latest(m).id).warnings[0]
    assert "Search the posts first" in m.gm.preview("open_to_all", thread=imported.threads[0]).warnings[0]
    m.gm.do("open_import", id=latest(m).id)
    assert texts(m.ann) == ["Hi", "Bye"]
    assert texts(m.gm) == ["Hi", "[private=Ben]Xyzzy[/private]", *posts[1:]]
    assert m.ann.reader().search("Xyzzy").cards == []


def test_importing_again_changes_nothing(m):
    import_files(m.gm, CAMPAIGN)
    before = m.stored()
    assert import_files(m.gm, {f"Copy/{path}": file for path, file in CAMPAIGN.items()}) == Imported(0, 0, [])
    assert m.stored() == before


def marta(player):
    page = player.reader().prep.page("Marta")
    return page.text, len(page.history)


@pytest.mark.parametrize(
    ("action", "args", "cause"),
    [("write_page", {"text": "Mine."}, "so has its page"), ("show_page", {}, "players can read its page")],
)
def test_a_changed_note_leaves_an_edited_or_shared_page_alone(m, action, args, cause):
    import_files(m.gm, b"A widow.", "Marta.md")

    def meanwhile(doing, done, total):
        if (doing, done) == ("Storing", 0):
            m.gm.do(action, page="Marta", **args)

    with pytest.raises(TooLate, match="one of its pages changed"):
        import_files(m.gm, {"Marta.md": "A rich widow.", "Tom.md": "New."}, progress=meanwhile)
    before = m.stored()
    with pytest.raises(Refusal, match=cause):
        import_files(m.gm, b"A rich widow.", "Marta.md")
    assert m.stored() == before
    assert marta(m.gm)[0] == args.get("text", "A widow.")
    m.gm.do("delete_page", page="Marta")
    assert import_files(m.gm, b"A rich widow.", "Marta.md").pages == 1


@pytest.mark.parametrize("first_removed", [0, 1])
def test_a_changed_note_is_a_new_version_and_either_import_is_removed_whole(m, first_removed):
    rows = rows_of(m)
    import_files(m.gm, b"A murderer.", "Marta.md")
    assert preview(m, b"A widow.", "Marta.md").updated_pages == ["Marta"]
    assert import_files(m.gm, b"A widow.", "Marta.md").pages == 1
    assert import_files(m.gm, b"A widow.", "Marta.md").pages == 0
    m.gm.do("show_page", page="Marta"), m.move_house()
    assert (marta(m.gm), marta(m.ann)) == (("A widow.", 2), ("A widow.", 1))
    m.gm.do("remove_import", id=m.gm.reader().imports()[::-1][first_removed].id), m.move_house()
    assert marta(m.gm) == (["A widow.", "A murderer."][first_removed], 1)
    assert [page.title for page in m.ann.reader().prep.pages()] == [["Marta"], []][first_removed]
    m.gm.do("remove_import", id=latest(m).id)
    assert rows_of(m) == rows


def test_a_note_that_was_moved_aside_for_a_new_one_gets_a_page_of_its_own(m):
    import_files(m.gm, {"Session.md": "The mill."})
    import_files(m.gm, {"Session.md": "The ford.", "Past/Session.md": "The mill."})
    prep = m.gm.reader().prep
    texts = {one.folder: prep.page(one.id).text for one in prep.pages() if one.title == "Session"}
    assert texts == {"": "The ford.", "Past": "The mill."}


def test_an_edit_of_an_updated_page_outlasts_both_imports(m):
    import_files(m.gm, b"One.", "Marta.md"), import_files(m.gm, b"Two.", "Marta.md")
    m.gm.do("write_page", page="Marta", text="Mine.")
    m.gm.do("remove_import", id=latest(m).id), m.gm.do("remove_import", id=latest(m).id)
    m.gm.do("restore_page", page="Marta")
    assert marta(m.gm)[0] == "Mine."


def test_the_updates_that_do_not_fit_come_with_the_next_import(m, monkeypatch):
    monkeypatch.setattr(planning, "_MAX_UPDATES", 2)
    import_files(m.gm, {f"{name}.md": "Old." for name in "ABC"})
    assert [import_files(m.gm, {f"{name}.md": "New." for name in "ABC"}).pages for _ in range(3)] == [2, 1, 0]


def test_a_longer_export_adds_to_the_same_thread_with_its_replies(m):
    (thread,) = import_files(m.gm, channel(2)).threads
    m.ann.do("post", text="Meanwhile")
    replies = [message(number, type="Reply", reference={"messageId": str(998 + number)}) for number in (2, 3, 4)]
    assert import_files(m.gm, channel([message(0), message(1), *replies])) == Imported(0, 3, [thread])
    entries = m.gm.log(thread=thread)
    assert [one.post.reply_to for one in entries] == [0, 0, *(one.seq for one in entries[:3])]


def test_the_form_counts_the_posts_that_become_public_with_those_of_another_import(m):
    import_files(m.gm, channel([message(1), message(2), message(3, "/w Ben Xyzzy")]))
    first = latest(m).id
    assert "Everyone can read “general”, with 2 imported posts" in str(m.gm.preview("open_import", id=first))
    assert "other import" not in str(m.gm.preview("open_import", id=first))
    import_files(m.gm, channel([message(number) for number in (1, 2, 4, 5, 6)]))
    form = m.gm.preview("open_import", id=first)
    assert "Everyone can read “general”, with 5 imported posts" in str(form)
    assert f"This includes 3 posts from another import, “{latest(m).name}”" in form.warnings[0]
    m.gm.do("open_import", id=first)
    assert len(texts(m.ann)) == 5


def test_a_longer_export_of_an_opened_thread_is_still_secret(m):
    import_files(m.gm, channel(2))
    m.gm.do("open_import", id=latest(m).id)
    (thread,) = import_files(m.gm, channel(3)).threads
    assert m.gm.reader().titles()[thread] == "general (from 6 Jan 2023)"
    assert texts(m.gm, thread) == posts(2)
    assert texts(m.ann) == posts(0, 1)


def test_earlier_posts_start_a_thread_of_their_own(m):
    (first,) = import_files(m.gm, channel([message(5)])).threads
    (second,) = import_files(m.gm, channel([message(1), message(5)])).threads
    import_files(m.gm, channel([message(6)]))
    assert texts(m.gm, first) == posts(5, 6)
    assert texts(m.gm, second) == posts(1)


def test_an_import_is_removed_whole_and_can_be_made_again(t):
    before, rows = seen_by(t.gm), rows_of(t)
    import_files(t.gm, CAMPAIGN)
    t.gm.do("open_import", id=latest(t).id)
    assert "deletes 1 page, 8 posts and 1 picture" in t.gm.preview("remove_import", id=latest(t).id).warnings[0]
    t.gm.do("remove_import", id=latest(t).id)
    assert seen_by(t.gm) == before
    assert rows_of(t) == rows
    assert t.stored().due is None
    t.move_house()
    assert import_files(t.gm, CAMPAIGN).posts == 8


USES = {
    "the TV view": lambda m, id: m.gm.do("show_on_screen", image=id),
    "a scene": lambda m, id: m.gm.do("scene", title="The mill", image=id),
    "a prepared scene": lambda m, id: m.gm.do("prepare_scene", title="The mill", map_image=id),
    "another page": lambda m, id: m.gm.do("write_page", title="Tom", images=[id]),
    "an edited page": lambda m, id: m.gm.do("write_page", page="Marta", gm_text="Mine."),
    "a person": lambda m, id: (m.gm.do("add_person", name="Tom"), m.gm.do("voice_likeness", voice="Tom", portrait=id)),
    "an NPC": lambda m, id: (m.gm.do("add_enemy", enemy="Wolf"), m.gm.do("likeness", character="Wolf", portrait=id)),
}


@pytest.mark.parametrize("use", USES)
def test_removing_an_import_keeps_a_picture_that_something_else_shows(m, use):
    import_files(m.gm, CAMPAIGN | {"Marta.md": "![[face.png]]", "face.png": b"a face"})
    (id,) = m.gm.reader().prep.page("Marta").images
    USES[use](m, id)
    assert "8 posts and 1 picture" in m.gm.preview("remove_import", id=latest(m).id).warnings[0]
    m.gm.do("remove_import", id=latest(m).id)
    assert [one.id for one in m.gm.reader().prep.own_images()] == [id]
    assert m.stored().due is None


def test_the_form_that_removes_an_import_counts_only_what_is_lost(m):
    import_files(m.gm, {"Marta.md": "A widow.", "Hello.md": "Welcome."})
    m.gm.do("write_page", page="Marta", text="Mine.")
    m.gm.do("show_page", page="Hello"), m.gm.do("welcome_page", page="Hello")
    assert m.gm.preview("remove_import", id=latest(m).id).warnings == [
        "This permanently deletes 1 page.",
        "“Hello” is the welcome page, so the invitation will describe the game again.",
    ]


def test_removing_an_import_keeps_what_people_wrote_since(m):
    (thread,) = import_files(m.gm, CAMPAIGN).threads
    m.gm.do("write_page", title="Marta", text="A rich widow.")
    m.gm.do("reopen_thread", thread=thread)
    m.gm.do("post", text="And then", thread=thread)
    m.gm.do("remove_import", id=latest(m).id)
    assert texts(m.gm, thread) == ["And then"]
    m.gm.do("restore_page", page="Marta")
    assert m.gm.reader().prep.page("Marta").text == "A rich widow."


def test_a_thread_goes_with_the_last_import_that_has_posts_in_it(m):
    (thread,) = import_files(m.gm, channel(2)).threads
    import_files(m.gm, channel(3))
    m.gm.do("open_to_all", thread=thread)
    m.gm.do("remove_import", id=m.gm.reader().imports()[1].id)
    assert texts(m.ann, thread) == posts(2)
    m.gm.do("remove_import", id=latest(m).id)
    assert "general" not in m.gm.threads()
    m.move_house()
    assert texts(m.gm) == []


def test_imports_travel_in_an_export(m):
    import_files(m.gm, CAMPAIGN | {"risky.json": channel([message(1, RISKY)], "risky")})
    before, imports = seen_by(m.gm), m.gm.reader().imports()
    m.move_house()
    assert seen_by(m.gm) == before
    assert m.gm.reader().imports() == imports
    assert m.gm.log(thread="risky")[0].post.html == RISKY_HTML
    assert texts(m.ann) == []
    assert import_files(m.gm, CAMPAIGN) == Imported(0, 0, [])
    m.gm.do("remove_import", id=latest(m).id)
    assert rows_of(m) == []


def test_an_export_whose_import_claims_other_entries_is_refused(m):
    import_files(m.gm, channel(2))
    records = [json.loads(line) for line in gzip.decompress(m.exported()).splitlines()]
    next(one for one in records if one["record"] == "import")["about"]["first"] = 1
    with pytest.raises(Refusal, match="entry 1 does not agree with the list of imports"):
        m.tables.import_table(io.BytesIO("\n".join(map(json.dumps, records)).encode()))


def test_the_python_api_previews_and_imports_a_folder(tmp_path):
    (tmp_path / "Salt/.obsidian").mkdir(parents=True)
    for path, content in (CAMPAIGN | {".obsidian/app.json": b"{}"}).items():
        (tmp_path / "Salt" / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    with Table.create("2d6") as table:
        preview = table.gm.preview_import(tmp_path / "Salt")
        assert (preview["pages"], preview["posts"], preview["pictures"], preview["left_out"]) == (["Marta"], 8, 1, [])
        assert table.gm.imports() == []
        assert table.gm.import_files(tmp_path / "Salt")["posts"] == 8
        assert [one["name"] for one in table.gm.imports()] == ["Salt.zip"]
        with pytest.raises(Refusal, match="unknown field `order`"):
            table.gm.import_files(tmp_path / "Salt", order="day-first")


def test_undo_passes_over_an_import(t):
    import_files(t.gm, channel(2))
    t.gm.do("undo")
    assert "Wolf" not in [one.name for one in t.world.characters]
    assert texts(t.gm) == posts(0, 1)


def test_an_import_past_the_picture_quota_changes_nothing(m):
    m.tables.image_quota, before = 10, m.stored()
    with pytest.raises(Refusal, match="no room for this import’s pictures"):
        import_files(m.gm, CAMPAIGN)
    assert m.stored() == before


def test_a_picture_that_cannot_be_read_is_left_out(m, monkeypatch):
    monkeypatch.undo()
    assert import_files(m.gm, CAMPAIGN).posts == 8
    assert [one.examples for one in latest(m).left_out] == [["map.png"]]


@pytest.mark.storage
def test_play_goes_on_in_another_process_and_sees_nothing_until_the_end(t, db):
    other, before, commands = Tables(db, Faces()), seen_by(t.gm), []

    def meanwhile(doing, done, total):
        if doing == "Storing":
            commands.append(other.submit(t.id, t.gm.token, f"r{done}", "rename_seat", {"name": f"GM {done}"}))
            assert seen_by(t.gm) == before
            assert b"Post 1" not in gzip.decompress(t.exported())

    try:
        import_files(t.gm, CAMPAIGN, progress=meanwhile)
    finally:
        other.close()
    assert len(commands) > 3
    assert texts(t.gm) == posts(*range(1, 9))


def crash_while_storing(table, monkeypatch, files=CAMPAIGN):
    """Start an import, and stop it near its end as a dying process would, with no chance to clean up."""

    def crash(doing, done, total):
        if doing == "Storing" and done > 4:
            patch.setattr(table.tables._storage, "write", crash_again)
            raise Crash

    def crash_again(*args):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        import_files(table.gm, files, progress=crash)


@pytest.mark.storage
def test_a_crash_leaves_nothing_to_see_and_the_scheduler_deletes_the_rest(t, monkeypatch):
    before, rows = seen_by(t.gm), rows_of(t)
    crash_while_storing(t, monkeypatch)
    assert len(rows_of(t)) > len(rows) + 4
    assert seen_by(t.gm) == before
    assert t.tables.summaries()[0].last_played.year == 2027
    t.tables.import_table(io.BytesIO(t.exported()))
    t.ann.do("post", text="Still here")
    run_scheduler_later(t)
    assert rows_of(t) == rows


@pytest.mark.parametrize("half", ["written", "removed"])
def test_no_backlink_or_picture_leads_to_half_an_import(m, monkeypatch, half):
    m.gm.do("write_page", title="Tom")
    files = CAMPAIGN | {"Marta.md": "[[Tom]] ![[map.png]]"}
    if half == "written":
        crash_while_storing(m, monkeypatch, files)
    else:
        import_files(m.gm, files)
        m.gm.do("open_import", id=latest(m).id)
        assert len(m.gm.reader().prep.page("Tom").linked_from) == 1
        monkeypatch.setattr(steps, "finish", lambda *args: None)
        m.gm.do("remove_import", id=latest(m).id)
    (id,) = {target.split()[-1] for (target,) in rows_of(m) if str(target).startswith("image")}
    for seat in (m.gm, m.ann):
        prep = seat.reader().prep
        assert (prep.page("Tom").linked_from, texts(seat)) == ([], [])
        with pytest.raises(NotFound):
            prep.image_file(id, "small")


def test_trying_again_after_a_crash_works_at_once(m, monkeypatch):
    crash_while_storing(m, monkeypatch)
    import_files(m.gm, CAMPAIGN)
    assert texts(m.gm) == posts(*range(1, 9))
    m.gm.do("remove_import", id=latest(m).id)
    assert rows_of(m) == []


def test_an_import_stops_if_its_thread_is_opened_meanwhile(m):
    (thread,) = import_files(m.gm, channel(1)).threads

    def meanwhile(doing, done, total):
        if (doing, done) == ("Storing", 0):
            m.gm.do("open_to_all", thread=thread)

    with pytest.raises(TooLate, match="interrupted"):
        import_files(m.gm, channel(3), progress=meanwhile)
    assert texts(m.gm) == posts(0)
    assert m.stored().due is None


def test_opening_that_is_cut_off_is_finished_by_the_scheduler_and_in_an_export(m, monkeypatch):
    import_files(m.gm, channel(8))
    with monkeypatch.context() as patch:
        patch.setattr(steps, "finish", lambda storage, id: None)
        m.gm.do("open_import", id=latest(m).id)
    assert texts(m.ann) == posts(5, 6, 7)
    copy = m.tables.import_table(io.BytesIO(m.exported()))
    assert len(m.tables.seat(copy.id, copy.token).as_spectator().search_entries('"post "')) == 8
    run_scheduler_later(m)
    assert texts(m.ann) == posts(*range(8))


def test_a_vault_chosen_with_an_export_comes_in_as_it_would_alone(m):
    vault = zipped({"Vale/People/Marta.md": "A widow.", "Vale/Mill.md": "[[Marta]]"})
    chosen = zipped({"vault.zip": vault, "general.json": channel(2)}, zipfile.ZIP_STORED)
    imported = import_files(m.gm, chosen, "files.zip", title="vault.zip and general.json")
    assert (imported.pages, imported.posts, latest(m).name) == (2, 2, "vault.zip and general.json")
    assert m.gm.reader().prep.page("Marta").folder == "People"
    assert import_files(m.gm, vault, "vault.zip") == Imported(0, 0, [])


def preview(table, content, name, **options):
    return table.tables.importer.preview(table.id, table.gm.token, io.BytesIO(content), name, Options(**options))


def test_a_file_is_recognized_with_another_answer_about_its_dates(m):
    file = b"author,date,text\nBen,03/04/2024 10:00,Bump\nBen,04/03/2024 10:00,Bump\nBen,05/04/2024 10:00,Onward"
    assert import_files(m.gm, file, "a.csv", date_order="day-first").posts == 3
    again = preview(m, file, "a.csv", date_order="month-first")
    assert again.posts == 0
    assert any("with another date" in one.reason for one in again.left_out)


def test_a_dice_bot_is_no_person_but_the_voices_of_a_proxy_bot_are(m):
    authors = [("1", "Avrae", "6944"), ("2", "Queen", None), ("2", "Marta", None), ("3", "Tom", "0000")]
    bots = [{"id": id, "name": name, "discriminator": number, "isBot": True} for id, name, number in authors]
    import_files(m.gm, channel([message(number) | {"author": one} for number, one in enumerate(bots)]))
    assert [one.name for one in m.gm.reader().people.all()] == ["Marta", "Queen", "Tom"]


def test_a_preview_refuses_a_zip_whose_picture_is_damaged(m):
    with pytest.raises(Refusal, match="damaged at “map"):
        preview(m, zipped(CAMPAIGN, zipfile.ZIP_STORED).replace(b"a map", b"a mop"), "a.zip")


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"Marta.md": "![[face.png]]"},
        {"Marta.md": "![[marta.png]]", "marta.png": b"a face"},
        {"general.json": channel([message(1, attachments=[{"url": "face.png"}])])},
    ],
    ids=["a note", "a copy in a note", "a post"],
)
def test_a_description_in_a_secret_note_does_not_go_with_the_picture_elsewhere(m, elsewhere):
    files = {"Plot.md": "![[face.png|The traitor]] ![[map.png|The moor]]", "face.png": b"a face", "map.png": b"a map"}
    import_files(m.gm, files | elsewhere)
    assert sorted(one.description for one in m.gm.reader().prep.own_images()) == ["", "The moor"]
