"""The GM's prepared scenes, and how the party would fare in each."""

from litestar import Response, get
from litestar.params import FromPath

from tableside.engine.errors import Refusal
from tableside.web import slow_work
from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.table import page_context
from tableside.web.templating import fragment, html, page
from tableside.web.workers import in_worker


@get("/t/{id:str}/prepared")
@in_worker
def index(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """List the prepared scenes, unopened ones first."""
    reader = seat_of(request, id)
    return page(
        "prepared.html",
        at=page_context(request, reader),
        scenes=reader.prep.prepared(),
        deleted=reader.prep.deleted_scenes(),
        can_forecast=reader.can_forecast(),
        has_foes=bool(reader.rules().library.props("foe")),
    )


@get("/t/{id:str}/prepared/{scene:str}")
@in_worker
def prepared_scene(request: AppRequest, id: FromPath[str], scene: FromPath[str]) -> Response[str]:
    """Show one prepared scene, with its earlier text."""
    reader = seat_of(request, id)
    found, at = reader.prep.prepared_scene(scene), page_context(request, reader)
    earlier = reader.prep.earlier_words(found.id)
    return page("prepared_scene.html", at=at, scene=found, earlier=earlier, can_forecast=reader.can_forecast())


@get("/t/{id:str}/prepared/{scene:str}/forecast")
@in_worker
def forecast(request: AppRequest, id: FromPath[str], scene: FromPath[str]) -> Response[str]:
    """Render the party's chances in a prepared scene, with and without its waiting foes, or why there are none."""
    prep = seat_of(request, id).prep
    found = prep.prepared_scene(scene)
    cases = [False] * bool(found.people or found.foes) + [True] * bool(found.waiting)
    try:
        fights = {waiting: prep.fight(scene, with_waiting=waiting) for waiting in cases}
    except Refusal as refusal:
        return html(fragment("charts.html", "no_chances", refusal.message))
    forecasts = {waiting: slow_work.forecast(request, fight) for waiting, fight in fights.items()}
    return html(fragment("charts.html", "chances", forecasts))


routes = [index, prepared_scene, forecast]
