"""The email channels: writing and sending an email, and telling a bad address from a fault in the host's setup."""

import logging
import re
import smtplib
import ssl
from base64 import b64encode
from contextlib import closing
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

import httpx
from msgspec.structs import replace

from tableside.engine.text import tidy_line
from tableside.tables.notifications.channel import Channel, Connections, Delivery, Message
from tableside.tables.notifications.types import ChannelName, Contact, Notification
from tableside.tables.notifications.wording import email_text
from tableside.tables.persistence.draft import TableDraft

SMTP_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}

# The enhanced status codes (RFC 3463 and RFC 7505) that blame the recipient's address: no such mailbox, no such domain,
# bad syntax, moved away, and a domain that takes no mail. A bare 550 does not: it also means that we may not relay.
_NO_SUCH_ADDRESS = ("5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10")
_ENHANCED_CODE = re.compile(rb"[245]\.[0-9]{1,3}\.[0-9]{1,3}\b")
# Folding would turn a long link into encoded words, which no mail client follows.
_POLICY = policy.SMTP.clone(refold_source="none", cte_type="7bit")

_log = logging.getLogger("tableside")


class _NotOffered(smtplib.SMTPException):
    """The mail server lacks STARTTLS or authentication, which the host's SMTP URL requires."""


class Email(Channel):
    """Emails a seat at its confirmed address."""

    name: ChannelName = "email"
    service = "Email"

    def recipients(self, table: TableDraft, seat: str, is_public: bool) -> list[tuple[str, str]]:
        """Return the seat as the one recipient if its address is confirmed. Private items are emailed too."""
        return [(seat, "")] if _contact(table, seat).confirmed else []

    def address(self, table: TableDraft, notification: Notification) -> str:
        """Return the seat's email address, or "" unless it is confirmed."""
        contact = _contact(table, notification.seat)
        return contact.email if contact.confirmed else ""

    def compose(self, table: TableDraft, blank: Message) -> Message | None:
        """Return the email with its subject, text and links for unsubscribing, or None if no item still applies."""
        subject, text = email_text(table, blank.notification.items, blank.table_link)
        answer_link, unsubscribe = _links(table, blank)
        body = f"{text}\nTo stop these emails: {answer_link}\n"
        return replace(blank, subject=subject, text=body, unsubscribe=unsubscribe) if text else None

    def deliver(self, message: Message, connections: Connections) -> Delivery:
        """Send the email, blocking until it is done. It fails for good only if the server does not know the address."""
        return _send(message, urlsplit(connections.smtp), connections.mail_from, connections.timeout)

    def remove_address(self, table: TableDraft, notification: Notification) -> None:
        """Forget the seat's email address, and that it was confirmed."""
        contact = _contact(table, notification.seat)
        contact.email, contact.confirmed = "", False


class Confirmation(Email):
    """Asks the owner of an unconfirmed address whether they want emails. It carries no items."""

    name = "confirmation"
    kinds = ()
    delay = 0
    # This many tries take about three days.
    max_tries = 80

    def address(self, table: TableDraft, notification: Notification) -> str:
        """Return the seat's email address only while it is unconfirmed, and otherwise ""."""
        contact = _contact(table, notification.seat)
        return "" if contact.confirmed else contact.email

    def compose(self, table: TableDraft, blank: Message) -> Message | None:
        """Return the email that asks for confirmation. Its wording is fixed, and it is never None."""
        # Anyone can ask for this to be sent anywhere, so it carries none of their words.
        answer_link, unsubscribe = _links(table, blank)
        text = (
            "Someone asked Tableside to send a game’s notifications to this address. If it was you, confirm here:\n\n"
            f"{answer_link}\n\nIf it was not you, ignore this email. You will get no notifications.\n"
        )
        return replace(blank, subject="Confirm your address for Tableside", text=text, unsubscribe=unsubscribe)


def _contact(table: TableDraft, seat: str) -> Contact:
    """Return a seat's notification settings, or blank ones that are not stored if it has none."""
    return table.meta.private.contacts.get(seat, Contact())


def _links(table: TableDraft, message: Message) -> tuple[str, str]:
    """Return the link where an email's reader can confirm or stop emails, and the one for an unsubscribe button."""
    contact, link = _contact(table, message.notification.seat), message.table_link
    return f"{link}/email#{contact.code}", f"{link}/unsubscribe?key={contact.stop_key}"


def _send(message: Message, smtp: SplitResult, mail_from: str, timeout: float) -> Delivery:
    """Email a message, and return the result. It fails for good only if the server says that the address is unknown.

    The reason for a failure is shown at the table, so it has the server's codes but not its text, which names addresses
    and machines. The text goes to the host's log.
    """
    if not smtp.hostname:
        return Delivery("later", "This server is no longer set up to send email.")
    domain = parseaddr(mail_from)[1].partition("@")[2]
    email = _as_email(message, mail_from, domain)
    port = smtp.port or SMTP_PORTS[smtp.scheme]
    # Port 465 speaks TLS from its first byte (RFC 8314), so STARTTLS there could only hang.
    scheme = "smtps" if smtp.scheme == "smtp" and port == SMTP_PORTS["smtps"] else smtp.scheme
    try:
        # No QUIT: a server that hung on it would make a delivered message look lost.
        with closing(_connect(scheme, smtp.hostname, port, domain, timeout)) as server:
            server.ehlo_or_helo_if_needed()
            if scheme == "smtp":
                _start_tls(server)
            if smtp.username:
                _sign_in(server, unquote_to_bytes(smtp.username), unquote_to_bytes(smtp.password or ""))
            server.send_message(email)
    except OSError as error:
        delivery = _failure(error)
        _log.warning("An email from table %s was not sent. %s %r", message.table, delivery.reason, error)
        return delivery
    return Delivery("sent")


