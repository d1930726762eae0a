"""Making and checking the secret tokens in links."""

import hashlib
import hmac
import secrets


def new_token() -> str:
    """A random secret, safe in a link."""
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """Text's SHA-256, in hexadecimal."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def is_same(given: str, secret: str | None) -> bool:
    """Compare with a secret in constant time. Nothing matches a secret that is not set."""
    return bool(secret) and hmac.compare_digest(hashed(given), hashed(secret or ""))
