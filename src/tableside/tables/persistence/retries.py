"""Making a request for a link safe to repeat, although no token is stored.

The new token is derived from a random salt and the whole request, including its sender's token. The salt is kept for a
few minutes. During that time the same request gives the same token, even if it replaced its sender's own link. Neither
the database alone nor the old token alone is enough to work it out.

Someone who joins, creates or imports a table has no token yet. Their request id is a secret of their own, and the new
token is derived from that.
"""

import hmac
from base64 import urlsafe_b64encode

import msgspec

from tableside.engine.errors import Refusal
from tableside.engine.text import is_storable
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.tokens import hashed, matches_secret, new_token
from tableside.tables.seats.types import FreshLink

# Seconds for which repeating a request returns the same token.
RETRY_WITHIN = 600
SHORTEST_SECRET_ID = 20


class LinkRequest(msgspec.Struct):
    """A command as it was sent: its sender's token, its request id, and a digest of its action and arguments."""

    token: str
    id: str
    digest: str


def issue_links(table: TableDraft, request: LinkRequest, seats: list[str], seq: int) -> dict[str, str]:
    """Give each of these seats a new token that `recall_links` can derive again, and return the tokens by seat id.

    Their old links and linked devices stop working. This stores each token's hash and a short-lived salt. `seq` is the
    number of the command's entry.
    """
    private, tokens = table.meta.private, {}
    for seat in seats:
        fresh = private.fresh_links[seat] = FreshLink(seq=seq, salt=new_token(), until=table.now + RETRY_WITHIN)
        tokens[seat] = _derive(request, fresh.salt)
        private.set_link(seat, tokens[seat])
    return tokens


def recall_links(table: TableDraft, request: LinkRequest) -> tuple[int, dict[str, str]] | None:
    """Return the entry number and tokens that this exact request recently made, or None if none of them is left."""
    private, seq, tokens = table.meta.private, 0, {}
    for seat, fresh in private.fresh_links.items():
        token = _derive(request, fresh.salt)
        if table.now < fresh.until and matches_secret(hashed(token), private.token_hashes.get(seat)):
            seq, tokens[seat] = fresh.seq, token
    return (seq, tokens) if tokens else None


def delete_expired_salts(table: TableDraft) -> float | None:
    """Delete the salts that have expired, and return when the next one expires, or None."""
    private = table.meta.private
    private.fresh_links = {seat: fresh for seat, fresh in private.fresh_links.items() if table.now < fresh.until}
    return min((fresh.until for fresh in private.fresh_links.values()), default=None)


def first_token(request_id: str, *request: str) -> str:
    """Return the token for someone who has none yet. The same request id and request always give the same token.

    With no request id, the token is random. Raises `Refusal` for an id that is short enough to guess.
    """
    if not request_id:
        return new_token()
    if not (SHORTEST_SECRET_ID <= len(request_id) <= 100 and is_storable(request_id)):
        raise Refusal(
            f"This request id must be random text of {SHORTEST_SECRET_ID} to 100 characters, such as a UUID, "
            "because whoever guesses it gets the seat.",
            "request_id",
        )
    return _signed(request_id, [hashed(part) for part in request])


def _derive(request: LinkRequest, salt: str) -> str:
    """Return the token that this request and this salt always give."""
    return _signed(salt, [hashed(f"link {request.token}"), request.id, request.digest])


def _signed(secret: str, parts: list[str]) -> str:
    """Return a URL-safe token that is an HMAC of `parts`, with `secret` as the key."""
    return urlsafe_b64encode(hmac.digest(secret.encode(), msgspec.json.encode(parts), "sha256")[:24]).decode()
