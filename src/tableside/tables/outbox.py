"""Notices on their way out. They are stored with the command that causes them, and sent later."""

from typing import Literal

from msgspec import Struct

from tableside.engine.wording import listed
from tableside.render.markup import DISCORD
from tableside.tables.desk import Contact, Letter
from tableside.tables.table import Table, moment
from tableside.tables.waiting import awaited

# Whatever else comes up within this many seconds goes in the same message.
GATHERING = 60
# A letter that has left is not tried again sooner than this, unless its sender reports back.
LEASE = 180
LONGEST_RETRY = 3600
NO_ROOM = 5


class Parcel(Struct, kw_only=True):
    """A letter, written out and addressed."""

    table: str
    letter: Letter
    address: str
    subject: str
    text: str
    pings: list[str] = []
    unsubscribe: str = ""


class Delivery(Struct):
    outcome: Literal["sent", "later", "never"]
    reason: str = ""
    retry_after: float | None = None


def add(table: Table, kind: str, seats: list[str], key: str) -> None:
    private = table.desk.private
    if table.desk.pace.kind == "live" or table.desk.archived:
        return
    for seat in seats:
        if private.webhook:
            letter_for(table, "discord", "", GATHERING).items.append((kind, seat, key))
        if seat in private.contacts and private.contacts[seat].confirmed:
            letter_for(table, "email", seat, GATHERING).items.append((kind, seat, key))


def start_afresh(table: Table, recipient: str) -> None:
    """For a new address (with no seat, Discord's): the old one's troubles are dropped, and it is caught up."""
    private = table.desk.private
    private.failures.pop(recipient, None)
    others = [letter for letter in private.outbox if letter.seat != recipient]
    private.outbox = []
    announce(table)
    private.outbox = others + [letter for letter in private.outbox if letter.seat == recipient]


def announce(table: Table) -> None:
    """Tell of all that is waiting, as when notices begin."""
    for key, wait in table.desk.waits.items():
        add(table, "new", wait.seats, key)


def letter_for(table: Table, channel: Literal["discord", "email", "confirmation"], seat: str, delay: float) -> Letter:
    """There is one letter a recipient at a time, so neither a burst nor an outage piles messages up."""
    outbox = table.desk.private.outbox
    for letter in outbox:
        if (letter.channel, letter.seat) == (channel, seat):
            letter.items = [item for item in letter.items if item[2] in table.desk.waits]
            return letter
    outbox.append(Letter(channel=channel, seat=seat, due=table.now + delay))
    return outbox[-1]


def collect(table: Table, site: str, room: dict[str, int]) -> list[Parcel]:
    """Write out the letters that are due, and lease them so that no other process sends them too."""
    outbox, parcels = table.desk.private.outbox, []
    for letter in [letter for letter in outbox if letter.due <= table.now]:
        if room[letter.service] <= 0:
            letter.due = table.now + NO_ROOM
        elif parcel := _write(table, letter, f"{site}/t/{table.id}"):
            room[letter.service] -= 1
            letter.due = table.now + LEASE
            parcels.append(parcel)
        else:
            outbox.remove(letter)
    return parcels


def report(table: Table, parcel: Parcel, delivery: Delivery) -> None:
    private, sent = table.desk.private, parcel.letter
    letter = next((one for one in private.outbox if (one.channel, one.seat) == (sent.channel, sent.seat)), None)
    if letter is None:
        return
    if _address(table, letter) != parcel.address:
        # The address changed while this was on its way, so the news is not about the present one.
        letter.due = table.now
        return
    if delivery.outcome == "sent":
        private.failures.pop(letter.seat, None)
        letter.items = [item for item in letter.items if item not in sent.items]
        letter.due, letter.tries = table.now + GATHERING, 0
        if not letter.items:
            private.outbox.remove(letter)
    elif delivery.outcome == "later":
        letter.tries += 1
        letter.due = table.now + (delivery.retry_after or min(LONGEST_RETRY, 30 * 2 ** min(letter.tries, 10)))
        private.failures[letter.seat] = f"{delivery.reason} It will be tried again."
    else:
        private.outbox.remove(letter)
        private.failures[letter.seat] = f"{delivery.reason} No more are sent until it is set up again."
        if letter.channel == "discord":
            private.webhook = None
        else:
            private.contacts[letter.seat].email, private.contacts[letter.seat].confirmed = "", False


def _address(table: Table, letter: Letter) -> str:
    private = table.desk.private
    if letter.channel == "discord":
        return private.webhook or ""
    contact = private.contacts.get(letter.seat, Contact())
    return contact.email if contact.confirmed == (letter.channel == "email") else ""


def _write(table: Table, letter: Letter, link: str) -> Parcel | None:
    desk = table.desk
    address = _address(table, letter)
    if not address or desk.archived:
        return None
    parcel = Parcel(table=table.id, letter=letter, address=address, subject="", text="")
    if letter.seat:
        parcel.unsubscribe = f"{link}/email#{desk.private.contacts[letter.seat].code}"
    if letter.channel == "confirmation":
        # Anyone can ask for this to be sent anywhere, so it carries none of their words.
        parcel.subject = "Confirm your address for Tableside"
        parcel.text = (
            "Someone asked for notices from a game table to come to this address. If it was you, confirm it here:\n\n"
            f"{parcel.unsubscribe}\n\nIf not, do nothing, and no notices will come.\n"
        )
        return parcel
    standing = {one.key: one for one in awaited(table)}
    items = [(kind, seat, key) for kind, seat, key in letter.items if key in standing and seat in standing[key].seats]
    if letter.channel == "discord":
        return _for_discord(table, parcel, [item for item in items if not standing[item[2]].secret], link)
    if not items:
        return None
    lines = []
    for key in dict.fromkeys(key for _, _, key in items):
        due = desk.waits[key].deadline
        lines.append(f"- {standing[key].title}" + (f" (by {moment(due):%a %d %b, %H:%M} UTC)" if due else ""))
    is_reminder = any(kind == "soon" for kind, _, _ in items)
    parcel.subject = f"{desk.name}: {'time is nearly up' if is_reminder else 'waiting on you'}"
    parcel.text = "\n".join([f"{desk.name} is waiting on you:\n", *lines, f"\n{link}\n"])
    parcel.text += f"\nTo stop these emails: {parcel.unsubscribe}\n"
    return parcel


def _for_discord(table: Table, parcel: Parcel, items: list[tuple[str, str, str]], link: str) -> Parcel | None:
    """A channel may have readers who are not at the table, so this says who is awaited, and never for what."""
    desk = table.desk
    names: dict[str, list[str]] = {"new": [], "soon": []}
    for seat, kind in {seat: kind for kind, seat, _ in items}.items():
        user = desk.private.contacts.get(seat, Contact()).discord
        parcel.pings += [user] * bool(user)
        names[kind].append(f"<@{user}>" if user else DISCORD.escape(desk.name_of(seat)[:20]))
    parts = [f"**{DISCORD.escape(desk.name)}**"]
    parts += [f"Waiting on {listed(names['new'])}."] * bool(names["new"])
    parts += [f"Time is nearly up for {listed(names['soon'])}."] * bool(names["soon"])
    parcel.text = "\n".join([*parts, f"<{link}>"])
    return parcel if items else None
