"""Giving a new device all the seats that another device holds.

The old device makes a code, and offers its seats to it, one table at a time. The new device uses the code, and collects
a token of its own at each table. Each device proves that the later steps are its own with a secret request id, so the
short code is needed only to look at the offer and to accept it.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.store import device_codes
from tableside.store.device_codes import CodeRow, OfferRow
from tableside.tables.commands.single_field import validate_field
from tableside.tables.devices.codes import new_code, read_code
from tableside.tables.devices.removal import remove_devices
from tableside.tables.errors import NoSeat, NotFound
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.retries import first_token
from tableside.tables.persistence.storage import Storage
from tableside.tables.seats.tokens import hashed, new_token
from tableside.tables.seats.types import MAX_LINKED_DEVICES, LinkedDevice

CODE_MINUTES = 10
# A device that uses a code at the last moment has this many more seconds to collect its seats.
SECONDS_TO_COLLECT = 120
# An expired code is kept for this many seconds, so that it can be told from a wrong one.
SECONDS_KEPT = 86_400

_MAKE_ANOTHER = "Choose “Link a device” on your other device to get a new one."
_USED = f"That code has already been used. {_MAKE_ANOTHER}"
_EXPIRED = f"That code has expired, since a code lasts only {CODE_MINUTES} minutes. {_MAKE_ANOTHER}"


class OfferedTable(NamedTuple):
    """A table's id and name, and the names and ids of the seats that a code gives there."""

    id: str
    name: str
    seats: list[str]
    seat_ids: list[str]


