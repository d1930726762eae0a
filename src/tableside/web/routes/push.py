"""The service worker, and the routes by which a browser turns its push notifications on and off."""

from litestar import Response, get, post
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from tableside.tables import NoSeat, PushAddress
from tableside.web.assets import assets
from tableside.web.context import AppRequest
from tableside.web.cookies import PUSH_DEVICE, held_seats, remember_push_device, tables_held
from tableside.web.routes.api import Body
from tableside.web.workers import in_worker


class PushKey(Struct):
    """The server's public VAPID key, in base64url. A browser takes it as its `applicationServerKey`."""

    key: str


class BrowserSubscription(Body):
    """A browser's subscription, and whether it has just closed the notifications that it had from this table."""

    endpoint: str
    p256dh: str
    auth: str
    has_closed_notifications: bool = False


@get("/push-key", sync_to_thread=True)
def push_key(request: AppRequest) -> PushKey:
    """Get the key that a browser needs in order to subscribe to this server's push notifications."""
    return PushKey(request.tables.browsers.push_key())


@get("/push", sync_to_thread=True)
def push_setup(request: AppRequest) -> dict[str, object]:
    """Return the key to subscribe with, and the ids of the browser's tables."""
    return {"key": request.tables.browsers.push_key(), "tables": tables_held(request)}


@post("/t/{id:str}/push", status_code=200)
@in_worker
def subscribe(request: AppRequest, id: FromPath[str], data: JSONBody[BrowserSubscription]) -> Response[None]:
    """Send this browser the push notifications of the seat that it last used at a table. Repeating it is harmless.

    Any page can ask this for any of the browser's tables, so the seat comes from the cookie and not from a header.
    Spectators and players with no device are passed over, and `NoSeat` is raised if no other seat is held. A new
    endpoint replaces the browser's old one.
    """
    token = next((token for token, seat in held_seats(request).items() if seat.id and not seat.no_device), None)
    if token is None:
        raise NoSeat("Only someone who has joined this table can get its notifications.")
    request.context.commands.take(token)
    address = PushAddress(data.endpoint, data.p256dh, data.auth)
    if request.cookies.get(PUSH_DEVICE) != address.device:
        # The browser has a new endpoint, so its old one is of no more use.
        stop_pushing(request, id)
    request.tables.browsers.keep_subscribed(id, token, address, has_closed_notifications=data.has_closed_notifications)
    return remember_push_device(request, Response(None), id, address.device)


@post("/t/{id:str}/push/stop", status_code=204)
@in_worker
def unsubscribe(request: AppRequest, id: FromPath[str]) -> None:
    """Send this browser no more push notifications from a table."""
    stop_pushing(request, id)


def stop_pushing(request: AppRequest, id: str) -> None:
    """End this browser's subscriptions at the table in the request's path. Other devices with its link keep theirs."""
    if device := request.cookies.get(PUSH_DEVICE):
        request.tables.browsers.unsubscribe(id, held_seats(request), device)


@get("/service-worker.js", sync_to_thread=False)
def service_worker() -> Response[bytes]:
    """Serve the service worker. Its address must never change, and must be at the root for it to cover every table."""
    return Response(assets().files["service_worker.js"], media_type="text/javascript")


@get("/notification-icon.png", sync_to_thread=False)
def notification_icon() -> Response[bytes]:
    """Serve the icon at an address that the service worker can still use after an upgrade."""
    return Response(assets().files["icon-192.png"], media_type="image/png", headers={"Cache-Control": "max-age=86400"})


routes = [push_setup, subscribe, unsubscribe, service_worker, notification_icon]
api_routes = [push_key]
