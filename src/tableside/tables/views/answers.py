"""A question that is only a choice, as one button for each answer."""

from msgspec import Struct

from tableside.engine.actions import Preview, Problem
from tableside.engine.fields import Args, Choice, Field
from tableside.engine.log import ANSWER
from tableside.engine.world import Seat
from tableside.tables.commands import dispatch
from tableside.tables.persistence.draft import TableDraft

MOST_ANSWERS = 7
# The fields that can go with any answer.
_WITH_ANY = ("words", "faces", "modifier", "modifier_reason")


class Answer(Struct):
    """One choice of a question's only field, and the form as it would be with that choice."""

    choice: Choice
    form: Preview
    # It needs nothing more, so that one tap can send it.
    is_whole: bool


def _to_decide(form: Preview) -> list[Field]:
    """The fields that the sender has to look at."""
    return [one for one in form.fields if one.kind != "fixed" and one.name not in _WITH_ANY]


def _faults(form: Preview) -> list[Problem]:
    """A form's problems, but for a slip in the words or the dice, which is shown beside those."""
    return [one for one in form.problems if one.missing or one.field not in _WITH_ANY]


def _is_whole(chosen: Preview, shown: Preview) -> bool:
    """Whether a choice is sound, and has no field that is not in sight already."""
    return not _faults(chosen) and {one.name for one in chosen.fields} <= {one.name for one in shown.fields}


def answers(table: TableDraft, seat: Seat, args: Args, form: Preview) -> list[Answer]:
    """Each allowed answer to the question that `form` previews, or none if it is more than one choice.

    There are none, too, once `args` hold a choice: its further fields are then being filled in.
    """
    fields = _to_decide(form)
    if len(fields) != 1 or any(problem.field != fields[0].name for problem in _faults(form)):
        return []
    (field,) = fields
    allowed = [choice for choice in field.choices if not choice.why_not]
    if field.kind != "pick" or field.name in args or not 1 < len(allowed) <= MOST_ANSWERS:
        return []
    forms = (dispatch.preview(table, seat, ANSWER, {**args, field.name: one.value}, "draw") for one in allowed)
    return [Answer(choice, chosen, _is_whole(chosen, form)) for choice, chosen in zip(allowed, forms, strict=True)]
