"""How a browser holds its seats: one cookie a table, with a token for each, the present one first.

One more cookie lists its tables, for the front page. Safari clears what scripts store after a week, but not these.
"""

import re
from typing import TypeVar

from litestar import Response

from tableside.engine.world import Seat
from tableside.tables import NoSeat, SeatReader
from tableside.web.context import AppRequest

COOKIE = "seats"
MOST_HELD = 32
TABLES = "tables"
MOST_TABLES = 50
LIFETIME = 400 * 86_400

T = TypeVar("T")


def _held(request: AppRequest) -> dict[str, str]:
    """Tokens by the id of their seat."""
    pairs = (pair.partition("~") for pair in request.cookies.get(COOKIE, "").split(".")[:MOST_HELD])
    return {seat: token for seat, _, token in pairs if token}


def token_of(request: AppRequest) -> str:
    """The token of the seat that a request speaks for. Raises `NoSeat`.

    A page says which seat it was drawn for, so that a switch in another tab never makes it act as someone else.
    """
    held, named = _held(request), request.headers.get("x-seat", "-")
    if named == "-" and len(held) > 1:
        held = {seat.id: token for token, seat in held_seats(request).items()}
    if token := next(iter(held.values()), None) if named == "-" else held.get(named):
        return token
    raise NoSeat("This browser has no seat at that table. Open your own link, or an invitation from the GM.")


async def token_soon(request: AppRequest) -> str:
    """`token_of`, for the event loop: it goes to a thread only where the table must be read."""
    if request.headers.get("x-seat", "-") != "-":
        return token_of(request)
    return await request.context.workers.run(request.path_params["id"], lambda: token_of(request))


def seat_of(request: AppRequest, id: str) -> SeatReader:
    """The table as the request's seat may read it."""
    return request.tables.seat(id, token_of(request))


def held_seats(request: AppRequest) -> dict[str, Seat]:
    """The browser's seats at the table in the path, by token, leaving out tokens that no longer open one."""
    return request.tables.seats_opened(request.path_params["id"], _held(request).values())


def hold(request: AppRequest, response: Response[T], id: str, first: dict[str, str]) -> Response[T]:
    """Put tokens, by seat, first in the cookie. The rest stay, so opening someone's link never costs the GM theirs."""
    held = first | {seat: token for seat, token in _held(request).items() if seat not in first}
    value = ".".join(f"{seat}~{token}" for seat, token in list(held.items())[:MOST_HELD])
    _set(request, response, COOKIE, value, f"/t/{id}")
    return _list_tables(request, response, [id, *(other for other in tables_held(request) if other != id)])


def let_go(request: AppRequest, response: Response[T], id: str) -> Response[T]:
    """Forget the browser's seats at a table."""
    response.delete_cookie(COOKIE, path=f"/t/{id}")
    return _list_tables(request, response, [other for other in tables_held(request) if other != id])


def tables_held(request: AppRequest) -> list[str]:
    """The ids of the tables at which the browser has sat, the latest first."""
    return re.findall("[a-z0-9]{12}", request.cookies.get(TABLES, ""))[:MOST_TABLES]


def _list_tables(request: AppRequest, response: Response[T], ids: list[str]) -> Response[T]:
    _set(request, response, TABLES, ".".join(ids[:MOST_TABLES]), "/")
    return response


def _set(request: AppRequest, response: Response[T], name: str, value: str, path: str) -> None:
    is_secure = request.scope["scheme"] == "https" or request.context.settings.public_url.startswith("https:")
    response.set_cookie(name, value, LIFETIME, path=path, httponly=True, secure=is_secure, samesite="lax")