class DeviceLinker:
    """Makes and redeems codes. It does not limit guessing, which is for the caller to do."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._database = storage.database

    def make_code(self, request_id: str) -> str:
        """Return a new code, which gives no seats yet. Raises `TooLate` if the request id has made one before."""
        id, now = _hash_of(request_id), self._storage.clock()
        while not device_codes.find(self._database, id=id):
            code = new_code()
            if device_codes.add(self._database, CodeRow(id, hashed(code), now + CODE_MINUTES * 60), now - SECONDS_KEPT):
                return code
        raise TooLate("That request id has already made a code.", "request_id")

    def offer(self, request_id: str, table_id: str, tokens: Iterable[str]) -> None:
        """Add the seats that these tokens open at a table to the code that `request_id` made.

        Raises `NoSeat` if they open none, and `NotYours` if the code is unknown, used or expired. A seat is given only
        if the token that offered it still works when it is collected.
        """
        valid = self._storage.read(table_id).meta.private.seats_by_token_hash()
        if not (token_hashes := [one for one in map(hashed, tokens) if one in valid]):
            raise NoSeat("This browser has no seat at that table.")
        code = device_codes.find(self._database, id=_hash_of(request_id))
        if code is None or code.used_by or code.expires <= self._storage.clock():
            raise NotYours("That code can take no more seats. Make a new one.")
        device_codes.add_offer(self._database, OfferRow(code.id, table_id, " ".join(token_hashes)))

    def code_for_seat(self, table_id: str, token: str) -> str:
        """Return a new code that gives only the seat that a token opens. Raises `NoSeat`."""
        secret = new_token()
        code = self.make_code(secret)
        self.offer(secret, table_id, [token])
        return code

    def used_by(self, request_id: str) -> str | None:
        """Return the name of the device that has used the code that `request_id` made, or None if none has."""
        code = device_codes.find(self._database, id=_hash_of(request_id))
        return code.device_name if code and code.used_by else None

    def look(self, typed: str) -> list[OfferedTable]:
        """Return the tables where a code still gives a seat, sorted by name, without using the code.

        Raises `Refusal` if it is wrong, used or expired, or no longer gives any seat.
        """
        return self._tables_of(self._usable(typed))

    def use(self, typed: str, request_id: str, device_id: str, device_name: str) -> list[OfferedTable]:
        """Use up a code, and return its tables as `look` does. Raises `Refusal`.

        This links nothing yet. Call `collect` for each table with the same secret `request_id`, which is the only one
        that can collect them or use the code again.
        """
        name = validate_field("name", device_name, lambda form: form.text("name", "This device’s name"))
        used_by = _hash_of(request_id)
        code = self._usable(typed, used_by)._replace(used_by=used_by, device_id=device_id, device_name=name)
        tables = self._tables_of(code)
        if not device_codes.use(self._database, code):
            raise TooLate(_USED, "code")
        return tables

    def collect(self, request_id: str, table_id: str, held: Collection[str] = ()) -> dict[str, str]:
        """Link the device that used a code to its seats at one table, and return its new tokens by seat id.

        It gets none for the seats in `held`, which it has already. Asking again returns the same tokens, unless the
        device has been removed since. Raises `Refusal`.
        """
        code = device_codes.find(self._database, used_by=_hash_of(request_id))
        offer = device_codes.offers(self._database, code.id).get(table_id) if code else None
        if code is None or offer is None:
            raise NotYours(f"This device has no code for that table. {_MAKE_ANOTHER}")
        if code.expires + SECONDS_TO_COLLECT <= self._storage.clock():
            raise TooLate(_EXPIRED, "code")

        def link(table: TableDraft) -> dict[str, str]:
            seats = {seat: by for seat, by in _seats_offered(table, offer).items() if seat not in held}
            # The new device's script never sees the code's id, and so cannot work out these tokens.
            tokens = {seat: first_token(request_id, "device", code.id, table_id, seat) for seat in seats}
            for seat, token in () if offer.is_collected else tokens.items():
                device = LinkedDevice(
                    id=code.device_id,
                    name=code.device_name,
                    linked_at=table.now,
                    token_hash=hashed(token),
                    linked_by=seats[seat],
                )
                add_device(table, seat, device)
            return {seat: token for seat, token in tokens.items() if table.meta.private.opens_seat(hashed(token), seat)}

        tokens = self._storage.write(table_id, link)
        device_codes.mark_collected(self._database, offer)
        if not (tokens or held):
            raise NoSeat("That seat is no longer on offer. Its link has been replaced, or the device was removed.")
        return tokens

    def sign_out(self, table_id: str, tokens: Iterable[str]) -> None:
        """End those of these tokens that are a linked device's own, as `remove_devices` does.

        A seat's link goes on working, and so do the devices that this one linked.
        """
        ending = set(map(hashed, tokens))

        def remove(table: TableDraft) -> None:
            for seat in table.meta.private.devices:
                remove_devices(table, seat, ending)

        stored = self._storage.read(table_id).meta.private.devices
        if any(one.token_hash in ending for devices in stored.values() for one in devices):
            self._storage.write(table_id, remove)

    def _usable(self, typed: str, used_by: str = "") -> CodeRow:
        """Return a typed code's row. Raises `Refusal` if it is wrong, expired, or used by anyone but `used_by`."""
        code = device_codes.find(self._database, code_hash=hashed(read_code(typed)))
        if code is None:
            raise NotFound("That code is wrong. Check it against your other device, or make a new one there.", "code")
        if code.used_by not in ("", used_by):
            raise TooLate(_USED, "code")
        if code.expires <= self._storage.clock():
            raise TooLate(_EXPIRED, "code")
        return code

    def _tables_of(self, code: CodeRow) -> list[OfferedTable]:
        """Return the tables where a code still gives a seat, sorted by name. Raises `TooLate` if there are none."""
        found = []
        for offer in device_codes.offers(self._database, code.id).values():
            try:
                table = self._storage.read(offer.table_id)
            except NotFound:
                continue
            if seats := _seats_offered(table, offer):
                found.append(OfferedTable(table.id, table.meta.name, list(map(table.meta.name_of, seats)), list(seats)))
        if not found:
            raise TooLate(f"That code no longer opens any table. {_MAKE_ANOTHER}", "code")
        return sorted(found, key=lambda one: one.name.casefold())


def _hash_of(request_id: str) -> str:
    """Return what is stored in place of a secret request id. Raises `Refusal` if the id is short enough to guess."""
    if not request_id:
        raise Refusal("Linking a device needs a request id.", "request_id")
    return hashed(first_token(request_id, "device code"))


def _seats_offered(table: TableDraft, offer: OfferRow) -> dict[str, str]:
    """Return the hash of the token that offered each seat, by seat id. Tokens that no longer work are left out."""
    valid = table.meta.private.seats_by_token_hash()
    return {valid[one]: one for one in offer.token_hashes.split() if one in valid}


def add_device(table: TableDraft, seat: str, device: LinkedDevice) -> None:
    """Add a linked device to a seat, unless its token opens that seat already.

    Raises `Refusal` if the seat has too many devices.
    """
    if table.meta.private.opens_seat(device.token_hash, seat):
        return
    devices = table.meta.private.devices.setdefault(seat, [])
    if len(devices) >= MAX_LINKED_DEVICES:
        advice = "Remove one under “Linked devices” on your other device, and then make a new code."
        raise Refusal(f"A seat can have at most {MAX_LINKED_DEVICES} linked devices. {advice}", rule="Limits")
    devices.append(device)
