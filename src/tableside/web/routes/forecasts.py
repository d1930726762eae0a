"""The GM's forecast of a fight: its page, its progress, comparisons, and one fight as a story."""

import threading
import time
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from litestar import Response, get, post
from litestar.di import NamedDependency, Provide
from litestar.params import FromPath, FromQuery, QueryParameter
from msgspec import Struct

from tableside.engine.errors import Refusal
from tableside.engine.log import Entry
from tableside.forecasting import simulation
from tableside.forecasting.fights import FightSetup, forecaster_of
from tableside.forecasting.simulation import FIGHTS, Workers
from tableside.forecasting.variables import Change, Variable, variable_with_id, variables
from tableside.tables import Card, NotFound, SeatReader
from tableside.web import slow_work
from tableside.web.card_context import StoryCardContext
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.forecast_jobs import GLANCE, Job, JobOrder
from tableside.web.rate_limits import TooFast
from tableside.web.routes.table import page_context
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker

Seed = Annotated[int, QueryParameter(ge=0, le=10**9)]
Words = Annotated[str, QueryParameter(max_length=500)]
_STORY_SECONDS = 30


class Asked(Struct):
    """Which fight a request is about, and what it compares.

    That is a prepared `scene`, or else the fight in a `thread`. `change` is the id of a `Variable`.
    """

    scene: str
    waiting: bool
    thread: str
    change: str
    least: str
    most: str

    def fight(self, reader: SeatReader) -> FightSetup:
        """Return the fight. Raises `Refusal`."""
        if self.scene:
            return reader.prep.fight(self.scene, with_waiting=self.waiting)
        return reader.in_thread(self.thread).fight()

    def args(self) -> dict[str, str]:
        """Return the query that names the fight."""
        return {"scene": self.scene, "waiting": str(self.waiting).lower()} if self.scene else {"thread": self.thread}

    def query(self, **more: object) -> str:
        """Return the query string for the same fight and comparison, with `more` added."""
        compared = {"change": self.change, "least": self.least, "most": self.most} if self.change else {}
        return urlencode({**self.args(), **compared, **more})


def _asked(
    scene: Words = "",
    waiting: FromQuery[bool] = True,
    thread: Words = "",
    change: Words = "",
    least: Words = "",
    most: Words = "",
) -> Asked:
    """Gather a forecast route's query parameters into an `Asked`."""
    return Asked(scene, waiting, thread, change, least, most)


_ASKED: dict[str, Any] = {"dependencies": {"asked": Provide(_asked, sync_to_thread=False)}}


def start_job(request: AppRequest, id: str, order: JobOrder, *, takes_over: bool) -> Job:
    """Return the job for an order, as `ForecastJobs.start` does. Starting a new one counts against the rate limit.

    With `takes_over`, that stops the table's unfinished job. Otherwise such a job raises `TooFast`, as the rate limit
    does.
    """
    pay = partial(request.context.slow_work.take, request.address)
    return request.context.forecasts.start(id, order, pay, takes_over=takes_over)


def _gm(request: AppRequest, id: str) -> SeatReader:
    """Return a reader for the request's seat. Raises `Refusal` unless that is the GM's."""
    reader = seat_of(request, id)
    reader.check_gm()
    return reader


@get("/t/{id:str}/forecast", **_ASKED)
@in_worker
def forecast_page(request: AppRequest, id: FromPath[str], asked: NamedDependency[Asked]) -> Response[str]:
    """Show the page on which a forecast runs, with the form for a comparison."""
    reader = _gm(request, id)
    scene, found, problem = reader.prep.prepared_scene(asked.scene) if asked.scene else None, list[Variable](), ""
    try:
        found = variables(asked.fight(reader).context())
    except NotFound:
        raise
    except Refusal as refusal:
        problem = refusal.message
    at = page_context(request, reader)
    return page("forecast.html", at=at, asked=asked, scene=scene, variables=found, problem=problem)


@get("/t/{id:str}/forecast/progress", **_ASKED)
@in_worker
def progress(request: AppRequest, id: FromPath[str], asked: NamedDependency[Asked], job: Words = "") -> Response[str]:
    """Render a forecast as far as it has got, or why it cannot be made. GM only.

    Unless this process knows the `job`, it is started, in place of the table's unfinished one. The page must keep
    asking, or the job is stopped as abandoned.
    """
    reader = _gm(request, id)
    found = request.context.forecasts.find(id, job)
    if found is None:
        try:
            fight = asked.fight(reader)
            variable = variable_with_id(fight.context(), asked.change) if asked.change else None
            values = variable.values_between(asked.least, asked.most) if variable else []
        except Refusal as refusal:
            return html(fragment("forecast_parts.html", "problem", refusal.message))
        found = start_job(request, id, JobOrder(fight=fight, variable=variable, values=values), takes_over=True)
        found.is_restarted = bool(job)
    found.asked_at = time.monotonic()
    return _report(reader, asked, found)


