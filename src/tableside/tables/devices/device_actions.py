"""The action that removes a linked device. A player's removal is not logged, since the GM reads the whole log."""

from tableside.engine.actions import action
from tableside.tables.commands.command import TableForm
from tableside.tables.devices.queries import devices_of
from tableside.tables.devices.removal import remove_devices, with_those_linked_through


@action("Remove a linked device", minor=True, searchable=False, while_archived=True, changes_links=True)
def unlink_device(form: TableForm) -> None:
    """The device can no longer open your seat at this table, and its notifications and its feed stop.

    Any devices that were linked from it are removed too, as are any email address and Discord settings entered on it.
    """
    own = devices_of(form.table, form.seat)
    device = form.pick("device", "Device", own, guess=False, none="You have no linked devices.")
    if form.seat.gm:
        form.note("The invitation and any link for spectators will be replaced, since that device could read them.")
    form.button = "Remove"
    command = form.done()
    command.is_logged = False
    ending = with_those_linked_through(form.meta.private.devices[form.seat.id], device.id, command.token_hash)
    remove_devices(form.table, form.seat.id, ending)
