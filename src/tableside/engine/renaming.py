"""A change to the name of a pack's entry."""

from typing import NamedTuple

from tableside.engine.keys import Topics, at_name
from tableside.engine.text import fold


class Renaming(NamedTuple):
    """A change from an `old` name to a `new` one, for the entry that has these topics."""

    topics: Topics
    old: str
    new: str

    def spell(self, topics: Topics, name: str) -> str:
        """Return the new name if `name` refers to the renamed entry, or else `name`."""
        is_meant = any(one in topics for one in self.topics) and fold(name) in (fold(self.old), fold(at_name(self.old)))
        return self.new if is_meant else name
