"""A seat as the rules see it. The table stores its seats outside the state, so undo leaves them alone."""

from msgspec import Struct

from tableside.engine.faces import COLOURS, Face, Likeness


class Seat(Struct, kw_only=True):
    """A person at the table. `last_post` is the number of their latest public post in character."""

    id: str
    name: str
    gm: bool = False
    last_post: int = 0
    away: bool = False
    # They roll real dice, and are asked for the faces of every roll that is theirs to make.
    own_dice: bool = False
    # They sit at the kitchen table with no link, and the GM presses the buttons for them.
    no_device: bool = False
    likeness: Likeness = Likeness()

    @property
    def face(self) -> Face:
        """The face that is drawn when they post as themselves."""
        emblem, colour, portrait = self.likeness.emblem, self.likeness.colour, self.likeness.portrait
        if self.gm:
            return Face(emblem or "book-open", colour or "gold", portrait=portrait)
        # Players' ids count up from "s2", so the first dozen all differ.
        number = int(self.id[1:]) if self.id[1:].isdecimal() else 1
        return Face(emblem or "user", colour or COLOURS[(number - 2) % len(COLOURS)], portrait=portrait)
