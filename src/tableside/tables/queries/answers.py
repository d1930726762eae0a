"""A question that is only a choice, as one button for each answer."""

from msgspec import Struct

from tableside.engine.actions import Preview
from tableside.engine.fields import Args, Choice, Field
from tableside.engine.world import Seat
from tableside.tables import dispatch
from tableside.tables.actions.game import ANSWER
from tableside.tables.transaction import Table

MOST_ANSWERS = 7


class Answer(Struct):
    """One choice of a question's only field, and the form as it would be with that choice."""

    choice: Choice
    form: Preview
    # It needs nothing more, so that one tap can send it.
    is_whole: bool


def _to_decide(form: Preview) -> list[Field]:
    """The fields that the sender has to look at. Words and real dice can go with any answer."""
    return [one for one in form.fields if one.kind != "fixed" and one.name not in ("words", "faces")]


def _is_whole(form: Preview) -> bool:
    return len(_to_decide(form)) == 1 and not form.problems


def answers(table: Table, seat: Seat, args: Args, form: Preview) -> list[Answer]:
    """Each allowed answer to the question that `form` previews, or none if it is more than one choice.

    There are none, too, once `args` hold a choice: its further fields are then being filled in.
    """
    field, *others = _to_decide(form) or [None]
    if field is None or others or any(problem.field != field.name for problem in form.problems):
        return []
    allowed = [choice for choice in field.choices if not choice.why_not]
    if field.kind != "pick" or field.name in args or not 1 < len(allowed) <= MOST_ANSWERS:
        return []
    forms = (dispatch.preview(table, seat, ANSWER, {**args, field.name: one.value}, "draw") for one in allowed)
    return [Answer(choice, chosen, _is_whole(chosen)) for choice, chosen in zip(allowed, forms, strict=True)]
