"""Linking a device with a code, and removing it."""

import gzip
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tableside.engine.errors import Refusal
from tableside.store import device_codes
from tableside.tables import NoSeat, Tables, back_up, restore
from tableside.tables.seats.tokens import hashed
from tableside.tables.seats.types import MAX_LINKED_DEVICES
from tests.support.devices import code_for, link
from tests.support.services import Device, collect
from tests.support.table import GameTable, in_memory

REQUEST = "the new device's own secret"


@pytest.fixture
def t():
    table = GameTable(in_memory(), "2d6")
    table.ann = table.join("Ann")
    return table


def use(t, code, request_id=REQUEST):
    return t.tables.linker.use(code, request_id, "laptop", "My laptop")


def works(player):
    return bool(player.table.tables.seats_opened(player.table.id, [player.token]))


def test_one_code_gives_a_new_token_at_each_table(t):
    other = GameTable(t.tables, "moonlands")
    other.gm.do("rename_table", name="Moon")
    code = code_for(t.ann, other.gm)
    offered = t.tables.linker.look(code.lower().replace("-", " "))
    assert [(one.name, one.seats) for one in offered] == [("Moon", ["Storyteller"]), ("The test table", ["Ann"])]
    assert use(t, code) == offered
    for player in (t.ann, other.gm):
        token = t.tables.linker.collect(REQUEST, player.table.id)[player.id]
        assert token != player.token
        assert t.tables.seat(player.table.id, token).seat.id == player.id
        assert token not in player.table.stored().desk
        assert [device.name for device in player.reader().devices()] == ["My laptop"]


def test_a_code_works_once_but_a_lost_answer_can_be_asked_for_again(t):
    code = code_for(t.ann)
    assert use(t, code) == use(t, code)
    assert t.tables.linker.collect(REQUEST, t.id) == t.tables.linker.collect(REQUEST, t.id)
    assert len(t.opened().meta.private.devices[t.ann.id]) == 1
    with pytest.raises(Refusal, match="already been used"):
        use(t, code, secrets.token_hex())
    with pytest.raises(Refusal, match="already been used"):
        t.tables.linker.look(code)


@pytest.mark.storage
def test_of_two_servers_that_both_find_a_code_unused_only_one_gets_it(db, monkeypatch):
    both_have_looked, store_use = threading.Barrier(2), device_codes.use

    def use_together(database, code):
        both_have_looked.wait(30)
        return store_use(database, code)

    def outcome(tables):
        try:
            return tables.linker.use(code, secrets.token_hex(), "laptop", "Laptop")[0].name
        except Refusal as refusal:
            return refusal.message.partition(".")[0]

    monkeypatch.setattr(device_codes, "use", use_together)
    with closing(Tables(db)) as one, closing(Tables(db)) as other, ThreadPoolExecutor(2) as threads:
        code = code_for(GameTable(one, "2d6").gm)
        assert sorted(threads.map(outcome, (one, other))) == ["That code has already been used", "The test table"]


def test_a_code_expires_after_ten_minutes_and_is_forgotten_after_a_day(t):
    code, clock = code_for(t.ann), t.tables._storage.clock
    clock.now += 599
    assert t.tables.linker.look(code)
    clock.now += 1
    with pytest.raises(Refusal, match="has expired"):
        use(t, code)
    clock.now += 86_401
    code_for(t.ann)
    with pytest.raises(Refusal, match="is wrong"):
        use(t, code)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("BBB-BBB-BBB", "is wrong"), ("BBB-BBB", "9 letters"), ("ABC-DEF-GHI", "no vowels"), ("\0\ud800", "not a code")],
)
def test_a_wrong_code_is_refused_with_its_cause(t, typed, message):
    with pytest.raises(Refusal, match=message):
        use(t, typed)


def test_a_bad_name_or_request_id_does_not_use_the_code_up(t):
    code = code_for(t.ann)
    for request_id, name in ((REQUEST, ""), (REQUEST, "x" * 101), ("", "Laptop"), ("short", "Laptop")):
        with pytest.raises(Refusal):
            t.tables.linker.use(code, request_id, "laptop", name)
    assert t.tables.linker.look(code)


