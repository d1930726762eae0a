"""Starting a grapple, the options within one, and letting go."""

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.games.two_d6.acting import read_actor, read_target, why_pinned
from tableside.games.two_d6.adventurers import Adventurer
from tableside.games.two_d6.maneuvers import CONTESTS, ContestKind, contest
from tableside.games.two_d6.state import Adventure

OPTIONS: list[ContestKind] = ["break_free", "throw", "disarm", "drag", "pin"]


def _why_not_grappling(character: Adventurer) -> str | None:
    """Return a refusal message unless the character is in a grapple."""
    return None if character.grappling else f"{character.name} is not in a grapple."


def update_grapple(play: Play[Adventure], character: Adventurer) -> None:
    """End a character's grapple if it cannot go on, and log it. A character who is in no grapple stops being pinned.

    It ends for both wrestlers if either is unconscious, dead, hidden or gone, or if only one of them is in the fight.
    """
    world = play.world
    if character.grappling:
        other = world.find(character.grappling)
        pair = [character, other] if other else []
        is_held = (
            other and other.grappling == character.id and world.fight.includes(other) == world.fight.includes(character)
        )
        if not (is_held and all(one.is_up and one in world.unhidden() for one in pair)):
            character.grappling = None
            if other and other.grappling == character.id:
                other.grappling, other.pinned = None, False
            play.say("The grapple ends.")
    if character.grappling is None:
        character.pinned = False


class LetGo(Step[Adventure], tag="2d6.let_go"):
    """Asks the other wrestler whether they let go too."""

    offered_by: str
    other: str

    def ask(self, world: Adventure) -> Ask | None:
        """Ask the other wrestler, or return None if the grapple is over.

        If one person plays both, the answer is yes.
        """
        one, other = world.character(self.offered_by), world.character(self.other)
        if other.grappling != one.id:
            return None
        return Ask(
            title=f"{one.name} offers to let go of {other.name}",
            who=[other.id],
            default={"agree": "no"},
            auto_answer={"agree": "yes"} if world.player_of(one) == world.player_of(other) else None,
            rule="Grapples",
        )

    def answer(self, form: Form[Adventure]) -> Steps:
        """Read and log whether the other wrestler lets go. If so, the grapple ends for both. It costs no Action."""
        one, other = form.world.character(self.offered_by), form.world.character(self.other)
        agrees = form.choose("agree", "Let go too?", {"yes": "Let go", "no": "Hold on"}) == "yes"
        form.will(f"The grapple between {one.name} and {other.name} {'ends' if agrees else 'goes on'}")
        form.done().say(f"{one.name} and {other.name} let go." if agrees else f"{other.name} holds on.")
        if agrees:
            one.grappling = other.grappling = None
        return []


@action("Grapple", group="Fight", rule="Grapples", icon="hand-grab")
def grapple(form: Form[Adventure]) -> Steps:
    """Grab someone. Roll Strength, and beat their Avoid to lock the two of you together."""
    actor = read_actor(form)
    target = read_target(form, actor)
    if target.grappling or target.unconscious:
        form.refuse(f"{target.name} is {'in a grapple already' if target.grappling else 'unconscious'}.", "target")
    return contest(form, "grapple", actor, target)


@action("Wrestle", group="Fight", rule="Grapples", icon="hand-grab")
def wrestle(form: Form[Adventure]) -> Steps:
    """Try to break free from a grapple, or to throw, disarm, drag or pin your opponent. Roll Strength, and beat their
    Avoid.
    """
    actor = read_actor(form, _why_not_grappling)
    aim = form.pick(
        "option",
        "What do you try?",
        OPTIONS,
        called=lambda aim: CONTESTS[aim][0],
        why_not=lambda aim: None if aim == "break_free" else why_pinned(actor),
    )
    return contest(form, aim, actor, form.world.character(actor.grappling))


@action("Let go", group="Fight", rule="Grapples", icon="hand")
def let_go(form: Form[Adventure]) -> Steps:
    """Offer to end the grapple. If your opponent agrees, it costs no Action."""
    # This only makes the offer. The grapple ends if the other wrestler agrees.
    offered = [step.offered_by for step in form.context.waiting(LetGo)]
    actor = form.actor(
        form.world.in_play(),
        why_not=lambda one: "You have already offered to let go." if one.id in offered else _why_not_grappling(one),
    )
    other = form.world.character(actor.grappling)
    form.done().say(f"{actor.name} offers to let go.")
    return [LetGo(actor.id, other.id)]
