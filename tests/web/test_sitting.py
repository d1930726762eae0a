"""The GM sits as a player who has no device, and as nobody else."""

import httpx
import pytest

from tests.support.servers import Caller

PAGE = {"X-Tableside": "page"}


@pytest.fixture
def gm(client):
    gm = Caller.found(client, "moonlands")
    gm.ann = gm.join("Ann")
    gm.do("add_seat", name="Tester")
    return gm


@pytest.fixture
def browser(gm, server):
    with httpx.Client(base_url=f"{server.url}/t/{gm.table}/", headers=PAGE) as browser:
        browser.post("enter", json={"key": gm.token}).raise_for_status()
        yield browser


def act(browser, action, **args):
    command = {"request_id": f"{action} {args}", "action": action, "args": args}
    return browser.post("do", json=command, headers={"X-Seat": "s3"})


def test_the_gm_plays_from_the_seat_and_sees_only_what_it_sees(gm, browser):
    gm.do("add_enemy", enemy="Core zealot", visibility="hidden")
    assert "Tester</option>" in gm.page().text
    assert "Ann</option>" not in gm.page().text.partition('id="switch"')[2].partition("</select>")[0]
    browser.post("switch", json={"seat": "s3"}).raise_for_status()
    act(browser, "take_ready", ready="Kessa").raise_for_status()
    assert gm.log()[-1]["by"] == "Tester"
    assert act(browser, "add_enemy", enemy="Road bandit").status_code == 403
    assert act(browser, "notices").is_client_error
    for route in (f"/t/{gm.table}", "settings", "my-link"):
        shown = browser.get(browser.base_url.join(route)).raise_for_status().text
        assert "Core zealot" not in shown
        assert gm.token not in shown
    browser.post("switch", json={"seat": "s1"}).raise_for_status()
    assert browser.get("prepared").is_success


def test_nobody_can_sit_in_a_real_players_seat_and_only_the_gm_in_an_empty_one(gm, browser, client):
    assert browser.post("switch", json={"seat": gm.ann.seat}).status_code == 404
    assert gm.ann.page("/switch", "POST", json={"seat": "s3"}).status_code == 404
    for token in (f"{gm.ann.seat}:{gm.token}", f"s3:{gm.ann.token}", f"s3:s3:{gm.token}", f":{gm.token}", "s3:"):
        assert Caller(client, gm.table, token).get().status_code == 401


@pytest.mark.parametrize(("action", "seat"), [("replace_link", "s3"), ("remove_seat", "s3"), ("replace_link", "s1")])
def test_the_seat_is_lost_when_it_gets_a_player_or_is_removed_or_the_gms_link_is_replaced(gm, browser, action, seat):
    browser.post("switch", json={"seat": "s3"}).raise_for_status()
    act(browser, "post", text="Mine.").raise_for_status()
    gm.do(action, seat=seat)
    assert act(browser, "post", text="Still mine?").status_code == 401
    assert browser.post("switch", json={"seat": "s3"}).status_code == 404