def test_seats_can_be_collected_only_by_whoever_used_the_code_and_only_for_a_while(t):
    use(t, code_for(t.ann))
    for request_id, table in ((secrets.token_hex(), t), (REQUEST, GameTable(t.tables, "2d6"))):
        with pytest.raises(Refusal, match="no code for that table"):
            t.tables.linker.collect(request_id, table.id)
    t.tables._storage.clock.now += 12 * 60
    with pytest.raises(Refusal, match="has expired"):
        t.tables.linker.collect(REQUEST, t.id)


def test_a_code_dies_with_the_token_that_offered_it(t):
    unused = code_for(t.ann)
    use(t, code_for(t.ann))
    t.gm.do("replace_link", seat=t.ann.id)
    with pytest.raises(Refusal, match="no longer opens any table"):
        t.tables.linker.look(unused)
    with pytest.raises(NoSeat):
        t.tables.linker.collect(REQUEST, t.id)


def test_a_removed_device_loses_its_seat_and_its_notifications_and_the_others_keep_theirs(t):
    laptop, tablet = link(t.ann), link(t.ann, "Tablet")
    browsers = {player: Device() for player in (t.ann, laptop, tablet)}
    for player, browser in browsers.items():
        player.send("push_subscribe", browser.args)
    t.gm.do("post", text="Well?", awaits=[t.ann.id])
    t.ann.send("unlink_device", {"device": "Laptop"})
    assert [works(player) for player in (t.ann, laptop, tablet)] == [True, False, True]
    sent_to = {message.address for message in collect(t.tables, 60)}
    assert sent_to == {browsers[t.ann].endpoint, browsers[tablet].endpoint}


def test_a_removed_device_cannot_collect_its_seat_again(t):
    use(t, code_for(t.ann))
    t.tables.linker.collect(REQUEST, t.id)
    t.ann.send("unlink_device", {"device": "laptop"})
    with pytest.raises(NoSeat):
        t.tables.linker.collect(REQUEST, t.id)
    assert t.ann.reader().devices() == []


@pytest.mark.parametrize(
    ("action", "args"), [("replace_link", {"seat": "s2"}), ("replace_links", {}), ("remove_seat", {"seat": "s2"})]
)
def test_ending_a_seats_link_ends_its_devices_and_no_others(t, action, args):
    anns, gms = link(t.ann), link(t.gm)
    t.gm.do(action, **args)
    assert not works(anns)
    assert works(gms)
    t.tables.recover(t.id)
    assert not works(gms)


def test_the_gm_and_an_export_learn_nothing_of_a_players_devices(t):
    t.ann.do("take_ready", ready="Wren")
    before = t.gm.view(), t.gm.log(), t.gm.reader().settings(), t.gm.preview("unlink_device")
    laptop = link(t.ann, "Xyzzy")
    link(t.ann, "Tablet")
    t.ann.send("unlink_device", {"device": "Tablet"})
    assert (t.gm.view(), t.gm.log(), t.gm.reader().settings(), t.gm.preview("unlink_device")) == before
    assert t.gm.reader().devices() == []
    assert "not one of the choices" in t.gm.refused("unlink_device", device="Xyzzy").message
    exported = gzip.decompress(t.exported()).decode()
    assert "Xyzzy" not in exported
    assert hashed(laptop.token) not in exported
    t.gm.do("undo")
    assert works(laptop)


def test_a_seat_has_at_most_ten_devices(t):
    for number in range(MAX_LINKED_DEVICES):
        link(t.ann, f"Device {number}")
    with pytest.raises(Refusal, match="at most 10 linked devices"):
        link(t.ann)


def test_a_backup_keeps_the_devices_and_leaves_out_the_codes(tmp_path):
    with closing(Tables(tmp_path / "live.db")) as tables:
        t = GameTable(tables, "2d6")
        laptop, code = link(t.gm), code_for(t.gm)
        back_up(tmp_path / "live.db", tmp_path / "backup.db")
    restore(tmp_path / "backup.db", tmp_path / "restored.db")
    with closing(Tables(tmp_path / "restored.db")) as t.tables:
        assert works(laptop)
        with pytest.raises(Refusal, match="is wrong"):
            t.tables.linker.look(code)


def test_a_removed_devices_feed_stops_and_the_others_go_on(t):
    players = t.ann, link(t.ann), link(t.ann, "Tablet")
    own, laptops, tablets = (player.reader().at_home().settings().feed_key for player in players)
    assert t.tables.feed(t.id, laptops).seat.id == t.ann.id
    t.ann.send("unlink_device", {"device": "Laptop"})
    with pytest.raises(NoSeat):
        t.tables.feed(t.id, laptops)
    assert [t.tables.feed(t.id, key).seat.id for key in (own, tablets)] == [t.ann.id] * 2


