"""The one way in to the tables, for the web server, the command line and the Python API."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

import msgspec

from tableside.dice import SECURE, Source
from tableside.engine.errors import NotYours, Refusal, TooLate
from tableside.engine.fields import Args
from tableside.engine.game import AnyGame, Branding
from tableside.engine.log import Entry
from tableside.engine.seats import Seat
from tableside.engine.text import fold, is_storable
from tableside.games import registry
from tableside.imaging.converting import convert
from tableside.store import queries
from tableside.store.queries import Head, Request
from tableside.store.writer import Conflict
from tableside.tables import admin, creation
from tableside.tables.backlog import steps
from tableside.tables.commands import dispatch
from tableside.tables.commands.catalog import RESERVED_IDS
from tableside.tables.commands.command import Command, DrawnDice
from tableside.tables.commands.single_field import validate_field
from tableside.tables.creation import CreatedTable
from tableside.tables.devices.browsers import Browsers
from tableside.tables.devices.linker import DeviceLinker
from tableside.tables.discord.links import DiscordLinks
from tableside.tables.errors import NoSeat, NotFound, Unavailable
from tableside.tables.imports.importer import Importer
from tableside.tables.inbox.reader import InboxReader
from tableside.tables.notifications import contact_actions
from tableside.tables.notifications.scheduler import Scheduler
from tableside.tables.persistence import retries
from tableside.tables.persistence.draft import ServerInfo, TableDraft
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep import images, welcome
from tableside.tables.prep.reader import ImageView
from tableside.tables.prep.welcome import Welcome
from tableside.tables.reader import SeatReader
from tableside.tables.seats import seat_actions
from tableside.tables.seats.tokens import borrowed_token, hashed, may_use_request_id
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.story.feed import Feed, feed
from tableside.tables.transfer import exporting, importing
from tableside.tables.transfer.exporting import Progress
from tableside.tables.transfer.scratch import needing_scratch_space


class Seated(msgspec.Struct):
    """A new seat's id, and the token that opens it."""

    seat: str
    token: str


class Receipt(msgspec.Struct, omit_defaults=True):
    """The number of the entry that a command made, and the tokens of any new links, by seat id.

    If there is exactly one new link, its token is also in `token`.
    """

    seq: int
    token: str | None = None
    tokens: dict[str, str] = {}

    def __post_init__(self) -> None:
        """Set `token` if `tokens` has exactly one."""
        if len(self.tokens) == 1:
            (self.token,) = self.tokens.values()


