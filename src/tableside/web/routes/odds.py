"""The odds of an expression as a chart."""

from collections.abc import Mapping

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from tableside.dice import DiceError
from tableside.dice.odds import odds_with
from tableside.engine import limits
from tableside.engine.text import whole_number
from tableside.web import slow_work
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker


def _chart(request: AppRequest, expression: str, stats: Mapping[str, int] | None = None, modifier: int = 0) -> str:
    """Return the HTML of an expression's odds, or of what is wrong with it.

    `stats` are the values of `@name`, and `modifier` is added to the roll. Raises `TooFast` past the rate limit, or if
    the server is busy with other odds.
    """
    with slow_work.taking_turn(request, request.context.odds_turn):
        try:
            return fragment("charts.html", "odds", odds_with(expression, stats, modifier))
        except DiceError as error:
            return fragment("charts.html", "dice_error", error)


@get("/dice", sync_to_thread=True)
def dice_page(request: AppRequest, expression: FromQuery[str] = "2d6") -> Response[str]:
    """Show the odds of any dice expression. This needs no table."""
    return page("dice.html", expression=expression, chart=_chart(request, expression))


@get("/t/{id:str}/odds")
@in_worker
def odds_at_table(
    request: AppRequest,
    id: FromPath[str],
    expression: FromQuery[str] = "",
    character: FromQuery[str] = "",
    modifier: FromQuery[str] = "",
) -> Response[str]:
    """Render the odds chart for an expression, using the stats of one of the seat's characters, or what is wrong.

    `modifier` is added to the roll. It is kept within `limits.MODIFIER`, and counts as 0 if it is not a whole number.
    """
    added = max(-limits.MODIFIER, min(limits.MODIFIER, whole_number(modifier) or 0))
    return html(_chart(request, expression, seat_of(request, id).stats(character), added))


routes = [dice_page, odds_at_table]
