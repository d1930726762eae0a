"""The building blocks in which a game describes sheets and panels. Every front end can draw all of them."""

from collections.abc import Sequence

from msgspec import Struct

from tableside.engine.faces import Face
from tableside.engine.fields import Value

# The tag of a row whose button cannot be used just now.
UNAVAILABLE = "unavailable"


class Offer(Struct):
    """A button that opens an action's form with some arguments filled in."""

    label: str
    action: str
    args: dict[str, Value] = {}
    # The icon of its action, which the engine fills in.
    icon: str = ""


def offer(label: str, action: str, /, **args: Value) -> Offer:
    """Return a button labelled `label`, which opens an action's form with `args` filled in."""
    return Offer(label, action, args)


class Part(Struct, kw_only=True, tag_field="kind"):
    """Anything on a sheet or a panel. Every part can have buttons."""

    offers: list[Offer] = []

    def inner(self) -> Sequence["Part"]:
        """Return the parts that are directly inside this one. By default there are none."""
        return ()

    def walk(self) -> list["Part"]:
        """Return this part and every part inside it, at any depth, with the outer ones first."""
        parts = [self]
        for part in parts:
            parts += part.inner()
        return parts


class Stat(Part, tag="stat"):
    """A named value, shown as a tile."""

    label: str
    value: str
    note: str = ""
    marked: bool = False


class Counter(Part, tag="counter"):
    """A named whole number, shown as a tile."""

    label: str
    value: int
    # Its two offers take one off and add one.
    is_stepped: bool = False
    # How high it can go, where that is too many for boxes.
    most: int | None = None
    # What the number means, which is shown under its row of tiles.
    note: str = ""
    # The number is the size of a die, so 8 is shown as "d8".
    is_die: bool = False


class Track(Part, tag="track"):
    """A row of boxes, of which some are filled."""

    label: str
    filled: int
    size: int
    note: str = ""
    # The filled boxes are what is left to spend, and not harm that has been taken.
    is_reserve: bool = False
    # As for a `Counter`.
    is_stepped: bool = False
    # It is drawn as the slices of a circle.
    is_clock: bool = False
    # Show its label even beside a face, where its boxes could be mistaken for something else.
    needs_label: bool = False


class Text(Part, tag="text"):
    """A paragraph under a label."""

    label: str
    text: str


class Row(Part, tag="row"):
    """One item of a listing."""

    label: str
    text: str = ""
    tags: list[str] = []
    struck: bool = False
    # It stands out from its neighbours: whoever is up, or on a map, a foe.
    marked: bool = False
    track: Track | None = None
    # The id of the character that it stands for, in a turn order or on a map.
    character: str = ""
    # Counters of its own, each with the buttons that change it.
    counters: list[Track | Counter] = []

    def inner(self) -> Sequence[Part]:
        """Return the row's `counters`. Its `track` is left out."""
        return self.counters


class Listing(Part, tag="list"):
    """A list of rows under a label."""

    label: str
    rows: list[Row]
    note: str = ""
    # It is for looking things up, and opens on a tap.
    folded: bool = False

    def inner(self) -> Sequence[Part]:
        """Return the listing's rows."""
        return self.rows


class Grid(Part, tag="grid"):
    """A table of cells, each a `Stat`, whose rows and columns have the same headings."""

    label: str
    headings: list[str]
    cells: list[list[Stat]]
    note: str = ""

    def inner(self) -> Sequence[Part]:
        """Return all the cells in one list, row by row."""
        return [cell for row in self.cells for cell in row]


class Place(Part, tag="place"):
    """A Zone on a map. `height` is the level that it is drawn on."""

    label: str
    height: int
    occupants: list[Row]
    tags: list[str] = []

    def inner(self) -> Sequence[Part]:
        """Return the rows of the place's occupants."""
        return self.occupants


class Link(Part, tag="link"):
    """A border between two places, given by their positions in the map's list."""

    one: int
    other: int
    label: str = ""
    # A letter or two that stand for the label on the drawing.
    mark: str = ""


class ZoneMap(Part, tag="map"):
    """Places, and the borders between them."""

    label: str
    places: list[Place]
    links: list[Link]

    def inner(self) -> Sequence[Part]:
        """Return the map's places, followed by its links."""
        return [*self.places, *self.links]


Element = Stat | Counter | Track | Text | Listing | Grid | ZoneMap


class Panel(Part, tag="panel"):
    """Something about the table as a whole, such as the turn order."""

    label: str
    parts: list[Element]
    # It stands above the characters, and not below them.
    first: bool = False
    # It is the turn order: one listing, with a row for each fighter.
    is_order: bool = False
    # It is shown among the GM's tools. This does not hide it, so a game must build it only for the GM.
    is_private: bool = False
    # It tells this seat what to do next, so its text is shown under the story.
    is_prompt: bool = False

    def inner(self) -> Sequence[Part]:
        """Return the panel's `parts`."""
        return self.parts


class Sheet(Part, tag="sheet", kw_only=True):
    """A character's sheet. `brief` is shown in the list of characters, and `parts` on the sheet itself.

    If the character's numbers are hidden, players get only `tags`, `offers` and `public`.
    """

    group: str = ""
    subtitle: str = ""
    tags: list[str] = []
    brief: list[Element] = []
    parts: list[Element] = []
    public: list[Element] = []
    # Rarer things to do, kept at the foot of the sheet.
    more: list[Offer] = []
    # The character that this one belongs to, and is listed after.
    follows: str = ""
    # What is always in sight beside their face. Left empty, the page takes it from `brief`.
    vitals: list[Track | Counter] = []
    # For someone who takes no part in this scene, the heading under which they are folded away.
    absent: str = ""
    # They are down, dead or defeated.
    is_out: bool = False
    # The engine fills in the rest.
    id: str = ""
    name: str = ""
    player: str = ""
    mine: bool = False
    face: Face | None = None
    # The id of the scene that they are in, unless it is private to others.
    thread: str = ""

    def inner(self) -> Sequence[Part]:
        """Return the parts in `brief` and `parts`. Those in `public` and `vitals` are left out."""
        return [*self.brief, *self.parts]
