"""The Web Push protocol: which addresses are accepted, and how a message is encrypted, signed and sent.

It follows RFC 8030, with the encryption of RFC 8291 and the VAPID signature of RFC 8292. The cryptography is slow to
import, and most commands never need it, so each function imports its own.
"""

import logging
import re
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from functools import lru_cache

import httpx

from tableside.tables.notifications.channel import Connections, Delivery, retry_after
from tableside.tables.notifications.types import PushAddress

# The push services of Chrome, Firefox, Safari and Edge. A star stands for one or more labels.
KNOWN_HOSTS = ("fcm.googleapis.com", "updates.push.services.mozilla.com", "*.push.apple.com", "*.notify.windows.com")
HOST_PATTERN = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)+")
# Seconds for which a service keeps a message for a device that is offline. Edge's refuses 0.
TIME_TO_LIVE = 7 * 86_400
# Seconds for which a signature is reused, as Apple asks. It is valid for twice as long, and Apple allows one day.
SIGNATURE_PERIOD = 6 * 3600

# Printable ASCII, but without a fragment, or a backslash, which parsers disagree about.
_ENDPOINT = re.compile(r"https://[!\"$-\[\]-~]+")
_PUBLIC_NAME = re.compile(r"[a-z0-9.-]+\.(?!local$|localhost$)[a-z][a-z0-9-]+")
# The contact of a server that has no public name. Apple refuses one at localhost.
_NO_CONTACT = "mailto:nobody@example.com"

_log = logging.getLogger("tableside")


def host_of(endpoint: str) -> str:
    """Return an endpoint's host name, or "" unless it is an https URL on port 443 with no user name.

    It is parsed by the same library that sends to it, so the two cannot disagree about the host.
    """
    try:
        url = httpx.URL(endpoint if _ENDPOINT.fullmatch(endpoint) else "")
    except (httpx.InvalidURL, ValueError):
        return ""
    host = url.raw_host.decode()
    is_plain = url.port in (None, 443) and not url.userinfo and "*" not in host
    return host if is_plain and HOST_PATTERN.fullmatch(host) else ""


def is_allowed(endpoint: str, extra_hosts: Iterable[str]) -> bool:
    """Whether an endpoint is at a known push service, or at one of the hosts that the server's owner has added."""
    host = host_of(endpoint)
    return any(host.endswith(one[1:]) if one[0] == "*" else host == one for one in (*KNOWN_HOSTS, *extra_hosts))


def is_public_key(text: str) -> bool:
    """Whether text is an uncompressed point on the curve P-256, in base64url."""
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decoded(text))
    except ValueError:
        return False
    return len(_decoded(text)) == 65


def is_auth_secret(text: str) -> bool:
    """Whether text is 16 bytes in base64url."""
    try:
        return len(_decoded(text)) == 16
    except ValueError:
        return False


def _decoded(text: str) -> bytes:
    """Decode base64url, which browsers write without padding. Raises `ValueError`."""
    return urlsafe_b64decode(text + "==")


def new_server_key() -> str:
    """Return a new private VAPID key, as PEM."""
    from py_vapid import Vapid

    vapid = Vapid()
    vapid.generate_keys()
    return str(vapid.private_pem().decode())


@lru_cache(maxsize=4)
def public_half(server_key: str) -> str:
    """Return the public half of a VAPID key in base64url, which a browser needs in order to subscribe."""
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    point = Vapid.from_pem(server_key.encode()).public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).decode().rstrip("=")


def send(
    payload: bytes, to: PushAddress, connections: Connections, *, server_key: str, site: str, is_urgent: bool
) -> Delivery:
    """Encrypt a payload of at most 3,993 bytes, and post it to a push service. `site` is this server's base URL.

    It fails for good only if the service says that the subscription is gone.
    """
    host, period = host_of(to.endpoint), int(time.time() // SIGNATURE_PERIOD)
    # There is no Topic header, since Apple refuses values that the RFC allows. The device replaces by tag instead.
    headers = {
        "Authorization": _signature(server_key, host, _contact(site), period),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(TIME_TO_LIVE),
        "Urgency": "high" if is_urgent else "normal",
    }
    try:
        response = connections.post(to.endpoint, content=_encrypted(payload, to), headers=headers)
    except httpx.HTTPError:
        return Delivery("later", "The push service could not be reached, or did not answer.")
    status = response.status_code
    if response.is_success:
        return Delivery("sent")
    if status in (404, 410):
        return Delivery("never", "The push service says that the subscription has ended.")
    # Only the start of the answer is logged, and never the secret part of the endpoint.
    said = response.text.replace(response.url.raw_path.decode(), "/…")[:200]
    _log.warning("The push service at %s answered with status %d: %r", host, status, said)
    # Edge's service has used 406 for its rate limit.
    if status in (406, 429):
        return Delivery("later", "The push service is getting too many messages.", retry_after(response))
    return Delivery("later", f"The push service answered with status {status}.", retry_after(response))


def _contact(site: str) -> str:
    """Return the contact for a push's signature: the server's https address, or a dummy if it has no public name."""
    host = httpx.URL(site).raw_host.decode()
    return f"https://{host}" if _PUBLIC_NAME.fullmatch(host) else _NO_CONTACT


@lru_cache(maxsize=256)
def _signature(server_key: str, host: str, contact: str, period: int) -> str:
    """Return the Authorization header for one push service. `period` counts `SIGNATURE_PERIOD`s since 1970."""
    from py_vapid import Vapid

    claims = {"aud": f"https://{host}", "sub": contact, "exp": (period + 2) * SIGNATURE_PERIOD}
    return str(Vapid.from_pem(server_key.encode()).sign(claims)["Authorization"])


def _encrypted(payload: bytes, to: PushAddress) -> bytes:
    """Encrypt a payload so that only one browser can read it. Each message has a key of its own."""
    import http_ece
    from cryptography.hazmat.primitives.asymmetric import ec

    own_key = ec.generate_private_key(ec.SECP256R1())
    return bytes(http_ece.encrypt(payload, private_key=own_key, dh=_decoded(to.p256dh), auth_secret=_decoded(to.auth)))
