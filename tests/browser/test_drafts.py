"""Nothing that is typed is lost, and nothing is posted twice."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.crowd import party

pytestmark = pytest.mark.long


def called(server):
    t = party(server.tables, "2d6", 2)
    t.gm.do("call_check", characters=["Ada"], stakes="The rope")
    return t, t.players[0]


def lose_the_next_answer(page):
    """The command gets through, and its answer does not."""

    def drop(route):
        route.fetch(url=route.request.url.replace("table.test", "127.0.0.1"), headers=route.request.all_headers())
        route.abort()

    page.route("**/do", drop, times=1)


@pytest.mark.parametrize("how", ["cancelled", "reissued", "while away"])
def test_the_words_of_a_question_that_closes_move_to_the_post_box(person, server, how):
    t, ada = called(server)
    ann = person(PHONE).sit(ada)
    ann.question("a check").unfold("Add your words").type("Your words", "I spit on my hands.")
    if how == "while away":
        ann.page.goto("/")
    t.gm.do("cancel")
    if how == "reissued":
        t.gm.do("undo")
    if how == "while away":
        ann.page.goto(f"/t/{t.id}")
    expect(ann.page.get_by_label("Your post")).to_have_value("I spit on my hands.")
    ann.sees("in the post box", "#toast")


def test_words_that_went_with_an_answer_do_not_come_back_even_if_its_receipt_was_lost(person, server):
    t, ada = called(server)
    ann = person().sit(ada)
    form = ann.question("a check").unfold("Add your words").type("Your words", "Heave!")
    server.dice.left.extend([3, 3])
    lose_the_next_answer(ann.page)
    form.press("No Talent")
    ann.sees("Heave!")
    ann.page.reload()
    ann.page.wait_for_function("!Object.keys(localStorage).some(key => key.startsWith('question'))")
    expect(ann.page.get_by_label("Your post")).to_have_value("")
    assert t.gm.story().count("Heave!") == 1


@pytest.mark.parametrize("more", ["", " And more."], ids=["the same", "changed"])
def test_a_post_whose_receipt_was_lost_is_not_posted_twice_even_after_a_reload(person, server, more):
    t = party(server.tables, "2d6", 1)
    ann = person().sit(t.players[0])
    box = ann.page.get_by_label("Your post")
    box.fill("Only once.")
    lose_the_next_answer(ann.page)
    ann.tap("Post")
    ann.sees("cannot be reached", "#composer")
    ann.page.reload()
    expect(box).to_have_value("Only once.")
    box.fill("Only once." + more)
    ann.tap("Post")
    if more:
        ann.sees("did get through", "#composer")
    expect(box).to_have_value("Only once." + more if more else "")
    assert t.gm.story().count("Only once.") == 1


def test_two_tabs_hold_one_draft(person, server):
    t = party(server.tables, "2d6", 1)
    ann = person().sit(t.players[0])
    other = ann.context.new_page()
    other.goto(ann.page.url)
    boxes = [page.get_by_label("Your post") for page in (ann.page, other)]
    boxes[0].fill("Begun here,")
    expect(boxes[1]).to_have_value("Begun here,")
    boxes[1].fill("Begun here, ended there.")
    expect(boxes[0]).to_have_value("Begun here, ended there.")
    ann.tap("Post")
    expect(boxes[1]).to_have_value("")


def test_words_outlast_escape_in_the_post_box_and_go_with_the_next_roll(person, server):
    t = party(server.tables, "2d6", 1)
    t.gm.do("add_enemy", enemy="Wolf")
    ann = person().sit(t.players[0])
    ann.tap("Attack: Wolf")
    ann.form().unfold("Add your words").type("Your words", "For the donkey!")
    ann.page.keyboard.press("Escape")
    expect(ann.page.get_by_label("Your post")).to_have_value("For the donkey!")
    ann.open("Attack").send(1, 2)
    expect(ann.page.get_by_label("Your post")).to_have_value("")
    assert t.gm.story().count("For the donkey!") == 1
    ann.tap("Attack: Wolf")
    expect(ann.form().locator.get_by_label("Your words")).to_have_value("")


def test_a_slow_form_does_not_open_over_a_later_one(person, server):
    gm = person().sit(party(server.tables, "2d6", 1).gm)
    slow = []
    gm.page.route("**/form", lambda route: slow.append(route), times=1)
    gm.tap("Add enemies")
    expect(gm.page.get_by_role("button", name="Add enemies")).to_have_attribute("aria-busy", "true")
    gm.tap("Start a scene")
    form = gm.form().type("Where and when", "The weir")
    slow[0].continue_()
    expect(gm.page.locator("#screen [aria-busy]")).to_have_count(0)
    form.send()
    gm.sees("The weir", "#heading")


def test_a_question_does_not_cover_someone_who_is_writing(person, server):
    t = party(server.tables, "2d6", 1)
    ann = person(PHONE).sit(t.players[0])
    box = ann.page.get_by_label("Your post")
    box.fill("I was about to say\nthree\nlines")
    height = ann.box("#composer textarea")["height"]
    t.gm.do("call_check", characters=["Ada"], stakes="The rope")
    ann.sees("Ada: a check", "#handle")
    expect(box).to_be_focused()
    expect(ann.page.locator("#answer")).to_be_hidden()
    assert height > 60


def test_words_go_with_the_plain_roll_button_in_the_chosen_voice(person, server):
    t = party(server.tables, "2d6", 1)
    t.gm.do("add_enemy", enemy="Wolf")
    gm = person().sit(t.gm)
    gm.page.get_by_label("Write as").select_option(label="Wolf")
    gm.page.get_by_label("Your post").fill("It sniffs the air.")
    gm.tap("Roll")
    gm.form().type("Dice", "d20").send(17)
    expect(gm.page.get_by_label("Your post")).to_have_value("")
    entry = t.gm.log()[-1]
    assert (entry.voice, entry.post.text, entry.lines[0].roll.total) == ("Wolf", "It sniffs the air.", 17)


def test_what_is_typed_before_the_scripts_have_come_is_kept(person, server):
    t = party(server.tables, "2d6", 1)
    ann = person().sit(t.players[0])
    box, slow = ann.page.get_by_label("Your post"), []
    box.fill("Earlier.")
    ann.page.route("**/composer.js", lambda route: slow.append(route))
    ann.page.reload(wait_until="commit")
    box.fill("Hasty.")
    while not slow:
        ann.page.wait_for_timeout(20)
    slow[0].continue_()
    expect(box).to_have_value("Earlier.\n\nHasty.")


@pytest.mark.parametrize("how", ["a secret roll", "a whisper"])
def test_words_that_were_meant_for_a_few_do_not_follow_to_a_public_roll(person, server, how):
    t = party(server.tables, "2d6", 1)
    gm = person().sit(t.gm)
    gm.page.get_by_label("Write as").select_option(label="Ada")
    if how == "a whisper":
        gm.page.get_by_label("Your post").fill("A knife.")
    gm.tap("Roll")
    form = gm.form().type("Dice", "d6")
    if how == "a secret roll":
        form.tick("Secret").unfold("Add your words").type("Your words", "A knife.").shows("Said in secret")
    gm.page.keyboard.press("Escape")
    if how == "a whisper":
        gm.page.locator("#whisper summary").click()
        gm.page.locator("#whisper").get_by_label("Ada").check()
    else:
        gm.page.get_by_label("Write as").select_option(label="GM")
    gm.tap("Roll", "#composer")
    expect(gm.form().locator.get_by_label("Your words")).to_have_value("")


def test_a_draft_that_the_first_release_kept_is_still_there(person, server):
    t = party(server.tables, "2d6", 1)
    gm = person().sit(t.gm)
    kept = {"scene {}": {"title": "The weir"}, 'answer {"question":"1-1"}': {"question": "1-1", "words": "Too late."}}
    for key, chosen in kept.items():
        gm.page.evaluate(
            "([key, value]) => localStorage.setItem(key, JSON.stringify(value))", [f"form /t/{t.id} s1 {key}", chosen]
        )
    gm.page.reload()
    expect(gm.page.get_by_label("Your post")).to_have_value("Too late.")
    gm.tap("Start a scene")
    expect(gm.form().locator.get_by_label("Where and when")).to_have_value("The weir")


def test_a_question_whose_form_could_not_be_fetched_rises_a_moment_later(person, server):
    t = party(server.tables, "2d6", 1)
    ann = person(PHONE).sit(t.players[0])
    ann.page.route("**/form", lambda route: route.abort(), times=1)
    t.gm.do("call_check", characters=["Ada"], stakes="The rope")
    ann.sees("At stake: The rope", "#answer")
