"""Notices on their way out. They are stored with the command that causes them, and sent later."""

from typing import Literal

from msgspec import Struct

from tableside.tables.notices.types import Contact, Notice
from tableside.tables.notices.wording import Item, discord_text, email_text
from tableside.tables.persistence.draft import TableDraft

# Whatever else comes up within this many seconds goes in the same message.
GATHERING = 60
# A notice that has left is not tried again sooner than this, unless its sender reports back.
LEASE = 180
LONGEST_RETRY = 3600
NO_ROOM = 5
# About three days. Other notices end with their waits, but nothing else would end a confirmation.
CONFIRMATION_TRIES = 80


class Message(Struct, kw_only=True):
    """A notice, written out and addressed."""

    site: str
    table: str
    notice: Notice
    address: str
    subject: str
    text: str
    pings: list[str] = []
    # The link for a mail client's own button.
    unsubscribe: str = ""


class Delivery(Struct):
    """How a message fared: sent, to be tried again later, or never to succeed since its address is gone."""

    outcome: Literal["sent", "later", "never"]
    reason: str = ""
    retry_after: float | None = None


def add(table: TableDraft, kind: str, seats: list[str], key: str, is_public: bool) -> None:
    """Queue an item for each of these seats, on every channel that reaches it. Discord gets only what is public."""
    private = table.meta.private
    if table.meta.pace.kind == "live" or table.meta.archived:
        return
    for seat in seats:
        if private.webhook and is_public:
            notice_for(table, "discord", "", GATHERING).items.append((kind, seat, key))
        if seat in private.contacts and private.contacts[seat].confirmed:
            notice_for(table, "email", seat, GATHERING).items.append((kind, seat, key))


def start_afresh(table: TableDraft, recipient: str) -> None:
    """Drop a recipient's queued notices and failures, and queue all that waits now. No seat means Discord."""
    private = table.meta.private
    private.failures.pop(recipient, None)
    others = [notice for notice in private.outbox if notice.seat != recipient]
    private.outbox = []
    announce(table)
    private.outbox = others + [notice for notice in private.outbox if notice.seat == recipient]


def announce(table: TableDraft) -> None:
    """Queue news of every present wait, as when notices begin."""
    for key, wait in table.meta.waits.items():
        add(table, "new", wait.seats, key, wait.is_public)


def notice_for(
    table: TableDraft, channel: Literal["discord", "email", "confirmation"], seat: str, delay: float
) -> Notice:
    """The recipient's queued notice, made if need be. There is only ever one, so that nothing piles up."""
    outbox = table.meta.private.outbox
    for notice in outbox:
        if (notice.channel, notice.seat) == (channel, seat):
            notice.items = [item for item in notice.items if _may_stand(table, item)]
            return notice
    outbox.append(Notice(channel=channel, seat=seat, due=table.now + delay))
    return outbox[-1]


def _may_stand(table: TableDraft, item: Item) -> bool:
    kind, seat, key = item
    if kind == "mention":
        return any(str(one.seq) == key for one in table.meta.private.mentions.get(seat, ()))
    if kind == "posts":
        return table.meta.private.contacts.get(seat, Contact()).digest != "none"
    return key in table.meta.waits


def collect(table: TableDraft, site: str, room: dict[str, int]) -> list[Message]:
    """Write out the notices that are due, and lease them so that no other process sends them too."""
    outbox, messages = table.meta.private.outbox, []
    for notice in [notice for notice in outbox if notice.due <= table.now]:
        if room[notice.service] <= 0:
            notice.due = table.now + NO_ROOM
        elif message := _write(table, notice, site):
            room[notice.service] -= 1
            notice.due = table.now + LEASE
            messages.append(message)
        else:
            outbox.remove(notice)
    return messages


def report(table: TableDraft, message: Message, delivery: Delivery) -> None:
    """Record a delivery: drop what was sent, set a time to try again, or take off an address that is gone."""
    private, sent = table.meta.private, message.notice
    notice = next((one for one in private.outbox if (one.channel, one.seat) == (sent.channel, sent.seat)), None)
    if notice is None:
        return
    if _address(table, notice) != message.address:
        # The address changed while this was on its way, so the news is not about the present one.
        notice.due = table.now
        return
    if delivery.outcome == "sent":
        private.failures.pop(notice.seat, None)
        notice.items = [item for item in notice.items if item not in sent.items]
        notice.due, notice.tries = table.now + GATHERING, 0
        if not notice.items:
            private.outbox.remove(notice)
    elif delivery.outcome == "later":
        notice.tries += 1
        notice.due = table.now + (delivery.retry_after or min(LONGEST_RETRY, 30 * 2 ** min(notice.tries, 10)))
        private.failures[notice.seat] = f"{delivery.reason} It will be tried again."
        if notice.channel == "confirmation" and notice.tries >= CONFIRMATION_TRIES:
            private.outbox.remove(notice)
            private.failures[notice.seat] = f"{delivery.reason} No confirmation is sent until it is saved again."
    else:
        private.outbox.remove(notice)
        private.failures[notice.seat] = f"{delivery.reason} It was taken off: no more are sent until one is set again."
        if notice.channel == "discord":
            private.webhook = None
        else:
            private.contacts[notice.seat].email, private.contacts[notice.seat].confirmed = "", False


def _address(table: TableDraft, notice: Notice) -> str:
    private = table.meta.private
    if notice.channel == "discord":
        return private.webhook or ""
    contact = private.contacts.get(notice.seat, Contact())
    return contact.email if contact.confirmed == (notice.channel == "email") else ""


def _write(table: TableDraft, notice: Notice, site: str) -> Message | None:
    meta, link = table.meta, f"{site}/t/{table.id}"
    address = _address(table, notice)
    if not address or meta.archived:
        return None
    message = Message(site=site, table=table.id, notice=notice, address=address, subject="", text="")
    if notice.channel == "discord":
        message.text, message.pings = discord_text(table, notice.items, link)
        return message if message.text else None
    contact = meta.private.contacts[notice.seat]
    answer_link, message.unsubscribe = f"{link}/email#{contact.code}", f"{link}/unsubscribe?key={contact.stop_key}"
    if notice.channel == "confirmation":
        # Anyone can ask for this to be sent anywhere, so it carries none of their words.
        message.subject = "Confirm your address for Tableside"
        message.text = (
            "Someone asked for notices from a game table to come to this address. If it was you, confirm it here:\n\n"
            f"{answer_link}\n\nIf not, do nothing, and no notices will come.\n"
        )
        return message
    message.subject, text = email_text(table, notice.items, link)
    message.text = f"{text}\nTo stop these emails: {answer_link}\n"
    return message if text else None
