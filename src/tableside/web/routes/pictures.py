"""The site's picture routes: uploading a picture, serving its file, and listing a table's pictures."""

from contextlib import suppress
from typing import Annotated, Literal

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, QueryParameter

from tableside.imaging.formats import MEDIA_TYPE
from tableside.tables import ImageSize, ImageView, NotFound
from tableside.web import uploads
from tableside.web.context import AppRequest
from tableside.web.cookies import async_token_of, held_seats, seat_of
from tableside.web.image_urls import PRIVATE_CACHE_HEADERS
from tableside.web.routes.table import page_context
from tableside.web.templating import page
from tableside.web.workers import in_worker

PAGE_SIZE = 30


@post("/t/{id:str}/images", request_max_body_size=None)
async def add_image(request: AppRequest, id: FromPath[str], request_id: FromQuery[str] = "") -> ImageView:
    """Store the picture that is the request's body."""
    return await uploads.add_image(request, id, await async_token_of(request), request_id=request_id)


@get("/t/{id:str}/images/{image:str}")
@in_worker
def image(
    request: AppRequest, id: FromPath[str], image: FromPath[str], size: FromQuery[ImageSize] = "large"
) -> Response[bytes]:
    """Serve a picture's file if any of the browser's seats may see it, since an <img> cannot name its seat."""
    for token in list(held_seats(request))[1:]:
        with suppress(NotFound):
            return _image_response(request.tables.seat(id, token).prep.image_file(image, size))
    return _image_response(seat_of(request, id).prep.image_file(image, size))


def _image_response(file: bytes) -> Response[bytes]:
    """Return a WebP file as a response that the browser may keep for a year, and no shared cache may."""
    return Response(file, media_type=MEDIA_TYPE, headers=PRIVATE_CACHE_HEADERS)


@get("/t/{id:str}/pictures")
@in_worker
def pictures(
    request: AppRequest,
    id: FromPath[str],
    order: FromQuery[Literal["newest", "largest"]] = "newest",
    start: Annotated[int, QueryParameter(ge=0)] = 0,
) -> Response[str]:
    """List the pictures that the seat added, or all for the GM, with where each is used."""
    reader = seat_of(request, id)
    own = reader.prep.own_images()
    if order == "largest":
        own.sort(key=lambda one: -one.bytes)
    end = start + PAGE_SIZE
    return page(
        "pictures.html",
        at=page_context(request, reader),
        shown=[(one, reader.prep.uses(one.id)) for one in own[start:end]],
        count=len(own),
        used=sum(one.bytes for one in own),
        quota=request.tables.image_quota,
        order=order,
        more=end if end < len(own) else None,
    )


@get("/t/{id:str}/pictures/{image:str}")
@in_worker
def picture(request: AppRequest, id: FromPath[str], image: FromPath[str]) -> Response[str]:
    """Show one picture at full size, with its uses and actions."""
    reader = seat_of(request, id)
    found = reader.prep.image(image)
    return page("picture.html", at=page_context(request, reader), image=found, uses=reader.prep.uses(image))


routes = [add_image, image, pictures, picture]
