"""How a browser holds its seats: one cookie for each table, with a token for each seat and the current seat first.

A table's cookie is sent only to that table's routes. One more cookie lists the browser's tables, each with a key that
can only read its row of the inbox. Safari clears what scripts store after a week, but not these.
"""

import re
import secrets
from typing import TypeVar

from litestar import Response

from tableside.engine.seats import Seat
from tableside.tables import INBOX_KEY_LENGTH, NoSeat, SeatReader, inbox_key
from tableside.web import host_password
from tableside.web.context import AppRequest

COOKIE = "seats"
MAX_SEATS_HELD = 32
# Which of a table's push subscriptions are this browser's, so that signing out can end them.
PUSH_DEVICE = "push"
TABLES = "tables"
MAX_TABLES = 50
# The id under which all its tables know a linked device.
DEVICE = "device"
LIFETIME = 400 * 86_400

# Tableside 0.2.0 listed a table without a key.
_LISTED_TABLE = re.compile(f"([a-z0-9]{{12}})(?:-([0-9a-f]{{{INBOX_KEY_LENGTH}}}))?")

T = TypeVar("T")


def _tokens_in_cookie(request: AppRequest) -> dict[str, str]:
    """Return the tokens in the request's cookie, by seat id."""
    pairs = (pair.partition("~") for pair in request.cookies.get(COOKIE, "").split(".")[:MAX_SEATS_HELD])
    return {seat: token for seat, _, token in pairs if token}


def token_of(request: AppRequest) -> str:
    """Return the token of the seat that a request acts as. Raises `NoSeat` if the cookie has none for it.

    That is the seat in the `X-Seat` header, or else the cookie's first seat whose token still works. A page sends the
    header, so that a switch in another tab never makes it act as someone else. The token is not always checked here, so
    pass it to `Tables`, or use `seat_of`. This can read the database.
    """
    held, named = _tokens_in_cookie(request), request.headers.get("x-seat", "-")
    if named == "-" and len(held) > 1:
        held = {seat.id: token for token, seat in held_seats(request).items()}
    if token := next(iter(held.values()), None) if named == "-" else held.get(named):
        return token
    raise NoSeat("You have not joined that table in this browser. Open your own link, or ask the GM for a new one.")


async def async_token_of(request: AppRequest) -> str:
    """Return what `token_of` does, without blocking the event loop."""
    if request.headers.get("x-seat", "-") != "-":
        return token_of(request)
    return await request.context.workers.run(request.path_params["id"], lambda: token_of(request))


def seat_of(request: AppRequest, id: str) -> SeatReader:
    """Return a reader of the table for the request's seat. Raises `NoSeat` or `NotFound`."""
    return request.tables.seat(id, token_of(request))


def held_seats(request: AppRequest) -> dict[str, Seat]:
    """Return the browser's seats at the table in the request's path, by token, with the current one first.

    Invalid tokens are left out. A spectator's seat is included, and its id is empty.
    """
    return request.tables.seats_opened(request.path_params["id"], _tokens_in_cookie(request).values())


def seats_in_reach(request: AppRequest) -> dict[str, Seat]:
    """Return `held_seats`, and if one is the GM's, also the players who have no device."""
    held = held_seats(request)
    own = {token: seat for token, seat in held.items() if not seat.no_device}
    return own | request.tables.seats_to_borrow(request.path_params["id"], own)


def token_held_for(request: AppRequest, seat_id: str) -> str | None:
    """Return the browser's token for a seat at the table in the request's path, or None if it has no valid one."""
    return next((token for token, seat in held_seats(request).items() if seat.id == seat_id), None)