@post("/t/{id:str}/forecast/stop", status_code=200, **_ASKED)
@in_worker
def stop(request: AppRequest, id: FromPath[str], asked: NamedDependency[Asked], job: Words = "") -> Response[str]:
    """Stop a forecast, and render its last estimate."""
    reader = _gm(request, id)
    if (found := request.context.forecasts.find(id, job)) is None:
        return html(fragment("forecast_parts.html", "problem", "The forecast has been stopped."))
    found.stop()
    return _report(reader, asked, found)


def _report(reader: SeatReader, asked: Asked, job: Job) -> Response[str]:
    """Render a job's latest estimate, and whether it is over, as a part of the forecast's page."""
    # Whether it is over is read first, so that the estimate that goes with it is the last.
    is_over, path = job.is_over, f"/t/{reader.table_id}/forecast"
    words = forecaster_of(reader.game)
    return html(fragment("forecast_parts.html", "report", job, is_over, job.estimate, words, path, asked))


@get("/t/{id:str}/forecast/story", **_ASKED)
@in_worker
def story(
    request: AppRequest,
    id: FromPath[str],
    asked: NamedDependency[Asked],
    value: Words = "",
    number: Annotated[int, QueryParameter(ge=1, le=FIGHTS)] = 1,
) -> Response[str]:
    """Show one fight of a forecast as a story. In a comparison, it is played with one `value` of the variable.

    GM only. The fight is played during the request. Raises `TooFast` if another is being played, and `Refusal` if it
    takes too long.
    """
    reader = _gm(request, id)
    fight, workers = asked.fight(reader), Workers()
    variable = variable_with_id(fight.context(), asked.change) if asked.change else None
    change = Change(variable.id, value := variable.checked(value)) if variable else None
    timer = threading.Timer(_STORY_SECONDS, workers.stop)
    with slow_work.taking_turn(request, request.context.story_turn):
        timer.start()
        try:
            told = simulation.story(fight, change, 1, number - 1, workers)
        finally:
            timer.cancel()
    if told is None:
        raise Refusal("This fight is too large to tell in the time allowed. Try it with fewer fighters.")
    return page(
        "forecast_story.html",
        at=page_context(request, reader),
        asked=asked,
        story=told,
        cards=_cards(told.entries),
        context=StoryCardContext(reader),
        words=forecaster_of(reader.game),
        number=number,
        has_next=number < FIGHTS,
        variable=variable,
        value=value,
    )


def _cards(entries: list[Entry]) -> list[Card]:
    """Put each action's entries on one card, in the order in which the actions ended."""
    cards: dict[int, Card] = {}
    for entry in entries:
        cards[entry.card] = Card([*cards.pop(entry.card, Card([])).entries, entry])
    return list(cards.values())


@get("/t/{id:str}/prepared/{scene:str}/forecast")
async def at_a_glance(request: AppRequest, id: FromPath[str], scene: FromPath[str]) -> Response[str]:
    """Render the party's chances in a prepared scene, with and without its waiting foes, or why there are none.

    GM only. It waits for short forecasts to run, and raises `TooFast` if the table has another running.
    """
    threads = request.context.workers
    reader = await threads.run(id, partial(_gm, request, id))
    found = await threads.run(id, partial(reader.prep.prepared_scene, scene))

    def start(waiting: bool) -> Job:
        order = JobOrder(fight=reader.prep.fight(scene, with_waiting=waiting), budget=GLANCE)
        return start_job(request, id, order, takes_over=False)

    cases = [False] * bool(found.people or found.foes) + [True] * bool(found.waiting)
    try:
        forecasts = {waiting: await (await threads.run(id, partial(start, waiting))).result() for waiting in cases}
    except TooFast:
        raise
    except Refusal as refusal:
        return html(fragment("forecast_parts.html", "no_chances", refusal.message))
    words = forecaster_of(reader.game)
    return html(fragment("forecast_parts.html", "chances", forecasts, words, f"/t/{id}/forecast?scene={found.id}"))


routes = [forecast_page, progress, stop, story, at_a_glance]
