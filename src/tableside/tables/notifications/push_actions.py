"""The actions that start and stop a device's push notifications. The page sends them, and neither is logged."""

from tableside.engine.actions import action
from tableside.engine.text import quoted
from tableside.tables.commands.command import TableForm
from tableside.tables.notifications import subscriptions, web_push
from tableside.tables.notifications.subscriptions import MAX_DEVICES
from tableside.tables.notifications.types import NO_DEVICE, PushAddress

MAX_ENDPOINT_LENGTH = 2000


@action("Send push notifications to a device", minor=True, searchable=False, while_archived=True)
def push_subscribe(form: TableForm) -> None:
    """Your browser sends this for you when you turn on notifications in Settings."""
    if form.seat.no_device:
        form.refuse(NO_DEVICE)
    endpoint = form.text("endpoint", "Endpoint", most=MAX_ENDPOINT_LENGTH)
    if endpoint and not web_push.host_of(endpoint):
        form.problem("endpoint", "The endpoint must be an https address on port 443, as a browser gives it.")
    elif endpoint and not web_push.is_allowed(endpoint, form.table.server.push_hosts):
        host = quoted(web_push.host_of(endpoint))
        advice = "Use another browser, or ask the host to allow it with --push-hosts."
        form.problem("endpoint", f"This server does not send to the push service at {host}. {advice}")
    p256dh = form.text("p256dh", "Public key")
    if p256dh and not web_push.is_public_key(p256dh):
        form.problem("p256dh", "The public key must be a P-256 key of 65 bytes, in base64url.")
    auth = form.text("auth", "Authentication secret")
    if auth and not web_push.is_auth_secret(auth):
        form.problem("auth", "The authentication secret must be 16 bytes, in base64url.")
    address, own = PushAddress(endpoint, p256dh, auth), subscriptions.ids_for(form.meta, form.seat.id)
    if len(own) >= MAX_DEVICES and subscriptions.id_of(form.seat.id, address.device) not in own:
        advice = "Choose “Forget my devices” in Settings, and then try again."
        form.problem("endpoint", f"You can get notifications on at most {MAX_DEVICES} devices. {advice}", "Limits")
    command = form.done()
    command.is_logged = False
    subscriptions.store(form.table, form.seat.id, address, command.token_hash)


@action("Forget my devices", minor=True, searchable=False, while_archived=True)
def push_unsubscribe(form: TableForm) -> None:
    """A device that still has notifications turned on is added again when you next open this table on it."""
    help = "Leave it empty to forget all your devices."
    endpoint = form.text("endpoint", "Endpoint", required=False, most=MAX_ENDPOINT_LENGTH, help=help)
    form.done().is_logged = False
    stored, own = form.meta.private.subscriptions, subscriptions.ids_for(form.meta, form.seat.id)
    subscriptions.remove(form.table, [id for id in own if endpoint in ("", stored[id].address.endpoint)])
