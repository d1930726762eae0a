"""What a browser does by itself, with no form: subscribing to push, and reporting its time zone and its presence."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from msgspec.structs import asdict

from tableside.engine.fields import Args
from tableside.store import presence
from tableside.store.presence import PresenceRow
from tableside.store.server_keys import server_key
from tableside.tables.devices.queries import devices_of
from tableside.tables.notifications import subscriptions, web_push
from tableside.tables.notifications.types import PushAddress
from tableside.tables.persistence.storage import Storage
from tableside.tables.seats.tokens import hashed, new_token
from tableside.tables.waiting import quiet_actions


class Browsers:
    """Keeps the tables up to date with the browsers that use them. `submit` is `Tables.submit`."""

    def __init__(self, storage: Storage, submit: Callable[[str, str, str, str, Args], object]) -> None:
        self._storage = storage
        self._submit = submit

    @cached_property
    def private_push_key(self) -> str:
        """The VAPID key that signs every push. It is made on first use."""
        return server_key(self._storage.database, "vapid", web_push.new_server_key)

    def push_key(self) -> str:
        """Return the public VAPID key that a browser subscribes with. It is the same for every table."""
        return web_push.public_half(self.private_push_key)

    def keep_subscribed(self, id: str, token: str, address: PushAddress, *, has_closed_notifications: bool) -> None:
        """Subscribe a browser to its seat's push notifications, unless it is subscribed already. Raises `Refusal`.

        With `has_closed_notifications`, also record that it shows none of this table's notifications, so that no push
        is sent just to replace them. Nothing is written unless something has changed.
        """
        table = self._storage.read(id)
        if not subscriptions.is_stored(table.meta, table.snapshot.seat_id_for(token), address, hashed(token)):
            self._submit(id, token, new_token(), "push_subscribe", asdict(address))
        if has_closed_notifications and subscriptions.showing_on(table.meta, address.device):
            self._storage.write(id, lambda table: subscriptions.note_closed(table, address.device))

    def unsubscribe(self, id: str, tokens: Iterable[str], device: str) -> None:
        """Stop pushing to a `PushAddress.device` for the seats that these tokens open. Invalid tokens are ignored."""
        private = self._storage.read(id).meta.private
        seats = private.seats_by_token_hash()
        ids = {subscriptions.id_of(seats[one], device) for one in map(hashed, tokens) if one in seats}
        if ids.intersection(private.subscriptions):
            self._storage.write(id, lambda table: subscriptions.remove(table, ids))

    def note_zone(self, id: str, token: str, zone: str) -> None:
        """Record a browser's time zone for its seat. It makes no entry, and a zone that the seat has chosen stays."""
        self._storage.write(id, lambda table: quiet_actions.note_device_zone(table, token, zone))

    def unlink(self, id: str, tokens: Iterable[str], device: str) -> None:
        """Send `unlink_device` for each seat that these tokens open, if it has the device with this id.

        Each is a command of its own. A token that does not work raises `NoSeat`, and the earlier removals stand.
        """
        for token in tokens:
            table = self._storage.read(id)
            if any(one.id == device for one in devices_of(table, table.snapshot.seat_for(token))):
                self._submit(id, token, new_token(), "unlink_device", {"device": device})

    def exchange_presence(self, news: Collection[PresenceRow], now: float) -> list[PresenceRow]:
        """Tell the other processes who is online in this one, and return who is online in any of them."""
        return presence.exchange(self._storage.database, news, now)
