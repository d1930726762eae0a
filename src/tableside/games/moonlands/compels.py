"""Compels, and awards of Fate points.

A Compel turns one of a character's Aspects into a complication. The character accepts it and gains a Fate point, or
pays one to refuse. It can come from the Storyteller, from another player, or from the character's own player.
"""

from collections.abc import Sequence

from tableside.engine.actions import action
from tableside.engine.endings import why_behind
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import sentence
from tableside.games.moonlands.characters import MoonlandsCharacter
from tableside.games.moonlands.state import Story
from tableside.kit.fate import award_fate, gain_fate, show_fate_cost, spend_fate, why_no_fate

RULE = "Fate points"


class Compel(Step[Story], tag="moonlands.compel"):
    """Asks a character to accept a Compel and gain a Fate point, or to pay one and refuse it."""

    being: str
    """The id of the character who is Compelled."""
    text: str
    payer: str | None
    """The id of the magi who paid a Fate point to make the Compel. It is refunded unless the Compel is accepted."""

    def involves(self) -> Sequence[str]:
        """Return the id of the character who is Compelled. Whoever paid for the Compel is not included."""
        return [self.being]

    def ask(self, world: Story) -> Ask | None:
        """Ask the character to accept or refuse, or return None if they are gone or hidden.

        A deadline accepts for them. With no Fate point to refuse with, they accept without being asked.
        """
        character = world.find(self.being)
        if character is None or character.is_hidden:
            return None
        accept = {"answer": "accept"}
        auto_answer = None if world.known_fate(character) else accept
        return Ask(
            title=f"{character.name} is Compelled",
            text=self.text,
            who=[character.id],
            default=accept,
            auto_answer=auto_answer,
            rule=RULE,
        )

    def run(self, play: Play[Story]) -> Steps:
        """Drop the Compel, and refund whoever paid for it. This runs when it is refused or nobody is left to ask."""
        self.on_cancel(play)
        return []

    def on_cancel(self, play: Play[Story]) -> None:
        """Give the Fate point back to any magi who paid for the Compel, unless a new Story has begun."""
        # A new Story has already reset the payer's Fate points, so nothing is refunded after one.
        if (payer := play.world.find(self.payer)) and "story" not in play.action.outlived:
            gain_fate(play, payer, 1, "their Compel was not accepted")

    def answer(self, form: Form[Story]) -> Steps:
        """Ask whether the character accepts the Compel, and apply the answer.

        Accepting gains a Fate point. Refusing costs one, and refunds whoever paid for the Compel. Either way, the
        character cannot be Compelled again until they act or post.
        """
        character = form.world.character(self.being)
        purse = form.world.purse(character)
        answers = {"accept": "Accept, and gain a Fate point", "refuse": "Refuse, and pay a Fate point"}
        answer = form.pick(
            "answer",
            "Your answer",
            answers,
            called=answers.__getitem__,
            why_not=lambda key: why_no_fate(purse) if key == "refuse" else None,
        )
        happens, after = ("happens", purse.fate + 1) if answer == "accept" else ("is avoided", purse.fate - 1)
        form.will(f"The complication {happens}. {purse.name}’s Fate goes from {purse.fate} to {after}")
        if answer == "refuse":
            show_fate_cost(form, purse)
        play = form.done()
        character.compelled_at = play.context.seq
        if answer == "refuse":
            spend_fate(play, purse, 1, "to refuse")
            return self.run(play)
        why = "" if play.world.known_fate(character) else ", since they had no point to pay for refusing"
        gain_fate(play, purse, 1, f"the Compel is accepted{why}")
        return []


class SelfCompel(Step[Story], tag="moonlands.self_compel"):
    """Asks the Storyteller, or another player, whether a player's Compel of their own magi earns a Fate point."""

    being: str
    """The id of the character who is Compelled."""
    text: str

    def involves(self) -> Sequence[str]:
        """Return the id of the character who is Compelled."""
        return [self.being]

    def ask(self, world: Story) -> Ask:
        """Ask the Storyteller whether the Compel earns a Fate point.

        Any other player with a magi may answer instead.
        """
        character = world.character(self.being)
        others = [
            one.id
            for one in world.players_magi()
            if not {one.seat, one.stand_in} & ({world.leader(character).seat, world.player_of(character)} - {None})
        ]
        return Ask(
            title=f"Does {character.name} earn a Fate point for this complication?",
            text=self.text,
            others=others,
            rule=RULE,
        )

    def answer(self, form: Form[Story]) -> Steps:
        """Read the answer, and give the Fate point on a yes. Only the Storyteller can say no.

        Either way, the character cannot be Compelled again until they act or post.
        """
        character = form.world.character(self.being)
        agrees = form.choose("agree", "Your answer", {"yes": "Yes"} | ({"no": "No"} if form.seat.gm else {})) == "yes"
        form.will(f"{form.world.purse(character).name} gains {'a' if agrees else 'no'} Fate point")
        play = form.done()
        character.compelled_at = play.context.seq
        if agrees:
            gain_fate(play, play.world.purse(character), 1, f"{form.seat.name} agrees")
        else:
            play.say("That earns no Fate point.")
        return []


