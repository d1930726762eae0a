"""The fields of a form, as the page and the API receive them."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from tableside.engine.faces import Face

Args = Mapping[str, object]
Value = str | int | bool | list[str] | None
Mode = Literal["send", "preview", "draw", "probe"]
"""Why a form is being run.

`send` acts on it. `preview` fills it in for a program. `draw` fills it in for the page, which may still send fields
that the form no longer has. `probe` only finds out whether the action is available, and stops at the sender's first
real choice.
"""
Look = Literal[
    "", "emblems", "colours", "ladder", "row", "list", "start", "tally", "names", "more", "short", "image", "portrait",
    "real_dice", "markdown", "button",
]  # fmt: skip
"""How the page draws a field, where its kind is not enough.

A `ladder` places numbers on rungs that are named by their suggestions. A `row` is one line of a long form, and a
`short` box shares its line with others. A `list` shows every choice with its note. Changing a `start` resets the
choices after it. A `tally` can hold one choice several times. `names` picks a few from many. Each choice of `more` is a
button that adds a part to the form. An `image` or a `portrait` holds the id of an uploaded picture, or a list of ids.
The box for `real_dice` stays closed until someone wants it. A `button` sets the field to its only choice.
"""

JUST_CHANGED = "just changed"
"""The argument in which the page names the field that was just changed. Later choices that it rules out are reset."""
SEARCH = "search in {}"
"""The argument in which the page sends what is typed in a field's search box. It takes the field's name."""


class Choice(Struct, omit_defaults=True):
    """One option of a field. `why_not` says why it cannot be chosen."""

    value: str
    label: str
    note: str = ""
    why_not: str | None = None
    # It is unlikely, so the page shows it only under "More".
    rare: bool = False
    face: Face | None = None
    # The menu that it is in, among the choices that add a part to a form.
    menu: str = ""


class Box(Struct, frozen=True):
    """A frame around some fields.

    If the sender added it, then removing `value` from the field named `holder` removes it.
    """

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
    # It shares a set of numbers with its neighbours. Choosing a neighbour's number swaps the two.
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
    # If the page gets only a part of a long list: the words in its search box, and how many choices match them.
    sought: str | None = None
    matches: int = 0

    @property
    def gives_a_choice(self) -> bool:
        """Whether the sender could fill it in more than one way.

        A `pick` or a `fixed` field needs at least two allowed choices for that. Any other kind always counts.
        """
        return self.kind not in ("pick", "fixed") or sum(not choice.why_not for choice in self.choices) > 1
