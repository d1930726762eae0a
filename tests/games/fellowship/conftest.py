import pytest

from tests.support.table import GameTable, in_memory

STATS = ["Forceful", "Agile", "Insightful", "Charming"]


class Campaign(GameTable):
    """Ann plays the Dwarf Ada and Ben the Elf Bo, both +2, +1, 0, -1 and with no Bonds. A Troll is Big and Tough."""

    def __init__(self):
        super().__init__(in_memory(), "fellowship")
        self.ann, self.ben = self.join("Ann"), self.join("Ben")
        self.ann.do("create", name="Ada", playbook="Dwarf")
        self.ben.do("create", name="Bo", playbook="Elf")
        self.ann.answer("Bond")
        self.ben.answer("Bond")
        self.enemy("Troll", "Big", "Tough")

    def enemy(self, name, *stats, **more):
        self.gm.do("add_enemy", enemy="", name=name, stats="\n".join(stats), **more)

    def overlord(self):
        self.enemy("Queen", "Armies", "Magic", "Dread", role="overlord")

    def bond(self):
        self.ann.do("forge_bond", other="Bo", text="I trust Bo")
        self.ben.do("forge_bond", other="Ada", text="I trust Ada")

    def companion(self, bonds=1):
        self.ann.do("forge_bond", other="", name="Mule", stats="Strong\nCalm", text="Mine")
        for number in range(1, bonds):
            self.ann.do("forge_bond", other="Mule", text=f"Still mine, {number}")

    def mark(self, name, *stats):
        self.gm.do("set_marks", character=name, marks=list(stats or STATS))

    def marks(self, name):
        sheet = self.gm.sheet(name)
        return [part.label for part in sheet.brief if getattr(part, "marked", False)]

    def uses(self, name, item):
        return next(one.uses for one in self.character(name).items if one.name == item)

    def edges(self):
        return [one.name for one in self.world.advantages]

    def rows(self, panel, seat=None):
        panels = [one for one in (seat or self.ann).view().panels if one.label == panel]
        return [row for one in panels for row in one.parts[0].rows]


@pytest.fixture
def t():
    return Campaign()
