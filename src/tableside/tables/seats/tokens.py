"""Making and checking the secret tokens in links."""

import hashlib
import hmac
import secrets

# In hexadecimal digits. One cookie must hold the keys for fifty tables.
INBOX_KEY_LENGTH = 24
# Only an `InProcessToken` can send a request whose id begins with this.
RESERVED_REQUEST = "\x1f"


class InProcessToken(str):
    """The stored hash of a token that nobody has. The Discord bot acts for a seat with one.

    Its type is what opens the seat. All that a request presents is a plain `str`, so its text is no secret.
    """

    __slots__ = ()


def new_token() -> str:
    """Return a random secret that is safe to put in a URL."""
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """Return the SHA-256 of some text, in hexadecimal. An `InProcessToken` is a hash already."""
    if isinstance(token, InProcessToken):
        return str(token)
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def borrowed_token(gm_token: str, seat: str) -> str:
    """Return the token with which the GM sits as a player who has no device.

    It is never stored, and works only while `gm_token` does. It contains that token, so it must never be shown.
    """
    return f"{seat}:{gm_token}"


def own_token(token: str) -> str:
    """Return the GM's token that a `borrowed_token` was made from. Any other token is returned as it is."""
    return token.rpartition(":")[2]


def may_use_request_id(token: str, request_id: str) -> bool:
    """Whether a token may send this request id. Only an `InProcessToken` may use the reserved prefix."""
    return isinstance(token, InProcessToken) or not request_id.startswith(RESERVED_REQUEST)


def inbox_key(token: str) -> str:
    """Return the key that reads a token's row of the inbox and its seat's list of devices, and can do nothing else."""
    return inbox_key_for_hash(hashed(own_token(token)))


def inbox_key_for_hash(token_hash: str) -> str:
    """Return what `inbox_key` gives for the token that has this hash."""
    return hashed(f"inbox {token_hash}")[:INBOX_KEY_LENGTH]


def feed_key(token_hash: str) -> str:
    """Return the key in a feed's address. It opens only the feed, and only while the token with this hash works."""
    return hashed(f"feed {token_hash}")[:32]


def matches_secret(given: str, secret: str | None) -> bool:
    """Whether `given` equals `secret`, compared in constant time. Nothing matches an empty or missing secret."""
    return bool(secret) and hmac.compare_digest(hashed(given), hashed(secret or ""))
