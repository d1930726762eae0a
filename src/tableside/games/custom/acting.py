"""The actions for making a move and for starting a fight."""

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.keys import AT_NAME, at_name
from tableside.engine.play import Play
from tableside.engine.rolls import Roll
from tableside.engine.steps import Step, Steps
from tableside.games.custom.content_types import OwnStat
from tableside.games.custom.rules import rules_of
from tableside.games.custom.state import CustomWorld
from tableside.kit.homebrew import moves
from tableside.kit.homebrew.amounts import STAT, as_notation, evaluate, refers_to
from tableside.kit.homebrew.secrecy import Secrets


@action("Make a move", group="Play", rule="Moves", icon="zap")
def own_move(form: Form[CustomWorld]) -> Steps:
    """Choose a move, and see its odds before you roll."""
    # This is the kit's action under another label and help text, because here it makes every move in the game.
    steps: Steps = moves.own_move.run(form)
    return steps


class Initiative(Step[CustomWorld], tag="custom.initiative"):
    """Rolls initiative for each fighter in turn, and then starts the fight. Tied fighters keep their listed order."""

    dice: str
    waiting: list[str]
    """The ids of the fighters who have not rolled yet."""
    totals: dict[str, int] = {}
    """The rolls so far, keyed by the fighter's id."""

    def run(self, play: Play[CustomWorld]) -> Steps:
        """Roll for the next waiting fighter, and return this step again. When all have rolled, start the fight.

        The highest total acts first. Fighters who have left play are skipped, and no fight starts if fewer than two
        remain or one has started already.
        """
        world = play.world
        here = {one.id: one for one in world.in_play()}
        if waiting := [here[id] for id in self.waiting if id in here]:
            one = waiting[0]
            dice = as_notation(evaluate(self.dice, world.look_up(one)))
            hides = Secrets(world, one).hiding(self.dice)
            total = play.roll(Roll(label=f"{one.name}’s initiative", dice=dice, by=one.id, hides=hides)).total
            return [
                structs.replace(self, waiting=[one.id for one in waiting[1:]], totals=self.totals | {one.id: total})
            ]
        order = sorted((id for id in self.totals if id in here), key=lambda id: -self.totals[id])
        if world.turns is None and len(order) > 1:
            world.fight.begin(play, [here[id] for id in order])
        return []


def _read_initiative(form: Form[CustomWorld], written: str) -> str:
    """Return the dice for initiative, which the rules give as `written`. Nothing is rolled.

    If they use `@stat`, this asks which stat that is for this fight, and puts its @name in that place.
    """
    if not refers_to(written, STAT):
        return written
    stat = form.pick("stat", "Turn order goes by", form.library.all(OwnStat), none="This game has no stats yet.")
    return AT_NAME.sub(lambda at: f"@{at_name(stat.name)}" if refers_to(at[0], STAT) else at[0], written)


@action("Start a fight", group="Play", who="gm", rule="Turns", icon="swords", keywords="combat initiative battle")
def start_fight(form: Form[CustomWorld]) -> Steps:
    """Set up a turn order. Until the fight ends, each move uses a turn."""
    # If the rules have initiative, the fight starts only after the returned step has rolled it. Otherwise it starts
    # now.
    world, rules = form.world, rules_of(form.library)
    if not rules.turns:
        form.refuse("This game’s rules have no turns. Anyone can make a move at any time.")
    if world.turns or form.context.waiting(Initiative, here=True):
        form.refuse("A fight has already started.")
    if len(able := [one for one in world.in_play() if world.fight.is_able(one) and not one.shared]) < 2:
        form.refuse("A fight needs at least two characters. Add an NPC first.")
    likely = [one for one in able if one.hero or one.id not in world.withdrawn]
    fighters = form.picks("characters", "Who fights", able, least=2, default=likely)
    enemies_open = not rules.initiative and form.flag("enemies_first", "The enemies go first")
    initiative = _read_initiative(form, rules.initiative or "")
    play = form.done()
    # The side that opens comes first. Within a side, heroes come before NPCs.
    fighters.sort(key=lambda one: (world.is_party(one) == enemies_open, not one.hero))
    if initiative:
        play.say("Everyone rolls initiative.")
        return [Initiative(initiative, [one.id for one in fighters])]
    world.fight.begin(play, fighters)
    return []
