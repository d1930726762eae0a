import pytest

from tests.support.table import GameTable, in_memory


class Adventure(GameTable):
    """Ann plays Ada and Ben plays Bo, against the Orc. Every attribute is 0, and nobody has Fate, until a test says."""

    def __init__(self):
        super().__init__(in_memory(), "2d6")
        self.ann, self.ben = self.join("Ann"), self.join("Ben")
        for player, name in ((self.ann, "Ada"), (self.ben, "Bo")):
            made = {
                "talent_1": "Climbing",
                "talent_2": "Cooking",
                "ability": "",
                "ability_name": "Wit",
                "ability_text": ".",
            }
            player.do("create", name=name, weapon="Sword", **made)
            self.set(name, strength=0, agility=0, grit=0, knowledge=0, fate=0)
        self.enemy("Orc")

    def enemy(self, name, **numbers):
        self.gm.do("add_enemy", enemy="", name=name, weapon="Axe", **numbers)

    def set(self, name, **values):
        self.gm.do("correct", character=name, **values)

    def rules(self, **rules):
        self.gm.do("house_rules", **rules)

    def give(self, name, *gear):
        for one in gear:
            self.gm.do("give", character=name, gear=one)

    def hurt(self, name, wounds):
        for number in range(wounds):
            self.gm.do("wound", character=name, name=f"Cut {number + 1}")

    def wounds(self, name):
        return self.gm.value(name, "Wounds")

    def tags(self, name):
        return self.gm.sheet(name).tags

    def up(self, thread=None):
        return [row.label for row in self.gm.panel("Round", thread).parts[0].rows if "up now" in row.tags]


@pytest.fixture
def t():
    return Adventure()
