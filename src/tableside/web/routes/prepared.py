"""The GM's prepared scenes."""

from litestar import Response, get
from litestar.params import FromPath

from tableside.web.context import AppRequest
from tableside.web.cookies import seat_of
from tableside.web.routes.table import page_context
from tableside.web.templating import page
from tableside.web.workers import in_worker


@get("/t/{id:str}/prepared")
@in_worker
def index(request: AppRequest, id: FromPath[str]) -> Response[str]:
    """List the prepared scenes, unopened ones first, and the deleted ones. GM only."""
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
    """Show one prepared scene, with its earlier text. GM only."""
    reader = seat_of(request, id)
    found, at = reader.prep.prepared_scene(scene), page_context(request, reader)
    earlier = reader.prep.earlier_words(found.id)
    return page("prepared_scene.html", at=at, scene=found, earlier=earlier, can_forecast=reader.can_forecast())


routes = [index, prepared_scene]
