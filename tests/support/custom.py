"""A small game of each family that a game of one's own must be able to hold, and tables that play them."""

from pathlib import Path

from tableside.games import registry
from tests.support.table import GameTable, in_memory


def _packs_in(folder):
    return {
        path.stem: path.read_text() for path in sorted(Path(__file__).parents[1].glob(f"games/custom/{folder}/*.toml"))
    }


FAMILIES = _packs_in("families")
# Whole games in the manner of published ones.
PUBLISHED = _packs_in("published")
STARTERS = {id: one.text for id, one in registry.starters(registry.game("custom")).items()}


class OwnGame(GameTable):
    """Ann, Ben and Cat play the first three ready characters of one of these games, and its first enemy is there.

    A published game also has its shared sheet, which is called Ours.
    """

    def __init__(self, name, tables=None):
        super().__init__(tables or in_memory(), "custom", pack=(FAMILIES | PUBLISHED | STARTERS)[name])
        self.ann, self.ben, self.cat = map(self.join, ("Ann", "Ben", "Cat"))
        for player in self.players:
            player.do("take_ready")
        self.gm.do("add_enemy")
        if "shared = true" in PUBLISHED.get(name, ""):
            self.ann.do("create_shared", name="Ours")

    def pack(self, body, name="More", **more):
        return self.gm.do("add_pack", text=f'game = "custom"\nname = "{name}"\n{body}', **more)

    def never(self, seat, name, *offers):
        """Give a character a standing order against each reaction whose offer starts with one of some texts."""
        fields = seat.preview("set_reactions", character=name).fields
        seat.do(
            "set_reactions", character=name, **{one.name: "never" for one in fields if one.label.startswith(offers)}
        )

    def value(self, name, counter):
        return self.world.find_counter(self.character(name), counter).value

    def file(self):
        """The game, as the workshop offers it for download."""
        reader = self.gm.reader()
        return reader.pack(reader.own_pack())[1]
