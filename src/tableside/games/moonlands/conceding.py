"""Conceding a conflict.

A character may offer to leave a conflict on stated terms. If the other side accepts, the character gains a Fate point
for each consequence that they took in it.
"""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import sentence
from tableside.games.moonlands.challenges import Challenge
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.energy import Stress
from tableside.games.moonlands.state import Story
from tableside.kit.fate import fate_points, gain_fate


class Concession(Step[Story], tag="moonlands.concession"):
    """Asks the opponent `to` whether they accept the terms on which a character offers to concede."""

    being: str
    """The id of the character who offers to concede."""
    to: str
    terms: str

    def involves(self) -> Sequence[str]:
        """Return the id of the character who offers to concede. Their opponent is not included."""
        return [self.being]

    def ask(self, world: Story) -> Ask | None:
        """Ask the opponent, or the Storyteller if the opponent is gone, to accept the terms.

        Returns None, which drops the offer, if the character is out of play or out of the conflict. An offer from a
        scene that has since ended stays open.
        """
        character = world.character(self.being)
        if not (character.is_active and (character.behind or world.fight.includes(character))):
            return None
        who = [self.to] if world.find(self.to) else []
        return Ask(title=f"{character.name} offers to concede", text=self.terms, who=who, rule="Conflict")

    def answer(self, form: Form[Story]) -> Steps:
        """Read the answer, and on acceptance mark the character as conceded.

        `update_conceding` gives the Fate points.
        """
        character = form.world.character(self.being)
        accepts = (
            form.choose("answer", "Do you accept these terms?", {"accept": "Accept", "refuse": "Refuse"}) == "accept"
        )
        points = character.consequences_in_conflict if form.knows_numbers(character) else 0
        gain = f", and gains {fate_points(points)}" if points else ""
        form.will(
            f"{character.name} {f'leaves the conflict on these terms{gain}' if accepts else 'stays in the conflict'}"
        )
        play = form.done()
        play.say(f"{character.name} concedes." if accepts else "The terms are refused.")
        if accepts:
            character.status = "conceded"
        return []


def update_conceding(play: Play[Story]) -> None:
    """Record who has an open offer to concede, and give Fate points to anyone who has just conceded.

    They gain one for each consequence that they took in the conflict, and that count is then cleared. While an offer is
    open, no standing order or deadline rolls an attack against that character.
    """
    offering = {step.being for step in play.context.waiting(Concession)}
    for character in play.world.characters:
        character.conceding = character.id in offering
        if character.status == "conceded" and character.consequences_in_conflict:
            gain_fate(
                play, play.world.purse(character), character.consequences_in_conflict, "one for each consequence taken"
            )
            character.consequences_in_conflict = 0


def _why_cannot_concede(form: Form[Story], character: MoonlandsCharacter) -> str | None:
    """Return the reason that the character cannot offer to concede now, or None if they can.

    They cannot if an offer is already open, or if a rolled attack or some stress on them is still to be settled.
    """
    rolled = [step.being for step in form.context.waiting(Stress)]
    rolled += [step.defence.who for step in form.context.waiting(Challenge) if step.defence and step.shifts is not None]
    if character.id in rolled:
        return f"An attack on {character.name} has already been rolled. Resolve it before conceding."
    return "You have already offered to concede." if character.conceding else None


@action("Concede", group="Conflict", rule="Conflict", icon="flag")
def concede(form: Form[Story]) -> Steps:
    """Offer to give up the conflict on your own terms. If the other side accepts, you gain a Fate point for each
    consequence that you took in it.
    """
    # This only makes the offer. The `Concession` step asks the opponent.
    world = form.world
    leaders = [one for one in world.fight.fighters() if one.is_active and not one.magi]
    character = form.actor(
        leaders, why_not=lambda one: _why_cannot_concede(form, one), none="You are not in a conflict."
    )
    # In a duel between the players' own magi, the other side is the other magi.
    others = [one for one in leaders if one.hero != character.hero] or [one for one in leaders if one is not character]
    to = form.pick("to", "Concede to", others, none="There is nobody to concede to.")
    terms = form.sentence("terms", "Your terms", help="For example: I hand over the map, and you let me go")
    form.button = "Offer it"
    form.done().say(f"{character.name} offers to concede to {to.name}: {sentence(terms)}")
    return [Concession(character.id, to.id, terms)]
