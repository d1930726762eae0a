"""What can happen to a hero who is Taken Out: the Overlord's offer, and death.

If the Overlord is present, they offer the hero a bargain. A hero who refuses must roll to survive. A player may also
decide that their Taken Out hero is dying.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import structs

from tableside.engine.actions import action
from tableside.engine.common_fields import read_modifier
from tableside.engine.forms import Form
from tableside.engine.play import Play
from tableside.engine.rolls import Mod, Outcome
from tableside.engine.steps import Ask, Step, Steps
from tableside.engine.text import bare, sentence, signed
from tableside.games.fellowship.characters import AnyCharacter, Hero, Target
from tableside.games.fellowship.content_types import REFUSING
from tableside.games.fellowship.move_wording import MISS, WEAK
from tableside.games.fellowship.prices import Price, lose_item
from tableside.games.fellowship.rolling import Attempt, AttemptStep, bonds_mod, move_roll_with_bonuses
from tableside.games.fellowship.state import Campaign, Favor
from tableside.kit.homebrew.candidate_bonuses import RollContext
from tableside.kit.homebrew.roll_forms import read_bonuses, show_roll

Demand = Literal["service", "thing", "life"]
DEMANDS: dict[Demand, str] = {"service": "Their service", "thing": "Something they carry", "life": "Their life"}
REFUSED = ("you live", "you live, and pay a price other than damage", "you die, unless you take the offer after all")


def die(play: Play[Campaign], hero: Hero) -> None:
    """Set the hero's status to dead, and log it. `update_fallen` does the rest after the step."""
    hero.status = "dead"
    play.say(f"{hero.name} dies.", role="grave")


def update_fallen(play: Play[Campaign], hero: Hero) -> None:
    """React once to a hero's death or to their being Taken Out, whatever caused it.

    For a death, record the session, and announce how their player returns. For a hero who has just been Taken Out with
    the Overlord present, start the Overlord's offer, unless they have had one in this scene.
    """
    if hero.status != "dead":
        hero.died_in_session = None
    elif hero.died_in_session is None:
        hero.died_in_session = play.session
        if hero.seat:
            play.say(
                f"Their player returns next session with a new hero, at level {hero.level} and with a different "
                "playbook."
            )
    was_down, hero.is_down = hero.is_down, hero.status == "taken_out"
    if hero.is_down and not was_down and play.world.would_bring_offer(hero):
        hero.had_offer = True
        # The offer is a separate action, so that the current one does not wait for it.
        play.start("An Offer You Can’t Refuse", [MakeOffer(hero.id)])


class MakeOffer(Step[Campaign], tag="fellowship.name_terms"):
    """Asks the GM what the Overlord offers a hero who is Taken Out."""

    hero: str

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who gets the offer. The Overlord is not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the GM, or return None if the hero has died, in which case no offer is made."""
        hero = world.hero(self.hero)
        return (
            None if hero.status == "dead" else Ask(title=f"What does the Overlord offer {hero.name}?", rule="Taken Out")
        )

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read what the Overlord demands and offers, log it, and return the step that asks the hero to answer."""
        hero = form.world.hero(self.hero)
        demand = form.choose("demand", "What does the Overlord want?", DEMANDS)
        item = (
            form.maybe("item", "Item", hero.gear, nothing="Something that is not Gear") if demand == "thing" else None
        )
        terms = sentence(form.sentence("terms", "What does the Overlord offer?"))
        wanted = f"their {bare(item.name)}" if item else DEMANDS[demand].lower()
        form.will(f"The Overlord makes {hero.name} this offer, in return for {wanted}")
        form.done().say(f"The Overlord makes {hero.name} an offer, in return for {wanted}: {terms}", role="grave")
        return [AnswerOffer(hero.id, demand, item.id if item else None, f"In return for {wanted}: {terms}")]


