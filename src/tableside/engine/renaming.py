"""A change to the name of a pack's entry."""

from typing import NamedTuple

from tableside.engine.keys import Topics, at_name
from tableside.engine.text import fold


class Renaming(NamedTuple):
    """An entry's topics, the name that it had, and the one that it has."""

    topics: Topics
    old: str
    new: str

    def spell(self, topics: Topics, name: str) -> str:
        """A name as it now is. Give this to `respelt`."""
        is_meant = any(one in topics for one in self.topics) and fold(name) in (fold(self.old), fold(at_name(self.old)))
        return self.new if is_meant else name
