"""The actions that set where notifications go: the table's Discord webhook, and each seat's own addresses."""

import re
from urllib.parse import parse_qsl

from tableside.engine.actions import action
from tableside.tables.commands.command import TableForm
from tableside.tables.devices.removal import note_entered
from tableside.tables.discord.actions import remove_webhook
from tableside.tables.errors import NotFound
from tableside.tables.notifications import digests, outbox, subscriptions
from tableside.tables.notifications.types import NO_DEVICE, Contact
from tableside.tables.notifications.wording import is_discord_id
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.tokens import matches_secret, new_token

CONFIRMATIONS_A_DAY = 3

_WEBHOOK = re.compile(
    r"https://(?:(?:canary|ptb)\.)?discord(?:app)?\.com/api(?:/v[0-9]{1,2})?/webhooks/"
    r"(?P<id>[0-9]{15,22})/(?P<token>[A-Za-z0-9_-]{40,120})/?(?:\?(?P<query>[^#\s]*))?"
)
_ATOM = "[A-Za-z0-9!#$%&'*+/^_`{|}~-]+"
_EMAIL = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+")


def _read_discord_id(form: TableForm, name: str, label: str, default: str, help: str) -> str:
    """Ask for an optional Discord ID, and return it. Anything that is not an ID is a problem."""
    id = form.text(name, label, default, required=False, help=help)
    if id and not is_discord_id(id):
        form.problem(name, f"{label}: that is not a Discord ID. An ID is a number of 17 to 19 digits. {help}")
    return id


@action("Discord notifications", who="gm", minor=True)
def webhook(form: TableForm) -> None:
    """Post in a Discord channel when the table is waiting on someone. These messages contain no story text."""
    # An empty address removes the webhook. Saving clears Discord's queue and failures, and queues the current waits
    # again.
    private = form.meta.private
    if private.channel:
        form.refuse(f"The bot already posts in #{private.channel.name}. To use a webhook, unlink that channel first.")
    help = "In Discord, open the channel’s settings, then Integrations, Webhooks, Copy Webhook URL. Empty turns it off."
    address = form.text("address", "Webhook address", required=False, most=300, help=help)
    found = _WEBHOOK.fullmatch(address)
    if address and not (found and is_discord_id(found["id"])):
        form.problem("address", "That is not a Discord webhook. It starts with https://discord.com/api/webhooks/.")
    query = dict(parse_qsl(found["query"] or "")) if found else {}
    if "thread_id" in query and not is_discord_id(query["thread_id"]):
        form.problem("address", "The thread_id in that address is not a Discord ID, which has 17 to 19 digits.")
    thread = _read_discord_id(
        form, "thread", "Thread ID", "", "Only for a forum channel. In Discord, choose Copy Thread ID."
    )
    command = form.save()
    if not found:
        remove_webhook(form.table)
    else:
        # Rebuilt from its parts, so that nothing typed here can choose the host.
        private.webhook = f"https://discord.com/api/v10/webhooks/{found['id']}/{found['token']}?wait=true"
        if thread := thread or query.get("thread_id", ""):
            private.webhook += f"&thread_id={thread}"
    note_entered(form.table, form.seat.id, command.token_hash, "webhook")
    outbox.reset_recipient(form.table, "")
    command.say(f"Discord notifications are {'on' if found else 'off'}.")


@action("My notifications", minor=True)
def notices(form: TableForm) -> None:
    """Get a notification when the table is waiting on you, when a deadline is near, and when you are mentioned."""
    # This saves the sender's Discord ID, email address and choice of digest. An unconfirmed address is sent a
    # confirmation, and gets nothing else until it is confirmed.
    if form.seat.no_device:
        form.refuse(NO_DEVICE)
    contacts = form.meta.private.contacts
    contact = contacts.get(form.seat.id, Contact())
    help = "In Discord, turn on Developer Mode, open your profile, and choose Copy User ID."
    discord = _read_discord_id(form, "discord", "Your Discord user ID", contact.discord, help)
    pings_in_private = bool(discord) and form.flag(
        "private_pings",
        "Ping me in the Discord channel for private scenes too",
        contact.pings_in_private,
        help="The ping only says that the table is waiting on you, but everyone in the channel can see it.",
    )
    email = (
        form.text("email", "Email address", contact.email, required=False, most=254)
        if form.table.server.can_email
        else ""
    )
    if not form.table.server.can_email:
        form.note("Email is not available, because the host has not set it up.")
    if email and not _EMAIL.fullmatch(email):
        form.problem("email", "That is not an email address. Write it as name@example.org.")
    digest = form.choose("digest", "Summary of unread posts", digests.CHOICES, contact.digest)
    has_push = bool(subscriptions.ids_for(form.meta, form.seat.id))
    if digest != "none" and not (discord or email or has_push):
        form.warn("To get the summary, turn on push notifications, or enter a Discord ID or an email address.")
    label = "Send me a push notification when a reply that I asked for comes, or its time runs out"
    hears_of_replies = form.flag("replies", label, contact.hears_of_replies) if has_push else contact.hears_of_replies
    is_new = bool(email) and not (email == contact.email and contact.confirmed)
    asked = [at for at in contact.asked if at > form.table.now - 86_400]
    if is_new and len(asked) >= CONFIRMATIONS_A_DAY:
        form.problem("email", f"You can get {CONFIRMATIONS_A_DAY} confirmation emails a day. Try tomorrow.", "Limits")
    command = form.save()
    command.say_to_sender("Your notification settings are saved.")
    if discord != contact.discord:
        note_entered(form.table, form.seat.id, command.token_hash, "discord")
    if form.table.server.can_email and email != contact.email:
        note_entered(form.table, form.seat.id, command.token_hash, "email")
    contact.discord, contact.pings_in_private, contact.hears_of_replies = discord, pings_in_private, hears_of_replies
    if digest != contact.digest:
        contact.digest, contact.digest_due, contact.heard = digest, None, form.table.seq
    if email or contact != Contact():
        contacts[form.seat.id] = contact
    # They have now seen the failure. If the problem remains, the next attempt reports it again.
    form.meta.private.failures.pop(form.seat.id, None)
    if form.table.server.can_email and (is_new or not email):
        contact.code = contact.code if email == contact.email else new_token()
        contact.email, contact.confirmed = email, False
        outbox.reset_recipient(form.table, form.seat.id)
    if is_new:
        contact.asked = [*asked, form.table.now]
        outbox.notification_for(form.table, "confirmation", form.seat.id)


def seat_with_code(table: TableDraft, code: str, wanted: bool) -> str | None:
    """Return the id of the seat whose email address was sent `code`.

    `wanted` is true to confirm the address, and false to unsubscribe, for which the contact's `stop_key` also works. If
    no seat matches, confirming raises `NotFound` and unsubscribing returns None.
    """
    for seat, contact in table.meta.private.contacts.items():
        if contact.email and (
            matches_secret(code, contact.code) or (not wanted and matches_secret(code, contact.stop_key))
        ):
            return seat
    if wanted:
        raise NotFound("That link has expired. To get a new one, save your address again in Settings.")
    return None


def answer_email(table: TableDraft, code: str, wanted: bool) -> None:
    """Confirm the address that was sent `code` if emails are `wanted`, or else remove it.

    Either resets the seat's queued emails, and repeating either is harmless. With an unknown code, confirming raises
    `NotFound` and removing does nothing.
    """
    if seat := seat_with_code(table, code, wanted):
        contact = table.meta.private.contacts[seat]
        if not (wanted and contact.confirmed):
            contact.email, contact.confirmed = contact.email if wanted else "", wanted
            outbox.reset_recipient(table, seat)
