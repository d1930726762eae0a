"""Push notifications through the server: a browser's routes, who is looking, and the scheduler."""

from contextlib import ExitStack

import httpx
import pytest

from tableside.engine.errors import Refusal
from tableside.web.settings import Settings
from tests.support.pages import OpenPage
from tests.support.servers import PAGE, Caller, ThreadServer, eventually
from tests.support.services import send
from tests.support.table import Clock


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its own scheduler never ticks, so that the tests decide when time passes."""
    server = ThreadServer(tmp_path_factory.mktemp("push") / "t.db", clock=Clock(), push_hosts="Push.Table.test")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tableside.tables.notifications.scheduler.TICK", 86_400)
        with server:
            yield server


@pytest.fixture
def gm(client):
    gm = Caller.found(client)
    yield gm
    gm.do("archive")


@pytest.fixture
def ann(gm):
    return gm.join("Ann")


@pytest.fixture
def browser_of(server, push_service):
    """Return a browser that has opened some seats' links, and its `device`, which is not yet subscribed."""
    with ExitStack() as stack:

        def browser_of(*seats, host="fcm.googleapis.com"):
            browser = stack.enter_context(httpx.Client(base_url=server.url, headers=PAGE, verify=False))
            for seat in seats:
                browser.post(f"/t/{seat.table}/enter", json={"key": seat.token}).raise_for_status()
            browser.device = push_service.new_device(host)
            return browser

        yield browser_of


@pytest.fixture
def wait(server, push_service):
    return lambda seconds=3: send(server.tables, push_service.sender, seconds)


def subscribe(browser, table, **more):
    browser.post(f"/t/{table}/push", json=browser.device.args | more).raise_for_status()
    return browser


def ask(gm):
    return gm.do("post", text="Well?", awaits=["Ann"])["seq"]


@pytest.mark.parametrize("route", ["leave", "push/stop"])
def test_signing_out_or_turning_off_stops_only_that_device(gm, ann, browser_of, wait, route):
    phone, laptop = (subscribe(browser_of(ann), gm.table) for _ in range(2))
    ask(gm)
    phone.post(f"/t/{gm.table}/{route}").raise_for_status()
    wait()
    assert (len(phone.device.received), len(laptop.device.received)) == (0, 1)


def test_a_browsers_new_endpoint_takes_the_place_of_its_old_one(gm, ann, browser_of, wait, push_service):
    phone = subscribe(browser_of(ann), gm.table)
    phone.device = push_service.new_device("push.table.test")
    subscribe(phone, gm.table)
    ask(gm), wait()
    assert push_service.urls == [phone.device.endpoint]


def test_opening_a_table_that_is_already_subscribed_writes_nothing(server, gm, ann, browser_of):
    phone = subscribe(browser_of(ann), gm.table)
    before = server.tables.heads([gm.table])
    subscribe(phone, gm.table, has_closed_notifications=True)
    assert server.tables.heads([gm.table]) == before


@pytest.mark.parametrize("closes_first", [True, False])
def test_a_device_that_closed_its_notification_gets_no_replacement(gm, ann, browser_of, wait, closes_first):
    phone, laptop = (subscribe(browser_of(ann), gm.table) for _ in range(2))
    ask(gm), wait()
    subscribe(phone, gm.table, has_closed_notifications=closes_first)
    ann.do("post", text="Here.")
    subscribe(phone, gm.table, has_closed_notifications=not closes_first)
    wait()
    assert (len(phone.device.received), len(laptop.device.received)) == (1, 2)


def test_a_notifications_link_opens_its_own_seat_if_the_browser_holds_that(gm, ann, browser_of, wait):
    phone = subscribe(browser_of(gm, ann), gm.table)
    phone.post(f"/t/{gm.table}/switch", json={"seat": "s1"})
    ask(gm), wait()
    link = phone.device.notifications[0]["navigate"].removeprefix("https://table.test")
    assert 'data-seat="s2"' in phone.get(link).text
    assert 'data-seat="s2"' in browser_of(ann).get(f"/t/{gm.table}?seat=s1").text


@pytest.mark.parametrize("is_idle", [False, True])
def test_an_open_page_holds_a_push_back_unless_it_is_idle(server, gm, ann, browser_of, wait, is_idle):
    phone = subscribe(browser_of(ann), gm.table)
    ask(gm)
    with OpenPage(ann).stream(presence="", idle=is_idle) as updates:
        # The page has been counted by the time that it is told who is online.
        next(update for update in updates if "presence" in update)
        wait()
        assert len(phone.device.received) == is_idle
    eventually(lambda: not server.context.hub.presence.is_looking(gm.table, ann.seat))
    wait(15)
    assert len(phone.device.received) == 1


def test_a_program_and_a_browser_get_the_same_key(client, gm, browser_of):
    key = client.get("/api/v1/push-key").json()["key"]
    assert browser_of(gm).get("/push").json() == {"key": key, "tables": [gm.table]}


@pytest.mark.parametrize("hosts", ["https://push.example.org", "*", "*.org", "a.example.org:8443", "a.*.example.org"])
def test_the_setting_takes_only_host_names(hosts):
    with pytest.raises(Refusal, match="is not a host name"):
        Settings(db="", push_hosts=f"push.example.org, {hosts}").check()
