"""The interface through which every action is sent, previewed and listed, whether it is the game's or the table's."""

from abc import ABC, abstractmethod
from typing import Any

from tableside.engine.actions import Action, ActionSpec, Place, Preview, describe, fill, send, why_unavailable
from tableside.engine.audience import GM_ONLY
from tableside.engine.errors import Refusal
from tableside.engine.fields import Args, Mode
from tableside.engine.log import Entry
from tableside.engine.private_text import veil
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.views import ActionListing
from tableside.tables.commands.command import Command, TableForm
from tableside.tables.meta import TABLE_META
from tableside.tables.persistence.draft import TableDraft
from tableside.tables.threads import threads


class Handler(ABC):
    """Runs one action at a table."""

    action: ActionSpec

    @property
    def place(self) -> Place:
        """Return which thread the action's form is given when the page opens it: a scene, any thread, or none."""
        return self.action.place

    def is_reply(self, entry: Entry) -> bool:
        """Whether the command that made an entry counts as a reply to a post that waits on its sender.

        By default, that is so if the action is a message or counts as play. The entry is not looked at.
        """
        return self.action.is_message or self.action.is_play

    @abstractmethod
    def send(self, command: Command, args: Args) -> None:
        """Run the action, and fill in the command's log entry. Raises `Refusal`. A subclass must implement this."""

    @abstractmethod
    def preview(self, table: TableDraft, seat: Seat, args: Args, mode: Mode) -> Preview:
        """Return the action's form, filled in as far as `args` go. A subclass must implement this."""

    @abstractmethod
    def listed(self, table: TableDraft, context: SeatContext[Any]) -> ActionListing:
        """Return the action as the seat's list shows it, with the reason if it is unavailable.

        A subclass must implement this.
        """


class TableHandler(Handler):
    """Runs one of the actions that every table has, such as posting or undoing."""

    action: Action[TableForm]

    def __init__(self, action: Action[TableForm]) -> None:
        self.action = action

    def send(self, command: Command, args: Args) -> None:
        """Run the action with `args`, which changes the table and fills in the command's entry. Raises `Refusal`.

        If it ended with `form.save` and left the metadata unchanged, its lines are replaced by one that says so.
        """
        table = command.table
        try:
            send(TableForm(table, command.seat, args, "send", command), self.action.run, self.action.rule)
        except Refusal as refusal:
            refusal.message = veil(refusal.message)
            raise
        if command.meta_before is not None and command.meta_before == TABLE_META.dump(table.meta):
            command.entry.lines, command.entry.quiet = [], False
            command.say_unchanged()

    def preview(self, table: TableDraft, seat: Seat, args: Args, mode: Mode) -> Preview:
        """Fill in the action's form without sending it. For a message, add its thread and its readers.

        For any other action, the placeholders of private text that the seat may read are replaced by that text.
        """
        form, action = TableForm(table, seat, args, mode), self.action
        fill(form, action.run)
        shown = describe(form, action.name, action.help, action.rule, [])
        shown.entry_preview = form.entry_preview
        if form.thread and action.is_message:
            place_in_thread(shown, table, seat, form.thread.id)
        return shown if action.is_message else table.context(seat).reveal(shown)

    def listed(self, table: TableDraft, context: SeatContext[Any]) -> ActionListing:
        """Return the action's listing. Its form is tried with no arguments, to find whether it is unavailable."""
        return ActionListing.of(
            self.action, why_unavailable(TableForm(table, context.seat, {}, "probe"), self.action.run)
        )


def place_in_thread(shown: Preview, table: TableDraft, seat: Seat, thread_id: str) -> None:
    """Set a preview's thread, and narrow its `readers` to that thread's, or to the GM if it is secret.

    The thread's title is added only for a talk thread, or if the seat can read several scenes.
    """
    thread = threads.by_id(table, thread_id)
    shown.readers = GM_ONLY if shown.secret else shown.readers & thread.readers
    shown.thread, shown.private = thread_id, thread.readers.is_private
    if thread.kind == "talk" or len(table.context(seat).readable_scenes()) > 1:
        shown.where = threads.title_of(table, thread)
