"""The odds of an expression as a chart, and the GM's forecast of a fight."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from tableside.dice import DiceError
from tableside.dice.odds import odds
from tableside.forecasting import simulation
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.rate_limits import TooFast
from tableside.web.routes.story import PageThread
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

FORECAST_FIGHTS = 1_000
FORECAST_SECONDS = 6


@contextmanager
def _turn(request: AppRequest, turn: threading.Semaphore) -> Iterator[None]:
    """Hold a semaphore, or raise `TooFast` soon: those who wait for it use up threads."""
    request.context.slow_work.take(request.address)
    if not turn.acquire(timeout=0.2):
        raise TooFast("The server is working out someone else's odds. Try again in a moment.", 2)
    try:
        yield
    finally:
        turn.release()


def _chart(request: AppRequest, expression: str, stats: Mapping[str, int] | None = None) -> str:
    with _turn(request, request.context.odds_turn):
        try:
            return fragment("charts.html", "odds", odds(expression, stats))
        except DiceError as error:
            return fragment("charts.html", "dice_error", error)


@get("/dice", sync_to_thread=True)
def dice_page(request: AppRequest, expression: FromQuery[str] = "2d6") -> Response[str]:
    """The odds of any expression, with no table."""
    return page("dice.html", expression=expression, chart=_chart(request, expression))


@get("/t/{id:str}/odds")
@in_worker
def odds_at_table(
    request: AppRequest, id: FromPath[str], expression: FromQuery[str] = "", character: FromQuery[str] = ""
) -> Response[str]:
    """The chart of an expression, with the numbers of one of the seat's characters."""
    return html(_chart(request, expression, seat_of(request, id).stats(character)))


@post("/t/{id:str}/forecast", status_code=200)
@in_worker
def forecast(request: AppRequest, id: FromPath[str], thread: PageThread = "") -> Response[str]:
    """For the GM: a short forecast of the fight."""
    fight = seat_of(request, id).in_thread(thread).fight()
    with _turn(request, request.context.forecast_turn):
        # In a process of its own, and on one core, so that the other keeps serving.
        found = simulation.forecast(fight, FORECAST_FIGHTS, cores=1, seconds=FORECAST_SECONDS)
    return html(fragment("charts.html", "forecast", found))


routes = [dice_page, odds_at_table, forecast]
