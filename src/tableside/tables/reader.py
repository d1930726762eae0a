"""Everything that one seat can read of a table."""

from collections.abc import Iterator, Mapping

from tableside.content.character_files import character_file
from tableside.engine import views
from tableside.engine.actions import ActionSpec, Preview
from tableside.engine.errors import NotYours, Refusal
from tableside.engine.faces import Face
from tableside.engine.fields import Args, Mode
from tableside.engine.game import Branding
from tableside.engine.log import Entry, Line, seen_by
from tableside.engine.seats import Seat
from tableside.engine.sheets import Sheet
from tableside.engine.text import fold
from tableside.engine.views import ActionListing
from tableside.forecasting.fights import FightSetup, can_forecast, fight_at_table
from tableside.tables.commands import dispatch
from tableside.tables.devices.queries import DeviceView, devices_of
from tableside.tables.errors import NotFound
from tableside.tables.imports.queries import ImportView, imports
from tableside.tables.inbox.rows import InboxRow, row_for
from tableside.tables.packs import pack_history
from tableside.tables.packs.pack_history import EarlierPack
from tableside.tables.packs.table_packs import as_download
from tableside.tables.packs.workshop_lists import EntryGroup, entry_groups
from tableside.tables.people.reader import PeopleReader
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.persistence.storage import Storage
from tableside.tables.prep.reader import PrepReader
from tableside.tables.seats.seat_actions import JOIN
from tableside.tables.seats.tokens import hashed
from tableside.tables.seats.types import SPECTATOR
from tableside.tables.settings.first_steps import FirstSteps, first_steps
from tableside.tables.settings.queries import SeatSettings, TableRules, seat_settings, table_rules
from tableside.tables.story import log, sheet_changes, summaries, unread, voices, words
from tableside.tables.story.catch_up import Absence, CatchUp
from tableside.tables.story.log import Card, CardPage, InitialCards
from tableside.tables.story.search import search_cards, search_entries
from tableside.tables.story.summaries import SceneSummary
from tableside.tables.story.unread import Unread
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread
from tableside.tables.views import view
from tableside.tables.views.answers import Answer, answers
from tableside.tables.views.view import Takebacks, ThreadView, View, Waiting


