"""The workshop, in which a GM writes pack entries, for games that are built from the kit."""

from collections.abc import Sequence

from tableside.engine.actions import EntryPreview, HarmComparison, Trial, fill
from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.library import Library
from tableside.engine.seat_form import SeatForm
from tableside.engine.workshop import Pattern, Written
from tableside.kit.homebrew.entry_form import EntryForm
from tableside.kit.homebrew.entry_patterns import patterns_for
from tableside.kit.homebrew.entry_previews import entry_preview
from tableside.kit.homebrew.entry_trials import PREFIX, AttemptFinder, attempt_with_moves, read_trial
from tableside.kit.homebrew.harm_comparison import HarmGauge
from tableside.kit.homebrew.known_moves import is_common_move
from tableside.kit.homebrew.move_types import OwnMove
from tableside.kit.homebrew.pack_terms import is_held_by_all
from tableside.kit.homebrew.secret_wording import for_the_gm
from tableside.kit.homebrew.trait_types import CharacterTemplate
from tableside.kit.random_tables.pasting.form import offer_to_paste, read_pasted_table, table_preview
from tableside.kit.random_tables.table_types import RandomTable


class HomebrewWorkshop:
    """Implements the engine's `Workshop` protocol with a form that is generated from each entry's keys."""

    def __init__(self, gauge: type[HarmGauge] = HarmGauge, find_attempt: AttemptFinder = attempt_with_moves) -> None:
        self._gauge = gauge
        self._find_attempt = find_attempt

    def read_entry(self, form: SeatForm, kind: type[Content], base: Content | None, name: str) -> list[Written]:
        """Read an entry of type `kind` from the form, and return every struct that was read, with the entry last.

        These include its parts and any new entries written inside it. The fields start with `name`, and with the values
        of `base` if it is given.
        """
        form.ignore_args(PREFIX)
        if issubclass(kind, RandomTable):
            offer_to_paste(form, base)
        # A first pass finds the names of the new entries, so that they can refer to each other in the second.
        game, library = form.context.game, form.library
        first = EntryForm(scratch := BaseForm(form.args, "preview"), game, library, None)

        def read_first(fields: BaseForm) -> None:
            first.read(kind, base, name)
            fields.finish()

        fill(scratch, read_first)
        second = EntryForm(form, game, library, first.written)
        second.read(kind, base, name)
        for field in form.fields if issubclass(kind, CharacterTemplate) and kind.is_foe else ():
            if field.name == "text":
                field.help = "Players can read this once they meet the NPC. Keep secrets in your GM notes instead."
        return second.written

    def patterns(self, library: Library, kind: type[Content], old: Content | None) -> Sequence[Pattern]:
        """Return the patterns for a new move or trait. Other kinds have none, and nor does an `old` entry."""
        return [] if old else patterns_for(kind, library)

    def read_first_entries(self, form: SeatForm) -> Sequence[Content]:
        """Always refuse, because the game has its own dice and stats. A game without them overrides this."""
        form.refuse(f"{form.context.game.name} already has its own dice and stats.")

    def read_trial(self, form: SeatForm, library: Library, entry: Content) -> Trial | None:
        """Return the trial of an entry on a sample hero, or None if it has no rules. The table is not touched."""
        attempt = self._find_attempt(library, entry)
        return read_trial(form, library, attempt) if attempt else None

    def compare_harm(self, form: SeatForm, library: Library, entry: Content) -> HarmComparison | None:
        """Return an entry's average harm beside that of the table's other entries, or None if it deals none."""
        return self._gauge.compare(form.context, library, entry)

    def read_pasted_table(self, form: SeatForm) -> Sequence[Content]:
        """Ask for a random table as text. Return the entries to save, with the table last, or none if it is faulty."""
        return read_pasted_table(form)

    def preview(self, library: Library, entry: Content, others: list[Content], *, is_sound: bool) -> EntryPreview:
        """Return how an entry and the `others` would look on a sheet, with odds if it `is_sound`.

        A usable random table gets a preview of its own instead.
        """
        if isinstance(entry, RandomTable) and entry.is_usable:
            return table_preview(library, entry)
        return entry_preview(library, entry, others, is_sound=is_sound)

    def is_for_every_hero(self, library: Library, entry: Content) -> bool:
        """Whether heroes get the entry without anything granting it: it is a common move, or is marked for them all."""
        if isinstance(entry, OwnMove):
            return is_common_move(library, entry)
        return is_held_by_all(entry)

    def describe(self, library: Library, entry: Content) -> str:
        """Describe an entry for the GM, naming any secret counters that it uses."""
        return library.once(for_the_gm).describe(entry)
