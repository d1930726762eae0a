"""The HTTP API's images, pages and prepared scenes. Pages and scenes are changed by commands."""

from typing import Annotated

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, QueryParameter
from msgspec import Struct

from tableside.forecasting.simulation import FIGHTS, Forecast
from tableside.imaging.formats import MEDIA_TYPE
from tableside.tables import ImageSize, ImageView, PageSummary, PageView, PreparedView
from tableside.web import uploads
from tableside.web.context import AppRequest
from tableside.web.forecast_jobs import Job, JobOrder
from tableside.web.image_urls import PRIVATE_CACHE_HEADERS
from tableside.web.routes.api import SEATED, Query, Seq, bearer_token
from tableside.web.routes.forecasts import Seed, start_job
from tableside.web.workers import in_worker


class Images(Struct):
    """A list of pictures' details."""

    images: list[ImageView]


class Pages(Struct):
    """A list of page summaries."""

    pages: list[PageSummary]


class Prepared(Struct):
    """The prepared scenes."""

    scenes: list[PreparedView]


@post("/tables/{id:str}/images", request_max_body_size=None, **SEATED)
async def add_image(
    request: AppRequest, id: FromPath[str], description: FromQuery[str] = "", request_id: FromQuery[str] = ""
) -> ImageView:
    """Upload a picture. The body is the file's own bytes: JPEG, PNG, WebP, GIF, AVIF or HEIC, of at most 25 MB.

    The same file with the same `request_id` is stored only once.
    """
    return await uploads.add_image(request, id, bearer_token(request), description, request_id)


@get("/tables/{id:str}/images", **SEATED)
@in_worker
def images(
    request: AppRequest,
    id: FromPath[str],
    ids: Annotated[list[str] | None, QueryParameter(name="image", max_items=100)] = None,
) -> Images:
    """Get the details of each `image`. With none given, list the pictures that this seat added, or all for the GM."""
    prep = request.tables.seat(id, bearer_token(request)).prep
    return Images([prep.image(one) for one in ids] if ids else prep.own_images())


@get("/tables/{id:str}/images/{image:str}", media_type=MEDIA_TYPE, **SEATED)
@in_worker
def image(
    request: AppRequest, id: FromPath[str], image: FromPath[str], size: FromQuery[ImageSize] = "large"
) -> Response[bytes]:
    """Download a picture as WebP. A picture that this seat may not see gives 404."""
    file = request.tables.seat(id, bearer_token(request)).prep.image_file(image, size)
    return Response(file, media_type=MEDIA_TYPE, headers=PRIVATE_CACHE_HEADERS | {"Vary": "Authorization"})


@get("/tables/{id:str}/pages", **SEATED)
@in_worker
def pages(request: AppRequest, id: FromPath[str], q: Query = "") -> Pages:
    """List the pages that this seat can read, sorted by title.

    Each must contain the words and "quoted phrases" of `q`.
    """
    return Pages(request.tables.seat(id, bearer_token(request)).prep.pages(q))


@get("/tables/{id:str}/pages/{page:str}", **SEATED)
@in_worker
def page(request: AppRequest, id: FromPath[str], page: FromPath[str], version: Seq = 0) -> PageView:
    """Get a page by its id or title, with its text, links and history. `version` selects an earlier version."""
    return request.tables.seat(id, bearer_token(request)).prep.page(page, version or None)


@get("/tables/{id:str}/prepared", **SEATED)
@in_worker
def prepared(request: AppRequest, id: FromPath[str]) -> Prepared:
    """List the prepared scenes, in the order in which they were made. GM only."""
    return Prepared(request.tables.seat(id, bearer_token(request)).prep.prepared())


@get("/tables/{id:str}/prepared/{scene:str}/forecast", **SEATED)
async def forecast(
    request: AppRequest,
    id: FromPath[str],
    scene: FromPath[str],
    waiting: FromQuery[bool] = True,
    fights: Annotated[int, QueryParameter(ge=1, le=FIGHTS)] = FIGHTS,
    seed: Seed = 1,
) -> Forecast:
    """Forecast the party's fight in a prepared scene, with or without its `waiting` foes. GM only.

    It plays fewer than `fights` fights if they are long.
    """

    def start() -> Job:
        fight = request.tables.seat(id, bearer_token(request)).prep.fight(scene, with_waiting=waiting)
        return start_job(request, id, JobOrder(fight=fight, fights=fights, seed=seed), takes_over=False)

    return await (await request.context.workers.run(id, start)).result()


routes = [add_image, images, image, pages, page, prepared, forecast]