class SeatReader:
    """One table at one revision, as one seat may see it. Get it from `Tables.seat`.

    It holds no connection or lock, so it can be kept for as long as a download takes. By default it reads the log of
    every thread, and the seat's home scene. `in_thread` narrows it to one thread. A method that is marked "GM only"
    raises `NotYours` for anyone else.
    """

    def __init__(
        self, storage: Storage, table: TableDraft, seat: Seat, token: str, thread: Thread | None = None
    ) -> None:
        """Copy a few of the table's details, and make the `prep` and `people` readers. `token` is not checked."""
        self._token = token
        self._storage = storage
        self._table = table
        self.seat = seat
        self.game = table.game
        self.table_id = table.id
        # It changes when a backup is restored.
        self.database_id = storage.database_id
        self.table_name = table.meta.name
        self.is_archived = table.meta.archived
        self.is_example = table.meta.example
        self.has_safety_pause = table.meta.pace.safety_pause is not None
        # The number of the latest entry.
        self.seq = table.seq
        self.revision = table.snapshot.row.revision
        self._thread = thread
        self.thread_id = thread.id if thread else None
        self.prep = PrepReader(table, seat)
        self.people = PeopleReader(table, seat)

    @property
    def branding(self) -> Branding:
        """Return the game's name and look at this table."""
        return self._table.branding

    def as_spectator(self) -> "SeatReader":
        """Return a reader of the same table that sees only what is public."""
        return SeatReader(self._storage, self._table, SPECTATOR, "", self._thread)

    def in_thread(self, named: str | None) -> "SeatReader":
        """Return a reader of the thread with this id or title, or of all threads for None or "".

        Raises `NotFound` if this seat can read no such thread, or if the title fits several.
        """
        try:
            thread = threads.find(self._table, self.seat, named) if named else None
        except Refusal as refusal:
            raise NotFound(refusal.message, refusal.field) from None
        return SeatReader(self._storage, self._table, self.seat, self._token, thread)

    def at_home(self) -> "SeatReader":
        """Return a reader of the seat's home scene."""
        return self.in_thread(self._table.context(self.seat).home_scene())

    def thread(self) -> ThreadView:
        """Return the view of this reader's thread, or of the seat's home scene if it reads all threads."""
        return ThreadView.of(self._table, self.seat, self._own_thread())

    def _own_thread(self) -> Thread:
        """Return this reader's thread, or the seat's home scene if it reads all threads."""
        return self._thread or threads.by_id(self._table, self._table.context(self.seat).home_scene())

    def revealed(self) -> int:
        """Return the number of the latest entry that shared this thread's earlier posts with more readers, or 0."""
        return self._own_thread().revealed

    def threads(self) -> list[ThreadView]:
        """Return every thread that this seat can read, including finished ones."""
        known = threads.known_to(self._table, self.seat, whole=True)
        return [ThreadView.of(self._table, self.seat, thread) for thread in known]

    def scenes(self) -> list[str]:
        """Return the ids of the open scenes that this seat can read."""
        return self._table.context(self.seat).readable_scenes()

    def titles(self) -> dict[str, str]:
        """Return the title of every thread that this seat can read, by id."""
        return {thread.id: thread.title for thread in self.threads()}

    def thread_for(self, action: str) -> str | None:
        """Return the `thread` argument for an action that is opened from this thread, or None if it needs none.

        An action that is taken in any thread gets this one. One that is taken in a scene gets this scene if the seat
        can act in it, or else its home scene, but gets None unless the seat can read several. An unknown action gets
        None.
        """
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
        """Return the name of everyone who has ever had a seat, by seat id."""
        return self._table.meta.names()

    def seats_with_devices(self) -> int:
        """Return how many seats could be online, including the GM's. Players who have no device are not counted."""
        return sum(not member.no_device for member in self._table.meta.seated())

    def seat_faces(self) -> dict[str, Face]:
        """Return the face of everyone who has ever had a seat, by seat id."""
        return {member.id: member.face for member in self._table.meta.members}

    def faces(self, thread: str) -> Mapping[str, Face]:
        """Return the current faces by name: every hero's, and those of a scene's unhidden NPCs.

        A seat that does not read the scene now, as after leaving a private one, gets only the heroes'.
        """
        table = self._table
        is_reader = any(one.id == thread and one.readers.includes(self.seat) for one in table.meta.threads)
        return table.snapshot.faces(thread if is_reader else "", lambda: table.state.world)

    def handles(self) -> set[str]:
        """Return the ids of the seats that this seat acts for: its own, and for the GM, players with no device."""
        return self._table.meta.handled_by(self.seat)

    def action(self, id: str) -> ActionSpec | None:
        """Return the game action or table action with this id, whether or not this seat may take it, or None."""
        handler = dispatch.find_handler(self._table, id)
        return handler.action if handler else None

    def is_bookkeeping(self, entry: Entry) -> bool:
        """Whether the story folds an entry away. That is so if its action is minor and nothing more came of it."""
        action = self.action(entry.action)
        return (action.minor if action else entry.action == JOIN) and entry.is_plain

    def view(self) -> View:
        """Return the seat's full view: its sheets, panels, actions, questions and waits."""
        return view.view(self._table, self.seat, self.thread_id, with_actions=True, whole=True)

    def overview(self, *, with_actions: bool = False) -> View:
        """Return a cheaper `view`, without the sheets' `parts` and `more`, old threads, or (by default) actions."""
        return view.view(self._table, self.seat, self.thread_id, with_actions=with_actions, whole=False)

    def actions(self) -> list[ActionListing]:
        """Return only the view's list of actions."""
        return view.actions_for(self._table, self.seat, self.thread_id)

    def view_key(self) -> bytes:
        """Return a cache key for the view, apart from its `seq`, undo, rerolls and actions.

        It is the same for every seat and thread, so add those to it. It depends on secrets, and must not leave the
        server.
        """
        return self._table.snapshot.view_key(self._table.state.world)

    def takebacks(self) -> Takebacks:
        """Return only the view's undo and rerolls."""
        return view.takebacks(self._table, self.seat)

    def waiting(self) -> list[Waiting]:
        """Return the questions, turns and replies that this seat knows the table is waiting on."""
        return view.waiting_for(self._table, self.seat)

    def sheet(self, character_id: str) -> Sheet | None:
        """Return a character's sheet, or None if this seat knows of no such character."""
        context = self._table.context(self.seat)
        with context.world.read_only():
            return views.sheet_of(context, character_id)

    def characters(self) -> list[tuple[str, str, Face]]:
        """Return the id, name and face of each character that this seat can post as here, likeliest first."""
        thread, world = self._own_thread(), self._table.state.world
        can_post = self.seat.id and threads.is_open_to(thread, self.seat)
        found = voices.characters_for(self._table, self.seat, thread) if can_post else []
        return [(one.id, one.name, world.face_of(one)) for one in found]

    def stats(self, character_id: str) -> dict[str, int]:
        """Return the values of `@name` in a character's rolls. It is empty unless this seat plays the character."""
        world = self._table.state.world
        found = world.find(character_id) if self.seat.id else None
        return words.stats_of(self._table, found if found and world.plays(self.seat, found) else None)

    def preview(self, action: str, args: Args, mode: Mode = "preview") -> Preview:
        """Return an action's form, filled in as far as `args` go. Problems with the arguments are listed in the result.

        Raises `Refusal` if this seat cannot take the action at all. This reader's thread is not used, so put any
        `thread` in `args`.
        """
        return dispatch.preview(self._table, self.seat, action, args, mode)

    def answers(self, args: Args, form: Preview) -> list[Answer]:
        """Return a preview of each answer to the question in `form`, or none unless it is a simple choice.

        `args` are those that `form` was previewed with. There are also none once they include the choice.
        """
        return answers(self._table, self.seat, args, form)

    def log(self, after: int = 0, limit: int = 100) -> list[Entry]:
        """Return up to `limit` entries after the number `after`, oldest first. `MAX_LIMIT` caps the limit."""
        return log.log(self._table, self.seat, self.thread_id, after, limit)

    def whole_log(self) -> Iterator[Entry]:
        """Yield every entry that this seat can see, oldest first, reading a page at a time."""
        after = 0
        while page := self.log(after, log.MAX_LIMIT):
            yield from page
            after = page[-1].seq

    def page_before(self, before: int | None = None) -> CardPage:
        """Return the page of cards just before the entry `before`, or the newest page."""
        return log.page_before(self._table, self.seat, self.thread_id, before)

    def page_after(self, after: int) -> CardPage:
        """Return the page of cards just after the entry `after`."""
        return log.page_after(self._table, self.seat, self.thread_id, after)

    def initial_cards(self, last_read: int | None) -> InitialCards:
        """Return the cards to show on loading: the newest, and those where this seat stopped reading."""
        return log.initial_cards(self._table, self.seat, self._own_thread().id, last_read)

    def changed_since(self, after: int, revision: int | None = None) -> CardPage:
        """Return the cards that are new or changed since the entry `after`, or have reactions since `revision`.

        If there are too many, the page's `more` says where to go on.
        """
        return log.changed_since(self._table, self.seat, self.thread_id, after, revision)

    def entry(self, seq: int) -> Entry | None:
        """Return what this seat can see of one entry in any thread, or None."""
        return next(iter(seen_by(self._table.entries([seq]), self.seat)), None)

    def card_of(self, seq: int) -> Card | None:
        """Return the card that holds an entry in any thread, or None if the story does not show it to this seat."""
        return log.card_of(self._table, self.seat, seq)

    def cards_around(self, seq: int) -> list[Card]:
        """Return an entry's card, with the few cards before and after it in this thread."""
        return log.cards_around(self._table, self.seat, self._own_thread().id, seq)

    def search(self, query: str, before: int | None = None) -> CardPage:
        """Return a page of the cards that contain every word and quoted phrase of `query`, newest first."""
        return search_cards(self._table, self.seat, self.thread_id, query, before)

    def search_entries(self, query: str, before: int | None = None) -> list[Entry]:
        """Search as `search` does, but return one page of entries. Pass the last one's number as `before` for more."""
        return search_entries(self._table, self.seat, self.thread_id, query, before)[: log.PAGE_SIZE]

    def chapters(self) -> list[Entry]:
        """Return the entries that start a scene or a session, in every thread, oldest first."""
        return log.chapters(self._table, self.seat)

    def lore(self) -> dict[str, list[tuple[int, Line]]]:
        """Return the lines of the lore page by topic, each with its entry's number."""
        return log.lore(self._table, self.seat)

    def since_last_look(self) -> tuple[int | None, list[sheet_changes.SheetChanges]]:
        """Return the last entry that this seat has read here (or None), and the changes to its sheets here."""
        if not self.seat.id:
            return None, []
        thread = self._own_thread().id
        changes = sheet_changes.changes(self._table, self.seat, thread)
        return unread.last_look(self._table, self.seat, thread, has_news=bool(changes)), changes

    def catch_up(self, after: int | None = None) -> CatchUp:
        """Return a summary of what has happened after an entry, or else since this seat stopped reading.

        The changes to its sheets, and the posts that wait for its reply, do not depend on `after`.
        """
        return Absence(self._table, self.seat, after).summary()

    def catch_up_if_long(self) -> CatchUp | None:
        """Return the summary if this seat has missed much and is reading its home scene, or else None."""
        is_home = self.seat.id and self._own_thread().id == self._table.context(self.seat).home_scene()
        absence = Absence(self._table, self.seat) if is_home else None
        return absence.summary() if absence and absence.is_long() else None

    def scene_summaries(self) -> list[SceneSummary]:
        """Return the scenes that this seat can read, in every thread, oldest first."""
        return summaries.scenes(self._table, self.seat)

    def cause_of(self, question: str) -> list[Card]:
        """Return the card that led to an open question, or nothing if this seat cannot see it.

        If that card has no words, the post that came just before it is returned first.
        """
        context = self._table.context(self.seat)
        action = next((one for one in context.state.open if one.question == question and context.may_know(one)), None)
        return log.cause_of(self._table, self.seat, action) if action else []

    def unread(self) -> dict[str, Unread]:
        """Return the unread counts of the open and recently finished threads other than this one, by thread id.

        Threads with nothing unread are left out, and a spectator has none.
        """
        return unread.counts(self._table, self.seat, self.thread_id or "") if self.seat.id else {}

    def mark_read(self, seq: int | None = None) -> None:
        """Store that this seat has read this thread up to the entry `seq`, or to the end.

        A reader of all threads marks only the home scene. The mark never moves back, and a spectator has none.
        At the end, the seat's sheets in this thread count as seen.
        """
        thread, seq = self._own_thread().id, self.seq if seq is None else seq
        if self.seat.id and (document := unread.bookmark(self._table, self.seat, thread, seq)):
            sheets = sheet_changes.as_read(self._table, self.seat, thread) if seq >= self.seq else {}
            self._storage.write_documents(self.table_id, dict([document, *sheets.items()]))

    def settings(self) -> SeatSettings:
        """Return this seat's contact details and the table's settings."""
        return seat_settings(self._table, self.seat, hashed(self._token))

    def device_zone(self) -> str | None:
        """Return the time zone that this seat's browser last reported, which can be empty, or None for a spectator."""
        member = self._table.meta.member(self.seat.id)
        return member.device_zone if member else None

    def inbox(self) -> InboxRow:
        """Return this table's row of the seat's inbox."""
        return row_for(self._table, self.seat, unread.read_marks(self._table, self.seat))

    def devices(self) -> list[DeviceView]:
        """Return the devices that are linked to this seat, oldest first."""
        return devices_of(self._table, self.seat)

    def device_with(self, token: str) -> str | None:
        """Return the id of this seat's linked device that has a token, or None if the token is not a device's."""
        own = self._table.meta.private.devices.get(self.seat.id, ())
        return next((one.id for one in own if one.token_hash == hashed(token)), None)

    def first_steps(self) -> FirstSteps | None:
        """Return how far a new table has got, or None if this seat is not to be shown its first steps."""
        return first_steps(self._table, self.seat)

    def rules(self) -> TableRules:
        """Return the house rules, the GM's notes on the rules, and the content that this seat may read."""
        return table_rules(self._table, self.seat)

    def workshop(self, query: str = "", only: str = "", part: int = 1) -> list[EntryGroup]:
        """Return the table's content, grouped by kind, as `entry_groups` does. GM only."""
        self.check_gm()
        return entry_groups(self._table, query, only, part)

    def own_pack(self) -> str:
        """Return the digest of the table's own pack, or "" if it has none. GM only."""
        self.check_gm()
        return next(
            (pack.digest for pack in self._table.meta.packs if fold(pack.name) == fold(self._table.own_pack)), ""
        )

    def character_file(self, character_id: str) -> tuple[str, bytes]:
        """Return the name and exported file of a character whom this seat plays. Raises `NotFound`."""
        context = self._table.context(self.seat)
        found = context.world.find(character_id)
        if found is None or not context.world.plays(self.seat, found):
            raise NotFound("You play no such character at this table.")
        return found.name, character_file(context, context.reveal(found))

    def earlier_packs(self) -> list[EarlierPack]:
        """Return the pack versions that were replaced or removed, latest first. GM only."""
        self.check_gm()
        return pack_history.versions(self._table)[::-1]

    def pack(self, digest: str) -> tuple[str, str]:
        """Return the name and text of the current or earlier pack with this digest. GM only. Raises `NotFound`."""
        names = {one.id: one.name for one in self.earlier_packs()} | {
            one.digest: one.name for one in self._table.meta.packs
        }
        if digest not in names:
            raise NotFound("This table has no such pack.")
        return names[digest], as_download(self._table, names[digest], self._table.pack_text(digest))

    def imports(self) -> list[ImportView]:
        """Return the table's imports of notes and old posts, newest first. GM only."""
        self.check_gm()
        return imports(self._table, self.seat)

    def fight(self) -> FightSetup:
        """Return the fight in this reader's scene, set up for a forecast. GM only.

        If this reader's thread is not an open scene, the GM's home scene is used.
        """
        self.check_gm()
        scene = view.scene_for(self._table, self.seat, self.thread_id)
        context = self._table.context(self.seat, self.game.load(self._table.stored_state))
        return fight_at_table(context, self._table.pack_texts(), scene)

    def can_forecast(self) -> bool:
        """Whether this seat is the GM, and the table's game has a forecast."""
        return self.seat.gm and can_forecast(self.game, self._table.library)
