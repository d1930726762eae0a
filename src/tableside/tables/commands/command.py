"""What the table's own actions are written with: those that every game has, and that no rule governs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from tableside.dice import Source
from tableside.engine.actions import ActionSpec, EntryPreview
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.base_form import AS_SENT
from tableside.engine.fields import Args, Mode
from tableside.engine.log import Entry, Line
from tableside.engine.play import SeatContext
from tableside.engine.runner import TABLE
from tableside.engine.seat_form import SeatForm
from tableside.engine.world import Character, Seat
from tableside.tables.meta import TABLE_META
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread

ECHO = "echo"
NO_CHANGE = "That is how it was already, so nothing has changed."


class DrawnDice:
    """Remembers the faces that a command has drawn, so that running it again after a conflict is no free reroll."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._drawn: defaultdict[tuple[int, int], list[int]] = defaultdict(list)

    def for_attempt(self) -> Source:
        """A source that gives, for each kind of die, the faces drawn so far in their order, and then new ones."""
        used: Counter[tuple[int, int]] = Counter()

        def source(low: int, high: int) -> int:
            drawn, at = self._drawn[low, high], used[low, high]
            if at == len(drawn):
                drawn.append(self._source(low, high))
            used[low, high] += 1
            return drawn[at]

        return source


class Command:
    """A command on its way into the log."""

    def __init__(self, table: TableDraft, seat: Seat, action: str, dice: Source) -> None:
        self.table = table
        self.seat = seat
        self.dice = dice
        self.entry = table.new_entry(seat, action)
        # What it tells other threads than its own, an entry for each.
        self.echoes: list[Entry] = []
        # Off for what is no event, such as a reaction.
        self.is_logged = True
        self.speaker: Character | None = None
        # Its action, if the command counts as a reply to a waiting post.
        self.replies_with: ActionSpec | None = None
        # A new token, for the sender's eyes only. It is not stored.
        self.token: str | None = None
        # Set by a form that only edits the desk: the desk as it was.
        self.meta_before: str | None = None

    def say(self, text: str, to: Audience = EVERYONE) -> None:
        """Add a line to its entry, for the audience `to`."""
        self.entry.lines.append(Line(text=text, to=to))

    def entry_in(self, thread: str) -> Entry:
        """The entry for what it tells a thread. An echo does not say what was done in private, or by which player."""
        for entry in [self.entry, *self.echoes]:
            if entry.thread == thread:
                return entry
        is_named = self.seat.gm or threads.readers_now(self.table, self.entry.thread).is_public
        echo = self.table.new_entry(self.seat if is_named else TABLE, ECHO)
        echo.seq = echo.card = self.entry.seq + len(self.echoes) + 1
        echo.thread = thread
        self.echoes.append(echo)
        return echo

    def log(self, request_id: str | None = None, digest: str | None = None) -> None:
        """Add its entries to the log, the first with the request that it answers."""
        self.table.append(self.entry, request_id, digest)
        for echo in self.echoes:
            self.table.append(echo)

    def speak_as(self, character: Character | None) -> None:
        """Give its entry a character's name and face. With none, the sender speaks as themselves."""
        if character:
            self.speaker = character
            self.entry.voice, self.entry.face = character.name, self.table.state.world.face_of(character)

    def say_unchanged(self) -> None:
        """Tell the sender that their edit made no difference."""
        self.say(NO_CHANGE, Audience([self.seat.id]))

    def say_to_sender(self, text: str) -> None:
        """Log something that concerns only the sender, and is no part of the story."""
        self.entry.quiet = True
        self.say(text, Audience([self.seat.id]))


class TableForm(SeatForm):
    """The form of one of the table's own actions. Read the table freely, but change it only after `done`."""

    def __init__(self, table: TableDraft, seat: Seat, args: Args, mode: Mode, command: Command | None = None) -> None:
        super().__init__(args, mode)
        self.table = table
        self.meta = table.meta
        self.seat = seat
        self._command = command
        # The thread that it is told in, if its form has one.
        self.thread: Thread | None = None
        self.entry_preview: EntryPreview | None = None

    @cached_property
    def context(self) -> SeatContext[Any]:  # type: ignore[override]
        """The table as the sender finds it, before the command has changed anything."""
        return self.table.context(self.seat)

    def title_of(self, thread: Thread) -> str:
        """What the sender knows a thread as."""
        return threads.title_for(self.table, thread, self.seat)

    def pick_thread(
        self, among: Iterable[Thread], default: str = "", *, label: str = "Thread", sent: object = AS_SENT
    ) -> Thread:
        """The field `thread`, for an action on one of some open threads. It is told there."""
        given = self._argument("thread", sent)
        named = None if given in (None, "") else threads.find_open(self.table, self.seat, given).id
        among = list(among)
        likely = next((thread for thread in among if thread.id == default), None)
        self.thread = self.pick("thread", label, among, default=likely, called=self.title_of, sent=named)
        return self.thread

    def done(self) -> Command:
        """End the form. It returns only when the form is really sent, and sound."""
        self.finish()
        assert self._command is not None
        if self.thread:
            self._command.entry.thread = self.thread.id
        return self._command

    def save(self, button: str = "Save") -> Command:
        """Like `done`, for a form that only edits the desk. If nothing turns out to differ, the log says just that."""
        self.button = button
        command = self.done()
        command.meta_before = TABLE_META.dump(self.meta)
        return command