def remember_seats(
    request: AppRequest, response: Response[T], id: str, first: dict[str, str], *, is_visit: bool = True
) -> Response[T]:
    """Put the tokens in `first`, keyed by seat id, at the front of a table's cookie, and return the response.

    The other tokens stay, so a GM who opens a player's link keeps their own seat. The inbox will show the first seat.
    A visit moves the table to the front of the browser's list. Otherwise it keeps its place, or goes at the end.
    """
    held = first | {seat: token for seat, token in _tokens_in_cookie(request).items() if seat not in first}
    value = ".".join(f"{seat}~{token}" for seat, token in list(held.items())[:MAX_SEATS_HELD])
    _set_cookie(request, response, COOKIE, value, f"/t/{id}")
    listed, this = inbox_keys(request), {id: inbox_key(next(iter(held.values())))}
    keys = this | listed | this if is_visit else _with_room_for(request, listed, id) | this
    return _remember_tables(request, response, keys)


def _with_room_for(request: AppRequest, keys: dict[str, str], id: str) -> dict[str, str]:
    """Return a list of tables as it is if it has `id` or has room, or else without those that are no longer ours.

    The result can still be full, and `id` is not added.
    """
    if id in keys or len(keys) < MAX_TABLES:
        return keys
    found = request.tables.inbox.rows(keys)
    kept = {*(row.id for row in found.rows), *found.unreadable, *(one for one in found.locked if not keys[one])}
    return {other: key for other, key in keys.items() if other in kept}


def has_room_for(request: AppRequest, id: str) -> bool:
    """Whether the browser's list of tables can hold this table without losing another."""
    return len({id, *_with_room_for(request, inbox_keys(request), id)}) <= MAX_TABLES


def forget_seats(request: AppRequest, response: Response[T], id: str) -> Response[T]:
    """Remove the browser's seats at a table from its cookies, and return the response. Their tokens still work."""
    response.delete_cookie(COOKIE, path=f"/t/{id}")
    return _remember_tables(
        request, response, {other: key for other, key in inbox_keys(request).items() if other != id}
    )


def inbox_keys(request: AppRequest) -> dict[str, str]:
    """Return the inbox key for each of the browser's tables, by id, most recent first. A key can be empty."""
    return dict(_LISTED_TABLE.findall(request.cookies.get(TABLES, ""))[:MAX_TABLES])


def tables_held(request: AppRequest) -> list[str]:
    """Return the ids of the tables that the browser's cookie lists, most recent first.

    Nothing is checked, so this does not prove that the browser has a seat there, or that they exist.
    """
    return list(inbox_keys(request))


def _remember_tables(request: AppRequest, response: Response[T], keys: dict[str, str]) -> Response[T]:
    """Store the first `MAX_TABLES` ids and inbox keys in the cookie that the front page reads. Return the response."""
    listed = [f"{id}-{key}" if key else id for id, key in keys.items()]
    _set_cookie(request, response, TABLES, ".".join(listed[:MAX_TABLES]), "/")
    return response


def device_id(request: AppRequest) -> str:
    """Return the id that this browser has as a linked device, or else a new random one.

    A new one differs at each call, until `remember_device` has stored it and the browser has sent it back.
    """
    given = request.cookies.get(DEVICE, "")
    return given if re.fullmatch("[0-9a-f]{16}", given) else secrets.token_hex(8)


def remember_device(request: AppRequest, response: Response[T], id: str) -> Response[T]:
    """Store this browser's id as a linked device, and return the response."""
    _set_cookie(request, response, DEVICE, id, "/")
    return response


def remember_push_device(request: AppRequest, response: Response[T], id: str, device: str) -> Response[T]:
    """Store the id under which a table knows this browser's push subscription, and return the response."""
    _set_cookie(request, response, PUSH_DEVICE, device, f"/t/{id}")
    return response


def remember_host(request: AppRequest, response: Response[T]) -> Response[T]:
    """Sign the browser in as the host, and return the response. The caller must check the password first."""
    _set_cookie(request, response, host_password.COOKIE, host_password.cookie_value(request.context.password), "/")
    return response


def _set_cookie(request: AppRequest, response: Response[T], name: str, value: str, path: str) -> None:
    """Set a long-lived cookie that scripts cannot read. It is marked secure if the site is served over HTTPS."""
    is_secure = request.scope["scheme"] == "https" or request.context.settings.public_url.startswith("https:")
    response.set_cookie(name, value, LIFETIME, path=path, httponly=True, secure=is_secure, samesite="lax")
