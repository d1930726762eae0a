"""Linking a Discord channel to a table, and Discord users to its seats.

A linked user is one of their seat's linked devices. The connection therefore ends when a device's would. Nobody
has that device's token, so only the bot can act through it. See `InProcessToken`.
"""

from typing import NamedTuple

from tableside.engine.errors import NotYours, Refusal
from tableside.engine.log import Line
from tableside.store import leases, queries
from tableside.store.leases import Lease
from tableside.tables.commands import dispatch
from tableside.tables.commands.single_field import validate_field
from tableside.tables.devices.linker import DeviceLinker, add_device
from tableside.tables.devices.removal import note_entered, remove_devices
from tableside.tables.discord.actions import set_mirroring
from tableside.tables.discord.reader import DiscordReader, accounts_of
from tableside.tables.discord.types import IS_MIRRORED, LinkedChannel
from tableside.tables.notifications import outbox
from tableside.tables.notifications.types import Contact
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.retries import first_token
from tableside.tables.persistence.storage import Storage
from tableside.tables.seats import seat_actions
from tableside.tables.seats.tokens import hashed, new_token
from tableside.tables.seats.types import GM, LinkedDevice

GET_A_CODE = "On the table’s page, open Settings and choose “Get a code for Discord”."


class DiscordUser(NamedTuple):
    """Someone whose id Discord itself has vouched for."""

    id: int
    name: str


class DiscordLinks:
    """The tables' connections to Discord."""

    def __init__(self, storage: Storage, linker: DeviceLinker) -> None:
        self._storage, self._linker = storage, linker
        self.clock = storage.clock
        # It is never stored, since a request id that is made from it could collect a seat over HTTP.
        self._secret = new_token()

    def mirrored(self) -> dict[str, int]:
        """Return the revision of each table whose story goes to Discord, by id."""
        return queries.tables_with_document(self._storage.database, IS_MIRRORED)

    def read(self, id: str) -> DiscordReader:
        """Return a reader of a table as it is now. Raises `NotFound`."""
        return DiscordReader(self._storage, self._storage.read(id))

    def offered_by(self, code: str) -> dict[str, str]:
        """Return the id of the seat that a code gives at each table, by the table's id. Raises `Refusal`.

        If it gives several seats at a table, this is the first of them.
        """
        return {table.id: min(table.seat_ids, key=lambda id: int(id[1:])) for table in self._linker.look(code)}

    def link_seat(self, id: str, code: str, user: DiscordUser) -> None:
        """Use up a code, and link a user to the seat that it gives at a table. Raises `Refusal`.

        The user's id becomes the seat's Discord ID for notifications. The seat's earlier user is unlinked, and so is
        this user's earlier seat at the table. The code's other tables and seats are not linked.
        """
        seat = self.offered_by(code).get(id)
        if seat is None:
            raise NotYours(f"That code is for another table. {GET_A_CODE}", "code")
        self._linker.use(code, first_token(self._secret, "code", code, str(user.id)), _device_id(user), "Discord")
        self._storage.write(id, lambda table: self._link(table, seat, user))

    def link_channel(self, id: str, user: int, channel: int, name: str, webhook: str) -> None:
        """Link a table to a channel, and copy the story through `webhook`. Raises `NotYours` unless `user` is the GM.

        The channel's Join button then uses the present invitation. A new channel is announced in the log, and the story
        carries on from where it had got to in any earlier one.
        """

        def work(table: TableDraft) -> None:
            private = table.meta.private
            account = accounts_of(private).get(user)
            if account is None or account.seat != GM:
                raise NotYours("Only the GM can link a channel.")
            is_new = private.channel is None or private.channel.id != channel
            private.channel = LinkedChannel(id=channel, name=name, invitation=hashed(private.invite))
            private.webhook = webhook
            set_mirroring(table, True)
            if is_new:
                # Whoever removes the device that entered an earlier webhook must not remove this one.
                note_entered(table, GM, "", "webhook")
                outbox.reset_recipient(table, "")
                entry = table.new_entry(table.snapshot.seat_for(account.token), "link_discord")
                entry.lines.append(Line(text=f"This table is now played in #{name} on Discord too."))
                table.append(entry)

        self._storage.write(id, work)

    def replace_webhook(self, id: str, channel: int, webhook: str) -> None:
        """Store a new webhook for a table's channel. Do nothing if the table is no longer linked to that channel.

        Discord's queued notifications and last failure are cleared, and the current waits are queued again.
        """

        def work(table: TableDraft) -> None:
            if (private := table.meta.private).channel and private.channel.id == channel:
                private.webhook = webhook
                outbox.reset_recipient(table, "")

        self._storage.write(id, work)

    def join(self, id: str, user: DiscordUser, name: str) -> None:
        """Give a new seat to a user who has pressed Join, and link them to it. Do nothing if they have a seat already.

        Raises `Refusal` if the name is invalid or taken, the table is full or archived, or the invitation has been
        replaced since the channel was linked.
        """

        def work(table: TableDraft) -> None:
            private = table.meta.private
            if user.id in accounts_of(private):
                return
            if private.channel is None or private.channel.invitation != hashed(private.invite):
                raise NotYours("The invitation has been replaced. Ask the GM to type /invite in this channel.")
            dispatch.check_not_archived(table)
            own_name = validate_field("name", name, lambda form: seat_actions.read_name(form, table.meta))
            self._link(table, seat_actions.take_seat(table, own_name).id, user)

        self._storage.write(id, work)

    def _link(self, table: TableDraft, seat: str, user: DiscordUser) -> None:
        """Link a user to a seat, and make their id its Discord ID for notifications.

        This unlinks the seat's earlier user, and this user's earlier seat at the table. Unlinking from the GM's seat
        also replaces the invitation, as `remove_devices` does. Raises `Refusal` if the seat is removed or has too many
        devices.
        """
        private, token_hash = table.meta.private, hashed(new_token())
        if (account := accounts_of(private).get(user.id)) and account.seat == seat:
            return
        if (member := table.meta.member(seat)) is None or member.left:
            raise Refusal("That seat has been removed.")
        for owner, devices in private.devices.items():
            old = [
                one.token_hash for one in devices if one.discord_user == user.id or (one.discord_user and owner == seat)
            ]
            remove_devices(table, owner, old)
        device = LinkedDevice(
            id=_device_id(user),
            name=f"Discord ({user.name})",
            linked_at=table.now,
            token_hash=token_hash,
            entered=["discord"],
            discord_user=user.id,
            after=table.seq,
        )
        note_entered(table, seat, token_hash, "discord")
        add_device(table, seat, device)
        private.contacts.setdefault(seat, Contact()).discord = str(user.id)

    def hold_lease(self, holder: str, seconds: float, note: str) -> bool:
        """Take or renew the right to talk to Discord, with a note for the other processes. Return whether it is held.

        Zero `seconds` gives it up.
        """
        now = self.clock()
        return leases.hold(self._storage.database, Lease("discord", holder, now + seconds, note), now)

    def lease_note(self) -> str:
        """Return the note of the process that talks to Discord, or "" if none does."""
        lease = leases.find(self._storage.database, "discord")
        return lease.note if lease and lease.until > self.clock() else ""


def _device_id(user: DiscordUser) -> str:
    """Return the id of the linked device that stands for a Discord user. It is a hash of their user id."""
    return hashed(f"discord {user.id}")[:16]
