"""Turning every failure into a problem-details body, or into an error page for a browser."""

import logging
import re
from http import HTTPStatus
from math import ceil
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException
from msgspec import Struct

from tableside.engine.errors import NewerFormat, NotYours, Refusal, TooLate
from tableside.tables import NoSeat, NotFound, Unavailable
from tableside.web.rate_limits import TooFast
from tableside.web.templating import page

MEDIA_TYPE = "application/problem+json"

_log = logging.getLogger("tableside")


class TooLarge(Refusal):
    """An uploaded file is past its limit."""


_STATUSES = {NoSeat: 401, NotYours: 403, NotFound: 404, TooLate: 409, TooLarge: 413, TooFast: 429}


class ProblemDetails(Struct, kw_only=True):
    """A failure, in the form of RFC 9457, with the field and the rule at fault where there is one."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = None
    rule: str | None = None


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """Return the response for any exception: an error page for a browser, or else a problem-details body.

    An unexpected error is logged, and its details are not shown.
    """
    if isinstance(error, HTTPException) and error.status_code == 413:
        most = request.route_handler.resolve_request_max_body_size() or 0
        error = TooLarge(f"That is too large. You can send at most {most // 1_000_000} MB here.", rule="Limits")
    problem = describe(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if problem.status in (429, 503):
        headers["Retry-After"] = str(ceil(error.seconds) if isinstance(error, TooFast) else 2)
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/"):
        if isinstance(error, ValidationException):
            problem.detail = "Part of that address is missing or mistyped."
        response = page("problem.html", problem=problem)
        response.status_code = problem.status
        response.headers.update(headers)
        return response
    return Response(problem, status_code=problem.status, media_type=MEDIA_TYPE, headers=headers)


def describe(error: Exception) -> ProblemDetails:
    """Return the status and message for an exception. An unexpected one is logged, and gets a general message."""
    field = rule = None
    match error:
        case Refusal():
            status, detail, field, rule = _STATUSES.get(type(error), 400), error.message, error.field, error.rule
        case NewerFormat():
            status, detail = 409, str(error)
        case Unavailable():
            _log.warning("%s", error)
            status, detail = 503, f"{error.for_players} Try again in a moment. It will not be done twice."
        case ValidationException(extra=[{"message": message} as first, *_]):
            named = re.search("field `([^`]*)`", message)
            field = named[1] if named else str(first.get("key", "data")).replace("data", "body")
            status, detail = 400, f"{field}: {message}"
        case HTTPException() if error.status_code < 500:
            status, detail = error.status_code, "That page was not found." if error.status_code == 404 else error.detail
        case _:
            _log.error("A request failed.", exc_info=error)
            status, detail = 500, "Tableside hit an error. Nothing was changed."
    return ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=detail, field=field, rule=rule)
