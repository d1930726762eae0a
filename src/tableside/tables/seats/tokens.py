"""Making and checking the secret tokens in links."""

import hashlib
import hmac
import secrets


def new_token() -> str:
    """Return a random secret that is safe to put in a URL."""
    return secrets.token_urlsafe(24)


def hashed(token: str) -> str:
    """Return the SHA-256 of some text, in hexadecimal."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def matches_secret(given: str, secret: str | None) -> bool:
    """Whether `given` equals `secret`, compared in constant time. Nothing matches an empty or missing secret."""
    return bool(secret) and hmac.compare_digest(hashed(given), hashed(secret or ""))
