"""How the host has set the server up."""

import ipaddress
import re
from email.utils import parseaddr
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from tableside.engine.errors import Refusal
from tableside.tables import DEFAULT_QUOTA, MEGABYTE, PUSH_HOST_PATTERN, SMTP_PORTS, default_database

_MAILBOX = re.compile("[!-~]+@[!-~]+")


class Settings(Struct, kw_only=True):
    """The flags of `tableside serve`."""

    db: str
    open: bool = False
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    share: str = ""
    public_url: str = ""
    trusted_proxies: str = ""
    password: str = ""
    allow_anyone: bool = False
    smtp: str = ""
    mail_from: str = ""
    push_hosts: str = ""
    discord_token: str = ""
    commands_per_second: int = 20
    tables_per_hour: int = 30
    picture_quota: int = DEFAULT_QUOTA // MEGABYTE
    no_rate_limit: bool = False

    def check(self) -> None:
        """Tidy the public address, and raise `Refusal` for any setting that cannot work."""
        self.public_url = self.public_url.rstrip("/")
        if self.public_url and not _is_address(self.public_url, ("http", "https")):
            raise Refusal("--public-url is a scheme and a host with no path, such as https://table.example.org.")
        if self.smtp and not _is_address(self.smtp, tuple(SMTP_PORTS)):
            raise Refusal(
                "--smtp is an address such as smtp://user:password@host:587, smtps://… or smtp+plain://…. "
                "In a password, write / as %2F, ? as %3F, # as %23 and % as %25."
            )
        if self.smtp and "@" not in self.mail_from:
            raise Refusal("--smtp needs --mail-from, the address that emails are sent from.")
        if self.smtp and not (self.mail_from.isprintable() and _MAILBOX.fullmatch(parseaddr(self.mail_from)[1])):
            raise Refusal("--mail-from is one address in ASCII, as table@example.org or “Name <table@example.org>”.")
        for host in self.extra_push_hosts:
            if not PUSH_HOST_PATTERN.fullmatch(host):
                raise Refusal(f"--push-hosts: “{host}” is not a host name, such as push.example.org or *.example.org.")
        if self.share and self.why_sharing_is_fixed:
            raise Refusal(f"--share cannot be used. {self.why_sharing_is_fixed}")
        for proxy in self.proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise Refusal(f"--trusted-proxies: “{proxy}” is not an IP address or network.") from None

    def file(self, name: str) -> Path:
        """Return the path of one of the server's own files: beside a SQLite file, or else in the user's data folder."""
        database = self.db.removeprefix("sqlite:///")
        if "://" in database or database == ":memory:":
            return default_database().with_name(name)
        return Path(f"{database}.{name}").expanduser()

    @property
    def proxies(self) -> list[str]:
        """Return the trusted proxies as a list."""
        return [proxy.strip() for proxy in self.trusted_proxies.split(",") if proxy.strip()]

    @property
    def extra_push_hosts(self) -> tuple[str, ...]:
        """Return each name in `push_hosts`, in lower case."""
        return tuple(host.strip().lower() for host in self.push_hosts.split(",") if host.strip())

    @property
    def is_reachable(self) -> bool:
        """Whether these settings let other computers reach the server."""
        return not is_loopback(self.host) or bool(self.public_url or self.proxies or self.share)

    @property
    def why_sharing_is_fixed(self) -> str:
        """Return why this server cannot open itself to more people while it runs, or "" if it can."""
        if self.public_url:
            return f"Tableside was started with --public-url, so its address is always {self.public_url}."
        if self.workers > 1:
            return "Tableside was started with more than one worker. Start it without --workers to share it this way."
        return ""


def _is_address(url: str, schemes: tuple[str, ...]) -> bool:
    """Whether a URL has one of these schemes and a host, with no path, query or fragment."""
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and not any(parts[2:])
    except ValueError:
        return False


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this computer."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
