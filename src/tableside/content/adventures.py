"""What makes a pack an adventure, in any game: its pages and its prepared scenes."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from tableside.engine import limits
from tableside.engine.library import Content, Library, Name, Prop
from tableside.engine.text import fold, nearest, quoted

# Foes, waiting foes or things to find, in one scene.
MOST_PROPS = 30

Markdown = Annotated[str, Meta(max_length=limits.POST)]
Names = Annotated[list[Name], Meta(max_length=MOST_PROPS)]


class Page(Content, kw_only=True):
    """A page. A `secret` one is the GM's alone until it is shown, and `gm_text` always is."""

    text: Markdown = ""
    gm_text: Markdown = ""
    secret: bool = False


class Scene(Content, kw_only=True):
    """A prepared scene. `text` is read out as it opens. A name that is listed twice stands for two."""

    text: Markdown = ""
    notes: Markdown = ""
    foes: Names = []
    waiting: Names = []
    loot: Names = []
    map: Annotated[str, Meta(max_length=limits.NAME)] = ""

    def faults(self, library: Library) -> Iterable[str]:
        yield from _unknown(library, "foe", self.foes, "foes")
        yield from _unknown(library, "foe", self.waiting, "waiting")
        # In a game that has no things, loot is only told of.
        if library.props("loot"):
            yield from _unknown(library, "loot", self.loot, "loot")
        if self.map and not library.props("map"):
            yield "map: this game has no maps of Zones. Give the scene a picture of its map at the table."
        else:
            yield from _unknown(library, "map", filter(None, [self.map]), "map")


def _unknown(library: Library, prop: Prop, names: Iterable[str], key: str) -> Iterable[str]:
    known = library.props(prop)
    for name in dict.fromkeys(names):
        if fold(name) not in known:
            yield f"{key}: {quoted(name)} is not known. {nearest(name, (one.name for one in known.values()))}"


ADVENTURE: dict[str, type[Content]] = {"scenes": Scene, "pages": Page}