def _why_not_compelled(form: Form[Story], character: MoonlandsCharacter) -> str | None:
    """Return the reason that the character cannot be Compelled now, or None.

    They cannot while a Compel on them is open, until they have acted or posted since the last one, or while they are
    finishing an action from an earlier scene.
    """
    player = form.world.player_of(character)
    last_post = next(
        (seat.last_post for seat in form.context.seats if seat.id == player or (seat.gm and not player)), 0
    )
    waiting = [step.being for step in form.context.waiting(Compel)] + [
        step.being for step in form.context.waiting(SelfCompel)
    ]
    if character.id in waiting or character.compelled_at > last_post:
        return f"{character.name} has just been Compelled, and cannot be again until they act or post."
    return why_behind(form.world, character)


@action("Compel", group="Fate", rule=RULE, icon="magnet")
def compel(form: Form[Story]) -> Steps:
    """Use one of a character’s Aspects to cause them trouble. They gain a Fate point if they accept, or pay one to
    refuse. You can Compel your own magi.
    """
    # A player who Compels someone else pays a Fate point now, unless the house rules make it free, and the target is
    # asked to accept. The Storyteller pays nothing. A Compel of the player's own character asks the others whether it
    # earns a point.
    world = form.world
    known = [one for one in world.in_play() if one.aspects and form.knows_numbers(one)]
    target = form.aim(
        "target",
        "Character",
        sorted(known, key=lambda one: not one.hero),
        why_not=lambda one: _why_not_compelled(form, one),
        none="There is nobody to Compel.",
    )
    aspect = form.pick(
        "aspect", "Aspect", target.aspects, default=next((one for one in target.aspects if one.kind == "Trouble"), None)
    )
    text = f"“{aspect.name}”: {sentence(form.sentence('complication', 'What trouble does it cause?'))}"
    is_own = not form.seat.gm and form.plays(target)
    payer = (
        None
        if is_own or form.seat.gm or not world.house_rules.compel_costs
        else form.actor(
            world.heroes(), label="Who pays", why_not=lambda one: why_behind(world, one) or why_no_fate(one)
        )
    )
    if payer:
        show_fate_cost(form, payer, when="if they accept")
    play = form.done()
    play.say(f"{form.seat.name} Compels {target.name} with {text}")
    if payer:
        spend_fate(play, payer, 1, "on the Compel, and gets it back if the Compel is refused", is_refundable=True)
    return [SelfCompel(target.id, text) if is_own else Compel(target.id, text, payer.id if payer else None)]


@action("Award Fate", group="Fate", rule=RULE, icon="sparkle", upkeep=True)
def award(form: Form[Story]) -> None:
    """Reward a moment that made the game better. A player can give one point to any other player’s magi, at no cost."""
    # The Storyteller can give up to 20 points each. A player can give 1, and it costs them nothing.
    heroes = [hero for hero in form.world.visible_heroes() if hero.status != "gone"]
    others = [hero for hero in heroes if form.seat.gm or not form.plays(hero)]
    if not others:
        form.refuse("There is nobody else to award it to.")
    award_fate(form, others, most=20 if form.seat.gm else 1)


@action("Change the Storyteller’s Fate", who="gm", rule=RULE, minor=True)
def storyteller_fate(form: Form[Story]) -> None:
    """You start each Story with one Fate point for each magi. Your NPCs spend these points on tags."""
    # Sets the Storyteller's Fate points to the number that is typed.
    purse = form.world.storyteller
    points = form.number("fate", "Fate points", purse.fate, most=max(99, purse.fate))
    form.save().say(f"The Storyteller’s Fate points: {form.world.fate_in_sight()} → {points}.")
    form.world.set_storytellers_fate(points)
