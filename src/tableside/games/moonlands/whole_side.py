"""A magi's turn and their creatures', sent at once."""

from collections.abc import Callable

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.steps import Steps
from tableside.engine.wording import listed
from tableside.games.moonlands.conflict import read_attack, read_full_defence, read_maneuver, why_blocked
from tableside.games.moonlands.magic import can_summon, read_casting, read_summoning, why_not_cast
from tableside.games.moonlands.state import Being, Story
from tableside.games.moonlands.tags import Tab
from tableside.games.moonlands.turns import Turn, read_actor, why_no_turn

DEEDS: dict[str, Callable[[Turn], None]] = {
    "Attack": read_attack,
    "Cast a spell": read_casting,
    "Summon": read_summoning,
    "Place an Aspect": read_maneuver,
    "Full defence": read_full_defence,
    "Nothing": lambda turn: None,
}


def _likely(turn: Turn) -> str:
    world, actor = turn.world, turn.actor

    def can_hit(reach: int) -> bool:
        return any(not (turn.why_too_far(one, reach) or why_blocked(world, one)) for one in world.opponents(actor))

    if actor.rings and not world.creatures_of(actor) and can_summon(world, actor):
        return "Summon"
    if any(
        spell.effect == "harm" and can_hit(spell.range) and not why_not_cast(world, actor, spell)
        for spell in actor.spells
    ):
        return "Cast a spell"
    return "Attack" if can_hit(actor.power("Ranged attack")) else "Full defence"


@action("Take my side’s turn", group="Conflict", rule="Turns")
def side_turn(form: Form[Story]) -> Steps:
    """A move and an action for each of yours who is up, all in one go."""
    world = form.world
    if not world.turns:
        form.refuse("There is no conflict going on.")
    ready = [being for being in world.up() if not why_no_turn(form, being)]

    def side_of(being: Being) -> str:
        return being.side if world.leader(being).kind == "magi" else "foes"

    firsts = {side_of(being): being for being in reversed(ready)}
    first = read_actor(form, lambda being: being not in ready or firsts[side_of(being)] is being)
    tab, turns = Tab(form), []
    for member in (being for being in ready if side_of(being) == side_of(first)):
        turn = Turn(tab, member, f"{member.id}_")
        form.section(member.name)
        turn.read_move("to", "Moves to", may_run=True)
        if not turn.is_over:
            lacks = {"Cast a spell": not member.spells, "Summon": not member.rings}
            turn.act(
                DEEDS[
                    form.pick(
                        f"{turn.prefix}do",
                        "Action",
                        [deed for deed in DEEDS if not lacks.get(deed)],
                        default=_likely(turn),
                    )
                ]
            )
        turns.append(turn)
    form.title, form.button = "Turn", "Take the turn"
    play = form.done()
    play.say(f"The turn of {listed(turn.actor.name for turn in turns)}.")
    return [step for turn in turns for step in turn.take(play)]
