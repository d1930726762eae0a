"""Quiet hours and days off. Every time here is in UTC, and was worked out from the zone's offset.

The clock starts at 08:00 on Friday 15 January 2027, when Paris is one hour ahead.
"""

from datetime import UTC, datetime

import pytest

from tableside.engine.errors import Refusal
from tableside.tables.notifications.channel import Delivery
from tests.support.services import WEBHOOK, Device, collect
from tests.support.table import GameTable, in_memory

PARIS = {"zone": "Europe/Paris", "start": "22:00", "end": "08:00"}


@pytest.fixture
def t():
    table = GameTable(in_memory(), "2d6")
    table.ann, table.ben = table.join("Ann"), table.join("Ben")
    table.gm.do("pace", kind="hours", length=4)
    return table


def at(t, moment):
    """Set the clock to a time in 2027, send what is due, and return those messages."""
    t.tables._storage.clock.now = datetime.fromisoformat(f"2027-{moment}").replace(tzinfo=UTC).timestamp()
    messages = collect(t.tables, 0)
    for message in messages:
        t.tables.scheduler.report(message, Delivery("sent"))
    return messages


def ask(t, moment, *players):
    at(t, moment)
    t.gm.do("post", text="Well?", awaits=[one.id for one in players or [t.ann]])


def due(t):
    (wait,) = t.gm.reader().waiting()
    return f"{wait.due:%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("zone", "start", "end", "asked", "expected"),
    [
        ("Europe/Paris", "22:00", "08:00", "01-15 16:59", "01-15 20:59"),
        ("Europe/Paris", "22:00", "08:00", "01-15 17:00", "01-16 09:00"),
        ("Europe/Paris", "22:00", "08:00", "01-15 21:44", "01-16 09:00"),
        # It would be due at 08:05 in Paris, five minutes after the notification.
        ("Europe/Paris", "22:00", "08:00", "01-16 03:05", "01-16 09:00"),
        ("Europe/Paris", "22:00", "08:00", "01-16 06:00", "01-16 10:00"),
        ("Europe/Paris", "13:00", "14:00", "01-15 08:30", "01-15 15:00"),
        ("Europe/Paris", "13:00", "14:00", "01-15 09:00", "01-15 13:00"),
        # Paris goes from +1 to +2 at 01:00 on 28 March, and back at 01:00 on 31 October.
        ("Europe/Paris", "22:00", "08:00", "03-27 20:00", "03-28 08:00"),
        ("Europe/Paris", "22:00", "08:00", "10-30 19:00", "10-31 09:00"),
        # The clocks skip 02:30 in March, so the hours end at 03:30. They end at the second 02:30 in October.
        ("Europe/Paris", "22:00", "02:30", "03-27 20:00", "03-28 03:30"),
        ("Europe/Paris", "22:00", "02:30", "10-30 19:00", "10-31 03:30"),
        # Kathmandu is at +5:45, so its night is from 16:15 until 02:15.
        ("Asia/Kathmandu", "22:00", "08:00", "01-15 12:14", "01-15 16:14"),
        ("Asia/Kathmandu", "22:00", "08:00", "01-15 12:15", "01-16 04:15"),
        # The Chatham Islands go from +13:45 to +12:45 at 14:00 on 3 April.
        ("Pacific/Chatham", "22:00", "08:00", "04-03 07:00", "04-03 21:15"),
    ],
)
def test_a_deadline_in_quiet_hours_moves_to_two_hours_after_them(t, zone, start, end, asked, expected):
    t.ann.do("quiet_hours", zone=zone, start=start, end=end)
    ask(t, asked)
    assert due(t) == expected


