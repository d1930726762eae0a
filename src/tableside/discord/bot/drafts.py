"""A form that someone is filling in, and what each change does to it. These are the same rules as the page's."""

from typing import Any

from msgspec import Struct

from tableside.discord import records
from tableside.engine.actions import Preview
from tableside.engine.fields import JUST_CHANGED, Field, Value
from tableside.tables import AS_PREVIEWED, FOR_READERS, Account, DiscordReader

# A seat keeps only this many of its latest drafts.
MAX_DRAFTS = 12


class Draft(Struct, kw_only=True):
    """One form card. Its `id` is that of the interaction that opened it, and is the request id when it is sent."""

    id: str
    action: str
    # What the form was opened with, and what has been chosen or typed since.
    chosen: dict[str, Any] = {}
    typed: list[str] = []
    step: int = 0
    # A question's fields are wanted, in place of a button for each answer.
    shows_fields: bool = False
    # Which page of its choices each long list shows, by the field's name.
    pages: dict[str, int] = {}
    # What each of the card's sending buttons sends, by its key. It is fixed when the card is drawn, so that nothing is
    # sent but what was shown.
    sends: dict[str, dict[str, Any]] = {}

    def change(self, form: Preview, field: Field, value: Value) -> None:
        """Give a field of `form` a new value. Pass the form that is drawn next to `accept`.

        It also pins the choices above the field, swaps values with any fields that swap, and drops later values that
        depended on the old choice. The first typed text fixes who may read it.
        """
        chosen, at = self.chosen, form.fields.index(field)
        chosen[field.name] = value
        chosen.setdefault(JUST_CHANGED, field.name)
        # Whoever changes a field has accepted the choices above it, and no later default may take their place.
        for earlier in form.fields[:at]:
            if earlier.kind == "pick" and not earlier.stored and earlier.value is not None:
                chosen.setdefault(earlier.name, earlier.value)
        if field.swaps:
            others = [one for one in form.fields if one.swaps and one is not field]
            holder = next((one for one in others if str(one.value) == str(value)), None)
            chosen |= {one.name: field.value if one is holder else one.value for one in others}
        # Edits that were made to one thing must not be carried over to another, nor choices over to another start.
        for later in form.fields[at + 1 :] if field.kind == "pick" and not field.stored else ():
            if later.stored or (field.look == "start" and later.name not in self.typed):
                chosen.pop(later.name, None)
        if field.kind in ("text", "prose") and not field.name.endswith("faces"):
            self.typed = list(dict.fromkeys([*self.typed, field.name]))
            # Words are for those who would have read them when they were written.
            chosen.setdefault(FOR_READERS, _readers(form))

    def accept(self, form: Preview) -> None:
        """Remember a newly drawn form's fixed stored values, and drop the choices that the last change ruled out."""
        was_changed, faulty = (
            self.chosen.pop(JUST_CHANGED, None),
            {one.field for one in form.problems if not one.missing},
        )
        for field in form.fields:
            if field.kind == "fixed" and field.stored:
                self.chosen.setdefault(field.name, field.value)
            elif was_changed and field.kind in ("pick", "picks") and field.name in self.chosen.keys() - faulty:
                self.chosen[field.name] = field.value

    def args_for(self, form: Preview) -> dict[str, Any]:
        """Return the arguments that send a form exactly as it is shown."""
        args = {AS_PREVIEWED: form.terms, FOR_READERS: self.chosen.get(FOR_READERS, _readers(form))}
        args |= {"question": form.question} if form.question else {}
        for field in form.fields:
            # A stored value goes back only if it was changed, so that it cannot overwrite what happened meanwhile.
            is_untouched = field.stored or (field.value == [] and not field.required)
            if field.name in self.chosen or not is_untouched:
                # Left out, a choice that is not made would take a default that nobody has seen.
                args[field.name] = "" if field.value is None else field.value
        return args


def _readers(form: Preview) -> list[str] | None:
    """Return the ids of the seats that would read a form's result, or None if it is public."""
    return list(form.readers.seats) if form.readers.is_private else None


def load(table: DiscordReader, account: Account) -> dict[str, Draft]:
    """Return an account's drafts by id, oldest first."""
    return records.load(table, _record_key(account), dict[str, Draft]) or {}


def save(table: DiscordReader, account: Account, draft: Draft) -> None:
    """Store a draft as an account's latest. Only the latest `MAX_DRAFTS` are kept."""
    others = [one for one in load(table, account).values() if one.id != draft.id]
    records.store(table, {_record_key(account): {one.id: one for one in [*others, draft][-MAX_DRAFTS:]}})


def _record_key(account: Account) -> str:
    """Return the key of the record that holds all of an account's drafts."""
    return f"drafts {account.seat} {account.user}"
