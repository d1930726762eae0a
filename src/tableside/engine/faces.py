"""How someone is drawn: a portrait, or else an emblem on a colour."""

from collections.abc import Sequence
from typing import Literal, TypeVar, get_args
from zlib import crc32

from msgspec import Struct

from tableside.engine.images import ImageId

T = TypeVar("T")

# fmt: off
Emblem = Literal[
    "sword", "swords", "axe", "bow-arrow", "shield", "hammer", "anvil", "pickaxe", "crosshair", "hand-fist",
    "crown", "castle", "flag", "key", "coins", "gem", "scroll", "book-open", "feather", "flask-round",
    "wand-sparkles", "sparkles", "eye", "ghost", "skull", "bone", "venetian-mask", "drama", "hourglass", "compass",
    "anchor", "sailboat", "tent", "footprints", "music", "beer", "cooking-pot", "heart", "lamp", "user",
    "flame", "droplet", "wind", "zap", "snowflake", "tornado", "sun", "moon", "star", "mountain",
    "tree-pine", "leaf", "sprout", "flower", "wheat", "shell", "paw-print", "dog", "cat", "rat",
    "rabbit", "squirrel", "bird", "fish", "turtle", "snail", "bug", "worm", "chess-knight", "chess-rook",
]
"""Each is the name of a Lucide icon."""
# fmt: on
# In the order in which heroes are given them, so that the first few are the easiest to tell apart.
Colour = Literal["red", "green", "violet", "sky", "orange", "pink", "teal", "olive", "blue", "plum", "gold", "slate"]
EMBLEMS: tuple[Emblem, ...] = get_args(Emblem)
COLOURS: tuple[Colour, ...] = get_args(Colour)
_HEROIC: tuple[Emblem, ...] = ("sword", "shield", "feather", "flame", "star", "compass", "leaf", "moon", "key", "sun")


class Likeness(Struct, frozen=True, omit_defaults=True):
    """The parts of a face that someone has chosen. The rest are filled in when it is drawn."""

    emblem: Emblem | None = None
    colour: Colour | None = None
    portrait: ImageId = ""


class Face(Struct, frozen=True, omit_defaults=True):
    """What is drawn beside a name: an emblem on a colour, or a portrait. A foe's face has a different shape."""

    emblem: Emblem
    colour: Colour
    foe: bool = False
    portrait: ImageId = ""

    @property
    def likeness(self) -> Likeness:
        """The choices that would give this face."""
        return Likeness(self.emblem, self.colour, self.portrait)


def heroic_emblem(name: str) -> Emblem:
    """Return an emblem for a hero who has not chosen one. The same name always gives the same emblem."""
    return _HEROIC[crc32(name.encode()) % len(_HEROIC)]


def colour_for(words: str) -> Colour:
    """Return a colour for some text. The same text always gives the same colour."""
    return COLOURS[crc32(words.encode()) % len(COLOURS)]


def unlike(faces: Sequence[Face], skip: int = 0) -> Face:
    """Return a hero's face with the emblem and the colour that are least used among `faces`.

    `skip` moves the starting point, so that players who build at the same time get different faces.
    """
    emblems, colours = [face.emblem for face in faces], [face.colour for face in faces]
    return Face(min(_turned(_HEROIC, skip), key=emblems.count), min(_turned(COLOURS, skip), key=colours.count))


def _turned(some: Sequence[T], by: int) -> list[T]:
    """Rotate a sequence to the left by some places."""
    return [*some[by % len(some) :], *some[: by % len(some)]]
