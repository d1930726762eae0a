"""Sending a notification through Discord or email."""

from urllib.parse import urlsplit

import httpx

from tableside.tables.notifications import discord, mail
from tableside.tables.notifications.outbox import Delivery, Message

TIMEOUT = 20.0


class Sender:
    """Sends notifications. `smtp` is a URL such as smtp://user:password@host:587. Tests pass a fake `transport`."""

    def __init__(
        self,
        smtp: str = "",
        mail_from: str = "",
        transport: httpx.BaseTransport | None = None,
        timeout: float = TIMEOUT,
    ) -> None:
        self.smtp = urlsplit(smtp)
        self.mail_from = mail_from
        self.transport = transport
        self.timeout = timeout

    def deliver(self, message: Message) -> Delivery:
        """Send a message and return the result. This blocks. A service's failure is returned, not raised."""
        if message.notification.channel == "discord":
            return discord.deliver(message, self.transport, self.timeout)
        return mail.deliver(message, self.smtp, self.mail_from, self.timeout)
