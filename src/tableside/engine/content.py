"""The base type of a pack's entries, and the two kinds of entry that every game has."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeVar

from msgspec import Meta, Struct

from tableside.engine.faces import Face
from tableside.engine.keys import Topics, within
from tableside.engine.text import fold, nearest, quoted

if TYPE_CHECKING:
    from tableside.engine.library import Library

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Prop = Literal["foe", "loot", "map"]
TABLES = "random_tables"
"""The topic of random tables and decks."""
FOES = "any foe"
"""The topic that every kind of foe has, whatever its game calls it."""


class Content(Struct, kw_only=True):
    """An entry of a content pack."""

    # The name by which a key's `of` refers to entries of this type. See `keys.key`.
    topic: ClassVar[str] = ""
    # Other topics that it can be named under.
    other_topics: ClassVar[Topics] = ()
    # Whether a pack has at most one, which is a TOML table and bears the pack's own name.
    is_single: ClassVar[bool] = False
    # Whether it can be renamed in the workshop, with the sheets that have it following.
    can_be_renamed: ClassVar[bool] = True
    # Whether the game fixes which entries there are, so that the workshop offers only to edit them.
    is_fixed_list: ClassVar[bool] = False
    # Whether a table's own entries of this kind are for the GM alone.
    is_secret: ClassVar[bool] = False
    # Whether it is also secret when only secret entries refer to it, as a foe's own move is.
    keeps_secrets: ClassVar[bool] = False
    # Whether players choose it for their characters, and yet it can be an adventure's loot or an enemy's own.
    can_be_loot: ClassVar[bool] = False
    # What an entry of this kind can be in a prepared scene.
    prepared_as: ClassVar[Prop | None] = None

    name: Name

    @classmethod
    def topics(cls) -> Topics:
        """Return every topic under which another entry can refer to this kind."""
        return cls.topic, *cls.other_topics, *[FOES] * (cls.prepared_as == "foe")

    @property
    def is_offered(self) -> bool:
        """Whether players can pick it during play, so that it stays public even if only secret entries name it.

        By default it returns False.
        """
        return False

    @property
    def is_used_if_last(self) -> bool:
        """Whether only the last of several entries like it is used, whatever their names.

        By default, that is so for a kind that `is_single`.
        """
        return self.is_single

    def former_names(self) -> Sequence[str]:
        """Return its earlier names. They still refer to it, unless another entry has taken them.

        By default there are none.
        """
        return ()

    def is_called(self, name: str) -> bool:
        """Whether a name is its present name or a former one, ignoring case and punctuation."""
        return fold(name) in map(fold, (self.name, *self.former_names()))

    def made_from(self, library: "Library") -> list["Content"]:
        """If a formula gives its value, return the entries that the formula uses, directly or not.

        By default there are none.
        """
        return []

    def local_names(self, library: "Library") -> Sequence[str]:
        """Return the @names that it defines for its own amounts, such as the names of a move's dice.

        By default there are none.
        """
        return ()

    def faults(self, library: "Library") -> Iterable[str]:
        """Return a message for each fault in this entry that its types and key metadata cannot catch.

        By default there are none.
        """
        return ()

    def warnings(self, library: "Library") -> Iterable[str]:
        """Return a message for each thing that is allowed but may be a mistake, such as a spell over its budget.

        The entry is accepted anyway. By default there are none.
        """
        return ()

    def expanded(self) -> Self:
        """Return the entry with any keys that are shorthand for bonuses written out as those bonuses.

        By default the entry is returned unchanged.
        """
        return self

    def linked(self, library: "Library") -> Self:
        """Return the entry with copies of the traits, moves and counters that it names filled in.

        By default the entry is returned unchanged.
        """
        return self

    def summary(self) -> str:
        """Return a one-line description, for lists and for the rules page. By default it is empty."""
        return ""

    def rules_in_words(self, library: "Library") -> Iterable[str]:
        """Return sentences that describe its rules, to follow its summary. By default there are none."""
        return ()

    def face(self) -> Face | None:
        """Return the face to draw beside it in a list of choices, or None. By default it returns None."""
        return None


class Label(Content, kw_only=True):
    """A table's own name for one of its game's stats. `name` is the stat, and `text` is what it is called."""

    text: Name

    def faults(self, library: "Library") -> Iterable[str]:
        """Yield a fault if `name` is not a stat, or if `text` is already the name or the label of another stat."""
        stat = library.lookup(("stats",), self.name)
        if stat is None or fold(stat.name) != fold(self.name):
            yield f"{quoted(self.name)} is not a stat. {nearest(self.name, library.names(('stats',)))}"
        elif any(
            fold(self.text) in (fold(other), fold(library.called(other))) and other != stat.name
            for other in library.names(("stats",))
        ):
            yield f"{quoted(self.text)} is the name of another stat."


class Feature(Content, kw_only=True):
    """A capability that only some games have. Keys that need it are refused in the other games. See `keys.key`."""

    topic: ClassVar[str] = "features"


E = TypeVar("E", bound=Content)


def as_entry(kind: type[E], thing: Struct, **more: Any) -> E:
    """Build a `kind` from the fields that `thing` has in common with it, and from `more`, which overrides them.

    This copies an entry from a pack to a sheet, or back again. The copy is shallow, so the two share their lists.
    """
    return kind(**{name: getattr(thing, name) for name in kind.__struct_fields__ if hasattr(thing, name)} | more)


def entries_around(structs: Iterable[Struct]) -> dict[int, Content]:
    """Map the Python `id` of each entry among some structs, and of every struct nested in it, to that entry."""
    return {id(inner): one for one in structs if isinstance(one, Content) for inner in within(one)}
