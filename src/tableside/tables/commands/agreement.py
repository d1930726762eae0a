"""Refusing a command if its cost, warnings or readers have changed since its sender previewed it."""

from collections.abc import Callable

from tableside.engine.actions import Preview
from tableside.engine.audience import EVERYONE, Audience
from tableside.engine.errors import Refusal, TooLate
from tableside.engine.fields import Args
from tableside.engine.text import listed, sentence
from tableside.tables.commands.command import Command
from tableside.tables.seats.types import GM

# A command can send back the `terms` and the `readers` of its preview under these names. The page always does.
AS_PREVIEWED = "as_previewed"
FOR_READERS = "for_readers"
AGREEMENT_ARGS = (AS_PREVIEWED, FOR_READERS)


def _what_changed(terms: str, now: Preview) -> str | None:
    """Return the refusal for a command whose `terms` differ from those of its present preview, or else None.

    If all its warnings have gone, there is nothing new to agree to. The refusal does not repeat the warnings, since the
    form shows them just above it.
    """
    (cost, _, warnings), (new_cost, _, new_warnings) = terms.partition("-"), now.terms.partition("-")
    changes = []
    if cost != new_cost:
        changes.append("the cost has changed" if now.cost else "it now costs nothing")
    if warnings != new_warnings and now.warnings:
        changes.append("the warnings have changed")
    if not changes:
        return None
    price = map(sentence, now.cost if cost != new_cost else [])
    return " ".join([f"Not sent, because {listed(changes)}.", *price, "If that is fine, send it again."])


class Agreement:
    """The cost, warnings and readers that a command's sender saw in the preview.

    Create it before the command runs. Call `check` afterwards, so that any other refusal is reported first.
    """

    def __init__(self, command: Command, args: Args, preview: Callable[[], Preview]) -> None:
        """Note what `args` agreed to, and who reads each thread now. Raises `Refusal` if `for_readers` is no list.

        `preview` is called only if `args` hold `as_previewed`, to find the present cost and warnings.
        """
        self._terms, intended = args.get(AS_PREVIEWED), args.get(FOR_READERS)
        if not (intended is None or isinstance(intended, list)):
            raise Refusal(f"“{FOR_READERS}” must be a list of seats’ ids, like a preview’s “readers”.", FOR_READERS)
        self._intended = EVERYONE if intended is None else Audience([*map(str, intended), command.seat.id, GM])
        self._thread_readers = command.table.meta.readers_by_thread()
        self._preview = None if self._terms is None else preview()

    def check(self, command: Command) -> None:
        """Raise `TooLate` if the command no longer matches what its sender agreed to.

        That is so if the cost or warnings differ from the preview's, or if someone outside `for_readers` would read it.
        """
        if self._preview and (why := _what_changed(str(self._terms), self._preview)):
            raise TooLate(why, AS_PREVIEWED)
        entry = command.entry
        words = entry.post or next(iter(entry.lines), None)
        readers = (words.to if words else EVERYONE) & self._thread_readers.get(entry.thread, EVERYONE)
        if not self._intended.covers(readers):
            newcomers = (command.table.meta.name_of(seat) for seat in readers.seats if seat not in self._intended.seats)
            who = "everyone" if readers.is_public else listed(newcomers)
            raise TooLate(f"Not sent, because {who} could now read it. If that is fine, send it again.", FOR_READERS)