class Tables:
    """Every table in one database. Safe to use from many threads, and beside other processes.

    A method that changes a table returns once the change is on disk. If it raises, nothing has changed. It raises
    `Refusal` for a mistake that the caller can fix, `NewerFormat` for data from a later release, or `Unavailable` for a
    database failure.
    """

    def __init__(self, database: str | Path, dice: Source = SECURE, clock: Callable[[], float] = time.time) -> None:
        """Open and migrate the database at a path or URL, and create the helpers, such as `importer` and `inbox`.

        The `scheduler` is created too, but is not started.
        """
        self.server = ServerInfo(RESERVED_IDS, lambda: self.browsers.private_push_key)
        self._storage = Storage(database, clock, self.server)
        self.dice = dice
        # How many bytes of images one table may hold.
        self.image_quota = images.DEFAULT_QUOTA
        # Whether anyone may import a table, and so an import's size must be limited.
        self.limits_imports = False
        self.importer = Importer(self._storage, lambda: self.image_quota)
        self.inbox = InboxReader(self._storage)
        self.linker = DeviceLinker(self._storage)
        self.discord = DiscordLinks(self._storage, self.linker)
        self.browsers: Browsers = Browsers(self._storage, self.submit)
        self.scheduler = Scheduler(self._storage, lambda low, high: self.dice(low, high))

    def __str__(self) -> str:
        """Return the database's path, or its address without the password."""
        return str(self._storage.database)

    @property
    def file(self) -> Path | None:
        """Return the path of the SQLite file, or None for any other database."""
        return self._storage.database.path

    def close(self) -> None:
        """Close the connections to the database."""
        self._storage.database.close()

    def check_writable(self) -> None:
        """Raise `Unavailable` unless the database can be written to."""
        self._storage.check_writable()

    def on_commit(self, listener: Callable[[str, int, list[Entry]], None]) -> None:
        """Call `listener` with the table's id, revision and new entries after each commit in this process, in order.

        It replaces any earlier listener.
        """
        self._storage.on_commit = listener

    def heads(self, ids: list[str]) -> dict[str, Head]:
        """Return each table's latest entry number and revision, by id. Deleted tables are left out."""
        return queries.heads(self._storage.database, ids)

    def create(
        self, game_id: str, name: str, example: bool = False, *, starter: str = "", pack: str = "", request_id: str = ""
    ) -> CreatedTable:
        """Create a table: empty, with the game's example in play, or with a starter or the text of a pack.

        Sending the same arguments again with the same secret `request_id` returns the same table.
        """
        game = registry.game(game_id)
        if example and creation.example_name(game) is None:
            raise Refusal(f"{game.name} has no example table.", "example")
        name = validate_field("name", name, lambda form: form.text("name", "The table’s name"))
        token = retries.first_token(request_id, "create", game.id, name, str(example), starter, pack)

        def store() -> CreatedTable:
            table = self._storage.draft(creation.first_row(creation.table_id_for(token), game, name, example))
            creation.set_up(table, creation.first_pack(game, name, example=example, starter=starter, pack=pack))
            created = creation.seat_gm(table, token)
            self._storage.create(table)
            return created

        return self._create_once(token, store)

    def _create_once(self, token: str, store: Callable[[], CreatedTable]) -> CreatedTable:
        """Call `store` to create the table for this GM token, unless an earlier copy of the request created it."""
        id = creation.table_id_for(token)
        with suppress(NotFound):
            return self._created_earlier(id, token)
        try:
            return store()
        except (Conflict, Refusal) as error:
            # Another copy of the request may have stored the table meanwhile, which would explain the error.
            with suppress(NotFound):
                return self._created_earlier(id, token)
            if isinstance(error, Conflict):
                raise TooLate("That table is still being stored. Wait a minute, and then try again.") from None
            raise

    def _created_earlier(self, id: str, token: str) -> CreatedTable:
        """Return the table that an earlier copy of a request created.

        Raises `NotFound` if there is none, or `TooLate` if `token` no longer opens it.
        """
        table = self._storage.read(id)
        try:
            table.snapshot.seat_for(token)
        except NoSeat:
            raise TooLate("That request made a table whose link has since been replaced.", "request_id") from None
        return CreatedTable(id, token, table.meta.private.invite)

    def take_example_seats(self, id: str, token: str) -> dict[str, str]:
        """Issue a new token for every player, so that the GM can try an example table as them. GM only.

        Returns the tokens by seat id, with players who are being waited on first. Their old tokens stop working.
        Raises `NotYours` if the table is not an example.
        """
        self.seat(id, token).check_gm()
        return self._storage.write(id, creation.issue_players_tokens)

    def game_of(self, id: str) -> AnyGame:
        """Return the game that a table plays. This needs no token."""
        return self._storage.read(id).game

    def branding_of(self, id: str) -> Branding:
        """Return the game's name and look at a table. This needs no token."""
        return self._storage.read(id).branding

    def invited_to(self, id: str, invite: str) -> tuple[str, Welcome | None]:
        """Return a table's name, and its welcome page if it has one.

        Raises `NotYours` unless `invite` is its current invitation, or `NotFound` if there is no such table.
        """
        table = self._storage.read(id)
        seat_actions.check_invitation(table, invite)
        return table.meta.name, welcome.read(table)

    def welcome_image(self, id: str, image: str, key: str) -> bytes:
        """Return a picture of a table's welcome page, given its key from `invited_to`. Raises `NotFound`."""
        return welcome.image_file(self._storage.read(id), image, key)

    def join(self, id: str, invite: str, name: str, request_id: str = "") -> Seated:
        """Give a new seat to someone who has the invitation.

        Raises `Refusal` if the invitation is wrong, the name is invalid or taken, or the table is full or archived.
        Sending the same name again with the same secret `request_id` returns the same seat and token, for as long as
        that token opens the seat.
        """
        token = retries.first_token(request_id, "join", id, fold(name))

        def earlier(table: TableDraft) -> Seated | None:
            with suppress(NoSeat):
                return Seated(table.snapshot.seat_id_for(token), token)
            seat_actions.check_invitation(table, invite)
            return None

        def work(table: TableDraft) -> Seated:
            if seated := earlier(table):
                return seated
            dispatch.check_not_archived(table)
            member = seat_actions.take_seat(
                table, validate_field("name", name, lambda form: seat_actions.read_name(form, table.meta))
            )
            table.meta.private.set_link(member.id, token)
            return Seated(member.id, token)

        # Checked before the table's lock too, so that nobody without an invitation can make the table wait.
        return earlier(self._storage.read(id)) or self._storage.write(id, work)

    def seat(self, id: str, token: str) -> SeatReader:
        """Return a reader of the table as it is now, for the seat that `token` opens. Raises `NotFound` or `NoSeat`."""
        table = self._storage.read(id)
        return SeatReader(self._storage, table, table.snapshot.seat_for(token), token)

    @contextmanager
    def reading(self, id: str) -> Iterator[Callable[[str], SeatReader]]:
        """Yield a function like `seat`, which takes only a token and reads the revision from when the block began.

        Its readers share their work, so use them only inside the block and on one thread.
        """
        table = self._storage.read(id)
        with table.state.world.read_only():
            yield lambda token: SeatReader(self._storage, table, table.snapshot.seat_for(token), token)

    def seats_opened(self, id: str, tokens: Iterable[str]) -> dict[str, Seat]:
        """Return the seat that each valid token opens, by token. The spectators' token gives `SPECTATOR`."""
        snapshot, opened = self._storage.read(id).snapshot, {}
        for token in tokens:
            with suppress(NoSeat):
                opened[token] = snapshot.seat_for(token)
        return opened

    def seats_to_borrow(self, id: str, tokens: Iterable[str]) -> dict[str, Seat]:
        """Return each player who has no device, keyed by a `borrowed_token` that opens their seat.

        It is empty unless one of `tokens` is the GM's. The keys contain that token, so they must never be shown.
        """
        own = next((token for token, seat in self.seats_opened(id, tokens).items() if seat.gm), None)
        players = self._storage.read(id).snapshot.meta.without_devices()
        return {borrowed_token(own, one.id): one for one in players} if own else {}

    def submit(self, id: str, token: str, request_id: str, action: str, args: Args) -> Receipt:
        """Run a command, and return its receipt. Repeating a request id returns the first receipt and changes nothing.

        Reusing an id for a different command raises `TooLate`. A command that is anonymous or makes no entry stores no
        id, and so runs again. A repeated receipt includes a new link's token for only ten minutes. During that time,
        even the token that was replaced can repeat the request. If the command adds to the table's backlog, that work
        is done before this returns.
        """
        if not (0 < len(request_id) <= 100 and is_storable(request_id) and may_use_request_id(token, request_id)):
            raise Refusal("A request id is text of 1 to 100 characters.", "request_id")
        digest, dice = _digest(action, args), DrawnDice(self.dice)
        request, has_backlog = retries.LinkRequest(token, request_id, digest), False

        def work(table: TableDraft, seat_id: str) -> Receipt:
            nonlocal has_backlog
            command = Command(table, table.meta.member(seat_id) or SPECTATOR, action, dice.for_attempt())
            command.token_hash = hashed(token)
            backlog_before = table.meta.private.backlog.size()
            dispatch.run(command, args)
            dispatch.finish(command, request_id, digest)
            has_backlog = table.meta.private.backlog.size() > backlog_before
            seq = min(command.entry.seq, table.seq)
            return Receipt(seq, tokens=retries.issue_links(table, request, command.new_links, seq))

        def repeat(earlier: Request) -> Receipt:
            if earlier.digest != digest:
                raise TooLate("That request id was already used for another command.", "request_id")
            return Receipt(earlier.seq)

        def recall(table: TableDraft) -> Receipt | None:
            answer = retries.recall_links(table, request)
            return Receipt(answer[0], tokens=answer[1]) if answer else None

        receipt = self._storage.write_once(id, token, request_id, work, repeat, recall)
        if has_backlog:
            # The command itself is stored, so it has not failed. The scheduler finishes whatever is left undone here.
            with suppress(Unavailable, NotFound):
                steps.finish(self._storage, id)
        return receipt

    def check_may_add_image(self, id: str, token: str) -> None:
        """Raise `Refusal` if no image at all could be added, so that none is uploaded or converted in vain."""
        self._uploader(self._storage.read(id), token, 1)

    def add_image(self, id: str, token: str, file: IO[bytes], description: str = "", request_id: str = "") -> ImageView:
        """Convert and store the picture in a file on disk, and return its details. Converting does not lock the table.

        The same picture, sent again by the same seat with the same `request_id`, is stored once.
        """
        image_id = hashed(f"image {token} {request_id} {_checksum(file)}")[:16] if request_id else ""
        if stored := images.find(self._storage.read(id), [image_id]).get(image_id):
            self.seat(id, token)
            return ImageView.of(stored)
        self.check_may_add_image(id, token)
        words = validate_field(
            "description", description, lambda form: form.sentence("description", "The description", required=False)
        )
        converted = convert(file)

        def work(table: TableDraft) -> ImageView:
            if stored := images.find(table, [image_id]).get(image_id):
                return ImageView.of(stored)
            seat = self._uploader(table, token, sum(map(len, converted.files)))
            return ImageView.of(images.add(table, seat, converted, words, image_id))

        return self._storage.write(id, work)

    def _uploader(self, table: TableDraft, token: str, size: int) -> Seat:
        """Return the seat that `token` opens. Raises `Refusal` unless it may add `size` bytes of images."""
        seat = table.snapshot.seat_for(token)
        if not seat.id:
            raise NotYours("A spectator can only read.")
        dispatch.check_not_archived(table)
        images.check_quota(table, seat, size, self.image_quota)
        return seat

    def answer_email(self, id: str, code: str, wanted: bool) -> None:
        """Confirm the email address that was sent `code` if emails are `wanted`, or else remove it.

        With an unknown code, confirming raises `NotFound` and removing does nothing.
        """
        # Check before taking the table's lock, so that nobody without a code can make the table wait.
        if contact_actions.seat_with_code(self._storage.read(id), code, wanted):
            self._storage.write(id, lambda table: contact_actions.answer_email(table, code, wanted))

    def feed(self, id: str, key: str) -> Feed:
        """Return the feed with this key, which lists one seat's waits and mentions. Raises `NoSeat`."""
        return feed(self._storage.read(id), key)

    def import_table(
        self, file: IO[bytes], progress: Progress = lambda done, total: None, *, request_id: str = ""
    ) -> CreatedTable:
        """Store an exported table under a new id, and return that with a new GM's token and invitation.

        The players need new links. The same file with the same secret `request_id` is stored once.
        """
        token = retries.first_token(request_id, "import", _checksum(file) if request_id else "")
        with needing_scratch_space():
            return self._create_once(
                token,
                lambda: importing.import_table(
                    self._storage, file, token, self.image_quota, self.limits_imports, progress
                ),
            )

    def export(self, id: str, file: IO[bytes], progress: Progress = lambda done, total: None) -> None:
        """Write a table to a file. It asks for no token: that is for the caller to check."""
        with self._storage.read_in_transaction(id) as table:
            exporting.export(table, file, progress)
        # Flush now, so that a full disk is reported before the caller starts to send the file.
        file.flush()

    def summaries(self) -> list[admin.TableSummary]:
        """Return a summary of every table for the host, most recently played first."""
        return admin.summaries(self._storage)

    def invitation(self, id: str) -> admin.Invitation:
        """Return a table's invitation. The caller must check that the host is asking. Raises `NotFound`."""
        meta = self._storage.read(id).meta
        return admin.Invitation(id, meta.name, meta.private.invite)

    def recover(self, id: str) -> str:
        """Issue and return a new token for a table's GM. The caller must check that the host is asking.

        The old token and the GM's linked devices stop working, and the GM's contact details are deleted. If there were
        any such devices, the invitation and the spectators' link are replaced too.
        """
        return self._storage.write(id, admin.recover)


def _checksum(file: IO[bytes]) -> str:
    """Return the SHA-256 of a whole file, and leave the file at its start."""
    file.seek(0)
    digest = hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    file.seek(0)
    return digest


def _digest(action: str, args: Args) -> str:
    """Return a digest of a command's action and arguments. Raises `Refusal` if they cannot be encoded as JSON."""
    try:
        return hashed(msgspec.json.encode([action, args], order="sorted").decode())[:32]
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise Refusal("The arguments must be plain text, numbers, lists and true or false.", "args") from None
