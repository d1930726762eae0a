"""The names that the GM has posted under, as the table stores them."""

from msgspec import Struct

from tableside.engine.faces import Face
from tableside.engine.library import Name


class Voice(Struct):
    """Someone with no sheet, as whom the GM has spoken."""

    name: Name
    face: Face
