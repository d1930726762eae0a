"""Removing linked devices, together with what was set up through them.

A device's feed and push subscriptions depend on its token, so they end without any help from here.
"""

from collections.abc import Collection

from tableside.engine.audience import GM_ONLY
from tableside.engine.errors import NotYours
from tableside.engine.log import Line
from tableside.engine.runner import TABLE
from tableside.tables.discord.actions import remove_webhook
from tableside.tables.notifications import outbox
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.seats.tokens import new_token
from tableside.tables.seats.types import GM, Address, LinkedDevice


def check_may_make_links(table: TableDraft, token_hash: str) -> None:
    """Raise `NotYours` unless this is the hash of the token in the GM's own link, and not of a linked device's.

    A link that a linked device made would outlast that device, and a new link for the GM would lock its owner out.
    """
    if token_hash != table.meta.private.token_hashes.get(GM):
        raise NotYours(
            "A linked device cannot make links. Use the device where you created this table, or open your own link "
            "on this one. If you have lost both, ask the host for a new link."
        )


def note_entered(table: TableDraft, seat: str, token_hash: str, address: Address) -> None:
    """Record which of a seat's devices has just set an address, so that removing that device deletes the address.

    Every other device loses its claim. If `token_hash` is no device's, as for the seat's link, none has one.
    """
    for device in table.meta.private.devices.get(seat, ()):
        device.entered = [one for one in device.entered if one != address]
        if device.token_hash == token_hash:
            device.entered.append(address)


def with_those_linked_through(devices: list[LinkedDevice], id: str, remover: str) -> set[str]:
    """Return the token hashes of the device with an id, and of every device that was linked through it.

    `remover` is the hash of the token that is removing it. That device stays unless it is the one named, so that nobody
    is locked out by removing their old device from their new one.
    """
    ending = {one.token_hash for one in devices if one.id == id}
    # A device is always listed after the one that linked it.
    for device in devices:
        if device.linked_by in ending and device.token_hash != remover:
            ending.add(device.token_hash)
    return ending


def remove_devices(table: TableDraft, seat: str, token_hashes: Collection[str]) -> None:
    """Remove a seat's devices that have these tokens, and delete the addresses that they entered.

    Removing one of the GM's devices also replaces the invitation and any spectators' link. That logs an entry, so call
    this only where no command is being logged.
    """
    if _end_devices(table, seat, token_hashes) and seat == GM:
        entry = table.new_entry(TABLE, "unlink_device")
        entry.lines.append(Line(text=f"One of your devices was removed. {_replace_shared_keys(table)}", to=GM_ONLY))
        table.append(entry)


def remove_all_devices(table: TableDraft, seat: str) -> list[Line]:
    """Remove all of a seat's devices and the addresses that they entered, and return the lines for the caller to log.

    If the GM had any devices, this also replaces the invitation and any spectators' link, and returns a line that says
    so. Otherwise it returns no lines.
    """
    every = [one.token_hash for one in table.meta.private.devices.get(seat, ())]
    if _end_devices(table, seat, every) and seat == GM:
        return [Line(text=f"Your linked devices were removed. {_replace_shared_keys(table)}", to=GM_ONLY)]
    return []


def _replace_shared_keys(table: TableDraft) -> str:
    """Replace the invitation and any spectators' link, which all the GM's devices show. Return that news."""
    private = table.meta.private
    private.invite = new_token()
    if not private.spectator:
        return "The old invitation has stopped working. The new one is in Settings."
    private.spectator = new_token()
    return "The old invitation and the old link for spectators have stopped working. The new ones are in Settings."


def _end_devices(table: TableDraft, seat: str, token_hashes: Collection[str]) -> bool:
    """End a seat's devices that have these tokens, deleting the addresses that they entered. Return whether any ended.

    A device that stays now counts as linked by whichever device linked the one that has gone.
    """
    devices = table.meta.private.devices.get(seat, [])
    ended = [one for one in devices if one.token_hash in token_hashes]
    for ending in ended:
        devices.remove(ending)
        for device in devices:
            if device.linked_by == ending.token_hash:
                device.linked_by = ending.linked_by
        for address in ending.entered:
            _delete_address(table, seat, address)
    return bool(ended)


def _delete_address(table: TableDraft, seat: str, address: Address) -> None:
    """Delete a seat's Discord ID, or its email address and queued emails, or the table's webhook and channel."""
    private = table.meta.private
    if address == "webhook":
        remove_webhook(table)
    elif contact := private.contacts.get(seat):
        if address == "discord":
            contact.discord = ""
        else:
            contact.email, contact.confirmed = "", False
            outbox.reset_recipient(table, seat)
