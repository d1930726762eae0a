from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.table import GameTable


def test_a_gm_charts_a_house_rule_stops_the_chart_and_reads_one_fight(person, server):
    t = GameTable(server.tables, "moonlands", example=True)
    scene = t.gm.reader().prep.prepared_scene("The glowing cave")
    gm = person(PHONE).sit(t.gm)
    page = gm.page
    page.goto(f"/t/{t.id}/forecast?scene={scene.id}")
    page.get_by_text("Compare with one thing changed").click()
    page.get_by_label("What to change").select_option(label="Energize (now 4)")
    gm.tap("Compare")
    expect(page.locator(".compared").first.locator("th")).to_have_text(["2", "3", "4 (now)", "5", "6"])
    page.route("**/forecast/stop?*", lambda route: route.abort(), times=1)
    gm.tap("Stop")
    gm.sees("Stopped after", ".forecast")
    gm.check_page()
    gm.link("Read a fight with Energize at 6")
    gm.sees("Kessa summons Cindermaw", ".sample")
    gm.check_page()


def test_the_story_goes_on_after_the_gm_has_read_a_sample_fight(person, server):
    t = GameTable(server.tables, "moonlands")
    t.gm.do("take_ready", ready="Kessa")
    t.gm.do("add_enemy", enemy="Ring thief")
    gm = person().sit(t.gm)
    gm.tap("Actions")
    gm.tap("Estimate who will win the fight", "#palette")
    gm.link("Read a fight")
    gm.sees("Kessa summons", ".sample")
    gm.tap("Close", "#overlay")
    # The fight's cards are numbered as the story's are, and some of these posts take the same numbers.
    for number in range(6):
        t.gm.do("post", text=f"Post {number}.")
        gm.sees(f"Post {number}.")


def test_a_new_player_with_no_device_can_be_played_at_once(person, server):
    t = GameTable(server.tables, "moonlands")
    gm = person(PHONE).sit(t.gm)
    gm.open("Add a player who has no device").type("Their name", "Bo").send()
    gm.page.get_by_label("Playing as").select_option(label="Bo")
    gm.sees("To start playing", "#prompts")
    gm.check_page()
