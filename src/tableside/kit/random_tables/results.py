"""What the state keeps of the latest rolls on random tables, so that the GM can act on them."""

from msgspec import Struct

from tableside.kit.homebrew.effect_types import NOTHING, Consequence, Effects


class RowEffects(Struct, omit_defaults=True):
    """The effects of a row that has come up. `source` is its table's name, as players may know it."""

    source: str
    you: Effects = NOTHING
    party: Effects = NOTHING

    @property
    def consequence(self) -> Consequence:
        """The same effects, in the form that a move has them."""
        return Consequence(text="", you=self.you, party=self.party)


class TableResult(Struct, kw_only=True, omit_defaults=True):
    """The result of one roll on a table. Only the GM sees it."""

    id: str
    # The scene in which it was rolled.
    thread: str
    table: str
    text: str
    # How many of each NPC the GM can still add, by name.
    foes: dict[str, int] = {}
    # It was rolled in secret, and the players have not been told yet.
    is_untold: bool = False
    # The effects that wait until they are told, and the id of the character whom `you` means there.
    effects: list[RowEffects] = []
    character: str = ""
