"""A game just large enough to exercise the engine: knights who joust, and are asked whether to yield."""

import sys

from tableside.dice import Faces
from tableside.engine import runner, views
from tableside.engine.actions import action
from tableside.engine.game import Game
from tableside.engine.library import Library
from tableside.engine.play import Play
from tableside.engine.rolls import Band, Mod, Roll
from tableside.engine.seat_context import SeatContext
from tableside.engine.seats import Seat
from tableside.engine.sheets import Counter, Sheet, offer
from tableside.engine.steps import Ask, Step
from tableside.engine.throws import DiceRoller
from tableside.engine.world import Character, World

GM, ANN, BEN = Seat(id="s1", name="GM", gm=True), Seat(id="s2", name="Ann"), Seat(id="s3", name="Ben")


class Knight(Character, kw_only=True):
    skill: int = 0
    falls: int = 0
    always_yields: bool = False


class Lists(World[Knight]):
    pass


@action("Joust", rule="Jousting")
def joust(form):
    """Roll a die and add your Skill. A 4 unhorses them."""
    knight = form.actor(form.world.characters, why_not=form.why_held)
    rival = form.pick(
        "rival", "Rival", [one for one in form.world.unhidden() if one is not knight], none="Nobody is here."
    )
    bands = [Band("Unhorsed", 4, "good"), Band("Missed", None, "bad")]
    roll = form.odds(Roll(label="Joust", dice="1d6", by=knight.id, mods=[Mod(knight.skill, "Skill")], bands=bands))
    return [Fall(rival.id), Cheer()] if form.done().roll(roll).band == "Unhorsed" else []


@action("Banish", who="gm")
def banish(form):
    knight = form.actor(form.world.characters)
    form.done().world.characters.remove(knight)


@action("Pardon", who="gm")
def pardon(form):
    knight = form.actor(form.world.characters)
    form.done()
    knight.falls = -1


class Fall(Step[Lists], tag="toy.fall"):
    knight: str

    def ask(self, world):
        knight = world.character(self.knight)
        if knight.falls < 0:
            return None
        standing = {"yields": True} if knight.always_yields else None
        return Ask(title=f"{knight.name}: yield?", who=[knight.id], default={}, auto_answer=standing, holds=[knight.id])

    def run(self, play):
        play.say("There is nothing to ask.")
        return []

    def answer(self, form):
        knight, yields = form.world.character(self.knight), form.flag("yields", "Yield")
        form.done().say(f"{knight.name} {'yields' if yields else 'fights on'}.")
        knight.falls += 1
        return []


class Cheer(Step[Lists], tag="toy.cheer"):
    def run(self, play):
        play.say("The crowd cheers.")
        return []


class Tourney(Game[Lists]):
    name = "Tourney"
    world = Lists
    chapters = (sys.modules[__name__],)

    def sheet(self, context, character):
        offers = [offer("Joust", "joust", character=character.id), offer("Banish", "banish", character=character.id)]
        return Sheet(parts=[Counter("Falls", character.falls)], offers=offers)


class Match:
    """Ann's Kay, with Skill 1, and Ben's Bors. The state is stored and loaded again around each command."""

    def __init__(self, **bors):
        self.game, self.seq, self.real_dice = Tourney("tourney"), 0, False
        state = self.game.new_state()
        state.world.add(Knight(name="Kay", skill=1, hero=True, seat=ANN.id))
        state.world.add(Knight(**{"name": "Bors", "hero": True, "seat": BEN.id} | bors))
        self.stored = self.game.save(state)

    def context(self, seat):
        return SeatContext(
            self.game, self.game.load(self.stored), Library(), seat, [GM, ANN, BEN], self.seq + 1, self.real_dice
        )

    def run(self, seat, command, dice=()):
        """Gives the lines that were said, with each roll as its verdict."""
        self.play = Play(self.context(seat), DiceRoller(Faces(dice)))
        command(self.play)
        self.stored, self.seq = self.game.save(self.play.context.state), self.seq + 1
        return [line.roll.verdict if line.roll else line.text for line in self.play.lines]

    def do(self, seat, id, dice=(), **args):
        return self.run(seat, lambda play: runner.act(play, self.game.actions[id], args), dice)

    def answer(self, seat, question, **args):
        return self.run(seat, lambda play: runner.answer(play, *runner.find_question(play.context, question), args))

    def take_default(self, seat, question):
        return self.run(seat, lambda play: runner.take_default(play, *runner.find_question(play.context, question)))

    def questions(self):
        return [one.question for one in self.game.load(self.stored).open]

    def preview(self, seat, id, **args):
        return views.preview_action(self.context(seat), self.game.actions[id], args, "preview")
