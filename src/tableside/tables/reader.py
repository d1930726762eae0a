"""Everything that one seat can read of a table."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future

from tableside.content.character_files import character_file
from tableside.engine import views
from tableside.engine.actions import ActionSpec, Preview
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.faces import Face
from tableside.engine.fields import Args, Mode
from tableside.engine.game import Branding
from tableside.engine.log import Entry, Line, seen_by
from tableside.engine.sheets import Sheet
from tableside.engine.text import fold
from tableside.engine.world import Seat
from tableside.forecasting.fights import FightSetup, fight_at_table
from tableside.tables.commands import dispatch
from tableside.tables.errors import NotFound
from tableside.tables.packs import pack_history
from tableside.tables.packs import table_packs as packs
from tableside.tables.packs.pack_history import EarlierPack
from tableside.tables.packs.shelves import Shelf, shelves
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep.reader import PrepReader
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.settings import queries as settings
from tableside.tables.settings.queries import SeatSettings, TableRules
from tableside.tables.story import log, unread, voices, words
from tableside.tables.story.log import Card, Opening, Page
from tableside.tables.story.types import Voice
from tableside.tables.story.unread import Unread
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread
from tableside.tables.views import view
from tableside.tables.views.answers import Answer, answers
from tableside.tables.views.view import ThreadView, View, Waiting


class SeatReader:
    """One table at one revision, as one seat may see it. Get it from `Tables.seat`.

    It holds no connection and no lock, so it can be kept for as long as a download takes. It reads the whole story, and
    the seat's own scene, unless it comes from `in_thread`.
    """

    def __init__(self, storage: Storage, table: TableDraft, seat: Seat, thread: Thread | None = None) -> None:
        self._storage = storage
        self._table = table
        self.seat = seat
        self.game = table.game
        self.table_id = table.id
        self.table_name = table.meta.name
        self.is_archived = table.meta.archived
        self.imported_at = table.meta.imported_at
        # The number of the latest entry.
        self.seq = table.seq
        self.revision = table.snapshot.row.revision
        self._thread = thread
        self.thread_id = thread.id if thread else None
        self.prep = PrepReader(table, seat)

    @property
    def branding(self) -> Branding:
        """The game's name and look at this table."""
        return self._table.branding

    def as_spectator(self) -> "SeatReader":
        """The same table, as far as it is public."""
        return SeatReader(self._storage, self._table, SPECTATOR, self._thread)

    def in_thread(self, named: str | None) -> "SeatReader":
        """The same table, from the thread with an id or a title, or with none, whole. Raises `NotFound`."""
        try:
            thread = threads.find(self._table, self.seat, named) if named else None
        except Refusal as refusal:
            raise NotFound(refusal.message, refusal.field) from None
        return SeatReader(self._storage, self._table, self.seat, thread)

    def at_home(self) -> "SeatReader":
        """The same table, from the seat's own scene."""
        return self.in_thread(self._table.context(self.seat).home_scene())

    def thread(self) -> ThreadView:
        """The thread that it reads, or else the seat's own scene."""
        return ThreadView.of(self._table, self.seat, self._own_thread())

    def _own_thread(self) -> Thread:
        return self._thread or threads.by_id(self._table, self._table.context(self.seat).home_scene())

    def revealed(self) -> int:
        """The latest entry that let more people read the past of its thread, or 0."""
        return self._own_thread().revealed

    def threads(self) -> list[ThreadView]:
        """Every thread that this seat can read, the finished ones too."""
        known = threads.known_to(self._table, self.seat, whole=True)
        return [ThreadView.of(self._table, self.seat, thread) for thread in known]

    def scenes(self) -> list[str]:
        """The ids of the scenes that go on, and that this seat reads."""
        return self._table.context(self.seat).readable_scenes()

    def titles(self) -> dict[str, str]:
        """The title of every thread that this seat can read, by its id."""
        return {thread.id: thread.title for thread in self.threads()}

    def thread_for(self, action: str) -> str | None:
        """The thread that an action is to be given, when its form is opened from this one. None if it needs none."""
        handler = dispatch.find_handler(self._table, action)
        if not handler or handler.place != "scene":
            return self.thread_id if handler and handler.place == "thread" else None
        has_a_choice = len(self.scenes()) > 1
        return view.scene_for(self._table, self.seat, self.thread_id, to_act=True) if has_a_choice else None

    def check_gm(self) -> None:
        """Raise `NotYours` unless this is the GM's seat."""
        if not self.seat.gm:
            raise NotYours("Only the GM can do this.")

    def names(self) -> dict[str, str]:
        """The name of everyone who has ever had a seat, by its id."""
        return self._table.meta.names()

    def seat_faces(self) -> dict[str, Face]:
        """The face of everyone who has ever had a seat, by its id."""
        return {member.id: member.face for member in self._table.meta.members}

    def faces(self, thread: str) -> Mapping[str, Face]:
        """The present face of each name that may have spoken in a thread."""
        return self._table.snapshot.faces(thread)

    def handles(self) -> set[str]:
        """The ids of the seats whose buttons this one presses."""
        return self._table.meta.handled_by(self.seat)

    def action(self, id: str) -> ActionSpec | None:
        """The game's or the table's action with an id, or None if there is none now."""
        handler = dispatch.find_handler(self._table, id)
        return handler.action if handler else None

    def view(self) -> View:
        """The sheets, panels, actions, questions and waits."""
        return view.view(self._table, self.seat, self.thread_id, with_actions=True, whole=True)

    def overview(self, *, with_actions: bool = False) -> View:
        """A quicker `view`: no `parts` or `more` on sheets, no threads that ended long ago, no actions unasked."""
        return view.view(self._table, self.seat, self.thread_id, with_actions=with_actions, whole=False)

    def view_key(self) -> bytes:
        """Equal for two revisions only if the view is the same, but for `seq`. It must not leave the server."""
        return self._table.snapshot.view_key

    def waiting(self) -> list[Waiting]:
        """The questions, turns and replies that the table is waiting on."""
        return view.waiting_for(self._table, self.seat)

    def sheet(self, character_id: str) -> Sheet | None:
        """One character's sheet, or None if this seat knows of no such character."""
        context = self._table.context(self.seat)
        with context.world.unchanging():
            return views.sheet_of(context, character_id)

    def characters(self) -> list[tuple[str, str, Face]]:
        """The id, the name and the face of each character that this seat can post as here, the likeliest first."""
        thread, world = self._own_thread(), self._table.state.world
        can_post = self.seat.id and threads.is_open_to(thread, self.seat)
        found = voices.characters_for(self._table, self.seat, thread) if can_post else []
        return [(one.id, one.name, world.face_of(one)) for one in found]

    def voices(self) -> list[Voice]:
        """For the GM: the other names that they have spoken under, the latest first. Nobody else has any."""
        return self._table.meta.voices if self.seat.gm else []

    def stats(self, character_id: str) -> dict[str, int]:
        """The numbers that `@name` stands for in a roll by one of this seat's characters. Empty for anyone else."""
        world = self._table.state.world
        found = world.find(character_id) if self.seat.id else None
        return words.stats_of(self._table, found if found and world.plays(self.seat, found) else None)

    def preview(self, action: str, args: Args, mode: Mode = "preview") -> Preview:
        """An action's form, filled in as far as `args` go."""
        return dispatch.preview(self._table, self.seat, action, args, mode)

    def answers(self, args: Args, form: Preview) -> list[Answer]:
        """Each answer to the question that `form` previews, if it is only a choice."""
        return answers(self._table, self.seat, args, form)

    def log(self, after: int = 0, limit: int = 100) -> list[Entry]:
        """The entries after a number, oldest first, and `MAX_LIMIT` at most."""
        return log.log(self._table, self.seat, self.thread_id, after, limit)

    def whole_log(self) -> Iterator[Entry]:
        """Every entry, oldest first, read a page at a time."""
        after = 0
        while page := self.log(after, log.MAX_LIMIT):
            yield from page
            after = page[-1].seq

    def page_before(self, before: int | None = None) -> Page:
        """A page of the story's cards: the newest, or those before an entry."""
        return log.page_before(self._table, self.seat, self.thread_id, before)

    def page_after(self, after: int) -> Page:
        """A page of the story's cards: the first after an entry."""
        return log.page_after(self._table, self.seat, self.thread_id, after)

    def opening(self, last_read: int | None) -> Opening:
        """The newest cards, and those at which this seat stopped reading."""
        return log.opening(self._table, self.seat, self._own_thread().id, last_read)

    def changed_since(self, after: int, revision: int | None = None) -> Page:
        """The cards that are new or have been touched since an entry, or have been reacted to since a revision."""
        return log.changed_since(self._table, self.seat, self.thread_id, after, revision)

    def entry(self, seq: int) -> Entry | None:
        """What this seat sees of one entry, in any thread."""
        return next(iter(seen_by(self._table.entries([seq]), self.seat)), None)

    def card_of(self, seq: int) -> Card | None:
        """The card that holds an entry, if this seat can see it."""
        return log.card_of(self._table, self.seat, seq)

    def cards_around(self, seq: int) -> list[Card]:
        """The cards of its thread just before and after an entry."""
        return log.around(self._table, self.seat, self._own_thread().id, seq)

    def search(self, query: str, before: int | None = None) -> Page:
        """The cards that hold every word and quoted phrase of a query, newest first."""
        return log.search_cards(self._table, self.seat, self.thread_id, query, before)

    def search_entries(self, query: str, before: int | None = None) -> list[Entry]:
        """Like `search`, as a page of entries."""
        return log.search(self._table, self.seat, self.thread_id, query, before)[: log.PAGE]

    def chapters(self) -> list[Entry]:
        """The entries that open a scene, in every thread, oldest first."""
        return log.chapters(self._table, self.seat)

    def lore(self) -> dict[str, list[tuple[int, Line]]]:
        """The lines of the lore page by topic, each with its entry's number."""
        return log.lore(self._table, self.seat)

    def since_last_look(self) -> tuple[int | None, list[str]]:
        """How far this seat has read, if that is known, and what has changed on its sheets since."""
        return unread.since_last_look(self._table, self.seat, self._own_thread().id) if self.seat.id else (None, [])

    def unread(self) -> dict[str, Unread]:
        """What is new to this seat in the other threads, by their ids."""
        return unread.counts(self._table, self.seat, self.thread_id or "") if self.seat.id else {}

    def mark_read(self, seq: int | None = None) -> Future[None] | None:
        """Record that this seat has read as far as an entry, or to the end, and give the write's future.

        There is none if it had read that far already, or is a spectator.
        """
        thread, seq = self._own_thread().id, self.seq if seq is None else seq
        document = unread.bookmark(self._table, self.seat, thread, seq) if self.seat.id else None
        return self._storage.write_document(self.table_id, *document) if document else None

    def settings(self) -> SeatSettings:
        """This seat's addresses, and how the table is set up."""
        return settings.settings(self._table, self.seat)

    def rules(self) -> TableRules:
        """The house rules, the GM's notes and the content."""
        return settings.rules(self._table, self.seat)

    def workshop(self, query: str = "", only: str = "", part: int = 1) -> list[Shelf]:
        """For the GM: the table's content, by kind. See `shelves`."""
        self.check_gm()
        return shelves(self._table, query, only, part)

    def own_pack(self) -> str:
        """For the GM: the digest of the pack of what was made at this table, or nothing if there is none."""
        self.check_gm()
        return next(
            (pack.digest for pack in self._table.meta.packs if fold(pack.name) == fold(self._table.own_pack)), ""
        )

    def character_file(self, character_id: str) -> tuple[str, bytes]:
        """The name and the file of a character that this seat plays. Raises `NotFound`."""
        context = self._table.context(self.seat)
        found = context.world.find(character_id)
        if found is None or not context.world.plays(self.seat, found):
            raise NotFound("You play no such character at this table.")
        return found.name, character_file(context, context.reveal(found))

    def earlier_packs(self) -> list[EarlierPack]:
        """For the GM: the versions of packs that have been replaced or removed, the latest first."""
        self.check_gm()
        return pack_history.versions(self._table)[::-1]

    def pack(self, digest: str) -> tuple[str, str]:
        """For the GM: the name and the text of a pack, or of an earlier version of one. Raises `NotFound`."""
        names = {one.id: one.name for one in self.earlier_packs()} | {
            one.digest: one.name for one in self._table.meta.packs
        }
        if digest not in names:
            raise NotFound("This table has no such pack.")
        return names[digest], packs.as_download(self._table, names[digest], self._table.pack_text(digest))

    def fight(self) -> FightSetup:
        """For the GM: the fight to forecast."""
        self.check_gm()
        scene = view.scene_for(self._table, self.seat, self.thread_id)
        return fight_at_table(self.game, self._table.stored_state, self._table.pack_texts(), scene)
