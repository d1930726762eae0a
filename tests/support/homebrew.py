"""A pack of the patterns that playbooks use, and a table of any game that plays with it."""

from pathlib import Path

from tests.support.table import GameTable, in_memory

STATS = {"2d6": ("Strength", "Grit"), "fellowship": ("Forceful", "Charming"), "moonlands": ("Might", "Art")}
SPELLS = """
[[spells]]
name = "Cinder Rain"
points = 5
effect = "harm"
strength = 2
zone = true
turns = 2

[[spells]]
name = "Leech Vine"
points = 4
effect = "harm"
strength = 1
drain = true
also = [{ effect = "aspect" }, { effect = "move" }, { effect = "shield" }]
target = { next = -1 }
"""
# Each of these is harmless to hold for a whole walk.
HELD = ("Night Eyes", "Another Way", "Watchful", "Heavy Hand", "Shield Wall", "Second Wind", "Flourish", "Learner")


def patterns(game):
    text = Path(__file__).with_name("patterns.toml").read_text()
    for word, meant in zip(("GAME", "FIRST", "SECOND"), (game, *STATS[game]), strict=True):
        text = text.replace(word, meant)
    return text + SPELLS * (game == "moonlands")


def add_patterns(t):
    """Give an example table the pack, and its heroes much of what is in it."""
    t.gm.do("add_pack", text=patterns(t.game))
    for hero in t.world.heroes():
        for trait in HELD:
            t.gm.do("grant", character=hero.id, trait=trait)
        for spell in ("Cinder Rain", "Leech Vine") if t.game == "moonlands" else ():
            t.gm.do("buy_power", character=hero.id, gift=True, power="A spell", which=spell)


class Homebrew(GameTable):
    """Ann plays Ada and Ben plays Bo. In each, the first of the game's `STATS` is +1 and the second +3."""

    def __init__(self, game, tables=None):
        super().__init__(tables or in_memory(), game)
        self.ann, self.ben = self.join("Ann"), self.join("Ben")
        first, second = (name.lower() for name in STATS[game])
        self.gm.do("add_pack", text=patterns(game))
        for player, name in ((self.ann, "Ada"), (self.ben, "Bo")):
            if game == "2d6":
                own = {"ability": "", "ability_name": "Wit", "ability_text": ".", "weapon": "Sword"}
                player.do("create", name=name, talent_1="Art", talent_2="Law", **own)
            elif game == "fellowship":
                player.do("create", name=name, playbook="Blank playbook", playbook_name=f"{name}ling")
            else:
                player.do("create", like="", name=name, region="Cald", high_concept="Bold", trouble="Rash")
            if game == "moonlands":
                self.gm.do("set_skills", character=name, **{f"skill_{first}": 1, f"skill_{second}": 3})
            else:
                self.gm.do("correct", character=name, **{first: 1, second: 3}, **{"fate": 0} if game == "2d6" else {})
        for player in (self.ann, self.ben) if game == "fellowship" else ():
            player.answer("Bond")

    def grant(self, *traits, to="Ada"):
        for trait in traits:
            self.gm.do("grant", character=to, trait=trait)

    def pack(self, body, name="More", **more):
        return self.gm.do("add_pack", text=f'game = "{self.game}"\nname = "{name}"\n{body}', **more)

    def traits(self, name="Ada"):
        return [row.label for part in self.gm.sheet(name).parts if part.label == "Traits" for row in part.rows]

    def moves(self, name="Ada"):
        return self.gm.rows(name, "Moves")

    def new_scene(self):
        self.gm.do("scene", title="Later")

    def rest(self):
        self.gm.do({"fellowship": "recover"}.get(self.game, "rest"))
