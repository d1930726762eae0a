"""The fields of a form, as the page and the API receive them."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from tableside.engine.faces import Face

Args = Mapping[str, object]
Value = str | int | bool | list[str] | None
Mode = Literal["send", "preview", "draw", "probe"]
"""`draw` is a preview for the page, which keeps sending fields that the form no longer has.

`probe` only finds out whether the action is available, and so stops once the sender would have a choice to make.
"""
Look = Literal[
    "", "emblems", "colours", "ladder", "row", "list", "start", "tally", "names", "more", "short", "image", "portrait"
]
"""How the page draws a field, where its kind does not say enough.

Numbers on a `ladder` are placed together, on rungs named by their suggestions. A `row` is one line of a long form, and
a `short` box shares its line. A `list` shows every choice with its note, and for a number only those. To change a
`start` resets the choices that follow it. A `tally` is a list that can hold one choice several times, and `names` one
that is picked from many. The choices of `more` are buttons, each of which adds a part to the form. The value of an
`image` or a `portrait` is the id of an uploaded picture, or a list of those.
"""

JUST_CHANGED = "just changed"
"""The argument in which the page names the field just changed. Later choices that it rules out start afresh."""


class Choice(Struct, omit_defaults=True):
    """One option of a field. `why_not` says why it cannot be chosen."""

    value: str
    label: str
    note: str = ""
    why_not: str | None = None
    # An unlikely one, which the page keeps behind a tap.
    rare: bool = False
    face: Face | None = None


class Box(Struct, frozen=True):
    """A frame around some fields, which are there because the field named `holder` holds `value`, if there is one."""

    id: str
    title: str
    holder: str = ""
    value: str = ""
    folded: bool = False


class Field(Struct, kw_only=True):
    """One field of a form, with its present value."""

    name: str
    label: str
    kind: Literal["pick", "picks", "number", "text", "prose", "file", "flag", "fixed"]
    value: Value = None
    choices: list[Choice] = []
    required: bool = False
    least: int | None = None
    most: int | None = None
    help: str = ""
    section: str = ""
    folded: bool = False
    # It shows a stored value, which should be sent back only if it is changed.
    stored: bool = False
    # It shares out some numbers with its neighbours, so taking one of theirs should give them its own.
    swaps: bool = False
    # The title of the step that it is on, in a form that goes step by step.
    page: str = ""
    # A line that sums up this field and its neighbours, which are folded away under it.
    summary: str = ""
    look: Look = ""
    # More to read about what is chosen: names, each with its text.
    facts: list[tuple[str, str]] = []
    # If someone else has changed the same lines meanwhile: the arguments that put both versions in the form.
    resolution: dict[str, str] = {}
    # The frames that it stands in, from the outermost.
    boxes: tuple[Box, ...] = ()

    @property
    def gives_a_choice(self) -> bool:
        """Whether the sender could fill it in more than one way."""
        return self.kind not in ("pick", "fixed") or sum(not choice.why_not for choice in self.choices) > 1
