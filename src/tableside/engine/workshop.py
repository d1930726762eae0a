"""The hooks through which a game lets the GM write the entries of a pack in forms."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from tableside.engine.actions import EntryPreview, HarmComparison, Trial
from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm

# What a preview calls an entry whose name has not been typed yet.
UNNAMED = "Not yet named"


class Written(NamedTuple):
    """A struct that the workshop has read from a form, with the prefix that its fields' names start with."""

    prefix: str
    thing: Struct


class Pattern(NamedTuple):
    """An entry to start from, with a name in plain words."""

    name: str
    entry: Content


class Workshop(Protocol):
    """The forms and previews for a game's kinds of entry. It is a protocol, so its methods have no bodies here."""

    def read_entry(self, form: SeatForm, kind: type[Content], base: Content | None, name: str) -> list[Written]:
        """Ask for an entry, starting from `base` and `name`. Return every struct that is written, the entry last."""

    def patterns(self, library: Library, kind: type[Content], old: Content | None) -> Sequence[Pattern]:
        """Return the patterns from which a new entry, or a change to `old`, can start. The first is the default."""

    def read_first_entries(self, form: SeatForm) -> Sequence[Content]:
        """Ask for what a game that has no rules of its own needs first, and return it as entries."""

    def read_trial(self, form: SeatForm, library: Library, entry: Content) -> Trial | None:
        """Let the GM try an entry of `library` on a sample character. Return None if the entry cannot be tried."""

    def compare_harm(self, form: SeatForm, library: Library, entry: Content) -> HarmComparison | None:
        """Return the average harm of an entry of `library` beside the table's others, or None if it deals none."""

    def read_pasted_table(self, form: SeatForm) -> Sequence[Content]:
        """Ask for a random table as text. Return the entries to save, with the table last, or none if it is faulty."""

    def preview(self, library: Library, entry: Content, others: list[Content], *, is_sound: bool) -> EntryPreview:
        """Return how an entry, and `others` written with it, would look on a sheet. It has odds if it `is_sound`."""

    def is_for_every_hero(self, library: Library, entry: Content) -> bool:
        """Whether every hero has an entry without being given it."""

    def describe(self, library: Library, entry: Content) -> str:
        """Return an entry's rules in words, for the GM, with its secrets included."""
