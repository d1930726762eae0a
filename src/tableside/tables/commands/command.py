"""`Command` and `TableForm`, which the table's own actions use. Those are the actions that every game has."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from tableside.dice import Source
from tableside.engine.actions import ActionSpec
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.base_form import AS_SENT
from tableside.engine.fields import Args, Mode
from tableside.engine.log import Entry, Line
from tableside.engine.runner import TABLE
from tableside.engine.seat_context import SeatContext
from tableside.engine.seat_form import SeatForm
from tableside.engine.seats import Seat
from tableside.engine.world import Character
from tableside.tables.meta import TABLE_META
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads
from tableside.tables.threads.types import Thread

ECHO = "echo"
NO_CHANGE = "You made no changes."


class DrawnDice:
    """Remembers the faces that a command has drawn, so that running it again after a conflict is no free reroll."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._drawn: defaultdict[tuple[int, int], list[int]] = defaultdict(list)

    def for_attempt(self) -> Source:
        """Return a dice source that repeats the faces drawn in earlier attempts, and then draws new ones."""
        used: Counter[tuple[int, int]] = Counter()

        def source(low: int, high: int) -> int:
            drawn, at = self._drawn[low, high], used[low, high]
            if at == len(drawn):
                drawn.append(self._source(low, high))
            used[low, high] += 1
            return drawn[at]

        return source


class Command:
    """A command that is being run: its table, its sender, its dice, and the log entries that it is building."""

    def __init__(self, table: TableDraft, seat: Seat, action: str, dice: Source) -> None:
        """Start a command with an empty log entry, in the first public scene. `action` is the action's id."""
        self.table = table
        self.seat = seat
        self.dice = dice
        self.entry = table.new_entry(seat, action)
        # One extra entry for each other thread that the command affects.
        self.echoes: list[Entry] = []
        # False if the command makes no log entry, as with a reaction.
        self.is_logged = True
        # The hash of the token that it was sent with. It is empty for the table's own commands.
        self.token_hash = ""
        self.speaker: Character | None = None
        # The command's action, if it counts as a reply to a post that waits on the sender.
        self.replies_with: ActionSpec | None = None
        # The ids of the seats that get a new link. Their tokens go into the sender's receipt, and are not stored.
        self.new_links: list[str] = []
        # The serialized `TableMeta` from before the command. `TableForm.save` sets it, to detect an edit that changes
        # nothing.
        self.meta_before: str | None = None

    def make_anonymous(self) -> None:
        """Forget who sent the command, so that its own entry is logged as the table's. Echoes are not changed."""
        self.seat = TABLE
        self.entry.seat, self.entry.by = TABLE.id, TABLE.name

    def say(self, text: str, to: Audience = EVERYONE) -> None:
        """Add a line to the command's log entry, for the audience `to`."""
        self.entry.lines.append(Line(text=text, to=to))

    def entry_in(self, thread: str) -> Entry:
        """Return the command's log entry in a thread. For any thread but its own, create an echo if need be.

        An echo never names the action. It names a player as its sender only if they acted in a public thread.
        """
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
        """Append the command's entry and its echoes to the log. The entry stores the request's id and digest.

        An anonymous entry does not, since a request id could tell whose program sent it.
        """
        request = (None, None) if self.seat is TABLE else (request_id, digest)
        self.table.append(self.entry, *request)
        for echo in self.echoes:
            self.table.append(echo)

    def speak_as(self, character: Character | None) -> None:
        """Make a character the command's speaker, with their name and face on its entry. None changes nothing."""
        if character:
            self.speaker = character
            self.entry.voice, self.entry.face = character.name, self.table.state.world.face_of(character)

    def say_unchanged(self) -> None:
        """Tell the sender that their edit made no difference."""
        self.say(NO_CHANGE, Audience([self.seat.id]))

    def say_to_sender(self, text: str) -> None:
        """Add a line that only the sender and the GM can read, and keep the entry out of the story."""
        self.entry.quiet = True
        self.say(text, Audience([self.seat.id]))


class TableForm(SeatForm):
    """The form of one of the table's own actions. Read the table freely, but change it only after `done`."""

    def __init__(self, table: TableDraft, seat: Seat, args: Args, mode: Mode, command: Command | None = None) -> None:
        """Start an empty form for `seat`. `command` is what `done` returns, so it is needed only for sending."""
        super().__init__(args, mode)
        self.table = table
        self.meta = table.meta
        self.seat = seat
        self._command = command
        # The thread that the command will be logged in, if the form chooses one.
        self.thread: Thread | None = None

    @cached_property
    def context(self) -> SeatContext[Any]:  # type: ignore[override]
        """Return the sender's `SeatContext`, which is built on first use."""
        return self.table.context(self.seat)

    def title_of(self, thread: Thread) -> str:
        """Return a thread's title as the sender knows it."""
        return threads.title_for(self.table, thread, self.seat)

    def pick_thread(
        self, among: Iterable[Thread], default: str = "", *, label: str = "Thread", sent: object = AS_SENT
    ) -> Thread:
        """Declare the field `thread`, and return the chosen one of `among`. The command is logged in that thread.

        `default` is a thread's id. If `sent` is given, it is read in place of the `thread` argument. Raises `Refusal`
        at once if the argument names a thread that is unknown or closed to the sender.
        """
        given = self._argument("thread", sent)
        named = None if given in (None, "") else threads.find_open(self.table, self.seat, given).id
        among = list(among)
        likely = next((thread for thread in among if thread.id == default), None)
        self.thread = self.pick("thread", label, among, default=likely, called=self.title_of, sent=named)
        return self.thread

    def done(self) -> Command:
        """End the form, and return the `Command`. This returns only if the form is being sent and has no problems."""
        self.finish()
        assert self._command is not None
        if self.thread:
            self._command.entry.thread = self.thread.id
        return self._command

    def save(self, button: str = "Save") -> Command:
        """End a form that only edits the table's metadata, and return the `Command`, as `done` does.

        Make the edit after this returns. If the metadata ends up unchanged, the entry's lines are replaced by one that
        tells the sender so.
        """
        self.button = button
        command = self.done()
        command.meta_before = TABLE_META.dump(self.meta)
        return command
