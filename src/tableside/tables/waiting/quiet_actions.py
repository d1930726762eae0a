"""Setting a seat's time zone and quiet hours, and the table's days off."""

from datetime import datetime

from tableside.engine.actions import action
from tableside.engine.errors import Refusal
from tableside.engine.text import listed, quoted
from tableside.tables.commands.command import TableForm
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.types import Member, QuietHours
from tableside.tables.waiting.quiet_times import DEFAULT_HOURS, WEEKDAYS, clock_time, zone_names
from tableside.tables.waiting.types import MAX_DAYS_OFF, DaysOff


def _label(zone: str) -> str:
    """Return a time zone's name with spaces for its underscores, such as "America/New York"."""
    return zone.replace("_", " ")


def _zones(first: str) -> list[str]:
    """Return every time zone's name, starting with `first`, so that it is not lost in the long list."""
    return sorted(zone_names(), key=first.__ne__)


def _fold_zone(form: TableForm, zone: str) -> None:
    """Fold the latest field, which is the list of time zones, under the name of the zone that is in force."""
    if zone:
        form.fields[-1].section, form.fields[-1].folded = f"Time zone: {_label(zone)}", True


def _own_seat(form: TableForm) -> Member:
    """Return the sender's `Member`. The sender must have a seat, so not be a spectator."""
    member = form.meta.member(form.seat.id)
    assert member is not None
    return member


def _note_live_play(form: TableForm) -> None:
    """If the table is set to live play, add a note that quiet hours and days off do not apply."""
    if form.meta.pace.kind == "live":
        form.note("This table is set to live play, which ignores quiet hours and days off.")


def _read_time(form: TableForm, name: str, label: str, default: int | None, help: str) -> int | None:
    """Ask for a time of day, and return its minutes after midnight, or None if it is left empty.

    If it is not a time on the 24-hour clock, add a problem and return `default`.
    """
    typed = form.text(name, label, "" if default is None else clock_time(default), required=False, help=help)
    try:
        read = datetime.strptime(typed, "%H:%M") if typed else None
    except ValueError:
        form.problem(name, f"{label}: {quoted(typed)} is not a time. Use the 24-hour clock, such as 22:00 or 07:30.")
        return default
    return read.hour * 60 + read.minute if read else None


def _read_hours(form: TableForm, now: QuietHours) -> QuietHours:
    """Ask when quiet hours start and end, and return them. `now` is the default.

    They are empty if both fields are, or if the form already has a problem. Only one time, two equal times, or hours
    that are too long add a problem, and return `now`.
    """
    had_some = bool(now.minutes)
    start = _read_time(form, "start", "From", now.start if had_some else None, "For example: 22:00")
    end = _read_time(form, "end", "Until", now.end if had_some else None, "Leave both empty to have no quiet hours.")
    if form.problems or (start is None and end is None):
        return QuietHours()
    if start is None or end is None or start == end:
        form.problem("start" if start is None else "end", "Give two different times, or leave both empty.")
        return now
    try:
        return QuietHours(start, end)
    except ValueError as error:
        form.problem("end", str(error), "Limits")
        return now


@action("My quiet hours", icon="moon", minor=True, keywords="time zone night sleep do not disturb")
def quiet_hours(form: TableForm) -> None:
    """Your notifications wait until these hours are over. A deadline that would fall in them moves to two hours after
    they end. Changing them never brings a deadline forward.
    """
    member = _own_seat(form)
    hours = _read_hours(form, member.quiet_hours or DEFAULT_HOURS)
    device = f"Follow my device ({_label(member.device_zone)})" if member.device_zone else "Follow my device"
    zone = form.maybe(
        "zone", "Time zone", _zones(member.zone), nothing=device, default=member.chosen_zone, called=_label
    )
    _fold_zone(form, zone or member.device_zone)
    if hours.minutes and not (zone or member.device_zone):
        form.problem("zone", "Your device has not given its time zone. Choose one, such as Europe/Paris.")
    _note_live_play(form)
    form.save().say_to_sender("Your quiet hours are saved.")
    member.quiet_hours, member.chosen_zone = hours, zone or ""


@action("Set days off", who="gm", icon="calendar-off", minor=True, keywords="weekend rest deadlines")
def days_off(form: TableForm) -> None:
    """People can still play on these days, but get no notifications. A deadline that would fall on one moves to 02:00
    after the last day off, or later if the player has quiet hours.
    """
    now = form.meta.pace.days_off
    was = [WEEKDAYS[day] for day in now.days]
    days = sorted(
        map(WEEKDAYS.index, form.picks("days", "Days off", WEEKDAYS, most=MAX_DAYS_OFF, default=was, called=str.title))
    )
    if days:
        likely = now.zone or _own_seat(form).zone
        zone = form.pick(
            "zone", "Time zone", _zones(likely), default=likely, guess=likely in zone_names(), called=_label
        )
        _fold_zone(form, zone)
    else:
        zone = ""
        form.ignore_args("zone")
    _note_live_play(form)
    names = listed(WEEKDAYS[day].title() for day in days)
    form.save().say(f"Days off, in {_label(zone)} time: {names}." if days else "The table has no days off.")
    form.meta.pace.days_off = DaysOff(tuple(days), zone)


def note_device_zone(table: TableDraft, token: str, zone: str) -> None:
    """Record a browser's time zone on the seat that its token opens. A zone that the seat has chosen still wins.

    It does nothing for a spectator. Raises `Refusal` for an unknown zone or an invalid token.
    """
    if zone not in zone_names():
        raise Refusal(f"There is no time zone {quoted(zone)}. Choose yours under “My quiet hours” in Settings.", "zone")
    if member := table.meta.member(table.snapshot.seat_id_for(token)):
        member.device_zone = zone
