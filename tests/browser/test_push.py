"""Turning on push notifications, and getting one, as a person does.

Subscribing would contact the browser's vendor, so it is stubbed. So are the permission and the notification tray, which
Chromium's headless shell does not have.
"""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, WIDE
from tests.support.servers import ThreadServer, eventually
from tests.support.services import send
from tests.support.table import Clock, GameTable

PAGE_STUBS = """({endpoint, ...keys}) => {
  if (!isSecureContext) return;
  Object.defineProperty(Notification, "permission", {get: () => localStorage.permission ?? "default"});
  Notification.requestPermission = async () => (localStorage.permission = localStorage.answer ?? "granted");
  const subscription = {toJSON: () => ({endpoint, keys}), unsubscribe: async () => delete localStorage.subscribedWith};
  PushManager.prototype.getSubscription = async () => (localStorage.subscribedWith ? subscription : null);
  PushManager.prototype.subscribe = async ({applicationServerKey}) => {
    localStorage.subscribedWith = applicationServerKey;
    return subscription;
  };
}"""
WORKER_STUBS = """() => {
  self.shown = new Promise(show => (registration.showNotification = async (title, options) => show({title, ...options})));
  self.badge = new Promise(set => (navigator.setAppBadge = async count => set(count)));
  self.opened = new Promise(open => (clients.openWindow = async link => open(link)));
}"""
TAP = """async () => {
  const notification = {...(await shown), close() {}};
  dispatchEvent(Object.assign(new Event("notificationclick"), {notification, waitUntil() {}}));
  return opened;
}"""
AS_AN_IPHONE = "delete window.PushManager; navigator.standalone = false;"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Its own scheduler never ticks, so that the tests decide when time passes."""
    monkeypatch.setattr("tableside.tables.notifications.scheduler.TICK", 86_400)
    with ThreadServer(tmp_path / "t.db", clock=Clock(), public_url="http://table.test") as running:
        yield running


@pytest.fixture
def ann(person, push_service):
    ann = person(PHONE)
    ann.device = push_service.new_device()
    ann.context.add_init_script(f"({PAGE_STUBS})({json.dumps(ann.device.args)})")
    return ann


def join(someone, server, site=None):
    """Join a new table, by default at the loopback address, which a browser trusts as it does https."""
    t = GameTable(server.tables, "2d6")
    someone.page.goto(f"{site or server.url}/t/{t.id}/join#{t.invite}")
    someone.page.get_by_label("Your name").fill("Ann")
    someone.page.keyboard.press("Enter")
    someone.page.wait_for_selector("#table")
    someone.page.wait_for_load_state()
    return t


def is_subscribed(t):
    return bool(t.opened().meta.private.subscriptions)


def deliver(page, origin, payload):
    """Hand a decrypted payload to the service worker, as the browser's push service would."""
    devtools, registrations = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"]))
    devtools.send("ServiceWorker.enable")
    # Playwright hands over events only while it is being called.
    eventually(lambda: page.evaluate("true") and registrations)
    message = {"origin": origin, "registrationId": registrations[0]["registrationId"], "data": json.dumps(payload)}
    devtools.send("ServiceWorker.deliverPushMessage", message)


def test_one_tap_and_a_called_roll_arrives_in_the_service_worker_and_opens_its_question(ann, server, push_service):
    t = join(ann, server)
    t.gm.do("take_ready", ready="Wren"), t.gm.do("assign", character="Wren", to="Ann")
    with ann.context.expect_event("serviceworker") as started:
        ann.tap("Turn on notifications")
    ann.sees("Notifications are on", "#toast")
    assert ann.page.evaluate("localStorage.subscribedWith") == server.tables.browsers.push_key()
    ann.page.goto(f"{server.url}/help")
    eventually(lambda: not server.context.hub.presence.is_looking(t.id, "s2"))

    t.gm.do("call_check", characters=["Wren"], attribute="Grit", stakes="The cold")
    send(server.tables, push_service.sender, 3)
    t.gm.do("call_check", characters=["Wren"], attribute="Agility", stakes="The ledge")
    send(server.tables, push_service.sender, 3)
    started.value.evaluate(WORKER_STUBS)
    deliver(ann.page, server.url, ann.device.received[1])
    shown = started.value.evaluate("shown")
    assert shown["title"] == "The test table: waiting on you"
    assert shown["body"] == "Wren: roll a check of Agility\nWren: roll a check of Grit"
    assert started.value.evaluate("badge") == 2

    ann.page.goto(started.value.evaluate(TAP))
    expect(ann.page.locator("#answer h2")).to_contain_text("Agility")
    expect(ann.page.locator("#push-offer")).to_be_hidden()
    # The page closes the notification, so answering needs no push to replace it.
    eventually(lambda: not any(one.shown for one in t.opened().meta.private.subscriptions.values()))


@pytest.mark.long
def test_the_switch_covers_earlier_and_later_tables_until_it_is_turned_off(ann, server):
    earlier, current = join(ann, server), join(ann, server)
    ann.check_page()
    ann.tap("Dismiss the offer of notifications")
    ann.page.goto(f"{server.url}/t/{current.id}/settings")
    ann.page.get_by_role("button", name="Turn on notifications").press("Enter")
    expect(ann.page.get_by_role("button", name="Turn off on this device")).to_be_focused()
    ann.check_page()
    assert (is_subscribed(earlier), is_subscribed(current)) == (True, True)
    later = join(ann, server)
    eventually(lambda: is_subscribed(later))
    ann.page.goto(f"{server.url}/t/{later.id}/settings")
    ann.tap("Turn off on this device")
    expect(ann.page.get_by_role("button", name="Turn on notifications")).to_be_visible()
    assert [is_subscribed(t) for t in (earlier, current, later)] == [False] * 3
    assert ann.page.evaluate("localStorage.subscribedWith") is None


@pytest.mark.long
def test_where_push_cannot_work_the_page_says_why(ann, person, server):
    def reason(someone):
        return someone.page.locator("#push p:visible").first

    t = join(ann, server, ann.site)
    expect(ann.page.locator("#push-offer")).to_be_hidden()
    ann.page.goto(f"/t/{t.id}/settings")
    expect(reason(ann)).to_contain_text("need an https address")

    t = join(ann, server)
    ann.page.evaluate("localStorage.answer = 'denied'")
    ann.tap("Turn on notifications")
    ann.sees("You did not allow notifications", "#toast")
    ann.page.goto(f"{server.url}/t/{t.id}/settings")
    expect(reason(ann)).to_contain_text("has blocked notifications")

    ben = person(PHONE)
    ben.context.add_init_script(AS_AN_IPHONE)
    join(ben, server)
    ben.page.get_by_role("link", name="Set up notifications").click()
    expect(reason(ben)).to_contain_text("Add to Home Screen")


@pytest.mark.long
def test_a_page_that_nobody_uses_stops_counting_as_looked_at(person, server):
    ann = person(WIDE)
    ann.page.clock.install()
    join(ann, server)
    with ann.page.expect_request(lambda request: "idle=true" in request.url):
        ann.page.clock.fast_forward("03:01")
    with ann.page.expect_request(lambda request: "idle=false" in request.url):
        ann.page.mouse.move(5, 5)