@pytest.mark.parametrize("signs_out", [False, True])
def test_the_addresses_that_a_device_entered_end_with_it(t, signs_out):
    t.tables.server.can_email = True
    laptop = link(t.gm)
    laptop.send("notices", {"email": "thief@home.test", "discord": "1" * 18})
    laptop.send("webhook", {"address": f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 60}"})
    code = laptop.reader().settings().contact.code
    t.tables.answer_email(t.id, code, True)
    t.gm.send("notices", {"digest": "day"})
    assert t.gm.reader().settings().contact.confirmed
    if signs_out:
        t.tables.linker.sign_out(t.id, [laptop.token])
    else:
        t.gm.send("unlink_device", {"device": "Laptop"})
    own = t.gm.reader().settings()
    assert (own.contact.email, own.contact.confirmed, own.contact.discord, own.has_webhook) == ("", False, "", False)
    with pytest.raises(Refusal, match="expired"):
        t.tables.answer_email(t.id, code, True)


def test_an_address_that_was_entered_elsewhere_outlasts_a_device(t):
    t.tables.server.can_email = True
    laptop = link(t.ann)
    laptop.send("notices", {"email": "old@home.test"})
    t.ann.send("notices", {"email": "ann@home.test", "discord": "1" * 18})
    laptop.send("notices", {"digest": "day"})
    t.ann.send("unlink_device", {"device": "Laptop"})
    contact = t.ann.reader().settings().contact
    assert (contact.email, contact.discord) == ("ann@home.test", "1" * 18)


def test_the_devices_that_were_linked_through_a_removed_one_go_too_even_if_one_between_signed_out(t):
    laptop, tablet = link(t.ann), link(t.ann, "Tablet")
    second = link(laptop, "Second")
    third = link(second, "Third")
    fourth = link(third, "Fourth")
    t.tables.linker.sign_out(t.id, [second.token])
    assert works(third)
    t.ann.send("unlink_device", {"device": "Laptop"})
    assert [works(player) for player in (t.ann, tablet, third, fourth)] == [True, True, False, False]


def test_a_device_keeps_its_seat_when_it_removes_the_one_that_linked_it(t):
    laptop = link(t.ann)
    phone, other = link(laptop, "Phone"), link(laptop, "Other")
    tablet = link(phone, "Tablet")
    phone.send("unlink_device", {"device": "Laptop"})
    assert [works(player) for player in (t.ann, phone, tablet, laptop, other)] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("action", "args"), [("replace_link", {"seat": "s1"}), ("replace_link", {"seat": "Ann"}), ("replace_links", {})]
)
def test_the_gms_linked_device_can_make_no_link(t, action, args):
    assert "A linked device cannot make links" in link(t.gm).refused(action, **args).message
    assert works(t.gm)
    assert works(t.ann)


@pytest.mark.parametrize("how", ["removed", "signs out", "new link", "recovered"])
def test_what_the_gms_device_saw_or_entered_ends_with_it(t, how):
    t.gm.do("spectators", open=True)
    laptop = link(t.gm)
    laptop.send("webhook", {"address": f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 60}"})
    seen, anns_story = laptop.overview(), t.ann.story()
    {
        "removed": lambda: t.gm.send("unlink_device", {"device": "Laptop"}),
        "signs out": lambda: t.tables.linker.sign_out(t.id, [laptop.token]),
        "new link": lambda: t.gm.send("replace_link", {"seat": "s1"}),
        "recovered": lambda: t.tables.recover(t.id),
    }[how]()
    with pytest.raises(Refusal, match="invitation does not work"):
        t.tables.join(t.id, seen.invite, "Thief")
    assert not t.tables.seats_opened(t.id, [seen.spectator_token])
    private = t.opened().meta.private
    assert t.tables.seats_opened(t.id, [private.spectator])
    assert private.webhook is None
    assert "The old invitation" in t.opened().entries([t.opened().seq])[0].lines[-1].text
    assert t.ann.story() == anns_story


def test_removing_a_players_device_leaves_the_invitation_alone(t):
    link(t.ann)
    invite = t.gm.overview().invite
    t.ann.send("unlink_device", {"device": "Laptop"})
    assert t.gm.overview().invite == invite
