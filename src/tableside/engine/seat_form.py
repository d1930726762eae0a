"""The form fields that need a table's content or its pictures."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from tableside.engine.actions import EntryPreview
from tableside.engine.base_form import BaseForm
from tableside.engine.content import Content
from tableside.engine.fields import Choice, Field, Look
from tableside.engine.images import MOST_IMAGES
from tableside.engine.library import Library
from tableside.engine.seat_context import SeatContext
from tableside.engine.secret_entries import unlisted
from tableside.engine.text import fold

E = TypeVar("E", bound=Content)

_NO_SUCH_IMAGE = "{}: that picture was not found. It may have been deleted. Remove it, or add it again."


class SeatForm(BaseForm):
    """A form that a seat fills in at a table. Both a game's forms and the table's own forms build on it."""

    context: SeatContext[Any]
    # How an entry that the form writes would look.
    entry_preview: EntryPreview | None = None

    @property
    def library(self) -> Library:
        """The table's content."""
        return self.context.library

    def on_offer(self, kind: type[E], field: str) -> list[E]:
        """Return the entries of a type that the sender can choose for a character, in the field called `field`.

        Those that are marked as secret are left out even for the GM, and so are the built-in ones that `pickable`
        hides. A pack's loot is not listed for a player, but one who knows its name can still send it.
        """
        entries = self.pickable([one for one in self.library.all(kind) if not getattr(one, "secret", False)], field)
        if self.context.seat.gm or not (loot := self.library.once(unlisted)):
            return entries
        sent = self._names_sent(field)
        return [one for one in entries if id(one) not in loot or (sent and fold(one.name) in sent)]

    def pickable(self, entries: Iterable[E], field: str, keep: Iterable[str] = ()) -> list[E]:
        """Return the entries to list in the field called `field`, without the built-in ones that the GM has hidden.

        Only the page's lists are shortened, so a hidden entry can still be sent. One that is already chosen, or is
        named in `keep`, stays in the list.
        """
        if self.mode != "draw" or not (hidden := self.context.hidden_built_ins):
            return list(entries)
        kept = {*self._names_sent(field), *map(fold, keep)}

        def is_hidden(entry: Content) -> bool:
            return entry.prepared_as in hidden and fold(entry.name) not in kept and self.library.is_built_in(entry)

        return [entry for entry in entries if not is_hidden(entry)]

    def _names_sent(self, field: str) -> set[str]:
        """Return the normalized names that were sent for a field."""
        given = self.args.get(field)
        return {fold(name) for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)}

    def image(self, name: str, label: str, default: str = "", *, look: Look = "image") -> str:
        """Ask for a picture, and return its id, or an empty string for none.

        It must be the `default` or one that the sender can see. For any other, it records a problem and returns "".
        """
        field = self._add(Field(name=name, label=label, kind="text", look=look))
        given = self.args.get(name)
        chosen = self._read_images(field, [] if given == "" else [default if given is None else given], [default])
        field.value = "".join(chosen)
        return field.value

    def images(self, name: str, label: str, default: Sequence[str] = ()) -> list[str]:
        """Ask for up to `MOST_IMAGES` pictures, and return their ids without repeats. Too many is a problem.

        Each must be in `default` or be one that the sender can see. Any other is a problem, and is left out.
        """
        field = self._add(Field(name=name, label=label, kind="picks", look="image", least=0, most=MOST_IMAGES))
        given = list(default) if self.args.get(name) is None else self.args[name]
        if not isinstance(given, list):
            self.problem(name, f"{label}: send a list of ids.")
        elif len(given) > MOST_IMAGES:
            self.problem(name, f"{label}: there can be at most {MOST_IMAGES}.", "Limits")
        field.value = self._read_images(field, given[: 2 * MOST_IMAGES] if isinstance(given, list) else [], default)
        return field.value

    def _may_use_any_image(self) -> bool:
        """Whether to accept a picture id without checking that the sender can see it. By default, the answer is no."""
        return False

    def _read_images(self, field: Field, given: Sequence[object], kept: Sequence[str]) -> list[str]:
        """Return those of the sent ids that the sender may use, without repeats, and record a problem for the rest.

        Using a picture shows it to others, so it must be one that the sender can see, or one that is `kept` from
        before. When the page draws the form, this also sets the field's choices to those pictures and the latest
        uploads.
        """
        chosen = []
        for id in given:
            if isinstance(id, str) and (id in kept or self._may_use_any_image() or self._words(id) is not None):
                chosen.append(id)
            else:
                self.problem(field.name, _NO_SUCH_IMAGE.format(field.label))
        chosen = list(dict.fromkeys(filter(None, chosen)))
        if self.mode == "draw":
            album = self.context.album
            others = [id for id in album.latest() if id not in chosen]
            # The page shows the words of a choice that has a note in a box, to be changed.
            field.choices = [
                Choice(id, self._words(id) or "", "own" if album.can_describe(id) else "", rare=id in others)
                for id in [*chosen, *others]
            ]
        return chosen

    def _words(self, id: str) -> str | None:
        """Return a picture's description, which may be empty, or None if the sender cannot see such a picture."""
        return self.context.album.words(id)
