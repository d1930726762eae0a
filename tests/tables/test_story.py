from tableside.engine.encoding import to_json
from tableside.render.markup import DISCORD
from tableside.render.story import passages, story_text
from tableside.tables.story.sheet_changes import SheetChanges
from tests.support.table import GameTable, Player, in_memory


def found(player, query):
    return [card.entries[0].post.text for card in player.reader().search(query).cards if card.entries[0].post]


def test_a_whisper_reaches_its_sender_its_addressees_and_the_gm(t):
    cat = t.join("Cat")
    t.ann.do("post", [3], text="Psst [[d6]]", to=[t.ben.id])
    assert ["Psst" in seat.story() for seat in (t.ann, t.ben, t.gm, cat)] == [True, True, True, False]
    assert (len(found(t.ben, "psst")), cat.reader().search("psst").cards) == (1, [])


def test_a_run_of_secrets_does_not_end_the_log(t):
    after = t.gm.view().seq
    for _ in range(3):
        t.ann.do("roll", [1], expression="d6", secret=True)
    t.ann.do("roll", [1], expression="d6")
    (entry,) = t.tables.seat(t.id, t.ben.token).log(after, 1)
    assert entry.lines[0].roll.number == 4


def test_inline_rolls_are_rolled_with_the_sheet_and_are_not_markdown(t):
    t.ann.do("post", [3, 4, 2], text=r"[[2d6*2]] and [[1d6*3+@strength]] and \[[not this]]")
    assert t.ben.log()[-1].post.html == '<p><b class="total">14</b> and <b class="total">8</b> and [[not this]]</p>\n'


def test_an_edit_shows_and_keeps_its_dice(t):
    t.ann.do("post", [2], text="I jmup [[d6]]")
    seq = t.gm.view().seq
    assert "cannot add, change or remove" in t.ann.refused("edit_post", seq=seq, text="I jump [[d6+4]]").message
    t.ben.refused("edit_post", seq=seq, text="I fall [[d6]]")
    t.ann.do("edit_post", seq=seq, text="I jump [[d6]]")
    seen, kept = (seat.log(seq - 1)[0].post for seat in (t.ben, t.gm))
    assert (seen.text, seen.totals, seen.edited, seen.earlier, kept.earlier) == (
        "I jump [[d6]]",
        ["2"],
        True,
        [],
        ["I jmup [[d6]]"],
    )


def test_a_hidden_post_leaves_its_place_and_its_dice(t):
    t.ann.do("post", [2], text="Rude [[d6]]")
    seq = t.gm.view().seq
    t.gm.do("hide_post", seq=seq)
    entry = t.ben.log(seq - 1)[0]
    assert (entry.post.hidden, entry.lines[0].roll.total, b"Rude" in to_json(entry)) == (True, 2, False)
    assert t.ben.reader().search("rude").cards == []
    t.ann.refused("hide_post", seq=seq)


def test_older_pages_and_search_go_all_the_way_back(t):
    for number in range(45):
        t.ann.send("post", {"text": f"Ünïcode 100% post {number}"})
    newest = t.ben.reader().page_before()
    assert [card.entries[0].post.text[-2:] for card in newest.cards][::39] == [" 5", "44"]
    assert t.ben.reader().page_before(newest.more).more is None
    matches = t.ben.reader().search("üNÏ 100%")
    assert len(matches.cards) + len(t.ben.reader().search("üNÏ 100%", matches.more).cards) == 45
    assert found(t.ben, "1_0") == []


def test_what_changed_on_my_sheet_since_i_left(t):
    t.ben.reader().mark_read()
    seq = t.gm.view().seq
    t.gm.do("harm", [1], target="Wren", damage="5")
    assert t.ben.reader().since_last_look() == (
        seq,
        [SheetChanges("Wren", ["Gained Split brow (Injuries)", "Wounds: 0 of 3 → 1 of 3"])],
    )


def test_a_spectator_reads_what_is_public_until_the_link_is_closed(t):
    t.gm.do("spectators", open=True)
    watcher = Player(t, "", t.gm.view().spectator_token, "")
    t.ann.do("post", text="Secret", to=["s1"])
    t.gm.do("add_enemy", enemy="", name="Secret", visibility="hidden")
    view = watcher.view()
    assert (view.actions, view.invite, t.ann.view().spectator_token) == ([], None, None)
    assert "Secret" not in watcher.story() + repr(view)
    watcher.refused("post", text="Boo")
    t.gm.do("spectators", open=False)
    assert "does not work for this table" in watcher.refused("post", text="Boo").message


def test_undoing_a_secret_keeps_it(t):
    t.gm.do("add_enemy", enemy="", name="Secret", visibility="hidden", words="Secret words")
    before = t.ann.log()
    t.gm.do("undo")
    assert t.ann.log() == before


def test_hiding_a_post_that_was_just_hidden_does_not_show_it(t):
    t.ann.do("post", text="Rude")
    seq = t.gm.view().seq
    pressed = {field.name: field.value for field in t.gm.preview("hide_post", seq=seq).fields}
    t.ann.do("hide_post", seq=seq), t.gm.do("hide_post", **pressed)
    assert "Rude" not in t.ben.story()


def test_a_markdown_transcript_has_headings_and_says_what_a_late_answer_is_to():
    t = GameTable(in_memory(), "2d6")
    ann = t.join("Ann")
    ann.do("take_ready", ready="Wren"), t.gm.do("scene", title="The ford")
    t.gm.do("call_check", characters=["Wren"], stakes="Dry feet")
    question = ann.question().title
    t.gm.do("session"), ann.answer(dice=[3, 4])
    lines = "".join(story_text(passages(ann.log(), {}), DISCORD, "")).splitlines()
    assert {"## The ford", "# Session 2", f"Back in Session 1: {question}"} <= set(lines)
