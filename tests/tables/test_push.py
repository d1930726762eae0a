"""Push notifications, sent to a stand-in on loopback and decrypted there."""

import gzip
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from tableside.games import registry
from tableside.tables import Tables, back_up, restore
from tableside.tables.notifications.subscriptions import MAX_DEVICES
from tests.support.services import WEBHOOK, Device, base64url, collect, send
from tests.support.table import GameTable, in_memory

HOUR = 3600
SOON = 3


@pytest.fixture
def t():
    """Ann plays Brannoch and Ben plays Wren."""
    table = GameTable(in_memory(), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.ann.do("take_ready", ready="Brannoch")
    table.ben.do("take_ready", ready="Wren")
    return table


@pytest.fixture
def subscribe(push_service):
    def subscribed(player, host="fcm.googleapis.com"):
        device = push_service.new_device(host)
        player.send("push_subscribe", device.args)
        return device

    return subscribed


@pytest.fixture
def phone(t, subscribe):
    """Ben's."""
    return subscribe(t.ben)


@pytest.fixture
def wait(t, push_service):
    return lambda seconds=SOON: send(t.tables, push_service.sender, seconds)


def ask(t, name="Wren"):
    t.gm.do("call_check", characters=[name], stakes="The ledge")


def is_subscribed(player):
    return player.reader().settings().push_devices > 0


def test_a_question_reaches_each_of_its_players_devices_within_seconds(t, phone, subscribe, wait):
    laptop, anns = subscribe(t.ben, "web.push.apple.com"), subscribe(t.ann)
    ask(t)
    wait()
    notification = {
        "title": "The test table: waiting on you",
        "body": "Wren: roll a check of Strength",
        "navigate": f"https://table.test/t/{t.id}?thread=t1&question={t.ben.question().id}&seat=s3",
        "tag": f"{t.id} s3",
        "silent": False,
        "renotify": True,
    }
    assert phone.received == [{"web_push": 8030, "notification": notification, "mutable": True}]
    assert laptop.received == phone.received
    assert anns.received == []


@pytest.mark.parametrize("game", [game.id for game in registry.games()])
def test_a_new_device_is_told_what_is_already_waiting_in_every_game(game, subscribe, push_service):
    t = GameTable(in_memory(), game, **{"starter": "wick"} if game == "custom" else {})
    ann = t.join("Ann")
    t.gm.do("post", text="What now?", awaits=["Ann"])
    phone = subscribe(ann)
    send(t.tables, push_service.sender, SOON)
    assert phone.bodies[0].startswith("A reply to ")


def test_each_service_gets_a_signature_of_its_own_which_is_reused(t, subscribe, wait, push_service, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    for host in ("fcm.googleapis.com", "web.push.apple.com", "web.push.apple.com"):
        subscribe(t.ben, host)
    ask(t)
    wait()
    google, apple, apple_again = push_service.signatures
    assert (google["aud"], apple["aud"]) == ("https://fcm.googleapis.com", "https://web.push.apple.com")
    assert apple == apple_again
    assert (apple["sub"], apple["key"]) == ("https://table.test", t.tables.browsers.push_key())
    assert HOUR < apple["exp"] - 1_800_000_000 <= 24 * HOUR


@pytest.mark.parametrize(
    "site", ["http://localhost:8000", "http://192.168.1.5:8000", "https://desk.local", "http://[::1]"]
)
def test_a_server_with_no_public_name_does_not_sign_as_localhost(t, phone, push_service, site):
    ask(t)
    t.tables._storage.clock.now += SOON
    (message,) = t.tables.scheduler.run_due(site, {"Push": 1})
    push_service.sender.deliver(message)
    assert push_service.signatures[0]["sub"] == "mailto:nobody@example.com"


def test_a_settled_question_is_replaced_once_and_without_a_sound(t, phone, wait):
    ask(t), wait()
    t.ben.answer(dice=[3, 3])
    wait(), wait(HOUR)
    asked, settled = phone.notifications
    assert (settled["tag"], settled["body"], settled["silent"]) == (
        asked["tag"],
        "Nothing is waiting on you now.",
        True,
    )
    assert settled["renotify"] is False


def test_a_question_that_is_settled_while_its_push_is_on_the_way_is_replaced_too(t, phone, wait, push_service):
    ask(t)
    (message,) = collect(t.tables, SOON)
    t.ben.answer(dice=[3, 3])
    t.tables.scheduler.report(message, push_service.sender.deliver(message))
    wait()
    assert phone.bodies == ["Wren: roll a check of Strength", "Nothing is waiting on you now."]


def test_a_newer_notification_keeps_what_the_older_one_said_and_opens_the_new_thing(t, phone, wait):
    ask(t), wait()
    seq = t.ann.send("post", {"text": "Over to you, @Ben", "ooc": True}).seq
    wait()
    t.ben.answer(dice=[3, 3])
    wait()
    _, mentioned, answered = phone.notifications
    assert mentioned["title"] == "The test table: you were mentioned"
    assert mentioned["body"].splitlines() == [answered["body"], "Wren: roll a check of Strength"]
    assert mentioned["navigate"].endswith(f"?thread=t1&start={seq}&seat=s3")
    assert (answered["body"].startswith("Ann mentioned you in"), answered["silent"]) == (True, True)


def test_a_missed_deadline_replaces_its_question_with_what_the_table_did(t, phone, subscribe, wait):
    anns = subscribe(t.ann)
    t.gm.do("pace", kind="hours", length=1), ask(t), wait()
    t.tables.dice = lambda low, high: low
    wait(HOUR), wait(), wait(HOUR)
    _, missed = phone.notifications
    assert missed["body"] == "Time ran out on “Wren: roll a check of Strength”, so the table answered for you."
    assert missed["navigate"].endswith(f"start={t.stored().seq}&seat=s3")
    assert anns.received == []


def test_a_mention_names_the_scene_that_it_was_made_in_or_none(t, phone, wait):
    t.gm.do("post", text="@Ben, hello"), t.gm.do("scene", title="The inn")
    t.gm.do("post", text="@Ben, a drink?"), t.gm.do("scene", title="The mine")
    wait()
    assert phone.bodies == ["GM mentioned you\nGM mentioned you in “The inn”"]


def test_a_question_is_opened_rather_than_a_wait_that_came_with_it(t, phone, wait):
    t.gm.do("post", text="Well?", awaits=["Ben"]), ask(t)
    wait()
    assert f"question={t.ben.question().id}" in phone.notifications[0]["navigate"]


def test_nothing_is_sent_to_someone_who_is_looking_until_they_leave(t, phone, subscribe, wait):
    anns, looking = subscribe(t.ann), {"s2", "s3"}
    t.tables.server.is_looking = lambda table, seat: table == t.id and seat in looking
    ask(t), ask(t, "Brannoch")
    wait(), wait(HOUR)
    assert phone.received + anns.received == []
    t.ann.answer(dice=[3, 3])
    looking.clear()
    wait(15)
    assert (phone.bodies, anns.bodies) == (["Wren: roll a check of Strength"], [])


def test_a_device_with_two_seats_gets_nothing_while_it_is_looking_as_either(t, phone, wait):
    t.gm.send("push_subscribe", phone.args)
    t.tables.server.is_looking = lambda table, seat: seat == "s1"
    ask(t), wait()
    assert phone.received == []


def test_live_play_sends_only_push_and_slowing_down_does_not_repeat_it(t, phone, wait):
    t.gm.do("webhook", address=WEBHOOK), t.gm.do("pace", kind="live")
    ask(t), wait(60), wait(170), wait()
    titles = [one["title"].removeprefix("The test table: ") for one in phone.notifications]
    assert titles == ["waiting on you", "time is nearly up"]
    t.gm.do("pace", kind="none")
    assert [message.notification.channel for message in collect(t.tables, 60)] == ["discord"]


def test_the_gm_hears_of_a_safety_pause_and_not_who_asked(t, subscribe, wait):
    gms = subscribe(t.gm)
    t.ann.do("safety_pause"), wait()
    t.gm.do("safety_resume"), wait()
    paused, resumed = gms.notifications
    assert paused["title"] == "The test table: someone has asked for a pause"
    assert "Ann" not in str(paused)
    assert resumed["silent"] is True


def test_the_gm_hears_when_a_reply_comes_and_when_one_lapses(t, subscribe, wait):
    gms = subscribe(t.gm)
    t.gm.do("pace", kind="hours", length=1)
    t.gm.do("post", text="Well?", awaits=["Ann", "Ben"])
    t.ann.do("post", text="I follow.", character="Brannoch"), t.ann.do("post", text="Quietly.")
    wait()
    t.gm.reader().in_thread("t1").mark_read(None)
    wait(HOUR), wait()
    replied, lapsed = gms.notifications
    assert (replied["title"], replied["body"].count("Brannoch replied in")) == ("The test table: a reply has come", 1)
    assert lapsed["body"] == "Time is up for Ben. The story can go on without a reply."


@pytest.mark.parametrize("has_opted_out", [True, False])
def test_a_reply_is_not_pushed_if_it_is_unwanted_or_already_read(t, subscribe, wait, has_opted_out):
    gms = subscribe(t.gm)
    t.gm.do("notices", replies=not has_opted_out)
    t.gm.do("post", text="Well?", awaits=["Ann"]), t.ann.do("post", text="I follow.")
    if not has_opted_out:
        t.gm.reader().in_thread("t1").mark_read(None)
    wait()
    assert gms.received == []


def test_a_summary_of_unread_posts_can_go_by_push_alone(t, phone, wait):
    assert t.ben.preview("notices", digest="hour").warnings == []
    t.ben.do("notices", digest="hour"), t.gm.do("post", text="Rain.")
    wait(600), wait()
    assert phone.bodies[0].endswith(": 1 post, by GM")


def test_the_longest_notification_fits_in_a_push(t, phone, wait):
    t.gm.do("rename_table", name="x" + "\x01" * 99)
    for number in range(6):
        t.gm.do("open_thread", title=f"{number}" + "\x01" * 99, kind="talk")
        t.gm.do("post", text="@Ben", voice="y" + "\x01" * 99, thread=t.gm.reader().threads()[-1].id)
    wait()
    assert phone.bodies[0].splitlines()[3:] == ["…and 3 more"]


@pytest.mark.parametrize(
    "endpoint",
    [
        "https://fcm.googleapis.com/fcm/send/a:b",
        "https://FCM.googleapis.com:443/wp/a",
        "https://updates.push.services.mozilla.com/wpush/v2/a",
        "https://web.push.apple.com/a",
        "https://wns2-par02p.notify.windows.com/w/?token=a%2b",
    ],
)
def test_the_known_services_are_accepted(t, endpoint):
    t.ben.send("push_subscribe", Device().args | {"endpoint": endpoint})
    assert is_subscribed(t.ben)


def test_any_other_address_is_refused(t):
    for endpoint in [
        "http://fcm.googleapis.com/a",
        "https://fcm.googleapis.com:8443/a",
        "https://fcm.googleapis.com:port/a",
        "https://fcm.googleapis.com.table.test/a",
        "https://a.fcm.googleapis.com/a",
        "https://fcm.googleapis.com./a",
        "https://fcm.googleapis.com@table.test/a",
        "https://user@fcm.googleapis.com/a",
        "https://table.test\\.push.apple.com/a",
        "https://table.test#.push.apple.com/a",
        "https://table.test/.push.apple.com",
        "https://table.test%2f.push.apple.com/a",
        "https://notpush.apple.com/a",
        "https://push.apple.com/a",
        "https://.push.apple.com/a",
        "https://*.push.apple.com/a",
        "https://fcm.googleapis.com/a b",
        "https://fcm.googleapis.com/" + "a" * 2000,
        "https://127.0.0.1/a",
        "https://[",
        "fcm.googleapis.com",
        "",
    ]:
        assert t.ben.refused("push_subscribe", **Device().args | {"endpoint": endpoint}).field == "endpoint", endpoint


def test_keys_that_could_not_be_used_are_refused(t):
    off_the_curve = base64url(b"\x04" + b"\x01" * 64)
    for field, value in [("p256dh", off_the_curve), ("p256dh", "é"), ("auth", "AAAA"), ("auth", "A"), ("auth", "")]:
        assert t.ben.refused("push_subscribe", **Device().args | {field: value}).field == field


def test_the_host_can_add_a_service_and_take_it_away_again(t, subscribe, wait, push_service):
    assert "--push-hosts" in t.ben.refused("push_subscribe", **Device("push.table.test").args).message
    t.tables.server.push_hosts = ("*.table.test",)
    own = subscribe(t.ben, "push.table.test")
    ask(t), wait()
    t.tables.server.push_hosts = ()
    ask(t), wait()
    assert (len(own.received), len(push_service.urls), is_subscribed(t.ben)) == (1, 1, True)


def test_a_seat_has_a_limit_on_devices_and_can_forget_them(t, subscribe):
    first, *_ = [subscribe(t.ben) for _ in range(MAX_DEVICES)]
    subscribe(t.ann)
    assert t.ben.refused("push_subscribe", **Device().args).rule == "Limits"
    t.ben.send("push_subscribe", first.args)
    t.ann.send("push_unsubscribe", {"endpoint": first.endpoint})
    assert t.ben.reader().settings().push_devices == MAX_DEVICES
    t.ben.send("push_unsubscribe", {"endpoint": first.endpoint})
    assert t.ben.reader().settings().push_devices == MAX_DEVICES - 1
    t.ben.send("push_unsubscribe", {})
    assert (is_subscribed(t.ben), is_subscribed(t.ann)) == (False, True)


def test_subscribing_again_repeats_nothing(t, phone, wait):
    ask(t), wait()
    t.ben.send("push_subscribe", phone.args)
    wait()
    assert len(phone.received) == 1


@pytest.mark.parametrize(
    ("action", "args"), [("replace_link", {"seat": "Ben"}), ("replace_links", {}), ("remove_seat", {"seat": "Ben"})]
)
def test_a_link_that_stops_working_takes_its_devices_and_their_queue_with_it(t, phone, action, args):
    ask(t)
    t.gm.do(action, **args)
    assert collect(t.tables, HOUR) == []
    assert phone.endpoint not in t.stored().desk


def test_a_subscription_is_in_no_log_entry_or_export_and_outlasts_an_undo(t, subscribe):
    ask(t)
    log, phone = t.gm.log(), subscribe(t.ben)
    assert t.gm.log() == log
    t.gm.do("undo")
    exported = gzip.decompress(t.exported()).decode()
    assert [value for value in phone.args.values() if value in exported] == []
    assert is_subscribed(t.ben)


@pytest.mark.storage
def test_a_backup_has_the_key_and_the_subscriptions(db, tmp_path, subscribe, push_service):
    clock = in_memory()._storage.clock
    with closing(Tables(db, clock=clock)) as tables:
        t = GameTable(tables, "2d6")
        phone, key = subscribe(t.join("Ann")), tables.browsers.push_key()
        t.gm.do("post", text="Well?", awaits=["Ann"])
    back_up(db, tmp_path / "backup.db")
    with closing(Tables(tmp_path / "new.db")) as unused:
        assert unused.browsers.push_key() != key
    restore(tmp_path / "backup.db", tmp_path / "new.db")
    with closing(Tables(tmp_path / "new.db", clock=clock)) as restored:
        send(restored, push_service.sender)
    assert (len(phone.received), push_service.signatures[0]["key"]) == (1, key)


@pytest.mark.parametrize("status", [301, 307, 400, 401, 403, 413, 500])
def test_a_refusal_or_a_redirect_is_tried_again_and_costs_no_subscription(t, phone, wait, push_service, status, caplog):
    push_service.answers = [(status,)]
    ask(t), wait()
    failure = f"The push service answered with status {status}. Tableside will try again."
    assert push_service.urls == [phone.endpoint]
    assert t.ben.overview().failures == [f"Push to you: {failure}"]
    assert (t.gm.overview().failures, t.ann.overview().failures) == ([f"Push to Ben: {failure}"], [])
    assert (f"status {status}" in caplog.text, phone.endpoint[-20:] in caplog.text) == (True, False)
    wait(60)
    assert (len(phone.received), t.ben.overview().failures) == (1, [])


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (429, True), (406, False)])
def test_a_rate_limit_is_waited_out(t, phone, wait, push_service, monkeypatch, status, as_date):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    push_service.answers = [(status, ("Retry-After", formatdate(1_800_005_000, usegmt=True) if as_date else "5000"))]
    ask(t), wait(), wait(4999)
    assert (len(push_service.urls), "too many messages" in t.ben.overview().failures[0]) == (1, True)
    wait(1)
    assert len(phone.received) == 1


def test_a_service_that_hangs_is_given_up_on_and_tried_again(t, phone, wait, push_service):
    push_service.answers, push_service.sender.timeout = ["hang"], 0.1
    ask(t), wait()
    assert "did not answer" in t.ben.overview().failures[0]
    assert push_service.is_hanging.wait(20)
    push_service.sender.timeout = 20
    wait(60)
    assert len(phone.received) == 1


def test_a_failure_is_forgotten_with_its_question(t, phone, wait, push_service):
    push_service.answers = [(500,)]
    ask(t), wait()
    t.ben.answer(dice=[3, 3])
    wait(60)
    assert (t.ben.overview().failures, phone.received) == ([], [])


@pytest.mark.parametrize("status", [404, 410])
def test_an_expired_subscription_is_dropped_and_the_other_devices_are_kept(
    t, phone, subscribe, wait, push_service, status
):
    laptop, push_service.answers = subscribe(t.ben), [(status,)]
    ask(t), wait(), ask(t), wait(HOUR)
    assert (push_service.urls.count(phone.endpoint), len(laptop.received)) == (1, 2)
    assert phone.endpoint not in t.stored().desk
    assert t.gm.overview().failures == []
