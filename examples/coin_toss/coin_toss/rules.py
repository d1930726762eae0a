from tableside import Ask, Band, Character, Mod, Roll, Step, World, action


class Gambler(Character, kw_only=True):
    nerve: int = 0
    coins: int = 0


class Tavern(World[Gambler]):
    pass


@action("Sit down", group="Play", who="players")
def sit_down(form):
    """Make a gambler."""
    name = form.text("name", "Name")
    nerve = form.number("nerve", "Nerve", least=0, most=2)
    play = form.done()
    play.world.add(Gambler(name=name, nerve=nerve, hero=True, seat=form.seat.id))
    play.say(f"{name} sits down.")


def toss(gambler):
    bands = [Band("Won", 4, "good"), Band("Lost", None, "bad")]
    return Roll(label="Toss", dice="1d6", by=gambler.id, mods=[Mod(gambler.nerve, "Nerve")], bands=bands)


@action("Gamble", group="Play")
def gamble(form):
    """Roll a die and add your Nerve. A 4 wins."""
    gambler = form.actor(form.world.characters)
    roll = form.odds(toss(gambler))
    play = form.done()
    return [PushYourLuck(gambler.id, 1)] if play.roll(roll).band == "Won" else []


class PushYourLuck(Step[Tavern], tag="coin_toss.push"):
    gambler: str
    pot: int

    def ask(self, world):
        name = world.character(self.gambler).name
        return Ask(title=f"{name}: double or nothing?", who=[self.gambler], default={"choice": "keep"})

    def answer(self, form):
        gambler = form.world.character(self.gambler)
        if form.choose("choice", "Well?", {"keep": f"Keep {self.pot}", "push": "Toss again"}) == "keep":
            form.done().say(f"{gambler.name} pockets {self.pot}.")
            gambler.coins += self.pot
            return []
        roll = form.odds(toss(gambler))
        return [PushYourLuck(gambler.id, self.pot * 2)] if form.done().roll(roll).band == "Won" else []
