"""How the page arranges and draws a form's fields. None of it changes what the form accepts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tableside.engine.fields import Box, Field, Look


class FormLayout:
    """A form's `layout`. Some methods affect the fields that follow, and the rest affect the latest field."""

    def __init__(self, fields: list[Field]) -> None:
        self._fields = fields
        self._section = ("", False)
        self._page = ""
        self._boxes: tuple[Box, ...] = ()

    def place(self, field: Field) -> None:
        """Put a new field in the present section, page and boxes."""
        (field.section, field.folded), field.page, field.boxes = self._section, self._page, self._boxes

    def section(self, title: str = "", *, folded: bool = False) -> None:
        """Put the fields that follow under a heading. An empty title ends the section. A folded one starts shut."""
        self._section = (title, folded)

    def page(self, title: str) -> None:
        """Put the fields that follow on a step of their own, and end any section. The page shows one step at a time."""
        self._page = title
        self.section()

    @contextmanager
    def box(self, box: Box) -> Iterator[None]:
        """Draw a frame around the fields that are added in this block.

        It ends any section, and frames can be nested.
        """
        outer, self._boxes = self._boxes, (*self._boxes, box)
        self.section()
        yield
        self._boxes = outer

    def look(self, look: Look) -> None:
        """Choose how the latest field is drawn."""
        self._fields[-1].look = look

    def help(self, text: str) -> None:
        """Show a hint under the latest field."""
        self._fields[-1].help = text

    def facts(self, facts: Iterable[tuple[str, str]]) -> None:
        """Show some names, each with its description, under the latest field."""
        self._fields[-1].facts = list(facts)

    def stored(self, is_stored: bool = True) -> None:
        """Say that the latest field shows a stored value, so that the page sends it back only if it is changed."""
        self._fields[-1].stored = is_stored
