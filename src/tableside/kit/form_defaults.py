"""What a form starts with, where it asks for characters."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from tableside.engine.base_form import BaseForm
from tableside.engine.world import Character

C = TypeVar("C", bound=Character)


def heroes_first(characters: Iterable[C]) -> list[C]:
    """Return the characters with the heroes first, so that the GM's form starts with a hero."""
    return sorted(characters, key=lambda one: not one.hero)


def only_choice(form: BaseForm, characters: Sequence[C]) -> Sequence[C]:
    """Return the default for a field that picks several `characters`: the only one if there is just one, or else none.

    The default applies only on the page. For a program it is always empty, so a program must name its choice.
    """
    return (len(characters) == 1 and form.page_only_default(characters)) or ()
