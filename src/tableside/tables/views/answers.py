"""Showing a question that is a simple choice as one button for each answer."""

from msgspec import Struct

from tableside.engine.actions import Preview, Problem
from tableside.engine.fields import Args, Choice, Field
from tableside.engine.log import ANSWER
from tableside.engine.seats import Seat
from tableside.tables.commands import dispatch
from tableside.tables.persistence.draft import TableDraft

MAX_ANSWERS = 7
# The fields that can go with any answer.
_WITH_ANY = ("words", "faces", "modifier", "modifier_reason")


class Answer(Struct):
    """One choice of a question's only field, and the form as it would be with that choice."""

    choice: Choice
    form: Preview
    # It needs nothing more, so that one tap can send it.
    is_whole: bool


def _to_decide(form: Preview) -> list[Field]:
    """Return the fields that need a decision, leaving out fixed ones and those that go with any answer."""
    return [one for one in form.fields if one.kind != "fixed" and one.name not in _WITH_ANY]


def _faults(form: Preview) -> list[Problem]:
    """Return a form's problems, except bad values in the fields that go with any answer."""
    return [one for one in form.problems if one.missing or one.field not in _WITH_ANY]


def _is_whole(chosen: Preview, shown: Preview) -> bool:
    """Whether the form with a choice made has no problems, and no fields beyond those already `shown`."""
    return not _faults(chosen) and {one.name for one in chosen.fields} <= {one.name for one in shown.fields}


def answers(table: TableDraft, seat: Seat, args: Args, form: Preview) -> list[Answer]:
    """Return a preview of each allowed answer to the question in `form`.

    The list is empty unless the only thing to decide is one pick with 2 to `MAX_ANSWERS` allowed choices. It is also
    empty once `args` include the choice, because its further fields are then being filled in.
    """
    fields = _to_decide(form)
    if len(fields) != 1 or any(problem.field != fields[0].name for problem in _faults(form)):
        return []
    (field,) = fields
    allowed = [choice for choice in field.choices if not choice.why_not]
    if field.kind != "pick" or field.name in args or field.sought is not None or not 1 < len(allowed) <= MAX_ANSWERS:
        return []
    forms = (dispatch.preview(table, seat, ANSWER, {**args, field.name: one.value}, "draw") for one in allowed)
    return [Answer(choice, chosen, _is_whole(chosen, form)) for choice, chosen in zip(allowed, forms, strict=True)]
