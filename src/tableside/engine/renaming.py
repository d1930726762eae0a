"""A change to the name of a pack's entry."""

from typing import NamedTuple

from tableside.engine.keys import NAMED_IN_AMOUNTS, Topics, at_name
from tableside.engine.library import Library
from tableside.engine.text import fold


class Renaming(NamedTuple):
    """A change from an `old` name to a `new` one, for the entry that has these topics."""

    topics: Topics
    old: str
    new: str
    # The topics of any other entries that have the old name, such as a trait that is named after a counter.
    namesakes: Topics = ()

    def among(self, library: Library) -> "Renaming":
        """Return the renaming with `namesakes` filled in from a library."""
        others = (one for one in NAMED_IN_AMOUNTS if one not in self.topics and library.lookup((one,), self.old))
        return self._replace(namesakes=tuple(others))

    def spell(self, topics: Topics, name: str) -> str:
        """Return the new name if `name` refers to the renamed entry, or else `name`.

        A name means the entry of the first of the `topics` that has one.
        """
        first = next((one for one in topics if one in self.topics or one in self.namesakes), None)
        is_meant = first in self.topics and fold(name) in (fold(self.old), fold(at_name(self.old)))
        return self.new if is_meant else name