class AnswerOffer(Step[Campaign], tag="fellowship.offer"):
    """Asks a hero whether they take the Overlord's offer."""

    hero: str
    demand: Demand
    item: str | None
    terms: str
    # True after the hero has refused once and missed the roll. Refusing again kills them.
    is_last_chance: bool = False

    def involves(self) -> Sequence[str]:
        """Return the id of the hero who must answer. The Overlord is not included."""
        return [self.hero]

    def ask(self, world: Campaign) -> Ask | None:
        """Ask the hero's player, or return None if the hero has died. There is no default answer."""
        hero = world.hero(self.hero)
        title = (
            f"{hero.name} must take the offer or die"
            if self.is_last_chance
            else f"An offer that {hero.name} can’t refuse"
        )
        return None if hero.status == "dead" else Ask(title=title, text=self.terms, who=[hero.id], rule="Taken Out")

    def answer(self, form: Form[Campaign]) -> Steps:
        """Read whether the hero accepts, and if so take what the Overlord demanded.

        A hero who refuses rolls +Bonds with whoever is nearest, to survive. If this was their last chance, they die
        without a roll.
        """
        hero = form.world.hero(self.hero)
        answers = {
            "accept": "Accept",
            "refuse": "Refuse, and die" if self.is_last_chance else "Refuse, and roll to survive",
        }
        if form.choose("answer", "Your answer", answers, guess=False) == "accept":
            self._preview_accepting(form, hero)
            self._accept(form.done(), hero)
            return []
        if self.is_last_chance:
            form.will(f"{hero.name} dies, and is gone for good")
            die(form.done(), hero)
            return []
        near: list[AnyCharacter] = [
            *(one for one in form.world.fellowship() if one is not hero),
            *form.world.companions(),
        ]
        mod = Mod(0, "Bonds, with nobody near")
        if near:
            nearest = form.pick(
                "nearest",
                "Who is nearest to you, or was last seen by you?",
                near,
                note=lambda one: signed(len(hero.bonds_with(one))),
            )
            mod = bonds_mod(hero, nearest)
        form.will(f"{hero.name} gives the Overlord nothing, and rolls {mod.reason}")
        form.warn(f"On a miss, {hero.name} must take the offer or die.")
        bonuses = read_bonuses(form, RollContext(hero, [REFUSING]))
        attempt = Attempt(
            hero.id, show_roll(form, move_roll_with_bonuses(hero, REFUSING, [mod, *read_modifier(form)], bonuses))
        )
        play = form.done()
        play.say(f"{hero.name} refuses.")
        return RefusalRoll(attempt, self).run(play)

    def _preview_accepting(self, form: Form[Campaign], hero: Hero) -> None:
        """Add to the form's preview what would happen if the hero accepted."""
        item = next((item for item in hero.gear if item.id == self.item), None)
        if self.demand == "life":
            form.will(f"{hero.name} accepts the Overlord’s offer")
            form.warn(f"The Overlord asks for {hero.name}’s life. If you accept, {hero.name} dies.")
        elif self.demand == "service":
            form.will(f"{hero.name} lives, and owes the Overlord their service")
        else:
            form.will(f"{hero.name} lives, and loses {'the ' + bare(item.name) if item else 'what was asked'} for good")

    def _accept(self, play: Play[Campaign], hero: Hero) -> None:
        """Log that the hero accepts, and take their life, their service (recorded as a favor) or an item.

        The item never comes back, even when the heroes Recover. If the hero no longer has it, nothing is taken.
        """
        play.say(f"{hero.name} accepts the Overlord’s offer.")
        if self.demand == "life":
            die(play, hero)
        elif self.demand == "service":
            overlord = Target("~the overlord", "the Overlord")
            play.world.favors.append(Favor(id=play.world.new_id("v"), debtor=hero.id, to=overlord, name=self.terms))
        for item in [item for item in hero.gear if item.id == self.item]:
            # Treat it as found Gear, so that it does not come back when the heroes Recover.
            item.found = True
            lose_item(hero, item)
            play.say(f"The Overlord takes the {bare(item.name)}.")


class RefusalRoll(AttemptStep, tag="fellowship.refusal_roll"):
    """Rolls for a hero who refuses the Overlord's offer.

    On 10+ they live, and on 7–9 they also pay a price other than damage. On a miss, the offer is made one last time.
    """

    offer: AnswerOffer

    def verdicts(self, world: Campaign) -> Sequence[str]:
        """Return `REFUSED`, the fixed words for a 10+, a 7–9 and a miss. A pack cannot change them."""
        return REFUSED

    def resolve(self, play: Play[Campaign], outcome: Outcome) -> Steps:
        """Return the step for a price other than damage on 7–9, or for the last offer on a miss. A 10+ needs none."""
        if outcome.band == MISS:
            return [structs.replace(self.offer, is_last_chance=True)]
        if outcome.band == WEAK:
            return [Price(self.attempt.hero, "This is the price of refusing the Overlord.", damage=False)]
        return []


@action("Meet Death", group="Characters", rule="Taken Out", icon="skull")
def meet_death(form: Form[Campaign]) -> None:
    """If you decide that your Taken Out hero is dying, describe Death and what it offers for their soul. If you accept
    the offer, your hero dies.
    """
    # The player describes Death's offer and answers it themselves. Accepting kills the hero, and refusing is only
    # logged.
    fallen = [hero for hero in form.world.living() if hero.status == "taken_out"]
    hero = form.actor(fallen, none="Only a hero who is Taken Out can be dying.")
    death = form.sentence("death", "What Death looks like")
    offer = form.sentence("offer", "What Death offers")
    accepts = form.choose(
        "answer", "Your answer", {"accept": "Accept, and die", "refuse": "Refuse, and live"}, guess=False
    )
    play = form.done()
    play.say(f"Death comes to {hero.name}: {sentence(death)} It offers: {sentence(offer)}", topic="Death")
    if accepts == "accept":
        die(play, hero)
    else:
        play.say(f"{hero.name} refuses Death’s offer, and lives.")