def test_the_moved_deadline_is_the_one_that_is_kept_and_its_reminder_moves_too(t):
    t.ann.do("quiet_hours", **PARIS), t.ann.do("push_subscribe", **Device().args)
    ask(t, "01-15 20:00")
    assert [one.text for one in at(t, "01-15 20:01")] == [
        "A reply to GM, in “The story” (by Sat 16 Jan, 10:00 CET, moved for quiet hours or a day off)"
    ]
    assert at(t, "01-16 07:59") + at(t, "01-16 08:00") == []
    assert [one.subject for one in at(t, "01-16 08:01")] == ["The test table: time is nearly up"]
    at(t, "01-16 08:59")
    assert t.waiting() == ["A reply to GM"]
    at(t, "01-16 09:00")
    assert t.waiting() == []


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        # Sunday ends in New York at 05:00.
        ({"start": "", "end": ""}, "01-18 07:00"),
        # It runs into the night in Paris, which ends at 07:00.
        (PARIS, "01-18 09:00"),
        # The two hours that follow it run into these.
        ({"zone": "UTC", "start": "06:00", "end": "12:00"}, "01-18 14:00"),
    ],
)
def test_a_deadline_on_a_day_off_moves_past_it_and_past_any_quiet_hours_that_follow(t, hours, expected):
    t.gm.do("days_off", days=["sunday", "saturday"], zone="America/New_York"), t.ann.do("quiet_hours", **hours)
    ask(t, "01-16 01:00")
    assert due(t) == expected


@pytest.mark.parametrize(
    ("bens", "expected"),
    [
        # Ben's night in New York is from 03:00 until 13:00, so 10:00 would not suit him.
        ({"zone": "America/New_York", "start": "22:00", "end": "08:00"}, "01-16 15:00"),
        # No time suits both. Ann alone would have until 10:00, and Ben until 01:00.
        ({"zone": "UTC", "start": "08:00", "end": "20:00"}, "01-16 10:00"),
    ],
)
def test_a_deadline_for_several_seats_suits_them_all_if_it_can(t, bens, expected):
    t.ann.do("quiet_hours", zone="UTC", start="20:00", end="08:00"), t.ben.do("quiet_hours", **bens)
    ask(t, "01-15 21:00", t.ann, t.ben)
    assert due(t) == expected


def test_changing_ones_hours_moves_a_deadline_later_but_not_for_ever_and_never_back(t):
    ask(t, "01-15 08:00")
    t.ann.do("quiet_hours", zone="UTC", start="11:00", end="23:00")
    assert due(t) == "01-16 01:00"
    at(t, "01-16 00:00")
    t.ann.do("quiet_hours", start="00:30", end="07:30")
    assert due(t) == "01-16 01:00"
    t.ann.do("quiet_hours", start="", end="")
    assert due(t) == "01-16 01:00"


def test_after_a_pause_a_deadline_has_the_time_that_was_left_and_is_then_moved(t):
    t.ann.do("quiet_hours", **PARIS)
    ask(t, "01-15 20:00")
    at(t, "01-16 08:00"), t.gm.do("pause"), at(t, "01-17 12:00"), t.gm.do("pause")
    assert due(t) == "01-17 13:00"
    t.gm.do("pause"), at(t, "01-18 20:30"), t.gm.do("pause")
    assert due(t) == "01-19 09:00"


def test_live_play_ignores_both(t):
    t.ann.do("quiet_hours", **PARIS), t.ann.do("push_subscribe", **Device().args)
    t.gm.do("days_off", days=["saturday"], zone="UTC"), t.gm.do("pace", kind="live")
    ask(t, "01-16 02:00")
    assert due(t) == "01-16 02:05"
    assert len(at(t, "01-16 02:01")) == 1


def test_a_notification_is_held_until_the_quiet_hours_end_or_are_turned_off(t):
    for player in t.players:
        player.do("quiet_hours", **PARIS), player.do("push_subscribe", **Device().args)
    ask(t, "01-15 23:00", t.ann, t.ben)
    assert at(t, "01-15 23:01") == []
    t.ben.do("quiet_hours", start="", end="")
    assert [one.notification.seat for one in at(t, "01-15 23:02")] == [t.ben.id]
    assert at(t, "01-16 06:59") == []
    assert [one.notification.seat for one in at(t, "01-16 07:00")] == [t.ann.id]


