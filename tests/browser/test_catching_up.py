"""Coming back after a long absence, and setting quiet hours."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.crowd import party

pytestmark = pytest.mark.long

SAVE_READ_MARK = """import(document.querySelector("script[type=module]").src.replace("table.js", "reading.js"))
  .then(one => one.saveReadMark())"""
SCENES = {
    "The north road": "The miller confessed to the theft, and fled north with the ledger.",
    "The ford at night": "Bandits stopped the cart. Bo talked them round, for a price.",
    "The abbey gate": "The ferryman took you across, and told you who is paying the miller.",
}


def three_scenes_away(server):
    """Ada has missed 60 posts and three scenes, and must now take some damage."""
    server.tables.dice = Random(1).randint
    t = party(server.tables, "fellowship", 3)
    ada, bo, _ = t.players
    t.gm.do("scene", title="The mill"), ada.reader().at_home().mark_read()
    t.gm.do("story_so_far", text="You were hired to find the **abbey’s ledger**, which names everyone in debt. " * 4)
    for (title, summary), name in zip(SCENES.items(), ["Old Marta", "The ferryman", "Abbot Quill"], strict=True):
        for number in range(18):
            bo.do("post", text=f"Before {title}, {number}. The rain keeps on, and nobody says a word about the ledger.")
        t.gm.do("post", text="@Ada, I have heard a great deal about you, and not all of it is good.", voice=name)
        t.gm.do("scene", title=title, summary=summary)
        t.gm.do("post", text="The light fails.")
    t.gm.do("damage", target="Ada"), t.gm.do("answer", question=ada.question().id, default=True)
    t.gm.do("post", text="A slate slides off the gatehouse roof, straight at Ada."), t.gm.do("damage", target="Ada")
    return t


def test_a_player_sees_why_they_are_asked_answers_and_then_reads_the_summary_on_one_screen(person, server):
    t = three_scenes_away(server)
    ada = t.players[0]
    left_at = ada.reader().since_last_look()[0]
    phone = person(PHONE).sit(ada)
    page = phone.page
    expect(page.locator("#handle")).to_have_attribute("aria-expanded", "false")
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    expect(page.locator("#waits")).to_be_hidden()
    page.goto(f"/t/{t.id}?question={ada.question().id}")
    expect(page.locator("#q-cause")).to_contain_text("A slate slides off")
    expect(page.locator("#q-cause")).to_be_in_viewport(ratio=1)
    phone.check_page()
    page.locator("#answer .answer").first.click()
    phone.sees("Your answer is at the end", "#toast")
    expect(page.locator("#asking")).to_be_hidden()
    expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
    for words in (
        "Story so far",
        *SCENES,
        "The miller confessed",
        "Abbot Quill mentioned you",
        "Old Marta",
        "Ada’s sheet",
    ):
        phone.sees(words, "#summary")
    phone.check_page()
    page.evaluate(SAVE_READ_MARK)
    assert ada.reader().since_last_look()[0] < left_at + 5
    page.locator("#summary").get_by_role("link", name="Show all").click()
    phone.sees("New people", "#overlay")
    phone.check_page()
    page.locator("#overlay").get_by_role("link", name="The ford at night").click()
    expect(page.locator(".chapter", has_text="The ford at night")).to_be_in_viewport()


def test_posts_behind_a_question_stay_unread_and_answering_it_shows_the_result(person, server):
    t = party(server.tables, "2d6", 1)
    ada = t.players[0]
    ada.reader().mark_read()
    left_at = ada.reader().since_last_look()[0]
    for number in range(15):
        t.gm.do("post", text=f"Post {number}.")
    t.gm.do("call_check", characters=["Ada"], stakes="The ledge")
    phone, held = person(PHONE), []
    page = phone.page
    page.route("**/form", lambda route: held.append(route), times=1)
    with page.expect_request("**/form"):
        page.goto(f"/t/{t.id}/enter#{ada.token}")
    page.evaluate(SAVE_READ_MARK)
    assert ada.reader().since_last_look()[0] == left_at
    while not held:
        page.evaluate("new Promise(requestAnimationFrame)")
    held[0].continue_()
    expect(page.locator("#answer form")).to_be_visible()
    page.evaluate(SAVE_READ_MARK)
    assert ada.reader().since_last_look()[0] == left_at
    phone.question("roll a check").send(1, 2, answer="No Talent")
    phone.sees("Failure.", "#toast")
    expect(page.locator("#asking")).to_be_hidden()
    expect(page.get_by_text("Post 0.")).to_be_in_viewport()
    page.evaluate(SAVE_READ_MARK)
    assert left_at < ada.reader().since_last_look()[0] < left_at + 15


def test_the_zone_comes_from_the_browser_and_the_hours_are_set_in_settings(person, server):
    t = party(server.tables, "2d6", 1)
    phone = person(PHONE, timezone_id="Australia/Eucla")
    with phone.page.expect_response("**/zone"):
        phone.sit(t.players[0])
    phone.page.goto(f"/t/{t.id}/settings")
    phone.sees("your quiet hours will be 22:00 to 08:00", "#pace")
    t.gm.do("pace", kind="days"), phone.page.reload()
    phone.sees("22:00 to 08:00 by default, in Australia/Eucla time", "#pace")
    phone.tap("My quiet hours")
    form = phone.form().type("From", "23:30")
    phone.check_page()
    form.send()
    phone.sees("23:30 to 08:00, in Australia/Eucla time", "#pace")


def test_a_question_says_why_its_deadline_moved(person, server):
    t = party(server.tables, "2d6", 1)
    ada, now = t.players[0], datetime.now(UTC)
    ada.do(
        "quiet_hours", zone="UTC", start=f"{now + timedelta(hours=1):%H:%M}", end=f"{now + timedelta(hours=5):%H:%M}"
    )
    t.gm.do("pace", kind="hours", length=2), t.gm.do("call_check", characters=["Ada"], stakes="The ledge")
    phone = person(PHONE).sit(ada)
    phone.sees("This deadline was moved for quiet hours or a day off.", "#moved")
    phone.check_page()
    phone.page.goto("/")
    phone.sees("Moved for quiet hours", "#mine")
    phone.check_page()


def test_a_player_who_never_opened_the_page_is_told_what_happened_to_their_sheet(person, server):
    t = party(server.tables, "2d6", 2)
    t.gm.do("award", to=["Ada"])
    phone = person(PHONE).sit(t.players[0])
    phone.sees("Fate: 1 → 2", "#new")
    expect(phone.page.locator("#new .changes")).to_be_in_viewport()
