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
    gm.tap("Stop")
    gm.sees("Stopped after", ".forecast")
    gm.check_page()
    gm.link("Read a fight with Energize at 6")
    gm.sees("Kessa summons Cindermaw", ".sample")
    gm.check_page()