def test_discord_names_each_player_when_their_own_quiet_hours_allow(t):
    t.gm.do("webhook", address=WEBHOOK), t.ann.do("quiet_hours", **PARIS), t.gm.do("pace", kind="days", length=3)
    ask(t, "01-15 23:00", t.ann)
    assert at(t, "01-15 23:01") == []
    t.gm.do("post", text="And you?", awaits=[t.ben.id])
    sent = [at(t, moment) for moment in ("01-15 23:02", "01-15 23:04", "01-16 07:00")]
    assert [[one.text.split("\n")[1] for one in some] for some in sent] == [
        ["Waiting on Ben."],
        [],
        ["Waiting on Ann."],
    ]


def test_a_confirmation_email_is_not_held(t):
    t.tables.server.can_email = True
    t.ann.do("quiet_hours", **PARIS), at(t, "01-15 23:00"), t.ann.do("notices", email="ann@table.test")
    assert [one.address for one in at(t, "01-15 23:01")] == ["ann@table.test"]


def test_a_browsers_zone_brings_the_default_hours_without_an_entry_but_only_with_deadlines(t):
    seq = t.stored().seq
    t.tables.browsers.note_zone(t.id, t.ann.token, "Asia/Katmandu")
    assert t.stored().seq == seq
    ask(t, "01-15 12:15")
    assert due(t) == "01-16 04:15"
    t.gm.do("pace", kind="none")
    assert t.ann.overview().quiet_hours.start == ""


def test_a_browser_never_overrides_a_chosen_zone(t):
    t.ann.do("quiet_hours", **PARIS)
    t.tables.browsers.note_zone(t.id, t.ann.token, "Asia/Tokyo")
    assert t.ann.overview().quiet_hours.zone == "Europe/Paris"
    t.ann.do("quiet_hours", zone="")
    assert t.ann.overview().quiet_hours.zone == "Asia/Tokyo"
    with pytest.raises(Refusal, match="no time zone"):
        t.tables.browsers.note_zone(t.id, t.ann.token, "Etc/Unknown")


@pytest.mark.parametrize(
    ("action", "args", "field", "cause"),
    [
        ("quiet_hours", PARIS | {"end": "10:01"}, "end", "at most 12 hours"),
        ("quiet_hours", PARIS | {"start": "10pm"}, "start", "is not a time"),
        ("quiet_hours", PARIS | {"end": "24:00"}, "end", "is not a time"),
        ("quiet_hours", PARIS | {"end": "22:00"}, "end", "two different times"),
        ("quiet_hours", PARIS | {"start": ""}, "start", "two different times"),
        ("quiet_hours", PARIS | {"zone": "Europe/Pariss"}, "zone", "Europe/Paris”?"),
        ("quiet_hours", PARIS | {"zone": "Europe"}, "zone", "not one of the choices"),
        ("quiet_hours", {}, "zone", "has not given its time zone"),
        ("days_off", {"days": ["sunday"]}, "zone", "choose one"),
        (
            "days_off",
            {"days": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]},
            "days",
            "at most 6",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(t, action, args, field, cause):
    refusal = t.gm.refused(action, **args)
    assert refusal.field == field
    assert cause in refusal.message


def test_they_travel_in_an_export_and_other_players_are_not_shown_them(t):
    t.ann.do("quiet_hours", **PARIS), t.gm.do("days_off", days=["sunday"], zone="UTC")
    t.move_house()
    view = t.ann.overview()
    assert (view.quiet_hours.zone, view.quiet_hours.end, view.days_off.days) == ("Europe/Paris", "08:00", ["sunday"])
    assert "Paris" not in str([t.ben.view(), t.ben.log()])


def test_others_are_given_the_same_reason_for_quiet_hours_as_for_a_day_off(t):
    t.ann.do("quiet_hours", **PARIS), t.gm.do("days_off", days=["sunday"], zone="UTC")
    reasons = []
    for moment in ("01-15 09:00", "01-15 20:00", "01-17 09:00"):
        ask(t, moment)
        reasons += [one.why_moved for one in t.ben.reader().waiting()]
        t.ann.do("post", text="Yes.")
    assert reasons == ["", *["moved for quiet hours or a day off"] * 2]