def _as_email(message: Message, mail_from: str, domain: str) -> EmailMessage:
    """Build the email for a message, with the headers that let a mail client unsubscribe."""
    email = EmailMessage(_POLICY)
    email["From"], email["To"] = mail_from, message.address
    email.set_raw("Subject", _as_header(message.subject))
    email["Date"] = formatdate(usegmt=True)
    email["Message-ID"] = make_msgid(domain=domain)
    email["Auto-Submitted"] = "auto-generated"
    unsubscribe = httpx.URL(message.unsubscribe)
    email.set_raw("List-Unsubscribe", f"<{unsubscribe}>")
    # RFC 8058 allows one click only over HTTPS. Otherwise a mail client opens the link, and its page asks.
    if unsubscribe.scheme == "https":
        email["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    email.set_content(message.text)
    return email


def _as_header(text: str) -> str:
    """Encode text as a raw header value. Normal assignment would decode anything that looks like an encoded word."""
    line = tidy_line(text)
    is_plain = line.isascii() and line.isprintable() and "=?" not in line
    return line if is_plain else Header(line, "utf-8", header_name="Subject").encode(maxlinelen=76)


def _connect(scheme: str, host: str, port: int, domain: str, timeout: float) -> smtplib.SMTP:
    """Connect to the mail server, over TLS if `scheme` is "smtps". `domain` is the name that we greet it with."""
    if scheme == "smtps":
        return smtplib.SMTP_SSL(host, port, domain, timeout=timeout, context=ssl.create_default_context())
    return smtplib.SMTP(host, port, domain, timeout=timeout)


def _start_tls(server: smtplib.SMTP) -> None:
    """Switch the connection to TLS. Raises `_NotOffered` if the server cannot, so that nothing is sent unencrypted."""
    if not server.has_extn("starttls"):
        raise _NotOffered("The mail server does not offer STARTTLS, so nothing was sent to it.")
    server.starttls(context=ssl.create_default_context())
    server.ehlo_or_helo_if_needed()


def _sign_in(server: smtplib.SMTP, user: bytes, password: bytes) -> None:
    """Sign in to the mail server, with a name and password that need not be ASCII."""
    if not server.has_extn("auth"):
        raise _NotOffered("The mail server does not support signing in.")
    if (user + password).isascii():
        server.login(user.decode(), password.decode())
        return
    # smtplib signs in only with ASCII, though PLAIN is defined for UTF-8 (RFC 4616).
    code, words = server.docmd("AUTH", "PLAIN " + b64encode(b"\0%b\0%b" % (user, password)).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, words)


def _failure(error: OSError) -> Delivery:
    """Turn an SMTP or network error into a `Delivery`, with a reason that is safe to show at the table."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            ((code, words),) = error.recipients.values()
            if code >= 500 and _enhanced_code(words) in _NO_SUCH_ADDRESS:
                return Delivery(
                    "never", f"The mail server does not know that address ({code} {_enhanced_code(words)})."
                )
            reason = _describe_refusal("would not take mail for this address", code, words)
        case smtplib.SMTPResponseException():
            refused: dict[type, str] = {
                smtplib.SMTPAuthenticationError: "refused the host's name or password",
                smtplib.SMTPSenderRefused: "refused the host's sender address",
                smtplib.SMTPDataError: "refused the message",
            }
            reason = _describe_refusal(
                refused.get(type(error), "refused the connection"), error.smtp_code, error.smtp_error
            )
        case _NotOffered():
            reason = str(error)
        case ssl.SSLCertVerificationError():
            reason = "The mail server's certificate could not be verified."
        case ssl.SSLError():
            reason = "The mail server could not set up TLS. The host should check the port, and whether it needs smtps."
        case smtplib.SMTPException() if not isinstance(error, smtplib.SMTPServerDisconnected):
            reason = "The mail server uses a way of signing in or sending that Tableside does not support."
        case _:
            reason = "The mail server could not be reached, or did not answer."
    return Delivery("later", reason)


def _describe_refusal(what: str, code: int, words: bytes | str) -> str:
    """Return a sentence such as "The mail server refused the message (550 5.7.1).", where `what` is the verb phrase.

    Only the enhanced status code is taken from `words`, which is the server's reply.
    """
    # Code 530 can answer any command, and always means that TLS or authentication is needed first.
    if code == 530:
        what = "wants the host to use TLS or to sign in first"
    return f"The mail server {what} ({f'{code} {_enhanced_code(words)}'.strip()})."


def _enhanced_code(words: bytes | str) -> str:
    """Return the enhanced status code at the start of a server's reply, such as "5.1.1", or ""."""
    found = _ENHANCED_CODE.match(words.encode() if isinstance(words, str) else words)
    return found[0].decode() if found else ""
