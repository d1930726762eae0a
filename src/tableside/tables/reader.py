"""Everything that one seat can read of a table."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from typing import Any

from tableside.engine import views
from tableside.engine.actions import Action, Preview
from tableside.engine.errors import NotYours
from tableside.engine.faces import Face
from tableside.engine.fields import Args, Mode
from tableside.engine.log import Entry, Line
from tableside.engine.sheets import Sheet
from tableside.engine.world import Seat
from tableside.forecasting.fights import Fight, fight_at_table
from tableside.kit.character_files import character_file
from tableside.tables import dispatch
from tableside.tables.actions import posts
from tableside.tables.desk import SPECTATOR
from tableside.tables.errors import NotFound
from tableside.tables.queries import log, settings, view
from tableside.tables.queries.answers import Answer, answers
from tableside.tables.queries.log import Card, Opening, Page
from tableside.tables.queries.settings import SeatSettings, TableRules
from tableside.tables.queries.view import View, Waiting
from tableside.tables.storage import Storage
from tableside.tables.transaction import Table


class SeatReader:
    """One table at one revision, as one seat may see it. Get it from `Tables.seat`.

    It holds no connection and no lock, so it can be kept for as long as a download takes.
    """

    def __init__(self, storage: Storage, table: Table, seat: Seat, can_email: bool) -> None:
        self._storage = storage
        self._table = table
        self._can_email = can_email
        self.seat = seat
        self.game = table.game
        self.table_id = table.id
        self.table_name = table.desk.name
        self.is_archived = table.desk.archived
        # The number of the latest entry.
        self.seq = table.seq

    def as_spectator(self) -> "SeatReader":
        """The same table, as far as it is public."""
        return SeatReader(self._storage, self._table, SPECTATOR, self._can_email)

    def check_gm(self) -> None:
        """Raise `NotYours` unless this is the GM's seat."""
        if not self.seat.gm:
            raise NotYours("Only the GM can do this.")

    def names(self) -> dict[str, str]:
        """The name of everyone who has ever had a seat, by its id."""
        return self._table.desk.names()

    def seat_faces(self) -> dict[str, Face]:
        """The face of everyone who has ever had a seat, by its id."""
        return {member.id: member.face for member in self._table.desk.members}

    def faces(self) -> Mapping[str, Face]:
        """The face of each character who is not hidden, by name."""
        return self._table.snapshot.faces

    def handles(self) -> set[str]:
        """The ids of the seats whose buttons this one presses."""
        return self._table.desk.handled_by(self.seat)

    def action(self, id: str) -> Action[Any] | None:
        """The game's or the table's action with an id, or None if there is none now."""
        return self.game.actions.get(id) or dispatch.TABLE_ACTIONS.get(id)

    def view(self) -> View:
        """The sheets, panels, actions, questions and waits."""
        return view.view(self._table, self.seat, self._can_email, with_actions=True, whole_sheets=True)

    def overview(self, *, with_actions: bool = False) -> View:
        """A quicker `view`, whose sheets have no `parts` or `more`, and which lists the actions only if asked."""
        return view.view(self._table, self.seat, self._can_email, with_actions=with_actions, whole_sheets=False)

    def view_key(self) -> bytes:
        """Equal for two revisions only if the view is the same, but for `seq`. It must not leave the server."""
        return self._table.snapshot.view_key

    def waiting(self) -> list[Waiting]:
        """The questions and turns that the table is waiting on."""
        return view.waiting_for(self._table, self.seat)

    def sheet(self, character_id: str) -> Sheet | None:
        """One character's sheet, or None if this seat knows of no such character."""
        sitting = self._table.sitting(self.seat)
        found = (one for one in sitting.world.seen_by(self.seat) if one.id == character_id)
        with sitting.world.unchanging():
            return next((views.sheet_of(sitting, one) for one in found), None)

    def voices(self) -> list[tuple[str, str, Face]]:
        """The id, the name and the face of each character that this seat can post as, the likeliest first."""
        voices = posts.voices(self._table, self.seat) if self.seat.id else []
        return [(one.id, one.name, self._table.state.world.face_of(one)) for one in voices]

    def stats(self, character_id: str) -> dict[str, int]:
        """The numbers that `@name` stands for in a roll by one of this seat's voices. Empty for anyone else."""
        voices = posts.voices(self._table, self.seat) if self.seat.id else []
        return posts.stats_of(self._table, next((one for one in voices if one.id == character_id), None))

    def preview(self, action: str, args: Args, mode: Mode = "preview") -> Preview:
        """An action's form, filled in as far as `args` go."""
        return dispatch.preview(self._table, self.seat, action, args, mode, self._can_email)

    def answers(self, args: Args, form: Preview) -> list[Answer]:
        """Each answer to the question that `form` previews, if it is only a choice."""
        return answers(self._table, self.seat, args, form)

    def log(self, after: int = 0, limit: int = 100) -> list[Entry]:
        """The entries after a number, oldest first, and `MAX_LIMIT` at most."""
        return log.log(self._table, self.seat, after, limit)

    def whole_log(self) -> Iterator[Entry]:
        """Every entry, oldest first, read a page at a time."""
        after = 0
        while page := self.log(after, log.MAX_LIMIT):
            yield from page
            after = page[-1].seq

    def page_before(self, before: int | None = None) -> Page:
        """A page of the story's cards: the newest, or those before an entry."""
        return log.page_before(self._table, self.seat, before)

    def page_after(self, after: int) -> Page:
        """A page of the story's cards: the first after an entry."""
        return log.page_after(self._table, self.seat, after)

    def opening(self, last_read: int | None) -> Opening:
        """The newest cards, and those at which this seat stopped reading."""
        return log.opening(self._table, self.seat, last_read)

    def changed_since(self, after: int) -> Page:
        """The cards that are new since an entry, or that have been touched since."""
        return log.changed_since(self._table, self.seat, after)

    def card_of(self, seq: int) -> Card | None:
        """The card that holds an entry, if this seat can see it."""
        return log.card_of(self._table, self.seat, seq)

    def cards_around(self, seq: int) -> list[Card]:
        """The cards just before and after an entry, with its own."""
        return log.around(self._table, self.seat, seq)

    def search(self, query: str, before: int | None = None) -> Page:
        """The cards that hold every word of a query, newest first."""
        return log.search(self._table, self.seat, query, before)

    def lore(self) -> dict[str, list[tuple[int, Line]]]:
        """The lines of the lore page by topic, each with its entry's number."""
        return log.lore(self._table, self.seat)

    def since_last_look(self) -> tuple[int | None, list[str]]:
        """How far this seat has read, if that is known, and what has changed on its sheets since."""
        return log.since_last_look(self._table, self.seat) if self.seat.id else (None, [])

    def mark_read(self, seq: int | None = None) -> Future[None] | None:
        """Record that this seat has read as far as an entry, or to the end, and give the write's future.

        There is none if it had read that far already, or is a spectator.
        """
        document = log.bookmark(self._table, self.seat, self.seq if seq is None else seq) if self.seat.id else None
        return self._storage.write_document(self.table_id, *document) if document else None

    def settings(self) -> SeatSettings:
        """This seat's addresses, and how the table is set up."""
        return settings.settings(self._table, self.seat)

    def rules(self) -> TableRules:
        """The house rules, the GM's notes and the content."""
        return settings.rules(self._table, self.seat)

    def character_file(self, character_id: str) -> tuple[str, bytes]:
        """The name and the file of a character that this seat plays. Raises `NotFound`."""
        sitting = self._table.sitting(self.seat)
        found = sitting.world.find(character_id)
        if found is None or not sitting.world.plays(self.seat, found):
            raise NotFound("You play no such character at this table.")
        return found.name, character_file(sitting, found)

    def pack(self, digest: str) -> tuple[str, str]:
        """For the GM: the name and the text of one of the table's packs. Raises `NotFound`."""
        self.check_gm()
        for pack in self._table.desk.packs:
            if pack.digest == digest:
                return pack.name, self._table.pack_text(digest)
        raise NotFound("This table has no such pack.")

    def fight(self) -> Fight:
        """For the GM: the fight to forecast."""
        self.check_gm()
        return fight_at_table(self.game, self._table.stored_state, self._table.pack_texts())
